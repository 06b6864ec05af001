"""What a difference means. Every threshold that decides a verdict is here, and each verdict gives its reason.

Two questions decide a finding: is this surely that table, and does the difference look like a mistake?
"""

from enum import Enum, auto
from typing import NamedTuple

from consistency_lint.findings import Safety, Severity
from consistency_lint.tables.match.names import Claim

# Is this surely that table?
WIDE = 2**16  # numbers from here up do not agree by chance, and nor do long fractions
SURE_WIDE_VALUES = 4  # so many of those, in their places, identify a table
LONG_TABLE = 80  # entries; nobody tunes so many small numbers to nearly the same values
SURE_SMALL_VALUES = 48  # distinct ones that must agree in a long table
SURE_SHARE = 0.6  # of the entries, for content alone to identify a table
CLAIMED_SHARE = 0.4  # of the entries and of the distinct values, where the name claims it too
CLAIMED_LENGTH = 64  # a shorter table shares that much with its relatives
NEAR_VALUES = 6  # distinct small numbers that make a near miss worth a warning
NEAR_IRREGULAR = 7  # those among them that do not just count on, if there is more than one slip
COPY_VALUES = 4  # distinct values in an exact copy under a neutral name
COUNT_IRREGULAR = 3  # irregular ones, if it is scaled, reversed or part of a longer table as well
PART_IRREGULAR = 12  # irregular ones in a part of a table
SURE_COLUMNS = 3  # known ones side by side identify a long table, however few their values
SURE_ROWS = 48  # right in every field, under their keys, identify a table whatever the rest holds

# Does the difference look like a mistake?
SLIP_SHARE = 1 / 8  # of the entries; more wrong ones are a stale or another table
END_SHARE = 1 / 6  # of the entries; more missing or surplus at an end are a part, or a neighbour
OTHER_WIDE_RUN = 2  # wholly other words in a row, which may be meant even where the name claims the table
OTHER_SMALL_RUN = 3
DISUSED_SYMBOLS = 3  # a decoding table that does without so many has an alphabet of its own

# Is a field of these records a known column?
COLUMN_IRREGULAR = 5  # irregular values that agree show it by themselves
PLAIN_COLUMN_CELLS = 24  # beside such a field, so many must agree in one that mostly counts or repeats
LACKING_ROW_SHARE = 1 / 32  # of the rows; a copy that lacks more was meant to

# Is this a code page, and is it meant to differ?
PAGE_IRREGULAR = 5  # characters past ASCII that agree and do not just count on
PAGE_SLIPS = 3  # more characters that look mistyped are another language's letters
LOST_LETTERS = 4  # whose other case is still there; no dialect loses so many

# Is this an alphabet, and is it meant to differ?
SURE_ALPHABET = 58  # characters; a shorter one may be a list of anything, unless its name says otherwise

# Is a copy rounded?
LEAST_ROUNDED = 2  # entries; one short entry is a wrong one
LEAST_DECIMALS = 2
LEAST_DIGITS = 3  # significant ones
ORIGINAL_DIGITS = 6  # where it is the original that has fewer

# Is one unknown table a copy of another?
PAIR_VALUES = 64  # distinct ones in common
PAIR_IRREGULAR = 48
PAIR_SLIPS = 2  # under different names
PAIR_SHARE = 1 / 4  # of the entries may differ, under one name
BLOB_BYTES = 256  # a longer list of bytes may be an embedded file
RECORDS = 32  # more tables of one name in one file are a field of some data, and not copies
FAMILY = 3  # more near copies than this, of one table or in one file, differ on purpose

# Is a table with no original cut off?
CUT_OFF_ENTRIES = 16  # written
DENSE_ZERO_SHARE = 1 / 8  # with more zeros, a few more are to be expected
DENSE_VALUES = 16  # distinct ones, or a quarter of a short table


class Difference(Enum):
    NONE = auto()
    SLIP = auto()  # a digit, a sign, a swap, a stray entry, a dropped or doubled run
    LOOSE_ENTRY = auto()  # a slip in a small number that variants change
    LAST_BIT = auto()  # each wrong entry is the next float
    SUBNORMAL = auto()  # the smallest magnitude is another, in both signs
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
    is_generated: bool
    is_prose: bool
    columns: int = 1  # known ones that the copy holds
    keyed_rows: int = 0  # wholly right ones, if rows were found by their keys


class PairEvidence(NamedTuple):
    """About two tables in the project that no rule pins and that match no known table."""

    has_same_name: bool
    difference: Difference
    slips: int
    is_at_an_end: bool  # only the first or the last entry differs, as a sentinel does
    is_digit_slips: bool  # every wrong entry is a digit or a sign away
    irregular_values: int
    is_generated: bool
    bytes: int  # its length, if both are lists of bytes
    is_in_other_arm: bool  # of one `#if`
    is_numbered: bool  # the names of the two, or of their files, differ only in a number
    is_beside: bool  # in the same code


class Verdict(NamedTuple):
    severity: Severity | None  # None: there is nothing to report
    reason: str
    fix: Safety | None = "unsafe"  # content shows where a table came from, never that it was meant to follow it


AGREES = Verdict(None, "it agrees")
VARIANT = Verdict(None, "it is a known variant")
NAMESAKES = Verdict("warning", "they have one name and most of their content, but nothing says which is right")
SLIPPED_PAIR = Verdict("warning", "they differ only by a slip, but nothing says which is right")
PINNED = Verdict("error", "a rule pins it", "safe")

_MAY_BE_MEANT = {
    Difference.SLIP: "the difference looks like a slip",
    Difference.LOOSE_ENTRY: "the difference looks like a slip, but it is in an entry that variants change",
    Difference.LAST_BIT: "it differs only in the last bit of a float, which rounding may explain",
    Difference.SUBNORMAL: "only its smallest magnitude differs, as between dialects of a format",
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
    verdict = _error(evidence) or _warning(evidence)
    return verdict and softened(verdict, is_generated=evidence.is_generated, is_prose=evidence.is_prose)


def softened(verdict: Verdict, *, is_generated: bool, is_prose: bool) -> Verdict:
    """What becomes of a finding's verdict where the table stands."""
    if is_prose:  # which abbreviates and illustrates, and does not run
        return verdict._replace(severity="warning", reason=f"{verdict.reason}; but it stands in prose")
    if is_generated and verdict.severity == "warning":
        return Verdict(None, "it is generated")
    return verdict


def said_to_be_meant(verdict: Verdict) -> Verdict:
    """The comment may be about something else, so the difference is still reported."""
    reason = f"{verdict.reason}; but a comment says that something in it is deliberate"
    return verdict._replace(severity="warning", reason=reason)


def _is_a_copy(evidence: Evidence) -> bool:
    if evidence.name >= Claim.CLAIMS and not evidence.is_part:
        return True
    if evidence.is_part:
        return evidence.irregular_values >= PART_IRREGULAR and not evidence.share_beyond
    return evidence.values >= COPY_VALUES and not _is_mere_count(evidence)


def _is_mere_count(evidence: Evidence) -> bool:
    """Some scale and offset turn any count into any other, and a long count passes through many short ones."""
    is_far_fetched = evidence.is_transformed or evidence.share_beyond > END_SHARE
    return is_far_fetched and evidence.irregular_values < COUNT_IRREGULAR


def _identity(evidence: Evidence) -> str | None:
    """Why this is surely that table."""
    if evidence.share_right < SURE_SHARE or evidence.share_of_values < CLAIMED_SHARE:
        return None
    if evidence.name >= Claim.DESCRIBES:
        return "its name and its content say which table it is"
    is_distinctive = evidence.values >= SURE_SMALL_VALUES or evidence.is_crc or evidence.columns >= SURE_COLUMNS
    is_long = evidence.length >= LONG_TABLE and is_distinctive
    if is_long or evidence.wide_values >= SURE_WIDE_VALUES:
        return "its content can be no other table"
    return None


def _is_half_right(evidence: Evidence) -> bool:
    return evidence.length >= CLAIMED_LENGTH and min(evidence.share_right, evidence.share_of_values) >= CLAIMED_SHARE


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
    if difference is Difference.MANY and evidence.keyed_rows >= SURE_ROWS:
        return Verdict("error", "so many whole rows are that table's that it can be no other, and many are wrong", None)
    if evidence.name is Claim.CLAIMS and _is_half_right(evidence):
        return Verdict("error", "its name claims that table, and much of it is right and much is not")
    return None


def _is_near_miss(evidence: Evidence) -> bool:
    if _is_mere_count(evidence) or evidence.values < NEAR_VALUES:
        return False
    if evidence.is_part:
        return evidence.slips == 1 and _is_a_copy(evidence)
    return evidence.slips == 1 or evidence.irregular_values >= NEAR_IRREGULAR


def _warning(evidence: Evidence) -> Verdict | None:
    what = _MAY_BE_MEANT.get(evidence.difference)
    if not what:
        return None
    if evidence.name is Claim.SPECIFIC:
        return Verdict("warning", f"it bears that table's own name, but {what}")
    if evidence.difference is Difference.LOOSE_ENTRY:
        return Verdict("warning", what) if _is_near_miss(evidence) else None
    is_one_word = evidence.difference is Difference.OTHER_WORDS and evidence.slips == 1
    if is_one_word or evidence.difference in (Difference.SUBNORMAL, Difference.LAST_BIT):
        return Verdict("warning", what) if _identity(evidence) or _is_near_miss(evidence) else None
    if evidence.difference in (Difference.SLIP, Difference.SHIFTED):
        reason = f"{what}, but the numbers are small and the name does not say which table it is"
        return Verdict("warning", reason) if _is_near_miss(evidence) else None
    identity = _identity(evidence)
    if identity and (evidence.length >= CLAIMED_LENGTH or evidence.wide_values >= SURE_WIDE_VALUES):
        return Verdict("warning", f"{identity}, but {what}")
    if evidence.name >= Claim.DESCRIBES and _is_half_right(evidence):
        return Verdict("warning", f"its name describes that table, but {what}")
    return None


def judge_pair(evidence: PairEvidence) -> Verdict | None:
    """For two tables that differ. None: neither is a copy of the other."""
    if evidence.irregular_values < PAIR_IRREGULAR:
        return None  # code pages and the like agree on long counts
    is_slip = evidence.difference is Difference.SLIP and evidence.is_digit_slips and evidence.slips <= PAIR_SLIPS
    if (evidence.is_at_an_end or not is_slip) and not evidence.has_same_name:
        return None
    if evidence.is_generated:
        return Verdict(None, "they are generated")
    if evidence.bytes > BLOB_BYTES and not is_slip:
        return Verdict(None, "they are compiled or embedded data")
    if evidence.is_in_other_arm:
        return Verdict(None, "they are the arms of one #if")
    if evidence.is_numbered or (evidence.is_beside and not is_slip):
        return Verdict(None, "they are siblings")
    return SLIPPED_PAIR if is_slip else NAMESAKES
