"""What a difference means. Each verdict gives its reason.

Two questions decide a finding: is this surely that table, and does the difference look like a mistake?
"""

from enum import Enum, auto
from typing import NamedTuple

from consistency_lint.findings import Safety, Severity
from consistency_lint.tables import thresholds
from consistency_lint.tables.known.names import Claim


class Difference(Enum):
    NONE = auto()
    SLIP = auto()  # a digit, a sign, a swap, a stray entry, a dropped or doubled run
    LOOSE_ENTRY = auto()  # a slip in a small number that variants change
    LAST_BIT = auto()  # each wrong entry is the next float
    MIRRORED = auto()  # one magnitude is another, in both signs
    LOST_BITS = auto()  # the literals are right, and their type cannot hold them
    ZEROS = auto()
    CUT_OFF = auto()
    SHIFTED = auto()  # it starts early or late, and is otherwise right
    TAIL = auto()  # other values follow the table
    REORDERED = auto()
    OTHER_WORDS = auto()
    MANY = auto()


class Evidence(NamedTuple):
    """About a table that may be a known one."""

    name: Claim
    difference: Difference
    slips: int
    length: int  # of the known table
    share_right: float  # of the entries that the copy is meant to hold
    share_of_values: float  # of their distinct values
    values: int  # distinct ones that are right
    wide_values: int
    irregular_values: int
    is_part: bool
    share_beyond: float  # entries beyond the known table's ends, as a share of its length
    is_transformed: bool
    is_crc: bool
    is_variant: bool  # it differs just as a known variant does
    is_derived: bool  # it is made of the known table's own words, in some other arrangement
    is_wholly_read: bool  # nothing in it was not understood, and it has no `#if`
    may_be_miscounted: bool  # its entries are out of step, and what was not understood may be why
    columns: int = 1  # known ones that the copy holds
    keyed_rows: int = 0  # wholly right ones, if rows were found by their keys


class Verdict(NamedTuple):
    severity: Severity | None  # None: there is nothing to report
    reason: str
    fix: Safety | None = "unsafe"  # content shows where a table came from, never that it was meant to follow it


AGREES = Verdict(None, "it agrees")
VARIANT = Verdict(None, "it is a known variant")
PINNED = Verdict("error", "a rule pins it", "safe")

_MAY_BE_MEANT = {
    Difference.SLIP: "the difference looks like a slip",
    Difference.LOOSE_ENTRY: "the difference looks like a slip, but it is in an entry that variants change",
    Difference.LAST_BIT: "it differs only in the last bit of a float, which rounding may explain",
    Difference.MIRRORED: "only one magnitude differs, in both signs, as between dialects of a format",
    Difference.SHIFTED: "every entry stands at another index",
    Difference.CUT_OFF: "it stops short",
    Difference.TAIL: "other values follow it, which may be meant",
    Difference.REORDERED: "its entries are in another order, which may be meant",
    Difference.OTHER_WORDS: "it has wholly other words in one place, which may be meant",
    Difference.MANY: "many entries differ, which may be meant",
}


def judge(evidence: Evidence) -> Verdict | None:
    """None: the table only looks like the known one."""
    if evidence.difference is Difference.NONE:
        return AGREES if _is_a_copy(evidence) else None
    if evidence.is_variant:
        return VARIANT
    if evidence.is_derived or evidence.may_be_miscounted:
        return None
    if not evidence.is_wholly_read:  # a name alone can convict only a table whose every entry is known
        evidence = evidence._replace(name=min(evidence.name, Claim.CLAIMS))
    return _error(evidence) or _warning(evidence)


def _is_a_copy(evidence: Evidence) -> bool:
    if evidence.name >= Claim.CLAIMS and not evidence.is_part:
        return True
    if evidence.is_part:
        return evidence.irregular_values >= thresholds.PART_IRREGULAR and not evidence.share_beyond
    return evidence.values >= thresholds.COPY_VALUES and not _is_mere_count(evidence)


def _is_mere_count(evidence: Evidence) -> bool:
    """Some scale and offset turn any count into any other, and a long count passes through many short ones."""
    is_far_fetched = evidence.is_transformed or evidence.share_beyond > thresholds.END_SHARE
    return is_far_fetched and evidence.irregular_values < thresholds.COUNT_IRREGULAR


def _identity(evidence: Evidence) -> str | None:
    """Why this is surely that table."""
    if evidence.share_right < thresholds.SURE_SHARE or evidence.share_of_values < thresholds.CLAIMED_SHARE:
        return None
    if evidence.name >= Claim.DESCRIBES:
        return "its name and its content say which table it is"
    is_distinctive = (
        evidence.values >= thresholds.SURE_SMALL_VALUES
        or evidence.is_crc
        or evidence.columns >= thresholds.SURE_COLUMNS
    )
    is_long = evidence.length >= thresholds.LONG_TABLE and is_distinctive
    if is_long or evidence.wide_values >= thresholds.SURE_WIDE_VALUES:
        return "its content can be no other table"
    return None


def _is_half_right(evidence: Evidence) -> bool:
    share = min(evidence.share_right, evidence.share_of_values)
    return evidence.length >= thresholds.CLAIMED_LENGTH and share >= thresholds.CLAIMED_SHARE


def _error(evidence: Evidence) -> Verdict | None:
    identity, difference = _identity(evidence), evidence.difference
    if identity and difference is Difference.SLIP:
        return Verdict("error", f"{identity}, and the difference is a slip")
    if identity and difference is Difference.SHIFTED:
        return Verdict("error", f"{identity}, and every entry stands at another index")
    if identity and difference is Difference.LOST_BITS:
        return Verdict("error", "its literals are that table's, and their type cannot hold them", None)
    if identity and difference is Difference.CUT_OFF:
        return Verdict("error", f"{identity}, and it is cut off")
    if difference is Difference.TAIL:
        is_named = evidence.name >= Claim.DESCRIBES
        return Verdict("error", f"{identity}, and it goes on past its end") if identity and is_named else None
    if difference in (Difference.REORDERED, Difference.OTHER_WORDS, Difference.LOOSE_ENTRY, Difference.LAST_BIT):
        return None
    if evidence.name is Claim.SPECIFIC:
        content = "only zeros" if difference is Difference.ZEROS else "other content"
        return Verdict("error", f"it bears that table's own name, and has {content}")
    if difference is Difference.MANY and evidence.keyed_rows >= thresholds.SURE_ROWS:
        return Verdict("error", "so many whole rows are that table's that it can be no other, and many are wrong", None)
    if evidence.name is Claim.CLAIMS and _is_half_right(evidence):
        return Verdict("error", "its name claims that table, and much of it is right and much is not")
    return None


def _is_near_miss(evidence: Evidence) -> bool:
    if _is_mere_count(evidence) or evidence.values < thresholds.NEAR_VALUES:
        return False
    if evidence.is_part:
        return evidence.slips == 1 and _is_a_copy(evidence)
    return evidence.slips == 1 or evidence.irregular_values >= thresholds.NEAR_IRREGULAR


def _warning(evidence: Evidence) -> Verdict | None:
    what = _MAY_BE_MEANT.get(evidence.difference)
    if not what:
        return None
    if evidence.name is Claim.SPECIFIC:
        return Verdict("warning", f"it bears that table's own name, but {what}")
    if evidence.difference is Difference.LOOSE_ENTRY:
        return Verdict("warning", what) if _is_near_miss(evidence) else None
    is_one_word = evidence.difference is Difference.OTHER_WORDS and evidence.slips == 1
    if is_one_word or evidence.difference in (Difference.MIRRORED, Difference.LAST_BIT):
        return Verdict("warning", what) if _identity(evidence) or _is_near_miss(evidence) else None
    if evidence.difference in (Difference.SLIP, Difference.SHIFTED):
        reason = f"{what}, but the numbers are small and the name does not say which table it is"
        return Verdict("warning", reason) if _is_near_miss(evidence) else None
    identity = _identity(evidence)
    if identity and (
        evidence.length >= thresholds.CLAIMED_LENGTH or evidence.wide_values >= thresholds.SURE_WIDE_VALUES
    ):
        return Verdict("warning", f"{identity}, but {what}")
    if evidence.name >= Claim.DESCRIBES and _is_half_right(evidence):
        return Verdict("warning", f"its name describes that table, but {what}")
    return None
