"""From tokens to a tree."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from consistency_lint import limits
from consistency_lint.errors import PastLimit
from consistency_lint.syntax.languages import Arithmetic, Typing


class Atom(NamedTuple):
    """A literal, a character or a name."""

    token: str


class Unary(NamedTuple):
    symbol: str
    operand: Node


class Binary(NamedTuple):
    symbol: str
    left: Node
    right: Node


class Cast(NamedTuple):
    type_name: str
    operand: Node


class Call(NamedTuple):
    """`x.name()` is `name(x)`, and a list among the arguments gives its items."""

    name: str
    arguments: tuple[Node, ...]


Node = Atom | Unary | Binary | Cast | Call
_CLOSERS = {"(": ")", "{": "}", "[": "]"}


class NotConstant(Exception):
    """The tokens are not an expression that is understood here."""


def parse(tokens: list[str], arithmetic: Arithmetic, is_type: Callable[[str], bool]) -> list[Node]:
    """The comma-separated expressions. Only a macro makes more than one out of one entry."""
    return _Parser(tokens, arithmetic, is_type).items_until("")


@cache
def _levels(arithmetic: Arithmetic) -> dict[str, int]:
    return {symbol: at for at, level in enumerate(arithmetic.operators) for symbol in level.split()}


class _Parser:
    def __init__(self, tokens: list[str], arithmetic: Arithmetic, is_type: Callable[[str], bool]) -> None:
        self._rest = tokens[::-1]
        self._arithmetic, self._is_type = arithmetic, is_type
        self._levels = _levels(arithmetic)
        self._depth = 0

    def _peek(self, ahead: int = 0) -> str:
        return self._rest[-1 - ahead] if ahead < len(self._rest) else ""

    def _take(self) -> str:
        if not self._rest:
            raise NotConstant
        return self._rest.pop()

    def _accept(self, token: str) -> bool:
        if self._peek() != token:
            return False
        del self._rest[-1:]
        return True

    def items_until(self, closer: str) -> list[Node]:
        items: list[Node] = []
        while not self._accept(closer):
            if closer and self._accept("["):
                items += self.items_until("]")
            else:
                items.append(self._binary(0))
            if not self._accept(",") and self._peek() != closer:
                raise NotConstant
        return items

    def _binary(self, loosest: int) -> Node:
        node = self._unary()
        while self._accept("as"):
            node = Cast(self._take(), node)
        while (level := self._levels.get(self._peek(), -1)) >= loosest:
            node = Binary(self._take(), node, self._binary(level + 1))
        return node

    def _unary(self) -> Node:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise PastLimit.nesting()
        node: Node
        if self._peek() == "@" or (self._peek(), self._peek(1)) == ("cast", "("):  # Objective-C's box; D's cast
            self._take()
        if self._peek() in ("-", "+"):
            node = Unary(self._take(), self._unary())
        elif self._accept(self._arithmetic.complement):
            node = Unary("~", self._unary())
        elif type_name := self._cast():
            node = Cast(type_name, self._unary())
        else:
            node = self._postfix(self._primary())
        self._depth -= 1
        return node

    def _cast(self) -> str:
        """Takes `(unsigned char)` and gives its words, if a cast comes next."""
        if self._peek() != "(" or self._arithmetic.typing is Typing.CONTEXT:
            return ""
        if self._peek(1) == "." and self._peek(3) == ")":  # PTX's `(.u64)`
            del self._rest[-2]
        words: list[str] = []
        while self._peek(1 + len(words)).replace("::", "").isidentifier():
            words.append(self._peek(1 + len(words)))
        closer, following = self._peek(1 + len(words)), self._peek(2 + len(words))
        operand_follows = following == "(" or (following[:1].isalnum() and following not in self._levels)
        if not words or closer != ")" or not following or not (operand_follows or self._is_type(" ".join(words))):
            return ""
        del self._rest[-len(words) - 2 :]
        return " ".join(words)

    def _postfix(self, node: Node) -> Node:
        while self._accept("."):
            name = self._take()
            node = Call(name, (node, *(self.items_until(")") if self._accept("(") else ())))
        if self._arithmetic.power and self._accept(self._arithmetic.power):
            return Binary(self._arithmetic.power, node, self._unary())
        return node

    def _primary(self) -> Node:
        token = self._take()
        if token == "(":
            items = self.items_until(")")
            if len(items) != 1:
                raise NotConstant
            return items[0]
        if self._peek() in ("(", "{") and (token[0].isalpha() or token[0] in "_@"):
            return Call(token, tuple(self.items_until(_CLOSERS[self._take()])))
        return Atom(token)
