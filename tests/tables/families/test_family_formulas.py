"""The functions that rules are written with, each against something independent; and a formula's tolerance."""

import calendar
import datetime
import math

import pytest
from numpy.polynomial.legendre import leggauss
from samples import SBOX

from consistency_lint.errors import CannotRun
from consistency_lint.formula import Formula


def values(text, indices):
    formula = Formula(text, ["i"])
    return [formula({"i": i}) for i in indices]


def test_primes():
    assert values("prime(i)", range(1, 169)) == [n for n in range(2, 1000) if all(n % k for k in range(2, n))]
    assert values("prime(i)", [10_000, 100_000]) == [104_729, 1_299_709]


@pytest.mark.parametrize(("year", "is_leap"), [(2023, 0), (2024, 1)])
def test_months(year, is_leap):
    months = range(1, 13)
    assert values(f"days_in_month(i, {is_leap})", months) == [calendar.monthrange(year, each)[1] for each in months]
    before = [datetime.date(year, each, 1).timetuple().tm_yday - 1 for each in months]
    assert values(f"days_before_month(i, {is_leap})", range(1, 14)) == [*before, 365 + is_leap]


def test_the_field_makes_the_s_box_of_aes():
    inverses = values("gf_power(3, -gf_log(3, i, 0x11b), 0x11b)", range(1, 256))
    turned = [b ^ b << 1 ^ b << 2 ^ b << 3 ^ b << 4 for b in inverses]
    assert [(each ^ each >> 8 ^ 0x63) & 255 for each in turned] == SBOX[1:]
    assert values("gf_product(0x57, i, 0x11b)", [0x83, 0x13]) == [0xC1, 0xFE]  # the examples of FIPS 197


@pytest.mark.parametrize("points", [1, 2, 7, 20, 128])
def test_gauss_rules(points):
    nodes, weights = leggauss(points)
    assert values(f"gauss_node({points}, i)", range(points)) == pytest.approx(list(nodes), rel=0, abs=1e-15)
    assert values(f"gauss_weight({points}, i)", range(points)) == pytest.approx(list(weights), rel=0, abs=1e-13)


@pytest.mark.parametrize("points", [3, 15, 21, 61, 101])
def test_a_kronrod_rule_extends_gauss_and_integrates_polynomials_exactly(points):
    nodes, weights = (values(f"kronrod_{part}({points}, i)", range(points)) for part in ("node", "weight"))
    assert nodes[1::2] == pytest.approx(list(leggauss(points // 2)[0]), rel=0, abs=1e-15)
    for power in range(0, 3 * (points // 2) + 2, 2):
        total = math.fsum(weight * node**power for node, weight in zip(nodes, weights, strict=True))
        assert total == pytest.approx(2 / (power + 1), rel=0, abs=5e-16)


@pytest.mark.parametrize(
    "text",
    [
        *("prime(0)", "prime(10**9)", "days_in_month(13)", "trailing_zeros(0)", "bit_length(-1)", "reverse_bits(8, 3)"),
        *("reverse_bits(1, 10**9)", "gf_log(2, 0, 0x11d)", "gf_power(2, 1, 2**40 + 1)", "gf_power(2, 1, 0x100)"),
        *("gf_product(2, -1, 0x11b)", "decades(10**9, 1, 2, 5)", "decades(1)", "gauss_node(10**6, 0)"),
        *("gauss_node(4, -1)", "kronrod_weight(14, 0)", "prime(1.5)", "10.0**400"),
    ],
)
def test_an_argument_out_of_range_is_an_error(text):
    with pytest.raises(CannotRun, match="cannot evaluate"):
        Formula(text, [])({})


@pytest.mark.parametrize(("entry", "indices"), [(51, []), (49, []), (52, [1]), (48, [1])])
def test_a_tolerance(project, entry, indices):
    project.write("a.py", f"T = [0, {entry}, 87, 100]")
    project.pin("formula:100*sin(pi*i/6) within 1", "a.py::T", "length = 4")
    run = project.check()
    assert (run.status, run.indices) == (len(indices), indices)
    project.cli("check", "--fix")
    assert project.read("a.py") == f"T = [0, {50 if indices else entry}, 87, 100]"


def test_a_tolerance_must_be_a_number(project):
    project.write("a.py", "T = [0, 1]")
    project.pin("formula:i within reason", "a.py::T")
    assert project.cli("check").status == 2


def test_what_was_found_is_quoted_and_what_is_expected_is_short(project):
    project.write("a.py", "T = [1e-6, 2e-6, 5e-6, 1e-6, 20e-6, 50e-6]")
    project.pin("formula:(1 if i%3==0 else 2 if i%3==1 else 5) * 10.0**(i//3) * 1e-6", "a.py::T")
    assert "found 1e-6, expected 1e-05 " in project.cli("check").out
