"""A project's files, config and known tables, as every command needs them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from consistency_lint.config.load import find_config, load
from consistency_lint.config.model import Config
from consistency_lint.errors import CannotRun, Missing
from consistency_lint.inputs import Inputs
from consistency_lint.references import Known
from consistency_lint.source.files import Files, shown
from consistency_lint.source.generated import Commands
from consistency_lint.store import Store
from consistency_lint.tables.match.library import Library


@dataclass(frozen=True)
class Project:
    files: Files
    config: Config
    library: Library
    commands: Commands
    paths: tuple[str, ...] = ()  # what the user asked about, absolute
    include_tests: bool = False
    ptxas: str | None = None  # from the command line
    store: Store = field(default_factory=Store)

    def edited(self, edits: Mapping[str, str]) -> "Project":
        """The project as it would be if these texts stood in for the files on disk."""
        files = Files(self.files.root, self.files.inputs, edits)
        return replace(self, files=files, commands=self.commands.over(files))

    def asked_about(self, path: str) -> bool:
        return any(is_within(os.path.abspath(path), asked) for asked in self.paths)

    @property
    def is_whole(self) -> bool:
        return any(is_within(self.files.root, asked) for asked in self.paths)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def open_project(paths: Sequence[str], inputs: Inputs, *, allow_commands: bool = False) -> Project:
    absolute = tuple(map(os.path.abspath, paths))
    for path in absolute:
        if not inputs.exists(path):
            raise CannotRun(f"{shown(path)} does not exist")
    folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in absolute]
    configs = {find_config(folder, inputs) for folder in folders}
    if len(configs) > 1:
        raise CannotRun("these paths belong to different projects; check each project by itself")
    if config_path := configs.pop():
        root = os.path.dirname(config_path)
        config, errors = load(config_path)
    else:
        # A file's siblings are no project: its original may be anywhere under the working directory.
        loose = absolute and all(map(os.path.isfile, absolute)) and all(is_within(p, os.getcwd()) for p in absolute)
        root, config, errors = os.getcwd() if loose else os.path.commonpath(folders), Config(), []
    files = Files(root, inputs)
    library = Library(files, config.packs)
    errors += library.errors
    for at, rule in enumerate(config.tables):
        if isinstance(rule.canonical, Known) and rule.canonical.id:
            try:
                library.get(rule.canonical.id)
            except Missing as error:
                errors.append(f"table[{at}].canonical: {error} (a table in the project is PATH::SYMBOL)")
    if errors:
        raise CannotRun("\n".join(f"{shown(config.path or root)}: {error}" for error in errors))
    return Project(files, config, library, Commands(files, allowed=allow_commands), absolute or (root,))
