"""Guesses which canonical tables a copy may be, and under what relation, without trying them all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from operator import eq, sub
from typing import NamedTuple

from consistency_lint.source.numbers import Number, NumberType
from consistency_lint.tables.relation import Relation, whole
from consistency_lint.tables.table import Canon, Values
from consistency_lint.tables.views import AS_IS, View, views_of, word_widths

_PROBE = 48  # how many of a copy's values are looked at in one place
_STRIDE = 8  # long tables index one run of four values in this many
_WINDOW = 5  # values that must have the same shape, at the same place, for a scaled guess
_CROWD = 8  # a run that more tables share says nothing about which one a copy is


class Guess(NamedTuple):
    canon: Canon
    relation: Relation
    start: int = 0  # where the copy begins, in entries as it writes them


class _Reading(NamedTuple):
    canon: Canon
    view: View
    reverse: bool
    lanes: Sequence[Number]
    length: int  # of the whole table, in lanes


def plain_views(canon: Canon) -> Iterator[View]:
    yield AS_IS
    for word in word_widths(canon.values, canon.type):
        if min(canon.values) < 0:
            yield View(word, NumberType("u", word))
        if canon.lane:
            yield View(word, canon.lane)


def _runs(lanes: Sequence[Number], step: int = 1) -> Iterator[tuple[Number, ...]]:
    return zip(lanes[::step], lanes[1::step], lanes[2::step], lanes[3::step], strict=False)


class Index:
    """Two kinds of evidence lead to a guess: four equal values in a row, or five of the same shape."""

    def __init__(self, *, transforms: bool = True) -> None:
        """Without `transforms`, only respellings are guessed: no scale, offset or reversal."""
        self._transforms = transforms
        self._runs: dict[tuple[Number, ...], list[tuple[_Reading, int]]] = defaultdict(list)
        self._shapes: dict[tuple[int, ...], list[_Reading]] = defaultdict(list)

    def add(self, canon: Canon, views: Iterable[View]) -> None:
        for view in views:
            length = view.lanes_in(len(canon.values))
            # Lanes are indexed near the start only; further in, whole entries find the table.
            head = canon.values[:_PROBE] if canon.lane and view.lane == canon.lane else canon.values
            self._add(_Reading(canon, view, False, view.decode(head), length))
            if self._transforms:
                self._add(_Reading(canon, view, True, view.decode(canon.values[-_PROBE * 8 :])[::-1][:_PROBE], length))

    def _add(self, reading: _Reading) -> None:
        step = _STRIDE if reading.length > 32 else 1
        for at, run in enumerate(_runs(reading.lanes, step)):
            if len(set(run)) > 2 and len(bucket := self._runs[run]) <= _CROWD:
                bucket.append((reading, at * step))
        # Nobody scales a hash constant, and its shape is that of any table with a few large values.
        scalable = self._transforms and (
            reading.canon.lane or max(map(abs, reading.lanes), default=0) < 2**24 or reading.canon.table
        )
        for _, shape in _shapes(reading.lanes) if scalable else ():
            self._shapes[shape].append(reading)

    def guesses(self, values: Values, kind: NumberType | None) -> list[Guess]:
        """Plainest first."""
        votes: dict[tuple[Canon, Relation], list[int]] = defaultdict(list)
        spaced = self._transforms and len(values) >= 16 and not any(values[1::2])
        for step in (1, 2) if spaced else (1,):
            for view in views_of(values[::step], kind):
                for canon, relation, start in self._probe(values[::step], view):
                    votes[canon, relation._replace(spaced=step == 2)].append(start * step)
        guesses = [Guess(*key, max(starts, key=starts.count)) for key, starts in votes.items()]
        return sorted(guesses, key=lambda guess: (guess.relation.complexity, -len(votes[guess[:2]])))

    def _probe(self, values: Sequence[Number], view: View) -> Iterator[Guess]:
        length = view.lanes_in(len(values))
        if length < 4 or (view.lane.is_float and not _holds_fractions(view.decode(values[:16]))):
            return
        span, quarter = -(-_PROBE * len(values) // length), len(values) // 32 * 8
        for first in (0, *(at for at in (quarter, 2 * quarter) if at >= span)):
            lanes = view.decode(values[first : first + span])
            if not first and self._transforms and (view.lane.bits in (0, 8) or view.lane.is_float):
                yield from self._scaled(lanes, view, length)
            if self._runs.keys().isdisjoint(_runs(lanes)):
                continue
            for place, run in enumerate(_runs(lanes)):
                for reading, at in bucket if len(bucket := self._runs.get(run, ())) <= _CROWD else ():
                    if _bears_out(reading.lanes, lanes, at - place):
                        start = (at - place) * (view.lane.bits or 1) // (view.word or 1) - first
                        yield Guess(reading.canon, Relation(reading.view, view, reverse=reading.reverse), start)

    def _scaled(self, lanes: Sequence[Number], view: View, length: int) -> Iterator[Guess]:
        tried = set()
        for at, shape in _shapes(lanes):
            for reading in self._shapes.get(shape, ()):
                # A part of a table, transformed as well, is too weak a claim.
                if length * 16 < reading.length * 15 or id(reading) in tried:
                    continue
                if fit := _fit(reading.lanes, lanes, at):
                    tried.add(id(reading))
                    yield Guess(reading.canon, Relation(reading.view, view, *fit, reading.reverse))


def _holds_fractions(lanes: Sequence[Number]) -> bool:
    """Integers read as bit patterns are mostly huge or tiny."""
    return sum(not lane or 1e-9 < abs(lane) < 1e9 for lane in lanes) * 4 >= len(lanes) * 3


def _bears_out(theirs: Sequence[Number], ours: Sequence[Number], offset: int) -> bool:
    """Whether more agrees than the four values that led here."""
    theirs, ours = theirs[max(0, offset) :][: len(ours)], ours[max(0, -offset) :]
    size = min(len(theirs), len(ours))
    if len(set(map(sub, ours[1:], ours))) == 1:  # counting agrees with any table that counts somewhere
        return tuple(theirs) == tuple(ours[:size])
    if len(set(ours)) <= 4:  # with so few values, a third agree by chance
        return sum(map(eq, theirs, ours)) * 4 >= size * 3
    return len({*compress(ours, map(eq, theirs, ours))}) >= min(len(set(theirs)), size // 3 + 2, 6)


def _shapes(lanes: Sequence[Number]) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Fingerprints of the first few windows that scaling, an offset and rounding leave unchanged."""
    for at in range(0, min(len(lanes), _PROBE) - _WINDOW + 1, _WINDOW):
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
    if not 2**-16 <= ratio <= 2**16:
        return None
    slack = extent / 100 if float in (type(old[0]), type(new[0])) else 0
    nice = round(ratio * 8) / 8 if ratio > 0.99 else 1 / round(1 / ratio)
    scale = whole(nice if abs(nice / ratio - 1) < (0.01 if slack else 1e-9) else ratio)
    offset = whole(round((min(new) - min(old) * scale) * 8) / 8)
    pairs = [(a, b) for a, b in zip(theirs[:_PROBE], ours, strict=False) if abs(a) < 1e30 and abs(b) < 1e30]
    close = [(a, b) for a, b in pairs if abs(a * scale + offset - b) <= slack]
    varied = len({b for _, b in close}) >= min(6, len({a for a, _ in pairs}))
    return (scale, offset) if varied and len(close) * 2 >= min(len(theirs), len(ours), _PROBE) else None
