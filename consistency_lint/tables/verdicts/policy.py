"""What a difference from a known table means. Each verdict gives its reason.

Two questions decide a finding: is this surely that table, and does the difference look like a mistake?
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from consistency_lint.syntax.numbers import Number
from consistency_lint.tables import thresholds
from consistency_lint.tables.known.names import Claim
from consistency_lint.tables.verdicts.numbers import count_irregular, is_wide
from consistency_lint.tables.verdicts.outcome import AGREES, Verdict

_SAMPLE = 1024  # right entries; more cannot make a table surer


class Difference(Enum):
    NONE = "it agrees"
    SLIP = "the difference looks like a slip"  # a digit, a sign, a swap, a stray entry, a dropped or doubled run
    SHIFTED = "every entry stands at another index"
    CUT_OFF = "it is cut off"
    LOST_BITS = "its literals are right, and their type cannot hold them"
    ZEROS = "it has only zeros"
    MANY = "many entries differ"
    TAIL = "it goes on past its end"
    REORDERED = "its entries are in another order"
    OTHER_WORDS = "it has wholly other words in one place"
    LOOSE_ENTRY = "it differs in an entry that variants change"
    LAST_BIT = "it differs only in the last bit of a float"
    MIRRORED = "one magnitude is another in both signs"
    STARTS_AT_ZERO = "its first word is zero, as for a round that adds nothing"


_MISTAKES = (Difference.SLIP, Difference.SHIFTED, Difference.CUT_OFF, Difference.LOST_BITS)
_CHOICES = (Difference.TAIL, Difference.REORDERED, Difference.OTHER_WORDS, Difference.LOOSE_ENTRY, Difference.LAST_BIT)
_SLIGHT = (Difference.SLIP, Difference.SHIFTED, Difference.LOOSE_ENTRY, Difference.LAST_BIT, Difference.MIRRORED)


@dataclass(kw_only=True)
class Likeness:
    """How far a table is like a known one."""

    name: Claim
    difference: Difference
    slips: int
    length: int  # of what it is meant to cover
    meant: Sequence[Number]  # the known entries that it is meant to hold
    right: Sequence[Number]  # those that it does hold
    is_part: bool
    is_far_fetched: bool = False  # it is transformed, or lies among many other entries
    is_distinctive: bool = False  # its structure identifies it, however few its values

    @cached_property
    def values(self) -> set[Number]:
        return set(self.right)

    @cached_property
    def irregular_values(self) -> int:
        return count_irregular(self.right[:_SAMPLE])

    @property
    def has_wide_values(self) -> bool:
        return sum(map(is_wide, self.values)) >= thresholds.SURE_WIDE_VALUES

    def is_right_in(self, share: float) -> bool:
        """In that share of the entries, and in enough of their distinct values."""
        is_varied = len(self.values) >= len(set(self.meant)) * thresholds.CLAIMED_SHARE
        return is_varied and len(self.right) / max(1, len(self.meant)) >= share


def judge(likeness: Likeness) -> Verdict | None:
    """None: the table only looks like the known one."""
    name, difference, what = likeness.name, likeness.difference, likeness.difference.value
    if difference is Difference.NONE:
        return AGREES if _is_a_copy(likeness) else None
    if difference is Difference.STARTS_AT_ZERO:
        return Verdict(None, what)
    identity = _identity(likeness)
    if identity and (difference in _MISTAKES or (difference is Difference.TAIL and name >= Claim.DESCRIBES)):
        return Verdict("error", f"{identity}, and {what}", None if difference is Difference.LOST_BITS else "unsafe")
    if name is Claim.SPECIFIC and difference in _CHOICES:
        return Verdict("warning", f"it bears that table's own name, but {what}, which may be meant")
    if name is Claim.SPECIFIC:
        return Verdict("error", f"it bears that table's own name, and {what}")
    is_half_right = likeness.length >= thresholds.CLAIMED_LENGTH and likeness.is_right_in(thresholds.CLAIMED_SHARE)
    if name is Claim.CLAIMS and is_half_right and difference not in _CHOICES:
        return Verdict("error", "its name claims that table, and much of it is right and much is not")
    if difference in _SLIGHT or (difference is Difference.OTHER_WORDS and likeness.slips == 1):
        is_worth_a_look = bool(identity) or _is_near_miss(likeness)
    elif identity:
        is_worth_a_look = likeness.length >= thresholds.CLAIMED_LENGTH or likeness.has_wide_values
    else:
        is_worth_a_look = name >= Claim.DESCRIBES and is_half_right
    doubt = "but neither its name nor its content is sure to be that table's"
    reason = f"{identity}, but {what}, which may be meant" if identity else f"{what}, {doubt}"
    return Verdict("warning", reason) if is_worth_a_look else None


def _is_a_copy(likeness: Likeness) -> bool:
    if likeness.is_part:
        return likeness.irregular_values >= thresholds.PART_IRREGULAR and not likeness.is_far_fetched
    return likeness.name >= Claim.CLAIMS or _says_something(likeness, thresholds.COPY_VALUES)


def _says_something(likeness: Likeness, values: int) -> bool:
    """Some scale and offset turn any count into any other, and a long count passes through many short ones."""
    is_mere_count = likeness.is_far_fetched and likeness.irregular_values < thresholds.COUNT_IRREGULAR
    return len(likeness.values) >= values and not is_mere_count


def _identity(likeness: Likeness) -> str | None:
    """Why this is surely that table."""
    if not likeness.is_right_in(thresholds.SURE_SHARE):
        return None
    if likeness.name >= Claim.DESCRIBES:
        return "its name and its content say which table it is"
    is_distinctive = likeness.is_distinctive or len(likeness.values) >= thresholds.SURE_SMALL_VALUES
    is_sure = (likeness.length >= thresholds.LONG_TABLE and is_distinctive) or likeness.has_wide_values
    return "its content can be no other table" if is_sure else None


def _is_near_miss(likeness: Likeness) -> bool:
    if not _says_something(likeness, thresholds.NEAR_VALUES):
        return False
    if likeness.is_part:
        return likeness.slips == 1 and _is_a_copy(likeness)
    return likeness.slips == 1 or likeness.irregular_values >= thresholds.NEAR_IRREGULAR
