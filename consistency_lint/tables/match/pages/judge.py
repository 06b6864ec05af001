"""What a difference from a code page means. Pages have many dialects, so another character is seldom a fault."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from consistency_lint.syntax.comments import heading_of
from consistency_lint.tables import thresholds
from consistency_lint.tables.compare.align import Edit
from consistency_lint.tables.compare.changes import is_doubled
from consistency_lint.tables.compare.comparison import Comparison
from consistency_lint.tables.compare.fitted import Absent, Fitting, fitted
from consistency_lint.tables.known.columns import columns_of
from consistency_lint.tables.known.names import words_of
from consistency_lint.tables.known.packs import PAGE_BYTES
from consistency_lint.tables.match.pages.characters import Cause, causes_of, character, lost_letters
from consistency_lint.tables.match.pages.placing import UPPER_HALF, Placing, placings
from consistency_lint.tables.model import Canon, Table
from consistency_lint.tables.verdicts.numbers import count_irregular
from consistency_lint.tables.verdicts.outcome import AGREES, Match, Verdict

_MOST_WORDS = 4  # in a page's name
_INVISIBLE = (0xA0, 0xAD)

_DIALECT = Verdict(None, "it may be a dialect of that page")
_MISTYPED = Verdict("error", "its content can be no other code page, and the difference is a slip")
_DOUBTFUL = Verdict("warning", "the difference looks like a slip, but code pages have dialects")
_LOST = Verdict("error", "its name says which code page it is, and it has lost letters that the page needs")
_SHIFTED = Verdict("warning", "later characters stand at other bytes, which matters if bytes index it")


def match_page(table: Table, pages: tuple[Canon, ...]) -> Match | None:
    options = placings(table, pages)
    nearest = [each for each in options if each.cost == options[0].cost]
    names = _names_beside(table) if nearest else set()
    named = [each for each in nearest if any(names.intersection(phrase[0]) for phrase in each.page.claims)]
    if not nearest or not _is_that_page(table, placing := (named or nearest)[0], is_named=bool(named)):
        return None
    comparison = _compared(table, placing)
    if not comparison.edits:
        return Match(comparison, AGREES)
    verdict, faults = _judge(table, placing, comparison.edits, is_named=bool(named))
    return Match(comparison, verdict, faults or comparison.edits, only_runs_on=not verdict.severity)


def compare_page(table: Table, page: Canon) -> Comparison | None:
    options = [(copy, placing) for copy in [table, *columns_of(table)] for placing in placings(copy, (page,))]
    return _compared(*min(options, key=lambda each: each[1].cost / len(each[0].values))) if options else None


def _names_beside(table: Table) -> set[str]:
    """Every few words in a row, joined, of what stands before the first entry: a name, a class, a key or a comment."""
    words = [*words_of(table.name), *heading_of(table.document, table.entry_span(0)[0])]
    return {name for at in range(len(words)) for name in accumulate(words[at : at + _MOST_WORDS])}


def _is_that_page(table: Table, placing: Placing, *, is_named: bool) -> bool:
    page, wrong = placing.page, set(placing.wrong)
    defined = {at: byte for at, byte in enumerate(placing.bytes) if byte and byte < PAGE_BYTES and page.values[byte]}
    upper = [at for at, byte in defined.items() if byte >= UPPER_HALF]
    own = [at for at in upper if page.values[defined[at]] != defined[at]]  # where it is not Latin-1
    for entries in (list(defined), upper, own):
        if not entries or len(wrong.intersection(entries)) > len(entries) * (1 - thresholds.SURE_SHARE):
            return False
    return (
        is_named or count_irregular([table.values[at] for at in upper if at not in wrong]) >= thresholds.PAGE_IRREGULAR
    )


def _judge(table: Table, placing: Placing, edits: list[Edit], *, is_named: bool) -> tuple[Verdict, Sequence[Edit]]:
    """The verdict, and the edits that it is about."""
    if placing.is_shifted:
        return _judge_shift(table, placing, is_named=is_named), edits
    causes = causes_of(table, placing)
    counts = Counter(causes.values())
    if counts[Cause.FOLDED] > thresholds.PAGE_SLIPS:
        return _DIALECT, ()
    replaced = [placing.page.values[placing.bytes[at] or 0] for at, cause in causes.items() if cause is not Cause.BLANK]
    if is_named and lost_letters(table.values, replaced) >= thresholds.LOST_LETTERS:
        return _LOST, edits
    slips = [edit for edit in edits if causes[edit.at] in (Cause.MISTYPED, Cause.DOUBTFUL, Cause.FOLDED)]
    if not slips or len(slips) > thresholds.PAGE_SLIPS or counts[Cause.CHOSEN] > thresholds.PAGE_SLIPS:
        return _DIALECT, ()
    is_sure = counts[Cause.MISTYPED] == len(slips) and not counts[Cause.CHOSEN]
    return _MISTYPED if is_sure else _DOUBTFUL, slips


def _judge_shift(table: Table, placing: Placing, *, is_named: bool) -> Verdict:
    """A list of the characters that a font has is no table by byte, and leaves out and adds what it likes."""
    page, surplus = placing.page, placing.bytes.count(None)
    are_visible = all(page.values[byte] not in (0, *_INVISIBLE) for byte in placing.dropped)
    is_said_twice = is_doubled(table.values, placing.split, surplus) and any(table.values[placing.split :][:surplus])
    if placing.wrong or not are_visible or (surplus and not is_said_twice):
        return _DIALECT
    return _MISTYPED if is_named or surplus or table.size else _SHIFTED


def _compared(table: Table, placing: Placing) -> Comparison:
    page = placing.page
    bytes_ = {at: byte for at, byte in enumerate(placing.bytes) if byte is not None and byte < PAGE_BYTES}
    covered = [*bytes_.values(), *placing.dropped]
    first, last = min(covered), max(covered)
    fitting = Fitting(
        right={at for at, byte in bytes_.items() if byte not in page.free},
        wrong={at: page.values[bytes_[at]] for at in placing.wrong},
        surplus={at for at, byte in enumerate(placing.bytes) if byte is None},
        dropped=[
            Absent(placing.split, page.values[byte], byte - first, _label(page, byte)) for byte in placing.dropped
        ],
        labels={at: _label(page, bytes_[at]) for at in placing.wrong},
    )
    form = "" if last - first + 1 == PAGE_BYTES else f"bytes 0x{first:02x} to 0x{last:02x}"
    if placing.is_shifted:
        return fitted(table, page, fitting, form, lambda at: bytes_.get(at, last + 1) - first)
    return fitted(table, page, fitting, form)


def _label(page: Canon, byte: int) -> str:
    value = int(page.values[byte])
    shown = f" {character(value)}" if character(value).isprintable() else ""
    return f"byte 0x{byte:02x}, U+{value:04X}{shown}" if value else f"byte 0x{byte:02x}"
