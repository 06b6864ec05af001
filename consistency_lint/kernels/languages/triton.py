"""Triton's kernels, which are Python functions."""

from collections.abc import Iterator

from consistency_lint.config.model import CompileSettings
from consistency_lint.kernels.languages.listed import ListedSource, cannot_be_run
from consistency_lint.kernels.model import KernelLanguage, Source
from consistency_lint.kernels.signature import Parameter, Signature
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.items import Function
from consistency_lint.syntax.languages import PYTHON
from consistency_lint.syntax.outline import block_at, parameters_of
from consistency_lint.syntax.templates import Values
from consistency_lint.syntax.tokens import mentions


def _signatures(document: Document) -> Iterator[Signature]:
    """A function that asks which program it is. The others that Triton compiles are its helpers."""
    blocks = (each for at in mentions(document, "program_id") for each in block_at(document, at).outwards())
    for function in dict.fromkeys(each.owner for each in blocks):
        if isinstance(function, Function):
            parameters = tuple(Parameter(each.name, each.at) for each in parameters_of(document, function))
            yield Signature(function.name, parameters, document.text, function.at)


def _find(document: Document, values: Values, settings: CompileSettings, files: Files) -> Iterator[tuple[int, Source]]:
    may_have_any = document.language is PYTHON and "triton" in document.text.value
    if may_have_any and (signatures := [*_signatures(document)]):
        yield 0, ListedSource(document, signatures, cannot_be_run("Triton"))


LANGUAGE = KernelLanguage("triton", _find, cannot_be_run("Triton"))
