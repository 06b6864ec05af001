"""The whole output for every finding code. `--snapshot-update` accepts a change."""

import re

import pytest
from samples import LAYOUT, LEVELS, SBOX, c_table, changed, known, module, noise

from consistency_lint.codes import CODES

CONFIG = "consistency-lint.toml"
CONFIRM = ("confirm", "--backend", "cpu")


def files(contents, *command):
    def arrange(project):
        for name, text in contents.items():
            project.write(name, text)
        return command or ("check", "--no-cache")

    return arrange


def edited(fixture, name, old, new, *command):
    def arrange(project):
        project.copy_fixture(fixture)
        project.replace(name, old, new)
        return command or ("check", "--no-cache")

    return arrange


def pinned(original, copy):
    rule = "[[table]]\nid = 'port'\ncanonical = 'a.py::A'\ncopies = ['b.rs::B']\n"
    return files({"a.py": f"A = {original}\n", "b.rs": copy, CONFIG: rule})


def wrong_layout(project):
    project.copy_fixture("kernels")
    project.replace(CONFIG, 'b_layout = "kn"', 'b_layout = "nk"')
    return (*CONFIRM, "--kernel", "gemm")


GENERATED = "[[kernel]]\nid = 'k'\nentry = 'k'\ncommand = ['emit']\n"
CASES = {
    "table-drift/pinned": edited("engine", LAYOUT, " 16843525", " 16843524"),
    "table-drift/slip": files({"a.c": c_table(changed(SBOX, 7), "sbox", "uint8_t", "0x{:02x}".format)}),
    "table-drift/dropped-row": files({"a.c": c_table(SBOX[:16] + SBOX[24:], "sbox", "uint8_t", size=256)}),
    "table-drift/invented": files({"a.c": c_table(noise(512, 28), "iq3s_grid")}),
    "table-drift/small-numbers": files({"a.c": c_table(changed(known("jpeg.quant_luminance"), 35), "base")}),
    "table-drift/wrapped": files({"a.c": c_table(changed(LEVELS, 1, -194), "kvalues_iq4nl", "int8_t")}),
    "table-drift/pair": files({"a.c": c_table(noise(128), "key"), "b.c": c_table(changed(noise(128), 77), "key")}),
    "table-drift/fields": pinned("[dict(x=1, y=2), dict(x=3, y=4)]", "const B: [P; 2] = [P{x: 1, y: 2}, P{y: 3, x: 4}];"),
    "table-drift/rows": pinned("[[1, 2], [3, 4, 5]]", "const B: [&[u8]; 2] = [&[1, 2, 3], &[4, 5]];"),
    "table-length/pinned": pinned("[1, 2, 3]", "const B: [u8; 2] = [1, 2];"),
    "table-length/cut-off": files({"a.c": c_table(noise(200), size=256)}),
    "table-missing": pinned("[1, 2, 3]", "const C: [u8; 3] = [1, 2, 3];"),
    "table-unreadable": pinned("[1, 2, 3]", "const B: [u8; 3] = [1, other::TWO, 3];"),
    "table-missing-comma": files({"a.c": "const int t[10] = {3, 1, 4, -1, 5, -9 -2, 6, 5, 3};"}),
    "ptx-empty": files({"a.ptx": "", CONFIG: "[[kernel]]\nid = 'k'\nentry = 'k'\nsource = 'a.ptx'\n"}),
    "ptx-entry": edited("engine", CONFIG, 'entry = "iq3_s_gemv_warp_reduce"', 'entry = "iq3_s_gemv_warp"'),
    "ptx-params": edited("engine", CONFIG, "w_ptr", "weights_ptr"),
    "ptx-non-ascii": files({"a.ptx": module("ret; // \u2014")}),
    "ptx-assembly": files({"a.ptx": module("mov.u32 %r1, 0;\nret;")}),
    "decode-mismatch": edited("engine", LAYOUT, " 16843525", " 16843524", *CONFIRM),
    "layout-mismatch": wrong_layout,
    "output-mismatch": edited("engine", LAYOUT, "st.global.f32 [%a], %sum;", "", *CONFIRM),
    "kernel-fault": edited("engine", LAYOUT, "st.global.f32 [%a], %sum;", "st.global.f32 [%a+2], %sum;", *CONFIRM),
    "not-checked": files({"a.c": "int a;", CONFIG: GENERATED}),
    "unused-ignore": files({"a.c": "// consistency-lint: ignore[table-drift] retrained\n" + c_table(LEVELS, kind="int")}),
    "fact-drift": files({"a.h": "enum type { F32, F16, Q4_0, Q4_1, Q5_0 = 6, Q5_1, Q8_0, Q8_1, Q2_K, Q3_K, Q4_K, Q5_K, Q6_K = 15 };"}),
    "struct-layout": files({"a.wgsl": "struct Light { power: f32, colour: vec3<f32> }", "a.rs": "#[repr(C)]\nstruct Light { power: f32, colour: [f32; 3] }"}),
    "stale-baseline": files({"b.json": '{"version": 1, "findings": [{"path": "a.c", "code": "table-drift", "symbol": "t", "fingerprint": "0"}]}'}, "check", "--baseline", "b.json"),
    "self-test": lambda project: pinned("[0, 0, 0]", "const B: [u8; 3] = [0; 3];")(project) and ("self-test",),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_output(project, snapshot, ptxas, cuda_compiler, case):
    command = CASES[case](project)
    run = project.cli(*command)
    assert f"[{case.partition('/')[0]}]" in run.out
    assert f"{without_versions(run.out)}{run.err}exit {run.status}" == snapshot


def without_versions(output):
    """What a toolchain's release decides is not this project's output."""
    output = re.sub(r"(compiled by) \w+ [\d.]+", r"\1 ...", output)
    output = re.sub(r" *= assembled for sm_\w+, since .*\n", "", output)
    return re.sub(r"(?m)^(error\[ptx-assembly\]: ptxas: ).*", r"\1...", output)


def test_json(project, snapshot):
    project.copy_fixture("engine-drifted")
    assert project.check().out == snapshot


def test_every_code_has_a_snapshot():
    assert {case.partition("/")[0] for case in CASES} == set(CODES)
