"""What speaks for two things being each other's mirror. Each kind of thing weighs it by thresholds of its own."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from consistency_lint.mirrors.names import NAMINGS, Naming, naming_of


class Nearness(NamedTuple):
    """Of two paths. The greater is the nearer."""

    is_one_file: bool
    folders: int  # that lead to both
    other_parts: int  # that they share


class Side(NamedTuple):
    path: str
    name: str
    keys: Sequence[str]


@dataclass(frozen=True)
class Likeness:
    naming: Naming
    shared: int  # keys
    share: float  # of the longer side's keys
    is_same_order: bool
    nearness: Nearness

    @property
    def has_same_keys(self) -> bool:
        return self.share == 1

    @property
    def rank(self) -> tuple[object, ...]:
        """The greater, the likelier."""
        return self.nearness.is_one_file, self.has_same_keys, self.nearness, NAMINGS.index(self.naming), self.share


def is_excerpt(part: Sequence[str], whole: Sequence[str]) -> bool:
    """It has some of the other's keys, in their order, and no others."""
    rest = iter(whole)
    return len(part) < len(whole) and all(key in rest for key in part)


def likeness_of(one: Side, other: Side) -> Likeness:
    shared = len({*one.keys} & {*other.keys})
    share = shared / max(len(one.keys), len(other.keys), 1)
    naming, is_same_order = naming_of(one.name, other.name), [*one.keys] == [*other.keys]
    return Likeness(naming, shared, share, is_same_order, nearness_of(one.path, other.path))


@lru_cache(maxsize=4096)
def nearness_of(one: str, other: str) -> Nearness:
    ours, theirs = (os.path.splitext(path)[0].split("/") for path in (one, other))
    folders = len(list(takewhile(bool, map(str.__eq__, ours[:-1], theirs[:-1]))))
    return Nearness(one == other, folders, len(set(ours[folders:]) & set(theirs[folders:])))
