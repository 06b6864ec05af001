"""Reads the table that a declaration, or a bare list, holds."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from consistency_lint.errors import Unreadable
from consistency_lint.source.declarations import Declaration, later_change, scalar_span
from consistency_lint.source.expressions.evaluator import evaluate
from consistency_lint.source.type_names import type_in, vector_in
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import PTX, PYTHON, RUBY, D
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.preprocessor import REST_OF_DIRECTIVE
from consistency_lint.tables.model import Notation, Problem, Shape, Table, check_length
from consistency_lint.tables.read.brackets import list_at
from consistency_lint.tables.read.entries import NUMBER
from consistency_lint.tables.read.layout import Layout
from consistency_lint.tables.read.lists import Declared, ListReader
from consistency_lint.tables.read.records import fields_of
from consistency_lint.tables.read.tree import Group, Item, zeros
from consistency_lint.tables.read.wrappers import HEAD, is_map

BARE_LIST = lazy(rf"(?<![\w.]){NUMBER}(?>[\s\\]*+,[\s\\]*+{NUMBER})++")
_MACRO_END = lazy(r"\b\w*END\w*|;")
_MORE_ON_THE_LINE = lazy(r"[ \t]*+,?[ \t]*+[^\s;,)\]}]")
# An array of zeros: `np.zeros((512, 4))`, `new Uint32Array(512)`, `new int[512]`.
_ALLOCATION = lazy(
    r"""(?: \w+\.zeros\( ( \d{1,9} | [(\[] \d{1,9} (?:,\ ?\d{1,9})*,? [)\]] ) (?:,[^()]*)? \)
          | new\ \w+Array\( (\d{1,9}) \) | new\ \w+ ((?:\[\d{1,9}\])+)
        ) (?= ; | [ \t\r]*(?:\n(?!\s*[.{])|\Z) )""",
    re.VERBOSE,
)
_BRACKETED = lazy(r"\[([^\[\];]*)\]")
_COUNTED = lazy(r";([^\[\];]*)\]|,([\w\s*+]*)>")
_MOST_CONFIGURATIONS = 4

Dimensions = list[int | None]


def unnamed(at: int) -> Declaration:
    return Declaration("", at, at, "", "")


def read(document: Document, declaration: Declaration) -> Table:
    """The table that a rule names."""
    table = _read(document, declaration, arm=0, is_guess=False)[0]
    if change := later_change(document, declaration):
        return replace(table, problems=(*table.problems, Problem(change, "a later statement changes it")))
    return table


def read_configurations(document: Document, declaration: Declaration) -> list[Table]:
    """What may be a table: once, or once for each arm of the `#if` blocks inside it."""
    table, arms = _read(document, declaration, arm=0, is_guess=True)
    others = range(1, min(arms, _MOST_CONFIGURATIONS))
    return [table, *(_read(document, declaration, arm=arm, is_guess=True)[0] for arm in others)]


def _read(document: Document, declaration: Declaration, *, arm: int, is_guess: bool) -> tuple[Table, int]:
    """The table, and the most arms that an `#if` in it has."""
    start = scalar_span(document, declaration.value)[0]
    found = HEAD.match(document.code, start)
    head = found[0] if found else ""
    holds_map = is_map(f"{declaration.head} {head}") or _is_associative(document, declaration)
    storage = None if holds_map else type_in(declaration.head, document)
    dimensions = [] if holds_map else _dimensions(document, declaration, start + len(head))
    fields = fields_of(document, declaration, head) if dimensions and not storage else ()
    reader = ListReader(document, Declared(storage, dimensions, fields), arm=arm, is_guess=is_guess)
    root, end = _read_value(reader, document, declaration, start, holds_map)

    if "array" in declaration.head and len(root.items) == 1 and isinstance(root.items[0].node, Group):
        root = _without_double_braces(root, root.items[0].node, document)
    if storage:
        root.types += (storage,)
    if vector := vector_in(f"{declaration.head} {head}"):
        dimensions = [*dimensions, vector.lanes] if dimensions else []
    layout = Layout(document, root, dimensions, fields)
    shape = layout.shape
    if vector and shape.levels and shape.packed_from is None:
        shape = replace(shape, packed_from=len(shape.levels) - 1)
    if document.language is PTX and shape.is_ragged:
        shape = Shape()  # its rows are not where they are written

    notation = reader.notation
    if shape.levels and notation is not Notation.KEYED and not _holds_strings(root):
        notation = Notation.LIST
    is_countable = not reader.problems and notation is not Notation.SCALAR
    size = _size(dimensions, shape, len(layout.values), is_typed=layout.type is not None) if is_countable else None
    if notation is Notation.CHARACTERS and size == len(layout.values) + 1:
        size = len(layout.values)  # the terminator is no entry
    own_problems = _problems_in_d(declaration, layout, size, notation) if document.language is D else []
    table = Table(
        document=document,
        name=declaration.name,
        span=(declaration.at, end),
        values=tuple(layout.values),
        runs=tuple(layout.runs),
        type=layout.type or storage,
        size=size,
        shape=shape,
        notation=Notation.KEYED if layout.is_reordered else notation,
        is_constant=declaration.is_constant,
        unconverted=layout.unconverted,
        arms=tuple(reader.arms),
        problems=(*reader.problems, *layout.problems, *own_problems),
        # With as many entries as declared, `8 -1` is the subtraction that it looks like.
        missing_commas=tuple(layout.missing_commas) if size != len(layout.values) or _has_fill(layout) else (),
    )
    return table, reader.most_arms


def _is_associative(document: Document, declaration: Declaration) -> bool:
    """D's `int[string]`."""
    keys = _BRACKETED.findall(declaration.before) if document.language is D else []
    return any(key == "string" or type_in(key, document) for key in keys)


def _problems_in_d(declaration: Declaration, layout: Layout, size: int | None, notation: Notation) -> list[Problem]:
    head = declaration.at, declaration.value
    is_short = (size or 0) > len(layout.values) or _has_fill(layout)
    if is_short and re.search(r"\b(?:float|double|real|[wd]?char)\b", declaration.head):
        return [Problem(head, "the entries that are not written are not zeros")]
    if notation is Notation.HEX and layout.type and layout.type.bits > 8:
        return [Problem(head, "its string of hex holds words and not bytes")]
    return []


def _read_value(
    reader: ListReader, document: Document, declaration: Declaration, start: int, holds_map: bool
) -> tuple[Group, int]:
    if allocation := _ALLOCATION.match(document.code, start):
        length = math.prod(map(int, re.findall(r"\d+", allocation[allocation.lastindex or 0])))
        check_length(length)
        return Group([Item(zeros(length, start))]), allocation.end()
    if not declaration.name and document.code[start : start + 1] == '"':
        return reader.string(start)  # what is done with it is another matter, as in `"0123456789abcdef"[digit]`
    if head := list_at(document, start):
        return reader.sequence(head, 0, in_map=holds_map)
    may_be_bare = document.language in (PYTHON, RUBY) or not declaration.name or "define" in declaration.before
    if declaration.size and (closing := _MACRO_END.search(document.code, start)):
        root = reader.items(start, closing.start(), 0)
    elif may_be_bare and (bare := BARE_LIST.match(document.code, start)):
        has_more = declaration.name and _MORE_ON_THE_LINE.match(document.code, bare.end())
        root = reader.items(start, _end_of_line(document, bare.end()) if has_more else bare.end(), 0)
    else:
        start, end = scalar_span(document, start)
        root = Group([Item(reader.scalar(start, end))], end)
        reader.notation = Notation.SCALAR
    return root, root.end


def _end_of_line(document: Document, at: int) -> int:
    rest = re.compile(REST_OF_DIRECTIVE).match(document.code, at)
    return rest.end() if rest else at


def _without_double_braces(root: Group, inner: Group, document: Document) -> Group:
    """A `std::array` is a struct around an array."""
    return inner if document.language.types_first and root.items[0].key is None else root


def _holds_strings(root: Group) -> bool:
    return all(isinstance(node, Group) and node.text is not None for node, _ in root.items)


def _has_fill(layout: Layout) -> bool:
    """Whether zeros that nobody wrote make up the count."""
    return any(start == end for start, end, _ in layout.runs)


def _dimensions(document: Document, declaration: Declaration, data: int) -> Dimensions:
    """The declared lengths, outermost first: `[4][8]`, `[[u8; 8]; 4]`, `array<u32, 4>`, a macro's argument."""
    first = declaration.at - len(declaration.before)
    if declaration.size:
        at = document.code.rfind(declaration.size, first, declaration.value)
        return [_length(document, at, at + len(declaration.size))]
    # The head is searched as the declaration has it, with its attributes blanked.
    pieces = [
        (declaration.before, first),
        (declaration.after, declaration.value - len(declaration.after)),
        (document.code[declaration.value : data], declaration.value),
    ]
    for texts in (pieces[:2], pieces[2:]):
        counted, bracketed = _lengths(document, _COUNTED, texts)[::-1], _lengths(document, _BRACKETED, texts)
        if counted and document.language.types_first:
            return _lengths(document, _BRACKETED, texts[1:]) + counted  # as in `std::array<int, 8> rows[4]`
        if counted or bracketed:
            return counted or (bracketed[::-1] if document.language is D else bracketed)
    return []


def _lengths(document: Document, pattern: re.Pattern[str], texts: Sequence[tuple[str, int]]) -> Dimensions:
    """Each text comes with its offset."""
    found = [(each.span(each.lastindex or 0), offset) for text, offset in texts for each in pattern.finditer(text)]
    return [_length(document, start + offset, end + offset) for (start, end), offset in found]


def _length(document: Document, start: int, end: int) -> int | None:
    if not document.code[start:end].strip():
        return None
    try:
        value = evaluate(document, start, end)
    except Unreadable:
        return None
    return value if isinstance(value, int) and value >= 0 else None


def _size(dimensions: Sequence[int | None], shape: Shape, written: int, *, is_typed: bool) -> int | None:
    """How many entries the declaration has room for."""
    known = [size for size in dimensions if size is not None]
    if known and dimensions[0] is None and len(known) == len(dimensions) - 1 and is_typed and not shape.levels:
        return written + -written % max(1, math.prod(known))  # `[][3]` has whole rows
    if not known or len(known) < len(dimensions):
        return None
    elements = shape.levels[len(known) - 1] if len(shape.levels) >= len(known) else ()
    widths = {stop - first for first, stop in elements} or {1}
    if len(widths) > 1 or (elements and len(elements) * max(widths) != written):
        return None
    size = math.prod(known) * widths.pop()
    check_length(size)
    # An element of an unknown type may take several entries without braces of its own.
    return size if is_typed or written <= size else None
