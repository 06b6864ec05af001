"""From an arm, a row or a map's item to its name and values, whatever constructors and keywords wrap them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from consistency_lint.facts.brackets import parts
from consistency_lint.facts.listing import Entry, Value
from consistency_lint.facts.model import KEY, PLACE
from consistency_lint.facts.names import last_part, typed
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.text import Span

_LONGEST_VALUE = 1500  # characters; a longer one is a program, not a row
_DEEPEST_VALUE = 4

_KEYWORD = re.compile(r"(?>(?:return|yield|break|try|then|new|let|const|var|val)\b\s*+|&|:\w++\s)*+")
_FIELD = re.compile(r"""[*.]?(?:[\w.>-]++\s++)*?(?P<field>[\w.>-]++|"[^"\n]*+")\s*+(?::=|=>|=(?!=)|:(?!:))\s*+""")
_WRAPPER = re.compile(r"(?P<name>[\w.:!@]*+)(?:<[\w:, ]*+>|[\w:]*+>|\[[\w ]*+\]\w++)?\s*+(?=[(\[{])")
_FUNCTION = re.compile(r"(?:[a-z]\w*+|[A-Z][A-Z_]++)\(")  # `KB(4)` is not 4, as `Some(4)` is
_SIZE_OF = re.compile(r"(?i)size_?of")
_IDENTIFIER = r"[A-Za-z_]\w*+(?>(?:::|\.)[A-Za-z_]\w*+)*+"
_NAME = re.compile(rf"""(?:[.:]|::)?(?P<bare>{_IDENTIFIER})|[a-zL@]?(?P<quote>["'`])(?P<quoted>[^"'`\n]*+)(?P=quote)""")
_CONVERSION = re.compile(r"(?:\.(?:to_\w+|into|value|rawValue|id|code|ordinal)(?:\(\))?|\s+as\s+\w+)\Z")
_NUMBER = re.compile(r"-?\d\w*+")
_COMMENT = re.compile(r"[\s,;)}\]{]*?(?:break;\s*?)?(?://+|/\*|#|--)([^\n]*)")
_LOOKS_LIKE_A_TYPE = re.compile(r"\b[A-Za-z_]++\d\w*+")


class Leaf(NamedTuple):
    field: str
    span: Span
    is_callee: bool = False  # the name of a constructor or function, which is no value


class Name(NamedTuple):
    text: str
    span: Span


def leaves(document: Document, span: Span, field: str = "", depth: int = 0) -> Iterator[Leaf]:
    """The innermost parts of a value, such as 32 and 18 in `return Some(Info { weights: 32, bytes: 18 });`."""
    code = document.code
    if span[1] - span[0] > _LONGEST_VALUE:
        return
    items = parts(document, span, ",;\n")
    for start, end in items:
        own_field = field if len(items) == 1 else ""
        start = _after(_KEYWORD, code, start, end)
        if named := _FIELD.match(code, start, end):
            own_field = re.split(r"\W", document.text.value[slice(*named.span("field"))].strip("\"'"))[-1]
            start = _after(_KEYWORD, code, named.end(), end)
        wrapper = _WRAPPER.match(code, start, end)
        is_wrapped = wrapper and document.closer(wrapper.end()) == end and not _SIZE_OF.search(wrapper["name"])
        if wrapper and is_wrapped and depth < _DEEPEST_VALUE:
            yield Leaf("", wrapper.span("name"), is_callee=True)
            inner = list(leaves(document, (wrapper.end() + 1, end - 1), own_field, depth + 1))
            computes = _FUNCTION.fullmatch(code, wrapper.start(), wrapper.end() + 1) and len(inner) == 1
            if computes and not name_at(document, inner[0].span):
                yield Leaf(own_field, (start, end))
            else:
                yield from inner
        elif start < end:
            yield Leaf(own_field, (start, end))


def _after(pattern: re.Pattern[str], code: str, start: int, end: int) -> int:
    match = pattern.match(code, start, end)
    return match.end() if match else start


def name_at(document: Document, span: Span) -> Name | None:
    """The identifier or string that a span holds, without what qualifies it."""
    text = document.text.value
    conversion = _CONVERSION.search(document.code, *span)
    name = _NAME.fullmatch(text, span[0], conversion.start() if conversion else span[1])
    if not name:
        return None
    if name["quote"]:
        return Name(name["quoted"], name.span("quoted")) if name["quoted"] else None
    last = last_part(name["bare"])
    return Name(last, (name.end() - len(last), name.end()))


def values_of(found: Sequence[Leaf]) -> tuple[Value, ...]:
    written = [leaf for leaf in found if not leaf.is_callee]
    return tuple(Value(leaf.field or str(place), leaf.span) for place, leaf in enumerate(written))


def keyed(document: Document, key: Span, value: Span) -> Entry | None:
    """An arm or a map's item. Its key is either its name, or a number that leads to one."""
    found = list(leaves(document, value))
    if _NUMBER.fullmatch(document.code, *key):
        number = Name(document.code[slice(*key)], key)
        return _named_within(document, found, Value(KEY, key), (key[0], value[1]), number)
    inner = [leaf.span for leaf in leaves(document, key) if not leaf.is_callee]  # as in Some(Q4_0) or [Q4_0]
    name = name_at(document, key) or (name_at(document, inner[0]) if len(inner) == 1 else None)
    return Entry(name.text, name.span, values_of(found)) if name else None


def row(document: Document, span: Span, place: int | None) -> Entry | None:
    """An item with no key, whose name is one of its parts. `place` counts the items before it."""
    found = list(leaves(document, span))
    if place is None:
        return _named_within(document, found, None, span, None)
    return _named_within(document, found, Value(PLACE, None, place, is_counted=True), span, Name(str(place), span))


def _named_within(
    document: Document, found: list[Leaf], number: Value | None, span: Span, fallback: Name | None
) -> Entry | None:
    names = [(leaf, name) for leaf in found if (name := name_at(document, leaf.span))]
    # `uint32(18)` and `as_str("Q4_0")` are conversions, though their names hold types.
    known = [pair for pair in names if (held := typed(pair[1].text)) and (not pair[0].is_callee or "Q" in held.type)]
    own = [pair for pair in names if not pair[0].is_callee and not _is_word_of_the_language(document, pair[0])]
    lead = (number,) if number else ()
    if not known and (name := _commented_name(document, span)):
        return Entry(name.text, name.span, (*lead, *values_of(found)))
    is_only_numbers = any(_NUMBER.search(document.code, *leaf.span) for leaf in found) and not any(
        document.text.value[leaf.span[1] - 1] in "\"'" for leaf, _ in own
    )
    if known or (own and not (is_only_numbers and number and number.column == KEY)):
        leaf, name = (known or own)[0]
        values = values_of([each for each in found if each is not leaf])
        is_a_key = values and document.text.value[leaf.span[1] - 1] not in "\"'"  # so the rows may be in any order
        has_place = number and number.column == PLACE
        return Entry(name.text, name.span, values if is_a_key and has_place else (*lead, *values))
    if not number or not fallback or not values_of(found):
        return None
    return Entry(fallback.text, fallback.span, values_of(found), is_named_by_place=number.column == PLACE)


def _is_word_of_the_language(document: Document, leaf: Leaf) -> bool:
    word = document.text.value[slice(*leaf.span)]
    return word.lower() in ("true", "false", "null", "nullptr", "nil", "none", "undefined", "_")


def _commented_name(document: Document, span: Span) -> Name | None:
    """The first type in a comment on an item's first line, as in `case 12: return 144; // Q4_K`."""
    text, (start, end) = document.text.value, span
    line_end = text.find("\n", start, end)
    if line_end >= 0:
        end = start + len(document.code[start:line_end].rstrip())
    comment = _COMMENT.match(text, end, end + 200)
    name = _LOOKS_LIKE_A_TYPE.search(text, *comment.span(1)) if comment and "\n" not in comment[0] else None
    return Name(name[0], name.span()) if name else None
