"""Finds the scale and offset between two lists of numbers."""

from collections.abc import Iterator, Sequence

from consistency_lint.syntax.numbers import Number, whole

PROBE = 48  # how many of a table's values are looked at in one place
_WINDOW = 5
_CELLS = 23  # how finely an outline tells heights apart
_CELL_EDGE = 0.37  # keeps simple ratios away from the edge between two cells
_HUGE = 1e30
_MOST_SCALE = 2**16
_ROUND_STEP = 8  # a round scale or offset is in eighths
_FLOAT_SLACK = 0.01
_EXACT = 1e-9
_ENOUGH_VALUES = 6


def outlines(lanes: Sequence[Number], shift: int = 0) -> Iterator[tuple[int, tuple[int, ...]]]:
    """How the first few windows rise and fall, which scaling, an offset and rounding leave unchanged."""
    for at in range(0, min(len(lanes) - shift, PROBE) - _WINDOW + 1, _WINDOW):
        window = lanes[at + shift : at + shift + _WINDOW]
        if not window:
            continue
        low, high = min(window), max(window)
        if -_HUGE < low < high < _HUGE and high - low > 1 / _HUGE and abs(sum(window)) < _HUGE:  # false with a NaN
            step = _CELLS / (high - low)
            yield at, (at, *[int((value - low) * step + _CELL_EDGE) for value in window])


def fit_scale(theirs: Sequence[Number], ours: Sequence[Number], at: int, shift: int) -> tuple[Number, Number] | None:
    """A round scale and offset that map one window onto the other, and hold beyond it."""
    old, new = theirs[at + shift : at + shift + _WINDOW], ours[at : at + _WINDOW]
    extent = max(new) - min(new)
    ratio = extent / (max(old) - min(old))
    if not 1 / _MOST_SCALE <= ratio <= _MOST_SCALE:
        return None
    has_floats = float in (*map(type, old), *map(type, new))
    scale = _round_scale(ratio, _FLOAT_SLACK if has_floats else _EXACT)
    slack = extent * _FLOAT_SLACK if has_floats else 0
    gap = min(new) - min(old) * scale
    offset = 0 if abs(gap) <= slack else whole(round(gap * _ROUND_STEP) / _ROUND_STEP)

    theirs = [value if abs(value) < _HUGE else _HUGE for value in theirs[:PROBE]]
    close = {
        place: theirs[place + moved]
        for moved in {0, shift}
        for place, value in enumerate(ours[: len(theirs) - moved])
        if place + moved >= 0 and abs(value) < _HUGE and abs(theirs[place + moved] * scale + offset - value) <= slack
    }
    is_varied = len(set(close.values())) >= min(_ENOUGH_VALUES, len(set(theirs[: len(ours)])))
    return (scale, offset) if is_varied and len(close) * 2 >= min(len(theirs), len(ours)) else None


def _round_scale(ratio: float, slack: float) -> Number:
    """A whole number, a number of eighths, or one over a whole number, if it is as good as the ratio."""
    choices = [round(ratio), round(ratio * _ROUND_STEP) / _ROUND_STEP, 1 / max(1, round(1 / ratio))]
    return whole(next((choice for choice in choices if abs(choice / ratio - 1) < slack), ratio))


def scale_of_extremes(theirs: Sequence[Number], ours: Sequence[Number]) -> Number | None:
    """The ratio of the largest magnitudes, which survives the coarsest rounding."""
    old, new = max(map(abs, theirs), default=0), max(map(abs, ours), default=0)
    if not 0 < old < _HUGE or not 0 < new < _HUGE or old == new:
        return None
    return whole(new / old)
