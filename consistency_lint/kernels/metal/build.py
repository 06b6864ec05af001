"""From a source of Metal to its kernels."""

from collections.abc import Iterable, Sequence

from consistency_lint.errors import CannotRun, Rejected, unsupported
from consistency_lint.kernels.clang.compiler import Clang, clang_for
from consistency_lint.kernels.dialect import Dialect
from consistency_lint.kernels.lowered import LoweredBuild, LoweredSource
from consistency_lint.kernels.metal import constants, names
from consistency_lint.kernels.metal.compiler import Program, preprocessed
from consistency_lint.kernels.metal.entries import Entry, entry_for
from consistency_lint.kernels.metal.kernels import Declared, flat_signature, kernels_in
from consistency_lint.kernels.metal.pieces import Whole
from consistency_lint.kernels.metal.rewrite import Rewriter
from consistency_lint.kernels.metal.unit import Statement, Unit
from consistency_lint.kernels.model import Kernel, Toolchain
from consistency_lint.kernels.names import demangled
from consistency_lint.wording import some, suggestion

DIALECT = Dialect("metal", block="threadgroup", subgroup="SIMD group", shared="threadgroup memory")


def lower(source: LoweredSource, entries: Sequence[str], toolchain: Toolchain) -> LoweredBuild:
    return _Lowering(source, clang_for(source, toolchain), entries).build()


def instances_made(source: LoweredSource) -> dict[str, str]:
    """Every kernel that a host could ask for, with the function that it comes from. Macros make some."""
    text = preprocessed(clang_for(source, Toolchain()), Whole(source))
    return {name: each.function.name for name, each in kernels_in(Unit(text)).items()}


def _instantiations(entries: Iterable[str]) -> str:
    """A rule may name an instance that the source does not make."""
    wanted = (each for each in entries if each.endswith(">") and '"' not in each)
    return "".join(f'template [[host_name("{each}")]] kernel decltype({each}) {each};\n' for each in wanted)


class _Lowering:
    def __init__(self, source: LoweredSource, clang: Clang, wanted: Sequence[str]) -> None:
        self._source, self._whole, self._clang, self._wanted = source, Whole(source), clang, wanted
        self._unit = Unit(preprocessed(clang, self._whole, _instantiations(wanted)))
        self._kernels = kernels_in(self._unit)
        self._values = constants.values_of(self._unit.document, self._whole.documents, self._whole.settings.specialize)
        self._rewriter = Rewriter(self._unit, self._values)
        self._entries: dict[str, Entry] = {}
        self._needs: dict[str, set[Statement]] = {}
        self._results: dict[str, Kernel | CannotRun] = {}

    def build(self) -> LoweredBuild:
        for name in self._wanted:
            try:
                self._prepare(name)
            except CannotRun as error:
                self._results[name] = error
        self._compile([*self._entries])
        return LoweredBuild({name: self._results[name] for name in self._wanted})

    def _prepare(self, name: str) -> None:
        kernel, unit = self._kernel(name), self._unit
        needs = self._needs[name] = unit.needed_by(kernel.statement)
        entry = entry_for(unit, kernel, f"__lint_entry_{len(self._entries)}", self._rewriter)
        constants.require_values(unit.document, (item for each in needs for item in each.items), self._values)
        self._entries[name] = entry

    def _kernel(self, name: str) -> Declared:
        if name in self._kernels:
            return self._kernels[name]
        own = [each for each in self._kernels.values() if each.function.name == name]
        if len(own) == 1:
            return own[0]
        if own:
            raise CannotRun(f"{name} is a template; name one of its instances: {some(each.name for each in own)}")
        if (written := self._source.signatures.get(name)) and written.is_template:
            raise CannotRun(f"{name} is a template with no instance; name one, such as `{name}<float>`")
        if written:
            raise CannotRun(f"an #if leaves {name} out; give the macro that it needs in `defines`, in a rule")
        raise CannotRun(
            f"there is no kernel {name}, only {some(self._kernels) or 'none'}{suggestion(name, self._kernels)}"
        )

    def _compile(self, group: Sequence[str]) -> None:
        """Together; and if that fails, half at a time, so that one kernel's error is its own."""
        try:
            if group:
                self._link(group, Program(self._clang, self._whole, self._code_of(group)))
        except CannotRun as error:
            if len(group) > 1:
                self._compile(group[: len(group) // 2])
                self._compile(group[len(group) // 2 :])
                return
            words = {word for each in self._needs[group[0]] for word in each.words}
            what = names.not_modelled_in(words) if isinstance(error, Rejected) else None
            self._results[group[0]] = unsupported(what) if what else error

    def _code_of(self, group: Sequence[str]) -> str:
        """Each entry follows its kernel, so that it is in the same namespace."""
        needed = set[Statement]().union(*(self._needs[name] for name in group))
        entries: dict[Statement, str] = {}
        for name in group:
            statement = self._kernel(name).statement
            entries[statement] = entries.get(statement, "") + self._entries[name].text
        rewritten = self._rewriter.statements(each for each in self._unit.statements if each in needed)
        return "".join(("" if each.instance else text) + entries.get(each, "") for each, text in rewritten)

    def _link(self, group: Sequence[str], program: Program) -> None:
        symbols = {}
        for name in group:
            if undefined := [demangled(each).name for each in program.undefined_in(self._entries[name].symbol)]:
                what = names.not_modelled_in(word for each in undefined for word in names.words_of(each))
                shown = undefined[0].partition("<")[0].split()[-1]
                self._results[name] = unsupported(what or f"`{shown}`, a function that is only declared")
            else:
                symbols[name] = names.symbol_for(name)
        if not symbols:
            return
        module = program.module({self._entries[name].symbol: symbol for name, symbol in symbols.items()})
        for name, symbol in symbols.items():
            flat = self._entries[name].parameters
            declared = flat_signature(self._source, self._whole.documents, self._unit, self._kernel(name), flat)
            self._results[name] = Kernel(module, symbol, declared, DIALECT)
