"""PTX, in a file or in strings."""

from collections.abc import Iterator

from consistency_lint.config.model import CompileSettings
from consistency_lint.kernels.model import KernelLanguage, Source
from consistency_lint.kernels.ptx.source import PtxSource
from consistency_lint.kernels.read import modules_in
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.languages import PTX
from consistency_lint.syntax.templates import Values


def _find(document: Document, values: Values, settings: CompileSettings, files: Files) -> Iterator[tuple[int, Source]]:
    for offset, module in modules_in(document, values):
        yield offset, PtxSource(module, is_whole=module.is_complete or document.language is PTX)


LANGUAGE = KernelLanguage("ptx", _find)
