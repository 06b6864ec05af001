"""The kernels of a Python file, as they are written."""

from collections.abc import Iterator

from consistency_lint.kernels.signature import Parameter, Signature
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.items import Function
from consistency_lint.syntax.outline import Block, block_at, items_named, parameters_of
from consistency_lint.syntax.places import place_at
from consistency_lint.syntax.tokens import mentions, words_in


def signatures_in(document: Document) -> Iterator[Signature]:
    """A function that Triton compiles is a kernel, unless it gives a result or is only ever called."""
    for function in sorted({*_decorated(document), *_with_program_id(document)}, key=lambda each: each.at):
        if _is_a_kernel(document, function):
            parameters = tuple(Parameter(each.name, each.at) for each in parameters_of(document, function))
            yield Signature(function.name, parameters, document.text, function.at)


def _decorated(document: Document) -> Iterator[Function]:
    for at in mentions(document, "jit"):
        place = place_at(document, at)
        if place and not place.outer and place.tokens[0].text.startswith("@") and place.text(1) != ".":
            yield from _next_function(block_at(document, at), at)


def _next_function(block: Block, offset: int) -> Iterator[Function]:
    name = next(mentions(block.document, "def", offset), len(block.document.code))
    yield from (each for each in block.items_at(name) if isinstance(each, Function))


def _with_program_id(document: Document) -> Iterator[Function]:
    """These may be given to `triton.jit` later, or have a decorator of the project's own."""
    for at in mentions(document, "program_id"):
        owners = (each.owner for each in block_at(document, at).outwards())
        if function := next((each for each in owners if isinstance(each, Function)), None):
            yield function


def _is_a_kernel(document: Document, function: Function) -> bool:
    if not function.body:
        return False
    own = {item.at for item, _ in items_named(document, function.name)}
    places = (place_at(document, at) for at in mentions(document, function.name) if at not in own)
    following = {place.text(1) for place in places if place}
    if "[" in following:
        return True
    returns = (place_at(document, at) for at in mentions(document, "return", *function.body))
    has_result = any(place and place.text(1) not in ("", "None") for place in returns)
    return not has_result and "(" not in following and words_in(document, *function.body) not in ([], ["pass"])
