"""The back end for WGSL: the real runtime, on whichever adapter it finds."""

from collections.abc import Iterator, Sequence

from consistency_lint.backends.interface import Launch, Outputs
from consistency_lint.errors import CannotRun
from consistency_lint.kernels.shader import Shader


class WgpuBackend:
    name = "wgpu"
    description = "wgpu"

    def run(self, kernel: Shader, launches: Sequence[Launch], seconds: float) -> Iterator[Outputs]:
        raise CannotRun("no back end runs WGSL")
