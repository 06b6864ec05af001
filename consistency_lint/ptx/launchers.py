"""What a Rust launcher looks up and passes, as far as its text shows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from consistency_lint.source.document import Document
from consistency_lint.source.rust import RustSyntax, span
from consistency_lint.source.strings import decode
from consistency_lint.source.text import Span

if TYPE_CHECKING:
    from tree_sitter import Node

_LOOKUP = re.compile(r"(?i)launch_kernel|(?:get|load)_?(?:func|kernel)|^(?:function|kernel)$")
_TRANSPARENT = re.compile(r"^(?:as_\w+|to_\w+|into|unwrap|expect|clone|from|new|Some|Ok)$")
_MODULE_ARGUMENT = re.compile(r"^get_func$")  # cudarc: get_func(module, entry)


class Name(NamedTuple):
    text: str | None  # None: only known at run time
    span: Span
    arm: str = ""  # the pattern of the match arm that gives it


class Launch(NamedTuple):
    names: tuple[Name, ...]
    arguments: int | None  # None: they are not an inline array
    span: Span


class Launcher:
    def __init__(self, document: Document, rust: RustSyntax, scopes: list[str]) -> None:
        self._document, self._rust, self._scopes = document, rust, {*scopes}

    def _in_scope(self, capture: str) -> list[Node]:
        starts = ((node, node.start_byte) for node in self._rust.nodes(capture))
        if not self._scopes:
            return [node for node, at in starts if not self._document.in_test(at)]
        return [node for node, at in starts if self._scopes <= {*self._rust.scopes(at), self._rust.child(node, "name")}]

    @property
    def exists(self) -> bool:
        return not self._scopes or bool(self._in_scope("function") or self._in_scope("constant"))

    def launches(self) -> list[Launch]:
        """Calls that look an entry up by name."""
        calls = self._in_scope("call")
        launches = []
        for call in calls:
            if _LOOKUP.search(self._callee(call)) and (names := self._looked_up(call)):
                launches.append(Launch(names, *self._inline_arguments(call)))
        later = [call for call in calls if re.fullmatch(r"launch\w*|cuLaunchKernel", self._callee(call))]
        if len(launches) == 1 and launches[0].arguments is None:  # looked up first, launched afterwards
            return [Launch(launches[0].names, *self._inline_arguments(call)) for call in later] or launches
        return launches

    def offered(self) -> list[Name]:
        """Names that the code hands to a look-up elsewhere: match arms, returned values and constants."""
        names = [name for arm in self._in_scope("arm") for name in self._values(arm)]
        for node in (*self._in_scope("function"), *self._in_scope("constant")):
            value = node.child_by_field_name("body") or node.child_by_field_name("value")
            names += self._values(value) if value else ()
        return [name for name in dict.fromkeys(names) if name.text]

    def arm(self, pattern: str) -> list[Name]:
        word = re.compile(rf"\b{re.escape(pattern)}\b")
        arms = [arm for arm in self._in_scope("arm") if word.search(self._rust.child(arm, "pattern"))]
        names = [name for arm in arms for name in self._values(arm)]
        return [name for name in names if name.text and name.text.isidentifier()] or names

    def _callee(self, call: Node) -> str:
        return re.split(r"\.|::", self._rust.child(call, "function").partition("::<")[0])[-1].strip()

    def _arguments(self, call: Node) -> list[Node]:
        arguments = call.child_by_field_name("arguments")
        return _code(arguments) if arguments else []

    def _looked_up(self, call: Node) -> tuple[Name, ...]:
        """The last argument that is a string is the entry; any before it name the module."""
        arguments = self._arguments(call)
        resolved = [tuple(self._values(argument)) for argument in arguments]
        known = [names for names in resolved if any(name.text for name in names)]
        if known and not (_MODULE_ARGUMENT.match(self._callee(call)) and known[-1] is not resolved[-1]):
            return known[-1]
        return (Name(None, span(call)),) if arguments else ()

    def _inline_arguments(self, call: Node) -> tuple[int | None, Span]:
        for argument in reversed(self._arguments(call)):
            node = self._stripped(argument)
            if node.type == "identifier":
                node = self._stripped(self._definition(node) or node)
            if node.type in ("array_expression", "tuple_expression") and not node.child_by_field_name("length"):
                is_geometry = node.type == "tuple_expression" and argument != self._arguments(call)[-1]
                if not is_geometry:
                    return len(_code(node)), span(node)
        return None, span(call)

    def _stripped(self, node: Node) -> Node:
        """Without references, casts and conversions."""
        while True:
            inner = None
            if node.type in ("reference_expression", "type_cast_expression"):
                inner = node.child_by_field_name("value")
            elif node.type in ("try_expression", "parenthesized_expression", "return_expression", "unary_expression"):
                inner = next(iter(_code(node)), None)
            elif node.type == "call_expression" and _TRANSPARENT.match(self._callee(node)):
                function = node.child_by_field_name("function")
                method = function is not None and function.type == "field_expression"
                inner = (
                    function.child_by_field_name("value")
                    if function and method
                    else next(iter(self._arguments(node)), None)
                )
            if inner is None:
                return node
            node = inner

    def _definition(self, use: Node) -> Node | None:
        """The value of the `let` or constant that a name refers to."""
        name = self._rust.text(use).rpartition("::")[2]
        for binding in reversed(self._rust.nodes("let")):
            visible = binding.parent is not None and binding.end_byte <= use.start_byte < binding.parent.end_byte
            if visible and self._rust.child(binding, "pattern") == name:
                return binding.child_by_field_name("value")
        items = [item for item in self._rust.nodes("constant") if self._rust.child(item, "name") == name]
        near = [
            item for item in items if item.parent and item.parent.start_byte <= use.start_byte < item.parent.end_byte
        ]
        return (near or items)[-1].child_by_field_name("value") if near or len(items) == 1 else None

    def _values(self, node: Node, arm: str = "", depth: int = 0) -> Iterator[Name]:
        """The strings that an expression can be."""
        node = self._stripped(node)
        branches: list[Node | None] = []
        if node.type in ("string_literal", "raw_string_literal"):
            literal = self._document.island_at(node.end_byte - 1)
            text = "".join(piece[0] for piece in decode(self._document, literal)) if literal else ""
            yield Name(text.rstrip("\0"), span(node), arm)
            return
        if node.type == "match_arm":
            arm, branches = self._rust.child(node, "pattern"), [node.child_by_field_name("value")]
        elif node.type == "match_expression" and (body := node.child_by_field_name("body")):
            branches = [*_code(body)]
        elif node.type == "if_expression":
            branches = [node.child_by_field_name("consequence"), node.child_by_field_name("alternative")]
        elif node.type in ("block", "else_clause", "expression_statement"):
            branches = [*_code(node)[-1:]]
        elif node.type in ("identifier", "scoped_identifier"):
            branches = [self._definition(node)]
        elif node.type == "call_expression":
            functions = [f for f in self._rust.nodes("function") if self._rust.child(f, "name") == self._callee(node)]
            branches = [functions[0].child_by_field_name("body")] if len(functions) == 1 else []
        if depth > 16 or not any(branches):
            yield Name(None, span(node), arm)
            return
        for branch in filter(None, branches):
            yield from self._values(branch, arm, depth + (4 if node.type == "call_expression" else 1))


def _code(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.type.endswith(("comment", "attribute_item"))]
