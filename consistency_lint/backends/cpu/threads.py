"""Groups of threads that stand at the same instruction."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from consistency_lint.backends.interface import Array, Dimensions

if TYPE_CHECKING:
    from consistency_lint.backends.cpu.memory import Memory

WARP = 32


class Fault(Exception):
    def __init__(self, message: str, thread: int, overread: str | None = None) -> None:
        super().__init__(message)
        self.thread, self.overread = thread, overread


class Batch:
    """Several launches of one shape. Threads are numbered in whole warps, so some numbers may go unused."""

    def __init__(self, grid: Dimensions, block: Dimensions, runs: int, memory: Memory) -> None:
        self.grid, self.block, self.memory = grid, block, memory
        self.per_block = -(-math.prod(block) // WARP) * WARP
        self.per_run = self.per_block * math.prod(grid)
        self.size = self.per_run * runs

    def threads(self) -> Array:
        ids = np.arange(self.size)
        return np.asarray(ids[ids % self.per_block < math.prod(self.block)])

    def describe(self, thread: int) -> str:
        tid = np.unravel_index(thread % self.per_block, self.block, order="F")
        block = np.unravel_index(thread % self.per_run // self.per_block, self.grid, order="F")
        return f"thread ({','.join(map(str, tid))}) of block ({','.join(map(str, block))})"


class Group:
    """A register holds one value for each thread, or a single value where all threads agree."""

    __slots__ = ("_owners", "batch", "ids", "registers")

    def __init__(self, batch: Batch, ids: Array, registers: dict[int, Array]) -> None:
        self.batch, self.ids, self.registers = batch, ids, registers
        self._owners: dict[str, Array] = {}

    def owners(self, level: str) -> Array:
        """Each thread's `run`, `block` or `thread` number in the batch."""
        if level not in self._owners:
            self._owners[level] = self.ids // {"run": self.batch.per_run, "block": self.batch.per_block}.get(level, 1)
        return self._owners[level]

    def spread(self, values: Array) -> Array:
        return values if len(values) == len(self.ids) else np.broadcast_to(values, self.ids.shape)

    def select(self, mask: Array, keep: Iterable[int]) -> Group:
        chosen, old = np.flatnonzero(mask), self.registers
        registers = {key: old[key] if len(old[key]) == 1 else old[key][chosen] for key in keep if key in old}
        return Group(self.batch, self.ids[chosen], registers)

    def merge(self, other: Group, keep: Iterable[int]) -> Group:
        registers = {}
        for key in keep:
            a, b = self.registers.get(key), other.registers.get(key)
            if a is None and b is not None:
                a = np.zeros(1, b.dtype)
            if a is not None:
                b = np.zeros(1, a.dtype) if b is None else b
                same = len(a) == len(b) == 1 and a[0] == b[0]
                registers[key] = a if same else np.concatenate([self.spread(a), other.spread(b)])
        return Group(self.batch, np.concatenate([self.ids, other.ids]), registers)
