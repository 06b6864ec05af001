"""Numbers under names, as one enum, switch, map or run of constants gives them. All of it is plain data."""

import os
from typing import NamedTuple

from consistency_lint.findings import Identity
from consistency_lint.syntax.numbers import Number, NumberType
from consistency_lint.syntax.text import Span

# Columns that are not among a member's own values. Those are called by their field, or else "0", "1", ...
KEY = "(key)"  # the number that leads to the name, as in `12 => Q4_K`
PLACE = "(place)"  # how many items stand before it in its list


class Cell(NamedTuple):
    """One of a member's numbers."""

    column: str
    value: Number | None  # None: `problem` says why. Fractions and truths are read only from strict sources
    span: Span  # in the file
    literal: str  # empty for a value that is counted and not written
    problem: str = ""
    is_number: bool = True  # False for text, a function, a formula or a truth, where no number is to be expected
    precision: NumberType | None = None  # of the float that it is stored in, if that is known
    text: str | None = None  # of a constant that is a plain string, from strict sources; it has no `value`

    @property
    def held(self) -> Number | str | None:
        """As a report shows it. None if it could not be read."""
        return self.value if self.text is None else f'"{self.text}"'

    def has_value_of(self, other: "Cell") -> bool:
        """Floats agree to the precision of the narrower."""
        if self.value is None or other.value is None:
            return self.text is not None and self.text == other.text
        kind = min(filter(None, (self.precision, other.precision)), key=lambda each: each.bits, default=None)
        if not kind or (isinstance(self.value, int) and isinstance(other.value, int)):
            return self.value == other.value
        return kind.stored(self.value) == kind.stored(other.value)


class Member(NamedTuple):
    name: str  # as written; digits where a number is all that names it
    span: Span  # of the name, in the file
    cells: tuple[Cell, ...]
    remark: str = ""  # the words of the comment on its line
    problem: str = ""  # that all of its cells share


class Group(NamedTuple):
    identity: Identity
    offset: int  # in the document that it was read from
    symbol: str  # the enum, function or variable, or a pattern such as `TYPE_*`
    span: Span  # in the file, from its symbol on, so that an ignore comment may stand above its function
    members: tuple[Member, ...]

    @property
    def label(self) -> str:
        if self.symbol == "*":
            return f"{os.path.basename(self.identity.path)}::*"
        return self.symbol or "an unnamed group"

    def columns(self) -> dict[str, list[tuple[Member, Cell]]]:
        columns: dict[str, list[tuple[Member, Cell]]] = {}
        for member in self.members:
            for cell in member.cells:
                columns.setdefault(cell.column, []).append((member, cell))
        return columns
