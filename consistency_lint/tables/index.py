"""Guesses which canonical tables a copy may be, and under what relation, without trying them all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from consistency_lint.source.numbers import Number, NumberType
from consistency_lint.tables.relation import Relation, whole
from consistency_lint.tables.table import Canon, Table
from consistency_lint.tables.views import AS_IS, View, views_of, word_widths

_GRAM = 4  # neighbouring values that must be equal for a guess, wherever they stand
_STRIDE = 8  # long tables index one gram in this many, so a copy offers at least as many in a row
_WINDOW = 5  # neighbouring values that must have the same shape, at the same place, for a scaled guess
_WINDOWS = 12
_CROWD = 8  # a gram that more tables share says nothing about which one a copy is


class Guess(NamedTuple):
    canon: Canon
    relation: Relation
    start: int = 0  # where the copy begins, in entries as it writes them


class _Reading(NamedTuple):
    canon: Canon
    view: View
    reverse: bool
    lanes: Sequence[Number]


def plain_views(canon: Canon) -> Iterator[View]:
    yield AS_IS
    for word in word_widths(canon.values, canon.type):
        if min(canon.values) < 0:
            yield View(word, NumberType("u", word))
        if canon.lane:
            yield View(word, canon.lane)


class Index:
    def __init__(self, *, transforms: bool = True) -> None:
        """Without `transforms`, only respellings are guessed: no scale, offset or reversal."""
        self._transforms = transforms
        self._grams: dict[tuple[Number, ...], list[tuple[_Reading, int]]] = defaultdict(list)
        self._shapes: dict[tuple[int, ...], list[_Reading]] = defaultdict(list)

    def add(self, canon: Canon, views: Iterable[View]) -> None:
        for view in views:
            # Lanes are indexed near the start only; further in, whole entries find the table.
            cut = view.word > view.lane.bits and canon.lane is not None
            for reverse in (False, True)[: 1 + self._transforms]:
                values = canon.values[-64 if reverse else 0 :][:64] if cut else canon.values
                lanes = view.decode(values)[:: -1 if reverse else 1]
                self._add(_Reading(canon, view, reverse, lanes))

    def _add(self, reading: _Reading) -> None:
        lanes = reading.lanes
        for at in range(0, len(lanes) - _GRAM + 1, _STRIDE if len(lanes) > 32 else 1):
            gram = tuple(lanes[at : at + _GRAM])
            if len(set(gram)) > 2 and len(bucket := self._grams[gram]) <= _CROWD:
                bucket.append((reading, at))
        for _, shape in _shapes(lanes) if self._transforms else ():
            self._shapes[shape].append(reading)

    def guesses(self, table: Table) -> list[Guess]:
        """Plainest first."""
        votes: dict[tuple[Canon, Relation], list[int]] = defaultdict(list)
        readings = [(table.values, False)]
        if self._transforms and len(table.values) >= 16 and not any(table.values[1::2]):
            readings.append((table.values[::2], True))
        for values, spaced in readings:
            for view in views_of(values, table.type):
                for canon, relation, start in self._probe(values, view):
                    votes[canon, relation._replace(spaced=spaced)].append(start * (1 + spaced))
        guesses = [Guess(*key, max(starts, key=starts.count)) for key, starts in votes.items()]
        return sorted(guesses, key=lambda guess: (guess.relation.complexity, -len(votes[guess[:2]])))

    def _probe(self, values: Sequence[Number], view: View) -> Iterator[Guess]:
        word, bits = view.word or 1, view.lane.bits or 1
        span = -(-64 * bits // word)  # the entries that make 64 lanes
        middle = len(values) // 16 * 8
        for first in (0, middle) if middle > span else (0,):
            lanes = view.decode(values[first : first + span])
            if first == 0 and self._transforms and (not view.word or bits == 8 or view.lane.is_float):
                yield from self._scaled(lanes, view)
            if view.lane.is_float and self._transforms:
                break
            grams = list(zip(lanes, lanes[1:], lanes[2:], lanes[3:], strict=False))
            for gram in self._grams.keys() & grams:
                if len(bucket := self._grams[gram]) <= _CROWD:
                    for reading, at in bucket:
                        start = (at - grams.index(gram)) * bits // word - first
                        yield Guess(
                            reading.canon, Relation(reading.view, view, reverse=reading.reverse), start
                        )

    def _scaled(self, lanes: Sequence[Number], view: View) -> Iterator[Guess]:
        for at, shape in _shapes(lanes):
            for reading in self._shapes.get(shape, ()):
                if fit := _fit(reading.lanes, lanes, at):
                    yield Guess(reading.canon, Relation(reading.view, view, *fit, reading.reverse))


def _shapes(lanes: Sequence[Number]) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Fingerprints of the first few windows that scaling, an offset and rounding leave unchanged."""
    for at in range(0, min(len(lanes) - _WINDOW + 1, _WINDOW * _WINDOWS), _WINDOW):
        window = lanes[at : at + _WINDOW]
        low, high = min(window), max(window)
        if -1e30 < low < high < 1e30 and high - low > 1e-30 and abs(sum(window)) < 1e31:  # false with a NaN
            step = 23 / (high - low)
            # 0.37 keeps simple ratios away from the edges between two cells.
            yield at, (at, *[int((value - low) * step + 0.37) for value in window])


def _fit(theirs: Sequence[Number], ours: Sequence[Number], at: int) -> tuple[Number, Number] | None:
    """A round scale and offset that map one window onto the other, and hold beyond it."""
    old, new = theirs[at : at + _WINDOW], ours[at : at + _WINDOW]
    extent = max(new) - min(new)
    ratio = extent / (max(old) - min(old))
    scale = 1 if abs(ratio - 1) < 0.02 else whole(float(Fraction(ratio).limit_denominator(256))) or ratio
    offset = whole(round((min(new) - min(old) * scale) * 8) / 8)
    pairs = list(zip(theirs[:64], ours[:64], strict=False))
    close = sum(
        abs(a * scale + offset - b) <= extent / 50 for a, b in pairs if abs(a) < 1e30 and abs(b) < 1e30
    )
    return (scale, offset) if close * 2 >= len(pairs) else None
