"""Works outwards from a place inside a table to the whole of it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from consistency_lint.errors import PastLimit, Unreadable
from consistency_lint.source.declarations import Declaration, declarations_between
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.text import Span
from consistency_lint.tables.model import Notation, Table
from consistency_lint.tables.read.characters import joined_with
from consistency_lint.tables.read.found import Found, NotRead
from consistency_lint.tables.read.initialisers import BARE_LIST, read_configurations, unnamed
from consistency_lint.tables.read.worth import NAMED_ENTRIES, is_digest, is_mixed, is_subscripted, is_table
from consistency_lint.tables.read.wrappers import HEAD

_STRUCTURE = lazy(r"[()\[\]{};]")
_REPEAT_COUNT = lazy(r";\s*\w+\]")
_SHORT_ROWS = lazy(r"(?>\s*+,?\s*+[{\[](?>\s*+-?\d[\w.]{0,6}+\s*+,?){1,15}+\s*+[}\]](?=\s*+,))++", re.ASCII)
_STATEMENT_LENGTH = 4000
_HEAD_LENGTH = 160
_MOST_BRACKETS = 5


class _Candidate(NamedTuple):
    declaration: Declaration
    is_outer: bool  # it is more than the list around the anchor, so it counts only if all of it is numbers


class Finder:
    def __init__(self, document: Document, found: dict[int, Found | NotRead]) -> None:
        """What is found is added to `found`, by where its name stands."""
        self._document, self.found = document, found
        self._declarations: dict[int, Declaration | None] = {}  # by where the list opens
        self._last_openers: tuple[int, list[int]] = 0, []  # an anchor, and the brackets that are open there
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
            if table.span[1] <= anchor or is_subscripted(table):
                continue
            if is_table(table) and not (is_outer and is_mixed(table)):
                self.found[declaration.at] = Found(declaration.at, tables)
                return max(each.span[1] for each in tables)
            if table.name and table.problems and len(table.values) >= NAMED_ENTRIES:
                failure = NotRead(declaration.at, self._document, declaration, table.problems[0].reason)
            if not is_outer:
                end = table.span[1]
        if failure and self._document.code[anchor] != '"':
            self.found.setdefault(failure.offset, failure)
        # What holds these rows has been tried, and none is a table by itself.
        short_rows = _SHORT_ROWS.match(self._document.code, end)
        return short_rows.end() if short_rows else end

    def around_string(self, literal: Span) -> int:
        start, end = joined_with(self._document, literal)
        return end if is_digest(self._document, start, end) else max(end, self.around(start))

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

    def _openers(self, anchor: int) -> list[int]:
        """The unclosed brackets before `anchor` in its statement, nearest first."""
        code, depth, openers = self._document.code, 0, []
        furthest = max(0, anchor - _STATEMENT_LENGTH)
        # Anchors come close together in a long list, and what is open at the last one is known.
        last, open_at_last = self._last_openers if furthest < self._last_openers[0] <= anchor else (furthest, [])
        for mark in _STRUCTURE.finditer(code[last:anchor][::-1]):
            at = anchor - mark.end()
            if mark[0] in ")]}":
                depth += 1
            elif mark[0] == ";":
                if not depth and not _REPEAT_COUNT.match(code, at):
                    break
            elif depth:
                depth -= 1
            else:
                openers.append(at)
        else:
            openers += [at for at in open_at_last[depth:] if at >= furthest]
        self._last_openers = anchor, openers
        return openers

    def _declaration(self, data: int) -> Declaration | None:
        """The declaration whose value is the list at `data`."""
        if data not in self._declarations:
            self._declarations[data] = self._look_for_declaration(data)
        return self._declarations[data]

    def _look_for_declaration(self, data: int) -> Declaration | None:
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
