"""Replays the last `check` when nothing that it read has changed.

This runs before anything heavy is imported, so it uses only modules that are built into Python.
"""

import marshal
import os
import sys
import time
import zlib

from consistency_lint import __version__
from consistency_lint.inputs import Inputs, stamp

_SETTINGS = ("PATH", "CUDA_HOME", "CUDA_PATH", "CONSISTENCY_LINT_PTXAS", "PYTHONPATH")
_MOST_ENTRIES = 64


class Result:
    def __init__(self, status: int, output: str, errors: str = "") -> None:
        self.status, self.output, self.errors = status, output, errors


class Cache:
    def __init__(self, argv: list[str], colour: bool) -> None:
        settings = [os.environ.get(name) for name in _SETTINGS]
        self._key = ascii((__version__, __file__, sys.executable, os.getcwd(), argv, colour, settings))
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        self._folder = os.path.realpath(os.path.join(home, "consistency-lint"))
        self._path = os.path.join(self._folder, f"{zlib.crc32(self._key.encode()):08x}")
        self._started = time.time_ns()
        # On Windows ctime is the creation time, so an edit can go unseen.
        self._usable = os.name == "posix" and not self._in_checkout([os.getcwd(), *argv[1:]])

    def _in_checkout(self, given: list[str]) -> bool:
        """A cache that came with the code could say anything."""
        roots = {os.path.realpath(path) for path in given}
        folder = self._folder
        while folder != os.path.dirname(folder):
            if folder in roots or any(
                os.path.lexists(f"{folder}/{name}") for name in (".git", "consistency-lint.toml")
            ):
                return True
            folder = os.path.dirname(folder)
        return False

    def replay(self) -> Result | None:
        if not self._usable:
            return None
        try:
            with open(self._path, "rb") as file:
                checksum, data = file.read(4), file.read()
        except OSError:
            return None
        if not data or checksum != zlib.crc32(data).to_bytes(4):
            return None
        try:
            key, stamps, present, result = marshal.loads(data)
        except (ValueError, EOFError, TypeError):
            return None
        if key != self._key or any(stamp(path) != old for path, old in stamps.items()):
            return None
        return Result(*result) if all(os.path.exists(path) == old for path, old in present.items()) else None

    def store(self, result: Result, inputs: Inputs) -> None:
        if not self._usable or not inputs.repeatable:
            return
        for name, module in list(sys.modules.items()):  # this program, and the libraries that it used
            if name.partition(".")[0] not in sys.stdlib_module_names and getattr(module, "__file__", None):
                inputs.note(str(module.__file__))
        # A second edit within the same tick of the file system's clock would leave a stamp as it is.
        for ctime, *_ in filter(None, inputs.stamps.values()):
            if ctime > self._started - (50_000_000 if ctime % 10_000_000 else 2_500_000_000):
                return
        data = marshal.dumps((self._key, inputs.stamps, inputs.present, (result.status, result.output, result.errors)))
        temporary = f"{self._path}.{os.getpid()}"
        try:
            os.makedirs(self._folder, 0o700, exist_ok=True)
            with open(temporary, "wb") as file:
                file.write(zlib.crc32(data).to_bytes(4) + data)
            os.replace(temporary, self._path)
            entries = sorted(os.scandir(self._folder), key=lambda entry: entry.stat().st_mtime)
            for entry in entries[:-_MOST_ENTRIES]:
                os.unlink(entry.path)
        except OSError:
            return  # a cache that cannot be written only costs time
