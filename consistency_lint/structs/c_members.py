"""The members of a struct in C, C++, CUDA, Metal, OpenCL or GLSL."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from consistency_lint.errors import Unreadable
from consistency_lint.structs.excerpts import BRACKETS, closer, split
from consistency_lint.structs.model import Body, Member

# What a macro can stand for, given its name and its bracketed arguments. Nothing, if it is no macro.
Expand = Callable[[str, str], list[str]]

_PLAIN_MEMBER = re.compile(r"\s*+(\w++(?:::\w++)?)\s++(\w++)\s*+(?:\[([^\][]*+)\]\s*+)?;")  # as most are
_STATEMENT = re.compile(rf"(?>[^;{{}}(#]++|{BRACKETS})*+")
_REST_OF_STATEMENT = re.compile(r"(?>[^;{}]++|\{[^{}]*+\})*+")
_REST_OF_CONSTRUCTOR = re.compile(r"(?>\s*+,[^{};]*+\{[^{}]*+\})*+(?:\s*+\{[^{}]*+\})?")  # after `: a{0}`
_BEFORE_VALUE = re.compile(rf"(?>[^={{(]++|{BRACKETS})*+")
_NOISE = re.compile(r"(?>\s++|;|(?:public|private|protected)\s*+:|#\s*+(?:define|undef|pragma (?!pack))[^\n]*+)*+")
_NO_STORAGE = re.compile(r"\s*(?:static|using|typedef|friend|template|static_assert|_Static_assert)\b|.*?\boperator\b")
_RECORD = re.compile(r"\b(struct|union|class|enum)\b")
_ATTRIBUTE = re.compile(
    rf"""(?x)
      \[\[ (?P<bracketed> .*? ) \]\]
    | \b (?P<name> alignas | _Alignas | layout | _*[A-Z][A-Z\d_]{{2,}} | __\w+ ) \b \s*+ (?P<arguments> {BRACKETS} )?
    """
)
_ALIGNERS = ("alignas", "_Alignas", "__align__", "__builtin_align__")
_ALIGNED = re.compile(rf"\b_*align(?:ed)?_*\s*({BRACKETS})")
_STAGE_ATTRIBUTE = re.compile(r"\b(?:attribute|position|color|user|point_size|flat|id|texture|sampler|buffer)\b")
_CHANGES_TYPE = re.compile(r"vector|mode|no_unique_address|aligned_*\s*(?!\s*\()(?:\W|$)")
_QUALIFIERS = re.compile(
    r"\b(?:const|volatile|mutable|struct|union|enum|restrict|__restrict_*|__extension__|highp|mediump|lowp|precise"
    r"|readonly|writeonly|coherent)\b"
)
_DECLARATOR = re.compile(r"(?s)(?P<type>.*?)(?P<name>\b[A-Za-z_]\w*+)\s*+(?P<lengths>(?>\[[^\][]*+\]\s*+)*+)")
_FUNCTION_POINTER = re.compile(r"[^()]*\(\s*\*\s*(\w+)\s*\)\s*\(")
_LENGTH = re.compile(r"\[([^\][]*)\]")


class Attributes(NamedTuple):
    rest: str  # the declaration, with spaces where they stood
    aligns: tuple[str, ...] = ()
    is_packed: bool = False
    layout: str = ""  # GLSL's qualifiers


def c_body(text: str, expand: Expand) -> Body:
    """`text` starts at or before the keyword, and may go on past the closing brace."""
    opener = text.index("{")
    return _body(text, 0, opener, expand)


def _body(text: str, start: int, opener: int, expand: Expand) -> Body:
    end = closer(text, opener)
    members: list[Member] = []
    try:
        head = attributes_of(text[start:opener], expand)
        tail = attributes_of(text[end:].partition(";")[0], expand)
        if re.search(r"(?<!:):(?!:)", head.rest):
            raise Unreadable("it has a base class")
        if "virtual " in text[opener:end]:
            raise Unreadable("it has virtual methods")
    except Unreadable as error:
        return Body((), unresolved=str(error))
    named = re.search(r"\w", tail.rest)
    own = attributes_of(text[end : end + named.start()], expand) if named else tail  # the rest are the name's
    is_union = bool(re.search(r"\bunion\b", head.rest))
    body = Body((), head.aligns + own.aligns, is_packed=head.is_packed or own.is_packed, is_union=is_union)
    try:
        members.extend(_members(text, opener + 1, end - 1, expand))
        if tail.aligns != own.aligns:
            raise Unreadable("an alignment follows its name")
    except Unreadable as error:
        body = body._replace(unresolved=str(error))
    return body._replace(members=tuple(members))


def _members(text: str, at: int, end: int, expand: Expand) -> Iterator[Member]:
    while True:
        while (plain := _PLAIN_MEMBER.match(text, at, end)) and plain[1] not in ("struct", "class", "enum", "friend"):
            yield Member(plain[2], plain.start(2), plain[1], () if plain[3] is None else (plain[3],))
            at = plain.end()
        start = _end_of(_NOISE, text, at, end)
        if start >= end:
            return
        at = _end_of(_STATEMENT, text, start, end)
        if text[at] not in ";{":
            raise Unreadable("the preprocessor decides what follows" if text[at] == "#" else "it cannot be parsed")
        if text[at] == ";":
            yield from _declaration(text, start, at, expand)
            continue
        opener, at = at, closer(text, at)
        if at < 0:
            raise Unreadable("it cannot be parsed")
        head = text[start:opener]
        if _NO_STORAGE.match(head) or _is_method(attributes_of(head, expand).rest):
            at = _end_of(_REST_OF_CONSTRUCTOR, text, at, end)
            continue
        stop = _end_of(_REST_OF_STATEMENT, text, at, end)
        if _RECORD.search(head) and "=" not in head:
            yield from _defined_in_place(text, start, opener, (at, stop), expand)
        else:
            yield from _declaration(text, start, stop, expand)
        at = stop


def _end_of(pattern: re.Pattern[str], text: str, start: int, end: int) -> int:
    found = pattern.match(text, start, end)
    return found.end() if found else start


def _is_method(declaration: str) -> bool:
    return "(" in _LENGTH.sub("", declaration.partition("=")[0]) and not _FUNCTION_POINTER.match(declaration)


def _defined_in_place(text: str, start: int, opener: int, tail: tuple[int, int], expand: Expand) -> Iterator[Member]:
    head = attributes_of(text[start:opener], expand).rest
    names = re.sub(r"__attribute__\s*\(\(.*?\)\)", lambda found: " " * len(found[0]), text[tail[0] : tail[1]])
    if re.search(r"\benum\b", head):
        inline, kind = None, head.partition(":")[2].strip() or "int"
    else:
        inline, kind = (
            _body(text[: tail[0]] + _own_attributes(text[tail[0] : tail[1]]), start, opener, expand),
            "struct",
        )
    if not names.strip():
        if inline and head.split()[-1] in ("struct", "union"):  # with a tag, it only declares a type
            yield Member("", start, kind, inline=inline)
        return
    for first, last in split(names, 0, len(names)):
        declarator = _DECLARATOR.fullmatch(re.split(r"[={]", names[first:last])[0])
        if not declarator or declarator["type"].strip():
            raise Unreadable(f"`{names.strip()}` cannot be parsed")
        lengths = tuple(_LENGTH.findall(declarator["lengths"]))
        yield Member(declarator["name"], tail[0] + first + declarator.start("name"), kind, lengths, inline=inline)


def _own_attributes(tail: str) -> str:
    return " " + " ".join(re.findall(r"__attribute__\s*\(\(.*?\)\)+", tail))


def _declaration(text: str, start: int, end: int, expand: Expand) -> Iterator[Member]:
    statement = text[start:end]
    if _NO_STORAGE.match(statement) or re.fullmatch(r"(?:struct|class|enum)\s+\w+\s*", statement):
        return
    if pointer := _FUNCTION_POINTER.match(statement):
        yield Member(pointer[1], start + pointer.start(1), "void *")
        return
    if re.fullmatch(rf"[A-Z\d_]{{3,}}\s*(?:{BRACKETS})?\s*", statement):
        raise Unreadable(f"`{statement.strip()}` is a macro")
    shared: Attributes | None = None  # the type, and what is said of it before the first name
    for first, last in split(text, start, end):
        attributes = attributes_of(text[first : _end_of(_BEFORE_VALUE, text, first, last)], expand)
        if _is_method(attributes.rest):
            return
        declarator = _DECLARATOR.fullmatch(attributes.rest)
        if not declarator or not (shared or declarator["type"].strip()):
            what = "is a bit-field" if re.search(r":\s*\w+\s*$", attributes.rest) else "cannot be parsed"
            raise Unreadable(f"`{' '.join(text[first:last].split())}` {what}")
        if not shared:
            leading = attributes_of(text[first : first + declarator.start("name")], expand)
            shared = leading._replace(rest=re.sub(r"[*&]", "", declarator["type"]))
        yield _member(declarator, first, shared, attributes)


def _member(declarator: re.Match[str], start: int, shared: Attributes, own: Attributes) -> Member:
    words = " ".join(_QUALIFIERS.sub("", _LENGTH.sub("", shared.rest)).split())
    offset = re.search(r"\boffset\s*=([^,]+)", own.layout)
    order = re.search(r"\w+_major", own.layout)
    return Member(
        declarator["name"],
        start + declarator.start("name"),
        f"{words} *" if re.search(r"[*&]", _LENGTH.sub("", declarator["type"])) else words,
        (*_LENGTH.findall(declarator["lengths"]), *_LENGTH.findall(shared.rest)),  # GLSL also has `float[4] name`
        shared.aligns + own.aligns,
        offset=offset[1] if offset else "",
        order=order[0] if order else "",
        is_packed=shared.is_packed or own.is_packed,
    )


def attributes_of(declaration: str, expand: Expand, depth: int = 0) -> Attributes:
    """Takes out what is said about alignment, in the language's words or a macro's."""
    result = Attributes(declaration)
    for found in _ATTRIBUTE.finditer(declaration):
        if declaration.count("[", 0, found.start()) > declaration.count("]", 0, found.start()):
            continue  # part of a length
        if meaning := _meaning(found, expand, depth):
            result = Attributes(
                result.rest[: found.start()] + " " * len(found[0]) + result.rest[found.end() :],
                result.aligns + meaning.aligns,
                result.is_packed or meaning.is_packed,
                f"{result.layout},{meaning.layout}",
            )
    return result


def _meaning(found: re.Match[str], expand: Expand, depth: int) -> Attributes | None:
    """None for a word that is no attribute, such as a type or a name in capitals."""
    name, arguments = found["name"], found["arguments"] or ""
    if name in _ALIGNERS and arguments:
        return Attributes("", (arguments[1:-1],))
    if name == "layout":
        return (
            Attributes("", (*re.findall(r"\balign\s*=([^,)]+)", arguments),), layout=arguments[1:-1])
            if arguments
            else None
        )
    if name in (None, "__attribute__", "__attribute", "__declspec"):
        words = found["bracketed"] or arguments
        if _CHANGES_TYPE.search(words) or (not name and _STAGE_ATTRIBUTE.search(words)):
            raise Unreadable(f"it has the attribute `{found[0]}`")
        return Attributes("", tuple(each[1:-1] for each in _ALIGNED.findall(words)), "packed" in words)
    if name in ("__extension__", "__host__", "__device__", "__forceinline__"):
        return Attributes("")
    return _macro_meaning(name, arguments, expand, depth)


def _macro_meaning(name: str, arguments: str, expand: Expand, depth: int) -> Attributes | None:
    texts = expand(name, arguments) if depth < 4 else []
    meanings = [attributes_of(text, expand, depth + 1) for text in texts]
    if not meanings or any(meaning.rest.strip() for meaning in meanings):
        if re.search(r"(?i)(?:^|_)(?:align|pack)", name) and not name.endswith("_t"):
            raise Unreadable(f"the macro `{name}` is not defined in a file that was found")
        return None
    if len({(meaning.aligns, meaning.is_packed) for meaning in meanings}) > 1:
        raise Unreadable(f"the preprocessor decides what `{name}` means")
    return meanings[0]
