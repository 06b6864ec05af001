"""Seeded programs over Triton's operators, conversions, reductions and products. Each is defined for all its inputs."""

from typing import NamedTuple

import numpy as np

INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
FLOATS = ("float16", "float32", "float64")
LANES, PROGRAMS = 64, 2
HEAD = "import triton\nimport triton.language as tl\n"

# `a` and `b` have one type. A divisor is made positive, and a shift small.
ON_INTEGERS = [
    *(f"a {symbol} b" for symbol in "+ - * & | ^".split()),
    *(f"(a {symbol} b).to(a.dtype)" for symbol in "< <= > >= == !=".split()),
    *("a // ((b & 63) + 1)", "a % ((b & 63) + 1)", "a // 7", "a % 6", "a << (b & 7)", "a >> (b & 7)", "a >> 4 & 3"),
    *("~a", "-a", "tl.abs(a | 1)", "tl.minimum(a, b)", "tl.maximum(a, b)", "tl.where((a > b) & (a != 3), a, b)"),
    *("tl.flip(a, 0)", "tl.sort(a)", "tl.cumsum(a, 0)", "b + tl.sum(a, 0)", "b + tl.max(a, 0)", "b ^ tl.min(a, 0)"),
    *("b ^ tl.xor_sum(a, 0)", "b + tl.argmax(a, 0)", "tl.gather(a, (b & 63).to(tl.int32), 0)"),
    "tl.reshape(tl.trans(tl.reshape(a, (4, 16))), (64,))",
    "tl.reshape(tl.reshape(a, (8, 8)) + tl.sum(tl.reshape(b, (8, 8)), 1)[None, :], (64,))",
    "tl.split(tl.reshape(tl.interleave(a, b), (64, 2)))[1]",
]
# On eighths below 8, these are exact or rounded once, so that fusing changes nothing.
ON_FLOATS = [
    *(f"a {symbol} b" for symbol in "+ - *".split()),
    *(f"(a {symbol} b).to(a.dtype)" for symbol in "< >= == !=".split()),
    *("-a", "tl.abs(a)", "a / 4", "tl.minimum(a, b)", "tl.maximum(a, b)", "tl.clamp(a, -1.5, 2.0)", "tl.where(a > 0, a, b)"),
    *("tl.floor(a.to(tl.float32))", "tl.ceil(a.to(tl.float32))", "tl.fma(a.to(tl.float32), 3.0, b.to(tl.float32))"),
    *("tl.div_rn(a.to(tl.float32), tl.abs(b).to(tl.float32) + 1)", "tl.sqrt_rn(tl.abs(a).to(tl.float32))"),
    *("b + tl.sum(a.to(tl.float32), 0)", "b + tl.max(a, 0)", "tl.cumsum(a.to(tl.float32), 0)", "b + tl.argmin(a, 0)"),
]  # fmt: skip
# A GPU approximates these.
APPROXIMATE = [
    *(f"tl.{name}(a)" for name in "exp exp2 sin cos sigmoid erf".split()),
    *(f"tl.{name}(tl.abs(a) + 1)" for name in "log log2 sqrt rsqrt".split()),
    *("a / (tl.abs(b) + 1)", "a % (tl.abs(b) + 1)", "tl.softmax(a)"),
]


class Program(NamedTuple):
    name: str
    text: str
    arrays: list  # the last is the output
    rows: list  # what each row of that holds
    tolerance: float = 0


def _values(rng, kind, count):
    if kind in FLOATS:
        return (rng.integers(-63, 64, count) / 8).astype(kind)
    info = np.iinfo(kind)
    values = rng.integers(info.min, info.max, count, kind, endpoint=True)
    values[rng.choice(count, 4, replace=False)] = info.min, info.max, 0, 1
    return values


def _elementwise(name, rng, kind, expressions, result, tolerance=0):
    """The last lanes are masked, so they take `other` and are not stored."""
    count = LANES * PROGRAMS
    lines = [
        f"at = tl.program_id(0) * {LANES} + tl.arange(0, {LANES})",
        f"mask = at < {count - 5}",
        "a, b = tl.load(a_ptr + at, mask, 3), tl.load(b_ptr + at, mask, 1)",
        *(f"tl.store(out_ptr + {row * count} + at, ({each}).to(tl.{result}), mask)" for row, each in enumerate(expressions)),
    ]  # fmt: skip
    arrays = [_values(rng, kind, count), _values(rng, kind, count), np.zeros((len(expressions), count), result)]
    return Program(name, _kernel(name, lines), arrays, [f"{each} on {kind}" for each in expressions], tolerance)


def _kernel(name, lines):
    return f"\n@triton.jit\ndef {name}(a_ptr, b_ptr, out_ptr):\n" + "".join(f"    {each}\n" for each in lines)


def _some(rng, choices, count):
    return [choices[at] for at in rng.permutation(len(choices))[:count]]


def _conversions(kind):
    if kind in FLOATS:
        bits = kind.removeprefix("float")
        plain = [f"{'tl.abs(a)' if to[0] == 'u' else 'a'}.to(tl.{to})" for to in INTEGERS]
        return [*plain, *(f"(a * b).to(tl.{to})" for to in FLOATS), f"a.to(tl.int{bits}, bitcast=True) >> 8"]
    halves = "(a >> 2 & 0x3bff).to(tl.uint16).to(tl.float16, bitcast=True)"
    rounded = ["a.to(tl.float32)", "a.to(tl.float64)", "(a & 127).to(tl.float16)", "a.to(tl.int1)"]
    return [*(f"a.to(tl.{to})" for to in INTEGERS), *rounded, *([halves] if kind[-1] != "8" else [])]


def _product(name, rng, kind):
    m, n, k = (int(rng.choice(each)) for each in ((16, 32), (16, 32), (32, 64)))
    result, rounds = "int32" if kind == "int8" else "float32", int(rng.integers(2, 4))
    precision = f", input_precision='{rng.choice(['ieee', 'tf32'])}'" if kind == "float32" else ""
    b = "tl.trans(tl.load(b_ptr + n[:, None] * {0} + k[None, :]))" if rng.random() < 0.5 else "tl.load(b_ptr + k[:, None] * {1} + n[None, :])"  # fmt: skip
    lines = [
        f"m, n = tl.program_id(0) * {m} + tl.arange(0, {m}), tl.arange(0, {n})",
        f"total = tl.zeros(({m}, {n}), tl.{result})",
        f"for start in range(0, {k * rounds}, {k}):",
        f"    k = start + tl.arange(0, {k})",
        f"    a = tl.load(a_ptr + m[:, None] * {k * rounds} + k[None, :], k[None, :] < {k * rounds - 3}, 0)",
        f"    total += tl.dot(a, {b.format(k * rounds, n)}{precision})",
        f"tl.store(out_ptr + m[:, None] * {n} + n[None, :], total)",
    ]
    arrays = [_values(rng, kind, rows * k * rounds) for rows in (PROGRAMS * m, n)]
    rows = [f"tl.dot on {kind}"] * (PROGRAMS * m)
    return Program(name, _kernel(name, lines), [*arrays, np.zeros((PROGRAMS * m, n), result)], rows)


def programs(seed):
    rng = np.random.default_rng(seed)
    for kind in _some(rng, INTEGERS, 3):
        yield _elementwise(f"on_{kind}", rng, kind, _some(rng, ON_INTEGERS, 14), kind)
    for kind in _some(rng, FLOATS, 2):
        yield _elementwise(f"on_{kind}", rng, kind, _some(rng, ON_FLOATS, 12), "float64")
    for kind in [*_some(rng, INTEGERS, 2), *_some(rng, FLOATS, 1)]:
        yield _elementwise(f"from_{kind}", rng, kind, _conversions(kind), "float64")
    yield _elementwise("approximate", rng, "float32", _some(rng, APPROXIMATE, 7), "float32", 1e-5)
    for kind in _some(rng, ("float16", "float32", "int8"), 2):
        yield _product(f"product_{kind}", rng, kind)
