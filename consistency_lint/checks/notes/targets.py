"""Finds the files that a comment speaks of: by their names, or by a symbol that they define."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from consistency_lint.errors import Unreadable
from consistency_lint.mirrors.likeness import nearness_of
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.gates.notes import may_define
from consistency_lint.syntax.languages import MARKDOWN, language_of
from consistency_lint.syntax.notes import Note
from consistency_lint.system.cache import Cache, Job
from consistency_lint.workspace import Workspace

MOST_RIVALS = 4  # files that one name may mean; with more, it is not found


class Target(NamedTuple):
    """What one name in a comment may mean. Paths are absolute."""

    paths: tuple[str, ...]
    is_named: bool  # as a file, and not only found by a symbol


def targets_of(workspace: Workspace, notes: Sequence[Note]) -> list[list[Target]]:
    """For each note."""
    paths = [each.project.files.path(name) for each in workspace.members for name in each.wanted]
    paths = [path for path in paths if language_of(path) is not MARKDOWN]
    by_name: dict[str, list[str]] = {}
    for path in paths:
        name = os.path.basename(path)
        for key in (name, os.path.splitext(name)[0]):
            by_name.setdefault(key, []).append(path)
    named = [[target for name in note.wording.files if (target := _named(note, name, by_name))] for note in notes]
    defining = _defining(workspace, paths, sorted({note.sought for note in notes} - {""}))
    return [
        own if note.wording.files else [_by_symbol(note, defining.get(note.sought, []), by_name)]
        for note, own in zip(notes, named, strict=True)
    ]


def _named(note: Note, name: str, by_name: dict[str, list[str]]) -> Target | None:
    own = note.identity.path
    beside, last = os.path.normpath(os.path.join(os.path.dirname(own), name)), os.path.basename(name)
    keys = [key for key in by_name if fnmatchcase(key, last)] if "*" in last else [last]
    paths = [path for key in keys for path in by_name.get(key, ()) if path != own]
    ending = "*/" + name.lstrip("./")
    found = (beside,) if beside in paths else _nearest(own, [path for path in paths if fnmatchcase(path, ending)])
    return Target(found, is_named=True) if found else None


def _by_symbol(note: Note, defining: Sequence[str], by_name: dict[str, list[str]]) -> Target:
    """A symbol that nothing defines may be a file without its suffix. Failing that, its own file is meant."""
    own = note.identity.path
    holders, namesakes = ([path for path in each if path != own] for each in (defining, by_name.get(note.sought, ())))
    if not holders and (files := _nearest(own, namesakes)):
        return Target(files, is_named=True)
    return Target((*(holders if len(holders) <= MOST_RIVALS else _nearest(own, holders)),) or (own,), is_named=False)


def _nearest(own: str, paths: Sequence[str]) -> tuple[str, ...]:
    nearness = {path: nearness_of(own, path).folders for path in paths}
    best = max(nearness.values(), default=0)
    rivals = tuple(path for path in nearness if nearness[path] == best)
    return rivals if len(rivals) <= MOST_RIVALS else ()


def _defining(workspace: Workspace, paths: Sequence[str], symbols: Sequence[str]) -> dict[str, list[str]]:
    """Every file is searched once for them all, and again only when it changes."""
    found: dict[str, list[str]] = {symbol: [] for symbol in symbols}
    if symbols:
        files, wanted = workspace.top.files, " ".join(symbols)
        jobs = [Job((path, wanted), partial(_defined_in, files, path, symbols)) for path in paths]
        results = Cache(workspace.top.store, ("symbols", files.root), files.inputs).results(jobs)
        for path, defined in zip(paths, results, strict=True):
            for symbol in defined:
                found[symbol].append(path)
    return found


def _defined_in(files: Files, path: str, symbols: Sequence[str]) -> list[str]:
    try:
        data = files.read(path)
    except Unreadable:
        return []  # the survey has said so
    present = (symbol for symbol in symbols if symbol.partition("*")[0].encode() in data)  # so most are not decoded
    return [symbol for symbol in present if may_define(data.decode("utf-8", "replace"), symbol)]
