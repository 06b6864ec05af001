"""Where a name is given its value, in any language."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from consistency_lint.source.document import Document
from consistency_lint.source.languages import PYTHON
from consistency_lint.source.rust import span

_DIMENSIONS = r"(?>\s*+\[[^\[\];\n]{0,80}+\])"
_ATTRIBUTE = r"\s*+(?:__\w++|PROGMEM|alignas|[A-Z_]*?(?:ALIGN|ATTR|SECTION|UNUSED)\w*+)(?:\s*\([^=;\n]*\))?"
_ANNOTATION = r":(?>[^=;(){}\[\]\n,<]|<[^=;\n]*>|\[(?:[^\[\]=\n]|\[[^=\n]*?\])*\]|\([^=;()\n]*\)){1,200}+"
_NUMBER_NEXT = r"(?=\s*+[-+]?\.?\d)"
_TAILS = (
    rf"{_DIMENSIONS}*+(?>{_ATTRIBUTE})*+\s*+(?P<type>{_ANNOTATION})?(?::=|=>(?=\s*(?:\[|new\b))|=(?![=>]))",
    rf"[ \t]++{_DIMENSIONS}++[\w.]++\s*+=",  # Go: var name [4]int =
    rf"(?P<braces>){_DIMENSIONS}*+\s*+(?=\{{[\s{{]*+[-+]?\.?\d)",  # C++: name{1, 2}
    r"\s*+:(?=\s*+(?:&?\[|vec!|new\b))(?![^=\n]{0,200}\]\s*=)",  # a key or field
    rf"\s*+,\s*+(?P<size>\w++)\s*+\){_NUMBER_NEXT}",  # BEGIN(type, name, size) 1, 2
    rf"\s*+\){_DIMENSIONS}++\s*+=",  # ALIGNED(16, type, name)[4] =
)
_TAIL = re.compile("|".join(_TAILS))
_NAME = re.compile(r"(?<![\w$])[A-Za-z_$][\w$]*+")
_KEY = re.compile(r'" *+"\s*+:')
_AFTER_TYPE = re.compile(r"[\w*&>)](?<!new)(?<!return)(?<!stackalloc)[\s*&]+$")
_KEYWORDS = frozenset(("return", "else", "new", "do", "case", "default", "const"))


class Declaration(NamedTuple):
    name: str
    at: int  # the name
    value: int  # where its value starts
    before: str  # the rest of the head, which holds the type and the length
    after: str
    size: str | None = None  # the length that an opening macro gives


def _at(document: Document, start: int, end: int) -> Declaration | None:
    code = document.code
    name, tail = code[start:end], _TAIL.match(code, end)
    if code[max(0, start - 40) : start].rstrip(" \t").endswith("define"):
        return None if code[end : end + 1] == "(" else Declaration(name, start, end, "define", "")
    if not tail or name in _KEYWORDS or (tail["type"] and document.language.types_first):
        return None
    line = code[max(0, start - 200) : start].rpartition("\n")[2]
    before = re.split(r"[;{}=]", line)[-1]
    lead = code[max(0, start - 40) : start]
    typed = document.language is not PYTHON and _AFTER_TYPE.search(lead)
    if tail["braces"] is not None and not typed:
        return None  # `new int[] {1` and `[]byte{1` name a type
    if tail[0].startswith("[") and not typed and not code[tail.end() : tail.end() + 40].lstrip().startswith("{"):
        return None  # name[i] = value assigns to an element
    return Declaration(name, start, tail.end(), before, tail[0], tail["size"])


def _key(document: Document, key: re.Match[str]) -> Declaration:
    name = document.text.value[key.start() + 1 : key.start() + key[0].rindex('"')]
    return Declaration(name, key.start() + 1, key.end(), "", "")


def declarations_between(document: Document, start: int, end: int) -> Iterator[Declaration]:
    """The declarations whose names stand in a span, last first."""
    found = [*_NAME.finditer(document.code, start, end), *_KEY.finditer(document.code, start, end)]
    for match in sorted(found, key=re.Match.start, reverse=True):
        if match.re is _KEY:
            yield _key(document, match)
        elif declaration := _at(document, *match.span()):
            yield declaration


def declarations_of(document: Document, name: str) -> Iterable[Declaration]:
    if items := list(_rust_items(document, name)):
        return items
    if len(document.constants) > 64:  # one pass now costs less than one for each name
        return _by_name(document).get(name, [])
    return (each for each in _where_mentioned(document, name) if each and each.name == name)


def _where_mentioned(document: Document, name: str) -> Iterator[Declaration | None]:
    text, at = document.text.value, -1
    while (at := text.find(name, at + 1)) >= 0:
        if at and text[at - 1] in "\"'" and (key := _KEY.match(document.code, at - 1)):
            yield _key(document, key)
        elif word := _NAME.match(document.code, at):
            yield _at(document, *word.span())


def _rust_items(document: Document, name: str) -> Iterator[Declaration]:
    rust = document.rust
    for item in rust.nodes("constant") if rust else ():
        label, value = item.child_by_field_name("name"), item.child_by_field_name("value")
        if label and value and document.code[slice(*span(label))] == name:
            before = document.code[item.start_byte : label.start_byte]
            after = document.code[label.end_byte : value.start_byte]
            yield Declaration(name, label.start_byte, value.start_byte, before, after)


@lru_cache(maxsize=4)
def _by_name(document: Document) -> dict[str, list[Declaration]]:
    found: dict[str, list[Declaration]] = {}
    for declaration in declarations_between(document, 0, len(document.code)):
        found.setdefault(declaration.name, []).insert(0, declaration)
    return found


def declared_names(document: Document) -> set[str]:
    return set(_by_name(document))
