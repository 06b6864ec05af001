"""The structure of a Rust file, from tree-sitter."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.text import BOM, Span

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query

_CAPTURES = """
[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
[(attribute_item) (inner_attribute_item)] @attribute
[(const_item value: (_)) (static_item value: (_))] @constant
(function_item) @function
(call_expression) @call
(match_arm) @arm
[(field_initializer) (shorthand_field_initializer)] @field
(let_declaration value: (_)) @let
"""
# `cfg(not(test))` and `cfg(any(test, ..))` also hold outside tests.
_TEST = lazy(r"#!?\[(?:(?:\w+::)*(?:test|bench|rstest)\b|cfg\((?:all\((?:[^()]*,)?)?test[,)])")
_NAMED_SCOPES = {"function_item": "name", "mod_item": "name", "trait_item": "name", "impl_item": "type"}


@cache
def _grammar() -> tuple[Language, Query]:
    import tree_sitter_rust
    from tree_sitter import Language, Query

    language = Language(tree_sitter_rust.language())
    return language, Query(language, _CAPTURES)


def span(node: Node) -> Span:
    return node.start_byte, node.end_byte


class RustSyntax:
    def __init__(self, text: str) -> None:
        from tree_sitter import Parser, QueryCursor

        language, query = _grammar()
        self._text = text
        # One byte for each character, so that tree-sitter's offsets are the text's.
        data = re.sub(r"[^\x00-\x7f]", "_", text.replace(BOM, " ")).encode()
        self.root = Parser(language).parse(data).root_node
        self._captures = QueryCursor(query).captures(self.root)

    def nodes(self, capture: str) -> list[Node]:
        return sorted(self._captures.get(capture, ()), key=span)

    def text(self, node: Node | None) -> str:
        return self._text[node.start_byte : node.end_byte] if node else ""

    def child(self, node: Node, field: str) -> str:
        return self.text(node.child_by_field_name(field))

    def ancestors(self, offset: int) -> Iterator[Node]:
        """The nodes around an offset, outermost first."""
        target = self.root.descendant_for_byte_range(offset, offset + 1)
        node: Node | None = self.root
        while node and target and node != target:
            yield node
            node = node.child_with_descendant(target)

    def scopes(self, offset: int) -> list[str]:
        return [
            self.child(node, _NAMED_SCOPES[node.type]).partition("<")[0]
            for node in self.ancestors(offset)
            if node.type in _NAMED_SCOPES
        ]

    def macro_around(self, offset: int) -> str:
        """The name of the macro whose direct argument stands at `offset`."""
        around = [node for node in self.ancestors(offset) if node.type == "token_tree"]
        if not around:
            return ""
        start = around[-1].start_byte
        name = re.search(r"(\w+)\s*!\s*$", self._text[max(0, start - 40) : start])
        return name[1] if name else ""

    @cached_property
    def tests(self) -> list[Span]:
        spans = []
        for attribute in self.nodes("attribute"):
            if not _TEST.match("".join(self.text(attribute).split())):
                continue
            item = attribute.parent if attribute.type == "inner_attribute_item" else attribute
            while item and item.type in ("attribute_item", "line_comment", "block_comment"):
                item = item.next_named_sibling
            if item:
                spans.append(span(item))
        return spans
