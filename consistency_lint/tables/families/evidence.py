"""Gathers what `policy` weighs about a table that nearly follows a rule."""

from collections.abc import Sequence

from consistency_lint.syntax.numbers import Number, NumberType
from consistency_lint.tables.compare.align import Edit, count_slips
from consistency_lint.tables.compare.comparison import Comparison
from consistency_lint.tables.families import policy
from consistency_lint.tables.families.fit import Fit
from consistency_lint.tables.families.model import Kind
from consistency_lint.tables.families.policy import Evidence, Fault
from consistency_lint.tables.families.slips import (
    has_other_zeros,
    is_decimal,
    is_marker,
    is_round,
    is_shortened,
    is_typo,
)

_STRETCH = 3  # wrong entries in a row


def gather(fit: Fit, comparison: Comparison) -> Evidence:
    edits, table = comparison.edits, comparison.table
    is_swap = _is_swap(comparison)  # then both entries are there
    wrong = set() if is_swap else {edit.source for edit in edits if edit.kind != "surplus"}
    right = [comparison.expected[at] for at in fit.body if at not in wrong and at not in table.unreadable]
    return Evidence(
        what=fit.family.what,
        kind=fit.family.kind,
        is_named=fit.is_named,
        right=len(right),
        values=len(set(right)),
        slips=1 if is_swap else count_slips(edits),
        fault=_fault(fit, comparison) if edits else Fault.NONE,
        is_in_the_middle=all(edit.source in fit.body[_STRETCH:-_STRETCH] for edit in edits),
        is_exact=not fit.rule.tolerance,
        resolution=_resolution(fit, right),
    )


def _resolution(fit: Fit, right: list[Number]) -> float:
    return (max(right) - min(right)) / (fit.rule.tolerance or 0.5) if right and fit.family.kind is Kind.CURVE else 0


def _is_long(fit: Fit) -> bool:
    return len(fit.body) >= policy.ENOUGH[fit.family.kind].long


def _is_swap(comparison: Comparison) -> bool:
    pairs = _pairs(comparison, comparison.edits)
    return len(comparison.edits) == len(pairs) == 2 and pairs[0] == pairs[1][::-1]


def _pairs(comparison: Comparison, edits: Sequence[Edit]) -> list[tuple[Number, Number]]:
    """What was found and what was expected, for each changed entry."""
    changed = (edit for edit in edits if edit.kind == "changed")
    return [(comparison.found[each.at], comparison.as_written(comparison.expected[each.source])) for each in changed]


def _fault(fit: Fit, comparison: Comparison) -> Fault:
    edits, kind = comparison.edits, fit.family.kind
    if any(edit.kind != "changed" for edit in edits):
        return _shifted(fit, comparison)
    if _is_swap(comparison):
        # The order of a few bits or lanes may be how they are wired.
        is_wiring = kind is Kind.MENU or (kind in (Kind.SCATTERED, Kind.COUNTS) and not _is_long(fit))
        is_slight = all(abs(found - expected) <= fit.rule.doubt for found, expected in _pairs(comparison, edits))
        return Fault.DOUBTFUL if is_wiring or is_slight else Fault.STRAY
    if kind is Kind.CURVE and len(edits) > 1 and _are_peaks_pulled_in(fit, comparison):
        return Fault.CHOSEN
    fault = max(_changed(fit, comparison, edit) for edit in edits)
    places = [edit.at for edit in edits]
    if fault > Fault.TYPO and any(b - a == _STRETCH - 1 for a, b in zip(places, places[_STRETCH - 1 :], strict=False)):
        return Fault.CHOSEN
    sizes = {(abs(found), abs(expected)) for found, expected in _pairs(comparison, edits)}
    is_mirrored = kind in (Kind.CURVE, Kind.FRACTIONS) and len(sizes) < len(edits)
    # One value in the place of several may mark them as unused.
    is_one_value = fault > Fault.OVERFLOW and len(sizes) > 1 and len({found for found, _ in sizes}) == 1
    return max(fault, Fault.DOUBTFUL) if is_one_value or (is_mirrored and fault > Fault.TYPO) else fault


def _shifted(fit: Fit, comparison: Comparison) -> Fault:
    if fit.family.kind is Kind.MENU:
        return Fault.LEFT_OUT
    if fit.family.is_picked_from and any(edit.kind == "dropped" for edit in comparison.edits):
        return Fault.LEFT_OUT
    if fit.family.kind is Kind.COUNTS and _is_sorted(comparison):
        return Fault.DOUBTFUL  # one bucket is wider or narrower
    is_plain = len(comparison.edits) == abs(fit.length - len(comparison.found)) and fit.rule.tolerance <= 1
    return Fault.STRAY if is_plain else Fault.DOUBTFUL


def _changed(fit: Fit, comparison: Comparison, edit: Edit) -> Fault:
    ((found, expected),) = _pairs(comparison, [edit])
    kind, at = fit.family.kind, edit.at
    if kind is Kind.CURVE and _overflows(fit, comparison.table.type, found, expected):
        return Fault.OVERFLOW
    if is_shortened(found, expected) or (kind is Kind.CURVE and _has_wrapped(fit, found, expected)):
        return Fault.CHOSEN
    if abs(found - expected) <= fit.rule.doubt:
        return Fault.LAST_DIGIT
    if kind is Kind.CURVE and _is_nudged(comparison, found, expected):
        return Fault.DOUBTFUL
    beside = [comparison.found[place] for place in (at - 1, at + 1) if place in fit.body]
    if len(beside) < 2:
        fault = _at_an_end(kind, found, expected, beside)
        is_by_a_sentinel = 0 < at < len(comparison.found) - 1  # so the table starts or ends in a way of its own
        return Fault.CHOSEN if is_by_a_sentinel and fault is Fault.AT_AN_END else fault
    if found in (0, -1) and kind is Kind.SCATTERED and not _is_long(fit):
        return Fault.DOUBTFUL  # a hole
    is_between = min(beside) <= found <= max(beside)
    if kind is Kind.MENU:
        return _in_a_menu(fit, found, expected, beside, [comparison.expected[place] for place in fit.body])
    if kind is Kind.COUNTS and is_between and min(beside) <= expected <= max(beside) and _is_sorted(comparison):
        return Fault.DOUBTFUL  # the boundary between two buckets has moved
    return Fault.TYPO if is_typo(found, expected) else Fault.STRAY


def _overflows(fit: Fit, kind: NumberType | None, found: Number, expected: Number) -> bool:
    """As 32768 does in 16 signed bits, and 256 in a byte."""
    return bool(kind and not kind.holds(expected) and abs(found - kind.convert(expected)) <= fit.rule.doubt)


def _has_wrapped(fit: Fit, found: Number, expected: Number) -> bool:
    """In two's complement, 65535 is next to 0."""
    words = (word for word in (2**8, 2**16, 2**32) if min(found, expected) >= 0 and max(found, expected) <= word)
    return any(word - abs(found - expected) <= fit.rule.doubt for word in words)


def _is_nudged(comparison: Comparison, found: Number, expected: Number) -> bool:
    """A peak that is kept inside some range, or a zero that is kept from being one."""
    low, high = min(comparison.expected), max(comparison.expected)
    is_peak = expected in (low, high) or is_marker(expected) or is_marker(-expected)  # those, in two's complement
    return is_peak and abs(found - expected) <= (high - low) * policy.NUDGE_SHARE


def _are_peaks_pulled_in(fit: Fit, comparison: Comparison) -> bool:
    """Nobody mistypes every peak, and nothing else. But a type that is too small spoils them all."""
    return all(
        _is_nudged(comparison, found, expected) and not _overflows(fit, comparison.table.type, found, expected)
        for found, expected in _pairs(comparison, comparison.edits)
    )


def _is_sorted(comparison: Comparison) -> bool:
    inner = list(comparison.expected[1:-1])
    return sorted(inner) in (inner, inner[::-1])


def _at_an_end(kind: Kind, found: Number, expected: Number, beside: list[Number]) -> Fault:
    if (
        kind in (Kind.CALENDAR, Kind.FRACTIONS)
        and not is_marker(found)
        and (found not in beside or abs(found - expected) <= 1)
    ):
        return Fault.STRAY
    if is_marker(found) or found in beside or not is_typo(found, expected):
        return Fault.AT_AN_END
    if kind is Kind.MENU and (is_round(found) or abs(found - expected) == 1):
        return Fault.AT_AN_END  # a limit
    return Fault.TYPO


def _in_a_menu(fit: Fit, found: Number, expected: Number, beside: list[Number], series: list[Number]) -> Fault:
    if min(beside) < found < max(beside):
        if is_round(found):
            return Fault.CHOSEN if fit.family.is_picked_from else Fault.DOUBTFUL
        return Fault.TYPO if is_typo(found, expected) else Fault.DOUBTFUL
    if has_other_zeros(found, expected) or (found == -expected and not is_marker(found)):
        return Fault.TYPO
    if found in series or is_marker(found):
        return Fault.DOUBTFUL  # a code that means the same as another, or is reserved
    if is_round(found) and found > 0 and not all(map(is_decimal, series)):
        return Fault.DOUBTFUL  # among single flags, a few together
    return Fault.TYPO if is_typo(found, expected) else Fault.STRAY
