"""With no config: the host's launch is the launch, a diagnosed fault is an error, and fused kernels are run."""

import pytest

HEAD = """#include <cuda_fp16.h>
typedef unsigned char u8;
__device__ float at(const u8* w, int i) { w += i / 32 * 34; return __half2float(*(const half*)w) * (signed char)w[2 + i % 32]; }
__device__ float total(float sum) { for (int s = 16; s; s /= 2) sum += __shfl_xor_sync(~0u, sum, s); return sum; }
"""
GEMV = """__global__ void __launch_bounds__(64) gemv_q8_0(const u8* w, const float* x, float* y, int rows, int cols) {
    int row = blockIdx.x * 2 + threadIdx.x / 32;
    if (row >= rows) return;
    float sum = 0;
    for (int i = threadIdx.x % 32; i < cols; i += 32) sum += at(w + row * (cols / 32) * 34, i) * x[i];
    sum = total(sum);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}
"""
HOST = "void go(const u8* w, const float* x, float* y, int rows, int cols) { gemv_q8_0<<<(rows + 1) / 2, 64>>>(w, x, y, rows, cols); }"
ROW = "float sum = 0; for (int i = threadIdx.x; i < cols; i += 32) sum += at(w, ROW * cols + i) * x[X + i]; sum = total(sum); if (!threadIdx.x)"


@pytest.fixture
def confirm(project, cuda_compiler):
    def run(source, old="", new=""):
        assert old in HEAD + source
        project.write("k.cu", (HEAD + source).replace(old, new))
        return project.json("confirm", "--backend", "cpu")

    return run


def outcome(run):
    (kernel,) = run.data["kernels"]
    return run.status, kernel["status"], kernel["launch_from"]


def test_a_launch_says_where_it_came_from(confirm):
    assert outcome(confirm(GEMV + HOST)) == (0, "pass", "source")
    assert outcome(confirm(GEMV)) == (0, "pass", "trial")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("(rows + 1) / 2", "rows / 2", "writes only"),
        (", 64>>>", ", 32>>>", "writes only"),
        (", 64>>>", ", 128>>>", "no card takes its launch"),
        ("(rows + 1) / 2, 64>>>", "pick(rows), 128>>>", "no card takes its launch"),
        ("row >= rows", "row > rows", "out of bounds"),
        ("32) * 34", "32) * 36", "out of bounds"),
    ],
)
def test_a_launch_that_can_be_seen_is_never_replaced(confirm, old, new, words):
    run = confirm("int pick(int);\n" + GEMV + HOST, old, new)
    assert outcome(run) == (1, "fail", "source")
    assert words in run.findings[0]["message"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("(signed char)w[2 + i % 32]", "w[2 + i % 32]", "misreads `qs`"),
        ("(signed char)w[2 + i % 32]", "(signed char)(((const int*)(w + 2))[i % 32 / 4] >> i % 4 * 8)", "misaligned"),
        ("i < cols;", "i < cols / 64 * 64;", "sums are wrong"),
    ],
)
def test_a_diagnosed_fault_is_an_error_with_no_call_site(confirm, old, new, words):
    run = confirm(GEMV, old, new)
    assert outcome(run) == (1, "fail", "trial")
    assert words in run.findings[0]["message"]


@pytest.mark.parametrize(
    "source", ["// cols is a multiple of 64.\n" + GEMV, GEMV + HOST.replace("{", "{ if (cols % 64) return;")]
)
def test_a_kernel_need_not_serve_sizes_that_its_source_rules_out(confirm, source):
    assert outcome(confirm(source, "i < cols;", "i < cols / 64 * 64;"))[:2] == (0, "pass")


def test_the_last_word_of_the_weights_may_be_read_whole(confirm):
    source = """__global__ void dequantize_q8_0(const u8* w, float* y, int n) {
        int i = blockIdx.x * 64 + threadIdx.x, place = i / 32 * 34 + 2 + i % 32;
        if (i < n) y[i] = __half2float(((const half*)w)[i / 32 * 17]) * (signed char)(((const int*)w)[place / 4] >> place % 4 * 8); }
    void go(const u8* w, float* y, int n) { dequantize_q8_0<<<(n + 63) / 64, 64>>>(w, y, n); }"""
    assert outcome(confirm(source)) == (0, "pass", "source")


def test_blocks_of_another_size_are_no_error(confirm):
    padded = GEMV.replace("32) * 34", "32) * 36")
    run = confirm(padded + HOST, "* 34; return __half2float(*(const half*)w) * (signed char)w[2", "* 36; return *(const float*)w * (signed char)w[4")  # fmt: skip
    assert outcome(run)[:2] == (2, "not-run")


SIX_WARPS = """__global__ void gemv_q8_0(const u8* w, const float* x, float* y, int cols) {
    __shared__ float sums[192];
    float sum = 0;
    for (int i = threadIdx.x; i < cols; i += 192) sum += at(w, blockIdx.x * cols + i) * x[i];
    sums[threadIdx.x] = sum;
    __syncthreads();
    if (!threadIdx.x) { for (int i = 1; i < 192; i++) sum += sums[i]; y[blockIdx.x] = sum; } }
"""
ITS_HOST = (
    "void go(const u8* w, const float* x, float* y, int rows, int cols) { gemv_q8_0<<<rows, 192>>>(w, x, y, cols); }"
)


def test_an_unusual_block_is_tried_before_a_kernel_is_blamed(confirm):
    assert outcome(confirm(SIX_WARPS)) == (0, "pass", "trial")


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        ("__syncthreads();", "", 1, "in a race"),
        ("i < cols", "i <= cols", 1, "out of bounds"),
        ("x[i]", "x[i / 2]", 1, "wrong weights"),
        ("at(w, blockIdx.x * cols + i)", "__half2float(((const half*)w)[(blockIdx.x * cols + i) / 32]) * (signed char)w[gridDim.x * cols / 16 + blockIdx.x * cols + i]", 0, "wrong weights"),
    ],
)  # fmt: skip
def test_only_scales_that_are_stored_elsewhere_stay_a_warning(confirm, old, new, status, words):
    run = confirm(SIX_WARPS + ITS_HOST, old, new)
    assert (outcome(run), words in run.findings[0]["message"]) == ((status, "fail", "source"), True)


FUSED = {
    "a batch": ("gemm_q8_0(const u8* w, const float* x, float* y, int rows, int cols, int T) { " + ROW.replace("ROW", "blockIdx.x").replace("X", "blockIdx.y * cols") + " if (blockIdx.y < T) y[blockIdx.y * rows + blockIdx.x] = sum; }", "m", "blockIdx.y * cols", "0"),
    "a residual": ("gemv_q8_0_residual(const u8* w, const float* x, const float* residual, float* y, int cols) { " + ROW.replace("ROW", "blockIdx.x").replace("X", "0") + " y[blockIdx.x] = sum + residual[blockIdx.x]; }", "residual", "residual[blockIdx.x]", "residual[0]"),
    "experts": ("moe_gemv_q8_0(const u8* w, const float* x, const int* ids, float* y, int rows, int cols) { " + ROW.replace("ROW", "(ids[blockIdx.y] * rows + blockIdx.x)").replace("X", "0") + " y[blockIdx.y * rows + blockIdx.x] = sum; }", "ids", "ids[blockIdx.y]", "ids[0]"),
    "a gather": ("embed_q8_0(const u8* table, const int* ids, float* y, int tokens, int dim) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < tokens * dim) y[i] = at(table, ids[i / dim] * dim + i % dim); }", "ids", "ids[i / dim]", "ids[0]"),
    "one row": ("embed_q8_0(const u8* table, float* y, int token_id, int dim) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < dim) y[i] = at(table, token_id * dim + i); }", "row", "token_id * dim", "token_id / 2 * dim"),
}  # fmt: skip


@pytest.mark.parametrize("kind", FUSED)
def test_a_fused_kernel(confirm, kind):
    source, passed, old, new = FUSED[kind]
    run = confirm(f"__global__ void {source}")
    assert outcome(run)[:2] == (0, "pass")
    assert passed in run.data["kernels"][0]["inferred"]["confirm"]["args"]
    assert outcome(confirm(f"__global__ void {source}", old, new))[:2] == (1, "fail")


def test_each_format_that_a_parameter_chooses_is_tried(confirm):
    run = confirm("""enum Kind { KIND_Q4_0 = 2, KIND_Q8_0 = 8 };
    __global__ void dequantize(const u8* w, float* y, int n, int type) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        const u8* b = w + i / 32 * 18;
        if (i < n) switch (type) {
            case KIND_Q8_0: y[i] = at(w, i); break;
            case KIND_Q4_0: y[i] = __half2float(*(const half*)b) * ((b[2 + i % 16] >> i % 32 / 16 * 4 & 15) - 7); } }""")
    assert (run.status, {each["quant"]: each["status"] for each in run.data["kernels"]}) == (1, {"Q8_0": "pass", "Q4_0": "fail"})  # fmt: skip


def test_a_gather_may_call_its_count_of_rows_k(confirm):
    source = """__global__ void dequant_rows_q8_0(const u8* table, const int* ids, float* y, int dim, int K) {
        if (blockIdx.y < K) for (int i = threadIdx.x; i < dim; i += 64) y[blockIdx.y * dim + i] = at(table, ids[blockIdx.y] * dim + i); }
    void go(const u8* t, const int* ids, float* y, int K, int dim) { dequant_rows_q8_0<<<dim3(1, K), 64>>>(t, ids, y, dim, K); }"""
    assert outcome(confirm(source)) == (0, "pass", "source")
    assert outcome(confirm(source, "ids[blockIdx.y]", "ids[0]"))[:2] == (1, "fail")


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (
            "switch (kind) { case 0: OTHER break; case 1: if (cols) { FLOORED } else { OTHER } break; default: OTHER }",
            "fail",
        ),
        ("if (kind) FLOORED else OTHER", "fail"),
        ("FLOORED OTHER", "pass"),
    ],
)
def test_only_a_launch_that_runs_with_it_may_see_to_the_remainder(confirm, body, status):
    body = body.replace("FLOORED", "gemv_q8_0<<<rows / 2, 64>>>(w, x, y, rows, cols);").replace(
        "OTHER", "other<<<1, 1>>>();"
    )
    host = f"__global__ void other() {{}}\nvoid go(const u8* w, const float* x, float* y, int rows, int cols, int kind) {{ {body} }}"
    assert outcome(confirm(GEMV + host))[1:] == (status, "source")


STAGED = GEMV.replace(
    "int row =",
    "__shared__ float staged[3072];\n for (int i = threadIdx.x; i < cols; i += 64) staged[i] = x[i];\n __syncthreads(); int row =",
).replace("* x[i];", "* staged[i];")


def test_an_array_that_long_rows_overflow_is_a_fault_only_under_a_host_that_allows_them(confirm):
    alone = confirm(STAGED)
    assert outcome(alone) == (0, "pass", "trial")
    assert any("rows of over 2,048" in each for each in map(str, alone.data["summary"]["skipped"]))
    assert outcome(confirm(STAGED + HOST)) == (1, "fail", "source")
    assert outcome(confirm(STAGED, "[3072]", "[64]"))[1] != "pass"


def test_a_kernel_that_is_named_for_one_length_of_row_is_not_blamed_for_others(confirm):
    assert outcome(confirm(GEMV.replace("gemv_q8_0", "gemv_q8_0_k2048"), "i < cols", "i < 2048")) == (
        0,
        "pass",
        "trial",
    )


@pytest.mark.parametrize(("rows", "cols"), [("M", "K"), ("M", "N"), ("ne01", "ne00")])
def test_the_usual_names_of_shaders_leave_no_doubt_of_a_fault(confirm, rows, cols):
    source = (
        GEMV.replace("int cols)", "int cols, int a_offset)")
        .replace("(w + row", "(w + a_offset + row")
        .replace("rows", rows)
        .replace("cols", cols)
    )
    assert outcome(confirm(source)) == (0, "pass", "trial")
    assert outcome(confirm(source, "(signed char)", ""))[:2] == (1, "fail")


def test_a_host_that_exchanges_the_rows_with_a_count_of_blocks_fails(confirm):
    source = GEMV.replace("int cols) {", "int blocks) { int cols = 32 * blocks;") + HOST.replace(
        "(w, x, y, rows, cols)", "(w, x, y, rows, cols / 32)"
    )
    assert outcome(confirm(source)) == (0, "pass", "source")
    assert outcome(confirm(source, "y, rows, cols / 32)", "y, cols / 32, rows)")) == (1, "fail", "source")


def test_a_host_whose_block_leaves_partial_sums_unset_fails(confirm):
    source = """__global__ void gemv_q8_0(const u8* w, const float* x, float* y, int rows, int cols) {
        __shared__ float sums[4]; float sum = 0;
        for (int i = threadIdx.x; i < cols; i += 128) sum += at(w, blockIdx.x * cols + i) * x[i];
        sum = total(sum); if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
        __syncthreads(); if (!threadIdx.x) y[blockIdx.x] = sums[0] + sums[1] + sums[2] + sums[3]; }
    void go(const u8* w, const float* x, float* y, int rows, int cols) { gemv_q8_0<<<rows, 128>>>(w, x, y, rows, cols); }"""
    assert outcome(confirm(source)) == (0, "pass", "source")
    assert outcome(confirm(source, "rows, 128>>>", "rows, 64>>>")) == (1, "fail", "source")


def test_another_reading_of_a_count_does_not_excuse_a_host_that_drops_the_tail(confirm):
    source = """__global__ void dequant_q8_0(const u8* w, float* y, int n_blocks) {
        int i = blockIdx.x * blockDim.x + threadIdx.x; if (i / 32 < n_blocks) y[i] = at(w, i); }
    void go(const u8* w, float* y, int n) { int n_blocks = n / 32; dequant_q8_0<<<(n_blocks * 32 + 255) / 256, 256>>>(w, y, n_blocks); }"""
    assert outcome(confirm(source)) == (0, "pass", "source")
    assert outcome(confirm(source, " + 255", "")) == (1, "fail", "source")
