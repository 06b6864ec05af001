"""One pass over the project's files: their tables, PTX modules and ignore comments."""

import os
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from consistency_lint.checks.ignores import MARK, ignores_in
from consistency_lint.config.model import Ignore
from consistency_lint.errors import Unreadable
from consistency_lint.facts.model import Group
from consistency_lint.facts.read import groups_in
from consistency_lint.findings import Location, Skipped
from consistency_lint.forks import in_parts
from consistency_lint.inputs import Stamp
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.kernels.ptx.source import HOST_LANGUAGES, modules_in
from consistency_lint.project import Project, is_within
from consistency_lint.source.files import shown
from consistency_lint.source.languages import PTX, language_of
from consistency_lint.source.walk import Walk, is_test_path
from consistency_lint.structs.model import Struct
from consistency_lint.structs.read import structs_in
from consistency_lint.tables.families.explain import with_families
from consistency_lint.tables.match.recognise import Match, matches_in
from consistency_lint.tables.model import Table
from consistency_lint.tables.read.scan import NotRead, scan


class Surveyed(NamedTuple):
    table: Table
    matches: list[Match]  # the known tables that it holds


class Unread(NamedTuple):
    """Something that looks like a table."""

    location: Location
    name: str
    reason: str


class Survey:
    def __init__(self) -> None:
        self.paths: list[str] = []  # of the files read
        self.sources: list[str] = []  # the names of all, test code included
        self.tables: list[Surveyed] = []
        self.not_read: list[Unread] = []
        self.modules: list[Module] = []
        self.groups: list[Group] = []
        self.structs: list[Struct] = []
        self.ignores: list[Ignore] = []
        self.skipped: list[Skipped] = []  # files and folders
        self.passed_over: Counter[str] = Counter()  # by kind

    def add(self, other: "Survey") -> None:
        """The order is the same however the files were shared out."""
        self.paths += other.paths
        self.tables = sorted(self.tables + other.tables, key=lambda each: each.table.identity)
        self.not_read = sorted(self.not_read + other.not_read)
        self.modules = sorted(self.modules + other.modules, key=lambda each: each.identity)
        self.groups = sorted(self.groups + other.groups, key=lambda each: each.identity)
        self.structs = sorted(self.structs + other.structs, key=lambda each: each.identity)
        self.ignores += other.ignores
        self.skipped = sorted(self.skipped + other.skipped, key=str)
        self.passed_over += other.passed_over


def survey(project: Project) -> Survey:
    result = Survey()
    for part, stamps in in_parts(partial(_read_all, project), source_files(project, result)):
        result.add(part)
        project.files.inputs.stamps = stamps | project.files.inputs.stamps
    return result


def source_files(project: Project, result: Survey) -> list[str]:
    """The names of the files to read. What is passed over is recorded in `result`."""
    files = project.files
    walk = Walk(files.root, project.config.exclude, files.inputs)
    names = set(walk.files())
    for path in project.paths:
        if os.path.isfile(path):  # a file asked for by name is read wherever it is
            names.add(files.name(path))
        elif path != files.root and not any(name.startswith(files.name(path) + "/") for name in names):
            result.skipped.append(Skipped(f"{shown(path)} is empty, ignored or excluded"))
    sources = result.sources = sorted(filter(language_of, names))
    wanted = [name for name in sources if not is_test_path(name) or _wants_tests(project, name)]
    result.passed_over.update(
        excluded=walk.excluded, links=walk.links, other=len(names) - len(sources), test=len(sources) - len(wanted)
    )
    result.skipped += map(Skipped, walk.unreadable)
    return wanted


def _wants_tests(project: Project, name: str) -> bool:
    """Tests are read on request, or when a path that was asked about is itself test code."""
    files = project.files
    asked = (path for path in project.paths if path != files.root and is_within(files.path(name), path))
    return project.include_tests or any(is_test_path(files.name(path) + "/" * os.path.isdir(path)) for path in asked)


def _read_all(project: Project, names: Iterable[str]) -> tuple[Survey, dict[str, Stamp]]:
    result = Survey()
    for name in names:
        try:
            _read(project, name, result)
        except Unreadable as error:
            result.skipped.append(Skipped(str(error)))
    return result, project.files.inputs.stamps


def _read(project: Project, name: str, result: Survey) -> None:
    document = project.files.open(name)
    result.paths.append(document.text.file.key)

    def wanted(offset: int, kind: str) -> bool:
        skip = document.in_test(offset) and not _wants_tests(project, name)
        result.passed_over[kind] += skip
        return not skip

    for found in scan(document, project.library.is_specific):
        if not wanted(found.offset, "test tables"):
            continue
        if isinstance(found, NotRead):
            location = found.document.text.locate(found.declaration.at)
            result.not_read.append(Unread(location, found.declaration.name or "an unnamed table", found.reason))
        else:
            matches = with_families(found.configurations, matches_in(found.configurations, project.library))
            result.tables.append(Surveyed(found.configurations[0], matches))
    result.groups += [group for group in groups_in(document) if wanted(group.offset, "test facts")]
    result.structs += [struct for struct in structs_in(document) if wanted(struct.offset, "test structs")]
    for offset, module in modules_in(document, {}) if document.language.name in HOST_LANGUAGES else ():
        # A `.ptx` file that starts as a module is one, however it goes on.
        if not module.is_complete and not (document.language is PTX and module.has_header):
            result.passed_over["fragments"] += 1
        elif wanted(offset, "test modules"):
            result.modules.append(module)
    if MARK in document.text.value:
        result.ignores += [ignore for offset, ignore in ignores_in(document) if wanted(offset, "test ignores")]
