"""What is wrong with a quantiser's result. Its scales are judged by the best codes for them, and then its codes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from consistency_lint.backends.interface import Array
from consistency_lint.confirm.ops.quantize.inputs import FEW_LEVELS, ONE_SIGNED, OUTLIER, RANDOM, SCATTERED, TINY
from consistency_lint.confirm.ops.quantize.measures import Measures
from consistency_lint.confirm.ops.quantize.reference import finest_span, has_sub_scales
from consistency_lint.wording import ranges, some

SCALE, CODES, ORDER = "scale", "codes", "order"

_NEGLIGIBLE = 2.0**-20  # an error; engines keep a scale above zero with a constant of this size
# Its root mean square error, in halves of the reference's step. A scale of max / 128 clips equal values by a step.
_WORST_BLOCK = 2.1
_MOST_CLIPPED = 0.3  # of a block's largest magnitude
_KEPT = 0.5  # of an outlier
# The most squared error, over the reference's. It spreads more with sub-scales, uneven levels or values of one sign.
_AS_NEAR, _ROUGHLY_AS_NEAR = 1.3, 1.8
_ENOUGH_TO_AVERAGE, _ENOUGH_BLOCKS = 2048, 4
_FINE_GRID = 16  # levels
# The most squared error, over that of the best codes. A scale that is fitted to the codes afterwards leaves a few
# of them second best, on either side. Truncation gives 4.
_REFITTED, _REFITTED_AT_ONE_PLACE, _BIASED = 1.3, 2.0, 1.02
_ENOUGH_AT_ONE_PLACE = 64
_ONE_SIDED, _ENOUGH_FOR_A_SIDE = 0.97, 16
_EXPLAINED = 1.15  # the same measure, once a wrong factor is taken out
_MOSTLY, _OFTEN = 0.5, 0.3
_TINY_ERROR, _TINY_ERROR_WITH_OFFSET = 1.1, 3  # of a block's largest magnitude; zeros would give 1


class Fault(NamedTuple):
    part: str
    message: str  # it continues a sentence that starts with the kernel's name
    measures: Measures
    is_wrong: Array


def faults_in(all_kinds: Measures) -> Iterator[Fault]:
    """The first is the likeliest cause."""
    yield from _not_finite(all_kinds)
    measures = all_kinds.only(all_kinds.kinds != TINY)
    scattered = measures.only(np.isin(measures.kinds, SCATTERED))
    yield from _in_another_order(measures.only(measures.kinds == RANDOM))
    yield from _outliers_lost(measures.only(measures.kinds == OUTLIER))
    yield from _too_far(measures, measures.least_error, SCALE)
    yield from _far_codes(measures)
    yield from _rounded_badly(scattered)
    yield from _too_far(measures, measures.error, CODES)
    yield from _tiny_values(all_kinds.only(all_kinds.kinds == TINY))


def _where(measures: Measures, is_wrong: Array) -> str:
    """The kinds of block, unless it happens in ordinary ones."""
    kinds = sorted({*measures.kinds[is_wrong.any(axis=1)].tolist()})
    return "" if RANDOM in kinds else f" in a block of {some(kinds, 3)}"


def _not_finite(measures: Measures) -> Iterator[Fault]:
    for part, values in ((SCALE, measures.span), (CODES, measures.decoded)):
        if (is_wrong := ~np.isfinite(values)).any():
            what = "a scale" if part == SCALE else "a code"
            yield Fault(part, f"stores {what} that is NaN or infinite{_where(measures, is_wrong)}", measures, is_wrong)


def _in_another_order(measures: Measures) -> Iterator[Fault]:
    is_wrong = measures.excess > measures.step
    if not is_wrong.any() or len(measures.x) < _ENOUGH_BLOCKS or len(measures.levels.grid) <= FEW_LEVELS:
        return
    if is_wrong[:, is_wrong.any(axis=0)].mean() < _OFTEN:
        return
    apart = np.abs(np.sort(measures.decoded) - np.sort(measures.x))
    if (apart <= 2 * measures.bound + measures.slack.max(axis=1, keepdims=True)).all():
        places = ranges(np.flatnonzero(is_wrong.any(axis=0)).tolist())
        yield Fault(ORDER, f"stores the right codes in another order, at places {places}", measures, is_wrong)


def _outliers_lost(measures: Measures) -> Iterator[Fault]:
    """At some places and not at others."""
    is_outlier = np.abs(measures.x) == np.abs(measures.x).max(axis=1, keepdims=True)
    kept = np.where(is_outlier, measures.best / measures.x, 0).max(axis=1)
    is_lost = kept < _KEPT * kept.max(initial=0)
    if not is_lost.any():
        return
    is_wrong, is_negative = is_outlier & is_lost[:, None], measures.x[is_outlier] < 0
    if (is_lost == is_negative).all() or (is_lost != is_negative).all():
        sign = "negative" if is_negative[is_lost][0] else "positive"
        message = f"leaves {sign} values out of the range that sets its scale, and so clips them"
    else:
        places = ranges(np.flatnonzero(is_wrong.any(axis=0)).tolist())
        message = f"takes its maximum over only a part of a block: an outlier at {places} is clipped"
        message += "; or it stores their sub-scales wrongly" if has_sub_scales(measures.levels) else ""
    yield Fault(SCALE, message, measures, is_wrong)


def _too_far(measures: Measures, error: Array, part: str) -> Iterator[Fault]:
    """From the input, beside the reference: on average for each kind of block, and then in any one block."""
    levels = measures.levels
    slack = measures.slack + finest_span(levels) + _NEGLIGIBLE
    is_plain = levels.is_even and len(levels.grid) >= _FINE_GRID and not has_sub_scales(levels)
    for kind in SCATTERED:
        is_chosen = measures.kinds == kind
        if is_chosen.sum() < _ENOUGH_BLOCKS or error[is_chosen].size < _ENOUGH_TO_AVERAGE:
            continue
        # Each block counts the same, whatever its magnitude.
        sides = error, measures.reference_error, measures.slack
        found, expected, allowed = (((each / measures.bound)[is_chosen] ** 2).sum() for each in sides)
        if found > (_AS_NEAR if is_plain and kind not in ONE_SIGNED else _ROUGHLY_AS_NEAR) * (expected + allowed):
            is_wrong = is_chosen[:, None] & (error > measures.reference_error)
            how = f"{np.sqrt(found / expected):.3g} times as far from its input as the reference quantiser's"
            yield Fault(part, f"{_cause(measures, is_wrong, part)}: the result is {how}", measures, is_wrong)

    beyond = (error - slack).clip(0)
    is_wrong = np.sqrt((beyond**2).mean(axis=1, keepdims=True)) > _WORST_BLOCK * measures.bound
    is_wrong = is_wrong & (beyond > measures.bound)
    if len(levels.grid) > FEW_LEVELS:
        is_wrong |= beyond > np.maximum(2 * measures.bound, _MOST_CLIPPED * np.abs(measures.x).max(1, keepdims=True))
    if is_wrong.any():
        yield Fault(part, _cause(measures, is_wrong, part), measures, is_wrong)


def _cause(measures: Measures, is_wrong: Array, part: str) -> str:
    where = _where(measures, is_wrong)
    if part == CODES:
        return f"chooses its scales and codes badly{where}"
    ratios = np.abs(measures.span[is_wrong]) / measures.reference_span[is_wrong]
    ratio = np.median(ratios[np.isfinite(ratios)]) if np.isfinite(ratios).any() else 1
    if np.isclose(ratio, 1, atol=0.01):
        return f"stores a scale or an offset that does not fit its values{where}"
    return f"stores a scale {ratio:.3g} times the reference's{where}"


def _far_codes(measures: Measures) -> Iterator[Fault]:
    """More than a step from the nearest."""
    is_wrong = measures.excess > measures.step + _NEGLIGIBLE
    if not is_wrong.any():
        return
    is_at_an_end = np.abs((measures.best - measures.first) / measures.span - 0.5) > 0.49
    has_wrapped = is_wrong & is_at_an_end & (measures.error > _MOSTLY * np.abs(measures.span))
    # A code that is too wide may also spill into one neighbour.
    if 2 * has_wrapped.sum() >= is_wrong.sum():
        message = "does not clamp: a value at the end of the range wraps round to the other end"
        yield Fault(CODES, message, measures, has_wrapped)
    places = np.flatnonzero(is_wrong.any(axis=0))
    at = f" at places {ranges(places.tolist())}" if len(places) <= _MOSTLY * is_wrong.shape[1] else ""
    message = f"stores codes{at} that are far from the nearest for its own scale{_where(measures, is_wrong)}"
    yield Fault(CODES, message, measures, is_wrong)


def _rounded_badly(measures: Measures) -> Iterator[Fault]:
    is_wrong = measures.excess > _NEGLIGIBLE
    if not is_wrong.any():
        return
    weights = measures.levels.format.weights
    errors = np.where(is_wrong, measures.error, measures.least_error), measures.least_error
    found, least = (((each / measures.bound) ** 2).reshape(-1, weights) for each in errors)
    ratio, habit = found.sum() / least.sum(), _habit(measures, is_wrong)
    has_enough = found.size >= _ENOUGH_TO_AVERAGE
    at_places = found.sum(axis=0) > _REFITTED_AT_ONE_PLACE * least.sum(axis=0)
    is_at_a_place = len(found) >= _ENOUGH_AT_ONE_PLACE and at_places.any()
    if is_at_a_place or (has_enough and ratio > (_BIASED if habit else _REFITTED)):
        places = np.flatnonzero(is_wrong.reshape(-1, weights).any(axis=0))
        at = f" at places {ranges(places.tolist())}" if len(places) <= _MOSTLY * weights else ""
        message = f"{habit or 'does not round to the nearest code'}{at}"
        yield Fault(CODES, f"{message}: {is_wrong.mean():.0%} of its codes are not the nearest", measures, is_wrong)


def _habit(measures: Measures, is_wrong: Array) -> str:
    if is_wrong.sum() < _ENOUGH_FOR_A_SIDE:
        return ""
    x, decoded, least = (each / measures.bound for each in (measures.x, measures.decoded, measures.least_error))
    gain = (x * decoded).sum() / (x * x).sum()
    is_explained = ((decoded / gain - x) ** 2).sum() < _EXPLAINED * (least**2).sum()
    if is_explained and measures.levels.is_even and ((decoded - x) ** 2).sum() > _REFITTED * (least**2).sum():
        return f"stores a scale {gain:.4g} times the one that chose its codes"
    x, moved = measures.x[is_wrong], (measures.decoded - measures.best)[is_wrong]
    is_negative = (x < 0).mean()
    for habit, holds in (
        ("rounds negative values toward zero, not to the nearest code", (moved > 0) & (x < 0) & (is_negative == 1)),
        ("truncates toward zero, and does not round", moved * x < 0),
        ("truncates downward, and does not round", moved < 0),
        ("rounds up, not to the nearest code", moved > 0),
        ("rounds away from zero, not to the nearest code", moved * x > 0),
        ("truncates its codes, and does not round", moved * measures.span[is_wrong] < 0),
        ("rounds its codes up, not to the nearest", moved * measures.span[is_wrong] > 0),
    ):
        if holds.mean() > _ONE_SIDED:
            return habit
    return ""


def _tiny_values(measures: Measures) -> Iterator[Fault]:
    """They may be lost, as their scale may underflow; but the result may be no worse than that."""
    levels, largest = measures.levels, np.abs(measures.x).max(axis=1, keepdims=True)
    allowed = _TINY_ERROR * largest + finest_span(levels) * np.diff(levels.grid).max()
    if levels.zero is None or has_sub_scales(levels) or len(levels.grid) <= FEW_LEVELS:
        allowed = _TINY_ERROR_WITH_OFFSET * largest + finest_span(levels)
    if (is_wrong := measures.error > allowed + _NEGLIGIBLE).any():
        message = "is further from a block of tiny values than zeros would be, as when their codes overflow"
        yield Fault(CODES, message, measures, is_wrong)
