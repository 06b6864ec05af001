"""Compares a table with the rule that explains it best, and has the difference judged."""

from collections.abc import Sequence
from typing import cast

from consistency_lint.references import Computed
from consistency_lint.syntax.numbers import Number
from consistency_lint.tables.compare.comparison import Leeway, compare
from consistency_lint.tables.compare.relation import Relation
from consistency_lint.tables.families import policy
from consistency_lint.tables.families.evidence import gather
from consistency_lint.tables.families.fit import Fit
from consistency_lint.tables.families.search import best_fit
from consistency_lint.tables.families.values import entries_for, tabulate
from consistency_lint.tables.known.names import Claim, claim_of
from consistency_lint.tables.model import Canon, Table
from consistency_lint.tables.verdicts.outcome import Match

_MOST_ROWS = 64
_MOST_ROWS_UNEXPLAINED = 3  # before any is explained, as the rules with fewest points may be


def with_families(configurations: Sequence[Table], known: list[Match]) -> list[Match]:
    """`known` are the known tables that the table holds. A rule takes their place only if it explains more."""
    table = configurations[0]
    if table.missing_commas or not all(_is_loose(table, each) for each in known):
        return known
    if len(configurations) > 1 or table.arms:
        return known or _in_every_arm(configurations)
    if (fit := best_fit(table.values, table.type, table.name)) and (match := _match(table, fit)):
        return [match] if not known or _right(match) > sum(map(_right, known)) else known
    return known or _by_rows(table)


def _is_loose(table: Table, known: Match) -> bool:
    return not known.comparison.is_exact and claim_of(table.name, known.comparison.canon) < Claim.DESCRIBES


def _right(match: Match) -> int:
    return len(match.comparison.covered) - len(match.comparison.edits)


def _in_every_arm(configurations: Sequence[Table]) -> list[Match]:
    """Nothing, unless a rule explains the table with each arm of its `#if` blocks."""
    matches = []
    for table in configurations:
        fit = best_fit(table.values, table.type, table.name)
        match = _match(table, fit) if fit else None
        if not match or any(_is_in_a_short_arm(table, edit.at) for edit in match.edits):
            return []
        matches.append(match)
    return matches


def _is_in_a_short_arm(table: Table, at: int) -> bool:
    """An `#if` around a few entries is there to make them differ."""
    for start, end in table.arms:
        if start <= table.entry_span(at)[0] < end:
            return sum(run.entries for run in table.runs if start <= run.start < end) * 2 < len(table.values)
    return False


def _by_rows(table: Table) -> list[Match]:
    """Only if most rows follow a rule. One among many that do not is a coincidence."""
    rows = table.shape.rows
    fits: dict[int, Fit] = {}
    for row, (first, stop) in enumerate(rows if len(rows) <= _MOST_ROWS else ()):
        if fit := best_fit(table.values[first:stop], table.type, table.name):
            fits[row] = fit
        elif row + 1 - len(fits) > min(len(rows) / 2, len(fits) + _MOST_ROWS_UNEXPLAINED):
            return []
    return [match for row, fit in fits.items() if (match := _match(table.row(row), fit))]


def _match(table: Table, fit: Fit) -> Match | None:
    formula, tolerance = fit.rule.formula, fit.rule.tolerance
    exact = cast(Sequence[Number], tabulate(formula, fit.length))
    canon = Canon(id=str(Computed(formula, tolerance)), values=entries_for(exact, tolerance, table.values))
    comparison = compare(table, canon, Relation(), leeway=Leeway(rounding=not tolerance))
    if not comparison or comparison.lacking or comparison.excess:
        return None
    if comparison.is_shifted and not table.has_known_length:
        return None  # what was not understood may stand for the entries that seem to be missing
    verdict = policy.judge(gather(fit, comparison))
    return Match(comparison, verdict, comparison.edits) if verdict else None
