"""Where a name is given its value, in any language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from consistency_lint.source.document import Document
from consistency_lint.source.languages import PYTHON
from consistency_lint.source.rust import span

_DIMENSIONS = r"(?:\s*+\[[^\[\];\n]{0,80}+\])"
_ATTRIBUTE = r"\s*+(?:__\w++|PROGMEM|alignas|[A-Z_]*?(?:ALIGN|ATTR|SECTION|UNUSED)\w*+)(?:\s*\([^=;\n]*\))?"
_ANNOTATION = r":(?:[^=;(){}\[\]\n,<]|<[^=;\n]*>|\[(?:[^\[\]=\n]|\[[^=\n]*?\])*\]|\([^=;()\n]*\)){1,200}+"
_NUMBER_NEXT = r"(?=\s*+[-+]?\.?\d)"
_TAILS = (
    rf"{_DIMENSIONS}*+(?:{_ATTRIBUTE})*+\s*+(?:{_ANNOTATION})?(?::=|=>(?=\s*(?:\[|new\b))|=(?![=>]))",
    rf"[ \t]++{_DIMENSIONS}++[\w.]++\s*+=",  # Go: var name [4]int =
    rf"{_DIMENSIONS}*+\s*+(?=\{{[\s{{]*+[-+]?\.?\d)",  # C++: name{1, 2}
    r"\s*+:(?=\s*+(?:&?\[|vec!|new\b))(?![^=\n]{0,200}\]\s*=)",  # a key or field
    rf"\s*+,\s*+(?P<size>\w++)\s*+\){_NUMBER_NEXT}",  # BEGIN(type, name, size) 1, 2
    rf"\s*+\){_DIMENSIONS}++\s*+=",  # ALIGNED(16, type, name)[4] =
)
_TAIL = re.compile("|".join(_TAILS))
_NAME = re.compile(r"(?<![\w$])[A-Za-z_$][\w$]*+")
_KEY = re.compile(r'" *+"\s*+:')
_DEFINE = re.compile(r"#\s*define\s+$")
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
    name = code[start:end]
    line = code[max(0, start - 200) : start].rpartition("\n")[2]
    if _DEFINE.search(line):
        return None if code[end : end + 1] == "(" else Declaration(name, start, end, line, "")
    tail = _TAIL.match(code, end)
    if not tail or name in _KEYWORDS:
        return None
    before = re.split(r"[;{}=]", line)[-1]
    typed = (
        re.search(r"[\w*&>][\s*&]+$", code[max(0, start - 40) : start]) and document.language is not PYTHON
    )
    if (
        tail[0].startswith("[")
        and not typed
        and not code[tail.end() : tail.end() + 40].lstrip().startswith("{")
    ):
        return None  # name[i] = value assigns to an element
    return Declaration(name, start, tail.end(), before, tail[0], tail["size"])


def declarations_between(document: Document, start: int, end: int) -> Iterator[Declaration]:
    """The declarations whose names stand in a span, last first."""
    found = [*_NAME.finditer(document.code, start, end), *_KEY.finditer(document.code, start, end)]
    for match in sorted(found, key=re.Match.start, reverse=True):
        if match.re is _KEY:
            name = document.text.value[match.start() + 1 : match.start() + match[0].rindex('"')]
            yield Declaration(name, match.start() + 1, match.end(), "", "")
        elif declaration := _at(document, *match.span()):
            yield declaration


def declarations_of(document: Document, name: str) -> list[Declaration]:
    if items := list(_rust_items(document, name)):
        return items
    found = []
    for match in re.finditer(rf"{re.escape(name)}(?![\w$])", document.text.value):
        start = match.start()
        near = declarations_between(document, max(0, start - 1), match.end() + 40)
        found += [each for each in near if each.at == start and each.name == name]
    return found


def _rust_items(document: Document, name: str) -> Iterator[Declaration]:
    rust = document.rust
    for item in rust.nodes("constant") if rust else ():
        label, value = item.child_by_field_name("name"), item.child_by_field_name("value")
        if label and value and document.code[slice(*span(label))] == name:
            before = document.code[item.start_byte : label.start_byte]
            after = document.code[label.end_byte : value.start_byte]
            yield Declaration(name, label.start_byte, value.start_byte, before, after)


def declared_names(document: Document) -> set[str]:
    return {each.name for each in declarations_between(document, 0, len(document.code))}
