"""The index with its bits in reverse order."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

from consistency_lint.tables.families.model import Family, Kind, Rule, Sample, scaled

_SHORTEST = 8
_HEAD = 16  # entries that are looked at


def rules(sample: Sample) -> Iterator[Rule]:
    values = sample.values
    if not sample.is_whole or len(values) < _SHORTEST:
        return
    # The lowest bit becomes the highest, so every other step is the same leap.
    steps = [b - a for a, b in pairwise(values[:_HEAD])]
    leap = sorted(steps)[-3]
    bits = round(math.log2(len(values)))
    scale, remainder = divmod(leap, 1 << bits - 1)
    if scale > 0 and not remainder and (len(steps) - 2) // 2 <= steps.count(leap) <= len(steps) // 2 + 1:
        for offset in dict.fromkeys((values[0], values[1] - leap)):
            yield Rule(scaled(f"reverse_bits(i, {bits})", scale, offset))


_WORDS = r"rev|mirror|reflect|flip|swap"
FAMILY = Family("the index with its bits reversed", Kind.SCATTERED, re.compile(_WORDS), rules, is_of_bits=True)
