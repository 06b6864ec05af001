"""`init`: writes a config that pins what `check` finds to agree."""

import os
import re
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from textwrap import indent
from typing import TYPE_CHECKING

from consistency_lint.checks.fixtures import used_only_by_tests
from consistency_lint.checks.ledger import Listed
from consistency_lint.checks.run import check
from consistency_lint.commands.common import project_for, skipped_lines, toolchain_for
from consistency_lint.commands.result import Result
from consistency_lint.config.load import CONFIG_NAME
from consistency_lint.errors import CannotRun
from consistency_lint.findings import KernelResult
from consistency_lint.kernels.generators.drafts import draft_for
from consistency_lint.kernels.names import demangled
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.project import Project
from consistency_lint.references import Computed, parse_reference
from consistency_lint.report.safe import plain
from consistency_lint.syntax.languages import MARKDOWN, PTX, language_of
from consistency_lint.syntax.outline import scopes_at
from consistency_lint.system.inputs import Inputs
from consistency_lint.system.paths import shown
from consistency_lint.tables import thresholds
from consistency_lint.tables.compare.comparison import Comparison
from consistency_lint.tables.model import Table
from consistency_lint.tables.read.lookup import selector_for
from consistency_lint.wording import count, toml_key, toml_value
from consistency_lint.workspace import Member

if TYPE_CHECKING:
    from consistency_lint.confirm.census import Census

_HEADER = """\
# A pinned table or kernel fails the check when it drifts, and also when it is renamed or removed.
# Paths are relative to this file.

# exclude = ["third_party/"]  # gitignore patterns
# require-ptxas = true        # fail when a PTX module cannot be assembled
"""
_CONFIRM = """\
# To run a kernel with `consistency-lint confirm`, describe its launch under its [[kernel]]:
# [kernel.confirm]
# op = "gemv"
# quant = "Q4_0"
# args = ["out", "weights", "x", "k", "n"]
# grid = ["n"]
# block = [32]
"""
_EITHER_MAY_BE_RIGHT = "These differ. Make the right one canonical, then uncomment the rule."
_MAY_BE_MEANT = "This differs from the original. Unless that is meant, uncomment the rule, and `check --fix` mends it."
_FINISH_THE_DRAFT = "This is built at run time. See that the expression returns its PTX, then uncomment the rule."


def _relation_keys(comparison: Comparison, *, differs: bool) -> str:
    """What a rule needs to accept this copy, once it is mended. A fault at its ends is not blessed."""
    terms = comparison.terms
    if differs:
        is_short_excess = (
            comparison.excess <= max(1, comparison.period * thresholds.END_SHARE) and comparison.repeats == 1
        )
        terms = [term for term in terms if term != "slice" and not (term == "padded" and is_short_excess)]
    is_zero_padded = len(comparison.table.stored) > len(comparison.found) >= len(comparison.expected)
    if is_zero_padded and "padded" not in terms:
        terms.append("padded")
    keys = f"relation = {toml_value(', '.join(terms) or 'equal')}\n"
    needs_length = "slice" in terms or isinstance(parse_reference(comparison.canon.id), Computed)
    return f"{keys}length = {len(comparison.entries)}\n" if needs_length else keys


class _Writer:
    def __init__(self, project: Project) -> None:
        self._files, self._sources = project.files, project.sources
        self._ids: Counter[str] = Counter()
        self.tables = self.kernels = self.generators = 0

    def _id(self, name: str) -> str:
        name = re.sub(r"[\W_]+", "-", name.lower()).strip("-")
        self._ids[name] += 1
        return toml_value(name if self._ids[name] == 1 else f"{name}.{self._ids[name]}")

    def _reference(self, table: Table) -> str | None:
        name = self._files.name(table.document.text.file.key)
        if (
            table.problems
            or table.arms
            or table.document.language is MARKDOWN
            or not name.isprintable()
            or "::" in name
        ):
            return None
        selector = selector_for(self._files.document(name), table, self._sources)
        return f"{name}::{selector}" if selector else None

    def table_rules(self, tables: Sequence[Listed]) -> Iterator[str]:
        groups: dict[tuple[str, str, str, str], list[str]] = defaultdict(list)
        for table, status, comparison in tables:
            if not comparison:
                continue
            canon, copy = comparison.canon, self._reference(table)
            original = self._reference(canon.table) if canon.table else canon.id
            if not copy or not original:
                yield f"# Not pinned, since a rule cannot name it: {plain(f'{table.label} at {table.location}')}\n"
                continue
            doubt = ""  # a rule would make the difference an error, and its fix safe
            if status == "differs" and canon.table:
                doubt = _EITHER_MAY_BE_RIGHT
            elif status == "differs":
                doubt = _MAY_BE_MEANT
            keys = _relation_keys(comparison, differs=status == "differs")
            label = table.bare_name if isinstance(parse_reference(original), Computed) else canon.label
            groups[label, original, keys, doubt].append(copy)
        for (label, original, keys, doubt), copies in groups.items():
            listed = "".join(f"    {toml_value(copy)},\n" for copy in copies)
            rule = f"[[table]]\nid = {self._id(label)}\ncanonical = {toml_value(original)}\ncopies = [\n{listed}]\n"
            rule += keys
            self.tables += 0 if doubt else len(copies)
            yield indent(f"{doubt}\n{rule}", "# ") if doubt else rule

    def kernel_rules(self, modules: list[Module], results: Sequence[KernelResult]) -> Iterator[str]:
        """Every entry of a PTX module, and every other kernel for which a launch was found."""
        launched = [each for each in results if each.inferred]
        for module in modules:
            source = self._files.name(module.text.file.key)
            for name, signature in module.entries.items():
                params = toml_value([str(param) for param in signature.parameters])
                if "{" in name + params or not source.isprintable():
                    yield f"# Not pinned, since its signature has holes: {plain(f'{name} at {module.location}')}\n"
                    continue
                twins = [other for other in modules if other.text.file is module.text.file and name in other.entries]
                scopes = scopes_at(self._files.document(source), module.identity.offset)[-1:] if len(twins) > 1 else ()
                rule = f"[[kernel]]\nid = {self._id(name)}\nsource = {toml_value('::'.join([source, *scopes]))}\n"
                rule += f"entry = {toml_value(name)}\nparams = {params}\n"
                if module.holes:
                    rule += "# Give the holes values, and the module is assembled for each combination:\n"
                    rule += f"# {_sweep_of(module.holes)}"
                place = module.locate_entry(name)[:2]
                own = [
                    each for each in launched if (each.path, each.line) == place and each.entry == demangled(name).name
                ]
                launched = [each for each in launched if each not in own]
                self.kernels += 1
                yield rule + "".join(map(_confirm_table, own))
        for result in launched:
            keys = {key: value for key, value in (result.inferred or {}).items() if key != "confirm"}
            self.kernels += 1
            yield f"[[kernel]]\nid = {self._id(result.entry)}\n{_lines(keys)}{_confirm_table(result)}"

    def generator_rules(self, census: "Census") -> Iterator[str]:
        for kernel in (each for each in census.kernels() if each.is_built_at_run_time):
            source, text = self._files.name(kernel.signature.text.file.key), kernel.signature.text
            at = text.in_file(kernel.signature.at, kernel.signature.at)[0]
            if not (draft := draft_for(self._files.open(source), at, self._files, census.names)):
                continue
            keys = {"source": source, "generator": draft.expression, "entry": kernel.name}
            rule = f"[[kernel]]\nid = {self._id(kernel.name)}\n{_lines(keys)}"
            rule += _sweep_of(draft.holes) if draft.holes else ""
            is_ready = draft.is_ready and "{" not in kernel.name
            self.generators += is_ready
            yield rule if is_ready else indent(f"{_FINISH_THE_DRAFT}\n{rule}", "# ")


def _sweep_of(holes: Sequence[str]) -> str:
    return "sweep = { " + plain(", ".join(f"{toml_key(hole)} = [...]" for hole in holes)) + " }\n"


def _lines(table: Mapping[str, object]) -> str:
    return "".join(f"{key} = {toml_value(value)}\n" for key, value in table.items())


def _confirm_table(result: KernelResult) -> str:
    assert result.inferred
    warning = f"# It fails under this launch: {plain(result.reason)}\n" if result.status == "fail" else ""
    return f"\n{warning}[kernel.confirm]\n{_lines(result.inferred['confirm'])}"


def _launches(member: Member, options: Namespace) -> tuple["Census", list[KernelResult]]:
    from consistency_lint.backends.cpu.backend import CpuBackend
    from consistency_lint.confirm.census import Census
    from consistency_lint.confirm.discovery import Discovery
    from consistency_lint.confirm.run import confirm

    census = Census(member)
    return census, confirm(member.project, (), Discovery(census), CpuBackend(), toolchain_for(options)).kernels


def run(options: Namespace, inputs: Inputs) -> Result:
    inputs.note_unrepeatable()
    project = project_for(options, inputs)
    if project.config.path:
        raise CannotRun(f"{shown(project.config.path)} already holds a config; remove it to start again")
    ledger, found = check(project, kernels=False)
    writer = _Writer(project)
    top = found.workspace.members[0]
    census, results = _launches(top, options)
    # What stands below another config is that one's to pin.
    project_of = found.workspace.project_of
    tables = [each for identity, each in sorted(ledger.inventory.items()) if project_of(identity.path) is project]
    modules = [each for each in found.modules if project_of(each.identity.path) is project]
    ptx_files = {each.identity.path for each in modules if language_of(each.identity.path) is PTX}
    fixtures = () if project.include_tests else used_only_by_tests(project, ptx_files, top.sources)
    modules = [each for each in modules if each.identity.path not in fixtures]
    parts = [_HEADER, *writer.table_rules(tables), *writer.kernel_rules(modules, results)]
    parts += writer.generator_rules(census)
    not_run = [each for each in results if each.status == "not-run"]
    if not_run:
        lines = (plain(f"{each.entry} at {each.path}:{each.line}: {each.reason}") for each in not_run)
        parts.append("# These kernels could not be run:\n" + "".join(f"# - {line}\n" for line in lines))
    if not_run or writer.kernels > len(results):
        parts.append(_CONFIRM)
    path = os.path.join(project.files.root, CONFIG_NAME)
    with open(path, "x", encoding="utf-8") as file:
        file.write("\n".join(parts))
    pinned = f"{count(writer.tables, 'table')} and {count(writer.kernels + writer.generators, 'kernel')}"
    if launches := len(results) - len(not_run):
        pinned += f", {launches} with a launch for `confirm`"
    command = "check --allow-commands" if writer.generators else "check"
    done = f"wrote {plain(shown(path))}, which pins {pinned}; now run `consistency-lint {command}`\n"
    return Result(0, done, skipped_lines(found.skipped))
