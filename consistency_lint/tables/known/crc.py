"""CRC tables, which are recognised from their own structure and so need no list."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import sub, xor
from typing import NamedTuple

from consistency_lint.syntax.numbers import Number, NumberType
from consistency_lint.tables.compare.relation import Guess, Relation
from consistency_lint.tables.compare.views import WIDTHS, likely_views
from consistency_lint.tables.model import Canon, Table

ALIASES = {"crc32": "crc32.poly04c11db7_reflected", "crc32c": "crc32.poly1edc6f41_reflected"}
_NAME = re.compile(r"crc(\d\d?)\.poly([\da-f]{1,16})(_reflected)?(_nibble)?(?:_x([1-9]\d?))?")
_CRC_WIDTHS = range(3, 65)
_BYTE_ENTRIES, _NIBBLE_ENTRIES = 256, 16
_MOST_SLICES = 32
_LINEAR_SAMPLE = 64  # entries
_FEWEST_VALUES = 8  # as a CRC of three bits has


class Parameters(NamedTuple):
    width: int
    polynomial: int
    is_reflected: bool
    bits: int = 8  # of input, for each look-up


def _reflect(value: int, width: int) -> int:
    return int(f"{value:0{width}b}"[::-1], 2)


def _remainder(crc: Parameters, message: int, length: int) -> int:
    """Of `message`, followed by zeros up to `length` bits."""
    mask, mirrored = (1 << crc.width) - 1, _reflect(crc.polynomial, crc.width)
    register = 0
    for at in range(length):
        if crc.is_reflected:
            carry = (register ^ message >> at) & 1
            register = register >> 1 ^ (mirrored if carry else 0)
        else:
            bit = message >> (crc.bits - 1 - at) if at < crc.bits else 0
            carry = (register >> (crc.width - 1) ^ bit) & 1
            register = (register << 1 & mask) ^ (crc.polynomial if carry else 0)
    return register


@lru_cache(maxsize=256)
def crc_table(crc: Parameters, slices: int = 1) -> Canon:
    """With `slices` rows, as slicing-by-N uses."""
    values: list[int] = []
    for row in range(slices):
        entries = [0]
        for bit in range(crc.bits):
            step = _remainder(crc, 1 << bit, crc.bits * (row + 1))
            entries += [entry ^ step for entry in entries]
        values += entries
    suffixes = {"_reflected": crc.is_reflected, "_nibble": crc.bits == 4, f"_x{slices}": slices > 1}
    name = f"crc{crc.width}.poly{crc.polynomial:0{(crc.width + 3) // 4}x}"
    name += "".join(suffix for suffix, applies in suffixes.items() if applies)
    return Canon(
        id=next((alias for alias, full in ALIASES.items() if full == name), name),
        values=tuple(values),
        type=NumberType("u", next(size for size in WIDTHS if size >= crc.width)),
        claims=((("crc", "fcs"),),),
        is_crc=True,
    )


def crc_named(name: str) -> Canon | None:
    match = _NAME.fullmatch(ALIASES.get(name, name).lower())
    if not match:
        return None
    crc = Parameters(int(match[1]), int(match[2], 16), bool(match[3]), 4 if match[4] else 8)
    is_valid = crc.width in _CRC_WIDTHS and 0 < crc.polynomial < 1 << crc.width
    return crc_table(crc, int(match[5] or 1)) if is_valid else None


def crc_guesses(table: Table) -> Iterator[Guess]:
    values = table.unconverted or table.values
    for view in likely_views(values, table.type) if len(values) >= _NIBBLE_ENTRIES - 1 else ():
        lanes = view.lanes_in(len(values))
        has_crc_length = lanes >= _BYTE_ENTRIES // 2 or abs(lanes - _NIBBLE_ENTRIES) <= 1
        if not has_crc_length or view.lane.is_float or view.splits_words:
            continue
        if not _may_be_linear(view.decode(values[: view.entries_for(_LINEAR_SAMPLE)])):
            continue
        head = view.decode(values[: view.entries_for(_BYTE_ENTRIES)])
        entries = [int(entry) for entry in head if 0 <= entry < 1 << WIDTHS[-1]]  # a wrong one may be neither
        slices = round(lanes / _BYTE_ENTRIES)
        if len(entries) * 8 >= len(head) * 7:
            for crc in _parameters(entries):
                if 1 < slices <= _MOST_SLICES:
                    yield Guess(crc_table(crc, slices), Relation(target=view))
                yield Guess(crc_table(crc), Relation(target=view))


def _may_be_linear(head: Sequence[Number]) -> bool:
    """Neighbours in a CRC table differ in few ways. So do those in a ramp, such as i * 0x01010101."""
    if float in map(type, head) or len(set(head)) < _FEWEST_VALUES:
        return False
    return len(set(map(xor, head, head[1:]))) * 3 < len(head) * 2 and not _is_ramp(head)


def _is_ramp(values: Sequence[Number]) -> bool:
    return max(Counter(map(sub, values[1:], values)).values()) * 5 > len(values) * 2


def _parameters(entries: list[int]) -> Iterator[Parameters]:
    """A CRC table is linear, so the XOR of two neighbours is T[1] half the time, T[3] a quarter, and so on.

    That holds wherever entries were dropped or changed, and each value gives the polynomial away.
    """
    steps = Counter(map(xor, entries, entries[1:])).most_common(5)
    present = set(entries)
    if len(steps) < 3 or steps[0][1] * 3 < len(entries):
        return
    bits = 4 if len(entries) < 2 * _NIBBLE_ENTRIES else 8
    basis = [steps[0][0], *(a ^ b for (a, _), (b, _) in pairwise(steps))]  # T[1], T[2], T[4], ...
    middle = entries[min(len(entries) - 1, 1 << bits - 1)]
    mirrored = {middle, basis[0] << bits - 1, *(a ^ b >> 1 for a, b in pairwise(basis) if b & 1)}
    options = [
        Parameters(each.bit_length(), _reflect(each, each.bit_length()), True, bits) for each in sorted(mirrored)
    ]
    width = sorted(entries)[-1 - len(entries) // 8].bit_length()
    options += [Parameters(size, basis[0], False, bits) for size in sorted({width, *WIDTHS}) if size >= width]
    for crc in filter(_is_plausible, options):
        right = crc_table(crc).values
        if len(present.intersection(right)) * 4 >= len(present) * 3 and not _is_ramp(right):
            yield crc


def _is_plausible(crc: Parameters) -> bool:
    is_polynomial = crc.width in _CRC_WIDTHS and 1 < crc.polynomial < 1 << crc.width and crc.polynomial % 2 == 1
    return is_polynomial and (crc.bits == 8 or crc.width % 8 == 0)


def is_other_linear_table(entries: Sequence[Number], crc: Canon) -> bool:
    """True if every row is self-consistent over GF(2), as AES's multiplication tables are. One slip breaks that."""
    size = min(_BYTE_ENTRIES, len(crc.values))
    rows = [[*map(int, entries[at : at + size])] for at in range(0, min(len(entries), len(crc.values)), size)]
    return all(len(row) == size and _is_linear(row) for row in rows)


def _is_linear(row: list[int]) -> bool:
    """Each entry is the XOR of the one for its lowest bit and the one for the rest."""
    return all(entry == row[at & -at] ^ row[at & (at - 1)] for at, entry in enumerate(row))
