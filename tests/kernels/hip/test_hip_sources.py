"""Which sources are HIP, what they claim, and what `confirm` makes of them."""

import numpy as np
import pytest
from clang_kernels import HIP, build, found, refusal, require_clang, run

from consistency_lint.kernels.dialect import Widths

KERNEL = "__global__ void k(float *out) { *out = 1; }\n"
SHUFFLES = "__global__ void k(float *out) { *out = __shfl_down(*out, 1); }\n"
BOTH, EITHER, WIDE_FIRST = Widths((32, 64)), Widths((32, 64), False), Widths((64, 32), False)


@pytest.mark.parametrize(
    ("name", "text", "settings", "language"),
    [
        ("a.hip", HIP + KERNEL, {}, "hip"),
        ("a.cpp", '#include "hip/hip_runtime.h"\n' + KERNEL, {}, "hip"),
        ("a.cu", '#include "guarded.h"\n' + KERNEL, {}, "hip"),
        ("a.cu", f"#ifndef __HIPCC_RTC__\n{HIP}#endif\n{KERNEL}", {}, "hip"),
        ("a.py", f'SOURCE = """{HIP}{KERNEL}"""', {}, "hip"),
        ("a.cu", "__global__ void k(int *out) { *out = __builtin_amdgcn_perm(1, 2, 3); }", {}, "hip"),
        ("a.hip", SHUFFLES, {}, "hip"),
        ("a.c", f'/* for hiprtc */ const char *source = R"({SHUFFLES})";', {}, "hip"),
        ("a.c", f'/* for hiprtc */ const char *source = R"(__half a; {KERNEL})";', {}, "hip"),
        ("a.c", f'/* for hiprtc */ const char *source = R"(typedef short __half; {KERNEL})";', {}, "cuda"),
        ("a.cu", KERNEL, {"arch": "gfx906"}, "hip"),
        ("a.hip", HIP + KERNEL, {"include": ("elsewhere",)}, "hip"),
        ("a.hip", HIP + KERNEL, {"include": ("shim",)}, "cuda"),
        ("a.hip", HIP + SHUFFLES, {"include": ("shim",)}, "cuda"),
        ("a.hip", KERNEL, {}, "cuda"),
        ("a.cu", SHUFFLES, {}, "cuda"),
        ("a.hip", "#define __shfl_down(x, by) __shfl_down_sync(~0u, x, by)\n" + SHUFFLES, {}, "cuda"),
        ("a.cu", f"#ifdef USE_HIP\n{HIP}typedef _Float16 half;\n#endif\n{KERNEL}", {}, "cuda"),
        ("a.cu", f"#ifndef __CUDACC__\n{HIP}#endif\n{KERNEL}", {}, "cuda"),
        ("a.cu", '#ifdef USE_HIP\n#include "guarded.h"\n#endif\n' + KERNEL, {}, "cuda"),
        ("a.cu", f"// {HIP}{KERNEL}", {}, "cuda"),
    ],
)
def test_hip_is_told_from_cuda(project, name, text, settings, language):
    project.write("guarded.h", f"#ifndef GUARDED_H\n#define GUARDED_H\n{HIP}#endif\n")
    project.write("shim/hip/hip_runtime.h", "")
    assert [each for _, each in found(project, name, text, **settings)] == [language]


@pytest.mark.parametrize(
    ("before", "body", "arch", "widths"),
    [
        ("", "*out = 1;", None, Widths()),
        ("", "*out = __shfl_down(*out, warpSize / 2);", None, BOTH),
        ("", "*out = __shfl_down(*out, warpSize / 2);", "gfx90a", Widths((64,))),
        ("__launch_bounds__(32)", "*out = __shfl_down(*out, warpSize / 2);", None, EITHER),
        ("", "out[threadIdx.x / 32] = __shfl_down(*out, warpSize / 2);", None, EITHER),
        ("", "for (int by = 16; by > 0; by /= 2) *out += __shfl_down(*out, by);", None, EITHER),
        ("#define WAVE_SIZE 64\n", "*out = __shfl_down(*out, WAVE_SIZE / 2);", None, WIDE_FIRST),
        ("", "__shared__ float s[warpSize]; s[0] = 1; *out = __shfl_down(s[0], warpSize / 2);", None, EITHER),
    ],
)
def test_a_kernel_claims_only_the_widths_that_it_shows(project, before, body, arch, widths):
    built = build(project, "a.hip", f"{HIP}{before} __global__ void k(float *out) {{ {body} }}", arch=arch)
    assert built.kernel("k").widths == widths


@pytest.mark.parametrize(("arch", "value"), [("gfx906", 164), ("gfx1201", 32), (None, 1032)])
def test_an_arch_sets_the_macros(project, arch, value):
    text = """__global__ void k(int *out) {
        *out = __AMDGCN_WAVEFRONT_SIZE;
    #if defined(__gfx906__)
        *out += 100;
    #elif defined(__GFX11__) || defined(__CUDA_ARCH__)
        *out += 1000;
    #endif
    }"""
    assert run(build(project, "a.hip", HIP + text, arch=arch).kernel("k"), 4).view(np.int32) == value


def test_instances_are_made_for_rules_and_for_launchers(project):
    text = """namespace n {
    template <int N> __global__ void k(int *out) { static_assert(N < 9, "too many"); *out = N; }
    template <int N> void launch(int *out) { hipLaunchKernelGGL(HIP_KERNEL_NAME(k<N>), 1, 1, 0, 0, out); }
    void two(int *out) { launch<2>(out); k<3><<<1, dim3(1)>>>(out); }
    }
    #define MAKE(name) extern "C" __global__ void made_##name(int *out) { *out = 4; }
    MAKE(four)"""
    built = build(project, "a.hip", HIP + text, ["k<1>", "k<9>", "k"])
    values = {name: run(each, 4).view(np.int32)[0] for name, each in built.kernels().items()}
    assert values == {"k<1>": 1, "n::k<2>": 2, "n::k<3>": 3, "made_four": 4}
    assert "a.hip:3" in refusal(built, "k<9>") and "too many" in refusal(built, "k<9>")
    assert "choose one of" in refusal(built, "k")
    assert built.kernel("made_four").location.line == 8


def test_a_string_for_hiprtc_needs_no_header(project):
    text = 'const char *source = "__global__ void k(float *out) {\\n"\n"*out = __half2float(__half(_Float16(2))); }";'
    assert run(build(project, "a.c", text, flags=("-std=c++17",)).kernel("k"), 4).view(np.float32) == 2


@pytest.fixture
def fixture(project):
    require_clang()
    project.copy_fixture("languages/hip")
    return project


def test_the_fixture_passes_at_both_widths(fixture):
    result = fixture.cli("confirm", "--backend", "cpu", "--strict")
    assert result.status == 0 and "all 512 codebook entries" in result.out and "wavefronts of 64" in result.out


def test_a_wrong_grid_entry_is_named_at_its_literal(fixture):
    fixture.replace("gemv_iq3_s.hip", "0x01010305", "0x01010307")
    fixture.write("gemv_iq3_s.hip", "\ufeff// é\n" + fixture.read("gemv_iq3_s.hip").replace("\n", "\r\n"))
    result = fixture.cli("confirm", "--backend", "cpu")
    assert result.status == 1 and "entry 7" in result.out and "gemv_iq3_s.hip:17:89" in result.out


@pytest.mark.parametrize(
    ("grid", "status", "skipped"),
    [("rows", "pass", False), ("(rows + 3) / 4", "pass", True), ("rows / 8", "fail", False)],
)
def test_a_hosts_launch_need_suit_only_one_width(fixture, grid, status, skipped):
    launcher = f"""void launch(const block_iq3_s *weights, const float4 *x, float *out, int rows, int cols) {{
        hipLaunchKernelGGL(gemv_iq3_s, dim3({grid}), dim3(128), 0, 0, weights, x, out, rows, cols);
    }}"""
    fixture.write("gemv_iq3_s.hip", fixture.read("gemv_iq3_s.hip") + launcher)
    result = fixture.json("confirm", "--backend", "cpu")
    (kernel,) = result.data["kernels"]
    assert (kernel["status"], kernel["launch_from"], "launch does not" in result.out) == (status, "source", skipped)


@pytest.mark.parametrize(
    ("declaration", "status"), [("float sum = 0;", 0), ("float sum;", 1), ("float sums[64], &sum = sums[1];", 1)]
)
def test_a_sum_that_is_never_set_fails(fixture, declaration, status):
    fixture.replace("gemv_iq3_s.hip", "float sum = 0.0f;\n    for (int quad", f"{declaration}\n    for (int quad")
    fixture.config("""[[kernel]]
        id = "gemv"
        source = "gemv_iq3_s.hip"
        entry = "gemv_iq3_s"
        arch = "gfx906"
        [kernel.confirm]
        op = "gemv"
        quant = "IQ3_S"
        args = { weights = "weights", x = "x", out = "out", rows = "n", cols = "k" }
        block = [128]
        grid = ["cdiv(n * subgroup, 128)"]""")
    assert fixture.cli("confirm", "--backend", "cpu").status == status
