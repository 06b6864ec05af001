"""Lays a rule along a table: which entries follow it, which are the table's own sentinels, and how many are dropped."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from consistency_lint.source.numbers import Number
from consistency_lint.tables.families import policy
from consistency_lint.tables.families.model import Family, Kind, Rule, Sample, number
from consistency_lint.tables.families.slips import is_marker, is_typo
from consistency_lint.tables.families.values import is_within, tabulate
from consistency_lint.tables.model import Values

_MOST_SHIFT = 32  # entries dropped or doubled in a row
_SIGN_BITS = (2**15, 2**31)
_MOST_WRAPPED = 2
_ROUNDING = 0.005  # relative; the comparison itself decides whether floats this near are rounded or wrong


class Fit(NamedTuple):
    family: Family
    rule: Rule  # with the sentinels written into its formula
    is_named: bool
    length: int  # that the table should have
    body: range  # the entries of the rule that are no sentinels
    slips: int

    @property
    def is_whole_story(self) -> bool:
        return not self.slips and (len(self.body) == self.length or not self.rule.tolerance)

    @property
    def cost(self) -> tuple[int, int, float]:
        """A sentinel counts against a rule as a slip does. Between equals, the one that reports less wins."""
        return self.slips + self.length - len(self.body), self.slips, self.rule.tolerance


def fit_of(family: Family, rule: Rule, sample: Sample) -> Fit | None:
    """None if too much of the table does not follow the rule."""
    values = sample.values
    most_shift = min(_MOST_SHIFT, len(values) // 6) if family.kind is not Kind.MENU else 1
    exact = tabulate(rule.formula, len(values) + most_shift)

    def agrees(at: int, source: int) -> bool:
        found, expected = values[at], exact[source]
        if expected is None or found == expected:
            return expected is not None
        if rule.tolerance:
            return is_within(found, expected, rule.tolerance)
        return isinstance(found, float) and abs(expected) < 2**1000 and math.isclose(found, expected, rel_tol=_ROUNDING)

    wrong = [at for at in range(len(values)) if not agrees(at, at)]
    # -32768 is often written `(q15_t) 0x8000`, with a type that only another file defines.
    wrapped = [at for at in wrong if values[at] in _SIGN_BITS and exact[at] == -values[at]][:_MOST_WRAPPED]
    wrong = [at for at in wrong if at not in wrapped]
    first = _sentinels(family, sample, exact, wrong, is_start=True)
    stop = len(values) - _sentinels(family, sample, exact, wrong, is_start=False)
    wrong = [at for at in wrong if first <= at < stop]
    shift = _shift(values, wrong, most_shift, agrees) if len(wrong) > 1 else 0
    if shift:
        last = len(values) - 1
        stop = len(values) - (not agrees(last, last + shift))
    slips = 1 if shift else len(wrong)
    body = range(first, stop + shift)
    if slips > max(policy.CALENDAR_SLIPS, len(body) * policy.SLIP_SHARE) or len(body) < 2:
        return None
    if None in exact[body.start : body.stop]:
        return None
    formula = "".join(f"{values[at]} if i == {at} else " for at in wrapped) + rule.formula
    if stop < len(values):
        formula = f"{number(values[-1])} if i >= {body.stop} else {formula}"
    if first:
        formula = f"{number(values[0])} if i {'== 0' if first == 1 else f'< {first}'} else {formula}"
    return Fit(family, rule._replace(formula=formula), sample.is_named, len(values) + shift, body, slips)


def _shift(values: Values, wrong: list[int], most: int, agrees: Callable[[int, int], bool]) -> int:
    """How many entries are dropped where the first wrong one is, if that explains the rest. Negative: doubled."""
    stop = len(values) - is_marker(values[-1])
    for size in range(1, most + 1):
        for shift in (size, -size):
            rest = range(wrong[0] + max(0, -shift), stop)
            if len(rest) > size and all(agrees(at, at + shift) for at in rest):
                return shift
    return 0


def _sentinels(
    family: Family, sample: Sample, exact: Sequence[Number | None], wrong: list[int], *, is_start: bool
) -> int:
    """How many entries at one end hold a value of the table's own, such as a terminator, padding or a limit."""
    values = sample.values
    places = range(len(values)) if is_start else range(len(values) - 1, -1, -1)
    found, expected, is_wrong = values[places[0]], exact[places[0]], set(wrong)
    alike = next((count for count, at in enumerate(places) if values[at] != found), len(values))
    run = max((count + 1 for count in range(alike) if places[count] in is_wrong), default=0)
    if not run or alike == len(values):
        return 0
    if expected is None or (sample.is_whole and not isinstance(expected, int) and abs(expected) < 1):
        return run  # the rule has nothing to put there
    if places[0] not in is_wrong:
        return 0
    defined = [each for each in exact if each is not None]
    is_mistyped = is_typo(found, expected)
    is_far_out = not min(defined) <= found <= max(defined) and not is_mistyped
    evidence = policy.End(
        kind=family.kind,
        is_named=sample.is_named,
        is_start=is_start,
        entries=run,
        is_marker=is_marker(found) or is_far_out or (not is_start and found == values[0]),
        is_repeated=run < alike,
        is_zero_for_one=is_start and (found, expected) == (0, 1),
        is_typo=is_mistyped,
    )
    return run if policy.is_sentinel(evidence) else 0
