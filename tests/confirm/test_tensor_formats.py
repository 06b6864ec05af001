"""Formats of several tensors, pinned: small kernels in CUDA C that read them as their own libraries do."""

import pytest

HEAD = "#include <cuda_fp16.h>\n#include <cuda_fp8.h>\ntypedef unsigned u32;\n"
GPTQ = """__device__ int field(const u32* words, int stride, int at, int bits) {
    int first = at * bits / 32, shift = at * bits % 32;
    unsigned long long pair = words[first * stride] | (shift + bits > 32 ? (unsigned long long)words[(first + 1) * stride] << 32 : 0);
    return pair >> shift & (1 << bits) - 1;
}
__device__ float weight(const u32* w, const u32* zeros, const half* scales, const int* g_idx, int k, int n, int K, int N, int bits, int size) {
    int group = g_idx[k];
    int zero = field(zeros + group * (N * bits / 32), 1, n, bits) + 1;
    return __half2float(scales[group * N + n]) * (field(w + n, N, k, bits) - zero);
}
"""
AWQ = """__device__ float weight(const u32* w, const u32* zeros, const half* scales, const int* g_idx, int k, int n, int K, int N, int bits, int size) {
    int shift = 4 * (n % 8 / 2 + 4 * (n % 2)), group = k / size;
    int zero = zeros[group * (N / 8) + n / 8] >> shift & 15;
    return __half2float(scales[group * N + n]) * ((int)(w[k * (N / 8) + n / 8] >> shift & 15) - zero);
}
"""
FP8 = """__device__ float weight(const u32* w, const u32* zeros, const half* scales, const int* g_idx, int k, int n, int K, int N, int bits, int size) {
    return __half2float(scales[n / 128 * (K / 128) + k / 128]) * float(((const __nv_fp8_e4m3*)w)[n * K + k]);
}
"""
KERNELS = """#define PARAMETERS const u32* w, const u32* zeros, const half* scales, const int* g_idx, float* out, int K, int N, int bits, int size
extern "C" __global__ void dequantize(PARAMETERS, const float* x) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i < K * N) out[i] = weight(w, zeros, scales, g_idx, i / N, i % N, K, N, bits, size);
}
extern "C" __global__ void gemv(PARAMETERS, const float* x) {
    float sum = 0;
    for (int k = threadIdx.x; k < K; k += 32) sum += weight(w, zeros, scales, g_idx, k, blockIdx.x, K, N, bits, size) * x[k];
    for (int s = 16; s; s /= 2) sum += __shfl_xor_sync(~0u, sum, s);
    if (!threadIdx.x) out[blockIdx.x] = sum;
}
"""
FORMATS = {
    "GPTQ": (GPTQ, ["qzeros", "scales", "g_idx"], "bits", ""),
    "AWQ": (AWQ, ["qzeros", "scales", "null"], 4, ""),
    "FP8": (FP8, ["null", "scales", "null"], 8, 'group_size = 128\ngroup_rows = 128\nscale_type = "f16"'),
}
LAUNCHES = {
    "dequantize": 'grid = ["cdiv(k * n, 64)"]\nblock = [64]\nout_layout = "kn"',
    "gemv": 'grid = ["n"]\nblock = [32]\nsizes = { k = "min(k, 1024)" }',
}


def rule(quant, op, more="", name="k"):
    _, buffers, bits, keys = FORMATS[quant]
    args = ["weights", *buffers, "out", "k", "n", bits, "group_size", "x" if op == "gemv" else "null"]
    confirm = f'op = "{op}"\nquant = "{quant}"\nargs = {args}\n{LAUNCHES[op]}\n{keys}\n{more}'
    return f'[[kernel]]\nid = "{name}"\nsource = "{name}.cu"\nentry = "{op}"\n[kernel.confirm]\n{confirm}\n'


@pytest.fixture
def confirm(project, cuda_compiler):
    def run(quant, op, old="", new="", more=""):
        source = HEAD + FORMATS[quant][0] + KERNELS
        assert old in source
        project.write("k.cu", source.replace(old, new))
        project.config(rule(quant, op, more))
        return project.json("confirm", "--backend", "cpu")

    return run


@pytest.mark.parametrize("op", LAUNCHES)
@pytest.mark.parametrize(
    ("quant", "more"), [("GPTQ", ""), ("GPTQ", "bits = 3\ngroup_size = 32"), ("AWQ", ""), ("FP8", "")]
)
def test_a_right_kernel_passes_exactly(confirm, quant, op, more):
    run = confirm(quant, op, more=more)
    assert (run.status, run.findings) == (0, [])
    assert " exactly" in run.data["kernels"][0]["reason"]


@pytest.mark.parametrize("op", LAUNCHES)
@pytest.mark.parametrize(
    ("quant", "old", "new", "said"),
    [
        (
            "GPTQ",
            "n, bits) + 1;",
            "n, bits);",
            "misreads `qzeros`: its zero point is wrong, so every weight is off by +1 steps",
        ),
        ("GPTQ", "g_idx[k];", "k / size;", "takes `qzeros` and `scales` from another group"),
        ("GPTQ", "scales[group * N + n]", "scales[n]", "takes `scales` from another group"),
        ("AWQ", "n / 8] >> shift & 15;", "n / 8] >> 4 * (n % 8) & 15;", "takes `qzeros` in another order"),
        ("AWQ", "n / 8] >> shift & 15)", "n / 8] >> 4 * (n % 8) & 15)", "takes `qweight` in another order"),
        ("FP8", "+ k / 128]", "]", "takes `scales` from another group"),
        ("FP8", "__nv_fp8_e4m3", "signed char", "FP8 weights probed"),
    ],
)
def test_a_finding_names_the_tensor_and_how_it_is_misread(confirm, quant, op, old, new, said):
    run = confirm(quant, op, old, new)
    assert run.status == 1
    assert said in run.findings[0]["message"]


@pytest.mark.parametrize("op", LAUNCHES)
def test_a_scale_that_serves_too_many_rows_fails(confirm, op):
    assert confirm("FP8", op, "n / 128 * (K / 128) + ", "").status == 1


WRAPPING = "(field(zeros + group * (N * bits / 32), 1, n, bits) + 1) % (1 << bits);"
CARRYING = "field(zeros + group * (N * bits / 32), 1, n, bits) + 1;"


@pytest.mark.parametrize("op", LAUNCHES)
def test_either_reading_of_the_largest_zero_passes_unless_a_rule_demands_one(confirm, op):
    for zero, reading in ((CARRYING, "unwrapped"), (WRAPPING, "wrapped")):
        run = confirm("GPTQ", op, CARRYING, zero)
        assert (run.status, run.data["kernels"][0]["reading"]) == (0, reading)
    run = confirm("GPTQ", op, more='reading = "wrapped"')
    assert (run.status, "as unwrapped, and its rule demands wrapped" in run.findings[0]["message"]) == (1, True)


def test_two_kernels_that_read_the_largest_zero_differently_are_a_warning(project, cuda_compiler):
    for name, zero in (("a", CARRYING), ("b", WRAPPING)):
        project.write(f"{name}.cu", HEAD + GPTQ.replace(CARRYING, zero) + KERNELS)
    project.config(rule("GPTQ", "dequantize", name="a") + rule("GPTQ", "gemv", name="b"))
    run = project.json("confirm", "--backend", "cpu")
    assert (run.status, [(each["severity"], each["path"]) for each in run.findings]) == (0, [("warning", "b.cu")])
    project.config(rule("GPTQ", "dequantize", name="a") + rule("GPTQ", "dequantize", "bits = 2", name="b"))
    run = project.json("confirm", "--backend", "cpu")
    assert (run.findings, [each["parameters"]["bits"] for each in run.data["kernels"] if each["rule"]]) == ([], [4, 2])


def test_an_output_that_is_transposed_is_named(confirm):
    run = confirm("AWQ", "dequantize", "i / N, i % N", "i % K, i / K")
    assert (run.codes, 'out_layout = "nk"' in run.findings[0]["notes"][0]) == (["layout-mismatch"], True)


def test_a_bad_description_gets_all_of_its_errors_with_their_keys(project):
    project.config("""[[format]]
name = "BAD"
tensors = [
    { name = "q", type = "u40", shape = ["k", "k"] },
    { name = "s", type = "f16", shape = ["n", "k / 32"], order = [0, 0], word = 12, packed = "k" },
    { name = "z", type = "u4", shape = ["n", "k / 48"], tile = [2] },
]
group_index = "q"
value = "s * (q - zero)"
""")
    run = project.cli("confirm")
    keys = "tensors[0].type tensors[0].shape tensors[1].order tensors[1].word tensors[1].packed tensors[2].shape tensors[2].tile group_index value"
    assert run.status == 2
    assert [key for key in keys.split() if f"format[0].{key}:" not in run.err] == []


@pytest.mark.parametrize(
    ("more", "said"), [("bits = 40", "bits: GPTQ cannot be so"), ('reading = "other"', "not one of unwrapped, wrapped")]
)
def test_a_setting_that_a_format_cannot_have_is_an_error(project, more, said):
    project.config(rule("GPTQ", "gemv", more))
    run = project.cli("confirm")
    assert (run.status, said in run.err) == (2, True)


@pytest.mark.parametrize("name", ["bias", "residual", "ids", "row", "δ"])
def test_a_field_that_lies_apart_may_bear_the_name_of_a_fused_input(project, cuda_compiler, name):
    project.write(
        "k.cu",
        """extern "C" __global__ void gemv(const signed char* w, const float* d, const float* x, float* out, int k) {
            float sum = 0;
            for (int i = threadIdx.x; i < k; i += 32) sum += d[(blockIdx.x * k + i) / 32] * w[blockIdx.x * k + i] * x[i];
            for (int s = 16; s; s /= 2) sum += __shfl_xor_sync(~0u, sum, s);
            out[blockIdx.x] = sum;
        }""",
    )
    project.config(f"""[[format]]
name = "OWN"
weights = 32
fields = [{{ name = "qs", type = "i8", count = 32 }}, {{ name = "{name}", type = "f32", apart = true }}]
value = "{name} * qs[i]"
[[kernel]]
id = "k"
source = "k.cu"
entry = "gemv"
[kernel.confirm]
op = "gemv"
quant = "OWN"
args = ["weights", "{name}", "x", "out", "k"]
{LAUNCHES["gemv"]}
""")
    run = project.json("confirm", "--backend", "cpu")
    assert (run.status, run.findings) == (0, [])
