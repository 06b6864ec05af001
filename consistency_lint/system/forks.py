"""Shares work among forked processes. They start in a millisecond, where a pool takes longer than most runs."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeVar

from consistency_lint.system.lifetime import end_fork

Item = TypeVar("Item")
Result = TypeVar("Result")

LEAST_SHARE = 200_000  # bytes of source that are worth a process
_MOST_WORKERS = 8
_TICKETS = 256


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], sizes: Sequence[int]) -> list[Result]:
    """`work` of each item, in order. What it changes besides its result may be lost."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    workers = min(cores, _MOST_WORKERS, len(items), sum(sizes) // LEAST_SHARE)
    if workers < 2:
        return [*map(work, items)]

    # Workers draw small batches from a pipe of tickets. The largest items go first, so that all end together.
    largest_first = sorted(range(len(items)), key=lambda at: -sizes[at])
    tickets, dispenser = os.pipe()
    os.write(dispenser, bytes(range(_TICKETS)))
    os.close(dispenser)

    def share() -> dict[int, Result]:
        done = {}
        while ticket := os.read(tickets, 1):
            done.update({at: work(items[at]) for at in largest_first[ticket[0] :: _TICKETS]})
        return done

    try:
        results = _merged(share, workers)
    finally:
        os.close(tickets)
    # The share of a child that died is done again here, where whatever killed it can be seen.
    return [results[at] if at in results else work(item) for at, item in enumerate(items)]


def _merged(share: Callable[[], dict[int, Result]], workers: int) -> dict[int, Result]:
    """Runs `share` in this process and in its children."""
    import pickle

    def serve(reader: int, writer: int) -> NoReturn:
        try:
            os.close(reader)  # or else, were the parent killed, the write would wait for ever
            with open(writer, "wb") as pipe:
                pickle.dump(share(), pipe, pickle.HIGHEST_PROTOCOL)
        finally:
            os._exit(0)

    children = []
    try:
        for _ in range(workers - 1):
            reader, writer = os.pipe()
            children.append((os.fork() or serve(reader, writer), os.fdopen(reader, "rb")))
            os.close(writer)
        results = share()
        for _, pipe in children:
            try:
                results.update(pickle.load(pipe))
            except (EOFError, pickle.UnpicklingError):
                continue
        return results
    finally:
        for pid, pipe in children:
            pipe.close()
            end_fork(pid)
            os.waitpid(pid, 0)
