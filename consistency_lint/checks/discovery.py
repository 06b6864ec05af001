"""Tables that no rule pins: against the known tables, and against each other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from consistency_lint.checks.drift import drift_finding, refusing
from consistency_lint.checks.outcome import Listed, Outcome
from consistency_lint.findings import Finding
from consistency_lint.source.languages import MARKDOWN
from consistency_lint.tables.compare import Comparison
from consistency_lint.tables.index import Guess, Index, plain_views
from consistency_lint.tables.packs import Library, normalise
from consistency_lint.tables.recognise import Match, surprises
from consistency_lint.tables.relate import best
from consistency_lint.tables.table import Canon, Table, Values

_SHARED_VALUES = 64  # what two tables must have in common before one is called a copy of the other
_FAMILY = 3  # more near-identical pairs than this in one file differ on purpose


def discover(tables: Sequence[tuple[Table, list[Match]]], library: Library, outcome: Outcome) -> Iterator[Finding]:
    strangers = []
    for table, matches in tables:
        if table.identity in outcome.pinned:
            continue
        outcome.inventory[table.identity] = Listed(table)
        for match in matches:
            yield from _judge(match, outcome)
        if not matches:
            strangers.append(table)
        if not matches and library.is_famous(table.name):
            outcome.report.skipped.append(
                f"{table.name} at {table.location}: a known table's name, in a form not understood"
            )
    # A pinned original goes first, so that it is the right side of any pair; then words, before their byte dumps.
    strangers.sort(key=lambda table: (table.identity not in outcome.originals, max(table.values) < 256))
    yield from _pairs(strangers, outcome)


def _judge(match: Match, outcome: Outcome) -> Iterator[Finding]:
    comparison = match.comparison
    table = comparison.table
    if not match.drifted and table.unreadable:
        unread = f"{len(table.unreadable)} entries of {table.label} at {table.location}"
        outcome.report.skipped.append(f"{unread} cannot be evaluated; the rest agree with {comparison.canon.id}")
        return
    outcome.record(comparison, differs=match.drifted)
    if not match.drifted:
        return
    ends = comparison.missing + comparison.extra if match.whole else []
    finding = drift_finding(comparison, comparison.edits + ends)
    if match.by_name:
        finding = replace(finding, notes=(*finding.notes, f"it is taken for {comparison.canon.id} by its name"))
    # Prose abbreviates and illustrates, and does not run.
    yield replace(finding, severity="warning") if table.document.language is MARKDOWN else finding


def _pairs(tables: Sequence[Table], outcome: Outcome) -> Iterator[Finding]:
    near: dict[tuple[str, str], dict[Values, Comparison]] = defaultdict(dict)  # by the two files
    for comparison in _copies(tables):
        outcome.record(comparison, differs=not comparison.is_exact)
        if not comparison.is_exact and (other := comparison.canon.table):
            near[comparison.table.identity[0], other.identity[0]].setdefault(comparison.table.values, comparison)
    for (path, other_path), group in near.items():
        if path == other_path and len(group) > _FAMILY:
            outcome.report.skipped.append(f"{len(group)} similar tables in {path}, taken for a family of variants")
        else:
            yield from map(_pair_finding, group.values())


def _copies(tables: Sequence[Table]) -> Iterator[Comparison]:
    """Each table is looked up among the earlier ones that were not copies themselves."""
    index = Index(transforms=False)
    for table in tables:
        if table.problems or len(table.values) < _SHARED_VALUES // 4:
            continue
        comparison = best(
            table, (guess for guess in index.guesses(table.values, table.type)[:8] if _about_as_long(table, guess))
        )
        if comparison and _is_copy(comparison):
            yield comparison
        elif len(set(table.values)) >= _SHARED_VALUES:
            canon = Canon.of(table)
            index.add(canon, plain_views(canon))


def _about_as_long(table: Table, guess: Guess) -> bool:
    theirs = guess.relation.source.lanes_in(len(guess.canon.values))
    return abs(guess.relation.target.lanes_in(len(table.stored)) - theirs) * 8 <= theirs


def _pair_finding(comparison: Comparison) -> Finding:
    other = comparison.canon.table
    assert other
    finding = drift_finding(comparison, comparison.edits + comparison.missing + comparison.extra)
    note = f"nothing says which of the two is right; the other is at {other.location}"
    finding = replace(finding, severity="warning", notes=(*finding.notes, note), related_lines=other.lines)
    return refusing(finding, "neither side is known to be right", "pin the right one with a [[table]] rule")


def _is_copy(comparison: Comparison) -> bool:
    table, other, size = comparison.table, comparison.canon, len(comparison.expected)
    ends = comparison.lacking + comparison.excess
    same_name = bool(table.name) and normalise(table.name) == normalise(other.label)
    shared = comparison.agreeing
    if len(set(shared)) < _SHARED_VALUES or (ends and (comparison.edits or not same_name)):
        return False
    if not comparison.edits:
        return True
    # Code pages and the like agree on long counts, and differ on purpose.
    slips = comparison.alignment.blocks
    return surprises(shared) >= _SHARED_VALUES * 3 // 4 and slips <= (size // 4 if same_name else max(2, size // 64))
