"""What a difference from an inferred rule means. Every threshold that decides a family's verdict is here.

The rule comes from the table itself, and many tables leave theirs on purpose. So beside "is this surely that rule?" and
"does it look like a mistake?" stands a third question: would anyone choose this value? Even so, the answer is
never more than a warning.
"""

import math
from enum import IntEnum, auto
from typing import NamedTuple

from consistency_lint.tables.families.model import Kind
from consistency_lint.tables.verdicts.policy import AGREES, Verdict


class Enough(NamedTuple):
    """Entries that must follow a rule."""

    listed: int  # to say that a table with no fault follows it; and for a fault under a name that says so
    near: int  # for a warning under a neutral name
    long: int  # for a warning, under a neutral name, of a difference that may be meant


# Is this surely that rule?
ENOUGH = {
    Kind.MENU: Enough(listed=6, near=7, long=18),
    Kind.CALENDAR: Enough(listed=10, near=10, long=11),
    Kind.SCATTERED: Enough(listed=8, near=14, long=60),
    Kind.COUNTS: Enough(listed=14, near=15, long=60),
    Kind.CURVE: Enough(listed=7, near=11, long=60),
    Kind.FRACTIONS: Enough(listed=2, near=2, long=6),
}
NEAR_VALUES = 4  # distinct ones, for a warning under a neutral name; a short run of two values is too easily met
NOISE_UNITS = 2.5  # of the last place, that a right entry may stray from a curve
NOISE_SHARE = 2e-5  # or this share of its height, as single precision or a short pi leave

PRECISE = 10_000  # times the tolerance, that a curve spans if even a short one is worth a warning
NAMED_BEND = 6  # times the tolerance, that a curve must depart from a straight line if the name says which it is
BEND = 20  # and under a neutral name
CURVE_BITS = 40  # of agreement, beyond what four free parameters would give any smooth table

# Does the difference look like a mistake?
SLIP_SHARE = 1 / 8  # of the entries; with more wrong ones, it is another table
CALENDAR_SLIPS = 2
STRAY_SLIPS = 2  # more wrong entries that are not typos have a reason
NOISE_GAP = 3  # a wrong entry is this many times further from a curve than any right one
DOUBT = 10  # and up to this many times the tolerance, it may still be rounding
LAST_DIGIT_LENGTH = 32  # entries that must be exact, for one that is off by one to stand out
TYPO_DIGITS = 3  # in a shorter number, any other number is a digit away

# Would anyone choose it?
ROUND_DIGITS = 2  # significant ones
NUDGE_SHARE = 0.01  # of a curve's range, by which a peak or a zero may be moved on purpose


def is_telling(bend: float, entries: int, *, is_named: bool) -> bool:
    """Whether to follow a curve says anything. To within a unit or two, any ramp or bump of small numbers does."""
    if is_named:
        return bend >= NAMED_BEND
    return bend >= BEND and (entries - 4) * math.log2(bend) >= CURVE_BITS


class End(NamedTuple):
    """About equal entries at one end of a table, which do not follow its rule."""

    kind: Kind
    is_named: bool
    is_start: bool
    entries: int
    is_marker: bool  # 0, 1, -1, the most that fits, the first entry again, or a number out of all range
    is_repeated: bool  # the last right entry, held
    is_zero_for_one: bool
    is_typo: bool
    has_a_year: bool  # twelve entries are left without these


def is_sentinel(end: End) -> bool:
    if end.is_zero_for_one and end.is_named and end.entries == 1:
        return False  # pow10[0] is 1
    if end.kind is Kind.CALENDAR and not end.has_a_year:
        return False
    if end.entries > 1 or end.is_marker:
        return True
    if end.is_repeated:  # after a curve, that is a guard for interpolation
        return not end.is_named or end.kind is Kind.CURVE
    if end.kind is Kind.MENU:
        return not end.is_typo
    return end.kind is Kind.COUNTS and end.is_start  # the code treats 0 apart


class Fault(IntEnum):
    """From the plainest mistake to the likeliest choice. A table is judged by its last."""

    NONE = 0
    OVERFLOW = auto()  # the value is right, and its type cannot hold it
    TYPO = auto()  # a digit, a sign or a zero in a long number
    STRAY = auto()  # any other value, a swap, or a dropped or doubled run, where nobody would want it
    AT_AN_END = auto()
    LAST_DIGIT = auto()
    LEFT_OUT = auto()  # of a list from which one may pick
    DOUBTFUL = auto()  # a hole, a repeat, a round number, another order, a moved boundary, or mirrored faults
    CHOSEN = auto()  # a round number among an instrument's ranges, a shorter fraction, or a stretch of other values


class Evidence(NamedTuple):
    what: str
    kind: Kind
    is_named: bool
    right: int  # entries
    values: int  # distinct ones among them
    slips: int
    fault: Fault
    is_in_the_middle: bool  # no wrong entry is near an end
    is_exact: bool  # the rule gives the other entries to the last digit
    resolution: float  # the range of the right entries, over the tolerance


_MAY_BE_MEANT = {
    Fault.AT_AN_END: "the entry is at an end, and may be a sentinel",
    Fault.LAST_DIGIT: "only the last digit differs, which other rounding may explain",
    Fault.LEFT_OUT: "what it leaves out or adds may be meant",
    Fault.DOUBTFUL: "the difference may be meant",
}


def judge(evidence: Evidence) -> Verdict | None:
    """None: the table only looks as if it followed the rule."""
    if evidence.right < ENOUGH[evidence.kind].listed:
        return None
    if evidence.fault is Fault.NONE:
        return AGREES
    return _fault(evidence)


def _fault(evidence: Evidence) -> Verdict | None:
    fault = evidence.fault
    if _is_another_table(evidence):
        return None
    if fault is Fault.STRAY and evidence.slips > STRAY_SLIPS:
        fault = Fault.DOUBTFUL
    content = f"the rest of it is {evidence.what}"
    if evidence.is_named:
        content = f"its name and its content say that it is {evidence.what}"
    if fault > Fault.STRAY:
        reason = f"{content}, but {_MAY_BE_MEANT[fault]}"
        return Verdict("warning", reason) if _is_worth_a_look(evidence, fault) else None
    if not (evidence.is_named or _is_precise(evidence) or _is_near(evidence)):
        return None
    if fault is Fault.OVERFLOW:
        return Verdict("warning", f"{content}, and its type cannot hold the peak", None)
    return Verdict("warning", f"{content}, and the difference looks like a slip")


def most_slips(kind: Kind, length: int) -> float:
    return CALENDAR_SLIPS if kind is Kind.CALENDAR else max(1, length * SLIP_SHARE)


def _is_another_table(evidence: Evidence) -> bool:
    if evidence.fault is Fault.CHOSEN or evidence.slips > most_slips(evidence.kind, evidence.right + evidence.slips):
        return True
    return evidence.fault > Fault.STRAY and evidence.slips > STRAY_SLIPS


def _is_precise(evidence: Evidence) -> bool:
    return evidence.kind is Kind.CURVE and evidence.resolution >= PRECISE


def _is_near(evidence: Evidence) -> bool:
    enough = ENOUGH[evidence.kind]
    is_varied = evidence.kind is not Kind.COUNTS or evidence.values >= NEAR_VALUES
    return evidence.right >= (enough.near if is_varied else enough.long)


def _is_worth_a_look(evidence: Evidence, fault: Fault) -> bool:
    """Another curve that is nearly this one parts from it by a little, and at the ends."""
    if fault in (Fault.LAST_DIGIT, Fault.AT_AN_END) and not (evidence.is_exact or evidence.is_in_the_middle):
        return evidence.is_named and (evidence.kind is not Kind.CURVE or _is_precise(evidence))
    return evidence.is_named or evidence.right >= ENOUGH[evidence.kind].long
