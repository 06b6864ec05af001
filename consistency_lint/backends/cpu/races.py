"""Finds races on shared memory, by remembering who last wrote and read each cell, and when.

Two accesses race if they are by different threads, one changes the cell, and no barrier stands between them. Within a
warp, any instruction that makes its lanes meet will do, and so will `volatile`. None of this depends on the order in
which the interpreter happens to run the threads.
"""

from typing import NamedTuple

import numpy as np

from consistency_lint.backends.cpu.threads import WARP, Batch, Fault, Threads
from consistency_lint.backends.interface import Array

# Blocks run the same code on other data, so a few show what all would.
_WATCHED_BLOCKS = 16
_AGREEING = -1  # in place of a writer: several threads have written the same value
_NOT_COPYING = -1


class Accesses:
    """For each cell, one access."""

    def __init__(self, cells: int) -> None:
        self.threads = np.zeros(cells, np.int32)
        self.times = np.zeros(cells, np.int32)
        self.steps = np.zeros(cells, np.int32)

    def record(self, cells: Array, threads: Array | int, time: int, step: int) -> None:
        self.threads[cells], self.times[cells], self.steps[cells] = threads, time, step


class Touch(NamedTuple):
    """The cells that the watched threads of a group access, and which thread accesses each."""

    cells: Array
    threads: Array
    is_volatile: bool


class Races:
    def __init__(self, batch: Batch, block_bytes: int, cell_bytes: int) -> None:
        """`cell_bytes` is the size of the kernel's smallest access."""
        self._batch, self._block_bytes, self._cell_bytes = batch, block_bytes, cell_bytes
        self._threads = min(batch.per_run, _WATCHED_BLOCKS * batch.per_block)
        cells = self._threads // batch.per_block * block_bytes // cell_bytes
        self._now = 0
        # For each thread, when its block and its warp last met.
        self._block_met, self._warp_met = (np.zeros(self._threads, np.int32) for _ in range(2))
        self._writes = Accesses(cells)
        # Of all who have read a cell since the last barrier, two are kept, so that one is not the writer.
        self._first_reads, self._last_reads = Accesses(cells), Accesses(cells)
        self._atomic_times = np.zeros(cells, np.int32)
        self._copy_groups = np.full(cells, _NOT_COPYING, np.int32)
        self._committed = np.zeros(self._threads, np.int32)

    def touch(self, group: Threads, offsets: Array, size: int, *, is_volatile: bool) -> tuple[Touch, Array] | None:
        """`offsets` are bytes into all the blocks' shared memory. Also gives each cell's position in the group."""
        chosen = np.flatnonzero(group.ids < self._threads)
        if not len(chosen):
            return None
        each = size // self._cell_bytes
        cells = (group.spread(offsets)[chosen, None] // self._cell_bytes + np.arange(each)).ravel()
        self._now += 1
        return Touch(cells, np.repeat(group.ids[chosen], each), is_volatile), chosen

    def read(self, touch: Touch) -> None:
        cells, threads, _ = touch
        if (is_copying := self._copy_groups[cells] != _NOT_COPYING).any():
            at = int(is_copying.argmax())
            message = f"reads {self._place(cells[at])} before the wait for the `cp.async` that fills it"
            raise Fault(message, int(threads[at])).caused_by(int(self._writes.steps[cells[at]]))
        self._require_ordered(touch, self._writes, "reads", "writes")
        is_first = self._first_reads.times[cells] <= self._block_met[threads]
        # Where several threads have one cell, the last in the list is the one that is kept.
        self._first_reads.record(cells[is_first][::-1], threads[is_first][::-1], self._now, self._batch.at)
        self._last_reads.record(cells, threads, self._now, self._batch.at)

    def write(self, touch: Touch, old: Array, new: Array, stored: Array) -> None:
        """The bytes of each cell: as they were, as this thread writes them, and as they are afterwards."""
        cells, threads, _ = touch
        if (is_lost := (new != stored).any(axis=1)).any():
            at = int(is_lost.argmax())
            other = threads[(cells == cells[at]) & ~is_lost][0]
            raise self._race(cells[at], threads[at], "writes", f"{self._name(other)} writes another value there")
        changes = (old != new).any(axis=1)
        self._change(Touch(cells[changes], threads[changes], touch.is_volatile))
        self._writes.record(cells[changes], threads[changes], self._now, self._batch.at)
        is_recent = self._writes.times[cells] > self._block_met[threads]
        self._writes.threads[cells[is_recent & (self._writes.threads[cells] != threads)]] = _AGREEING

    def update(self, touch: Touch) -> None:
        """An atomic, which races with nothing but plain accesses. A `cas` counts as volatile."""
        if touch.is_volatile:
            return  # its loop reads, on purpose, what other threads are changing
        is_plain = self._atomic_times[touch.cells] != self._writes.times[touch.cells]
        is_plain |= self._atomic_times[touch.cells] == 0
        self._change(Touch(touch.cells[is_plain], touch.threads[is_plain], touch.is_volatile))
        self._writes.record(touch.cells, touch.threads, self._now, self._batch.at)
        self._atomic_times[touch.cells] = self._now

    def start_copy(self, touch: Touch) -> None:
        self._writes.record(touch.cells, touch.threads, self._now, self._batch.at)
        self._copy_groups[touch.cells] = self._committed[touch.threads]

    def commit_copies(self, group: Threads) -> None:
        self._committed[group.ids[group.ids < self._threads]] += 1

    def wait_for_copies(self, group: Threads, may_be_pending: int) -> None:
        """Others may read the cells only after the next barrier, so the write counts as happening now."""
        done = np.full(self._threads, _NOT_COPYING, np.int32)
        waiting = group.ids[group.ids < self._threads]
        done[waiting] = self._committed[waiting] - may_be_pending
        cells = np.flatnonzero(self._copy_groups != _NOT_COPYING)
        cells = cells[self._copy_groups[cells] < done[self._writes.threads[cells]]]
        self._now += 1
        self._copy_groups[cells], self._writes.times[cells] = _NOT_COPYING, self._now

    def meet_in_blocks(self, has_met: Array) -> None:
        """`has_met` has one entry for each block of the batch."""
        threads = np.repeat(has_met[: self._threads // self._batch.per_block], self._batch.per_block)
        self._block_met[threads] = self._now

    def meet_in_warps(self, group: Threads) -> None:
        self._warp_met[group.ids[group.ids < self._threads]] = self._now

    def _change(self, touch: Touch) -> None:
        self._require_ordered(touch, self._writes, "writes", "writes")
        self._require_ordered(touch, self._first_reads, "writes", "reads")
        self._require_ordered(touch, self._last_reads, "writes", "reads")

    def _require_ordered(self, touch: Touch, earlier: Accesses, verb: str, their_verb: str) -> None:
        cells, threads, is_volatile = touch
        others, times = earlier.threads[cells], earlier.times[cells]
        races = (times > self._block_met[threads]) & (others != threads) & (others != _AGREEING)
        if not races.any():
            return
        is_same_warp = others // WARP == threads // WARP
        races &= ~(is_same_warp & (is_volatile | (times <= self._warp_met[threads])))
        if races.any():
            at = int(races.argmax())
            what = f"{self._name(others[at])} {their_verb} it with no barrier between"
            raise self._race(cells[at], threads[at], verb, what).caused_by(int(earlier.steps[cells[at]]))

    def _name(self, thread: int) -> str:
        return self._batch.describe_in_block(int(thread))

    def _place(self, cell: int) -> str:
        return f"offset {cell * self._cell_bytes % self._block_bytes} of shared memory"

    def _race(self, cell: int, thread: int, verb: str, what: str) -> Fault:
        return Fault(f"{verb} {self._place(cell)} in a race: {what}", int(thread))
