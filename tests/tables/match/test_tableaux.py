"""Runge-Kutta tableaux, in each layout that solvers use."""

import pytest
from samples import LIBRARY

from consistency_lint.tables.model import Kind

ROWS = [
    row.split()
    for row in (
        "1/5",
        "3/40 9/40",
        "44/45 -56/15 32/9",
        "19372/6561 -25360/2187 64448/6561 -212/729",
        "9017/3168 -355/33 46732/5247 49/176 -5103/18656",
        "35/384 0 500/1113 125/192 -2187/6784 11/84",
    )
]
NODES = ["1/5", "3/10", "4/5", "8/9", "1", "1"]


def square(rows):
    return [[*row, *["0"] * (7 - len(row))] for row in [[], *rows]]


LAYOUTS = {
    "ragged": lambda rows: rows,
    "flat": lambda rows: [each for row in rows for each in row],
    "square": square,
    "transposed": lambda rows: [list(each) for each in zip(*square(rows), strict=True)],
    "no last row": lambda rows: [row[:5] for row in square(rows[:-1])],
    "with nodes": lambda rows: [[node, *row] for node, row in zip(NODES, rows, strict=True)],
    "with weights": lambda rows: [*square(rows), "5179/57600 0 7571/16695 393/640 -92097/339200 187/2100 1/40".split()],
}


def write(project, rows, layout="ragged"):
    project.write("a.py", "A = " + str(LAYOUTS[layout](rows)).replace("'", ""))


def with_entry(old, new):
    return [[new if each == old else each for each in row] for row in ROWS]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("old", "new"),
    [("64448/6561", "64448/656"), ("-212/729", "212/729"), ("44/45", "44/54"), ("-56/15", "0"), ("3/40", "3/4")],
)
def test_a_wrong_coefficient_is_found_in_each_layout(project, layout, old, new):
    write(project, ROWS, layout)
    assert [each["status"] for each in project.tables()] == ["equal"]
    write(project, with_entry(old, new), layout)
    (finding,) = project.check().findings
    (mismatch,) = finding["mismatches"]
    assert (finding["severity"], finding["canonical"]) == ("error", "rk.dormand_prince_54_a")
    assert (float(mismatch["found"]), float(mismatch["expected"])) == pytest.approx((eval(new), eval(old)))


def test_a_dropped_coefficient_is_found(project):
    write(project, [[each for each in row if each != "-355/33"] for row in ROWS], "flat")
    assert [each["kind"] for each in project.check().findings[0]["mismatches"]] == ["dropped"]


def test_c_divides_whole_numbers_to_nothing(project):
    text = ", ".join(each if each == "49/176" else each.replace("/", ".0f/") for row in ROWS for each in row)
    project.write("a.c", f"const double a[] = {{{text}}};")
    assert project.check().indices == [13]


@pytest.mark.parametrize("sign", ["", "-"])
def test_a_short_row_of_weights_is_found(project, sign):
    errors = ", ".join(sign + each for each in "71/57600 0 -71/16695 71/1920 -17253/339200 22/525 -1/40".split())
    project.write("a.js", f"const E = [{errors.replace('--', '')}];")
    assert [each["status"] for each in project.tables()] == ["equal"]
    project.replace("a.js", "22/525", "22/255")
    assert project.check().indices == [5]


@pytest.mark.parametrize(
    ("weights", "index"),
    [
        ("37.0/378, 0, 250.0/612, 125.0/594, 0, 512.0/1771", 2),
        (
            "0.09646076681806523, 0.01, 0.4798896504144996, 1.379008574103742, -3.290069515436081, 2.342710524099774, 0",
            5,
        ),
    ],
)
def test_a_few_weights_are_enough(project, weights, index):
    project.write("a.c", f"const double b[] = {{{weights}}};")
    assert project.check().indices == [index]


def test_no_rounded_copy_of_any_tableau_is_a_finding(project):
    canons = [*map(LIBRARY.table, LIBRARY.numbers_of(Kind.TABLEAU))]
    copies = [[round(each, places) for each in canon.values] for canon in canons for places in (3, 4, 6, 10, 17)]
    copies += [[float(f"{each:.7g}") for each in canon.values] for canon in canons]
    project.write("a.py", "\n".join(f"A{at} = {copy}" for at, copy in enumerate(copies)))
    assert not project.check().findings


def test_another_method_with_the_same_first_rows_is_left_alone(project):
    write(project, [*ROWS[:2], ["3/10", "-9/10", "6/5"], ["226/729", "-25/27", "880/729", "55/729"]], "flat")
    assert not project.check().findings


def test_a_rule_needs_every_row(project):
    project.pin("rk.dormand_prince_54_a", "a.py::A")
    write(project, ROWS, "square")
    assert project.check().status == 0
    assert project.cli("self-test").status == 0
    write(project, ROWS[:4])
    assert project.check().status == 1
