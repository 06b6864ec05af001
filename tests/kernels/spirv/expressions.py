"""Generates GLSL's operators, conversions and built-ins over its types, with operands on which Vulkan defines them."""

from typing import NamedTuple

import numpy as np

THREADS, INPUTS = 16, 8
INTEGERS = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
SIGNED, WORDS = INTEGERS[:4], ["int32_t", "uint32_t"]
FLOATS = ["float16_t", "float32_t", "float64_t"]
NARROW, SINGLE, ANY = FLOATS[:2], FLOATS[1:2], INTEGERS + FLOATS
PRECISION = {"float16_t": 2**-7, "float32_t": 2e-5, "float64_t": 1e-6}  # Vulkan asks no more of doubles than of floats


class Form(NamedTuple):
    """In `text`, T is the type, S its scalar, and I a vector of as many ints. `a` to `c` are operands."""

    types: list[str]
    text: str
    result: str = "T"
    lengths: tuple[int, ...] = (1, 2, 3, 4)
    is_exact: bool = True


def forms(types, texts, **more):
    return [Form(types, each.strip(), **more) for each in texts.split(";")]


def sized(types, length, result, texts, **more):
    return forms(types, texts, lengths=(length,), result=result, **more)


SCALARS, VECTORS = {"lengths": (1,)}, {"lengths": (2, 3, 4)}
FAMILIES = {
    "integers": [
        *forms(INTEGERS, "a + b; a - b; a * b; -a; ~a; a & b; a | b; a ^ b"),
        *forms(INTEGERS, "a / (b & S(125) | S(2)); (a & S(127)) % (b & S(15) | S(1)); a / S(8)"),
        *forms(INTEGERS, "a << (b & S(BITS - 1)); a >> (b & S(BITS - 1)); a >> (I(b) & 7)"),
        *forms(INTEGERS, "min(a, b); max(a, b); clamp(a, min(b, c), max(b, c))"),
        *forms(SIGNED, "abs(a); sign(a); a / (b & S(61) | S(-128))"),
        *forms(INTEGERS[4:], "a / (b | S(1)); a % (b | S(1)); a % S(16)"),
    ],
    "bits": [
        *forms(WORDS, "bitfieldExtract(a, FIELD); bitfieldInsert(a, b, FIELD); bitfieldReverse(a)"),
        *forms(WORDS, "bitCount(a); findLSB(a); findMSB(a)", result="I"),
        *forms(["uint32_t"], "uaddCarry(a, b, spare) ^ spare; usubBorrow(a, b, spare) ^ spare"),
        *forms(["uint32_t"], "(umulExtended(a, b, spare, other), spare ^ other * 3)"),
        *forms(["int32_t"], "(imulExtended(a, b, spare, other), spare ^ other * 3)"),
        *sized(["uint8_t", "int8_t"], 4, "uint32_t", "pack32(a)"),
        *sized(["uint8_t", "int8_t"], 2, "uint16_t", "pack16(a)"),
        *sized(["uint16_t", "int16_t"], 2, "uint32_t", "pack32(a)"),
        *sized(["uint16_t"], 4, "uint64_t", "pack64(a)"),
        *sized(["uint32_t"], 2, "uint64_t", "packUint2x32(a)"),
        *sized(["uint64_t"], 1, "u32vec2", "unpackUint2x32(a)"),
        *sized(["int32_t"], 1, "i8vec4", "unpack8(a)"),
        *sized(["uint32_t"], 1, "u16vec2", "unpack16(a)"),
        *sized(["uint32_t"], 1, "f32vec2", "unpackHalf2x16(a & 0xBFFFBFFFu); unpackFloat2x16(a & 0xBFFFBFFFu)"),
        *sized(["uint32_t"], 1, "f32vec2", "unpackUnorm2x16(a); unpackSnorm2x16(a)", is_exact=False),
        *sized(["uint32_t"], 1, "f32vec4", "unpackUnorm4x8(a); unpackSnorm4x8(a)", is_exact=False),
        *sized(SINGLE, 2, "uint32_t", "packHalf2x16(a); packUnorm2x16(a / 4); packSnorm2x16(a / 4)"),
        *sized(
            SINGLE, 4, "uint32_t", "packUnorm4x8(a / 4); packSnorm4x8(T(abs(a.xyz), a.w) / 4)"
        ),  # Mesa 22 lets a sign spill
        *sized(["float16_t"], 2, "uint32_t", "packFloat2x16(a)"),
        *sized(["float64_t"], 1, "u32vec2", "unpackDouble2x32(a)"),
        *forms(SINGLE, "floatBitsToInt(a)", result="I"),
        *forms(["float16_t"], "float16BitsToInt16(a); float16BitsToUint16(a)", result="I"),
        *forms(SINGLE, "intBitsToFloat(floatBitsToInt(a) ^ 5)"),
    ],
    "comparisons": [
        *forms(ANY, "a < b; a <= b; a > b; a >= b", result="int32_t", **SCALARS),
        *forms(ANY, "a == b; a != b; a == a", result="int32_t"),
        *forms(ANY, "mix(a, b, lessThan(b, c))", **VECTORS),
        *forms(WORDS, "any(equal(a, b)); all(not(greaterThan(a, b)))", result="int32_t", **VECTORS),
        *forms(WORDS, "a > b && b < c; a > b || b < c; a > b ^^ b < c", result="int32_t", **SCALARS),
        *forms(WORDS, "(a > b) == (b < c); a > c ? a < b : b < c", result="int32_t", **SCALARS),
        *forms(
            SINGLE,
            "isnan(intBitsToFloat(I(a) << 22 | 0x7F000000)); isinf(intBitsToFloat(I(a) << 22 | 0x7F000000))",
            result="I",
        ),
    ],
    "conversions": [
        *(Form(INTEGERS, "a", each, (1,)) for each in INTEGERS),
        *(Form(INTEGERS, "a >> BITS - 8", each, (1,)) for each in FLOATS),
        *(Form(INTEGERS, "a", each, (1,), is_exact=False) for each in FLOATS[1:]),
        *(Form(FLOATS, "a * S(8)" if each in SIGNED else "abs(a) * S(16)", each, (1,)) for each in INTEGERS),
        *(Form(FLOATS, "a", each, (1,)) for each in FLOATS),
        *forms(ANY, "bool(a)", **SCALARS),
    ],
    "reals": [
        *forms(FLOATS, "a + b; a - b; a * b; -a; abs(a); sign(a); min(a, b); max(a, b)"),
        *forms(FLOATS, "floor(a); ceil(a); trunc(a); fract(a); step(a, b)"),
        *forms(FLOATS, "clamp(a, min(b, c), max(b, c)); mod(a, S(2)); modf(a, spare) + spare * S(2)"),
        *forms(NARROW, "roundEven(a)"),  # Mesa 22 rounds a double's ties wrongly
        *forms(SINGLE, "ldexp(a, I(b)); frexp(a, exponent) + T(exponent); round(a + S(0.03125))"),
        *forms(FLOATS, "a / POSITIVE; fma(a, b, c); mix(a, b, fract(c))", is_exact=False),
        *forms(FLOATS, "smoothstep(a, a + POSITIVE, c); sqrt(POSITIVE); inversesqrt(POSITIVE)", is_exact=False),
    ],
    "functions": [
        *forms(NARROW, "radians(a); degrees(a); exp(a); exp2(a); log(POSITIVE); log2(POSITIVE)", is_exact=False),
        *forms(NARROW, "pow(POSITIVE, a / S(4)); sin(a); cos(a); tan(a / S(8))", is_exact=False),
        *forms(SINGLE, "sinh(a); cosh(a); tanh(a); asinh(a); acosh(POSITIVE + 1); atanh(a / 9)", is_exact=False),
        *forms(SINGLE, "atan(a); atan(a + 0.01, b + 0.01)", is_exact=False),
        *forms(SINGLE, "32 + asin(a / 8); 32 + acos(a / 8)", is_exact=False),  # which Mesa gives to 3 digits
    ],
    "geometry": [
        *forms(FLOATS, "dot(a, b); length(a); distance(a, b)", result="S", is_exact=False),
        *forms(SINGLE, "normalize(POSITIVE); reflect(a, b); faceforward(a, b, c)", is_exact=False),
        *forms(SINGLE, "refract(normalize(POSITIVE), normalize(a + 0.01), 1.25)", is_exact=False, **VECTORS),
        *forms(SINGLE, "a.yx + b.xx; a * b[i % 2]", result="f32vec2", lengths=(2,)),
        *sized(SINGLE, 3, "T", "cross(a, b); mat3(a, b, c) * a; c * outerProduct(a, b)", is_exact=False),
        *sized(SINGLE, 3, "f32vec2", "(transpose(mat2x3(a, b)) * mat2x3(c, a) * 2)[i % 2]", is_exact=False),
        *sized(SINGLE, 3, "S", "determinant(mat3(a, b, c)); determinant(mat2(a, b.x))", is_exact=False),
        *sized(SINGLE, 4, "T", "inverse(mat4(a, b, c, a.wxyz) + mat4(40))[i % 4] * 40", is_exact=False),
    ],
}


def vector(scalar, length):
    letter = {"in": "i", "ui": "u", "fl": "f"}[scalar[:2]]
    return scalar if length == 1 else f"{letter}{bits_of(scalar)}vec{length}"


def bits_of(scalar):
    return int(scalar.removesuffix("_t").lstrip("uintfloa"))


def scalar_and_length(type):
    if "vec" not in type:
        return type, 1
    bits, length = type[1:].split("vec")
    return f"{ {'i': 'int', 'u': 'uint', 'f': 'float'}[type[0]] }{bits}_t".strip(), int(length)


def inputs(rng):
    """64 bits each, of which many are at the edge of some type, or equal to a neighbour."""
    edges = [0, 1, 2, 2**64 - 1, 2**64 - 2, *(2**bits - less for bits in (7, 8, 15, 16, 31, 32, 63) for less in (0, 1))]
    values = [rng.choice(edges) if rng.random() < 0.4 else rng.getrandbits(64) for _ in range(THREADS * INPUTS)]
    return np.array(values, np.uint64)


def operand(rng, scalar, length, is_constant):
    """A float is a multiple of 1/16 from -8 to 8. A constant goes through a variable, so that glslang does not fold it."""

    def component():
        bits = (
            f"(zero + {rng.choice([0, 1, 2, 2**64 - 1, rng.getrandbits(64)])}ul)"
            if is_constant
            else f"v{rng.randrange(INPUTS)}"
        )
        return f"{scalar}(float(int8_t({bits})) / 16)" if scalar in FLOATS else f"{scalar}({bits})"

    return f"{vector(scalar, length)}({', '.join(component() for _ in range(length))})"


class Result(NamedTuple):
    text: str
    precision: float | None  # None for an integer


def program(rng, family, share):
    """The body of `main`, and what each of an invocation's results is."""
    lines = ["uint64_t zero = 0;", *(f"uint64_t v{at} = wide[i * {INPUTS} + {at}];" for at in range(INPUTS))]
    results = []
    for form in FAMILIES[family]:
        for scalar in rng.sample(form.types, max(1, round(share * len(form.types)))):
            length, constants = rng.choice(form.lengths), rng.choice(["", "", "", "a", "b", "abc"])
            macros = {"T": vector(scalar, length), "S": scalar, "I": vector("int32_t", length), "BITS": bits_of(scalar)}
            macros |= {"POSITIVE": "(abs(b) + S(0.25))", "FIELD": "int(v0 & 15), int(v1 % 17)"}
            type = macros.get(form.result, form.result)
            lines += [f"#define {name} {value}" for name, value in macros.items()]
            operands = ", ".join(f"{each} = {operand(rng, scalar, length, each in constants)}" for each in "abc")
            text = form.text
            lines.append(f"{{ T {operands}, spare, other; I exponent; {type} r = {type}({text});")
            own, count = scalar_and_length(type)
            for at in range(count):
                part = f"r[{at}]" if count > 1 else "r"
                stored = f"doubleBitsToUint64(double({part}))" if own in FLOATS else f"uint64_t({part})"
                lines.append(f"results[{len(results) * THREADS} + i] = {stored};")
                precision = 0 if form.is_exact else max(PRECISION.get(each, 0) for each in (own, scalar))
                results.append(Result(f"{type}({text}) of {macros['T']}", precision if own in FLOATS else None))
            lines += ["}", *(f"#undef {name}" for name in macros)]
    return "\n".join(lines), results
