"""Tables written as assembler data: a label and `.long` lines, or Go's `DATA`."""

import re
from collections.abc import Iterator

from consistency_lint.source.document import Document
from consistency_lint.source.numbers import NumberType
from consistency_lint.tables.lists import ListReader
from consistency_lint.tables.table import Table

_TYPES = {
    "u8": "byte db dcb",
    "u16": "hword short half 2byte value dw dcw",
    "u32": "long int 4byte dd dcd",
    "u64": "quad xword 8byte dq dcq",
    "f32": "float single",
    "f64": "double",
}
_DIRECTIVES = {name: NumberType(kind[0], int(kind[1:])) for kind, names in _TYPES.items() for name in names.split()}
# `.word` and `.dword` are not listed above: their width depends on the processor.
_DATA = "|".join([*_DIRECTIVES, "word", "dword"])
_STATEMENT = re.compile(
    rf"(?i)(?:^|(?<=;))[ \t]*+(?:(?P<label>[\w.$]++)(?::|(?=[ \t]+d[bwdq]\b))[ \t]*+)?"
    rf"(?:(?:\.|(?=d))(?P<directive>{_DATA})[ \t]++(?P<operands>[^;\r\n]++)"
    r"|DATA[ \t]++·?(?P<symbol>\w++)(?:<>)?[^,\n/]*+/(?P<bytes>[1248]),[ \t]*+\$(?P<value>[^;\r\n]++)"
    r"|(?P<other>[^;\s][^;\r\n]*+))?",
    re.MULTILINE,
)
_ANY_DATA = re.compile(rf"\.(?i:{_DATA})[ \t]|\nDATA\b|[ \t](?i:dc?[bwdq])[ \t]")
_INERT = re.compile(r"(?i)\.?(?:p2|b)?align|\.(?:type|size|globa?l|hidden)\b")


def directive_tables(document: Document) -> Iterator[Table]:
    if not _ANY_DATA.search(document.text.value):
        return
    reader: ListReader | None = None
    name, at, current = "", 0, ""
    for statement in _STATEMENT.finditer(document.code):
        label = "label" if statement["label"] else "symbol" if statement["symbol"] not in (None, name) else ""
        directive = (statement["directive"] or statement["bytes"] or "").lower()
        interrupted = bool(statement["other"]) and not _INERT.match(statement["other"])
        if reader and (label or interrupted or directive not in ("", current)):
            yield _table(reader, name, at)
            reader, name = None, ""
        if label:
            name, at = statement[label], statement.start(label)
        elif interrupted:
            name = ""
        if directive:
            kind = NumberType("u", 8 * int(directive)) if statement["bytes"] else _DIRECTIVES.get(directive)
            start, end = statement.span("operands" if statement["directive"] else "value")
            if not reader:
                reader, current, at = ListReader(document, kind, ()), directive, at if name else start
            for first, last in document.items(start, end):
                if first < last:
                    reader.scalar(first, last)
    if reader:
        yield _table(reader, name, at)


def _table(reader: ListReader, name: str, at: int) -> Table:
    span = at, reader.runs[-1].end if reader.runs else at
    entries = tuple(reader.values), tuple(reader.runs)
    problems = tuple(reader.problems)
    return Table(reader.document, name, span, *entries, reader.kind, notation="directives", problems=problems)
