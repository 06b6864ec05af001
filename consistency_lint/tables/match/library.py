"""The known tables: the packs in `rules/`, a project's own, and every CRC."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache

from consistency_lint.errors import Missing, Unreadable
from consistency_lint.source.files import Files
from consistency_lint.source.numbers import NumberType
from consistency_lint.tables.match.crc import ALIASES, crc_named
from consistency_lint.tables.match.index import Guess, Index, plain_views
from consistency_lint.tables.match.names import SHORTEST_PART, Claim, claim_of, normalise, words_of
from consistency_lint.tables.match.packs import read_pack
from consistency_lint.tables.model import Canon, Values
from consistency_lint.wording import suggestion


def builtin_folder() -> str:
    """`rules/` is inside the package in a wheel, and beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    inside = os.path.join(package, "rules")
    return inside if os.path.isdir(inside) else os.path.join(os.path.dirname(package), "rules")


class Library:
    def __init__(self, files: Files, packs: Iterable[str] = ()) -> None:
        folder = builtin_folder()
        files.inputs.note(folder)
        builtin = [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".json")]
        self.tables: list[Canon] = []
        self._by_id: dict[str, Canon] = {}
        self.errors = [f"packs: {pack}: {error}" for pack in [*builtin, *packs] for error in self._load(files, pack)]
        self._specific_names = {name for canon in self.tables for name in canon.names}

    def _load(self, files: Files, name: str) -> Iterator[str]:
        """Add a pack's tables, and yield its errors."""
        try:
            data = files.read(name)
        except Unreadable as error:
            yield str(error)
            return
        for at, entry in enumerate(read_pack(data)):
            if isinstance(entry, str):
                yield entry
                continue
            canon, aliases = entry
            self.tables.append(canon)
            if canon.form:
                continue
            for known_as in (canon.id, *aliases):
                if self._by_id.setdefault(known_as, canon) is not canon:
                    yield f"tables[{at}]: `{known_as}` is already defined"

    def get(self, name: str) -> Canon:
        if canon := self._by_id.get(name) or crc_named(name):
            return canon
        raise Missing(f"`{name}` is not a known table{suggestion(name, [*self._by_id, *ALIASES])}")

    def forms(self, canon: Canon) -> list[Canon]:
        """Every encoding of a table, this one first."""
        return [canon, *(other for other in self.tables if other is not canon and other.id == canon.id)]

    def is_specific(self, name: str) -> bool:
        """Whether only a known table is called that."""
        return normalise(name) in self._specific_names

    def claimed_by(self, name: str) -> list[tuple[Canon, Claim]]:
        """The known tables that a name says anything about."""
        words = (*words_of(name), normalise(name))
        if not self._any_claim.search("".join(words)) and self._first_words.isdisjoint(words):
            return []
        claims = ((canon, claim_of(name, canon)) for canon in self._named)
        return [(canon, claim) for canon, claim in claims if claim]

    @cached_property
    def _first_words(self) -> set[str]:
        """A name that has none of these says nothing, which is quickly seen."""
        phrases = [phrase for canon in self.tables for phrase in (*canon.claims, *canon.hints)]
        return self._specific_names.union(*(phrase[0] for phrase in phrases))

    @cached_property
    def _any_claim(self) -> re.Pattern[str]:
        return re.compile("|".join(re.escape(word) for word in self._first_words if len(word) >= SHORTEST_PART))

    @cached_property
    def _named(self) -> list[Canon]:
        return [canon for canon in self.tables if canon.names or canon.claims or canon.hints]

    @cached_property
    def guesses(self) -> Callable[[Values, NumberType | None], list[Guess]]:
        """Projects repeat their small tables, so recent answers are kept."""
        index = Index()
        for canon in self.tables:
            if canon.discover == "value":
                index.add(canon, plain_views(canon))
        return lru_cache(maxsize=512)(index.guesses)
