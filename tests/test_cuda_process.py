"""How the GPU back end's child process is handled. A stand-in for CuPy runs no kernel, and shows nothing about a GPU."""

import pytest

from consistency_lint.backends import cuda
from consistency_lint.backends.cpu.backend import CpuBackend
from consistency_lint.backends.interface import KernelFault
from consistency_lint.confirm import run as confirming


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
