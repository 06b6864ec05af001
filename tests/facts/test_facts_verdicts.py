"""What is and is not taken for one of GGML's facts, and how a finding reads."""

import pytest
from test_facts import BYTES, IDS, wrong

from consistency_lint.facts import known, policy


def enum(values, name="kind", prefix="K_"):
    return f"enum {name} {{\n" + "".join(f"  {prefix}{key} = {value},\n" for key, value in values.items()) + "};\n"


def switch(values, name="f"):
    arms = "".join(f"  case T_{key}: return {value};\n" for key, value in values.items())
    return f"int {name}(int t) {{\n  switch (t) {{\n{arms}  }}\n}}\n"


def rows(values):
    return "struct row rows[] = {\n" + "".join(f'  {{"{key}", {w}, {b}}},\n' for key, (w, b) in values.items()) + "};\n"


def numbered(names):
    return {name: at for at, name in enumerate(names.split())}


def only(values, names):
    return {name: values[name] for name in names.split()}


def verdicts(project, text, path="gguf.c"):
    project.write(path, text)
    return [(each["severity"], *(m["place"] for m in each["mismatches"])) for each in project.check().findings]


WEIGHTS = {name: known.BLOCK_WEIGHTS.values[name] for name in BYTES}
GEOMETRY = {name: (WEIGHTS[name], BYTES[name]) for name in BYTES}
USUAL = "Q4_0 Q4_1 Q5_0 Q5_1 Q8_0 Q8_1 Q2_K Q3_K Q4_K Q5_K Q6_K"
VALUES = known.VALUE_TYPES.values

SILENT = {
    "own numbering": enum(numbered(USUAL)),
    "own numbering that starts as GGML's": enum(numbered(f"F32 F16 {USUAL}")),
    "own numbering in step by chance": enum(numbered(f"F32 F16 BF16 I8 {USUAL}")),
    "own counted numbering in step by chance": f"enum ggml_type {{ F32, F16, I8, I32, {USUAL.replace(' ', ', ')} }};",
    "a list of supported types": 'char *names[] = {"F32", "F16", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0"};',
    "flags": enum({name: 1 << at for at, name in enumerate(USUAL.split())}),
    "llama's file types": enum(known.LLAMA_FILE_TYPES.values, "llama_ftype", "LLAMA_FTYPE_MOSTLY_"),
    "llama's file types with no name": enum(known.LLAMA_FILE_TYPES.values),
    "the first file types with no name": enum(only(known.LLAMA_FILE_TYPES.values, "F32 F16 Q4_0 Q4_1 Q8_0 Q5_0 Q5_1")),
    "ggml's file types": enum(known.GGML_FILE_TYPES.values, "ggml_ftype", "GGML_FTYPE_MOSTLY_"),
    "ggml's file types with no name": enum(known.GGML_FILE_TYPES.values),
    "from file types to types": enum(IDS, prefix="GGML_TYPE_")
    + switch({name: f"GGML_TYPE_{name}" for name in IDS}, "from_ftype"),
    "retired ids": enum(IDS | {"Q4_2": 4, "Q4_3": 5, "Q4_0_4_4": 31, "Q4_0_4_8": 32, "Q4_0_8_8": 33}),
    "a fork's new ids": enum(
        IDS | {"I2_S": 36, "Q6_0": 133, "IQ4_K": 139, "Q4_K_R4": 212, "Q5_K_R4": 213, "Q6_K_R4": 214}
    ),
    "a fork's reused ids": enum(IDS | {"MXFP4": 4, "Q1_0": 40, "TERNARY": 16}),
    "a retired id read as its relative": 'char *names[] = {[2] = "Q4_0", [8] = "Q8_0", [12] = "Q4_K", [14] = "Q6_K", [31] = "Q4_0"};',
    "a fork's layouts": rows(
        GEOMETRY | {"Q1_0": (32, 6), "Q2_0": (128, 34), "Q4_0_R8": (256, 144), "IQ1_S_R4": (32, 6)}
    ),
    "all blocks padded": switch(BYTES | {"Q4_0": 20, "Q5_0": 24, "Q8_0": 36, "Q6_K": 212}),
    "padded by name": switch(BYTES | {"Q6_K": 224}, "padded_stride"),
    "padded by comment": switch(BYTES | {"Q6_K": 224}).replace("224;", "224; // aligned for the GPU"),
    "blocks regrouped": rows(GEOMETRY | {"Q4_0": (256, 144), "F16": (32, 64)}),
    "bytes of 32 weights": switch(BYTES | {"Q4_K": 18, "Q6_K": 26}),
    "the gguf package's Q8_1": switch(BYTES | {"Q8_1": 40}),
    "threads beside ids": rows({name: (IDS[name], 256) for name in ("Q4_0", "Q8_0", "Q4_K", "Q5_K", "Q6_K")}),
    "unsupported types": switch(BYTES | {"F32": 0, "F16": 0, "Q5_K": -1}),
    "bits a weight": switch({"F32": 32, "F16": 16, "Q2_K": 2, "Q3_K": 3, "Q4_0": 4, "Q4_K": 4, "Q6_K": 6, "Q8_0": 8}),
    "fractional bits a weight": switch(
        {"F32": 32.0, "F16": 16.0, "Q4_0": 4.5, "Q4_K": 4.5, "Q6_K": 6.5625, "Q8_0": 8.5}
    ),
    "bytes an element": switch({"F32": 4, "F16": 2, "BF16": 2, "I8": 1, "Q4_0": 2, "Q8_0": 8}, "type_size"),
    "weights a scale": switch(
        {"Q4_0": 32, "Q4_1": 32, "Q5_0": 32, "Q8_0": 32, "Q4_K": 32, "Q6_K": 16}, "sub_block_size"
    ),
    "tile sizes": switch({"Q4_0": 32, "Q8_0": 32, "Q4_K": 256, "Q5_K": 128, "Q6_K": 256}, "tile"),
    "block size in two senses": "#define Q4_0_BLOCK_SIZE 18\n#define Q4_K_BLOCK_SIZE 144\n#define Q6_K_BLOCK_SIZE 210\n#define Q8_0_BLOCK_SIZE 32\n",
    "the other arm of an if": switch(BYTES).replace(
        "  case T_Q4_K: return 144;\n",
        "#if SMALL\n  case T_Q4_K: return 38;\n#else\n  case T_Q4_K: return 144;\n#endif\n",
    ),
    "commented out": switch(BYTES).replace("  case T_Q4_K:", "  // case T_Q4_K: return 140;\n  case T_Q4_K:"),
    "another format's value types": "// gguf\n"
    + enum(numbered("U8 I8 U16 I16 U32 I32 F32 F64 U64 I64 BOOL STRING ARRAY")),
    "a guard on an arm": "int f(int t) {\n  if (t == Q4_0) return 18;\n  if (t == Q4_K) return 144;\n  if (t == Q6_K && fast) return 300;\n  if (t == Q6_K) return 210;\n}",
}


@pytest.mark.parametrize("case", SILENT)
def test_must_not_fire(project, case):
    assert verdicts(project, SILENT[case]) == []


REPORTED = {
    "file types under a type's name": (
        enum(IDS | {"Q8_0": 7, "Q5_0": 8, "Q5_1": 9}, "gguf_dtype"),
        "error",
        "K_Q5_0",
        "K_Q5_1",
        "K_Q8_0",
    ),
    "a wrong file type": (enum(known.LLAMA_FILE_TYPES.values | {"Q4_K_M": 16}, "file_type"), "error", "K_Q4_K_M"),
    "a wrong value type": (enum(VALUES | {"U64": 11, "I64": 10}, "gguf_type"), "error", "K_U64", "K_I64"),
    "a swap at the start": (enum(IDS | {"Q4_0": 3, "Q4_1": 2}), "error", "K_Q4_0", "K_Q4_1"),
    "GGML's name on other numbers": (enum(numbered("F32 F16 Q4_0 Q4_1 Q8_0"), "ggml_type"), "warning", "K_Q8_0"),
    "the old integer ids": (enum(IDS | {"I8": 16, "I16": 17}), "warning", "K_I8", "K_I16"),
    "the old Q8_1 beside a fault": (switch(BYTES | {"Q8_1": 40, "Q2_K": 82}), "error", "T_Q2_K", "T_Q8_1"),
    "one padded block": (switch(BYTES | {"Q8_0": 36}), "warning", "T_Q8_0"),
    "a neighbour's size": (switch(BYTES | {"Q4_0": 20}), "error", "T_Q4_0"),
    "a forked type": (switch(BYTES | {"Q2_0": 17}), "warning", "T_Q2_0"),
    "a fallback": (
        'char *names[] = {[2] = "Q4_0", [8] = "Q8_0", [12] = "Q4_K", [13] = "Q4_K", [14] = "Q6_K"};',
        "warning",
        "Q4_K",
    ),
    "weights under their name": (switch(WEIGHTS | {"Q6_K": 128}, "block_size"), "error", "T_Q6_K"),
    "weights beside bytes": (rows(GEOMETRY | {"Q4_0": (256, 18)}), "error", "Q4_0"),
    "ggml's QK constants": (
        "#define QK4_0 32\n#define QK4_1 32\n#define QK5_0 16\n#define QK8_0 32\n",
        "error",
        "QK5_0",
    ),
    "blocks that may be of threads": (switch({"Q4_0": 32, "Q4_1": 32, "Q5_0": 64}, "block_size"), "warning", "T_Q5_0"),
    "sizes in the order of the ids": (
        "// gguf\nint sizes[] = {4, 2, 18, 20, 0, 0, 22, 24, 34, 36, 84, 104, 144, 176, 210};",
        "error",
        "type 11 (Q3_K)",
    ),
    "names in the order of the ids": (
        'char *names[] = {"F32", "F16", "Q4_0", "Q4_1", 0, 0, "Q5_0", "Q5_1", "Q8_0", "Q8_1", "Q3_K", "Q2_K"};',
        "error",
        "Q3_K",
        "Q2_K",
    ),
}


@pytest.mark.parametrize("case", REPORTED)
def test_must_fire(project, case):
    text, *expected = REPORTED[case]
    assert verdicts(project, text) == [tuple(expected)]


FEW = {"F32": 0, "F16": 1, "Q4_0": 2, "Q8_0": 8, "Q6_K": 13}
INVENTED = {
    name: 50 + at for at, name in enumerate(["IQ2_XXS", "IQ2_XS", "IQ3_XXS", "IQ1_S", "IQ4_NL", "IQ3_S", "IQ2_S"])
}
THRESHOLDS = {  # what is just enough, and what is just too little
    "TELLING_IF_UNNAMED": ((enum(FEW | {"Q4_K": 12}), ["error"]), (enum(FEW), [])),
    "TELLING_IF_NAMED": ((enum(FEW, "ggml_type"), ["error"]), (enum(FEW | {"Q8_0": 9}, "ggml_type"), ["warning"])),
    "TELLING_BEYOND_DOUBT": (
        (enum(only(IDS, "Q5_0 Q5_1 Q8_0 Q4_K Q6_K") | INVENTED, "ggml_type"), ["error"]),
        (enum(only(IDS, "Q5_1 Q8_0 Q4_K Q6_K") | INVENTED, "ggml_type"), []),
    ),
    "MEMBERS_OF_A_DESIGN": (
        (switch(BYTES | {"Q4_K": 18, "Q5_K": 22}), []),
        (switch(BYTES | {"Q4_K": 18}), ["warning"]),
    ),
    "LARGEST_SIZE": ((switch(BYTES | {"Q2_K": 65535}), ["error"]), (switch(BYTES | {"Q2_K": 65536}), [])),
    "HIGHEST_COPIED_ID": ((enum(IDS | {"BF16": 63}), ["error"]), (enum(IDS | {"BF16": 64}), [])),
    "OBVIOUS_AT_THE_START": (
        (
            enum(
                numbered("F32 F16 Q4_0 Q8_0 Q4_K") | {"Q4_0": 2, "Q4_1": 3, "Q8_0": 4, "Q4_K": 5}, "ggml_type"
            ).replace("  K_F32 = 0,\n", ""),
            ["warning"],
        ),
        (enum({"Q4_0": 2, "Q4_1": 3, "Q8_0": 4, "Q4_K": 5}, "ggml_type"), []),
    ),
}


@pytest.mark.parametrize(
    "name", [name for name, value in vars(policy).items() if name.isupper() and type(value) is int]
)
def test_each_threshold_has_a_case_on_each_side(project, name):
    for text, severities in THRESHOLDS[name]:
        assert [each[0] for each in verdicts(project, text)] == severities


COUNTED = {
    "a.c": "enum k { F32, F16, Q4_0, Q4_1, Q5_0 = 6, Q5_1, Q8_0, Q8_1, Q2_K, Q3_K, Q4_K, @Q5_K };",
    "a.rs": "enum K { F32, F16, Q4_0, Q4_1, Q5_0 = 6, Q5_1, Q8_0, Q8_1, Q2K, Q3K, Q4K, @Q5K }",
    "a.swift": "enum K: Int { case f32, f16, q4_0, q4_1\n case q5_0 = 6, q5_1, q8_0, q8_1, q2_k, q3_k, q4_k, @q5_k }",
    "a.zig": "const K = enum(u8) { f32, f16, q4_0, q4_1, q4_2, q4_3, q5_0, q5_1, q8_0, q8_1, q2_k, q3_k, q4_k, @q5_k };",
    "A.java": "enum K { F32(4), F16(2), Q4_0(18), Q4_1(20), A(0), B(0), Q5_0(22), Q5_1(24), Q8_0(34), Q8_1(36), Q2_K(84), Q3_K(110), Q4_K(144), @Q5_K(176);\n static K of(int id) { return values()[id]; } }",
    "a.go": "const (\n\tF32 K = iota\n\tF16\n\tQ4_0\n\tQ4_1\n\t_\n\t_ // retired\n\tQ5_0\n\tQ5_1\n\tQ8_0\n\tQ8_1\n\tQ2_K\n\tQ3_K\n\tQ4_K\n\t@Q5_K\n)",
    "a.py": "class K(IntEnum):\n    F32 = 0\n    Q4_0 = 2\n    Q8_0 = 8\n    Q2_K = 10\n    Q3_K = auto()\n    Q4_K = auto()\n    @Q5_K = auto()\n",
}


@pytest.mark.parametrize("path", COUNTED)
def test_values_that_are_counted(project, path):
    assert verdicts(project, COUNTED[path].replace("@", ""), path) == []
    extra = {"a.go": "Extra\n\t", "a.py": "EXTRA = auto()\n    "}.get(path, "extra, ")
    project.write(path, COUNTED[path].replace("@", extra))
    assert wrong(project.check()) == [("14", "13")]


SLIPPED = IDS | {"Q6_K": 40}


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        (enum(SLIPPED), "warning"),
        (enum(SLIPPED, "tensor_type"), "warning"),
        (enum(SLIPPED, "ggml_type"), "error"),
        (enum(SLIPPED, prefix="GGUF_"), "error"),
        ("// As a GGUF file has them.\n" + enum(SLIPPED), "error"),
        (enum(IDS, "gguf_type", "G_") + enum(SLIPPED), "warning"),
        (enum(IDS, "gguf_type", "G_") + enum(SLIPPED, "ggml_type"), "error"),
    ],
)
def test_a_wrong_id_is_an_error_only_if_the_group_or_its_file_says_ggml(project, text, severity):
    assert [each[0] for each in verdicts(project, text, "a.c")] == [severity]


def test_in_a_generated_file_a_warning_is_dropped_and_an_error_is_not(project):
    head = "/* automatically generated by bindgen */\n"
    assert verdicts(project, head + enum(IDS | {"I8": 16, "I16": 17})) == []
    assert any("it is generated" in line for line in project.check().data["summary"]["skipped"])
    assert verdicts(project, head + enum(SLIPPED)) == [("error", "K_Q6_K")]


def test_an_enum_whose_numbers_are_hidden_has_none(project):
    members = "F32, F16, Q4_0, Q4_1, Q4_2, Q4_3, Q5_0, Q5_1, Q8_0, Q4K"
    assert verdicts(project, f"enum K {{ {members} }}", "gguf.rs") == []
    assert verdicts(project, f"#[repr(u8)]\nenum K {{ {members} }}", "gguf.rs") == [("error", "Q4K")]


def test_a_count_through_a_directive_is_not_guessed(project):
    text = "enum k { F32, F16, Q4_0, Q4_1, Q5_0 = 6, Q5_1, Q8_0,\n#ifdef OLD\n SPARE,\n#endif\n Q2_K };"
    project.write("a.c", text)
    run = project.check()
    assert run.findings == []
    assert "1 named number that cannot be evaluated: Q2_K in a.c" in run.data["summary"]["skipped"]


LABELS = {
    "a.c": "int block_size(int t) { switch (t) { case Q4_0: case Q8_0: case @: return 32; case Q4_K: case Q6_K: return 256; } }",
    "a.rs": "fn block_size(t: T) -> usize {\n match t {\n T::Q4_0\n | T::Q8_0\n | T::@ => 32,\n T::Q4K | T::Q6K => 256,\n }\n}",
    "a.go": "func blockSize(t T) int {\n\tswitch t {\n\tcase Q4_0, Q8_0,\n\t\t@:\n\t\treturn 32\n\tcase Q4_K, Q6_K:\n\t\treturn 256\n\t}\n}",
    "a.zig": "fn blockSize(t: T) u32 { return switch (t) { .Q4_0, .Q8_0, .@ => 32, .Q4_K, .Q6_K => 256, }; }",
    "a.kt": "fun blockSize(t: T) = when (t) {\n Q4_0, Q8_0, @ -> 32\n Q4_K, Q6_K -> 256\n}",
    "a.cs": "int BlockSize(T t) => t switch { T.Q4_0 or T.Q8_0\n or T.@ => 32, T.Q4_K or T.Q6_K => 256 };",
    "a.py": "def block_size(t):\n    if t in (Q4_0, Q8_0, @):\n        return 32\n    if t == Q4_K or t == Q6_K:\n        return 256\n",
}


@pytest.mark.parametrize("path", LABELS)
def test_several_labels_to_an_arm(project, path):
    assert verdicts(project, LABELS[path].replace("@", "IQ4_NL"), path) == []
    assert verdicts(project, LABELS[path].replace("@", "IQ4_XS"), path) == [("error", "IQ4_XS")]


def test_expressions(project):
    sizes = {
        "Q4_0": "sizeof(ggml_half) + QK4_0 / 2",
        "Q8_0": "2 + 32",
        "Q4_K": "2 * 2 + K_SCALE_SIZE + QK_K / 2",
        "Q6_K": "2 + QK_K / 2 + QK_K / 4",
        "Q5_K": "sizeof(block_q5_K)",
    }
    project.write("a.c", switch(sizes))
    run = project.check()
    assert wrong(run) == [("194", "210")]
    assert run.findings[0]["mismatches"][0]["literal"] == "2 + QK_K / 2 + QK_K / 4"
    assert "1 named number that cannot be evaluated: T_Q5_K in a.c" in run.data["summary"]["skipped"]


def test_a_files_own_qk_k_is_not_replaced_by_ggmls(project):
    sizes = {"Q4_0": 18, "Q8_0": 34, "Q5_0": 22, "Q4_K": "6 + QK_K / 2"}
    assert verdicts(project, "#ifdef SMALL\n#define QK_K 64\n#else\n#define QK_K 256\n#endif\n" + switch(sizes)) == []


def test_a_wrong_constant_is_reported_once(project):
    constants = "".join(f"#define {name}_BYTES {value}\n" for name, value in (BYTES | {"Q6_K": 208}).items())
    assert verdicts(project, constants + switch({name: f"{name}_BYTES" for name in BYTES})) == [("error", "Q6_K_BYTES")]


def test_a_finding_as_json(project):
    project.write("a.c", rows(GEOMETRY | {"Q6_K": (256, 208)}))
    run = project.check()
    (finding,) = run.findings
    assert finding["message"] == "rows differs from GGML's bytes a block: Q6_K has 208 bytes, not 210"
    assert (finding["canonical"], finding["reason"], finding["fix"]) == (
        "ggml.block_bytes",
        "8 of its 9 members agree",
        None,
    )
    assert finding["mismatches"] == [
        {"index": 14, "line": 10, "column": 17, "found": "208", "expected": "210", "kind": "changed", "place": "Q6_K"}
    ]
    assert (run.status, run.data["summary"]["facts"]) == (1, 1)
    assert "compared 1 group of named numbers (18 numbers)" in run.data["summary"]["checked"]


def test_what_is_excused_is_not_counted_as_agreement(project):
    project.write("a.c", switch(BYTES | {"Q6_K": 224}, "padded_stride"))
    summary = project.check().data["summary"]
    assert "compared 1 group of named numbers (8 numbers)" in summary["checked"]
    assert "1 named number that may be meant to differ from GGML's: T_Q6_K in a.c" in summary["skipped"]


IGNORE = "// consistency-lint: ignore[fact-drift]\n"
BAD = BYTES | {"Q6_K": 208}


@pytest.mark.parametrize(
    "text",
    [
        IGNORE + enum(IDS | {"Q6_K": 15}),
        IGNORE + enum(IDS | {"Q6_K": 15}).replace(" {", "\n{"),
        IGNORE + switch(BAD),
        switch(BAD).replace("  switch", IGNORE + "  switch"),
        switch(BAD).replace("208;", "208; " + IGNORE),
        IGNORE + "".join(f"#define {name}_BYTES {value}\n" for name, value in BAD.items()),
    ],
)
def test_ignore_comments(project, text):
    assert verdicts(project, text) == []
    assert project.check().data["summary"]["ignored"] == 1


def test_markdown_only_warns_and_tests_are_passed_over(project):
    assert verdicts(project, f"Sizes:\n\n```c\n{switch(BAD)}```\n", "a.md") == [("warning", "T_Q6_K")]
    project.write("a.md", "")
    arms = "".join(f"{name} => {value}, " for name, value in BAD.items())
    assert verdicts(project, f"#[test]\nfn t() {{ match k {{ {arms} }}; }}", "gguf.rs") == []


def test_fix_leaves_the_file_and_says_why(project):
    project.write("a.c", switch(BAD))
    run = project.cli("check", "--fix", "--unsafe-fixes")
    assert (run.status, project.read("a.c")) == (1, switch(BAD))
    assert "may have to change too" in run.out + run.err


@pytest.mark.parametrize("text", [switch(BAD), enum(IDS), rows(GEOMETRY), *COUNTED.values(), *LABELS.values()])
def test_a_file_cut_anywhere_is_read_without_a_traceback(project, text):
    for at in range(0, len(text), 17):
        for suffix in ("c", "rs", "py", "go"):
            project.write(f"head{at}.{suffix}", text[:at])
            project.write(f"tail{at}.{suffix}", text[at:])
    assert project.check().status in (0, 1)


def test_a_switch_in_an_enums_method_is_a_group_of_its_own(project):
    members = "".join(f"    {name.lower()} = {value},\n" for name, value in IDS.items())
    arms = "".join(f"            .{name.lower()} => {value},\n" for name, value in BAD.items())
    text = f"const K = enum(u32) {{\n{members}\n    fn size(k: K) usize {{\n        return switch (k) {{\n{arms}        }};\n    }}\n}};"
    assert verdicts(project, text, "a.zig") == [("error", "q6_k")]


def test_sizes_in_terms_of_the_block_size_or_the_enums_own_constants(project):
    sizes = {"Q4_0": "2 + blockSize/2", "Q8_0": "2 + blockSize", "Q4_K": "16 + blockSize/2", "Q6_K": "2 + blockSize/2"}
    assert verdicts(project, switch(sizes)) == [("error", "T_Q6_K")]
    members = "Q4_0(K.HALF + 16), Q8_0(Short.BYTES + 32), Q4_K(2 * K.HALF + 140), Q6_K(K.HALF + 200)"
    project.write("gguf.c", "")
    assert verdicts(project, f"enum K {{ {members};\n static final int HALF = 2; }}", "K.java") == [("error", "Q6_K")]


def test_the_order_of_rows_means_nothing_where_they_have_keys_or_ids(project):
    swapped = ["U8", "I8", "U16", "I16", "U32", "I32", "F32", "BOOL", "STRING", "ARRAY", "I64", "U64", "F64"]
    keyed = "".join(f"  {{GGUF_TYPE_{name}, 1}},\n" for name in swapped)
    with_ids = "".join(f'  {{"{name}", {VALUES[name]}}},\n' for name in swapped)
    assert verdicts(project, f"map<int, int> sizes = {{\n{keyed}}};\nstruct row gguf_types[] = {{\n{with_ids}}};") == []
    names = ", ".join(f'"{name}"' for name in swapped)
    assert verdicts(project, f"char *gguf_types[] = {{{names}}};") == [("warning", "I64", "U64")]


def test_a_type_that_is_stored_or_read_as_another(project):
    assert verdicts(project, switch(IDS | {"BF16": 1})) == [("warning", "T_BF16")]
    assert verdicts(project, switch(IDS).replace("case T_Q4_K:", "case T_IQ4_XS: case T_Q4_K:")) == [
        ("warning", "T_IQ4_XS")
    ]
    arms = "".join(f"case {value}: return T_{name};\n" for name, value in IDS.items())
    assert verdicts(project, f"int f(int t) {{ switch (t) {{ {arms} case 30: return T_F32; }} }}") == []


def test_an_old_ggml_is_its_own_original(project):
    assert verdicts(project, enum(IDS | {"I8": 19, "I16": 20, "I32": 21}, "ggml_type"), "ggml.h") == []


def test_rows_with_a_line_for_each_field(project):
    row = '  {{\n    name: "{}",\n    about: "small, fast",\n    bits: 5,\n    bytes: {},\n  }},\n'
    text = "const formats = [\n" + "".join(row.format(*each) for each in BAD.items()) + "];"
    assert verdicts(project, text, "a.ts") == [("error", "Q6_K")]


def test_a_slip_that_repeats_the_next_id_is_named(project):
    arms = "".join(f"{value} => Kind::{name},\n" for name, value in (IDS | {"Q4_K": 13}).items())
    assert verdicts(project, f"fn f(n: u32) -> Kind {{ match n {{ {arms} }} }}", "gguf.rs") == [("error", "Q4_K")]
