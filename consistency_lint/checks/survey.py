"""One pass over the project's files: their tables, PTX modules and ignore comments."""

import os
from collections import Counter
from collections.abc import Iterable
from functools import partial

from consistency_lint.checks.ignores import MARK, ignores_in
from consistency_lint.config.model import Ignore
from consistency_lint.errors import Unreadable
from consistency_lint.forks import in_parts
from consistency_lint.inputs import Stamp
from consistency_lint.project import Project, is_within
from consistency_lint.ptx.locate import HOST_LANGUAGES, modules_in
from consistency_lint.ptx.module import Module
from consistency_lint.source.files import shown
from consistency_lint.source.languages import PTX, language_of
from consistency_lint.source.walk import Walk, is_test_path
from consistency_lint.tables.recognise import Match, matches_in
from consistency_lint.tables.scan import Skipped, scan
from consistency_lint.tables.table import Table


class Survey:
    def __init__(self) -> None:
        self.paths: list[str] = []  # of the files read
        self.tables: list[tuple[Table, list[Match]]] = []  # each with the known tables that it holds
        self.modules: list[Module] = []
        self.ignores: list[Ignore] = []
        self.unread: list[str] = []  # each with its reason
        self.passed_over: Counter[str] = Counter()  # by kind

    def add(self, other: "Survey") -> None:
        """The order is the same however the files were shared out."""
        self.paths += other.paths
        self.tables = sorted(self.tables + other.tables, key=lambda each: each[0].identity)
        self.modules = sorted(self.modules + other.modules, key=lambda each: each.identity)
        self.ignores += other.ignores
        self.unread = sorted(self.unread + other.unread)
        self.passed_over += other.passed_over


def survey(project: Project) -> Survey:
    result = Survey()
    for part, stamps in in_parts(partial(_read_all, project), _source_files(project, result)):
        result.add(part)
        project.files.inputs.stamps = stamps | project.files.inputs.stamps
    return result


def _source_files(project: Project, result: Survey) -> list[str]:
    files = project.files
    walk = Walk(files.root, project.config.exclude, files.inputs)
    names = set(walk.files())
    for path in project.paths:
        if os.path.isfile(path):  # a file asked for by name is read wherever it is
            names.add(files.name(path))
        elif path != files.root and not any(name.startswith(files.name(path) + "/") for name in names):
            result.unread.append(f"{shown(path)} is empty, ignored or excluded")
    sources = sorted(filter(language_of, names))
    wanted = [name for name in sources if not is_test_path(name) or _wants_tests(project, name)]
    result.passed_over.update(
        excluded=walk.excluded, links=walk.links, other=len(names) - len(sources), test=len(sources) - len(wanted)
    )
    result.unread += walk.unreadable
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
            result.unread.append(str(error))
    return result, project.files.inputs.stamps


def _read(project: Project, name: str, result: Survey) -> None:
    document = project.files.open(name)
    result.paths.append(document.text.file.key)

    def wanted(offset: int, kind: str) -> bool:
        skip = document.in_test(offset) and not _wants_tests(project, name)
        result.passed_over[kind] += skip
        return not skip

    for offset, table in scan(document, project.library.is_famous):
        if not wanted(offset, "test tables"):
            continue
        if isinstance(table, Skipped):
            result.unread.append(f"the table at {table.document.text.locate(table.offset)}: {table.reason}")
        else:
            result.tables.append((table, matches_in(table, project.library)))
    for offset, module in modules_in(document, {}) if document.language.name in HOST_LANGUAGES else ():
        # A `.ptx` file that starts as a module is one, however it goes on.
        if not module.is_complete and not (document.language is PTX and module.has_header):
            result.passed_over["fragments"] += 1
        elif wanted(offset, "test modules"):
            result.modules.append(module)
    if MARK in document.text.value:
        result.ignores += [ignore for offset, ignore in ignores_in(document) if wanted(offset, "test ignores")]
