"""Finding one's way in code whose comments and strings are blanked."""

import re
from collections.abc import Iterator

from consistency_lint.syntax.document import Document
from consistency_lint.syntax.text import Span

_BRACKET = re.compile(r"[()\[\]{}]")
_STEP = 512  # characters looked at in one go, on the way back to an opening bracket
_HEAD = 300
# Directives and attributes stand among the items of a list without being one.
_NOT_AN_ITEM = re.compile(r"(?>\s++|#\[[^\]]*+\]|#[^\n]*+|@(?![\w]*+\()\w++|\[[A-Z]\w*+(?:\([^()]*+\))?\](?=\s*+\w))*+")
_LINE_GOES_ON = re.compile(r"[-+*/|&=>:?]\Z|\bor\Z")
_LINE_CONTINUES = re.compile(r"\s*+(?:[+*/|&?:={]|-[\s>]|\.\w+\(|or\b)")


def openers_around(code: str, offset: int, reach: int) -> Iterator[int]:
    """The brackets that are open at an offset, innermost first, as far back as `reach`."""
    depth = 0
    for end in range(offset, max(0, offset - reach), -_STEP):
        for bracket in reversed([*_BRACKET.finditer(code, max(0, end - _STEP), end)]):
            if bracket[0] in ")]}":
                depth += 1
            elif depth:
                depth -= 1
            else:
                yield bracket.start()


def head_of(code: str, opener: int) -> str:
    """What stands before a bracket in its statement."""
    return re.split(r"[;{}]", code[max(0, opener - _HEAD) : opener])[-1].rstrip()


def indent_at(document: Document, offset: int) -> int:
    """From the text, since blanking a comment may take a line end with it."""
    line = document.text.value[max(0, offset - _HEAD) : offset + 1].rpartition("\n")[2]
    return len(line) - len(line.lstrip())


def outside_brackets(document: Document, span: Span, pattern: str) -> Iterator[re.Match[str]]:
    """The matches in a span that no bracket of the span encloses."""
    search = re.compile(rf"(?P<opener>[(\[{{])|{pattern}").search
    at, end = span
    while match := search(document.code, at, end):
        at = document.closer(match.start()) if match["opener"] else match.end()
        if at < 0:
            return
        if not match["opener"]:
            yield match


def trimmed(code: str, start: int, end: int) -> Span:
    lead = _NOT_AN_ITEM.match(code, start, end)
    start = lead.end() if lead else start
    return start, start + len(code[start:end].rstrip())


def unwrapped(code: str, span: Span, brackets: str) -> Span:
    start, end = span
    return trimmed(code, start + 1, end - 1) if code[start : start + 1] + code[end - 1 : end] == brackets else span


def parts(document: Document, span: Span, separators: str = ",") -> list[Span]:
    """The items of a list. If a line end is among the separators, it parts only what does not go on."""
    code, found = document.code, []
    start, end = span
    for separator in outside_brackets(document, span, f"[{separators}]"):
        item = trimmed(code, start, separator.start())
        if separator[0] == "\n" and _goes_on(code, item, separator.end()):
            continue
        found.append(item)
        start = separator.end()
    found.append(trimmed(code, start, end))
    return [(start, end) for start, end in found if start < end]


def _goes_on(code: str, item: Span, next_line: int) -> bool:
    start, end = item
    if start == end:
        return False
    return bool(_LINE_GOES_ON.search(code, max(start, end - 3), end) or _LINE_CONTINUES.match(code, next_line))
