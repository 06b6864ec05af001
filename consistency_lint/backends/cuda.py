"""The GPU back end. CuPy runs in a child process: a fault poisons its process, and a kernel may never end."""

import importlib.util
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from consistency_lint.backends.interface import Buffer, Kernel, KernelFault, Launch, Outputs, bind
from consistency_lint.errors import NoDevice
from consistency_lint.processes import last_words, run
from consistency_lint.source.files import encode

_WORKER = Path(__file__).with_name("cuda_worker.py")
_STARTUP_SECONDS = 120


def _ask(request: dict[str, Any], ptx: bytes, seconds: float) -> Any:
    """The worker's answer. Its failures, in whatever way, are raised as `KernelFault`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "module.ptx").write_bytes(ptx)
        (folder / "request").write_bytes(pickle.dumps(request))
        try:
            # -P: neither the checkout nor this package's folder may shadow the libraries that it imports.
            result = run([sys.executable, "-P", str(_WORKER), name], seconds)
        except subprocess.TimeoutExpired:
            raise KernelFault(f"it did not end within {seconds:g} s") from None
        if result.returncode:
            raise KernelFault(f"the CUDA process ended with {last_words(result)}")
        return pickle.loads((folder / "answer").read_bytes())


class CudaBackend:
    name = "cuda"

    def __init__(self) -> None:
        if not importlib.util.find_spec("cupy"):
            raise NoDevice('CuPy is not installed; install the "cuda12" or "cuda13" extra')
        try:
            self.description = str(_ask({}, b"", _STARTUP_SECONDS))
        except KernelFault as error:
            raise NoDevice(f"CuPy finds no usable device: {str(error).rpartition('Error: ')[2]}") from None

    def run(self, kernel: Kernel, launches: Sequence[Launch], seconds: float) -> Iterator[Outputs]:
        plain = [
            (
                *launch[:3],
                [tuple(each) if isinstance(each, Buffer) else each for each in bind(kernel, launch)],
                launch.runs,
            )
            for launch in launches
        ]
        ptx = encode(kernel.module.text.value.rstrip("\0"))
        yield from _ask({"entry": kernel.entry, "launches": plain}, ptx, seconds)
