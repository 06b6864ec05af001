"""Finds the tables in a file without being told their names."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from consistency_lint.errors import Unreadable
from consistency_lint.source.declarations import Declaration, declarations_between
from consistency_lint.source.document import Document
from consistency_lint.source.languages import ASSEMBLY
from consistency_lint.tables.directives import directive_tables
from consistency_lint.tables.embedded import embedded_documents
from consistency_lint.tables.initialisers import BARE_LIST, read, unnamed
from consistency_lint.tables.lists import HEAD, NotAList
from consistency_lint.tables.table import Table

_GAP = r"(?>\s++|//[^\n]*+|/\*[^*]{0,200}+\*++/|\#[^\n]*+)"
_WRAPPER = r"""["'],(?=\s*["'])|[(){}\[\]"'+$&-]|\\n?|[A-Za-z_@][\w:<>.]*+[()]|[A-Za-z_]\w*+ ?\{|b(?=')"""
_CHARACTER = r"'(?:\\\w{1,3}|\\?.)'"
_REST = r"(?>[^,;\n=/#]|/(?![/*])){0,60}+"
_ENTRY = rf"(?>{_GAP}|(?!{_CHARACTER})(?:{_WRAPPER})){{0,60}}+(?:\.?\d|{_CHARACTER}){_REST}(?>{_GAP}|[)}}\]])*+"
_WIDE = rf"{_GAP}*+-?(?:0[xX][\da-fA-F_]{{7}}|\d{{8}})\w*+"
# Each sign of a table starts with a literal character, which lets `re` skip to it quickly.
# The first is eight numbers in a row, or four wide ones, or two very wide ones.
_NUMBERS = re.compile(
    rf",(?!\s++[a-z_]\w*+[^\w(:<.'{{ ])(?:(?:{_ENTRY},){{6}}(?={_ENTRY})|{_WIDE},{_WIDE},(?={_WIDE})"
    r"|(?<=[\da-fA-FLU]{16},)(?=\s*+0x[\da-fA-F]{16})|(?<=[\da-fA-F]{13}[uUlL]{3},)(?=\s*+0x))",
    re.ASCII,
)
_BYTES = (
    re.compile(r"\\[x0-3][\da-fA-F]{2}(?:(?>[^\\\n,]|\\[^x\d]){0,6}+\\[x0-3][\da-fA-F]{2}){8}"),
    re.compile(r'"(?:\s*+[\da-fA-F]{2}){16}'),
    re.compile(r"'(?:[\da-fA-F]{2}){16}"),
)
_ZEROS = re.compile(r"= (?:\{ ?0?[uU]? ?\}|&?\[0[\w.]*; ?\w+\]|\[0\] ?\* ?\d+)")
_STRUCTURE = re.compile(r"[()\[\]{};]")
_LOOKBACK = 4000


class Skipped(NamedTuple):
    """Something that looks like a table and passes a limit."""

    document: Document
    offset: int
    reason: str


IsFamous = Callable[[str], bool]


def _end_of_short_call(text: str, at: int) -> int:
    """Most runs of eight numbers are the arguments of a call, which can be passed over without lexing the file."""
    start, end = text.rfind(";", max(0, at - 600), at) + 1, text.find(";", at, at + 600)
    start = max(start, text.rfind("{\n", start, at) + 1, text.rfind("}\n", start, at) + 1) if start else 0
    statement = text[start:end] if start and end > 0 else ""
    is_call = statement.endswith(")") and not re.search(r"(?i)[{\"'`]|= ?\[|\[\s*-?\d+,|array|_set", statement)
    return end if is_call and len(re.findall(r",[\s(]*(?:\w+[()]\s*)?-?\.?\d", statement)) < 15 else 0


def _names_famous(before: str, is_famous: IsFamous) -> bool:
    return any(map(is_famous, re.findall(r"\w{6,}", before.rpartition("\n")[2])))


def scan(document: Document, is_famous: IsFamous, depth: int = 0) -> Iterator[tuple[int, Table | Skipped]]:
    """Every table, with its offset in the document."""
    if document.language is ASSEMBLY:
        yield from ((table.span[0], table) for table in directive_tables(document) if _is_table(table))
        return
    value = document.text.value
    finder = _Finder(document)
    in_strings = []
    for sign in (_NUMBERS, *_BYTES):
        at = 0
        while hit := sign.search(value, at):
            anchor, at = hit.end() - 1, hit.end()
            if sign is _NUMBERS and (end := _end_of_short_call(value, hit.start())):
                at = end
                continue
            island = document.island_at(anchor)
            if island and document.in_comment(anchor):
                at = island[1]
            elif island and sign is _NUMBERS:
                in_strings.append(anchor)
                at = island[1]
            else:
                at = max(at, island[1] if island else 0, finder.around(island[0] if island else anchor))
    for hit in _ZEROS.finditer(value):
        if _names_famous(value[max(0, hit.start() - 100) : hit.start()], is_famous):
            if document.island_at(hit.start()):
                in_strings.append(hit.start())
            else:
                finder.placeholder(hit.end() - 1)
    yield from sorted(finder.found.items())
    for string, inner in embedded_documents(document, sorted(in_strings)) if depth < 2 else ():
        yield from ((string.span[0], table) for _, table in scan(inner, is_famous, depth + 1))


def _is_table(table: Table) -> bool:
    """Enough entries, or enough bits, and nearly all of them numbers."""
    length = len(table.values)
    if len(table.unreadable) * 4 > length and length - len(table.unreadable) < 48:
        return False
    if table.notation in ("hex", "escapes"):
        return length >= 16 and _is_data(table)
    if length >= (8 if table.name else 16):
        return True
    return sum(8 * (abs(value) >= 2**32) or 4 * (abs(value) >= 2**24) for value in table.values) >= 16


def _is_data(table: Table) -> bool:
    """Tell strings that hold a table from text and from digests."""
    values, start = table.values, table.entry_span(0)[0]
    if table.notation == "escapes":
        return max(values) < 256 and sum(not 32 <= value < 127 for value in values) * 4 >= len(values)
    return len(values) > 64 or "hex" in table.document.code[max(0, start - 40) : start].lower()


class _Finder:
    """Works outwards from a place inside a table to the whole of it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.found: dict[int, Table | Skipped] = {}
        self._read: dict[int, Table | None] = {}  # by where the value starts

    def around(self, anchor: int) -> int:
        """Record the table that holds `anchor`. Returns where the search may go on."""
        end = anchor
        for declaration, whole_only in self._candidates(anchor):
            table = self._table(declaration)
            if isinstance(skipped := self.found.get(declaration.at), Skipped):
                return max(self.document.closer(skipped.offset), self.document.code.find(";", anchor), anchor)
            if not table or table.span[1] <= anchor or (whole_only and not _is_plain(table)):
                continue
            if _is_table(table):
                self.found[table.span[0]] = table
                return table.span[1]
            end = table.span[1] if not whole_only else end
        return end

    def placeholder(self, anchor: int) -> None:
        """A constant of a famous name that holds only zeros."""
        for declaration, _ in self._candidates(anchor):
            table = self._table(declaration)
            if table and table.name and table.constant and len(table.stored) >= 16:
                self.found[table.span[0]] = table

    def _table(self, declaration: Declaration) -> Table | None:
        if declaration.value not in self._read:
            self._read[declaration.value] = None
            try:
                self._read[declaration.value] = read(self.document, declaration, wary=True)
            except Unreadable as error:
                if not isinstance(error, NotAList) and "limit" in str(error):
                    self.found[declaration.at] = Skipped(self.document, declaration.value, str(error))
        return self._read[declaration.value]

    def _candidates(self, anchor: int) -> Iterator[tuple[Declaration, bool]]:
        """What the table may be, widest first, and whether that reading needs every entry to be a number."""
        in_string = self.document.code[anchor] == '"'
        bare = anchor if in_string else self._bare_start(anchor)
        follows_bracket = self.document.code[max(0, (bare or 0) - 80) : bare].rstrip().endswith((*"{[(,",))
        if bare is not None and not follows_bracket and (declaration := self._declaration(bare)):
            yield declaration, False
        openers = []
        for opener in self._openers(anchor):
            declaration = self._declaration(opener)
            openers.append(declaration or unnamed(opener))
            if declaration or len(openers) == 5:
                break
        for at, declaration in reversed(list(enumerate(openers))):
            yield declaration, at > 0 or in_string
        if bare is not None and (in_string or not openers):
            yield unnamed(bare), False

    def _bare_start(self, anchor: int) -> int | None:
        lists = BARE_LIST.finditer(self.document.code, max(0, anchor - 400), anchor + 100)
        return next((found.start() for found in lists if found.start() <= anchor < found.end()), None)

    def _openers(self, anchor: int) -> Iterator[int]:
        """The unclosed brackets before `anchor` in its statement, nearest first."""
        depth = 0
        for mark in _STRUCTURE.finditer(self.document.code[max(0, anchor - _LOOKBACK) : anchor][::-1]):
            if mark[0] in ")]}":
                depth += 1
            elif mark[0] == ";":
                if not depth and not re.match(r";\s*\w+\]", self.document.code[anchor - mark.end() : anchor + 1]):
                    return
            elif depth:
                depth -= 1
            else:
                yield anchor - mark.end()

    def _declaration(self, data: int) -> Declaration | None:
        """The declaration whose value is the list at `data`."""
        code, start = self.document.code, max(0, data - 2000)
        near = start + len(code[start:data].rstrip())
        found = None
        for declaration in declarations_between(self.document, max(0, near - 160), data):
            if found and declaration.value == found.value:
                found = declaration  # in `name: Type =`, the type looks like a name too
            elif not found and declaration.value <= data:
                head = HEAD.match(code, declaration.value)
                if (head and head.end() == data) or not code[declaration.value : data].strip(" \t\r\n\\"):
                    found = declaration
        return found


def _is_plain(table: Table) -> bool:
    return not table.unreadable and not (table.rows and table.notation == "escapes")
