"""Floating-point instructions, conversions and comparisons."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from consistency_lint.backends.cpu.operands import RAW, Action, Operation, Unsupported, dtype_of
from consistency_lint.backends.cpu.threads import Group
from consistency_lint.backends.floats import FLOATS, from_bits, sum_to_odd, to_bits
from consistency_lint.backends.interface import Array
from consistency_lint.kernels.ptx.parser import bits_of

_ROUNDINGS = ("rn", "rz", "rm", "rp")
_TO_INTEGER: dict[str, Callable[[Array], Array]] = {"rni": np.rint, "rzi": np.trunc, "rmi": np.floor, "rpi": np.ceil}
_NATIVE: dict[str, Callable[..., Any]] = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide}


def _extreme(pick: Callable[[Array, Array], Array], zero_sign: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    """A NaN loses to a number, and -0 is less than +0."""
    return lambda a, b: np.where(
        (a == 0) & (b == 0), np.where(zero_sign(np.signbit(a), np.signbit(b)), -0.0, 0.0), pick(a, b)
    )


# In float64, precise enough that rounding the result to a narrower type is exact.
_FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    "add": (2, sum_to_odd),
    "sub": (2, lambda a, b: sum_to_odd(a, -b)),
    "mul": (2, np.multiply),
    "div": (2, np.divide),
    "fma": (3, lambda a, b, c: sum_to_odd(a * b, c)),
    "mad": (3, lambda a, b, c: sum_to_odd(a * b, c)),
    "min": (2, _extreme(np.fmin, np.logical_or)),
    "max": (2, _extreme(np.fmax, np.logical_and)),
    "copysign": (2, lambda sign, value: np.copysign(value, sign)),
    "abs": (1, np.abs),
    "neg": (1, np.negative),
    "sqrt": (1, np.sqrt),
    "rcp": (1, np.reciprocal),
    "rsqrt": (1, lambda a: 1 / np.sqrt(a)),
    "ex2": (1, np.exp2),
    "lg2": (1, np.log2),
    "sin": (1, np.sin),
    "cos": (1, np.cos),
    "tanh": (1, np.tanh),
}


def _fused(a: float, b: float, c: float) -> float:
    if not (math.isfinite(a) and math.isfinite(b)) or not a or not b:
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    return float(exact) if abs(exact) < 2**1024 - 2**970 else math.inf if exact > 0 else -math.inf


def _flushed(values: Array, kind: str) -> Array:
    """A subnormal number becomes a zero of the same sign."""
    return np.asarray(values * (np.abs(values) >= np.finfo(FLOATS[kind]).tiny))


def _saturated(values: Array) -> Array:
    return np.where(values > 0, np.minimum(values, 1), 0).astype(values.dtype)


def arithmetic(op: Operation) -> Action:
    kind, (arity, function) = op.type.removesuffix("x2"), _FUNCTIONS[op.name]
    mode, flush, saturate = op.take(*_ROUNDINGS) or "rn", op.take("ftz"), op.take("sat")
    op.take("approx", "full")
    if kind == "f64" and mode != "rn":
        raise Unsupported
    native = op.name in _NATIVE and mode == "rn" and kind in ("f32", "f64")
    if native:
        function = _NATIVE[op.name]
    elif kind == "f64" and arity == 3:
        function = np.vectorize(_fused, [np.float64])
    elif mode == "rm" and op.name in ("add", "sub", "fma", "mad"):
        # Rounding down is rounding up in a mirror, which also gives an exact zero its minus sign.
        upward = function

        def function(*values: Array) -> Array:
            return np.asarray(-upward(-values[0], *values[1:-1], -values[-1]))

    def calculate(*operands: Array) -> Array:
        values = [from_bits(bits, kind) for bits in operands]
        values = [_flushed(each, kind) for each in values] if flush else values
        bits = to_bits(function(*(values if native else [each.astype(np.float64) for each in values])), kind, mode)
        if flush or saturate:
            result = _flushed(from_bits(bits, kind), kind) if flush else from_bits(bits, kind)
            bits = to_bits(_saturated(result) if saturate else result, kind)
        return bits

    def pairs(*operands: Array) -> Array:
        low, high = (calculate(*((each >> by).astype(np.uint16) for each in operands)) for by in (0, 16))
        return np.asarray(high.astype(np.uint32) << 16 | low)

    raw = f"b{bits_of(op.type)}"
    target, *sources = op.expect(arity + 1)
    write, readers = op.writer(target, raw), [op.raw_reader(source, op.type) for source in sources]
    apply = pairs if op.type.endswith("x2") else calculate
    return lambda group: write(group, apply(*[read(group) for read in readers]))


def convert(op: Operation) -> Action:
    if len(op.types) != 2 or op.type.endswith("x2"):
        raise Unsupported
    target, source = op.types[0].removesuffix("x2"), op.type
    mode, to_integer = op.take(*_ROUNDINGS) or "rn", _TO_INTEGER.get(op.take(*_TO_INTEGER))
    flush, saturate = op.take("ftz"), op.take("sat")
    if (target == "f64" and bits_of(source) == 64 and mode != "rn") or (
        source in FLOATS and target not in FLOATS and not to_integer
    ):
        raise Unsupported

    def converted(values: Array) -> Array:
        values = _flushed(values, source) if flush and source == "f32" else values
        values = to_integer(values) if to_integer else values
        if target not in FLOATS:
            return _clamped(values, target) if saturate or source in FLOATS else values.astype(dtype_of(target))
        if source in ("u64", "s64") and target != "f64":
            values = sum_to_odd((values >> 32).astype(np.float64) * 2**32, (values & 2**32 - 1).astype(np.float64))
        result = from_bits(to_bits(values.astype(np.float64), target, mode), target)
        result = _flushed(result, target) if flush and target == "f32" else result
        return _saturated(result) if saturate else result

    def packed(high: Array, low: Array) -> Array:
        return np.asarray(to_bits(converted(high), target).astype(np.uint32) << 16 | to_bits(converted(low), target))

    return op.compute(converted, target, source) if target == op.types[0] else op.compute(packed, "b32", source, source)


def _clamped(values: Array, target: str) -> Array:
    dtype = dtype_of(target)
    limits = np.iinfo(dtype)
    if values.dtype.kind != "f":
        own = np.iinfo(values.dtype)
        return np.asarray(values.clip(max(limits.min, own.min), min(limits.max, own.max)).astype(dtype))
    wide = values.astype(np.float64)
    result = np.where((wide > limits.min) & (wide < limits.max), wide, 0).astype(dtype)
    result[wide >= limits.max], result[wide <= limits.min] = limits.max, limits.min
    if 64 in (limits.bits, values.dtype.itemsize * 8):  # otherwise a NaN becomes zero
        result.view(RAW[limits.bits])[np.isnan(wide)] = 1 << limits.bits - 1
    return result


_ORDERED: dict[str, Callable[[Array, Array], Any]] = {
    **{name: getattr(operator, name) for name in ("eq", "lt", "le", "gt", "ge")},
    "ne": lambda a, b: (a < b) | (a > b),
    "num": lambda a, b: (a == a) & (b == b),
}
_UNSIGNED = {"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}
# An unordered test is true of a NaN, so it is the negation of an ordered one.
_UNORDERED = {"equ": "ne", "neu": "eq", "ltu": "ge", "leu": "gt", "gtu": "le", "geu": "lt", "nan": "num"}
_BOOLEAN = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}


def comparison(op: Operation) -> Action:
    """`setp`, and `set`, which gives a number."""
    kind, test = op.type, op.take(*_ORDERED, *_UNSIGNED, *_UNORDERED)
    combine, flush = _BOOLEAN.get(op.take(*_BOOLEAN)), op.take("ftz")
    if not test or kind.endswith("x2") or len(op.types) != (1 if op.name == "setp" else 2):
        raise Unsupported
    holds = _ORDERED[_UNSIGNED.get(test) or _UNORDERED.get(test) or test]
    targets, *sources = op.expect(4 if combine else 3)
    left, right, *third = map(op.reader, sources, (kind, kind, "pred"))
    result = op.types[0] if op.name == "set" else "pred"
    writers = [op.writer(target.strip(), result) for target in targets.split("|")[:2]]

    def run(group: Group) -> None:
        a, b = left(group), right(group)
        outcome = holds(_flushed(a, kind), _flushed(b, kind)) if flush and kind in FLOATS else holds(a, b)
        outcome = ~outcome if test in _UNORDERED else outcome
        values = [outcome, ~outcome] if len(writers) > 1 else [outcome]
        values = [combine(value, third[0](group)) for value in values] if combine else values
        for write, value in zip(writers, values, strict=True):
            write(group, value if result == "pred" else np.where(value, 1.0 if result in FLOATS else -1, 0))

    return run


ARITHMETIC = frozenset(_FUNCTIONS)
INSTRUCTIONS: dict[str, Callable[[Operation], Action]] = {"cvt": convert, "setp": comparison, "set": comparison}
