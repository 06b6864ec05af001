"""The paths that a run's result depends on, each with its state from just before it was read."""

import os

Stamp = tuple[int, ...]


def stamp(path: str) -> Stamp:
    """Changes whenever the file does: ctime and inode cannot be put back as size and mtime can."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino, status.st_dev


class Inputs:
    def __init__(self) -> None:
        self.stamps: dict[str, Stamp] = {}
        self.present: dict[str, bool] = {}
        self.repeatable = True  # False once the result rests on more than these paths

    def note(self, path: str) -> None:
        if path not in self.stamps:
            self.stamps[path] = stamp(path)

    def exists(self, path: str) -> bool:
        return self.present.setdefault(path, os.path.exists(path))
