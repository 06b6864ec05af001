"""What it means that a copy starts or ends elsewhere than its original: a slip, a part of the table, or padding."""

from itertools import pairwise
from typing import NamedTuple

from consistency_lint.tables import thresholds
from consistency_lint.tables.compare.align import Edit
from consistency_lint.tables.compare.changes import is_doubled
from consistency_lint.tables.compare.comparison import Comparison
from consistency_lint.tables.model import Notation, Table
from consistency_lint.tables.verdicts.differences import is_wide
from consistency_lint.tables.verdicts.policy import Difference


class Ends(NamedTuple):
    difference: Difference
    edits: list[Edit]


_RIGHT = Ends(Difference.NONE, [])


def ends_of(comparison: Comparison, *, is_meant_whole: bool) -> Ends:
    table = comparison.table
    if not table.has_known_length:
        return _RIGHT
    most = max(1, comparison.period * thresholds.END_SHARE)
    if comparison.lacking:
        return _short(comparison, most, is_meant_whole=is_meant_whole)
    # Assembler data and structs run on into whatever comes next.
    if not comparison.excess or table.notation is Notation.DIRECTIVES or _is_struct(table) or comparison.canon.free:
        return _RIGHT
    if comparison.leading == 1 and comparison.found[0] == comparison.found[1] != 0:
        return Ends(Difference.SLIP, comparison.extra[:1])  # whatever follows the table
    is_longer_series = comparison.excess > 1 and all(a < b for a, b in pairwise(comparison.found))
    if comparison.excess > most or (comparison.leading and comparison.trailing) or is_longer_series:
        return _RIGHT
    difference = _in_front(comparison) if comparison.leading else _behind(comparison)
    return _RIGHT if difference is Difference.NONE else Ends(difference, comparison.extra)


def holds_the_last_rounds(comparison: Comparison) -> bool:
    """A cipher with fewer rounds leaves out the first ones. One entry alone is more likely dropped."""
    canon, entries = comparison.canon, comparison.entries
    return (
        canon.variants.starts_late and entries.start > 1 and entries.stop == len(canon.values) and not comparison.excess
    )


def _short(comparison: Comparison, most: float, *, is_meant_whole: bool) -> Ends:
    # The entries that may hold anything count too: the upper half of a decoding table lacks only its digits.
    is_part = max(comparison.lacking, comparison.covered.start) > most
    if is_part and not is_meant_whole:
        return _RIGHT
    canon, missing = comparison.canon, comparison.missing
    entries = {entry for edit in missing for entry in comparison.entries_of(edit.source)}
    if entries <= canon.variants.dialect | canon.variants.loose and not any(map(is_wide, canon.values)):
        return _RIGHT
    is_at_one_end = missing[0].at == missing[-1].at and not comparison.excess
    if len(missing) <= most and is_at_one_end:
        starts_late = missing[0].at == 0 and len(entries) > 1 and not is_meant_whole
        return Ends(Difference.SHIFTED if starts_late else Difference.SLIP, missing)
    return Ends(Difference.CUT_OFF, missing) if is_meant_whole else _RIGHT


def _is_struct(table: Table) -> bool:
    """Whether it has named parts, or parts of several lengths."""
    rows = table.shape.levels[0] if table.shape.levels else ()
    is_all_rows = sum(stop - first for first, stop in rows) == len(table.values)
    return bool(table.shape.paths or table.shape.is_ragged or (rows and not is_all_rows))


def _in_front(comparison: Comparison) -> Difference:
    """Entries in front shift every index, unless this table is often counted from one."""
    size = comparison.leading
    if is_doubled(comparison.found, 0, size) and any(comparison.found[:size]):
        return Difference.SLIP
    return Difference.NONE if "before" in comparison.canon.variants.sentinels else Difference.SHIFTED


def _behind(comparison: Comparison) -> Difference:
    found, size = comparison.found, comparison.trailing
    tail = found[-size:]
    has_sentinels = "after" in comparison.canon.variants.sentinels
    is_constant = len(set(tail)) == 1
    if is_doubled(found, len(found) - size, size) and any(tail):
        # A spare entry, for an index that overshoots; unless the table ends in a run, which is easily miscounted.
        is_miscounted = size == 1 and len(found) > 2 and found[-3] == found[-1]
        return Difference.NONE if has_sentinels and is_constant and not is_miscounted else Difference.SLIP
    is_terminator = isinstance(tail[0], int) and tail[0] & (tail[0] + 1) == 0  # zero, or all ones
    is_padding = is_constant and (size > 1 or is_terminator or not tail[0])
    wraps_around = tail == found[:size]
    return Difference.NONE if has_sentinels or is_padding or wraps_around else Difference.TAIL
