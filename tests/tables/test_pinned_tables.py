import struct

import pytest
from samples import GRID, LAYOUT, LEVELS, NF4, c_table, changed, known, listed, noise, text_at


def test_the_founding_case(project):
    project.copy_fixture("engine-drifted")
    run = project.check()
    (finding,) = run.findings
    assert run.status == 1
    assert finding.items() >= {
        "code": "table-drift", "severity": "error", "rule": "iq3s-grid", "path": LAYOUT, "line": 12, "column": 75,
        "symbol": "iq3s_grid_g", "canonical": "src/quantize/iq_grids.rs::IQ3S_GRID",
    }.items()  # fmt: skip
    assert finding["mismatches"] == [
        {"index": 7, "line": 12, "column": 75, "found": "16843524", "expected": "16843525", "kind": "changed"}
    ]
    assert run.data["summary"].items() >= {"tables": 2, "entries": 512}.items()


def test_a_fault_at_any_of_the_512_indices_is_named(engine):
    engine.pin("src/quantize/iq_grids.rs::IQ3S_GRID", f"{LAYOUT}::iq3s_grid_g")
    engine.config("exclude = ['*']\n" + engine.read("consistency-lint.toml"))
    clean = engine.read(LAYOUT)
    for index, value in enumerate(GRID):
        engine.write(LAYOUT, text := clean.replace(f" {value}", f" {value + 2}"))
        run = engine.check()
        assert run.indices == [index]
        assert text_at(text, run.findings[0]["line"], run.findings[0]["column"]).startswith(str(value + 2))


def as_bytes(values, code="I"):
    return list(struct.pack(f"<{len(values)}{code}", *values))


def test_a_byte_dump_is_the_same_table_and_keeps_canonical_indices(project):
    project.pin("ggml.iq3s_grid", "a.ptx::g", "length = 512")
    project.write("a.ptx", f".global .b8 g[2048] = {{{listed(as_bytes(GRID))}}};")
    assert project.check().status == 0
    project.write("a.ptx", f".global .b8 g[2048] = {{{listed(as_bytes(changed(GRID, 300)))}}};")
    (mismatch,) = project.check().findings[0]["mismatches"]
    assert (mismatch["index"], mismatch["found"], mismatch["expected"]) == (
        300,
        str(GRID[300] ^ 2),
        str(GRID[300]),
    )
    project.write("a.ptx", f".global .b8 g[2048] = {{{listed(as_bytes(GRID[:40] + GRID[41:]))}}};")
    assert project.check().indices == [40]


def test_packed_words_name_the_entry_inside_the_word(project):
    words = struct.unpack("<4I", struct.pack("16b", *changed(LEVELS, 6, -23)))
    project.write("a.c", c_table(words, spell=hex))
    project.pin("ggml.kvalues_iq4nl", "a.c::t")
    (mismatch,) = project.check().findings[0]["mismatches"]
    assert (mismatch["index"], mismatch["found"], mismatch["expected"]) == (6, "-23", "-22")


@pytest.mark.parametrize(
    ("copy", "code", "words"),
    [
        ("const int other[] = {1, 2, 3};", "table-missing", "declares no `table`"),
        ("const int tabel[] = {1, 2, 3};", "table-missing", "did you mean `tabel`"),
        ("// const int table[] = {1, 2, 3};", "table-missing", "declares no"),
        ("int table[] = {1, 2, 3};\nint table[] = {1, 2, 3};", "table-unreadable", "ambiguous"),
        ("const int table[] = {};", "table-length", "is empty"),
        ("const int table[] = {1, TWO, 3};", "table-unreadable", "entry 1 of table cannot be evaluated"),
        ("const int table[] = {1, 2, 3", "table-unreadable", "never close"),
        ("const int table[] = {1, 2};", "table-length", "has 2 entries where T needs 3"),
        ("const int table[3] = {1, 2};", "table-length", "entry 2 is dropped"),
        ("const int table[] = {1, 2, 3, 4};", "table-length", "has 4 entries"),
        ("const int table[4] = {1, 2, 3};", "table-length", "4 entries"),
        ("const int table[2] = {1, 2, 3};", "table-length", "declared with 2"),
        ("const int table[] = {1, 2, 3};".encode("utf-16"), "table-unreadable", "UTF-16"),
        (None, "table-missing", "b.c does not exist"),
    ],
)
def test_nothing_passes_vacuously(project, copy, code, words):
    project.write("a.rs", "const T: [i32; 3] = [1, 2, 3];")
    if copy:
        project.write("b.c", copy)
    project.pin("a.rs::T", "b.c::table")
    run = project.check()
    assert (run.status, run.codes) == (1, [code])
    assert words in run.findings[0]["message"]


def test_a_table_is_not_compared_with_itself(project):
    project.write("a.rs", "const T: [i32; 3] = [1, 2, 3];")
    (project.root / "link.rs").symlink_to("a.rs")
    for copy in ("./x/../a.rs::T", "link.rs::T"):
        project.pin("a.rs::T", copy)
        assert "compared with itself" in project.check().findings[0]["message"]


def test_the_pinned_length_is_the_canonical_tables(project):
    project.write("a.c", c_table([1, 2, 3], "a") + c_table([1, 2, 3], "b"))
    project.pin("a.c::a", "a.c::b", "length = 4")
    assert project.check().codes == ["table-length"]


@pytest.mark.parametrize("copy", [[*range(3, 23)], [*range(3, 23), 300 % 256]], ids=["cut off", "wrapped"])
def test_no_packing_is_inferred_that_would_lose_part_of_the_original(project, copy):
    for last in (23, 300):
        project.write("a.py", f"A = {[*range(3, 23), last]}\nB = {copy}")
        project.pin("a.py::A", "a.py::B")
        assert project.check().indices == [20]


def test_one_entry_of_the_other_sign_is_wrong_in_a_wider_type(project):
    project.write("a.c", c_table(changed(LEVELS, 0, 129), kind="int"))
    assert project.check().indices == [0]
    project.pin("ggml.kvalues_iq4nl", "a.c::t")
    assert project.check().indices == [0]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("int a = 255; int b = -1;", 1),
        ("int a[] = {1, 2, 255}; int b[] = {1, 2, -1};", 1),
        ("int a[] = {1, 2}; int b[] = {513};", 1),
        ("int a[] = {0x01020304, 0x0a0b0c0d}; int b[] = {0x04030201, 0x0d0c0b0a};", 1),
        ("uint8_t a[] = {1, 2, 255}; int8_t b[] = {1, 2, -1};", 0),
        ("uint8_t a[] = {1, 2}; uint16_t b[] = {513};", 0),
        ("float a = 1; uint32_t b = 0x3f800000;", 0),
    ],
)
def test_a_few_entries_are_repacked_only_as_their_types_say(project, text, status):
    project.write("a.c", text)
    project.pin("a.c::a", "a.c::b")
    assert project.check().status == status


def test_the_first_entry_of_a_second_half(project):
    project.write("a.c", c_table(changed(GRID[256:], 0)))
    project.pin("ggml.iq3s_grid", "a.c::t", "relation = 'slice'")
    assert project.check().indices == [256]


def test_a_zero_fill_that_is_right_passes(project):
    project.write("a.c", c_table([1, 2, 0, 0], "a") + c_table([1, 2], "b", size=4))
    project.pin("a.c::a", "a.c::b")
    assert project.check().status == 0


VALUES = noise(64, 10)


@pytest.mark.parametrize(
    ("relation", "values"),
    [
        ("x4", [value * 4 for value in VALUES]),
        ("+128", [value + 128 for value in VALUES]),
        ("x2, -1", [value * 2 - 1 for value in VALUES]),
        ("reversed", VALUES[::-1]),
        ("x3, spaced", [each for value in VALUES for each in (value * 3, 0)]),
        ("slice", VALUES[21:50]),
        ("padded", [*VALUES, 7, 7]),
    ],
)
def test_a_relation_must_be_declared(project, relation, values):
    project.write("a.c", c_table(VALUES, "a", "int") + c_table(values, "b", "int"))
    for more, status in (
        ("", 1),
        ("relation = 'equal'", 1),
        (f"relation = '{relation}'", 0),
        ("relation = 'any'", 0),
    ):
        project.pin("a.c::a", "a.c::b", more)
        assert project.check().status == status, more
    project.pin("a.c::a", "a.c::b", f"relation = '{relation}'")
    at = values.index(values[10 if "spaced" not in relation else 20])
    project.write("a.c", c_table(VALUES, "a", "int") + c_table(changed(values, at), "b", "int"))
    assert project.check().indices == [{"reversed": 53, "slice": 31}.get(relation, 10)]


def test_an_undeclared_scale_is_explained_and_not_fixed(project):
    project.write("a.c", text := c_table(VALUES, "a") + c_table([value * 4 for value in VALUES], "b"))
    project.pin("a.c::a", "a.c::b")
    assert 'set relation = "x4"' in project.cli("check").out
    assert project.check("--fix").status == 1
    assert project.read("a.c") == text


def test_rounding_passes_unless_the_rule_says_equal(project):
    project.write("a.c", c_table(NF4, kind="float", spell="{:.4f}f".format))
    project.pin("nf4", "a.c::t")
    assert project.check().status == 0
    project.replace("a.c", "0.2461f", "0.2463f")
    assert project.check().indices == [10]
    project.pin("nf4", "a.c::t", "relation = 'equal'")
    assert len(project.check().indices) == 13


def test_formulas_scalars_and_crcs_can_be_canonical(project):
    project.write("a.c", c_table(changed([i * i for i in range(20)], 5)) + "#define BYTES (4 + 32)\n")
    project.pin("formula:i ** 2", "a.c::t", "length = 20")
    assert project.check().indices == [5]
    project.pin("ggml.q8_0_block_bytes", "a.c::BYTES")
    assert project.check().findings[0]["mismatches"][0]["expected"] == "34"
    project.write("a.c", c_table(known("crc16.poly1021")))
    project.pin("crc16.poly8005", "a.c::t")
    assert project.check().status == 1


def test_ragged_rows_are_counted_as_rows(project):
    project.write("a.py", "A = [[1, 2], [3, 4, 5, 6], [7, 8, 9, 10], [11]]\nB = [[1, 2], [3, 4, 5, 6], [7, 8], [11]]")
    project.pin("a.py::A", "a.py::B")
    assert project.check().indices == [2]


def test_a_long_diff_is_summarised_in_text_and_complete_in_json(project):
    stale = [int.from_bytes(bytes(14 if b == 15 else b for b in v.to_bytes(4)), "big") for v in GRID]
    project.write("a.c", c_table(stale))
    project.pin("ggml.iq3s_grid", "a.c::t")
    text = project.cli("check").out
    assert "every magnitude 15 is 14; 146 entries" in text
    assert len(text.splitlines()) < 22
    assert len(project.check().indices) == 146


def test_a_users_own_pack(project):
    project.write("pack.json", f'{{"version": 1, "tables": [{{"id": "my.key", "values": {noise(32)}}}]}}')
    project.write("a.c", c_table(changed(noise(32), 3)))
    project.config("packs = ['pack.json']")
    run = project.check()
    assert (run.findings[0]["canonical"], run.indices) == ("my.key", [3])
    project.write("pack.json", '{"version": 1, "tables": [{"id": "x", "values": ["1"]}, {"id": "nf4", "values": [1]}]}')
    run = project.check()
    assert (run.status, len(run.err.splitlines())) == (2, 2)


def test_a_short_form_of_the_original_does_not_claim_a_whole_copy(project):
    levels = [level / 2 for level in known("ggml.kvalues_mxfp4")]
    project.config("[[table]]\nid = 'a'\ncanonical = 'ggml.kvalues_mxfp4'\ncopies = ['a.py::T']\nrelation = 'x0.5'")
    project.write("a.py", f"T = {levels}")
    assert project.check().findings == []
    project.write("a.py", f"T = {[*levels[:14], -5.0, -6.0]}")
    assert (project.check().codes, project.check().indices) == (["table-drift"], [14])


def test_a_part_that_lacks_the_rules_scale_does_not_agree(project):
    project.config("[[table]]\nid = 'a'\ncanonical = 'ima.step'\ncopies = ['a.py::T']\nrelation = 'x3, slice'")
    project.write("a.py", f"T = {known('ima.step')[:40]}")
    assert project.check().status == 1
    project.write("a.py", f"T = {[3 * step for step in known('ima.step')[:40]]}")
    assert project.check().status == 0
