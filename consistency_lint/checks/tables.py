"""Every rule about tables: those that a config pins, the known ones, copies of each other, and tables by themselves."""

from collections.abc import Iterator, Sequence

from consistency_lint.checks.ledger import Ledger, Listed
from consistency_lint.checks.reading import Surveyed
from consistency_lint.checks.survey import Survey
from consistency_lint.findings import Finding, Identity
from consistency_lint.references import Computed, parse_reference
from consistency_lint.tables.findings import unpinned
from consistency_lint.tables.findings.drift import drift_finding, sparing_the_original
from consistency_lint.tables.known.library import Library
from consistency_lint.tables.match.pairs import pairs_among
from consistency_lint.tables.model import Table
from consistency_lint.tables.verdicts.outcome import Match


def check_tables(found: Survey, ledger: Ledger) -> None:
    """Pinned rules go first, so that a table which one covers is not reported twice."""
    findings: list[Finding] = []
    for project in found.workspace.projects:
        for rule in project.config.tables:
            from consistency_lint.checks.pinned_tables import check_table_rule

            findings += check_table_rule(project, rule, ledger)
    loose = [each for each in found.tables if each.table.identity not in ledger.pinned]
    findings += _against_known(loose, found.workspace.top.library, ledger)
    findings += _against_each_other([each.table for each in loose if not each.matches], ledger)
    findings += _by_themselves(ledger, drifted={finding.subject for finding in findings})
    spared = (sparing_the_original(each) if each.subject in ledger.originals else each for each in findings)
    ledger.report.findings += spared
    ledger.report.checked = list(dict.fromkeys(ledger.report.checked))  # each combination of a sweep says the same
    _count(found, ledger)


def _against_known(tables: Sequence[Surveyed], library: Library, ledger: Ledger) -> Iterator[Finding]:
    for table, matches in tables:
        ledger.inventory[table.identity] = Listed(table)
        loose = [match for match in matches if match.comparison.table.identity not in ledger.pinned]  # rows may be
        # A wrong entry outside an `#if` is found once with each arm.
        yield from {each.location: each for match in loose for each in _record(match, ledger)}.values()
        if not matches and library.is_specific(table.name):
            ledger.report.skipped.append(unpinned.only_named(table))


def _record(match: Match, ledger: Ledger) -> Iterator[Finding]:
    comparison, table = match.comparison, match.comparison.table
    is_formula = isinstance(parse_reference(comparison.canon.id), Computed)
    if match.only_runs_on or (table.problems and not match.edits):
        ledger.nearly_equal.add(table.identity)
    if match.is_fault:
        ledger.record(comparison, differs=True)
        yield drift_finding(comparison, match.edits, match.verdict)
    elif not match.edits and not table.problems:
        ledger.record(comparison, differs=False)
        if is_formula:  # which has any length, so it does not settle this
            yield from unpinned.cut_off(table)
    elif match.edits or not is_formula:  # those may be hundreds, and the summary counts them
        ledger.report.skipped.append(unpinned.not_settled(match))


def _against_each_other(tables: list[Table], ledger: Ledger) -> Iterator[Finding]:
    # A pinned original goes first, so that it is the right side of any pair; then words, before their byte dumps.
    tables.sort(key=lambda table: (table.identity not in ledger.originals, max(table.values, default=0) < 256))
    matches = pairs_among(tables)
    for match in matches:
        if match.is_fault or not match.edits:
            ledger.record(match.comparison, differs=match.is_fault)
    ledger.report.skipped += unpinned.excused_pairs(matches)
    return unpinned.pair_findings(matches)


def _by_themselves(ledger: Ledger, drifted: set[Identity | None]) -> Iterator[Finding]:
    for identity, listed in ledger.inventory.items():
        yield from unpinned.missing_commas(listed.table)
        # A known table's length is settled by the comparison; two copies may be cut off alike.
        is_known = listed.comparison and not listed.comparison.canon.table
        if not is_known and identity not in drifted:
            yield from unpinned.cut_off(listed.table)


def _count(found: Survey, ledger: Ledger) -> None:
    listed = ledger.inventory.values()
    compared = {each.table.identity for each in listed if each.comparison}
    compared |= {table.identity for each in listed if each.comparison and (table := each.comparison.canon.table)}
    rest = [each.table for each in listed if each.table.identity not in compared]
    counts, not_read = ledger.report.counts, [each.name for each in found.not_read]
    counts["tables"], counts["unmatched"] = len(compared), sum(not table.problems for table in rest)
    counts["unreadable"] = len(rest) - counts["unmatched"] + len(not_read)
    ledger.report.skipped += unpinned.not_compared(rest, not_read)
