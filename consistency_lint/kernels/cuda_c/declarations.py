"""The kernels that a text of CUDA C declares."""

from consistency_lint.kernels.c_functions import signature_of
from consistency_lint.kernels.signature import Signature
from consistency_lint.syntax.document import Document, per_document
from consistency_lint.syntax.items import Function
from consistency_lint.syntax.outline import function_marked
from consistency_lint.syntax.tokens import mentions, tokens_in

KEYWORD = "__global__"


@per_document
def kernels_in(document: Document) -> dict[str, Function]:
    """Not those in a macro's body. A template's specialisations go by its own declaration."""
    offsets = mentions(document, KEYWORD) if KEYWORD in document.text.value else ()
    found = (function_marked(document, at) for at in offsets)
    return {each.name: each for each in found if each and _is_a_definition(document, each)}


def _is_a_definition(document: Document, function: Function) -> bool:
    """In a string, its body may go on in another."""
    is_a_specialisation = function.generics is not None and not tokens_in(document, *function.generics)
    return not is_a_specialisation and (bool(function.body) or document.code[function.span[1] - 1] == "{")


@per_document
def signatures_in(document: Document) -> dict[str, Signature]:
    return {name: signature_of(document, each) for name, each in kernels_in(document).items()}


def has_kernel_macros(document: Document) -> bool:
    """That stand for a kernel or for `__global__`. Only a compiler knows the names that they make."""
    directives = document.directives if KEYWORD in document.text.value else ()
    return any(each.word == "define" and KEYWORD in document.code[each.rest : each.end] for each in directives)
