"""Pinned kernels of each format of several tensors, with quantised activations, strides and a workspace."""

import pytest

from consistency_lint.config.formats.read import built_in_formats
from consistency_lint.quants import QUANTS


def test_the_plain_kernels_of_every_format_pass(project, cuda_compiler):
    project.copy_fixture("formats")
    run = project.json("confirm", "--backend", "cpu")
    passed = {(each["quant"], each["op"]) for each in run.data["kernels"] if each["status"] == "pass"}
    assert (run.status, run.findings) == (0, [])
    assert passed >= {(name, op) for name in built_in_formats().keys() - QUANTS for op in ("dequantize", "gemv")}


W8A8 = """#include <cuda_fp8.h>
extern "C" __global__ void gemv(const CODE* w, const float* scales, const CODE* x, const float* x_scales, float* out, int K, int M) {
    int n = blockIdx.x, m = blockIdx.y;
    float sum = 0;
    for (int k = threadIdx.x; k < K; k += 32)
        sum += float(w[n * K + k]) * float(x[m * K + k]) * scales[n * 4] * x_scales[AT];
    for (int s = 16; s; s /= 2) sum += __shfl_xor_sync(~0u, sum, s);
    if (!threadIdx.x) out[m * gridDim.x + n] = sum;
}
"""
W8A8_RULE = """[[kernel]]
id = "k"
source = "k.cu"
entry = "gemv"
[kernel.confirm]
op = "gemv"
args = ["weights", "scales", "x", "x_scales", "out", "k", "m"]
sizes = { k = "min(k, 512)", n = "min(n, 16)" }
strides = { scales = 16 }
grid = ["n", "m"]
block = [32]
"""


@pytest.mark.parametrize(
    ("kind", "shape", "at", "is_right"),
    [
        ("e4m3", ["m", "k / 128"], "m * (K / 128) + k / 128", True),
        ("e4m3", ["k / 128", "m"], "k / 128 * M + m", True),
        ("i8", ["m"], "m", True),
        ("i8", [], "0", True),
        ("e4m3", ["m", "k / 128"], "m * (K / 128)", False),
        ("i8", ["m"], "0", False),
    ],
)
def test_x_may_be_codes_with_scales_of_their_own(project, cuda_compiler, kind, shape, at, is_right):
    quant, code = {"e4m3": ("FP8", "__nv_fp8_e4m3"), "i8": ("INT8", "signed char")}[kind]
    project.write("k.cu", W8A8.replace("CODE", code).replace("AT", at))
    project.config(f'{W8A8_RULE}quant = "{quant}"\ntypes.x = "{kind}"\nx_scales = {shape}')
    run = project.json("confirm", "--backend", "cpu")
    assert (run.status, ["misreads `x_scales`" in each["message"] for each in run.findings]) == (
        (0, []) if is_right else (1, [True])
    )


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ('types.x = "i8"', "x_scales: is required"),
        ('types.x = "i8"\nx_scales = ["n"]', "x_scales: must have `k` and `m`"),
        ('types.x = "i8"\nx_scales = []\nworkspace.out = 4', "workspace.out: this name is taken"),
        ('types.x = "i8"\nx_scales = []\nworkspace.locks = "rows"', "workspace"),
    ],
)
def test_a_wrong_key_is_named(project, keys, said):
    project.config(f'{W8A8_RULE}quant = "INT8"\n{keys}')
    run = project.cli("confirm")
    assert (run.status, said in run.err) == (2, True)


# Two blocks take half of a row each. The second adds its sum when the first has written its own.
IN_TURNS = """extern "C" __global__ void gemv(const signed char* w, const float* scales, const float* x, float* out, int K, int* locks) {
    int n = blockIdx.x, turn = blockIdx.y;
    float sum = 0;
    for (int k = 32 * turn + threadIdx.x; k < K; k += 64) sum += scales[n] * w[n * K + k] * x[k];
    for (int s = 16; s; s /= 2) sum += __shfl_xor_sync(~0u, sum, s);
    if (threadIdx.x) return;
    while (((volatile int*)locks)[n] != turn) {}
    out[n] = turn ? out[n] + sum : sum;
    __threadfence();
    atomicAdd(locks + n, 1);
}
"""
IN_TURNS_RULE = """[[kernel]]
id = "k"
source = "k.cu"
entry = "gemv"
[kernel.confirm]
op = "gemv"
quant = "INT8"
args = ["weights", "scales", "x", "out", "k", "locks"]
workspace = { locks = "4 * n" }
sizes = { k = 256 }
grid = ["n", 2]
block = [32]
"""


@pytest.mark.parametrize(
    ("removed", "said"),
    [("", None), ("atomicAdd(locks + n, 1);", "a value that no thread will write"), ("__threadfence();", "in a race")],
)
def test_blocks_may_take_turns_by_a_workspace_of_locks(project, cuda_compiler, removed, said):
    project.write("k.cu", IN_TURNS.replace(removed, ""))
    project.config(IN_TURNS_RULE)
    run = project.json("confirm", "--backend", "cpu")
    assert (run.status, [said in each["message"] for each in run.findings]) == ((1, [True]) if said else (0, []))


def test_a_large_fixed_size_of_shared_memory_does_not_shorten_the_long_row(project, cuda_compiler):
    project.copy_fixture("formats")
    project.replace("consistency-lint.toml", "block = [32, 4]", "block = [32, 4]\nshared = 98304")
    run = project.json("confirm", "--backend", "cpu", "--kernel", "q4-0-gemv")
    assert any(" x 14336" in each["reason"] for each in run.data["kernels"])
