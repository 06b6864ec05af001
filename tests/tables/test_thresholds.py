"""Every threshold has a case on each side of it, and each case does depend on it."""

import json
import random
from typing import NamedTuple

import pytest
from samples import c_table, changed, known, noise

from consistency_lint.tables import thresholds


def distinct(length, low=0, high=256):
    return random.Random(1).sample(range(low, high), length)


def from_few(length, values):
    """`values` distinct numbers, in no order, each at least twice."""
    entries = [value for _ in range(length) for value in distinct(values)][:length]
    random.Random(2).shuffle(entries)
    return entries


def wrong_in(values, places):
    return [value ^ 1 if at in places else value for at, value in enumerate(values)]


def replaced(values, first, others):
    return values[:first] + others + values[first + len(others) :]


def against_pack(original, copy, name="t"):
    pack = {"version": 1, "tables": [{"id": "own.table", "values": original, "claims": ["claimed"]}]}
    return {"own.pack": json.dumps(pack), "consistency-lint.toml": "packs = ['own.pack']", "a.c": c_table(copy, name)}


def with_slips(original, *places):
    return against_pack(original, wrong_in(original, places))


def against_records(columns, rows, **more):
    """`columns` are the known ones, and `rows` the copy."""
    names = [f"c{at}" for at in range(len(columns))]
    table = {"id": "own.table", "columns": names, "values": [*map(list, zip(*columns, strict=True))], **more}
    pack = json.dumps({"version": 1, "tables": [table]})
    return {"own.pack": pack, "consistency-lint.toml": "packs = ['own.pack']", "a.py": f"T = {[*map(list, rows)]}"}


def records_with_a_slip(columns, wrong=0):
    copy = [changed(column, 20, 999) if at == wrong else column for at, column in enumerate(columns)]
    return against_records(columns, zip(*copy, strict=True))


def rows_right_by_key(right):
    codes = distinct(100)
    rows = [(key, code + 1000 * (key >= right)) for key, code in enumerate(codes)]
    return against_records([range(100), codes], sorted(rows, key=lambda row: row[1]), key="c0")


def against_page(irregular):
    upper = [0x400 + value for value in counting_on(irregular, 128)]
    pack = {"version": 1, "tables": [{"id": "own.page", "kind": "code page", "values": [None] * 128 + upper}]}
    return {"own.pack": json.dumps(pack), "consistency-lint.toml": "packs = ['own.pack']", "a.c": c_table(changed(upper, 127, upper[127] + 0x1000), spell=hex)}  # fmt: skip


def against_alphabet(length):
    digits = distinct(length, 40, 123)
    pack = {"version": 1, "tables": [{"id": "own.digits", "kind": "alphabet", "values": digits}]}
    return {"own.pack": json.dumps(pack), "consistency-lint.toml": "packs = ['own.pack']", "a.c": c_table(changed(digits, 9, digits[0]))}  # fmt: skip


def among_namesakes(count):
    tables = [noise(16, seed=seed) for seed in range(1, count - 1)] + [noise(128), changed(noise(128), 7)]
    return {"a.json": json.dumps([{"wire": table} for table in tables])}


def pinned(original, copy):
    rule = "[[table]]\nid = 'r'\ncanonical = 'a.py::A'\ncopies = ['a.py::B']"
    return {"a.py": f"A = {original}\nB = {copy}", "consistency-lint.toml": rule}


def pair(original, copy, name="t"):
    return {"a.c": c_table(original), "b.c": c_table(copy, name)}


def alone(values, size):
    return {"a.c": c_table(values, size=size)}


def counting_on(irregular, length):
    """A list in which exactly `irregular` values do not continue a count."""
    values, step = [0, 1], 1
    while len(values) < length:
        step += len(values) - 2 < irregular
        values.append(values[-1] + step)
    return values


def of_kind(kind, original, copy, **more):
    pack = json.dumps({"version": 1, "tables": [{"id": "own.table", "kind": kind, "values": original, **more}]})
    return {"own.pack": pack, "consistency-lint.toml": "packs = ['own.pack']", "a.py": f"T = {copy}"}


FRACTIONS = [0.5123451, 0.3575761, 0.1234567, 0.2345671, 0.6543217, 0.0456713, 0.0765431, 0.1456723, 0.8765439]


def matrix_with_a_lost_sign(fractions):
    original = [*FRACTIONS[: fractions + 1], *[0] * (8 - fractions)]
    return of_kind("matrix", original, changed(original, 1, -original[1]), tolerance=0.002)


def matrix_off_by(most, others=0.0):
    copy = [round(value + (most if at == 1 else others), 7) for at, value in enumerate(FRACTIONS)]
    return of_kind("matrix", FRACTIONS, copy, tolerance=0.002)


def namesakes(original, copy, paths=("a.c", "b.c", "c.py")):
    texts = dict.fromkeys(paths[:-1], c_table(original, "tone_curve"))
    return {**texts, paths[-1]: f"TONE_CURVE = {copy}" if paths[-1].endswith("py") else c_table(copy, "tone_curve")}


class Sides(NamedTuple):
    """A project for a number; and two numbers, one on each side of the threshold, with what each gives."""

    project: object
    results: dict


WORDS = noise(128)
BYTES = distinct(200)
ROOTS = [n**0.5 for n in (2, 3, 5, 6, 7, 8)]
CP866 = known("codepage.cp866")[128:]
FEW = [from_few(48, 12)[at:] + from_few(48, 12)[:at] for at in (0, 7, 19)]
CASES = {
    "WIDE": Sides(lambda low: with_slips(distinct(16, low, low + 2**15), 5), {2**16: "error", 2**15: "warning"}),
    "SURE_WIDE_VALUES": Sides(lambda n: with_slips(BYTES[:16] + WORDS[:n], 5), {4: "error", 3: "warning"}),
    "LONG_TABLE": Sides(lambda n: with_slips(BYTES[:n], 5), {80: "error", 79: "warning"}),
    "SURE_SMALL_VALUES": Sides(lambda n: with_slips(from_few(128, n), 5), {48: "error", 47: "warning"}),
    "SURE_SHARE": Sides(lambda n: with_slips(WORDS[:100], *range(n, 100)), {60: "warning", 59: "unmatched"}),
    "CLAIMED_SHARE": Sides(lambda n: against_pack(WORDS[:100], wrong_in(WORDS[:100], range(n, 100)), "claimed"), {40: "error", 39: "unmatched"}),
    "CLAIMED_LENGTH": Sides(lambda n: against_pack(BYTES[:n], wrong_in(BYTES[:n], range(32, n)), "claimed"), {64: "error", 63: "unmatched"}),
    "NEAR_VALUES": Sides(lambda n: with_slips(from_few(24, n), 5), {6: "warning", 5: "unmatched"}),
    "NEAR_IRREGULAR": Sides(lambda n: with_slips(counting_on(n, 24), 22, 23), {7: "warning", 6: "unmatched"}),
    "COPY_VALUES": Sides(lambda n: with_slips(from_few(24, n)), {4: "equal", 3: "unmatched"}),
    "COUNT_IRREGULAR": Sides(lambda n: against_pack(counting_on(n, 16), [7 * v for v in counting_on(n, 16)]), {3: "equal", 2: "unmatched"}),
    "PART_IRREGULAR": Sides(lambda n: against_pack(WORDS, WORDS[: n + 2]), {12: "equal", 11: "unmatched"}),
    "SURE_COLUMNS": Sides(lambda n: records_with_a_slip(FEW[:n]), {3: "error", 2: "warning"}),
    "SURE_ROWS": Sides(rows_right_by_key, {48: "error", 47: "warning"}),
    "COLUMN_IRREGULAR": Sides(lambda n: records_with_a_slip([counting_on(n, 32), [0] * 32], wrong=None), {5: "equal", 4: "unmatched"}),
    "PLAIN_COLUMN_CELLS": Sides(lambda n: records_with_a_slip([WORDS[: n + 1], [7] * (n + 1)], wrong=1), {24: "error", 23: "equal"}),
    "LACKING_ROW_SHARE": Sides(lambda n: against_records([WORDS, BYTES[:128]], zip(WORDS[:-n], BYTES, strict=False)), {4: "error", 5: "equal"}),
    "PAGE_IRREGULAR": Sides(against_page, {5: "error", 4: "unmatched"}),
    "PAGE_SLIPS": Sides(lambda n: {"a.c": c_table(wrong_in(CP866, range(2, 2 + 4 * n, 4)), spell=hex)}, {3: "error", 4: "unmatched"}),
    "LOST_LETTERS": Sides(lambda n: {"a.c": c_table(replaced(CP866, 2, [0x3B1 + 2 * at for at in range(n)]), "cp866", spell=hex)}, {4: "error", 3: "unmatched"}),
    "SURE_ALPHABET": Sides(against_alphabet, {58: "error", 57: "warning"}),
    "SLIP_SHARE": Sides(lambda n: with_slips(WORDS[:64], *range(10, 10 + 3 * n, 3)), {8: "error", 9: "warning"}),
    "END_SHARE": Sides(lambda n: against_pack(WORDS[:64], WORDS[: 64 - n]), {10: "error", 11: "equal"}),
    "OTHER_WIDE_RUN": Sides(lambda n: against_pack(WORDS, replaced(WORDS, 9, noise(n, seed=1)), "claimed"), {2: "warning", 1: "error"}),
    "OTHER_SMALL_RUN": Sides(lambda n: against_pack(BYTES, replaced(BYTES, 9, [(v + 119) % 256 for v in BYTES[9 : 9 + n]])), {3: "warning", 2: "error"}),
    "DISUSED_SYMBOLS": Sides(lambda n: against_pack([None] * 99 + BYTES[:99], [999] * 99 + [999 if at in range(9, 9 + 9 * n, 9) else v for at, v in enumerate(BYTES[:99])]), {2: "error", 3: "unmatched"}),
    "MATRIX_VALUES": Sides(matrix_with_a_lost_sign, {3: "warning", 2: "unmatched"}),
    "SURE_MATRIX_VALUES": Sides(matrix_with_a_lost_sign, {7: "error", 6: "warning"}),
    "MATRIX_OUTLIER": Sides(lambda n: matrix_off_by(n * 0.001, 0.001), {9: "warning", 7: "unmatched"}),
    "MATRIX_SLIP": Sides(matrix_off_by, {0.00018: "warning", -0.00007: "equal"}),
    "TABLEAU_VALUES": Sides(lambda n: of_kind("tableau", [0.7, *FRACTIONS[:n]], [0.7, *FRACTIONS[: n - 1], 0.9, 0, 0, 0, 0, 0, 0]), {4: "warning", 3: "unmatched"}),
    "LISTING_LENGTH": Sides(lambda n: of_kind("listing", WORDS, WORDS[9 : 9 + n]), {12: "equal", 11: "unmatched"}),
    "LISTING_SHARE": Sides(lambda n: of_kind("listing", WORDS, wrong_in(WORDS[:96], range(50, 50 + n))), {8: "warning", 9: "unmatched"}),
    "OPTIONAL_SLIPS": Sides(lambda n: of_kind("listing", WORDS, wrong_in(WORDS, range(50, 50 + n)), optional=[50, 51, 52]), {1: "warning", 2: "equal"}),
    "NAMESAKE_VALUES": Sides(lambda n: namesakes([*[0] * 7, *BYTES[:n], 456], [*[0] * 7, *BYTES[:n], 465]), {3: "warning", 2: "unmatched"}),
    "NAMESAKE_IRREGULAR": Sides(lambda n: namesakes([*counting_on(n, 12), 456], [*counting_on(n, 12), 465], ("a.c", "b.c")), {4: "warning", 3: "unmatched"}),
    "NAMESAKE_SLIPS": Sides(lambda n: namesakes(WORDS[:40], wrong_in(WORDS[:40], range(5, 5 + 5 * n, 5))), {3: "warning", 4: "unmatched"}),
    "LEAST_ROUNDED": Sides(lambda n: pinned([0.5, *ROOTS[:n]], [0.5, *(round(v, 4) for v in ROOTS[:n])]), {2: "equal", 1: "error"}),
    "LEAST_DECIMALS": Sides(lambda n: pinned([v / 3 for v in ROOTS] + [1.25], [round(v / 3, n) for v in ROOTS] + [round(1.25, n)]), {2: "equal", 1: "error"}),
    "LEAST_DIGITS": Sides(lambda n: pinned([v * 1000 for v in ROOTS], [float(f"{v * 1000:.{n}g}") for v in ROOTS]), {3: "equal", 2: "error"}),
    "ORIGINAL_DIGITS": Sides(lambda n: pinned([float(f"{v:.{n}g}") for v in ROOTS], ROOTS), {6: "equal", 5: "error"}),
    "PAIR_VALUES": Sides(lambda n: pair(WORDS[: n + 1], changed(WORDS[: n + 1], 7)), {64: "warning", 63: "unmatched"}),
    "PAIR_IRREGULAR": Sides(lambda n: pair(counting_on(n, 99), changed(counting_on(n, 99), 98)), {48: "warning", 47: "unmatched"}),
    "PAIR_SLIPS": Sides(lambda n: pair(WORDS, wrong_in(WORDS, range(9, 9 + 9 * n, 9)), "other"), {2: "warning", 3: "unmatched"}),
    "PAIR_SHARE": Sides(lambda n: pair(WORDS, wrong_in(WORDS, range(128 - n, 128))), {32: "warning", 33: "unmatched"}),
    "BLOB_BYTES": Sides(lambda n: pair(noise(n, 8), replaced(noise(n, 8), 99, noise(9, 8, 1))), {256: "warning", 257: "unmatched"}),
    "RECORDS": Sides(among_namesakes, {32: "warning", 33: "unmatched"}),
    "FAMILY": Sides(lambda n: {f"{'abcde'[at]}.c": c_table(wrong_in(WORDS, [at * 9 or None])) for at in range(n + 1)}, {3: "warning", 4: "unmatched"}),
    "CUT_OFF_ENTRIES": Sides(lambda n: alone(WORDS[:n], 2 ** n.bit_length()), {18: "warning", 15: "unmatched"}),
    "DENSE_ZERO_SHARE": Sides(lambda n: alone([0] * n + WORDS[n:120], 128), {15: "warning", 16: "unmatched"}),
    "DENSE_VALUES": Sides(lambda n: alone([value + 1 for value in from_few(120, n)], 128), {16: "warning", 15: "unmatched"}),
}  # fmt: skip


def results(project, name):
    found = {}
    for number in CASES[name].results:
        paths = [project.write(path, text) for path, text in CASES[name].project(number).items()]
        findings = project.check().findings
        found[number] = findings[0]["severity"] if findings else project.tables()[-1]["status"]
        for path in paths:
            path.unlink()
    return found


@pytest.mark.parametrize("name", CASES)
def test_a_case_on_each_side(project, name):
    assert results(project, name) == CASES[name].results


@pytest.mark.parametrize("factor", [0.5, 2])
@pytest.mark.parametrize("name", CASES)
def test_moving_the_threshold_moves_a_case(project, monkeypatch, name, factor):
    value = getattr(thresholds, name)
    monkeypatch.setattr(thresholds, name, type(value)(value * factor))
    assert results(project, name) != CASES[name].results


def test_every_threshold_has_cases():
    assert {name for name, value in vars(thresholds).items() if name.isupper() and type(value) in (int, float)} == set(
        CASES
    )
