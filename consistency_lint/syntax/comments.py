"""What comments say about the code beside them."""

from consistency_lint.syntax.lazy import lazy

_GENERATED = lazy(
    r"(?i)@generated|do not (?:edit|modify)|auto(?:matically)?[- ]?generated|machine[- ]generated"
    r"|(?:code|file)(?: is| was)? generated|generated (?:by|from|with|using|automatically|file|code)"
)
_HEADER_LENGTH = 2000
_COMMENT_LENGTH = 300


def is_marked_as_generated(text: str, at: int) -> bool:
    """By the head of the file, or by the comment above that place."""
    return bool(_GENERATED.search(text, 0, _HEADER_LENGTH) or _GENERATED.search(text, max(0, at - _COMMENT_LENGTH), at))
