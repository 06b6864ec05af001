"""A pinned table is read with its headers, and refused where the compiler may store other values."""

import pytest
from samples import c_table, known, read_table

LEVELS = "static const level_t T[] = {0, 3, 300};"
INCLUDED = f'#include "types.h"\n{LEVELS}'
BYTE, WORD = "typedef unsigned char level_t;", "typedef unsigned short level_t;"
EITHER = f"#ifdef SMALL\n{BYTE}\n#else\n{WORD}\n#endif"
TURNED_OFF = f"#define PAGE 850\n#if PAGE == 437\n{LEVELS}\n#endif"
ROWS = "static const row_t T[] = {{0, 3, 300}};"


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"a.c": INCLUDED, "types.h": WORD}, None),
        ({"a.c": INCLUDED, "types.h": WORD, "unused.h": BYTE}, None),
        ({"a.c": f"#include <levels.h>\n{LEVELS}"}, None),
        ({"a.c": LEVELS, "main.c": f'{WORD}\n#include "a.c"'}, None),
        ({"a.c": '#include "n.h"\nconst int T[] = {0, 3, N};', "n.h": "enum { N = 300 };"}, None),
        ({"a.c": INCLUDED, "types.h": f"#ifdef BIG\ntypedef long level_t;\n#else\n{WORD}\n#endif"}, None),
        ({"a.c": INCLUDED, "types.h": f"#ifdef _WIN32\n#include <windows.h>\n#else\n{WORD}\n#endif"}, None),
        ({"a.c": f"{EITHER}\n#ifndef SMALL\n{LEVELS}\n#endif"}, None),
        ({"a.c": f"#ifdef BIG\ntypedef long level_t;\n#else\n{WORD}\n#endif\n{TURNED_OFF}"}, None),
        ({"a.c": ROWS, "main.c": "typedef struct { char op, bits; short value; } row_t;"}, None),
        (
            {"a.c": f"#ifdef DOS\n#define FAR _far\n#endif\ntypedef struct {{ short a, b, c; }} FAR row_t;\n{ROWS}"},
            None,
        ),
        ({"a.c": f"#include QUOTE(FOLDER/types.h)\n{LEVELS}", "types.h": WORD}, None),
        ({"a.c": f"#include QUOTE(FOLDER/types.h)\n{LEVELS}", "types.h": BYTE}, "table-drift"),
        ({"a.c": f'#include "made.h"\n#if CHAR_BIT == 8\n{WORD}\n#else\n#error no\n#endif\n{LEVELS}'}, None),
        ({"a.c": f"#ifdef A\n{WORD}\n#endif\n#ifdef B\ntypedef long level_t;\n#endif\n{LEVELS}"}, None),
        ({"a.c": "struct s { char a; short T[3]; };\nconst struct s all = {.a = 1, .T = {0, 3, 300}};"}, None),
        ({"a.c": "const struct { short a; char T[3]; } all = {.a = 1, .T = {0, 3, 300}};"}, "table-drift"),
        (
            {"a.c": "struct { short T[3]; struct { char T[3]; } in; } all = {.in = {.T = {0, 3, 300}}};"},
            "table-unreadable",
        ),
        ({"a.c": ROWS, "main.c": "typedef struct { short op, bits; char value; } row_t;"}, "table-unreadable"),
        ({"a.c": f"{EITHER}\n{TURNED_OFF}"}, "table-unreadable"),
        ({"a.c": INCLUDED, "types.h": BYTE}, "table-drift"),
        ({"a.c": "const uint_least8_t T[] = {0, 3, 300};"}, "table-drift"),
        ({"a.c": "struct p { unsigned a, b, c : 8; };\nconst struct p T[] = {{0, 3, 300}};"}, "table-drift"),
        ({"a.c": INCLUDED}, "table-unreadable"),
        ({"a.c": LEVELS, "main.c": f'{BYTE}\n#include "a.c"'}, "table-unreadable"),
        ({"a.c": INCLUDED, "types.h": EITHER}, "table-unreadable"),
        ({"a.c": "struct p { int a[2]; char b; };\nconst struct p T[] = {{{0, 3}, 300}};"}, "table-unreadable"),
        ({"a.c": "const _Bool T[] = {0, 3, 300};"}, "table-unreadable"),
        ({"a.c": "int T[] = {0, 3, 300};\nvoid f(void) { int *p = T + 1; *p = 4; }"}, "table-unreadable"),
        ({"a.c": "int T[] = {0, 3, 300};\nint f(void) { int *p = T; p++; return *p; }"}, None),
    ],
)
def test_the_type_of_a_pinned_table(project, files, code):
    for name, text in files.items():
        project.write(name, text + "\n")
    project.write("a.py", "T = [0, 3, 300]")
    project.pin("a.py::T", "a.c::T")
    assert [each["code"] for each in project.check().findings] == ([code] if code else [])


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("a.py", "T = [1, 257]\nT = np.array(T, dtype=np.uint8)", (1, 1)),
        ("a.py", "T = [[1], [2]]\nfor row in T:\n    total[0] = row[0]", (1, 2)),
        ("a.cpp", 'std::map<std::string, int> T = {{"a", 1}, {"b", 2}, {"a", 5}};', (1, 2)),
        ("a.java", "class A { static byte[] T; static { T = new byte[] {(byte) 255, 1}; } }", (-1, 1)),
        ("a.c", "enum { A = 4, T };", (5,)),
        ("a.java", "class A { static final int[] T = {1, 2}; static { net.T = T; } }", (1, 2)),
        ("a.js", "function f(){if(a){b()}else{c()}function g(){var T=[1,2];return T[0]}d.e=g()}", (1, 2)),
        ("a.c", "const int T[] = {1, 2};\nvoid f(struct s *state, int *copy) { state->T = copy; }", (1, 2)),
        ("a.go", "var T = []dictEntry{dictEntry{1, 2}, dictEntry{3, 4}, dictEntry{1, 6}}", (1, 2, 3, 4, 1, 6)),
        ("a.cpp", "const P T[] = {P{1, 2}, P{3, 4}, {5, 6}, Q{7, 8}};", (1, 2, 3, 4, 5, 6, 7, 8)),
        ("a.cpp", "const n16 DSP::T[2] = {1, 2};", (1, 2)),
        ("a.rs", "struct D { l: u8, i: u16 }\nstatic T: [D; 2] = [D { i: 300, l: 1 }, D { i: 4, l: 2 }];", (1, 300, 2, 4)),
        ("a.go", "var T = [...]uint16{101 - 100: 7, 103 - 100: 9}", (0, 7, 0, 9)),
    ],
)  # fmt: skip
def test_what_is_followed(name, text, values):
    table = read_table(name, text)
    assert (table.values, table.problems) == (values, ())


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.py", "T = [2, 1]\nT = sorted(T)", "passed through `sorted`"),
        ("a.py", "T = [1, 2]\nif wide:\n    T = list(T) + [3]", "a later statement"),
        ("a.py", "T = [[1], [2]]\nfor row in T:\n    row[0] = 5", "a later statement"),
        ("a.java", "class A { static final int[] T = {1, 2}; static { A.T[0] = 3; } }", "a later statement"),
        ("a.cpp", "const std::set<int> T = {2, 1};", "no order"),
        ("a.c", "const float T[] = {1, 1e60};", "f32 cannot hold 1e+60"),
        ("a.c", "const float T[] = {1, 1e-60};", "f32 cannot hold 1e-60"),
        ("a.go", "var T = []float64{1, float64(math.Copysign(0, -1))}", "not a constant"),
        ("a.js", "const T = {[key]: 1};", "not a constant"),
    ],
)
def test_what_is_refused(name, text, reason):
    assert reason in read_table(name, text).problems[0].reason


def test_init_does_not_pin_what_a_rule_would_refuse(project):
    project.write("a.c", '#include "generated.h"\n' + c_table(known("sha256.k"), kind="word_t"))
    project.write("c.py", "MONTHS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]")
    assert (project.cli("init").status, project.check().status) == (0, 0)
    assert "Not pinned" in project.read("consistency-lint.toml")
