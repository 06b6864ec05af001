"""The library against the values that Metal's specification gives. There is no compiler of Apple's to compare with."""

import math
import operator

import numpy as np
import pytest
from metal_kernels import CLANGS, HEAD, build, needs_clang, run

from consistency_lint.kernels.metal import build as lowering

pytestmark = needs_clang
NAN, INF = math.nan, math.inf

# I, U and F give a number that the optimiser cannot see.
HELPERS = """
#define I(x) (one * (x))
#define U(x) (uint(one) * (x))
#define F(x) (float(one) * (x))
constant float4 table[2] = {float4(1, 2, 3, 4), {5, 6, 7, 8}};
struct Mixed { char c; float3 v; packed_half3 p; half2 h; };
template <typename T> void put(device float *out, T value) { *out = value; }
template <typename T, int N> void put(device float *out, vec<T, N> v) { for (int i = 0; i < N; i++) out[i] = v[i]; }
"""
VALUES = {
    # Sizes and alignments
    "int4(sizeof(float3), alignof(float3), sizeof(half3), sizeof(uchar3))": [16, 16, 8, 4],
    "int4(sizeof(packed_float3), alignof(packed_float3), sizeof(packed_char4), alignof(packed_char4))": [12, 4, 4, 1],
    "int4(sizeof(float3x3), sizeof(half4x3), sizeof(float2x4), alignof(half2x2))": [48, 32, 32, 4],
    "int4(sizeof(long), sizeof(size_t), sizeof(bfloat), sizeof(bool3))": [8, 8, 2, 4],
    "int4(offsetof(Mixed, v), offsetof(Mixed, p), offsetof(Mixed, h), sizeof(Mixed))": [16, 32, 40, 48],
    # Literals and scalars
    "int4(sizeof(1.0), sizeof(1.0h), sizeof(1.5bf), sizeof(1e3H))": [4, 2, 2, 2],
    "F(16777216) + 1.0 - 16777216.0": 0,
    "float2(half(I(2048)) + 1.0h, half(I(2048)) + 1.0f)": [2048, 2049],
    "bfloat(F(256)) + 1.0bf + 1.0bf": 256,
    "int2(char(I(200)), uchar(I(-1)))": [-56, 255],
    "float3(int(F(-2.9)), half(F(2049)), half(F(2051)))": [-2, 2048, 2052],
    "I(2147483647) + 1 < 0": 1,
    # Shifts
    "int4(U(1) << I(33), I(-8) >> I(34), uchar(I(1)) << I(9), 1ul << I(65))": [2, -2, 512, 2],
    "U(64) >> 33": 32,
    "uchar2(1, 129) << I(9)": [2, 2],
    "char2(I(-128), 64) >> char2(1, 10)": [-64, 16],
    # Constructors and conversions
    "float4(float2(F(1), 2), 3, 4.0h)": [1, 2, 3, 4],
    "int4(I(7))": [7, 7, 7, 7],
    "int3(float3(F(-1.9), 1.9, 0.5))": [-1, 1, 0],
    "float4(bool4(int4(I(0), 2, -1, 256)))": [0, 1, 1, 1],
    "float3(packed_float3(F(1), 2, 3)) + packed_float3(1)": [2, 3, 4],
    "table[I(1)] - table[0].wzyx": [1, 3, 5, 7],
    "float2(static_cast<bfloat>(half(F(257))), half2(bfloat2(F(3))).x)": [256, 3],
    "as_type<uchar4>(U(0x04030201))": [1, 2, 3, 4],
    "as_type<half2>(U(0xc0003c00))": [1, -2],
    "as_type<ushort2>(F(1))": [0, 0x3F80],
    "as_type<bfloat>(ushort(I(0x4040)))": 3,
    # Operators
    "uchar2(I(1), 200) - 2": [255, 198],
    "(uchar2(I(200), 16) * 2) / 2": [72, 16],
    "half2(F(2048), 1) + 1.0f": [2048, 2],
    "10 - int2(I(1), 2) % 2": [9, 10],
    "int3(I(1), 2, 3) >= 2": [0, 1, 1],
    "!bool2(I(1), 0) || bool2(false)": [0, 1],
    "~ushort2(I(0), 1)": [65535, 65534],
    # Swizzles
    "int4(I(1), 2, 3, 4).zzx": [3, 3, 1],
    "int4(I(1), 2, 3, 4).abgr.yx": [3, 4],
    "({ int4 v = I(0); v.wx = int2(1, 2); v.yw += 5; v.b = 7; v[I(1)]++; v; })": [2, 6, 7, 6],
    "({ int4 v = int4(I(1), 2, 3, 4); v.xy = v.yx; v; })": [2, 1, 3, 4],
    # Matrices are of columns
    "float2x2(F(3))[1]": [0, 3],
    "float2x3(F(1), 2, 3, 4, 5, 6) * float2(1, 10)": [41, 52, 63],
    "float3(1, 10, 100) * float2x3(F(1), 2, 3, 4, 5, 6)": [321, 654],
    "(float2x2(F(1), 2, 3, 4) * float2x2(float2(0, 1), float2(1, 1)))[1]": [4, 6],
    "transpose(float2x3(F(1), 2, 3, 4, 5, 6))[2]": [3, 6],
    "(float2x2(half2x2(F(1), 2, 3, 4)) * 2 - float2x2(1))[1]": [6, 7],
    "determinant(float3x3(F(2), 0, 1, 1, 3, 2, 1, 1, 4))": 18,
    # Common, relational and geometric functions
    "select(int2(I(1), 2), int2(3, 4), bool2(true, false))": [3, 2],
    "int4(any(bool2(I(0), 1)), all(bool2(I(0), 1)), all(bool3(I(1))), any(bool4(I(0))))": [1, 0, 1, 0],
    "int4(isnan(F(NAN)), isinf(F(-INFINITY)), signbit(F(-0.0)), isnormal(half(F(1e-6))))": [1, 1, 1, 0],
    "float4(fmin(F(NAN), 1), fmax(2, F(NAN)), clamp(F(5), 0.0, 3.0), saturate(F(-1)))": [1, 2, 3, 0],
    "sign(float4(F(-3), 0, 2, NAN))": [-1, 0, 1, 0],
    "float4(mix(F(2), 4.0, 0.25), step(1.0, F(1)), step(1.0, F(0.5)), smoothstep(0.0, 2.0, F(1)))": [2.5, 1, 0, 0.5],
    "int3(median3(I(9), 1, 5), min3(I(9), 1, 5), max3(I(9), 1, 5))": [5, 1, 9],
    "float3(dot(float3(F(1), 2, 3), float3(4, 5, 6)), length(float2(F(3), 4)), distance(float2(F(1)), float2(4, 5)))": [32, 5, 5],
    "cross(float3(F(1), 2, 3), float3(4, 5, 6))": [-3, 6, -3],
    # Integers
    "int4(abs(I(-3)), absdiff(char(I(-128)), char(127)), hadd(I(-1), -2), rhadd(I(1), 2))": [3, 255, -2, 2],
    "int4(addsat(uchar(I(200)), uchar(100)), subsat(U(1), 2u), subsat(char(I(-100)), char(100)), madsat(short(I(300)), short(300), short(0)))": [255, 0, -128, 32767],
    "int4(clz(U(0)), clz(uchar(I(1))), ctz(ushort(I(0))), popcount(char(I(-1))))": [32, 7, 16, 8],
    "int4(extract_bits(U(0xabcd), 4, 8), extract_bits(I(0xf0), 4, 4), extract_bits(I(-1), 4, 0), insert_bits(U(0xffff), 0x15u, 4, 4))": [0xBC, -1, 0, 0xFF5F],
    "int4(reverse_bits(uchar(I(1))), rotate(uchar(I(0x81)), uchar(9)), rotate(U(5), 0u), mulhi(I(-2), 3))": [128, 3, 5, -1],
    "int2(mulhi(U(1) << 31, 6u), mad24(I(3), 4, 5))": [3, 17],
    # Reals
    "float4(round(F(2.5)), rint(F(2.5)), round(F(-0.5)), trunc(F(-1.7)))": [3, 2, -1, -1],
    "float4(floor(F(-0.5)), ceil(F(0.5)), fract(F(-0.25)), fract(F(-1e-10)) < 1)": [-1, 1, 0.75, 1],
    "float4(fmod(F(-7), 3.0), fdim(F(1), 3.0), copysign(F(2), -1.0), nextafter(half(F(1)), 2.0h))": [-1, 0, -2, 1 + 2**-10],
    "fma(F(4097), 4097.0, -16785408.0)": 1,
    "float4(exp2(F(-20)), pow(F(2), 10), pow(F(-2), 3.0), ldexp(F(3), -4))": [2**-20, 1024, -8, 3 / 16],
    "({ int e; float whole; float m = frexp(F(12), e), part = modf(F(-2.5), whole); float4(m, e, part, whole); })": [0.75, 4, -0.5, -2],
    "float3(ilogb(F(0.3)), fast::rsqrt(F(16)), precise::sqrt(half(F(9))))": [-2, 0.25, 3],
    "float4(numeric_limits<half>::max(), numeric_limits<char>::min(), numeric_limits<float>::lowest() == -FLT_MAX, numeric_limits<bfloat>::epsilon())": [65504, -128, 1, 2**-7],
    # Packing
    "unpack_unorm4x8_to_float(U(0xff000000))": [0, 0, 0, 1],
    "unpack_snorm4x8_to_half(U(0x007f8180))": [-1, -1, 1, 0],
    "as_type<uchar4>(pack_float_to_unorm4x8(float4(F(2), -1, 0.5, 0.2)))": [255, 0, 128, 51],
    "as_type<short2>(pack_float_to_snorm2x16(float2(F(-2), 0.25)))": [-32767, 8192],
    "unpack_unorm10a2_to_float(pack_float_to_unorm10a2(float4(F(1), 0, 1, 1)))": [1, 0, 1, 1],
}  # fmt: skip
FUNCTIONS = "exp exp2 log log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh atanh sqrt".split()
CLOSE = {f"{name}(F(0.625))": getattr(math, name)(0.625) for name in FUNCTIONS} | {
    "float4(acosh(F(2)), atan2(F(1), -2.0), exp10(F(2)), powr(F(9), 1.5))": [math.acosh(2), math.atan2(1, -2), 100, 27],
    "float3(sinpi(F(2.25)), cospi(F(1)), tanpi(F(0.25)))": [0.5**0.5, -1, 1],
    "normalize(float2(F(3), 4)) * M_PI_F": [0.6 * math.pi, 0.8 * math.pi],
}

# In a threadgroup of 64, where `v` is the thread's index, and `lane` its place in its SIMD group.
V = np.arange(64)
LANE, FIRST = V % 32, V // 32 * 32
TOGETHER = {
    "simd_sum(v)": 496 + 32 * FIRST,
    "simd_max(-float(v))": -FIRST,
    "simd_min(short2(v, -v)).y": -FIRST - 31,
    "simd_sum(half(lane < 3))": 3,
    "simd_or(1u << lane % 5) + simd_and(v) + simd_xor(v)": 31 + FIRST,
    "simd_product(lane < 3 ? 2 : 1)": 8,
    "simd_prefix_inclusive_sum(lane)": LANE * (LANE + 1) // 2,
    "simd_prefix_exclusive_sum(1.0)": LANE,
    "simd_prefix_exclusive_product(lane < 2 ? 3 : 1)": 3 ** np.minimum(LANE, 2),
    "simd_shuffle(char(-v), 31 - lane)": -(FIRST + 31 - LANE),
    "simd_broadcast(half2(0, v), 3).y": FIRST + 3,
    "simd_shuffle_xor(long(v) << 32, 5) >> 32": V ^ 5,
    "simd_shuffle_down(v, 2)": np.where(LANE < 30, V + 2, V),
    "simd_shuffle_up(v, 2)": np.where(LANE < 2, V, V - 2),
    "simd_shuffle_rotate_down(v, 2)": FIRST + (LANE + 2) % 32,
    "simd_shuffle_rotate_up(v, 2)": FIRST + (LANE - 2) % 32,
    "simd_shuffle_and_fill_down(v, -v, 2)": np.where(LANE < 30, V + 2, 30 - V),
    "simd_shuffle_and_fill_up(v, -v, 2, 8)": np.where(V % 8 < 2, -V - 6, V - 2),
    "ulong(simd_ballot(v % 32 < 3 || v == 36))": np.where(FIRST, 23, 7),
    "simd_any(v == 40) + 2 * simd_all(v < 40)": np.where(FIRST, 1, 2),
    "lane > 9 ? simd_sum(1) + 100 * simd_is_first() : 0": np.where(LANE > 9, 22 + 100 * (LANE == 10), 0),
    "lane > 9 ? simd_broadcast_first(v) : 0": np.where(LANE > 9, FIRST + 10, 0),
    "quad_sum(v)": V // 4 * 16 + 6,
    "quad_broadcast(v, 2)": V // 4 * 4 + 2,
    "quad_shuffle_down(v, 1)": np.where(V % 4 < 3, V + 1, V),
    "quad_prefix_exclusive_sum(2)": V % 4 * 2,
    "quad_all(v != 5)": V // 4 != 1,
}

ATOMICS = """
kernel void atomics(device atomic_int *out, uint v [[thread_position_in_grid]]) {
    device atomic_float *sum = (device atomic_float *)out + 6;
    threadgroup atomic_uint count;
    if (v == 0) atomic_store_explicit(&count, 0, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
    atomic_fetch_add_explicit(&count, 2, memory_order_relaxed);
    atomic_fetch_sub_explicit(out, v, memory_order_relaxed);
    atomic_fetch_max_explicit(out + 1, 40 - int(v), memory_order_relaxed);
    atomic_fetch_or_explicit(out + 2, 1 << v % 4, memory_order_relaxed);
    int seen = atomic_load_explicit(out + 3, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(out + 3, &seen, seen + 3, memory_order_relaxed, memory_order_relaxed)) {}
    atomic_fetch_add_explicit(sum, 0.5, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_device);
    if (v) return;
    atomic_exchange_explicit(out + 4, atomic_load_explicit(&count, memory_order_relaxed), memory_order_relaxed);
    atomic_store_explicit(out + 5, atomic_load_explicit(sum, memory_order_relaxed), memory_order_relaxed);
}
"""
INTEGERS = {"char": np.int8, "uchar": np.uint8, "short": np.int16, "ushort": np.uint16, "int": np.int32, "uint": np.uint32, "long": np.int64}  # fmt: skip
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "^": operator.xor, "<": operator.lt, "<<": operator.lshift, ">>": operator.rshift}  # fmt: skip


def operators_on(kind):
    lines = (f"out[{len(OPERATORS)} * i + {at}] = {kind}4(a[i] {each} b[i]);" for at, each in enumerate(OPERATORS))
    parameters = f"device {kind}4 *out, device const {kind}4 *a, device const packed_{kind}4 *b"
    return f"kernel void on_{kind}({parameters}, uint i [[thread_position_in_grid]]) {{ {' '.join(lines)} }}\n"


@pytest.fixture(scope="module", params=CLANGS)
def library(request, tmp_path_factory):
    values = "\n".join(f"put(out + {4 * at}, {each});" for at, each in enumerate(VALUES | CLOSE))
    together = "\n".join(f"out[{64 * at} + v] = {each};" for at, each in enumerate(TOGETHER))
    text = f"""{HEAD}{HELPERS}{ATOMICS}{"".join(map(operators_on, INTEGERS))}
kernel void values(device float *out, constant int &one) {{\n{values}\n}}
kernel void together(device int *out, uint index [[thread_index_in_threadgroup]]) {{
    const int v = index, lane = v % 32;\n{together}\n}}"""
    entries = "values", "together", "atomics", *(f"on_{kind}" for kind in INTEGERS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lowering, "clang_for", lambda *_: CLANGS[request.param])
        return build(tmp_path_factory.mktemp("library"), text, *entries)


def test_values(library):
    rows = run(library.kernel("values"), np.float32, 4 * len(VALUES | CLOSE), 1).reshape(-1, 4).tolist()
    expected = {text: np.ravel(value).tolist() for text, value in (VALUES | CLOSE).items()}
    found = {text: row[: len(expected[text])] for text, row in zip(expected, rows, strict=True)}
    assert found == expected | {text: pytest.approx(expected[text], rel=1e-6) for text in CLOSE}


def test_simd_groups_and_quads(library):
    rows = run(library.kernel("together"), np.int32, 64 * len(TOGETHER), block=(64, 1, 1)).reshape(-1, 64)
    assert [text for text, row in zip(TOGETHER, rows, strict=True) if (row != TOGETHER[text]).any()] == []


def test_atomics(library):
    found = run(library.kernel("atomics"), np.int32, 7, block=(64, 1, 1))[:6]
    assert found.tolist() == [-2016, 40, 15, 192, 128, 32]


@pytest.mark.parametrize("kind", INTEGERS)
def test_the_lanes_of_a_vector_wrap_in_their_own_type(library, kind):
    dtype = INTEGERS[kind]
    limits = np.iinfo(dtype)
    a, b = np.random.default_rng(1).integers(limits.min, limits.max, (2, 64, 4), dtype, endpoint=True)
    found = run(library.kernel(f"on_{kind}"), dtype, a.size * len(OPERATORS), a, b, block=(64, 1, 1))
    expected = [apply(a, b % limits.bits if each in ("<<", ">>") else b) for each, apply in OPERATORS.items()]
    assert found.tolist() == np.stack(expected, axis=1).ravel().tolist()
