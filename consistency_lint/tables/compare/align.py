"""The fewest edits that turn the expected entries into the ones found."""

from collections.abc import Sequence
from itertools import chain, compress, count, pairwise
from operator import ne
from typing import Literal, NamedTuple

from consistency_lint.syntax.numbers import Number

EditKind = Literal["changed", "dropped", "surplus"]

_MOST_EDITS = 2048  # past this, an alignment is slow and explains nothing
_PAIRS_SAMPLED = 4 * _MOST_EDITS
_MOST_LEADING = 64
_SHIFT_COST = 3  # a shift must explain this many differences for each slip that it supposes
_KINDS: dict[str, EditKind] = {"replace": "changed", "delete": "dropped", "insert": "surplus"}


class Edit(NamedTuple):
    kind: EditKind
    at: int  # in the copy; for a dropped entry, the one that now follows
    source: int  # in the expected entries; for a surplus entry, the one that follows


class Alignment(NamedTuple):
    """Edits inside the stretch that both sides cover, and how their ends differ."""

    edits: list[Edit]
    before: int = 0  # expected entries before the copy starts; negative: copy entries before the table does
    after: int = 0  # likewise at the end

    @property
    def cost(self) -> int:
        return len(self.edits) + abs(self.before) + abs(self.after)


class _Placed(NamedTuple):
    """An alignment without shifts. Most are thrown away, so they hold only the places of their edits."""

    wrong: list[int]  # in the copy
    before: int
    after: int

    @property
    def cost(self) -> int:
        return len(self.wrong) + abs(self.before) + abs(self.after)


def count_slips(edits: Sequence[Edit]) -> int:
    """A run of dropped or surplus entries is one slip of the hand, and so is one that swallows its neighbour."""
    return len(edits) - sum(_is_one_slip(first, second) for first, second in pairwise(edits))


def _is_one_slip(first: Edit, second: Edit) -> bool:
    are_neighbours = second.at - first.at <= 1 and second.source - first.source <= 1
    return are_neighbours and (first.kind, second.kind) != ("changed", "changed")


def align(found: Sequence[Number], expected: Sequence[Number], starts: Sequence[int]) -> Alignment:
    """`starts` are guesses at where in `expected` the copy begins."""
    in_place = [_in_place(found, expected, start) for start in dict.fromkeys(starts)]
    placed = min(in_place, key=lambda each: each.cost)
    if placed.wrong and (better := _intact(found, expected) or _shifted(found, expected, placed, in_place)):
        return better
    edits = [Edit("changed", at, at + placed.before) for at in placed.wrong]
    return Alignment(edits, placed.before, placed.after)


def _shifted(
    found: Sequence[Number], expected: Sequence[Number], placed: _Placed, in_place: list[_Placed]
) -> Alignment | None:
    """With dropped or surplus entries, if they explain more than `placed`, the best of `in_place`, does."""
    wrong = len(placed.wrong)
    once_shifted = (_with_one_shift(found, expected, each) for each in in_place if each.wrong)
    mended = next(filter(None, once_shifted), None) if wrong > 1 else None
    if mended and (mended.cost < placed.cost or wrong > 2):  # two may be a swap
        return mended
    if not len(expected) / 2 <= len(found) <= len(expected) * 2 or not _shares_pairs(found, expected):
        return None
    shifted = _with_shifts(found, expected, min(placed.cost, _MOST_EDITS, len(expected) // 2 + 1))
    # One wrong entry before some padding is likelier than several surplus ones before the last.
    if not shifted or shifted.cost >= placed.cost or _surplus_in(shifted) > wrong:
        return None
    slips = count_slips(shifted.edits) + bool(shifted.before) + bool(shifted.after)
    is_one_slip = slips == 1 and len({edit.kind for edit in shifted.edits}) <= 1
    return shifted if is_one_slip or slips * _SHIFT_COST < wrong else None


def _shares_pairs(found: Sequence[Number], expected: Sequence[Number]) -> bool:
    """A shift keeps neighbours together, so few shared pairs rule one out. Of a long table, the start shows it."""
    ours = found[:_PAIRS_SAMPLED]
    shared = set(pairwise(ours)).intersection(pairwise(expected[: _PAIRS_SAMPLED + _MOST_EDITS]))
    return len(shared) * 3 >= len(set(pairwise(ours[:-2])))


def _surplus_in(alignment: Alignment) -> int:
    return sum(edit.kind == "surplus" for edit in alignment.edits)


def _in_place(found: Sequence[Number], expected: Sequence[Number], start: int) -> _Placed:
    start = max(1 - len(found), min(start, len(expected) - 1)) if found else 0
    skip, first = max(0, -start), max(0, start)
    size = min(len(found) - skip, len(expected) - first)
    ours, theirs = tuple(found[skip : skip + size]), tuple(expected[first : first + size])
    wrong = [] if ours == theirs else list(compress(count(skip), map(ne, ours, theirs)))
    return _Placed(wrong, start, len(expected) - start - len(found))


def _intact(found: Sequence[Number], expected: Sequence[Number]) -> Alignment | None:
    """The whole table after a few other entries, which may well be the ones that it starts with."""
    whole, spare = tuple(expected), len(found) - len(expected)
    for skip in range(1, min(spare, _MOST_LEADING) + 1):
        if found[skip] == whole[0] and tuple(found[skip : skip + len(whole)]) == whole:
            return Alignment([], -skip, skip - spare)
    return None


def _with_one_shift(found: Sequence[Number], expected: Sequence[Number], placed: _Placed) -> Alignment | None:
    """One entry dropped or added where the first difference is, whatever follows the table's end."""
    at = placed.wrong[0]
    source = at + placed.before
    for edit, ours, theirs in (
        (Edit("dropped", at, source), at, source + 1),
        (Edit("surplus", at, source), at + 1, source),
    ):
        size = min(len(found) - ours, len(expected) - theirs)
        if size > 0 and tuple(found[ours : ours + size]) == tuple(expected[theirs : theirs + size]):
            return Alignment([edit], placed.before, (len(expected) - theirs) - (len(found) - ours))
    return None


def _with_shifts(found: Sequence[Number], expected: Sequence[Number], most: int) -> Alignment | None:
    from rapidfuzz.distance import Levenshtein

    if abs(len(found) - len(expected)) > most:
        return None
    symbols = {value: number for number, value in enumerate(dict.fromkeys(chain(expected, found)))}
    old, new = (list(map(symbols.__getitem__, side)) for side in (expected, found))
    if (distance := Levenshtein.distance(old, new, score_cutoff=most)) > most:
        return None
    before = after = 0
    inside = []
    for step in Levenshtein.editops(old, new, score_hint=distance):
        edit = Edit(_KINDS[step.tag], step.dest_pos, step.src_pos)
        place, length, sign = (edit.at, len(found), 1) if edit.kind == "dropped" else (edit.source, len(expected), -1)
        if edit.kind == "changed" or 0 < place < length:
            inside.append(edit)
        elif place == 0:
            before += sign
        else:
            after += sign
    return Alignment(inside, before, after)
