"""Code that stands inside another language's string."""

import re
from collections.abc import Iterator

from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import ASSEMBLY, CUDA, GENERIC, GLSL, HLSL, METAL, OPENCL, PTX, WGSL, C, Language
from consistency_lint.syntax.strings import String, strings_around
from consistency_lint.syntax.templates import fill

DEEPEST = 2  # code in a string, in code in a string
_SUREST_FIRST = (PTX, ASSEMBLY, CUDA, METAL, OPENCL, WGSL, HLSL, GLSL, C)


def language_of_code(code: str) -> Language:
    return next((language for language in _SUREST_FIRST if re.search(language.sign, code)), GENERIC)


def embedded_documents(document: Document, offsets: list[int]) -> Iterator[tuple[String, Document]]:
    """The strings that hold the ascending `offsets`, each read as a document of its own."""
    for string in strings_around(document, offsets):
        text = fill(document, string, {})
        yield string, Document(text, language_of_code(text.value))
