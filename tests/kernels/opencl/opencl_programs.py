"""Seeded programs over the operators, conversions and built-in functions of OpenCL C. None has undefined behaviour."""

import re
from typing import NamedTuple

import numpy as np

DTYPES = dict(
    zip(
        "char uchar short ushort int uint long ulong float double".split(),
        "i1 u1 i2 u2 i4 u4 i8 u8 f4 f8".split(),
        strict=True,
    )
)
INTEGERS, FLOATS = [*DTYPES][:8], [*DTYPES][8:]
SIGNED, UNSIGNED = INTEGERS[::2], INTEGERS[1::2]
ITEMS, SLOT, POOL = 48, 128, 256  # work-items; bytes for each result; numbers of each type
_WIDTHS = (*(1, 1, 2, 3, 4) * 3, 8, 16)  # the wide ones are slow to compile
_ROUNDINGS = ("", "_rte", "_rtz", "_rtp", "_rtn")


class Form(NamedTuple):
    """X, Y and Z are operands of type T, and S is a scalar. I and U are the integers of T's size; B is its truth."""

    text: str
    types: list[str]
    result: str = "T"
    widths: tuple[int, ...] = _WIDTHS
    tolerance: float = 0  # relative, or absolute below 1


class Case(NamedTuple):
    text: str
    kind: str
    width: int
    tolerance: float


def _forms(texts, *rest, **named):
    return [Form(each, *rest, **named) for each in texts.split("; ")]


def _calls(names, operands, *rest, **named):
    return [Form(f"{name}({operands})", *rest, **named) for name in names.split()]


_VECTORS, _SHORT = (2, 3, 4, 8, 16), (1, 2, 3, 4)
_NESTED = [
    *_forms("X & Y; X | Y; X ^ Y; ~X; X >> Y; X / (T)(Y & (T)63 | (T)1); X % (T)(Y & (T)63 | (T)1)", INTEGERS),
    *_forms("X + Y; X - Y; X << Y; -X", UNSIGNED),
    *_forms("X * Y", ["uchar", "uint", "ulong"]),
    *_calls("min max add_sat sub_sat hadd rhadd mul_hi rotate", "X, Y", INTEGERS),
    *_calls("clz popcount", "X", INTEGERS),
    *_calls("mad_sat bitselect", "X, Y, Z", INTEGERS),
]
FORMS = [
    *_NESTED,
    *_forms("mad_hi(X, Y, Z)", UNSIGNED),
    *_forms("min(X, S); max(X, S); clamp(X, min(Y, Z), max(Y, Z))", INTEGERS),
    *_forms("abs(X); abs_diff(X, Y)", INTEGERS, "U"),
    *_forms("mul24(X >> 17, Y >> 17); mad24(X >> 18, Y >> 18, Z >> 2)", ["int", "uint"]),
    *_forms("X == Y; X < Y; X >= Y; X && Y; X || Y; !X", INTEGERS + FLOATS, "B"),
    *_forms("select(X, Y, as_I(Z)); select(X, Y, as_U(Z)); X < Y ? Y : Z", INTEGERS + FLOATS),
    *_forms("any(X); all(X)", SIGNED, "int1"),
    *(Form("upsample(X, as_U(Y))", [narrow], wide) for narrow, wide in zip(INTEGERS, INTEGERS[2:], strict=False)),
    *_forms("X + Y; X - Y; X * Y; X / Y; -X; X * S; copysign(X, Y == Y ? Y : (T)1); fdim(X, Y); fma(X, Y, Z)", FLOATS),
    *_calls("fabs floor ceil trunc rint round sqrt sign", "X", FLOATS),
    *_forms(
        "fmin(X, Y); fmax(X, Y); fmax(X, S); step(X, Y); clamp(X == X ? X : (T)0, (T)-2, (T)7)", FLOATS, tolerance=1e-30
    ),
    *_forms(
        "fmod(X, Y); ldexp(X, as_I(Y) >> 23); modf(X, &spare); fract(X, &spare); (fract(X, &spare), spare)",
        ["float"],
        tolerance=1e-30,
    ),
    *_calls("isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater", "X, Y", FLOATS, "B"),
    *_calls("isordered isunordered", "X, Y", FLOATS, "B"),
    *_calls("isnan isinf isfinite isnormal signbit", "X", FLOATS, "B"),
    *_calls("exp exp2 exp10 expm1 log log2 log10 log1p asin acos atan", "X", ["float"], tolerance=1e-6),
    # PoCL 3.1 gets these wrong in the small elements of a vector that has a huge one.
    *_calls("sin cos tan", "small(X)", ["float"], tolerance=1e-6),
    *_calls("tanh erf rsqrt degrees radians", "X", ["float"], tolerance=2e-6),
    *_calls(
        "sinh cosh native_exp native_log native_sqrt half_rsqrt native_recip", "small(X)", ["float"], tolerance=1e-3
    ),
    *_forms(
        "atan2(X, Y); hypot(X, Y); pow(small(X), small(Y)); pow(small(X), rint(small(Y)))", ["float"], tolerance=1e-5
    ),
    *_forms(
        "pown(small(X), as_I(Y) >> 28); sincos(small(X), &spare); native_divide(small(X), (T)3)",
        ["float"],
        tolerance=1e-5,
    ),
    *_calls("mad mix", "small(X), small(Y), small(Z)", FLOATS, tolerance=1e-4),
    *_forms("smoothstep((T)-3, (T)5, small(X))", FLOATS, tolerance=1e-5),
    *_forms("dot(small(X), small(Y)); length(small(X)); distance(small(X), small(Y))", FLOATS, "T1", _SHORT, 1e-4),
    Form("normalize(small(X))", FLOATS, "T", _SHORT, 1e-5),
    Form("cross(small(X), small(Y))", FLOATS, "T", (3, 4), 1e-4),
    *_forms(
        "shuffle(X, as_U(Y)); shuffle2(X, Y, as_U(Z)); (T)(X.odd, Y.even); (T)(X.hi, Y.lo)",
        INTEGERS + FLOATS,
        widths=(2, 4, 8, 16),
    ),
    *_forms("as_I(X)", INTEGERS, "I"),
    Form("vload_halfN(id, (global const half *)in)", ["float"]),
    Form("vloada_halfN(id, (global const half *)in)", ["float"], widths=(2, 4, 8, 16)),
    *(Form(f"(vstore_halfN{each}(X, 1, halves), vload_halfN(1, halves))", ["float"]) for each in _ROUNDINGS),
]
for _to in DTYPES:
    for _rounding in _ROUNDINGS:
        _name = f"convert_{_to}N"
        if _to in FLOATS:
            FORMS += [Form(f"{_name}{_rounding}(X)", each, _to) for each in (INTEGERS[4:], FLOATS)]
        else:
            FORMS += [Form(f"{_name}_sat{_rounding}(X)", FLOATS, _to)]
            FORMS += [Form(f"{_name}{_rounding}(fabs(small(X)))", FLOATS, _to)]
    FORMS += [Form(f"convert_{_to}N{each}(X)", INTEGERS, _to) for each in ("", "_sat")[: 1 + (_to in INTEGERS)]]


def _name(kind, width):
    return kind if width == 1 else f"{kind}{width}"


def _pick(random, choices):
    return choices[random.integers(len(choices))]


def _operand(random, kind, width):
    at = f"(global const {kind} *)(in + {[*DTYPES].index(kind) * POOL}) + id + {random.integers(POOL - ITEMS - 16)}"
    return f"(*({at}))" if width == 1 else f"vload{width}(0, {at})"


def _expression(random, form, kind, width, depth):
    signed = SIGNED[np.dtype(DTYPES[kind]).itemsize.bit_length() - 1]
    words = {"T": _name(kind, width), "I": _name(signed, width), "U": _name(f"u{signed}", width), "N": _name("", width)}
    words["S"] = _operand(random, kind, 1)
    for operand in "XYZ":
        nested = [each for each in _NESTED if kind in each.types]
        if nested and depth and random.integers(2):
            words[operand] = f"(({words['T']}){_expression(random, _pick(random, nested), kind, width, depth - 1)})"
        else:
            words[operand] = _operand(random, kind, width)
    text = re.sub(r"[A-Z]", lambda word: words[word[0]], form.text)
    return f"({text})".replace("spare", f"spare{width}")


def case_of(random, form):
    kind, width = _pick(random, form.types), _pick(random, form.widths)
    signed = SIGNED[np.dtype(DTYPES[kind]).itemsize.bit_length() - 1]
    names = {"T": kind, "I": signed, "U": f"u{signed}", "B": signed if width > 1 else "int"}
    result = form.result.removesuffix("1")
    text = _expression(random, form, kind, width, 1)
    return Case(text, names.get(result, result), 1 if form.result.endswith("1") else width, form.tolerance)


def program(cases):
    lines = [
        "#pragma OPENCL EXTENSION cl_khr_fp64 : enable",
        "#pragma OPENCL FP_CONTRACT OFF",
        *(
            f"__attribute__((overloadable)) {name} small({name} x) {{ return fabs(x) < 20 ? x : ({name})1.5f; }}"
            for name in (_name(kind, width) for kind in FLOATS for width in (1, *_VECTORS))
        ),
        "kernel void k(global uchar *out, global const ulong *in) {",
        "size_t id = get_global_id(0); ushort room[32]; private half *halves = (private half *)room;",
        *(f"{_name('float', width)} spare{width};" for width in (1, *_VECTORS)),
    ]
    for at, (text, kind, width, _) in enumerate(cases):
        place = f"(global {kind} *)(out + ({at * ITEMS} + id) * {SLOT})"
        lines.append(f"*{place} = {text};" if width == 1 else f"vstore{width}({text}, 0, {place});")
    return "\n".join([*lines, "}\n"])


def inputs(random):
    """For each type, its edges among ordinary numbers."""
    pools = []
    for dtype in map(np.dtype, DTYPES.values()):
        if dtype.kind == "f":
            edges = [
                0.0,
                -0.0,
                np.inf,
                -np.inf,
                np.nan,
                0.5,
                -0.5,
                1,
                -1,
                2.5,
                -3.5,
                127.5,
                255.5,
                65520,
                2**31,
                -(2**31),
                2**32,
                2**63,
                2**64,
                1e-40,
                3e-8,
            ]
            ordinary = random.standard_normal(POOL) * 10.0 ** random.choice([-3, 0, 0, 0, 1, 1, 2, 5, 12], POOL)
        else:
            least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
            edges = [0, 1, 2, least, least + 1, most, most - 1, most // 2, most // 2 + 1]
            ordinary = random.integers(least, most, POOL, dtype) >> random.choice(
                [0, 0, 4 * dtype.itemsize], POOL
            ).astype(dtype)
        pool = np.where(random.random(POOL) < 0.3, random.choice(np.array(edges, dtype), POOL), ordinary.astype(dtype))
        pools.append(pool.tobytes().ljust(8 * POOL, b"\0"))
    return np.frombuffer(b"".join(pools), np.uint8)
