"""Reads the table that a declaration, or a bare list, holds."""

import math
import re

from consistency_lint.errors import Unreadable
from consistency_lint.source.declarations import Declaration
from consistency_lint.source.document import Document
from consistency_lint.source.expressions import declared_type, evaluate, scalar_span
from consistency_lint.source.languages import PYTHON
from consistency_lint.source.numbers import type_in
from consistency_lint.tables.lists import HEAD, NUMBER, ListReader
from consistency_lint.tables.table import Table, check_length

BARE_LIST = re.compile(rf"(?<![\w.]){NUMBER}(?>[\s\\]*+,[\s\\]*+{NUMBER})++")
_MACRO_END = re.compile(r"\b\w*END\w*|;")
_BRACKETED = re.compile(r"\[([^\[\];]*)\]")
_COUNTED = re.compile(r";([^\[\];]*)\]|,([\w\s*+]*)>")


def unnamed(at: int) -> Declaration:
    return Declaration("", at, at, "", "")


def read(document: Document, declaration: Declaration, *, wary: bool = False) -> Table:
    start = scalar_span(document, declaration.value)[0]
    head = HEAD.match(document.code, start)
    kind = declared_type(document, declaration) or (type_in(head[0], document.language) if head else None)
    dimensions = _dimensions(document, declaration, head.end() if head else start)
    reader = ListReader(document, kind, dimensions, wary=wary)
    if listed := reader.list_at(start):
        end = reader.sequence(listed, 0)
    elif declaration.size and (closing := _MACRO_END.search(document.code, start)):
        end = reader.items(start, closing.start(), 0)
    elif _lists_bare(document, declaration) and (bare := BARE_LIST.match(document.code, start)):
        end = reader.items(start, bare.end(), 0)
    else:
        start, end = scalar_span(document, start)
        reader.scalar(start, end)
        reader.notation, dimensions = "scalar", []
    rows = reader.rows if len(reader.rows) > 1 else []
    size = None if reader.has_macros or reader.is_conditional else _size(dimensions, rows, len(reader.values))
    return Table(
        document,
        declaration.name,
        (declaration.at, end),
        tuple(reader.values),
        tuple(reader.runs),
        kind,
        size,
        tuple(rows),
        reader.notation,
        bool(re.search(r"const|final|readonly", declaration.before)) and "mut" not in declaration.before,
        reader.is_conditional,
        tuple(reader.problems),
        # With as many entries as declared, `8 -1` is the subtraction that it looks like.
        tuple(reader.missing_commas) if size != len(reader.values) else (),
    )


def _lists_bare(document: Document, declaration: Declaration) -> bool:
    return document.language is PYTHON or not declaration.name or "define" in declaration.before


def _dimensions(document: Document, declaration: Declaration, data: int) -> list[int | None]:
    """The declared lengths, outermost first: `[4][8]`, `[[u8; 8]; 4]`, `array<u32, 4>`, a macro's argument."""
    code, first = document.code, declaration.at - len(declaration.before)
    if declaration.size:
        at = code.rfind(declaration.size, first, declaration.value)
        return [_length(document, at, at + len(declaration.size))]
    for start, end in ((first, declaration.value), (declaration.value, data)):
        if counted := [match.span(match.lastindex or 0) for match in _COUNTED.finditer(code, start, end)]:
            return [_length(document, *span) for span in reversed(counted)]
        if spans := [match.span(1) for match in _BRACKETED.finditer(code, start, end)]:
            return [_length(document, *span) for span in spans]
    return []


def _length(document: Document, start: int, end: int) -> int | None:
    try:
        value = evaluate(document, start, end)
    except Unreadable:
        return None
    return value if isinstance(value, int) and value >= 0 else None


def _size(dimensions: list[int | None], rows: list[int], written: int) -> int | None:
    known = [size for size in dimensions if size is not None]
    if not known or len(known) < len(dimensions):
        return None
    if rows and (written % len(rows) or rows != list(range(0, written, written // len(rows) or 1))):
        return None
    size = known[0] * (written // len(rows)) if rows else math.prod(known)
    check_length(size)
    return size
