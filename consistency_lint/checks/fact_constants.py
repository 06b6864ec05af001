"""Follows a constant that a pinned group uses to the file that defines it."""

import os
from dataclasses import replace
from functools import cached_property

from consistency_lint import limits
from consistency_lint.errors import PastLimit, Unreadable
from consistency_lint.facts.lookup import definitions
from consistency_lint.facts.names import last_part
from consistency_lint.facts.values import Outside, evaluated
from consistency_lint.project import Project
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import MARKDOWN
from consistency_lint.wording import some
from consistency_lint.workspace import Workspace


class Constants:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._values: dict[tuple[str, str], int | None] = {}
        self._depth = 0

    def seen_from(self, document: Document) -> Outside:
        return lambda name, _member: self._value(document, name)

    @cached_property
    def _documents(self) -> list[Document]:
        documents = []
        whole = replace(self._project, paths=(self._project.files.root,))
        for name in Workspace(whole).members[0].wanted:
            try:
                documents.append(self._project.files.open(name))
            except Unreadable:
                continue  # the run says so, when it reads the file for tables
        return [document for document in documents if document.language is not MARKDOWN]

    def _value(self, asker: Document, name: str) -> int | None:
        key = asker.text.file.key, name
        if key not in self._values:
            if self._depth >= limits.NESTING:
                raise PastLimit.nesting()
            self._values[key] = None  # also ends a cycle
            self._depth += 1
            try:
                self._values[key] = self._look_up(asker, name)
            except Unreadable:
                del self._values[key]
                raise
            finally:
                self._depth -= 1
        return self._values[key]

    def _look_up(self, asker: Document, name: str) -> int | None:
        """Its own file is asked first, then those in its language, then the rest. The answer must be the only one."""
        found = self._in([asker], name)
        if not found:
            others = [each for each in self._documents if each.text.file.key != asker.text.file.key]
            found = self._in([each for each in others if each.language is asker.language], name)
            found = found or self._in([each for each in others if each.language is not asker.language], name)
        if len(found) > 1:
            raise Unreadable(f"`{name}` has {len(found)} values: {some(f'{v} at {at}' for v, at in found.items())}")
        return next(iter(found), None)

    def _in(self, documents: list[Document], name: str) -> dict[int, str]:
        """Each value, with a place that gives it."""
        own = last_part(name)
        qualifier = last_part(name.removesuffix(own).rstrip(":."))
        found = [
            (document, listing, entry)
            for document in documents
            if own in document.text.value
            for listing, entry in definitions(document, own)
        ]
        in_scope = [each for each in found if qualifier and qualifier in (each[1].symbol, _module(each[0]))]
        values = {}
        for document, listing, entry in in_scope or found:
            up_to_it = listing.entries[: listing.entries.index(entry) + 1]
            group = evaluated(document, listing._replace(entries=up_to_it), self.seen_from(document))
            place = document.text.position(entry.at[0])
            cells = group.members[-1].cells
            if len(cells) != 1 or cells[0].value is None:
                why = cells[0].problem if cells and cells[0].problem else "it is not one whole number"
                raise Unreadable(f"`{name}` at {place.path}:{place.line}: {why}")
            values[cells[0].value] = f"{place.path}:{place.line}"
        return values


def _module(document: Document) -> str:
    return os.path.splitext(os.path.basename(document.text.file.path))[0]
