"""Constant expressions: literals, casts, wrappers, arithmetic and named constants."""

import math
import operator
import re
import struct
from collections.abc import Callable
from typing import Any

from consistency_lint import limits
from consistency_lint.errors import Unreadable
from consistency_lint.source.declarations import Declaration, declarations_of
from consistency_lint.source.document import Document
from consistency_lint.source.languages import ASSEMBLY, RUST
from consistency_lint.source.numbers import LITERAL, Number, NumberType, parse_literal, type_in, type_named
from consistency_lint.source.strings import decode

_TOKEN = re.compile(
    rf'{LITERAL}|[bLu]?" *+"|@?[A-Za-z_]\w*+(?>(?:::|\.)[A-Za-z_]\w*+)*+(?:<[\w: ]++>(?=\s*[({{]))?'
    r"|>>>|<<|>>|//|\*\*|[^\s\\]"
)
# Wrappers that leave a value as it is. Any other call is unknown, and so unreadable.
_TRANSPARENT = re.compile(
    r"unchecked|BigInt|Number|ord|Wrapping|from_f32|from_f32_const|from_f64|__float2half(?:_rn)?|@intCast|u?int"
    r"|U?LL?(?:64)?|W64LIT|[A-Z\d_]*(?:CONST64|_?U?INT64_C|_ULL)|U?INTMAX_C"
)
_LIMIT = re.compile(r"(\w+?)(?:::|_|\.)(MAX|MIN)(?:_VALUE)?")
_STATEMENT = re.compile(r"(?>[^;,(){}\[\]\n]|\((?:[^()]|\([^()]*\))*\)|(?<=[-+*/|&<\\])\r?\n|\n(?=\s*[+*|])){0,2000}+")
_OPERATORS: dict[str, Callable[[Any, Any], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    ">>>": lambda value, by: (value & 0xFFFFFFFF) >> by,
    "**": operator.pow,
}


def evaluate(document: Document, start: int, end: int, hint: NumberType | None = None, depth: int = 0) -> Number:
    """The value of `code[start:end]`. `hint` is the type that the expression initialises."""
    parser = _Parser(document, start, end, hint, depth)
    try:
        value = parser.binary(0)
    except (ArithmeticError, TypeError, ValueError, struct.error):
        raise parser.failure() from None
    if parser.peek():
        raise parser.failure()
    return value


def scalar_span(document: Document, start: int) -> tuple[int, int]:
    """The expression that starts at or after `start` and runs to the end of its statement."""
    start += len(document.code[start : start + 200]) - len(document.code[start : start + 200].lstrip())
    statement = _STATEMENT.match(document.code, start)
    return start, start + len(statement[0].rstrip() if statement else "")


def declared_type(document: Document, declaration: Declaration) -> NumberType | None:
    return type_in(f"{declaration.before} {declaration.after}", document.language)


def _constant(document: Document, name: str, depth: int) -> Number:
    if name not in document.constants:
        document.constants[name] = None  # also ends a cycle
        values = set()
        # Short lower-case names are variables, and are everywhere.
        for declaration in declarations_of(document, name) if len(name) > 3 or not name.islower() else ():
            kind = declared_type(document, declaration)
            value = evaluate(document, *scalar_span(document, declaration.value), kind, depth)
            fixed = name.upper() == name or re.search(r"const|final|define|static", declaration.before)
            values.add((kind.convert(value) if kind else value) if fixed else None)
        document.constants[name] = values.pop() if len(values) == 1 else None
    if (known := document.constants[name]) is None:
        raise Unreadable(f"`{name}` is not a constant with one value in this file")
    return known


class _Parser:
    def __init__(self, document: Document, start: int, end: int, hint: NumberType | None, depth: int) -> None:
        self.document, self.language = document, document.language
        self.span, self.hint, self.depth = (start, end), hint, depth
        self.tokens: list[re.Match[str]] = []
        for token in _TOKEN.finditer(document.code, start, end):
            if len(self.tokens) == limits.EXPRESSION_TOKENS:
                raise Unreadable(f"an expression passes the limit of {limits.EXPRESSION_TOKENS} tokens")
            self.tokens.append(token)
        self.tokens.reverse()
        self.typed: NumberType | None = None  # the type of the last operand, where it shows one

    def failure(self) -> Unreadable:
        start, end = self.span
        shown = " ".join(self.document.text.value[start : min(end, start + 60)].split())
        return Unreadable(f"`{shown}` is not a constant expression" if shown else "the value is missing")

    def peek(self) -> str:
        return self.tokens[-1][0] if self.tokens else ""

    def take(self, expected: str | None = None) -> re.Match[str]:
        if not self.tokens or expected not in (None, self.peek()):
            raise self.failure()
        return self.tokens.pop()

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.take())

    def binary(self, loosest: int) -> Number:
        value = self.unary()
        while self.peek() == "as":
            self.take()
            value = self.cast(value, type_named(self.take()[0], self.language))
        levels = [level.split() for level in self.language.precedence] if self.tokens else []
        while found := [at for at, level in enumerate(levels) if at >= loosest and self.peek() in level]:
            symbol, typed = self.take()[0], self.typed
            value = self.apply(symbol, value, self.binary(found[0] + 1))
            self.typed = typed
            if self.language is RUST and symbol == "<<" and (kind := typed or self.hint) and kind.bits > 16:
                value = kind.convert(value)
        return value

    def apply(self, symbol: str, left: Number, right: Number) -> Number:
        if symbol in ("/", "%"):
            if self.language.true_division:
                return left / right if symbol == "/" else left % right
            if isinstance(left, float) or isinstance(right, float):
                return left / right if symbol == "/" else math.fmod(left, right)
            quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
            return quotient if symbol == "/" else left - quotient * right
        bits = int(left).bit_length()
        grown = {"<<": bits + right, "**": bits * right, "*": bits + int(right).bit_length()}
        if grown.get(symbol, 0) > limits.INTEGER_BITS:
            raise Unreadable(f"a number passes the limit of {limits.INTEGER_BITS} bits")
        result = _OPERATORS[symbol](left, right)
        return result if isinstance(result, int) else float(result)

    def cast(self, value: Number, kind: NumberType | None) -> Number:
        self.typed = kind
        if kind and self.language is RUST and isinstance(value, float) and not kind.is_float:
            value = max(kind.bounds[0], min(value, kind.bounds[1]))
        return kind.convert(value) if kind else value

    def unary(self) -> Number:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise Unreadable(f"nesting passes the limit of {limits.NESTING} levels")
        value: Number
        if self.accept("-"):
            value = -self.unary()
        elif self.accept("+"):
            value = self.unary()
        elif self.accept("~") or self.accept("!" if self.language is RUST else "^"):
            value = ~operator.index(self.unary())  # type: ignore[arg-type]
            kind = self.typed or (self.hint if self.language is RUST else None)
            value = kind.convert(value) if kind else value
        else:
            value = self.postfix(self.primary())
        self.depth -= 1
        return value

    def postfix(self, value: Number) -> Number:
        while self.accept("."):  # Kotlin: 0x80.toByte()
            if not (kind := type_named(self.take()[0], self.language)):
                raise self.failure()
            self.take("(")
            self.take(")")
            value = self.cast(value, kind)
        return self.apply("**", value, self.unary()) if self.accept("**") else value

    def primary(self) -> Number:
        token = self.take()
        text, self.typed = token[0], None
        if text == "(":
            if (cast := self.c_cast()) is not None:
                return self.cast(self.unary(), type_in(cast, self.language))
            return self.closed(")")
        if text[0].isdecimal() or (len(text) > 1 and text[0] in (".$" if self.language is ASSEMBLY else ".")):
            if suffix := re.search(r"[ui](?:\d+|size)$|[uU]$", text):
                self.typed = type_named(suffix[0] if len(suffix[0]) > 1 else "u32", self.language)
            value = parse_literal(text, self.language)
            return value if self.typed is None or value <= self.typed.bounds[1] else self.cast(value, None)
        if text[-1] == '"':
            span = token.start() + text.index('"'), token.end()
            content = "".join(piece[0] for piece in decode(self.document, span))
            if self.document.text.value[span[0]] != "'" and self.language.name != "Python":
                raise self.failure()
            return ord(content)
        if not re.match(r"@?[A-Za-z_]", text):
            raise self.failure()
        if self.peek() in ("(", "{"):
            return self.call(text)
        if (limit := _LIMIT.fullmatch(text)) and (kind := type_named(limit[1], self.language)) and not kind.is_float:
            return kind.bounds[limit[2] == "MAX"]
        return _constant(self.document, text.removeprefix("Self::"), self.depth)

    def closed(self, closer: str) -> Number:
        value = self.binary(0)
        self.take(closer)
        return value

    def c_cast(self) -> str | None:
        """After `(`: the words of a type, if this is a cast."""
        words = []
        for token in reversed(self.tokens[-6:]):
            if not token[0].replace("::", "").isidentifier():
                break
            words.append(token[0])
        rest = [token[0] for token in reversed(self.tokens[: len(self.tokens) - len(words)][-2:])]
        if not words or len(rest) < 2 or rest[0] != ")" or self.language is RUST:
            return None
        text = " ".join(words)
        operand_follows = rest[1] == "(" or rest[1][0].isalnum()
        if not (operand_follows or type_in(text, self.language) or text in ("int", "uint", "char")):
            return None
        del self.tokens[-len(words) - 1 :]
        return text

    def call(self, name: str) -> Number:
        closer = ")" if self.take()[0] == "(" else "}"
        if name == "@as":
            name = self.take()[0]
            self.take(",")
        last = re.split(r"::|\.", name)[-1]
        kind = type_in(name, self.language)
        if last == "from_bits" and kind and kind.is_float:
            self.hint = None
            bits = operator.index(self.closed(closer)) << (16 if kind.kind == "bf" else 0)  # type: ignore[arg-type]
            code = "f" if kind.kind == "bf" else {16: "e", 32: "f"}.get(kind.bits, "d")
            return float(struct.unpack("<" + code, bits.to_bytes(struct.calcsize(code), "little"))[0])
        if not (type_in(last, self.language) or _TRANSPARENT.fullmatch(last) or (kind and last == "from")):
            raise self.failure()
        return self.cast(self.closed(closer), kind)
