"""Where a list starts, and where each of its items ends."""

import re
from collections.abc import Iterator

from consistency_lint import limits
from consistency_lint.source.type_names import type_named, vector_named
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.text import Span
from consistency_lint.tables.read.characters import is_character
from consistency_lint.tables.read.wrappers import HEAD, read_wrapper

_DELIMITER = lazy(r"[,;()\[\]{}#]")
_BRACED_NUMBER = lazy(r"\s*+(?:\w++::)?(\w++)\s*+\{[^{},]++\}")  # C++'s `uint8_t{1}`
_GIVES_ONE_NUMBER = lazy(r"@as|.*from_[bln]e_bytes")


def list_at(document: Document, start: int, nesting: int = 0) -> re.Match[str] | None:
    """The text before the bracket or quote, if a list and not a scalar starts here."""
    head = HEAD.match(document.code, start)
    if not head or nesting > limits.NESTING:
        return None
    opener, before = head.end(), head[0].strip()
    match document.code[opener]:
        case '"':
            is_list = not is_character(document, opener)
        case "[":
            is_list = not re.search(r"\w$", head[0]) or before == "return"  # or else it is a subscript
        case "{":
            braced = _BRACED_NUMBER.match(document.code, start)
            is_list = not (braced and type_named(braced[1], document.language) and not vector_named(braced[1]))
        case _:
            is_list = not _GIVES_ONE_NUMBER.fullmatch(before) and _has_items(document, head, nesting)
    return head if is_list else None


def _has_items(document: Document, head: re.Match[str], nesting: int) -> bool:
    """Whether round brackets hold a list, and not one number."""
    opener, end = head.end(), document.closer(head.end())
    if end < 0:
        return False
    has_comma = document.code.find(",", opener, end) >= 0
    if has_comma:
        return True
    wrapper = read_wrapper(document, head)
    return bool(wrapper.lanes or wrapper.is_literal or list_at(document, opener + 1, nesting + 1))


def item_end(document: Document, at: int, limit: int) -> int:
    """The next comma, closing bracket or `#if` directive that is not inside brackets."""
    while delimiter := _DELIMITER.search(document.code, at, limit):
        if delimiter[0] == "#" and delimiter.start() not in document.conditionals:
            at = delimiter.end()
        elif delimiter[0] not in "([{":
            return delimiter.start()
        elif (at := document.closer(delimiter.start())) < 0:
            break
    return limit


def arguments(document: Document, opener: int) -> Iterator[Span]:
    code = document.code
    while code[opener] in "(,":
        start, opener = opener + 1, min(item_end(document, opener + 1, len(code)), len(code) - 1)
        if code[start:opener].strip():
            yield start, opener
