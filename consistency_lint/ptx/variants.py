"""The code that a `[[kernel]]` rule names, for each combination of its sweep."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from consistency_lint.config.model import KernelRule
from consistency_lint.errors import Missing, Unreadable
from consistency_lint.findings import Location
from consistency_lint.ptx.cuda_c import kernels_in, sources_in
from consistency_lint.ptx.locate import modules_in
from consistency_lint.ptx.module import Module
from consistency_lint.source.document import Document
from consistency_lint.source.files import Files
from consistency_lint.source.generated import Commands
from consistency_lint.source.languages import PTX
from consistency_lint.source.templates import Values
from consistency_lint.wording import some, suggestion


class NoEntry(Unreadable):
    """There is code, but none of it declares the rule's entry."""

    def __init__(self, message: str, location: Location) -> None:
        super().__init__(message)
        self.location = location


class Variant(NamedTuple):
    values: Values
    code: Module | Document  # PTX, or CUDA C that is yet to be compiled

    @property
    def document(self) -> Document:
        return self.code.document if isinstance(self.code, Module) else self.code


def substitute(text: str, values: Values) -> str:
    return re.sub(r"\{(\w+)\}", lambda hole: str(values.get(hole[1], hole[0])), text)


def variants(rule: KernelRule, values: Values, files: Files, commands: Commands) -> list[Variant]:
    """Everything in the rule's source that declares its entry. Raises if nothing does."""
    if rule.command:
        argv = [substitute(word, values) for word in rule.command]
        document, scopes = Document(commands.output(argv, rule.timeout), PTX), []
    else:
        path, *scopes = (rule.source or "").split("::")
        document = files.document(path)
    place = "::".join([document.text.file.path, *scopes])
    entry = substitute(rule.entry, values)
    found = [code for at, code in _code_in(document, values) if _in_scope(document, at, scopes)]
    names = {name: code for code in found for name in _entries(code)}
    declaring = [code for code in found if entry in _entries(code) or _made_by_macro(code, entry)]
    whole = [code for code in declaring if isinstance(code, Document) or code.is_complete or document.language is PTX]
    if whole:
        return [Variant(values, code) for code in whole]
    if declaring:
        raise Missing(
            f"`{entry}` is declared in {place}, but not in a whole module (.version, .target, balanced braces); "
            "for PTX that is put together at run time, give the rule a `command`"
        )
    if not names:
        empty = not document.text.value.strip()
        raise Missing(f"{place} is empty" if empty else f"{place} holds no PTX module and no CUDA C kernel")
    from difflib import get_close_matches

    nearest = get_close_matches(entry, names, 1, 0)[0]
    code = names[nearest]
    location = (
        code.locate_entry(nearest) if isinstance(code, Module) else code.text.locate(*kernels_in(code)[nearest].span(1))
    )
    raise NoEntry(f"{place} declares no entry `{entry}`, only {some(names)}{suggestion(entry, names)}", location)


def _code_in(document: Document, values: Values) -> Iterator[tuple[int, Module | Document]]:
    yield from modules_in(document, values)
    yield from sources_in(document, values)


def _entries(code: Module | Document) -> list[str]:
    return [*(code.entries if isinstance(code, Module) else kernels_in(code))]


def _made_by_macro(code: Module | Document, entry: str) -> bool:
    """Only the compiler can say which kernels a macro defines."""
    return isinstance(code, Document) and bool(re.search(rf"\b[A-Z_\d]+\([^()]*\b{re.escape(entry)}\b", code.code))


def _in_scope(document: Document, at: int, scopes: list[str]) -> bool:
    """Whether the string at `at` is in the function, or is the constant, that the rule names."""
    if not scopes:
        return not document.in_test(at)
    statement = re.split(r"[;{}]", document.code[max(0, at - 200) : at])[-1]
    return {*scopes} <= {*document.scopes(at), *re.findall(r"(\w+)\s*(?::[^=\n]*|\[\w*\])?\s*=", statement)[-1:]}
