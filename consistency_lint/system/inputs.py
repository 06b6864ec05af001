"""The paths that a run's result depends on, each with its state from just before it was read."""

import os
import sys
import time

Stamp = tuple[int, ...]

# How long, in nanoseconds, a file system's clock may stand still. A coarse one gives only round times.
_FINE_TICK = 50_000_000
_COARSE_TICK = 2_500_000_000
_ROUND_TIME = 10_000_000
_SETTINGS = ("PATH", "CUDA_HOME", "CUDA_PATH", "CONSISTENCY_LINT_PTXAS", "PYTHONPATH")
_STANDARD = sys.stdlib_module_names


def stamp(path: str) -> Stamp:
    """Changes whenever the file does: ctime and inode cannot be put back as size and mtime can."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino, status.st_dev


def settings() -> list[str | None]:
    """The environment, as far as it bears on a result."""
    return [os.environ.get(name) for name in _SETTINGS]


class Inputs:
    def __init__(self) -> None:
        self.stamps: dict[str, Stamp] = {}
        self.present: dict[str, bool] = {}
        self.ignored: dict[str, list[str] | str] = {}  # what git said of each folder
        self.repeatable = True  # False once the result rests on more than these paths
        self._recorded: list[str] = []
        self._started = time.time_ns()

    def note(self, path: str) -> Stamp:
        if path not in self.stamps:
            self.stamps[path] = stamp(path)
        self._recorded.append(path)
        return self.stamps[path]

    def exists(self, path: str) -> bool:
        return self.present.setdefault(path, os.path.exists(path))

    def noted_since(self, mark: int) -> list[str]:
        return self._recorded[mark:]

    @property
    def mark(self) -> int:
        return len(self._recorded)

    def still_hold(self, stamps: dict[str, Stamp], present: dict[str, bool]) -> bool:
        """Whether what an earlier run noted is true today. If so, this run rests on it too."""
        is_unchanged = all(self.note(path) == old for path, old in stamps.items())
        return is_unchanged and all(self.exists(path) == old for path, old in present.items())

    def checkout_of(self, folder: str) -> str | None:
        """The nearest folder, at or above this one, that is the top of a repository, a worktree or a submodule."""
        while not self.exists(os.path.join(folder, ".git")):
            folder, name = os.path.split(folder)
            if not name:
                return None
        return folder

    def note_program(self) -> list[str]:
        """Notes and returns the files of this program, and of the libraries that it has used so far."""
        modules = [each for name, each in list(sys.modules.items()) if name.partition(".")[0] not in _STANDARD]
        paths = [str(module.__file__) for module in modules if getattr(module, "__file__", None)]
        for path in paths:
            self.note(path)
        return paths

    def is_settled(self, stamp: Stamp) -> bool:
        """A second edit within the same tick of the file system's clock would leave a fresh stamp as it is."""
        if not stamp:
            return True
        changed = stamp[0]
        return changed <= self._started - (_FINE_TICK if changed % _ROUND_TIME else _COARSE_TICK)
