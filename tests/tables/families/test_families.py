"""Tables that explain themselves: each is recognised, a wrong entry is named and mended, and `init` pins it."""

import calendar
import math
import pickle
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial.legendre import leggauss
from samples import changed, listed, read_table

from consistency_lint.tables.families.explain import with_families


def wave(length, period, scale=1, offset=0, start=0, digits=None, cut=round, function=math.sin):
    exact = (scale * function(math.tau * (i + start) / period) + offset for i in range(length))
    return [cut(value) if digits is None else round(value, digits) + 0.0 for value in exact]


def antilogs(polynomial, length, plus_one=False):
    values, top = [1], 1 << polynomial.bit_length() - 1
    while len(values) < length:
        doubled = values[-1] << 1 ^ (values[-1] if plus_one else 0)
        values.append(doubled ^ polynomial if doubled & top else doubled)
    return values


def logs(powers, zero=0):
    return [zero, *(powers.index(value) for value in range(1, len(powers) + 1))]


def in_turn(one, other):
    return [value for pair in zip(one, other, strict=True) for value in pair]


def gauss(points, digits=13):
    return [[round(float(value), digits) + 0.0 for value in part] for part in leggauss(points)]


PRIMES = [n for n in range(2, 2000) if all(n % factor for factor in range(2, n))]
MONTHS, LEAP_MONTHS = ([calendar.monthrange(year, month)[1] for month in range(1, 13)] for year in (2023, 2024))
AES_POWERS = antilogs(0x11B, 255, plus_one=True)
REVERSED = [int(f"{i:08b}"[::-1], 2) for i in range(256)]
RANGES = [float(f"{lead}e{exponent}") for exponent in range(-9, 0) for lead in (1, 2, 5)]

# The entries, the rule that `list` shows, and an index with a wrong value for it.
CASES = {
    "powers of ten": ([10**i for i in range(12)], "10**i", 7, 10**6),
    "falling powers": ([2**i for i in range(20, 4, -1)], "2**(20-i)", 4, 65356),
    "fractions": ([float(f"1e-{i}") for i in range(16)], "10.0**(-i)", 9, 1e-8),
    "every double": ([float(f"1e{i}") for i in range(309)], "10.0**i", 302, 1e203),
    "scaled powers": ([75 * 2**i for i in range(11)], "75*2**i", 8, 12900),
    "low masks": ([2**i - 1 for i in range(33)], "2**i-1", 21, 0x1FFFF),
    "high masks": ([65536 - 2**i for i in range(16, -1, -1)], "65536-2**(16-i)", 5, 0x8F00),
    "1-2-5": (RANGES, "decades(i-27, 1, 2, 5)", 12, 1e-6),
    "falling 1-2-5": (RANGES[::-1], "decades(-1-i, 1, 2, 5)", 4, 0.2),
    "1-3": ([10, 30, 100, 300, 1000, 3000, 10000, 30000, 100000, 300000], "decades(i+2, 1, 3)", 5, 300),
    "log2": ([-1] + [int(math.log2(i)) for i in range(1, 256)], "bit_length(i)-1", 70, 5),
    "log2 rounded up": ([0] + [math.ceil(math.log2(i)) for i in range(1, 129)], "0 if i == 0 else bit_length(i-1)", 40, 3),
    "leading zeros": ([f"{i:08b}1".index("1") for i in range(256)], "8-bit_length(i)", 9, 1),
    "leading ones": ([f"{i:08b}0".index("0") for i in range(256)], "8-bit_length(255-i)", 200, 4),
    "trailing zeros": ([f"1{i:08b}"[::-1].index("1") for i in range(256)], "8 if i == 0 else trailing_zeros(i)", 96, 4),
    "popcount": ([f"{i:b}".count("1") for i in range(256)], "popcount(i)", 183, 5),
    "parity as a flag": ([4 * (f"{i:b}".count("1") % 2 == 0) for i in range(256)], "4-4*(popcount(i)%2)", 3, 0),
    "bit reversal": (REVERSED, "reverse_bits(i, 8)", 1, 129),
    "antilogs": (antilogs(0x11D, 512), "gf_power(2, i, 0x11d)", 8, 28),
    "antilogs of ten bits": (antilogs(0x409, 1023), "gf_power(2, i, 0x409)", 500, 7),
    "AES's antilogs": (AES_POWERS, "gf_power(3, i, 0x11b)", 100, 0),
    "antilogs of another generator": ([AES_POWERS[7 * i % 255] for i in range(255)], "gf_power(255, i, 0x11b)", 77, 1),
    "logs": (logs(antilogs(0x11D, 255), 255), "255 if i == 0 else gf_log(2, i, 0x11d)", 2, 7),
    "AES's logs": (logs(AES_POWERS), "0 if i == 0 else gf_log(3, i, 0x11b)", 200, 9),
    "AES's multiples": ([0] + [AES_POWERS[(AES_POWERS.index(i) + AES_POWERS.index(14)) % 255] for i in range(1, 256)], "gf_product(14, i, 0x11b)", 99, 1),
    "primes": (PRIMES[:100], "prime(i+1)", 24, 91),
    "later primes": (PRIMES[200:240], "prime(i+201)", 3, 1294),
    "months": (MONTHS, "days_in_month(i+1)", 7, 30),
    "December": (MONTHS, "days_in_month(i+1)", 11, 32),
    "leap months from 1": ([0, *LEAP_MONTHS], "0 if i == 0 else days_in_month(i, 1)", 11, 31),
    "months from March": (LEAP_MONTHS[2:] + LEAP_MONTHS[:2], "days_in_month((i+2)%12+1, 1)", 3, 31),
    "sums of months": ([0, *accumulate(MONTHS[:-1])], "days_before_month(i+1)", 10, 303),
    "sums in seconds": ([86400 * days for days in (0, *accumulate(LEAP_MONTHS))], "86400*days_before_month(i+1, 1)", 2, 5097600),
    "Q15 sine": ([min(32767, value) for value in wave(256, 256, 32768)], "min(32767, round(32768*sin(2*pi*i/256)))", 17, 13729),
    "sine in a byte": (wave(256, 256, 127, 128, cut=math.floor), "trunc(127*sin(2*pi*i/256)+128)", 99, 120),
    "quarter sine, truncated": (wave(65, 256, 255, cut=math.trunc), "trunc(255*sin(2*pi*i/256))", 30, 117),
    "degrees": (wave(91, 360, digits=4), "sin(2*pi*i/360) within 5e-05", 37, 0.6081),
    "cosine": (wave(24, 24, digits=4, function=math.cos), "cos(2*pi*i/24) within 5e-05", 12, 1.0),
    "sine window": (wave(128, 512, start=0.5, digits=8), "sin(2*pi*(i+0.5)/512) within 5e-09", 127, 0.99989118),
    "five quarters": (wave(640, 512, 65536, start=0.5, cut=math.trunc), "trunc(65536*sin(2*pi*(i+0.5)/512))", 300, 34126),
    "Hamming window": (wave(80, 79, -0.46, 0.54, digits=6, function=math.cos), "0.54-0.46*cos(2*pi*i/79) within 5e-07", 9, 0.5),
    "any phase": (wave(100, 100, 1000, start=13), "round(1000*cos(2*pi*(i-12)/100))", 50, 729),
    "two's complement": ([value % 65536 for value in wave(64, 64, 32767)], "u16(round(32767*sin(2*pi*i/64)))", 40, 42466),
    "twiddles": (in_turn(wave(32, 64, digits=9, function=math.cos), wave(32, 64, -1, digits=9)), "(-sin(2*pi*(i//2)/64) if i%2 else cos(2*pi*(i//2)/64)) within 5e-10", 21, 0.831469612),
    "semitones": ([round(32768 * 2 ** (i / 12)) for i in range(24)], "round(32768*2**(i/12))", 7, 49907),
    "log2 with a fraction": ([round(65536 * math.log2(1 + i / 64)) for i in range(64)], "round(65536*log2(1+i/64))", 20, 25171),
    "logarithms": ([0.0] + [round(math.log(i), 6) for i in range(1, 40)], "0 if i == 0 else log(i) within 5e-07", 11, 2.379895),
    "Gauss nodes": (gauss(12)[0], "gauss_node(12, i) within 5e-14", 3, -0.5873179524866),
    "half of the weights": (gauss(20)[1][10:], "gauss_weight(20, i+10) within 5e-14", 9, 0.0176140071932),
    "nodes from 0 to 1": ([round((x + 1) / 2, 10) for x in gauss(9)[0]], "0.5*gauss_node(9, i)+0.5 within 5e-11", 1, 0.0891844463),
    # QUADPACK's 15-point rule, by Piessens, de Doncker, Überhuber and Kahaner.
    "Kronrod weights": ([0.0229353220105, 0.06309209263, 0.1047900103223, 0.1406532597155, 0.1690047266393, 0.1903505780648, 0.2044329400753, 0.2094821410847], "kronrod_weight(15, i) within 5e-14", 4, 0.1690074266393),
}  # fmt: skip


def source(values, name="t"):
    return f"{name} = [\n{listed(values, repr)}\n]\n"


@pytest.mark.parametrize("case", CASES)
def test_the_rule_is_listed_and_a_wrong_entry_is_named_and_mended(project, case):
    values, formula, index, wrong = CASES[case]
    project.write("a.py", source(values))
    (row,) = project.tables()
    assert (row["status"], row["canonical"]) == ("equal", f"formula:{formula}")

    project.write("a.py", source(changed(values, index, wrong)))
    run = project.check()
    assert (run.status, run.indices, run.findings[0]["fix"]) == (0, [index], "unsafe")
    assert project.cli("check", "--fix", "--unsafe-fixes").status == 0
    assert read_table("a.py", project.read("a.py"), "t").values == tuple(values)


def test_init_pins_every_rule(project):
    names = {case: f"t{number}" for number, case in enumerate(CASES)}
    project.write("a.py", "".join(source(CASES[case][0], name) for case, name in names.items()))
    assert f"pins {len(CASES)} tables" in project.cli("init").out
    run = project.check()
    assert (run.status, run.findings) == (0, [])

    wrong = {name: changed(CASES[case][0], *CASES[case][2:]) for case, name in names.items()}
    project.write("a.py", "".join(source(values, name) for name, values in wrong.items()))
    found = {
        each["symbol"]: [at["index"] for at in each["mismatches"]] for each in project.check().findings if each["rule"]
    }
    assert found == {name: [CASES[case][2]] for case, name in names.items()}


def test_a_pinned_rule_holds_the_length_and_the_sentinel(project):
    values = [0] + [10**i for i in range(1, 10)]
    project.write("a.py", source(values))
    project.cli("init")
    project.write("a.py", source(values[:-1]))
    assert project.check().codes == ["table-length"]
    project.write("a.py", source([7, *values[1:]]))
    assert project.check().indices == [0]


def test_init_does_not_bless_a_fault(project):
    values, _, index, wrong = CASES["cosine"]
    project.write("a.py", source(changed(values, index, wrong)))
    project.cli("init")
    assert project.check().indices == [index]


@pytest.mark.parametrize(
    "case", ["popcount", "bit reversal", "antilogs", "logs", "Q15 sine", "degrees", "sums of months"]
)
@pytest.mark.parametrize("kind", ["dropped", "doubled", "swapped"])
def test_entries_that_have_moved_are_put_back(project, case, kind):
    values = CASES[case][0]
    at = len(values) // 2 - 1
    middle = {
        "dropped": [values[at + 1]],
        "doubled": [values[at], *values[at : at + 2]],
        "swapped": [values[at + 1], values[at]],
    }
    project.write("a.py", source(values[:at] + middle[kind] + values[at + 2 :]))
    (finding,) = project.check().findings
    assert (finding["severity"], finding["mismatches"][0]["kind"]) == ("warning", kind)
    project.cli("check", "--fix", "--unsafe-fixes")
    assert read_table("a.py", project.read("a.py"), "t").values == tuple(values)


@pytest.mark.parametrize("first", range(12))
def test_a_year_may_start_in_any_month(project, first):
    project.write("a.py", source(MONTHS[first:] + MONTHS[:first], "days"))
    assert [row["status"] for row in project.tables()] == ["equal"]


@pytest.mark.parametrize("kind", ["q15", "int16_t", "uint16_t"])
def test_peaks_may_be_pulled_in(project, kind):
    grid = [32760, *(int(32768 * math.cos(math.pi * i / 50)) for i in range(1, 50)), -32760]
    project.write("a.c", f"const {kind} grid[] = {{{listed(grid)}}};")
    assert project.check().findings == []


def test_a_peak_in_twos_complement_is_not_mended_into_a_trough(project):
    grid = changed([round(32768 * math.sin(math.pi * i / 32)) % 2**16 for i in range(64)], 16, 23767)
    project.write("a.c", f"const uint16_t sines[] = {{{listed(grid)}}};")
    assert [each["expected"] for each in project.check().findings[0]["mismatches"]] == ["32767"]


def test_signed_bytes_are_mended_as_they_are_written(project):
    def java(values):
        return f"class A {{ static final byte[] T = {{\n{listed(values, lambda value: f'(byte) 0x{value:02x}')}\n}}; }}"

    project.write("A.java", java(changed(REVERSED, 5, 0xA1)))
    assert project.check().indices == [5]
    project.cli("check", "--fix", "--unsafe-fixes")
    assert project.read("A.java") == java(REVERSED)


def test_each_row_may_have_its_own_rule(project):
    def c(leap):
        return f"const int days[2][13] = {{{{0, {listed(MONTHS)}}}, {{0, {listed(leap)}}}}};"

    project.write("a.c", c(LEAP_MONTHS))
    project.cli("init")
    assert project.check().findings == []
    project.write("a.c", c(changed(LEAP_MONTHS, 8, 31)))
    assert [(each["symbol"], each["mismatches"][0]["index"]) for each in project.check().findings] == [("days[1]", 9)]


def test_following_a_rule_does_not_excuse_being_cut_off(project):
    project.write("a.c", f"const int t[256] = {{{listed(REVERSED[:250])}}};")
    assert project.check().codes == ["table-length"]


def test_a_rule_that_explains_more_is_preferred_to_a_known_table(project):
    project.write("a.py", source([2**i for i in range(8)], "kmask_iq2xs") + source([2**i for i in range(32)]))
    assert [row["canonical"] for row in project.tables()] == ["ggml.kmask_iq2xs", "formula:2**i"]


def test_a_rule_can_be_pickled():
    (match,) = with_families(read_table("a.py", source(CASES["cosine"][0], "T")), [])
    canon = pickle.loads(pickle.dumps(match.comparison.canon))
    assert (canon.id, canon.values) == (match.comparison.canon.id, match.comparison.canon.values)


WARNINGS = {
    "0 for 1 under a name that says powers": ("pow10", [0] + [10**i for i in range(1, 10)], 0),
    "a last entry that is held": ("pow10", [10**i for i in range(10)] + [10**9], 10),
    "one prime left out": ("primes", PRIMES[:30] + PRIMES[31:50], 30),
    "a round number among named powers": ("powers", changed([10**i for i in range(12)], 5, 200000), 5),
    "the last digit of a sine": ("t", changed(wave(256, 256, 32767), 10, 7963), 10),
    "a moved boundary": ("t", changed([i.bit_length() for i in range(256)], 64, 6), 64),
    "a short table": ("t", [1, 4, 16, 64, 265, 1024, 4096, 16384], 4),
}


@pytest.mark.parametrize("case", WARNINGS)
def test_what_may_be_meant_is_a_warning_with_no_safe_fix(project, case):
    name, values, index = WARNINGS[case]
    project.write("a.py", source(values, name))
    run = project.check()
    assert (run.status, run.indices, run.findings[0]["fix"]) == (0, [index], "unsafe")


RCON = antilogs(0x11B, 10)
MUST_NOT_FIRE = {
    "0 before powers, to count digits": ("thresholds", [0] + [10**i for i in range(1, 20)]),
    "and under a name that says so": ("zero_or_powers_of_10", [0] + [10**i for i in range(1, 10)]),
    "0 before bits": ("bit_masks", [0] + [2**i for i in range(16)]),
    "a terminator": ("primes", [*PRIMES[:50], 0]),
    "a negative terminator": ("small_primes", [*PRIMES[1:168], -103]),
    "1 before the primes": ("primes", [1, *PRIMES[:30]]),
    "a limit": ("sizes", [2**i for i in range(4, 16)] + [65535]),
    "a round limit": ("sizes", [2**i for i in range(10)] + [1000]),
    "a size between powers": ("batches", [1, 2, 4, 8, 16, 32, 48, 64, 128, 256, 512, 1024]),
    "a size left out": ("batches", [1, 2, 4, 8, 16, 64, 128, 256, 512, 1024, 2048]),
    "a reserved code": ("dividers", [1, 2, 4, 8, 0, 32, 64, 128, 256, 512, 1024]),
    "pins in another order": ("pins", [1, 2, 4, 8, 32, 16, 64, 128, 256, 512, 1024, 2048]),
    "two flags together": ("flags", [1, 2, 4, 8, 16, 32, 64, 3, 256, 512, 1024, 2048]),
    "AES's round constants, shifted": ("rcon", [value << 24 for value in RCON]),
    "offsets that start in their own way": ("bases", [0, 1, 1] + [2**i - 3 for i in range(3, 32)]),
    "coins": ("coins", [1, 2, 5, 10, 25, 50, 100, 200, 500, 1000, 2000]),
    "one odd range": ("ranges", changed(RANGES, 13, 2.5e-5)),
    "primes for hash tables": ("primes", [53, 97, 193, 389, 769, 1543, 3079, 6151, 12289, 24593]),
    "every other prime": ("primes", PRIMES[:80:2]),
    "primes of a kind": ("primes", [p for p in PRIMES if p % 4 == 3][:40]),
    "odd numbers": ("t", list(range(3, 41, 2))),
    "February left to the code": ("month_days", changed(MONTHS, 1, 0)),
    "the middle of each month": ("days", [15, 46, 74, 105, 135, 166, 196, 227, 258, 288, 319, 349]),
    "Persian months": ("month_days", [31] * 6 + [30] * 5 + [29]),
    "log 1 as the order": ("gf_log", changed(logs(antilogs(0x11D, 255)), 1, 255)),
    "codes that are not used": ("codes", [0 if i in (15, 31) else 0x50000 + (REVERSED[i] >> 3) for i in range(32)]),
    "a zero flag beside parity": ("flags", [0x44] + [4 * (i.bit_count() % 2 == 0) for i in range(1, 256)]),
    "buckets of their own": ("tokens", [0, 1, 2] + [3] * 4 + [4] * 8 + [5] * 16),
    "a sine in single precision": ("sine", [round(2**31 * float(f"{math.sin(math.tau * i / 1024):.7g}")) for i in range(256)]),
    "a sine with a short pi": ("sine", [round(math.sin(3.1416 * i / 128), 6) for i in range(256)]),
    "a sine that is rounded carelessly": ("sine", [value + (i * i % 7 == 2) for i, value in enumerate(wave(64, 256, 4096))]),
    "a clipped sine": ("sine", [max(-990, min(990, value)) for value in wave(256, 256, 1000)]),
    "a sine with a third harmonic": ("sine", [a + b for a, b in zip(wave(256, 256, 1000), wave(256, 256 / 3, 160), strict=True)]),
    "a parabola for a sine": ("sine", [round(255 * i * (128 - i) / 4096) for i in range(129)]),
    "a gamma curve": ("t", [round(255 * (i / 255) ** 2.2) for i in range(256)]),
    "a sign bit under a type of another file": ("sine", [32768 if value == -32768 else min(32767, value) for value in wave(64, 64, 32768)]),
    "a large Gauss rule": ("x", gauss(256)[0][128:]),
    "Lobatto's nodes": ("nodes", [-1.0, -0.8717401485, -0.5917001814, -0.2092992179, 0.2092992179, 0.5917001814, 0.8717401485, 1.0]),
}  # fmt: skip


@pytest.mark.parametrize("case", MUST_NOT_FIRE)
def test_must_not_fire(project, case):
    name, values = MUST_NOT_FIRE[case]
    project.write("a.py", source(values, name))
    assert project.check().findings == []
    project.cli("init")
    assert project.check().findings == []


@pytest.mark.parametrize(
    "values", [list(range(40, 72)), [i // 6 for i in range(64)], [0, 1, 2, 3, 4, 5, 6, 8], [1, 1, -1, -1] * 4]
)
def test_a_ramp_is_not_called_a_curve(project, values):
    project.write("a.py", source(values))
    assert [row["status"] for row in project.tables()] == ["unmatched"]


def test_a_peak_that_overflows_its_type_is_a_warning_with_no_fix(project):
    project.write("a.c", f"const int16_t window[] = {{{listed(wave(1024, 1024, -16384, 16384, function=math.cos))}}};")
    (finding,) = project.check().findings
    assert (finding["severity"], finding["fix"], finding["mismatches"][0]["expected"]) == ("warning", None, "32768")


def test_literals_inside_an_unknown_macro_are_judged_but_not_counted_as_agreeing(project):
    values, _, index, wrong = CASES["Q15 sine"]
    for entries, indices in ((values, []), (changed(values, index, wrong), [index])):
        project.write("a.c", f"const fixed t[] = {{{listed(entries, lambda value: f'STC({value})')}}};")
        assert project.check().indices == indices
        assert project.tables()[0]["status"] != "equal"


def test_each_arm_of_an_if_is_judged_unless_it_is_there_to_differ(project):
    coarse, fine = wave(64, 64, 127), changed(wave(64, 64, 32767), 5, 14546)
    project.write("a.c", f"const int t[] = {{\n#if A\n{listed(coarse)}\n#else\n{listed(fine)}\n#endif\n}};")
    assert project.check().indices == [5]
    project.write(
        "a.c",
        f"const int t[] = {{{listed(coarse[:9])},\n#if A\n0,\n#else\n{coarse[9]},\n#endif\n{listed(coarse[10:])}}};",
    )
    assert project.check().findings == []


@pytest.mark.parametrize(
    ("name", "text", "expected"), [("a.py", "# @generated\n{}", []), ("a.md", "```python\n{}```", ["warning"])]
)
def test_a_break_is_dropped_in_generated_code_and_not_in_prose(project, name, text, expected):
    project.write(name, text.format(source(changed(REVERSED, 1, 129))))
    assert [each["severity"] for each in project.check().findings] == expected


def verdicts(values, name="t"):
    return [match.verdict.severity for match in with_families(read_table("a.py", source(values, name), name), [])]


@given(
    period=st.integers(24, 400),
    part=st.sampled_from([0.25, 0.5, 1, 1.25]),
    start=st.sampled_from([0, 0.5, 1]),
    scale=st.integers(200, 2**31),
    is_raised=st.booleans(),
    cut=st.sampled_from([round, math.trunc, math.floor, math.ceil]),
)
def test_any_sine_is_right_and_a_stray_entry_in_it_is_not(period, part, start, scale, is_raised, cut):
    values = wave(int(4 * period * part), 4 * period, scale, scale * is_raised, start, cut=cut)
    assert verdicts(values) == [None]
    assert verdicts(changed(values, 7, values[7] + scale // 3)) == ["warning"]


@given(st.sampled_from(list(CASES)), st.integers(0, 9), st.sampled_from([0, -1, 2**700, 1e308, -1e308, 5e-324, 0.5]))
def test_an_extreme_entry_is_no_slip_at_any_other_index(case, index, value):
    values = CASES[case][0]
    table = read_table("a.py", source(changed(values, index % len(values), value), "T"))
    slips = [match for match in with_families(table, []) if match.verdict.reason.endswith("like a slip")]
    assert {edit.at for match in slips for edit in match.edits} <= {index % len(values)}
