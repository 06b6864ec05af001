"""Where Metal differs from C++, and what a preprocessor has left in it."""

from collections.abc import Iterator

from consistency_lint.syntax.document import Document
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.text import Span

_FLOAT = r"(?:\d++\.\d*+|\.\d++|\d++(?=[eE]))(?:[eE][-+]?\d++)?|0[xX][\da-fA-F.]++[pP][-+]?\d++"
_NOT_CPP = lazy(
    r"\[\[|\b(?:device|constant|thread|threadgroup|kernel|is_function_constant_defined)\b"
    r"|\bstatic_cast(?=\s*+<\s*+\w++\s*+>)"
    rf"|(?<![\w.])(?:(?:{_FLOAT})(?:bf|BF)|(?:{_FLOAT}|\d++)[hH])\b"
)
_SWIZZLE = lazy(r"(?:\.|->)\s*+([xyzw]{2,4}|[rgba]{1,4})\b")
_LEFT_DIRECTIVE = lazy(r'(?m)^[ \t]*+#(?:line (?P<line>\d++) (?P<file>".*")|(?!pragma pack\b)).*+')
_TESTED_CONSTANT = lazy(r"is_function_constant_defined\s*+\(\s*+(\w++)")
_DECLARED_NAME = lazy(
    r"#\s*+define\s++(\w++)|[*&,]\s*+(\w++)\s*+=(?!=)"
    r"|\b(?:device|constant|thread|threadgroup)\b[\w\s]{1,80}+[*&]\s*+(\w++)"
    r"|(?:\b(?!return\b|else\b|case\b)\w++|>(?<!\s>)(?<!>>))\s++(\w++)(?=\s*+[=;,(){\[])"
)


def unlike_cpp(document: Document, start: int, end: int) -> Iterator[Span]:
    """Each keyword of Metal's own, each literal of a half or a bfloat, each cast to a name, and each `[[`."""
    return (each.span() for each in _NOT_CPP.finditer(document.code, start, end))


def swizzles_in(text: str) -> set[str]:
    """The members that may be swizzles, other than a single `x`, `y`, `z` or `w`."""
    return set(_SWIZZLE.findall(text))


def left_directives(text: str) -> Iterator[tuple[Span, int, str]]:
    """Those of a preprocessor's output that declare nothing. A `#line` has its number, and its file in quotes."""
    return ((each.span(), int(each["line"] or 0), each["file"] or "") for each in _LEFT_DIRECTIVE.finditer(text))


def tested_constants(document: Document) -> set[str]:
    """The function constants of which the code asks whether they are defined."""
    return set(_TESTED_CONSTANT.findall(document.code))


def seemingly_declared(document: Document) -> set[str]:
    """The macros, and the names at any depth that follow a type."""
    return {each[each.lastindex or 0] for each in _DECLARED_NAME.finditer(document.code)}
