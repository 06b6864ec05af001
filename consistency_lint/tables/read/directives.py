"""Tables written as assembler data: a label and `.long` lines, NASM's `dd`, or Go's `DATA`."""

import re
from collections.abc import Iterator

from consistency_lint.errors import Unreadable
from consistency_lint.source.expressions.evaluator import Evaluator, evaluator_of
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import ASSEMBLY, GAS_ARITHMETIC, GO, NASM_ARITHMETIC, Arithmetic
from consistency_lint.syntax.lazy import lazy
from consistency_lint.syntax.numbers import F32, F64, U8, U16, U32, U64, NumberType
from consistency_lint.syntax.text import Span
from consistency_lint.tables.model import Notation, Problem, Run, Table, check_length
from consistency_lint.tables.read.characters import is_character, read_string
from consistency_lint.tables.read.entries import entries_at
from consistency_lint.tables.read.layout import Layout
from consistency_lint.tables.read.tree import Entries, Group, Item, zeros

_TYPES: dict[str, NumberType | None] = {
    **dict.fromkeys((".byte", ".ascii", ".asciz", ".string", "db", "dcb"), U8),
    **dict.fromkeys((".hword", ".short", ".half", ".2byte", ".value", "dw", "dcw"), U16),
    **dict.fromkeys((".long", ".int", ".4byte", "dd", "dcd"), U32),
    **dict.fromkeys((".quad", ".xword", ".8byte", "dq", "dcq"), U64),
    **dict.fromkeys((".float", ".single"), F32),
    ".double": F64,
    **dict.fromkeys((".word", ".dword")),  # their width depends on the processor
}
_FILLS = (".zero", ".skip", ".space", ".fill")
_DATA = "|".join(map(re.escape, [*_TYPES, *_FILLS]))
_STATEMENT = lazy(
    rf"""(?: ^ | (?<=;) ) [ \t]*+
        (?: (?P<label>[\w.$]++) (?: : | (?=[ \t]+(?:dc?[bwdq]|times)\b) ) [ \t]*+ )?
        (?: (?: times [ \t]++ (?P<times>[^;\r\n]+?) [ \t]++ )? (?P<directive>{_DATA}) [ \t]++ (?P<operands>[^;\r\n]++)
          | DATA [ \t]++ ·? (?P<symbol>\w++) (?:<>)? (?P<offset>[^,\n/]*?) \(SB\) / (?P<bytes>[1248]) ,
            [ \t]*+ \$ (?P<value>[^;\r\n]++)
          | (?P<other> [^;\s][^;\r\n]*+ )
        )?""",
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)
_ANY_DATA = lazy(
    r"\.(?i:byte|[hxd]?word|short|half|[248]byte|value|long|int|quad|float|single|double|asci[iz]|string)[ \t]"
    r"|\nDATA\b|[ \t:](?i:dc?[bwdq])[ \t]"
)
_INERT = lazy(r"(?i)\.(?:type|size|globa?l|hidden)\b|#define")
_ALIGNS = lazy(r"(?i)\.?(?:p2|b)?align")
_LEAVES_SECTION = lazy(r"(?i)\.?(?:text|data|section|previous|popsection)\b|GLOBL")


class _Pending:
    """The data that has followed a label so far."""

    def __init__(self, document: Document, name: str, at: int | None) -> None:
        self.document, self.name, self._at = document, name, at
        self.statements: list[re.Match[str]] = []
        self.kind: NumberType | str | None = None  # a string for `.word`
        self.interruption: Span | None = None

    def table(self, *, goes_on: bool = False) -> Iterator[Table]:
        if self.kind is None:
            return
        kind = self.kind if isinstance(self.kind, NumberType) else None
        problems = []
        if goes_on and self.interruption and self.name:
            word = self.document.code[slice(*self.interruption)].split()[0]
            problems.append(Problem(self.interruption, f"it goes on past `{word}`"))
        root = Group(types=(kind,) if kind else ())
        for statement in self.statements:
            try:
                root.items += _items(self.document, statement, kind)
            except Unreadable as error:
                root.items.append(Item(Entries([0], [Run(*statement.span())], Problem(statement.span(), str(error)))))
        layout = Layout(self.document, root)
        first, end = self.statements[0].start(), self.statements[-1].end()
        is_in_order = all(key is None or key == range(at, at + 1) for at, (_, key) in enumerate(root.items))
        yield Table(
            document=self.document,
            name=self.name,
            span=(first if self._at is None else self._at, end),
            values=tuple(layout.values),
            runs=tuple(layout.runs),
            type=kind,
            notation=Notation.DIRECTIVES if is_in_order else Notation.KEYED,
            problems=(*problems, *layout.problems),
        )


def directive_tables(document: Document) -> Iterator[Table]:
    if not _ANY_DATA.search(document.text.value):
        return
    pending = _Pending(document, "", None)
    for statement in _STATEMENT.finditer(document.code):
        if statement["label"] or statement["symbol"] not in (None, pending.name):
            label = "label" if statement["label"] else "symbol"
            yield from pending.table()
            pending = _Pending(document, statement[label], statement.start(label))
        if other := statement["other"]:
            if _LEAVES_SECTION.match(other):
                yield from pending.table()
                pending = _Pending(document, "", None)
            elif not _INERT.match(other) and (pending.statements or not _ALIGNS.match(other)):
                pending.interruption = pending.interruption or statement.span("other")
        elif statement["directive"] or statement["bytes"]:
            kind = _kind_of(statement)
            is_other_width = kind and pending.kind and kind != pending.kind
            if pending.interruption or is_other_width:
                yield from pending.table(goes_on=True)
                pending = _Pending(document, "", None)
            pending.statements.append(statement)
            pending.kind = pending.kind or kind
    yield from pending.table()


def arithmetic_at(document: Document, offset: int) -> Arithmetic:
    """That of the directive on this line, in assembler source, and otherwise the language's."""
    if document.language is not ASSEMBLY:
        return document.language.arithmetic
    statement = _STATEMENT.match(document.code, document.code.rfind("\n", 0, offset) + 1)
    return _arithmetic_of(statement) if statement else GAS_ARITHMETIC


def _arithmetic_of(statement: re.Match[str]) -> Arithmetic:
    if statement["bytes"]:
        return GO.arithmetic
    return GAS_ARITHMETIC if (statement["directive"] or ".").startswith(".") else NASM_ARITHMETIC


def _kind_of(statement: re.Match[str]) -> NumberType | str | None:
    if statement["bytes"]:
        return NumberType("u", 8 * int(statement["bytes"]))
    directive = statement["directive"].lower()
    return None if directive in _FILLS else _TYPES[directive] or directive


def _items(document: Document, statement: re.Match[str], kind: NumberType | None) -> list[Item]:
    evaluator = evaluator_of(document, _arithmetic_of(statement))
    if statement["bytes"]:
        offset = evaluator.one(*statement.span("offset")).value if statement["offset"] else 0
        place = int(offset) // int(statement["bytes"])
        check_length(abs(place))
        value = next(document.items(*statement.span("value")))
        return [Item(entries_at(evaluator, *value, kind), range(abs(place), abs(place) + 1))]
    directive = statement["directive"].lower()
    operands = [span for span in document.items(*statement.span("operands")) if span[0] < span[1]]
    if directive in _FILLS:
        return _fill(evaluator, directive, operands, kind)
    items = [Item(_operand(evaluator, span, kind)) for span in operands]
    if directive in (".asciz", ".string"):
        items = [each for item in items for each in (item, Item(zeros(1, statement.end())))]
    return items * _count(evaluator, statement.span("times"), len(items)) if statement["times"] else items


def _operand(evaluator: Evaluator, span: Span, kind: NumberType | None) -> Entries:
    document = evaluator.document
    if kind == U8 and document.code[span[0]] == '"' and not is_character(document, span[0]):
        return read_string(document, span[0], decodes_hex=False).entries
    return entries_at(evaluator, *span, kind)


def _fill(evaluator: Evaluator, directive: str, operands: list[Span], kind: NumberType | None) -> list[Item]:
    """`.zero bytes`, `.skip bytes, byte` and `.fill count, size, value`."""
    if not kind or not operands:
        raise Unreadable(f"`{directive}` counts bytes, and the entries' width is not known")
    count, *rest = operands
    size = _count(evaluator, rest.pop(0)) if directive == ".fill" and rest else 1
    total, width = _count(evaluator, count, size) * size, kind.bits // 8
    is_zero = not rest or not evaluator.one(*rest[0]).value
    if total % width or not (is_zero or size == width):
        raise Unreadable(f"`{directive}` does not fill whole entries")
    if is_zero:
        return [Item(zeros(total // width, count[0]))] if total else []
    return [Item(entries_at(evaluator, *rest[0], kind))] * (total // width)


def _count(evaluator: Evaluator, span: Span, each: int = 1) -> int:
    count = evaluator.one(*span).value
    if not isinstance(count, int) or count < 0:
        raise Unreadable("a count is not a whole number")
    check_length(count * max(each, 1))
    return count
