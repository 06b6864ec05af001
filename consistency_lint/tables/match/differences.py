"""What kind of difference a comparison shows: a slip of the hand, or something that may be meant."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise, zip_longest

from consistency_lint.source.numbers import Number
from consistency_lint.tables.match import policy
from consistency_lint.tables.match.align import Edit, count_slips
from consistency_lint.tables.match.changes import Change, is_doubled
from consistency_lint.tables.match.compare import Comparison
from consistency_lint.tables.match.policy import Difference
from consistency_lint.tables.model import Notation, Table


def is_wide(value: Number) -> bool:
    is_long_fraction = isinstance(value, float) and not (value * 64).is_integer()
    return abs(value) >= policy.WIDE or is_long_fraction


def count_irregular(values: Sequence[Number]) -> int:
    """How many distinct values do not just continue a count: the evidence that two tables share an origin."""
    steps = [value for value, _ in groupby(values)]
    return len({c for a, b, c in zip(steps, steps[1:], steps[2:], strict=False) if c - b != b - a})


def is_sign_slip(change: Change) -> bool:
    """A lost minus, or a sign bit that was extended or was not."""
    return all(
        found == -expected or (isinstance(found, int) and abs(found - expected) in _WRAPS)
        for found, expected in zip(change.found, change.expected, strict=False)
    )


_WRAPS = {2**8, 2**16, 2**32, 2**64, 2**64 - 2**32}


def is_digit_slip(change: Change) -> bool:
    """One digit is wrong, lost or doubled, or two are swapped, in the base that the copy may be written in."""
    from rapidfuzz.distance import OSA

    if change.kind != "changed" or is_sign_slip(change):
        return True
    wrong = [pair for pair in zip(change.found, change.expected, strict=False) if pair[0] != pair[1]]
    if len(wrong) != 1:
        return False
    spellings = ["{}", "{:x}", "{:016x}"] if float not in map(type, wrong[0]) else ["{}"]
    return any(OSA.distance(*map(spelling.format, wrong[0])) <= 1 for spelling in spellings)


def is_mistyped(comparison: Comparison, change: Change) -> bool:
    """A stricter test, for an entry that variants change: not the next number, nor its neighbour's."""
    if len(change.found) != 1 or is_wide(change.expected[0]):
        return is_digit_slip(change)
    (found,), (expected,) = change.found, change.expected
    is_natural = (expected and abs(found - expected) == 1) or _is_copied(comparison, change)
    digits = [*zip_longest(str(found), str(expected))]
    return sum(ours != theirs for ours, theirs in digits) == 1 and not is_natural


def is_swap(comparison: Comparison, changes: Sequence[Change]) -> bool:
    """Of two canonical entries, or of two of the copy's words."""
    edits = comparison.edits
    if len(edits) == 2 and all(edit.kind == "changed" for edit in edits):
        return [comparison.found[edit.at] for edit in edits] == [
            comparison.expected[edit.source] for edit in edits[::-1]
        ]
    return bool(changes) and changes[0].kind == "swapped"


def slips_in(comparison: Comparison, changes: Sequence[Change], edits: Sequence[Edit]) -> int:
    return 1 if is_swap(comparison, changes) else min(len(changes), count_slips(edits))


def kind_of(comparison: Comparison, changes: Sequence[Change], edits: Sequence[Edit]) -> Difference:
    """Of the differences inside the stretch that both sides cover."""
    if not changes:
        return Difference.NONE
    if is_swap(comparison, changes):
        return Difference.SLIP
    changed = [change for change in changes if change.kind == "changed"]
    found = Counter(comparison.found[edit.at] for edit in edits if edit.kind != "dropped")
    expected = Counter(comparison.expected[edit.source] for edit in edits if edit.kind != "surplus")
    slips, length = slips_in(comparison, changes, edits), len(comparison.entries)
    if (
        all(change.entry in comparison.canon.loose and not is_wide(change.expected[0]) for change in changed)
        and changed == changes
    ):
        return Difference.LOOSE_ENTRY
    if found == expected and len(changes) > 2:
        return Difference.REORDERED
    if len(changed) == len(changes) and len(changed) * 2 < length and all(map(is_sign_slip, changed)):
        return Difference.SLIP  # one misunderstanding, however often it shows
    if max(slips, min(len(changed), len(edits))) > max(1, length * policy.SLIP_SHARE):
        return Difference.MANY
    return Difference.OTHER_WORDS if _has_other_words(comparison, changed) else Difference.SLIP


def _has_other_words(comparison: Comparison, changed: Sequence[Change]) -> bool:
    """Such as a hash's constants with something added in. That is done to a run, or to the first or the last."""
    canon = comparison.canon
    if canon.is_crc:
        return False  # whose structure leaves no room for it
    others = [change for change in changed if not is_digit_slip(change) and not _is_copied(comparison, change)]
    for _, group in groupby(enumerate(others), key=lambda pair: pair[1].entry - pair[0]):
        run = [change.entry for _, change in group]
        is_of_words = isinstance(canon.values[run[0]], int) and any(is_wide(canon.values[entry]) for entry in run)
        if len(run) >= (policy.OTHER_WIDE_RUN if is_of_words else policy.OTHER_SMALL_RUN):
            return True
        if is_of_words and not canon.lane and run[0] in (0, len(canon.values) - 1):
            return True
    return False


def _is_copied(comparison: Comparison, change: Change) -> bool:
    """Whether it is zero, or was taken from the entry beside it."""
    return not any(change.found) or is_doubled(comparison.found, change.at, 1)


def kind_of_ends(comparison: Comparison, *, is_meant_whole: bool) -> tuple[Difference, list[Edit]]:
    """What is wrong with the copy's ends, and the edits that say so. A part of a table, or padding, is not wrong."""
    table, canon = comparison.table, comparison.canon
    if table.problems or len(table.arms) > 1:
        return Difference.NONE, []  # its length is not known
    most = max(1, comparison.period * policy.END_SHARE)
    if comparison.lacking:
        missing = comparison.missing
        entries = {entry for edit in missing for entry in comparison.entries_of(edit.source)}
        is_at_one_end = missing[0].at == missing[-1].at and not comparison.excess
        if entries <= canon.dialect | canon.loose and not any(map(is_wide, canon.values)):
            return Difference.NONE, []
        if comparison.lacking <= most and is_at_one_end:
            return Difference.SLIP, missing
        return (Difference.CUT_OFF, missing) if is_meant_whole else (Difference.NONE, [])
    # Assembler data and structs run on into whatever comes next.
    has_own_ends = table.notation is not Notation.DIRECTIVES and not _is_struct(table) and not canon.free
    if has_own_ends and comparison.leading == 1 and comparison.found[0] == comparison.found[1] != 0:
        return Difference.SLIP, comparison.extra[:1]  # whatever follows the table
    if not has_own_ends or not 0 < comparison.excess <= most or (comparison.leading and comparison.trailing):
        return Difference.NONE, []
    if comparison.excess > 1 and all(a < b for a, b in pairwise(comparison.found)):
        return Difference.NONE, []  # the same series, taken further
    kind = _kind_of_leading(comparison) if comparison.leading else _kind_of_trailing(comparison)
    return kind, comparison.extra if kind is not Difference.NONE else []


def _is_struct(table: Table) -> bool:
    """Whether it has named parts, or parts of several lengths."""
    rows = table.shape.levels[0] if table.shape.levels else ()
    is_all_rows = sum(stop - first for first, stop in rows) == len(table.values)
    return bool(table.shape.paths or table.shape.is_ragged or (rows and not is_all_rows))


def _kind_of_leading(comparison: Comparison) -> Difference:
    """Entries in front shift every index, unless this table is often counted from one."""
    repeats_a_value = is_doubled(comparison.found, 0, comparison.leading) and comparison.found[0] != 0
    return Difference.NONE if "before" in comparison.canon.sentinels and not repeats_a_value else Difference.SLIP


def _kind_of_trailing(comparison: Comparison) -> Difference:
    found, size = comparison.found, comparison.trailing
    tail = found[-size:]
    has_sentinels = "after" in comparison.canon.sentinels
    if is_doubled(found, len(found) - size, size) and any(tail):
        # A spare entry, for an index that overshoots; unless the table ends in a run, which is easily miscounted.
        is_miscounted = size == 1 and found[-3] == found[-1]
        clamps = has_sentinels and len(set(tail)) == 1 and not is_miscounted
        return Difference.NONE if clamps else Difference.SLIP
    is_padding = len(set(tail)) == 1 and (size > 1 or tail[0] == -1 or int(tail[0]) & int(tail[0] + 1) == 0)
    wraps_around = tail == found[:size]
    return Difference.NONE if has_sentinels or is_padding or wraps_around else Difference.TAIL
