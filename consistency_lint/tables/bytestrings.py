"""Tables written as strings: `b"\\x63\\x7c"` and `"637c"`."""

import re
from typing import NamedTuple

from consistency_lint.source.document import Document
from consistency_lint.source.strings import decode
from consistency_lint.source.text import Piece, Span, Text

_LITERAL = re.compile(r'" *+"')
_NEXT = re.compile(r'[\s\\]*+(?:\+\+?[\s\\]*+)?[bBrRu]{0,2}(?=")')
_HEX = re.compile(r"(?>\s*+[\da-fA-F]{2}){4,}+\s*+")
_NUMBER = re.compile(r"0[xX][\da-fA-F]{1,32}")


class Bytes(NamedTuple):
    values: list[int]
    spans: list[Span]
    notation: str
    end: int


def read_bytes(document: Document, start: int) -> Bytes:
    """The string whose quote is at `start`, with any that are joined to it."""
    pieces: list[Piece] = []
    at, end = start, start + 1
    while literal := _LITERAL.match(document.code, at):
        pieces += decode(document, literal.span())
        end = literal.end()
        if not (following := _NEXT.match(document.code, end)):
            break
        at = following.end()
    text = Text(document.text, pieces)
    if _NUMBER.fullmatch(text.value):  # how JSON holds 64-bit entries
        return Bytes([int(text.value, 16)], [text.in_parent(0, len(text.value))], "list", end)
    if _HEX.fullmatch(text.value):
        pairs = list(re.finditer(r"\S\S", text.value))
        return Bytes([int(p[0], 16) for p in pairs], [text.in_parent(*p.span()) for p in pairs], "hex", end)
    spans = [text.in_parent(at, at + 1) for at in range(len(text.value))]
    return Bytes([*map(ord, text.value)], spans, "escapes", end)
