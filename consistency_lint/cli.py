"""Arguments in, exit status out."""

import gc
import io
import os
import sys

from consistency_lint.system.cache import Cache, Result
from consistency_lint.system.inputs import Inputs

_SKIPPED = 77
_FAILURE_FORMATS = ("sarif", "github", "gitlab")


def main(argv: list[str] | None = None) -> int:
    try:
        result = _result(sys.argv[1:] if argv is None else argv)
        for stream, text in ((sys.stdout, result.output), (sys.stderr, result.errors)):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
            try:
                stream.write(text)
                stream.flush()
            except BrokenPipeError:  # the reader has seen enough; the status still holds
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    except KeyboardInterrupt as interrupt:
        sys.stderr.writelines(f"interrupted; {note}\n" for note in getattr(interrupt, "__notes__", ()))
        return 130
    if argv is None:
        gc.freeze()  # the process is about to end, so a last collection would be wasted
    return result.status


def _result(argv: list[str]) -> Result:
    forced, terminal = (bool(os.environ.get("FORCE_COLOR")), sys.stdout.isatty() and os.environ.get("TERM") != "dumb")
    colour = not os.environ.get("NO_COLOR") and (forced or terminal)
    cache = Cache(argv, colour)
    # Only cacheable runs are ever stored, so the arguments need no parsing here.
    return cache.replay() or _run(argv, colour, cache)


def _run(argv: list[str], colour: bool, cache: Cache) -> Result:
    from importlib import import_module

    from consistency_lint.commands.arguments import parse
    from consistency_lint.errors import CannotRun, Unreadable
    from consistency_lint.findings import Report
    from consistency_lint.report.formats import render
    from consistency_lint.report.safe import plain

    gc.set_threshold(500_000)  # a run makes many objects and few cycles
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small, and the cores go to kernels
    options, inputs = parse(argv), Inputs()
    options.colour = colour
    try:
        result: Result = import_module(f"consistency_lint.commands.{options.module}").run(options, inputs)
    except (CannotRun, Unreadable, OSError, MemoryError) as error:
        status = error.status if isinstance(error, CannotRun) else 2
        lines = (str(error) or "out of memory").split("\n") + getattr(error, "__notes__", [])
        errors = "".join(f"{'skipped' if status == _SKIPPED else 'error'}: {plain(line)}\n" for line in lines)
        # A CI service that is given an empty file cannot tell a failed run from a clean one.
        is_for_ci = getattr(options, "output_format", "") in _FAILURE_FORMATS and status != _SKIPPED
        return Result(status, render(Report(), options.output_format, False, lines) if is_for_ci else "", errors)
    if options.cache:
        cache.store(result, inputs)
    return result
