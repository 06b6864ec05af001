"""One kernel, at one combination of its sweep, on one back end: all that an op needs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from consistency_lint.backends.floats import FLOATS, SIGNIFICANT_BITS
from consistency_lint.backends.interface import Array, Backend, Buffer, Dimensions, Kernel, Launch, Outputs
from consistency_lint.config.model import BufferSpec, ConfirmSpec, KernelRule, LaunchSpec, Value
from consistency_lint.confirm.buffers import MOST_MISMATCHES, storage, unpack, unwritten
from consistency_lint.confirm.progress import progress
from consistency_lint.errors import CannotRun
from consistency_lint.findings import Finding, Location, Mismatch
from consistency_lint.formula import Formula
from consistency_lint.ptx.cuda_c import is_mangled, kernels_in
from consistency_lint.source.templates import Values
from consistency_lint.tables.match.library import Library
from consistency_lint.wording import assignments

Sizes = dict[str, Any]


class Verdict(NamedTuple):
    findings: Sequence[Finding] = ()
    coverage: str = ""  # what agreed, if there are no findings
    cases: int = 0


class Failed(Exception):
    """Ends an op with a finding."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding


@cache
def _formula(text: str, variables: tuple[str, ...]) -> Formula:
    return Formula(text, variables)


def value_of(value: Value, sizes: Sizes) -> int | float:
    if not isinstance(value, str):
        return value
    numbers = {name: size for name, size in sizes.items() if not isinstance(size, str)}
    return _formula(value, tuple(sizes))(numbers)


def size_of(value: Value, sizes: Sizes) -> int:
    """Rounded down at the end, so that both `(n + 7) / 8` and `ceil(n / 8)` mean what they say."""
    size = value_of(value, sizes)
    if not 0 <= size < 2**63:
        raise CannotRun(f"`{value}` is {size} at {assignments(sizes)}, which is not a size")
    return math.floor(size)


def _dimensions(shape: Sequence[Value], sizes: Sizes) -> Dimensions:
    x, y, z, *_ = (*(size_of(each, sizes) for each in shape), 1, 1)
    return x, y, z


def bounds(name: str, spec: BufferSpec, sizes: Sizes) -> tuple[int | float, int | float]:
    """A buffer's least and greatest value: all that an integer type holds, or -1 to 1."""
    info = None if spec.type in FLOATS else np.iinfo(storage(spec.type))
    least, most = (info.min, info.max) if info else (-1, 1)
    low, high = (
        default if value is None else value_of(value, sizes)
        for value, default in ((spec.low, least), (spec.high, most))
    )
    if not (low <= high and math.isfinite(high - low)) or (info and not least <= low <= high <= most):
        raise CannotRun(f"`{name}` cannot range from {low} to {high}")
    return low, high


def entry_location(kernel: Kernel) -> Location:
    if not (origin := kernel.module.origin):
        return kernel.module.locate_entry(kernel.entry)
    for name, match in kernels_in(origin).items():
        if name == kernel.entry or is_mangled(name, kernel.entry):
            return origin.text.locate(*match.span(1))
    return origin.text.locate(0)


@dataclass(frozen=True)
class Job:
    rule: KernelRule
    spec: ConfirmSpec
    values: Values
    kernel: Kernel
    other: Kernel | None
    backend: Backend
    library: Library

    @property
    def precision(self) -> str:
        """The narrowest type that the kernel may compute in."""
        return self.spec.precision or min(self.spec.types.values(), key=SIGNIFICANT_BITS.__getitem__)

    @property
    def precision_hint(self) -> str:
        return f"if the kernel computes in less than {self.precision}, set `precision`"

    def sizes(self, defaults: Sequence[Mapping[str, int]]) -> list[Sizes]:
        """The op's own choices, except where the sweep or the config's `sizes` says otherwise."""
        result: list[Sizes] = []
        for default in defaults:
            partial: list[Sizes] = [{**default, **self.values}]
            for name, choices in self.spec.sizes.items():
                partial = [{**sizes, name: value_of(choice, sizes)} for sizes in partial for choice in choices]
            result += [sizes for sizes in partial if sizes not in result]
        for sizes in result:
            for name in defaults[0]:
                if not isinstance(sizes[name], int) or sizes[name] < 1:
                    raise CannotRun(f"the size {name} = {sizes[name]} is not a positive whole number")
        return result

    def is_free(self, name: str) -> bool:
        return name not in self.values and name not in self.spec.sizes

    def grid(self, sizes: Sizes) -> list[int]:
        return [size_of(each, sizes) for each in self.spec.launch.grid]

    def launch(
        self, sizes: Sizes, buffers: Iterable[Buffer], *, schedule: int = 0, spec: LaunchSpec | None = None
    ) -> Launch:
        spec = spec or self.spec.launch
        named = {buffer.name: buffer for buffer in buffers}
        grid, block = _dimensions(spec.grid, sizes), _dimensions(spec.block, sizes)
        if 0 in (*grid, *block) or math.prod(block) > 1024:
            raise CannotRun(f"no GPU launches grid {grid} with block {block}, at {assignments(sizes)}; see `sizes`")
        args = tuple(named[each] if each in named else value_of(each, sizes) for each in spec.args)
        runs = max(len(buffer.data) for buffer in named.values())
        return Launch(
            grid, block, size_of(spec.shared, sizes), args, runs, schedule, 1 + int(sizes.get("k", 0)) // 1024
        )

    def run(self, launches: Sequence[Launch], kernel: Kernel | None = None) -> list[Outputs]:
        results = self.backend.run(kernel or self.kernel, launches, self.rule.timeout)
        return list(progress(results, self.rule.id, len(launches), "probe"))

    def written(self, outputs: Outputs, sizes: Sizes) -> Array:
        """The values in `out`, one row a run. Fails if any was left as it was."""
        kind = self.spec.types["out"]
        values, blank = unpack(outputs["out"], kind), unwritten(outputs["out"], kind)
        if blank.any():
            run = int(blank.any(axis=1).argmax())
            places = np.flatnonzero(blank[run])
            what = (
                "nothing to `out`"
                if blank.all()
                else f"only {blank.shape[1] - len(places)} of the {blank.shape[1]} elements of `out`"
            )
            missed = [Mismatch(int(at), None, None, kind="unwritten") for at in places[:MOST_MISMATCHES]]
            notes = (
                f"the first left unwritten is out[{places[0]}], at {assignments(sizes)}",
                "check `args`, `grid` and `block` too",
            )
            raise Failed(self.finding("output-mismatch", f"writes {what}", notes, mismatches=tuple(missed)))
        if np.isnan(values).all() and not self.spec.accumulates:
            note = "`out` starts as NaNs; if the kernel adds to it, set `accumulates = true`"
            raise Failed(self.finding("output-mismatch", "gives only NaNs", (note,)))
        return values

    def finding(self, code: str, message: str, notes: Sequence[str] = (), **more: Any) -> Finding:
        """`message` continues a sentence that starts with the kernel's name."""
        location = more.pop("location", None) or entry_location(self.kernel)
        text = f"{self.rule.entry} {message}" if not message.startswith(":") else self.rule.entry + message
        return Finding(code, text, location, rule=self.rule.id, symbol=self.rule.entry, notes=tuple(notes), **more)
