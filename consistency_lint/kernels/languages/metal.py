"""Metal, in a file or in strings."""

from collections.abc import Iterator

from consistency_lint.config.model import CompileSettings
from consistency_lint.kernels.c_functions import functions_marked, signature_of
from consistency_lint.kernels.languages.listed import cannot_be_run, listed_in
from consistency_lint.kernels.model import KernelLanguage, Source
from consistency_lint.kernels.signature import Signature
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.gates.kernels import host_names
from consistency_lint.syntax.languages import METAL
from consistency_lint.syntax.templates import Values

_MARKS = ("[[buffer(", "[[ buffer(", "[[thread_position_in", "[[threadgroup_position_in")


def _signatures(document: Document) -> Iterator[Signature]:
    """A template's instances are known to the host by their `host_name`s, which then stand for it."""
    instances = [*host_names(document)]
    for name, at, _ in instances:
        yield Signature(name, (), document.text, at)
    for function in functions_marked(document, "kernel"):
        if not any(function.name in words for _, _, words in instances):
            yield signature_of(document, function)


def _find(document: Document, values: Values, settings: CompileSettings, files: Files) -> Iterator[tuple[int, Source]]:
    return listed_in(document, values, METAL, _MARKS, _signatures)


LANGUAGE = KernelLanguage("metal", _find, cannot_be_run(METAL.name))
