"""A text with its language: which parts are code, comments and strings. Nothing is lexed until asked for."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property

from consistency_lint.source.languages import PYTHON, RUBY, RUST, Language
from consistency_lint.source.lazy import lazy
from consistency_lint.source.preprocessor import CONSTANT_CONDITION, Conditional, conditionals
from consistency_lint.source.rust import RustSyntax, span
from consistency_lint.source.text import BOM, Span, Text

_QUOTES = "\"'`\\"
_SIGNS_OF_OWN_LANGUAGE = {
    ".m": r"#\s*(?:import|include|define)\b|@(?:implementation|interface|import)\b"
    r"|\bconst\b.{0,200}=\s*@?[{\[]|\bNS[A-Z]\w+ ?[*<]",
    ".d": r"[;{]",  # and not the dependencies that a compiler lists for make
    ".f": r"(?im)^[ \t\d]+(?:end|data|subroutine|function|program|integer|real|double)\b|^end\b",  # and not Forth
}
_BRACKET = lazy(r"[()\[\]{}]")
_SCOPE_NAME = lazy(
    r"\b(?:class|struct|namespace|enum|interface|object|module|def|func|fun|fn|function)\s+(?:\([^)]*\)\s*)?(\w+)"
    r"|\b(?!(?:if|for|while|switch|catch)\b)(\w+)\s*\("
)
_QUALIFIERS = lazy(r"\b(?>\w++::)++$")  # as in `T Class::name`


@cache
def _lexer(language: Language) -> re.Pattern[str]:
    return re.compile("|".join(filter(None, (*language.comments, language.fenced, *language.strings))))


def _outermost(spans: list[Span]) -> list[Span]:
    """In order, without those that start inside another."""
    outermost: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not outermost or start >= outermost[-1][1]:
            outermost.append((start, end))
    return outermost


class Document:
    def __init__(self, text: Text, language: Language) -> None:
        self.text = text
        self.language = language
        self._quotes = _QUOTES + language.fenced.lstrip("\\")[:1]
        self._closers: dict[int, int] = {}

    def __reduce__(self) -> tuple[object, tuple[Text, Language]]:
        """What was lexed is left behind: it is large, and seldom needed again."""
        return Document, (self.text, self.language)

    @property
    def is_foreign(self) -> bool:
        """Whether a file only shares its suffix with the language, as MATLAB's do with Objective-C."""
        path = self.text.file.path if self.text is self.text.file else ""
        sign = _SIGNS_OF_OWN_LANGUAGE.get(path[path.rfind(".") :].lower())
        return sign is not None and not re.search(sign, self.text.value)

    @cached_property
    def rust(self) -> RustSyntax | None:
        return RustSyntax(self.text.value) if self.language is RUST else None

    @cached_property
    def _islands(self) -> list[Span]:
        """Every comment, string and stretch of dead code, in order. A string starts at its quote, after any prefix."""
        value = self.text.value
        if not self.rust:
            first = self._start
            islands = [match.span() for match in _lexer(self.language).finditer(value, first)]
            islands = [(0, first), *islands] if first else islands
            has_dead_code = self.language.preprocessor and CONSTANT_CONDITION.search(value)
            return self._with_dead_code(islands) if has_dead_code else islands
        strings = [
            (end - len(value[start:end].lstrip("bcr#")), end) for start, end in map(span, self.rust.nodes("string"))
        ]
        return sorted([*strings, *map(span, self.rust.nodes("comment"))])

    @cached_property
    def _start(self) -> int:
        """Where the code starts. Only a whole file has anything before it."""
        may_have_one = self.language.preamble and self.text is self.text.file
        preamble = re.match(f"{BOM}?(?:{self.language.preamble})", self.text.value) if may_have_one else None
        return preamble.end() if preamble else 0

    def _with_dead_code(self, islands: list[Span]) -> list[Span]:
        dead = [arm for conditional in conditionals(self._blanked(islands)) for arm in conditional.dead]
        return _outermost(islands + dead)

    @cached_property
    def strings(self) -> list[Span]:
        value, quotes = self.text.value, self._quotes
        return [
            (start, end) for start, end in self._islands if value[start : start + 1] in quotes and start >= self._start
        ]

    @cached_property
    def code(self) -> str:
        """The text with comments blanked, and each string blanked between two `"`."""
        return self._blanked(self._islands)

    def _blanked(self, islands: list[Span]) -> str:
        value, quotes = self.text.value, self._quotes
        parts, at = [" " * self._start], self._start
        for start, end in islands:
            if start < at or end - start < 2:
                continue
            first = value[start]
            if first in quotes:
                blank = '"'.ljust(end - start - 1) + '"'
            elif first == "\n" and self.language.preprocessor:
                blank = "\n".ljust(end - start)  # dead code starts with the line end of its `#if`, which must stay
            else:
                blank = " " * (end - start)
            parts += value[at:start], blank
            at = end
        parts.append(value[at:])
        return "".join(parts).replace(BOM, " ")

    @cached_property
    def conditionals(self) -> dict[int, Conditional]:
        """Each `#if` block, by the offset of every one of its directives."""
        return {at: each for each in conditionals(self.code) for at in each.directives}

    def island_at(self, offset: int) -> Span | None:
        at = bisect_left(self._islands, (offset + 1, 0)) - 1
        return self._islands[at] if at >= 0 and offset < self._islands[at][1] else None

    def in_comment(self, offset: int) -> bool:
        island = self.island_at(offset)
        return island is not None and self.code[island[0]] != '"'

    def matches(self, start: str, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Those in the code of a pattern that starts with a word. `find` gets to them several times faster."""
        at = 0
        while (at := self.code.find(start, at)) >= 0:
            match = pattern.match(self.code, at)
            at = match.end() if match else at + 1
            if match:
                yield match

    def items(self, start: int, end: int) -> Iterator[Span]:
        """The comma-separated parts of a span that holds no brackets, without the space around them."""
        for item in self.code[start:end].split(","):
            yield start + len(item) - len(item.lstrip()), start + len(item.rstrip())
            start += len(item) + 1

    def closer(self, opener: int) -> int:
        """The offset just past the bracket that closes the one at `opener`, or -1."""
        if opener not in self._closers:
            stack = []
            for bracket in _BRACKET.finditer(self.code, opener):
                if bracket[0] in "([{":
                    stack.append(bracket.start())
                elif stack:
                    self._closers[stack.pop()] = bracket.end()
                if not stack:
                    break
            self._closers.update(dict.fromkeys(stack, -1))
        return self._closers.get(opener, -1)

    @cached_property
    def _tests(self) -> list[Span]:
        if self.rust:
            return _outermost(self.rust.tests)
        blocks = re.finditer(self.language.test_blocks, self.code) if self.language.test_blocks else ()
        return _outermost([(block.start(), self.closer(block.end() - 1)) for block in blocks])

    def in_test(self, offset: int) -> bool:
        at = bisect_left(self._tests, (offset + 1, 0)) - 1
        return at >= 0 and offset < self._tests[at][1]

    def scopes(self, offset: int) -> list[str]:
        """The functions, classes and modules around an offset, outermost first."""
        if self.rust:
            return self.rust.scopes(offset)
        heads = self._indented_heads(offset) if self.language in (PYTHON, RUBY) else self._braced_heads(offset)
        qualifiers = _QUALIFIERS.search(self.code, max(0, offset - 200), offset)
        named = [name[1] or name[2] for head in heads if (name := _SCOPE_NAME.search(head))]
        return [*named, *(qualifiers[0].split("::")[:-1] if qualifiers else ())]

    def _braced_heads(self, offset: int) -> list[str]:
        heads, start = [], 0
        for mark in re.finditer(r"[{};]", self.code[:offset]):
            if mark[0] == "{":
                heads.append(self.code[max(start, mark.start() - 400) : mark.start()])
            elif mark[0] == "}":
                del heads[-1:]
            start = mark.end()
        return heads

    def _indented_heads(self, offset: int) -> list[str]:
        *above, last = self.code[: offset + 1].split("\n")
        heads, indent = [], len(last) - len(last.lstrip())
        for line in reversed(above):
            if (word := line.lstrip()) and word[0] != ")" and len(line) - len(word) < indent:
                indent = len(line) - len(word)
                heads.append(word)
        return [head for head in reversed(heads) if head.startswith(("def ", "class ", "async ", "module "))]
