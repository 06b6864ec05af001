"""Tables that no rule pins: against the known tables, and against each other."""

from collections import Counter
from collections.abc import Iterator, Sequence

from consistency_lint.checks.ledger import Ledger, Listed
from consistency_lint.checks.reading import Surveyed
from consistency_lint.findings import Finding, Skipped
from consistency_lint.references import Computed, parse_reference
from consistency_lint.tables.findings.drift import drift_finding
from consistency_lint.tables.findings.structure import cut_off
from consistency_lint.tables.findings.unpinned import not_settled, only_named, pair_finding
from consistency_lint.tables.known.library import Library
from consistency_lint.tables.match.pairs import pairs_among
from consistency_lint.tables.model import Table
from consistency_lint.tables.verdicts.outcome import Match
from consistency_lint.wording import count


def discover(tables: Sequence[Surveyed], library: Library, ledger: Ledger) -> Iterator[Finding]:
    unknown = []
    for table, matches in tables:
        if table.identity in ledger.pinned:
            continue
        ledger.inventory[table.identity] = Listed(table)
        loose = [match for match in matches if match.comparison.table.identity not in ledger.pinned]  # rows may be
        # A wrong entry outside an `#if` is found once with each arm.
        yield from {each.location: each for match in loose for each in _known(match, ledger)}.values()
        if not matches:
            unknown.append(table)
        if not matches and library.is_specific(table.name):
            ledger.report.skipped.append(only_named(table))
    # A pinned original goes first, so that it is the right side of any pair; then words, before their byte dumps.
    unknown.sort(key=lambda table: (table.identity not in ledger.originals, max(table.values, default=0) < 256))
    yield from _pairs(unknown, ledger)


def _known(match: Match, ledger: Ledger) -> Iterator[Finding]:
    comparison, table = match.comparison, match.comparison.table
    is_rule = isinstance(parse_reference(comparison.canon.id), Computed)
    if match.only_runs_on:
        ledger.nearly_equal.add(table.identity)
    if match.is_fault:
        ledger.record(comparison, differs=True)
        yield drift_finding(comparison, match.edits, match.verdict)
    elif match.edits:
        ledger.report.skipped.append(not_settled(match))
    elif table.problems:
        ledger.nearly_equal.add(table.identity)
        if not is_rule:  # those may be hundreds, and the summary counts them
            ledger.report.skipped.append(not_settled(match))
    else:
        ledger.record(comparison, differs=False)
        if is_rule:  # a rule has any length, so it does not settle this
            yield from cut_off(table)


def _pairs(tables: Sequence[Table], ledger: Ledger) -> Iterator[Finding]:
    excused: Counter[str] = Counter()
    reported = set()
    for match in pairs_among(tables):
        comparison = match.comparison
        if match.edits and not match.is_fault:
            excused[match.verdict.reason] += 1
            continue
        ledger.record(comparison, differs=match.is_fault)
        difference = comparison.canon, comparison.table.values
        if match.is_fault and difference not in reported:
            reported.add(difference)
            yield pair_finding(match)
    ledger.report.skipped += [
        Skipped(count(pairs, "pair") + " of similar tables", why) for why, pairs in excused.items()
    ]
