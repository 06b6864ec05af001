"""Where the highest or lowest set bit is: log2 rounded down or up, leading and trailing zeros and ones."""

import re
from collections.abc import Iterator
from operator import eq

from consistency_lint.tables.families.affine import HEAD, affine_rules
from consistency_lint.tables.families.model import Family, Kind, Rule, Sample
from consistency_lint.tables.model import Values

_HIGHEST = ("bit_length(i)", "bit_length(i+1)", "bit_length(i-1)")
_LOWEST = ("trailing_zeros(i)", "trailing_zeros(i+1)")
_VALUES = range(4, 10)  # distinct ones in the head
_SHORTEST = 15


def rules(sample: Sample) -> Iterator[Rule]:
    values = sample.values
    if not sample.is_whole or len(values) < _SHORTEST:
        return
    head, backwards = values[:HEAD], values[: -HEAD - 1 : -1]
    if len(set(head)) in _VALUES:
        if _mostly_repeats(head):
            yield from affine_rules(values, _HIGHEST)
        elif _mostly_repeats(head[::2]) or _mostly_repeats(head[1::2]):  # odd numbers have no trailing zeros
            yield from affine_rules(values, _LOWEST)
    if len(values).bit_count() == 1 and len(set(backwards)) in _VALUES and _mostly_repeats(backwards):  # leading ones
        for rule in affine_rules(backwards, ["bit_length(i)"]):
            yield Rule(rule.formula.replace("(i)", f"({len(values) - 1}-i)"))


def _mostly_repeats(values: Values) -> bool:
    return sum(map(eq, values, values[1:])) * 2 >= len(values) - 1


_WORDS = r"log ?2|\b(?:i?log|lg|[cn][lt][zo]|[lm]sb|ff[sz]|fls)\b|leading|trailing|highest|lowest|bit ?(?:len|width)"
FAMILY = Family("the place of a bit in the index", Kind.COUNTS, re.compile(_WORDS), rules)
