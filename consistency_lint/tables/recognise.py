"""Decides whether an unpinned table is a known one, right or drifted, or merely looks like one."""

from collections.abc import Iterator
from typing import NamedTuple

from consistency_lint.source.numbers import Number
from consistency_lint.tables.compare import Comparison, compare
from consistency_lint.tables.crc import crc_guesses, is_linear
from consistency_lint.tables.index import Guess
from consistency_lint.tables.packs import Library, normalise
from consistency_lint.tables.relate import relate, same_size_guesses
from consistency_lint.tables.relation import Relation
from consistency_lint.tables.table import Canon, Table
from consistency_lint.tables.views import word_widths


class Match(NamedTuple):
    comparison: Comparison
    drifted: bool
    whole: bool = False  # the copy should be the entire table, so what its ends lack or add is wrong too
    by_name: bool = False


def recognise(table: Table, library: Library) -> Match | None:
    name = normalise(table.name)
    named = [canon for canon in library.tables if name in canon.names]
    matches = []
    for guess in _guesses(table, library, name):
        comparison = compare(table, *guess)
        if comparison and (match := _by_value(comparison, name)):
            matches.append(match)
            if not (comparison.edits or comparison.missing or comparison.extra):
                break
    match = min(matches, key=lambda each: each.comparison.cost, default=None)
    if (
        not named
        or table.unreadable
        or (match and match.comparison.canon.id in {canon.id for canon in named})
    ):
        return match
    return _by_name(table, named) or match


def _guesses(table: Table, library: Library, name: str) -> Iterator[Guess]:
    for canon in library.tables:
        if canon.discover == "name" and any(known in name for known in canon.names):
            yield from same_size_guesses(table, canon, Relation())
    yield from library.index.guesses(table)
    yield from crc_guesses(table)


def surprises(values: list[Number]) -> int:
    """How many distinct values do not just continue a count: the evidence that two tables share an origin."""
    return len(
        {c for a, b, c in zip(values, values[1:], values[2:], strict=False) if c - b != b - a and c != b}
    )


def _by_value(comparison: Comparison, name: str) -> Match | None:
    canon, table, agreeing = comparison.canon, comparison.table, comparison.agreeing
    exact_name = name in canon.names
    hinted = any(known in name for known in canon.names)
    size = len(comparison.expected)
    # One entry short of a long table, or with its last one twice, is a slip and not a slice.
    nearly_whole = (
        size >= 128
        and not canon.free
        and (0 < len(comparison.missing) <= size // 16 or _doubled_end(comparison))
    )
    declared_whole = table.size == size and len(table.values) < size
    whole = nearly_whole or ((exact_name or declared_whole) and bool(comparison.missing))
    if not comparison.edits:
        if (
            comparison.missing
            and (len(agreeing) < 16 or surprises(agreeing) < 12 or comparison.extra)
            and not exact_name
        ):
            return None
        if len(set(agreeing)) < 4 and not hinted:
            return None
        return Match(comparison, whole, whole)

    if _is_variant(comparison) or (table.unreadable and comparison.alignment.cost > len(comparison.edits)):
        return None
    changed = [edit for edit in comparison.edits if edit.kind == "changed"]
    wrong, slips = len(comparison.edits), comparison.alignment.blocks
    needed = size - len(canon.free)
    distinct = len(set(agreeing))
    wide = (
        max(map(abs, agreeing), default=0) >= 2**16
        or (float in map(type, canon.values[:2])
        and surprises(agreeing) >= 6)
    )
    if len(comparison.missing) > size // 16 and not whole:
        alike = len(changed) == wrong and wrong * 16 <= len(agreeing) and surprises(agreeing) >= 32
    elif wide or hinted:
        alike = (
            (len(agreeing) * 2 >= needed
            and distinct >= min(8, needed * 3 // 4 if wide or exact_name else 8))
            or (hinted and wrong == 1)
        )
    else:
        # Small numbers agree by chance, and related standards share most of theirs.
        alike = slips <= max(2, needed // 16) and len(agreeing) * 4 >= needed * 3 and distinct >= 8
        alike = alike and (
            surprises(agreeing) >= 6 * slips or (bool(canon.free) and len(agreeing) >= needed - 2)
        )
    return (
        Match(comparison, True, whole or bool(comparison.missing and len(comparison.missing) <= size // 16))
        if alike
        else None
    )


def _doubled_end(comparison: Comparison) -> bool:
    found, extra = comparison.found, comparison.extra
    return len(extra) == 1 and found[extra[0].at] == found[1 if extra[0].at == 0 else -2] != 0


def _is_variant(comparison: Comparison) -> bool:
    canon, edits = comparison.canon, comparison.edits
    if canon.id.startswith("crc"):
        first_row_right = edits[0].source >= 256
        other_rows_differ = first_row_right and len(edits) > 64
        return other_rows_differ or (not first_row_right and is_linear(comparison.found))
    touched = {
        entry
        for edit in edits
        for entry in comparison.entries_of(min(edit.source, len(comparison.expected) - 1))
    }
    if touched != canon.dialect or any(edit.kind != "changed" for edit in edits):
        return False
    return {comparison.found[edit.at] for edit in edits} != {
        comparison.expected[edit.source] for edit in edits
    }


def _by_name(table: Table, named: list[Canon]) -> Match | None:
    """The name promises a table that the content is not."""
    comparisons = [relate(table, canon) for canon in named]
    comparison = min(comparisons, key=lambda each: each.cost)
    if not comparison.edits and not comparison.missing:
        return Match(comparison, False)
    if comparison.edits and _is_variant(comparison):
        return None
    comparison = min(
        (each for each in comparisons if _same_kind(each)), key=lambda each: each.cost, default=comparison
    )
    return Match(comparison, True, True, True) if _same_kind(comparison) else None


def _same_kind(comparison: Comparison) -> bool:
    """False for what may be the named table in a packing that is not understood here."""
    table, expected = comparison.table, comparison.expected
    if not any(table.values):
        return table.constant
    if len(table.values) > len(expected) * 9 // 8:
        return False
    ours, theirs = word_widths(table.values, None), word_widths(expected, None)
    if not ours and len(table.stored) == len(expected):
        return True
    return ours == theirs and (
        len(table.stored) == len(expected) or bool(table.values[:1] == tuple(expected[:1])) or ours > [16]
    )
