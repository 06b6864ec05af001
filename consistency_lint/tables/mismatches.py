"""Turns a comparison's edits into mismatches, indexed as the canonical table is."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from consistency_lint.findings import Mismatch
from consistency_lint.source.numbers import Number, NumberType
from consistency_lint.tables.align import Edit
from consistency_lint.tables.compare import Comparison


def mismatches(comparison: Comparison, edits: Sequence[Edit]) -> list[Mismatch]:
    """One for each canonical entry that the edits touch."""

    def entries_of(edit: Edit) -> range:
        return comparison.entries_of(edit.source)

    swapped = _swapped(comparison, edits)
    result: dict[tuple[int, str | int], Mismatch] = {}
    for kind, group in groupby(edits, key=lambda edit: edit.kind):
        run = list(group)
        label = "swapped" if swapped else "doubled" if kind == "surplus" and _doubled(comparison, run) else kind
        # The parts of one split entry make one mismatch, so only the first needs a look.
        for edit in run if kind == "surplus" else (next(parts) for _, parts in groupby(run, key=entries_of)):
            for entry, found, expected in _entries(comparison, edit, len(run) if label == "doubled" else 0):
                index = comparison.canon.index_of(entry)
                location = comparison.table.document.text.position(comparison.table.entry_span(edit.at)[0])
                key = index, kind if kind != "surplus" or label == "doubled" else edit.at
                result.setdefault(key, Mismatch(index, found, expected, location, label))
    return sorted(result.values(), key=lambda mismatch: mismatch.index_)


def _swapped(comparison: Comparison, edits: Sequence[Edit]) -> bool:
    """Two canonical entries stand in each other's places."""
    if not 2 <= len(edits) <= 16 or any(edit.kind != "changed" for edit in edits):
        return False
    pairs = {entry: (found, expected) for edit in edits for entry, found, expected in _entries(comparison, edit, 0)}
    return len(pairs) == 2 and len({*pairs.values(), *(pair[::-1] for pair in pairs.values())}) == 2


def _doubled(comparison: Comparison, run: list[Edit]) -> bool:
    found, first, size = comparison.found, run[0].at, len(run)
    surplus = found[first : first + size]
    return surplus in (found[max(0, first - size) : first], found[first + size : first + 2 * size])


def _entries(comparison: Comparison, edit: Edit, repeats: int) -> Iterator[tuple[int, str | None, str | None]]:
    """`repeats` is the length of the doubled run that the edit is part of."""
    found, expected = comparison.found, comparison.expected
    total, spacing = len(comparison.canon.values), 1 + comparison.relation.spaced
    parts = max(1, comparison.period // total)  # the copy's entries for each canonical one
    if edit.kind == "surplus":
        nearby = range(max(0, edit.source - repeats), min(len(expected), edit.source + repeats))
        source = next((at for at in nearby if expected[at] == found[edit.at]), edit.source)
        entry = comparison.entries_of(source).start if source < len(expected) else total
        yield entry, _text(comparison, [found[edit.at]]), None
        return
    entries = comparison.entries_of(edit.source)
    if edit.kind == "changed" and comparison.period == total:
        yield entries.start, _text(comparison, [found[edit.at]]), _text(comparison, [expected[edit.source]])
        return
    first = edit.source - edit.source % parts
    right = expected[first : first + parts : spacing]
    if edit.kind == "dropped":
        yield from ((entry, None, _text(comparison, right)) for entry in entries)
    elif len(entries) == 1:
        at = max(0, edit.at - edit.source % parts)
        whole = found[at : at + parts : spacing] if edit.source % spacing == 0 else [found[edit.at]]
        yield (entries.start, _text(comparison, whole), _text(comparison, right if edit.source % spacing == 0 else [0]))
    else:
        yield from _unpacked(comparison, entries, found[edit.at], expected[edit.source])


def _unpacked(
    comparison: Comparison, entries: range, found: Number, expected: Number
) -> Iterator[tuple[int, str, str]]:
    """The canonical entries that differ inside one packed word."""
    source, target = comparison.relation.source, comparison.relation.target
    view = target if target.word else source._replace(word=source.lane.bits, lane=NumberType("u", source.word))
    ours, theirs = view.decode([found]), view.decode([expected])
    if len(ours) != len(entries) or ours == theirs:
        yield entries.start, str(found), str(expected)
        return
    order = entries[::-1] if comparison.relation.reverse else entries
    signed = min(comparison.canon.values) < 0 and not comparison.relation.terms and not view.lane.is_float
    convert = NumberType("i", view.lane.bits).convert if signed else lambda value: value
    for entry, a, b in zip(order, ours, theirs, strict=True):
        if a != b:
            yield entry, str(convert(a)), str(convert(b))


def as_written(comparison: Comparison, value: Number) -> Number:
    """An expected entry with the sign that the copy would give it."""
    word, table = comparison.relation.target.word, comparison.table
    signed = table.type.kind == "i" and table.type.bits == word if table.type else False
    if word and 0 <= value < 1 << word and (signed or table.has_negatives):
        return NumberType("i", word).convert(value)
    return value


def _text(comparison: Comparison, parts: Sequence[Number]) -> str:
    """One canonical entry's worth of the copy's entries, as one number where they make one."""
    source, target = comparison.relation.source, comparison.relation.target
    if len(parts) == 1:
        return str(as_written(comparison, parts[0]))
    if target.word and all(0 <= part < 1 << target.word for part in parts):
        parts = target.decode(parts) or parts
    if len(parts) > 1 and source.word and not comparison.relation.terms:
        parts = source.encode([int(part) if part == part // 1 else part for part in parts]) or parts
    return ",".join(map(str, parts))
