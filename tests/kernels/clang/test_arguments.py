"""Structs, vectors and local memory as the arguments of a kernel."""

import numpy as np
import pytest
from clang_kernels import HIP, build, refusal, run, use_the_systems_clang

from consistency_lint.backends.interface import KernelFault


@pytest.fixture(params=[False, True], autouse=True)
def either_clang(request, monkeypatch):
    if request.param:
        use_the_systems_clang(monkeypatch)


def test_a_struct_of_hip_becomes_its_fields(project):
    text = """#include <hip/hip_fp16.h>
    struct Base { char tag; };
    struct Args : Base { const float *x; int ne[2][1]; uint2 size; static int unused; __half alpha; bool on; };
    struct Bits { int a : 3; };
    __global__ void bits(Bits) {}
    template <class T> __global__ void k(T *out, const Args args, Base, int) {
        *out = args.tag + args.x[1] + args.ne[args.on][0] + args.size.y + float(args.alpha);
    }"""
    built = build(project, "a.hip", HIP + text, ["k<float>", "bits"])
    kernel = built.kernel("k<float>")
    names = "out args.tag args.x args.ne[0][0] args.ne[1][0] args.size.x args.size.y args.alpha args.on".split()
    assert [each.name for each in kernel.parameters][:-2] == names
    assert [each.source_type for each in kernel.parameters[:3]] == ["float *", "char", "const float *"]
    assert [each.is_used for each in kernel.usage.parameters[5:7]] == [False, True]
    out = run(kernel, 4, -1, np.float32([0, 20]), 0, 300, 0, 4000, 0.5, 1, 0, 0)
    assert out.view(np.float32) == 4319.5
    assert "bit-field" in refusal(built, "bits")


def test_the_arguments_of_opencl(project):
    text = """typedef struct { short a; float3 v; } P;
    typedef struct { half d; } block_q4_0;
    kernel void k(global float16 *out, local int *first, P p, int8 w, constant block_q4_0 *c, local int *second, half h) {
        first[3] = 1, second[0] = 20;
        out->s0 = first[3] + second[w.s0] + p.a + p.v.z + w.s7 + c->d + h;
    }"""
    kernel = build(project, "a.cl", text).kernel("k")
    shown = {each.name: each.source_type for each in kernel.parameters}
    assert [*shown] == ["out", "p.a", "p.v.x", "p.v.y", "p.v.z", *(f"w.s{at}" for at in range(8)), "c", "h"]
    assert (shown["out"], shown["c"]) == ("float *", "block_q4_0 *") and kernel.usage.has_dynamic_shared
    arguments = -300, 0.0, 0.0, 4000.0, *[0] * 7, 50000, np.float16([0.5]), 0.25
    assert run(kernel, 64, *arguments, shared=32).view(np.float32)[0] == 53721.75
    with pytest.raises(KernelFault, match="local memory") as fault:
        run(kernel, 64, *arguments, shared=8)
    assert fault.value.location.line == 4
