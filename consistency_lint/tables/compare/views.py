"""Ways to read a list of integers as other numbers: another sign, width or bit pattern."""

import struct
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from consistency_lint.syntax.numbers import BF16, F16, F32, F64, Number, NumberType

WIDTHS = (8, 16, 32, 64)
_UNSIGNED = dict(zip(WIDTHS, "BHIQ", strict=True))
_FLOATS = {16: "e", 32: "f", 64: "d"}
_SAMPLE = 256  # entries that decide a table's width
_TOP_BITS = 3
_OUTLIERS = 16  # one in this many may be wrong enough to need a wider word


class View(NamedTuple):
    """Entries of `word` bits, laid out in memory and read back as `lane`s. The default reads them as they are."""

    word: int = 0
    lane: NumberType = NumberType("u", 0)
    big_endian: bool = False

    def _layout(self, count: int, code: str) -> str:
        return f"{'>' if self.big_endian else '<'}{count}{code}"

    @property
    def _code(self) -> str:
        kind, bits = self.lane
        if kind == "f":
            return _FLOATS[bits]
        return _UNSIGNED[bits].lower() if kind == "i" else _UNSIGNED[bits]

    @property
    def splits_words(self) -> bool:
        return self.word > self.lane.bits

    def lanes_in(self, entries: int) -> int:
        return entries * self.word // self.lane.bits if self.word else entries

    def entries_for(self, lanes: int) -> int:
        return lanes * self.lane.bits // self.word if self.word else lanes

    def mixes_signs(self, values: Sequence[Number]) -> bool:
        """Whether -127 and 129, say, both occur, which in words of this width are one value."""
        half = 1 << self.word >> 1
        return bool(half) and min(values) < 0 and any(half <= value < 2 * half for value in values)

    def keeps(self, values: Sequence[Number]) -> bool:
        """Whether `decode` loses nothing: each value fits the word, and no entries are left over."""
        if not self.word:
            return True
        fit = -(1 << self.word - 1) <= min(values) and max(values) < 1 << self.word
        return fit and not self.mixes_signs(values) and len(values) * self.word % self.lane.bits == 0

    def decode(self, values: Sequence[Number]) -> Sequence[Number]:
        if not self.word:
            return values
        layout = self._layout(len(values), _UNSIGNED[self.word])
        try:
            data = struct.pack(layout, *values)
        except struct.error:
            data = struct.pack(layout, *[int(value) % (1 << self.word) for value in values])
        lanes = struct.unpack_from(self._layout(len(data) * 8 // self.lane.bits, self._code), data)
        return View(32, F32).decode([lane << 16 for lane in lanes]) if self.lane == BF16 else lanes

    def encode(self, lanes: Sequence[Number]) -> Sequence[Number] | None:
        """Unsigned words, or None if the lanes cannot be written this way."""
        if not self.word:
            return lanes
        if self.lane == BF16:
            lanes = [*map(BF16.to_bits, lanes)]
        try:
            data = struct.pack(self._layout(len(lanes), self._code), *lanes)
        except (struct.error, OverflowError):
            return None
        if not data or len(data) * 8 % self.word:
            return None
        return struct.unpack(self._layout(len(data) * 8 // self.word, _UNSIGNED[self.word]), data)

    def unsigned(self, values: Sequence[Number]) -> Sequence[Number]:
        """`values` as `encode` would give them. One that does not fit the word stays wrong."""
        if not self.word or min(values, default=0) >= 0:
            return values
        low = -(1 << self.word - 1)
        return [value + (1 << self.word) if low <= value < 0 else value for value in values]


AS_IS = View()


def word_widths(values: Sequence[Number], kind: NumberType | None) -> list[int]:
    """The widths that integers may be meant to have: the declared one, and the least that holds nearly all."""
    if not values or (kind and kind.is_float) or float in map(type, values):
        return []
    odd_step = (len(values) // _SAMPLE + 1) | 1  # an even one might see only the low halves of pairs
    ordered = sorted(values[::odd_step])
    outliers = len(ordered) // _OUTLIERS
    low, high = ordered[outliers], ordered[-1 - outliers]
    least = [bits for bits in WIDTHS if -(1 << bits - 1) <= low and high < 1 << bits][:1]
    declared = [kind.bits] if kind and kind.bits in WIDTHS else []
    return list(dict.fromkeys(declared + least))


def views_of(values: Sequence[Number], kind: NumberType | None) -> list[View]:
    """Every reading that may recover the table that these entries spell, plainest first."""
    widths = word_widths(values, kind)
    unsigned = [View(word, NumberType("u", word)) for word in widths if min(values) < 0]
    return [AS_IS, *unsigned, *chain.from_iterable(map(_repackings, widths))]


def likely_views(values: Sequence[Number], kind: NumberType | None) -> list[View]:
    """Those that are worth a search, when nothing says which table this is."""
    if not (widths := word_widths(values, kind)):
        return [AS_IS]
    low, word = min(values), widths[-1]
    views = [AS_IS, *(View(each, NumberType("u", each)) for each in widths if low < 0)]
    # The parts of a wider number, and the bits of a float, reach the top of their words.
    if max(-low, max(values)) >= 1 << word - _TOP_BITS:
        return [*views, *_repackings(word)]
    return views + [view for view in _repackings(word) if view.splits_words and not view.lane.is_float]


@cache
def _repackings(word: int) -> list[View]:
    lanes = [NumberType("u", bits) for bits in WIDTHS if bits != word]
    integers = [View(word, lane, big_endian) for big_endian in (False, True) for lane in lanes]
    return integers + [View(word, pattern) for pattern in (F32, F16, BF16, F64)]
