"""Faults that only an unusual size or value shows, and what a pass says that it left out."""

import pytest
from q8_kernels import GEMV, GEMV_RULE, assert_says, confirm, edited

from consistency_lint.confirm.coverage import Coverage

pytestmark = pytest.mark.usefixtures("cuda_compiler")

LOOP = "for (int b = 0; b < blocks; b++) {"
# Each lane takes whole blocks, which is quick on long rows.
BY_BLOCKS = edited(
    GEMV,
    (LOOP, "for (int b = lane; b < blocks; b += 32) {"),
    ("sum += float(block.d) * block.q[lane] * x[b * 32 + lane];", "for (int i = 0; i < 32; i++) sum += TERM;"),
    ("TERM", "float(block.d) * block.q[i] * x[b * 32 + i]"),
)
X = "x[b * 32 + i]"


def lines(run, key):
    (kernel,) = run.data["kernels"]
    return [each["line"] for each in kernel[key]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("b < blocks", "b < min(blocks, 256)", "wrong at k = 14336"),
        ("for (int i", "if (float(block.d) == 0) break; for (int i", "where a block has a scale of zero"),
        ("float(block.d)", "(float(block.d) ? float(block.d) : 1e-3f)", "misreads `d` when it is zero"),
        ("float(block.d)", "fminf(block.d, 16)", "misreads `d` when it is large"),
        (X, f"fminf(fmaxf({X}, -8), 8)", "where x is large"),
        ("row * blocks", "(n < 8 ? 0 : row) * blocks", "n = 3"),
        (X, f"float(half({X}))", ""),
        (X, f"float(half({X})) * 1.0005f", "weights probed"),
        ("out[row] = sum", "out[row] = half(sum)", "misreads `d`"),
    ],
)
def test_unusual_sizes_and_values(project, old, new, message):
    assert_says(confirm(project, edited(BY_BLOCKS, (old, new)), GEMV_RULE), message)


def test_a_grid_that_rounds_down_is_given_only_its_multiples(project):
    source = edited(
        BY_BLOCKS, ("row = blockIdx.x", "row = 8 * blockIdx.x + threadIdx.y"), ("if (row >= n) return;", "")
    )
    assert_says(confirm(project, source, GEMV_RULE | {"grid": ["n / 8"], "block": [32, 8]}), "")


@pytest.mark.parametrize("launch", [{"shared": "8 * k"}, {"block": [32, "cdiv(k, 4096)"]}])
def test_a_row_too_long_for_the_launch_is_not_probed(project, launch):
    run = confirm(project, edited(BY_BLOCKS, ("void", "void __launch_bounds__(64)")), GEMV_RULE | launch)
    assert "3 x 4096" in run.data["kernels"][0]["reason"]


@pytest.mark.parametrize(("sizes", "message", "short"), [("", "wrong at k = 28672", None), ("sizes.k = 512", "", [7])])
def test_a_free_size_grows_until_its_loop_comes_round(project, sizes, message, short):
    rounds = '_Pragma("unroll 1") for (int at = 0; at < blocks; at += 512) {\nsum = 0;'
    source = edited(
        BY_BLOCKS,
        ("for (int b = lane; b < blocks;", f"{rounds} for (int b = at + lane; b < min(blocks, at + 512);"),
        ("    for (int step", "}   for (int step"),
    )
    run = confirm(project, source, GEMV_RULE, sizes)
    assert_says(run, message)
    assert message or set(short) <= set(lines(run, "short_loops"))


def test_a_pass_names_the_lines_and_the_parameters_that_it_left_out(project):
    source = edited(
        BY_BLOCKS, ("int n)", "int n, const float* gain)"), ("    if (lane", "if (gain)\nsum *= *gain;\nif (lane")
    )
    run = confirm(project, source, GEMV_RULE | {"args": [*GEMV_RULE["args"], "null"]})
    assert (lines(run, "unreached_lines"), lines(run, "short_loops")) == ([13], [])
    assert run.data["kernels"][0]["unvaried_parameters"] == ["gain"]
    assert "never reached k.cu:13; never varied `gain`" in project.cli("confirm", "--backend", "cpu").out


def test_a_back_end_that_tracks_no_lines_says_so():
    assert [*Coverage(None).gaps([], []).clauses()] == ["lines were not tracked, as only the CPU back end does that"]
