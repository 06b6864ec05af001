"""What does not compile stops only the kernels that need it, and never changes one unnoticed."""

import numpy as np
import pytest
from clang_kernels import HIP, build, refusal, run, use_the_systems_clang

from consistency_lint.errors import CannotRun


def value(built, entry="k"):
    return run(built.kernel(entry), 4).view(np.int32)[0]


@pytest.mark.parametrize("is_older", [False, True])
def test_host_code_and_a_broken_kernel_stop_no_other(project, monkeypatch, is_older):
    if is_older:
        use_the_systems_clang(monkeypatch)
    project.write(
        "é d/host.h", "#include <rocblas/rocblas.h>\nstruct Context { rocblas_handle handle; };\ntypedef lost_t Mine;"
    )
    text = """#include <iostream>
    #include <torch/extension.h>
    #include "é d/host.h"
    #define TIMES 3
    using namespace at;
    static std::vector<int> cache{1, 2};
    struct Both { int n; void print() { std::cout << "é" << n; } __device__ int get() { return n; } };
    __device__ int broken() { return nowhere; }
    __global__ void calls(int *out) { *out = broken(); }
    __global__ void needs(Mine *out) {}
    extern "C" {
    torch::Tensor wrapper(torch::Tensor x) { return x; }
    __global__ void k(int *out) {
        #pragma unroll TIMES
        for (int at = 0; at < TIMES; at++) *out += Both{2}.get();
    }
    }
    PYBIND11_MODULE(name, m) { m.def("wrapper", &wrapper); }
    int main() { Context context; hipMalloc(&context, 4); }"""
    built = build(project, "a.hip", HIP + text, ["k", "calls", "needs"])
    assert value(built) == 6
    assert "a.hip:9" in refusal(built, "calls") and "nowhere" in refusal(built, "calls")
    assert "é d/host.h:3" in refusal(built, "needs") and "lost_t" in refusal(built, "needs")


def test_nothing_serves_in_the_place_of_what_was_left_out(project):
    text = """template <int N> struct Traits { static constexpr int size = 1; };
    template <> struct Traits<2> { static constexpr int size = UNKNOWN; };
    __device__ int pick(long) { return 1; }
    __device__ int pick(int) { return UNKNOWN; }
    __device__ int other(long) { return 1; }
    UNKNOWN_INLINE int other(int) { return 2; }
    __global__ void by_struct(int *out) { *out = Traits<2>::size; }
    __global__ void by_body(int *out) { *out = pick(0); }
    __global__ void by_head(int *out) { *out = other(0); }
    __global__ void k(int *out) { *out = Traits<3>::size + pick(0l); }"""
    built = build(project, "a.hip", HIP + text, ["k", "by_struct", "by_body", "by_head"])
    assert [*built.kernels()] == ["k"] and value(built) == 2


def test_many_kernels_may_need_one_broken_instance(project):
    text = "template <class T> __device__ int get(T value) { return value.nothing; }\n"
    text += "".join(f"__global__ void k{at}(int *out) {{ *out = get(1); }}\n" for at in range(20))
    built = build(project, "a.hip", f"{HIP}{text}__global__ void k(int *out) {{ *out = 1; }}", ["k", "k19"])
    assert value(built) == 1 and "a.hip:2" in refusal(built, "k19")


def test_the_users_own_function_replaces_the_preludes(project):
    text = "__device__ int __mul24(int a, int b) { return 7; }\n__global__ void k(int *out) { *out = __mul24(1, 1); }"
    assert value(build(project, "a.hip", HIP + text)) == 7


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('static_assert(sizeof(int) == 3, "wrong size");', "wrong size"),
        ("constexpr int N = 1;\nconstexpr int N = 2;", "redefinition"),
        ('#include "generated.h"', "generated.h"),
        ("#include <project/config.h>", "project/config.h"),
        ("#error choose a format", "choose a format"),
        ("__device__ void open() {", "error"),
    ],
)
def test_some_errors_are_the_whole_sources(project, text, says):
    with pytest.raises(CannotRun, match=says):
        build(project, "a.hip", f"{HIP}{text}\n__global__ void k(int *out) {{ *out = 1; }}").kernel("k")


def test_a_kernel_that_the_back_end_refuses_stops_no_other(project):
    text = "__global__ void odd(double *out) { *out = __builtin_exp(*out); }\n__global__ void k(int *out) { *out = 1; }"
    built = build(project, "a.hip", HIP + text, ["odd", "k"])
    assert value(built) == 1 and "clang" in refusal(built, "odd")
