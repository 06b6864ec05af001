"""Finds the tables in a file without being told their names.

Most files show no sign of one, so the modules that read tables are imported only where a sign is seen.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from consistency_lint.syntax.document import Document
from consistency_lint.syntax.gates import tables as signs
from consistency_lint.tables.read.found import Found, NotRead
from consistency_lint.tables.read.statements import statement_tables

if TYPE_CHECKING:
    from consistency_lint.tables.read.finder import Finder


def scan(document: Document, is_claimed: Callable[[str], bool], depth: int = 0) -> Iterator[Found | NotRead]:
    """`is_claimed` tells the names under which a list counts whatever it holds."""
    if document.is_foreign:
        return
    if (tables := statement_tables(document)) is not None:
        from consistency_lint.tables.read.worth import tables_among

        yield from tables_among(tables, is_claimed)
        return
    search = _Search(document)
    search.numbers()
    search.strings()
    search.names(is_claimed)
    yield from (search.found[offset] for offset in sorted(search.found))
    if search.in_strings:
        from consistency_lint.syntax.embedded import DEEPEST, embedded_documents

        if depth < DEEPEST:
            for string, inner in embedded_documents(document, sorted(search.in_strings)):
                yield from (each._replace(offset=string.span[0]) for each in scan(inner, is_claimed, depth + 1))


class _Search:
    """Follows up each kind of sign."""

    def __init__(self, document: Document) -> None:
        self._document, self._text = document, document.text.value
        self.found: dict[int, Found | NotRead] = {}  # by where the name stands
        self.in_strings: list[int] = []  # signs in what may be another language's code

    @cached_property
    def _finder(self) -> Finder:
        from consistency_lint.tables.read.finder import Finder

        return Finder(self._document, self.found)

    def numbers(self) -> None:
        at = 0
        while hit := signs.NUMBERS.search(self._text, at):
            anchor = hit.end() - 1
            if end := signs.end_of_short_call(self._text, hit.start()):
                at = end
            elif island := self._document.island_at(anchor):
                at = island[1]
                self._note_if_in_string(anchor)
            else:
                at = max(hit.end(), self._finder.around(anchor))

    def strings(self) -> None:
        done = 0
        for anchor in signs.strings(self._text):
            if anchor >= done and (island := self._document.island_at(anchor)):
                document = self._document
                is_passed_over = document.in_comment(anchor) or signs.is_digest(self._text, document.code, island)
                done = island[1] if is_passed_over else self._finder.around_string(anchor)

    def names(self, is_claimed: Callable[[str], bool]) -> None:
        for opener in signs.named_lists(self._text, is_claimed):
            if self._document.island_at(opener):
                self._note_if_in_string(opener)
            else:
                self._finder.named(opener, is_claimed)

    def _note_if_in_string(self, offset: int) -> None:
        if not self._document.in_comment(offset):
            self.in_strings.append(offset)
