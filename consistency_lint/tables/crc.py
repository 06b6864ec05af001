"""CRC tables, which are recognised from their own structure and so need no list."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import xor

from consistency_lint.source.numbers import NumberType
from consistency_lint.tables.index import Guess
from consistency_lint.tables.relation import Relation
from consistency_lint.tables.table import Canon, Table
from consistency_lint.tables.views import WIDTHS, views_of

ALIASES = {"crc32": "crc32.poly04c11db7_reflected", "crc32c": "crc32.poly1edc6f41_reflected"}
_NAME = re.compile(r"crc(\d\d?)\.poly([\da-f]{1,16})(_reflected)?(_nibble)?(?:_x([1-9]\d?))?")


def _reflect(value: int, width: int) -> int:
    return int(f"{value:0{width}b}"[::-1], 2)


@lru_cache(maxsize=256)
def crc_table(width: int, polynomial: int, reflected: bool, bits: int = 8, slices: int = 1) -> Canon:
    """The table for `bits` input bits at a time; `slices` rows of it, as slicing-by-N uses."""
    mask, mirrored = (1 << width) - 1, _reflect(polynomial, width)

    def remainder(message: int, length: int) -> int:
        register = 0
        for at in range(length):
            if reflected:
                register = register >> 1 ^ mirrored * ((register ^ message >> at) & 1)
            else:
                bit = message >> bits - 1 - at if at < bits else 0
                register = register << 1 & mask ^ polynomial * ((register >> width - 1 ^ bit) & 1)
        return register

    values: list[int] = []
    for row in range(slices):
        entries = [0]
        for bit in range(bits):
            step = remainder(1 << bit, bits * (row + 1))
            entries += [entry ^ step for entry in entries]
        values += entries
    name = f"crc{width}.poly{polynomial:0{(width + 3) // 4}x}"
    name += "_reflected" * reflected + "_nibble" * (bits == 4) + f"_x{slices}" * (slices > 1)
    name = next((alias for alias, full in ALIASES.items() if full == name), name)
    return Canon(name, tuple(values), NumberType("u", next(size for size in WIDTHS if size >= width)), linear=True)


def crc_named(name: str) -> Canon | None:
    match = _NAME.fullmatch(ALIASES.get(name, name).lower())
    if not match or not 3 <= (width := int(match[1])) <= 64 or not 0 < int(match[2], 16) < 1 << width:
        return None
    return crc_table(width, int(match[2], 16), bool(match[3]), 4 if match[4] else 8, int(match[5] or 1))


def crc_guesses(table: Table) -> Iterator[Guess]:
    for view in views_of(table.values, table.type) if len(table.values) >= 15 else ():
        lanes = view.lanes_in(len(table.values))
        if view.lane.is_float or view.lane.bits < view.word or not (lanes >= 128 or lanes == 16):
            continue
        head = view.decode(table.values[: 256 * (view.lane.bits or 1) // (view.word or 1)])
        if float in map(type, head) or min(head) < 0 or max(head) >= 1 << 64:
            continue
        slices = round(lanes / 256) if 2 <= round(lanes / 256) <= 32 else 1
        for parameters in _parameters([*map(int, head)]):
            for rows in dict.fromkeys((slices, 1)):
                yield Guess(crc_table(*parameters, rows), Relation(target=view))


def _parameters(entries: list[int]) -> Iterator[tuple[int, int, bool, int]]:
    """A CRC table is linear, so the XOR of two neighbours is T[1] half the time, T[3] a quarter, and so on.

    That holds wherever entries were dropped or changed, and each value gives the polynomial away.
    """
    steps = Counter(map(xor, entries, entries[1:])).most_common(5)
    if len(steps) < 3 or steps[0][1] * 3 < len(entries) or len(set(entries)) < min(8, len(entries)):
        return
    bits = 4 if len(entries) < 32 else 8
    basis = [steps[0][0], *(a ^ b for (a, _), (b, _) in pairwise(steps))]
    width = sorted(entries)[-1 - len(entries) // 8].bit_length()
    if width < 3 or (basis[0] == 1 and basis[1] == 2):  # counting is linear too
        return
    half = entries[min(len(entries) - 1, 1 << bits - 1)]
    mirrored = {half, basis[0] << bits - 1, *(a ^ b >> 1 for a, b in pairwise(basis) if b & 1)}
    options = [(poly.bit_length(), _reflect(poly, poly.bit_length()), True) for poly in sorted(mirrored) if poly]
    options += [(size, basis[0], False) for size in sorted({width, *WIDTHS}) if size >= width]
    present = set(entries)
    for size, polynomial, reflected in options:
        # Sixteen entries are little evidence: shuffle masks such as i * 0x01010101 are linear too.
        usual = size % 8 == 0 and polynomial & 1 and len(set(f"{polynomial:x}")) > 2
        if 3 <= size <= 64 and 1 < polynomial < 1 << size and (bits == 8 or usual):
            values = crc_table(size, polynomial, reflected, bits).values
            if len(present.intersection(values)) * 4 >= len(present) * 3:
                yield size, polynomial, reflected, bits


def is_other_linear_table(entries: Sequence[float], crc: Canon) -> bool:
    """True if every row is self-consistent over GF(2), as AES's multiplication tables are. One slip breaks that."""
    size = min(256, len(crc.values))
    rows = [[*map(int, entries[at : at + size])] for at in range(0, min(len(entries), len(crc.values)), size)]
    return all(
        len(row) == size and all(row[at] == row[at & -at] ^ row[at & at - 1] for at in range(size)) for row in rows
    )
