"""Shaders and blocks that are cut or garbled at any place still end in a report."""

import shutil

from hypothesis import given
from hypothesis import strategies as st
from test_structs import DAMAGE, check
from test_structs_numbers import MISREAD, RIGHT
from test_structs_of_shaders import AGREEING, DIFFERING

PROJECTS = [*AGREEING.values(), *RIGHT.values(), *(files for files, _ in (*DIFFERING.values(), *MISREAD.values()))]


@given(st.sampled_from(PROJECTS), st.randoms())
def test_damaged_shaders_end_in_a_report(project, files, rng):
    for old in list(project.root.iterdir()):
        shutil.rmtree(old) if old.is_dir() else old.unlink()
    name = rng.choice(sorted(files))
    at = rng.randrange(len(files[name]) + 1)
    damaged = files[name][:at] + rng.choice([*DAMAGE, ".", "*", " as ", ">>"]) + files[name][at + rng.randrange(4) :]
    run = check(project, files | {name: damaged})
    assert (run.status, run.err) == (0, "")
