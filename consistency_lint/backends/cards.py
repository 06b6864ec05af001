"""The launches that no card takes. The driver refuses them, so the interpreter must not run them."""

import math

from consistency_lint.backends.interface import KernelFault, Launch
from consistency_lint.kernels.model import Kernel
from consistency_lint.kernels.ptx.usage import bounds_of

MOST_THREADS = 1024  # in a block
_DEEPEST_BLOCK = 64
_LARGEST_GRID = (2**31 - 1, 65535, 65535)
_MOST_SHARED = 227 * 1024  # bytes for one block, on the cards that have most


def require_launchable(kernel: Kernel, launch: Launch) -> None:
    if why := _refusal(kernel, launch):
        raise KernelFault(f"no card takes its launch: {why}")


def _refusal(kernel: Kernel, launch: Launch) -> str | None:
    required, most = bounds_of(kernel.module, kernel.entry)
    block, threads = list(launch.block), math.prod(launch.block)
    if required and (*required, 1, 1)[:3] != launch.block:
        return f"the block is {block}, and `.reqntid` requires {list(required)}"
    if most and threads > most:
        return f"the block has {threads} threads, and `__launch_bounds__` or `.maxntid` allows {most}"
    if threads > MOST_THREADS:
        return f"the block has {threads:,} threads, and the limit is {MOST_THREADS:,}"
    if launch.block[2] > _DEEPEST_BLOCK:
        return f"the block is {block}, and the limit of its z is {_DEEPEST_BLOCK}"
    if any(size > limit for size, limit in zip(launch.grid, _LARGEST_GRID, strict=True)):
        return f"the grid is {list(launch.grid)}, and the limit is {list(_LARGEST_GRID)}"
    if launch.shared > _MOST_SHARED:
        return f"it asks for {launch.shared:,} bytes of shared memory, and the limit is {_MOST_SHARED:,}"
    return None
