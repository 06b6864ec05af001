"""Absolute paths: how one is shown, and where it lies."""

import os


def shown(path: str) -> str:
    below = path.removeprefix(os.path.join(os.getcwd(), ""))
    return (below if below != path else os.path.relpath(path)).replace(os.sep, "/") or "."


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))
