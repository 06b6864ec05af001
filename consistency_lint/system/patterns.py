"""Patterns of paths: those of gitignore, and what test code is called."""

import re
from collections.abc import Callable, Sequence
from typing import Any

_TEST_FOLDER = r"(?:[^/]*[-_.])?(?i:tests?)(?:[-_.][^/]*)?|[^/]*[a-z]Tests?|__tests__|testdata|testing|benches|regress"
_TEST_FILE = r"tests?(?:[-_][^/]*|\d*)|conftest|[^/]*[-_.](?:tests?(?:_[^/]*)?|unittest)|[^/]*\.spec|[^/]*[a-z\d]Tests?"
_TEST_PATH = re.compile(rf"(?:^|/)(?:(?:{_TEST_FOLDER})/|(?:{_TEST_FILE})\.\w+$)")

# Says whether a path is ignored, or None if no pattern speaks of it.
Matcher = Callable[[str], bool | None]


def is_test_path(name: str) -> bool:
    return ("est" in name or "spec" in name or "bench" in name or "regress" in name) and bool(_TEST_PATH.search(name))


def _only_inside(line: str) -> str:
    """`dir/**` and `dir/**/` speak of what is in the folder, and not of the folder itself."""
    return re.sub(r"/\*\*(/?)$", r"/**/*\1", line)


def matcher(lines: Sequence[str]) -> Matcher:
    """Match gitignore patterns against paths relative to where they were written. Folders end in `/`."""
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in lines:
        try:
            patterns += GitIgnoreSpec.from_lines([_only_inside(line)]).patterns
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


def folders_above(name: str) -> list[str]:
    """`a/` and `a/b/` for `a/b/c`."""
    return [name[: slash.end()] for slash in re.finditer("/", name)]


def covers(match: Matcher, name: str) -> bool:
    """Whether a pattern matches a file, or a folder that it is in."""
    return any(map(match, [name, *folders_above(name)]))
