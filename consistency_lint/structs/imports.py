"""The files that a file takes names from, as paths that may or may not exist."""

import os
import re
from collections.abc import Iterator

from consistency_lint.structs.excerpts import arguments, blanked

_INCLUDE = re.compile(r'#[ \t]*+(?:include|import)[ \t]*+(?:"([^"\n]++)"|<([^>\n]+?\.(?:h|hpp|cuh|glsl))>)')
_USE = re.compile(r"use\s++([\w:{][^;]{0,4000}+);")
_INCLUDE_FOLDERS = ("", "include")


def includes(text: str) -> list[str]:
    return [quoted or angled for quoted, angled in _INCLUDE.findall(text)]


def include_paths(name: str, including: str, root: str) -> Iterator[str]:
    """The build's include path is not known, so these are beside the including file and in the folders above it."""
    for folder in _folders_above(including, root):
        yield from (os.path.normpath(os.path.join(folder, below, name)) for below in _INCLUDE_FOLDERS)


def _folders_above(path: str, root: str) -> Iterator[str]:
    while (folder := os.path.dirname(path)) != path and len(folder) >= len(root):
        yield folder
        path = folder


def rust_uses(text: str) -> dict[str, list[str]]:
    """The paths that each name is imported from. The modules whose every name is imported are under `*`."""
    found: dict[str, list[str]] = {}
    for use in _USE.finditer(text):
        if text[max(0, use.start() - 1) : use.start()].strip() in ("", ";", "}"):
            for name, path in _leaves("", blanked(use[1])):
                found.setdefault(name, []).append(path)
    return found


def _leaves(prefix: str, tree: str) -> Iterator[tuple[str, str]]:
    stem, brace, rest = tree.partition("{")
    if brace:
        for branch in arguments(rest.rpartition("}")[0]):
            yield from _leaves(prefix + stem.strip(), branch)
    elif words := tree.split():
        path = (prefix + words[0]).removesuffix("::self").removeprefix("::")
        yield words[-1] if len(words) > 1 else path.rpartition("::")[2], path.removesuffix("::*")


def rust_module_paths(module: str, using: str, root: str) -> list[str]:
    """The files that could hold a module such as `crate::gpu` or `super`."""
    is_folder = os.path.basename(using) in ("mod.rs", "lib.rs", "main.rs")
    place = os.path.dirname(using) if is_folder else using.removesuffix(".rs")
    for part in module.split("::"):
        if part == "crate":
            folders = _folders_above(using, root)
            place = next((each for each in folders if os.path.basename(each) == "src"), os.path.dirname(using))
        elif part == "super":
            place = os.path.dirname(place)
        elif part != "self":
            place = os.path.join(place, part)
    return [f"{place}.rs", *(os.path.join(place, name) for name in ("mod.rs", "lib.rs", "main.rs"))]
