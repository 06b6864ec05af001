"""One pass over a workspace's files: from the cache where they have not changed, and otherwise on every core."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from consistency_lint.checks.file_cache import FileCache, Packed, packed, unpacked
from consistency_lint.checks.reading import Surveyed, Unread, contents_of
from consistency_lint.errors import Unreadable
from consistency_lint.findings import Skipped
from consistency_lint.project import Project
from consistency_lint.syntax.files import Files
from consistency_lint.system.forks import in_parts
from consistency_lint.system.inputs import Stamp
from consistency_lint.tables.match.library import builtin_folder
from consistency_lint.workspace import Member, Workspace

if TYPE_CHECKING:
    from consistency_lint.config.model import Ignore
    from consistency_lint.facts.model import Group
    from consistency_lint.kernels.ptx.module import Module
    from consistency_lint.structs.model import Struct


class _Yield(NamedTuple):
    files: Files
    name: str
    packed: Packed


class _Share(NamedTuple):
    """What one worker made of its files."""

    packed: dict[str, Packed]  # by name
    unreadable: dict[str, str]
    stamps: dict[str, Stamp]  # of all that it has read
    basis: list[str]  # the files, other than the sources, on which its results rest


class Survey:
    """Each kind of thing is unpacked only if it is asked for."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.paths: set[str] = set()  # of the files surveyed
        self.named: set[str] = set()  # of those that rules have read
        self.unreadable: dict[str, str] = {}  # why, by path
        self.basis: dict[str, Stamp] = {}
        self._yields: list[_Yield] = []
        for member in workspace.members:
            self._add(member)
        self.skipped = sorted([*workspace.skipped, *map(Skipped, self.unreadable.values())], key=str)
        self.passed_over = workspace.passed_over + Counter(kind for kind, _ in self._all("passed_over"))  # by kind

    @cached_property
    def tables(self) -> list[Surveyed]:
        return sorted(self._all("tables"), key=lambda each: each.table.identity)

    @cached_property
    def not_read(self) -> list[Unread]:
        return sorted(self._all("not_read"))

    @cached_property
    def modules(self) -> list[Module]:
        return sorted(self._all("modules"), key=lambda each: each.identity)

    @cached_property
    def groups(self) -> list[Group]:
        return self._all("groups")

    @cached_property
    def structs(self) -> list[Struct]:
        return self._all("structs")

    @cached_property
    def ignores(self) -> list[Ignore]:
        return self._all("ignores")

    def files_with(self, *kinds: str) -> list[str]:
        return [each.files.path(each.name) for each in self._yields if not each.packed.keys().isdisjoint(kinds)]

    def passed_over_in(self, path: str) -> set[str]:
        """The names of the things in a file that were not judged."""
        own = [each for each in self._yields if each.files.path(each.name) == path]
        names = {name for _, name in self._all("passed_over", own)}
        return names | {each.name for each in self._all("not_read", own)}

    def _all(self, kind: str, among: list[_Yield] | None = None) -> list[Any]:
        holders = (each for each in (self._yields if among is None else among) if kind in each.packed)
        return [thing for each in holders for thing in unpacked(each.packed[kind], each.files, each.name)]

    def _add(self, member: Member) -> None:
        project, wants_tests = member.project, self.workspace.wants_tests
        files, cache = project.files, FileCache(project)
        paths = {name: files.path(name) for name in member.wanted}
        results = {name: cache.get(path, with_tests=wants_tests(path)) for name, path in paths.items()}
        changed = [name for name in paths if results[name] is None]
        for share in in_parts(partial(_read, project, self.workspace), changed):
            files.inputs.stamps = share.stamps | files.inputs.stamps
            cache.basis |= {path: share.stamps[path] for path in share.basis}
            self.unreadable |= {paths[name]: why for name, why in share.unreadable.items()}
            for name, result in share.packed.items():
                results[name] = result
                cache.put(paths[name], result, with_tests=wants_tests(paths[name]))
        cache.save()
        self.basis |= cache.basis
        self.paths |= {paths[name] for name, result in results.items() if result is not None}
        self._yields += [_Yield(files, name, result) for name, result in results.items() if result]


def _read(project: Project, workspace: Workspace, names: Iterable[str]) -> _Share:
    files, results, unreadable = project.files, {}, {}
    for name in names:
        try:
            document = files.open(name)
            contents = contents_of(document, project.library, with_tests=workspace.wants_tests(files.path(name)))
            results[name] = packed(contents, document.text.file)
        except Unreadable as error:
            unreadable[name] = str(error)
    builtin = builtin_folder()
    packs = [
        *map(files.path, project.config.packs),
        *(path for path in files.inputs.stamps if path.startswith(builtin)),
    ]
    return _Share(results, unreadable, files.inputs.stamps, [*packs, *files.inputs.note_program()])
