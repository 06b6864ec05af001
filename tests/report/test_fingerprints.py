"""What keeps a finding's fingerprint, and what changes it."""

import shutil

import pytest
from samples import GRID, SBOX, c_table, changed, module, noise

from consistency_lint.findings import Finding, Location
from consistency_lint.report.fingerprints import fingerprints

WRONG = changed(GRID, 9)
CONFIG = """
[[table]]
id = 'copy'
canonical = 'my src/a.c::a'
copies = ['my src/b.c::b', 'my src/b.c::gone', 'my src/gone.c::b']
[[kernel]]
id = 'kernel'
source = 'my src/k.ptx'
entry = 'other'
"""


def prints(project, *paths):
    return sorted(finding["fingerprint"] for finding in project.check(*paths).findings)


@pytest.fixture
def faulty(project):
    project.config(CONFIG)
    project.write("my src/a.c", c_table(noise(20), "a") + c_table(changed(SBOX, 3), "sbox"))
    project.write("my src/b.c", c_table(changed(noise(20), 3), "b") + "// consistency-lint: ignore[table-drift] old\n")
    project.write("my src/k.ptx", module("// —\n// —\nret;"))
    return project


@pytest.mark.parametrize("in_git", [True, False])
def test_the_working_directory_does_not_count(faulty, monkeypatch, in_git):
    if in_git:
        (faulty.root / ".git").mkdir()
    expected = prints(faulty)
    assert len(set(expected)) == len(expected) >= 7
    for folder in (faulty.root / "my src", faulty.root.parent):
        monkeypatch.chdir(folder)
        assert prints(faulty, faulty.root) == expected


def test_nor_does_it_without_git_or_a_config(project, monkeypatch):
    project.write("src/a.c", c_table(WRONG))
    expected = prints(project)
    monkeypatch.chdir("src")
    assert prints(project) == expected != []


def test_another_checkout_has_the_same(faulty, monkeypatch):
    expected = prints(faulty)
    copy = shutil.copytree(faulty.root, faulty.root.parent / "else where")
    (copy / ".git").mkdir()
    monkeypatch.chdir(copy)
    assert prints(faulty) == expected


def test_moved_lines_and_other_line_ends_do_not_count(faulty):
    expected = prints(faulty)
    for name in ("consistency-lint.toml", "my src/a.c", "my src/b.c", "my src/k.ptx"):
        faulty.write(name, ("\n\n" + faulty.read(name)).replace("\n", "\r\n  "))
    assert prints(faulty) == expected


def test_a_table_may_be_respelled(project):
    project.write("a.c", c_table(WRONG))
    expected = prints(project)
    project.write("a.c", c_table(WRONG, spell=hex).replace("\n", " "))
    assert prints(project) == expected


@pytest.mark.parametrize(
    "values", [changed(WRONG, 200), changed(GRID, 10), changed(GRID, 9, GRID[9] + 16)], ids=["more", "moved", "other"]
)
def test_other_wrong_entries_are_another_finding(project, values):
    project.write("a.c", c_table(WRONG))
    (before,) = prints(project)
    project.write("a.c", c_table(values))
    (after,) = prints(project)
    assert after != before


def test_mending_one_of_two_like_faults_leaves_the_other_its_own(project):
    (project.root / ".git").mkdir()
    for folder in "ab":
        project.write(f"{folder}/t.c", c_table(WRONG))
    _, second = (finding["fingerprint"] for finding in project.check().findings)
    project.write("a/t.c", c_table(GRID))
    assert prints(project) == [second]


def test_one_message_on_two_lines_is_told_apart_by_their_text():
    first, second = (
        Finding("ptx-assembly", "Arguments mismatch", Location("k", line, 1, 6, text))
        for line, text in enumerate(["mov a;", "mov b;"])
    )
    assert [*fingerprints([first, second])][1:] == [*fingerprints([second])]


def test_a_line_number_in_a_message_does_not_count():
    before, after = (Finding("not-checked", f"src/k.cu:{line}:2: see line {line}", Location("k")) for line in (3, 40))
    assert [*fingerprints([before])] == [*fingerprints([after])]
