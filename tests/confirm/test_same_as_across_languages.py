"""One Q8_0 dequantiser in several languages, each compared with its twin in CUDA C."""

import pytest

CUDA = """#include <cuda_fp16.h>
extern "C" __global__ void twin(const char *w, float *out, int n) {
    int at = blockIdx.x * 64 + threadIdx.x;
    if (at < n) out[at] = __half2float(*(const half *)(w + at / 32 * 34)) * (signed char)w[at / 32 * 34 + 2 + at % 32];
}
"""
TRITON = """import triton
import triton.language as tl

@triton.jit
def ours(w, out, n, SIZE: tl.constexpr):
    at = tl.program_id(0) * 32 + tl.arange(0, 32)
    d = tl.load((w + at // 32 * SIZE).to(tl.pointer_type(tl.float16)), at < n)
    tl.store(out + at, d.to(tl.float32) * tl.load(w + at // 32 * SIZE + 2 + at % 32, at < n).to(tl.int8), at < n)
"""
METAL = """#include <metal_stdlib>
constant uint SIZE [[function_constant(0)]];
kernel void ours(device const char *w, device float *out, constant uint &n, uint at [[thread_position_in_grid]]) {
    if (at < n) out[at] = float(*(device const half *)(w + at / 32 * SIZE)) * w[at / 32 * SIZE + 2 + at % 32];
}
"""
GLSL = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(constant_id = 0) const uint SIZE = 1;
layout(binding = 0) readonly buffer Bytes { int8_t w[]; };
layout(binding = 1) writeonly buffer Floats { float y[]; };
layout(push_constant) uniform Sizes { uint n; };
void main() {
    uint at = gl_GlobalInvocationID.x, block = at / 32 * SIZE;
    if (at < n) y[at] = unpackHalf2x16(int(w[block]) & 255 | (int(w[block + 1]) & 255) << 8).x * float(w[block + 2 + at % 32]);
}
"""
# Below 120, no two bytes are a NaN as a half.
RULE = """[[kernel]]
id = "twins"
{0[0]}
[kernel.confirm]
op = "same-as"
sizes = {{ n = [160] }}
buffers.w = {{ type = "u8", length = "n // 32 * 34", max = 119 }}
buffers.out = {{ type = "f32", length = "n", role = "out" }}
args = ["w", "out", "n"]
{0[1]}
[kernel.confirm.other]
args = ["w", "out", "n"]
{1[0]}
{1[1]}
"""
TWIN = 'source = "twin.cu"\nentry = "twin"', 'grid = ["cdiv(n, 64)"]\nblock = [64]'
LAUNCH = 'grid = ["cdiv(n, 32)"]\nblock = [32]'
SOURCES = {
    "a.py": (TRITON, 'entry = "ours"\nspecialize = { SIZE = 34, num_warps = 1 }'),
    "a.metal": (METAL, 'entry = "ours"\nspecialize = { SIZE = 34 }'),
    "a.comp": (GLSL, 'entry = "main"\nspecialize = { 0 = 34 }'),
}


def side(name):
    return f'source = "{name}"\n{SOURCES[name][1]}', LAUNCH


def confirm(project):
    run = project.json("confirm", "--backend", "cpu", "--allow-commands")
    (kernel,) = (each for each in run.data["kernels"] if each["rule"])
    if kernel["status"] == "not-run" and "install" in kernel["reason"]:
        pytest.skip(kernel["reason"])
    return kernel


@pytest.mark.parametrize("name", SOURCES)
def test_a_kernel_equals_its_twin_until_it_is_changed(project, name):
    project.write("twin.cu", CUDA)
    project.write(name, SOURCES[name][0])
    for sides in ((side(name), TWIN), (TWIN, side(name))):
        project.config(RULE.format(*sides))
        assert (kernel := confirm(project))["status"] == "pass", kernel["reason"]
    project.replace(name, "at % 32", "at % 16")
    assert "twin differs from" in confirm(project)["reason"]


def test_the_constants_of_one_source_are_not_lent_to_another(project):
    project.write("a.metal", METAL)
    project.write("a.py", TRITON.replace(", SIZE: tl.constexpr", "").replace("SIZE", "34").replace("* 32 + tl.arange(0, 32)", "* 128 + tl.arange(0, 128)"))  # fmt: skip
    project.config(RULE.format(side("a.metal"), ('source = "a.py"\nentry = "ours"', LAUNCH.replace("32", "128"))))
    assert (kernel := confirm(project))["status"] == "pass", kernel["reason"]
