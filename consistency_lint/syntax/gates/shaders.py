"""What a text of GLSL leaves to its host."""

from collections.abc import Iterator

from consistency_lint.syntax.document import Document, per_document
from consistency_lint.syntax.lazy import lazy

_LAYOUT = lazy(r"\blayout\s*+\(([^()]*+)\)")
_IN_CAPITALS = lazy(r"\b[A-Z][A-Z\d_]*+\b")
_DECLARED = lazy(r"\b(?:struct\s++|(?!return\b|else\b)\w++[ \t]++(?=\w++\s*+[=;,\[{)]))([A-Z][A-Z\d_]*+)\b")
_FUNCTION = lazy(r"\b\w++\s++(\w++)\s*+\([^()]*+\)\s*+\{")


@per_document
def layouts_in(document: Document) -> list[dict[str, str]]:
    """The qualifiers of each `layout(..)`."""
    layouts = ([part.partition("=") for part in each.split(",")] for each in _LAYOUT.findall(document.code))
    return [{key.strip(): value.strip() for key, _, value in parts} for parts in layouts]


@per_document
def capitals_used(document: Document) -> list[str]:
    """The names in capitals, outside the conditions of `#if`."""
    code, at, parts = document.code, 0, []
    for directive in document.directives:
        parts.append(code[at : directive.end if directive.word == "define" else directive.start])
        at = directive.end
    return [*dict.fromkeys(_IN_CAPITALS.findall(" ".join([*parts, code[at:]])))]


@per_document
def capitals_declared(document: Document) -> set[str]:
    """Those that are structs, variables or parameters."""
    return set(_DECLARED.findall(document.code))


def functions_between(document: Document, start: int, end: int) -> Iterator[str]:
    """The names of those that are defined there."""
    return (each[1] for each in _FUNCTION.finditer(document.code, start, end) if each[1] not in ("if", "for", "while"))
