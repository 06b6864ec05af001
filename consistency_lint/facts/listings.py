"""Finds the enums, arms, lists, constants and runs of statements at some places in a document."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from consistency_lint import limits
from consistency_lint.errors import Unreadable
from consistency_lint.facts.entries import Entry, Listing, Value, keyed, row, values_of
from consistency_lint.facts.model import PLACE
from consistency_lint.syntax.arms import Arms, arms_among, arms_in_braces, choices_in, may_start_arms
from consistency_lint.syntax.constructors import (
    Leaf,
    calls_among,
    fill_in,
    is_keyword,
    leaves_in,
    list_in,
    name_of,
    pairs_in,
)
from consistency_lint.syntax.document import CLOSERS, Document, outermost
from consistency_lint.syntax.enums import uses_ordinals
from consistency_lint.syntax.evaluator import numbered
from consistency_lint.syntax.expressions import Literal, parse
from consistency_lint.syntax.flow import slots_of
from consistency_lint.syntax.items import Enum, Enumerator, Function, Item, Macro, Named, Statement, Type, Variable
from consistency_lint.syntax.languages import RUST, SWIFT
from consistency_lint.syntax.lists import Element, elements_in, key_name
from consistency_lint.syntax.outline import Block
from consistency_lint.syntax.scopes import Scope, in_every_build
from consistency_lint.syntax.slots import Slot
from consistency_lint.syntax.statements import Cut
from consistency_lint.syntax.symbols import VALUES, find
from consistency_lint.syntax.text import Span
from consistency_lint.syntax.tokens import Token, Tokens, span_of, text_at, tokens_in, words_in
from consistency_lint.syntax.type_names import type_named

_LONGEST_HEAD = 300  # characters of a statement, in which the name of a constant stands
_LONGEST_ROW = 1500  # characters; a longer value is a program, or a list of its own


class Search(NamedTuple):
    places: Sequence[Span]
    is_name: Callable[[str], object] = bool  # constants of other names are not read
    lengths: range = range(1, limits.TABLE_ENTRIES)  # nor are lists of other lengths
    reach: int = 0  # characters on each side of a place, in which a run of statements may go on


class _Owner(NamedTuple):
    """What a value is given to."""

    name: str
    at: int
    value: Span
    variable: Variable | None = None


class Finder:
    """Inner listings come before those that hold them."""

    def __init__(self, top: Scope, search: Search) -> None:
        self._top, self._document, self._search = top, top.document, search
        self._places = outermost([*search.places])

    def listings(self) -> Iterator[Listing]:
        return self._in_block(self._top.block)

    def _is_wanted(self, start: int, end: int) -> bool:
        before = bisect_left(self._places, (end,))
        return before > 0 and start < self._places[before - 1][1]

    def _in_block(self, block: Block) -> Iterator[Listing]:
        wanted = self._cuts_in(block, 0)
        items = [item for cut in wanted for item in block.items_at(cut.start)]
        for item in items:
            yield from self._in_item(block, item)
        if any(may_start_arms(self._document, cut) for cut in wanted):
            yield from map(self._of_arms, arms_among(self._document, block.cuts))
        if any(self._value_of(item) for item in items):
            yield from self._of_constants(block)
        statements = (tokens_in(self._document, *item.span) for item in items if _may_be_a_call(item))
        if any(fill_in(self._document, each) or calls_among(each) for each in statements):
            yield from self._of_statements(block)

    def _cuts_in(self, block: Block, reach: int) -> list[Cut]:
        cuts, found = block.cuts, dict[Cut, None]()
        first = max(0, bisect_left(self._places, block.span[:1]) - 1)
        for start, end in self._places[first : bisect_left(self._places, (block.span[1],))]:
            low = bisect_right(cuts, start - reach, key=lambda each: each.end)
            found |= dict.fromkeys(cuts[low : bisect_left(cuts, end + reach, key=lambda each: each.start)])
        return [*found]

    def _in_item(self, block: Block, item: Item) -> Iterator[Listing]:
        document = self._document
        if isinstance(item, Variable) and item.value:
            yield from self._in_tokens(
                block, tokens_in(document, *item.value), _Owner(item.name, item.at, item.value, item)
            )
        elif isinstance(item, Macro) and item.body:
            yield from self._in_brackets(block, item.body, _Owner(item.name, item.at, item.body))
            return
        elif isinstance(item, Statement) and item.tokens:
            value = item.tokens[item.tokens[0].text == "return" :] or item.tokens
            yield from self._in_tokens(block, item.tokens, _Owner(*_function_of(block, item.at), span_of(value)))
        if (inner := block.inner(item)) and inner.depth < limits.NESTING and self._is_wanted(*inner.span):
            yield from self._in_block(inner)
        if isinstance(item, Enum):
            yield _of_enum(self._top.of(item, block), item)

    def _in_tokens(self, block: Block, tokens: Tokens, owner: _Owner, depth: int = 0) -> Iterator[Listing]:
        for at, token in enumerate(tokens):
            if token.text in CLOSERS and depth < limits.NESTING and self._is_wanted(*token.span):
                inner, arms = block.innermost(token.start + 1), arms_in_braces(self._document, tokens, at)
                if inner.span == token.inside:
                    yield from self._in_block(inner)
                else:
                    yield from self._in_brackets(block, token.inside, owner, depth + 1, is_list=not arms)
                yield from [self._of_arms(arms)] if arms else ()
        if choices := choices_in(self._document, tokens):
            yield self._of_arms(choices)

    def _in_brackets(
        self, block: Block, inside: Span, owner: _Owner, depth: int = 0, *, is_list: bool = True
    ) -> Iterator[Listing]:
        elements = [*elements_in(self._document, *inside)]
        wanted = [each.span for each in elements if self._is_wanted(*each.span)]
        for element in (each for each in elements if self._is_wanted(*each.span)):
            key = key_name(self._document, element)
            name = name_of(self._document, key) if key else None
            own = _Owner(name.text, name.start, span_of(element.value)) if name else owner
            yield from self._in_tokens(block, element.tokens, own, depth)
        if len(elements) == 1:
            yield from self._of_calls(block, [elements[0].tokens])
        elif len(elements) in self._search.lengths and is_list and any(map(_is_short, wanted)):
            yield self._of_list(inside, elements, owner)

    def _of_arms(self, arms: Arms) -> Listing:
        document, scope = self._document, self._top.at(arms.at)
        entries, unread, doubt = [], "", ""
        for arm in arms.arms:
            results = arm.outcome.results
            if scope.sources.is_strict:
                results = tuple(each for each in results if not each.is_step) or results
            leaves = [
                leaf
                for each in results
                if _is_short(each.value)
                for leaf in leaves_in(document, each.value, slots_of(scope, each), "".join(each.target[-1:]))
            ]
            doubt = doubt or (unread if arm.labels else "")
            for label in arm.labels:
                if entry := keyed(document, parse(document, label), arm.span, leaves):
                    entries.append(entry._replace(problem=arm.outcome.problem))
                elif not document.quote(*label).isalnum():
                    unread = f"`{document.quote(*label)}` is no plain label, and comes first"
            if arm.is_guarded and not arm.labels:
                unread = f"`{document.quote(*arm.span)}` comes first"
        return Listing(*_function_of(scope.block, arms.at), arms.span, entries, arms, doubt)

    def _of_list(self, inside: Span, elements: list[Element], owner: _Owner) -> Listing:
        document, entries = self._document, []
        whole, kind = list_in(document, owner.value)
        is_whole = inside == owner.value or (whole is not None and whole.brackets.inside == inside)
        doubt = "" if is_whole else f"`{document.quote(*owner.value)}` is more than a list"
        kind = (kind or (owner.variable.type if owner.variable else None)) if is_whole else None
        for pair in pairs_in(document, inside, elements):
            span, key, value, place = pair
            is_short, slots = _is_short(span), (Slot(kind, (pair.step(document),)),)
            leaves = leaves_in(document, value, slots, is_row=not key) if is_short else []
            if not key and span == elements[-1].span and is_short and all(_is_blank(document, each) for each in leaves):
                break  # it marks the end
            if entry := keyed(document, key, span, leaves) if key else row(document, span, leaves, place):
                entries.append(entry)
            elif key or not is_short or not all(_is_blank(document, leaf) for leaf in leaves):
                doubt = doubt or f"`{document.quote(*span)}` is not understood"
        return Listing(owner.name, owner.at, inside, entries, owner.variable, doubt)

    def _of_constants(self, block: Block) -> Iterator[Listing]:
        document, entries, owner = self._document, [], block.owner
        members = {each.at for each in owner.members} if isinstance(owner, Enum) else ()
        for cut in self._cuts_in(block, self._search.reach):
            head = cut.start, min(cut.end, cut.start + _LONGEST_HEAD)
            if not any(map(self._search.is_name, words_in(document, *head))) and '"' not in document.code[slice(*head)]:
                continue
            for item in block.items_at(cut.start):
                if (value := self._value_of(item)) and item.at not in members:
                    leaves = leaves_in(document, value, (Slot(item.type if isinstance(item, Variable) else None),))
                    entries.append(Entry(_declared_name(item), item.span, values_of(leaves), item.problem, item))
        if entries:
            span = entries[0].span[0], entries[-1].span[1]
            is_a_class = owner and not isinstance(owner, Function | Statement | Variable)
            yield (
                Listing(owner.name, owner.at, span, entries)
                if owner and is_a_class
                else Listing("", span[0], span, entries)
            )

    def _value_of(self, item: Item) -> Span | None:
        """Of what may be a constant."""
        is_macro = isinstance(item, Macro) and item.parameters is None
        value = (
            item.body if isinstance(item, Macro) and is_macro else item.value if isinstance(item, Variable) else None
        )
        return value if value and value[0] < value[1] and _is_short(value) and self._search.is_name(item.name) else None

    def _of_statements(self, block: Block) -> Iterator[Listing]:
        cuts = (cut for cut in self._cuts_in(block, self._search.reach) if not cut.body)
        statements = [tokens_in(self._document, cut.start, cut.end) for cut in cuts]
        yield from self._of_fills(block, statements)
        yield from self._of_calls(block, [each for each in statements if not fill_in(self._document, each)])

    def _of_fills(self, block: Block, statements: Sequence[Tokens]) -> Iterator[Listing]:
        """Statements such as `sizes[A] = 18` and `sizes.put(A, 18)`. Those with one key fill one row."""
        document, maps = self._document, dict[str, list[Entry]]()
        variables: dict[str, Variable] = {}
        for tokens in statements:
            if fill := fill_in(document, tokens):
                if fill.name not in variables:
                    variables[fill.name] = _variable(self._top.at(tokens[0].start), fill.name)
                slot = Slot(_type_of(document, variables[fill.name]), ("[]", *filter(None, [fill.field])))
                entry = keyed(document, fill.key, span_of(tokens), leaves_in(document, fill.value, (slot,), fill.field))
                maps.setdefault(fill.name, []).extend([entry] if entry else [])
        is_conditional = isinstance(block.owner, Statement) and text_at(block.owner.tokens, 0) not in ("static", "init")
        doubt = f"it is filled in `{document.quote(*block.owner.span)}`" if block.owner and is_conditional else ""
        for name, entries in maps.items():
            if entries:
                span = entries[0].span[0], entries[-1].span[1]
                yield Listing(name, span[0], span, entries, variables[name], doubt)

    def _of_calls(self, block: Block, statements: Sequence[Tokens]) -> Iterator[Listing]:
        """Calls of one function or macro, each with a row: `X(Q4_0, 2)`."""
        document, rows = self._document, dict[str, list[Entry]]()
        for callee, brackets in (call for tokens in statements for call in calls_among(tokens)):
            if _is_short(brackets.span) and (
                entry := row(document, brackets.span, leaves_in(document, brackets.inside))
            ):
                rows.setdefault(callee, []).append(entry)
        for callee, entries in rows.items():
            span = entries[0].span[0], entries[-1].span[1]
            function = next((each.owner for each in block.outwards() if isinstance(each.owner, Function)), None)
            yield Listing(function.name if function else callee, function.at if function else span[0], span, entries)


def _is_short(span: Span) -> bool:
    return span[1] - span[0] < _LONGEST_ROW


def _declared_name(item: Item) -> Token:
    return Token(item.name, item.at, item.at + len(item.name))


def _is_blank(document: Document, leaf: Leaf) -> bool:
    """As all are in a row that ends a list."""
    return not leaf.is_value or is_keyword(leaf.node) or document.quote(*leaf.node.span) in ("0", "-1", '""')


def _may_be_a_call(item: Item) -> bool:
    """Or an assignment, which may look like a variable."""
    return (
        not item.is_declared if isinstance(item, Variable) else isinstance(item, Statement | Function) and not item.body
    )


def _function_of(block: Block, offset: int) -> tuple[str, int]:
    """Its name, and where that stands. A closure or a property is called what it is assigned to."""
    owners = [*block.items_at(offset), *(each.owner for each in block.outwards())]
    named = [each for kind in (Function, Variable) for each in owners if isinstance(each, kind) and each.at < offset]
    return (named[0].name, named[0].at) if named else ("", offset)


def _variable(scope: Scope, name: str) -> Variable:
    """One that the file does not declare stands nowhere."""
    with suppress(Unreadable):
        found = find(scope, [name], VALUES)
        if found and isinstance(found.item, Variable) and found.scope.document is scope.document:
            return found.item
    return Variable(name=name, at=scope.offset, span=(0, 0))


def _type_of(document: Document, variable: Variable) -> Type | None:
    """As it is declared, or as `new Uint8Array(8)` makes it."""
    return variable.type or (list_in(document, variable.value)[1] if variable.value else None)


def _of_enum(scope: Scope, enum: Enum) -> Listing:
    document, entries, doubt = scope.document, list[Entry](), ""
    floats = (Slot(Named("float")),) if "float" in document.code[slice(*enum.body)] else ()  # no other narrows unasked
    for member in _members(scope, enum):
        leaves = leaves_in(document, member.value, (Slot(enum.type),)) if member.value else []
        values = values_of(leaves)
        if member.row and document.language not in (RUST, SWIFT) and not member.problem:  # their brackets hold types
            ordinal = [Value(PLACE, len(entries))] if uses_ordinals(document) else []
            values = (*values_of(leaves_in(document, member.row, floats)), *ordinal)
        elif sum(each.role == "value" for each in leaves) < 2 and (
            enum.counting == "iota" or not leaves or not isinstance(leaves[0].node, Literal)
        ):
            values = (Value("0", member),)
        if member.name:
            entries.append(Entry(_declared_name(member), member.span, values, member.problem, member))
        else:
            doubt = doubt or member.problem
    kind = next((each.type.name for each in enum.members if isinstance(each.type, Named)), "")  # Go's
    symbol = enum.name or ("" if type_named(kind, document.language) else kind)
    return Listing(symbol, enum.at, enum.body, [each for each in entries if each.name.text != "_"], enum, doubt)


def _members(scope: Scope, enum: Enum) -> Sequence[Enumerator]:
    """With those that a macro or a header adds, if every build has the same."""

    def compiled(chosen: Scope) -> list[tuple[str, int, str]]:
        return [(each.name, home.site(each.at), each.problem) for each, home in numbered(chosen, enum)]

    try:
        names = in_every_build(scope, compiled) if scope.document.language.preprocessor else None
    except Unreadable:
        names = None
    if names is None:
        return [each for each in enum.members if each.span[0] not in scope.document.conditionals]
    written = {(each.name, each.at, each.problem): each for each in enum.members}
    return [
        written.get(key) or Enumerator(name=key[0], at=key[1], span=(key[1], key[1]), problem=key[2], enum=enum)
        for key in names
    ]
