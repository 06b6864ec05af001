"""The cache may save time, and may never turn a finding into a pass."""

import os
import subprocess
import sys
import time

import pytest
from samples import GRID, c_table, changed, noise

from consistency_lint import cache, store
from consistency_lint.commands import check

DRIFTED = c_table(changed(GRID, 3))


def entries(project):
    return list((project.root.parent / "cache/consistency-lint").glob("*"))


def prime(project):
    """A file is only trusted once the clock has moved on from its last change."""
    for _ in range(40):
        time.sleep(0.1)
        status = project.cli("check").status
        if entries(project):
            return status
    raise AssertionError("nothing was stored")


@pytest.fixture
def cached(project):
    project.write("src/a.c", c_table(GRID) + c_table(noise(32), "own"))
    project.write("ignored/a.c", DRIFTED)
    project.write(".gitignore", "ignored/\n")
    project.write("pack.json", '{"version": 1, "tables": []}')
    project.config("packs = ['pack.json']")
    assert prime(project) == 0
    return project


def test_an_unchanged_tree_is_not_checked_again(cached, monkeypatch):
    expected = cached.cli("check", "--no-cache")
    monkeypatch.setattr(check, "check", None)
    assert cached.cli("check") == expected


def test_an_edit_that_keeps_size_and_mtime(cached):
    before = os.stat("src/a.c")
    cached.replace("src/a.c", str(GRID[3]), str(GRID[3] ^ 2))
    os.utime("src/a.c", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert os.stat("src/a.c").st_size == before.st_size
    assert cached.cli("check").status == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("src/new.c", DRIFTED),
        ("src/deep/new.c", DRIFTED),
        (".gitignore", "\n"),
        ("consistency-lint.toml", "[[table]]\nid = 'a'\ncanonical = 'nf4'\ncopies = ['src/a.c::t']"),
        ("pack.json", f'{{"version": 1, "tables": [{{"id": "own", "values": {changed(noise(32), 1)}}}]}}'),
    ],
    ids=lambda value: value[:24],
)
def test_any_input_that_changes(cached, name, text):
    cached.write(name, text)
    assert cached.cli("check").status == 1


def test_another_version_does_not_replay(cached, monkeypatch):
    assert cache.Cache(["check"], False).replay()
    monkeypatch.setattr(store, "__version__", "99")
    assert not cache.Cache(["check"], False).replay()


def test_a_damaged_entry_is_not_believed(project):
    project.write("a.c", DRIFTED)
    assert prime(project) == 1
    (entry,) = entries(project)
    good = entry.read_bytes()
    flips = (good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in range(0, len(good), 7))
    for damaged in (b"", b"\0" * 4, good[:50], *flips):
        entry.write_bytes(damaged)
        assert not cache.Cache(["check"], False).replay()
    assert project.cli("check").status == 1


def test_a_checkout_cannot_bring_its_own(project, monkeypatch):
    project.write("a.c", c_table(GRID))
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.root / ".cache"))
    time.sleep(0.1)
    assert (project.cli("check").status, os.listdir()) == (0, ["a.c"])


def test_an_unwritable_cache_and_runs_at_once(project, monkeypatch):
    project.write("a.c", DRIFTED)
    time.sleep(0.1)
    runs = [
        subprocess.Popen([sys.executable, "-m", "consistency_lint", "check"], stdout=subprocess.DEVNULL)
        for _ in range(4)
    ]
    assert [run.wait() for run in runs] == [1] * 4
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.write("../file", "")))
    assert (project.cli("check").status, os.listdir()) == (1, ["a.c"])
