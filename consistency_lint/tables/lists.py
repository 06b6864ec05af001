"""Flattens a bracketed list of constants, whatever wraps it, its rows and its entries."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from consistency_lint import limits
from consistency_lint.errors import Unreadable
from consistency_lint.source.document import Document
from consistency_lint.source.expressions import evaluate
from consistency_lint.source.numbers import Number, NumberType
from consistency_lint.source.text import Span
from consistency_lint.tables.bytestrings import read_bytes
from consistency_lint.tables.table import Problem, Run, check_length

NUMBER = rf"[-+]?\.?[0-9][\w.]{{0,{limits.LITERAL_CHARS}}}+(?:(?<=[eE])[-+]\d++\w*+)?"
_PLAIN = rf"\s*+{NUMBER}\s*+(?=[,)\]}}#]|\Z)"
_PLAIN_RUN = re.compile(rf"{_PLAIN}(?>,{_PLAIN})*+", re.ASCII)
_NUMBERS = rf"({_PLAIN}(?>,{_PLAIN})++)"
_PLAIN_ROW = re.compile(
    rf"\s*+(?:[ui]?vec[234]\({_NUMBERS}\)|\{{{_NUMBERS}\}}|\[{_NUMBERS}\])\s*+(?=[,)\]}}])", re.ASCII
)
_INTEGER_SUFFIX = re.compile(r"[uUlL]++\b|_?[ui](?:8|16|32|64)\b")
_SPACE = re.compile(r"[\s\\]*+")
# What may stand between `=` and the data: `&`, `vec!`, `new int[]`, `[_]u8`, `array<u32, 4>`, `(int[])`.
HEAD = re.compile(
    r"(?>[\s&*!.\\]|::|[A-Za-z_@][\w#]*+|<(?>[^<>;=]|<[^<>;=]*+>){1,80}+>"
    r"|\[[^\[\],;]{0,40}+\](?=[\w\[(]|\s*\{)|\([\w\s.*\[\]]{1,60}+\)(?=\s*\{|[(&])){0,40}+(?=[\[{(\"])"
)
_FIELD = re.compile(r'\.\w+\s*=(?!=)\s*|(?:[A-Za-z_]\w*|" *")\s*:(?!:)\s*')
_CONSTRUCTOR = re.compile(
    r"(?i)^[\s&*.\\]*$|array|tensor|vec|list|tuple|byte|hex|buffer|memory|span|make_|_set|freeze|constant"
    r"|\b(?:of|from|new|u?int\d*|float\d*|half\d*|u?char\d*|u?short\d*|u?long\d*|data|mat\d)\b"
)
_HARMLESS = re.compile(
    r"(?>\s*+\.(?:\*|(?:to_vec|into\w*|as_\w+|to_owned|astype|reshape|to|cuda|copy|tolist|toByteArray)\([^()]*+\))"
    r"|\s++as\s++[\w&]++(?:\[[^\]]*\])?|u8\b)*+"
)
_REPEAT = re.compile(r"[ \t]*+\*\*?[ \t]*+(\w++)")
_CONCATENATION = re.compile(r"\s*+\+\+?")
_CONTINUES = re.compile(r"[ \t]*+[-+*/%|&^\[<>?]|\s*+\.\w+\(")
_DATA_STRING = re.compile(r"""["'](?:0[xX]|[\da-fA-F ]{8}|[^"'\\\n]{0,16}\\[x\d])""")
_DIRECTIVE = re.compile(r"\s*+(#[^\n]*+)")
_WRAPPED = re.compile(rf"(\w+)\(\s*({NUMBER})\s*\)")
_DELIMITER = re.compile(r"[,;()\[\]{}]")
# `-1 -1` and `1 2`, but not `8 - 1` or `8-1`.
_NO_COMMA = re.compile(r"(?<![\w.])-?\d[\w.]*+\)?(?=(\s++)(-?)\d[\w.]*+\s*$)")


class NotAList(Unreadable):
    """The brackets hold statements, or never close."""


def _bare_numbers(text: str) -> list[Number]:
    """Raises ValueError at any spelling that Python does not share, such as 010."""
    if "." in text:
        return [float(item.rstrip().rstrip("fF")) if "." in item else int(item, 0) for item in text.split(",")]
    suffixed = any(letter in text for letter in "uUlLi")
    return [int(item, 0) for item in (_INTEGER_SUFFIX.sub("", text) if suffixed else text).split(",")]


class ListReader:
    """Collects the entries of one table."""

    def __init__(
        self, document: Document, kind: NumberType | None, dimensions: Sequence[int | None], *, wary: bool = False
    ) -> None:
        """A `wary` reader is guessing that this is a table, and gives up as soon as it does not look like one."""
        self.document, self.code = document, document.code
        self.kind, self.dimensions = kind, dimensions
        self.values: list[Number] = []
        self.runs: list[Run] = []
        self.rows: list[int] = []
        self.problems: list[Problem] = []
        self.missing_commas: list[tuple[int, int]] = []
        self.notation = "list"
        self.has_macros = False  # then the number of entries written says nothing about the number stored
        self._nesting = self._oddities = 0
        self._wary = wary
        self._wrapper = ""
        self.is_conditional = False

    def sequence(self, head: re.Match[str], depth: int) -> int:
        """Read `[..]`, `f([..])`, `[..] * 4 + [..]` or a string. Returns where it ends."""
        self._nesting += 1
        if self._nesting > limits.NESTING:
            raise Unreadable(f"nesting passes the limit of {limits.NESTING} levels")
        while True:
            first, opener = len(self.values), head.end()
            inner = self._only_list(opener) if self.code[opener] == "(" else None
            if self.code[opener] == "(" and not _CONSTRUCTOR.search(head[0]):
                self.has_macros = True
                if not depth:
                    self.problems.append(Problem(head.span(), f"it is passed through `{head[0].strip()}()`"))
            if self.code[opener] == '"':
                end = self._string(opener)
            elif inner:
                self.sequence(inner, depth)
                end = self.document.closer(opener)
            else:
                end = self.items(opener + 1, len(self.code), depth) + 1
                if end > len(self.code):
                    raise NotAList("its brackets never close")
            end = self._skip(_HARMLESS, end)
            if (repeat := _REPEAT.match(self.code, end)) and (self.code[opener] != "(" or not head[0].strip()):
                self._repeat(first, repeat.span(1))
                end = repeat.end()
            plus = _CONCATENATION.match(self.code, end)
            if not plus or not (following := self.list_at(plus.end())):
                break
            head = following
        if more := _CONTINUES.match(self.code, end):
            self.problems.append(Problem((more.end() - 1, more.end()), "the list is only part of an expression"))
        self._nesting -= 1
        return end

    def list_at(self, start: int, depth: int = 0) -> re.Match[str] | None:
        """The text before the bracket or quote, if a list and not a scalar starts here."""
        head = HEAD.match(self.code, start)
        if not head or depth > limits.NESTING:
            return None
        opener, before = head.end(), head[0].strip()
        if self.code[opener] == '"':
            return None if self._is_character(opener) else head
        if self.code[opener] == "[":
            return None if re.search(r"\w$", head[0]) and before != "return" else head
        if self.code[opener] == "{":
            return head
        if before == "@as" or (end := self.document.closer(opener)) < 0:
            return None
        return head if self.code.find(",", opener, end) >= 0 or self.list_at(opener + 1, depth + 1) else None

    def items(self, at: int, limit: int, depth: int) -> int:
        """Read comma-separated items up to a closing bracket or `limit`. Returns where that is."""
        first = len(self.values)
        while True:
            if run := _PLAIN_RUN.match(self.code, at, limit):
                self._plain(*run.span())
                at = run.end()
            elif (row := _PLAIN_ROW.match(self.code, at, limit)) and len(self.dimensions) <= depth + 1:
                self.rows += [] if depth else [len(self.values)]
                self._plain(*row.span(row.lastindex or 0))
                at = row.end()
            elif directive := _DIRECTIVE.match(self.code, at, limit):
                self.problems.append(Problem(directive.span(1), "its entries depend on the preprocessor"))
                self.is_conditional, at = True, directive.end()
                continue
            elif (at := self._skip(_SPACE, at)) < limit and self.code[at] not in ")]}":
                at = self._item(at, limit, depth)
            if at >= limit or self.code[at] in ")]}":
                return min(at, limit)
            if self.code[at] == ";":
                end = self._item_end(at + 1, limit)
                if self.code[end : end + 1] != "]":
                    raise NotAList("it is not a list of constants")
                self._repeat(first, (at + 1, end))
                return end
            at += self.code[at] == ","

    def scalar(self, start: int, end: int) -> None:
        try:
            value = evaluate(self.document, start, end, self.kind)
            value = self.kind.convert(value) if self.kind else value
            if isinstance(value, float) and math.isnan(value):
                raise Unreadable("NaN equals nothing")
        except Unreadable as error:
            if self._wary and (inner := self._unwrapped(start, end)):
                self.scalar(*inner)
                return
            self.problems.append(Problem((start, end), str(error), len(self.values)))
            value = 0
            self._oddities += not self.code[start:end].isupper()  # a macro from another file is no oddity
            if self._wary and self._oddities > 2 + len(self.values) // 8:
                raise NotAList("too little of it is constant") from None
        self._add([value], Run(start, end))

    def _unwrapped(self, start: int, end: int) -> Span | None:
        """An unknown macro around every entry hides the values, but the literals are a copy all the same."""
        wrapped = _WRAPPED.fullmatch(self.code, start, end)
        if wrapped and not self.values:
            self._wrapper = wrapped[1]
            self.problems.append(Problem(wrapped.span(1), f"its entries are passed through `{wrapped[1]}()`"))
        return wrapped.span(2) if wrapped and wrapped[1] == self._wrapper else None

    def _item(self, start: int, limit: int, depth: int) -> int:
        start = self._skip(_FIELD, start)
        head = self.list_at(start)
        end = self._item_end(head.end() if head else start, limit)
        if head and self._is_row(head):
            if rest := self.code[(stop := self._row(head, depth)) : end].strip():
                self.problems.append(Problem((stop, end), f"`{rest[:40]}` follows a row", max(0, len(self.values) - 1)))
            return end
        stop = start + len(self.code[start:end].rstrip())
        if gap := _NO_COMMA.search(self.code, max(start, stop - 200), stop):
            negative = gap[0].startswith("-") or self.code.rfind("-", max(0, start - 200), start) > 0
            if negative or not gap[2] or "\n" in gap[1]:
                self.missing_commas.append((len(self.values), gap.end()))
        self.scalar(start, stop)
        return end

    def _is_row(self, head: re.Match[str]) -> bool:
        """A call to a lower-case function computes something; a constructor or macro lists its arguments."""
        name, opener = head[0].strip(), head.end()
        if self.code[opener] == '"':
            return name == "b" or bool(_DATA_STRING.match(self.document.text.value, opener))
        return self.code[opener] != "(" or name[:1].isupper() or bool(_CONSTRUCTOR.search(name))

    def _row(self, head: re.Match[str], depth: int) -> int:
        first = len(self.values)
        if not depth:
            self.rows.append(first)
        end = self.sequence(head, depth + 1)
        inner = self.dimensions[depth + 1 :]
        if inner and all(inner) and self.document.language.zero_fills and self.code[head.end()] == "{":
            missing = math.prod(size or 1 for size in inner) - (len(self.values) - first)
            if missing > 0:
                self._check_length(missing)
                self._add([0] * missing, Run(end - 1, end - 1, missing))
        return end

    def _only_list(self, opener: int) -> re.Match[str] | None:
        """The one list among a call's arguments, as in `array("B", [..])` or `tensor([..], dtype=..)`."""
        if _PLAIN_RUN.match(self.code, opener + 1):
            return None
        starts = list(islice(self._arguments(opener), 6))
        heads = [head for start in starts if (head := self.list_at(start))]
        lists = [head for head in heads if self.code[head.end()] in "[{"] or heads
        if len(lists) == 2 and self.document.text.value.startswith("hex", lists[1].end() + 1):
            return lists[0]  # Buffer.from("..", "hex")
        return lists[0] if len(lists) == 1 and len(starts) < 6 else None

    def _arguments(self, opener: int) -> Iterator[int]:
        yield opener + 1
        while self.code.startswith(",", opener := self._item_end(opener + 1, len(self.code))):
            yield opener + 1

    def _is_character(self, quote: int) -> bool:
        literal = self.document.text.value[quote : self.code.find('"', quote + 1) + 1]
        return bool(re.fullmatch(r"'(?:.|\\x\w\w|\\u[\w{}]+|\\\d+|\\.)'", literal))

    def _string(self, quote: int) -> int:
        self._check_length((self.code.find('"', quote + 1) - quote) // 4)
        data = read_bytes(self.document, quote)
        for value, span in zip(data.values, data.spans, strict=True):
            self._add([value], Run(*span))
        self.notation = data.notation
        return data.end

    def _plain(self, start: int, end: int) -> None:
        """Most entries are bare numbers, which are converted a whole run at a time."""
        text = self.code[start:end]
        try:
            values = _bare_numbers(text)
        except ValueError:
            self._check_length(text.count(","))
            for span in self.document.items(start, end):
                self.scalar(*span)
            return
        kind = self.kind
        if kind and (kind.is_float or "." in text or min(values) < kind.bounds[0] or max(values) > kind.bounds[1]):
            values = [*map(float if kind.is_float else kind.convert, values)]
        start += len(text) - len(text.lstrip())
        self._add(values, Run(start, end - len(text) + len(text.rstrip()), len(values)))

    def _repeat(self, first: int, count: Span) -> None:
        times = evaluate(self.document, *count)
        if not isinstance(times, int) or times < 0:
            raise Unreadable("a repeat count is not a whole number")
        values = self.values[first:]
        self._check_length(len(values) * times)
        runs: list[Run] = []
        while len(self.values) > first:
            runs.append(self.runs.pop())
            del self.values[-runs[-1].entries :]
        self.values += values * times if values else []
        self.runs += runs[::-1] * times if values else []

    def _add(self, values: list[Number], run: Run) -> None:
        self._check_length(len(values))
        self.values += values
        self.runs.append(run)

    def _check_length(self, more: int) -> None:
        check_length(len(self.values) + more)

    def _item_end(self, at: int, limit: int) -> int:
        while delimiter := _DELIMITER.search(self.code, at, limit):
            if delimiter[0] not in "([{":
                return delimiter.start()
            if (at := self.document.closer(delimiter.start())) < 0:
                break
        return limit

    def _skip(self, pattern: re.Pattern[str], at: int) -> int:
        match = pattern.match(self.code, at)
        return match.end() if match else at
