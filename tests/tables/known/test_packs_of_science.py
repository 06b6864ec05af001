"""Colour, Runge-Kutta, processors and the calendar, each against something that the packs were not made from."""

from collections import Counter
from datetime import date, timedelta
from functools import cache
from itertools import accumulate, combinations_with_replacement
from math import prod

import numpy as np
import pytest
from samples import LIBRARY, known

from consistency_lint.tables.model import Kind


def colour(name):
    return np.reshape(known(f"colour.{name}"), (3, 3))


@pytest.mark.parametrize(
    ("name", "printed", "places"),
    [
        ("srgb_to_xyz", "0.4124 0.3576 0.1805 0.2126 0.7152 0.0722 0.0193 0.1192 0.9505", 4),  # IEC 61966-2-1
        ("ap0_to_xyz", "0.9525523959 0 0.0000936786 0.3439664498 0.7281660966 -0.0721325464 0 0 1.0088251844", 9),
        ("ap0_to_ap1", "1.4514393161 -0.2365107469 -0.2149285693 -0.0765537734 1.1762296998 -0.0996759264", 9),
        ("srgb_to_rec2020", "0.6274 0.3293 0.0433 0.0691 0.9195 0.0114 0.0164 0.0880 0.8956", 4),  # BT.2087
        ("srgb_to_aces_fit", "0.59719 0.35458 0.04823 0.07600 0.90834 0.01566 0.02840 0.13383 0.83777", 4),
        ("aces_fit_output", "1.60475 -0.53108 -0.07367 -0.10208 1.10813 -0.00605 -0.00327 -0.07276 1.07602", 3),
        ("bradford_to_xyz", "0.9869929 -0.1470543 0.1599627 0.4323053 0.5183603 0.0492912", 7),
        ("oklab_to_oklab_lms", "1 0.3963377774 0.2158037573 1 -0.1055613458 -0.0638541728 1 -0.0894841775", 6),
        ("oklab_lms_to_srgb", "4.0767416621 -3.3077115913 0.2309699292 -1.2684380046 2.6097574011", 7),
        ("ycbcr601_to_rgb", "1 0 1.402 1 -0.344136 -0.714136 1 1.772 0", 6),  # JFIF
        ("rgb_to_ycbcr601_8bit", "65.481 128.553 24.966 -37.797 -74.203 112 112 -93.786 -18.214", 3),
        ("rgb_to_ycbcr709", "0.2126 0.7152 0.0722 -0.1146 -0.3854 0.5 0.5 -0.4542 -0.0458", 4),
    ],
)
def test_a_matrix_is_as_published(name, printed, places):
    numbers = [float(each) for each in printed.split()]
    assert known(f"colour.{name}")[: len(numbers)] == pytest.approx(numbers, abs=10**-places)


def test_each_conversion_keeps_white_and_has_its_inverse():
    names = {LIBRARY.table(each).id.removeprefix("colour.") for each in LIBRARY.numbers_of(Kind.MATRIX)}
    spaces = {name.removesuffix("_to_xyz") for name in names if name.endswith("_to_xyz")} - {"von_kries"}
    for one, _, other in (name.partition("_to_") for name in names):
        if f"{other}_to_{one}" in names:
            assert colour(f"{one}_to_{other}") @ colour(f"{other}_to_{one}") == pytest.approx(np.eye(3), abs=1e-8)
        if {one, other} <= spaces:
            assert colour(f"{one}_to_{other}").sum(axis=1) == pytest.approx(1, abs=1e-6)
    for cones in ("bradford", "cat02", "cat16", "hpe"):
        assert colour(f"xyz_to_{cones}").sum(axis=1) == pytest.approx(1, abs=1.1e-4)


@cache
def trees(order):
    """Rooted ones with so many nodes, each as a tuple of its branches."""

    def forests(nodes, largest):
        if not nodes:
            yield ()
        for size in range(min(nodes, largest), 0, -1):
            for times in range(1, nodes // size + 1):
                for some in combinations_with_replacement(trees(size), times):
                    yield from (some + rest for rest in forests(nodes - size * times, size - 1))

    return [*forests(order - 1, order - 1)]


def size_of(tree):
    return 1 + sum(map(size_of, tree))


def density(tree):
    return size_of(tree) * prod(map(density, tree))


ORDERS = {
    "dormand_prince_54": (5, 4),
    "dormand_prince_87": (8, 7),
    "fehlberg_45": (5, 4),
    "fehlberg_78": (8, 7),
    "cash_karp_54": (5, 4),
    "bogacki_shampine_32": (3, 2),
    "tsitouras_54": (5, 4),
    "verner_65": (6, 5),
}


@pytest.mark.parametrize("method", ORDERS)
def test_a_tableau_meets_butchers_conditions_of_its_orders_and_no_more(method):
    assert len(trees(8)) == 115
    stages = LIBRARY.get(f"rk.{method}_a")
    a = np.zeros((len(stages.shape.rows) + 1,) * 2)
    for row, (first, stop) in enumerate(stages.shape.rows, 1):
        a[row, :row] = stages.values[first:stop]

    def weight(tree):
        return prod((a @ weight(each) for each in tree), start=np.ones(len(a)))

    def worst(b, order):
        return max(abs(np.dot(b, weight(tree)) - 1 / density(tree)) for tree in trees(order))

    weights = known(f"rk.{method}_b"), known(f"rk.{method}_b_embedded")
    for b, order in zip(weights, ORDERS[method], strict=True):
        assert max(worst(b, each) for each in range(1, order + 1)) < 1e-13
        assert worst(b, order + 1) > 1e-7
    assert known(f"rk.{method}_c") == pytest.approx(a.sum(axis=1), abs=1e-13)
    assert known(f"rk.{method}_e") == pytest.approx(np.subtract(*weights), abs=1e-13)


def test_the_6502_has_the_timings_of_its_data_sheet():
    canon = LIBRARY.get("cpu.6502_cycles")
    assert 256 - len(canon.free | canon.variants.optional) == 151
    by_mnemonic = {
        "ADC": ("69 65 75 6d 7d 79 61 71", "2 3 4 4 4 4 6 5"),
        "STA": ("85 95 8d 9d 99 81 91", "3 4 4 5 5 6 6"),
        "ASL": ("0a 06 16 0e 1e", "2 5 6 6 7"),
        "DEC": ("c6 d6 ce de", "5 6 6 7"),
        "LDX": ("a2 a6 b6 ae be", "2 3 4 4 4"),
        "STX, STY": ("86 96 8e 84 94 8c", "3 4 4 3 4 4"),
        "BIT, CPX": ("24 2c e0 e4 ec", "3 4 2 3 4"),
        "JMP, JSR, RTS, RTI, BRK": ("4c 6c 20 60 40 00", "3 5 6 6 6 7"),
        "PHA, PLA, TXS, NOP, BNE, CLC": ("48 68 9a ea d0 18", "3 4 2 2 2 2"),
    }
    for opcodes, cycles in by_mnemonic.values():
        assert [canon.values[each] for each in bytes.fromhex(opcodes)] == [*map(int, cycles.split())]


def test_the_8080_has_the_timings_of_its_data_sheet():
    canon = LIBRARY.get("cpu.8080_cycles")
    documented = Counter(value for at, value in enumerate(canon.values) if at not in canon.free)
    assert documented.total() == 244
    assert (documented[18], documented[17], documented[16], documented[13], documented[11]) == (1, 1, 2, 2, 20)
    # NOP, LXI, STAX, SHLD, STA, INR M, MVI, MVI M, DAD, MOV, MOV M, HLT, ADD, ADD M
    opcodes, cycles = "00 01 02 22 32 34 06 36 09 41 70 76 80 86", "4 10 7 16 13 10 7 10 10 5 7 7 4 7"
    # RNZ, POP, JNZ, CNZ, PUSH, RET, CALL, OUT, XTHL, PCHL, XCHG, SPHL, EI, RST
    opcodes, cycles = (
        f"{opcodes} c0 c1 c2 c4 c5 c9 cd d3 e3 e9 eb f9 fb ff",
        f"{cycles} 5 10 10 11 11 10 17 10 18 5 4 5 4 11",
    )
    assert [canon.values[each] for each in bytes.fromhex(opcodes)] == [*map(int, cycles.split())]


YEARS = known("calendar.chinese_years")


def month_starts(first_day, years):
    lengths = []
    for packed in (YEARS[year - 1900] for year in years):
        for month in range(1, 13):
            lengths.append(29 + (packed >> 16 - month & 1))
            lengths += [29 + (packed >> 16)] if month == packed & 15 else []
    return [first_day + timedelta(days) for days in accumulate(lengths, initial=0)]


def test_months_start_with_solar_eclipses_and_years_on_their_published_days():
    starts = month_starts(date(1950, 2, 17), range(1950, 2050))
    eclipses = "1968-09-22 1980-02-16 1987-09-23 1997-03-09 1999-08-11 2008-08-01 2009-07-22 2020-06-21 2035-09-02"
    new_years = "1966-01-21 1985-02-20 1996-02-19 2000-02-05 2007-02-18 2024-02-10 2034-02-19 2050-01-23"
    assert set(map(date.fromisoformat, f"{eclipses} {new_years}".split())) <= set(starts)
    assert date(1996, 7, 16) in starts  # which an old table that is widely copied has a day early
    leap_months = {1984: 10, 2001: 4, 2014: 9, 2017: 6, 2020: 4, 2023: 2, 2025: 6, 2033: 11}
    assert {year: YEARS[year - 1900] & 15 for year in leap_months} == leap_months


def test_only_a_few_years_are_left_loose():
    loose = {1900 + at for at in LIBRARY.get("calendar.chinese_years").free}
    assert {1914, 1916, 1920, 1933, 2057, 2089, 2097} <= loose
    assert len(loose) < 16
    assert loose.isdisjoint(range(1950, 2050))
