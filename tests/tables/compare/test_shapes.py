"""Keys, field names and rows take part in a comparison, and a finding names them."""

import json

import pytest
from samples import SBOX, changed, listed, noise


def pin(project, original, copy, more=""):
    """Each side is a file's suffix and its text, which declares `T`."""
    project.write(f"a.{original[0]}", original[1])
    project.write(f"b.{copy[0]}", copy[1])
    project.pin(f"a.{original[0]}::T", f"b.{copy[0]}::T", more)
    return project.check()


def faults(run):
    return [(each["kind"], each.get("place")) for finding in run.findings for each in finding["mismatches"]]


SIZES = ("py", 'T = {"q4": 18, "q5": 22, "q8": 34}')
POINTS = ("rs", "const T: [P; 2] = [P { x: 1, y: 2 }, P { x: 3, y: 4 }];")
MATRIX = ("c", "int T[2][3] = {{1, 2, 3}, {4, 5, 6}};")
RAGGED = ("py", "T = [[1, 2], [3, 4, 5], [6]]")


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        (SIZES, ("js", "const T = {q8: 34, 'q4': 18, q5: 22};")),
        (SIZES, ("go", 'var T = map[string]int{"q5": 22, "q4": 18, "q8": 34}')),
        (SIZES, ("cpp", 'const std::map<std::string, int> T = {{"q5", 22}, {"q4", 18}, {"q8", 34}};')),
        (SIZES, ("kt", 'val T = mapOf("q8" to 34, "q5" to 22, "q4" to 18)')),
        (SIZES, ("swift", 'let T = ["q8": 34, "q5": 22, "q4": 18]')),
        (SIZES, ("json", '{"T": {"q8": 34, "q5": 22, "q4": 18}}')),
        (SIZES, ("rs", 'static T: Map<&str, u8> = phf_map! {"q8" => 34, "q5" => 22, "q4" => 18};')),
        (SIZES, ("java", 'static Map<String, Integer> T = Map.of("q8", 34, "q5", 22, "q4", 18);')),
        (POINTS, ("rs", "const T: [P; 2] = [P { y: 2, x: 1 }, P { x: 3, y: 4 }];")),
        (POINTS, ("go", "var T = []P{{Y: 2, X: 1}, {Y: 4, X: 3}}")),
        (POINTS, ("zig", "const T = [_]P{ .{ .y = 2, .x = 1 }, .{ .x = 3, .y = 4 } };")),
        (POINTS, ("py", "T = [P(y=2, x=1), dict(x=3, y=4)]")),
        (POINTS, ("c", "struct p T[] = {{1, 2}, {3, 4}};")),
        (POINTS, ("c", "struct p { int y, x; };\nstruct p T[] = {{2, 1}, {4, 3}};")),
        (POINTS, ("c", "struct p { int first, second; };\nstruct p T[] = {{1, 2}, {3, 4}};")),
        (("py", "T = [dict(x=1, y=0), dict(x=3, y=0)]"), ("c", "struct p T[] = {{.x = 1}, {.x = 3}};")),
        (MATRIX, ("py", "T = [1, 2, 3, 4, 5, 6]")),
        (MATRIX, ("glsl", "const uvec2 T[3] = {uvec2(1, 2), uvec2(3, 4), uvec2(5, 6)};")),
        (MATRIX, ("py", "T = np.array([[1, 2], [3, 4], [5, 6]]).reshape(2, 3)")),
        (RAGGED, ("rs", "const T: [&[u8]; 3] = [&[1, 2], &[3, 4, 5], &[6]];")),
        (("py", 'T = [("q4", 18), ("q5", 22)]'), ("c", 'struct row T[] = {{"q4", 18}, {"q5", 22}};')),
        (("c", 'char T[] = "0123456789abcdef";'), ("rs", 'const T: &[u8; 16] = b"0123456789abcdef";')),
        (("c", 'char T[4] = "abc";'), ("java", "char[] T = {'a', 'b', 'c'};")),
    ],
)
def test_one_table_in_two_shapes(project, original, copy):
    run = pin(project, original, copy)
    assert (run.status, run.findings, run.data["summary"]["tables"]) == (0, [], 2)


@pytest.mark.parametrize(
    ("original", "copy", "expected"),
    [
        (SIZES, ("py", 'T = {"q5": 18, "q4": 22, "q8": 34}'), [("swapped", "key q4"), ("swapped", "key q5")]),
        (SIZES, ("py", 'T = {"q8": 34, "q4": 18, "q5": 24}'), [("changed", "key q5")]),
        (SIZES, ("py", 'T = {"q4": 18, "q6": 22, "q8": 34}'), [("surplus", "key q6"), ("dropped", "key q5")]),
        (SIZES, ("py", 'T = {"q4": 18, "Q5": 22, "q8": 34}'), [("surplus", "key Q5"), ("dropped", "key q5")]),
        (SIZES, ("py", 'T = {"q4": 18, "q8": 34}'), [("dropped", "key q5")]),
        (("py", "T = {1: 10, 5: 20}"), ("py", "T = {1: 10, 6: 20}"), [("surplus", "key 6"), ("dropped", "key 5")]),
        (("py", "T = [10, 20]"), ("py", "T = {1: 10, 2: 20}"), [("dropped", None), ("changed", "key 1"), ("surplus", "key 2")]),
        (POINTS, ("rs", "const T: [P; 2] = [P { x: 1, y: 2 }, P { y: 3, x: 4 }];"), [("swapped", "row 1, field x"), ("swapped", "row 1, field y")]),
        (POINTS, ("c", "struct p T[] = {{1, 2}, {3, 5}};"), [("changed", "row 1, field y")]),
        (POINTS, ("c", "struct p { int y, x; };\nstruct p T[] = {{2, 1}, {4, 5}};"), [("changed", "row 1, field x")]),
        (POINTS, ("js", "const T = [{x: 1, y: 2}, {x: 3, z: 4}];"), [("surplus", "row 1, field z"), ("dropped", "row 1, field y")]),
        (MATRIX, ("py", "T = [[1, 2, 3], [4, 0, 6]]"), [("changed", "row 1, column 1")]),
        (MATRIX, ("py", "T = [[1, 2], [3, 4], [5, 6]]"), [("regrouped", "row 0")]),
        (RAGGED, ("py", "T = [[1, 2], [3, 4], [5, 6]]"), [("regrouped", "row 1")]),
        (RAGGED, ("py", "T = [[1, 2], [3, 4, 5], [], [6]]"), [("regrouped", "row 2")]),
        (("py", "T = [[[1, 2], [3]], [[4], [5]]]"), ("py", "T = [[[1], [2, 3]], [[4], [5]]]"), [("regrouped", "inner row 0")]),
        (("py", 'T = ["a", "bc"]'), ("js", 'const T = ["ab", "c"];'), [("regrouped", "row 0")]),
        (("c", 'char T[] = "0123456789abcdef";'), ("py", 'T = b"0123456789abcdeF"'), [("changed", None)]),
        (("c", "int T[] = {10, 20, 30};"), ("go", "const A, B = 2, 0\nconst C = 1\nvar T = [3]int{2: 10, 0: 30, C: 20}"), [("swapped", None)] * 2),
    ],
)  # fmt: skip
def test_a_difference_is_named_by_its_place(project, original, copy, expected):
    run = pin(project, original, copy)
    assert (run.status, faults(run)) == (1, expected)


@pytest.mark.parametrize(
    ("original", "copy"),
    [(MATRIX, ("py", "T = [[1, 2], [3, 4], [5, 6]]")), (POINTS, ("py", "T = [dict(w=1, h=2), dict(w=3, h=4)]"))],
)
def test_a_rule_can_allow_another_shape(project, original, copy):
    assert pin(project, original, copy).status == 1
    assert pin(project, original, copy, "relation = 'reshaped'").status == 0


def test_a_keyed_entry_is_mended_where_it_stands(project):
    pin(project, SIZES, ("py", 'T = {"q8": 34, "q5": 24, "q4": 18}'))
    assert project.cli("self-test").status == 1
    assert project.check("--fix", "--unsafe-fixes").status == 0
    assert project.read("b.py") == 'T = {"q8": 34, "q5": 22, "q4": 18}'
    assert project.cli("self-test").status == 0


@pytest.mark.parametrize(
    ("name", "head", "entry"),
    [("a.c", "uint8_t t[256] = ", "[{}] = {}"), ("a.go", "var t = [256]byte", "{}: {}"), ("a.py", "t = ", "{}: {}")],
)
def test_keyed_entries_are_discovered_in_any_order(project, name, head, entry):
    def spell(values):
        return f"{head}{{{listed([entry.format(*pair) for pair in enumerate(values)][::-1])}}};"

    project.write(name, spell(changed(SBOX, 7)))
    assert project.check().indices == [7]
    assert project.check("--fix", "--unsafe-fixes").status == 0
    assert project.read(name) == spell(SBOX)


@pytest.mark.parametrize(
    ("values", "right", "wrong", "expected"),
    [
        ([[1, 2], [3, 4, 5]], "[[1, 2], [3, 4, 5]]", "[[1, 2, 3], [4, 5]]", [("regrouped", "row 0")]),
        ([{"x": 1, "y": 2}], "[dict(y=2, x=1)]", "[dict(y=2, x=7)]", [("changed", "row 0, field x")]),
        ({"q4": 18, "q5": 22}, "{'q5': 22, 'q4': 18}", "{'q5': 22, 'q4': 20}", [("changed", "key q4")]),
        ("ACGT", "'ACGT'", "'ACGU'", [("changed", None)]),
    ],
)
def test_a_pack_holds_any_shape(project, values, right, wrong, expected):
    project.write("pack.json", json.dumps({"version": 1, "tables": [{"id": "my.table", "values": values}]}))
    project.config("packs = ['pack.json']\n[[table]]\nid = 'r'\ncanonical = 'my.table'\ncopies = ['a.py::T']")
    project.write("a.py", f"T = {right}")
    assert project.check().status == 0
    project.write("a.py", f"T = {wrong}")
    assert faults(project.check()) == expected


def test_records_from_a_pack_are_discovered(project):
    rows = [{"code": code, "bits": at % 7} for at, code in enumerate(noise(12))]
    project.write("pack.json", json.dumps({"version": 1, "tables": [{"id": "my.codes", "values": rows}]}))
    project.config("packs = ['pack.json']\nexclude = ['pack.json']")
    rows[5]["bits"] = 9
    project.write(
        "a.c",
        "struct s t[] = {\n" + "".join("{{.code = {code}, .bits = {bits}}},\n".format(**row) for row in rows) + "};",
    )
    assert faults(project.check()) == [("changed", "row 5, field bits")]
