"""Quantisers with no config, right and wrong. Each test runs all of its variants as one project."""

import pytest
from clang_kernels import require_clang

HEAD = """#include <cuda_fp16.h>
#include <stdint.h>
struct block_q4_0 { __half d; uint8_t qs[16]; };
struct block_q4_1 { __half d, m; uint8_t qs[16]; };
struct block_q5_0 { __half d; uint8_t qh[4]; uint8_t qs[16]; };
struct block_q8_0 { __half d; int8_t qs[32]; };
struct block_q8_1 { __half d, s; int8_t qs[32]; };
struct block_q8_K { float d; int8_t qs[256]; int16_t bsums[16]; };
"""
Q4_0 = """extern "C" __global__ void quantize_row_q4_0(const float* src, block_q4_0* dst, int nb) {
    int b = blockIdx.x * blockDim.x + threadIdx.x;
    if (b >= nb) return;
    const float* v = src + 32 * b;
    float amax = 0, top = 0;
    for (int j = 0; j < 32; j++) if (fabsf(v[j]) > amax) { amax = fabsf(v[j]); top = v[j]; }
    float d = top / -8, id = d ? 1 / d : 0;
    dst[b].d = __float2half(d);
    for (int j = 0; j < 16; j++) {
        int low = min(15, (int)(v[j] * id + 8.5f)), high = min(15, (int)(v[j + 16] * id + 8.5f));
        dst[b].qs[j] = low | high << 4;
    }
}"""
Q4_1 = """extern "C" __global__ void quant_q4_1(block_q4_1* y, const __half* x, unsigned count) {
    int b = blockIdx.x * blockDim.x + threadIdx.x;
    if (32 * b >= count) return;
    float v[32], least = 1e30f, most = -1e30f;
    for (int j = 0; j < 32; j++) { v[j] = __half2float(x[32 * b + j]); least = fminf(least, v[j]); most = fmaxf(most, v[j]); }
    float d = (most - least) / 15, id = d ? 1 / d : 0;
    y[b].d = __float2half(d); y[b].m = __float2half(least);
    for (int j = 0; j < 16; j++) y[b].qs[j] = min(15, (int)((v[j] - least) * id + 0.5f)) | min(15, (int)((v[j + 16] - least) * id + 0.5f)) << 4;
}"""
Q8_1 = """extern "C" __global__ void quantize_q8_1(const float* x, block_q8_1* y, int ncols, int nrows) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= ncols) return;
    int i = blockIdx.y * ncols + col;
    float v = x[i], amax = fabsf(v);
    for (int s = 16; s; s /= 2) amax = fmaxf(amax, __shfl_xor_sync(~0u, amax, s));
    float d = amax / 127;
    int q = amax == 0 ? 0 : (int)roundf(v / d);
    float sum = v;
    for (int t = 16; t; t /= 2) sum += __shfl_xor_sync(~0u, sum, t);
    y[i / 32].qs[i % 32] = q;
    if (i % 32 == 0) { y[i / 32].d = __float2half(d); y[i / 32].s = __float2half(sum); }
}"""
Q8_K = """extern "C" __global__ void quantizeQ8K(const float* a, block_q8_K* b) {
    __shared__ float tops[8];
    float v = a[blockIdx.x * 256 + threadIdx.x], amax = fabsf(v);
    for (int s = 16; s; s /= 2) amax = fmaxf(amax, __shfl_xor_sync(~0u, amax, s));
    if (threadIdx.x % 32 == 0) tops[threadIdx.x / 32] = amax;
    __syncthreads();
    amax = 0;
    for (int w = 0; w < 8; w++) amax = fmaxf(amax, tops[w]);
    int q = amax ? max(-127, min(127, __float2int_rn(127 * v / amax))) : 0, sum = q;
    for (int t = 8; t; t /= 2) sum += __shfl_xor_sync(~0u, sum, t);
    b[blockIdx.x].qs[threadIdx.x] = q;
    if (threadIdx.x % 16 == 0) b[blockIdx.x].bsums[threadIdx.x / 16] = sum;
    if (threadIdx.x == 0) b[blockIdx.x].d = amax / 127;
}"""
Q8_0 = """__global__ void quantize_q8_0(const float* in, block_q8_0* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float v = in[i], amax = fabsf(v);
    for (int s = 16; s; s /= 2) amax = fmaxf(amax, __shfl_xor_sync(~0u, amax, s));
    float id = amax ? 127 / amax : 0;
    out[i / 32].qs[i % 32] = __float2int_rn(v * id);
    if (i % 32 == 0) out[i / 32].d = __float2half(amax / 127);
}
void run(const float* in, block_q8_0* out, int n) { quantize_q8_0<<<(n + 127) / 128, 128>>>(in, out, n); }"""
APART = """extern "C" __global__ void quantize_q8_0(const float* x, float* scales, int8_t* q, int n) {
    int i = blockIdx.x * 32 + threadIdx.x;
    float amax = fabsf(x[i]);
    for (int s = 16; s; s /= 2) amax = fmaxf(amax, __shfl_xor_sync(~0u, amax, s));
    q[i] = amax ? rintf(x[i] * 127 / amax) : 0;
    if (threadIdx.x == 0) scales[blockIdx.x] = amax / 127;
}"""
BY_TOKEN = """extern "C" __global__ void per_token_quant_int8(int8_t* out, float* scales, const __half* input, int hidden_size) {
    const __half* row = input + blockIdx.x * hidden_size;
    float amax = 0;
    for (int i = threadIdx.x; i < hidden_size; i += 32) amax = fmaxf(amax, fabsf(row[i]));
    for (int s = 16; s; s /= 2) amax = fmaxf(amax, __shfl_xor_sync(~0u, amax, s));
    for (int i = threadIdx.x; i < hidden_size; i += 32) out[blockIdx.x * hidden_size + i] = amax ? rintf(127 * float(row[i]) / amax) : 0;
    if (threadIdx.x == 0) scales[blockIdx.x] = amax / 127;
}
void run(int8_t* out, float* scales, const __half* input, int num_tokens, int hidden_size) {
    per_token_quant_int8<<<num_tokens, 32>>>(out, scales, input, hidden_size);
}"""
FP8 = """#include <cuda_fp8.h>
extern "C" __global__ void __launch_bounds__(32) quantize_fp8(const float* x, __nv_fp8_e4m3* q, float* scale, int num_groups) {
    float amax = 1e-10f;
    for (int i = threadIdx.x; i < 128; i += 32) amax = fmaxf(amax, fabsf(x[blockIdx.x * 128 + i]));
    for (int s = 16; s; s /= 2) amax = fmaxf(amax, __shfl_xor_sync(~0u, amax, s));
    for (int i = threadIdx.x; i < 128; i += 32) q[blockIdx.x * 128 + i] = __nv_fp8_e4m3(x[blockIdx.x * 128 + i] * 448 / amax);
    if (threadIdx.x == 0) scale[blockIdx.x] = amax / 448;
}"""
METAL = """#include <metal_stdlib>
using namespace metal;
struct block_q8_0 { half d; int8_t qs[32]; };
kernel void quantize_q8_0(device const float* src [[buffer(0)]], device block_q8_0* dst [[buffer(1)]], constant uint& n_elements [[buffer(2)]],
                          uint i [[thread_position_in_grid]], uint lane [[thread_index_in_simdgroup]]) {
    if (i >= n_elements) return;
    float d = simd_max(fabs(src[i])) / 127;
    dst[i / 32].qs[lane] = d == 0 ? 0 : round(src[i] / d);
    if (lane == 0) dst[i / 32].d = d;
}"""
OPENCL = """__kernel void quantize_q8_0(__global const float* x, __global uchar* y, int num_blocks) {
    int b = get_global_id(0);
    if (b >= num_blocks) return;
    float amax = 0;
    for (int j = 0; j < 32; j++) amax = fmax(amax, fabs(x[32 * b + j]));
    vstore_half(amax / 127, 0, (__global half*)(y + 34 * b));
    for (int j = 0; j < 32; j++) y[34 * b + 2 + j] = (char)(amax > 0 ? round(x[32 * b + j] * 127 / amax) : 0);
}"""
GLSL = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform P { uint blocks; } p;
void main() {
    uint b = gl_GlobalInvocationID.x;
    if (b >= p.blocks) return;
    float amax = 0, sum = 0;
    for (uint j = 0; j < 32; j++) { amax = max(amax, abs(x[32 * b + j])); sum += x[32 * b + j]; }
    y[9 * b] = packHalf2x16(vec2(amax / 127, sum));
    for (uint w = 0; w < 8; w++) {
        uint word = 0;
        for (uint j = 0; j < 4; j++) word |= (uint(int(amax > 0 ? round(x[32 * b + 4 * w + j] * 127 / amax) : 0)) & 255) << 8 * j;
        y[9 * b + 1 + w] = word;
    }
}"""
WGSL = """@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<u32>;
@group(0) @binding(2) var<uniform> n_blocks: u32;
@compute @workgroup_size(64) fn quantize_q8_1(@builtin(global_invocation_id) id: vec3<u32>) {
    let b = id.x;
    if (b >= n_blocks) { return; }
    var amax = 0.0; var sum = 0.0;
    for (var j = 0u; j < 32u; j++) { amax = max(amax, abs(x[32u * b + j])); sum += x[32u * b + j]; }
    y[9u * b] = pack2x16float(vec2(amax / 127.0, sum));
    let inverse = select(0.0, 127.0 / amax, amax > 0.0);
    for (var w = 0u; w < 8u; w++) {
        var word = 0u;
        for (var j = 0u; j < 4u; j++) { word |= (u32(i32(round(x[32u * b + 4u * w + j] * inverse))) & 255u) << (8u * j); }
        y[9u * b + 1u + w] = word;
    }
}"""
TRITON = """import triton
import triton.language as tl

@triton.jit
def quantize_q8_0(x_ptr, out_ptr):
    b, j = tl.program_id(0), tl.arange(0, 32)
    x = tl.load(x_ptr + 32 * b + j)
    d = tl.max(tl.abs(x)) / 127
    q = tl.where(d > 0, tl.floor(x / d + 0.5), 0)
    tl.store(out_ptr.to(tl.pointer_type(tl.int8)) + 34 * b + 2 + j, q.to(tl.int8))
    tl.store(out_ptr.to(tl.pointer_type(tl.float16)) + 17 * b, d.to(tl.float16))
"""
PASS = "pass "


def judge(project, source, variants, name="k.cu", head=HEAD):
    """Each variant is what to replace, with what, and how its row of the report starts."""
    for at, (old, new, _) in enumerate(variants):
        assert old in source
        project.write(f"v{at}/{name}", head + source.replace(old, new) + "\n")
    data = project.json("confirm", "--backend", "cpu", "--allow-commands").data
    severities = {each["path"]: each["severity"] for each in data["findings"]}
    rows = {each["path"]: each for each in data["kernels"]}
    found = []
    for at, (*_, expected) in enumerate(variants):
        row = rows[f"v{at}/{name}"]
        said = f"{severities.get(row['path'], row['status'])} {row['reason'].removeprefix(row['entry']).strip()}"
        found.append(expected if said.startswith(expected) and row["op"] == "quantize" else said)
    assert found == [each[2] for each in variants]
    return rows


def test_q4_0(project, cuda_compiler):
    judge(project, Q4_0, [
        ("quantize_row", "encode", PASS),
        ("top / -8", "amax / 7", PASS),
        ("min(15, ", "(", "error does not clamp"),
        ("8.5f", "8.0f", "error truncates"),
        ("j < 32; j++) if", "j < 31; j++) if", "error takes its maximum over only a part of a block: an outlier at 31 is"),
        ("top / -8", "top / -4", "error stores a scale 1.75 times"),
        ("low | high << 4", "high | low << 4", "warning stores the right codes in another order"),
    ])  # fmt: skip


def test_q4_1_from_halves(project, cuda_compiler):
    judge(project, Q4_1, [
        ("", "", PASS),
        ("most = -1e30f", "most = 0", "error stores a scale 1.7"),
        (" + 0.5f", "", "error truncates"),
        ("y[b].m = __float2half(least);", "", "error leaves `m` unwritten"),
    ])  # fmt: skip


def test_q8_1_by_rows(project, cuda_compiler):
    judge(project, Q8_1, [
        ("", "", "pass quantises to Q8_1 as near as the reference does, at 16 x 1024"),
        ("sum = v", "sum = d * q", PASS),
        ("sum = v", "sum = q", "warning stores a wrong sum: `s` is the sum of the codes, without `d`"),
        ("t = 16", "t = 8", "error stores a wrong sum: `s` is a sum of only the first 16 of 32"),
        ("s = 16", "s = 8", "error takes its maximum over only a part of a block: an outlier at 16-31"),
        ("amax = fabsf(v)", "amax = v", "error leaves negative values out"),
        ("y[i / 32].s = __float2half(sum);", "", "error leaves `s` unwritten"),
    ])  # fmt: skip


def test_q8_k_with_no_count(project, cuda_compiler):
    judge(project, Q8_K, [
        ("", "", PASS),
        ("__syncthreads();", "", "error : thread"),
        ("t = 8", "t = 4", "error stores a wrong sum: `bsums`"),
        ("w < 8", "w < 7", "error takes its maximum over only a part of a block: an outlier at 224-255"),
    ])  # fmt: skip


def test_the_hosts_launch_is_the_one_that_is_probed(project, cuda_compiler):
    rows = judge(project, Q8_0, [
        ("", "", PASS),
        ("(n + 127) / 128, 128", "(n + 255) / 256, 128", "error leaves whole blocks unwritten"),
        ("127", "128", "error does not clamp"),
        ("__float2half(amax / 127)", "__float2half(amax / amax * amax / 127)", "error stores a scale that is NaN or infinite in a block of only zeros"),
        ("float id =", "if (amax == 0) return; float id =", "error leaves whole blocks unwritten for a block of only zeros"),
        ("__float2half(amax / 127)", "__float2half(amax)", "error stores a scale 127 times"),
        ("127 / amax", "126.4f / amax", "error stores a scale 0.995"),
    ])  # fmt: skip
    assert {each["launch_from"] for each in rows.values()} == {"source"}


def test_scales_that_are_kept_apart(project, cuda_compiler):
    judge(project, APART, [("", "", "pass quantises to INT8"), ("rintf", "", "error truncates")])


def test_int8_by_row(project, cuda_compiler):
    rows = judge(project, BY_TOKEN, [("", "", "pass quantises to INT8"), ("s = 16", "s = 8", "error takes its max")])
    assert {each["launch_from"] for each in rows.values()} == {"source"}


def test_fp8_by_group(project, cuda_compiler):
    judge(project, FP8, [("", "", "pass quantises to FP8"), ("* 448", "* 420", "error ")])


def test_a_layout_or_a_job_of_its_own_is_not_blamed(project, cuda_compiler):
    source = HEAD + Q8_1
    judge(project, source, [
        ("__half d, s; int8_t qs[32];", "int8_t qs[32]; __half d, s;", "not-run"),
        ("quantize_q8_1(const float* x, block_q8_1* y, int ncols, int nrows) {", "silu_quantize_q8_1(const float* in, block_q8_1* y, int ncols, int nrows) {\nstruct { const float* p; __device__ float operator[](int i) { return p[i] / (1 + expf(-p[i])); } } x{in};", "not-run by its name"),
    ], head="")  # fmt: skip


@pytest.mark.parametrize(
    ("name", "source", "rounds", "tool"),
    [
        ("k.metal", METAL, "round", None),
        ("k.cl", OPENCL, "round", None),
        ("quantize_q8_1.comp", GLSL, "round", None),
        ("k.wgsl", WGSL, "round", "wgpu_adapter"),
        ("k.py", TRITON, " + 0.5", "triton"),
    ],
    ids=["metal", "opencl", "glsl", "wgsl", "triton"],
)
def test_other_languages(project, request, name, source, rounds, tool):
    request.getfixturevalue(tool) if tool else require_clang()
    judge(project, source, [("", "", PASS), (rounds, "", "error truncates")], name, head="")


def test_init_pins_a_quantiser_and_self_test_breaks_it(project, cuda_compiler):
    project.write("k.cu", HEAD + Q8_1)
    assert project.cli("init").status == 0
    assert 'op = "quantize"' in project.read("consistency-lint.toml")
    (row,) = project.json("confirm", "--backend", "cpu").data["kernels"]
    assert (row["status"], row["launch_from"], row["unreached_lines"]) == ("pass", "rule", [])
    run = project.cli("self-test", "--backend", "cpu")
    assert (run.status, "a wrong bit in what the kernel stores is reported" in run.out) == (0, True)
