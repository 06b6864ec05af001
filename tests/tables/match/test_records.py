"""Known columns among a copy's rows and fields."""

import json

import pytest
from samples import LIBRARY, c_table, changed, known

from consistency_lint.tables.known.columns import known_columns_of


def rows_of(name):
    canon = LIBRARY.get(name)
    return [dict(zip(canon.columns, row, strict=True)) for row in zip(*known_columns_of(canon), strict=True)]


HPACK, BLOCKS, VERSIONS = rows_of("hpack.huffman")[:256], rows_of("qr.rs_blocks"), rows_of("qr.versions")
GROUPS = [(f"{size} blocks", f"{size} block's codewords", f"{size} block's data") for size in ("short", "long")]


def with_cell(rows, row, column, value=None):
    return [*rows[:row], rows[row] | {column: rows[row][column] + 2 if value is None else value}, *rows[row + 1 :]]


def each(spell, rows):
    return ",\n".join(map(spell, rows))


def centres(row):
    return [centre for at in range(7) if (centre := row[f"alignment centre {at}"])]


def ragged(rows):
    groups = [[row[name] for group in GROUPS if row[group[0]] for name in group] for row in rows]
    return f"T = {groups}"


def structs(rows):
    return "struct s t[] = {" + each("{{{symbol}, {code:#x}, {bits}}}".format_map, rows) + "};"


def constructors(rows):
    def level(row, name):
        groups = (f"new Block({row[f'{name} {count}']}, {row[f'{name} {data}']})" for count, _, data in GROUPS if row[f"{name} {count}"])  # fmt: skip
        return f"new Blocks({row[f'{name} check codewords a block']}, {', '.join(groups)})"

    def version(row):
        levels = ", ".join(level(row, name) for name in "LMQH")
        return f"new Version({row['version']}, new int[]{{{str(centres(row))[1:-1]}}}, {levels})"

    return f"static final Version[] T = new Version[]{{{each(version, rows)}}};"


def by_level(rows):
    return f"T = {[[-1, *(row[f'{level} blocks'] for row in rows)] for level in 'LMQH']}"


# The file, how it is written, its rows, the cell that is made wrong, and the index that names it.
LAYOUTS = {
    "structs": ("a.c", structs, HPACK, (35, "code"), 35),
    "a wrong length": ("a.c", structs, HPACK, (200, "bits"), 200),
    "a wrong symbol": ("a.c", structs, HPACK, (7, "symbol"), 7),
    "other fields, in another order": ("a.go", lambda rows: "var t = []e{" + each("{{{bits}, 0, {symbol}9, {code:#x}}}".format_map, rows[1:]) + "}", [HPACK[0], *HPACK], (36, "code"), 35),
    "objects": ("a.js", lambda rows: "const t = [" + each("{{ len: {bits}, code: {code} }}".format_map, rows) + "];", HPACK, (35, "code"), 35),
    "constructor calls": ("a.java", lambda rows: "C[] t = {" + each("new C({code:#x}, {bits})".format_map, rows) + "};", HPACK, (35, "bits"), 35),
    "one column": ("a.c", lambda rows: c_table([row["code"] for row in rows], spell=hex), HPACK, (35, "code"), 35),
    "pairs without brackets": ("a.c", lambda rows: c_table([row[name] for row in rows for name in ("code", "bits")]), HPACK, (35, "code"), 70),
    "sorted by code": ("a.c", structs, sorted(HPACK, key=lambda row: row["code"]), (90, "code"), 90),
    "sorted by code, with a wrong symbol": ("a.c", structs, sorted(HPACK, key=lambda row: row["code"]), (90, "symbol"), 90),
    "ragged rows": ("a.py", ragged, BLOCKS, (59, "long block's data"), 59),
    "the first ten versions": ("a.py", ragged, BLOCKS[:40], (21, "short block's data"), 21),
    "levels in another order": ("a.py", ragged, [BLOCKS[at ^ 1] for at in range(160)], (77, "short blocks"), 77),
    "nested constructors": ("a.java", constructors, VERSIONS, (14, "H long blocks"), 14),
    "an alignment centre among them": ("a.java", constructors, VERSIONS, (31, "alignment centre 2"), 31),
    "a row for each level": ("a.py", by_level, VERSIONS, (30, "Q blocks"), 2 * 41 + 31),
    "a map by version": ("a.py", lambda rows: f"ALIGNMENT_POSITIONS = { {row['version']: centres(row) for row in rows[1:]} }", VERSIONS, (20, "alignment centre 3"), 19),
}  # fmt: skip


@pytest.mark.parametrize("case", LAYOUTS)
def test_a_wrong_cell_is_named_and_mended(project, case):
    name, write, rows, cell, index = LAYOUTS[case]
    project.write(name, write(with_cell(rows, *cell)))
    run = project.check()
    assert ([(each["severity"], each["fix"]) for each in run.findings], run.indices) == ([("error", "unsafe")], [index])
    place = run.findings[0]["mismatches"][0]["place"]
    assert place.endswith(cell[1]) or place.startswith(("row ", "key "))
    assert project.check("--fix", "--unsafe-fixes").findings == []
    assert project.read(name) == write(rows)


@pytest.mark.parametrize("case", ["structs", "sorted by code", "the first ten versions", "nested constructors", "a row for each level"])  # fmt: skip
def test_init_pins_a_copy_and_the_rule_can_fail(project, case):
    name, write, rows, cell, index = LAYOUTS[case]
    project.write(name, write(rows))
    assert (project.cli("init").status, project.check().status, project.cli("self-test").status) == (0, 0, 0)
    project.write(name, write(with_cell(rows, *cell)))
    assert ([bool(each["rule"]) for each in project.check().findings], project.check().indices) == ([True], [index])


def test_a_rule_fails_on_a_table_that_holds_no_known_column(project):
    project.write("a.py", f"T = {[[at, at * at] for at in range(257)]}")
    project.pin("hpack.huffman", "a.py::T")
    assert project.check().status == 1


WITHOUT_A_FIX = {
    "a row without its second group": ("a.py", ragged(with_cell(BLOCKS, 59, "long blocks", 0)), [59]),
    "a dropped row": ("a.c", structs(HPACK[:40] + HPACK[41:]), [40]),
    "a doubled row": ("a.c", structs(HPACK[:41] + HPACK[40:]), [40]),
    "no last row": ("a.c", structs(HPACK[:-1]), [255]),
    "a dropped first entry after a spare one": ("a.py", by_level(VERSIONS).replace("[-1, 1, 1, 2, 4, 4,", "[-1, 1, 2, 4, 4,"), [123]),
    "two rows that have changed keys": ("a.c", structs(with_cell(with_cell(LAYOUTS["sorted by code"][2], 0, "symbol", 49), 1, "symbol", 48)), [0, 1]),
}  # fmt: skip


@pytest.mark.parametrize("case", WITHOUT_A_FIX)
def test_faults_that_no_fix_is_sure_of(project, case):
    name, text, indices = WITHOUT_A_FIX[case]
    project.write(name, text)
    run = project.check("--fix", "--unsafe-fixes")
    assert ([(each["severity"], each["fix"]) for each in run.findings], run.indices) == ([("error", None)], indices)
    assert project.read(name) == text


def test_a_code_that_starts_right_and_is_invented_from_there(project):
    rows = sorted(HPACK, key=lambda row: row["code"])[:160]
    project.write("a.c", structs(rows[:79] + [row | {"code": 0xFFFF8 + at, "bits": 31} for at, row in enumerate(rows[79:])]))  # fmt: skip
    run = project.check()
    assert ([(each["severity"], each["fix"]) for each in run.findings], run.indices) == ([("error", None)], [*range(79, 160)])  # fmt: skip


NOTHING = {
    "the end of string": structs([*HPACK, {"symbol": 256, "code": 0x3FFFFFFF, "bits": 30}]),
    "a terminator": structs([*HPACK, {"symbol": -1, "code": 0, "bits": 0}]),
    "ASCII only": structs(HPACK[:128]),
    "printable characters only, by code": structs(sorted(HPACK[32:127], key=lambda row: row["code"])),
    "signed words": "int t[][2] = {" + each("{{{bits}, {code at the top of 32 bits}}}".format_map, HPACK) + "};",
    "centres filled with -1": "int t[][7] = {" + each(lambda row: "{" + str([*centres(row), *[-1] * 7][:7])[1:-1] + "}", VERSIONS) + "};",
    "rows for Micro QR after the last": c_table([*(row["codewords"] for row in VERSIONS), 5, 10, 17, 24]),
    "a field that is not known": "int t[][2] = {" + each(lambda row: f"{{{row['codewords']}, {row['L data codewords'] - 2}}}", VERSIONS) + "};",
    "versions from the second": "int t[][2] = {" + each("{{{version}, {codewords}}}".format_map, VERSIONS[1:]) + "};",
}  # fmt: skip


@pytest.mark.parametrize("case", NOTHING)
def test_right_copies(project, case):
    project.write("a.c", NOTHING[case])
    assert (project.check().findings, [each["status"] for each in project.tables()]) == ([], ["equal"])


def test_a_field_that_means_nothing_may_hold_anything(project):
    fixed = [
        row | {"op": row["op"] or 64, "value": 256} if row["value"] is None else row for row in rows_of("zlib.lenfix")
    ]
    project.write("a.c", "int t[][3] = {" + each("{{{op}, {bits}, {value}}}".format_map, fixed) + "};")
    assert (project.check().findings, project.tables()[0]["status"]) == ([], "equal")


def test_one_value_changed_alike_wherever_it_stands_is_no_error(project):
    rows = [row | {"bits": 31} if row["bits"] == 30 else row for row in HPACK]
    project.write("a.c", structs(rows))
    assert [(each["severity"], each["fix"]) for each in project.check().findings] == [("warning", "unsafe")]


def test_any_known_table_is_found_as_a_field(project):
    def write(bases):
        rows = (f"{{ .extra = {extra}, .base = {base} }}" for extra, base in zip(known("deflate.distance_extra"), bases, strict=True))  # fmt: skip
        return project.write("a.c", f"struct code deflate_dist_base[] = {{{', '.join(rows)}}};").read_text()

    right = write(known("deflate.distance_base"))
    assert (project.cli("init").status, project.check().status) == (0, 0)
    (project.root / "consistency-lint.toml").unlink()
    write(changed(known("deflate.distance_base"), 17))
    assert "index 17 (row 17, field base)" in project.cli("check").out
    assert (project.check("--fix", "--unsafe-fixes").findings, project.read("a.c")) == ([], right)


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ({"columns": ["a", "b"], "values": [[1, 2], [3]]}, "a number or null for each"),
        ({"columns": ["a"], "values": [[1.5]]}, "whole numbers"),
        ({"columns": ["a"], "key": "b", "values": [[1]]}, "`key` must be one of"),
        ({"kind": "poem", "values": [1]}, "`kind` must be"),
        ({"kind": "code page", "values": [1]}, "256"),
        ({"kind": "alphabet", "values": [-1]}, "must be characters"),
        ({"variants": {"1": [2]}, "values": [1]}, "only a code page"),
    ],
)
def test_a_packs_mistakes_are_explained(project, table, complaint):
    project.write("pack.json", json.dumps({"version": 1, "tables": [{"id": "own", **table}]}))
    project.config("packs = ['pack.json']")
    run = project.check()
    assert (run.status, complaint in run.err) == (2, True)
