"""Comments that speak to this tool."""

from collections.abc import Iterator
from typing import NamedTuple

from consistency_lint.findings import Location
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.lazy import lazy

_IGNORE = lazy(r"consistency-lint:[ \t]*ignore\b(?:\[([^\]\n]{0,200})\])?")
_OPENS_A_COMMENT = lazy(r"(?://|/\*|# )[ \t]*$")
_CODE_BEFORE_IT = lazy(r"(?:(?!//|/\*|[#;@]|<!--)\W)*\w")
# Comments, blank lines and attributes may stand between a mark and what it is about.
_BETWEEN = lazy(r"(?>[ \t\r]*+(?:(?://|/\*|\*|[#;@]|<!--|```)[^\n]*+)?\n){0,20}+")
_LONGEST_LEAD = 200  # characters before a mark, on its line


class Mark(NamedTuple):
    offset: int
    location: Location
    arguments: tuple[str, ...]
    last_line: int  # that of the code which it stands above, or else its own


def ignore_marks(document: Document) -> Iterator[Mark]:
    """In the file's comments, and in those of the code in its strings."""
    text = document.text.value
    for match in _IGNORE.finditer(text):
        at = match.start()
        before = text[max(0, at - _LONGEST_LEAD) : at].rpartition("\n")[2]
        in_string = document.island_at(at) and _OPENS_A_COMMENT.search(before)
        if document.in_comment(at) or in_string or before.rstrip().endswith("<!--"):
            location = document.text.locate(*match.span())
            between = None if _CODE_BEFORE_IT.match(before) else _BETWEEN.match(text, text.find("\n", match.end()) + 1)
            last = location.line + (1 + between[0].count("\n") if between else 0)
            yield Mark(at, location, tuple(each.strip() for each in (match[1] or "").split(",")), last)
