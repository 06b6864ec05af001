"""The fewest edits that turn the expected entries into the ones found."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from consistency_lint.source.numbers import Number

_MOST_EDITS = 2048  # past this, an alignment is slow and explains nothing


class Edit(NamedTuple):
    kind: str  # changed, dropped or surplus
    at: int  # in the copy; for a dropped entry, the one that now follows
    source: int  # in the expected entries; for a surplus entry, the one that follows


class Alignment(NamedTuple):
    """Edits inside the stretch that both sides cover, and how their ends differ."""

    edits: list[Edit]
    before: int  # expected entries before the copy starts; negative: copy entries before the table does
    after: int  # likewise at the end

    @property
    def cost(self) -> int:
        return len(self.edits) + abs(self.before) + abs(self.after)

    @property
    def blocks(self) -> int:
        """A run of dropped or surplus entries is one slip of the hand."""
        joined = sum(
            a.kind == b.kind != "changed" and (a.at == b.at or a.source == b.source) for a, b in pairwise(self.edits)
        )
        return len(self.edits) - joined


def align(found: Sequence[Number], expected: Sequence[Number], starts: Sequence[int]) -> Alignment:
    """`starts` are guesses at where in `expected` the copy begins."""
    placed = min((_in_place(found, expected, start) for start in dict.fromkeys(starts)), key=lambda each: each.cost)
    if not placed.edits or not len(expected) / 2 <= len(found) <= len(expected) * 2:
        return placed
    # A shift keeps neighbours together, so few shared pairs rule one out.
    if len(set(pairwise(found)).intersection(pairwise(expected))) * 3 < len(set(pairwise(found[:-2]))):
        return placed
    shifted = _with_shifts(found, expected, min(placed.cost, _MOST_EDITS, len(expected) // 2 + 1))
    if shifted and shifted.cost < placed.cost:
        slips = shifted.blocks + bool(shifted.before) + bool(shifted.after)
        if slips == 1 or slips * 3 < len(placed.edits):
            return shifted
    return placed


def _in_place(found: Sequence[Number], expected: Sequence[Number], start: int) -> Alignment:
    start = max(1 - len(found), min(start, len(expected) - 1)) if found else 0
    skip, first = max(0, -start), max(0, start)
    size = min(len(found) - skip, len(expected) - first)
    ours, theirs = tuple(found[skip : skip + size]), tuple(expected[first : first + size])
    wrong = [] if ours == theirs else [at for at in range(size) if ours[at] != theirs[at]]
    return Alignment(
        [Edit("changed", skip + at, first + at) for at in wrong], start, len(expected) - start - len(found)
    )


def _with_shifts(found: Sequence[Number], expected: Sequence[Number], most: int) -> Alignment | None:
    from rapidfuzz.distance import Levenshtein

    symbols: dict[Number, int] = {}
    old, new = ([symbols.setdefault(value, len(symbols)) for value in side] for side in (expected, found))
    if (distance := Levenshtein.distance(old, new, score_cutoff=most)) > most:
        return None
    kinds = {"replace": "changed", "delete": "dropped", "insert": "surplus"}
    steps = Levenshtein.editops(old, new, score_hint=distance)
    edits = [Edit(kinds[step.tag], step.dest_pos, step.src_pos) for step in steps]
    ends = [0, 0]
    inside = []
    for edit in edits:
        place, length = (edit.at, len(found)) if edit.kind == "dropped" else (edit.source, len(expected))
        if edit.kind != "changed" and place in (0, length):
            ends[place != 0] += 1 if edit.kind == "dropped" else -1
        else:
            inside.append(edit)
    return Alignment(inside, *ends)
