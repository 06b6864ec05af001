"""Tables written as strings: `b"\\x63\\x7c"`, `"0123456789abcdef"`, and `"637c"` as hex."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from itertools import starmap
from typing import NamedTuple

from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import D, Language
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.strings import decode, prefix_of
from consistency_lint.syntax.text import Piece, Span, Text
from consistency_lint.tables.model import Notation, Problem, Run, check_length
from consistency_lint.tables.read.alphabets import is_alphabet
from consistency_lint.tables.read.tree import Entries

_LITERAL = lazy(r'" *+"')
_D_SUFFIX = lazy(r"[cwd]\b")
_HEX = lazy(r"(?>\s*+[\da-fA-F]{2})++\s*+")
_NUMBER = lazy(r"0[xX][\da-fA-F]{1,32}")
_CHARACTER = lazy(r"'(?:.|\\x\w\w|\\u[\w{}]+|\\\d+|\\.)'")
_BYTE_ESCAPE = lazy(r"\\[x0-7]")
_HEX_DIGITS = "0123456789abcdef"
_LEAST_HEX_DIGITS = 8
_LEAST_HEX_DIGITS_IN_BYTES = 128  # gguf-py keeps its grids so; a key or a digest, as text, is shorter


class Characters(NamedTuple):
    entries: Entries
    text: str
    notation: Notation
    end: int


@cache
def _joint(language: Language) -> re.Pattern[str]:
    """What stands between two literals of one string."""
    return re.compile(rf'[\s\\]*+(?:(?:{re.escape(language.joins)})[\s\\]*+)?[bBrRuULx@]{{0,2}}(?=")')


def is_character(document: Document, quote: int) -> bool:
    end = document.code.find('"', quote + 1) + 1
    is_joined = document.language.is_script and _joint(document.language).match(document.code, end)
    return bool(_CHARACTER.fullmatch(document.text.value, quote, end)) and not is_joined


def joined_with(document: Document, literal: Span) -> Span:
    """From the first to the last of the literals that make one string with this one."""
    spans = document.strings
    first = last = bisect_left(spans, literal)

    def are_joined(left: int) -> bool:
        gap = _joint(document.language).match(document.code, spans[left][1])
        return gap is not None and gap.end() == spans[left + 1][0]

    while first and are_joined(first - 1):
        first -= 1
    while last + 1 < len(spans) and are_joined(last):
        last += 1
    return spans[first][0], spans[last][1]


def read_string(document: Document, start: int, *, decodes_hex: bool, in_list: bool = False) -> Characters:
    """The string whose quote is at `start`, with any that are joined to it."""
    check_length((document.code.find('"', start + 1) - start) // 4)
    pieces: list[Piece] = []
    at, end = start, start + 1
    while literal := _LITERAL.match(document.code, at):
        pieces += decode(document, literal.span())
        end = literal.end()
        if not (following := _joint(document.language).match(document.code, end)):
            break
        at = following.end()
    text = Text(document.text, pieces)
    prefix = "U" if document.code.endswith("[]rune(", 0, start) else prefix_of(document, start)
    if document.language is D and (width := _D_SUFFIX.match(document.code, end)):
        prefix, end = "" if width[0] == "c" else "U", width.end()
    values: Sequence[int]
    if _NUMBER.fullmatch(text.value):  # how JSON holds 64-bit entries
        notation, values, spans = Notation.LIST, [int(text.value, 16)], [text.in_parent(0, len(text.value))]
    elif _HEX.fullmatch(text.value) and (decodes_hex or _is_hex_dump(text.value, prefix, in_list)):
        digits = [span for digit, span in zip(text.value, text.origins(), strict=True) if not digit.isspace()]
        spans = [(high[0], low[1]) for high, low in zip(digits[::2], digits[1::2], strict=True)]
        notation, values = Notation.HEX, [*bytes.fromhex("".join(text.value.split()))]
    else:
        notation, (values, spans) = Notation.CHARACTERS, _characters(document, text, prefix)
    entries = Entries(values, [*starmap(Run, spans)], _hole(document, start, end))
    return Characters(entries, text.value, notation, end)


def _hole(document: Document, start: int, end: int) -> Problem | None:
    language, value = document.language, document.text.value
    if not language.holes or value[start] in language.plain_quotes or "r" in prefix_of(document, start):
        return None
    hole = re.compile(rf"(?<!\\){language.holes}").search(value, start, end)
    return Problem(hole.span(), "a value is put into the string") if hole else None


def _is_hex_dump(content: str, prefix: str, in_list: bool) -> bool:
    """With nothing beside it to say so: an alphabet of hex digits is not one, and nor is a short bytes literal."""
    least = _LEAST_HEX_DIGITS_IN_BYTES if "b" in prefix.lower() else _LEAST_HEX_DIGITS
    if in_list and least <= len(content) < len(_HEX_DIGITS):
        return content.lower() not in _HEX_DIGITS  # one word among others, whose digits may all differ by chance
    return len(content) >= least and len(set(content)) < len(content) and not is_alphabet(content)


def _characters(document: Document, text: Text, prefix: str) -> tuple[list[int], list[Span]]:
    holds_bytes = document.language.byte_strings and prefix not in ("L", "u", "U", "@")
    if not holds_bytes or text.value.isascii():
        return [*map(ord, text.value)], text.origins()
    values: list[int] = []
    spans: list[Span] = []
    for character, span in zip(text.value, text.origins(), strict=True):
        is_byte = character.isascii() or _BYTE_ESCAPE.match(document.text.value, span[0])
        codes = [ord(character)] if is_byte else [*character.encode("utf-8", "replace")]
        values += codes
        spans += [span] * len(codes)
    return values, spans
