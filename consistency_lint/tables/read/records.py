"""The fields of the structs that a file defines, which give a table's rows their names, order and types."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from consistency_lint.source.declarations import Declaration
from consistency_lint.source.type_names import type_in
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import GO, RUST, ZIG, C
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.numbers import NumberType

_STRUCT = lazy(r"struct\b\s*+(?P<tag>\w*+)\s*+\{(?P<body>[^{}]*+)\}\s*+(?P<after>\w*+)")
_NAME_BEFORE = lazy(r"(?:type|const) (\w+)[ =]+(?:extern |packed )?$")
_NAMES = r"(?P<names>\w+(?:\s*,\s*\w+)*)"
_NAME_FIRST = lazy(r"(?:pub(?:\(\w+\))? )?(?P<names>\w+)\s*:(?P<type>[^\[(<=]+)")
# For each language: what parts two members, and what a member of one plain value looks like.
_MEMBERS = {
    C: (";", lazy(rf"(?P<type>[\w\s:]+?[\s*]+){_NAMES}")),
    GO: ("[;\n]", lazy(rf"{_NAMES}\s+(?P<type>[\w.*]+)")),
    RUST: (",", _NAME_FIRST),
    ZIG: (",", _NAME_FIRST),
}


class Field(NamedTuple):
    name: str
    type: NumberType | None = None


def fields_of(document: Document, declaration: Declaration, head: str) -> tuple[Field, ...]:
    """Those of the struct that a declaration's type names. None if it has more than plain values in it."""
    if (language := C if document.language.is_c else document.language) not in _MEMBERS:
        return ()
    bodies = _struct_bodies(document)
    words = [*re.findall(r"\w+", f"{declaration.head} {head}"), declaration.name]
    named = {body for word in words for body in bodies.get(word, ())}
    if len(named) != 1:
        return ()
    separator, member = _MEMBERS[language]
    fields: list[Field] = []
    for text in filter(None, map(str.strip, re.split(separator, named.pop()))):
        if not (match := member.fullmatch(text)):
            return ()
        kind = None if "*" in match["type"] else type_in(match["type"], document)
        fields += [Field(name, kind) for name in re.findall(r"\w+", match["names"])]
    return tuple(fields)


def type_of_field(fields: Sequence[Field], keys: Sequence[object]) -> NumberType | None:
    """Of the last of a record's items so far, each of which names its field or takes the next."""
    names, place = [field.name for field in fields], -1
    for key in keys:
        place = names.index(key) if isinstance(key, str) and key in names else place + 1
    return fields[place].type if place < len(fields) else None


@lru_cache(maxsize=4)
def _struct_bodies(document: Document) -> dict[str, list[str]]:
    """By tag, by alias, and by the name of a variable that is declared with the struct."""
    bodies: dict[str, list[str]] = {}
    for struct in document.matches("struct", _STRUCT):
        before = _NAME_BEFORE.search(document.code, max(0, struct.start() - 100), struct.start())
        names = [before[1]] if before else [struct["tag"], struct["after"] if document.language.is_c else ""]
        for name in filter(None, names):
            bodies.setdefault(name, []).append(struct["body"])
    return bodies
