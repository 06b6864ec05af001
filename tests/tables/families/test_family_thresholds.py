"""Every threshold of the families' policy has a case on each side of it, and each case does depend on it."""

import math

import pytest
from samples import changed, read_table
from test_families import MONTHS, PRIMES, gauss, source, wave

from consistency_lint.tables.families import thresholds
from consistency_lint.tables.families.explain import with_families
from consistency_lint.tables.families.model import Nature
from consistency_lint.tables.families.search import best_fit


def outcome(values, name="t"):
    """ "slip", or "doubt" for a warning that says that the difference may be meant."""
    best_fit.cache_clear()  # a threshold may have moved
    matches = with_families(read_table("a.py", source(values, name), name), [])
    if not matches or not matches[0].is_fault:
        return "equal" if matches else "unmatched"
    assert matches[0].verdict.severity == "warning"
    return "slip" if matches[0].verdict.reason.endswith("like a slip") else "doubt"


def popcounts(length):
    return [i.bit_count() for i in range(length)]


def powers(length):
    return [3**i for i in range(length)]


def moved(values, by, *places):
    return [value + by * (1 + at % 3) if at in places else value for at, value in enumerate(values)]


def off(values, at, by):
    return changed(values, at, round(values[at] + by, 12))


def wobbling(values, by):
    return [value + round(by * math.sin(at * at)) for at, value in enumerate(values)]


def swapped(values, at):
    return [*values[:at], values[at + 1], values[at], *values[at + 2 :]]


def half_wave(length, height):
    return wave(length, 2 * length, height)


SINE = wave(256, 256, 32767)
DECIMALS = wave(64, 256, digits=6)
TENS = [10**i for i in range(12)]
RANGES = [lead * 10**i for i in range(7) for lead in (1, 2, 5)]

# For each threshold: a function of one number, and what it gives on each side.
CASES = {
    "NEAR_VALUES": (lambda two: outcome(off([each % 2 if two else each for each in popcounts(16)], 12, 1)), {False: "slip", True: "unmatched"}),
    "NOISE_UNITS": (lambda by: outcome(wobbling(wave(256, 256, 2000), by)), {1.4: "equal", 3: "unmatched"}),
    "NOISE_SHARE": (lambda by: outcome(wobbling(wave(256, 256, 10**7), by)), {130: "equal", 320: "unmatched"}),
    "PRECISE": (lambda height: outcome(off(half_wave(11, height), 1, height // 9)), {6000: "slip", 4000: "unmatched"}),
    "NAMED_BEND": (lambda height: outcome(wave(64, 256, height), "sine"), {20: "equal", 11: "unmatched"}),
    "BEND": (lambda height: outcome(wave(64, 256, height)), {60: "equal", 40: "unmatched"}),
    "CURVE_BITS": (lambda height: outcome(half_wave(9, height)), {250: "equal", 100: "unmatched"}),
    "SLIP_SHARE": (lambda n: outcome([value * 10 if at in range(20, 20 + 3 * n, 3) else value for at, value in enumerate(PRIMES[:40])]), {5: "slip", 6: "unmatched"}),
    "CALENDAR_SLIPS": (lambda n: outcome(moved(MONTHS * 2, 4, *(4, 14, 21)[:n]), "days"), {2: "slip", 3: "unmatched"}),
    "STRAY_SLIPS": (lambda n: outcome(moved(popcounts(256), 3, *(50, 100, 200)[:n])), {2: "slip", 3: "doubt"}),
    "NOISE_GAP": (lambda by: outcome(off(DECIMALS, 20, by), "sine"), {1e-6: "equal", 2e-6: "doubt"}),
    "DOUBT": (lambda by: outcome(off(DECIMALS, 20, by), "sine"), {4e-6: "doubt", 7e-6: "slip"}),
    "LAST_DIGIT_LENGTH": (lambda length: outcome(off(wave(length, length, 32767), 3, 1), "sine"), {32: "doubt", 30: "equal"}),
    "TYPO_DIGITS": (lambda wrong: outcome(changed([7**i for i in range(10)], *wrong)), {(3, 353): "slip", (2, 149): "unmatched"}),
    "ROUND_DIGITS": (lambda value: outcome(changed(RANGES, 7, value)), {210: "unmatched", 201: "slip"}),
    "NUDGE_SHARE": (lambda by: outcome(off(SINE, 64, -by)), {600: "doubt", 700: "slip"}),
}  # fmt: skip

# For each kind: a table of so many entries that follow its rule; then one with a slip, and one with a doubtful fault.
KINDS = {
    Nature.MENU: (powers, lambda n: off(powers(n + 1), 5, 10), lambda n: swapped(powers(n), 9)),
    Nature.SCATTERED: (lambda n: PRIMES[30 : 30 + n], lambda n: off(PRIMES[: n + 1], 9, 4), lambda n: PRIMES[:20] + PRIMES[21 : n + 1]),
    Nature.COUNTS: (lambda n: [*popcounts(n), 0, 0], lambda n: off(popcounts(n + 1), 12, 1), lambda n: off([i.bit_length() for i in range(n + 1)], 32, -1)),
    Nature.CURVE: (None, lambda n: off(half_wave(n + 1, 1000), 4, 300), lambda n: off(wave(n + 1, 60, 1000), 15, -9)),
    Nature.FRACTIONS: (None, lambda n: off(gauss(2 * n + 2)[1][: n + 1], 1, 1e-7), None),
}  # fmt: skip


def results(name):
    case, expected = CASES[name]
    return {number: case(number) for number in expected}


@pytest.mark.parametrize("name", CASES)
def test_a_case_on_each_side(name):
    assert results(name) == CASES[name][1]


@pytest.mark.parametrize("factor", [0.4, 2])
@pytest.mark.parametrize("name", CASES)
def test_moving_the_threshold_moves_a_case(monkeypatch, name, factor):
    value = getattr(thresholds, name)
    monkeypatch.setattr(thresholds, name, type(value)(value * factor))
    assert results(name) != CASES[name][1]


def test_every_threshold_has_cases():
    assert {name for name, value in vars(thresholds).items() if name.isupper() and type(value) in (int, float)} == set(
        CASES
    )


@pytest.mark.parametrize("kind", KINDS)
def test_how_many_entries_are_enough(kind):
    enough, (right, slipped, doubtful) = thresholds.ENOUGH[kind], KINDS[kind]
    assert outcome(slipped(enough.near)) == "slip"
    if right:
        assert [outcome(right(n)) for n in (enough.listed, enough.listed - 1)] == ["equal", "unmatched"]
    if doubtful:
        assert outcome(slipped(enough.near - 1)) == "unmatched"
        assert [outcome(doubtful(n)) for n in (enough.long, enough.long - 1)] == ["doubt", "unmatched"]
