"""One pass over a workspace's files: from the cache where they have not changed, and otherwise on every core."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from consistency_lint.checks.file_cache import FileCache, packed, unpacked
from consistency_lint.checks.reading import Contents, Surveyed, Unread, contents_of
from consistency_lint.config.model import Ignore
from consistency_lint.errors import Unreadable
from consistency_lint.facts.model import Group
from consistency_lint.findings import Skipped
from consistency_lint.forks import in_parts
from consistency_lint.inputs import Stamp
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.project import Project
from consistency_lint.structs.model import Struct
from consistency_lint.tables.match.library import builtin_folder
from consistency_lint.workspace import Member, Workspace

__all__ = ["Survey", "Surveyed", "Unread", "survey"]


class Survey:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.paths: list[str] = []  # of the files read
        self.unreadable: dict[str, str] = {}  # why, by path
        self.tables: list[Surveyed] = []
        self.not_read: list[Unread] = []
        self.modules: list[Module] = []
        self.groups: list[Group] = []
        self.structs: list[Struct] = []
        self.ignores: list[Ignore] = []
        self.skipped: list[Skipped] = [*workspace.skipped]  # files and folders
        self.passed_over = Counter(workspace.passed_over)  # by kind

    def add(self, contents: Contents) -> None:
        self.tables += contents.tables
        self.not_read += contents.not_read
        self.modules += contents.modules
        self.groups += contents.groups
        self.structs += contents.structs
        self.ignores += contents.ignores
        self.passed_over.update(contents.passed_over)


class _Share(NamedTuple):
    """What one worker made of its files."""

    packed: dict[str, bytes]  # by name
    unreadable: dict[str, str]
    stamps: dict[str, Stamp]  # of all that it has read
    basis: list[str]  # the files, other than the sources, on which its results rest


def survey(workspace: Workspace) -> Survey:
    found = Survey(workspace)
    for member in workspace.members:
        _add_member(member, found)
    found.tables.sort(key=lambda each: each.table.identity)
    found.modules.sort(key=lambda each: each.identity)
    found.not_read.sort()
    found.skipped.sort(key=str)
    return found


def _add_member(member: Member, found: Survey) -> None:
    project, wants_tests = member.project, found.workspace.wants_tests
    files, cache = project.files, FileCache(project)
    paths = {name: files.path(name) for name in member.wanted}
    data = {name: cache.get(path, with_tests=wants_tests(path)) for name, path in paths.items()}
    changed = [name for name in paths if data[name] is None]
    basis: dict[str, Stamp] = {}
    for share in in_parts(partial(_read, project, found.workspace), changed) if changed else ():
        files.inputs.stamps = share.stamps | files.inputs.stamps
        basis |= {path: share.stamps[path] for path in share.basis}
        found.unreadable |= {paths[name]: why for name, why in share.unreadable.items()}
        found.skipped += map(Skipped, share.unreadable.values())
        for name, own in share.packed.items():
            data[name] = own
            cache.put(paths[name], own, with_tests=wants_tests(paths[name]))
    cache.save(basis)
    for name, contents in data.items():
        if contents is not None:
            found.paths.append(paths[name])
        if contents:
            found.add(unpacked(contents, files, name))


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
