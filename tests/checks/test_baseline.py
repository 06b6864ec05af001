"""A baseline accepts today's findings, and only those."""

import json
import os

import pytest
from samples import GRID, c_table, changed

DRIFTED = c_table(changed(GRID, 3))
FILE = "baseline.json"


@pytest.fixture
def adopted(project):
    project.write("src/a.c", DRIFTED)
    project.write("lib/b.c", DRIFTED)
    project.config(f"baseline = '{FILE}'")
    assert project.check("--update-baseline").status == 0
    return project


def held(project, name=FILE):
    return [each["path"] for each in json.loads(project.read(name))["findings"]]


def test_what_it_holds_passes_and_is_counted(adopted):
    run = adopted.check("--strict")
    assert (run.status, run.data["summary"]["baselined"], held(adopted)) == (0, 2, ["lib/b.c", "src/a.c"])
    assert adopted.check("--fix", "--unsafe-fixes").status == 0
    assert adopted.read("src/a.c") == DRIFTED


def test_it_survives_moved_lines_another_layout_and_another_folder(adopted, monkeypatch):
    adopted.write("src/a.c", "\ufeff// more\r\n\r\n" + DRIFTED.replace(", ", ",\r\n\t"))
    adopted.write(FILE, "\ufeff" + adopted.read(FILE).replace("\n", "\r\n"))
    assert adopted.check("--strict").status == 0
    monkeypatch.chdir("src")
    assert adopted.check("--strict").status == 0


@pytest.mark.parametrize(
    ("name", "text"),
    [("src/new.c", DRIFTED), ("src/a.c", c_table(changed(changed(GRID, 3), 9))), ("src/a.c", DRIFTED + DRIFTED)],
    ids=["another file", "another entry", "another table"],
)
def test_a_new_finding_fails(adopted, name, text):
    adopted.write(name, text)
    run = adopted.check()
    assert (run.status, run.codes.count("table-drift")) == (1, 1)


@pytest.mark.parametrize("mend", [lambda path: path.write_text(c_table(GRID)), os.remove])
def test_a_stale_entry_is_a_warning_at_its_line(adopted, mend):
    mend(adopted.root / "src/a.c")
    run = adopted.check()
    assert [(each["code"], each["path"], each["line"]) for each in run.findings] == [("stale-baseline", FILE, 5)]
    assert (run.status, adopted.check("--strict").status, adopted.check("--strict", "lib").status) == (0, 1, 0)
    adopted.check("--update-baseline")
    assert held(adopted) == ["lib/b.c"]


def test_what_a_run_did_not_look_at_is_neither_stale_nor_dropped(adopted):
    adopted.write("tests/c.c", DRIFTED)
    adopted.check("--update-baseline", "--include-tests")
    assert adopted.check("--strict").status == 0
    adopted.check("--update-baseline", "src")
    assert held(adopted) == ["lib/b.c", "src/a.c", "tests/c.c"]


def test_each_config_has_its_own_and_the_flag_overrules_them(adopted):
    adopted.write("lib/consistency-lint.toml", "baseline = 'own.json'")
    adopted.check("--update-baseline")
    assert "lib/b.c" not in held(adopted)
    assert (held(adopted, "lib/own.json"), adopted.check("lib").status, adopted.check().status) == (["b.c"], 0, 0)
    adopted.check("--update-baseline", "--baseline", "all.json")
    assert held(adopted, "all.json") == ["lib/b.c", "src/a.c"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<<<<<<< HEAD", "is not a baseline"),
        ("[]", "is not a baseline"),
        ('{"version": 1, "findings": [{"path": "a"}]}', "lacks the key 'code'"),
        ('{"version": 2}', "has version 2; this release reads 1"),
    ],
)
@pytest.mark.parametrize("flags", [(), ("--update-baseline",)])
def test_another_file_is_refused_and_never_overwritten(adopted, text, said, flags):
    adopted.write(FILE, text)
    run = adopted.cli("check", *flags)
    assert (run.status, adopted.read(FILE)) == (2, text)
    assert said in run.err


def test_it_must_be_named_and_exist(project):
    project.write("a.c", DRIFTED)
    assert "needs a file" in project.cli("check", "--update-baseline").err
    assert "does not exist" in project.cli("check", "--baseline", FILE).err


def test_version_1_opens(project):
    project.write("a.c", DRIFTED)
    entry = {
        "path": "a.c",
        "code": "table-drift",
        "symbol": "t",
        "fingerprint": "0f07e6bcbbb81052a72a79d10d7b56b4a2e430134430f1ff846d26ff3d302482",
    }
    project.write(FILE, json.dumps({"version": 1, "findings": [entry]}))
    assert project.check("--baseline", FILE, "--strict").status == 0
