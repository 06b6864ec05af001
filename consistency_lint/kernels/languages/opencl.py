"""OpenCL C, in a file or in strings."""

from collections.abc import Iterator

from consistency_lint.config.model import CompileSettings
from consistency_lint.kernels.c_functions import functions_marked, signature_of
from consistency_lint.kernels.languages.listed import cannot_be_run, listed_in
from consistency_lint.kernels.model import KernelLanguage, Source
from consistency_lint.kernels.signature import Signature
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.files import Files
from consistency_lint.syntax.languages import OPENCL
from consistency_lint.syntax.templates import Values

_MARKS = ("get_global_id(", "get_group_id(", "get_local_id(")


def _signatures(document: Document) -> Iterator[Signature]:
    return (
        signature_of(document, each) for word in ("__kernel", "kernel") for each in functions_marked(document, word)
    )


def _find(document: Document, values: Values, settings: CompileSettings, files: Files) -> Iterator[tuple[int, Source]]:
    return listed_in(document, values, OPENCL, _MARKS, _signatures)


LANGUAGE = KernelLanguage("opencl", _find, cannot_be_run(OPENCL.name))
