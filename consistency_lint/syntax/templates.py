"""Strings with holes: `format!`, f-strings, `str.format`, `printf` and `.replace` placeholders."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from consistency_lint.errors import CannotRun
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.strings import String
from consistency_lint.syntax.text import Text

Values = Mapping[str, int | float | str]

_FORMAT = r"\{\{|\}\}|\{(?P<name>[^{}:\n]*+)(?::(?P<spec>[^{}\n]*+))?\}"
_PRINTF = r"%%|%(?:\((?P<name>\w+)\))?(?P<spec>[-#0]*\d*(?:\.\d+)?(?:ll|l|z)?[diuxXsfg])"
_PLACEHOLDER = r"\$?\{(?P<name>[A-Za-z_]\w*+)\}(?P<spec>)"
# A template that is filled far from its literal shows itself by its escapes.
_DOUBLED_BRACE = lazy(r"\)\s*\{\{")
_DOUBLED_PERCENT = lazy(r"%%[a-z]")
_REPLACE = lazy(r"""\.replace(?:All|n)?\(\s*["']([^"'\n]{3,60})["']""")
_ARGUMENT = lazy(r"\s*,\s*([^,()]*(?:\([^()]*\)[^,()]*)*)")


class Filled(NamedTuple):
    text: Text
    holes: tuple[str, ...]  # the names that had no value; their spelling stays in the text


def fill(document: Document, string: String, values: Values) -> Filled:
    """The text that the program would produce, given values for some of the holes."""
    value = string.text.value
    if string.formats or _DOUBLED_BRACE.search(value):
        syntax = _FORMAT
    else:
        syntax = _PRINTF if _DOUBLED_PERCENT.search(value) else _PLACEHOLDER
    markers = [marker for marker in _markers(document) if marker in value]
    pattern = re.compile("|".join([*map(re.escape, markers), syntax]))
    arguments = _arguments(document, string.span[1])
    holes: list[str] = []
    unnamed = 0

    def replace(hole: re.Match[str]) -> str:
        nonlocal unnamed
        if hole[0] in ("{{", "}}", "%%"):
            return hole[0][0]
        name = re.sub(r"^[\W_]+|[\W_]+$", "", hole[0]) if hole[0] in markers else (hole["name"] or "").strip()
        if syntax is _PLACEHOLDER and re.search(rf"\.reg\b[^;]*\b{re.escape(name)}\b", value):
            return hole[0]  # a one-element vector operand
        if not name:
            name, unnamed = str(unnamed), unnamed + 1
        if name.isdecimal() and name not in values and int(name) < len(arguments):
            name = arguments[int(name)] if arguments[int(name)].isidentifier() else name
        if name not in values:
            if "//" not in value[max(0, hole.start() - 400) : hole.start()].rpartition("\n")[2]:
                holes.append(name)  # in a comment, it changes nothing
            return hole[0]
        return _format(name, values[name], hole["spec"] or "")

    text = Text(string.text, string.text.rewrite(pattern, replace))
    return Filled(text, tuple(dict.fromkeys(holes)))


@lru_cache(maxsize=4)
def _markers(document: Document) -> list[str]:
    """What the file passes to `.replace`, where that looks like a placeholder."""
    replaced = set(_REPLACE.findall(document.text.value))
    return sorted(text for text in replaced if re.fullmatch(r"[{<$@_%]+\w+[}>$@_%]*|[A-Z][A-Z\d_]+", text))


def _arguments(document: Document, at: int) -> list[str]:
    arguments = []
    while argument := _ARGUMENT.match(document.code, at):
        arguments.append(argument[1].strip())
        at = argument.end()
    return arguments


def _format(name: str, value: int | float | str, spec: str) -> str:
    if isinstance(value, str):
        return value
    try:
        if re.search(r"\d{4}", spec):
            raise ValueError
        return format(value, re.sub(r"(?:ll|l|z)(?=.$)|[iu?s]$", "", spec))
    except (ValueError, OverflowError):
        raise CannotRun(f"cannot write {name} = {value} with the format `{spec}`") from None
