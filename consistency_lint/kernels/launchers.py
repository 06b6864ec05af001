"""What a Rust launcher looks up and passes, as far as its text shows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from consistency_lint.errors import Unreadable
from consistency_lint.kernels.rust_values import Leaf, Values, arguments_of, code_in
from consistency_lint.kernels.signature import Block, without_ones
from consistency_lint.source.expressions.evaluator import evaluate
from consistency_lint.source.rust import span
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.statements import in_test
from consistency_lint.syntax.strings import decode
from consistency_lint.syntax.text import Span

if TYPE_CHECKING:
    from tree_sitter import Node

_LOOKUP = re.compile(r"(?i)launch_kernel|(?:get|load)_?(?:func|kernel)|^(?:function|kernel)$")
_LAUNCH = re.compile(r"launch\w*|cuLaunchKernel")
_MODULE_ARGUMENT = re.compile(r"^get_func$")  # cudarc: get_func(module, entry)
_RAW_POINTER = re.compile(r"\*\s*(?:mut|const)\b|_ptr\(|as_kernel_param|addr_of")
_BLOCK_FIELDS = ("block_dim", "block_dims", "block")
_STRINGS = ("string_literal", "raw_string_literal")


class Name(NamedTuple):
    text: str | None  # None: only known at run time
    span: Span
    arms: frozenset[int] = frozenset()  # the match arms that give it


class LaunchSite(NamedTuple):
    names: tuple[Name, ...]
    arguments: int | None  # None: they are not an inline array
    span: Span


class BlockSite(NamedTuple):
    choices: tuple[Block | None, ...]  # all that it can be; None for one that cannot be followed
    span: Span


class Launcher:
    def __init__(self, document: Document, scopes: list[str]) -> None:
        assert document.rust
        self._document, self._rust, self._scopes = document, document.rust, {*scopes}
        self._values = Values(document.rust)

    def _in_scope(self, capture: str) -> list[Node]:
        starts = ((node, node.start_byte) for node in self._rust.nodes(capture))
        if not self._scopes:
            return [node for node, at in starts if not in_test(self._document, at)]
        return [node for node, at in starts if self._scopes <= {*self._rust.scopes(at), self._rust.child(node, "name")}]

    @property
    def exists(self) -> bool:
        return not self._scopes or bool(self._in_scope("function") or self._in_scope("constant"))

    def launches(self) -> list[LaunchSite]:
        """Calls that look an entry up by name; or, if there are none, that hand a name and pointers to a helper."""
        calls, callee = self._in_scope("call"), self._values.callee
        lookups = [call for call in calls if _LOOKUP.search(callee(call))] or [*filter(self._is_helper, calls)]
        sites = [
            LaunchSite(names, *self._inline_arguments(call)) for call in lookups if (names := self._looked_up(call))
        ]
        later = [call for call in calls if _LAUNCH.fullmatch(callee(call))]
        if len(sites) == 1 and sites[0].arguments is None:  # looked up first, launched afterwards
            return [LaunchSite(sites[0].names, *self._inline_arguments(call)) for call in later] or sites
        return sites

    def offered(self) -> list[Name]:
        """Names that the code hands to a look-up elsewhere: match arms, returned values and constants."""
        names = [name for arm in self._in_scope("arm") for name in self._names(arm)]
        for node in (*self._in_scope("function"), *self._in_scope("constant")):
            value = node.child_by_field_name("body") or node.child_by_field_name("value")
            names += self._names(value) if value else ()
        return [name for name in dict.fromkeys(names) if name.text]

    def arm(self, pattern: str) -> list[Name]:
        word = re.compile(rf"\b{re.escape(pattern)}\b")
        arms = [arm for arm in self._in_scope("arm") if word.search(self._rust.child(arm, "pattern"))]
        names = [name for arm in arms for name in self._names(arm)]
        return [name for name in names if name.text and name.text.isidentifier()] or names

    def block_sites(self, entry: str) -> list[BlockSite]:
        """One for each launch of the entry from a function that spells out a block."""
        sites = []
        for launch in self.launches():
            around = [each for each in self._rust.ancestors(launch.span[0]) if each.type == "function_item"]
            fields = self._block_fields(around[-1]) if around else []
            for name in (each for each in launch.names if each.text == entry and fields):
                choices = (block for field in fields for block in self._blocks(field, name.arms))
                sites.append(BlockSite(tuple(dict.fromkeys(choices)), span(fields[0])))
        return [*dict.fromkeys(sites)]

    def blocks(self, entry: str) -> list[Block]:
        """Those with which the entry is surely launched."""
        return [site.choices[0] for site in self.block_sites(entry) if len(site.choices) == 1 and site.choices[0]]

    def _block_fields(self, function: Node) -> list[Node]:
        fields = []
        for node in self._rust.nodes("field"):
            is_inside = function.start_byte <= node.start_byte < function.end_byte
            if is_inside and (self._rust.child(node, "field") or self._rust.text(node)) in _BLOCK_FIELDS:
                fields.append(node.child_by_field_name("value") or node)
        # `cfg.block_dim = ...`, or a config that a function makes, may be the one that is used.
        is_set_elsewhere = re.search(r"\.block(?:_dims?)?(?:\.\d)?\s*=(?!=)|Config::\w+\(", self._rust.text(function))
        return [*fields, function] if fields and is_set_elsewhere else fields

    def _blocks(self, node: Node, arms: frozenset[int]) -> Iterator[Block | None]:
        for leaf in self._leaves_under(node, arms):
            if not leaf.is_known or leaf.node.type not in ("tuple_expression", "array_expression"):
                yield None
                continue
            axes = ([self._number(each) for each in self._leaves_under(axis, arms)] for axis in code_in(leaf.node))
            for sizes in product(*axes):
                yield without_ones(tuple(filter(None, sizes))) if sizes and all(sizes) else None

    def _leaves_under(self, node: Node, arms: frozenset[int]) -> list[Leaf]:
        """If the match that gives the name gives this too, only what the same arm gives."""
        leaves = list(self._values.leaves(node))
        return [leaf for leaf in leaves if leaf.arms & arms] or leaves

    def _number(self, leaf: Leaf) -> int | None:
        try:
            value = evaluate(self._document, *span(leaf.node))
        except Unreadable:
            return None
        return value if leaf.is_known and isinstance(value, int) else None

    def _is_helper(self, call: Node) -> bool:
        has_name = any(name.text for argument in arguments_of(call) for name in self._names(argument))
        count, place = self._inline_arguments(call) if has_name else (None, (0, 0))
        return bool(count and _RAW_POINTER.search(self._document.code, *place))

    def _looked_up(self, call: Node) -> tuple[Name, ...]:
        """The last argument that is a string is the entry; any before it name the module."""
        resolved = [tuple(self._names(argument)) for argument in arguments_of(call)]
        known = [names for names in resolved if any(name.text for name in names)]
        # Whichever comes first, a module's text is not a name.
        named = [names for names in known if not any(re.search(r"\s", name.text or "") for name in names)] or known
        if named and not (_MODULE_ARGUMENT.match(self._values.callee(call)) and named[-1] is not resolved[-1]):
            return named[-1]
        return (Name(None, span(call)),) if resolved else ()

    def _inline_arguments(self, call: Node) -> tuple[int | None, Span]:
        arguments = arguments_of(call)
        for argument in reversed(arguments):
            leaves = list(self._values.leaves(argument))
            node = leaves[0].node
            if len(leaves) > 1 or not leaves[0].is_known or node.child_by_field_name("length"):
                continue
            if node.type == "macro_invocation" and self._rust.child(node, "macro") == "vec":
                tokens = [each for each in node.children[-1].children[1:-1] if not each.type.endswith("comment")]
                if tokens and not any(each.type in (";", "<") for each in tokens):
                    return sum(each.type == "," for each in tokens[:-1]) + 1, span(node.children[-1])
            # A tuple before the last argument is a grid or a block.
            if node.type == "array_expression" or (node.type == "tuple_expression" and argument == arguments[-1]):
                return len(code_in(node)), span(node)
        return None, span(call)

    def _names(self, node: Node) -> Iterator[Name]:
        """The strings that an expression can be."""
        for leaf in self._values.leaves(node):
            literal = self._document.island_at(leaf.node.end_byte - 1) if leaf.node.type in _STRINGS else None
            if literal:
                text = "".join(piece[0] for piece in decode(self._document, literal))
                yield Name(text.rstrip("\0"), span(leaf.node), leaf.arms)
            if not literal or not leaf.is_known:
                yield Name(None, span(leaf.node), leaf.arms)
