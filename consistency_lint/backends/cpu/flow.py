"""Orders steps so that lanes which diverged meet again as soon as they can, however a compiler laid the code out.

The machine always runs the group that is furthest behind. That brings lanes together only if every branch goes forward,
but for one at the end of each loop, and if nothing but the loop stands between that branch and its target.
"""

import math
from collections import defaultdict
from itertools import pairwise, zip_longest
from typing import NamedTuple

from consistency_lint.backends.cpu.steps import Step, successors

Graph = dict[int, list[int]]  # between basic blocks, each known by its first step


class Stop(NamedTuple):
    """A basic block; or the end of the loop that starts with that block, where lanes gather for the next round."""

    block: int
    is_loop_end: bool = False


def in_flow_order(steps: list[Step]) -> list[Step]:
    """The same program. Branches are added, and given other targets; the last step stays last."""
    ends = _basic_blocks(steps)
    graph = {start: successors(steps, end - 1) for start, end in ends.items()}
    ranks = _ranks(graph)
    stops = _stops(graph, ranks)
    gathering = {stop.block for stop in stops if stop.is_loop_end}

    def stop_after(block: int, target: int) -> Stop:
        return Stop(target, is_loop_end=target in gathering and block in ranks and ranks[target] <= ranks[block])

    result: list[Step] = []
    starts: dict[Stop, int] = {}
    jumps: list[tuple[Step, Stop]] = []
    for stop, following in zip_longest(stops, stops[1:]):
        starts[stop] = len(result)
        if stop.is_loop_end:
            onward = Stop(stop.block)
        else:
            result += steps[stop.block : (end := ends[stop.block])]
            if (last := result[-1]).kind == "branch":
                jumps.append((last, stop_after(stop.block, last.target)))
            if last.kind in ("branch", "exit") and not last.guard:
                continue
            onward = stop_after(stop.block, end)
        if onward != following:
            result.append(Step(result[-1].instruction, "branch"))
            jumps.append((result[-1], onward))
    for step, target in jumps:
        step.target = starts[target]
    return result


def _basic_blocks(steps: list[Step]) -> dict[int, int]:
    """Where each starts, and where it ends."""
    starts = {0, len(steps) - 1, len(steps)}
    for at, step in enumerate(steps):
        if step.kind in ("branch", "exit"):
            starts.update((at + 1, *successors(steps, at)))
    return dict(pairwise(sorted(starts)))


def _ranks(graph: Graph) -> dict[int, int]:
    """Of the blocks that can be reached, in reverse postorder: only a loop has an edge to a rank that is no higher."""
    finished, seen, path = [], {0}, [0]
    while path:
        if unseen := [each for each in graph[path[-1]] if each not in seen]:
            path.append(max(unseen))
            seen.add(path[-1])
        else:
            finished.append(path.pop())
    return {block: rank for rank, block in enumerate(reversed(finished))}


def _loops(graph: Graph, ranks: dict[int, int]) -> dict[int, set[int]]:
    """The blocks of each, by its first; outer loops come before those within them."""
    sources: Graph = defaultdict(list)
    for block in ranks:
        for target in graph[block]:
            sources[target].append(block)
    loops = {}
    for first, rank in ranks.items():
        if pending := [each for each in sources[first] if ranks[each] >= rank]:
            loops[first] = body = {first}
            while pending:
                if (block := pending.pop()) not in body and ranks[block] > rank:
                    body.add(block)
                    pending += sources[block]
    return loops


def _stops(graph: Graph, ranks: dict[int, int]) -> list[Stop]:
    loops = _loops(graph, ranks)
    around: dict[int, list[float]] = {block: [] for block in ranks}  # the ranks of the loops that hold each
    for first, body in loops.items():
        for block in body:
            around[block].append(ranks[first])
    places = {Stop(block): [*around[block], rank] for block, rank in ranks.items()}
    places |= {Stop(first, is_loop_end=True): [*around[first], math.inf] for first in loops}
    *others, last = map(Stop, graph)
    places.pop(last, None)
    stops: list[Stop] = []
    for stop in sorted(places, key=places.__getitem__):
        # A loop whose only way back is from its last block ends with that.
        going_back = [Stop(each) for each in loops[stop.block] if stop.block in graph[each]] if stop.is_loop_end else []
        if not going_back or going_back != stops[-1:]:
            stops.append(stop)
    return [*stops, *(each for each in others if each not in places), last]
