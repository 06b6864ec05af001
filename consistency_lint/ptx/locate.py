"""Finds the PTX modules in a file."""

import re
from collections.abc import Iterator

from consistency_lint.ptx.module import Module
from consistency_lint.source.document import Document
from consistency_lint.source.languages import PTX
from consistency_lint.source.strings import strings_around
from consistency_lint.source.templates import Values, fill

HOST_LANGUAGES = ("PTX", "Rust", "C/C++", "Python")


def modules_in(document: Document, values: Values) -> Iterator[tuple[int, Module]]:
    """Each text that declares an entry, whole module or not, with its offset in the file."""
    if document.language is PTX:
        yield 0, Module(document.text)
        return
    value = document.text.value
    offsets = [match.start() for match in re.finditer(r"\.entry\b", value)] if ".entry" in value else []
    for string in strings_around(document, offsets):
        filled = fill(document, string, values)
        module = Module(filled.text, filled.holes)
        if module.entries:
            yield string.span[0], module
