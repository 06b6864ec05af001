"""Finds the tables in a file without being told their names."""

import re
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

from consistency_lint.errors import PastLimit, Unreadable
from consistency_lint.source.declarations import Declaration, declarations_between
from consistency_lint.source.document import Document
from consistency_lint.source.text import Span
from consistency_lint.tables.model import Notation, Table
from consistency_lint.tables.read import signs
from consistency_lint.tables.read.alphabets import is_alphabet
from consistency_lint.tables.read.characters import joined_with
from consistency_lint.tables.read.embedded import DEEPEST, embedded_documents
from consistency_lint.tables.read.initialisers import BARE_LIST, read_configurations, unnamed
from consistency_lint.tables.read.statements import statement_tables
from consistency_lint.tables.read.wrappers import HEAD

# What makes a list a table.
_NAMED_ENTRIES = 8
_UNNAMED_ENTRIES = 16
_WIDE_BYTES = 16  # in fewer entries than that
_SHORT_ENTRIES = 4  # of which all but one are long fractions, as in a quadrature rule
_LONG_FRACTION_PLACES = 6
_READABLE_ENTRIES = 48  # however many others are not
_RECORDS = 16  # so many rows are one table, even with fields that are no numbers
_UNEXPLAINED_HEX_BYTES = 64  # up to here, a string of hex is a digest

_STRUCTURE = re.compile(r"[()\[\]{};]")
_REPEAT_COUNT = re.compile(r";\s*\w+\]")
_STATEMENT_LENGTH = 4000
_HEAD_LENGTH = 160
_MOST_BRACKETS = 5


class Found(NamedTuple):
    """A table: once, or once for each arm of the `#if` blocks inside it."""

    offset: int  # in the file
    configurations: list[Table]


class NotRead(NamedTuple):
    """Something that looks like a table, and why it could not be read."""

    offset: int  # in the file
    document: Document
    declaration: Declaration
    reason: str


def scan(document: Document, is_claimed: Callable[[str], bool], depth: int = 0) -> Iterator[Found | NotRead]:
    """`is_claimed` tells the names under which a list counts whatever it holds."""
    if document.is_foreign:
        return
    if (tables := statement_tables(document)) is not None:
        yield from _among(tables, is_claimed)
        return
    text = document.text.value
    finder = _Finder(document)
    in_strings = []
    for sign in (signs.NUMBERS, signs.RECORDS, *signs.STRINGS):
        at = 0
        while hit := sign.search(text, at):
            anchor, at = hit.end() - 1, hit.end()
            if sign is signs.NUMBERS and (end := signs.end_of_short_call(text, hit.start())):
                at = end
            elif not (island := document.island_at(anchor)):
                at = max(at, finder.around(anchor))
            elif document.in_comment(anchor):
                at = island[1]
            elif sign in signs.STRINGS:
                at = finder.around_string(island)
            else:
                in_strings.append(anchor)
                at = island[1]
    at = 0
    for anchor in sorted(signs.alphabets(text)):
        if anchor >= at and (island := document.island_at(anchor)) and not document.in_comment(anchor):
            at = finder.around_string(island)
    for opener in signs.named_lists(text, is_claimed):
        if not document.island_at(opener):
            finder.named(opener, is_claimed)
        elif not document.in_comment(opener):
            in_strings.append(opener)
    yield from (finder.found[offset] for offset in sorted(finder.found))
    for string, inner in embedded_documents(document, sorted(in_strings)) if depth < DEEPEST else ():
        yield from (each._replace(offset=string.span[0]) for each in scan(inner, is_claimed, depth + 1))


def _among(tables: list[Table], is_claimed: Callable[[str], bool]) -> Iterator[Found | NotRead]:
    for table in tables:
        at = table.span[0]
        if _is_table(table) or (is_claimed(table.name) and table.notation is not Notation.SCALAR):
            yield Found(at, [table])
        elif table.name and table.problems and len(table.values) - len(table.unreadable) >= _NAMED_ENTRIES:
            yield NotRead(at, table.document, Declaration(table.name, at, at, "", ""), table.problems[0].reason)


def _is_table(table: Table) -> bool:
    """Enough entries, or enough bits, and nearly all of them numbers."""
    length, unreadable = len(table.values), len(table.unreadable)
    if unreadable * 4 > length and length - unreadable < _READABLE_ENTRIES:
        return False
    if table.is_string:
        return length >= _UNNAMED_ENTRIES and _is_data(table)
    if length >= (_NAMED_ENTRIES if table.name else _UNNAMED_ENTRIES):
        return True
    fractions = sum(round(value, _LONG_FRACTION_PLACES - 1) != value for value in table.values)
    if length >= _SHORT_ENTRIES and fractions >= length - 1:
        return True
    wide_bytes = sum(8 if abs(value) >= 2**32 else 4 for value in table.values if abs(value) >= 2**24)
    return wide_bytes >= _WIDE_BYTES


def _is_data(table: Table) -> bool:
    """Tell strings that hold a table from text and from digests."""
    values, start = table.values, table.entry_span(0)[0]
    if table.notation is Notation.CHARACTERS:
        unprintable = sum(not ord(" ") <= value <= ord("~") for value in values)
        if max(values) < 256 and unprintable * 4 >= len(values):
            return True
        return min(values) >= 0 and max(values) <= sys.maxunicode and is_alphabet("".join(chr(int(v)) for v in values))
    says_hex = "hex" in table.document.code[max(0, start - 40) : start].lower()
    return says_hex or len(values) > _UNEXPLAINED_HEX_BYTES


class _Candidate(NamedTuple):
    declaration: Declaration
    is_outer: bool  # it is more than the list around the anchor, so it counts only if all of it is numbers


class _Finder:
    """Works outwards from a place inside a table to the whole of it."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.found: dict[int, Found | NotRead] = {}  # by where the name stands
        self._read: dict[int, list[Table] | Unreadable] = {}  # by where the value starts

    def around(self, anchor: int) -> int:
        """Record the table that holds `anchor`. Returns where the search may go on."""
        end = anchor
        failure: NotRead | None = None
        for declaration, is_outer in self._candidates(anchor):
            tables = self._tables(declaration)
            if isinstance(tables, Unreadable):
                failure = (
                    NotRead(declaration.at, self._document, declaration, str(tables)) if declaration.name else failure
                )
                if isinstance(tables, PastLimit):
                    self.found[declaration.at] = NotRead(declaration.at, self._document, declaration, str(tables))
                    return max(self._document.closer(declaration.value), self._document.code.find(";", anchor), anchor)
                continue
            table = tables[0]
            if table.span[1] <= anchor or _is_subscripted(table):
                continue
            if _is_table(table) and not (is_outer and _is_mixed(table)):
                self.found[declaration.at] = Found(declaration.at, tables)
                return max(each.span[1] for each in tables)
            if table.name and table.problems and len(table.values) >= _NAMED_ENTRIES:
                failure = NotRead(declaration.at, self._document, declaration, table.problems[0].reason)
            if not is_outer:
                end = table.span[1]
        if failure and self._document.code[anchor] != '"':
            self.found.setdefault(failure.offset, failure)
        return end

    def around_string(self, literal: Span) -> int:
        start, end = joined_with(self._document, literal)
        return max(end, self.around(start))

    def named(self, opener: int, is_claimed: Callable[[str], bool]) -> None:
        """Record the list that `opener` opens, whose name is claimed."""
        nearby = declarations_between(self._document, max(0, opener - _HEAD_LENGTH), opener)
        declaration = next((each for each in nearby if is_claimed(each.name)), None)
        if not declaration or declaration.at in self.found:
            return
        tables = self._tables(declaration)
        if isinstance(tables, Unreadable):
            self.found[declaration.at] = NotRead(declaration.at, self._document, declaration, str(tables))
        elif tables[0].notation is not Notation.SCALAR:
            self.found[declaration.at] = Found(declaration.at, tables)

    def _tables(self, declaration: Declaration) -> list[Table] | Unreadable:
        if declaration.value not in self._read:
            try:
                self._read[declaration.value] = read_configurations(self._document, declaration)
            except Unreadable as error:
                self._read[declaration.value] = error.with_traceback(None)
        return self._read[declaration.value]

    def _candidates(self, anchor: int) -> Iterator[_Candidate]:
        """What the table may be, widest first."""
        code = self._document.code
        in_string = code[anchor : anchor + 1] == '"'
        bare = anchor if in_string else self._bare_start(anchor)
        is_in_brackets = bare is None or code[max(0, bare - 80) : bare].rstrip().endswith((*"{[(,",))
        if bare is not None and not is_in_brackets and (declaration := self._declaration(bare)):
            yield _Candidate(declaration, is_outer=False)
        enclosing = []
        for opener in self._openers(anchor):
            declaration = self._declaration(opener)
            enclosing.append(declaration or unnamed(self._head_start(opener)))
            if declaration or len(enclosing) == _MOST_BRACKETS:
                break
        for depth, declaration in reversed(list(enumerate(enclosing))):
            yield _Candidate(declaration, is_outer=depth > 0 or in_string)
        if bare is not None and (in_string or not enclosing):
            yield _Candidate(unnamed(bare), is_outer=False)

    def _head_start(self, opener: int) -> int:
        """An intrinsic's name belongs to its list, since it gives the order."""
        intrinsic = re.search(r"\b_mm\d*_setr?_\w+$", self._document.code[max(0, opener - 30) : opener])
        return opener - len(intrinsic[0]) if intrinsic else opener

    def _bare_start(self, anchor: int) -> int | None:
        lists = BARE_LIST.finditer(self._document.code, max(0, anchor - 400), anchor + 100)
        return next((found.start() for found in lists if found.start() <= anchor < found.end()), None)

    def _openers(self, anchor: int) -> Iterator[int]:
        """The unclosed brackets before `anchor` in its statement, nearest first."""
        code, depth = self._document.code, 0
        for mark in _STRUCTURE.finditer(code[max(0, anchor - _STATEMENT_LENGTH) : anchor][::-1]):
            at = anchor - mark.end()
            if mark[0] in ")]}":
                depth += 1
            elif mark[0] == ";":
                if not depth and not _REPEAT_COUNT.match(code, at):
                    return
            elif depth:
                depth -= 1
            else:
                yield at

    def _declaration(self, data: int) -> Declaration | None:
        """The declaration whose value is the list at `data`."""
        code, start = self._document.code, max(0, data - _STATEMENT_LENGTH)
        near = start + len(code[start:data].rstrip())
        found = None
        for declaration in declarations_between(self._document, max(0, near - _HEAD_LENGTH), data):
            if found and declaration.value == found.value:
                found = declaration  # in `name: Type =`, the type looks like a name too
            elif not found and declaration.value <= data:
                head = HEAD.match(code, declaration.value)
                if (head and head.end() == data) or not code[declaration.value : data].strip(" \t\r\n\\"):
                    found = declaration
        return found


def _is_subscripted(table: Table) -> bool:
    """In `digit = "0123456789abcdef"[n]`, the name is not the table's."""
    return bool(table.name) and table.is_string and table.document.code.startswith("[", table.span[1])


def _is_mixed(table: Table) -> bool:
    """Whether a list holds other things beside the table that was seen in it."""
    rows = table.shape.rows
    if table.notation is Notation.CHARACTERS and 0 < len(rows) < len(table.values):
        return True
    if table.is_string:
        return bool(table.unreadable if table.name else table.problems)
    if table.notation is Notation.KEYED and not table.name and table.document.code[table.span[0]] == "(":
        return True  # the arguments of a call, as in `parse("637c", radix: 16)`
    inner_lengths = (stop - first for level in table.shape.levels[1:] for first, stop in level)
    return bool(table.unreadable) and (len(rows) < _RECORDS or max(inner_lengths, default=0) >= _UNNAMED_ENTRIES)
