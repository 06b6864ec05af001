"""Reads a bracketed list of constants into a tree, whatever wraps it, its rows and its entries."""

import re
from itertools import islice
from typing import NamedTuple

from consistency_lint import limits
from consistency_lint.errors import PastLimit, Unreadable
from consistency_lint.source.expressions.evaluator import evaluator_of
from consistency_lint.source.expressions.tokens import macros_in
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import LUA, PHP, PYTHON, RUST, Typing
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.numbers import F64, NumberType
from consistency_lint.syntax.preprocessor import REST_OF_DIRECTIVE
from consistency_lint.syntax.text import Span
from consistency_lint.tables.model import Notation, Problem
from consistency_lint.tables.read import wrappers
from consistency_lint.tables.read.brackets import arguments, item_end, list_at
from consistency_lint.tables.read.characters import read_string
from consistency_lint.tables.read.entries import NUMBER, EntryReader, NotAList, entries_at
from consistency_lint.tables.read.keys import read_key, with_implied_keys
from consistency_lint.tables.read.records import Field, type_of_field
from consistency_lint.tables.read.tree import Entries, Group, Item, length_of, single_items, zeros
from consistency_lint.tables.read.wrappers import Wrapper, read_wrapper

_PLAIN = rf"\s*+{NUMBER}\s*+(?=[,)\]}}#]|\Z)"
_PLAIN_RUN = lazy(rf"{_PLAIN}(?>,{_PLAIN})*+", re.ASCII)
_NUMBERS = rf"\s*+{NUMBER}(?>\s*+,\s*+{NUMBER}){{1,63}}+\s*+"  # a longer row is read as any list is
_PLAIN_ROW = lazy(
    rf"\s*+(?:\{{({_NUMBERS})\}}|\[({_NUMBERS})\]|uvec2\((?P<vector>{_NUMBERS})\))\s*+(?=[,)\]}}])", re.ASCII
)
_SPACE = lazy(r"[\s\\]*+")
_REPEAT = lazy(r"(?>[ \t]|\\\r?\n)*+\*\*?[ \t]*+(\w++)")
_DIRECTIVE = lazy(rf"\s*+(#\[[^\]\n]*\]|#{REST_OF_DIRECTIVE})")
_INERT_DIRECTIVE = lazy(r"#\s*(?:pragma|define|undef|line)\b")
_DATA_STRING = lazy(r"""["'](?:0[xX]|[\da-fA-F ]{8}|[^"'\\\n]{0,16}\\[x\d])""")
_ONE_CHARACTER = lazy(r'"(?:\\u\w{4}|\\?.)"')
_MOST_ARGUMENTS = 5  # of a call that wraps a list


class Declared(NamedTuple):
    """What a declaration says of its table."""

    storage: NumberType | None
    dimensions: list[int | None]
    fields: tuple[Field, ...]  # of each element


class ListReader:
    """Reads one initialiser."""

    def __init__(self, document: Document, declared: Declared, *, arm: int, is_guess: bool) -> None:
        """Of each `#if` in the list, the `arm`-th is read. With `is_guess`, nobody has said that this is a table."""
        self._document, self._code = document, document.code
        self._evaluator = evaluator_of(document)
        self._joins = re.compile(rf"[\s\\]*+(?:{re.escape(document.language.joins)})")
        self._declared, self._storage = declared, declared.storage
        # A field's type bears on its literals only where they take it, or are widened to it.
        takes_types = document.language.arithmetic.typing is Typing.CONTEXT
        self._has_typed_fields = any(each.type == F64 or (each.type and takes_types) for each in declared.fields)
        self._arm, self._is_guess = arm, is_guess
        self._nesting = 0
        self.problems: list[Problem] = []  # those that bear on the whole table
        self._entries = EntryReader(self._evaluator, self.problems, is_guess=is_guess)
        self.notation = Notation.LIST
        self.arms: list[Span] = []
        self.most_arms = 1

    def sequence(self, head: re.Match[str], depth: int, *, in_map: bool = False) -> tuple[Group, int]:
        """`[..]`, `f([..])`, `[..] * 4 + [..]` or a string, and where it ends."""
        self._nesting += 1
        if self._nesting > limits.NESTING:
            raise PastLimit.nesting()
        group, end = self._term(head, depth, in_map)
        while (plus := self._joins.match(self._code, end)) and wrappers.is_sequence(head):
            following = list_at(self._document, plus.end())
            if not following or not wrappers.is_sequence(following):
                break
            more, end = self._term(following, depth, in_map)
            group.items += more.items
            group.text = None
        if problem := wrappers.goes_on(self._document, end):
            self.problems.append(problem)
        self._nesting -= 1
        return group, end

    def _term(self, head: re.Match[str], depth: int, in_map: bool) -> tuple[Group, int]:
        wrapper = read_wrapper(self._document, head)
        is_plain_record = wrapper.is_record and (depth > 0 or self._document.language is RUST)
        if not wrapper.is_known and not is_plain_record and not self.problems:
            self.problems.append(Problem(head.span(), f"it is passed through `{wrapper.name}`"))
        outer_storage, self._storage = self._storage, wrapper.type or self._storage
        group, end = self._bracketed(head.end(), wrapper, depth, in_map or wrapper.is_map)
        self._storage = outer_storage

        methods = wrappers.read_methods(self._document, end)
        group.types += (*filter(None, [wrapper.type]), *methods.types)
        group.is_vector |= methods.flattens and not depth
        if methods.problem:
            self.problems.append(methods.problem)
        if (repeat := _REPEAT.match(self._code, methods.end)) and wrappers.is_sequence(head):
            self._repeat(group, repeat.span(1))
            return group, repeat.end()
        return group, methods.end

    def _bracketed(self, opener: int, wrapper: Wrapper, depth: int, in_map: bool) -> tuple[Group, int]:
        if self._code[opener] == '"':
            return self.string(opener, decodes_hex=wrapper.decodes_hex, in_list=depth > 0)
        may_wrap = self._code[opener] == "(" and not wrapper.lanes and not wrapper.is_literal
        if may_wrap and (call := self._call(opener, wrapper, depth, in_map)):
            return call
        in_map = in_map or (self._code[opener] == "{" and self._document.language.braces_are_maps)
        group = self.items(opener + 1, len(self._code), depth, in_map=in_map)
        if group.end >= len(self._code):
            raise NotAList("its brackets never close")
        if misreading := self._arrange(group, wrapper, self._code[opener]):
            self.problems.append(Problem((opener, group.end + 1), misreading))
        return group, group.end + 1

    def _arrange(self, group: Group, wrapper: Wrapper, bracket: str) -> str | None:
        """Put the items as `wrapper` stores them, or say why that is not known."""
        if wrapper.takes_sizes:
            return f"the arguments of `{wrapper.name}` are not its entries"
        if self._document.language is PYTHON and bracket == "{" and any(key is None for _, key in group.items):
            return "a set has no order"
        if self._document.language in (PHP, LUA):
            group.items = with_implied_keys(group.items, self._document)
        if wrapper.is_reversed:
            group.items = single_items(group.items, self._document)[::-1]
            self.notation = Notation.KEYED
        if wrapper.is_map and wrapper.name == "of":  # Java's `Map.of(key, value, key, value)`
            singles = single_items(group.items, self._document)
            group.items = [Item(Group(singles[at : at + 2], group.end)) for at in range(0, len(singles), 2)]
        group.is_vector = bool(wrapper.lanes)
        if wrapper.lanes and bracket == "(":
            if length_of(group.items) <= 1:  # one argument fills every lane
                group.items = (group.items or [Item(zeros(1, group.end))]) * wrapper.lanes
            if length_of(group.items) != wrapper.lanes:
                return f"`{wrapper.name}` has {wrapper.lanes} lanes"
        return None

    def string(self, quote: int, *, decodes_hex: bool = False, in_list: bool = False) -> tuple[Group, int]:
        string = read_string(self._document, quote, decodes_hex=decodes_hex, in_list=in_list)
        self.notation = string.notation
        self._entries.count(len(string.entries.values))
        return Group([Item(string.entries)], string.end - 1, text=string.text), string.end

    def _call(self, opener: int, wrapper: Wrapper, depth: int, in_map: bool) -> tuple[Group, int] | None:
        """A call whose one list is the table, as in `array("B", [..])` or `tensor([..], dtype=..)`."""
        if _PLAIN_RUN.match(self._code, opener + 1):
            return None
        spans = list(islice(arguments(self._document, opener), _MOST_ARGUMENTS + 1))
        lists = {span: head for span in spans if (head := list_at(self._document, span[0]))}
        bracketed = {span: head for span, head in lists.items() if self._code[head.end()] != '"'}
        if not lists or len(bracketed) > 1 or len(spans) > _MOST_ARGUMENTS:
            return None
        span, head = [*lists.items()][-1] if wrapper.name == "pack" else next(iter((bracketed or lists).items()))
        others = [self._document.text.value[slice(*each)].strip() for each in spans if each != span]
        takes_options = (
            wrapper.name and not wrapper.name.endswith("Of") and (bracketed or wrapper.name in ("from", "pack"))
        )
        are_options = takes_options and all(wrappers.is_option(self._document, each) for each in others)
        if others and not are_options and (depth or wrapper.is_known):
            return None  # the list is one item among others
        options = ", ".join(others)
        if self._code[head.end()] == '"':
            group, end = self.string(head.end(), decodes_hex=wrapper.decodes_hex or "hex" in options)
            if "base64" in options:
                self.problems.append(Problem(span, "it is decoded from Base64"))
        else:
            group, end = self.sequence(head, depth, in_map=in_map)
        if rest := self._code[end : span[1]].strip():
            self.problems.append(Problem((end, span[1]), f"`{rest[:40]}` follows the list"))
        if kind := wrappers.type_in_options(self._document, options):
            group.types += (kind,)
        elif "dtype" in options:
            self.problems.append(Problem((opener, opener + 1), "its `dtype` is not a type that is known here"))
        return group, self._document.closer(opener)

    def items(self, at: int, limit: int, depth: int, *, in_map: bool = False) -> Group:
        """Comma-separated items, up to a closing bracket or `limit`, which is then the group's `end`."""
        group = Group(is_map=in_map)
        separated = 0  # how many items a comma has followed
        while True:
            if not self._has_typed_fields and (run := _PLAIN_RUN.match(self._code, at, limit)):
                group.items += self._entries.plain(run.span(), self._storage)
                at = run.end()
            elif not self._has_typed_fields and (rows := self._plain_rows(at, limit)):
                group.items += self._entries.rows(rows, self._storage)
                at = rows[-1].end()
            elif not self._has_typed_fields and (wrapped := self._entries.wrapped(at, limit, self._storage)):
                group.items.append(Item(wrapped[0]))
                at = wrapped[1]
            elif self._document.language is not LUA and (directive := _DIRECTIVE.match(self._code, at, limit)):
                at = self._directive(directive)
                continue
            elif self._code.startswith(",", at := self._skip_space(at)) and separated < len(group.items):
                pass  # the last item's comma, which stands after a directive
            elif at < limit and self._code[at] not in ")]}":
                item, at = self._item(at, limit, depth, group)
                group.items.append(item)
            if at >= limit or self._code[at] in ")]}":
                group.end = min(at, limit)
                return group
            if self._code[at] == ";" and self._document.language is LUA:
                at += 1
            elif self._code[at] == ";":  # Rust's [value; count]
                group.end = item_end(self._document, at + 1, limit)
                if self._code[group.end : group.end + 1] != "]":
                    raise NotAList("it is not a list of constants")
                self._repeat(group, (at + 1, group.end))
                return group
            elif self._code[at] == ",":
                at, separated = at + 1, len(group.items)

    def _plain_rows(self, at: int, limit: int) -> list[re.Match[str]]:
        rows = []
        while row := _PLAIN_ROW.match(self._code, at, limit):
            rows.append(row)
            at = row.end() + 1
            if self._code[row.end()] != ",":
                break
        return rows

    def _directive(self, directive: re.Match[str]) -> int:
        """Where the list goes on."""
        start = directive.start(1)
        conditional = self._document.conditionals.get(start)
        if not conditional:
            if not _INERT_DIRECTIVE.match(directive[1]):
                shown = " ".join(self._document.text.value[slice(*directive.span(1))].split())
                self.problems.append(Problem(directive.span(1), f"its entries depend on `{shown[:40]}`"))
            return directive.end()
        if start != conditional.directives[0].start:
            return conditional.end
        arm = conditional.arms[min(self._arm, len(conditional.arms) - 1)]
        if len(conditional.arms) > 1:
            self.arms.append(arm)
            self.most_arms = max(self.most_arms, len(conditional.arms))
        return arm[0]

    def _item(self, start: int, limit: int, depth: int, group: Group) -> tuple[Item, int]:
        try:
            key = read_key(self._evaluator, start, in_array=depth < len(self._declared.dimensions), in_map=group.is_map)
        except Unreadable as error:
            end = item_end(self._document, start, limit)
            return Item(self._entries.unreadable((start, end), str(error))), end
        if key:
            start = key.end
            group.is_map |= key.is_of_a_map
        if self._has_typed_fields and depth == len(self._declared.dimensions):
            keys = [*(each.key for each in group.items), key.value if key else None]
            self._storage = type_of_field(self._declared.fields, keys)
        head = list_at(self._document, start)
        end = item_end(self._document, head.end() if head else start, limit)
        node: Entries | Group
        if head and self._is_row(head, end, depth):
            node, stop = self.sequence(head, depth + 1)
            if stop < end and (rest := self._code[stop:end].strip()):
                self.problems.append(Problem((stop, end), f"`{rest[:40]}` follows a row"))
        else:
            node = self._entries.one(
                (start, start + len(self._code[start:end].rstrip())), self._storage, in_row=depth > 0
            )
        return Item(node, key.value if key else None), max(end, start)

    def _is_row(self, head: re.Match[str], end: int, depth: int) -> bool:
        """A call to a function computes something; a constructor or an unknown macro lists its arguments."""
        opener, wrapper = head.end(), read_wrapper(self._document, head)
        if self._code[opener] == '"':
            text = self._document.text.value
            is_letter = not depth and _ONE_CHARACTER.match(text, opener)
            return not self._is_guess or wrapper.name == "b" or bool(is_letter or _DATA_STRING.match(text, opener))
        if self._code[opener] != "(":
            return True
        if wrapper.name in macros_in(self._document):
            cannot_expand = entries_at(self._evaluator, head.start(), end, self._storage).problem is not None
            return cannot_expand and wrapper.is_macro
        return wrapper.is_known or wrapper.is_record or wrapper.is_macro

    def scalar(self, start: int, end: int) -> Entries:
        return self._entries.one((start, end), self._storage)

    def _repeat(self, group: Group, count: Span) -> None:
        times = self._evaluator.one(*count).value
        if not isinstance(times, int) or times < 0:
            raise Unreadable("a repeat count is not a whole number")
        length = length_of(group.items)
        self._entries.count(length * (times - 1))
        group.items = group.items * times if length else []
        group.text = None

    def _skip_space(self, at: int) -> int:
        space = _SPACE.match(self._code, at)
        return space.end() if space else at
