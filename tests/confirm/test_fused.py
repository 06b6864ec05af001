"""A GEMV with a residual, a bias or expert ids, and a gather of rows."""

import pytest
from q8_kernels import GEMV, GEMV_RULE, assert_says, confirm, edited

pytestmark = pytest.mark.usefixtures("cuda_compiler")

FUSED = edited(
    GEMV,
    ("int n)", "int n, const float* residual, const half* bias, const int* ids)"),
    ("float sum = 0;", "float sum = 0; int j = blockIdx.y; w += ids[j] * n * blocks; x += j * k;"),
    ("out[row] = sum", "out[j * n + row] = sum + residual[j * n + row] + float(bias[row])"),
)
FUSED_RULE = GEMV_RULE | {"args": [*GEMV_RULE["args"], "residual", "bias", "ids"], "grid": ["n", "m"]}
SMALL = "types.bias = 'f16'\nsizes = { k = 64, n = 8, m = 3 }\n"

GATHER = """extern "C" __global__ void kernel(float* out, const Block* w, const int* ids, int k) {
    int j = blockIdx.y;
    const Block& block = w[ids[j] * (k / 32) + blockIdx.x];
    out[j * k + blockIdx.x * 32 + threadIdx.x] = float(block.d) * block.q[threadIdx.x];
}"""
GATHER_RULE = {"op": "dequantize", "args": ["out", "weights", "ids", "k"], "grid": ["blocks", "m"], "block": [32]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("", "", ""),
        ("* block.q[lane]", "* (unsigned char)block.q[lane]", "misreads `qs`: it takes signed values as unsigned"),
        (" + residual[j * n + row]", "", "does not add `residual`"),
        ("+ residual[j * n + row]", "- residual[j * n + row]", "subtracts `residual`"),
        ("+ residual[j * n + row]", "+ residual[row]", "out[8] gets residual[0]"),
        ("float sum = 0;", "float sum = lane ? 0.f : float(bias[row]);", "adds `bias` 2 times"),
        ("sum + residual", "(residual[0] ? 0 : sum) + residual", "does not add `residual` to its product"),
        ("bias[row]", "bias[ids[j] * n + row]", ""),
        ("bias[row]", "bias[ids[j] / 2 * n + row]", "the `bias` of another expert"),
        ("ids[j]", "j", "takes expert 0 where ids[0] is 4"),
        ("ids[j]", "ids[0]", "takes expert 4 where ids[1] is 1"),
        ("ids[j] * n * blocks", "ids[j] * blocks", "does not find expert 4"),
    ],
)
def test_a_fused_gemv(project, old, new, message):
    assert_says(confirm(project, edited(FUSED, (old, new)), FUSED_RULE, SMALL), message)


def test_experts_may_share_one_row_of_x(project):
    assert_says(confirm(project, edited(FUSED, ("x += j * k;", "")), FUSED_RULE, SMALL + "strides.x = 0"), "")
    assert_says(confirm(project, FUSED, FUSED_RULE, SMALL + "strides.x = 0"), "out of bounds")


def test_a_constant_keeps_a_name_that_a_fused_buffer_has(project):
    source = edited(GEMV, ("int n)", "int n, const float* bias)"), ("= sum;", "= sum * bias[0];"))
    rule = GEMV_RULE | {"args": [*GEMV_RULE["args"], "bias"]}
    assert_says(confirm(project, source, rule, "sizes.k = 64\nconstants.bias = { values = [1], type = 'f32' }"), "")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("", "", ""),
        ("* block.q", "* (unsigned char)block.q", "misreads `qs`: it takes signed values as unsigned"),
        ("ids[j]", "j", "takes row 0 where ids[0] is 6"),
        ("ids[j]", "min(ids[j], 5)", "takes row 5 where ids[0] is 6"),
    ],
)
def test_a_gather(project, old, new, message):
    assert_says(confirm(project, edited(GATHER, (old, new)), GATHER_RULE), message)


@pytest.mark.parametrize(("row", "message"), [("id", ""), ("(id & 3)", "takes row 2 where row is 6")])
def test_a_gather_of_one_row_by_value(project, row, message):
    source = edited(GATHER, ("const int* ids", "int id"), ("ids[j]", row))
    rule = GATHER_RULE | {"args": ["out", "weights", "row", "k"], "grid": ["blocks"]}
    assert_says(confirm(project, source, rule), message)
