"""A comparison's edits, told entry by entry as the canonical table counts them."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from consistency_lint.syntax.numbers import Number, NumberType, whole
from consistency_lint.tables.compare.align import Edit
from consistency_lint.tables.compare.comparison import Comparison

_MOST_SWAP_EDITS = 16  # two 64-bit entries, byte by byte


class Change(NamedTuple):
    """Each side is one number, several where the copy spreads the entry out, or none."""

    entry: int  # of the canonical table
    kind: str  # changed, swapped, dropped, doubled or surplus
    found: tuple[Number, ...]
    expected: tuple[Number, ...]
    at: int  # in the copy


def changes_of(comparison: Comparison, edits: Sequence[Edit]) -> list[Change]:
    changes: dict[tuple[int, str, int], Change] = {}
    for kind, group in groupby(edits, key=lambda edit: edit.kind):
        run = list(group)
        if kind == "surplus":
            found = _surplus(comparison, run)
        else:
            # The parts of one split entry make one change, so only the first needs a look.
            firsts = (next(parts) for _, parts in groupby(run, key=lambda edit: comparison.entries_of(edit.source)))
            found = (change for edit in firsts for change in _changed_or_dropped(comparison, edit))
        for change in found:
            changes.setdefault((change.entry, change.kind, change.at if change.kind == "surplus" else 0), change)
    result = sorted(changes.values(), key=lambda change: change.entry)
    if len(edits) <= _MOST_SWAP_EDITS and _is_swap(result):
        return [change._replace(kind="swapped") for change in result]
    return result


def _is_swap(changes: list[Change]) -> bool:
    if len(changes) != 2 or any(change.kind != "changed" for change in changes):
        return False
    return (changes[0].found, changes[0].expected) == (changes[1].expected, changes[1].found)


def is_doubled(found: Sequence[Number], first: int, size: int) -> bool:
    """Whether these entries say again what stands just before or after them."""
    run = found[first : first + size]
    return run in (found[max(0, first - size) : first], found[first + size : first + 2 * size])


def _surplus(comparison: Comparison, run: list[Edit]) -> Iterator[Change]:
    found, expected = comparison.found, comparison.expected
    doubled = len(run) if not comparison.is_by_name and is_doubled(found, run[0].at, len(run)) else 0
    for edit in run:
        nearby = range(max(0, edit.source - doubled), min(len(expected), edit.source + doubled))
        source = next((at for at in nearby if expected[at] == found[edit.at]), edit.source)
        entry = comparison.entries_of(source).start if source < len(expected) else len(comparison.canon.values)
        yield Change(entry, "doubled" if doubled else "surplus", (_stored(comparison, edit.at),), (), edit.at)


def _changed_or_dropped(comparison: Comparison, edit: Edit) -> Iterator[Change]:
    entries = comparison.entries_of(edit.source)
    parts = max(1, comparison.period // len(comparison.canon.values))  # the copy's entries for each canonical one
    step = 2 if comparison.relation.spaced else 1
    within = edit.source % parts
    right = _joined(comparison, comparison.expected[edit.source - within : edit.source - within + parts : step])
    if edit.kind == "dropped":
        yield from (Change(entry, "dropped", (), right, edit.at) for entry in entries)
    elif len(entries) > 1:
        yield from _inside_word(comparison, entries, edit)
    elif edit.source % step:
        yield Change(entries.start, "changed", (_stored(comparison, edit.at),), (0,), edit.at)
    elif parts == step:
        yield Change(entries.start, "changed", (_stored(comparison, edit.at),), right, edit.at)
    else:
        first = max(0, edit.at - within)
        found = _joined(comparison, comparison.found[first : first + parts : step])
        yield Change(entries.start, "changed", found, right, edit.at)


def _stored(comparison: Comparison, at: int) -> Number:
    """The copy's own entry, untouched by what the comparison allows for."""
    stored = comparison.table.stored
    return stored[at] if at < len(stored) else 0


def _inside_word(comparison: Comparison, entries: range, edit: Edit) -> Iterator[Change]:
    """The canonical entries that differ inside one packed word."""
    source, target = comparison.relation.source, comparison.relation.target
    view = target if target.word else source._replace(word=source.lane.bits, lane=NumberType("u", source.word))
    found, expected = _stored(comparison, edit.at), comparison.expected[edit.source]
    ours, theirs = view.decode([comparison.found[edit.at]]), view.decode([expected])
    if len(ours) != len(entries) or ours == theirs:
        yield Change(entries.start, "changed", (found,), (comparison.as_written(expected),), edit.at)
        return
    if min(comparison.canon.values) < 0 and not comparison.relation.terms and not view.lane.is_float:
        signed = NumberType("i", view.lane.bits)
        ours, theirs = [*map(signed.convert, ours)], [*map(signed.convert, theirs)]
    order = entries[::-1] if comparison.relation.reverse else entries
    for entry, one, other in zip(order, ours, theirs, strict=True):
        if one != other:
            yield Change(entry, "changed", (one,), (other,), edit.at)


def _joined(comparison: Comparison, parts: Sequence[Number]) -> tuple[Number, ...]:
    """One canonical entry's worth of the copy's entries, as one number where they make one."""
    source, target = comparison.relation.source, comparison.relation.target
    if len(parts) == 1:
        return (comparison.as_written(parts[0]),)
    if target.word and all(0 <= part < 1 << target.word for part in parts):
        parts = target.decode(parts) or parts
    if len(parts) > 1 and source.word and not comparison.relation.terms:
        parts = source.encode([*map(whole, parts)]) or parts
    return tuple(parts)
