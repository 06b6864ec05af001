"""What rules say of a shader: its arguments by name, and the widths of its subgroups."""

import tomllib

import pytest
from toolchains import locate

SHADER = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
struct Block { float16_t d; int8_t qs[32]; };
layout(binding = 0) readonly buffer W { Block w[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform P { uint ncols; uint nrows; uint spare; } p;
shared float sums[8];
void main() {
    uint row = gl_WorkGroupID.x;
    float sum = 0;
    for (uint i = gl_LocalInvocationID.x; i < p.ncols; i += 64) {
        uint b = row * (p.ncols / 32) + i / 32;
        sum += float(w[b].d) * float(w[b].qs[i % 32]) * x[i];
    }
    sum = subgroupAdd(sum);
    if (gl_SubgroupInvocationID == 0) sums[gl_SubgroupID] = sum;
    barrier();
    sum = 0;
    for (uint at = 0; at < gl_NumSubgroups; at++) sum += sums[at];
    if (gl_LocalInvocationID.x == 0 && row < p.nrows) y[row] = sum;
}
"""
RULE = """[[kernel]]
id = "gemv"
source = "gemv_q8_0.comp"
entry = "main"
[kernel.confirm]
op = "gemv"
quant = "Q8_0"
args = { w = "weights", x = "x", y = "out", p = { ncols = "k" }, nrows = "n" }
grid = ["n"]
block = [64]
sizes = { k = 256, n = 4 }
subgroup = [8, 64]
"""


@pytest.fixture
def confirm(project):
    locate("glslangValidator")

    def run(old="", new=""):
        assert old in SHADER + RULE
        project.write("gemv_q8_0.comp", SHADER.replace(old, new))
        project.config(RULE.replace(old, new))
        return project.json("confirm", "--backend", "cpu")

    return run


def test_a_pass_names_each_width_of_the_rule(confirm):
    run = confirm()
    assert run.status == 0
    assert "with subgroups of 8 and 64" in run.data["kernels"][0]["reason"]


def test_a_failure_names_the_width_at_which_it_is_right(confirm):
    (finding,) = confirm("at < gl_NumSubgroups", "at < 8").findings
    assert "it fails with subgroups of 64, and is right with subgroups of 8" in finding["notes"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (', nrows = "n"', "", "gives no value for p.nrows, which the kernel uses"),
        ("nrows = ", "nrow = ", "`nrow`, which is no parameter"),
        ("nrows = ", 'ncols = "k", nrows = ', "names `p.ncols` twice"),
    ],
)
def test_arguments_by_name_must_fit_the_parameters(confirm, old, new, message):
    run = confirm(old, new)
    assert (run.status, run.codes) == (1, ["ptx-params"])
    assert message in run.findings[0]["message"]


def test_a_width_that_no_subgroup_has_is_an_error_in_the_config(project):
    project.config(RULE.replace("[8, 64]", "[48]"))
    run = project.cli("confirm")
    assert (run.status, "must be among 8, 16, 32, 64" in run.err) == (2, True)


def test_init_pins_every_width_that_passed(project):
    locate("glslangValidator")
    project.write("gemv_q8_0.comp", SHADER)
    project.cli("init")
    (rule,) = tomllib.loads(project.read("consistency-lint.toml"))["kernel"]
    assert {32, 64} <= {*rule["confirm"]["subgroup"]}
    assert project.cli("confirm", "--backend", "cpu").status == 0
