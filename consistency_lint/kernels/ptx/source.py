"""PTX as the source of kernels, and finding it in a file."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from consistency_lint.errors import CannotRun
from consistency_lint.kernels.model import Kernel, Toolchain
from consistency_lint.kernels.names import answers_to, is_instance
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.kernels.signature import Signature
from consistency_lint.source.document import Document
from consistency_lint.source.languages import PTX
from consistency_lint.source.strings import strings_around
from consistency_lint.source.templates import Values, fill
from consistency_lint.wording import some

HOST_LANGUAGES = ("PTX", "Rust", "C/C++", "Python")


def modules_in(document: Document, values: Values) -> Iterator[tuple[int, Module]]:
    """Each text that declares an entry, whole module or not, with its offset in the file."""
    if document.language is PTX:
        yield 0, Module(document.text)
        return
    value = document.text.value
    offsets = [match.start() for match in re.finditer(r"\.entry\b", value)] if ".entry" in value else []
    for string in strings_around(document, offsets):
        filled = fill(document, string, values)
        module = Module(filled.text, filled.holes)
        if module.entries:
            yield string.span[0], module


class PtxSource:
    """It needs no compiling, so it is its own `Build`."""

    headers = ()

    def __init__(self, module: Module, *, is_whole: bool) -> None:
        self.module, self.document, self.is_whole = module, module.document, is_whole
        self.identity = module.identity, module.text.value

    @cached_property
    def signatures(self) -> dict[str, Signature]:
        entries = self.module.entries.items()
        return {name: Signature(name, each.parameters, self.module.text, each.at) for name, each in entries}

    def signature_of(self, entry: str) -> Signature | None:
        """A plain name must be the symbol itself: a launcher that asks for it does not find a mangled one."""
        if entry in self.signatures or not is_instance(entry):
            return self.signatures.get(entry)
        return next((each for symbol, each in self.signatures.items() if answers_to(symbol, entry)), None)

    def may_declare(self, entry: str) -> bool:
        return False

    def build(self, entries: Sequence[str], toolchain: Toolchain) -> "PtxSource":
        if holes := self.module.holes:
            raise CannotRun(f"{self.module.location}: the module is a template; give {some(holes)} values in `sweep`")
        return self

    def kernel(self, entry: str) -> Kernel:
        signature = self.signature_of(entry)
        assert signature  # or this source would not have been chosen
        return Kernel(self.module, signature.name, signature)

    def kernels(self) -> dict[str, Kernel]:
        return {name: self.kernel(name) for name in self.signatures}
