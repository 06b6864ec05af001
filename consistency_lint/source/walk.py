"""Which files a project has, as git would list them."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from consistency_lint.inputs import Inputs

_TEST_PATH = re.compile(
    r"(?:^|/)(?:(?:[^/]*[-_.])?(?i:tests?)(?:[-_.][^/]*)?|[^/]*[a-z]Tests?|__tests__|testdata|testing|benches|regress)/"
    r"|(?:^|/)(?:tests?(?:[-_][^/]*|\d*)|conftest|[^/]*[-_.](?:tests?(?:_[^/]*)?|unittest)|[^/]*\.spec|[^/]*[a-z\d]Tests?)\.\w+$"
)
_VERSION_CONTROL = (".git", ".hg", ".svn", ".jj")

# Says whether a path is ignored, or None if no pattern speaks of it.
Matcher = Callable[[str], bool | None]


def is_test_path(name: str) -> bool:
    return ("est" in name or "spec" in name or "bench" in name or "regress" in name) and bool(_TEST_PATH.search(name))


def matcher(lines: Sequence[str]) -> Matcher:
    """Match gitignore patterns against paths relative to where they were written. Folders end in `/`."""
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in lines:
        try:
            # `dir/**` ignores what is in the folder, not the folder itself.
            patterns += GitIgnoreSpec.from_lines([line + "/*" if line.endswith("/**") else line]).patterns
        except (ValueError, re.error):
            continue  # git, too, lets a malformed pattern match nothing
    rules = [(pattern.regex, bool(pattern.include)) for pattern in reversed(patterns) if pattern.regex]

    def match(path: str) -> bool | None:
        for regex, ignored in rules:
            # A match that ends at an inner `/` is about a folder above, which is judged by itself.
            if regex.search(path) and any(not m.lastgroup or m.end() == len(path) for m in regex.finditer(path)):
                return ignored
        return None

    return match


def covers(pattern: str, name: str) -> bool:
    """Whether a pattern matches a file, or a folder that it is in."""
    return any(map(matcher([pattern]), [name, *(name[: slash.end()] for slash in re.finditer("/", name))]))


class Walk:
    def __init__(self, root: str, exclude: Sequence[str], inputs: Inputs) -> None:
        self._root, self._inputs = root, inputs
        self._exclude = matcher(exclude) if exclude else None
        self.excluded = 0
        self.links = 0
        self.unreadable: list[str] = []

    def files(self) -> Iterator[str]:
        """Names relative to the root, with `/`, in a stable order."""
        pending = [("", self._inherited())]
        while pending:
            folder, ignores = pending.pop()
            path = os.path.join(self._root, folder)
            self._inputs.note(path)
            try:
                entries = sorted(os.scandir(path), key=lambda entry: entry.name)
            except OSError as error:
                self.unreadable.append(f"{folder or '.'}: {error.strerror}")
                continue
            names = {entry.name for entry in entries}
            if "pyvenv.cfg" in names and folder:
                self.excluded += 1
                continue
            if ".gitignore" in names:
                ignores = [*self._load(path + ".gitignore", "", len(folder)), *ignores]
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                name = folder + entry.name + "/" * is_folder
                if entry.name in _VERSION_CONTROL:
                    continue
                if self._ignored(name, ignores):
                    self.excluded += 1
                elif is_folder:
                    pending.append((name, ignores))
                elif entry.is_file(follow_symlinks=False):
                    yield name
                else:
                    self.links += 1

    def _ignored(self, name: str, ignores: list[Matcher]) -> bool:
        if self._exclude and self._exclude(name):
            return True
        return next((verdict for match in ignores if (verdict := match(name)) is not None), False)

    def _load(self, path: str, prefix: str, strip: int) -> list[Matcher]:
        self._inputs.note(path)
        if not os.path.isfile(path):
            return []
        try:
            with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
                match = matcher(file.read().splitlines())
        except OSError as error:
            self.unreadable.append(f"{path}: {error.strerror}")
            return []
        return [lambda name: match(prefix + name[strip:])]

    def _inherited(self) -> list[Matcher]:
        """The patterns that a repository around the root lays on it, nearest first."""
        ignores: list[Matcher] = []
        folder, prefix = self._root, ""
        while not self._inputs.exists(os.path.join(folder, ".git")):
            folder, name = os.path.split(folder)
            if not name:
                return []
            prefix = f"{name}/{prefix}"
            ignores += self._load(os.path.join(folder, ".gitignore"), prefix, 0)
        ignores += self._load(os.path.join(folder, ".git", "info", "exclude"), prefix, 0)
        # A root that is itself ignored was asked for by name.
        return [] if prefix and any(match("") for match in ignores) else ignores
