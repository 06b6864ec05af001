"""What the cards of each language allow. A driver refuses a launch that none takes, so the interpreter must too."""

import math
from typing import NamedTuple

from consistency_lint.backends.interface import Dimensions, KernelFault, Launch
from consistency_lint.kernels.dialect import Dialect
from consistency_lint.kernels.model import Kernel
from consistency_lint.kernels.ptx.usage import bounds_of

MOST_THREADS = 1024  # in a block
_KIB = 1024
_ANY_GRID = (2**32 - 1,) * 3


class Cards(NamedTuple):
    """Each limit is that of the most generous card. The defaults are NVIDIA's."""

    most_threads: int = MOST_THREADS
    deepest_block: int = 64
    largest_grid: Dimensions = (2**31 - 1, 65535, 65535)
    most_shared: int = 227 * _KIB  # bytes for one block
    requires: str = "`.reqntid`"  # what fixes a block, in the user's source
    allows: str = "`__launch_bounds__` or `.maxntid`"  # and what bounds one
    private: str = "local memory"  # a thread's own
    runs_ptx: bool = True  # otherwise PTX is only what we lower their code to
    is_structured: bool = False  # that code is laid out as it nests, which says where lanes meet again
    is_lock_step: bool = False  # the lanes of a subgroup need no barrier to see each other's writes
    alignment: int | None = None  # bytes that are enough for any access, and a vector needs only its element's


_NVIDIA = Cards()
_OTHER = Cards(deepest_block=MOST_THREADS, largest_grid=_ANY_GRID, private="private memory", runs_ptx=False)
_BY_LANGUAGE = {
    "metal": _OTHER._replace(
        most_shared=64 * _KIB,
        requires="`required_threads_per_threadgroup`",
        allows="`max_total_threads_per_threadgroup`",
        private="thread memory",
        is_lock_step=True,
        alignment=4,
    ),
    "hip": _OTHER._replace(most_shared=320 * _KIB, allows="`__launch_bounds__`", is_lock_step=True, alignment=1),
    # A CPU may be the device.
    "opencl": _OTHER._replace(
        most_threads=8192, deepest_block=8192, most_shared=4096 * _KIB, requires="`reqd_work_group_size`"
    ),
    "glsl": _OTHER._replace(most_threads=2048, requires="`local_size`", is_structured=True),
    "triton": _NVIDIA._replace(requires="`num_warps`", allows="`num_warps`"),
}


def cards_of(dialect: Dialect) -> Cards:
    return _BY_LANGUAGE.get(dialect.language, _NVIDIA)


def require_launchable(kernel: Kernel, launch: Launch) -> None:
    if why := _refusal(kernel, launch):
        raise KernelFault(f"no card takes its launch: {why}")


def _refusal(kernel: Kernel, launch: Launch) -> str | None:
    required, most = bounds_of(kernel.module, kernel.entry)
    words, cards = kernel.dialect, cards_of(kernel.dialect)
    threads = math.prod(launch.block)
    block_is, block_has = f"the {words.block} is {list(launch.block)}", f"the {words.block} has {threads:,}"
    if required and (*required, 1, 1)[:3] != launch.block:
        return f"{block_is}, and {cards.requires} requires {list(required)}"
    if most and threads > most:
        return f"{block_has} {words.thread}s, and {cards.allows} allows {most}"
    if threads > cards.most_threads:
        return f"{block_has} {words.thread}s, and the limit is {cards.most_threads:,}"
    if launch.block[2] > cards.deepest_block:
        return f"{block_is}, and the limit of its z is {cards.deepest_block}"
    if any(size > limit for size, limit in zip(launch.grid, cards.largest_grid, strict=True)):
        return f"the grid is {list(launch.grid)}, and the limit is {list(cards.largest_grid)}"
    if launch.shared > cards.most_shared:
        return f"it asks for {launch.shared:,} bytes of {words.shared}, and the limit is {cards.most_shared:,}"
    return None
