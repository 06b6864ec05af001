"""The members of a struct in the languages that write `name: type`: Rust, Zig and WGSL."""

import re
from collections.abc import Iterator

from consistency_lint.errors import Unreadable
from consistency_lint.structs.excerpts import BRACKETS, closer, split
from consistency_lint.structs.model import Body, Dialect, Member

_RUST_HEAD = re.compile(r"\b(?P<keyword>struct|union)\s+\w+\s*(?P<generic><)?")
_RUST_FIELD = re.compile(
    r"""(?xs) \s*+ (?P<attributes> (?: \#\[ .*? \] \s*+ )* ) (?: pub\b \s*+ (?: \([^()]*\) \s*+ )? )?
    (?: (?P<name> (?:r\#)? \w+ ) \s* : (?!:) )? (?P<type> [^\#]+ )"""
)
_WGSL_FIELD = re.compile(rf"(?s)\s*+(?P<attributes>(?:@\w+\s*(?:{BRACKETS})?\s*)*)(?P<name>\w+)\s*:(?P<type>[^#]+)")
_ZIG_FIELD = re.compile(r"\s*+(?P<name>\w++)\s*+:\s*+")
_ZIG_IN_PLACE = re.compile(r"((?:\[[^\]]+\]\s*)*)extern\s+(?:struct|union)\s*\{")
_ZIG_PLAIN = re.compile(rf"(?>[^{{}}(\[,;=]++|{BRACKETS}|\[[^\]]*+\])*+")
_ZIG_BLOCK = re.compile(r"\s*+(?>(?:pub|inline|export)\s++)*+(?:fn|test|comptime)\b")
_ZIG_ALIGN = re.compile(rf"\balign\s*({BRACKETS})\s*$")


def body_of(text: str, dialect: Dialect) -> Body:
    if dialect is Dialect.RUST:
        return _rust_body(text)
    opener = text.index("{")
    if dialect is Dialect.ZIG:
        return _zig_body(text, 0, opener)
    return _gathered(Body(()), _wgsl_members(text, opener + 1))


def _gathered(body: Body, members: Iterator[Member]) -> Body:
    found: list[Member] = []
    try:
        found.extend(members)
    except Unreadable as error:
        body = body._replace(unresolved=str(error))
    return body._replace(members=tuple(found))


def _cannot_parse(text: str) -> Unreadable:
    if "#" in text:
        return Unreadable("the preprocessor decides what follows")
    return Unreadable(f"`{' '.join(text.split())[:40]}` cannot be parsed")


def _rust_body(text: str) -> Body:
    head = _RUST_HEAD.search(text)
    if not head:
        return Body((), unresolved="it cannot be parsed")
    attributes = text[: head.start()]
    representation = " ".join(re.findall(rf"\brepr\s*({BRACKETS})", attributes))
    if not re.search(r"\b(?:C|transparent)\b", representation):
        return Body((), unresolved="it has no #[repr(C)], so the compiler may reorder it")
    if head["generic"]:
        return Body((), unresolved="it is generic")
    if re.search(r"cfg_attr[^\]]*\b(?:align|packed)\b", attributes):
        return Body((), unresolved="its #[repr] depends on a `cfg`")
    packed = re.search(r"\bpacked\b(?:\s*\(\s*([0-9]{1,4})\s*\))?", representation)
    aligns = tuple(re.findall(r"\balign\s*\(([^()]*)\)", representation))
    body = Body((), aligns, int(packed[1] or 1) if packed else 0, is_union=head["keyword"] == "union")
    return _gathered(body, _rust_members(text, head.end() + 1))


def _rust_members(text: str, first: int) -> Iterator[Member]:
    for position, (start, end) in enumerate(split(text, first, len(text) - 1)):
        if not text[start:end].strip():
            continue
        field = _RUST_FIELD.fullmatch(text, start, end)
        if not field:
            raise _cannot_parse(text[start:end])
        if re.search(r"#\[\s*cfg\s*\(", field["attributes"]):
            raise Unreadable(f"`{field['name']}` depends on a `cfg`")
        at = field.start("name" if field["name"] else "type")
        yield Member(field["name"] or str(position), at, " ".join(field["type"].split()))


def _wgsl_members(text: str, first: int) -> Iterator[Member]:
    for start, end in split(text, first, len(text) - 1):
        if not text[start:end].strip():
            continue
        field = _WGSL_FIELD.fullmatch(text, start, end)
        if not field:
            raise _cannot_parse(text[start:end])
        attributes = dict(re.findall(rf"@(\w+)\s*({BRACKETS})?", field["attributes"]))
        if "if" in attributes:
            raise Unreadable(f"`{field['name']}` depends on an `@if`")
        aligns = (attributes["align"],) if "align" in attributes else ()
        kind = " ".join(field["type"].split())
        yield Member(field["name"], field.start("name"), kind, aligns=aligns, size=attributes.get("size", ""))


def _zig_body(text: str, start: int, opener: int) -> Body:
    head = text[start:opener]
    if not re.search(r"\bextern\b", head):
        return Body((), unresolved="it is no `extern struct`, so the compiler may reorder it")
    body = Body((), is_union=head.split()[-1] == "union")
    return _gathered(body, _zig_members(text, opener + 1, closer(text, opener) - 1))


def _zig_members(text: str, at: int, end: int) -> Iterator[Member]:
    while text[at:end].strip():
        field = _ZIG_FIELD.match(text, at, end)
        if not field:
            if not re.match(r"\s*(?:pub|inline|export|fn|test|comptime|const|var|usingnamespace)\b", text[at:end]):
                raise _cannot_parse(text[at:end])
            at = _zig_end(text, at, end, "}" if _ZIG_BLOCK.match(text, at) else ";") + 1
            continue
        at = _zig_end(text, field.end(), end, ",=")
        kind = text[field.end() : at].strip()
        align = _ZIG_ALIGN.search(kind)
        in_place = _ZIG_IN_PLACE.match(kind)
        inline = _zig_body(text, field.end(), field.end() + in_place.end() - 1) if in_place else None
        kind = " ".join(kind[: align.start() if align else None].partition("{")[0].split())
        lengths = tuple(re.findall(r"\[([^\]]+)\]", in_place[1])) if in_place else ()
        yield Member(field["name"], field.start("name"), kind, lengths, (align[1],) if align else (), inline=inline)
        at = _zig_end(text, at, end, ",") + 1


def _zig_end(text: str, at: int, end: int, marks: str) -> int:
    """Where the first of `marks` stands outside brackets. The mark `}` is the end of the first block."""
    while at < end and (plain := _ZIG_PLAIN.match(text, at, end)) and (at := plain.end()) < end:
        if text[at] in marks:
            return at
        if text[at] == "{":
            at = closer(text, at) - 1
            if at < 0:
                break
            if marks == "}":
                return at
        at += 1
    return end
