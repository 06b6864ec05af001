"""The changes to a file's text that mend a copy."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from consistency_lint.errors import Unreadable
from consistency_lint.findings import Fix, Patch
from consistency_lint.tables.align import Edit
from consistency_lint.tables.compare import Comparison
from consistency_lint.tables.mismatches import as_written
from consistency_lint.tables.spelling import respell
from consistency_lint.tables.table import Table


def patched(text: str, patches: Sequence[Patch]) -> str:
    parts: list[str] = []
    at = 0
    for patch in sorted(patches):
        if patch.start < at:
            raise Unreadable("one literal stands for several entries")
        parts += text[at : patch.start], patch.text
        at = patch.end
    return "".join([*parts, text[at:]])


def fix_of(table: Table, patches: Iterable[Patch]) -> Fix:
    file = table.document.text.file
    if not file.on_disk:
        raise Unreadable("the table is a command's output")
    return Fix(file.on_disk, file.value, tuple(patches))


def patch_at(table: Table, start: int, end: int, text: str) -> Patch:
    """Replace a span of the table's own text, which may stand inside a string."""
    source = table.document.text
    first, last = source.in_file(start, end)
    if source.file.value[first:last] != source.value[start:end]:
        raise Unreadable("the entry is written with escapes, or across two strings")
    return Patch(first, last, text)


def replace_entry(table: Table, at: int, value: int | float) -> Patch:
    start, end = table.entry_span(at)
    if start == end:
        raise Unreadable("the entry is not written out")
    if table.is_repeated(at):
        raise Unreadable("one literal stands for several entries")
    return patch_at(table, start, end, respell(table, at, value))


def repairs(comparison: Comparison, edits: Sequence[Edit]) -> Iterator[Patch]:
    table = comparison.table
    for (kind, _), group in groupby(edits, key=lambda e: (e.kind, e.source if e.kind == "surplus" else e.at)):
        run = list(group)
        values = [as_written(comparison, v) for e in run for v in comparison.expected[e.source : e.source + 1]]
        if kind == "changed":
            yield replace_entry(table, run[0].at, values[0])
            continue
        if table.rows or table.notation == "scalar" or len(table.values) < 2:
            raise Unreadable("entries would have to be added to or removed from rows")
        if table.size not in (
            None,
            len(table.values) + sum((e.kind == "dropped") - (e.kind == "surplus") for e in edits),
        ):
            raise Unreadable(f"its declared length, {table.size}, would have to change too")
        yield (_insert(table, run[0].at, values) if kind == "dropped" else _remove(table, run[0].at, run[-1].at))


def _insert(table: Table, at: int, values: list[int | float]) -> Patch:
    model = min(at, len(table.values) - 1)
    start, end = table.entry_span(model)
    first = table.document.code[table.entry_span(0)[1] : table.entry_span(1)[0]]
    if table.notation == "directives" and "," not in first:
        raise Unreadable("a directive would have to be added")
    separator = first if re.fullmatch(r",? ?", first) else "" if table.notation in ("hex", "escapes") else ", "
    literals = [respell(table, model, value) for value in values]
    if at < len(table.values):
        return patch_at(table, start, start, "".join(literal + separator for literal in literals))
    return patch_at(table, end, end, "".join(separator + literal for literal in literals))


def _remove(table: Table, first: int, last: int) -> Patch:
    """The entries go with the separator after them, or else the one before; never with a comment."""
    start, end = table.entry_span(first)[0], table.entry_span(last)[1]
    text = table.document.text.value
    if table.document.code[start:end] != text[start:end] and table.notation == "list":
        raise Unreadable("a comment stands between the surplus entries")
    if table.notation in ("hex", "escapes"):
        return patch_at(table, start, end + (table.notation == "hex" and text[end] == " "), "")
    if after := re.compile(r"[ \t]*,[ \t]*").match(text, end):
        ends_line = text[after.end() : after.end() + 1] in "\r\n"
        return patch_at(table, len(text[:start].rstrip(" \t")) if ends_line else start, after.end(), "")
    if before := re.search(r",\s*$", text[max(0, start - 200) : start]):
        return patch_at(table, start - len(before[0]), end, "")
    raise Unreadable("the surplus entry cannot be cut out cleanly")
