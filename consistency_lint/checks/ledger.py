"""What the static rules record as they go: the report, and what became of each table, group and struct."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from consistency_lint.findings import Identity, Report

if TYPE_CHECKING:
    from consistency_lint.mirrors.record import Mirror
    from consistency_lint.tables.compare.comparison import Comparison
    from consistency_lint.tables.model import Table


class Listed(NamedTuple):
    table: Table
    status: Literal["equal", "differs", "unmatched"] = "unmatched"
    comparison: Comparison | None = None


@dataclass
class Ledger:
    report: Report = field(default_factory=Report)
    inventory: dict[Identity, Listed] = field(default_factory=dict)
    mirrors: list[Mirror] = field(default_factory=list)  # the groups, constants and structs that were compared
    pinned: set[Identity] = field(default_factory=set)  # copies and modules that a rule covers
    originals: set[Identity] = field(default_factory=set)  # canonical tables, which no fix may touch
    constants: set[Identity] = field(default_factory=set)  # single numbers and strings that a rule compared
    nearly_equal: set[Identity] = field(default_factory=set)  # right, but they run on or cannot be evaluated
    not_assembled: Counter[str] = field(default_factory=Counter)  # by reason

    def record(self, comparison: Comparison, *, differs: bool) -> None:
        """A table that is compared twice, by two rules or in two arms of an `#if`, must agree both times."""
        table = comparison.table
        earlier = self.inventory.get(table.identity)
        if not earlier or earlier.status != "differs":
            self.inventory[table.identity] = Listed(table, "differs" if differs else "equal", comparison)
        if table.identity not in self.originals:
            self.report.counts["entries"] += len(comparison.entries)
