"""A source whose kernels can be named, and not yet run."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from consistency_lint.errors import CannotRun
from consistency_lint.findings import Cause
from consistency_lint.kernels.model import Build, Toolchain
from consistency_lint.kernels.names import bare_name
from consistency_lint.kernels.signature import Signature
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.gates.kernels import occurrences
from consistency_lint.syntax.languages import Language
from consistency_lint.syntax.strings import strings_around
from consistency_lint.syntax.templates import Values, fill

_SERVE_IT = "serve it from a `program` in a [[kernel]] rule"


class ListedSource:
    module = None
    headers = ()
    is_whole = True

    def __init__(self, document: Document, signatures: Iterable[Signature], cause: Cause) -> None:
        self.document, self._cause = document, cause
        self.signatures = {each.name: each for each in signatures}
        self.identity = document.text.file.key, document.text.value, cause

    def signature_of(self, entry: str) -> Signature | None:
        return self.signatures.get(bare_name(entry))

    def may_declare(self, entry: str) -> bool:
        return False

    def build_inputs(self, toolchain: Toolchain) -> None:
        return None

    def build(self, entries: Sequence[str], toolchain: Toolchain) -> Build:
        raise CannotRun.because(self._cause)


def cannot_be_run(title: str) -> Cause:
    return Cause(f"written in {title}, which no back end runs", _SERVE_IT)


def listed_in(
    file: Document,
    values: Values,
    language: Language,
    marks: Sequence[str],
    signatures_in: Callable[[Document], Iterable[Signature]],
) -> Iterator[tuple[int, ListedSource]]:
    """The file, if it is in the language; or else its strings that have one of the marks."""
    documents = [(0, file)]
    if file.language is not language:
        offsets = sorted(at for mark in marks for at in occurrences(file.text.value, mark))
        strings = strings_around(file, offsets)
        documents = [(each.span[0], Document(fill(file, each, values), language)) for each in strings]
    for offset, document in documents:
        if signatures := [*signatures_in(document)]:
            yield offset, ListedSource(document, signatures, cannot_be_run(language.name))
