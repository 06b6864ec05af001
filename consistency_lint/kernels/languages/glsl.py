"""Vulkan's compute shaders in GLSL, in a file or in strings."""

from collections.abc import Iterator

from consistency_lint.config.model import CompileSettings
from consistency_lint.kernels.languages.listed import cannot_be_run, listed_in
from consistency_lint.kernels.model import KernelLanguage, Source
from consistency_lint.kernels.signature import Parameter, Signature
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.items import Function, Record, Variable
from consistency_lint.syntax.languages import GLSL
from consistency_lint.syntax.outline import items_named, outline
from consistency_lint.syntax.templates import Values

_MARKS = ("local_size_x",)
_COMPUTE_WORDS = (*_MARKS, "gl_GlobalInvocationID", "gl_WorkGroupID", "gl_LocalInvocation")


def _signatures(document: Document) -> Iterator[Signature]:
    """A shader's parameters are the members of its buffers."""
    is_compute = document.text.file.path.endswith(".comp") or any(word in document.code for word in _COMPUTE_WORDS)
    mains = [item for item, _ in items_named(document, "main") if isinstance(item, Function) and item.body]
    if not is_compute or not mains:
        return
    top = outline(document)
    blocks = (top.inner(item) for item in top.items() if isinstance(item, Record) and item.keyword == "buffer")
    members = (item for block in blocks if block for item in block.items() if isinstance(item, Variable))
    parameters = (Parameter(each.name, each.at, source_type=document.quote(each.span[0], each.at)) for each in members)
    yield Signature("main", tuple(parameters), document.text, mains[0].at)


def _find(document: Document, values: Values, settings: CompileSettings, files: Files) -> Iterator[tuple[int, Source]]:
    return listed_in(document, values, GLSL, _MARKS, _signatures)


LANGUAGE = KernelLanguage("glsl", _find, cannot_be_run(GLSL.name))
