"""Our prelude and the interpreter against an implementation of OpenCL that we did not write."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pocl
import pytest
from clang_kernels import build, run
from opencl_programs import DTYPES, FORMS, ITEMS, SLOT, case_of, inputs, program

ROUNDS = int(os.environ.get("SPELLING_ROUNDS", 1))


def on_pocl(project, data, size):
    command = [
        sys.executable,
        Path(pocl.__file__),
        "k.cl",
        project.write("input", data.tobytes()),
        str(size),
        str(ITEMS),
    ]
    result = subprocess.run(command, capture_output=True)
    if result.returncode == pocl.ABSENT:
        pytest.skip("PoCL is not installed")
    assert result.returncode == 0, result.stderr.decode()
    return np.frombuffer(result.stdout, np.uint8)


@np.errstate(all="ignore")
def differences(case, ours, theirs):
    ours, theirs = (each.view(DTYPES[case.kind])[:, : case.width] for each in (ours, theirs))
    same = ours == theirs
    if ours.dtype.kind == "f":
        is_near = abs(ours - theirs) <= case.tolerance * np.maximum(abs(theirs), 1)
        same = (
            same | is_near & np.isfinite(theirs) if case.tolerance else same & (np.signbit(ours) == np.signbit(theirs))
        )
        same |= np.isnan(ours) & np.isnan(theirs)
    return [f"{case.text}: {ours[~same][:3]}, not {theirs[~same][:3]}"] if not same.all() else []


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_every_operator_conversion_and_function_agrees(project, seed):
    if not find_spec("pyopencl"):
        pytest.skip("pyopencl is not installed")
    random = np.random.default_rng(seed)
    cases, data = [case_of(random, form) for form in FORMS], inputs(random)
    size = len(cases) * ITEMS * SLOT
    kernel = build(project, "k.cl", program(cases)).kernel("k")
    theirs = on_pocl(project, data, size).reshape(-1, ITEMS, SLOT)
    ours = run(kernel, size, data, threads=ITEMS).reshape(-1, ITEMS, SLOT)
    assert theirs.any(axis=(1, 2)).mean() > 0.9
    wrong = [line for each in zip(cases, ours, theirs, strict=True) for line in differences(*each)]
    assert not wrong, "\n".join(wrong)
