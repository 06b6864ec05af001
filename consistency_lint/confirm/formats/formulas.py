"""Evaluates a format's formula for every weight of many blocks at once."""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from consistency_lint.backends.interface import Array
from consistency_lint.errors import CannotRun

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: np.float_power,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Not: np.logical_not,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"abs": np.abs, "min": np.minimum, "max": np.maximum}


class BlockFormula:
    def __init__(self, text: str, weights: int) -> None:
        self._text, self._tree = text, ast.parse(text.strip(), mode="eval").body
        self._positions = np.arange(weights)[None]

    def __call__(self, fields: Mapping[str, Array]) -> Array:
        """Each field has a row for each block, and a column for each element. So has the result."""
        blocks = max(map(len, fields.values()))
        values = np.broadcast_to(self._evaluate(self._tree, fields), (blocks, self._positions.size))
        return values.astype(np.float64)

    def lookups(self) -> tuple[str, Array] | None:
        """If each weight looks up one `codebook[field[...]]`: the field, and each weight's element of it."""
        subscripts = [node for node in ast.walk(self._tree) if isinstance(node, ast.Subscript)]
        match [node for node in subscripts if ast.unparse(node.value) == "codebook"]:
            case [ast.Subscript(slice=ast.Subscript(value=ast.Name(field), slice=element))]:
                if {node.id for node in ast.walk(element) if isinstance(node, ast.Name)} == {"i"}:
                    return field, self._evaluate(element, {})[0]
        return None

    def _evaluate(self, tree: ast.expr, fields: Mapping[str, Array]) -> Array:
        try:
            with np.errstate(all="ignore"):
                return self._value(tree, {**fields, "i": self._positions}, np.ones((1, 1), bool))
        except (TypeError, ValueError, KeyError, IndexError, OverflowError) as error:
            raise CannotRun(f"cannot evaluate `{self._text}`: {error}") from None

    def _value(self, node: ast.expr, names: Mapping[str, Array], is_taken: Array) -> Array:
        """`is_taken` says for which weights this part counts, since both arms of an `if` are computed."""

        def value(part: ast.expr) -> Array:
            result = self._value(part, names, is_taken)
            return result.astype(np.int64) if result.dtype == bool else result

        match node:
            case ast.Constant(number):
                return np.full((1, 1), number, np.float64 if isinstance(number, float) else np.int64)
            case ast.Name(name) if name == "i" or names[name].shape[1] in (1, self._positions.size):
                return names[name]
            case ast.Name(name):
                raise ValueError(f"`{name}` has neither one element nor one for each weight; write {name}[...]")
            case ast.Subscript(ast.Name(name), index):
                return _element(name, names[name], value(index), is_taken)
            case ast.IfExp(test, then, otherwise):
                chosen = value(test) != 0
                arms = self._value(then, names, is_taken & chosen), self._value(otherwise, names, is_taken & ~chosen)
                return np.where(chosen, *arms)
            case ast.Call(ast.Name(name), arguments):
                return _call(name, [value(each) for each in arguments])
            case ast.UnaryOp(op, operand):
                return np.asarray(_OPERATORS[type(op)](value(operand)))
            case ast.BinOp(left, op, right):
                return np.asarray(_OPERATORS[type(op)](value(left), value(right)))
            case ast.BoolOp(op, operands):
                return reduce(_OPERATORS[type(op)], map(value, operands))
            case ast.Compare(left, [comparison], [right]):
                return np.asarray(_OPERATORS[type(comparison)](value(left), value(right)))
        raise ValueError(f"`{ast.unparse(node)}` is not supported in a format")


def _element(name: str, field: Array, index: Array, is_taken: Array) -> Array:
    if index.dtype.kind != "i":
        raise ValueError(f"the index of `{name}` is not a whole number; divide with //")
    if (((index < 0) | (index >= field.shape[1])) & is_taken).any():
        raise ValueError(f"an index is outside `{name}`, which has {field.shape[1]} elements")
    return np.take_along_axis(field, np.clip(index, 0, field.shape[1] - 1), axis=1)


def _call(name: str, arguments: list[Array]) -> Array:
    if len(arguments) != (2 if name in ("min", "max") else 1):
        raise ValueError(f"`{name}` is given the wrong number of arguments")
    if name in _FUNCTIONS:
        return np.asarray(_FUNCTIONS[name](*arguments))
    return wrapped(arguments[0], int(name[1:]), is_signed=name[0] == "i")


def wrapped(values: Array, bits: int, *, is_signed: bool) -> Array:
    lowest = -(1 << bits - 1) if is_signed else 0
    return np.asarray((values - lowest & (1 << bits) - 1) + lowest)
