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
ALL_LANES = 2**WARP - 1


class Fault(Exception):
    def __init__(self, message: str, thread: int, overread: str | None = None) -> None:
        super().__init__(message)
        self.thread, self.overread = thread, overread
        self.earlier_step: int | None = None  # that the message ends by pointing at

    def caused_by(self, step: int) -> Fault:
        self.earlier_step = step
        return self


class UndefinedWrite(Fault):
    """What a thread writes to a buffer depends on a value that is not defined."""


class Batch:
    """Several launches of one shape. Threads are numbered in whole warps, so some numbers may go unused."""

    def __init__(self, grid: Dimensions, block: Dimensions, runs: int, dynamic_shared: int = 0) -> None:
        self.grid, self.block, self.dynamic_shared = grid, block, dynamic_shared
        self.per_block = -(-math.prod(block) // WARP) * WARP
        self.per_run = self.per_block * math.prod(grid)
        self.size = self.per_run * runs
        self.memory: Memory
        self.at = 0  # the step being run
        self.executed = 0
        self.printed = ""  # by the last `printf`
        self.votes = np.zeros((2, 0))  # at a barrier that reduces, for each block: how many say yes, and how many came
        self.from_absent_lanes: list[tuple[int, Array]] = []  # a register that a shuffle has just set, and for whom

    def threads(self) -> Array:
        ids = np.arange(self.size)
        return np.asarray(ids[ids % self.per_block < math.prod(self.block)])

    def describe_in_block(self, thread: int) -> str:
        tid = np.unravel_index(thread % self.per_block, self.block, order="F")
        return f"thread ({','.join(map(str, tid))})"

    def describe(self, thread: int) -> str:
        block = np.unravel_index(thread % self.per_run // self.per_block, self.grid, order="F")
        return f"{self.describe_in_block(thread)} of block ({','.join(map(str, block))})"


class Group:
    """A register holds one value for each thread, or a single value where all threads agree."""

    __slots__ = ("_owners", "batch", "ids", "is_shadow", "registers", "shadows")

    def __init__(self, batch: Batch, ids: Array, registers: dict[int, Array], *, is_shadow: bool = False) -> None:
        self.batch, self.ids, self.registers = batch, ids, registers
        # What some registers would hold if undefined values had other bits. `undefined` explains.
        self.shadows: dict[int, Array] = {}
        self.is_shadow = is_shadow
        self._owners: dict[str, Array] = {}

    def owners(self, level: str) -> Array:
        """Each thread's `run`, `block` or `thread` number in the batch."""
        if level not in self._owners:
            self._owners[level] = self.ids // {"run": self.batch.per_run, "block": self.batch.per_block}.get(level, 1)
        return self._owners[level]

    def spread(self, values: Array) -> Array:
        return values if len(values) == len(self.ids) else np.broadcast_to(values, self.ids.shape)

    def first(self, mask: Array) -> int:
        """The lowest of the threads for which `mask` holds."""
        return int(self.ids[self.spread(mask)].min())

    def lanes(self, chosen: Array | None = None) -> Array:
        """For each warp of the batch, a mask of this group's lanes."""
        present = np.zeros(self.batch.size, bool)
        present[self.ids] = True if chosen is None else chosen
        return np.packbits(present, bitorder="little").view(np.uint32)

    def select(self, mask: Array, keep: Iterable[int]) -> Group:
        chosen, old = np.flatnonzero(mask), self.registers
        registers = {key: old[key] if len(old[key]) == 1 else old[key][chosen] for key in keep if key in old}
        group = Group(self.batch, self.ids[chosen], registers, is_shadow=self.is_shadow)
        for key, shadow in self.shadows.items():
            if key in registers:
                group.set_shadow(key, shadow if len(shadow) == 1 else shadow[chosen])
        return group

    def set_shadow(self, key: int, shadow: Array) -> None:
        """A register whose shadow is the same as itself needs none."""
        if (shadow != self.registers[key]).any():
            self.shadows[key] = shadow
        else:
            self.shadows.pop(key, None)

    def merge(self, other: Group, keep: Iterable[int]) -> Group:
        def joined(a: Array, b: Array) -> Array:
            is_same = len(a) == len(b) == 1 and a[0] == b[0]
            return a if is_same else np.concatenate([self.spread(a), other.spread(b)])

        registers = {key: joined(self.registers[key], other.registers[key]) for key in keep}
        group = Group(self.batch, np.concatenate([self.ids, other.ids]), registers)
        for key in (self.shadows.keys() | other.shadows.keys()) & registers.keys():
            group.shadows[key] = joined(*(each.shadows.get(key, each.registers[key]) for each in (self, other)))
        return group
