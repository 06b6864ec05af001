"""How the GPU back end's child process is handled. A stand-in for CuPy runs no kernel, and shows nothing about a GPU."""

import numpy as np
import pytest
from samples import module

from consistency_lint.backends import cuda
from consistency_lint.backends.cpu.backend import CpuBackend
from consistency_lint.backends.interface import Buffer, Kernel, KernelFault, Launch
from consistency_lint.confirm import run as confirming
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.source.text import File


def test_without_a_device_cuda_exits_77_and_auto_uses_the_cpu(engine, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    run = engine.cli("confirm", "--backend", "cuda")
    assert (run.status, run.out, run.err.startswith("skipped: CuPy")) == (77, "", True)
    summary = engine.json("confirm").data["summary"]
    assert (summary["backend"], summary["skipped"][0].startswith("the GPU: ")) == ("cpu", True)


@pytest.mark.parametrize(
    ("body", "words"), [("while True: pass", "did not end within"), ("import os; os.abort()", "ended with")]
)
def test_a_hang_or_crash_stays_in_the_child(tmp_path, monkeypatch, body, words):
    (tmp_path / "cupy.py").write_text(body)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(KernelFault, match=words):
        cuda._ask({}, b"", 1 if "end" in words.split() else 60)


STAND_IN = """
import numpy, types
__version__ = "0"
asarray = asnumpy = numpy.array
cuda = types.SimpleNamespace(runtime=types.SimpleNamespace(deviceSynchronize=lambda: None))

def copy(grid, block, args, shared_mem):
    out, source, count = args
    assert (grid, block, count.dtype) == ((1, 1, 1), (2, 1, 1), numpy.uint32)
    out[:count] = source[:count] + 1

def RawModule(path):
    return types.SimpleNamespace(get_function=lambda name: copy)
"""


def test_buffers_travel_to_the_child_and_back_between_guards(tmp_path, monkeypatch):
    (tmp_path / "cupy.py").write_text(STAND_IN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    kernel = Kernel(Module(File("k", module(params=".param .u64 out, .param .u64 a, .param .u32 n"))), "k")
    buffers = Buffer("out", np.zeros((1, 2), np.uint8), True), Buffer("a", np.array([[1, 2], [3, 4]], np.uint8))

    def run(count):
        return list(cuda.CudaBackend.run(None, kernel, [Launch((1, 1, 1), (2, 1, 1), 0, (*buffers, count), 2)], 60))

    assert run(2)[0]["out"].tolist() == [[2, 3], [4, 5]]
    with pytest.raises(KernelFault, match="writes outside `out`"):
        run(3)


class Faulting(CpuBackend):
    name = "cuda"

    def run(self, kernel, launches, seconds):
        raise KernelFault("illegal address")


@pytest.mark.parametrize(
    ("fixture", "words"), [("engine", "the two disagree"), ("engine-drifted", "the source is wrong")]
)
def test_a_gpu_failure_gets_a_second_opinion(project, monkeypatch, fixture, words):
    project.copy_fixture(fixture)
    monkeypatch.setattr(confirming, "CudaBackend", Faulting)
    run = project.cli("confirm")
    assert (run.status, words in run.out) == (1, True)
