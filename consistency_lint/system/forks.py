"""Shares work among forked processes. They start in a millisecond, where a pool takes longer than most runs."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NoReturn, TypeVar

Item = TypeVar("Item")
Part = TypeVar("Part")

_LEAST_SHARE = 100
_MOST_WORKERS = 8
_TICKETS = 256


def in_parts(work: Callable[[Iterable[Item]], Part], items: Sequence[Item]) -> list[Part]:
    """`work` of each worker's share of `items`. What it changes besides its result may be lost."""
    if not items:
        return []
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    workers = min(cores, _MOST_WORKERS, len(items) // _LEAST_SHARE)
    if workers < 2:
        return [work(items)]
    import pickle

    # A few files take most of the time, so workers draw small batches from a pipe of tickets.
    tickets, dispenser = os.pipe()
    os.write(dispenser, bytes(range(_TICKETS)))
    os.close(dispenser)

    def share() -> Iterator[Item]:
        while ticket := os.read(tickets, 1):
            yield from items[ticket[0] :: _TICKETS]

    def serve(reader: int, writer: int) -> NoReturn:
        try:
            os.close(reader)  # or else, were the parent killed, the write would wait for ever
            with open(writer, "wb") as pipe:
                pickle.dump(work(share()), pipe, pickle.HIGHEST_PROTOCOL)
        finally:
            os._exit(0)

    children = []
    try:
        for _ in range(workers - 1):
            reader, writer = os.pipe()
            children.append((os.fork() or serve(reader, writer), os.fdopen(reader, "rb")))
            os.close(writer)
        return [work(share()), *(pickle.load(pipe) for _, pipe in children)]
    except (EOFError, pickle.UnpicklingError):  # a child died; here, whatever killed it can be seen
        return [work(items)]
    finally:
        os.close(tickets)
        for pid, pipe in children:
            pipe.close()
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
