"""Finds the table that a rule names: `SYMBOL`, `scope::SYMBOL` or `SYMBOL#2`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from consistency_lint.errors import Missing, Unreadable
from consistency_lint.references import Selector
from consistency_lint.source.declarations import declarations_of, declared_names
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.embedded import DEEPEST, embedded_documents
from consistency_lint.tables.model import Table
from consistency_lint.tables.read.initialisers import read
from consistency_lint.tables.read.statements import statement_tables
from consistency_lint.wording import some, suggestion


class _Candidate(NamedTuple):
    offset: int  # in the file
    read: Callable[[], Table]


def _candidates(document: Document, name: str, depth: int = 0) -> Iterator[_Candidate]:
    text = document.text
    if (tables := statement_tables(document, name)) is not None:
        yield from (_Candidate(table.identity.offset, partial(lambda found: found, table)) for table in tables)
        return
    for declaration in declarations_of(document, name):
        yield _Candidate(text.in_file(declaration.at, declaration.at)[0], partial(read, document, declaration))
    if depth < DEEPEST:
        offsets = [match.start() for match in re.finditer(re.escape(name), text.value)]
        for _, inner in embedded_documents(document, offsets):
            yield from _candidates(inner, name, depth + 1)


def _all_candidates(document: Document, name: str) -> list[_Candidate]:
    found = sorted(_candidates(document, name), key=lambda each: each.offset)
    return found if len(found) < 2 else [each for each in found if not _is_mention(each)] or found


def _is_mention(candidate: _Candidate) -> bool:
    """`name = convert(name)`, or `"name = {}"` in a message, declares nothing new."""
    try:
        table = candidate.read()
    except Unreadable:
        return False
    in_message = table.document.text is not table.document.text.file and len(table.values) < 2
    reuses = table.name in table.document.code[table.span[0] + len(table.name) : table.span[1]]
    return (in_message and (not table.values or bool(table.problems))) or (reuses and bool(table.problems))


def find_table(document: Document, selector: Selector) -> Table:
    name, path = selector.name, document.text.file.path
    everywhere = _all_candidates(document, name) if name else []
    if not everywhere:
        raise Missing(f"{path} declares no `{name}`{suggestion(name, _names(document))}")
    found = [
        each for each in everywhere if not selector.scopes or {*selector.scopes} <= {*document.scopes(each.offset)}
    ]
    if selector.ordinal is not None:
        found = [each for at, each in enumerate(found, 1) if at == selector.ordinal]
    if len(found) != 1:
        choices = some(
            f"`{_selector(document, name, each, everywhere)}` (line {document.text.file.line_at(each.offset)})"
            for each in everywhere
        )
        if found:
            raise Unreadable(f"`{selector}` is ambiguous in {path}; choose one of {choices}")
        raise Missing(f"{path} declares no `{selector}`; it has {choices}")
    try:
        table = found[0].read()
    except Unreadable as error:
        raise Unreadable(f"cannot read `{selector}` in {path}: {error}") from None
    if selector.row is None:
        return table
    rows = table.shape.rows
    if table.problems or table.arms or selector.row >= len(rows) or not range(*rows[selector.row]):
        raise Missing(f"`{name}` in {path} has no readable row {selector.row}")
    return table.row(selector.row)


def selector_for(document: Document, table: Table) -> str | None:
    """How a rule would name a discovered table, if it can."""
    everywhere = _all_candidates(document, table.name) if table.name else []
    own = [each for each in everywhere if each.offset == table.identity.offset]
    return _selector(document, table.name, own[0], everywhere) if own else None


def _selector(document: Document, name: str, candidate: _Candidate, everywhere: list[_Candidate]) -> str:
    if len(everywhere) == 1:
        return name
    for scope in reversed(document.scopes(candidate.offset)):
        if not any(scope in document.scopes(other.offset) for other in everywhere if other is not candidate):
            return f"{scope}::{name}"
    return f"{name}#{everywhere.index(candidate) + 1}"


def _names(document: Document) -> set[str]:
    if (tables := statement_tables(document)) is not None:
        return {table.name for table in tables}
    strings = embedded_documents(document, [start for start, end in document.strings if end - start > 20])
    return declared_names(document).union(*(declared_names(inner) for _, inner in strings))
