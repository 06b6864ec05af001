"""The GPU back end. CuPy runs in a child process: a fault poisons its process, and a kernel may never end."""

import importlib.util
import pickle
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from consistency_lint.backends.child import Child, Ended
from consistency_lint.backends.interface import KernelFault, Launch, Outputs, bind
from consistency_lint.errors import CannotRun, NoDevice
from consistency_lint.kernels.model import Kernel
from consistency_lint.syntax.files import encode

_WORKER = Path(__file__).with_name("cuda_worker.py")
_STARTUP_SECONDS = 120
_VERSION = re.compile(r"(?m)^(\s*\.version\s+)(\d+)\.(\d+)")
_MAJORS_BEHIND = 4  # CUDA 12 has PTX 8
_LATE_RELEASE = 12, 6  # it brought no new PTX, so the later 12.x are one behind


def _exchange(worker: Child, request: dict[str, Any], seconds: float) -> dict[str, Any]:
    try:
        with worker.within(seconds):
            pickle.dump(request, worker.requests)
            worker.requests.flush()
            try:
                return dict(pickle.load(worker.answers))
            except pickle.UnpicklingError:
                raise EOFError from None  # it was cut off
    except Ended as end:
        raise KernelFault(f"the CUDA process {end}") from None


def newest_ptx(driver: tuple[int, int]) -> tuple[int, int]:
    """The newest PTX that a driver loads, from its CUDA release."""
    major, minor = driver
    is_behind = major == _LATE_RELEASE[0] and minor >= _LATE_RELEASE[1]
    return major - _MAJORS_BEHIND, minor - 1 if is_behind else minor


def for_driver(kernel: Kernel, driver: tuple[int, int]) -> str:
    """A compiler stamps its own PTX version on code that needs nothing so new. A version that a user wrote stays."""
    text, newest = kernel.module.text.value.rstrip("\0"), newest_ptx(driver)
    stated = _VERSION.search(text)
    if not kernel.compiler or not stated or (int(stated[2]), int(stated[3])) <= newest:
        return text
    return _VERSION.sub(rf"\g<1>{newest[0]}.{newest[1]}", text, 1)


class CudaBackend:
    name = "cuda"

    def __init__(self) -> None:
        if not importlib.util.find_spec("cupy"):
            raise NoDevice('CuPy is not installed; install the "cuda12" or "cuda13" extra')
        self._worker: Child | None = None
        try:
            device = self._ask({}, _STARTUP_SECONDS)
        except KernelFault as error:
            raise NoDevice(f"CuPy finds no usable device: {str(error).rpartition('Error: ')[2]}") from None
        self._driver = major, minor = device["driver"]
        self.description = f"{device['name']}, CUDA driver {major}.{minor}, CuPy {device['cupy']}"

    def _ask(self, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        worker, self._worker = self._worker, None
        if not worker:
            # -P: neither the checkout nor this package's folder may shadow the libraries that it imports.
            worker = Child([sys.executable, "-P", str(_WORKER)])
            if request:  # starting up is no part of a kernel's time
                _exchange(worker, {}, _STARTUP_SECONDS)
        answer = _exchange(worker, request, seconds)
        if "fault" in answer:
            worker.stop()
            raise KernelFault(answer["fault"])
        self._worker = worker
        return answer

    def run(self, kernel: Kernel, launches: Sequence[Launch], seconds: float) -> Iterator[Outputs]:
        plain = [
            {
                "grid": launch.grid,
                "block": launch.block,
                "shared": launch.shared,
                "runs": launch.runs,
                "buffers": {name: (each.data, each.is_output) for name, each in launch.buffers.items()},
                "arguments": [
                    (argument.data, {offset: buffer.name for offset, buffer in argument.pointers})
                    for argument in bind(kernel, launch)
                ],
            }
            for launch in launches
        ]
        ptx = encode(for_driver(kernel, self._driver))
        answer = self._ask({"ptx": ptx, "entry": kernel.entry, "launches": plain}, seconds)
        if refusal := answer.get("not_loaded"):
            if not kernel.compiler and "INVALID_PTX" in refusal:
                raise KernelFault(f"the driver rejects its PTX: {refusal}")
            code = f"the PTX from {kernel.compiler}" if kernel.compiler else "this module"
            remedy = "use a newer driver, an `arch` that the card has, or another compiler"
            raise CannotRun(f"the driver cannot load {code} ({refusal}); {remedy}")
        yield from answer["outputs"]
