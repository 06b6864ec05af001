"""Rounding is a property of a whole copy, at one precision."""

import math
import struct

import pytest
from samples import NF4, c_table, changed

ROOTS = [math.sqrt(n) for n in (2, 3, 5, 6, 7, 8, 10, 11)]


def wrong_indices(project, original, copy):
    project.write("a.py", f"A = {original}\nB = {copy}")
    project.pin("a.py::A", "a.py::B")
    return project.check().indices


def rounded(values, places):
    return [round(value, places) for value in values]


def truncated(values, places):
    return [math.trunc(value * 10**places) / 10**places for value in values]


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        (ROOTS, rounded(ROOTS, 4)),
        (ROOTS, truncated(ROOTS, 3)),
        ([value * 10.0**at for at, value in enumerate(ROOTS, -6)], [float(f"{value * 10.0**at:.5g}") for at, value in enumerate(ROOTS, -6)]),
        (ROOTS, changed(rounded(ROOTS, 4), 2, round(ROOTS[2], 7))),
        ([0.125, 0.375, 1 / 3], [0.13, 0.38, 0.33]),
        (rounded(ROOTS, 8), ROOTS),
        ([0.1 + 0.2], [0.3]),
    ],
    ids=["to decimals", "truncated", "to significant digits", "one longer entry", "ties", "a shorter original", "the last bit"],
)  # fmt: skip
def test_a_copy_at_one_precision_agrees(project, original, copy):
    assert wrong_indices(project, original, copy) == []


@pytest.mark.parametrize(
    ("original", "copy", "wrong"),
    [
        (0.999, 0.99, [0]),
        (1e-6, 1.9e-6, [0]),
        (math.pi, 3.14159, [0]),
        (3.14159, math.pi, [0]),
        ([0.9, 0.999], [0.9, 0.99], [1]),
        ([1e-6, 2e-6, 3e-6], [1.9e-6, 2.9e-6, 3.9e-6], [0, 1, 2]),
        (ROOTS, changed(ROOTS, 3, 2.45), [3]),
        (ROOTS, changed(changed(ROOTS, 3, 2.45), 5, 2.83), [3, 5]),
        (ROOTS, changed(rounded(ROOTS, 6), 3, 2.4495), [3]),
        (ROOTS, changed(rounded(ROOTS, 4), 1, 1.7320), [1]),
        (ROOTS, changed(truncated(ROOTS, 4), 0, 1.4143), [0]),
        (ROOTS, changed(rounded(ROOTS, 4), 2, 2.2360699), [2]),
    ],
)
def test_it_excuses_no_wrong_digit_no_lone_short_entry_and_no_scalar(project, original, copy, wrong):
    assert wrong_indices(project, original, copy) == wrong


def test_a_float_agrees_to_the_precision_of_its_type(project):
    project.write("a.py", f"A = {math.pi}")
    project.write("a.c", "float B = 3.14159265f; float C = 3.141592f;")
    statuses = [project.cli("diff", *pair).status for pair in (("a.py::A", "a.c::B"), ("a.py::A", "a.c::C"))]
    assert statuses == [0, 1]


def test_found_quotes_the_source(project):
    project.write("a.py", "T = [1e-9, 2e-9, 5e-9, 1e-9, 20e-9]")
    project.write("a.c", "const int8_t U[] = {0x01, -194, 1 + 3};")
    run = project.json(
        "diff", "formula:(1 if i % 3 == 0 else 2 if i % 3 == 1 else 5) * 10.0 ** (i // 3 - 9)", "a.py::T"
    )
    assert [each["found"] for each in run.findings[0]["mismatches"]] == ["1e-9"]
    text = project.cli("diff", "formula:i + 7", "a.c::U").out
    assert all(words in text for words in ("found 0x01 (1)", "found -194 (stored as 62)", "found 1 + 3 (4)"))


def top_halves(values):
    return [struct.unpack("<I", struct.pack("<f", value))[0] >> 16 for value in values]


@pytest.mark.parametrize(
    "text",
    [
        c_table(top_halves(NF4), "nf4_values", "uint16_t", hex),
        c_table(struct.unpack("<16I", struct.pack("<16f", *rounded(NF4, 4))), "nf4_values", spell=hex),
        c_table([round(value * 127) for value in NF4], "nf4_values", "int8_t"),
        c_table(struct.unpack("<16H", struct.pack("<16e", *[sign * v for sign in (1, -1.0) for v in (0.0, 0.5, 1, 1.5, 2, 3, 4, 6)])), "kvalues_fp4", "uint16_t"),
        c_table(NF4, "nf4_values", "half", "{:.4f}".format),
        c_table(NF4, "nf4_values", "double", "{:.8f}".format),
    ],
    ids=["bf16 by truncation", "the bits of rounded decimals", "scaled to bytes", "negative zero", "rounded twice", "one entry past single precision"],
)  # fmt: skip
def test_a_rounded_copy_in_another_encoding(project, text):
    project.write("a.c", text)
    assert [each["status"] for each in project.tables()] == ["equal"]


def test_a_fix_writes_the_copys_precision(project):
    right = c_table(NF4, kind="float", spell="{:.4f}f".format)
    project.write("a.c", right.replace("0.7230f", "0.7320f"))
    assert project.check("--fix", "--unsafe-fixes").status == 0
    assert project.read("a.c") == right
