"""Pinned kernels as engines write them: templates, headers, structs, other layouts and formats of their own."""

import pytest

HEAD = "#include <cuda_fp16.h>\n#include <stdint.h>\n"
Q8_0 = "__device__ float at(const uint8_t* w, int i) { w += i / 32 * 34; return __half2float(*(const half*)w) * (int8_t)w[2 + i % 32]; }\n"
BODY = "{ int i = blockIdx.x * 32 + threadIdx.x; o[i] = at(w, i); }"
DEQUANTIZE = "op = 'dequantize'\nquant = 'Q8_0'\nargs = ['out', 'weights']\ngrid = ['blocks']\nblock = [32]"
GEMV = "op = 'gemv'\nquant = 'Q8_0'\nargs = ['out', 'weights', 'x', 'k', 'n']\ngrid = ['n']\nblock = [32]\n"
SUM = "for (int s = 16; s; s /= 2) sum += __shfl_xor_sync(~0u, sum, s);"


@pytest.fixture
def pin(project, cuda_compiler, backend):
    def write_and_confirm(source, confirm=DEQUANTIZE, *arguments, entry="k", more="", top=""):
        project.write("k.cu", HEAD + Q8_0 + source)
        project.config(
            f"{top}\n[[kernel]]\nid = 'k'\nsource = 'k.cu'\nentry = '{entry}'\n{more}\n[kernel.confirm]\n{confirm}"
        )
        run = project.json("confirm", "--backend", backend.name, *arguments)
        if "needs a compiler" in run.err:
            pytest.skip("this compiler is not installed")
        return run

    return write_and_confirm


def said(run):
    return " ".join(text for each in run.findings for text in (each["message"], *each["notes"]))


def gemv(weight, out="blockIdx.x", x="i", more=""):
    return f"__global__ void k(float* o, const uint8_t* w, const float* x, int k, int n{more}) {{ float sum = 0; for (int i = threadIdx.x; i < k; i += 32) sum += {weight} * x[{x}]; {SUM} o[{out}] = sum; }}"


NAMES = {
    "k<float>": f"template <class T> __global__ void k(T* o, const uint8_t* w) {BODY}",
    "k<N, at>": f"#define N 3\ntemplate <int M, float (*F)(const uint8_t*, int)> static __global__ void k(float* o, const uint8_t* w) {BODY}",
    "k<1>": f"namespace a {{ namespace {{ template <int M> __global__ void k(float* o, const uint8_t* w) {BODY} }} }}",
    "b::k": f"namespace a {{ __global__ void k() {{}} }} namespace b {{ __global__ void k(float* o, const uint8_t* w) {BODY} }}",
    "k": f"__global__ void k_long() {{}} static __global__ void __launch_bounds__((1 + (3)) * 8) k(float* o, const uint8_t* w) {BODY}",
    "k_made": f"#define MAKE(N) __global__ void k_##N(float* o, const uint8_t* w) {BODY}\nMAKE(made)",
    "_Z1kPfPKh": f"__global__ void k() {{}} __global__ void k(float* o, const uint8_t* w) {BODY}",
    "_Z1kIfEvPT_PKh": f"template <class T> __global__ void k(T* o, const uint8_t* w) {BODY}",
}  # fmt: skip


@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc"])
@pytest.mark.parametrize("entry", NAMES)
def test_an_entry_is_resolved_after_compiling_and_check_does_not_call_it_missing(project, pin, entry, compiler):
    run = pin(NAMES[entry], DEQUANTIZE, "--compiler", compiler, entry=entry)
    (kernel,) = run.data["kernels"]
    assert (run.status, kernel["status"], kernel["path"]) == (0, "pass", "k.cu")
    assert kernel["compiler"].lower().startswith(f"{compiler} 1")
    assert (project.check().status, project.check().findings) == (0, [])


@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc"])
def test_an_instance_that_does_not_compile_hides_no_other(pin, compiler):
    source = (
        f'template <int N> __global__ void k(float* o, const uint8_t* w) {{ static_assert(N != 2, "two"); {BODY} }}'
    )
    run = pin(source, DEQUANTIZE, entry="k<{N}>", more=f"sweep.N = [1, 2, 'nothing', 4]\ncompiler = '{compiler}'")
    assert (run.status, [each["status"] for each in run.data["kernels"]]) == (2, ["pass", "not-run", "not-run", "pass"])
    assert "k.cu:4:1: error: static assertion failed" in run.data["kernels"][1]["reason"]


def test_a_name_that_is_missing_or_ambiguous_is_said(project, pin):
    assert pin(f"__global__ void kk(float* o, const uint8_t* w) {BODY}").codes == project.check().codes == ["ptx-entry"]
    template = NAMES["k<float>"]
    assert "give its arguments" in pin(template).err
    instances = "".join(f"template __global__ void k({kind}*, const uint8_t*);" for kind in ("float", "half"))
    assert "choose one of k<float>, k<__half>" in pin(template + instances).err


def test_findings_point_into_headers(project, pin):
    project.write(
        "inc/k.cuh", "\n__global__ void k(float* o, const uint8_t* w) {\n  o[blockIdx.x * 32 + threadIdx.x] = 1;\n}"
    )
    run = pin("#include <k.cuh>", more="include = ['inc']")
    assert [(each["path"], each["line"], each["column"]) for each in run.findings] == [("inc/k.cuh", 2, 17)]
    project.replace("inc/k.cuh", "= 1", "= w[-1]")
    run = project.json("confirm", "--backend", "cpu")
    assert [(each["code"], each["path"], each["line"]) for each in run.findings] == [("kernel-fault", "inc/k.cuh", 3)]


def test_a_header_that_needs_others_before_it(project, pin):
    project.write("first.h", "#define LANES 32")
    assert pin(f"__global__ void k(float* o, const uint8_t* w) {BODY.replace('32', 'LANES')}", more="prelude = ['first.h']").status == 0  # fmt: skip


STRUCT = """struct Inner { char c; double scale; }; struct Args { int zero; float* o; Inner inner; const float* unused; long long n; };
__global__ void k(Args a, uint3 v, const uint8_t* w, half one, Args none) { int i = blockIdx.x * v.y + threadIdx.x;
    if (i < a.n && !a.unused && !none.o) a.o[i] = at(w, i) * a.inner.scale * float(one) * a.inner.c + a.zero; }"""


def test_structs_vectors_and_null_pointers(pin):
    args = "[0, 'out', [{ i8 = -1 }, { f64 = -1 }], 'null', { i64 = 'n' }], [1, 32, 1], 'weights', { f16 = 1 }, []"
    assert pin(STRUCT, DEQUANTIZE.replace("'out', 'weights'", args)).status == 0
    short = pin(STRUCT, DEQUANTIZE.replace("'out', 'weights'", args.replace("[1, 32, 1]", "[1, 32]")))
    assert (short.codes, "passes 8 bytes for v, which has 12" in said(short)) == (["ptx-params"], True)
    assert "pass a list of its members" in said(
        pin(STRUCT, DEQUANTIZE.replace("'out', 'weights'", args.replace("[]", "0")))
    )


IQ4_NL = "__global__ void k(float* o, const uint8_t* w, const %s* table) { int t = threadIdx.x; w += blockIdx.x * 18; o[blockIdx.x * 32 + t] = __half2float(*(const half*)w) * table[w[2 + t %% 16] >> t / 16 * 4 & 15]; }"


def test_a_codebook_as_an_argument(project, pin):
    confirm = DEQUANTIZE.replace("Q8_0", "IQ4_NL").replace("'weights'", "'weights', 'codebook'")
    assert pin(IQ4_NL % "int8_t", confirm).status == 0
    project.write("host.py", "LEVELS = [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 35, 69, 89, 113]")
    run = pin(IQ4_NL % "float", confirm + "\nconstants.codebook = { table = 'host.py::LEVELS', type = 'f32' }")
    assert (run.indices, run.findings[0]["path"]) == ([12], "host.py")


def test_constants_and_padding(pin, backend):
    source = "__global__ void k(float* o, const uint8_t* w, const int* ids) { int i = blockIdx.x * ids[1] + threadIdx.x; o[i] = at(w, i) + ids[0] * w[blockIdx.x * 34 + 40]; }"
    confirm = (
        DEQUANTIZE.replace("'weights'", "'weights', 'ids'")
        + "\nconstants.ids = { type = 'i32', values = [0, 'block_weights'] }"
    )
    if backend.name == "cpu":  # a GPU lets a small over-read pass
        assert "set padding = { weights = 16 }" in said(pin(source, confirm))
    assert pin(source, confirm + "\npadding = { weights = 16, out = 64 }").status == 0


def test_block_major_weights_are_named_as_such(pin):
    source = gemv("at(w, (i / 32 * n + blockIdx.x) * 32 + i % 32)")
    run = pin(source, GEMV)
    assert (run.codes, "reads the weights as [blocks, n]" in said(run)) == (["layout-mismatch"], True)
    assert pin(source, GEMV + "layout = 'block-major'").status == 0
    assert "as [n, blocks]" in said(pin(gemv("at(w, blockIdx.x * k + i)"), GEMV + "layout = 'block-major'"))


def test_a_batch_with_its_strides_and_either_layout(pin):
    batched = GEMV.replace("['n']", "['n', 'm']").replace("'n']\ng", "'n', 'm']\ng")
    strided = gemv("at(w + blockIdx.x * (k / 32 * 34 + 6), i)", "blockIdx.y * (n + 1) + blockIdx.x", "blockIdx.y * 2 * k + i", ", int m")  # fmt: skip
    assert pin(strided, batched + "strides = { weights = 'row_bytes + 6', x = '8 * k', out = '4 * n + 4' }").status == 0
    transposed = gemv("at(w, blockIdx.x * k + i)", "blockIdx.x * m + blockIdx.y", "blockIdx.y * k + i", ", int m")
    assert "writes out as [n,m]" in said(pin(transposed, batched))
    assert pin(transposed, batched + "out_layout = 'nm'").status == 0
    assert pin(transposed.replace("blockIdx.y * k", "blockIdx.y % 16 * k"), batched + "out_layout = 'nm'").codes == ["output-mismatch"]  # fmt: skip


def test_a_swept_m_is_still_any_hole(pin):
    assert pin(gemv("at(w, blockIdx.x * k + i)"), GEMV.replace("[32]", "['16 * m']"), more="sweep.m = [2]").status == 0


@pytest.mark.parametrize(
    ("source", "where"),
    [(gemv("(i < (k & ~63) ? at(w, blockIdx.x * k + i) : 0)"), "k = 1312"), (gemv("at(w, blockIdx.x % 256 * k + i)"), "n = 320")],
)  # fmt: skip
def test_default_sizes_have_an_odd_number_of_blocks_and_many_rows(pin, source, where):
    assert f"sums are wrong at {where}" in said(pin(source, GEMV)).replace("k = 256, ", "")


def test_a_kernel_that_quantises_x_itself(pin):
    source = gemv("at(w, blockIdx.x * k + i)").replace("x[i]", "eight_bits(x[i])")
    source = "__device__ float eight_bits(float v) { float top = fabsf(v); for (int s = 16; s; s /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, s)); return top ? rintf(v * 127 / top) * float(half(top / 127)) : 0; }\n" + source  # fmt: skip
    assert pin(source, GEMV).status == 1
    assert pin(source, GEMV + "precision = 'Q8_1'").status == 0


def test_quant_is_swept_with_the_name_and_one_failure_hides_no_other(project, pin):
    source = f"__global__ void k_q8_0(float* o, const uint8_t* w) {BODY}\n__global__ void k_q8_1(float* o, const uint8_t* w) {BODY}"
    run = pin(
        source, DEQUANTIZE.replace("quant = 'Q8_0'", ""), entry="k_{quant:lower}", more="sweep.quant = ['Q8_1', 'Q8_0']"
    )
    assert [(each["entry"], each["quant"], each["line"], each["status"]) for each in run.data["kernels"]] == [
        ("k_q8_1", "Q8_1", 5, "fail"),
        ("k_q8_0", "Q8_0", 4, "pass"),
    ]
    project.replace("consistency-lint.toml", "'Q8_1', ", "'Q8_2', ")
    assert "`Q8_2` is not one of" in project.cli("check").err


FORMAT = """[[format]]
name = "Q3_Z"
weights = 16
fields = [{ name = "zero", type = "u3" }, { name = "spare", type = "u5" }, { name = "qs", type = "u4", count = 16 }, { name = "d", type = "f32", apart = true }]
codebook = "k.cu::levels"
value = "d * (codebook[qs[2 * i if i < 8 else 2 * i - 15]] - zero)"
"""
OWN = """__constant__ float levels[16] = {0, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, -1, -2, -4, -9};
__global__ void k(float* o, const uint8_t* w, const float* d) { int t = threadIdx.x; w += blockIdx.x * 9;
    o[blockIdx.x * 16 + t] = d[blockIdx.x] * (levels[w[1 + t % 8] >> t / 8 * 4 & 15] - (w[0] & 7)); }"""
OWN_CONFIRM = DEQUANTIZE.replace("Q8_0", "q3_z").replace("'weights'", "'weights', 'd'").replace("32", "16")


@pytest.mark.parametrize(
    ("old", "new", "fields"),
    [("", "", []), ("w[0] & 7", "w[0] & 3", ["zero"]), ("d[blockIdx.x]", "d[0]", ["d"]), ("t / 8 * 4 & 15", "t / 8 * 4 & 7", ["qs"])],
)  # fmt: skip
def test_a_format_of_the_projects_own(pin, old, new, fields):
    run = pin(OWN.replace(old, new), OWN_CONFIRM, top=FORMAT)
    assert (run.status, [each["field"] for each in run.findings]) == (int(bool(fields)), fields)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"u5"', '"u4"', "must fill whole bytes"),
        ('"u5"', '"u17"', "must be u1 to u16"),
        ('"spare"', '"zero"', "a name of their own"),
        ("- zero", "- nought", "unknown name `nought`"),
        ("- zero", "- zero.real", "more than arithmetic"),
        ("- zero", "- abs", "`abs` is a function"),
        ("- 15", "- 14", "an index is outside `qs`"),
        ("2 * i if", "i / 2 if", "divide with //"),
        ("- zero", "/ zero", "not finite"),
        ("::levels", "::level", "level"),
        ("weights = 16", "weights = 0", "must be from 1 to"),
    ],
)
def test_a_wrong_format_gets_a_clear_error(pin, old, new, words):
    run = pin(OWN, OWN_CONFIRM, top=FORMAT.replace(old, new))
    assert (run.status, words in run.err) == (2, True)


def test_nf4_with_another_group_and_a_codebook_rounded_as_a_whole(project, backend, cuda_compiler):
    project.copy_fixture("discovered")
    levels = "-1.0f, -0.6962f, -0.5251f, -0.3949f, -0.2844f, -0.1848f, -0.0911f, 0.0f, 0.0796f, 0.1609f, 0.2461f, 0.3379f, 0.4407f, 0.5626f, 0.7230f, 1.0f"
    head, _, rest = project.read("kernels.cu").partition("nf4_levels[16] = {")
    project.write("kernels.cu", f"{head}nf4_levels[16] = {{{levels}{rest[rest.index('};') :]}".replace("float* absmax", "half* absmax").replace("absmax[i / block_size]", "float(absmax[i / block_size])"))  # fmt: skip
    project.config("""[[kernel]]\nid = 'k'\nsource = 'kernels.cu'\nentry = 'dequantize_nf4'\n[kernel.confirm]\nop = 'dequantize'\nquant = 'NF4'
        group_size = 128\nscale_type = 'f16'\nargs = ['weights', 'scales', 'out', 128, 'n']\ngrid = [8]\nblock = [256]""")
    assert "rounded to 4 decimals" in project.cli("confirm", "--backend", backend.name).out
    project.replace("kernels.cu", "0.2461f", "0.2462f")
    assert project.json("confirm", "--backend", backend.name).indices == [10]


def test_flags_reach_the_compiler_and_none_runs_a_program_unasked(project, pin):
    source = f"__global__ void k(float* o, const uint8_t* w) {BODY.replace('32', 'LANES')}"
    for compiler in ("nvrtc", "nvcc"):
        assert pin(source, more=f"compiler = '{compiler}'\nflags = ['-use_fast_math', '-O3', '-DLANES=32']").status == 0
    for flag in ("-ccbin=./evil", "-Xcompiler=-wrapper", "--options-file=x", "-DX=$(touch ran)", "-DX=1 -run", "@x"):
        run = pin(source, more=f"compiler = 'nvcc'\nflags = ['{flag}']")
        assert (run.status, "--allow-commands" in run.err) == (2, True)
    assert (
        pin(source, DEQUANTIZE, "--allow-commands", more="compiler = 'nvcc'\nflags = ['-Xcompiler=-DLANES=32']").status
        == 0
    )


ORDINARY = """#include <cstdint>
#include <cfloat>
#include <float.h>
#include <cmath>
#include <cstdio>
#include <cassert>
#include <climits>
#include <limits>
#include <type_traits>
#include <cuda_runtime.h>
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <mma.h>
#include <cooperative_groups.h>
__global__ void k(float* o, const std::uint8_t* w) {
    static_assert(std::is_same<std::int32_t, int>::value && INT32_MAX == std::numeric_limits<int>::max() && UINT64_MAX + 1 == 0, "");
    constexpr float top = INFINITY; static_assert(top > FLT_MAX, "");
    int i = blockIdx.x * 32 + cooperative_groups::this_thread_block().thread_rank();
    o[i] = fminf(std::fmax(at(w, i), -INFINITY), FLT_MAX) * (NAN != NAN);
}
void launch(float* o, const uint8_t* w) { k<<<1, 32>>>(o, w); cudaDeviceSynchronize(); }"""


def test_ordinary_headers_work_with_nvrtc_alone_and_a_missing_one_is_named(pin):
    run = pin(ORDINARY, more="compiler = 'nvrtc'")
    assert (run.status, run.err) == (0, "")
    assert pin("#include <vector>\nstd::vector<int> sizes;\n" + ORDINARY, more="compiler = 'nvrtc'").status == 0
    run = pin("#include <regex>\n" + ORDINARY, more="compiler = 'nvrtc'")
    assert (run.status, "cannot find the header regex: add its folder to `include`" in run.err) == (2, True)
    assert "there is no compiler at" in pin(ORDINARY, DEQUANTIZE, "--compiler", "/nowhere").err


def test_a_header_that_its_own_headers_include(project, cuda_compiler):
    project.write("other.cuh", '#pragma once\n#include "k.cuh"\n')
    project.write(
        "k.cuh", f'#pragma once\n{HEAD}{Q8_0}#include "other.cuh"\n__global__ void k(float* o, const uint8_t* w) {BODY}'
    )
    project.config(f"[[kernel]]\nid = 'k'\nsource = 'k.cuh'\nentry = 'k'\n[kernel.confirm]\n{DEQUANTIZE}")
    (kernel,) = project.json("confirm", "--backend", "cpu").data["kernels"]
    assert (kernel["status"], kernel["path"], kernel["line"]) == ("pass", "k.cuh", 6)


@pytest.mark.parametrize(("layout", "codes"), [("row_major", []), ("col_major", ["layout-mismatch"])])
def test_tensor_cores(pin, layout, codes):
    source = f"""#include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void k(float* out, const half* a, const half* b, int n, int depth) {{
            fragment<matrix_a, 16, 16, 16, half, row_major> left;
            fragment<matrix_b, 16, 16, 16, half, {layout}> right;
            fragment<accumulator, 16, 16, 16, float> sum;
            fill_fragment(sum, 0.f);
            const bool by_rows = {int(layout == "row_major")};
            int row = 16 * blockIdx.y, column = 16 * blockIdx.x;
            for (int i = 0; i < depth; i += 16) {{
                load_matrix_sync(left, a + row * depth + i, depth);
                load_matrix_sync(right, by_rows ? b + i * n + column : b + column * depth + i, by_rows ? n : depth);
                mma_sync(sum, left, right, sum);
            }}
            store_matrix_sync(out + row * n + column, sum, n, mem_row_major);
        }}"""
    confirm = """op = 'matmul'
        b_layout = 'kn'
        types = { a = 'f16', b = 'f16' }
        sizes = { m = 16, n = 32, k = 48 }
        args = ['out', 'a', 'b', 'n', 'k']
        grid = ['n / 16', 'm / 16']
        block = [32]"""
    assert pin(source, confirm).codes == codes


@pytest.mark.parametrize(
    ("head", "scale"),
    [("D4", "((const float*)y)[i % 128 / 32]"), ("DS4", "__half2float(((const half*)y)[i % 128 / 32 * 2])")],
)
def test_activations_as_mul_mat_q_takes_them(pin, head, scale):
    source = f"""__global__ void k(float* out, const uint8_t* w, const uint8_t* x, int depth, int n) {{
        float sum = 0;
        for (int i = threadIdx.x; i < depth; i += 32) {{
            const uint8_t* y = x + (i / 128 * gridDim.y + blockIdx.y) * 144;
            sum += at(w, blockIdx.x * depth + i) * {scale} * (int8_t)y[16 + i % 128];
        }}
        {SUM} out[blockIdx.y * n + blockIdx.x] = sum; }}"""
    confirm = GEMV.replace("['n']", "['n', 'm']") + f"types.x = 'Q8_1_{head}'\nsizes = {{ k = 256, n = 5, m = 3 }}"
    assert pin(source, confirm).status == 0
    assert pin(source.replace("gridDim.y + blockIdx.y", "1 + blockIdx.y * 2"), confirm).status == 1


def test_a_failed_assert_is_shown_with_what_was_printed(project, cuda_compiler):
    check = 'if (threadIdx.x == 3) printf("lane %d of %s: %.1f\\n", threadIdx.x, "k", 1.5); assert(threadIdx.x < 31);'
    project.write(
        "k.cu",
        f"{HEAD}#include <assert.h>\n#include <stdio.h>\n{Q8_0}__global__ void k(float* o, const uint8_t* w) {{ {check} {BODY} }}",
    )
    project.config(f"[[kernel]]\nid = 'k'\nsource = 'k.cu'\nentry = 'k'\n[kernel.confirm]\n{DEQUANTIZE}")
    message = said(project.json("confirm", "--backend", "cpu"))
    assert "thread (31,0,0) of block (0,0,0) fails the assertion `threadIdx.x < 31`" in message
    assert "lane 3 of k: 1.5" in message


def test_a_clear_fifth_bit_that_adds_one_is_put_down_to_its_field(pin):
    source = """__global__ void k(float* o, const uint8_t* w) {
        int i = threadIdx.x; w += blockIdx.x * 22;
        int code = (w[6 + i % 16] >> i / 16 * 4 & 15) + (w[2 + i / 8] >> i % 8 & 1 ? 16 : 1);
        o[blockIdx.x * 32 + i] = __half2float(*(const half*)w) * (code - 16); }"""
    assert "misreads `qh`" in said(pin(source, DEQUANTIZE.replace("Q8_0", "Q5_0")))
