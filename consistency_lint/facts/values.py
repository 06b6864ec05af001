"""Evaluates what a listing says, with the names that sizes are usually written in."""

import re
from collections.abc import Callable, Iterator

from consistency_lint.errors import Unreadable
from consistency_lint.facts.listing import Entry, Listing, Value
from consistency_lint.facts.model import IS_TEXT, Cell, Group, Member
from consistency_lint.findings import Identity
from consistency_lint.source.expressions.evaluator import evaluator_of
from consistency_lint.source.type_names import type_in
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.text import Span

# The value of a name that the file does not define, or None. It is given that name and the member that uses it.
Outside = Callable[[str, str], int | None]

_LONGEST_LITERAL = 60
_LONGEST_REMARK = 120
_DECIMAL = re.compile(r"0|[1-9]\d{0,17}")
_REFERENCE = re.compile(r"(?<![\w.@])[A-Za-z_]\w*+(?>(?:::|\.)[A-Za-z_]\w*+)*+(?!\s*+[(<])")
_SIZE_OF = re.compile(
    r"""(?x)
      (?:sizeof|@sizeOf) \s*\(\s* (\w+) \s*\)
    | (?:\w+::)* size_of::< (?:\w+::)* (\w+) >\(\)
    | \b (\w+) \. (?:BYTES|SIZE_BYTES) \b
    | MemoryLayout< (\w+) >\.(?:size|stride)"""
)
_BITS_OF = {"byte": 8, "char": 8, "half": 16, "short": 16, "float": 32, "int": 32, "integer": 32, "double": 64}
_BRANCH = re.compile(r"#[ \t]*+(?:if|el)|#\[cfg\(")
# `n / 256 * 144` holds a block's weights and its bytes, though it is no constant.
_TERM = r"(?:\d\w*+|(?>\w++(?:::|\.))*+[A-Z]\w*+(?![.(]))"
_DIVISOR = re.compile(rf"(?://?|div_ceil\()\s*+({_TERM})")
_FACTOR = re.compile(rf"\*\s*+({_TERM}|\([^()]*+\))(?=\s*+(?:/|\Z))")


def evaluated(document: Document, listing: Listing, outside: Outside) -> Group:
    text = document.text
    members = tuple(map(_Values(document, listing, outside).member, listing.entries))
    return Group(
        identity=Identity(text.file.key, members[0].span[0]),
        offset=listing.span[0],
        symbol=listing.symbol,
        span=text.in_file(*listing.span),
        members=members,
        is_conditional=bool(_BRANCH.search(document.code, *listing.span)),
    )


class _Values:
    def __init__(self, document: Document, listing: Listing, outside: Outside) -> None:
        self._document, self._listing, self._outside = document, listing, outside
        self._evaluator = evaluator_of(document)
        self._earlier: dict[str, int] = {}  # an enum's member may be written in terms of those

    def member(self, entry: Entry) -> Member:
        cells = tuple(cell for value in entry.values for cell in self._cells(entry, value))
        if self._listing.is_declaration and len(cells) == 1 and cells[0].value is not None:
            self._earlier[entry.name] = cells[0].value
        return Member(entry.name, self._document.text.in_file(*entry.at), cells, self._remark(entry))

    def _remark(self, entry: Entry) -> str:
        text, code = self._document.text.value, self._document.code
        end = text.find("\n", entry.at[0], entry.at[0] + 400)
        end = min(len(text), entry.at[0] + 400) if end < 0 else end
        return text[entry.at[0] + len(code[entry.at[0] : end].rstrip()) : end].strip()[:_LONGEST_REMARK]

    def _cells(self, entry: Entry, value: Value) -> Iterator[Cell]:
        cell = self._cell(entry, value)
        yield cell
        if cell.value is None and value.expression and not value.is_counted:
            for part, pattern in (("/", _DIVISOR), ("*", _FACTOR)):
                if len(terms := [*pattern.finditer(self._document.code, *value.expression)]) == 1:
                    term = self._cell(entry, Value(value.column + part, terms[0].span(1)))
                    if term.value is not None:
                        yield term

    def _cell(self, entry: Entry, value: Value) -> Cell:
        text = self._document.text
        written = value.expression if not value.is_counted else None
        span = text.in_file(*(written or entry.at))
        literal = " ".join(text.value[slice(*written)].split())[:_LONGEST_LITERAL] if written else ""
        try:
            if value.problem:
                raise Unreadable(value.problem)
            base = self._number(value.expression, value.iota, entry.name) if value.expression else 0
        except Unreadable as error:
            return Cell(value.column, None, span, literal, str(error))
        return Cell(value.column, base + value.steps, span, literal)

    def _number(self, span: Span, iota: int | None, member: str) -> int:
        expression = self._document.code[slice(*span)]
        if _DECIMAL.fullmatch(expression):
            return int(expression)
        if '"' in expression:
            if self._document.text.value[span[0]] != "'":
                raise Unreadable(IS_TEXT)
            found = [self._evaluator.one(*span)]
        else:
            expression = _SIZE_OF.sub(_size_of, expression)
            expression = _REFERENCE.sub(lambda name: self._substitute(name[0], iota, member), expression)
            found = self._evaluator.text(expression, None)
        if len(found) != 1 or found[0].value % 1 != 0:
            raise Unreadable("it is not one whole number")
        return int(found[0].value)

    def _substitute(self, name: str, iota: int | None, member: str) -> str:
        """The name itself, where the evaluator knows it or nothing does."""
        if name == "iota" and iota is not None:
            return str(iota)
        if name in self._earlier:
            return f"({self._earlier[name]})"
        is_a_type = name.isidentifier() and name.islower() and type_in(name, self._document)
        if is_a_type or name == "as" or self._is_known(name):
            return name
        qualifier, _, own = name.replace("::", ".").rpartition(".")
        if qualifier in (self._listing.symbol, "self", "this") and self._is_known(own):
            return own
        value = self._outside(name, member)
        return name if value is None else f"({value})"

    def _is_known(self, name: str) -> bool:
        try:
            return bool(self._evaluator.text(name, None))
        except Unreadable:
            return False


def _size_of(match: re.Match[str]) -> str:
    """Only the sizes of plain numbers are worked out."""
    name = next(filter(None, match.groups())).lower().removeprefix("ggml_")
    sized = re.fullmatch(r"(?:[uif]|u?int|b?float|fp|bf)(8|16|32|64)(?:_t)?", name)
    bits = int(sized[1]) if sized else _BITS_OF.get(name)
    return str(bits // 8) if bits else match[0]
