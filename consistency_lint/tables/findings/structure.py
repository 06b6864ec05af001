"""Faults that show in a table by itself: a missing comma, a cut-off initialiser."""

import re
from collections.abc import Iterator

from consistency_lint.errors import Unreadable
from consistency_lint.findings import Finding, Mismatch
from consistency_lint.syntax.languages import MARKDOWN, PTX
from consistency_lint.tables import thresholds
from consistency_lint.tables.findings.drift import with_fix, without_fix
from consistency_lint.tables.known.names import words_of
from consistency_lint.tables.mend.edits import fix_of, patch_at
from consistency_lint.tables.model import Notation, Table
from consistency_lint.tables.verdicts.origins import is_generated

_ARBITRARY = frozenset(("key", "nonce", "salt", "seed"))
_SAYS_ZEROS = re.compile(r"(?i)\b(?:zero\w*|0'?s|rest|remaining|unused|pad\w*)\b")


def missing_commas(table: Table) -> Iterator[Finding]:
    if table.document.language is MARKDOWN:
        return
    for index, offset in table.missing_commas:
        written = " ".join(table.document.code[slice(*table.entry_span(index))].split())
        value = None if index in table.unreadable else str(table.values[index])
        location = table.locate(index)
        reading = f"one entry, {value}" if value else "an error"
        finding = Finding(
            "table-missing-comma",
            f"a comma is missing in {table.label}: `{written}` is read as {reading}",
            location,
            symbol=table.name or None,
            mismatches=(Mismatch(index, value, None, location, literal=written),),
            label=f"index {index}",
            reason="the minus stands as the signs around it do, and not as a subtraction is written"
            if value
            else "two numbers stand side by side",
            lines=table.lines,
            subject=table.identity,
        )
        last = table.document.text.value[offset - 1]
        try:
            # Unsafe, since it moves every later entry, and code may have come to rely on where they are.
            yield with_fix(finding, fix_of(table, [patch_at(table, offset - 1, offset, last + ",")], "unsafe"))
        except Unreadable as error:
            yield without_fix(finding, str(error))


def cut_off(table: Table) -> Iterator[Finding]:
    """A short initialiser is an idiom for buffers, terminators and padding. Only a dense constant table is not."""
    written, size = len(table.values), len(table.stored)
    if written == size or written < thresholds.CUT_OFF_ENTRIES or table.notation is not Notation.LIST:
        return
    if table.missing_commas or table.problems or table.arms or table.literal(0).startswith("'"):
        return
    # 32 of 64, 20 of 256 and 256 of 257 are whole tables with room to spare. So is half a window with its middle.
    has_room_to_spare = written.bit_count() == 1 or written <= size // 2 + 1 or size.bit_count() > 1
    is_constant = table.is_constant or table.document.language is PTX
    if has_room_to_spare or not is_constant or not _is_dense(table) or _is_explained(table):
        return
    yield Finding(
        "table-length",
        f"{table.label} is declared with {size:,} entries and only {written:,} are written",
        table.locate(written - 1),
        "warning",
        symbol=table.name,
        label="the last one",
        notes=("the compiler fills the rest with zeros",),
        reason="it is a constant table with few zeros, and stops short of a power of two; but that may be meant",
        help="restore the missing entries, or write the zeros out",
        lines=table.lines,
    )


def _is_dense(table: Table) -> bool:
    values = table.values
    is_varied = len(set(values)) >= min(thresholds.DENSE_VALUES, len(values) / 4)
    return is_varied and values[-1] != 0 and values.count(0) <= len(values) * thresholds.DENSE_ZERO_SHARE


def _is_explained(table: Table) -> bool:
    """By a comment after the last entry; by a generator, which does not lose count; or by being any old bytes."""
    last = table.runs[-1].end
    is_arbitrary = _ARBITRARY.intersection(words_of(table.name))
    says_zeros = _SAYS_ZEROS.search(table.document.text.value, last, table.span[1])
    return bool(is_arbitrary or says_zeros) or is_generated(table)
