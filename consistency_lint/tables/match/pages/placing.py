"""Which code page a copy is nearest to, and which byte each of its entries stands for."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from consistency_lint.syntax.numbers import Number
from consistency_lint.tables import thresholds
from consistency_lint.tables.compare.changes import is_doubled
from consistency_lint.tables.known.packs import PAGE_BYTES
from consistency_lint.tables.model import Canon, Table

UPPER_HALF = 0x80
_ROW = 16  # copies start at a row of the chart, and at most a row is dropped or doubled
_OTHER_STARTS = (0x01, 0x21, 0xA1)  # after NUL, or after a space
_USUAL_STOPS = (0xA0, PAGE_BYTES)
_SHIFT_COST = 1.5  # a shift must explain two wrong entries
_MOST_PAGES = 12
_CHARACTERS = range(PAGE_BYTES, 0xE000)  # and not what copies write for an undefined byte


class Placing(NamedTuple):
    page: Canon
    bytes: Sequence[int | None]  # for each entry; None for a surplus one
    wrong: list[int]  # entries
    cost: float  # how much it leaves unexplained
    dropped: range = range(0)  # bytes
    split: int = 0  # the entry before which they would stand

    @property
    def is_shifted(self) -> bool:
        return bool(self.dropped) or None in self.bytes


def placings(table: Table, pages: tuple[Canon, ...]) -> list[Placing]:
    """The best for each of the likeliest pages, the best of all first."""
    keys, places = _keys(table), _places(pages)
    votes = Counter(
        (page, byte - (keys[at] if keys else at))
        for at, value in enumerate(table.values)
        for page, byte in places.get(value, ())
    )
    likeliest = votes.most_common(_MOST_PAGES)
    starts: dict[Canon, list[int]] = defaultdict(list)
    for (page, start), count in likeliest:
        if count * 4 >= likeliest[0][1] * 3 or page in starts:
            starts[page].append(start)
    found = []
    for page in starts:
        options = [_in_place(table, page, keys)] if keys else list(_options(table, page, starts[page]))
        found += [min(options, key=lambda each: each.cost)] if options else []
    return sorted(found, key=lambda each: each.cost)


@lru_cache(maxsize=4)
def _places(pages: tuple[Canon, ...]) -> dict[Number, list[tuple[Canon, int]]]:
    """Where each character stands that is too large for a byte."""
    places = defaultdict(list)
    for page in pages:
        for byte in range(UPPER_HALF, PAGE_BYTES):
            if page.values[byte] >= PAGE_BYTES:
                places[page.values[byte]].append((page, byte))
    return places


def _keys(table: Table) -> list[int]:
    """Of a map from bytes to characters."""
    keys = [str(path[0]) for path in table.shape.paths if len(path) == 1]
    are_bytes = len(keys) == len(table.values) and all(key.isdecimal() and int(key) < PAGE_BYTES for key in keys)
    return [*map(int, keys)] if are_bytes else []


def _wrongs(table: Table, page: Canon, bytes_: Sequence[int]) -> list[bool]:
    """A signed type holds a large character as a negative number."""
    characters, free, variants, unreadable = page.values, page.free, page.variants.characters, table.unreadable
    return [
        byte < 0
        or (
            byte < PAGE_BYTES
            and characters[byte] not in (value, value + 2**16)
            and not (byte in free or at in unreadable or (byte, value) in variants)
        )
        for at, (value, byte) in enumerate(zip(table.values, bytes_, strict=False))
    ]


def _in_place(table: Table, page: Canon, bytes_: Sequence[int]) -> Placing:
    wrong = [at for at, is_wrong in enumerate(_wrongs(table, page, bytes_)) if is_wrong]
    # Anything may stand in an undefined byte, but a page that defines it explains more.
    undefined = (
        value for value, byte in zip(table.values, bytes_, strict=False) if byte in page.free and byte >= UPPER_HALF
    )
    return Placing(page, bytes_, wrong, len(wrong) + sum(value in _CHARACTERS for value in undefined))


def _options(table: Table, page: Canon, voted: list[int]) -> Iterator[Placing]:
    """After a dropped or doubled entry, most characters may say that the copy starts elsewhere than it does."""
    length = len(table.values)
    rows = {start // _ROW * _ROW + step for start in voted for step in (0, _ROW, -_ROW)}
    for start in sorted(rows.union(set(voted).intersection(_OTHER_STARTS))):
        if start < 0:
            continue
        if start in voted and start + length <= PAGE_BYTES + 1:  # a terminator may follow
            yield _in_place(table, page, range(start, start + length))
        for stop in _USUAL_STOPS:
            is_borne_out = start in voted or stop - length in voted
            if is_borne_out and 0 < abs(stop - start - length) <= _ROW and table.has_known_length:
                shifted = _shifted(table, page, start, stop)
                if len(shifted.wrong) <= thresholds.PAGE_SLIPS:
                    yield shifted


def _shifted(table: Table, page: Canon, start: int, stop: int) -> Placing:
    """The first entries count on from `start`, and the last ones back from `stop`."""
    length = len(table.values)
    early, late = range(start, start + length), range(stop - length, stop)
    surplus = max(0, early.start - late.start)
    before = [0, *accumulate(_wrongs(table, page, early))]
    after = [0, *accumulate(reversed(_wrongs(table, page, late)))][::-1]

    def cost(at: int) -> tuple[int, bool]:
        """Anything fits an undefined byte, so it may be that one which was left out."""
        return before[at] + after[at + surplus], start + at not in page.free

    split = min(reversed(range(length - surplus + 1)), key=cost)
    bytes_ = [*early[:split], *[None] * surplus, *late[split + surplus :]]
    placed = _in_place(table, page, [PAGE_BYTES if byte is None else byte for byte in bytes_])
    unexplained = _SHIFT_COST + (0 if is_doubled(table.values, split, surplus) else surplus)
    return Placing(
        page, bytes_, placed.wrong, placed.cost + unexplained, range(start + split, late.start + split), split
    )
