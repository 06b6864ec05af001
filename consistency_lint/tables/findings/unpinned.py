"""What is said of tables that no rule pins, beside their differences from known tables."""

from dataclasses import replace

from consistency_lint.findings import Finding, Skipped
from consistency_lint.tables.findings.drift import drift_finding, without_fix
from consistency_lint.tables.model import Table
from consistency_lint.tables.verdicts.outcome import Match


def pair_finding(match: Match) -> Finding:
    other = match.comparison.canon.table
    assert other
    finding = drift_finding(match.comparison, match.edits, match.verdict)
    finding = replace(finding, notes=(*finding.notes, f"the other is at {other.location}"), related_lines=other.lines)
    return without_fix(finding, "neither side is known to be right", "pin the right one with a [[table]] rule")


def not_settled(match: Match) -> Skipped:
    """For a table whose difference is excused, or that agrees as far as it could be read."""
    table, known_as = match.comparison.table, match.comparison.canon.id
    if match.edits:
        why = f"it differs from {known_as}, but {match.verdict.reason}"
    else:
        why = f"it cannot be evaluated, since {table.problems[0].reason}; its literals agree with {known_as}"
    return Skipped(table.label, why, table.location)


def only_named(table: Table) -> Skipped:
    why = table.problems[0].reason if table.problems else "it is filled later, or in a form not understood"
    return Skipped(table.name, f"it has a known table's name, but {why}", table.location)
