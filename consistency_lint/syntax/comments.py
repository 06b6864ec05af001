"""What comments say about the code beside them."""

from consistency_lint.syntax.document import Document
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.text import Span
from consistency_lint.syntax.tokens import Token

_GENERATED = lazy(
    r"(?i)@generated|do not (?:edit|modify)|auto(?:matically)?[- ]?generated|machine[- ]generated"
    r"|(?:code|file)(?: is| was)? generated|generated (?:by|from|with|using|automatically|file|code)"
)
_UP_TO_A_COMMENT = lazy(r"[ \t,;)}\]{]*+(?:break;[ \t]*+)?(?://|/\*|#|--|!)(?P<comment>[^\n]{0,200})")
_WORD = lazy(r"\b[^\W\d]\w*+")
_HEADER_LENGTH = 2000
_COMMENT_LENGTH = 300


def is_marked_as_generated(text: str, at: int) -> bool:
    """By the head of the file, or by the comment above that place."""
    return bool(_GENERATED.search(text, 0, _HEADER_LENGTH) or _GENERATED.search(text, max(0, at - _COMMENT_LENGTH), at))


def comment_after(document: Document, span: Span) -> list[Token]:
    """The words of the one that follows some code on its first line."""
    text, (start, end) = document.text.value, span
    if (line_end := text.find("\n", start, end + 1)) >= 0:
        end = start + len(document.code[start:line_end].rstrip())
    found = _UP_TO_A_COMMENT.match(text, end)
    return [Token(word[0], *word.span()) for word in _WORD.finditer(text, *found.span("comment"))] if found else []
