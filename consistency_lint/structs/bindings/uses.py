"""What the project shows of a binding: that its bytes cross, in which form, and who sets its room aside."""

import os
from collections.abc import Iterator

from consistency_lint import limits
from consistency_lint.structs.model import Struct
from consistency_lint.syntax.crossings import crossing_in, holdings_in, shows_it_is_native, unmarshalled_in
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.items import Record
from consistency_lint.syntax.languages import CSHARP, GO, PYTHON, Language
from consistency_lint.syntax.outline import block_at
from consistency_lint.syntax.sources import Sources
from consistency_lint.syntax.tokens import mentions

_TURNS_MARSHALLING_OFF = "DisableRuntimeMarshalling"


class Uses:
    """Each language's files are read once, and only when one of its structs may be a binding."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._crossings: dict[Language, dict[str, list[tuple[Document, int, str]]]] = {}
        self._unmarshalled: set[str] | None = None

    def why_native(self, struct: Struct) -> str:
        """Empty for what may be a twin, which a converter fills field by field."""
        if struct.language is PYTHON:
            return "ctypes hands its bytes over"
        if sign := shows_it_is_native(struct.scope.document, struct.record.span):
            return f"`{sign}` shows that its bytes are shared"
        for document, at, qualifier in self._crossing(struct.language).get(struct.name, ()):
            if struct.language is not GO or _is_of_package(struct, document, qualifier):
                file = document.text.file
                return f"its bytes are handed over at {file.path}:{file.line_at(at)}"
        return ""

    def _crossing(self, language: Language) -> dict[str, list[tuple[Document, int, str]]]:
        if language not in self._crossings:
            found = self._crossings[language] = {}
            for document in self._sources.written_in(language):
                for path, at in crossing_in(document):
                    qualifier, _, name = path.rpartition(".")
                    found.setdefault(name, []).append((document, at, qualifier))
        return self._crossings[language]

    def is_only_pointed_to(self, struct: Struct) -> bool:
        """C makes each of them, so the binding may leave out the last fields."""
        own, (start, end), is_pointed_to = struct.scope.document, struct.record.span, False
        for document in self._sources.written_in(struct.language):
            for is_made, at in holdings_in(document, struct.name):
                if document.text.file.path == own.text.file.path and start <= at < end:
                    continue
                if is_made:
                    return False
                is_pointed_to = True
        return is_pointed_to

    def may_be_unmarshalled(self, struct: Struct) -> bool:
        """In C#, `bool` and `char` have other sizes in memory than the marshaller gives them."""
        if struct.language is not CSHARP:
            return False
        documents = self._sources.written_in(CSHARP)
        if self._unmarshalled is None:
            self._unmarshalled = {name for each in documents for name in unmarshalled_in(each)}
            self._unmarshalled |= {
                _TURNS_MARSHALLING_OFF for each in documents if _TURNS_MARSHALLING_OFF in each.text.value
            }
        names = [_TURNS_MARSHALLING_OFF, struct.name]
        for name in names:
            if name in self._unmarshalled:
                return True
            if len(names) < limits.NESTING:
                names += sorted({*_holders(documents, name)} - {*names})
        return False


def _holders(documents: list[Document], name: str) -> Iterator[str]:
    for document in (each for each in documents if name in each.text.value):
        for at in mentions(document, name):
            owner = block_at(document, at).owner
            if isinstance(owner, Record) and owner.keyword == "struct":
                yield owner.name


def _is_of_package(struct: Struct, document: Document, qualifier: str) -> bool:
    """Many of Go's packages have a type of one name."""
    folder = os.path.dirname(struct.identity.path)
    if not qualifier:
        return os.path.dirname(document.text.file.path) == folder
    return qualifier != "C" and f"package {qualifier}" in struct.scope.document.code
