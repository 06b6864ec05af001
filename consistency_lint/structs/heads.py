"""Where each language defines a struct, with its name and the names of its fields. Nothing is parsed yet."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from consistency_lint.structs.excerpts import BRACKETS, blanked, closer
from consistency_lint.structs.model import Dialect


class Definition(NamedTuple):
    start: int
    name: str
    text: str  # from `start`, comments blanked
    fields: list[str]


# Each file needs few of these, so `re` compiles them when they are first used.
_GAP = r'(?>\s++|//[^\n]*+|/\*[^*\n]*+\*/|\\n"\s*+")*+'  # the last is a line's end in a quoted kernel
_C_WORDS = rf"(?>\s*+(?:\w++(?:\s*+{BRACKETS})?|\[\[[^\]]*+\]\])){{0,5}}+"
_C_HEAD = rf"\b(?P<words>{_C_WORDS}){_GAP}(?P<base>:[^;{{}}()]{{1,200}}+)?\{{"
_GLSL_BLOCK = rf"\s++(?>(?:readonly|writeonly|restrict|coherent)\s++)*+(?P<block>\w++){_GAP}\{{"
_GLSL_QUALIFIERS = r"layout\s*\([^;{}]*\)[\w\s]*$"
_WGSL_STRUCT = r"struct\s++(\w++)\s*+\{"
_RUST_STRUCT = r"(?:struct|union)\s++(\w++)\s*+(<[^;{}]{0,400}+)?([({])"
_RUST_ATTRIBUTES = r"(?>#\[(?>[^\[\]]++|\[[^\[\]]*+\])*+\]\s*+)*+(?:pub\s*+(?:\([^()]*+\)\s*+)?)?"
_ZIG_STRUCT = r"const\s++(\w++)\s*+=\s*+(?:(?:extern|packed)\s++)?(?:struct|union)\s*+\{"
_ZIG_DECLARATION = r"\b(?:fn|const|var)\s[^;}]*+|\([^()]*+\)"
_METHOD_END = r"\)(?>\s*+(?:const|noexcept|override)\b)*+\s*+(?:;|\$|:(?>[^;$]++|\$\s*+,)*+\$)"  # `$` is a body
_NAMED_FIELD = r"(?<![\w:])(\w++)\s*+:(?!:)"
_NOT_A_NAME = rf"\[\[.*?\]\]|\w+\s*{BRACKETS}|\bfinal\b|\b\w*(?:PACKED|packed\b|_ALIGN)\w*"
_NUMBER = r"(?:packed_)?(?:u?(?:char|short|int|long)|float|half|double|bool|void)\d*(?:_t)?"

_C_TAIL = re.compile(r"[^;{}#]{0,200}+;")
_TYPEDEF = re.compile(r"typedef\s[\w\s()]{0,60}$")
_NO_FIELDS = re.compile(r"=[^;,{}]*+|\[[^\]]*+\]++|<[^<>;]*+>|static [^;]*+|using [^;]*+|operator\b[^;]*+")
_INNER_BRACES = re.compile(r"\{[^{}]*+\}")
_C_FIELD = re.compile(r"[;,]\s*+(\w++)")  # in reversed text, where a pattern can start with a literal
_OWNS_MEMORY = re.compile(r"std::(?!array|u?int|size_t|byte)|virtual ")
_LONGEST_ATTRIBUTES = 2000


def is_number(name: str) -> bool:
    return bool(re.fullmatch(_NUMBER, name))


def c_heads(code: str, dialect: Dialect, every: bool) -> Iterator[re.Match[str]]:
    """A pattern that starts with one word is many times as fast as one that starts with a choice."""
    keywords = ("struct", "union", "class") if every else ("struct",)
    for keyword in keywords:
        yield from re.finditer(keyword + _C_HEAD, code)
    if dialect is Dialect.GLSL:
        for keyword in ("uniform", "buffer"):
            yield from re.finditer(keyword + _GLSL_BLOCK, code)


def c_definitions(code: str, found: Iterable[re.Match[str]], every: bool) -> list[Definition]:
    """Without `every`, what no kernel could mirror is left out: most of C++'s structs, and blocks of one array."""
    definitions = []
    for head in found:
        before = code[max(0, head.start() - 1) : head.start()]
        end = -1 if before.isalnum() or before == "_" else closer(code, head.end() - 1)
        if end < 0:
            continue
        if "block" in head.re.groupindex:
            if every or code.count(";", head.end(), end) + code.count(",", head.end(), end) > 1:
                definitions.append(_glsl_block(code, head, end))
        elif every or not (head["base"] or _owns_memory(code[head.end() : end - 1])):
            definitions += _c_struct(code, head, end)
    return definitions


def _owns_memory(body: str) -> bool:
    """By its fields. What its methods call says nothing of them."""
    sign = _OWNS_MEMORY.search(body)
    may_be_in_a_method = sign is not None and "{" in body[: sign.start()]
    return bool(_OWNS_MEMORY.search(_without_braces(body, "$")) if may_be_in_a_method else sign)


def _c_struct(code: str, head: re.Match[str], end: int) -> list[Definition]:
    start = head.start()
    lead = code[max(0, start - 80) : start]
    tail = _C_TAIL.match(code, end)
    if not tail or "/" in tail[0]:
        tail = _C_TAIL.match(blanked(code[end : end + 200]))
    if not tail or lead.rstrip().endswith(("(", "enum")):
        return []  # a function that returns a struct, a cast, or an `enum class`
    typedef = _TYPEDEF.search(lead)
    name = (typedef and _last_name(tail[0][:-1].partition(",")[0])) or _last_name(head["words"])
    start -= len(typedef[0]) if typedef else 0
    whole = blanked(code[start:end]) + tail[0]
    return [Definition(start, name, whole, _c_fields(whole[head.end() - start : end - start - 1]))] if name else []


def _last_name(words: str) -> str:
    if (name := words.strip()).isidentifier():
        return name
    return "".join(re.findall(r"(?<![*\w])\w+", re.sub(_NOT_A_NAME, "", words))[-1:]) if name else ""


def _c_fields(body: str) -> list[str]:
    if "enum" in body:
        body = re.sub(r"enum\b[^;{}]*+\{[^{}]*+\}", "", body)
    if "(" in body:
        body = re.sub(BRACKETS, "()", _without_braces(body, "$"))  # an anonymous union's members are lost too
        body = re.sub(r"__attribute__\s*\(\)|\$", "", re.sub(_METHOD_END, ");", body))
    backwards = _C_FIELD.findall(_NO_FIELDS.sub("", body)[::-1])
    return " ".join(backwards)[::-1].split()


def _without_braces(body: str, mark: str = "") -> str:
    replaced = 1
    while replaced:
        body, replaced = _INNER_BRACES.subn(mark, body)
    return body


def _glsl_block(code: str, head: re.Match[str], end: int) -> Definition:
    qualifiers = re.search(_GLSL_QUALIFIERS, blanked(code[max(0, head.start() - 200) : head.start()]))
    start = head.start() - (len(qualifiers[0]) if qualifiers else 0)
    whole = blanked(code[start:end])
    body = re.sub(r"layout\s*\([^()]*\)", "", whole[head.end() - start :])
    return Definition(start, head["block"], whole, _c_fields(body))


def wgsl_definitions(code: str) -> Iterator[Definition]:
    for head in re.finditer(_WGSL_STRUCT, code):
        if (end := closer(code, head.end() - 1)) >= 0:
            text = code[head.start() : end]
            yield Definition(head.start(), head[1], text, re.findall(_NAMED_FIELD, text))


def rust_definitions(text: str) -> Iterator[Definition]:
    """Its comments need not be blanked, though a struct inside a block comment or a string is then found too."""
    for head in re.finditer(_RUST_STRUCT, text):
        opener = head.end() - 1
        if text[opener] == "{":
            end = closer(text, opener)
        else:
            end = brackets.end() if (brackets := re.compile(BRACKETS).match(text, opener)) else -1
        if end >= 0:
            start = rust_item_start(text, head.start())
            code = blanked(text[start:end])
            yield Definition(start, head[1], code, re.findall(_NAMED_FIELD, code[opener - start :]))


def rust_item_start(text: str, keyword: int) -> int:
    """Where the attributes before a keyword begin."""
    first = max(0, keyword - _LONGEST_ATTRIBUTES)
    first = max(first, text.rfind("\n}", first, keyword))
    lead = blanked(text[first:keyword])
    at = lead.find("#[", max(lead.rfind("}"), lead.rfind(";"), 0))
    return first + at if at >= 0 and re.fullmatch(_RUST_ATTRIBUTES, lead[at:]) else keyword


def zig_definitions(code: str) -> Iterator[Definition]:
    for head in re.finditer(_ZIG_STRUCT, code):
        if (end := closer(code, head.end() - 1)) >= 0:
            body = re.sub(_ZIG_DECLARATION, "", _without_braces(code[head.end() : end - 1], ";"))
            yield Definition(head.start(), head[1], code[head.start() : end], re.findall(_NAMED_FIELD, body))
