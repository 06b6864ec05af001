"""The special registers, which say where a thread stands."""

import math
import re
from collections.abc import Callable

import numpy as np

from consistency_lint.backends.cpu.threads import Threads
from consistency_lint.backends.interface import Array

_LANE_MASKS: dict[str, Callable[[Array], Array]] = {
    "%laneid": lambda lane: lane,
    "%lanemask_eq": lambda lane: 1 << lane,
    "%lanemask_lt": lambda lane: (1 << lane) - 1,
    "%lanemask_le": lambda lane: (2 << lane) - 1,
    "%lanemask_gt": lambda lane: ~((2 << lane) - 1),
    "%lanemask_ge": lambda lane: ~((1 << lane) - 1),
}


def _remainder(numbers: Array, by: int) -> Array:
    """numpy divides by a constant many times faster than it takes a remainder."""
    return np.asarray(numbers - numbers // by * by)


def special_register(name: str) -> Callable[[Threads], Array] | None:
    if mask := _LANE_MASKS.get(name):
        return lambda group: mask(group.ids & group.batch.width - 1)
    if name in ("%clock", "%clock64", "%globaltimer"):
        return lambda group: np.array([group.batch.executed])
    if name == "%dynamic_smem_size":
        return lambda group: np.array([group.batch.dynamic_shared])
    if name == "%warpid":
        return lambda group: group.ids % group.batch.per_block // group.batch.width
    if name == "%subgroup_size":
        return lambda group: np.array([group.batch.width])
    if not (match := re.fullmatch(r"%(n?)(tid|ctaid)\.([xyz])", name)):
        return None
    axis, in_block = "xyz".index(match[3]), match[2] == "tid"

    def read(group: Threads) -> Array:
        shape = group.batch.block if in_block else group.batch.grid
        if match[1] or shape[axis] == 1:
            return np.array([shape[axis] if match[1] else 0])
        linear = _remainder(group.ids, group.batch.per_block) if in_block else group.owners("block")
        return _remainder(linear // math.prod(shape[:axis]) if axis else linear, shape[axis])

    return read
