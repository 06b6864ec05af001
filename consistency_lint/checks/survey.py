"""One pass over the project's files: their tables, PTX modules and ignore comments."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from consistency_lint.checks.ignores import MARK, ignores_in
from consistency_lint.config.model import Ignore
from consistency_lint.errors import Unreadable
from consistency_lint.project import Project, is_within
from consistency_lint.ptx.locate import HOST_LANGUAGES, modules_in
from consistency_lint.ptx.module import Module
from consistency_lint.source.document import Document
from consistency_lint.source.files import shown
from consistency_lint.source.languages import PTX, Language, language_of
from consistency_lint.source.walk import Walk, is_test_path
from consistency_lint.tables.scan import Skipped, scan
from consistency_lint.tables.table import Table


@dataclass
class Survey:
    paths: list[str] = field(default_factory=list)  # of the files read
    tables: list[Table] = field(default_factory=list)
    modules: list[Module] = field(default_factory=list)
    ignores: list[Ignore] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)  # by kind
    unread: list[str] = field(default_factory=list)  # each with its reason


def survey(project: Project) -> Survey:
    result = Survey()
    for name in _names(project, result):
        if not (language := language_of(name)):
            result.passed_over["other"] += 1
        elif is_test_path(name) and not _wants_tests(project, name):
            result.passed_over["test"] += 1
        else:
            try:
                _read(project, name, language, result)
            except Unreadable as error:
                result.unread.append(str(error))
    return result


def _names(project: Project, result: Survey) -> Iterator[str]:
    files = project.files
    walk = Walk(files.root, project.config.exclude, files.inputs)
    names = dict.fromkeys(walk.files())
    for path in project.paths:
        if os.path.isfile(path):  # a file asked for by name is read wherever it is
            names.setdefault(files.name(path))
        elif path != files.root and not any(name.startswith(files.name(path) + "/") for name in names):
            result.unread.append(f"{shown(path)} is empty, ignored or excluded")
    result.passed_over.update(excluded=walk.excluded, links=walk.links)
    result.unread += walk.unreadable
    return iter(sorted(names))


def _wants_tests(project: Project, name: str) -> bool:
    """Tests are read on request, or when a path that was asked about is itself test code."""
    if project.include_tests:
        return True
    asked = [
        path
        for path in project.paths
        if path != project.files.root and is_within(project.files.path(name), path)
    ]
    return any(is_test_path(project.files.name(path) + "/" * os.path.isdir(path)) for path in asked)


def _read(project: Project, name: str, language: Language, result: Survey) -> None:
    document = project.files.open(name)
    text = document.text.value
    result.paths.append(document.text.file.key)

    def wanted(offset: int, kind: str) -> bool:
        skip = document.in_test(offset) and not _wants_tests(project, name)
        result.passed_over[kind] += skip
        return not skip

    for offset, table in scan(document, project.library.is_famous):
        if isinstance(table, Skipped):
            result.unread.append(f"the table at {table.document.text.locate(table.offset)}: {table.reason}")
        elif wanted(offset, "test tables"):
            result.tables.append(table)
    for offset, module in modules_in(document, {}) if language.name in HOST_LANGUAGES else ():
        if not _is_module(document, module):
            result.passed_over["fragments"] += 1
        elif wanted(offset, "test modules"):
            result.modules.append(module)
    if MARK in text:
        result.ignores += (
            ignore
            for offset, ignore in ignores_in(document)
            if not document.in_test(offset) or _wants_tests(project, name)
        )


def _is_module(document: Document, module: Module) -> bool:
    """A `.ptx` file that starts as a module is one, however it goes on."""
    return module.is_complete or (
        document.language is PTX and module.document.code.lstrip().startswith(".version")
    )
