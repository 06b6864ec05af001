"""Where OpenCL C is found, what it claims, and what PoCL cannot check: halves, sub-groups and dot products."""

import numpy as np
import pytest
from clang_kernels import build, found, refusal, require_clang, run

from consistency_lint.backends.interface import KernelFault
from consistency_lint.kernels.dialect import Widths

KERNEL = "kernel void k(global int *out) { out[get_global_id (0)] = 5; }"
VENDORS = """#ifdef cl_intel_required_subgroup_size
__attribute__((intel_reqd_sub_group_size(16)))
#elif defined(cl_qcom_reqd_sub_group_size)
__attribute__((qcom_reqd_sub_group_size("half")))
#endif
"""

# Each lane's `x` is 100 more than its number, and `in` counts from 0.
ACROSS_LANES = {
    "get_sub_group_local_id() + 100 * get_max_sub_group_size()": lambda lane, width: lane + 100 * width,
    "sub_group_reduce_add(x)": lambda lane, width: sum(range(100, 100 + width)),
    "sub_group_reduce_max((half)-x)": lambda lane, width: -100,
    "sub_group_scan_inclusive_add((float)x)": lambda lane, width: sum(range(100, 101 + lane)),
    "sub_group_scan_exclusive_min((short)x)": lambda lane, width: 100 if lane else 32767,
    "sub_group_broadcast((float4)(0, 0, 0, x), 3).w": lambda lane, width: 103,
    "sub_group_shuffle_xor((long)x << 40, 1) >> 40": lambda lane, width: 100 + (lane ^ 1),
    "sub_group_any(x == 108) + 2 * sub_group_all(x < 108)": lambda lane, width: 2 if width == 8 else 1,
    "sub_group_ballot(x == 133).y": lambda lane, width: 2 * (width == 64),
    "x % 2 ? sub_group_broadcast_first(x) + sub_group_elect() : 0": lambda lane, width: lane % 2 * 101 + (lane == 1),
    "intel_sub_group_shuffle_down(x, -x, 1u)": lambda lane, width: 101 + lane if lane + 1 < width else -100,
    "intel_sub_group_shuffle_up(-x, x, 1u)": lambda lane, width: 99 + lane if lane else -99 - width,
    "intel_sub_group_block_read2(in).y": lambda lane, width: width + lane,
    "dot_4x8packed_ss_int(x, 0xff) + dot_4x8packed_us_int(0xff00, 0x0200)": lambda lane, width: (
        510 - np.int8(np.uint8(100 + lane)).item()
    ),
    "dot_acc_sat((uchar4)(x), (uchar4)(1), 0xfffffff0u) - 0xffffff00u": lambda lane, width: 255,
    "dot((char4)(-1), (uchar4)(x))": lambda lane, width: -4 * (100 + lane),
    "(half)2048 + (half)(x > 0) + convert_half2((int2)(x)).y * 0": lambda lane, width: 2048,
    "convert_half_rtp(2048 + x / x) + isinf(exp((half2)(x))).x * 2": lambda lane, width: 2048,
    "max(x * 1.0f, 0.5) + as_ushort(1.0h)": lambda lane, width: 100 + lane + 0x3C00,
}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.cl", f"\ufeff// é\r\n{KERNEL}"),
        ("a.cl", f'R"(\n{KERNEL})"'),
        ("a.c", f'const char *source = "#define A 1\\n"\n"{KERNEL}";'),
        ("a.c", f'const char *source = "#define A 5\\n"\n/*{" long" * 100} */ "{KERNEL.replace("5", "A")}";'),
        ("a.cpp", f'auto source = R"cl(\n{KERNEL})cl";'),
        ("a.rs", f'const SOURCE: &str = r#"\n{KERNEL}"#;'),
        ("a.c", f"#define quote(...) #__VA_ARGS__\nconst char *source = quote({KERNEL});"),
        (
            "a.c",
            f"#define Q(x) #x\n#define q(x) Q(x) \nconst char *s = q(\\n#define A 5\\n {KERNEL.replace('5', 'A')});",
        ),
        ("a.cpp", f'#include "strings.h"\nstd::string source = std::string(STRINGIFY({KERNEL}));'),
    ],
    ids=range(9),
)
def test_a_source_is_found_and_placed(project, name, text):
    kernel = build(project, name, text).kernel("k")
    assert run(kernel, 4).view(np.int32) == 5
    with pytest.raises(KernelFault, match="work-item") as fault:
        run(kernel, 4, threads=2)
    assert kernel.location[:2] == fault.value.location[:2] == (name, text.count("\n") + 1)


def test_code_that_no_macro_quotes_is_no_source(project):
    assert not found(
        project, "a.c", f"#define SAME(x) x\nSAME({KERNEL})\nint f() {{ return CHECK(get_global_id(0)); }}"
    )


def test_values_at_each_width(project):
    lines = (f"out[{at} * get_local_size(0) + get_local_id(0)] = {each};" for at, each in enumerate(ACROSS_LANES))
    body = "\n".join(["int x = 100 + get_local_id(0);", *lines])
    kernel = build(project, "a.cl", f"kernel void k(global int *out, global uint *in) {{\n{body}\n}}").kernel("k")
    for width in (8, 64):
        out = run(kernel, 4 * width * len(ACROSS_LANES), np.arange(128, dtype=np.uint32), threads=width, lanes=width)
        expected = {text: [value(lane, width) for lane in range(width)] for text, value in ACROSS_LANES.items()}
        assert dict(zip(ACROSS_LANES, out.view(np.int32).reshape(-1, width).tolist(), strict=True)) == expected


def test_atomics_and_copies(project):
    text = """kernel void k(global int *out, global const int *in) {
        local int copy[6];
        event_t done = async_work_group_copy(copy, in, 6, 0);
        wait_group_events(1, &done);
        atomic_add(out, copy[5]), atom_inc(out + 1), atomic_max(out + 2, get_sub_group_size());
        atomic_cmpxchg(out + 3, 0, 9);
        atomic_fetch_sub_explicit((global atomic_int *)out + 4, 1, memory_order_relaxed, memory_scope_device);
    }"""
    out = run(
        build(project, "a.cl", text, flags=("-cl-std=CL3.0",)).kernel("k"), 20, np.arange(6, dtype=np.int32), threads=4
    )
    assert out.view(np.int32).tolist() == [20, 4, 4, 9, -4]


@pytest.mark.parametrize(
    ("before", "settings", "widths"),
    [
        ("", {}, Widths((32, 64, 16, 8), is_claimed=False)),
        (VENDORS, {}, Widths((16,))),
        (VENDORS, {"defines": (("cl_qcom_reqd_sub_group_size", "1"),)}, Widths((64,))),
    ],
)
def test_only_a_required_width_is_claimed(project, before, settings, widths):
    text = before + "kernel void k(global int *out) { *out = sub_group_reduce_add(1); }"
    assert build(project, "a.cl", text, **settings).kernel("k").widths == widths


def test_what_is_not_modelled_is_named_for_its_kernel_alone(project):
    text = f"""constant sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    kernel void images(global float *out, read_only image2d_t in) {{ *out = read_imagef(in, sampler, (int2)0).x; }}
    __attribute__((qcom_reqd_sub_group_size("full"))) kernel void wide(global int *out) {{ *out = get_sub_group_id(); }}
    kernel void collective(global int *out) {{ *out = work_group_reduce_add(1); }}
    kernel void unknown(global int *out) {{ *out = vendors_own(1); }}
    #ifdef NEVER
    kernel void absent(global int *out) {{}}
    #endif
    {KERNEL}"""
    says = {"images": "images", "wide": "128", "collective": "collective", "unknown": "a.cl:5", "absent": "`defines`"}
    built = build(project, "a.cl", text, [*says, "k"])
    assert [*built.kernels()] == ["k"]
    for name, word in says.items():
        assert word in refusal(built, name)


def test_the_fixture_passes_and_a_wrong_grid_entry_is_named_at_its_literal(project):
    require_clang()
    project.copy_fixture("languages/opencl")
    assert project.cli("confirm", "--backend", "cpu", "--strict").status == 0
    project.replace("dequantize_iq3_s.cl", "0x01010305", "0x01010307")
    result = project.cli("confirm", "--backend", "cpu")
    assert result.status == 1 and "entry 7" in result.out and "dequantize_iq3_s.cl:10:89" in result.out


def test_a_kernel_for_small_work_groups_is_not_blamed_for_a_larger_one(project):
    require_clang()
    text = """kernel void dequantize_q4_0(global const uchar *weights, global float *out) {
        const uint block = get_global_id(0) / 32, j = get_local_id(0);
        const float d = vload_half(9 * block, (global const half *)weights);
        out[32 * block + j] = d * ((weights[18 * block + 2 + j] & 15) - 8);
        out[32 * block + j + 16] = d * ((weights[18 * block + 2 + j] >> 4) - 8);
    }"""
    project.write("a.cl", text)
    assert not project.json("confirm", "--backend", "cpu").findings
