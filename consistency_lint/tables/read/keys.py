"""What may stand before an entry to place or name it: `[7] =`, `.x =`, `"q4":`, `KEY to`."""

import re
from typing import NamedTuple

from consistency_lint.errors import Unreadable
from consistency_lint.source.expressions.evaluator import Evaluator
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import GO, JAVASCRIPT, LUA, D
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.strings import decode
from consistency_lint.syntax.text import Span
from consistency_lint.tables.model import check_length
from consistency_lint.tables.read.tree import Item, single_items

_KEY = lazy(
    r"""(?: \[ (?P<place>[^\[\],]++) \] \s*+ (?: =(?![=>]) | :(?!:) )
          | \. (?P<field>[A-Za-z_]\w*+) \s*+ =(?!=)
          | (?P<word> [-:@]?(?>\w|::|\.\w)++ | [bL@]?"\ *+" ) \s*+ (?P<sign> :(?!:) | => | =(?!=) | (?<=\s)to\b )
        ) \s*+""",
    re.VERBOSE,
)
_INDEX = lazy(r"[0-9]{1,18}")


class Key(NamedTuple):
    value: str | range  # a name, or places in an array
    end: int
    is_of_a_map: bool = False


def read_key(evaluator: Evaluator, at: int, *, in_array: bool, in_map: bool) -> Key | None:
    """Raises if the key gives a place in an array that cannot be worked out."""
    key = _KEY.match(evaluator.document.code, at)
    if not key:
        return None
    language = evaluator.document.language
    if key["field"] or key["sign"] == "=":
        return Key(key["field"] or key["word"], key.end())
    span = key.span("place" if key["place"] else "word")
    is_designator = language.zero_fills and not in_map and (key["place"] or (language in (GO, D) and in_array))
    if is_designator:
        return Key(_places(evaluator, span), key.end())
    is_field = key["sign"] == ":" and key["word"].isidentifier()
    if is_field and (language is JAVASCRIPT or not in_map):
        return Key(key["word"], key.end())
    return Key(_name(evaluator, span), key.end(), is_of_a_map=True)


def with_implied_keys(items: list[Item], document: Document) -> list[Item]:
    """Where only some entries have keys: Lua counts the others from 1, and PHP goes on from the highest so far."""
    if all(key is None for _, key in items[1:]) and (not items or items[0].key in (None, "0")):
        return [Item(node) for node, _ in items]  # as in `{[0] = 1, 2, 3}`
    keyed, following = [], 1 if document.language is LUA else 0
    for node, key in single_items(items, document):
        if key is None:
            keyed.append(Item(node, str(following)))
            following += 1
            continue
        keyed.append(Item(node, key))
        if document.language is not LUA and isinstance(key, str) and _INDEX.fullmatch(key):
            following = max(following, int(key) + 1)
    return keyed


def _places(evaluator: Evaluator, span: Span) -> range:
    """`7`, or GNU C's `0 ... 255`."""
    start, end = span
    dots = evaluator.document.code.find("...", start, end)
    first = evaluator.one(start, end if dots < 0 else dots).value
    last = first if dots < 0 else evaluator.one(dots + 3, end).value
    if not isinstance(first, int) or not isinstance(last, int) or not 0 <= first <= last:
        raise Unreadable(f"`{evaluator.document.code[start:end]}` is not a place in an array")
    check_length(last)
    return range(first, last + 1)


def _name(evaluator: Evaluator, span: Span) -> str:
    """A map's key: a string's content, a constant's value, or else the last part of its name."""
    start, end = span
    written = evaluator.document.code[start:end].strip()
    if written.endswith('"'):
        quotes = start + evaluator.document.code[start:end].index('"'), start + len(written)
        return "".join(piece[0] for piece in decode(evaluator.document, quotes))
    try:
        return str(evaluator.one(start, end).value)
    except Unreadable:
        return re.split(r"::?|\.", written)[-1]
