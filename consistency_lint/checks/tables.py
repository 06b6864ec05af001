"""Every rule about tables: those that a config pins, the known ones, copies of each other, and tables by themselves."""

from collections.abc import Iterator

from consistency_lint.checks.discovery import discover
from consistency_lint.checks.ledger import Ledger
from consistency_lint.checks.survey import Survey
from consistency_lint.findings import Finding, Identity, Skipped
from consistency_lint.tables.findings.drift import without_fix
from consistency_lint.tables.findings.structure import cut_off, missing_commas
from consistency_lint.wording import count, some

_NAMES_SHOWN = 3


def check_tables(found: Survey, ledger: Ledger) -> None:
    """Pinned rules go first, so that a table which one covers is not reported twice."""
    findings: list[Finding] = []
    for project in found.workspace.projects:
        for rule in project.config.tables:
            from consistency_lint.checks.pinned_tables import check_table_rule

            findings += check_table_rule(project, rule, ledger)
    findings += discover(found.tables, found.workspace.top.library, ledger)
    findings += list(_structure(ledger, drifted={finding.subject for finding in findings}))
    ledger.report.findings += [_sparing_originals(finding, ledger) for finding in findings]
    _count(found, ledger)


def _structure(ledger: Ledger, drifted: set[Identity | None]) -> Iterator[Finding]:
    for identity, listed in ledger.inventory.items():
        yield from missing_commas(listed.table)
        # A known table's length is settled by the comparison; two copies may be cut off alike.
        is_known = listed.comparison and not listed.comparison.canon.table
        if not is_known and identity not in drifted:
            yield from cut_off(listed.table)


def _sparing_originals(finding: Finding, ledger: Ledger) -> Finding:
    if finding.fix and finding.subject in ledger.originals:
        return without_fix(finding, "it is the canonical side of a rule", "mend it by hand: rules copy from it")
    return finding


def _count(found: Survey, ledger: Ledger) -> None:
    counts, skipped, listed = ledger.report.counts, ledger.report.skipped, ledger.inventory.values()
    compared = {each.table.identity for each in listed if each.comparison}
    compared |= {table.identity for each in listed if each.comparison and (table := each.comparison.canon.table)}
    rest = [each.table for each in listed if each.table.identity not in compared]
    unreadable = [table.name or f"one at {table.location}" for table in rest if table.problems]
    unreadable += [each.name for each in found.not_read]
    counts["tables"] = len(compared)
    counts["unmatched"] = sum(not table.problems for table in rest)
    counts["unreadable"] = len(unreadable)
    if counts["unmatched"]:
        skipped.append(Skipped(f"{count(counts['unmatched'], 'table')} with no original to compare with (see `list`)"))
    if unreadable:
        what = f"{count(len(unreadable), 'table')} that cannot be evaluated (`list` says why)"
        skipped.append(Skipped(what, some(dict.fromkeys(unreadable), _NAMES_SHOWN)))
