"""What every rule yields and every reporter renders."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Location(NamedTuple):
    path: str  # relative to the working directory
    line: int = 1
    column: int = 1  # in characters, from 1
    width: int = 0
    snippet: str = ""  # the line, or the part of a long one around the column
    indent: int = 0  # where the column falls in the snippet

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


class Mismatch(NamedTuple):
    index_: int  # counts the canonical table's entries
    found: str | None  # None: the entry is absent
    expected: str | None  # None: the entry is surplus
    location: Location | None = None
    kind: str = "changed"


class Patch(NamedTuple):
    start: int  # characters into the file
    end: int
    text: str


class Fix(NamedTuple):
    path: str  # on disk
    original: str  # the text that the patches apply to
    patches: tuple[Patch, ...]


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    location: Location
    severity: Severity = "error"
    rule: str | None = None
    symbol: str | None = None
    canonical: str | None = None
    relation: str | None = None
    block_field: str | None = None
    mismatches: tuple[Mismatch, ...] = ()
    related: Location | None = None
    label: str = ""  # written under the literal
    notes: tuple[str, ...] = ()
    help: str = ""
    lines: tuple[int, int] | None = None  # the whole table or module, for ignore comments
    related_lines: tuple[int, int] | None = None  # set when either side may carry the ignore
    subject: tuple[str, int] | None = None  # the table's file and offset
    fix: Callable[[], Fix] | None = None  # raises Unreadable with the reason if none is safe


@dataclass
class Report:
    """One run's findings, with what it did and did not compare."""

    findings: list[Finding] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    checked: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    backend: str | None = None

    def total(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)
