"""A project's own format, whose oracle is its own decoder: on the host, in a program, or a kernel."""

import sys

import pytest
from samples import FIXTURES

from consistency_lint.confirm import pinned, workers
from consistency_lint.kernels.host.build import CBuild

# 64 weights in 40 bytes. Each 16 have a sub-scale, and a bit that chooses their half of the table.
BLOCK = "typedef struct { float d; unsigned char upper, spare, scales[2], qs[32]; } block;\n"
LEVELS = "{-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113}"
WEIGHT = f"""static const signed char levels[16] = {LEVELS};
static float weight(const block* blocks, int at) {{
    const block* b = blocks + at / 64;
    int i = at % 64, group = i / 16;
    int scale = (b->scales[group / 2] >> 4 * (group % 2) & 15) - 8;
    int code = b->qs[i % 32] >> 4 * (i / 32) & 15;
    return b->d * scale * (levels[code] + 4 * (b->upper >> group & 1));
}}
"""
LOOP = "for (int at = 0; at < n; at++) out[at] = weight(blocks, at);"
HOST = f"#include <stdlib.h>\n#include <unistd.h>\n{BLOCK}{WEIGHT}void decode(const block* blocks, float* out, int n) {{ {LOOP} }}\n"
CUDA = (
    "#include <cuda_fp16.h>\n"
    + BLOCK
    + WEIGHT.replace("static", "__device__")
    + """extern "C" __global__ void dequantize_zq4(const block* blocks, float* out, int n) {
    int at = blockIdx.x * 64 + threadIdx.x;
    if (at < n) out[at] = weight(blocks, at);
}
extern "C" __global__ void gemv_zq4(const block* blocks, const float* x, float* out, int k) {
    float sum = 0;
    for (int at = threadIdx.x; at < k; at += 32) sum += weight(blocks, blockIdx.x * k + at) * x[at];
    for (int s = 16; s; s /= 2) sum += __shfl_xor_sync(~0u, sum, s);
    if (!threadIdx.x) out[blockIdx.x] = sum;
}
"""
)
PROGRAM = f"""import struct
from protocol import serve

def decode(entry, blocks, out):
    levels, weights = [{LEVELS[1:-1]}], []
    for d, upper, _, scales, qs in struct.iter_unpack("<fBBH32s", blocks):
        for i in range(64):
            level = levels[qs[i % 32] >> 4 * (i // 32) & 15] + 4 * (upper >> i // 16 & 1)
            weights.append(d * ((scales >> 4 * (i // 16) & 15) - 8) * level)
    struct.pack_into(f"<{{len(weights)}}f", out, 0, *weights)

serve(decode)
"""
BYTES = 'bytes = 40\nscales = [{ name = "d", offset = 0, type = "f32" }]'
FIELDS = """fields = [
    { name = "d", type = "f32" }, { name = "upper", type = "u1", count = 4 }, { name = "spare", type = "u12" },
    { name = "scales", type = "u4", count = 4 }, { name = "qs", type = "u4", count = 64 },
]"""
ARGS = 'args = ["weights", "out", "n"]'
GRID = 'grid = ["cdiv(n, 64)"]\nblock = [64]'
IN_C = f'source = "ref.c"\nentry = "decode"\n{ARGS}'
IN_PYTHON = f'program = [{sys.executable!r}, "ref.py"]\nsource = "ref.py"\nentry = "decode"\nargs = ["weights", "out"]'
IN_CUDA = f'source = "ref.cu"\nentry = "dequantize_zq4"\n{ARGS}\n{GRID}'


def rule(name, source, entry, confirm):
    return f'[[kernel]]\nid = "{name}"\nsource = "{source}"\nentry = "{entry}"\n[kernel.confirm]\nquant = "ZQ4"\n{confirm}\n'


DEQUANTIZE = rule("dequantize", "k.cu", "dequantize_zq4", f'op = "dequantize"\n{ARGS}\n{GRID}')
GEMV = rule(
    "gemv",
    "k.cu",
    "gemv_zq4",
    'op = "gemv"\nargs = ["weights", "x", "out", "k"]\ngrid = ["n"]\nblock = [32]\nsizes = { k = "min(k, 512)" }',
)


@pytest.fixture
def engine(project, cuda_compiler):
    for name, text in {"ref.c": HOST, "ref.py": PROGRAM, "ref.cu": CUDA, "k.cu": "// Another.\n" + CUDA}.items():
        project.write(name, text)
    project.replace("k.cu", "b->d * scale * (", "scale * b->d * (0 + ")
    project.write("protocol.py", (FIXTURES / "host/protocol.py").read_bytes())
    return project


def describe(project, reference=IN_C, rules=DEQUANTIZE, layout=BYTES):
    project.config(f'[[format]]\nname = "ZQ4"\nweights = 64\n{layout}\n[format.reference]\n{reference}\n{rules}')


def confirm(project, *more):
    return project.json("confirm", "--backend", "cpu", "--allow-commands", *more)


def row(run, rule="dequantize"):
    return next(each for each in run.data["kernels"] if each["rule"] == rule)


def assert_not_judged(run, said):
    assert run.status == 2
    assert row(run)["status"] == "not-run"
    assert said in row(run)["reason"]
    assert run.codes == ["not-checked"]


@pytest.mark.parametrize(
    ("reference", "name"), [(IN_C, "ref.c::decode"), (IN_PYTHON, "ref.py::decode"), (IN_CUDA, "ref.cu::dequantize_zq4")]
)
def test_a_pass_says_that_it_agrees_with_the_reference_and_names_it(engine, reference, name):
    describe(engine, reference, DEQUANTIZE + GEMV)
    run = confirm(engine)
    assert (run.status, run.findings) == (0, [])
    for each in (row(run), row(run, "gemv")):
        assert (each["status"], each["reference"]) == ("pass", name)
        assert each["reason"].startswith(f"agrees with your reference {name}: decodes ZQ4 within")


def test_the_text_says_so_too_and_self_test_plants_a_fault(engine):
    describe(engine)
    arguments = "--backend", "cpu", "--allow-commands"
    assert "dequantize_zq4 agrees with your reference ref.c::decode" in engine.cli("confirm", *arguments).out
    run = engine.cli("self-test", *arguments)
    assert run.status == 0
    assert "a wrong bit in what the kernel stores is reported" in run.out
    engine.replace("ref.c", LOOP, "")
    run = engine.cli("self-test", *arguments)
    assert run.status == 2
    assert "the reference of ZQ4" in run.out + run.err


@pytest.mark.parametrize(
    ("old", "new", "as_bytes", "as_fields"),
    [
        ("& 15) - 8;", "& 15) * 2 - 15;", "bytes 6-7", "scales"),
        ("& 15) - 8;", "& 15) - 7;", "bytes 6-7", "scales"),
        ("scales[group / 2]", "scales[0]", "byte 7", "scales"),
        ("b->upper >> group & 1", "0", "bits 0-3 of byte 4", "upper"),
        ("(i / 32) & 15;", "(i / 32) & 7;", "bytes 8-39", "qs"),
        ("scale * b->d", "scale * fabsf(b->d)", "d", "d"),
    ],
)
def test_a_finding_names_the_bytes_or_the_field(engine, old, new, as_bytes, as_fields):
    engine.replace("k.cu", old, new)
    for layout, name in ((BYTES, as_bytes), (FIELDS, as_fields)):
        describe(engine, layout=layout)
        run = confirm(engine)
        assert (run.status, run.codes, run.findings[0]["field"]) == (1, ["decode-mismatch"], name)
        assert row(run)["reference"] == "ref.c::decode"


def test_two_fields_that_are_alike_are_told_apart(engine):
    for file in ("ref.c", "k.cu"):
        engine.replace(file, "int code =", "scale *= 1 - 2 * (b->spare >> group & 1); int code =")
    engine.replace("k.cu", "b->upper >> group", "b->upper >> group / 2")
    describe(engine)
    assert confirm(engine).findings[0]["field"] == "bits 1-3 of byte 4"


def test_a_reference_that_only_approximates_a_table_is_no_misread_scale(engine):
    engine.replace("ref.c", "levels[code] +", "levels[code] + code % 3 * 0.2f +")
    describe(engine)
    (finding,) = confirm(engine).findings
    assert finding["field"] is None
    assert any(note.startswith("no weight is off by more than 0.") for note in finding["notes"])
    describe(engine, f'{IN_C}\nprecision = "bf16"')
    assert confirm(engine).status == 0


def test_one_wrong_entry_of_a_table_fails_a_gemv(engine):
    engine.replace("k.cu", "89, 113", "89, 112")
    describe(engine, rules=GEMV)
    assert confirm(engine).codes == ["decode-mismatch"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("void decode(", "void unpack(", "defines no function `decode`"),
        (LOOP, "syntax error", "cannot compile"),
        (LOOP, "extern void fill(void); fill();", "nothing defines `fill`; name its file or library in `flags`"),
        (LOOP, "abort();", "faults: it ended with"),
        ("at < n", "at <= n", "out of bounds"),
        ("at < n", "at < n / 2", "writes 8,192 of the 16,384 elements"),
        ("= weight(blocks, at)", "= weight(blocks, at) / (at % 99)", "not finite"),
        ("= weight(blocks, at)", "= weight(blocks, at) + getpid()", "not repeatable"),
        ("= weight(blocks, at)", "= weight(blocks, at) * (1 + rand() % 2)", "not repeatable"),
        ("= weight(blocks, at)", "= 0", "ignores its input: every block gives zeros"),
        ("= weight(blocks, at)", "= at % 64", "ignores its input: every block gives the same"),
        ("= weight(blocks, at)", "= at", "differently in another place"),
        ("= weight(blocks, at)", "= weight(blocks, at % 64)", "ignores its input"),
        ("= weight(blocks, at)", "= at % 64 < 48 ? weight(blocks, at) : 0", "for weights 48-63"),
        ("= weight(blocks, at)", "= blocks[at / 64].d", "ignores its codes"),
        ("b->d * scale", "scale", "ignores its scales"),
        # Only the later probes have such scales.
        (LOOP, f"for (int at = 0; at < n / 64; at++) if (blocks[at].d > 100) abort(); {LOOP}", "faults"),
    ],
)
def test_a_reference_that_does_not_work_is_never_a_verdict(engine, old, new, said):
    engine.replace("ref.c", old, new)
    engine.write("k.c", HOST)
    describe(engine, rules=on_host().replace("ref.c", "k.c"))
    run = confirm(engine)
    assert_not_judged(run, said)
    assert row(run)["reason"].startswith("the reference of ZQ4, ref.c::decode, ")


@pytest.mark.parametrize(
    ("reference", "layout", "said"),
    [
        (IN_C.replace("ref.c", "absent.c"), BYTES, "absent.c"),
        (IN_C + '\nflags = ["-lnowhere"]', BYTES, "nowhere"),
        (IN_C.replace(', "n"]', "]"), BYTES, "`args` passes"),
        (IN_PYTHON.replace('"ref.py"]', '"absent.py"]'), BYTES, "printed no greeting"),
        (IN_CUDA.replace("cdiv(n, 64)", "n / 128"), BYTES, "writes 8,192 of"),
        (IN_C, "bytes = 40\nscales = []", "is every float of a block described"),
        (IN_C, BYTES.replace("40", "36"), "out of bounds"),
        (IN_C, BYTES.replace("40", "44"), "the reference of ZQ4"),
    ],
)
def test_nor_is_one_that_is_wrongly_described(engine, reference, layout, said):
    describe(engine, reference, layout=layout)
    assert_not_judged(confirm(engine), said)


def test_a_reference_that_hangs_is_stopped(engine):
    engine.replace("ref.c", LOOP, "pause();")
    describe(engine, f"{IN_C}\ntimeout = 0.5")
    assert_not_judged(confirm(engine), "did not end within 0.5 s")


@pytest.mark.parametrize("reference", [IN_C, IN_PYTHON])
def test_a_reference_on_the_host_needs_permission(engine, reference):
    describe(engine, reference)
    assert_not_judged(engine.json("confirm", "--backend", "cpu"), "--allow-commands")


def on_host(more=""):
    return rule("dequantize", "ref.c", "decode", f'op = "dequantize"\n{ARGS}').replace(
        "[kernel.c", f"{more}\n[kernel.c"
    )


@pytest.mark.parametrize(
    ("reference", "rules"),
    [
        (IN_C, on_host()),
        (IN_C, on_host('include = ["."]')),
        (IN_CUDA, DEQUANTIZE.replace("k.cu", "./ref.cu")),
        (IN_CUDA + "\ndefines.UNUSED = 1", DEQUANTIZE.replace("k.cu", "ref.cu")),
        (IN_PYTHON, f'[[kernel]]\nid = "dequantize"\n{IN_PYTHON}\n'.replace("args", 'confirm.quant = "ZQ4"\nconfirm.op = "dequantize"\nconfirm.args')),
    ],
)  # fmt: skip
def test_a_kernel_is_not_confirmed_against_itself(engine, reference, rules):
    describe(engine, reference, rules)
    assert_not_judged(confirm(engine), "agreeing with itself")


def test_one_function_that_is_built_in_two_ways_is_two_decoders(engine):
    engine.replace("ref.c", "& 15) - 8;", "& 15) - BIAS;")
    describe(engine, f"{IN_C}\ndefines.BIAS = 8", on_host("defines.BIAS = 7"))
    assert confirm(engine).codes == ["decode-mismatch"]


@pytest.mark.parametrize(("reference", "file"), [(IN_C, "ref.c"), (IN_PYTHON, "ref.py"), (IN_CUDA, "ref.cu")])
def test_an_edit_to_the_reference_is_seen(engine, reference, file):
    describe(engine, reference, layout=FIELDS)
    assert confirm(engine).status == 0
    engine.replace(file, "- 8", "- 7")
    assert confirm(engine).status == 1


def test_a_verdict_by_a_kernel_is_remembered(engine, monkeypatch):
    describe(engine, IN_CUDA)
    first = confirm(engine)
    monkeypatch.setattr(pinned, "judge", None)
    assert (first.status, confirm(engine).data["kernels"]) == (0, first.data["kernels"])


def test_it_is_built_once_for_all_workers(engine, monkeypatch):
    link = CBuild._link

    def logged(*arguments):
        with open(engine.root / "log", "a") as log:
            log.write("linked\n")
        return link(*arguments)

    monkeypatch.setattr(CBuild, "_link", logged)
    monkeypatch.setattr(workers, "usable_cores", lambda: 3)
    describe(engine, rules="".join(DEQUANTIZE.replace('id = "dequantize"', f'id = "{name}"') for name in "abcd"))
    run = confirm(engine)
    assert [each["status"] for each in run.data["kernels"] if each["rule"]] == ["pass"] * 4
    assert engine.read("log") == "linked\n"


def test_a_function_that_is_told_no_count_decodes_one_block(engine):
    engine.replace("ref.c", "float* out, int n) {", "float* out) { int n = 64;")
    describe(engine, IN_C.replace(', "n"]', "]"))
    assert confirm(engine).status == 0


def test_the_bound_allows_for_a_reference_that_rounds_to_halves(engine):
    engine.replace("ref.cu", "float* out, int n", "half* out, int n")
    describe(engine, f'{IN_CUDA}\ntypes.out = "f16"', DEQUANTIZE + GEMV)
    assert confirm(engine).status == 0
    engine.replace("k.cu", "-10, 1, 13", "-10, 2, 13")
    assert confirm(engine).codes == ["decode-mismatch"] * 2


def test_the_bound_allows_for_terms_that_cancel(engine):
    """Where a level is 1 the terms are 101 and 100, and a tenth is no power of two."""
    engine.replace("ref.c", "b->d * scale", "b->d * 0.1f * scale")
    cancelling = "float step = b->d * 0.1f * scale; return step * (100 + levels[code] + 4 * (b->upper >> group & 1)) - step * 100; //"
    engine.replace("k.cu", "return scale", cancelling)
    describe(engine)
    assert confirm(engine).status == 0
    engine.replace("k.cu", "step * 100;", "step * 100.01f;")
    assert confirm(engine).status == 1


def test_weights_too_large_for_a_half_get_smaller_scales(engine):
    for file in ("ref.c", "k.cu"):
        engine.replace(file, "& 15) - 8;", "& 15) * 128 - 1000;")
    engine.replace("k.cu", "float* out, int n", "half* out, int n")
    describe(engine, rules=DEQUANTIZE + 'types.out = "f16"')
    assert confirm(engine).status == 0


def test_a_scale_may_lie_apart(engine):
    layout = 'fields = [{ name = "qs", type = "i8", count = 64 }, { name = "d", type = "f32", apart = true }]'
    body = "(const signed char* qs, const float* d, float* out, int n) { for (int at = 0; at < n; at++) out[at] = qs[at] * d[at / 64]; }\n"
    engine.write("ref.c", f"void decode{body}void other{body}")
    args = 'args = ["weights", "d", "out", "n"]'
    describe(engine, IN_C.replace(ARGS, args), on_host().replace(ARGS, args).replace('"decode"', '"other"'), layout)
    assert confirm(engine).status == 0


def test_a_program_is_itself_however_its_path_is_spelled(engine):
    served = IN_PYTHON.replace('source = "ref.py"\n', "")
    own = served.replace('"ref.py"', '"./ref.py"').replace("args", 'confirm = { op = "dequantize", quant = "ZQ4", args')
    describe(engine, served, f'[[kernel]]\nid = "dequantize"\n{own} }}\n')
    assert_not_judged(confirm(engine), "agreeing with itself")


WGSL = """@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var levels = array<i32, 16>(LEVELS);
    let first = id.x / 64u * 10u; let i = id.x % 64u; let head = words[first + 1u];
    let code = (words[first + 2u + i % 32u / 4u] >> (i % 4u * 8u + i / 32u * 4u)) & 15u;
    let scale = i32((head >> (16u + i / 16u * 4u)) & 15u) - 8;
    out[id.x] = bitcast<f32>(words[first]) * f32(scale * (levels[code] + 4 * i32((head >> (i / 16u)) & 1u)));
}
""".replace("LEVELS", LEVELS[1:-1])
SHADER_LAUNCH = 'args = ["weights", "out"]\ngrid = ["blocks"]\nblock = [64]'


def test_a_shader_may_be_on_either_side(engine, wgpu_adapter):
    engine.write("k.wgsl", WGSL)
    describe(engine, rules=rule("dequantize", "k.wgsl", "main", f'op = "dequantize"\n{SHADER_LAUNCH}'))
    assert confirm(engine).status == 0
    describe(engine, f'source = "k.wgsl"\nentry = "main"\n{SHADER_LAUNCH}', DEQUANTIZE + GEMV)
    assert confirm(engine).status == 0


def found(run):
    return {(each["path"], each["entry"]): each for each in run.data["kernels"]}


def test_kernels_with_no_rule_are_held_to_it(engine):
    (engine.root / "ref.cu").unlink()
    describe(engine, rules="")
    run = confirm(engine)
    assert (run.status, len(found(run))) == (0, 2)
    assert all(each["reason"].startswith("agrees with your reference ref.c::decode") for each in found(run).values())
    engine.replace("ref.c", "& 15) - 8;", "& 15) - 7;")
    run = confirm(engine)
    assert (run.status, [each["field"] for each in run.findings]) == (1, ["bytes 6-7"] * 2)


def test_a_kernel_that_is_the_reference_is_listed_and_judges_the_others(engine):
    describe(engine, IN_CUDA, rules="")
    run = confirm(engine, "--kernel", "dequantize_zq4")
    assert (run.status, found(run)["k.cu", "dequantize_zq4"]["status"]) == (0, "pass")
    assert found(run)["ref.cu", "dequantize_zq4"]["cause"] == "the reference of its own format"
    engine.replace("ref.cu", "& 15) - 8;", "& 15) - 7;")
    assert confirm(engine, "--kernel", "dequantize_zq4").status == 1


@pytest.mark.parametrize("flags", [[], ["--allow-commands"]])
def test_a_reference_that_cannot_be_run_exits_2_though_other_kernels_pass(engine, flags):
    (engine.root / "ref.cu").unlink()
    engine.replace("ref.c", LOOP, "abort();")
    body = (
        "int at = blockIdx.x * 32 + threadIdx.x; w += blockIdx.x * 34; out[at] = float(*(half*)w) * w[2 + threadIdx.x];"
    )
    engine.write(
        "q8.cu", f"#include <cuda_fp16.h>\n__global__ void dequantize_q8_0(signed char* w, float* out) {{ {body} }}"
    )
    describe(engine, rules="")
    run = engine.json("confirm", "--backend", "cpu", *flags)
    assert (run.status, run.findings) == (2, [])
    assert sorted(each["status"] for each in run.data["kernels"]) == ["not-run", "not-run", "pass"]
    assert ("faults" if flags else "--allow-commands") in found(run)["k.cu", "gemv_zq4"]["reason"]


def test_a_quantiser_is_decoded_by_the_reference(engine):
    head = "#include <math.h>\ntypedef struct { float d; signed char qs[64]; } block;\n"
    engine.write(
        "ref.c",
        head + "void decode(block* w, float* out, int n) { while (n--) out[n] = w[n / 64].d * w[n / 64].qs[n % 64]; }",
    )
    quantiser = """void encode(float* x, block* w, int n) {
        for (; n; n -= 64, x += 64, w++) {
            float most = 0;
            for (int i = 0; i < 64; i++) most = fmaxf(most, fabsf(x[i]));
            w->d = most / 127;
            for (int i = 0; i < 64; i++) w->qs[i] = most ? roundf(x[i] / w->d) : 0;
        }
    }"""
    rules = rule("quantize", "k.c", "encode", 'op = "quantize"\nargs = ["x", "out", "n"]')
    describe(engine, rules=rules, layout=BYTES.replace("40", "68"))
    for rounding, status in (("roundf", 0), ("truncf", 1)):
        engine.write("k.c", head + quantiser.replace("roundf", rounding))
        run = confirm(engine)
        assert (run.status, row(run, "quantize")["reference"]) == (status, "ref.c::decode")
