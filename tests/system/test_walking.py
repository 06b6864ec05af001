"""Which files are read, which findings are shown, and ignores."""

import os

import pytest
from samples import GRID, c_table, changed, listed

from consistency_lint.system.inputs import Inputs
from consistency_lint.system.walk import Walk

DRIFTED = c_table(changed(GRID, 3))


def paths(run):
    return [finding["path"] for finding in run.findings]


@pytest.mark.parametrize("has_git", [True, False])
def test_the_walk_agrees_with_git(project, monkeypatch, has_git):
    project.write(
        ".gitignore",
        "\ufeff*.o\r\n/top.c\r\nbuild/\r\n!keep.o\r\ndoc/**\r\n!doc/a.c\r\nsub/*\r\n!sub/in/\r\nsrc/**/\r\n\\\r\n",
    )
    project.write("lib/.gitignore", "gen*\n!*.o\n")
    names = "top.c a.o keep.o build/x.c lib/top.c lib/build/y.c lib/gen.c lib/z.o doc/a.c doc/b.c sub/q.c sub/in/r.c sub/in/s.o src/a.c src/in/b.c"
    for name in names.split():
        project.write(name, "")
    project.git("init")
    expected = {
        folder: project.git("-C", folder, "ls-files", "--others", "--exclude-standard").split()
        for folder in (".", "lib")
    }
    if not has_git:
        monkeypatch.setenv("PATH", "")
    for folder, listing in expected.items():
        walk = Walk(os.path.abspath(folder), Inputs(), lambda *_: ())
        assert sorted(walk.files()) == sorted(listing)
        assert len(walk.skipped) == (0 if has_git else 1)


def test_tests_and_excluded_paths_are_skipped_and_counted(project):
    for name in ("tests/a.c", "a_test.c", "third_party/a.c"):
        project.write(name, DRIFTED)
    project.write("lib.rs", f"#[cfg(test)]\nmod tests {{ const T: [u32; 512] = [{listed(changed(GRID, 3))}]; }}")
    project.write("attest.c", "int x;")
    project.config("exclude = ['third_party/']")
    run = project.check()
    assert (run.status, run.data["summary"]["skipped_tests"], run.data["summary"]["files"]) == (0, 2, 2)
    assert paths(project.check("--include-tests")) == ["a_test.c", "lib.rs", "tests/a.c"]
    assert paths(project.check("tests")) == ["tests/a.c"]


def test_paths_select_findings_that_involve_them(project, monkeypatch):
    project.copy_fixture("engine-drifted")
    assert project.check("src/lib.rs").status == 0
    assert project.check("src/quantize/iq_grids.rs").status == 1
    assert project.check("nowhere").status == 2
    monkeypatch.chdir("src/cuda")
    assert paths(project.check()) == ["layout.rs"]


def test_nothing_to_check_is_not_a_pass(project):
    project.write("notes.txt", "1, 2, 3")
    run = project.cli("check")
    assert run.status == 2
    assert "nothing to check" in run.err


IGNORE = "// consistency-lint: ignore[table-drift] retrained\n"


@pytest.mark.parametrize(
    "text",
    [
        IGNORE + DRIFTED,
        IGNORE + "// More words.\n\n" + DRIFTED,
        DRIFTED.replace("{\n", "{ " + IGNORE),
        f'const char *s = R"(\n{IGNORE}{DRIFTED})";',
    ],
)
def test_a_comment_silences_its_table_only(project, text):
    project.write("a.c", text + DRIFTED.replace(" t[", " u["))
    run = project.check()
    assert ([each["symbol"] for each in run.findings], run.data["summary"]["ignored"]) == (["u"], 1)


def test_an_ignore_in_the_config(project):
    project.write("vendor/a.c", DRIFTED)
    project.config("[[ignore]]\ncode = 'table-drift'\npath = 'vendor/'\nsymbol = 't'\nreason = 'retrained'")
    assert project.check("--fix", "--unsafe-fixes").findings == []
    assert project.read("vendor/a.c") == DRIFTED
    project.write("vendor/a.c", c_table(GRID))
    assert project.check().codes == ["unused-ignore"]


@pytest.mark.parametrize(
    ("comment", "words"),
    [
        (IGNORE, "silences nothing"),
        (IGNORE.replace("drift", "drfit"), "did you mean"),
        ("// consistency-lint: ignore\n", "must name"),
    ],
)
def test_useless_ignores_are_reported(project, comment, words):
    project.write("a.c", comment + c_table(GRID))
    assert words in project.check().findings[0]["message"]


def test_a_large_tree_gives_the_same_report_on_one_core_as_on_several(project, monkeypatch):
    for at in range(300):
        project.write(f"src/{at}.rs", f"const T: [u32; 512] = [{listed(changed(GRID, at))}];" if at % 50 == 0 else "")
    reports = []
    for cores in (1, 3):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _, cores=cores: range(cores), raising=False)
        reports.append(project.check())
    assert reports[0] == reports[1]
    assert sorted(reports[1].indices) == list(range(0, 300, 50))
    assert project.check("--fix", "--unsafe-fixes").status == 0
