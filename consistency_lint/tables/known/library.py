"""The known tables: the packs in `rules/`, a project's own, and every CRC."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from consistency_lint.errors import Missing, Unreadable
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.numbers import NumberType
from consistency_lint.system.program import builtin_folder
from consistency_lint.tables.compare.index import Guess, Key, probes_of, ranked
from consistency_lint.tables.known.columns import column_keys
from consistency_lint.tables.known.crc import ALIASES, crc_named
from consistency_lint.tables.known.names import Claim, claim_of, normalise, words_of
from consistency_lint.tables.known.packs import Packed, read_pack
from consistency_lint.tables.known.shelf import Shelf, indexed_shelf, shelf_of
from consistency_lint.tables.model import Canon, Table, Values
from consistency_lint.wording import suggestion

# A project's pack may take an id from any other built-in one, since it may have had that id first.
_FIRST_PACKS = ("codebooks.json", "codecs.json", "crypto.json", "ggml.json")


class Library:
    def __init__(self, files: Files, packs: Iterable[str] = (), like: "Library | None" = None) -> None:
        """It shares the built-in tables of `like`, which then need not be opened and indexed again."""
        self._files, self._folder = files, builtin_folder()
        self.errors: list[str] = []
        self._first: Library = like._first if like else self
        own = [self._read(packs, set(self._first._first_ids))] if packs else []
        self._shelves = [*own, self._first._builtin]

    @cached_property
    def _builtin(self) -> Shelf:
        names = sorted(name for name in os.listdir(self._folder) if name.endswith(".json"))
        return indexed_shelf(self._files, self._folder, names) or self._read(map(self._in_folder, names), set())

    @cached_property
    def _specific_names(self) -> set[str]:
        return {name for shelf in self._shelves for name in shelf.catalogue.names}

    def _in_folder(self, name: str) -> str:
        return os.path.join(self._folder, name)

    @cached_property
    def _first_ids(self) -> set[str]:
        tables = (table for name in _FIRST_PACKS for table in read_pack(self._files.read(self._in_folder(name))))
        return {name for table in tables if not isinstance(table, str) for name in (table.canon.id, *table.aliases)}

    def _read(self, packs: Iterable[str], taken: set[str]) -> Shelf:
        tables: list[Packed] = []
        for pack in packs:
            self.errors += [f"packs: {pack}: {error}" for error in self._add(pack, tables, taken)]
        return shelf_of(tables)

    def _add(self, pack: str, tables: list[Packed], taken: set[str]) -> Iterator[str]:
        """Add a pack's tables, and yield its errors."""
        try:
            data = self._files.read(pack)
        except Unreadable as error:
            yield str(error)
            return
        for at, table in enumerate(read_pack(data)):
            if isinstance(table, str):
                yield table
                continue
            tables.append(table)
            ids = [] if table.canon.form else dict.fromkeys([table.canon.id, *table.aliases])
            yield from (f"tables[{at}]: `{name}` is already defined" for name in ids if name in taken)
            taken.update(ids)

    @cached_property
    def tables(self) -> list[Canon]:
        """This opens every one."""
        ids = dict.fromkeys(name for shelf in reversed(self._shelves) for name in shelf.catalogue.forms)
        return [canon for name in ids for canon in self._encodings(name)]

    def _encodings(self, name: str) -> list[Canon]:
        found: list[Canon] = []
        for shelf in self._shelves:
            found = [*map(shelf.table, shelf.catalogue.forms.get(name, ())), *found]
            if name in shelf.catalogue.ids:
                break
        return found

    def get(self, name: str) -> Canon:
        for shelf in self._shelves:
            if name in shelf.catalogue.ids:
                return shelf.table(shelf.catalogue.ids[name])
        if canon := crc_named(name):
            return canon
        ids = [each for shelf in self._shelves for each in shelf.catalogue.ids]
        raise Missing(f"`{name}` is not a known table{suggestion(name, [*ids, *ALIASES])}")

    def forms(self, canon: Canon) -> list[Canon]:
        """Every encoding of a table, this one first."""
        return [canon, *(other for other in self._encodings(canon.id) if other is not canon)]

    def is_specific(self, name: str) -> bool:
        """Whether only a known table is called that."""
        return normalise(name) in self._specific_names

    def claimed_by(self, name: str) -> list[tuple[Canon, Claim]]:
        """The known tables that a name says anything about."""
        words = (*words_of(name.partition("[")[0]), normalise(name))
        canons = (canon for shelf in self._shelves for canon in self._visible(shelf, shelf.spoken_of(words)))
        return [(canon, claim) for canon in canons if (claim := claim_of(name, canon))]

    def _visible(self, shelf: Shelf, canons: Iterable[Canon]) -> list[Canon]:
        """Without those whose ids the project's own packs have taken."""
        first = self._shelves[0]
        return [canon for canon in canons if shelf is first or canon.id not in first.catalogue.ids]

    @cached_property
    def guesses(self) -> Callable[[Values, NumberType | None], list[Guess]]:
        """Projects repeat their small tables, so recent answers are kept."""
        return lru_cache(maxsize=512)(self._guesses)

    def _guesses(self, values: Values, kind: NumberType | None) -> list[Guess]:
        probes, guesses = list(probes_of(values, kind)), []
        for shelf in self._shelves:
            found = [guess for probe in probes for guess in shelf.look_up(probe)]
            guesses += [guess for guess in found if self._visible(shelf, [guess.canon])]
        return ranked(guesses)

    def has_any(self, runs: Sequence[Key]) -> bool:
        """Whether a known table may hold one of these runs."""
        return any(shelf.holding(runs) for shelf in self._shelves)

    def records_in(self, table: Table) -> list[Canon]:
        """The known records of which some entries stand one below another in this table."""
        found = []
        for shelf in self._shelves:
            numbers = shelf.records_holding(column_keys(table, shelf.catalogue.record_counts))
            found += self._visible(shelf, map(shelf.table, numbers))
        return found

    @cached_property
    def alphabets(self) -> list[Canon]:
        return [
            each
            for shelf in self._shelves
            for each in self._visible(shelf, map(shelf.table, shelf.catalogue.alphabets))
        ]

    @cached_property
    def pages(self) -> tuple[Canon, ...]:
        return tuple(
            each for shelf in self._shelves for each in self._visible(shelf, map(shelf.table, shelf.catalogue.pages))
        )

    @cached_property
    def page_characters(self) -> set[int]:
        """Those that are too large for a byte."""
        return {each for shelf in self._shelves for each in shelf.catalogue.page_characters}
