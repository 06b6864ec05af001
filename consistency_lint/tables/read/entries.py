"""Evaluates the entries of a list: a whole run at once where they are bare numbers, and otherwise one by one."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import repeat

from consistency_lint import limits
from consistency_lint.errors import Unreadable
from consistency_lint.source.expressions.evaluator import Evaluator
from consistency_lint.syntax.languages import Arithmetic, Typing
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.literals import LITERAL, Typed
from consistency_lint.syntax.numbers import I32, Number, NumberType, whole
from consistency_lint.syntax.text import Span
from consistency_lint.tables.model import Problem, Run, check_length
from consistency_lint.tables.read.tree import Entries, Group, Item, length_of

NUMBER = rf"[-+]?\.?[0-9][\w.]{{0,{limits.LITERAL_CHARS}}}+(?:(?<=[eE])[-+]\d++\w*+)?"
_SIZED_SUFFIX = lazy(r"_?[ui](?:8|16|32|64)\b")
_NEGATED_UNSIGNED = lazy(r"-(?:0[xX][\da-fA-F]{8}|\w*[uU])")
_SINGLE_SUFFIX = lazy(r"[\d.][fF]")
_EXACT_IN_A_DOUBLE = 2**53
_IN_A_MACRO = lazy(rf"(\w+)\(\s*({NUMBER})\s*\)")
# A literal in a call, after a cast or before one: `UINT64_C(1)`, `(q15_t)-1`, `0x80 as i8`, `0x80.toByte()`.
_WRAPPED = lazy(
    rf"\s*+(?P<before>(?>\([\w ]++\) ?|(?P<call>[A-Za-z_][\w:.]*+\( ?))?+-?)(?=\d)(?P<literal>{LITERAL})"
    r"(?P<after>(?(call) ?\)|(?: as \w++|\.to\w++\(\))?))\s*+(?=[,)\]}])"
)
# `-1 -1` and `1 2`, but not `8 - 1`.
_NO_COMMA = lazy(r"(?<![\w.])-?\d[\w.]*+\)?(?=(?P<space>\s++)(?P<minus>-?)\d[\w.]*+\s*$)")
_NO_NUMBER = lazy(r'" {11,}+"|[Tt]rue|[Ff]alse|None|nil|null(?:ptr)?|NULL')
_NAME_OR_STRING = lazy(r'@?" *+"|[&.:]?[A-Za-z_][\w.:]*+')
_REMEMBERED_LITERALS = 2**14  # a wave says each of its values several times
_NEARBY = 200  # characters
# A guess that a list is a table is given up when more of its entries than these two allow are no constants.
_ODD_ENTRIES = 2
_ODD_SHARE = 1 / 8


class NotAList(Unreadable):
    """The brackets hold statements, or too little that is constant, or never close."""


class EntryReader:
    """Reads the entries of one table, and keeps count. What bears on the whole table is added to `problems`."""

    def __init__(self, evaluator: Evaluator, problems: list[Problem], *, is_guess: bool) -> None:
        self._evaluator, self._code = evaluator, evaluator.document.code
        self._problems, self._is_guess = problems, is_guess
        self._entries = self._odd_entries = 0
        self._wrappings: set[tuple[str, str]] = set()  # what has stood before and after the literal of an entry
        self._macro = ""  # an unknown one that stands around every entry

    def count(self, more: int) -> None:
        self._entries += more
        check_length(self._entries)

    def plain(self, span: Span, storage: NumberType | None) -> list[Item]:
        items = [Item(entries) for entries in _plain_entries(self._evaluator, *span, storage)]
        self.count(length_of(items))
        return items

    def rows(self, rows: list[re.Match[str]], storage: NumberType | None) -> list[Item]:
        """Rows of bare numbers, whose last group holds them. They are converted all at once where they can be."""
        texts = [row[row.lastindex or 0] for row in rows]
        text = ",".join(texts)
        values = _bare_numbers(text)
        is_plain = values is not None and not _types_matter(text, values, self._evaluator.arithmetic, storage)
        items, first = [], 0
        for row, numbers in zip(rows, texts, strict=True):
            start, end = row.span(row.lastindex or 0)
            if values and is_plain:
                length = numbers.count(",") + 1
                run = Run(end - len(numbers.lstrip()), start + len(numbers.rstrip()), length)
                entries = [Item(Entries(values[first : first + length], [run]))]
                first += length
            else:
                entries = self.plain((start, end), storage)
            items.append(Item(Group(entries, end, is_vector=row.lastgroup == "vector", is_plain=is_plain)))
        self.count(first)
        return items

    def wrapped(self, at: int, limit: int, storage: NumberType | None) -> tuple[Entries, int] | None:
        """A run of literals, each wrapped as an earlier entry was, and where it ends."""
        values: list[Number] = []
        runs: list[Run] = []
        end = at
        while entry := _WRAPPED.match(self._code, at, limit):
            before, literal, after = entry.group("before", "literal", "after")
            if (before, after) not in self._wrappings:
                break
            if (value := _wrapped_value(self._evaluator, before, literal, after, storage)) is None:
                break
            values.append(value)
            runs.append(Run(entry.start("before"), entry.end("after")))
            end = entry.end()
            if self._code[end] != ",":
                break
            at = end + 1
        self.count(len(values))
        return (Entries(values, runs), end) if values else None

    def one(self, span: Span, storage: NumberType | None, *, in_row: bool = False) -> Entries:
        may_be_label = in_row and self._is_guess
        if may_be_label and _NO_NUMBER.fullmatch(self._code, *span):
            return self._label(span)
        entries = entries_at(self._evaluator, *span, storage)
        if entries.problem and may_be_label and _NAME_OR_STRING.fullmatch(self._code, *span):
            return self._label(span, entries.problem.reason)
        if not entries.problem and (entry := _WRAPPED.match(self._code, span[0])) and entry.end("after") == span[1]:
            self._wrappings.add((entry["before"], entry["after"]))
        if entries.problem and self._is_guess and (literal := self._inside_macro(span)):
            entries = entries_at(self._evaluator, *literal, storage)
        if entries.problem:
            entries = self.unreadable(entries.problem.span, entries.problem.reason)
        self.count(len(entries.values))
        return entries._replace(missing_comma=self._missing_comma(*span))

    def _label(self, span: Span, reason: str = "its rows have fields that are not numbers") -> Entries:
        """A field of a record that is no number, and says nothing against the others."""
        self.count(1)
        return Entries([0], [Run(*span)], Problem(span, reason))

    def unreadable(self, span: Span, reason: str) -> Entries:
        if not self._code[slice(*span)].isupper():  # a constant from another file is nothing odd
            self._odd_entries += 1
        if self._is_guess and self._odd_entries > _ODD_ENTRIES + self._entries * _ODD_SHARE:
            raise NotAList(reason)
        return Entries([0], [Run(*span)], Problem(span, reason))

    def _inside_macro(self, span: Span) -> Span | None:
        """An unknown macro around every entry hides the values, but the literals are a copy all the same."""
        wrapped = _IN_A_MACRO.fullmatch(self._code, *span)
        if wrapped and not self._entries:
            self._macro = wrapped[1]
            self._problems.append(Problem(wrapped.span(1), f"its entries are passed through `{wrapped[1]}`"))
        return wrapped.span(2) if wrapped and wrapped[1] == self._macro else None

    def _missing_comma(self, start: int, end: int) -> int | None:
        gap = _NO_COMMA.search(self._code, max(start, end - _NEARBY), end)
        if not gap:
            return None
        # `8 -1` among positive numbers is more likely a subtraction.
        among_negatives = gap[0].startswith("-") or self._code.rfind("-", max(0, start - _NEARBY), start) > 0
        return gap.end() if among_negatives or not gap["minus"] or "\n" in gap["space"] else None


def _plain_entries(evaluator: Evaluator, start: int, end: int, storage: NumberType | None) -> Iterator[Entries]:
    """A run of comma-separated literals."""
    text = evaluator.document.code[start:end]
    check_length(text.count(","))
    values = _bare_numbers(text)
    if values is None or _types_matter(text, values, evaluator.arithmetic, storage):
        yield from (entries_at(evaluator, *span, storage) for span in evaluator.document.items(start, end))
    else:
        yield Entries(values, [Run(end - len(text.lstrip()), start + len(text.rstrip()), len(values))])


def _bare_numbers(text: str) -> list[Number] | None:
    """None at any spelling that Python does not share, such as 010."""
    try:
        if "." in text:
            return [float(item.rstrip().rstrip("fF")) if "." in item else int(item, 0) for item in text.split(",")]
        if "i" in text or any(suffix in text for suffix in ("u8", "u16", "u32", "u64")):
            text = _SIZED_SUFFIX.sub("", text)
        items: Iterable[str] = text.split(",")
        if any(letter in text for letter in "uUlL"):
            items = map(str.rstrip, items, repeat("uUlL \t\r\n"))
        return [*map(int, items, repeat(0))]
    except ValueError:
        return None


def _types_matter(text: str, values: list[Number], arithmetic: Arithmetic, storage: NumberType | None) -> bool:
    """Whether a literal's own type may change what is stored."""
    if storage and storage.is_float and storage.bits > I32.bits and _SINGLE_SUFFIX.search(text):
        return True
    if arithmetic.typing is Typing.DOUBLE:
        return max(map(abs, values)) > _EXACT_IN_A_DOUBLE
    if storage and not storage.is_float and storage.bits <= I32.bits:
        return "." in text  # whatever their types, integers wrap to the same value
    may_overflow = arithmetic.hex_wraps or arithmetic.overflows_to_float
    if may_overflow and max(map(abs, values)) > arithmetic.hex_types[0].highest:
        return True
    return "-" in text and bool(_NEGATED_UNSIGNED.search(text))


def entries_at(evaluator: Evaluator, start: int, end: int, storage: NumberType | None) -> Entries:
    """One item of a list. What cannot be evaluated counts as one entry, with a problem."""
    try:
        typed = evaluator.all(start, end, storage)
        values = [entry_value(each, storage) for each in typed]
    except Unreadable as error:
        return Entries([0], [Run(start, end)], Problem((start, end), str(error)))
    is_cut = len(typed) == 1 and isinstance(typed[0].value, int) and typed[0].value != values[0]
    return Entries(values, [Run(start, end)] * len(values), literal_value=typed[0].value if is_cut else None)


@lru_cache(maxsize=_REMEMBERED_LITERALS)
def _wrapped_value(
    evaluator: Evaluator, before: str, literal: str, after: str, storage: NumberType | None
) -> Number | None:
    """The entry's value, if there is nothing more to say of it."""
    if not (typed := evaluator.wrapped(before, literal, after, storage)):
        return None
    try:
        value = entry_value(typed, storage)
    except Unreadable:
        return None
    return None if isinstance(typed.value, int) and typed.value != value else value


def entry_value(typed: Typed, storage: NumberType | None) -> Number:
    """The value that goes into the table. A float keeps its written digits unless the table's type is wider."""
    value, kind = typed
    if isinstance(value, float) and math.isnan(value):
        raise Unreadable("NaN equals nothing")
    if storage:
        storage.convert(value)  # fails if it cannot be stored at all
    if not kind or not kind.is_float:
        return value
    if isinstance(value, int):
        return whole(typed.stored)
    return typed.stored if storage and (storage.bits > kind.bits or not storage.is_float) else value
