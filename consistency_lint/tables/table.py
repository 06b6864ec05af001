"""A table as it stands in a source, and the table that it should equal."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from consistency_lint import limits
from consistency_lint.errors import Unreadable
from consistency_lint.findings import Location
from consistency_lint.source.document import Document
from consistency_lint.source.numbers import Number, NumberType
from consistency_lint.source.text import Span

Values = tuple[Number, ...]


def check_length(entries: int) -> None:
    if entries > limits.TABLE_ENTRIES:
        raise Unreadable(f"it passes the table length limit of {limits.TABLE_ENTRIES:,} entries")


class Run(NamedTuple):
    """Entries that stand side by side, split by commas. Single positions are worked out on demand."""

    start: int
    end: int
    entries: int = 1


class Problem(NamedTuple):
    span: Span
    reason: str
    entry: int | None = None


@dataclass(frozen=True)
class Table:
    document: Document
    name: str  # empty for a list that is not bound to one
    span: Span  # from the name to the end of the value
    values: Values  # as written, without a zero fill; an entry with a problem holds 0
    runs: tuple[Run, ...]
    type: NumberType | None = None
    size: int | None = None  # the number of entries declared
    rows: tuple[int, ...] = ()  # where each row starts
    notation: str = "list"  # or scalar, directives, escapes, hex
    constant: bool = False
    conditional: bool = False  # it has #if branches, whose entries are all listed
    problems: tuple[Problem, ...] = ()
    missing_commas: tuple[tuple[int, int], ...] = ()  # the entry, and the offset that lacks the comma

    @property
    def label(self) -> str:
        return self.name or "the unnamed table"

    @property
    def location(self) -> Location:
        return self.document.text.locate(self.span[0], self.span[0] + len(self.name.partition("[")[0]))

    @property
    def lines(self) -> Span:
        return self.document.text.lines(*self.span)

    @cached_property
    def identity(self) -> tuple[str, int]:
        text = self.document.text
        return text.file.path, text.in_file(*self.span)[0]

    @property
    def reference(self) -> str:
        return f"{self.document.text.file.path}::{self.name}"

    @cached_property
    def unreadable(self) -> set[int]:
        return {problem.entry for problem in self.problems if problem.entry is not None}

    @cached_property
    def has_negatives(self) -> bool:
        return min(self.values, default=0) < 0

    @cached_property
    def stored(self) -> Values:
        """What the compiler keeps, which for a short initialiser includes the zeros after it."""
        missing = (self.size or 0) - len(self.values) if self.document.language.zero_fills else 0
        return self.values + (0,) * missing

    @cached_property
    def _spans(self) -> list[Span]:
        spans: list[Span] = []
        for start, end, entries in self.runs:
            spans += [(start, end)] * entries if entries == 1 or start == end else self.document.items(start, end)
        return spans

    def is_repeated(self, index: int) -> bool:
        """Whether the entry's literal stands for others too, as in `[0; 8]`."""
        start = self.entry_span(index)[0]
        return sum(run.start <= start < run.end for run in self.runs) > 1

    def entry_span(self, index: int) -> Span:
        return self._spans[index] if index < len(self._spans) else (self.span[1] - 1, self.span[1] - 1)

    def literal(self, index: int) -> str:
        return self.document.text.value[slice(*self.entry_span(index))]

    def locate(self, index: int) -> Location:
        return self.document.text.locate(*self.entry_span(index))

    def row_length(self, number: int) -> int:
        return (*self.rows, len(self.values))[number + 1] - self.rows[number]

    def row(self, number: int) -> "Table":
        first, stop = self.rows[number], self.rows[number] + self.row_length(number)
        spans = self._spans[first:stop]
        runs = tuple(Run(*span) for span in spans)
        span = spans[0][0], spans[-1][1]
        return Table(self.document, f"{self.name}[{number}]", span, self.values[first:stop], runs, self.type)


@dataclass(frozen=True, eq=False)
class Canon:
    """The right side of a comparison: a known table, a formula, or a table in the project."""

    id: str
    values: Values
    type: NumberType | None = None
    table: Table | None = None
    lane: NumberType | None = None  # set when each entry packs several numbers
    names: frozenset[str] = frozenset()  # what its copies are called, normalised
    form: str = ""  # set when this is another encoding of the table `id`, entry for entry
    free: frozenset[int] = frozenset()  # entries that may hold anything
    dialect: frozenset[int] = frozenset()  # entries that, all changed together, make a variant and not a bug
    discover: str = "value"  # or name, never
    linear: bool = False  # a CRC table

    @staticmethod
    def of(table: Table) -> "Canon":
        return Canon(table.reference, table.stored, table.type, table)

    @property
    def label(self) -> str:
        return self.table.label if self.table else self.id

    @cached_property
    def _ragged_rows(self) -> tuple[int, ...]:
        rows = self.table.rows if self.table else ()
        return rows if len({b - a for a, b in zip(rows, (*rows[1:], len(self.values)), strict=False)}) > 1 else ()

    def index_of(self, entry: int) -> int:
        """Rows of unequal length have no flat index that a reader could use, so there each row counts as one."""
        return bisect_right(self._ragged_rows, entry) - 1 if self._ragged_rows else entry

    def entry_of(self, index: int) -> int:
        return self._ragged_rows[index] if self._ragged_rows else index
