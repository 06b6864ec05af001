"""A project and the projects inside it. A config applies to its own folder, and each file belongs to the nearest."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from consistency_lint.config.load import CONFIG_NAMES, config_in
from consistency_lint.findings import Skipped
from consistency_lint.project import Project, is_within
from consistency_lint.source.patterns import is_test_path
from consistency_lint.source.walk import Walk


class Member(NamedTuple):
    project: Project
    sources: list[str]  # by their names in that project, test code included
    wanted: list[str]  # those to read


class Workspace:
    def __init__(self, top: Project) -> None:
        self.top = top
        self.passed_over: Counter[str] = Counter()  # by kind
        self._members = {"": Member(top, [], [])}  # by folder
        self._owners = {"": ""}  # for each folder, that of its member
        asked = [self._name(path) for path in top.paths if path != top.files.root]
        self._asked_tests = [name for name in asked if is_test_path(name)]

        walk = Walk(top.files.root, top.files.inputs, self._visit, asked)
        for name in sorted(walk.files()):
            self._add(name)
        self.passed_over.update(excluded=walk.excluded, links=walk.links)
        self.skipped: list[Skipped] = walk.skipped
        self.members = [self._members[folder] for folder in sorted(self._members)]  # the top one first
        self.projects = [member.project for member in self.members]

    def project_of(self, path: str) -> Project:
        """A file outside them all goes with the top one."""
        absolute = os.path.abspath(path)
        return next((each for each in reversed(self.projects) if is_within(absolute, each.files.root)), self.top)

    def owns(self, project: Project, path: str) -> bool:
        return len(self.projects) == 1 or self.project_of(path) is project

    def wants_tests(self, path: str) -> bool:
        """Tests are read on request, or inside a path that was asked about and is itself test code."""
        root = self.top.files
        return self.top.include_tests or any(is_within(path, root.path(name)) for name in self._asked_tests)

    def _name(self, path: str) -> str:
        return self.top.files.name(path) + ("/" if os.path.isdir(path) else "")

    def _visit(self, folder: str, names: Collection[str]) -> Sequence[str]:
        if not folder:
            return self.top.config.exclude
        self._owners[folder] = self._owners[folder[: folder.rfind("/", 0, -1) + 1]]
        path = self.top.files.path(folder)
        if not any(name in names for name in CONFIG_NAMES):
            return ()
        if is_test_path(folder) and not self.wants_tests(path):  # such a config may be broken on purpose
            self.passed_over["test configs"] += CONFIG_NAMES[0] in names
            return ()
        if not (config := config_in(path, self.top.files.inputs)):
            return ()
        self._owners[folder] = folder
        self._members[folder] = Member(self.top.inner(config), [], [])
        return self._members[folder].project.config.exclude

    def _add(self, name: str) -> None:
        folder = self._owners[name[: name.rfind("/") + 1]]
        member, own_name = self._members[folder], name[len(folder) :]
        if not member.project.files.language_of(own_name):
            self.passed_over["other"] += 1
            return
        member.sources.append(own_name)
        if is_test_path(name) and not self.wants_tests(self.top.files.path(name)):
            self.passed_over["test"] += 1
        else:
            member.wanted.append(own_name)
