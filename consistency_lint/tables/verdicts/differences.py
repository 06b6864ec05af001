"""What kind of difference a comparison shows: a slip of the hand, or something that may be meant."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, zip_longest

from consistency_lint.syntax.numbers import F32, Number
from consistency_lint.tables import thresholds
from consistency_lint.tables.compare.align import Edit, count_slips
from consistency_lint.tables.compare.changes import Change, is_doubled
from consistency_lint.tables.compare.comparison import Comparison
from consistency_lint.tables.known.names import Claim
from consistency_lint.tables.verdicts.policy import Difference

_WRAPS = {2**8, 2**16, 2**32, 2**64, 2**64 - 2**32}
_SUM = re.compile(r"[\w)]\s*[+^]\s*[\w(](?<![\d.][eE]\+\d)")


def is_wide(value: Number) -> bool:
    is_long_fraction = isinstance(value, float) and not (value * 64).is_integer()
    return abs(value) >= thresholds.WIDE or is_long_fraction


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
        first, second = ((comparison.found[edit.at], comparison.expected[edit.source]) for edit in edits)
        return first == second[::-1]
    return bool(changes) and changes[0].kind == "swapped"


def slips_in(comparison: Comparison, changes: Sequence[Change]) -> int:
    return 1 if is_swap(comparison, changes) else min(len(changes), count_slips(comparison.edits))


def kind_of(comparison: Comparison, changes: Sequence[Change], name: Claim) -> Difference:
    """Of the differences inside the stretch that both sides cover."""
    edits = comparison.edits
    if not changes:
        return Difference.NONE
    if is_swap(comparison, changes):
        return Difference.SLIP
    if _has_moved_past_the_end(comparison, edits):
        return Difference.REORDERED
    changed = [change for change in changes if change.kind == "changed"]
    found = Counter(comparison.found[edit.at] for edit in edits if edit.kind != "dropped")
    expected = Counter(comparison.expected[edit.source] for edit in edits if edit.kind != "surplus")
    slips, length = slips_in(comparison, changes), len(comparison.entries)
    most_slips = max(1, length * thresholds.SLIP_SHARE)
    is_only_changed = len(changed) == len(changes)
    if is_only_changed and all(
        each.entry in comparison.canon.variants.loose and not is_wide(each.expected[0]) for each in changed
    ):
        return Difference.LOOSE_ENTRY
    if is_only_changed and all(_is_next_float(comparison, change) for change in changed):
        return Difference.LAST_BIT
    if is_only_changed and _is_mirrored(changed):
        return Difference.MIRRORED
    if found == expected and len(changes) > 2:
        return Difference.REORDERED
    if slips <= most_slips and any(_SUM.search(comparison.table.literal(change.at)) for change in changed):
        return Difference.OTHER_WORDS  # the source says so itself
    if is_only_changed and len(changed) * 2 < length and all(map(is_sign_slip, changed)):
        return Difference.SLIP  # one misunderstanding, however often it shows
    if max(slips, min(len(changed), len(edits))) > most_slips:
        return Difference.MANY
    return Difference.OTHER_WORDS if has_other_words(comparison, changed, name) else Difference.SLIP


def _is_next_float(comparison: Comparison, change: Change) -> bool:
    """In single precision, from which most tables were printed, or in the copy's own."""
    if len(change.found) != 1 or len(change.expected) != 1:
        return False
    (found,), (expected,) = change.found, change.expected
    if comparison.relation.target.lane.is_float and isinstance(found, int):  # it is written as bits
        return abs(found - expected) == 1
    kinds = [kind for kind in (comparison.table.type, F32) if kind and kind.is_float]
    return isinstance(found, float) and any(abs(kind.to_bits(found) - kind.to_bits(expected)) == 1 for kind in kinds)


def _is_mirrored(changed: Sequence[Change]) -> bool:
    """Nobody mistypes a number and its negative alike. Makers of FP4 codebooks disagree on the smallest."""
    values = [F32.stored(value) for change in changed for value in (*change.found, *change.expected)]
    return len(changed) == 2 and values[:2] == [-value for value in values[2:]] and not is_sign_slip(changed[0])


def _has_moved_past_the_end(comparison: Comparison, edits: Sequence[Edit]) -> bool:
    """In a pool of constants, a word that seems dropped stands among the others, and the code indexes it there."""
    if any(edit.kind != "dropped" for edit in edits):
        return False
    found = comparison.found
    others = {*found[: comparison.leading], *found[len(found) - comparison.trailing :]}
    missing = [comparison.expected[edit.source] for edit in edits]
    return all(is_wide(value) and value in others for value in missing)


def has_other_words(comparison: Comparison, changes: Sequence[Change], name: Claim) -> bool:
    """Such as a hash's constants with something added in. Under its name, that is done to a run or at an end."""
    canon = comparison.canon
    others = [change for change in changes if not is_digit_slip(change) and not _is_copied(comparison, change)]
    if name < Claim.CLAIMS and any(is_wide(canon.values[change.entry]) for change in others):
        return True
    if canon.is_crc:
        return False  # whose structure leaves no room for it
    for _, group in groupby(enumerate(others), key=lambda pair: pair[1].entry - pair[0]):
        run = [change.entry for _, change in group]
        is_of_words = isinstance(canon.values[run[0]], int) and any(is_wide(canon.values[entry]) for entry in run)
        if len(run) >= (thresholds.OTHER_WIDE_RUN if is_of_words else thresholds.OTHER_SMALL_RUN):
            return True
        if is_of_words and not canon.lane and run[0] in (0, len(canon.values) - 1):
            return True
    return False


def _is_copied(comparison: Comparison, change: Change) -> bool:
    """Whether it is zero, or was taken from the entry beside it."""
    return not any(change.found) or is_doubled(comparison.found, change.at, 1)
