"""Code that stands inside another language's string."""

from collections.abc import Iterator

from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import ASSEMBLY, GENERIC, PTX, C
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.strings import String, strings_around
from consistency_lint.syntax.templates import fill

# What gives a string's language away.
_SIGNS = {
    PTX: lazy(r"\.version\s+\d|\.(?:global|const)\s+\."),
    ASSEMBLY: lazy(r"(?m)^\s*(?:\w+:\s*)?\.(?:byte|hword|short|word|long|quad)\s+[-\d]"),
    C: lazy(r"__(?:global|device|constant)__|#include <"),
}
DEEPEST = 2  # code in a string, in code in a string


def embedded_documents(document: Document, offsets: list[int]) -> Iterator[tuple[String, Document]]:
    """The strings that hold the ascending `offsets`, each read as a document of its own."""
    for string in strings_around(document, offsets):
        text = fill(document, string, {}).text
        language = next((language for language, sign in _SIGNS.items() if sign.search(text.value)), GENERIC)
        yield string, Document(text, language)
