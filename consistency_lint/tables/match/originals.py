"""The tables of a project that later ones may be copies of."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from consistency_lint.tables import thresholds
from consistency_lint.tables.compare.comparison import expected_under
from consistency_lint.tables.compare.index import RUN, Index, plain_views
from consistency_lint.tables.compare.relation import Guess
from consistency_lint.tables.compare.views import AS_IS, View, word_widths
from consistency_lint.tables.known.names import normalise
from consistency_lint.tables.model import Canon, Table

_MOST_GUESSES = 8
_SAMPLES = 32
_FLOATS = 0  # in place of a width


def have_one_name(table: Table, other: Table) -> bool:
    return bool(table.name) and normalise(table.name) == normalise(other.name)


class Originals:
    def __init__(self) -> None:
        self._index = Index(transforms=False)
        self._lengths: dict[int, list[int]] = defaultdict(list)  # sorted, by the least width that holds the entries

    def add(self, table: Table) -> None:
        canon = Canon.of(table)
        self._index.add(canon, plain_views(canon))
        insort(self._lengths[min(word_widths(canon.values, canon.type), default=_FLOATS)], len(canon.values))

    def guesses(self, table: Table) -> Iterator[Guess]:
        """Only those that are worth the cost of an alignment."""
        guesses = self._index.guesses(table.values, table.type, partial(self._has_one_like, len(table.stored)))
        for guess in guesses[:_MOST_GUESSES]:
            if _is_about_as_long(table, guess) and _may_be_a_pair(table, guess):
                yield guess

    def _has_one_like(self, entries: int, view: View) -> bool:
        """Whether any original has about as many entries as this reading has lanes, and would fit in them."""
        lanes = view.lanes_in(entries)
        shortest, longest = lanes / (1 + thresholds.END_SHARE), lanes / (1 - thresholds.END_SHARE)
        if longest < thresholds.PAIR_VALUES:
            return False
        for width, lengths in self._lengths.items():
            fits = view == AS_IS or view.lane.is_float or width <= view.lane.bits
            at = bisect_left(lengths, shortest)
            if fits and at < len(lengths) and lengths[at] <= longest:
                return True
        return False


def _is_about_as_long(table: Table, guess: Guess) -> bool:
    theirs = guess.relation.source.lanes_in(len(guess.canon.values))
    return abs(guess.relation.target.lanes_in(len(table.stored)) - theirs) <= theirs * thresholds.END_SHARE


def _may_be_a_pair(table: Table, guess: Guess) -> bool:
    """Under two names, a pair differs by a slip or two, so most of its runs stand about where they did."""
    original, expected = guess.canon.table, expected_under(guess.canon, guess.relation)
    if not original or not expected or have_one_name(table, original):
        return True
    if guess.relation.target.lane.is_float or float in map(type, expected[:_SAMPLES]):  # which may be rounded
        return True
    found = table.values
    shifts = {0, 1, -1, len(expected) - len(found)}
    places = range(0, len(found) - RUN, max(1, len(found) // _SAMPLES))
    runs = ((at, tuple(guess.relation.target.unsigned(found[at : at + RUN]))) for at in places)
    in_place = sum(any(run == tuple(expected[at + shift : at + shift + RUN]) for shift in shifts) for at, run in runs)
    return in_place * 2 >= len(places)
