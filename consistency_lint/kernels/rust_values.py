"""Follows a Rust expression through `let`s, constants, `match` arms and functions in the same file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from consistency_lint.source.rust import RustSyntax

if TYPE_CHECKING:
    from tree_sitter import Node

_TRANSPARENT = re.compile(r"^(?:as_\w+|to_\w+|into|unwrap|expect|clone|from|new|Some|Ok)$")
_DEEPEST = 16
_CALL_DEPTH = 4  # a call counts as so many steps, which ends recursion early


class Leaf(NamedTuple):
    """Something that an expression can be, and that cannot be followed further."""

    node: Node
    arms: frozenset[int] = frozenset()  # the offsets of the match arms that lead to it
    is_known: bool = True  # False if it is only a part of this node, or may be assigned to later


def code_in(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.type.endswith(("comment", "attribute_item"))]


def arguments_of(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    return code_in(arguments) if arguments else []


class Values:
    def __init__(self, rust: RustSyntax) -> None:
        self._rust = rust

    def callee(self, call: Node) -> str:
        return re.split(r"\.|::", self._rust.child(call, "function").partition("::<")[0])[-1].strip()

    def stripped(self, node: Node) -> Node:
        """Without references, casts and conversions."""
        while True:
            inner = None
            if node.type in ("reference_expression", "type_cast_expression"):
                inner = node.child_by_field_name("value")
            elif node.type in ("try_expression", "parenthesized_expression", "return_expression", "unary_expression"):
                inner = next(iter(code_in(node)), None)
            elif node.type == "call_expression" and _TRANSPARENT.match(self.callee(node)):
                function = node.child_by_field_name("function")
                if function and function.type == "field_expression":
                    inner = function.child_by_field_name("value")
                elif len(arguments := arguments_of(node)) == 1:
                    inner = arguments[0]
            if inner is None:
                return node
            node = inner

    def leaves(self, node: Node) -> Iterator[Leaf]:
        return self._leaves(Leaf(node), None, 0)

    def _leaves(self, leaf: Leaf, member: int | None, depth: int) -> Iterator[Leaf]:
        """`member` picks one part of the tuple that the expression is."""
        node = self.stripped(leaf.node)
        leaf = leaf._replace(node=node)
        branches: list[Node | None] = []
        if node.type == "tuple_expression" and member is not None:
            branches, member = [*code_in(node)[member : member + 1]], None
        elif node.type == "match_arm":
            leaf, branches = leaf._replace(arms=leaf.arms | {node.start_byte}), [node.child_by_field_name("value")]
        elif node.type == "match_expression" and (body := node.child_by_field_name("body")):
            branches = [*code_in(body)]
        elif node.type == "if_expression":
            branches = [node.child_by_field_name("consequence"), node.child_by_field_name("alternative")]
        elif node.type in ("block", "else_clause", "expression_statement"):
            branches = [*code_in(node)[-1:]]
        elif node.type in ("identifier", "scoped_identifier", "shorthand_field_initializer"):
            value, part = self._definition(node)
            if part is None or member is None:
                branches, member = [value], member if part is None else part
                leaf = leaf._replace(is_known=leaf.is_known and not self._is_changed(node))
        elif node.type == "call_expression":
            named = [
                each for each in self._rust.nodes("function") if self._rust.child(each, "name") == self.callee(node)
            ]
            branches = [named[0].child_by_field_name("body")] if len(named) == 1 else []
            depth += _CALL_DEPTH
        if depth > _DEEPEST or not any(branches):
            yield leaf._replace(is_known=leaf.is_known and member is None)
            return
        for branch in filter(None, branches):
            yield from self._leaves(leaf._replace(node=branch), member, depth + 1)

    def _definition(self, use: Node) -> tuple[Node | None, int | None]:
        """The value of the `let` or constant that a name refers to; and which part of it, if it is a tuple's."""
        name = self._rust.text(use).rpartition("::")[2]
        for binding in reversed(self._rust.nodes("let")):
            pattern = binding.child_by_field_name("pattern")
            if pattern and binding.parent and binding.end_byte <= use.start_byte < binding.parent.end_byte:
                if self._rust.text(pattern) == name:
                    return binding.child_by_field_name("value"), None
                parts = [each.split()[-1] for each in self._rust.text(pattern)[1:-1].split(",") if each.strip()]
                if pattern.type == "tuple_pattern" and name in parts:
                    is_flat = not re.search(r"[(\[{]|\.\.", self._rust.text(pattern)[1:])
                    return (binding.child_by_field_name("value"), parts.index(name)) if is_flat else (None, None)
        items = [item for item in self._rust.nodes("constant") if self._rust.child(item, "name") == name]
        near = [
            each for each in items if each.parent and each.parent.start_byte <= use.start_byte < each.parent.end_byte
        ]
        return (near or items)[-1].child_by_field_name("value") if near or len(items) == 1 else None, None

    def _is_changed(self, use: Node) -> bool:
        """Whether the function assigns to the variable, or to a part of it, or makes it longer or shorter."""
        functions = [each for each in self._rust.ancestors(use.start_byte) if each.type == "function_item"]
        name = re.escape(self._rust.text(use))
        assigned = rf"(?<!let )(?<!mut )(?<![\w.]){name}(?:\.\w+)*\s*(?:[-+*/]|<<|>>)?=(?![=>])"
        resized = rf"\b{name}\s*\.\s*(?:push|pop|insert|remove|extend\w*|append|truncate)\("
        return bool(functions and re.search(f"{assigned}|{resized}", self._rust.text(functions[-1])))
