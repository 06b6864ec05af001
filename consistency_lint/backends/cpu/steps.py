"""A decoded instruction, and what can be known of a list of them without running it."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from consistency_lint.backends.cpu.operands import Action, Reader, is_number
from consistency_lint.kernels.ptx.parser import Instruction

_OWN_SPACES = frozenset(("local", "param", "const"))
_SEEING_OTHERS = frozenset(("volatile", "relaxed", "acquire"))


class Loop(NamedTuple):
    first: int
    last: int  # the branch back
    tests_at_top: bool  # so that going back does not yet mean another round


@dataclass(slots=True)
class Step:
    instruction: Instruction
    # A `warp` step waits for the lanes in `members`, or takes those that are there if it has none.
    # At an `arrival`, a thread is counted but does not wait.
    kind: Literal["plain", "branch", "exit", "barrier", "arrival", "warp"] = "plain"
    action: Action | None = None
    guard: Reader | None = None
    target: int = 0  # of a branch; for a barrier, its number
    expected: int = 0  # the threads that a barrier waits for; 0 for the whole block
    is_aligned: bool = False  # a barrier that all of a warp must reach together
    vote: Reader | None = None  # of a barrier that reduces
    members: Reader | None = None
    reads: set[int] = field(default_factory=set)
    writes: set[int] = field(default_factory=set)
    guard_reads: set[int] = field(default_factory=set)
    address_reads: set[int] = field(default_factory=set)
    accesses_memory: bool = False
    live: frozenset[int] = frozenset()  # the registers whose values may still be needed before this step
    dying: tuple[int, ...] = ()  # those not needed after it
    is_past: frozenset[int] = frozenset()  # the aligned barriers that lead here, and that cannot be reached again

    @property
    def involves_others(self) -> bool:
        """Whether it waits for other threads, or touches memory that they can."""
        if self.kind != "plain":
            return self.kind not in ("branch", "exit")
        return self.accesses_memory and _OWN_SPACES.isdisjoint(self.instruction.opcode.split("."))

    @property
    def polls(self) -> bool:
        """Whether it is a read that sees what other threads have written meanwhile."""
        name, *modifiers = self.instruction.opcode.split(".")
        return name == "atom" or (name == "ld" and not _SEEING_OTHERS.isdisjoint(modifiers))

    def leaves(self, loop: Loop) -> bool:
        return self.kind == "exit" or (self.kind == "branch" and not loop.first <= self.target <= loop.last)


def successors(steps: list[Step], at: int) -> list[int]:
    step = steps[at]
    following = [at + 1] if step.kind not in ("branch", "exit") or step.guard else []
    return [*following, step.target] if step.kind == "branch" else following


def standing_for(steps: list[Step], at: int) -> Step:
    """The step whose line to show. For one that a compiler has moved, that is the first to use what it gives."""
    results = set(steps[at].writes if steps[at].instruction.is_moved else ())
    for step in steps[at + 1 :] if results else ():
        if step.reads & results:
            if not step.instruction.is_moved:
                return step
            results |= step.writes
    return steps[at]


def mark_live(steps: list[Step]) -> None:
    """Groups carry only live registers, which keeps a divergent branch cheap and a long kernel small."""

    def after(at: int) -> frozenset[int]:
        lives = [steps[each].live for each in successors(steps, at)]
        return lives[0] if len(lives) == 1 else frozenset().union(*lives)

    changed = True
    while changed:
        changed = False
        for at in reversed(range(len(steps))):
            step = steps[at]
            # A guarded write leaves the old value in the threads that skip it.
            live = (after(at) if step.guard else after(at) - step.writes) | step.reads
            changed |= live != step.live
            step.live = live
    for at, step in enumerate(steps):
        step.dying = tuple((step.reads | step.writes) - after(at))


def _goes_on(steps: list[Step], *, returns_by_flags: bool) -> list[bool]:
    """For each step, whether a thread that runs it is doing more than returning.

    Where control flow must nest, a compiler makes a return set a flag, which is tested at each level on the way out.
    """
    if not returns_by_flags:
        return [step.kind not in ("branch", "exit") or bool(step.guard) for step in steps]
    names = [step.instruction.opcode.partition(".")[0] for step in steps]
    not_flags = {
        key
        for step, name in zip(steps, names, strict=True)
        if name not in ("mov", "selp") or not is_number(step.instruction.operands[1])
        for key in step.writes
    }
    return [
        step.involves_others or (name == "setp" and not not_flags.isdisjoint(step.reads))
        for step, name in zip(steps, names, strict=True)
    ]


def mark_past_barriers(steps: list[Step], *, returns_by_flags: bool) -> None:
    """A lane that runs such a step while the rest of its warp waits has gone round the barrier. It may only return."""
    goes_on = _goes_on(steps, returns_by_flags=returns_by_flags)
    forward = [successors(steps, at) for at in range(len(steps))]
    backward: list[list[int]] = [[] for _ in steps]
    for at, targets in enumerate(forward):
        for each in targets:
            backward[each].append(at)
    for at in (at for at, step in enumerate(steps) if step.is_aligned):
        for each in _reachable(forward, at) - _reachable(backward, at):
            if goes_on[each]:
                steps[each].is_past |= {at}


def loops_in(steps: list[Step]) -> dict[int, Loop]:
    """By their last steps. A branch back from code that a compiler has moved out of line is no loop."""
    forward = [successors(steps, at) for at in range(len(steps))]
    loops = {}
    for at, step in enumerate(steps):
        if step.kind == "branch" and step.target <= at and at in _reachable(forward, step.target, step.target, at):
            loop = Loop(step.target, at, tests_at_top=False)
            is_tested = step.guard or (steps[at - 1].guard and steps[at - 1].leaves(loop))
            loops[at] = loop._replace(tests_at_top=not is_tested)
    return loops


def _reachable(edges: list[list[int]], start: int, lowest: int = 0, highest: float = math.inf) -> set[int]:
    seen, pending = {start}, [start]
    while pending:
        new = [each for each in edges[pending.pop()] if each not in seen and lowest <= each <= highest]
        seen.update(new)
        pending += new
    return seen
