"""Tells a piece of a module, which the program joins to others as it runs, from a module that is broken."""

import re
from collections.abc import Sequence
from functools import cached_property

from consistency_lint.kernels.ptx.expressions import Expressions, Operand
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.statements import in_test
from consistency_lint.syntax.strings import String, strings_around

_NEARBY = 400  # characters
_PIECE_WORDS = frozenset(
    (
        *("head", "header", "prefix", "preamble", "prelude", "prolog", "prologue"),
        *("start", "begin", "open", "opening", "top", "part", "piece", "fragment", "chunk"),
    )
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

# Around a string that has no name.
_RETURNED = re.compile(r"(?:\breturn|=>|[{};])\s*+(?:String::from\(\s*+)?[\w#@]{0,4}$")
_LOADED = re.compile(r"(?i)(?:load\w*|create_module\w*|from_src)\([^();]*$")
_NO_MORE = re.compile(r"(?:\.(?:to_string|to_owned|into|encode)\(\))?\s*+(?:[,;)}]|\Z)|[ \t\r]*+\n")

# Around a use of a string's name.
_OPERATOR_BEFORE = re.compile(r"(?:\+=?|<<|~|\.\.|\.=|\s\.)[\s&$]*$")
_OPERATOR_AFTER = re.compile(r'\s*+(?:\+|<<|~|\.[.=\s]|"|[A-Z_]++\b|\.(?i:append|push|concat|insert|extend))')
_JOINING_CALL = re.compile(r"(?i)(?:cat|append|push|\badd|join|write|print|format|extend|builder)\w*!?\s*\($")

# Between the statements that build one string.
_RECEIVER = re.compile(r"(\w+)\s*(?:\+=|<<|\.\w+\()|!\(\s*(?:&mut )?(\w+),")
_CALL = re.compile(r"(?i)\b(?:write|append|push|add)\w*(?=!?\()")
_GLUED_HEADER = re.compile(r"\.version [\d.]+\.target")


class Pieces:
    """When in doubt it says piece, which is counted and never judged."""

    def __init__(self, document: Document, expressions: Expressions) -> None:
        self._document, self._expressions = document, expressions
        self._joined: dict[str, bool] = {}

    def is_piece(self, module: Module, terms: Sequence[String | Operand]) -> bool:
        """`terms` are all that the module's expression joins."""
        if any(self._is_doubtful(term) for term in terms if isinstance(term, String)):
            return True
        code = module.document.code
        if module.seems_whole and (module.holes or ".target" in code):
            return False
        if module.holes or not module.has_header or "{" not in code:
            return True
        string, *others = terms
        return bool(others) or not isinstance(string, String) or not self._stands_alone(string, module)

    def _is_doubtful(self, string: String) -> bool:
        """Whether statements that seem to build one text may build several, or part it in ways that cannot be seen."""
        between = " ".join(self._document.code[slice(*string.span)].split('"')[::2])
        receivers = {left or right for left, right in _RECEIVER.findall(between)}
        line_ends = {bool(re.search(r"(?i)ln|line", call)) for call in _CALL.findall(between)}
        is_glued = bool(receivers or line_ends) and _GLUED_HEADER.search(string.text.value)
        return len(receivers) > 1 or len(line_ends) > 1 or bool(is_glued)

    def _stands_alone(self, string: String, module: Module) -> bool:
        """Whether nothing in the file suggests that the program adds to the string."""
        if self._has_a_closing_string:
            return False
        if name := self._expressions.name_of(string):
            return not _names_a_piece(name) and not self._is_joined(name)
        code, (start, end) = self._document.code, string.span
        if not _NO_MORE.match(code, end):
            return False
        if _LOADED.search(code, max(0, start - _NEARBY), start):
            return True
        is_returned = _RETURNED.search(code, max(0, start - _NEARBY), start)
        return (
            bool(is_returned)
            and module.ends_by_returning
            and not any(map(_names_a_piece, self._document.scopes(start)))
        )

    @cached_property
    def _has_a_closing_string(self) -> bool:
        """One with a `}` to spare, which could end another."""
        document, value = self._document, self._document.text.value
        starts = [
            start for start, end in document.strings if value.count("}", start, end) > value.count("{", start, end)
        ]
        texts = (each.text.value for each in strings_around(document, starts) if not in_test(document, each.span[0]))
        return any(text.count("}") > text.count("{") and ".version" not in text for text in texts)

    def _is_joined(self, name: str) -> bool:
        if name not in self._joined:
            uses = re.finditer(rf"{name}\b(?<!\w{name})", self._document.text.value)
            self._joined[name] = any(self._joins(*use.span()) for use in uses)
        return self._joined[name]

    def _joins(self, start: int, end: int) -> bool:
        """Whether this use of a name joins its string to another."""
        document = self._document
        if document.island_at(start):
            is_a_hole = document.text.value.endswith(("{", "$", "\\("), 0, start)
            return is_a_hole and not document.in_comment(start)
        before = document.code[max(0, start - _NEARBY) : start].rstrip()
        return not before.endswith("define") and (
            _is_an_operand(before) or bool(_OPERATOR_AFTER.match(document.code, end))
        )


def _is_an_operand(before: str) -> bool:
    """Of an operator or a call that joins strings, or an item of a list, going by the code before it."""
    if _OPERATOR_BEFORE.search(before):
        return True
    depth = 0
    for at in reversed(range(len(before))):
        depth += (before[at] in ")]}") - (before[at] in "([{")
        if depth < 0:
            return before[at] == "[" or bool(_JOINING_CALL.search(before, 0, at + 1))
    return False


def _names_a_piece(name: str) -> bool:
    """`kernelHead` does, and `MULTI_HEAD_ATTENTION` does not."""
    words = [word for word in map(str.lower, _WORD.findall(name)) if word != "ptx"]
    return not _PIECE_WORDS.isdisjoint(words[:1] + words[-1:])
