"""A pinned rule of which nothing was checked is no pass, though another rule agrees."""

import pytest
from samples import LEVELS, c_table, module

AGREES = "[[table]]\nid = 'levels'\ncanonical = 'ggml.kvalues_iq4nl'\ncopies = ['a.c::t']\n"
KERNEL = "[[kernel]]\nid = 'k'\nentry = 'k'\n"
COMMAND = KERNEL + "command = ['cat', 'k.ptx']\n"
CONFIRM = "[kernel.confirm]\nop = 'dequantize'\nquant = 'Q8_0'\nargs = ['weights', 'out']\n"


@pytest.fixture
def run(project):
    project.write("a.c", c_table(LEVELS, kind="int"))
    project.write("k.ptx", module())
    project.write("made.cu", '#include "absent.h"\nMAKE_KERNEL(k)')
    project.write("unknown.rs", "fn f(name: &str) { s.launch_kernel(m, name, &c, &mut [a]); }")
    project.write("known.rs", 'fn f() { s.launch_kernel(m, "k", &c, &mut []); }')

    def run(rules, *flags):
        project.config(AGREES + rules)
        return project.cli("check", *flags)

    return run


@pytest.mark.parametrize("rule", [COMMAND, KERNEL + "launcher = 'unknown.rs'", KERNEL + "source = 'made.cu'"])
@pytest.mark.parametrize("flags", [(), ("--strict",), ("--fix",), ("--diff",)])
def test_it_exits_2(run, rule, flags):
    result = run(rule, *flags)
    assert result.status == 2
    assert "consistency-lint.toml:5: nothing of this rule was checked" in result.err


def test_a_table_in_a_commands_output(run):
    rules = COMMAND + "launcher = 'known.rs'\n[[table]]\nid = 't'\ncanonical = 'a.c::t'\ncopies = ['kernel:k::t']"
    assert run(rules).status == 2
    assert run(rules.replace("['kernel", "['b.c::t', 'kernel")).status == 1


def test_a_rule_that_was_checked_in_part_only_warns(run):
    rule = COMMAND + "launcher = 'known.rs'"
    assert (run(rule).status, run(rule, "--strict").status, run(rule, "--allow-commands").status) == (0, 1, 0)


@pytest.mark.parametrize("kind", ["table", "fact", "struct"])
def test_a_missing_copy_is_an_error_that_no_baseline_turns_into_a_pass(run, kind):
    rule = f"[[{kind}]]\nid = 'r'\ncanonical = 'a.c::t'\ncopies = ['gone.c::t']"
    assert (run(rule).status, run(rule, "--baseline", "b.json", "--update-baseline").status) == (1, 2)


def test_an_ignore_with_a_reason_excuses_it(run):
    ignore = "[[ignore]]\ncode = 'not-checked'\npath = '*.toml'\nreason = 'another job runs it'"
    assert run(COMMAND + ignore).status == 0


def test_what_only_confirm_can_run_is_left_to_it(run):
    rule = KERNEL + "program = ['./serve']\n"
    result = run(rule + CONFIRM)
    assert (result.status, "skipped: k: only `confirm` runs its program" in result.out) == (0, True)
    assert run(rule.replace("entry = 'k'", "entry = 'other'") + "launcher = 'known.rs'\n" + CONFIRM).status == 1


def test_it_is_not_taken_for_a_rule_of_the_same_id_in_another_config(run, project):
    ignore = "[[ignore]]\ncode = 'not-checked'\npath = '*.toml'\nreason = 'another job runs it'"
    project.write("inner/consistency-lint.toml", COMMAND + ignore)
    assert run(COMMAND + "launcher = 'known.rs'").status == 0
    assert run(COMMAND).err.count("nothing of this rule was checked") == 1
