"""`[[struct]]` rules, and GGML's blocks."""

import pytest
from gguf import GGML_QUANT_SIZES, GGMLQuantizationType
from test_structs import HOST, SHADER, check, cuda, glsl, numbered, rust, wgsl

from consistency_lint.structs import blocks

RIGHT = rust("time: f32, _pad: [f32; 3], tint: [f32; 4]")


def pinned(project, files, canonical="a.rs::Frame", copy="a.wgsl::Frame", more=""):
    project.config(f"[[struct]]\nid = 'frame'\ncanonical = '{canonical}'\ncopies = ['{copy}']\n{more}")
    return check(project, files)


def test_a_rule_makes_a_difference_one_error(project):
    run = pinned(project, {"a.rs": HOST, "a.wgsl": SHADER})
    (finding,) = run.findings
    assert (run.status, finding["code"], finding["severity"], finding["rule"]) == (1, "struct-layout", "error", "frame")
    assert "`tint` is at offset 4 on the host and 16 in WGSL" in finding["message"]


def test_a_rule_that_holds_says_what_it_compared(project):
    run = pinned(project, {"a.rs": RIGHT, "a.wgsl": SHADER})
    assert (run.status, run.findings) == (0, [])
    assert "frame: Frame in a.wgsl agrees with a.rs::Frame (2 fields, 32 bytes)" in run.data["summary"]["checked"]


def test_the_kernel_may_be_the_canonical_side(project):
    (finding,) = pinned(project, {"a.rs": HOST, "a.wgsl": SHADER}, "a.wgsl::Frame", "a.rs::Frame").findings
    assert (finding["path"], finding["severity"]) == ("a.rs", "error")
    assert "offset 16 in WGSL and 4 in Rust" in finding["message"]


def test_fields_of_other_names_are_paired_by_place(project):
    files = {"a.rs": HOST, "a.wgsl": wgsl("t: f32, colour: vec4f", "U")}
    assert "`colour` is at offset 4" in pinned(project, files, copy="a.wgsl::U").findings[0]["message"]
    assert pinned(project, files | {"a.rs": RIGHT}, copy="a.wgsl::U").findings == []


def test_a_vector_may_stand_for_several_fields(project):
    files = {"a.rs": rust("x: f32, y: f32, n: u32, m: u32"), "a.wgsl": wgsl("at: vec2f, n: u32, m: u32")}
    assert pinned(project, files).findings == []


def test_a_dropped_field_is_an_error_unless_the_copy_is_a_prefix(project):
    files = {"a.rs": rust(numbered(3)), "a.wgsl": wgsl(numbered(2))}
    assert "`f2` is declared on the host, and nothing is there" in pinned(project, files).findings[0]["message"]
    assert pinned(project, files, more="prefix = true").findings == []


def test_a_field_on_the_hosts_padding_is_an_error(project):
    run = pinned(project, {"a.rs": RIGHT, "a.wgsl": wgsl("time: f32, flags: u32, tint: vec4f")})
    assert "`flags` is declared in WGSL, and nothing is there" in run.findings[0]["message"]


def test_sizes_count_only_in_an_array(project):
    files = {"a.rs": rust("at: [f32; 4], mass: f32"), "a.wgsl": wgsl("at: vec4f, mass: f32")}
    assert pinned(project, files).findings == []
    assert "20 bytes apart on the host and 32" in pinned(project, files, more="array = true").findings[0]["message"]


def test_a_glsl_struct_in_no_block_needs_a_packing(project):
    files = {"a.rs": rust("w: [f32; 2], n: u32"), "a.glsl": "struct Frame { float w[2]; uint n; };"}
    assert pinned(project, files, copy="a.glsl::Frame").codes == ["table-unreadable"]
    assert pinned(project, files, copy="a.glsl::Frame", more="packing = 'std430'").codes == []
    assert pinned(project, files, copy="a.glsl::Frame", more="packing = 'std140'").codes == ["struct-layout"]


def test_one_of_two_structs_is_chosen_by_scope_or_number(project):
    files = {"a.rs": f"mod old {{\n{HOST}}}\nmod new {{\n{RIGHT}}}", "a.wgsl": SHADER}
    assert "ambiguous (lines 2, 7)" in pinned(project, files).findings[0]["message"]
    assert pinned(project, files, "a.rs::new::Frame").codes == []
    assert pinned(project, files, "a.rs::Frame#1").codes == ["struct-layout"]


def test_a_host_and_the_kernel_in_its_string_may_have_one_name(project):
    run = pinned(project, {"a.rs": f'const CODE: &str = "{SHADER}";\n{HOST}'}, copy="a.rs::Frame")
    assert "offset 4 on the host and 16 in WGSL" in run.findings[0]["message"]


def test_a_rule_may_tie_two_hosts_or_a_block_in_a_string(project):
    files = {
        "a.rs": RIGHT,
        "a.h": "class Frame { public: float time; float tint[4]; };",
        "a.py": f'CODE = """{glsl("float time; vec4 tint;")}"""',
    }
    assert pinned(project, files, copy="a.h::Frame").codes == ["struct-layout"]
    assert pinned(project, files, copy="a.py::Frame").codes == []


CANNOT_RUN = {
    "a.wgsl does not exist": ("table-missing", {"a.rs": RIGHT}),
    "did you mean `Frames`": ("table-missing", {"a.rs": RIGHT, "a.wgsl": SHADER.replace("Frame", "Frames")}),
    "a.rs has no struct `Frame`": ("table-missing", {"a.rs": f"/* {RIGHT} */", "a.wgsl": SHADER}),
    "it has no #[repr(C)]": ("table-unreadable", {"a.rs": RIGHT.replace("repr(C)", "allow(unused)"), "a.wgsl": SHADER}),
    "the type `Colour` is not defined": ("table-unreadable", {"a.rs": RIGHT, "a.wgsl": wgsl("time: f32, tint: Colour")}),
    "no field of Frame answers": ("table-unreadable", {"a.rs": rust("x: f32, y: f32"), "a.wgsl": wgsl("at: vec2f")}),
}  # fmt: skip


@pytest.mark.parametrize(("says", "case"), CANNOT_RUN.items(), ids=CANNOT_RUN)
def test_a_rule_never_passes_vacuously(project, says, case):
    run = pinned(project, case[1])
    assert (run.status, run.codes) == (1, [case[0]])
    assert says in run.findings[0]["message"]


def test_a_struct_is_not_its_own_copy(project):
    assert "compared with itself" in pinned(project, {"a.rs": RIGHT}, copy="./a.rs::Frame").findings[0]["message"]


def test_a_rules_mistakes_come_all_at_once(project):
    project.config(
        "[[struct]]\nid = 'a'\ncanonical = 'Frame'\ncopies = ['a.rs', 'kernel:k::X']\npacking = 'std14'\nprefx = true"
    )
    run = project.cli("check")
    assert run.status == 2
    for part in ("`Frame` must be PATH::NAME", "`a.rs` must be", "`kernel:k::X` must be", "`std140`?", "`prefix`?"):
        assert part in run.err


Q4_K = "half d; half dmin; uint8_t scales[12]; uint8_t qs[128];"


def block(fields, name="block_q4_K"):
    return {"a.cu": f"#define QK_K 256\n\ntypedef struct {{ {fields} }} {name};\n"}


# Written from the formats' descriptions, and checked against the sizes in the `gguf` package.
BLOCKS = {
    "Q4_0": "half d; uint8_t qs[16];",
    "Q4_1": "half2 dm; uint8_t qs[16];",
    "Q5_1": "union { struct { half d, m; }; half2 dm; }; uint8_t qh[4], qs[16];",
    "Q2_K": "uint8_t scales[QK_K / 16], qs[QK_K / 4]; half2 dm;",
    "Q3_K": "uint8_t hmask[32], qs[64], scales[12]; half d;",
    "Q4_K": Q4_K,
    "Q6_K": "uint8_t ql[128], qh[64]; int8_t scales[16]; half d;",
    "IQ2_XXS": "half d; uint16_t qs[32];",
    "IQ2_S": "half d; uint8_t qs[64], qh[8], scales[8];",
    "IQ3_S": "half d; uint8_t qs[64], qh[8], signs[32], scales[4];",
    "IQ1_M": "uint8_t qs[32], qh[16], scales[8];",
    "IQ4_XS": "half d; uint16_t scales_h; uint8_t scales_l[4], qs[128];",
    "MXFP4": "uint8_t e, qs[16];",
}


@pytest.mark.parametrize(("name", "fields"), BLOCKS.items(), ids=BLOCKS)
def test_a_right_block_agrees(project, name, fields):
    assert check(project, block(fields, f"block_{name.lower()}")).data["summary"]["structs"] == 1
    run = pinned(project, block(fields, "mine"), f"ggml.block_{name.lower()}", "a.cu::mine")
    assert run.findings == []
    assert f"({GGML_QUANT_SIZES[GGMLQuantizationType[name]][1]} bytes)" in run.data["summary"]["checked"][0]


WRONG_BLOCKS = {
    "`scales` takes 13 bytes, and 12 in Q4_K": ("error", block(Q4_K.replace("12]", "13]"))),
    "`scales` takes 16 bytes, and 12 in Q4_K": ("warning", block(Q4_K.replace("12]", "16]"))),
    "`qs` takes 256 bytes, and 128 in Q4_K": ("warning", block(Q4_K.replace("128", "QK_K"))),
    "`d` takes 4 bytes, and 2 in Q4_0": ("warning", block("float d; uint8_t qs[16];", "block_q4_0")),
    "`d` is at offset 0, and at 208 in Q6_K": ("warning", block("half d; uint8_t ql[128], qh[64]; int8_t scales[16];", "block_q6_K")),
    "it takes 20 bytes, and a block of Q4_0 takes 18": ("warning", {"a.rs": rust("d: half::f16, qs: [u8; 16]", "BlockQ4_0", "C, align(4)")}),
    "`qs` is at offset 4, and at 2 in Q8_0": ("warning", {"a.zig": "const Q8_0Block = extern struct { d: f16, qs: [8]u32 };"}),
}  # fmt: skip


@pytest.mark.parametrize(("says", "case"), WRONG_BLOCKS.items(), ids=WRONG_BLOCKS)
def test_a_wrong_block_is_named(project, says, case):
    (finding,) = check(project, case[1]).findings
    assert (finding["code"], finding["severity"]) == ("struct-layout", case[0])
    assert says in finding["message"]


OWN_LAYOUTS = {
    "interleaved": block("half d[4]; uint8_t qs[64];", "block_q4_0x4"),
    "in words": block("half d; uint32_t qs[4];", "block_q4_0_packed32"),
    "an activation": block("float d, s; int8_t qs[32];", "block_q8_1"),
    "other fields": block("float scale, minimum; uint8_t nibbles[128];"),
    "a comment": {"a.cu": "// Repacked at load time.\n" + cuda("float d; uint8_t qs[16];", "block_q4_0")},
    "WGSL": {"a.wgsl": "struct BlockQ4_0 { d: f32, qs: array<u32, 4> }"},
    "no repr(C)": {"a.rs": "struct BlockQ4_0 { d: f32, qs: [u8; 16] }"},
    "ggml's old option": {"a.cu": "#ifdef GGML_QKK_64\n#define QK_K 64\n#else\n#define QK_K 256\n#endif\nstruct block_q4_K { half2 dm; uint8_t scales[12], qs[QK_K / 2]; };"},
}  # fmt: skip


@pytest.mark.parametrize("files", OWN_LAYOUTS.values(), ids=OWN_LAYOUTS)
def test_a_meant_layout_is_left_alone(project, files):
    assert check(project, files).findings == []


SMALL_Q4_K = "half d[2]; uint8_t scales[2], qs[QK_K / 2];"
ARMS = {
    "#if QK_K == 64": (SMALL_Q4_K, Q4_K),
    "#if defined(GGML_QKK_64) // old": (SMALL_Q4_K, Q4_K),
    "#if QK_K == 256": (Q4_K, SMALL_Q4_K),
    "#ifndef GGML_QKK_64": (Q4_K, SMALL_Q4_K),
}


@pytest.mark.parametrize("file", ["a.h", "a.cu", "a.metal"])
@pytest.mark.parametrize("condition", ARMS)
def test_only_the_arm_for_blocks_of_256_is_laid_out(project, condition, file):
    first, second = ARMS[condition]
    text = f"#define QK_K 256\nstruct block_q4_K {{\n{condition}\n{first}\n#else\n{second}\n#endif\n}};"
    run = check(project, {file: text})
    assert (run.findings, run.data["summary"]["structs"]) == ([], 1)
    assert check(project, {file: text.replace("12]", "13]")}).codes == ["struct-layout"]


def test_a_struct_is_right_if_it_is_right_in_one_arm(project):
    def arms(name, first, second):
        return f"#ifdef WIDE\n{cuda(first, name)}\n#else\n{cuda(second, name)}\n#endif\n"

    wide, right = "float d; uint8_t qs[16];", "half d; uint8_t qs[16];"
    assert check(project, {"a.cu": arms("block_q4_0", wide, right)}).codes == []
    assert check(project, {"a.cu": arms("block_q4_0", wide, wide)}).codes == ["struct-layout"] * 2
    apart = f"namespace a {{ {cuda(wide, 'block_q4_0')} }}\nnamespace b {{ {cuda(right, 'block_q4_0')} }}"
    assert check(project, {"a.cu": apart}).codes == ["struct-layout"]
    kernel = arms("Frame", "double time; float gain, bias;", "float time, gain, bias;")
    assert check(project, {"a.rs": rust("time: f32, gain: f32, bias: f32"), "a.cu": kernel}).codes == []
    assert check(project, {"a.rs": rust("gain: f32, time: f32, bias: f32")}).codes == ["struct-layout"] * 2


def test_half_of_a_blocks_fields_must_be_ggmls(project, monkeypatch):
    assert check(project, block("float scale; uint8_t qs[16];", "block_q4_0")).codes == ["struct-layout"]
    assert check(project, block("float scale, bias; uint8_t qs[16];", "block_q4_0")).codes == []
    monkeypatch.setattr(blocks, "LEAST_KNOWN_SHARE", 0.3)
    assert project.check().codes == ["struct-layout"]


def test_a_repacked_block_is_still_compared_with_its_mirror(project):
    files = {
        "a.rs": rust("d: f32, s: f32, qs: [i8; 32]", "BlockQ8_1"),
        "a.cu": cuda("float s, d; int8_t qs[32];", "block_q8_1"),
    }
    assert "`s` is at offset 4 on the host and 0 in CUDA" in check(project, files).findings[0]["message"]


def test_a_rule_holds_any_struct_to_a_format(project):
    run = pinned(project, block("float d, s; int8_t qs[32];", "mine"), "ggml.block_q8_1", "a.cu::mine")
    assert (run.status, run.codes) == (1, ["struct-layout"])
    assert pinned(project, {}, "ggml.block_q9", "a.cu::mine").codes == ["table-missing"]
