"""Takes host code out of a source. Every line stays where it was, and so does every directive."""

from collections.abc import Iterable

from consistency_lint.syntax.document import Document
from consistency_lint.syntax.gates.kernels import launch_marks, runtime_calls
from consistency_lint.syntax.items import Function, Macro
from consistency_lint.syntax.outline import block_at
from consistency_lint.syntax.text import Span

ON_THE_DEVICE = frozenset(("__device__", "__global__"))


def spaces(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def blanked(document: Document, spans: Iterable[Span]) -> list[str]:
    """The text's characters. A directive may open or close a conditional outside its span."""
    text = document.text.value
    characters = list(text)
    for start, end in spans:
        characters[start:end] = spaces(text[start:end])
        for each in document.directives_between(start, end):
            characters[each.start : each.end] = text[each.start : each.end]
    return characters


def without_launchers(document: Document) -> str:
    """The text, with each host function that launches a kernel or calls the runtime made empty, for NVRTC."""
    bodies = set()
    for at in (*launch_marks(document), *runtime_calls(document)):
        owners = [block.owner for block in block_at(document, at).outwards()]
        outermost = next((each for each in reversed(owners) if isinstance(each, Function | Macro)), None)
        if isinstance(outermost, Function) and outermost.body and ON_THE_DEVICE.isdisjoint(outermost.modifiers):
            bodies.add(outermost.body)
    return "".join(blanked(document, bodies)) if bodies else document.text.value
