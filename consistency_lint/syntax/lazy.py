"""Patterns that are compiled when they are first used. Compiling all at import would take longer than a short run."""

import re
from typing import cast


class _Pattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        """Called once for each method, which is then kept."""
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Stands in for `re.compile`. It only acts as a pattern, so `match.re is pattern` does not hold."""
    return cast("re.Pattern[str]", _Pattern(pattern, flags))


def past(pattern: re.Pattern[str], text: str, start: int, end: int) -> int:
    """Where what a pattern matches at `start` ends; `start` itself if it matches nothing."""
    match = pattern.match(text, start, end)
    return match.end() if match else start


SPACE = lazy(r"[\s\\]*+")  # with the backslash that joins two lines
