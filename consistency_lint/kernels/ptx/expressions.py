"""The expressions that join strings in a host language, and the file's constants that they name."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from consistency_lint import limits
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.strings import String, strings_around
from consistency_lint.syntax.text import Span

_SPACE = r"(?>\s|\\\r?\n)*+"
_PREFIX = r"(?:[rRbBfFuLc8]{1,3}#*|[$@]{1,2}|String\.raw)?"
_LITERAL = re.compile(rf'{_PREFIX}(?=")')
_COMMA = re.compile(r"\s*,\s*(?=[^\s)])")
_NEXT_IN_C = re.compile(rf'{_SPACE}(?=[A-Z_][A-Z\d_]*+\b|"|#(?!if|el|endif|define|include|pragma|undef)\w)')
_BRACKETS = r'[(\[](?>[^()\[\]"]|[(\[][^()\[\]"]*+[)\]]){0,400}+[)\]]'
_OPERAND = re.compile(rf"(?:[$#]?\w++!?|{_BRACKETS})(?>(?:\.|::|->)\w++|{_BRACKETS})*+")
_CONVERTED = re.compile(
    r"(?i)[\w.:]*(?:str|itoa|valueof)\w*!?\((?P<argument>\w+)\)|(?P<receiver>\w+)(?:\.(?:to|as|c)_?\w+\(\)|!\(\))"
)
_CONCATENATING_MACROS = ("concat", "concatcp")

_LONGEST_DECLARATION = 200  # characters
_ASSIGNED = re.compile(
    r"\b(?P<name>[A-Za-z_]\w*+)(?:[ \t]*+:[^=;,(){}\n]{1,60}+|[ \t]*+\[\w*+\]|[ \t]++string)?\s*+[-+*|:]?=(?![=>])"
    r"|#[ \t]*+define[ \t]++(?P<macro>\w++)[ \t]"
    r"|macro_rules!\s*+(?P<rule>\w++)\s*+\{\s*+\(\)\s*+=>\s*+[{(]"
)
# A local in lower case may be a parameter of that name elsewhere in the file.
_CONSTANT_NAME = re.compile(r"_*k?[A-Z]\w*|\w*(?i:header|prelude|preamble)\w*")
_INTEGER = re.compile(r"(?P<digits>0[xX][\da-fA-F]{1,16}|[1-9]\d{0,18}|0)(?:[uU]|_?[ui](?:\d+|size))?")
_FLOAT_TYPE = re.compile(r"(?i)\b(?:float|double)[^;\n]*$")  # the 2 is then written as 2.0
_VALUE_START = re.compile(_SPACE)
_VALUE_END = re.compile(r"[ \t\r]*+(?:\n(?!\s*(?:[-+*/.?|&<~%]|#\s*(?:if|el)))|\Z)|\s*+[;}]|\s*+\)\s*;?\s*\}")


class Operand(NamedTuple):
    """Anything but a string that is joined to one."""

    name: str  # without a conversion such as `str(...)`
    span: Span


class Expressions:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._operator = re.compile(rf"{_SPACE}(?:{re.escape(document.language.joins)}|<<)(?!=){_SPACE}")
        self._constants: dict[str, String | int | None] = {}
        self._left_to_lend = limits.FILE_BYTES

    def after(self, first: String | Operand) -> Iterator[String | Operand]:
        """What the expression goes on to join."""
        code, at = self._document.code, first.span[1]
        joints = [self._operator]
        if self._document.language.preprocessor:
            joints.append(_NEXT_IN_C)
        elif self._document.rust and self._document.rust.macro_around(first.span[0]) in _CONCATENATING_MACROS:
            joints.append(_COMMA)
        while joint := next(filter(None, (pattern.match(code, at) for pattern in joints)), None):
            term = self.string_at(joint.end()) or self.operand_at(joint.end())
            if not term or term.span[0] < at:
                yield Operand("...", joint.span())
                return
            yield term
            at = term.span[1]

    def string_at(self, at: int) -> String | None:
        literal = _LITERAL.match(self._document.code, at)
        return next(strings_around(self._document, [literal.end()]), None) if literal else None

    def operand_at(self, at: int) -> Operand | None:
        if not (operand := _OPERAND.match(self._document.code, at)):
            return None
        converted = _CONVERTED.fullmatch(operand[0])
        name = converted["argument"] or converted["receiver"] if converted else operand[0]
        return Operand(name.lstrip("$#"), operand.span())

    def constant(self, name: str) -> String | int | None:
        """The value of a name that the file sets once, to a plain string or integer."""
        if name not in self._constants:
            at = self._definitions.get(name) if _CONSTANT_NAME.fullmatch(name) else None
            self._constants[name] = None if at is None else self._value_at(at)
        return self._constants[name]

    def borrow(self, name: str) -> String | None:
        """A constant string, to be copied. A file's modules may not borrow more than a file may hold."""
        string = self.constant(name)
        if not isinstance(string, String) or len(string.text.value) > self._left_to_lend:
            return None
        self._left_to_lend -= len(string.text.value)
        return string

    def name_of(self, string: String) -> str | None:
        """The name that is set to the string, and to no more than that."""
        code = self._document.code
        start, end = string.span
        assignments = [*_ASSIGNED.finditer(code, max(0, start - _LONGEST_DECLARATION), start)]
        if not assignments or not _VALUE_END.match(code, end):
            return None
        between = code[assignments[-1].end() : start]
        return _name_in(assignments[-1]) if re.fullmatch(_SPACE + _PREFIX, between) else None

    def defines(self, at: int, string: Span) -> bool:
        """Whether the name at `at` is the one that is set to the string."""
        return 0 < string[0] - at < _LONGEST_DECLARATION and self._document.code.count("\n", at, string[0]) <= 1

    def uses(self, name: str) -> Iterator[int]:
        """Where the code names it."""
        return (use.start() for use in re.finditer(rf"{name}\b(?<!\w{name})", self._document.code))

    @cached_property
    def _definitions(self) -> dict[str, int]:
        assignments = [(_name_in(each), each.end()) for each in _ASSIGNED.finditer(self._document.code)]
        times = Counter(name for name, _ in assignments)
        return {name: at for name, at in assignments if times[name] == 1}

    def _value_at(self, at: int) -> String | int | None:
        code = self._document.code
        space = _VALUE_START.match(code, at)
        at = space.end() if space else at
        if string := self.string_at(at):
            return string if string.span[0] >= at and _VALUE_END.match(code, string.span[1]) else None
        integer = _INTEGER.match(code, at)
        if (
            not integer
            or not _VALUE_END.match(code, integer.end())
            or _FLOAT_TYPE.search(code, max(0, at - _LONGEST_DECLARATION), at)
        ):
            return None
        return int(integer["digits"], 0)


def _name_in(assignment: re.Match[str]) -> str:
    return assignment["name"] or assignment["macro"] or assignment["rule"]
