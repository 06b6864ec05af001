"""What a valid config says."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

from consistency_lint.findings import Location
from consistency_lint.references import Reference, Written

Value = int | float | str


class Contract(NamedTuple):
    """What a rule's `relation` lets a copy be. Another base, sign or packing is always the same table."""

    text: str | None = None  # None: the rule does not say
    scale: int | float = 1
    offset: int | float = 0
    flags: frozenset[str] = frozenset({"rounded"})  # the words of `relation`
    is_inferred: bool = False  # `diff` finds the scale, offset and order by itself

    def allows(self, flag: str) -> bool:
        return flag in self.flags or "any" in self.flags

    @property
    def infers(self) -> bool:
        return self.is_inferred or "any" in self.flags


class TableRule(NamedTuple):
    id: str
    location: Location
    canonical: Reference
    copies: tuple[Written, ...]
    length: int | None = None
    contract: Contract = Contract()


class LaunchSpec(NamedTuple):
    """Each string is a buffer's name or a formula over the sizes."""

    args: tuple[Value, ...]
    grid: tuple[Value, ...]
    block: tuple[Value, ...]
    shared: Value = 0


class BufferSpec(NamedTuple):
    type: str
    length: Value
    role: str  # in, out or inout
    low: Value | None
    high: Value | None


class ConfirmSpec(NamedTuple):
    op: str
    launch: LaunchSpec
    sizes: Mapping[str, tuple[Value, ...]]
    types: Mapping[str, str]
    precision: str | None
    accumulates: bool
    quant: str
    b_layout: str
    buffers: Mapping[str, BufferSpec]  # for same-as and exhaustive
    other: "tuple[KernelRule, LaunchSpec] | None"
    repeat: int
    ulps: int
    expect: tuple[Value, ...]


class KernelRule(NamedTuple):
    id: str
    location: Location
    entry: str
    source: str | None
    command: tuple[str, ...]
    timeout: float
    sweep: Mapping[str, tuple[Value, ...]]
    include: tuple[str, ...]
    defines: Mapping[str, Value]
    arch: str
    params: tuple[str, ...] | None = None
    launcher: str | None = None
    arm: str | None = None
    confirm: ConfirmSpec | None = None

    def combinations(self) -> list[dict[str, Value]]:
        return [dict(zip(self.sweep, values, strict=True)) for values in product(*self.sweep.values())]


class Ignore(NamedTuple):
    codes: tuple[str, ...]
    location: Location  # of the comment, or in the config
    path: str | None = None  # a gitignore pattern; None for a comment
    symbol: str | None = None
    last_line: int = 0  # for a comment, the line of the code that it stands above


class Config(NamedTuple):
    path: str | None = None
    exclude: tuple[str, ...] = ()
    packs: tuple[str, ...] = ()
    ptxas: str | None = None
    require_ptxas: bool = False
    tables: tuple[TableRule, ...] = ()
    kernels: tuple[KernelRule, ...] = ()
    ignores: tuple[Ignore, ...] = ()
