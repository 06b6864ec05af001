"""Finds the whole scale and offset under which a table follows a function of its index."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from consistency_lint.syntax.numbers import Number
from consistency_lint.tables.families.model import Rule, scaled
from consistency_lint.tables.families.values import tabulate
from consistency_lint.tables.model import Values

HEAD = 32  # entries that are looked at
_STRAYS = 3  # of them may have a value of their own
_EARLY = 9  # entries, which say enough if a later one is dropped or doubled


def affine_rules(values: Values, terms: Iterable[str]) -> Iterator[Rule]:
    """For each term that the start of the table follows."""
    head = values[:HEAD]
    for term in terms:
        shape = tabulate(term, HEAD + 1)
        readings = (
            (shape, head, _STRAYS),
            (shape, head[:_EARLY], 0),
            (shape[_EARLY + 1 :], head[_EARLY:], 0),  # after a dropped entry
            (shape[_EARLY - 1 :], head[_EARLY:], 0),  # after a doubled one
        )
        for scale, offset in {line: None for reading in readings for line in _lines(*reading)}:
            yield Rule(scaled(term, scale, offset))


def _lines(shape: Sequence[Number | None], values: Values, strays: int) -> Iterator[tuple[Number, Number]]:
    pairs = [(x, y) for x, y in zip(shape, values, strict=False) if x is not None]
    distinct = set(pairs)
    if len(distinct) > len({x for x, _ in distinct}) + strays:
        return
    common = [pair for pair, _ in Counter(pairs).most_common(_STRAYS + 2)]
    lines = Counter(
        (scale, y - scale * x)
        for x, y in common
        for other_x, other_y in common
        if other_x > x and (scale := (other_y - y) // (other_x - x)) and other_y - y == scale * (other_x - x)
    )
    for (scale, offset), _ in lines.most_common(2):
        if sum(y != scale * x + offset for x, y in pairs) <= strays:
            yield scale, offset
