"""Where each language defines a struct, with its name and the names of its fields. Nothing is parsed yet."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from consistency_lint.structs.excerpts import BRACKETS, blanked, closer, line_before


class Definition(NamedTuple):
    start: int
    name: str
    text: str  # from `start`, comments blanked
    fields: list[str]


_GAP = r'(?>\s++|//[^\n]*+|/\*[^*\n]*+\*/|\\n"\s*+")*+'  # the last is a line's end in a quoted kernel
_C_WORDS = rf"(?>{_GAP}(?:\w++(?:\s*+{BRACKETS})?|\[\[[^\]]*+\]\])){{0,5}}+"
_C_HEAD = rf"\b(?P<words>{_C_WORDS}){_GAP}(?::[^;{{}}()]{{1,200}}+)?\{{"
C_STRUCT = re.compile(rf"struct{_C_HEAD}")
C_RECORD = re.compile(rf"(?:struct|union|class){_C_HEAD}")
_C_TAIL = re.compile(r"[^;{}#]{0,200}+;")
_TYPEDEF = re.compile(r"\btypedef\s[\w\s()]{0,60}$")
_NOT_A_NAME = re.compile(rf"\[\[.*?\]\]|\w+\s*{BRACKETS}|\bfinal\b|\b\w*(?:PACKED|packed\b|_ALIGN)\w*")
_NO_FIELDS = re.compile(r"=[^;,{}]*+|\[[^\]]*+\]++|\([^()]*+\)[\w\s]*+")  # values, lengths and parameters
_INNER_BRACES = re.compile(r"\{[^{}]*+\}")
_C_FIELD = re.compile(r"[;,]\s*+(\w++)")  # in reversed text, where a pattern can start with a literal
_NAMED_FIELD = re.compile(r"(?<![\w:])(\w++)\s*+:(?!:)")

GLSL_BLOCK = re.compile(rf"(?:uniform|buffer)\s++(?:(?:readonly|writeonly|restrict|coherent)\s++)*+(\w++){_GAP}\{{")
_GLSL_QUALIFIERS = re.compile(r"(?:layout\s*\([^;{}]*\)[\w\s]*)$")
_WGSL_STRUCT = re.compile(r"struct\s++(\w++)\s*+\{")
_RUST_STRUCT = re.compile(r"(?:struct|union)\s++(\w++)\s*+(<[^;{}]*+)?([({])")
_RUST_ATTRIBUTES = re.compile(r"(?:#\[(?>[^\[\]]++|\[[^\[\]]*+\])*+\]\s*+)*+(?:pub\s*+(?:\([^()]*+\)\s*+)?)?$")
_ZIG_STRUCT = re.compile(r"const\s++(\w++)\s*+=\s*+(?:(?:extern|packed)\s++)?(?:struct|union)\s*+\{")
_ZIG_DECLARATION = re.compile(r"\b(?:fn|const|var)\s[^;}]*+|\([^()]*+\)")
_LONGEST_ATTRIBUTES = 2000


def c_definition(text: str, head: re.Match[str]) -> Definition | None:
    """`head` is a match of `C_STRUCT` or `C_RECORD`."""
    start = head.start()
    lead = text[max(0, start - 80) : start]
    end = closer(text, head.end() - 1)
    if end < 0 or lead[-1:].isalnum() or lead.rstrip().endswith(("_", "(", "enum")):
        return None
    tail = _C_TAIL.match(blanked(text[end : end + 200]))
    if not tail:
        return None  # a function that returns a struct
    typedef = _TYPEDEF.search(lead) if "typedef" in lead else None
    tags = re.findall(r"\w+", _NOT_A_NAME.sub("", blanked(head["words"])))
    aliases = re.findall(r"(?<![*\w])\w+", _NOT_A_NAME.sub("", tail[0].partition(",")[0])) if typedef else []
    if not aliases and not tags:
        return None
    start -= len(typedef[0]) if typedef else 0
    whole = blanked(text[start:end]) + tail[0]
    return Definition(start, (aliases or tags)[-1], whole, _c_fields(whole[head.end() - start : end - start - 1]))


def _c_fields(body: str) -> list[str]:
    if "(" in body:
        body = _without_braces(body)  # of methods; an anonymous union's members are worth keeping
    return [name[::-1] for name in reversed(_C_FIELD.findall(_NO_FIELDS.sub(_dropped, body)[::-1]))]


def _dropped(found: re.Match[str]) -> str:
    return ")" if found[0][0] == "(" else ""


def _without_braces(body: str, mark: str = "") -> str:
    replaced = 1
    while replaced:
        body, replaced = _INNER_BRACES.subn(mark, body)
    return body


def glsl_block(text: str, head: re.Match[str]) -> Definition | None:
    end = closer(text, head.end() - 1)
    if end < 0 or line_before(text, head.start())[-1:].isalnum():
        return None
    qualifiers = _GLSL_QUALIFIERS.search(blanked(text[max(0, head.start() - 200) : head.start()]))
    start = head.start() - (len(qualifiers[0]) if qualifiers else 0)
    whole = blanked(text[start:end])
    body = re.sub(r"layout\s*\([^()]*\)", "", whole[head.end() - start :])
    return Definition(start, head[1], whole, _c_fields(body))


def wgsl_definitions(code: str) -> Iterator[Definition]:
    for head in _WGSL_STRUCT.finditer(code):
        if (end := closer(code, head.end() - 1)) >= 0:
            yield Definition(
                head.start(), head[1], code[head.start() : end], _NAMED_FIELD.findall(code, head.end(), end)
            )


def rust_definitions(code: str) -> Iterator[Definition]:
    for head in _RUST_STRUCT.finditer(code):
        opener = head.end() - 1
        brackets = re.compile(BRACKETS).match(code, opener)
        end = brackets.end() if brackets else closer(code, opener)
        if end >= 0:
            start = rust_item_start(code, head.start())
            yield Definition(start, head[1], code[start:end], _NAMED_FIELD.findall(code, opener, end))


def rust_item_start(code: str, keyword: int) -> int:
    """Where the attributes before a keyword begin."""
    first = max(0, keyword - _LONGEST_ATTRIBUTES)
    first = max(first, code.rfind("}", first, keyword), code.rfind(";", first, keyword))
    at = code.find("#[", first, keyword)
    return at if at >= 0 and _RUST_ATTRIBUTES.match(code, at, keyword) else keyword


def zig_definitions(code: str) -> Iterator[Definition]:
    for head in _ZIG_STRUCT.finditer(code):
        if (end := closer(code, head.end() - 1)) >= 0:
            body = _ZIG_DECLARATION.sub("", _without_braces(code[head.end() : end - 1], ";"))
            yield Definition(head.start(), head[1], code[head.start() : end], _NAMED_FIELD.findall(body))
