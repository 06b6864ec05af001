"""Some known tables, each of which is opened and indexed when a look-up first leads to it."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain

from consistency_lint.errors import Unreadable
from consistency_lint.syntax.files import Files
from consistency_lint.tables.compare.index import Guess, Key, Probe
from consistency_lint.tables.compare.scaling import PROBE
from consistency_lint.tables.known.catalogue import (
    KEYS_FILE,
    NAMES_FILE,
    Catalogue,
    Group,
    catalogue_of,
    fingerprints,
    groups_of,
    hash_sample,
    index_of,
)
from consistency_lint.tables.known.names import SHORTEST_PART
from consistency_lint.tables.known.packs import Packed, read_table
from consistency_lint.tables.model import Canon

_FEWEST_RUNS = 3


class Shelf:
    def __init__(self, catalogue: Catalogue, table: Callable[[int], Canon], groups: Callable[[], list[Group]]) -> None:
        self.catalogue, self._groups = catalogue, groups
        self.table = cache(table)
        self._index = cache(lambda number: index_of(self.table(number)))
        self._long_words = [word for word in catalogue.words if len(word) >= SHORTEST_PART]

    @cached_property
    def _holders(self) -> dict[int, list[int]]:
        holders = {}
        for numbers, prints in self._groups():
            holders.update(dict.fromkeys(prints, numbers))
        return holders

    def holding(self, keys: Iterable[Key]) -> list[int]:
        """The tables that any of these keys leads to."""
        found = list(filter(None, map(self._holders.get, fingerprints(keys))))
        return sorted(set[int]().union(*found)) if found else []

    def records_holding(self, keys: Iterable[Key]) -> list[int]:
        """Small numbers share a run or two with some column by chance."""
        hits = self._holders.keys() & fingerprints(keys)
        numbers = [number for hit in hits for number in self._holders[hit]] if len(hits) >= _FEWEST_RUNS else []
        return [number for number in self.catalogue.records if numbers.count(number) >= _FEWEST_RUNS]

    def look_up(self, probe: Probe) -> Iterator[Guess]:
        numbers = self.holding(probe.keys())
        if probe.outlines:
            numbers = sorted({*numbers, *self._shaped_like(probe)})
        for number in numbers:
            yield from self._index(number).look_up(probe)

    def _shaped_like(self, probe: Probe) -> list[int]:
        """One outline is often shared by chance, and a long table has enough of them to ask for two."""
        found = filter(None, map(self._holders.get, fingerprints([outline for _, outline in probe.outlines])))
        numbers = list(chain.from_iterable(found))
        return [each for each in numbers if self.catalogue.lengths[each] < PROBE or numbers.count(each) > 1]

    def spoken_of(self, words: Sequence[str]) -> list[Canon]:
        """The tables that a name with these words may say something about."""
        by_word, joined = self.catalogue.words, "".join(words)
        said = [*filter(joined.__contains__, self._long_words), *filter(by_word.__contains__, words)]
        return [self.table(number) for number in sorted({number for word in said for number in by_word[word]})]


def shelf_of(tables: Sequence[Packed]) -> Shelf:
    return Shelf(catalogue_of(tables), lambda number: tables[number].canon, lambda: groups_of(tables))


def indexed_shelf(files: Files, folder: str, packs: Sequence[str]) -> Shelf | None:
    """None if the index in `folder` is not that of these packs, or was written by another kind of Python."""
    paths = {name: os.path.join(folder, name) for name in (*packs, NAMES_FILE, KEYS_FILE)}
    try:
        index = json.loads(files.read(paths[NAMES_FILE]))
        sizes = {name: os.path.getsize(paths[name]) for name in packs}
    except (Unreadable, OSError, ValueError):
        return None
    if index["sizes"] != sizes or index["hash"] != hash_sample():
        return None
    lines_of = cache(lambda name: files.read(paths[name]).split(b"\n"))

    def table(number: int) -> Canon:
        name, line = index["places"][number]
        return read_table(json.loads(lines_of(name)[line].removesuffix(b","))).canon

    def groups() -> list[Group]:
        return [Group(*group) for group in json.loads(files.read(paths[KEYS_FILE]))]

    return Shelf(Catalogue(**index["catalogue"]), table, groups)
