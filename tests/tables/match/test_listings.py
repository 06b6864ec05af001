"""Cycles by opcode, and the Chinese calendar's years."""

import pytest
from samples import LIBRARY, c_table, changed, known

MOS = LIBRARY.get("cpu.6502_cycles")
CYCLES, INTEL, YEARS = (known(name) for name in ("cpu.6502_cycles", "cpu.8080_cycles", "calendar.chinese_years"))
DOCUMENTED = [0 if at in MOS.variants.optional else value for at, value in enumerate(CYCLES)]
BRANCHES = range(0x10, 0x100, 0x20)


def outcome(project, values, name="timings"):
    project.write("a.c", c_table(values, name))
    run = project.check()
    return [(each["severity"], run.indices) for each in run.findings] or project.tables()[0]["status"]


def with_all(values, places, value):
    return [value if at in places else each for at, each in enumerate(values)]


@pytest.mark.parametrize("cycles", [CYCLES, DOCUMENTED, [each or 255 for each in DOCUMENTED]])
def test_a_documented_opcode_is_judged_whatever_the_others_hold(project, cycles):
    assert outcome(project, cycles) == "equal"
    assert outcome(project, changed(cycles, 0xE9, 3)) == [("warning", [0xE9])]
    assert outcome(project, changed(cycles, 0xE9, 3), "cycles_6502") == [("error", [0xE9])]


def test_an_undocumented_opcode_counts_only_if_all_the_others_are_right(project):
    assert outcome(project, changed(CYCLES, 0xE2, 3), "cycles_6502") == [("warning", [0xE2])]
    assert outcome(project, changed(DOCUMENTED, 0xE2, 3)) == "equal"


def test_a_dialect_is_taken_as_a_whole(project):
    assert outcome(project, with_all(CYCLES, BRANCHES, 3)) == "equal"
    assert outcome(project, changed(CYCLES, 0xD0, 3)) == [("warning", [0xD0])]
    taken = with_all(with_all(INTEL, range(0xC0, 0x100, 8), 11), range(0xC4, 0x100, 8), 17)
    assert outcome(project, taken) == "equal"
    assert outcome(project, changed(taken, 0xCC, 10)) == [("warning", [0xCC])]


def test_another_processor_is_left_alone(project):
    intel_8085 = [4 if 0x40 <= at < 0x80 and each == 5 else each for at, each in enumerate(INTEL)]
    assert outcome(project, intel_8085) == "unmatched"


@pytest.mark.parametrize(("first", "stop"), [(1950, 2050), (1980, 2040), (1990, 2010)])
def test_any_range_of_years_is_a_copy(project, first, stop):
    years = YEARS[first - 1900 : stop - 1900]
    assert outcome(project, years) == "equal"
    assert outcome(project, changed(years, 1996 - first, 0x55C0)) == [("warning", [1996 - first])]


def test_a_dropped_year_is_found(project):
    assert outcome(project, YEARS[50:90] + YEARS[91:150]) == [("warning", [40])]


def test_disputed_years_and_those_beyond_the_ends_may_hold_anything(project):
    assert outcome(project, [0xAB50, *changed(changed(YEARS, 157, 0x6B20), 197, 0xA4D0), 0xDB27]) == "equal"


def test_each_packing_is_a_copy(project):
    for form in LIBRARY.forms(LIBRARY.get("calendar.chinese_years")):
        assert outcome(project, list(form.values)) == "equal"
        assert outcome(project, changed(list(form.values), 96, form.values[96] ^ 0x600)) == [("warning", [96])]


def test_a_rule_must_allow_a_range(project):
    project.write("a.c", c_table(YEARS[60:140], "years"))
    project.pin("calendar.chinese_years", "a.c::years")
    assert project.check().status == 1
    project.pin("calendar.chinese_years", "a.c::years", "relation = 'slice'")
    assert project.check().status == 0
    assert project.cli("self-test").status == 0
