"""The Gauss-Legendre and Gauss-Kronrod rules on [-1, 1], from their definitions, correctly rounded.

Nodes count from 0, in rising order.
"""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal, localcontext
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

MOST_GAUSS_POINTS = 128
MOST_KRONROD_POINTS = 101
_DIGITS = 76  # sums of powers lose up to half of these to cancellation
_SETTLED = Decimal("1e-15")  # a step of Newton's method this small leaves an error of about its square
_MOST_STEPS = 50


class Point(NamedTuple):
    node: Decimal
    weight: Decimal


def _legendre(degree: int, x: Decimal) -> tuple[Decimal, Decimal]:
    """The polynomial's value and slope."""
    before, value = Decimal(1), x
    for k in range(2, degree + 1):
        before, value = value, ((2 * k - 1) * x * value - (k - 1) * before) / k
    return value, degree * (before - x * value) / (1 - x * x)


def _horner(coefficients: Sequence[Decimal], x: Decimal) -> tuple[Decimal, Decimal]:
    """A polynomial's value and slope. The highest power comes first."""
    value = slope = Decimal(0)
    for coefficient in coefficients:
        value, slope = value * x + coefficient, slope * x + value
    return value, slope


def _root(polynomial: Callable[[Decimal], tuple[Decimal, Decimal]], angle: float) -> Decimal:
    """The one near -cos(angle)."""
    x = Decimal(round(-math.cos(angle), 12))  # so that a root at 0 is found exactly
    for _ in range(_MOST_STEPS):
        value, slope = polynomial(x)
        x -= value / slope
        if abs(value / slope) < _SETTLED:
            break
    return x


@lru_cache
def _gauss(points: int) -> list[Point]:
    if not 1 <= points <= MOST_GAUSS_POINTS:
        raise ValueError(f"a Gauss rule has 1 to {MOST_GAUSS_POINTS} points")
    legendre = partial(_legendre, points)
    with localcontext(prec=_DIGITS):
        nodes = [_root(legendre, math.pi * (k + 0.75) / (points + 0.5)) for k in range((points + 1) // 2)]
        half = [Point(x, 2 / ((1 - x * x) * legendre(x)[1] ** 2)) for x in nodes]
        return half + [Point(-x, weight) for x, weight in reversed(half[: points // 2])]


def _moment(degree: int, power: int) -> Decimal:
    """The integral of x**power times the Legendre polynomial, where the power is the degree, or 2, 4, ... more."""
    above, total = (power - degree) // 2, (power + degree) // 2
    numerator = 2 ** (degree + 1) * math.factorial(power) * math.factorial(total)
    return Decimal(numerator) / (math.factorial(above) * math.factorial(power + degree + 1))


def _stieltjes(degree: int) -> list[Decimal]:
    """The polynomial whose roots Kronrod adds. Times the Legendre polynomial, it is orthogonal to all lower powers."""
    moments = [_moment(degree, degree + 2 * k) for k in range(degree // 2 + 2)]
    terms = [Decimal(1)]  # of every other power, from degree + 1 down
    for k in range(1, (degree + 1) // 2 + 1):
        terms.append(-sum(term * moments[k - at] for at, term in enumerate(terms)) / moments[0])
    return [each for term in terms for each in (term, Decimal(0))][: degree + 2]


@lru_cache
def _kronrod(points: int) -> list[Point]:
    if not 3 <= points <= MOST_KRONROD_POINTS or points % 2 == 0:
        raise ValueError(f"a Kronrod rule has an odd number of points, from 3 to {MOST_KRONROD_POINTS}")
    degree = points // 2
    gauss = _gauss(degree)
    with localcontext(prec=_DIGITS):
        moment, stieltjes = _moment(degree, degree), partial(_horner, _stieltjes(degree))
        # One new node lies between each two of Gauss's, and one beyond each end.
        half_step = math.pi / (degree + 0.5) / 2
        angles = [-half_step / 2, *(math.acos(-x) for x, _ in gauss), math.pi + half_step / 2]
        added = [_root(stieltjes, (left + right) / 2) for left, right in pairwise(angles)]
        rule = [Point(x, moment / (_legendre(degree, x)[0] * stieltjes(x)[1])) for x in added]
        rule += [Point(x, weight + moment / (_legendre(degree, x)[1] * stieltjes(x)[0])) for x, weight in gauss]
    return sorted(rule)


def _point(rule: list[Point], index: int) -> Point:
    if not 0 <= index < len(rule):
        raise ValueError(f"a rule of {len(rule)} points has no point {index}")
    return rule[index]


def gauss_node(points: int, index: int) -> float:
    return float(_point(_gauss(points), index).node) + 0.0


def gauss_weight(points: int, index: int) -> float:
    return float(_point(_gauss(points), index).weight)


def kronrod_node(points: int, index: int) -> float:
    return float(_point(_kronrod(points), index).node) + 0.0


def kronrod_weight(points: int, index: int) -> float:
    return float(_point(_kronrod(points), index).weight)
