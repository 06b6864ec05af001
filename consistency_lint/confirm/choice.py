"""Chooses the back end for each kernel."""

from collections.abc import Iterator, Sequence

from consistency_lint.backends.cpu.backend import CpuBackend
from consistency_lint.backends.cuda import CudaBackend, GpuUnfit
from consistency_lint.backends.interface import Backend, Launch, Outputs
from consistency_lint.errors import NoDevice
from consistency_lint.findings import Checked, Report, Skipped
from consistency_lint.kernels.model import Kernel, Runnable, Toolchain
from consistency_lint.kernels.names import demangled
from consistency_lint.wording import some


class GpuFirst:
    """Each kernel runs on the GPU. One that the card cannot take moves to the CPU, and the report says so."""

    def __init__(self, gpu: CudaBackend, report: Report) -> None:
        self.name, self.description, self.card = gpu.name, gpu.description, gpu.card
        self._gpu, self._report = gpu, report
        self.moved: dict[Runnable, str] = {}  # each with the reason

    def run(self, kernel: Kernel, launches: Sequence[Launch], seconds: float) -> Iterator[Outputs]:
        if kernel not in self.moved:
            try:
                return iter([*self._gpu.run(kernel, launches, seconds)])
            except GpuUnfit as error:
                self._move(kernel, str(error))
        return CpuBackend().run(kernel, launches, seconds)

    def _move(self, kernel: Kernel, reason: str) -> None:
        """The kernels that move for one reason share a line."""
        self.moved[kernel] = reason
        names = dict.fromkeys(demangled(each.entry).name for each, why in self.moved.items() if why == reason)
        line = Skipped(f"the GPU for {some(names)}, which ran on the CPU", reason)
        self._report.skipped = [*(each for each in self._report.skipped if each.why != reason), line]


def choose_backend(name: str, report: Report, *, only_on_host: bool) -> Backend[Kernel]:
    if only_on_host:
        report.backend = "host"
        return CpuBackend()  # which is given nothing to run
    backend = CpuBackend() if name == "cpu" else CudaBackend() if name == "cuda" else _best(report)
    report.backend = backend.name
    report.checked.append(Checked(f"ran on the {backend.name} back end ({backend.description})"))
    return backend


def _best(report: Report) -> Backend[Kernel]:
    try:
        return GpuFirst(CudaBackend(), report)
    except (NoDevice, GpuUnfit) as error:
        report.skipped.append(Skipped("the GPU", str(error)))
        return CpuBackend()


def compiling_for(backend: Backend[Kernel], toolchain: Toolchain) -> Toolchain:
    return toolchain._replace(card=backend.card) if isinstance(backend, CudaBackend | GpuFirst) else toolchain


def ran_on_the_gpu(backend: Backend[Kernel], kernel: Runnable) -> bool:
    has_moved = isinstance(backend, GpuFirst) and kernel in backend.moved
    return backend.name == CudaBackend.name and isinstance(kernel, Kernel) and not has_moved
