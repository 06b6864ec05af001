"""Function constants: the values that a rule gives them, and those that are tried with no rule."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from consistency_lint.errors import CannotRun, Unreadable
from consistency_lint.findings import Cause
from consistency_lint.kernels.metal.declarations import argument_of, as_metal
from consistency_lint.kernels.metal.names import likely_value
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.evaluator import evaluate
from consistency_lint.syntax.gates.metal import tested_constants
from consistency_lint.syntax.items import Item, Named, Variable
from consistency_lint.syntax.outline import block_at
from consistency_lint.syntax.scopes import scope_at
from consistency_lint.syntax.text import Span
from consistency_lint.syntax.tokens import mentions
from consistency_lint.wording import some, suggestion

_ATTRIBUTE = "function_constant"
_NO_VALUE = Cause("written with a function constant that has no value", "give it one in `specialize`, in a rule")


def constants_in(document: Document) -> Iterator[Variable]:
    """A parameter's attribute of that name only refers to one."""
    document = as_metal(document)
    for at in mentions(document, _ATTRIBUTE) if _ATTRIBUTE in document.text.value else ():
        items = block_at(document, at).items_at(at)
        yield from (each for each in items if isinstance(each, Variable) and each.attributes_named(_ATTRIBUTE))


def likely_values(documents: Sequence[Document]) -> dict[str, str]:
    """One that the code asks about has a default there, and is left undefined."""
    optional = {name for document in documents for name in tested_constants(document)}
    return {
        each.name: likely_value(each.name, each.type.name if isinstance(each.type, Named) else "")
        for document in documents
        for each in constants_in(document)
        if each.name not in optional
    }


def whole_number(document: Document, span: Span | None) -> int | None:
    """None if only a compiler could work it out."""
    with suppress(Unreadable):
        value = span and evaluate(scope_at(document, span[0]), span).value
        return value if isinstance(value, int) else None
    return None


def values_of(unit: Document, written: Sequence[Document], given: Iterable[tuple[str, str]]) -> dict[str, str]:
    """By name, from `specialize`, which may go by index. One that an `#if` has left out may be given too."""
    names = {each.name: each.name for document in written for each in constants_in(document)}
    for each in constants_in(unit):
        names |= {each.name: each.name, str(whole_number(unit, argument_of(each.attributes, _ATTRIBUTE))): each.name}
    values = {}
    for key, value in given:
        if key not in names:
            raise CannotRun(f"`specialize` names `{key}`, which is no function constant{suggestion(key, names)}")
        values[names[key]] = _literal(key, value)
    return values


def require_values(unit: Document, reached: Iterable[Item], values: Iterable[str]) -> None:
    constants = {each.name for each in reached if isinstance(each, Variable) and each.attributes_named(_ATTRIBUTE)}
    if constants and (lacking := sorted(constants - {*values} - tested_constants(unit))):
        raise CannotRun.because(_NO_VALUE, f"`specialize` gives no value for {some(lacking)}, which the kernel uses")


def _literal(key: str, value: str) -> str:
    if value.lower() in ("true", "false"):
        return value.lower()
    with suppress(ValueError):
        return str(int(value, 0))
    with suppress(ValueError):
        if math.isfinite(float(value)):
            return repr(float(value))
    raise CannotRun(f"`specialize` gives `{value}` for {key}, which is not a number, true or false")
