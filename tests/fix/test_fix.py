import errno
import os
import subprocess

import pytest
from samples import FIXTURES, GRID, LAYOUT, c_table, changed


@pytest.mark.parametrize(
    ("before", "after", "value"),
    [
        ("0x00FEu", "0x0ABCu", 0xABC),
        ("0b0001", "0b1010", 10),
        ("1'000'001ULL", "12'345'678ULL", 12345678),
        ("(int)-5", "(int)7", 7),
        ("int32_t(5)", "int32_t(-7)", -7),
        ("'a'", "'b'", 98),
        ("010", "10", 10),
    ],
)
def test_a_literal_keeps_its_spelling(project, before, after, value):
    project.write("a.c", f"long a[] = {{1, {value}, 3}};\nlong b[] = {{1, {before}, 3}};")
    project.pin("a.c::a", "a.c::b")
    assert project.check("--fix").status == 0
    assert project.read("a.c").endswith(f"{{1, {after}, 3}};")


def test_every_other_byte_and_the_mode_are_kept(project):
    def saved(values):
        return (
            b"\xef\xbb\xbf// caf\xe9 \xc3\xa9\r\n"
            + c_table(values, spell="0x{:08X}".format).replace("\n", "\r\n\t").encode()
        )

    path = project.write("a.c", saved(changed(GRID, 9)))
    path.chmod(0o751)
    assert project.check("--fix", "--unsafe-fixes").data["summary"]["fixed"] == 1
    assert (path.read_bytes(), path.stat().st_mode & 0o777, os.listdir()) == (saved(GRID), 0o751, ["a.c"])


def test_diff_writes_nothing_and_applies_as_a_patch(project):
    project.copy_fixture("engine-drifted")
    before, run = project.read(LAYOUT), project.cli("check", "--diff")
    assert (run.status, project.read(LAYOUT)) == (1, before)
    subprocess.run(["git", "apply"], input=run.out.encode(), check=True)
    assert project.read(LAYOUT) == (FIXTURES / "engine" / LAYOUT).read_text()
    assert project.cli("check", "--diff").status == 0


def test_a_cut_off_table_is_completed(project):
    project.write("a.c", c_table(changed(GRID[:300], 299), "iq3s_grid", size=512))
    assert project.check("--fix", "--unsafe-fixes").status == 0


@pytest.mark.parametrize(
    ("copy", "reason"),
    [
        ("const B: [u8; 3] = [1, 1 << 2, 3];", "is an expression"),
        ("const B: [u8; 3] = [1; 3];", "several entries"),
        ("const B: [u8; 2] = [1, 3];", "declared length"),
        ("const B: [[u8; 1]; 2] = [[1], [3]];", "rows"),
        ('const S: &str = ".const .u8 B[3] = {1, \\x35, 3};";', "escapes"),
    ],
)
def test_an_unsafe_fix_is_refused_with_the_reason(project, copy, reason):
    project.write("a.rs", text := f"const A: [u8; 3] = [1, 2, 3];\n{copy}")
    project.pin("a.rs::A", "a.rs::B")
    run = project.cli("check", "--fix")
    assert (run.status, project.read("a.rs")) == (1, text)
    assert reason in run.out


def test_a_value_that_the_type_cannot_hold_is_not_written(project):
    project.write("a.c", text := "int a[] = {1, 300, 3};\nuint8_t b[] = {1, 2, 3};")
    project.pin("a.c::a", "a.c::b")
    assert "u8 cannot hold 300" in project.cli("check", "--fix").out
    assert project.read("a.c") == text


def test_a_drifted_canonical_table_is_neither_touched_nor_copied(project):
    project.write("a.c", text := c_table(changed(GRID, 9), "a") + c_table(GRID, "b"))
    project.pin("a.c::a", "a.c::b")
    assert project.check("--fix").status == 1
    assert project.read("a.c") == text


def test_nothing_outside_the_project_is_written(project):
    outside = project.write("../outside.c", text := c_table(changed(GRID, 9)))
    (project.root / "link.c").symlink_to(outside)
    for copy in ("link.c::t", "../outside.c::t"):
        project.pin("ggml.iq3s_grid", copy)
        assert "outside the project" in project.cli("check", "--fix").out
    assert outside.read_text() == text


def test_an_interrupted_fix_leaves_the_old_file(project, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    project.write("a.c", text := c_table(changed(GRID, 9)))
    monkeypatch.setattr(os, "fsync", interrupt)
    assert project.cli("check", "--fix", "--unsafe-fixes").status == 130
    assert (project.read("a.c"), os.listdir()) == (text, ["a.c"])


def test_a_fix_that_fails_half_way_names_what_it_changed(project, monkeypatch):
    def replace_once(source, target, replace=os.replace):
        if target.endswith("b.c"):
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, target)

    for name in ("a.c", "b.c", "c.c"):
        project.write(name, text := c_table(changed(GRID, 9)))
    monkeypatch.setattr(os, "replace", replace_once)
    run = project.cli("check", "--fix", "--unsafe-fixes")
    assert (run.status, project.read("a.c"), project.read("b.c")) == (2, c_table(GRID), text)
    assert (
        run.err == "error: b.c cannot be written: No space left on device\nerror: changed: a.c; not changed: b.c, c.c\n"
    )


@pytest.mark.parametrize("paths", [(".", "link.c"), ("link.c",), (".", "folder"), ("link.c", "folder/a.c")])
@pytest.mark.parametrize("is_pinned", [False, True])
def test_a_file_and_a_link_to_it_are_one(project, paths, is_pinned):
    project.write("real/a.c", c_table(changed(GRID, 9)))
    os.symlink("real/a.c", "link.c")
    os.symlink("real", "folder")
    if is_pinned:
        project.pin("ggml.iq3s_grid", "link.c::t")
    else:
        assert len(project.check(*paths).findings) == 1
    assert project.cli("check", "--diff", "--unsafe-fixes", *paths).out.count("diff --git") == 1
    assert project.cli("check", "--fix", "--unsafe-fixes", *paths).status == 0
    assert (project.read("real/a.c"), os.path.islink("link.c")) == (c_table(GRID), True)
