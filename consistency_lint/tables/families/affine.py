"""Finds the whole scale and offset under which a table follows a function of its index."""

from collections import Counter
from collections.abc import Iterable, Iterator

from consistency_lint.tables.families.model import Rule, scaled
from consistency_lint.tables.families.values import tabulate
from consistency_lint.tables.model import Values

HEAD = 32  # entries that are looked at
_STRAYS = 3  # of them may have a value of their own


def affine_rules(values: Values, terms: Iterable[str]) -> Iterator[Rule]:
    """For each term that the start of the table follows."""
    head = values[:HEAD]
    for term in terms:
        shape = tabulate(term, HEAD)[: len(head)]
        pairs = [(x, y) for x, y in zip(shape, head, strict=True) if x is not None]
        if len(set(pairs)) > len(set(shape)) + _STRAYS:
            continue
        common = [pair for pair, _ in Counter(pairs).most_common(6)]
        lines = Counter(
            (scale, y - scale * x)
            for x, y in common
            for other_x, other_y in common
            if other_x > x and (scale := (other_y - y) // (other_x - x)) and other_y - y == scale * (other_x - x)
        )
        for (scale, offset), _ in lines.most_common(2):
            if sum(y != scale * x + offset for x, y in pairs) <= _STRAYS:
                yield Rule(scaled(term, scale, offset))
