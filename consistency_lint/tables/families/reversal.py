"""The index with its bits in reverse order."""

import math
import re
from collections.abc import Iterator

from consistency_lint.tables.families.affine import affine_rules
from consistency_lint.tables.families.model import Family, Kind, Rule, Sample

_SHORTEST = 8


def rules(sample: Sample) -> Iterator[Rule]:
    values = sample.values
    if not sample.is_whole or len(values) < _SHORTEST:
        return
    # The lowest bit becomes the highest, so each odd entry is the same distance above the one before.
    _, rise, same, _ = sorted(values[at + 1] - values[at] for at in (0, 2, 4, 6))
    if rise == same and rise * 2 >= len(values) - 1:
        yield from affine_rules(values, [f"reverse_bits(i, {round(math.log2(len(values)))})"])


FAMILY = Family("the index with its bits reversed", Kind.SCATTERED, re.compile(r"rev|mirror|reflect|flip|swap"), rules)
