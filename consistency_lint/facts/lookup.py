"""Finds the group or the constant that a rule names, whatever its members are called."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice

from consistency_lint.errors import Missing, Unreadable
from consistency_lint.facts.blocks import read_block, read_declarations
from consistency_lint.facts.brackets import indent_at, openers_around, outside_brackets
from consistency_lint.facts.listing import Entry, Listing
from consistency_lint.facts.model import Group
from consistency_lint.facts.statements import CONSTANTS, read_statements
from consistency_lint.facts.values import Outside, evaluated
from consistency_lint.references import Selector
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import GO
from consistency_lint.syntax.text import Span
from consistency_lint.wording import some, suggestion

_REACH = 200_000  # characters from a member back to the start of its enum
_LONGEST_LINE = 400
_OPENER = re.compile(r"[(\[{]")
_CONSTANT = re.compile(r"(?i)\b(?:const\w*|define|final|readonly|parameter|val)\b")
_PLACEHOLDERS = ("_", "else")
_ASSIGNS = re.compile(r"[ \t]*+=")
_NUMBER_OR_CONSTANT = re.compile(r"(?<![\w.])\d|\b[A-Z][A-Z\d_]+\b")


def find_group(document: Document, selector: Selector, outside: Outside) -> Group:
    """`selector.name` is an enum, a function, a variable, a class of constants, or a pattern such as `TYPE_*`."""
    name, path = selector.name, document.text.file.path
    found = _matching(document, name) if "*" in name else _named(document, name)
    if selector.scopes:
        found = [each for each in found if {*selector.scopes} <= {*document.scopes(each.entries[0].at[0])}]
    if not found:
        raise Missing(_why_not(document, selector))
    if selector.ordinal is None and len(found) > 1:
        lines = some(document.text.position(each.entries[0].at[0]).line for each in found)
        raise Unreadable(
            f"{path} has {len(found)} groups called `{name}`, on lines {lines}; write `{name}#1` for the first"
        )
    if not 1 <= (ordinal := 1 if selector.ordinal is None else selector.ordinal) <= len(found):
        raise Missing(f"{path} has no `{name}#{ordinal}`: the last is #{len(found)}")
    listing = found[ordinal - 1]
    members = [entry for entry in listing.entries if entry.name not in _PLACEHOLDERS] or listing.entries
    return evaluated(document, listing._replace(entries=members), outside)


def _why_not(document: Document, selector: Selector) -> str:
    name, path = selector.name, document.text.file.path
    if "*" in name:
        return f"{path} has no constant whose name matches `{selector}`"
    if next(_mentions(document, name), None) is not None:
        return f"`{selector}` in {path} is no enum, switch, map, list of rows or class of constants"
    return f"{path} has no `{name}`{suggestion(name, set(re.findall(r'[A-Za-z_][A-Za-z0-9_]*', document.code)))}"


def _mentions(document: Document, name: str) -> Iterator[Span]:
    for match in re.finditer(rf"{re.escape(name)}\b", document.text.value):
        is_whole = not document.text.value[match.start() - 1 : match.start()].replace("_", "a").isalnum()
        if is_whole and not document.in_comment(match.start()):
            yield match.span()


def _named(document: Document, name: str) -> list[Listing]:
    """A function or class may hold lists of all sorts, so those that give numbers to several names come first."""
    found = [*_in_brackets(document, name)]
    if not any(_gives_numbers(document, listing) for listing in found):
        statements = read_statements(document, _extent(document, name))
        found += [listing for _, listing in statements if listing.symbol == name and listing.entries]
    several = [listing for listing in found if _gives_numbers(document, listing)]
    return _outermost(several or [listing for listing in found if listing.is_declaration] or found)


def _extent(document: Document, name: str) -> Span:
    """From the line of a name's first mention to the end of what its last one starts."""
    starts = [start for start, _ in _mentions(document, name)]
    if not starts:
        return 0, 0
    end = max(_end_of_construct(document, start) for start in (starts[0], starts[-1]))
    return document.code.rfind("\n", 0, starts[0]) + 1, end


def _in_brackets(document: Document, name: str) -> Iterator[Listing]:
    code, done = document.code, 0
    openers: set[int] = set()
    for start, end in _mentions(document, name):
        # C's typedef names an enum after it, and Go names the type of its constants among them.
        brace = code.rfind("}", max(0, start - _LONGEST_LINE), start)
        if brace >= 0 and not code[brace + 1 : start].strip():
            openers.update(islice(openers_around(code, brace, _REACH), 1))
        elif document.language is GO and _ASSIGNS.match(code, end):
            openers.update(islice(openers_around(code, start, _REACH), 1))
        if start >= done:
            done = _end_of_construct(document, start)
            openers.update(bracket.start() for bracket in _OPENER.finditer(code, start, done))
    for opener in sorted(openers):
        listing = read_block(document, opener)
        if listing and listing.symbol == name and listing.entries:
            is_a_call = code[opener] == "(" and not listing.is_declaration
            if not is_a_call or _gives_numbers(document, listing):
                yield listing


def _gives_numbers(document: Document, listing: Listing) -> bool:
    def is_numbered(entry: Entry) -> bool:
        written = [value.expression for value in entry.values if value.expression]
        if listing.is_declaration and any(value.is_counted for value in entry.values):
            return True
        return any(_NUMBER_OR_CONSTANT.search(document.code, *span) for span in written)

    return sum(is_numbered(entry) for entry in listing.entries if not entry.is_named_by_place) > 1


def _outermost(listings: list[Listing]) -> list[Listing]:
    kept: list[Listing] = []
    for listing in sorted(listings, key=lambda each: each.span[0]):
        if not kept or listing.span[0] >= kept[-1].span[1]:
            kept.append(listing)
    return kept


def _end_of_construct(document: Document, start: int) -> int:
    """Of the declaration or function that goes on from `start`."""
    code = document.code
    next_statement = rf"\n[ \t]{{0,{indent_at(document, start)}}}(?=[^\s{{])"
    ends = outside_brackets(document, (start, len(code)), rf"[;\]}}]|\)(?!\s*+\{{)|{next_statement}")
    return next((end.start() for end in ends), len(code))


def _matching(document: Document, pattern: str) -> list[Listing]:
    literal = max(pattern.split("*"), key=len)
    offsets = [match.start() for match in re.finditer(re.escape(literal), document.code)] if literal else []
    entries = [entry for listing in _declarations(document, offsets) for entry in listing.entries]
    entries = sorted(
        {entry.at: entry for entry in reversed(entries) if fnmatchcase(entry.name, pattern)}.values(),
        key=lambda entry: entry.at,
    )
    return [Listing(pattern, (entries[0].at[0], entries[-1].at[1]), entries, is_declaration=True)] if entries else []


def _declarations(document: Document, offsets: list[int]) -> Iterator[Listing]:
    """The enums around some offsets, and the constants on their lines."""
    code, done = document.code, 0
    for offset in offsets:
        if offset < done:
            continue
        opener = next(openers_around(code, offset, _REACH), None) if _may_be_a_member(code, offset) else None
        if opener is not None and (enum := read_declarations(document, opener)):
            done = enum.span[1]
            yield enum
            continue
        start = code.rfind("\n", max(0, offset - _LONGEST_LINE), offset) + 1 or max(0, offset - _LONGEST_LINE)
        done = (code.find("\n", offset) + 1) or len(code)
        yield from (listing for form, listing in read_statements(document, (start, done)) if form == CONSTANTS)


def _may_be_a_member(code: str, offset: int) -> bool:
    return bool(re.search(r"(?:[\n,{(]|\bcase)[ \t]*\w*\Z", code[max(0, offset - 100) : offset]))


def definitions(document: Document, name: str) -> Iterator[tuple[Listing, Entry]]:
    """Where a file gives a constant or an enum's member its value."""
    may_define = re.compile(rf"define[ \t]+{name}\b|\b{name}\b(?:\s*+[,}}]|[ \t\r]*+\n|[^\n=(){{}};]{{0,40}}=(?!=))")
    offsets = [match.start() for match in may_define.finditer(document.text.value)]
    if offsets:
        for listing in _declarations(document, offsets):
            named = (entry for entry in listing.entries if entry.name == name)
            yield from ((listing, entry) for entry in named if _is_constant(document, listing, entry))


def _is_constant(document: Document, listing: Listing, entry: Entry) -> bool:
    """By a capital in its name, by a keyword, or as an enum's member."""
    line = document.code[max(0, entry.at[0] - _LONGEST_LINE) : entry.at[0]].rpartition("\n")[2]
    is_in_brackets = document.code[listing.span[0] - 1 : listing.span[0]] in ("{", "(")
    return entry.name[0].isupper() or is_in_brackets or bool(_CONSTANT.search(line))
