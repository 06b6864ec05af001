"""`confirm` on the sample projects, clean and with planted faults, on both back ends."""

import random
import re
import struct

import pytest
from samples import GRID, LAYOUT, changed, listed, text_at

CONFIG = "consistency-lint.toml"


def confirm(project, backend, *arguments):
    return project.json("confirm", "--backend", backend.name, *arguments)


def test_the_clean_engine_passes_and_says_where_it_ran(engine, backend):
    run = confirm(engine, backend)
    assert (run.status, run.data["summary"]["backend"]) == (0, backend.name)


@pytest.mark.parametrize("index", [0, 511, *random.Random(0).sample(range(512), 6)])
def test_a_wrong_grid_entry_is_named_at_its_literal(engine, backend, index):
    wrong = GRID[index] + (2 << 8 * (index % 4))
    engine.replace(LAYOUT, f" {GRID[index]}", f" {wrong}")
    run = confirm(engine, backend)
    (finding,) = run.findings
    assert (run.status, finding["code"], finding["field"], run.indices) == (
        1,
        "decode-mismatch",
        "grid",
        [index],
    )
    assert finding["mismatches"][0].items() >= {"found": str(wrong), "expected": str(GRID[index])}.items()
    assert text_at(engine.read(LAYOUT), finding["line"], finding["column"]).startswith(str(wrong))


@pytest.mark.parametrize(
    ("old", "new", "code", "field"),
    [
        ("selp.f32 %w, %f, %w, %p;", "", "decode-mismatch", "signs"),
        ("mad.lo.u32 %index, %t, 256, %index;", "", "decode-mismatch", "qh"),
        ("and.b32 %u, %u, 4;", "mov.u32 %u, 0;", "decode-mismatch", "scales"),
        ("[%a+2]", "[%a+3]", "decode-mismatch", "qs"),
        ("cvt.f32.f16 %f, %half;", "cvt.f32.f16 %f, %half; abs.f32 %f, %f;", "decode-mismatch", "d"),
        (
            "cvt.f32.f16 %f, %half;",
            "and.b16 %half, %half, 0xfffc; cvt.f32.f16 %f, %half;",
            "decode-mismatch",
            "d",
        ),
        ("mul.lo.u32 %t, %blocks, 110;", "mov.u32 %t, 110;", "decode-mismatch", None),
        ("mul.lo.u32 %t, %blocks, 110;", "mul.lo.u32 %t, %blocks, 108;", "decode-mismatch", None),
        ("mul.lo.u32 %t, %blocks, 110;", "min.u32 %t, %blocks, 2; mul.lo.u32 %t, %t, 110;", "output-mismatch", None),
        (
            "add.f32 %sum, %sum, %f;",
            "setp.eq.f32 %p, %sum, 0.0; selp.f32 %sum, %f, %sum, %p;",
            "output-mismatch",
            None,
        ),
        ("st.global.f32 [%a], %sum;", "", "output-mismatch", None),
    ],
)
def test_wrong_logic_passes_check_and_fails_confirm(engine, backend, old, new, code, field):
    engine.replace(LAYOUT, old, new)
    assert engine.check().status == 0
    run = confirm(engine, backend)
    assert (run.status, run.codes, run.findings[0].get("field")) == (1, [code], field)


def test_a_wrong_byte_in_a_byte_dump_of_the_grid(engine, backend):
    dump = listed(list(struct.pack("<512I", *changed(GRID, 300))))
    engine.write(
        LAYOUT, re.sub(r"\.u32 iq3s_grid_g\[512\] = \{[^}]*", f".b8 iq3s_grid_g[2048] = {{{dump}", engine.read(LAYOUT))
    )
    static, run = engine.check(), confirm(engine, backend)
    assert (static.indices, run.indices) == ([300], [300])
    assert [(each["line"], each["column"]) for each in static.findings] == [
        (each["line"], each["column"]) for each in run.findings
    ]


def test_a_wrong_entry_does_not_hide_wrong_logic(project, backend):
    project.copy_fixture("engine-drifted")
    project.replace(LAYOUT, "selp.f32 %w, %f, %w, %p;", "")
    assert [each["field"] for each in confirm(project, backend).findings] == ["grid", "signs"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (', "n"]', "]", "passes 4 arguments"),
        ('"x", "k"', '"k", "x"', "not a pointer"),
        ('"k", "n"]', '"k", 0.5]', "cannot hold"),
    ],
)
def test_arguments_are_checked_against_the_parameters(engine, backend, old, new, words):
    engine.replace(CONFIG, old, new)
    run = confirm(engine, backend)
    assert run.codes == ["ptx-params"]
    assert words in run.findings[0]["message"]


def test_an_instruction_that_the_cpu_lacks_exits_2_with_its_line(engine):
    engine.replace(LAYOUT, "neg.f32 %f, %w;", "vmad.u32.u32.u32 %t, %t, %t, %t;")
    run = engine.cli("confirm", "--backend", "cpu")
    line = engine.read(LAYOUT).partition("vmad")[0].count("\n") + 1
    assert run.status == 2
    assert f"{LAYOUT}:{line}:5: the CPU back end cannot run `vmad" in run.err


def test_an_endless_kernel_is_a_fault(engine, backend):
    engine.replace(LAYOUT, "add.u32 %slot, %slot, 32;", "")
    engine.replace(CONFIG, "[kernel.confirm]", "timeout = 30\n[kernel.confirm]")
    assert confirm(engine, backend).codes == ["kernel-fault"]


def test_sizes_can_be_restricted(engine, backend):
    engine.replace(CONFIG, "block = [32]", "block = [32]\nsizes = { k = 1024, n = 3 }")
    engine.replace(LAYOUT, "mul.lo.u32 %t, %blocks, 110;", "mov.u32 %t, 440;")
    assert confirm(engine, backend).status == 0


@pytest.fixture
def kernels(project, cuda_compiler):
    project.copy_fixture("kernels")
    return project


def test_every_op_passes_its_fixture_and_sees_a_planted_fault(kernels, backend):
    assert confirm(kernels, backend).data["summary"].items() >= {"kernels": 6, "errors": 0, "warnings": 0}.items()
    assert (
        kernels.json("self-test", "--backend", backend.name).data["summary"].items()
        >= {"planted": 12, "errors": 0}.items()
    )


@pytest.mark.parametrize(
    ("kernel", "old", "new", "code", "words"),
    [
        ("q4_0", "qs[i % 16] >> i / 16 * 4", "qs[i / 2] >> i % 2 * 4", "decode-mismatch", "hold weights 0, 16, 1, 17"),
        ("q4_0", "- 8)", "- 7)", "decode-mismatch", "misreads `qs`"),
        ("iq4_nl", "-22,", "-23,", "decode-mismatch", "grid entry 6 decodes to -23, expected -22"),
        ("iq4_nl", "(weight<IQ4_NL>(w, i))", "(1.03f * weight<IQ4_NL>(w, i))", "decode-mismatch", "misreads `d`"),
        ("q5_k", ">> g & 1", ">> (7 - g) & 1", "decode-mismatch", "misreads `qh`"),
        ("q5_k", "(s[g] >> 6 << 4)", "(s[g - 4] >> 6 << 4)", "decode-mismatch", "misreads `scales`"),
        ("q5_k", "half_at(b + 2)", "half_at(b)", "decode-mismatch", "misreads `dmin`"),
        ("gemm", "b[(t + y) * n + column]", "b[m == 1 ? column * k + t + y : (t + y) * n + column]", "layout-mismatch", "reads B as [n,k]; the contract says [k,n]"),
        ("gemm", "out[row * n + column]", "out[column * m + row]", "layout-mismatch", "writes out as [n,m]"),
        ("gemm", "t < k; t += 16", "t + 16 <= k; t += 16", "output-mismatch", "right at (m = 1, n = 48, k = 64)"),
        ("gemm", "column] = sum", "column] = __half2float(__float2half(sum))", "output-mismatch", "set `precision`"),
        ("rope", "x[blockIdx.x * stride / 2", "x[blockIdx.x * dim / 2", "output-mismatch", "rows = 7, dim = 32, stride = 40: out[32]"),
        ("widen", "^ 0x8080", "^ 0x0080", "output-mismatch", "wrong on 65,536 of 65,536 inputs"),
        ("widen", "pairs[i] ^", "(pairs[i] == 300 ? 0 : pairs[i]) ^", "output-mismatch", "pair = 300: found 0,0, expected 44,1"),
    ],
)  # fmt: skip
def test_planted_faults_get_the_right_diagnosis(kernels, backend, kernel, old, new, code, words):
    kernels.replace("quantised.cu" if "_" in kernel else "dense.cu", old, new)
    run = confirm(kernels, backend, "--kernel", kernel)
    assert run.codes == [code]
    assert words in " ".join([run.findings[0]["message"], *run.findings[0]["notes"]])


@pytest.mark.parametrize(
    ("kernel", "name", "barrier"),
    [("gemm", "dense.cu", "__syncthreads();  // before"), ("q4_0", "quantised.cu", "__syncthreads();")],
)
def test_a_missing_barrier_is_seen_on_the_cpu(kernels, kernel, name, barrier):
    kernels.replace(name, barrier, "//")
    assert kernels.cli("confirm", "--backend", "cpu", "--kernel", kernel).status == 1


def test_a_fault_in_cuda_c_points_at_the_c_line_and_spares_the_others(kernels):
    kernels.replace("dense.cu", "if (row < m && column < n) out", "out")
    run = kernels.json("confirm", "--backend", "cpu", "--kernel", "gemm", "--kernel", "q5_k")
    assert (run.codes, run.findings[0]["path"], run.findings[0]["line"]) == (["kernel-fault"], "dense.cu", 16)
    assert any(line.startswith("q5_k") for line in run.data["summary"]["checked"])


def test_an_unstable_kernel_is_named(kernels):
    kernels.replace(
        "dense.cu",
        "    float2 v = x[",
        "    static volatile int last; last = threadIdx.x; __syncthreads();\n    stride = last ? stride : dim;\n    float2 v = x[",
    )
    assert "is unstable" in kernels.cli("confirm", "--backend", "cpu", "--kernel", "rope").out


@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc"])
def test_cuda_c_in_a_string_with_includes_and_defines(project, backend, compiler):
    project.write("inc/twice.h", "#include <stdint.h>\n#define TWICE(x) (2 * (x))")
    source = '#include "twice.h"\n__global__ void k(int32_t* out, const uint8_t* a) {\n out[threadIdx.x] = TWICE(a[threadIdx.x]) + BIAS; }'
    project.write("a.py", f"# é\nSOURCE = '''{source}'''")
    project.config("""
        [[kernel]]
        id = "k"
        source = "a.py"
        entry = "k"
        include = ["inc"]
        defines = { BIAS = "{bias}" }
        sweep = { bias = [-1, 5] }
        confirm = { op = "exhaustive", inputs.a.type = "u8", types.out = "i32", expect = "2 * a + bias", args = ["out", "a"], grid = [1], block = ["n"] }
    """)
    run = confirm(project, backend, "--compiler", compiler)
    if "needs a compiler" in run.err:
        pytest.skip("this compiler is not installed")
    assert (run.status, run.data["summary"]["cases"]) == (0, 512)
    project.replace("a.py", "+ BIAS", "+ OTHER")
    assert "cannot compile it: a.py:4:2" in confirm(project, backend, "--compiler", compiler).err
