"""A few small files that hold one thing to pin, and the expressions that show what the compiler makes of it.

Many items are compiled as one program, so two marks may stand in any of their texts:

$                   the item's number, which keeps its names apart from those of the others
«written¦misread»   the source, and what a careless reader would take it for; `«written»` is taken for nothing
"""

import re
from collections.abc import Callable
from typing import NamedTuple

MISREADING = re.compile(r"«([^«¦»]*)¦?([^«¦»]*)»")


class Item(NamedTuple):
    label: str
    files: dict[str, str]  # the first holds what is pinned
    probes: dict[str, str]  # an expression for each fact about it
    number: int = 0

    @property
    def folder(self):
        return f"s{self.number}"

    @property
    def checked_in(self):
        """A file called `generated...` stands for what a build makes: only the compiler sees it."""
        return {name: text for name, text in self.files.items() if not name.startswith("generated")}

    def as_written(self, number):
        return self._spelled(number, r"\1")

    def as_misread(self, number):
        return self._spelled(number, r"\2")

    def _spelled(self, number, side):
        def spell(text):
            while MISREADING.search(text):
                text = MISREADING.sub(side, text)
            return text.replace("$", str(number))

        files = {spell(name): spell(text) for name, text in self.files.items()}
        probes = {name: spell(probe) for name, probe in self.probes.items() if spell(probe)}
        return Item(self.label, files, probes, number)

    def listing(self):
        return "".join(f"--- {self.folder}/{name}\n{text.rstrip()}\n" for name, text in self.files.items())


class Sample(NamedTuple):
    """A random item, and how to pin it."""

    kind: str  # of the rule
    symbol: str
    item: Item
    is_ordinary: bool  # it has no trap, so it must be understood
    meaning: Callable[[dict], object]  # from what the probes give, to what a rule must tell apart
    original: Callable[[dict], str]  # from what the probes give, to a plain source that holds the same


def lines(*parts):
    return "".join(f"{part}\n" for part in parts if part)
