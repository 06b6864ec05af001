"""Says how far a run has come. It goes to standard error, so the report is the same in whatever order work ends."""

import sys
import time

from consistency_lint.findings import KernelResult
from consistency_lint.report.safe import plain
from consistency_lint.wording import count

_QUIET_SECONDS = 10  # in a log, between two lines about compiling
_CLEAR_LINE = "\r\x1b[K"


class Progress:
    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._last_said = time.monotonic()

    def compiling(self, done: int, total: int) -> None:
        if total < 2:
            return
        line = f"compiled {done} of {count(total, 'source')}" if done else f"compiling {count(total, 'source')}"
        if self._is_terminal:
            print(_CLEAR_LINE + (line if done < total else ""), end="", file=sys.stderr, flush=True)
        elif not done or time.monotonic() - self._last_said >= _QUIET_SECONDS:
            self._last_said = time.monotonic()
            print(line, file=sys.stderr, flush=True)

    def judged(self, result: KernelResult, number: int, total: int) -> None:
        if total > 1:
            what = f"{result.entry} ({result.quant})" if result.quant else result.entry
            line = f"[{number:>{len(str(total))}}/{total}] {result.status:7} {what}"
            print(plain(line), file=sys.stderr, flush=True)
