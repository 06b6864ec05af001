"""`[[fact]]` rules."""

import pytest
from test_facts import BYTES, SHAPES, listed, wrong

HEADER = "typedef enum {\n  NET_OP_READ = 1,\n  NET_OP_WRITE,\n  NET_OP_KEEP_ALIVE = 8,\n  NET_OP_CLOSE = NET_OP_KEEP_ALIVE + 1,\n} net_op;\n"
PORT = "pub enum Op {\n    Read = 1,\n    Write,\n    KeepAlive = 8,\n    Close = 9,\n}\n"


def pin(project, canonical, copy, more=""):
    project.config(f"[[fact]]\nid = 'rule'\ncanonical = '{canonical}'\ncopies = ['{copy}']\n{more}")
    return project.check()


@pytest.fixture
def net(project):
    project.write("net.h", HEADER)
    project.write("op.rs", PORT)
    return project


PORTS = {
    "op.rs::Op": PORT.replace("9", "@"),
    "op.go::Op": "const (\n\tOpRead Op = iota + 1\n\tOpWrite\n\tOpKeepAlive Op = 8\n\tOpClose Op = @\n)\n",
    "op.py::Op": "class Op(IntEnum):\n    READ = auto()\n    WRITE = auto()\n    KEEP_ALIVE = 8\n    CLOSE = @\n\n    def f(self):\n        x = 1\n        y = 2\n",
    "op.py::*_OPCODE": "READ_OPCODE = 1\nWRITE_OPCODE = 2\nOTHER = 5\nKEEPALIVE_OPCODE = 8\nCLOSE_OPCODE = @\n",
    "op.ts::ops": "export const ops = { read: 1, write: 2, 'keep-alive': 8, close: @ } as const;\nuse(ops, { a: 1, b: 2 });\n",
    "op.c::op_name": 'const char *op_name(int op);\nconst char *op_name(int op) {\n  log(op, 1, 2);\n  switch (op) {\n  case 1: return "read";\n  case 2: return "write";\n  case 8: return "keep alive";\n  case @: return "close";\n  }\n}\n',
    "op.c::k*": "enum { kRead = 1, kWrite };\n#define kKeepAlive 8\nstatic const int kClose = @;\n",
    "op.rs::from_wire": "fn from_wire(n: u8) -> Option<Op> {\n    match n {\n        1 => Some(Op::Read),\n        2 => Some(Op::Write),\n        8 => Some(Op::KeepAlive),\n        @ => Some(Op::Close),\n        _ => None,\n    }\n}\n",
    "Op.java::Op": 'enum Op { READ(1, "r"), WRITE(2, "w"), KEEP_ALIVE(8, "k"), CLOSE(@, "c"); }',
    "op.json::ops": '{"ops": [{"name": "read", "code": 1, "cost": 5}, {"name": "write", "code": 2, "cost": 5}, {"name": "keepAlive", "code": 8, "cost": 0}, {"name": "close", "code": @, "cost": 1}]}',
}


@pytest.mark.parametrize("copy", PORTS)
def test_a_port_is_compared_by_name(net, copy):
    path = copy.partition("::")[0]
    net.write(path, PORTS[copy].replace("@", "9"))
    run = pin(net, "net.h::net_op", copy)
    assert run.findings == []
    assert (
        f"rule: {copy.partition('::')[2]} in {path} agrees with net_op (4 of its 4 members)"
        in run.data["summary"]["checked"]
    )
    net.write(path, PORTS[copy].replace("@", "10"))
    run = net.check()
    assert (run.codes, wrong(run), run.indices) == (["fact-drift"], [("10", "9")], [3])
    assert (run.findings[0]["rule"], run.findings[0]["related"]) == ("rule", {"path": "net.h", "line": 5, "column": 18})
    assert wrong(pin(net, copy, "net.h::net_op")) == [("9", "10")]


WITH_NO_ORIGINAL = {
    "ids, dart enum": ["last"],
    "ids, json": ["other"],
    "sizes, java Map.of": ["X"],
    "sizes, python ifs": ["None"],
    "sizes, lua ifs": ["nil"],
    "sizes, ruby case": ["k"],
    "ids, rust dispatch": ["0", "1"],
}


@pytest.mark.parametrize("shape", [name for name, shape in SHAPES.items() if "string" not in name or "number" in name])
def test_every_shape_can_be_pinned_to_a_known_fact(project, shape):
    path, frame, item, symbol, values, slip = SHAPES[shape]
    project.write(path, listed(frame, item, values | {"Q5_K": slip}) + "\n")
    fact = "ggml.block_bytes" if values is BYTES else "ggml.type_ids"
    run = pin(project, fact, f"{path}::{symbol}", f"except = {WITH_NO_ORIGINAL.get(shape, [])}")
    assert [each["rule"] for each in run.findings] == ["rule"]  # and it is not reported again without the rule
    assert wrong(run) == [(str(slip), str(values["Q5_K"]))]


def test_a_rule_needs_no_majority_and_excuses_nothing(project):
    project.write("a.c", "#define SIZE_Q8_0 36\n")
    run = pin(project, "ggml.block_bytes", "a.c::SIZE_*")
    assert (run.status, wrong(run)) == (1, [("36", "34")])


@pytest.mark.parametrize(
    ("canonical", "copy", "code", "says"),
    [
        ("net.h::net_op", "gone.rs::Op", "table-missing", "does not exist"),
        ("net.h::net_opp", "op.rs::Op", "table-missing", "did you mean `net_op`"),
        ("net.h::net_op", "op.rs::X_*", "table-missing", "no constant whose name matches"),
        ("net.h::net_op", "op.rs::Op#2", "table-missing", "the last is #1"),
        ("net.h::net_op", "op.rs::Op[1]", "table-missing", "no column `1`"),
        ("net.h::net_op", "op.rs::Read", "table-missing", "is no enum"),
        ("ggml.type_id", "op.rs::Op", "table-missing", "did you mean `ggml.type_ids`"),
        ("ggml.type_ids", "op.rs::Op", "table-unreadable", "no names in common"),
        ("net.h::net_op", "./net.h::net_op", "table-unreadable", "compared with itself"),
        ("net.h::net_op", "net.h::NET_OP_*", "table-unreadable", "compared with itself"),
    ],
)
def test_a_rule_that_cannot_be_run_fails(net, canonical, copy, code, says):
    run = pin(net, canonical, copy)
    assert (run.status, run.codes) == (1, [code])
    assert says in run.findings[0]["message"]
    assert not any("agrees" in line for line in run.data["summary"]["checked"])


@pytest.mark.parametrize("path", ["net.h", "op.rs"])
def test_a_value_that_cannot_be_evaluated_fails_on_either_side(net, path):
    net.replace(path, "= 1,", "= FIRST,")
    run = pin(net, "net.h::net_op", "op.rs::Op")
    assert [(each["code"], each["path"], each["line"]) for each in run.findings] == [("table-unreadable", path, 2)]
    assert "FIRST" in run.findings[0]["message"]
    assert pin(net, "net.h::net_op", "op.rs::Op", "except = ['Read', 'NET_OP_WRITE']").findings == []


def test_a_rows_place_does_not_stand_in_for_its_wrong_number(project):
    project.write(
        "a.c",
        'enum e { A, B, C };\nstruct r rows[] = {{"a", 5}, {"b", 6}, {"c", 7}};\nchar *names[] = {"a", "c", "b"};',
    )
    assert wrong(pin(project, "a.c::e", "a.c::rows")) == [("5", "0"), ("6", "1"), ("7", "2")]
    assert pin(project, "a.c::e", "a.c::rows.place").findings == []
    assert wrong(pin(project, "a.c::e", "a.c::names")) == [("1", "2"), ("2", "1")]


def test_rows_are_compared_in_every_column_in_any_order(project):
    project.write("a.py", "SHAPES = {'tile': (8, 64), 'page': (16, 4096), 'line': (1, 32)}\n")
    project.write(
        "a.c",
        "struct s shapes[] = {[TILE] = {.bytes = 64, .rows = 8}, [PAGE] = {.bytes = 4096, .rows = 61}, [LINE] = {.bytes = 32, .rows = 1}};",
    )
    assert wrong(pin(project, "a.py::SHAPES", "a.c::shapes")) == [("61", "16")]
    assert pin(project, "a.py::SHAPES[1]", "a.c::shapes.bytes").findings == []
    assert len(wrong(pin(project, "a.py::SHAPES[0]", "a.c::shapes.bytes"))) == 3


def test_a_column_that_cannot_be_evaluated_at_all_is_not_passed_over(project):
    project.write("a.py", "A = {'x': (8, 64), 'y': (16, 32)}\nB = {'x': (8, size(1)), 'y': (16, LATER)}\n")
    assert pin(project, "a.py::A", "a.py::B").codes == ["table-unreadable"]


def test_members_that_one_side_lacks(net):
    net.replace("op.rs", "KeepAlive", "Ping")
    assert wrong(pin(net, "net.h::net_op", "op.rs::Op")) == [("8", None)]
    run = pin(net, "net.h::net_op", "op.rs::Op", "except = ['Ping']")
    assert "rule: Op in op.rs agrees with net_op (3 of its 4 members)" in run.data["summary"]["checked"]
    assert wrong(pin(net, "net.h::net_op", "op.rs::Op", "complete = true")) == [("8", None), (None, "8")]
    assert (
        pin(net, "net.h::net_op", "op.rs::Op", "complete = true\nrename = { Ping = 'NET_OP_KEEP_ALIVE' }").findings
        == []
    )
    assert pin(net, "net.h::net_op", "op.rs::Op", "rename = { Ping = 'KEEP' }").codes == ["table-missing"]


def test_two_groups_of_one_name(net):
    net.write("op.rs", f"mod old {{\n{PORT.replace('9', '7')}}}\nmod new {{\n{PORT}}}\n")
    assert "2 groups called `Op`, on lines 3, 11" in pin(net, "net.h::net_op", "op.rs::Op").findings[0]["message"]
    assert wrong(pin(net, "net.h::net_op", "op.rs::Op#1")) == [("7", "9")]
    assert [each["rule"] for each in pin(net, "net.h::net_op", "op.rs::new::Op").findings] == [None]  # the old one's


def test_a_constant_is_followed_into_other_files(net):
    net.replace("op.rs", "= 9", "= crate::wire::LAST + 1")
    net.write("lib.rs", "mod base;\nmod op;\nmod other;\nmod wire;\n")
    net.write("wire.rs", "pub const LAST: u8 = crate::base::BASE * 2;\n")
    net.write("base.rs", "pub const BASE: u8 = 4;\n")
    net.write("other.rs", "pub const LAST: u8 = 70;\n")
    assert pin(net, "net.h::net_op", "op.rs::Op").findings == []
    assert net.cli("check").status == 0
    net.replace("base.rs", "4", "40")
    assert wrong(net.json("check")) == [("81", "9")]  # the cache knows of that file
    net.replace("op.rs", "crate::wire::LAST", "LAST")
    assert "`LAST` is not a constant" in net.check().findings[0]["message"]  # nothing imports it


def test_constants_that_define_each_other_are_unreadable(net):
    net.replace("op.rs", "= 9", "= ONE")
    net.write("a.rs", "const ONE: u8 = TWO;\n")
    net.write("b.rs", "const TWO: u8 = ONE;\n")
    assert pin(net, "net.h::net_op", "op.rs::Op").codes == ["table-unreadable"]


def test_a_rule_assumes_none_of_ggmls_constants(project):
    project.write("a.c", "#define Q6_K_BYTES (18 + 3 * QK_K / 4)\n#define Q4_0_BYTES 18\n")
    assert pin(project, "ggml.block_bytes", "a.c::*_BYTES").codes == ["table-unreadable"]
    project.write("common.h", "#define QK_K 256\n")
    assert project.check().codes == ["table-unreadable"]  # nothing includes it
    project.replace("a.c", "#define Q6_K", '#include "common.h"\n#define Q6_K')
    assert project.check().findings == []


def test_errors_in_the_config(project):
    project.config(
        "[[fact]]\nid = 'a'\ncanonical = 'a.h::'\ncopies = ['b.rs']\ncomplete = 1\nrename = { A = 1 }\nexept = []"
    )
    run = project.cli("check")
    assert run.status == 2
    for key in (
        "canonical: `a.h::` must be",
        "copies: `b.rs` must be",
        "complete: must be true",
        "rename.A: must be a string",
        "did you mean `except`",
    ):
        assert key in run.err


def test_variables_and_types_are_not_followed_as_constants(project):
    project.write(
        "a.rs",
        "mod b;\nuse b::*;\nfn size(k: K, n: usize) -> usize {\n    match k {\n        K::Q4_0 => n / 32 * 18,\n        K::Q6_K => n / 256 * (BYTES as usize),\n    }\n}",
    )
    project.write("b.rs", "const BYTES: u8 = 208;\nfn f() {\n    let n = 64;\n}")
    project.write("c.zig", "const T = enum(u8) { usize = 1, as = 2 };")
    assert wrong(pin(project, "ggml.block_bytes", "a.rs::size")) == [("208", "210")]


def test_ggmls_own_spellings_pair_with_a_known_fact(project):
    project.write("a.h", "#define QK_K 256\n#define QK4_0 32\n#define QK8_0 16\n#define QK_MXFP4 32\n")
    assert wrong(pin(project, "ggml.block_weights", "a.h::QK*", "except = ['QK_K']")) == [("16", "32")]


def test_attributes_and_payloads_do_not_hide_a_members_value(net):
    net.replace("net.h", "ALIVE = 8", "ALIVE [[deprecated]] = 8")
    net.replace("op.rs", "KeepAlive = 8", "KeepAlive(u32) = 7")
    assert wrong(pin(net, "net.h::net_op", "op.rs::Op")) == [("7", "8")]
    net.replace("net.h", "[[deprecated]]", "SINCE(2, 0)")
    assert net.check().codes == ["table-unreadable"]
