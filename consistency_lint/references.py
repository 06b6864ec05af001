"""How a rule or an argument names a table. The text is parsed once, here."""

import re
from typing import NamedTuple

_SELECTOR = re.compile(r"(?P<name>.*?)(?:\[(?P<row>\d{1,9})\])?(?:#(?P<ordinal>\d{1,9}))?", re.DOTALL)
_WITHIN = re.compile(r"\swithin\s+((?:\d{1,20}\.?\d{0,40}|\.\d{1,40})(?:[eE][-+]?\d\d?)?)\s*$")


class Selector(NamedTuple):
    """`NAME`, `scope::NAME`, `NAME#2` or `NAME[1]`."""

    name: str
    scopes: tuple[str, ...] = ()
    row: int | None = None
    ordinal: int | None = None  # among the tables of that name, from 1
    span: tuple[int, int] | None = None  # in the file, of what a comment stands above

    def admits(self, offset: int) -> bool:
        return not self.span or self.span[0] <= offset < self.span[1]

    def __str__(self) -> str:
        row = "" if self.row is None else f"[{self.row}]"
        ordinal = "" if self.ordinal is None else f"#{self.ordinal}"
        return "::".join([*self.scopes, self.name]) + row + ordinal


class InFile(NamedTuple):
    path: str
    selector: Selector

    def __str__(self) -> str:
        return f"{self.path}::{self.selector}"


class InKernel(NamedTuple):
    """A table in a kernel's code, at each combination of its sweep."""

    kernel: str
    selector: Selector

    def __str__(self) -> str:
        return f"kernel:{self.kernel}::{self.selector}"


class Computed(NamedTuple):
    """`formula:EXPRESSION`, or `formula:EXPRESSION within TOLERANCE`."""

    formula: str
    tolerance: float = 0  # how far an entry may be from the formula's value

    def __str__(self) -> str:
        return f"formula:{self.formula} within {self.tolerance:.12g}" if self.tolerance else f"formula:{self.formula}"


class Known(NamedTuple):
    id: str

    def __str__(self) -> str:
        return self.id


Written = InFile | InKernel
Reference = Written | Computed | Known


def parse_reference(text: str) -> Reference:
    if text.startswith("formula:"):
        formula = text.removeprefix("formula:")
        within = _WITHIN.search(formula)
        return Computed(formula[: within.start()], float(within[1])) if within else Computed(formula)
    place, separator, symbol = text.partition("::")
    if not separator:
        return Known(text)
    if place.startswith("kernel:"):
        return InKernel(place.removeprefix("kernel:"), parse_selector(symbol))
    return InFile(place.replace("\\", "/"), parse_selector(symbol))


def parse_selector(text: str) -> Selector:
    *scopes, last = text.split("::")
    parts = _SELECTOR.fullmatch(last)
    assert parts  # every part is optional
    row, ordinal = (int(parts[key]) if parts[key] else None for key in ("row", "ordinal"))
    return Selector(parts["name"], tuple(filter(None, scopes)), row, ordinal)
