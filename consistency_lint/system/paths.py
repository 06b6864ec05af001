"""Absolute paths: how one is shown, and where it lies."""

import os
from collections.abc import Iterator


def shown(path: str) -> str:
    below = path.removeprefix(os.path.join(os.getcwd(), ""))
    return (below if below != path else os.path.relpath(path)).replace(os.sep, "/") or "."


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def at_and_above(path: str) -> Iterator[str]:
    """The path, and then each folder that it is in, outwards."""
    name = path
    while name:
        yield path
        path, name = os.path.split(path)
