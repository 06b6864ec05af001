"""The text of a new config, and what it pins."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import starmap
from textwrap import indent

from consistency_lint.report.safe import plain
from consistency_lint.wording import toml_value

EITHER_MAY_BE_RIGHT = "These differ. Make the right one canonical, then uncomment the rule."
_LONGEST_LINE = 120


def lines_of(keys: Mapping[str, object]) -> str:
    return "".join(starmap(_line, keys.items()))


def _line(key: str, value: object) -> str:
    line = f"{key} = {toml_value(value)}\n"
    return _one_a_line(key, value) if isinstance(value, list) and len(line) > _LONGEST_LINE else line


def _one_a_line(key: str, items: Sequence[object]) -> str:
    return f"{key} = [\n" + "".join(f"    {toml_value(item)},\n" for item in items) + "]\n"


def can_be_named(path: str) -> bool:
    return path.isprintable() and "::" not in path


class Page:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.pinned: Counter[str] = Counter()  # by the noun for each kind
        self.left_out = 0  # copies that it speaks of, and does not pin
        self._ids: Counter[str] = Counter()

    def heading(self, kind: str, name: str) -> str:
        """With an id that no other rule has."""
        words = "".join(letter if letter.isalnum() else " " for letter in name.lower()).split()
        name = "-".join(words) or kind
        self._ids[name] += 1
        return f"[[{kind}]]\nid = {toml_value(name if self._ids[name] == 1 else f'{name}.{self._ids[name]}')}\n"

    def add(self, rule: str, doubt: str = "") -> None:
        """A rule that is in doubt is left as a comment."""
        self.parts.append(indent(f"{doubt}\n{rule}", "# ") if doubt else rule)

    def add_copies(self, heading: str, original: str, copies: list[str], keys: str, noun: str, doubt: str) -> None:
        self.add(heading + _line("canonical", original) + _one_a_line("copies", copies) + keys, doubt)
        if doubt:
            self.left_out += len(copies)
        else:
            self.pinned[noun] += len(copies)

    def refuse(self, why: str, what: str) -> None:
        self.left_out += 1
        self.parts.append(f"# Not pinned, since {plain(why)}: {plain(what)}\n")
