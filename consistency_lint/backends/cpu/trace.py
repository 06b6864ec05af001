"""What the runs of one kernel have covered: the steps that ran, and the loops that went round twice."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

import numpy as np

from consistency_lint.backends.cpu.decode import Decoder
from consistency_lint.backends.cpu.steps import Loop
from consistency_lint.backends.cpu.threads import Threads
from consistency_lint.backends.interface import Array
from consistency_lint.findings import Location


class Trace:
    def __init__(self, code: Decoder) -> None:
        self._code = code
        self.stretches: set[tuple[int, int]] = set()  # of steps that ran, each from its first to just past its last
        self.pending = dict(code.loops)  # those yet to go round twice
        self._came_back: dict[int, Array] = {}  # for a loop that tests at its top, the threads that have been round it

    def start_batch(self) -> None:
        self._came_back.clear()

    def go_back(self, at: int, group: Threads) -> None:
        """The group takes the branch at the end of a loop."""
        loop = self._code.loops[at]
        for inner in self._came_back:
            if loop.first <= inner < at:
                self._came_back[inner][group.ids] = False
        if at not in self.pending:
            return
        if loop.tests_at_top:
            came_back = self._came_back.setdefault(at, np.zeros(group.batch.size, bool))
            if not came_back[group.ids].any():
                came_back[group.ids] = True
                return
            del self._came_back[at]
        # A compiler makes several loops of one that it unrolls.
        self.pending = {each: other for each, other in self.pending.items() if not self._is_same(loop, other)}

    def _is_same(self, a: Loop, b: Loop) -> bool:
        line, other = (self._code.steps[each.last].instruction.origin_line for each in (a, b))
        return a.first == b.first or (line is not None and line == other)

    def may_go_further(self, parameters: Collection[int]) -> bool:
        """Whether the end of some short loop depends on a parameter at one of these places."""
        steps = self._code.steps
        return any(
            not self._sources[key].isdisjoint(parameters)
            for loop in self._short()
            for at in range(loop.first, loop.last + 1)
            if at == loop.last or steps[at].leaves(loop)
            for key in steps[at].guard_reads
        )

    @cached_property
    def _sources(self) -> dict[int, set[int]]:
        """For each register, the parameters that its values may come from."""
        sources: dict[int, set[int]] = defaultdict(set)
        has_grown = True
        while has_grown:
            has_grown = False
            for at, step in enumerate(self._code.steps):
                read = self._code.parameters_read.get(at, set()).union(*(sources[key] for key in step.reads))
                for key in step.writes:
                    has_grown |= not read <= sources[key]
                    sources[key] |= read
        return sources

    def unreached(self) -> list[Location]:
        """The lines of the user's source that gave instructions, none of which ran."""
        ran = self._ran()
        return self._lines(set(range(len(self._code.steps) - 1)) - ran, without=ran)  # the last step is our own

    def short_loops(self) -> list[Location]:
        return self._lines([loop.last for loop in self._short()])

    def _short(self) -> list[Loop]:
        """Those pending loops that ran at all, if only as the rounds that a compiler has written out."""
        steps, ran = self._code.steps, self._ran()
        lines = {steps[at].instruction.origin_line for at in ran} - {None}
        pending = self.pending.values()
        return [loop for loop in pending if loop.first in ran or steps[loop.last].instruction.origin_line in lines]

    def _ran(self) -> set[int]:
        return {at for stretch in self.stretches for at in range(*stretch)}

    def _lines(self, steps: Collection[int], without: Collection[int] = ()) -> list[Location]:
        program, all_steps = self._code.program, self._code.steps
        if program.module.origin:  # many instructions come from each line, and locating one is dear
            known = {None, *(all_steps[at].instruction.origin_line for at in without)}
            firsts = {all_steps[at].instruction.origin_line: at for at in steps}
            return sorted(program.locate(all_steps[at].instruction) for line, at in firsts.items() if line not in known)
        places = {(place := program.locate(all_steps[at].instruction))[:2]: place for at in steps}
        for at in without if places else ():
            places.pop(program.locate(all_steps[at].instruction)[:2], None)
        return sorted(places.values())
