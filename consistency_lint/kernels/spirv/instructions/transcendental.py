"""Roots, powers and angles. Vulkan asks no more of them than these formulas give."""

import math
from collections.abc import Callable

from consistency_lint.kernels.spirv.instructions.reals import each
from consistency_lint.kernels.spirv.scalars import Real, Reals
from consistency_lint.kernels.spirv.shader import Computation
from consistency_lint.kernels.spirv.types import Cell

_ARCTANGENT_TERMS = 8  # enough for a float, below tan(pi / 8)


def root(reals: Reals, a: Real) -> Cell:
    return reals.widely(lambda wide, a: wide.apply("sqrt.rn", a), a)


def _exp(reals: Reals, a: Real) -> Cell:
    return reals.apply("ex2.approx", reals.mul(a, math.log2(math.e)))


def _log(reals: Reals, a: Real) -> Cell:
    return reals.mul(reals.apply("lg2.approx", a), math.log(2))


def _angle(reals: Reals, y: Real, x: Real) -> Cell:
    rise, run = reals.apply("abs", y), reals.apply("abs", x)
    slope = reals.div(reals.apply("min", rise, run), reals.apply("max", rise, run))
    half = reals.div(slope, reals.add(1.0, root(reals, reals.add(1.0, reals.mul(slope, slope)))))
    square, series = reals.mul(half, half), reals.cell(0.0)
    for term in reversed(range(_ARCTANGENT_TERMS)):
        series = reals.sub(2 / (2 * term + 1), reals.mul(square, series))
    angle = reals.mul(half, series)
    angle = reals.select(reals.test("gt", rise, run), reals.sub(math.pi / 2, angle), angle)
    angle = reals.select(reals.test("lt", x, 0.0), reals.sub(math.pi, angle), angle)
    return reals.apply("copysign", y, angle)


def _other_side(reals: Reals, a: Cell) -> Cell:
    return root(reals, reals.mul(reals.sub(1.0, a), reals.add(1.0, a)))


def _area(reals: Reals, a: Cell, addend: float) -> Cell:
    return _log(reals, reals.add(a, root(reals, reals.add(reals.mul(a, a), addend))))


_FORMULAS: dict[str, Callable[..., Cell]] = {
    "Sqrt": root,
    "InverseSqrt": lambda reals, a: reals.div(1.0, root(reals, a)),
    "Exp2": lambda reals, a: reals.apply("ex2.approx", a),
    "Log2": lambda reals, a: reals.apply("lg2.approx", a),
    "Exp": _exp,
    "Log": _log,
    "Pow": lambda reals, a, b: reals.apply("ex2.approx", reals.mul(b, reals.apply("lg2.approx", a))),
    "Sin": lambda reals, a: reals.apply("sin.approx", a),
    "Cos": lambda reals, a: reals.apply("cos.approx", a),
    "Tan": lambda reals, a: reals.div(reals.apply("sin.approx", a), reals.apply("cos.approx", a)),
    "Asin": lambda reals, a: _angle(reals, a, _other_side(reals, a)),
    "Acos": lambda reals, a: _angle(reals, _other_side(reals, a), a),
    "Atan": lambda reals, a: _angle(reals, a, 1.0),
    "Atan2": _angle,
    "Sinh": lambda reals, a: reals.mul(reals.sub(_exp(reals, a), _exp(reals, reals.apply("neg", a))), 0.5),
    "Cosh": lambda reals, a: reals.mul(reals.add(_exp(reals, a), _exp(reals, reals.apply("neg", a))), 0.5),
    "Tanh": lambda reals, a: reals.apply("tanh.approx", a),
    "Asinh": lambda reals, a: reals.apply("copysign", a, _area(reals, reals.apply("abs", a), 1.0)),
    "Acosh": lambda reals, a: _area(reals, a, -1.0),
    "Atanh": lambda reals, a: reals.mul(_log(reals, reals.div(reals.add(1.0, a), reals.sub(1.0, a))), 0.5),
}


def _in_floats(formula: Callable[..., Cell]) -> Computation:
    return each(lambda reals, *operands: reals.widely(formula, *operands))


FUNCTIONS: dict[str, Computation] = {name: _in_floats(formula) for name, formula in _FORMULAS.items()}
