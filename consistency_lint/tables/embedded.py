"""Code that stands inside another language's string."""

import re
from collections.abc import Iterator

from consistency_lint.source.document import Document
from consistency_lint.source.languages import ASSEMBLY, GENERIC, PTX
from consistency_lint.source.strings import String, strings_around
from consistency_lint.source.templates import fill

_PTX = re.compile(r"\.version\s+\d|\.(?:global|const)\s+\.")
_ASSEMBLY = re.compile(r"(?m)^\s*(?:\w+:\s*)?\.(?:byte|hword|short|word|long|quad)\s+[-\d]")


def embedded_documents(document: Document, offsets: list[int]) -> Iterator[tuple[String, Document]]:
    """The strings that hold the ascending `offsets`, each read as a document of its own."""
    for string in strings_around(document, offsets):
        text = fill(document, string, {}).text
        language = PTX if _PTX.search(text.value) else ASSEMBLY if _ASSEMBLY.search(text.value) else GENERIC
        yield string, Document(text, language)
