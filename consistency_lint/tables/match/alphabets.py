"""Alphabets such as Base64's. People make their own all the time, so only what no choice explains is a fault."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from consistency_lint.tables import thresholds
from consistency_lint.tables.compare.comparison import Comparison
from consistency_lint.tables.compare.fitted import Absent, Fitting, fitted
from consistency_lint.tables.known.names import Claim, claim_of
from consistency_lint.tables.model import Canon, Table, Values
from consistency_lint.tables.verdicts import policy
from consistency_lint.tables.verdicts.outcome import Match
from consistency_lint.tables.verdicts.policy import Verdict

_PADDING = (0, ord("="))
_EASILY_MISREAD = frozenset(b"01IOlo")


class Slip(Enum):
    NONE = auto()
    OWN_SYMBOLS = auto()  # other punctuation, where each variant chooses its own
    REPEATED = auto()  # a character stands in another's place, and in its own too
    STRAY = auto()  # a character from outside the alphabet stands in another's place
    SWAPPED = auto()
    DROPPED = auto()
    DOUBLED = auto()


class _Reading(NamedTuple):
    slip: Slip
    alphabet: Canon
    at: int = 0


_WHAT = {
    Slip.REPEATED: "a character stands for two values",
    Slip.STRAY: "one character is not the alphabet's",
    Slip.SWAPPED: "two neighbours have changed places",
    Slip.DROPPED: "a character is missing",
    Slip.DOUBLED: "a character is doubled",
}


def match_alphabet(table: Table, alphabets: Sequence[Canon]) -> Match | None:
    if table.problems:
        return None
    readings = [reading for alphabet in alphabets for reading in _readings(_characters(table, alphabet), alphabet)]
    if not readings:
        return None
    first = min(readings, key=lambda each: (each.slip.value, not _is_named(table, each.alphabet)))
    if first.slip is Slip.NONE:
        return Match(_compared(table, first), policy.AGREES)
    verdicts = [_judge(reading, table) for reading in readings]
    verdict = verdicts[readings.index(first)]
    if not verdict or None in verdicts:  # a choice explains it, as a variant of some alphabet
        return None
    if len({reading.alphabet.values for reading in readings}) > 1:
        verdict = verdict._replace(fix=None)  # it is as near to another
    comparison = _compared(table, first)
    return Match(comparison, verdict, comparison.edits)


def compare_alphabet(table: Table, alphabet: Canon) -> Comparison | None:
    reading = next(_readings(_characters(table, alphabet), alphabet), None)
    return _compared(table, reading) if reading else None


def _characters(table: Table, alphabet: Canon) -> Values:
    values = table.values
    while values and values[-1] in _PADDING and values[-1] not in alphabet.values:
        values = values[:-1]
    return values


def _is_named(table: Table, alphabet: Canon) -> bool:
    return claim_of(table.name, alphabet) >= Claim.CLAIMS


def _readings(found: Values, alphabet: Canon) -> Iterator[_Reading]:
    """How the characters are this alphabet's, but for at most one slip."""
    expected = alphabet.values
    if abs(len(found) - len(expected)) > 1:
        return
    wrong = [at for at, (ours, theirs) in enumerate(zip(found, expected, strict=False)) if ours != theirs]
    at = wrong[0] if wrong else min(len(found), len(expected))
    if len(found) < len(expected):
        if found[at:] == expected[at + 1 :]:
            yield _Reading(Slip.DROPPED, alphabet, at)
    elif len(found) > len(expected):
        if at and found[at] == found[at - 1] and found[at + 1 :] == expected[at:]:
            yield _Reading(Slip.DOUBLED, alphabet, at)
    elif not wrong:
        yield _Reading(Slip.NONE, alphabet)
    elif alphabet.variants.loose.issuperset(wrong):
        yield _Reading(Slip.OWN_SYMBOLS, alphabet, at)
    elif len(wrong) == 1:
        yield _Reading(Slip.REPEATED if found[at] in expected else Slip.STRAY, alphabet, at)
    elif wrong == [at, at + 1] and (found[at + 1], found[at]) == expected[at : at + 2]:
        yield _Reading(Slip.SWAPPED, alphabet, at)


def _judge(reading: _Reading, table: Table) -> Verdict | None:
    """None: it may well be an alphabet of the project's own."""
    slip, alphabet, at = reading
    is_named, is_long = _is_named(table, alphabet), len(alphabet.values) >= thresholds.SURE_ALPHABET
    if slip is Slip.OWN_SYMBOLS:
        is_ambiguous = len(set(_characters(table, alphabet))) < len(alphabet.values)
        reason = f"its name says which alphabet it is, but {_WHAT[Slip.REPEATED]}, where variants differ"
        return Verdict("warning", reason) if is_named and is_ambiguous else None
    what = _WHAT[slip]
    if slip is Slip.STRAY and _keeps_the_order(table.values, at):
        return None  # it leaves out another letter than this alphabet does
    is_at_an_end = slip is Slip.DROPPED and (at in (0, len(alphabet.values) - 1) or at in alphabet.variants.loose)
    if is_named and (slip is Slip.STRAY or is_at_an_end):
        return Verdict("warning", f"its name says which alphabet it is, but {what}, which may be meant")
    if is_named:
        return Verdict("error", f"its name and its content say which alphabet it is, and {what}")
    if is_long and slip is Slip.REPEATED:
        return Verdict("error", f"its content can be no other alphabet, and {what}")
    may_be_chosen = slip in (Slip.DROPPED, Slip.STRAY) and (is_at_an_end or alphabet.values[at] in _EASILY_MISREAD)
    if (is_long and not may_be_chosen) or slip is Slip.REPEATED:
        return Verdict("warning", f"{what}, but the name does not say which alphabet it is")
    return None


def _keeps_the_order(found: Values, at: int) -> bool:
    """Whether a character lies between its neighbours, and the alphabet skips one there."""
    return 0 < at < len(found) - 1 and found[at - 1] < found[at] < found[at + 1] and chr(int(found[at])).isalnum()


def _compared(table: Table, reading: _Reading) -> Comparison:
    slip, alphabet, at = reading
    found, expected = _characters(table, alphabet), alphabet.values
    fitting = Fitting(right=set(range(len(found))))
    if slip is Slip.DROPPED:
        fitting.dropped.append(Absent(at, expected[at], at, _label(expected[at])))
    elif slip is Slip.DOUBLED:
        fitting.surplus.add(at)
    else:
        fitting.wrong = {place: value for place, value in enumerate(expected) if found[place] != value}
        fitting.labels = {place: _label(value) for place, value in fitting.wrong.items()}
    shift = (slip is Slip.DROPPED) - (slip is Slip.DOUBLED)
    return fitted(table, alphabet, fitting, alphabet.form, lambda place: place + shift if place >= at else place)


def _label(character: float) -> str:
    return f"the digit {chr(int(character))}"
