"""The value of an expression of host code, in terms of what is only known at run time."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Unknown:
    """A parameter, or something that is not understood. Two that are equal have the same value."""

    identity: Hashable
    parts: tuple[Term, ...] = field(default=(), compare=False)  # what it is computed from
    name: str = field(default="", compare=False)  # empty if no name says what it is


@dataclass(frozen=True)
class Operation:
    symbol: str  # as a config's formula has it: `//`, `and`, `cdiv`
    operands: tuple[Term, ...]


@dataclass(frozen=True)
class Group:
    """A tuple, an array, a `dim3` or a struct."""

    members: tuple[Term, ...]
    keys: tuple[str, ...] = ()

    def member(self, *keys: str) -> Term | None:
        return next((member for key, member in zip(self.keys, self.members, strict=False) if key in keys), None)


Term = int | float | Unknown | Operation | Group


def operation(symbol: str, *operands: Term) -> Operation:
    return Operation(symbol, operands)


def terms_in(term: Term) -> Iterator[Term]:
    """Itself and its operands, however deep. The parts of an unknown are not among them."""
    yield term
    for each in term.operands if isinstance(term, Operation) else term.members if isinstance(term, Group) else ():
        yield from terms_in(each)


def unknowns_in(term: Term) -> list[Unknown]:
    return [*dict.fromkeys(each for each in terms_in(term) if isinstance(each, Unknown))]


def origins_of(term: Term) -> set[Unknown]:
    """Its unknowns, and those that they are computed from."""
    unknowns = unknowns_in(term)
    return {*unknowns, *(origin for each in unknowns for part in each.parts for origin in origins_of(part))}


def has_operation(term: Term, *symbols: str) -> bool:
    return any(isinstance(each, Operation) and each.symbol in symbols for each in terms_in(term))


def is_real(term: Term) -> bool:
    """Whether it is computed in floating point."""
    if not isinstance(term, Operation):
        return isinstance(term, float)
    return term.symbol == "/" or (term.symbol in ("+", "-", "*", "min", "max") and any(map(is_real, term.operands)))


def conjuncts(term: Term, *, holds: bool = True) -> Iterator[Term]:
    """The conditions that are all true if this one holds, or if it does not."""
    if isinstance(term, Operation) and term.symbol == "not":
        yield from conjuncts(term.operands[0], holds=not holds)
    elif isinstance(term, Operation) and term.symbol == ("and" if holds else "or"):
        yield from (each for operand in term.operands for each in conjuncts(operand, holds=holds))
    else:
        yield term if holds else operation("not", term)
