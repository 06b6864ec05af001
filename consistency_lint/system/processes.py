"""Running another program with a deadline."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from tempfile import TemporaryFile

from consistency_lint.system import lifetime
from consistency_lint.system.inputs import Inputs

LAST_WORDS = 300  # characters


def run(
    argv: Sequence[str], seconds: float, *, cwd: str | None = None, most: int = 2**31
) -> subprocess.CompletedProcess[bytes]:
    """Like `subprocess.run`, but it stops a program that prints over `most` bytes, and all that it started."""
    deadline = time.monotonic() + seconds
    with TemporaryFile() as output, TemporaryFile() as errors:
        child = lifetime.start(argv, cwd, subprocess.DEVNULL, output, errors)
        try:
            while child.poll() is None and max(output.tell(), errors.tell()) <= most:
                if time.monotonic() > deadline:
                    raise subprocess.TimeoutExpired(argv, seconds)
                time.sleep(0.002)
        finally:
            lifetime.finish(child, by_force=child.returncode is None)
        lifetime.require_running()
        texts = []
        for file in (output, errors):
            size = min(file.seek(0, os.SEEK_END), most + 1)
            file.seek(0)
            texts.append(file.read(size))
        return subprocess.CompletedProcess(argv, child.returncode, *texts)


def on_path(name: str, inputs: Inputs, more: Sequence[str] = ()) -> Iterator[str]:
    """Every copy of a program: on PATH, and then in `more` folders."""
    seen = set()
    for folder in (*os.get_exec_path(), *more):
        path = os.path.join(folder, f"{name}.exe" if os.name == "nt" else name)
        if not os.path.isabs(path):  # a relative folder on PATH would let the checkout supply the tool
            continue
        inputs.note(path)
        if os.path.isfile(path) and os.access(path, os.X_OK) and os.path.realpath(path) not in seen:
            seen.add(os.path.realpath(path))
            yield path


def usable_cores() -> int:
    """A container or `taskset` may allow fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def how_it_ended(status: int) -> str:
    if status >= 0:
        return f"exit status {status}"
    names = {each.value: each.name for each in signal.Signals}  # most real-time signals have none
    return f"the signal {names.get(-status, -status)}"


def last_line(errors: bytes) -> str:
    lines = [line.strip() for line in errors.decode(errors="replace").partition("stack backtrace:")[0].splitlines()]
    # Rust follows a panic with a backtrace, or with advice about one.
    telling = [line for line in lines if line and not line.startswith("note:")]
    return telling[-1][:LAST_WORDS] if telling else ""


def last_words(result: subprocess.CompletedProcess[bytes]) -> str:
    return f"{how_it_ended(result.returncode)}: {last_line(result.stderr)}".removesuffix(": ")
