"""Small right kernels for Q8_0, into which tests plant faults."""

HEAD = """#include <cuda_fp16.h>
struct Block { half d; signed char q[32]; };
"""

GEMV = """extern "C" __global__ void kernel(float* out, const Block* w, const float* x, int k, int n) {
    int row = blockIdx.x, blocks = k / 32, lane = threadIdx.x;
    if (row >= n) return;
    float sum = 0;
    for (int b = 0; b < blocks; b++) {
        const Block& block = w[row * blocks + b];
        sum += float(block.d) * block.q[lane] * x[b * 32 + lane];
    }
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    if (lane == 0) out[row] = sum;
}"""
GEMV_RULE = {"op": "gemv", "args": ["out", "weights", "x", "k", "n"], "grid": ["n"], "block": [32]}


def edited(text, *edits):
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


def confirm(project, source, rule, more=""):
    """The run, as JSON. `more` is further lines of the rule."""
    keys = "\n".join(f"{key} = {value!r}" for key, value in rule.items())
    project.write("k.cu", HEAD + source)
    project.config(
        f"[[kernel]]\nid = 'k'\nsource = 'k.cu'\nentry = 'kernel'\n[kernel.confirm]\nquant = 'Q8_0'\n{keys}\n{more}"
    )
    return project.json("confirm", "--backend", "cpu")


def assert_says(run, message):
    """With no message, it must pass."""
    assert run.status == (1 if message else 0), run.out + run.err
    assert message in (run.findings[0]["message"] if message else "")
