"""What the static rules gather besides findings."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from consistency_lint.findings import Report
from consistency_lint.tables.compare import Comparison
from consistency_lint.tables.table import Table

Identity = tuple[str, int]


class Listed(NamedTuple):
    table: Table
    status: str = "unmatched"  # or equal, differs
    comparison: Comparison | None = None


@dataclass
class Outcome:
    report: Report = field(default_factory=Report)
    inventory: dict[Identity, Listed] = field(default_factory=dict)
    pinned: set[Identity] = field(default_factory=set)  # copies and modules that a rule covers
    originals: set[Identity] = field(default_factory=set)  # canonical tables, which no fix may touch
    not_assembled: Counter[str] = field(default_factory=Counter)  # by reason

    def record(self, comparison: Comparison, *, differs: bool) -> None:
        table = comparison.table
        self.inventory[table.identity] = Listed(table, "differs" if differs else "equal", comparison)
        if table.identity not in self.originals:
            self.report.counts["entries"] += comparison.compared
