"""Kernels whose files include a library that only their host code needs, and that is not installed."""

import pytest

# The names of these headers are in the libraries' patterns, and no machine has them.
TORCH, BLAS = "#include <torch/not_installed.h>\n", '#include "cublas_not_installed.h"\n'
AT = "__device__ float at(const uint8_t* w, int i) { w += i / 32 * 34; return __half2float(*(const half*)w) * (int8_t)w[2 + i % 32]; }\n"
KERNEL = "template <class T> __global__ void k(T* o, const uint8_t* w) { int i = blockIdx.x * 32 + threadIdx.x; o[i] = at(w, i); }\n"
HOST = """namespace py = pybind11;
using namespace at;
#define CHECK(x) \\
    TORCH_CHECK(x, "no")
template <class T> struct scalar { typedef T type; };
template <> struct scalar<at::Half> { typedef half type; };
__device__ float at(at::Half value) { return value; }
namespace ops { static void run(Tensor out, /* a comment
    that runs on */ const torch::Tensor& w) {
#if 1
    k<<<1, 32>>>(out.data_ptr<float>(), w.data_ptr<uint8_t>());
#endif
} }
constexpr int checked(int n) { CHECK(n > 0); return n; }
static_assert(checked(2) == 2, "");
#define SYNC() C10_CUDA_CHECK(0)
static void wait() { SYNC(); }
static void twice(scalar<float>::type n) { ops::run({}, {}); }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("run", &ops::run); }
"""
CONTEXT = """#pragma once
struct Context { Context() : handle{}, n(1) {} cublasHandle_t handle; int n; };
typedef struct { Context* context; } Pool;
void release(Pool* pool);
"""
RULE = """[[kernel]]
id = 'k'
source = 'src/k.cu'
include = ['include']
entry = 'k<float>'
confirm = { op = 'dequantize', quant = 'Q8_0', args = ['out', 'weights'], grid = ['blocks'], block = [32] }"""


@pytest.fixture(params=["nvcc", "nvrtc"])
def confirm(request, project, cuda_compiler):
    def write_and_confirm(source, header=""):
        project.write("src/k.cu", source)
        project.write("include/common.cuh", header)
        project.config(RULE)
        run = project.json("confirm", "--backend", "cpu", "--compiler", request.param)
        if "needs a compiler" in run.err:
            pytest.skip("this compiler is not installed")
        return run

    return write_and_confirm


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff// é\r\n" + text.replace("\n", "\r\n")], ids=["plain", "windows"])  # fmt: skip
def test_a_pytorch_extension_is_confirmed_without_pytorch(confirm, saved):
    run = confirm(saved(TORCH + AT + KERNEL + HOST))
    (kernel,) = run.data["kernels"]
    assert (run.status, kernel["status"]) == (0, "pass"), run.err
    assert kernel["compiler"].endswith("without the code that needs torch/not_installed.h")


def test_what_the_library_would_have_included_is_there(confirm):
    at = "__device__ float at(const uint8_t* w, int i) { half d; w += i / 32 * 34; std::memcpy(&d, w, std::min(2, INT_MAX)); return __half2float(d) * (int8_t)w[2 + std::abs(i) % 32]; }\n"
    run = confirm(TORCH + at + KERNEL)
    assert (run.status, run.err) == (0, "")


def test_a_fault_in_a_header_is_placed_in_the_users_own_file(project, confirm):
    project.write("src/beside.cuh", '#include "../include/common.cuh"\n')
    source = '#include "common.cuh"\n#include <beside.cuh>\n' + KERNEL
    assert confirm(source, BLAS + CONTEXT + AT).status == 0
    (finding,) = confirm(source, BLAS + CONTEXT + AT.replace("* 34", "* 3400")).findings
    assert (finding["code"], finding["path"], finding["line"]) == ("kernel-fault", "include/common.cuh", 6)


NEED_THE_LIBRARY = {
    "in a body": AT.replace("w +=", "CUDA_KERNEL_ASSERT(i >= 0); w +="),
    "in a body that a macro makes the device's": "#define DEVICE __device__\n" + AT.replace("__device__", "DEVICE").replace("const half*", "const at::Half*"),
    "in a field": "struct Block { at::Half d; int8_t qs[32]; };\n" + AT.replace("* 34", "* sizeof(Block)"),
    "in a specialisation": "template <class T> struct Size { enum { n = 2 }; };\ntemplate <> struct Size<half> { typedef at::Half type; enum { n = 34 }; };\n" + AT.replace("* 34", "* Size<half>::n"),
}  # fmt: skip


@pytest.mark.parametrize("source", NEED_THE_LIBRARY.values(), ids=NEED_THE_LIBRARY)
def test_a_kernel_that_needs_the_library_is_not_run_and_not_blamed(confirm, source):
    run = confirm(TORCH + source + KERNEL)
    assert (run.status, run.codes) == (2, ["not-checked"])
    assert "the header torch/not_installed.h" in run.err


def test_another_missing_header_is_not_left_out(confirm):
    run = confirm('#include "mine.h"\n' + TORCH + AT + KERNEL)
    assert (run.status, "cannot find the header mine.h" in run.err) == (2, True)
