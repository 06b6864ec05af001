"""The value of an expression: literals, casts, wrappers, operators and the file's named constants."""

import math
import re
import struct
from functools import lru_cache

from consistency_lint import limits
from consistency_lint.errors import PastLimit, Unreadable
from consistency_lint.source.declarations import Declaration, declarations_of, enumerators_in, later_change, scalar_span
from consistency_lint.source.expressions.syntax import Atom, Binary, Call, Cast, Node, NotConstant, Unary, parse
from consistency_lint.source.expressions.tokens import SUFFIX_MACRO, expand, tokens_of
from consistency_lint.source.type_names import type_in
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import ASSEMBLY, FORTRAN_ARITHMETIC, PHP, PYTHON, RUBY, RUST, Arithmetic, Typing
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.literals import BIG_INT, LITERAL, Typed, parse_literal
from consistency_lint.syntax.numbers import F16, I32, I64, U8, U64, Number, NumberType
from consistency_lint.syntax.operators import SHIFTS, binary, convert, unary
from consistency_lint.syntax.text import File, Text

_TRANSPARENT = lazy(r"unchecked|Number|ord|code|Wrapping|@intCast")  # calls that leave a value as it is
_FROM_FLOAT = lazy(r"from_f(?:32|64)(?:_const)?|from")
_LIMIT = lazy(r"(\w+?)(?:::|_|\.)(MAX|MIN|(?<=\.)max|(?<=\.)min)(?:_VALUE)?")
_INFINITY = lazy(r"(?:\w+(?:::|\.))?(?:INFINITY|Infinity|POSITIVE_INFINITY)|(?:math|np|numpy)\.inf")
_OWN_CLASS = lazy(r"^(?:Self|self|static)::")
_ONE_LITERAL = lazy(rf"(?=\d)(?:{LITERAL})")
_HOLE = "0hole"  # one token, that starts as a number does
_NOT_CONSTANT = (NotConstant, ArithmeticError, TypeError, ValueError, struct.error, RecursionError)
_SHORT_NAME = 3  # lower-case names this short are variables, and are everywhere


def evaluate(document: Document, start: int, end: int) -> Number:
    """The value of `code[start:end]`."""
    return evaluator_of(document).one(start, end).value


@lru_cache(maxsize=4)
def evaluator_of(document: Document, arithmetic: Arithmetic | None = None) -> "Evaluator":
    """Shared, so that each named constant is looked up once."""
    if document.language.arithmetic is FORTRAN_ARITHMETIC:
        from consistency_lint.source.expressions.fortran import FortranEvaluator

        return FortranEvaluator(document)
    return Evaluator(document, arithmetic or document.language.arithmetic)


class Evaluator:
    """`context` is always the type that an expression initialises, which some languages give to its literals."""

    def __init__(self, document: Document, arithmetic: Arithmetic) -> None:
        self.document, self.arithmetic = document, arithmetic
        self._constants: dict[str, Typed | None] = {}
        self._wrappings: dict[tuple[str, str], Node] = {}  # by what stands before and after the literal
        self._depth = 0

    def one(self, start: int, end: int, context: NumberType | None = None) -> Typed:
        values = self.all(start, end, context)
        if len(values) != 1:
            raise _failure(self.document, start, end)
        return values[0]

    def all(self, start: int, end: int, context: NumberType | None = None) -> list[Typed]:
        """Several values where a macro stands for several entries."""
        if literal := _ONE_LITERAL.fullmatch(self.document.code, start, end):  # as most are
            return [self._in_context(parse_literal(literal[0], self.arithmetic), context)]
        return self._values(self.document, start, end, context)

    def text(self, text: str, context: NumberType | None) -> list[Typed]:
        """The values that `text` would have in this file."""
        return self._values(self._fragment(text), 0, len(text), context)

    def _fragment(self, text: str) -> Document:
        return Document(Text(File("", text), [(text, 0, len(text))]), self.document.language)

    def wrapped(self, before: str, literal: str, after: str, context: NumberType | None) -> Typed | None:
        """The value of a literal in a cast or a macro, if it has one. What wraps it is parsed once for all."""
        try:
            if (before, after) not in self._wrappings:
                text = before + _HOLE + after
                tokens = self._tokens(self._fragment(text), 0, len(text))
                (node,) = parse(tokens, self.arithmetic, self._is_type)
                self._wrappings[before, after] = self._without_unknown_cast(node)
            return self._value(_filled(self._wrappings[before, after], literal), context)
        except (Unreadable, *_NOT_CONSTANT):
            return None

    def _values(self, source: Document, start: int, end: int, context: NumberType | None) -> list[Typed]:
        try:
            nodes = parse(self._tokens(source, start, end), self.arithmetic, self._is_type)
            return [self._value(self._without_unknown_cast(node), context) for node in nodes]
        except _NOT_CONSTANT:
            raise _failure(source, start, end) from None

    def _tokens(self, source: Document, start: int, end: int) -> list[str]:
        tokens = tokens_of(source, start, end)
        if not tokens:
            raise NotConstant
        return expand(tokens, self.document)

    def _is_type(self, words: str) -> bool:
        return words in ("int", "uint", "char") or type_in(words, self.document) is not None

    def _without_unknown_cast(self, node: Node) -> Node:
        """A cast of a whole entry to a type from another file says no more than an array of that type does."""
        while isinstance(node, Cast) and not type_in(node.type_name, self.document):
            node = node.operand
        return node

    def _value(self, node: Node, context: NumberType | None) -> Typed:
        match node:
            case Atom(token):
                return self._in_context(self._atom(token), context)
            case Unary(symbol, operand):
                return unary(symbol, self._value(operand, context), self.arithmetic)
            case Binary():
                return self._binary(node, context)
            case Cast(type_name, operand):
                return self._cast(operand, type_name)
            case Call(name, arguments):
                return self._call(name, arguments, context)

    def _in_context(self, typed: Typed, context: NumberType | None) -> Typed:
        if self.arithmetic.typing is not Typing.CONTEXT or typed.type or not context:
            return typed
        if isinstance(typed.value, float) and not context.is_float:
            return typed
        return Typed(float(typed.value) if context.is_float else typed.value, context)

    def _binary(self, node: Binary, context: NumberType | None) -> Typed:
        if node.symbol in SHIFTS:
            left, right = self._value(node.left, context), self._value(node.right, None)
        else:
            context = context or self._evident_type(node)
            left, right = self._value(node.left, context), self._value(node.right, context)
        return binary(node.symbol, left, right, self.arithmetic)

    def _evident_type(self, node: Node) -> NumberType | None:
        """The type that one operand gives to the literals beside it."""
        if self.arithmetic.typing is not Typing.CONTEXT:
            return None
        if isinstance(node, Unary):
            return self._evident_type(node.operand)
        if isinstance(node, Binary):
            return self._evident_type(node.left) or (None if node.symbol in SHIFTS else self._evident_type(node.right))
        if isinstance(node, Cast):
            return type_in(node.type_name, self.document)
        return self._value(node, None).type

    def _cast(self, operand: Node, type_name: str) -> Typed:
        kind = type_in(type_name, self.document)
        if not kind:
            raise Unreadable(f"the type `{type_name}` is not defined in this file")
        innermost = operand
        while isinstance(innermost, Unary):
            innermost = innermost.operand
        # A literal takes the type that it is cast to, and a longer expression falls back on the default.
        default = I32 if self.document.language is RUST else I64
        takes_type = isinstance(innermost, Atom) and not kind.is_float
        typed = self._value(operand, self._evident_type(operand) or (kind if takes_type else default))
        if self.document.language is RUST and isinstance(typed.value, float) and not kind.is_float:
            return Typed(int(max(kind.lowest, min(typed.stored, kind.highest))), kind)
        return convert(typed, kind)

    def _atom(self, token: str) -> Typed:
        if token[0] in "'\"":
            if token[0] == '"' and self.document.language not in (PYTHON, PHP, RUBY):
                raise NotConstant
            return self._plain_int(ord(token[1:]))
        if token[0].isdecimal() or (len(token) > 1 and token[0] == "."):
            return parse_literal(token, self.arithmetic)
        if token[0] == "$" and self.document.language is ASSEMBLY:
            return parse_literal(token, self.arithmetic)
        if (limit := _LIMIT.fullmatch(token)) and (kind := type_in(limit[1], self.document)) and not kind.is_float:
            return Typed(kind.highest if limit[2].upper() == "MAX" else kind.lowest, kind)
        if _INFINITY.fullmatch(token):
            return Typed(math.inf)
        if not token[0].isalpha() and token[0] != "_":
            raise NotConstant
        return self._constant(_OWN_CLASS.sub("", token))

    def _plain_int(self, value: int) -> Typed:
        return Typed(value, self.arithmetic.decimal_types[0] if self.arithmetic.typing is Typing.OWN else None)

    def _call(self, name: str, arguments: tuple[Node, ...], context: NumberType | None) -> Typed:
        owner, _, function = name.replace("::", ".").rpartition(".") if "<" not in name else ("", "", name)
        owner_type = type_in(owner, self.document)
        if owner_type and function in ("from_be_bytes", "from_le_bytes") and not owner_type.is_float:
            data = bytes(int(self._value(each, U8).value) for each in arguments)
            word = int.from_bytes(data, "big" if function == "from_be_bytes" else "little")
            return Typed(owner_type.convert(word), owner_type)
        if function == "@as" and len(arguments) == 2 and isinstance(arguments[0], Atom):
            return self._cast(arguments[1], arguments[0].token)
        if len(arguments) != 1:
            raise NotConstant
        (argument,) = arguments
        if owner_type and owner_type.is_float and function == "from_bits":
            pattern = self._value(argument, NumberType("u", owner_type.bits)).value
            return Typed(owner_type.from_bits(int(pattern)), owner_type)
        if name == "BigInt.from":  # Dart's
            return Typed(int(self._value(argument, None).value))
        if owner_type and _FROM_FLOAT.fullmatch(function):
            return convert(self._value(argument, None), owner_type)
        if type_in(function, self.document):
            return self._cast(argument, function)
        return self._wrapped(function, self._value(argument, context))

    def _wrapped(self, function: str, argument: Typed) -> Typed:
        if _TRANSPARENT.fullmatch(function):
            return argument
        if function in ("int", "uint"):  # of no stated width
            return Typed(int(argument.value))
        if function == "BigInt":
            return Typed(int(argument.stored), BIG_INT)
        if function == "inv":
            return unary("~", argument, self.arithmetic)
        if function in ("__float2half", "__float2half_rn"):
            return convert(argument, F16)
        if SUFFIX_MACRO.fullmatch(function) and isinstance(argument.value, int):
            return Typed(argument.value, U64 if argument.value >= 0 else I64)
        raise Unreadable(f"`{function}()` is not a conversion or a macro that this file defines")

    def _constant(self, name: str) -> Typed:
        if name not in self._constants:
            self._constants[name] = None  # also ends a cycle
            self._depth += 1
            try:
                if self._depth > limits.NESTING:
                    raise PastLimit.nesting()
                self._constants[name] = self._enumerator(name) or self._declared(name)
            finally:
                self._depth -= 1
        if (known := self._constants[name]) is None:
            raise Unreadable(f"`{name}` is not a constant with one value in this file")
        return known

    def _enumerator(self, name: str) -> Typed | None:
        if not (enumerator := enumerators_in(self.document).get(name)):
            return None
        base = self.one(*enumerator.base) if enumerator.base else self._plain_int(0)
        return Typed(base.value + enumerator.steps, base.type)

    def _declared(self, name: str) -> Typed | None:
        if len(name) <= _SHORT_NAME and name.islower():
            return None
        if self.document.language is ASSEMBLY and name not in _assigned_names(self.document):
            return None  # a label, as in every table of vectors
        declarations = declarations_of(self.document, name, many=len(self._constants) > 64)
        values = {self._initial_value(each) if self._is_fixed(each) else None for each in declarations}
        return values.pop() if len(values) == 1 else None

    def _is_fixed(self, declaration: Declaration) -> bool:
        return declaration.is_constant and not later_change(self.document, declaration)

    def _initial_value(self, declaration: Declaration) -> Typed:
        kind = type_in(declaration.head, self.document)
        typed = self.one(*scalar_span(self.document, declaration.value), kind)
        if self.arithmetic.typing is Typing.DOUBLE or not kind:
            return typed
        return convert(typed, kind)


@lru_cache(maxsize=4)
def _assigned_names(document: Document) -> set[str]:
    return set(re.findall(r"\b(\w++)[ \t]*+=", document.code))


def _filled(node: Node, literal: str) -> Node:
    match node:
        case Atom():
            return Atom(node.token.replace(_HOLE, literal))
        case Unary():
            return Unary(node.symbol, _filled(node.operand, literal))
        case Cast():
            return Cast(node.type_name, _filled(node.operand, literal))
        case Binary():
            return Binary(node.symbol, _filled(node.left, literal), _filled(node.right, literal))
        case Call():
            return Call(node.name, tuple(_filled(each, literal) for each in node.arguments))


def _failure(document: Document, start: int, end: int) -> Unreadable:
    shown = " ".join(document.text.value[start : min(end, start + 60)].split())
    return Unreadable(f"`{shown}` is not a constant expression" if shown else "the value is missing")
