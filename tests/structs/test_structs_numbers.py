"""The sign and the kind of the numbers in a GGML block."""

import pytest
from test_structs import check

UNSIGNED = "typedef struct { half d; uint8_t qs[32]; } block_q8_0;\n"
SIGNED = "typedef struct { half d; int8_t qs[16]; } block_q4_0;\n"
BITS = "typedef struct { uint16_t d; int8_t qs[32]; } block_q8_0;\n"
RUST = "#[repr(C)]\nstruct BlockQ8_0 { d: f16, qs: [u8; 32] }\n"


def cuda(block, body, more=""):
    name = block.rstrip(";\n").rpartition(" ")[2]
    return {"a.cu": f"{block}{more}__global__ void k(const {name} *x, float *y, int i) {{\n{body}\n}}\n"}


def glsl(value):
    return {"a.comp": f"#version 450\nstruct block_q8_0 {{ float16_t d; uint8_t qs[32]; }};\nlayout(binding = 0) buffer A {{ block_q8_0 a[]; }};\nvoid main() {{ float v = {value}; }}"}  # fmt: skip


def in_rust(value):
    return {"a.rs": f"{RUST}fn f(all: &[BlockQ8_0]) {{ for b in all {{ let v = {value}; }} }}"}


WRONG_SIGN, SPREADS = "`qs` is unsigned, and signed in Q8_0", "`qs` is signed, and unsigned in Q4_0"
MISREAD = {
    "multiplied": (cuda(UNSIGNED, "y[i] = y[0] * x[i].qs[0];"), WRONG_SIGN),
    "widened first": (cuda(UNSIGNED, "y[i] = ((int)x->qs[i]) * y[0];"), WRONG_SIGN),
    "made a float": (cuda(UNSIGNED, "y[i] = static_cast<float>(x[i].qs[0]);"), WRONG_SIGN),
    "put in a float": (cuda(UNSIGNED, "const float v = x[i].qs[0];"), WRONG_SIGN),
    "through a pointer": (cuda(UNSIGNED, "const uint8_t *q = x[i].qs + 4; for (;;) { y[i] += q[i] * y[0]; }"), WRONG_SIGN),
    "through a reference": (cuda(UNSIGNED, "auto &b = x[i]; y[i] = b.qs[0] * y[0];"), WRONG_SIGN),
    "in another file": ({"b.h": UNSIGNED, "a.c": '#include "b.h"\nfloat f(block_q8_0 *b) { return b->qs[0] * 2.f; }'}, WRONG_SIGN),
    "in a macro's string": ({"a.c": "#define QUOTE(...) #__VA_ARGS__\nchar *code = QUOTE(\nstruct block_q8_0 { half d; uchar qs[32]; };\n__kernel void k(__global struct block_q8_0 *x, __global float *y) { y[0] = x[0].qs[0] * y[1]; });"}, WRONG_SIGN),
    "GLSL": (glsl("float(a[0].qs[1])"), WRONG_SIGN),
    "Rust": (in_rust("b.qs[0] as f32"), WRONG_SIGN),
    "Rust's from": (in_rust("f32::from(b.qs[0])"), WRONG_SIGN),
    "Zig": ({"a.zig": "const BlockQ8_0 = extern struct { d: f16, qs: [32]u8 };\nfn f(b: BlockQ8_0) f32 { return @floatFromInt(b.qs[0]); }"}, WRONG_SIGN),
    "Q6_K's scales": (cuda("typedef struct { uint8_t ql[128], qh[64], scales[16]; half d; } block_q6_K;\n", "y[i] = y[0] * x[i].scales[0];"), "`scales` is unsigned, and signed in Q6_K"),
    "a shift with no mask": (cuda(SIGNED, "y[i] = (x[i].qs[0] >> 4) - 8;"), SPREADS),
    "an index": (cuda(SIGNED, "y[i] = y[x[i].qs[0] >> 4];"), SPREADS),
    "a half's bits": (cuda(BITS, "y[i] = x[i].d * y[0];"), "`d` is an integer, and a half in Q8_0"),
    "a bfloat16": (cuda(BITS.replace("uint16_t", "__nv_bfloat16"), ""), "`d` is a bfloat16"),
    "floats for codes": (cuda(UNSIGNED.replace("uint8_t qs[32]", "half qs[16]"), ""), "`qs` holds floats"),
}  # fmt: skip


@pytest.mark.parametrize(("files", "says"), MISREAD.values(), ids=MISREAD)
def test_a_number_that_is_misread_is_a_warning(project, files, says):
    (finding,) = check(project, files).findings
    assert (says in finding["message"], finding["severity"]) == (True, "warning")


RIGHT = {
    "never read": cuda(UNSIGNED, ""),
    "cast": cuda(UNSIGNED, "y[i] = (float)(int8_t)x[i].qs[0] * y[0] + static_cast<int8_t>(x[i].qs[1]) * y[1];"),
    "cast to a typedef": cuda(UNSIGNED, "y[i] = y[0] * (weight)x[i].qs[0];"),
    "given to a function": cuda(UNSIGNED, "y[i] = y[0] * extend(x[i].qs[0]) * as_type<char>(x[i].qs[1]);"),
    "a cast pointer": cuda(UNSIGNED, "const int8_t *q = (const int8_t *)x[i].qs; y[i] = q[0] * *(int8_t *)&x[i].qs[1];"),
    "extended by hand": cuda(UNSIGNED, "y[i] = ((x[i].qs[0] ^ 128) - 128) * y[0];"),
    "written": cuda(UNSIGNED, "x[i].qs[0] = y[0] * 2;"),
    "another struct's field": cuda(UNSIGNED, "Other o; y[i] = o.qs[0] * y[0];", "struct Other { uint8_t qs[4]; };\n"),
    "another block's field": cuda(UNSIGNED, "auto *b = (block_q8_0x4 *)y; y[i] = b->qs[0] * y[0];"),
    "said to be repacked": cuda(UNSIGNED, "y[i] = y[0] * x[i].qs[0];") | {"a.cu": "// Repacked with a bias.\n" + cuda(UNSIGNED, "y[i] = y[0] * x[i].qs[0];")["a.cu"]},
    "masked": cuda(SIGNED, "y[i] = (((x[i].qs[0] >> 4) & 15) - 8) * ((x[i].qs[0] & 15) - 8);"),
    "a half that is converted": cuda(BITS, "y[i] = to_float(x[i].d) * x[i].qs[0];"),
    "GLSL": glsl("float(int8_t(a[0].qs[1]))"),
    "Rust": in_rust("2.0 * b.qs[0] as i8 as f32 * (b.qs[1] as i8) as f32"),
}  # fmt: skip


@pytest.mark.parametrize("files", RIGHT.values(), ids=RIGHT)
def test_a_number_that_is_converted_first_is_right(project, files):
    run = check(project, files)
    assert (run.findings, run.data["summary"]["structs"]) == ([], 1)


def test_the_warning_shows_the_use_and_its_line_pins_the_block(project):
    files = MISREAD["multiplied"][0]
    (finding,) = check(project, files).findings
    assert finding["notes"] == ["with no cast, it reads -1 as 255 at a.cu:3:20"]
    line = project.cli("check").out.partition("put `")[2].partition("`")[0]
    (finding,) = check(project, {"a.cu": f"// {line}\n{files['a.cu']}"}).findings
    assert (finding["severity"], WRONG_SIGN in finding["message"]) == ("error", True)
