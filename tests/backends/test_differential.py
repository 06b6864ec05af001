"""The same C functions, built for the host and for the device, must give the same bits."""

import ctypes
import itertools
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from consistency_lint.backends.interface import Buffer, Launch
from consistency_lint.kernels.model import Kernel
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.kernels.ptx.ptxas import find_tool
from consistency_lint.syntax.text import File
from consistency_lint.system.inputs import Inputs

SOURCE = Path(__file__).with_name("differential.c")
CASES, INPUTS = 23, 4096
EDGES = [
    0,
    1,
    31,
    0x7FFFFF,
    0x800000,
    0x3F800000,
    0x7F7FFFFF,
    0x7F800000,
    0x7FC00000,
    0x80000000,
    0xBF800000,
    0xFFFFFFFF,
]


@pytest.mark.parametrize(
    "flags",
    [["-arch=sm_75"], ["-arch=sm_75", "-Xcicc", "-O1", "-lineinfo"], ["-arch=sm_75", "-G"], ["-arch=sm_100"]],
    ids=" ".join,
)
def test_gcc_and_the_device_agree(backend, tmp_path, flags):
    nvcc = find_tool("nvcc", Inputs())
    if not nvcc or not shutil.which("gcc"):
        pytest.skip("needs nvcc and gcc")
    if "sm_100" in flags[0] and (
        backend.name == "cuda" or b"sm_100" not in subprocess.check_output([nvcc, "--list-gpu-code"])
    ):
        pytest.skip("needs a toolchain for sm_100, and is for the interpreter")
    subprocess.run([nvcc, "-x", "cu", "-ptx", "-fmad=false", *flags, SOURCE, "-o", tmp_path / "k.ptx"], check=True)
    subprocess.run(
        [
            "gcc",
            "-O1",
            "-ffp-contract=off",
            "-fwrapv",
            "-shared",
            "-fPIC",
            SOURCE,
            "-o",
            tmp_path / "k.so",
            "-lm",
        ],
        check=True,
    )

    inputs = np.random.default_rng(0).integers(0, 2**32, (INPUTS, 3), np.uint32)
    inputs[: len(EDGES) ** 3] = list(itertools.product(EDGES, repeat=3))
    expected = np.zeros((INPUTS, CASES), np.uint32)
    ctypes.CDLL(str(tmp_path / "k.so")).cases(expected.ctypes, inputs.ctypes, INPUTS)

    buffers = (
        Buffer("out", np.zeros((1, expected.nbytes), np.uint8), True),
        Buffer("in", inputs.view(np.uint8).reshape(1, -1)),
    )
    kernel = Kernel(Module(File("k.ptx", (tmp_path / "k.ptx").read_text())), "cases")
    (outputs,) = backend.run(kernel, [Launch((8, 8, CASES), (16, 4, 1), 0, buffers)], 120)
    found = np.ascontiguousarray(outputs["out"]).view(np.uint32).reshape(INPUTS, CASES)
    assert {int(case): [hex(each) for each in inputs[row]] for row, case in np.argwhere(found != expected)} == {}
