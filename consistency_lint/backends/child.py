"""A child process that answers requests until it fails, and that is never waited for without a deadline."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence

_LAST_WORDS = 300  # characters


class Ended(Exception):
    """The child hung, or died. The message continues a sentence about it."""


class Child:
    def __init__(self, argv: Sequence[str], folder: str | None = None) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  (it lives as long as the child)
        self._process = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors, cwd=folder, start_new_session=True
        )
        assert self._process.stdin and self._process.stdout
        self.requests, self.answers = self._process.stdin, self._process.stdout
        self.stop = weakref.finalize(self, _stop, self._process)

    @contextlib.contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """An `EOFError` or a broken pipe inside is raised as `Ended`."""
        is_late = threading.Event()

        def give_up() -> None:
            is_late.set()
            _kill(self._process)

        deadline = threading.Timer(seconds, give_up)
        deadline.start()
        try:
            yield
        except (EOFError, OSError):
            status = self._process.wait()
            if is_late.is_set():
                raise Ended(f"did not end within {seconds:g} s") from None
            how = f"the signal {signal.Signals(-status).name}" if status < 0 else f"exit status {status}"
            raise Ended(f"ended with {how}: {self._last_words()}".rstrip(": ")) from None
        finally:
            deadline.cancel()

    def _last_words(self) -> str:
        self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - 10 * _LAST_WORDS))
        lines = [line.strip() for line in self._errors.read().decode(errors="replace").splitlines()]
        # Rust follows a panic with advice about backtraces.
        telling = [line for line in lines if line and not line.startswith("note:")]
        return telling[-1][:_LAST_WORDS] if telling else ""


def _kill(process: subprocess.Popen[bytes]) -> None:
    """And all that it started, which may hold its pipes open."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()


def _stop(process: subprocess.Popen[bytes]) -> None:
    _kill(process)
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()
