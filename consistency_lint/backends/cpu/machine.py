"""Runs a batch: always the group that is furthest behind, so that threads that diverged meet again."""

import numpy as np

from consistency_lint.backends.cpu.decode import Step
from consistency_lint.backends.cpu.movement import lane_bits
from consistency_lint.backends.cpu.operands import Unsupported
from consistency_lint.backends.cpu.threads import WARP, Batch, Fault, Group
from consistency_lint.backends.interface import Array

Place = tuple[int, int]  # the turn of the group's warps, and its step


class Machine:
    def __init__(self, steps: list[Step], batch: Batch, schedule: int) -> None:
        self.steps, self.batch = steps, batch
        self.at = 0  # the step being run
        self.executed = 0
        self._ready: dict[Place, Group] = {}
        self._waiting: dict[Place, Group] = {}
        everyone = Group(batch, batch.threads()[:: -1 if schedule % 2 else 1], {})
        self._alive, self._running = lane_bits(everyone), len(everyone.ids)
        # Under a schedule, every other warp runs ahead until a barrier stops it, which exposes a missing one.
        late = (everyone.ids % batch.per_block // WARP + schedule) % 2 * bool(schedule)
        for turn in (0, 1):
            self._put(self._ready, (turn, 0), everyone.select(late == turn, ()))

    def run(self, most: int) -> int | None:
        """Run to the end, or until `most` steps in all. Returns a thread that is still running, if any is."""
        with np.errstate(all="ignore"):
            while self._ready or self._release():
                place = min(self._ready)
                if self.executed > most:
                    self.at = place[1]
                    return int(self._ready[place].ids.min())
                self._advance(place, self._ready.pop(place))
        return None

    def _put(self, where: dict[Place, Group], place: Place, group: Group) -> None:
        if len(group.ids):
            where[place] = where[place].merge(group, self.steps[place[1]].live) if place in where else group

    def _advance(self, place: Place, group: Group) -> None:
        """Run straight on, until control flow or another group is met."""
        turn, at = place
        stop = min((other for their_turn, other in self._ready if their_turn == turn), default=len(self.steps))
        while at < stop and (step := self.steps[at]).kind == "plain":
            self.at = at
            self._execute(step, group)
            at += 1
        self.executed += at - place[1] + 1
        if at == stop:
            self._put(self._ready, (turn, at), group)
            return
        self.at, step = at, self.steps[at]
        taken, passed = self._split(group, step.guard(group), step) if step.guard else (group, None)
        if passed:
            self._put(self._ready, (turn, at + 1), passed)
        if not taken:
            return
        if step.kind == "branch":
            self._put(self._ready, (turn, step.target), taken)
        elif step.kind == "exit":
            self._running -= len(taken.ids)
            if self._running:
                self._alive &= ~lane_bits(taken)
        else:
            self._put(self._waiting, (turn, at), taken)
            if step.kind == "warp":
                self._meet_in_warps((turn, at))

    def _split(self, group: Group, mask: Array, step: Step) -> tuple[Group | None, Group | None]:
        chosen = np.count_nonzero(mask)
        if chosen in (0, len(mask)):
            return (group, None) if chosen else (None, group)
        keep = self.steps[step.target].live if step.kind == "branch" else step.live
        return group.select(mask, keep), group.select(~mask, step.live)

    def _execute(self, step: Step, group: Group) -> None:
        if step.action:
            mask = step.guard(group) if step.guard else None
            if mask is None or mask.all():
                step.action(group)
            elif mask.any():
                part = group.select(mask, step.reads)
                step.action(part)
                for key in step.writes:
                    values = part.registers[key]
                    merged = group.spread(group.registers.get(key, np.zeros(1, values.dtype))).copy()
                    merged[mask] = values
                    group.registers[key] = merged
        for key in step.dying:
            group.registers.pop(key, None)

    def _resume(self, place: Place, ready: Array) -> bool:
        step = self.steps[place[1]]
        going, staying = self._split(self._waiting.pop(place), ready, step)
        if staying:
            self._waiting[place] = staying
        if going:
            self.at = place[1]
            if step.action:
                step.action(going)
            self._put(self._ready, (place[0], place[1] + 1), going)
        return bool(going)

    def _meet_in_warps(self, place: Place) -> bool:
        group, members = self._waiting[place], self.steps[place[1]].members
        if len(group.ids) == self._running or not members:
            return self._resume(place, np.ones(1, bool))
        absent = self._alive & ~lane_bits(group)
        return self._resume(place, absent[group.ids // WARP] & members(group) == 0)

    def _release(self) -> bool:
        """With nothing left to run, let through whoever can pass. Threads that have exited are not waited for."""
        blocks = self.batch.size // self.batch.per_block
        alive = np.bitwise_count(self._alive).reshape(blocks, -1).sum(axis=1)
        barriers = [place for place in self._waiting if self.steps[place[1]].kind == "barrier"]
        arrived: dict[int, Array] = {}
        for place in barriers:
            number = self.steps[place[1]].target
            arrived[number] = arrived.get(number, 0) + np.bincount(
                self._waiting[place].owners("block"), minlength=blocks
            )
        moved = False
        for place in list(self._waiting):
            step = self.steps[place[1]]
            if place not in barriers:
                moved |= self._meet_in_warps(place)
                continue
            here = arrived[step.target]
            # A barrier with a count takes it in whole warps, and does wait for those that have exited.
            met = (here == alive) & (here + -here % WARP >= step.expected)
            met |= (here >= step.expected) & (step.expected > 0)
            moved |= self._resume(place, met[self._waiting[place].owners("block")])
        if self._waiting and not moved:
            raise self._deadlock()
        return moved

    def _deadlock(self) -> Exception:
        place = min(self._waiting, key=lambda each: self._waiting[each].ids.min())
        self.at = place[1]
        steps = [self.steps[at] for at in {at for _, at in self._waiting}]
        if len(steps) > 1 and all(step.kind == "warp" for step in steps):
            return Unsupported("lanes of one warp meet at different instructions")
        return Fault("waits here for threads that never arrive", int(self._waiting[place].ids.min()))
