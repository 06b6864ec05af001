"""Reading a few places of a file without lexing all of it, which would cost more than the whole check."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from consistency_lint.syntax.document import Document
from consistency_lint.syntax.text import Span

BRACKETS = r"\((?>[^()]++|\((?>[^()]++|\((?>[^()]++|\([^()]*+\))*+\))*+\))*+\)"  # four deep
_COMMENT = r"//[^\n]*+|/\*(?>[^*]++|\*(?!/))*+(?:\*/)?"
_STRING = r'"(?>[^"\\\n]++|\\.)*+"' + r"|'(?:[^'\\\n]|\\.)'"
_COMMENT_OR_STRING = re.compile(f"{_COMMENT}|{_STRING}")
_TO_A_BRACE = re.compile(rf"""(?>[^{{}}/"']++|{_COMMENT}|{_STRING}|[/"'])*+([{{}}]?)""")
_DEEPEST_BRACES = 16
# Stretches that may not be code. Only the lexer can tell, since each opener may itself be in a comment.
_SUSPECTS = {
    "/*": r"/\*(?>[^*]++|\*(?!/))*+",
    'R"': r'R"\w{0,16}\((?>[^)]++|\)(?!\w{0,16}"))*+',
    "#if 0": r"#if 0\b(?>[^#]++|#(?!endif|if)|#if(?>[^#]++|#(?!endif))*+#endif)*+",
}
_ARM = r"(?>[^#]++|#(?!if|el|endif))*+"
_IF_SMALL = r"ifdef GGML_QKK_64|if defined[ (]GGML_QKK_64\)?|if QK_K == 64"
_IF_USUAL = r"ifndef GGML_QKK_64|if !defined[ (]GGML_QKK_64\)?|if QK_K == 256|if QK_K != 64"
_BLOCK_SIZES = (
    rf"#(?:(?P<small>{_IF_SMALL})|{_IF_USUAL})(?=[ \t\r]*+[\n/])"
    rf"(?P<first>{_ARM})(?:#else)?(?P<second>{_ARM})#endif"
)
_LONGEST_LINE = 400
_SEPARATOR = re.compile(r"[(\[{<]|[)\]}]|(?<![-=])>|[,;]")


def line_before(text: str, offset: int) -> str:
    return text[max(0, offset - _LONGEST_LINE) : offset].rpartition("\n")[2]


def part_by_place(document: Document, offsets: Sequence[int]) -> tuple[list[int], list[int]]:
    """Of ascending offsets in a file of the C family, those in code and those in strings."""
    text = document.text.value
    in_code, in_strings = [], []
    comments, raw_strings, dead = (_stretches(text, opener, offsets[-1]) for opener in _SUSPECTS)
    for offset in offsets:
        before = line_before(text, offset)
        may_be_quoted = '"' in before or _covers(raw_strings, offset)
        if not may_be_quoted and "//" in before:
            continue
        is_suspect = may_be_quoted or _covers(comments, offset) or _covers(dead, offset)
        if not is_suspect or not document.island_at(offset):
            in_code.append(offset)
        elif not document.in_comment(offset):
            in_strings.append(offset)
    return in_code, in_strings


def _stretches(text: str, opener: str, last: int) -> list[Span]:
    first = text.find(opener, 0, last)
    return [each.span() for each in re.compile(_SUSPECTS[opener]).finditer(text, first, last + 1)] if first >= 0 else []


def _covers(spans: list[Span], offset: int) -> bool:
    at = bisect_right(spans, (offset, offset))
    return at > 0 and offset < spans[at - 1][1]


def closer(text: str, opener: int) -> int:
    """The offset just past the brace that closes the one at `opener`, or -1."""
    depth = 0
    for brace in _TO_A_BRACE.finditer(text, opener):
        depth += 1 if brace[1] == "{" else -1
        if not brace[1] or depth > _DEEPEST_BRACES:
            break
        if not depth:
            return brace.end()
    return -1


def blanked(text: str) -> str:
    """With spaces for its comments and strings."""
    return _COMMENT_OR_STRING.sub(lambda found: " " * len(found[0]), text)


def split(text: str, start: int, end: int, *, angles: bool = True) -> Iterator[Span]:
    """The parts of a span between its outermost commas and semicolons."""
    depth = 0
    for mark in _SEPARATOR.finditer(text, start, end):
        if mark[0] in "<>" and (not angles or "<<" in text[mark.start() - 1 : mark.end() + 1]):
            continue
        if mark[0] in "([{<":
            depth += 1
        elif mark[0] not in ",;":
            depth = max(depth - 1, 0)
        elif not depth:
            yield start, mark.start()
            start = mark.end()
    yield start, end


def arguments(text: str) -> list[str]:
    return [part for start, end in split(text, 0, len(text)) if (part := text[start:end].strip())]


def without_small_blocks(text: str) -> str:
    """Blanks the arms for a `QK_K` of 64. Many ports still carry that option of ggml's, and no GGUF file uses it."""
    if "QKK_64" not in text and "if QK_K" not in text:
        return text
    return re.sub(_BLOCK_SIZES, _usual_arm, text)


def _usual_arm(arms: re.Match[str]) -> str:
    start, end = arms.span("second" if arms["small"] else "first")
    text = arms.string
    return _spaces(text[arms.start() : start]) + text[start:end] + _spaces(text[end : arms.end()])


def _spaces(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)
