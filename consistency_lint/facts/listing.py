"""A group as it is written, before its values are evaluated."""

from typing import NamedTuple

from consistency_lint.syntax.text import Span


class Value(NamedTuple):
    """An expression plus `steps`. With no expression, the member's name stands for it and the count starts at 0."""

    column: str
    expression: Span | None
    steps: int = 0
    is_counted: bool = False  # the expression, if any, belongs to an earlier member
    iota: int | None = None  # what Go's `iota` is here
    problem: str = ""


class Entry(NamedTuple):
    name: str
    at: Span  # the name
    values: tuple[Value, ...]
    is_named_by_place: bool = False  # as an item of an array of numbers is


class Listing(NamedTuple):
    symbol: str
    span: Span
    entries: list[Entry]
    is_declaration: bool = False  # it declares its names, which later values may use
    has_numbers: bool = True  # False for an enum whose language hides the numbers that it counts
