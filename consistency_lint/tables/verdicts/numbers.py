"""How much some numbers say about their origin, and whether one looks like another mistyped."""

from collections.abc import Sequence
from itertools import groupby

from consistency_lint.syntax.numbers import Number
from consistency_lint.tables import thresholds

_WRAPS = {2**8, 2**16, 2**32, 2**64, 2**64 - 2**32}


def is_wide(value: Number) -> bool:
    is_long_fraction = isinstance(value, float) and not (value * 64).is_integer()
    return abs(value) >= thresholds.WIDE or is_long_fraction


def count_irregular(values: Sequence[Number]) -> int:
    """How many distinct values do not just continue a count: the evidence that two tables share an origin."""
    steps = [value for value, _ in groupby(values)]
    return len({c for a, b, c in zip(steps, steps[1:], steps[2:], strict=False) if c - b != b - a})


def is_sign_slip(found: Number, expected: Number) -> bool:
    """A lost minus, or a sign bit that was extended or was not."""
    return found == -expected or (isinstance(found, int) and abs(found - expected) in _WRAPS)


def is_digit_slip(found: Number, expected: Number) -> bool:
    """In any base that the copy may be written in. A wrong sign counts too."""
    spellings = ["{}"] if float in (type(found), type(expected)) else ["{}", "{:x}", "{:016x}"]
    is_near = (is_one_key_away(each.format(found), each.format(expected)) for each in spellings)
    return is_sign_slip(found, expected) or any(is_near)


def is_one_key_away(written: str, right: str) -> bool:
    """One character is wrong, lost or added, or two are swapped."""
    start = next((at for at, character in enumerate(written) if character != right[at : at + 1]), len(written))
    ours, theirs = written[start:], right[start:]
    return theirs in (ours[1:], theirs[:1] + ours[1:], theirs[:1] + ours, ours[1::-1] + ours[2:])
