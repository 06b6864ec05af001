"""Tells a table that is made of a known one's own words, cut up, repeated or spread out, from an invented one."""

from collections.abc import Sequence

from consistency_lint.syntax.numbers import U8, U32, Number, NumberType
from consistency_lint.tables import thresholds
from consistency_lint.tables.compare.views import View, word_widths
from consistency_lint.tables.model import Canon, Table

_TELLING_BYTES = 128  # a table with more distinct bytes has those of almost any other


def is_derived(table: Table, canon: Canon) -> bool:
    """The few levels of a grid make up any invented grid too, so a grid is never taken to be derived."""
    ours, theirs = word_widths(table.values, None), word_widths(canon.values, canon.type)
    if not ours or not theirs or canon.lane or not any(table.values):
        return False
    if theirs[0] >= U32.bits:
        return _has_its_pieces(table, ours[0], canon, theirs[0])
    return ours[0] > theirs[0] and _spreads_its_entries(table, ours[0], canon, theirs[0])


def _has_its_pieces(table: Table, our_width: int, canon: Canon, their_width: int) -> bool:
    """As the low halves of Keccak's constants do, or SHA-256's once for each lane."""
    piece = min(our_width, U32.bits)
    pieces, known = _pieces(table.values, our_width, piece), _pieces(canon.values, their_width, piece)
    if piece == U8.bits and len(known) >= _TELLING_BYTES:
        return False
    return len(pieces - known) <= len(pieces) * thresholds.SLIP_SHARE


def _spreads_its_entries(table: Table, our_width: int, canon: Canon, their_width: int) -> bool:
    """As an S-box does that has each byte in every lane of a word."""
    if len(table.values) != len(canon.values):
        return False
    pairs = zip(table.values, canon.values, strict=True)
    lacking = sum(entry % (1 << their_width) not in _pieces([word], our_width, their_width) for word, entry in pairs)
    return lacking <= len(table.values) * thresholds.SLIP_SHARE


def _pieces(words: Sequence[Number], width: int, piece: int) -> set[Number]:
    return set(View(width, NumberType("u", piece)).decode(words))
