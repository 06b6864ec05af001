"""Logarithms with a fraction, scaled and rounded: of the index, or of the numbers from 1 to 2."""

import math
import re
from collections.abc import Iterator

from consistency_lint.tables.families.curves import fitted_rules
from consistency_lint.tables.families.model import Family, Kind, Rule, Sample, index

_SHORTEST = 16
_UNEVEN = 0.05  # relative, between steps that should be equal
_BASES = {"log2": 1.0, "log": math.log(2), "log10": math.log10(2)}  # and what each gives for 2


def rules(sample: Sample) -> Iterator[Rule]:
    values, length = sample.values, len(sample.values)
    if length < _SHORTEST or not sample.is_smooth:
        return
    for start in (0, 1):  # doubling the argument adds the same amount, wherever it is done
        octaves = sorted(values[2 * k - start] - values[k - start] for k in (2, 3, 5, 7, (length - 1) // 2))
        if octaves[2] and octaves[3] - octaves[1] <= abs(octaves[2]) * _UNEVEN:
            yield from fitted_rules([f"{_base(octaves[2])}({index(start)})"], sample, first=1 - start)
    for start in (0, 1, 2):  # one of these may meet a wrong entry
        first, middle, last = values[start], values[length // 2 + start - 1], values[length + start - 3]
        rise = math.log((length * 3 // 2 + start - 1) / (length + start)) / math.log(
            (2 * length + start - 3) / (length + start)
        )
        if first != last and abs((middle - first) / (last - first) - rise) < _UNEVEN / 4:
            base = _base((last - first) * length / (length - 2.2))
            yield from fitted_rules([f"{base}(1+i/{steps})" for steps in (length, length - 1)], sample)
            return


def _base(octave: float) -> str:
    """The function that needs no scale, or else log2."""
    return next((name for name, of_two in _BASES.items() if abs(abs(octave) / of_two - 1) < _UNEVEN), "log2")


FAMILY = Family("a logarithm", Kind.CURVE, re.compile(r"\b[a-z]?(?:log|ln|lg)(?:\b|\d|tab)"), rules)
