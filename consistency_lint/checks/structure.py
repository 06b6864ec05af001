"""Faults that show in a table by itself: a missing comma, a cut-off initialiser."""

from collections.abc import Iterator
from functools import partial

from consistency_lint.checks.drift import FIX_HELP, refusing
from consistency_lint.findings import Finding, Fix, Mismatch
from consistency_lint.source.languages import MARKDOWN, PTX
from consistency_lint.tables.repair import fix_of, patch_at
from consistency_lint.tables.table import Table


def missing_commas(table: Table, *, length_is_wrong: bool) -> Iterator[Finding]:
    """The comma is put in only where a length confirms that it belongs."""
    for index, offset in table.missing_commas if table.document.language is not MARKDOWN else ():
        written = " ".join(table.document.code[slice(*table.entry_span(index))].split())
        value = None if index in table.unreadable else str(table.values[index])
        location, reading = table.locate(index), f"one entry, {value}" if value else "an error"
        finding = Finding(
            "table-missing-comma",
            f"a comma is missing in {table.label}: `{written}` is read as {reading}",
            location,
            symbol=table.name or None,
            mismatches=(Mismatch(index, value, None, location),),
            label=f"index {index}",
            help=FIX_HELP,
            lines=table.lines,
            subject=table.identity,
            fix=partial(_add_comma, table, offset),
        )
        confirmed = length_is_wrong or not value or table.size == len(table.values) + len(table.missing_commas)
        yield (
            finding if confirmed else refusing(finding, "it may be a subtraction", "add the comma, or write `a - b`")
        )


def _add_comma(table: Table, offset: int) -> Fix:
    last = table.document.text.value[offset - 1]
    return fix_of(table, [patch_at(table, offset - 1, offset, last + ",")])


def cut_off(table: Table) -> Iterator[Finding]:
    """A short initialiser is an idiom for buffers, terminators and padding. Only a dense constant table is not."""
    values, written, size = table.values, len(table.values), len(table.stored)
    if written == size or written < 16 or table.missing_commas or table.problems or table.notation != "list":
        return
    constant = table.constant or table.document.language is PTX
    dense = values[-1] != 0 and values.count(0) * 8 <= written and len(set(values)) * 4 >= min(written, 64)
    is_text = table.literal(0).startswith("'")
    # 32 of 64, 20 of 256 and 256 of 257 are whole tables with room to spare.
    roomy = written.bit_count() == 1 or written * 2 <= size or size.bit_count() > 1
    if constant and dense and not is_text and not roomy:
        plainly = size >= 64 and not table.rows and written % (size // 4)
        yield Finding(
            "table-length",
            f"{table.label} is declared with {size:,} entries and only {written:,} are written",
            table.locate(written - 1),
            "error" if plainly else "warning",
            symbol=table.name,
            label="the last one",
            notes=("the compiler fills the rest with zeros",),
            help="restore the missing entries, or write the zeros out",
            lines=table.lines,
        )
