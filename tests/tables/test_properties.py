"""Any table in any spelling reads back equal, any single edit is located, and --fix undoes it."""

from hypothesis import assume, given
from hypothesis import strategies as st
from samples import c_table, document, read_table, text_at

from consistency_lint.tables.read.scan import scan

HOSTS = [
    ("copy.rs", "pub const T: [u32; {n}] = [\n{body}\n];"),
    ("copy.rs", 'fn f() -> &\'static str {{ r#"\n.global .u32 T[{n}] = {{\n{body}\n}};"# }}'),
    ("copy.rs", 'fn f() {{ format!("\n.global .u32 T[{n}] = {{{{\n{body}\n}}}};"); }}'),
    ("copy.ptx", ".global .align 4 .u32 T[{n}] = {{{body}}};"),
    ("copy.c", "static const uint32_t T[{n}] = {{\n{body}\n}};"),
    ("copy.h", "TABLE_BEGIN(uint32_t, T, {n})\n{body}\nTABLE_END()"),
    ("copy.cu", "__device__ unsigned T[] = {{ {body} }};"),
    ("copy.glsl", "const uint T[{n}] = uint[]({body});"),
    ("copy.wgsl", "const T = array<u32, {n}>({body});"),
    ("copy.go", "var T = [{n}]uint32{{\n{body},\n}}"),
    ("copy.zig", "const T = [_]u32{{ {body} }};"),
    ("copy.kt", "val T = longArrayOf({body})"),
    ("copy.cs", "static readonly uint[] T = [{body}];"),
    ("copy.swift", "let T: [UInt32] = [{body}]"),
    ("copy.ts", "export const T = new Uint32Array([{body}]);"),
    ("copy.ts", "const source = `static const uint T[] = {{{body}}};`;"),
    ("copy.py", 'SOURCE = """\n__constant__ unsigned T[{n}] = {{{body}}};\n"""'),
    ("copy.d", "immutable uint[{n}] T = [{body}];"),
    ("copy.dart", "final T = Uint32List.fromList(const <int>[{body}]);"),
    ("copy.php", "<?php\nclass A {{ private static $T = array({body}); }}"),
    ("copy.lua", "local T = {{[0] = {body}}}"),
    ("copy.rb", "T = [\n{body}\n].freeze"),
    ("copy.m", "#import <a.h>\nstatic const UInt32 T[] = {{{body}}};"),
    ("copy.json", '{{"T": [{body}]}}'),
]
NUMBERS = ["{}", "0x{:08x}", "0x{:08X}", "0X{:08x}"]
SEPARATORS = [", ", ",", ",\t", ",\r\n", ", /* 1, 2 é */ ", ", // 3, 4\n"]

tables = st.lists(st.integers(0, 2**32 - 1), min_size=16, max_size=40, unique=True)
styles = st.tuples(st.sampled_from(HOSTS), st.sampled_from(NUMBERS), st.sampled_from(SEPARATORS)).filter(
    lambda style: not (style[0][0].endswith((".zig", ".lua", ".rb")) and "/*" in style[2])  # they have no such comments
)


def spell(style, values, size):
    (name, host), number, separator = style
    separator = separator.replace("//", {"copy.lua": "--", "copy.rb": "#"}.get(name, "//"))
    return host.format(n=size, body=separator.join(map(number.format, values))) + "\n"


@given(tables, styles)
def test_a_table_reads_back_by_name_and_by_discovery(values, style):
    name, text = style[0][0], spell(style, values, len(values))
    assert list(read_table(name, text).values) == values
    found = scan(document(name, text), lambda name: False)
    assert [(table.name, list(table.values)) for _, (table,) in found] == [("T", values)]


@given(tables, styles, st.sampled_from(["changed", "dropped", "doubled", "swapped"]), st.data())
def test_a_single_edit_is_located_and_undone(project, values, style, kind, data):
    at = data.draw(st.integers(0, len(values) - 1 - (kind == "swapped")))
    edited, indices = list(values), [at]
    if kind == "changed":
        edited[at] = data.draw(st.integers(0, 2**32 - 1))
        assume(edited[at] not in values)
    elif kind == "swapped":
        edited[at : at + 2], indices = [values[at + 1], values[at]], [at, at + 1]
    else:
        edited[at : at + 1] = [values[at]] * (2 if kind == "doubled" else 0)
    name = style[0][0]
    project.write("original.c", c_table(values, "ORIGINAL"))
    copy = project.write(name, spell(style, edited, len(values)))
    project.pin("original.c::ORIGINAL", f"{name}::T")
    try:
        run = project.check()
        assert run.indices == indices
        first = run.findings[0]["mismatches"][0]
        assert first["kind"] == kind
        if first["found"]:
            assert text_at(project.read(name), first["line"], first["column"]).startswith(style[1].format(edited[at]))
        assert project.check("--fix").status == 0
        assert list(read_table(name, project.read(name)).values) == values
        if kind in ("changed", "swapped") and any(set(f"{value:x}") & set("abcdef") for value in edited):
            assert project.read(name) == spell(style, values, len(values))
    finally:
        copy.unlink()
