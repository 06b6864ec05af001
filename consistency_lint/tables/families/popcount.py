"""How many bits of the index are set or clear, and whether that count is odd."""

import re
from collections.abc import Iterator

from consistency_lint.tables.families.affine import HEAD, affine_rules
from consistency_lint.tables.families.model import Family, Kind, Rule, Sample

_VALUES = range(2, 10)  # distinct ones in the head
_SHORTEST = 15


def rules(sample: Sample) -> Iterator[Rule]:
    values = sample.values
    if not sample.is_whole or len(values) < _SHORTEST or len(set(values[:HEAD])) not in _VALUES:
        return
    # 1 and 2 have as many bits as each other, and so do 5 and 6, and 9 and 10.
    if sum(values[at - 1] != values[at] == values[at + 1] for at in (1, 5, 9, 13)) >= 2:
        yield from affine_rules(values, ("popcount(i)", "(popcount(i)%2)"))


_WORDS = r"pop|parity|\bpar\b|hamming|weight|\bones\b|bits? ?(?:count|cnt|set|in)|(?:count|num|set|\bn) ?bits"
FAMILY = Family("a count of the index's bits", Kind.COUNTS, re.compile(_WORDS), rules)
