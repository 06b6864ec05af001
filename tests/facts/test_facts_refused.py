"""A rule agrees only with what the program would hold. Each case says 1, 2 and 3, if it is read carelessly."""

import pytest
from test_facts import BYTES, wrong
from test_facts_verdicts import switch, verdicts

ORIGINAL = "class Op(IntEnum):\n    OPEN = 1\n    READ = 2\n    CLOSE = 3\n"
KEYS = "enum { OPEN, READ, CLOSE };\n"


def c_switch(read="case READ: return 2;", before="", subject="op", result="int"):
    return f"{KEYS}{result} f(int op) {{\n{before}switch ({subject}) {{\ncase OPEN: return 1;\n{read}\ncase CLOSE: return 3;\n}}\nreturn 0;\n}}\n"


def c_assigns(read="n = 2; break;", after="return n;"):
    return f"int f(int op) {{\nint n = 0;\nswitch (op) {{\ncase OPEN: n = 1; break;\ncase READ: {read}\ncase CLOSE: n = 3; break;\n}}\n{after}\n}}\n"


def c_ifs(read="else if (op == READ) n = 2;", before="", after=""):
    return f"int f(int op) {{\nint n = 0;\n{before}if (op == OPEN) n = 1;\n{read}\nelse if (op == CLOSE) n = 3;\n{after}return n;\n}}\n"


def rust(read="Op::Read => 2,", before="", after=""):
    return (
        f"fn f(op: Op) -> u32 {{\n{before}match op {{\nOp::Open => 1,\n{read}\nOp::Close => 3,\n_ => 0,\n}}{after}\n}}"
    )


def go(read="return 2"):
    return (
        f"func f(op Op) int {{\nswitch op {{\ncase Open:\nreturn 1\ncase Read:\n{read}\ncase Close:\nreturn 3\n}}\n}}"
    )


def python(read="if op == READ:\n        return 2"):
    return f"def f(op):\n    if op == OPEN:\n        return 1\n    {read}\n    if op == CLOSE:\n        return 3\n"


def rows(kind, read=2):
    return f'struct row {{ const char *name; {kind}; }};\nstruct row f[] = {{{{"open", 1}}, {{"read", {read}}}, {{"close", 3}}, {{0}}}};'


def java(constructor):
    return f"enum f {{ OPEN(1), READ(2), CLOSE(3);\n final int code;\n f(int code) {{ {constructor} }} }}"


def run_rule(project, path, text, original=ORIGINAL, files=()):
    for name, each in {"op.py": original, path: text, **dict(files)}.items():
        project.write(name, each)
    symbol = "OP_*" if "OP_READ" in text and "enum f" not in text else "f"
    project.config(f"[[fact]]\nid = 'r'\ncanonical = 'op.py::Op'\ncopies = ['{path}::{symbol}']\ncomplete = true")
    return project.check()


UNDERSTOOD = {
    "a switch": ("a.c", c_switch()),
    "a check of the input": ("a.c", c_switch(before="if (op < 0) return 0;\nassert(op < 9);\n")),
    "a copy of the subject": ("a.c", c_switch(before="int kind = (int)op;\n", subject="kind")),
    "a dead arm": ("a.c", "#define OLD 0\n" + c_switch("#if OLD\ncase READ: return 5;\n#else\ncase READ: return 2;\n#endif")),
    "a call for its effect": ("a.c", c_switch("case READ: log(op, 7); return 2;")),
    "a macro": ("a.c", "#define ADD(a, b) (a + b)\n" + c_switch("case READ: return ADD(1, 1);")),
    "the size of a struct": ("a.c", "struct two { char a, b; };\n" + c_switch("case READ: return sizeof(struct two);")),
    "assignments": ("a.c", c_assigns()),
    "a ladder": ("a.c", c_ifs(after="else n = -1;\n")),
    "a match": ("a.rs", rust()),
    "a match in Ok": ("a.rs", rust(before="Ok(", after=")")),
    "a local constant": ("a.rs", rust("Op::Read => { const ONE: u32 = 1; ONE * 2 }")),
    "a failure in an arm": ("a.rs", rust("Op::Read => { if busy() { return Err(Busy); } 2 }")),
    "go": ("a.go", go()),
    "python": ("a.py", python()),
    "a field that holds it": ("a.c", rows("unsigned char code : 2")),
    "a constructor": ("A.java", java("this.code = code; this.isOdd = code % 2 == 1;")),
    "members from a macro": ("a.c", "#define OPS(X) X(READ) X(CLOSE)\n#define MEMBER(name) OP_##name,\nenum f { OP_OPEN = 1, OPS(MEMBER) };"),
    "a macro that is defined later": ("a.h", "#define OP_OPEN 1\n#define OP_READ TWO\n#define OP_CLOSE 3\n#define TWO 2\n"),
    "a map that is only read": ("a.py", "f = {'open': 1, 'read': 2, 'close': 3}\nx = f['read']\ndef g(f):\n    f['read'] = 5\n"),
    "rows filled field by field": ("a.c", "void g(void) {\n" + "".join(f"f[{n}].size = 9; f[{n}].code = {v};\n" for v, n in enumerate(["OPEN", "READ", "CLOSE"], 1)) + "}"),
}  # fmt: skip

REFUSED = {
    "fall-through": ("a.c", c_assigns("n = 2;"), "falls through"),
    "go's fall-through": ("a.go", go("n = 2\nfallthrough"), "falls through"),
    "a break under an if": ("a.c", c_assigns("if (x) break; n = 2; break;"), "may leave its arm"),
    "a second statement": ("a.c", c_assigns("n = 2; n++; break;"), "`n++` changes it"),
    "its address is taken": ("a.c", c_assigns("n = 2; adjust(&n); break;"), "changes it"),
    "a later statement": ("a.c", c_assigns(after="n *= 2; return n;"), "`n *= 2` may give"),
    "a sum in the return": ("a.c", c_assigns(after="return n + 1;"), "may give another value"),
    "a function in the return": ("a.c", c_assigns(after="return Scale(n);"), "may give another value"),
    "a later return": ("a.c", c_assigns(after="if (op == READ) return 7;\nreturn n;"), "may give another value"),
    "an earlier return": ("a.c", c_switch(before="if (op == READ) return 7;\n"), "comes first"),
    "a changed subject": ("a.c", c_switch(before="op++;\n"), "`op++` comes first"),
    "another subject": ("a.c", c_switch(subject="op - 1"), "chooses by `op - 1`"),
    "a switch under an if": ("a.c", c_switch(before="if (fast) "), "computes with"),
    "a return under an if": ("a.c", c_switch("case READ: if (fast) return 7; return 2;"), "may leave its arm"),
    "an arm for a platform": ("a.c", c_switch("#ifdef WIDE\ncase READ: return 2;\n#endif"), "whether `WIDE` holds"),
    "a statement for a platform": ("a.c", c_switch("case READ:\n#ifdef WIDE\nreturn 2;\n#endif"), "preprocessor"),
    "a call that computes": ("a.c", c_switch("case READ: return scale(2, 2);"), "`scale(2, 2)`"),
    "a macro with a capital": ("a.c", "#define Twice(n) (n * f())\n" + c_switch("case READ: return Twice(2);"), "Twice"),
    "a rival in a ladder": ("a.c", c_ifs("else if (fast) n = 7;\nelse if (op == READ) n = 2;"), "comes first"),
    "a rival at the top of a ladder": ("a.c", c_ifs(before="if (fast) n = 7;\nelse "), "comes first"),
    "an else of the last if alone": ("a.c", c_ifs("if (op == READ) n = 2;", after="else n = 7;\n"), "may give another value"),
    "a further condition": ("a.c", c_ifs("else if (op == READ && fast) n = 2;"), "further condition"),
    "labels with one value": ("a.py", "OPEN = READ = 0\n" + python(), "has the value of `OPEN`"),
    "an earlier arm with a guard": ("a.py", python("if op == READ and fast:\n        return 7\n    if op == READ:\n        return 2"), "further condition"),
    "a guard": ("a.rs", rust("Op::Read if fast => 2,"), "further condition"),
    "an earlier wildcard": ("a.rs", rust("other => 7,\nOp::Read => 2,"), "`other => 7` comes first"),
    "an earlier wildcard with a guard": ("a.rs", rust("_ if fast => 7,\nOp::Read => 2,"), "comes first"),
    "a label twice": ("a.rs", rust("Op::Read => 7,\nOp::Read => 2,"), "more than once"),
    "a number twice": ("a.rs", "fn f(n: u8) -> Option<Op> { match n { 2 => None, 1 => Some(Op::Open), 2 => Some(Op::Read), 3 => Some(Op::Close) } }", "`2` has no member"),
    "a name that binds": ("a.rs", rust("READ => 2,"), "may match anything"),
    "an arm for a feature": ("a.rs", rust('#[cfg(feature = "x")]\nOp::Read => 2,'), "`cfg`"),
    "a product of the match": ("a.rs", rust(before="2 * "), "computes with"),
    "a method of the match": ("a.rs", rust(before="let n = ", after=";\nn.pow(2)"), "may give another value"),
    "a narrow bit-field": ("a.c", rows("unsigned code : 1"), "2 does not fit u1"),
    "a truth value": ("a.c", rows("bool code"), "does not fit"),
    "a constructor that computes": ("A.java", java("this.code = code + 1;"), "computes with `code`"),
    "a constructor that calls": ("A.java", java("this.code = shifted(1, code);"), "computes with `code`"),
    "a later assignment": ("a.py", "f = {'open': 1, 'read': 2, 'close': 3}\nf['read'] = 7\n", "line 2 may change `f`"),
    "a spread": ("a.js", "const f = {open: 1, read: 2, close: 3, ...more};", "`...more` is not understood"),
    "a computed key": ("a.js", "const f = {open: 1, read: 2, close: 3, [name]: 7};", "is not understood"),
    "a map that is passed through a function": ("a.py", "f = doubled({'open': 1, 'read': 2, 'close': 3})", "more than a list"),
    "a map that is passed through a class": ("a.py", "f = Doubled({'open': 1, 'read': 2, 'close': 3})", "more than a list"),
    "a put under an if": ("A.java", 'class A { static { f.put("open", 1); f.put("read", 2); f.put("close", 3); if (x) f.put("read", 7); } }', "may change `f`"),
    "a constant that is increased": ("a.py", "OP_OPEN = 1\nOP_READ = 2\nOP_CLOSE = 3\nOP_READ += 1\n", "line 4 may change"),
    "a default that a header may replace": ("a.h", '#include "config.h"\n#define OP_OPEN 1\n#ifndef OP_READ\n#define OP_READ 2\n#endif\n#define OP_CLOSE 3\n', "`OP_READ` holds"),
    "a member under an if": ("a.c", "enum f { OP_OPEN = 1,\n#ifdef OLD\nOP_OLD,\n#endif\nOP_READ, OP_CLOSE };", "`OLD` holds"),
    "members from a missing header": ("a.c", 'enum f { OP_OPEN = 1, OP_READ = 2, OP_CLOSE = 3,\n#include "more.def"\n};', "#include"),
    "members from an unknown macro": ("a.c", "enum f { OP_OPEN = 1, MORE(X) OP_READ, OP_CLOSE };", "not a plain member"),
    "a constant of another function": ("a.c", "void g(void) { const int TWO = 2; }\n" + c_switch("case READ: return TWO;"), "`TWO`"),
    "an own way to count": ("a.py", "class f(Enum):\n    def _generate_next_value_(*_):\n        return 7\n    OPEN = auto()\n    READ = auto()\n    CLOSE = auto()\n", "_generate_next_value_"),
    "a base that counts in its own way": ("a.py", "class f(Odd, Enum):\n    OPEN = auto()\n    READ = auto()\n    CLOSE = auto()\n", "`Odd`"),
}  # fmt: skip


@pytest.mark.parametrize("case", UNDERSTOOD)
def test_what_is_understood_agrees_or_differs(project, case):
    assert run_rule(project, *UNDERSTOOD[case]).findings == []
    assert wrong(run_rule(project, *UNDERSTOOD[case], ORIGINAL.replace("2", "9"))) == [("2", "9")]


@pytest.mark.parametrize("case", REFUSED)
def test_what_may_hold_other_values_is_refused_with_the_reason(project, case):
    path, text, reason = REFUSED[case]
    run = run_rule(project, path, text)
    assert set(run.codes) == {"table-unreadable"}
    assert reason in " ".join(each["message"] for each in run.findings)


WIDE = 2**24 + 1
TOO_NARROW = {
    "a result": ("a.c", c_switch(f"case READ: return {WIDE};", result="short")),
    "a closure": ("a.cpp", c_switch(f"case READ: return {WIDE};").replace("int f(int op)", "auto f = [](int op) -> short") + ";"),
    "a float": ("a.c", c_switch(f"case READ: return {WIDE};", result="float")),
    "a header's type": ("a.c", '#include "types.h"\n' + c_switch(f"case READ: return {WIDE};", result="code")),
    "a type that was not found": ("a.c", c_switch(f"case READ: return {WIDE};", result="code")),
    "a variable": ("a.c", c_assigns(f"n = {WIDE}; break;").replace("int n", "code n").replace("int f", '#include "types.h"\nint f')),
    "a field": ("a.c", rows("unsigned short code", WIDE)),
    "an element": ("a.c", f"unsigned char f[] = {{[OPEN] = 1, [READ] = {WIDE}, [CLOSE] = 3}};"),
    "a map": ("a.cpp", f'std::map<std::string, uint8_t> f = {{{{"open", 1}}, {{"read", {WIDE}}}, {{"close", 3}}}};'),
    "a map with a comparison": ("a.cpp", f'std::map<std::string, uint8_t, Less> f = {{{{"open", 1}}, {{"read", {WIDE}}}, {{"close", 3}}}};'),
    "a typed array": ("a.js", f"const f = new Uint8Array(9);\nf[OPEN] = 1;\nf[READ] = {WIDE};\nf[CLOSE] = 3;\n"),
    "a constant": ("a.c", f"const int OP_OPEN = 1, OP_CLOSE = 3;\nconst float OP_READ = {WIDE};"),
    "a match": ("a.rs", rust(f"Op::Read => {WIDE}.0,").replace("u32", "f32")),
    "an argument": ("A.java", java("this.code = code;").replace("int", "float").replace("(2)", f"({WIDE})")),
}  # fmt: skip


@pytest.mark.parametrize("case", TOO_NARROW)
def test_a_type_that_cannot_hold_the_value_is_refused(project, case):
    files = {"types.h": "typedef unsigned short code;"}
    run = run_rule(project, *TOO_NARROW[case], ORIGINAL.replace("2", str(WIDE)), files)
    assert run.codes == ["table-unreadable"]
    assert "does not fit" in run.findings[0]["message"] or "not defined" in run.findings[0]["message"]


def test_a_doubt_about_the_original_is_refused_too(project):
    original = "Op = {'open': 1, 'read': 2, 'close': 3, 'read': 7}"
    assert run_rule(project, "a.c", c_switch(), original).codes == ["table-unreadable"]


def test_columns_that_neither_side_can_evaluate_do_not_agree(project):
    rows = "{'open': (1, A), 'read': (2, B), 'close': (3, C)}"
    assert set(run_rule(project, "a.py", f"f = {rows}", f"Op = {rows}").codes) == {"table-unreadable"}


@pytest.mark.parametrize(
    "arm",
    [
        "case T_Q6_K: n = 208;",
        "case T_Q6_K: n = 208; n += 2; break;",
        "case T_Q6_K: if (old) return 1; n = 208; break;",
    ],
)
def test_with_no_rule_such_a_member_is_left_alone_and_listed(project, arm):
    text = switch({"Q6_K": 208} | BYTES | {"Q6_K": 208}).replace("return", "n =").replace(";\n", "; break;\n")
    assert verdicts(project, text) == [("error", "T_Q6_K")]
    assert verdicts(project, text.replace("case T_Q6_K: n = 208; break;", arm)) == []
    assert "1 named number that cannot be evaluated: T_Q6_K in gguf.c" in project.check().data["summary"]["skipped"]


def test_every_constant_of_a_file_can_be_pinned(project):
    project.write("a.comp", "#define OPEN 1\n#define READ 5\nconst int CLOSE = 3;\nvoid main() { int n = 4; }\n")
    project.write("op.py", ORIGINAL)
    project.config("[[fact]]\nid = 'r'\ncanonical = 'op.py::Op'\ncopies = ['a.comp::*']")
    assert wrong(project.check()) == [("5", "2")]


@pytest.mark.parametrize("name", ["op_tag", "op_t"])
def test_an_enum_is_named_by_its_tag_or_its_typedef(project, name):
    project.write("a.h", "typedef enum op_tag { OPEN = 1, READ, CLOSE = 4 } op_t;")
    project.write("op.py", ORIGINAL)
    project.config(f"[[fact]]\nid = 'r'\ncanonical = 'op.py::Op'\ncopies = ['a.h::{name}']")
    assert wrong(project.check()) == [("4", "3")]


def test_a_closure_does_not_return_the_type_of_the_function_around_it(project):
    closure = switch(BYTES | {"Q6_K": 208}).replace("int f(int t)", "auto size = [](int t)")
    assert verdicts(project, f"bool load() {{\n{closure};\nreturn true;\n}}", "a.cpp") == [("error", "T_Q6_K")]
