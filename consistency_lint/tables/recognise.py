"""Decides whether an unpinned table is a known one, right or drifted, or merely looks like one."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from consistency_lint.source.numbers import Number
from consistency_lint.tables.compare import Comparison, compare
from consistency_lint.tables.crc import crc_guesses, is_other_linear_table
from consistency_lint.tables.index import Guess
from consistency_lint.tables.packs import Library, normalise
from consistency_lint.tables.relate import relate, same_size_guesses
from consistency_lint.tables.relation import Relation
from consistency_lint.tables.table import Canon, Table
from consistency_lint.tables.views import word_widths


class Match(NamedTuple):
    comparison: Comparison
    whole: bool = False  # the copy should be the entire table, so what its ends lack or add is wrong too
    by_name: bool = False

    @property
    def drifted(self) -> bool:
        return self.whole or bool(self.comparison.edits)


def matches_in(table: Table, library: Library) -> list[Match]:
    """The whole table's match, or else one for each of its long rows: `{luminance, chrominance}`."""
    match, rows = recognise(table, library), len(table.rows)
    has_long_rows = 2 <= rows <= 32 and len(table.values) >= 16 * rows and not table.problems
    if has_long_rows and (not match or match.comparison.excess):
        parts = (recognise(table.row(row), library) for row in range(rows) if table.row_length(row))
        if found := list(filter(None, parts)):
            return found
    return [match] if match else []


def recognise(table: Table, library: Library) -> Match | None:
    name = normalise(table.name)
    matches = []
    for guess in _guesses(table, library, name):
        comparison = compare(table, *guess)
        if comparison and (match := _by_value(comparison, name)):
            matches.append(match)
            if not (comparison.edits or comparison.lacking):
                break
    match = min(matches, key=lambda each: each.comparison.cost, default=None)
    named = library.named(name)
    confirmed = match and match.comparison.canon.id in {canon.id for canon in named}
    if not named or confirmed or table.unreadable or table.conditional:
        return match
    return _by_name(table, named) or match


def _guesses(table: Table, library: Library, name: str) -> Iterator[Guess]:
    for canon in library.found_by_name:
        if any(known in name for known in canon.names):
            yield from same_size_guesses(table, canon, Relation())
    yield from library.guesses(table.values, table.type)
    yield from crc_guesses(table)


def surprises(values: Sequence[Number]) -> int:
    """How many distinct values do not just continue a count: the evidence that two tables share an origin."""
    steps = [value for value, _ in groupby(values)]
    return len({c for a, b, c in zip(steps, steps[1:], steps[2:], strict=False) if c - b != b - a})


def _by_value(comparison: Comparison, name: str) -> Match | None:
    canon, size = comparison.canon, len(comparison.expected)
    if len(comparison.edits) * 2 > size:
        return None
    hinted = any(known in name for known in canon.names)
    # A long table with a few entries too few, or its last one twice, is a slip and not a slice.
    slip = len(canon.values) >= 64 and (0 < comparison.lacking <= size // 16 or _doubled_end(comparison))
    meant_whole = name in canon.names or comparison.table.size == size
    countable = not comparison.table.unreadable and not comparison.table.conditional
    whole = countable and (slip or (meant_whole and comparison.lacking > 0))
    if comparison.edits:
        alike = _is_drift(comparison, hinted=hinted, whole=whole) and not _is_variant(comparison)
    elif comparison.lacking:
        alike = name in canon.names or (not comparison.excess and surprises(comparison.agreeing[:512]) >= 12)
    else:
        enough = surprises(comparison.agreeing[:512]) >= 3 or not comparison.relation.terms
        alike = hinted or (enough and len(set(comparison.agreeing)) >= 4)
    return Match(comparison, whole) if alike else None


def _is_drift(comparison: Comparison, *, hinted: bool, whole: bool) -> bool:
    """Whether so much agrees that what does not is a mistake."""
    canon, agreeing, slips = comparison.canon, comparison.agreeing, comparison.alignment.blocks
    if comparison.table.unreadable and (comparison.excess or _is_shifted(comparison)):
        return False  # an unknown macro may stand for any number of entries
    if comparison.table.conditional and (_is_shifted(comparison) or comparison.excess % len(comparison.expected)):
        return False  # only branches that each hold the whole table can be told apart
    needed = len(canon.values) - len(canon.free)
    if comparison.lacking * 16 > len(comparison.expected) and not whole:
        return len(comparison.edits) * 16 <= len(agreeing) and surprises(agreeing) >= 32
    # Wide numbers and long fractions do not agree by chance, and a table's name says what it is meant to be.
    unlikely = {value for value in agreeing if abs(value) >= 2**16 or value * 64 % 1}
    distinct = len(set(agreeing))
    if hinted or len(unlikely) >= 6 or (len(canon.values) >= 128 and not canon.free and surprises(agreeing) >= 48):
        return len(agreeing) * 2 >= needed and (distinct >= 6 or (hinted and slips == 1))
    # Small numbers do agree by chance, and related standards share most of theirs.
    if len(agreeing) * 4 < needed * 3 or distinct < 8 or slips > max(4, needed // 16):
        return False
    plainly = not comparison.relation.terms and len(comparison.found) in range(needed - 1, len(canon.values) + 3)
    return surprises(agreeing) >= 3 + 2 * slips or (
        plainly and len(comparison.edits) <= (2 if needed >= 64 else 1) and needed > 16
    )


def _is_shifted(comparison: Comparison) -> bool:
    return bool(comparison.lacking) or any(edit.kind != "changed" for edit in comparison.edits)


def _doubled_end(comparison: Comparison) -> bool:
    found = comparison.found
    clamps = len(found) < 128 and found[-1] == max(found)  # a spare entry, for an index that overshoots
    last, neighbour = (0, 1) if comparison.alignment.before else (-1, -2)
    return comparison.excess == 1 and not comparison.canon.free and found[last] == found[neighbour] != 0 and not clamps


def _is_variant(comparison: Comparison) -> bool:
    """Another table of the same family, rather than a faulty copy of this one."""
    edits, expected = comparison.edits, comparison.expected
    if comparison.canon.linear:
        found = comparison.relation.target.decode(comparison.found)
        return is_other_linear_table(found, comparison.canon)
    touched = {entry for edit in edits for entry in comparison.entries_of(min(edit.source, len(expected) - 1))}
    if touched != comparison.canon.dialect or any(edit.kind != "changed" for edit in edits):
        return False
    return {comparison.found[edit.at] for edit in edits} != {expected[edit.source] for edit in edits}


def _by_name(table: Table, named: list[Canon]) -> Match | None:
    """The name promises a table that the content does not show by itself."""
    comparisons = sorted((relate(table, canon) for canon in named), key=lambda each: each.cost)
    if not comparisons[0].edits and not comparisons[0].lacking:
        return Match(comparisons[0])
    return next((Match(each, whole=True, by_name=True) for each in comparisons if _same_kind(each)), None)


def _same_kind(comparison: Comparison) -> bool:
    """False for what may be the named table in a packing that is not understood here."""
    table, expected = comparison.table, comparison.expected
    if not any(table.values):
        return table.constant
    if len(table.values) > len(expected) * 9 // 8:
        return False
    ours, theirs = word_widths(table.values, None), word_widths(expected, None)
    if len(table.stored) == len(expected):
        return not ours or ours == theirs or (table.type is not None and [table.type.bits] == theirs)
    return ours == theirs and (table.values[0] == expected[0] or ours > [16])
