"""WebGPU's compute shaders, in a file or in strings."""

from collections.abc import Iterator

from consistency_lint.config.model import CompileSettings
from consistency_lint.kernels.languages.listed import cannot_be_run, listed_in
from consistency_lint.kernels.model import KernelLanguage, Source
from consistency_lint.kernels.signature import Parameter, Signature
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.items import Function, Variable
from consistency_lint.syntax.languages import WGSL
from consistency_lint.syntax.outline import outline
from consistency_lint.syntax.templates import Values

_MARKS = ("@compute",)


def _signatures(document: Document) -> Iterator[Signature]:
    """A shader's parameters are its bindings."""
    items = [*outline(document).items()] if _MARKS[0] in document.text.value else []
    bindings = (each for each in items if isinstance(each, Variable) and each.attributes_named("binding"))
    parameters = tuple(
        Parameter(each.name, each.at, source_type=document.quote(each.at + len(each.name), each.span[1]).lstrip(": "))
        for each in bindings
    )
    for item in items:
        if isinstance(item, Function) and item.attributes_named("compute"):
            yield Signature(item.name, parameters, document.text, item.at)


def _find(document: Document, values: Values, settings: CompileSettings, files: Files) -> Iterator[tuple[int, Source]]:
    return listed_in(document, values, WGSL, _MARKS, _signatures)


LANGUAGE = KernelLanguage("wgsl", _find, cannot_be_run(WGSL.name))
