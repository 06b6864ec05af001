"""The prelude against the values that HIP's manual and AMD's instruction sets give. No AMD compiler is at hand."""

import math

import numpy as np
import pytest
from clang_kernels import HIP, build, refusal, run

HEADERS = (
    f"{HIP}#include <hip/hip_fp16.h>\n#include <hip/hip_bf16.h>\n#include <hip/hip_bfloat16.h>\n#include <limits>\n"
)
# `v` hides a value from the optimiser, so that the interpreter works out the result.
HIDDEN = "template <class T> __device__ T v(T value) { volatile T copy = value; return copy; }\n"
HALVES = (
    "typedef _Float16 h2 __attribute__((ext_vector_type(2))); typedef short s2 __attribute__((ext_vector_type(2)));\n"
)

EXACT = {
    "__builtin_amdgcn_sdot4(v(0x80ff0102), 0x7f020304, 10, false)": -128 * 127 - 2 + 3 + 8 + 10,
    "__builtin_amdgcn_udot4(v(0x80ff0102), 0xff020304, 10, false)": 128 * 255 + 510 + 3 + 8 + 10,
    "__builtin_amdgcn_sudot4(true, v(0xff), false, 0xfe, 1, false)": -253,
    "__builtin_amdgcn_sudot4(false, v(0xff), true, 0xfe, 1, false)": -509,
    "__builtin_amdgcn_sdot4(v(0x7f), 0x7f, 0x7fffffff, true)": 2**31 - 1,
    "__builtin_amdgcn_sdot4(v(0x80), 0x7f, -0x7fffffff, true)": -(2**31),
    "__builtin_amdgcn_udot4(v(2), 2, 0xffffffff, true)": 2**32 - 1,
    "__builtin_amdgcn_sdot8(v(0x8000001f), 0x70000023, 1, false)": -56 + 2 - 3 + 1,
    "__builtin_amdgcn_udot8(v(0x8000001f), 0x70000023, 1, false)": 56 + 2 + 45 + 1,
    "__builtin_amdgcn_sdot2((s2{v<short>(-3), 4}), (s2{5, 6}), 1, false)": 10,
    "__builtin_amdgcn_fdot2(h2{v<_Float16>(1.5), 2}, h2{4, -0.5}, 0.25f, false)": 5.25,
    "amd_mixed_dot(make_char4(v(1), -2, 3, 4), make_char4(1, 1, 1, 2), 5, false)": 15,
    "__builtin_amdgcn_perm(v(0x77665544), 0x33221100, 0x07040300)": 0x77443300,
    "__builtin_amdgcn_perm(0x80000000, 0x00008000, v(0x0b0a0908))": 0xFF0000FF,
    "__builtin_amdgcn_perm(0x00008000, 0x80000000, v(0x0b0a0908))": 0x00FFFF00,
    "__builtin_amdgcn_perm(1, 2, v(0x0c0dff0c))": 0x00FFFF00,
    "__builtin_amdgcn_ubfe(v(0xabcd), 4, 8)": 0xBC,
    "__builtin_amdgcn_ubfe(v(0xabcd), 4, 32)": 0,
    "(int)__builtin_amdgcn_sbfe(v(0xabcd), 4, 8)": 0xBC - 256,
    "__builtin_amdgcn_alignbit(v(0x11223344), 0x55667788, 40)": 0x44556677,
    "__builtin_amdgcn_alignbyte(v(0x11223344), 0x55667788, 3)": 0x22334455,
    "__builtin_amdgcn_fmed3f(v(9.f), -1.f, 4.f)": 4,
    "(float)__builtin_amdgcn_cvt_pkrtz(1.f, v(2051.f)).y": 2050,
    "__byte_perm(v(0x33221180), 0x77665544, 0x7418)": 0x77441180,
    "__funnelshift_l(v(0x80000000), 1, 33)": 3,
    "__popcll(v(~0ull)) + __clz(v(0)) + __ffs(v(8)) + __ffsll(v(1ll << 40))": 64 + 32 + 4 + 41,
    "__brev(v(3))": 0xC0000000,
    "__mulhi(v(-2), 3)": -1,
    "__umulhi(v(-2), 3)": 2,
    "__mul24(v(0x1ffffff), 3)": -3,
    "__sad(v(-2), 3, 1)": 6,
    "__float2int_rn(v(2.5f)) + 10 * __float2int_ru(v(2.1f)) + 100 * __float2int_rd(v(-2.1f))": 2 + 30 - 300,
    "__float2int_rz(v(1e20f))": 2**31 - 1,
    "__int2float_rz(v(0x1000003))": 0x1000002,
    "roundf(v(-2.5f)) + 10 * rintf(v(2.5f))": 17,
    "min(v(-1), 2u) + max(v(NAN), 3.f)": 5,
    "ldexpf(v(1.5f), v(-149)) > 0 ? ldexpf(v(3.f), 4) : 0": 48,
    "powf(v(2.f), -127) == exp2f(v(-127.f)) ? powf(v(-2.f), 3) : 0": -8,
    "fmodf(v(-7.5f), 2)": -1.5,
    "__half_as_ushort(__float2half(v(65520.f)))": 0x7C00,
    "__half2float(__ushort_as_half(v(1)))": 2**-24,
    "__half2float(__hadd(__float2half(v(2048.f)), __float2half(1)))": 2048,
    "__high2float(__hfma2(__floats2half2_rn(1, v(3.f)), __float2half2_rn(2), __halves2half2(0, 0.5f)))": 6.5,
    "__half22float2(__lowhigh2highlow(make_half2(v(1.f), 2))).x": 2,
    "__half_raw(__half(v(1.f))).x": 0x3C00,
    "__bfloat16_as_ushort(__float2bfloat16(v(1.01171875f)))": 0x3F82,
    "__bfloat162float(__hmul(__float2bfloat16(v(3.f)), __float2bfloat16(0.5f)))": 1.5,
    "hip_bfloat16(v(-2.f)).data": 0xC000,
    "(2 * make_float4(v(1.f), 2, 3, 4) + float4(1) / 4).z": 6.25,
    "(make_int2(v(5), 6) % 4 << 1).y": 4,
    "sizeof(float3) + 100 * alignof(float4) + 10000 * alignof(__half2)": 41612,
    "std::numeric_limits<int8_t>::min() + std::numeric_limits<uint16_t>::max()": 65535 - 128,
    "std::is_same_v<int64_t, long>": 1,
}
ROUNDED = {
    f"{name}f(v({x}f))": getattr(math, name)(x)
    for name in "exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh erf sqrt".split()
    for x in (0.0009765625, 0.75)
} | {"expf(v(80.5f))": math.exp(80.5), "atan2f(v(-3.f), -1)": math.atan2(-3, -1), "rsqrtf(v(2.f))": 2**-0.5}

# Each lane's `x` is 100 more than its number.
ACROSS_LANES = {
    "warpSize": lambda lane, width: width,
    "__shfl(x, 70)": lambda lane, width: 106,
    "__shfl(x, 9, 8)": lambda lane, width: 100 + lane // 8 * 8 + 1,
    "__shfl_down(x, 3)": lambda lane, width: 100 + (lane + 3 if lane + 3 < width else lane),
    "__shfl_down_sync(~0ull, x, 3, 16)": lambda lane, width: 100 + (lane + 3 if lane % 16 < 13 else lane),
    "__shfl_up(x, 2, 16)": lambda lane, width: 100 + (lane - 2 if lane % 16 > 1 else lane),
    "__shfl_xor(x, 32)": lambda lane, width: 100 + (lane ^ 32 if width == 64 else lane),
    "__shfl_xor(x, 8, 8)": lambda lane, width: 100 + (lane & ~8),
    "__shfl_xor(x * 1e10, 1) / 1e10": lambda lane, width: 100 + (lane ^ 1),
    "__half2float(__shfl_xor(__float2half(x), 1))": lambda lane, width: 100 + (lane ^ 1),
    "__popcll(__ballot(x % 2))": lambda lane, width: width // 2,
    "__ballot(x == 140) >> 40": lambda lane, width: width == 64,
    "__any(x == 133) + 2 * __all(x < 132)": lambda lane, width: 1 if width == 64 else 2,
    "x % 4 == 3 ? __builtin_amdgcn_readfirstlane(x) : 0": lambda lane, width: 103 * (lane % 4 == 3),
    "__builtin_amdgcn_readlane(x, 5)": lambda lane, width: 105,
    "__builtin_amdgcn_ds_bpermute(4 * (x - 99), x)": lambda lane, width: 100 + (lane + 1) % width,
    "__builtin_amdgcn_ds_swizzle(x, 0x401f)": lambda lane, width: 100 + (lane ^ 16),
    "__builtin_amdgcn_ds_swizzle(x, 0x0078)": lambda lane, width: 100 + (lane & ~7 | 3),
    "__builtin_amdgcn_ds_swizzle(x, 0x801b)": lambda lane, width: 100 + (lane ^ 3),
    "__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))": lambda lane, width: lane,
    "__syncthreads_count(x < 110) + __syncthreads_and(x > 100)": lambda lane, width: 10,
}


def kernel_of(project, expressions):
    lines = (f"out[{at} * blockDim.x + threadIdx.x] = {each};" for at, each in enumerate(expressions))
    body = "\n".join(["const int x = 100 + threadIdx.x;", *lines])
    return build(project, "a.hip", f"{HEADERS}{HIDDEN}{HALVES}__global__ void k(double *out) {{\n{body}\n}}").kernel(
        "k"
    )


def test_values(project):
    expressions = [*EXACT, *ROUNDED]
    found = dict(zip(expressions, run(kernel_of(project, expressions), 8 * len(expressions)).view(float), strict=True))
    assert {each: found[each] for each in EXACT} == EXACT
    assert {each: found[each] for each in ROUNDED} == pytest.approx(ROUNDED, rel=4e-7)


def test_lanes_at_both_widths(project):
    kernel = kernel_of(project, ACROSS_LANES)
    for width in (32, 64):
        rows = run(kernel, 8 * width * len(ACROSS_LANES), threads=width, lanes=width).view(float).reshape(-1, width)
        expected = {text: [value(lane, width) for lane in range(width)] for text, value in ACROSS_LANES.items()}
        assert dict(zip(ACROSS_LANES, rows.tolist(), strict=True)) == expected


def test_atomics_and_dynamic_shared_memory(project):
    text = """__global__ void k(float *out) {
        HIP_DYNAMIC_SHARED(int, counts)
        if (hipThreadIdx_x < 3) counts[threadIdx.x] = 0;
        __syncthreads();
        atomicAdd(counts, 2), atomicMax(counts + 1, threadIdx.x), atomicCAS(counts + 2, 0, 7);
        atomicAdd(out + 3, 0.5f), atomicAdd((__half *)(out + 4), __half(1));
        __syncthreads();
        if (threadIdx.x < 3) out[threadIdx.x] = counts[threadIdx.x];
    }"""
    out = run(build(project, "a.hip", HEADERS + text).kernel("k"), 20, threads=8, shared=12)
    assert [*out[:16].view(np.float32), out[16:].view(np.float16)[0]] == [16, 7, 7, 4, 8]


def test_only_a_kernel_that_reaches_what_is_not_modelled_is_refused(project):
    bodies = {
        "MFMA": "auto c = __builtin_amdgcn_mfma_f32_4x4x1f32(1.f, 2.f, f4{}, 0, 0, 0); *out = c[1];",
        "WMMA": "auto c = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, f4{}, true, f4{}, f4{}, false); *out = c[1];",
        "DPP": "*out += __builtin_amdgcn_mov_dpp(1, 0x111, 15, 15, false);",
        "assembly": 'asm volatile("v_mov_b32 %0, 1" : "=v"(*out));',
        "AMD": '__asm__("s_waitcnt 0\\n" "v_mov_b32 %0, 1" : "=v"(*out));',
        "s_memtime": "*out = __builtin_amdgcn_s_memtime();",
        "doubles": "*out = exp((double)*out);",
    }
    text = HIP + "typedef float f4 __attribute__((ext_vector_type(4)));\n"
    text += "".join(f"__global__ void {name}(float *out) {{ {body} }}\n" for name, body in bodies.items())
    text += f"""__global__ void k(float *out) {{
        if (sizeof(int) == 1) {{ {bodies["MFMA"]} }}
        asm volatile("s_waitcnt lgkmcnt(0)" ::: "memory");
        asm volatile("" : "+v"(*out));
        *out = 3;
    }}"""
    built = build(project, "a.hip", text, [*bodies, "k"])
    assert run(built.kernel("k"), 4).view(np.float32) == 3
    for name in bodies:
        assert name in refusal(built, name) and "is not supported" in refusal(built, name)
