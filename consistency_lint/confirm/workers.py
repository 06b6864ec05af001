"""Uses every core: threads wait for compilers, and forked processes run the interpreter."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool

from consistency_lint.errors import CannotRun, NotAllowed
from consistency_lint.findings import Report
from consistency_lint.kernels.model import Build, Source, Toolchain

Task = Callable[[], Report]
Request = tuple[Source, Sequence[str]]  # and the entries that are wanted of it

_inherited: Sequence[Task] = ()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Builds:
    """Each source is compiled once, however many rules and combinations name it."""

    def __init__(self, requests: Sequence[Request], toolchain: Toolchain) -> None:
        sources = {source.identity: source for source, _ in requests}
        entries: dict[object, list[str]] = {identity: [] for identity in sources}
        for source, wanted in requests:
            entries[source.identity] += wanted

        def build(identity: object) -> Build | CannotRun | NotAllowed:
            try:
                return sources[identity].build(entries[identity], toolchain)
            except (CannotRun, NotAllowed) as error:
                return error

        with ThreadPoolExecutor(_cores()) as pool:
            self._builds = dict(zip(sources, pool.map(build, sources), strict=True))

    def of(self, source: Source) -> Build:
        """Raises what building it raised."""
        build = self._builds[source.identity]
        if isinstance(build, Exception):
            raise build
        return build


def _inherit(tasks: Sequence[Task]) -> None:
    global _inherited
    _inherited = tasks


def _run_inherited(number: int) -> Report:
    return _inherited[number]()


def as_they_finish(tasks: Sequence[Task], *, in_parallel: bool) -> Iterator[tuple[int, Report]]:
    """Each task's number and report. A fork inherits the compiled modules, which would be slow to send."""
    waiting = dict(enumerate(tasks))
    workers = min(_cores(), len(tasks))
    if in_parallel and workers > 1 and sys.platform == "linux":
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _inherit, (tasks,))
        try:
            numbers = {pool.submit(_run_inherited, number): number for number in waiting}
            for future in as_completed(numbers):
                yield numbers[future], future.result()
                del waiting[numbers[future]]
        except BrokenProcessPool:
            pass  # a worker was killed, probably for memory; one at a time needs less
        finally:
            pool.shutdown(cancel_futures=True)
    for number, task in waiting.items():
        yield number, task()
