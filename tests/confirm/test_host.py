"""Decoders that are not CUDA: C functions, and programs that follow the protocol."""

import os
import shutil
import sys
from importlib.util import find_spec

import pytest

CONFIG = "consistency-lint.toml"
GREETS = "print('consistency-lint 1', flush=True); "
LOOP = "for (int64_t i = 0; i < count; i++)"

pytestmark = pytest.mark.skipif(os.name != "posix" or not shutil.which("cc"), reason="there is no C compiler")


@pytest.fixture
def host(project, monkeypatch):
    project.copy_fixture("host")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    return project


def confirm(project, kernel):
    return project.json("confirm", "--allow-commands", "--kernel", kernel)


def require_tools_of(kernel):
    if kernel == "rust" and not shutil.which("rustc"):
        pytest.skip("rustc is not installed")
    if kernel == "wgsl" and not (find_spec("wgpu") and __import__("wgpu").gpu.enumerate_adapters_sync()):
        pytest.skip("wgpu has no adapter; Mesa's Vulkan driver gives it one")


@pytest.mark.parametrize(
    ("kernel", "file", "right", "wrong", "said"),
    [
        ("c", "quants.c", "& 15) - 8", "& 15) - 7", "its zero point is wrong"),
        ("c-dot", "quants.c", "x[b].qs[i]", "x[b].qs[i ^ 1]", "right values in wrong places"),
        ("rust", "serve.rs", "lane as i8", "lane", "Q8_0 weights"),
        ("python", "decode.py", "-49", "-48", "entry 4"),
        ("wgsl", "dequantize.wgsl", "+ scales.y", "- scales.y", "the minimum"),
    ],
    ids=lambda value: value[:8],
)
def test_each_example_passes_and_fails_with_a_fault(host, kernel, file, right, wrong, said):
    require_tools_of(kernel)
    run = confirm(host, kernel)
    assert (run.status, run.data["summary"]["backend"]) == (0, "host")
    host.replace(file, right, wrong)
    (finding,) = confirm(host, kernel).findings
    assert (finding["code"], finding["path"]) == ("decode-mismatch", file)
    assert said in finding["message"]


@pytest.mark.parametrize("kernel", ["c", "python"])
def test_nothing_runs_without_permission(host, kernel, monkeypatch):
    monkeypatch.setattr("subprocess.Popen", None)
    run = host.cli("confirm", "--kernel", kernel)
    assert run.status == 2
    assert "--allow-commands" in run.err


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("for (int64_t i = 0; i <= count; i++)", "out of bounds"),
        (f"((block_q4_0 *)blocks)->d = 0; {LOOP}", "`weights`, which is read-only"),
        (f"*(volatile int *)8 = 1; {LOOP}", "in no buffer"),
        (f"__builtin_abort(); {LOOP}", "SIGABRT"),
    ],
)
def test_a_crash_or_an_overrun_is_a_finding(host, fault, said):
    host.replace("quants.c", LOOP, fault)
    (finding,) = confirm(host, "c").findings
    assert finding["code"] == "kernel-fault"
    assert said.lower() in finding["message"].lower()


def test_a_template_in_cpp(host):
    if not shutil.which("c++"):
        pytest.skip("there is no C++ compiler")
    wrapper = "template <class T> void row(const void *w, T *out, long n) { dequantize_row_q4_0((const block_q4_0 *)w, out, n); }"
    host.write("row.cpp", f'#include "quants.c"\n{wrapper}\n')
    host.replace(
        CONFIG, 'source = "quants.c"\nentry = "dequantize_row_q4_0"', 'source = "row.cpp"\nentry = "row<float>"'
    )
    assert confirm(host, "c").status == 0


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        (CONFIG, '["weights", "out", "n"]', '["weights", "out"]', "passes (pp), but it takes (ppn)"),
        (CONFIG, '["weights", "out", "n"]', '["weights", "n", "out"]', "passes (pnp)"),
        (CONFIG, '"dequantize_row_q4_0"', '"dequantize_row_q40"', "dequantize_row_q4_0"),
        ("quants.c", "int exponent", "int int exponent", "cannot compile it: quants.c:9"),
    ],
)
def test_a_function_that_cannot_be_called_is_no_pass(host, file, old, new, said):
    host.replace(file, old, new)
    run = host.cli("confirm", "--allow-commands", "--kernel", "c")
    assert run.status != 0
    assert said in run.out + run.err


@pytest.mark.parametrize(
    ("script", "status", "said"),
    [
        ("print('hello')", 2, "must first print `consistency-lint 1`, and printed 'hello'"),
        ("raise SystemExit('no model file')", 2, "printed no greeting, and ended with exit status 1: no model file"),
        (GREETS + "print('debug: 3')", 2, "must answer `ok`, `fault` or `arguments`, and printed 'debug: 3'"),
        (GREETS + "print('ok'); print('short')", 1, "it ended with exit status 0"),
        (GREETS + "1 / 0", 1, "ZeroDivisionError"),
        (GREETS + "print('fault index 9 of 8')", 1, "index 9 of 8"),
        (GREETS + "import time; time.sleep(600)", 1, "did not end within 5 s"),
    ],
)
def test_a_program_that_prints_rubbish_dies_or_hangs(host, script, status, said):
    host.write("decode.py", script)
    host.replace(CONFIG, 'id = "python"', 'id = "python"\ntimeout = 5')
    run = host.cli("confirm", "--allow-commands", "--kernel", "python")
    assert run.status == status
    assert said in run.out + run.err


def test_a_method_is_found_in_its_own_class(host):
    host.write("both.py", "class A:\n    def decode(): ...\nclass B:\n    def decode(): ...\n")
    host.write("decode.py", GREETS + "print('fault here')")
    host.replace(CONFIG, 'source = "decode.py"\nentry = "dequantize_iq4_nl"', 'source = "both.py"\nentry = "B.decode"')
    assert [each["line"] for each in confirm(host, "python").findings] == [4]


@pytest.mark.parametrize(("factor", "status"), [(2, 0), (3, 1)])
def test_a_kernel_against_its_reference_on_the_host(project, cuda_compiler, backend, factor, status):
    project.write(
        "k.cu", "__global__ void twice(float *out, const float *x) { out[threadIdx.x] = 2 * x[threadIdx.x]; }"
    )
    project.write(
        "r.c", f"void reference(float *out, const float *x, int n) {{ while (n--) out[n] = {factor} * x[n]; }}"
    )
    project.config("""
        [[kernel]]
        id = "k"
        source = "k.cu"
        entry = "twice"
        [kernel.confirm]
        op = "same-as"
        sizes.n = 48
        buffers = { x.length = "n", out = { length = "n", role = "out" } }
        args = ["out", "x"]
        grid = [1]
        block = ["n"]
        other = { source = "r.c", entry = "reference", args = ["out", "x", "n"] }
    """)
    assert project.cli("confirm", "--allow-commands", "--backend", backend.name).status == status


def test_q8_k_activations_carry_their_sums(host):
    source = """#include "quants.c"
        typedef struct { float d; int8_t qs[256]; int16_t sums[16]; } block_q8_K;
        void dot(int count, float *result, const block_q4_0 *weights, const block_q8_K *x) {
            *result = 0;
            for (int b = 0; b < count / 32; b++) {
                const block_q8_K *y = &x[b / 8];
                int sum = -8 * (y->sums[b % 8 * 2] + y->sums[b % 8 * 2 + 1]);
                for (int i = 0; i < 32; i++) sum += (code(&weights[b], i) + 8) * y->qs[b % 8 * 32 + i];
                *result += sum * from_half(weights[b].d) * y->d;
            }
        }"""
    host.replace(CONFIG, 'source = "quants.c"\nentry = "vec_dot_q4_0_q8_0"', 'source = "dot.c"\nentry = "dot"')
    host.replace(CONFIG, 'types.x = "Q8_0"', 'types.x = "Q8_K", sizes.k = [256, 768]')
    for text, status in ((source, 0), (source.replace("* 2 + 1]", "* 2]"), 1)):
        host.write("dot.c", text)
        assert confirm(host, "c-dot").status == status
