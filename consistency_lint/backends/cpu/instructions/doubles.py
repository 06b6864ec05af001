"""Double precision that numpy cannot do: fused, or rounded in a direction. It is exact, slow and rare."""

import math
import sys
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from consistency_lint.backends.interface import Array

_OVERFLOW = 2**1024 - 2**970  # from here, the nearest double is infinity
_ROOT_BITS = 1200  # more than enough to tell on which side of a double a root lies


def _root(value: Fraction) -> Fraction:
    scaled = int(value * 4**_ROOT_BITS)
    root = math.isqrt(scaled)
    return Fraction(2 * root + (root * root != scaled), 2 ** (_ROOT_BITS + 1))


_EXACT: dict[str, Callable[..., Fraction]] = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "fma": lambda a, b, c: a * b + c,
    "mad": lambda a, b, c: a * b + c,
    "rcp": lambda a: 1 / a,
    "sqrt": _root,
}


def rounded_exactly(exact: Fraction, mode: str) -> float:
    sign = 1 if exact >= 0 else -1
    nearest = float(exact) if abs(exact) < _OVERFLOW else sign * math.inf
    toward = {"rn": 0, "rz": -sign, "rm": -1, "rp": 1}[mode]
    if math.isinf(nearest):
        return sign * sys.float_info.max if toward == -sign else nearest
    is_short = (toward == 1 and exact > nearest) or (toward == -1 and exact < nearest)
    return math.copysign(math.nextafter(nearest, toward * math.inf), sign) if is_short else nearest


def exactly(name: str, mode: str, plain: Callable[..., Array]) -> Callable[..., Array]:
    """`plain` is right where the result is zero, or has no exact value: for infinities, NaNs and division by zero."""
    function = _EXACT[name]

    def one(special: float, *operands: float) -> float:
        try:
            exact = function(*map(Fraction, operands))
        except (ValueError, OverflowError, ZeroDivisionError):
            is_only_addend = len(operands) == 3 and all(map(math.isfinite, operands[:2]))
            return operands[2] if is_only_addend else special  # the product itself cannot overflow
        return rounded_exactly(exact, mode) if exact else special

    return lambda *operands: np.array(
        [*map(one, *(each.tolist() for each in np.broadcast_arrays(plain(*operands), *operands)))]
    )
