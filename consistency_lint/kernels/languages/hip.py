"""HIP: CUDA C that needs AMD's headers. A source that does without them is run as CUDA C."""

from collections.abc import Iterator

from consistency_lint.config.model import CompileSettings
from consistency_lint.kernels.cuda_c.declarations import KEYWORD
from consistency_lint.kernels.cuda_c.source import cuda_sources_in
from consistency_lint.kernels.languages.listed import ListedSource, cannot_be_run
from consistency_lint.kernels.model import KernelLanguage, Source
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.macros import includes_in
from consistency_lint.syntax.templates import Values


def is_hip(document: Document, settings: CompileSettings) -> bool:
    """A rule's `include` may bring headers that stand in for AMD's."""
    includes = includes_in(document) if "hip/" in document.text.value and not settings.include else ()
    return any(each.name.startswith("hip/") and not document.branches.at(each.at) for each in includes)


def _find(document: Document, values: Values, settings: CompileSettings, files: Files) -> Iterator[tuple[int, Source]]:
    may_be = KEYWORD in document.text.value and "hip/" in document.text.value
    for offset, source in cuda_sources_in(document, values, settings, files) if may_be else ():
        if is_hip(source.document, settings):
            yield offset, ListedSource(source.document, source.signatures.values(), cannot_be_run("HIP"))


LANGUAGE = KernelLanguage("hip", _find, cannot_be_run("HIP"))
