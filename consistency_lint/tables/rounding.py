"""When two floats are the same number, written to different precisions."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from consistency_lint.source.numbers import Number, NumberType
from consistency_lint.tables.views import View

_SINGLE_EPSILON = 2**-24


def decimals(value: Number) -> int:
    digits, _, exponent = repr(value).partition("e")
    return max(0, len(digits.partition(".")[2].rstrip("0")) - int(exponent or 0))


class Rounding:
    def __init__(
        self, found: Sequence[Number], expected: Sequence[Number], types: list[NumberType | None], exact: bool
    ) -> None:
        self._found, self._expected = found, expected
        self._places = [0 if exact else max(map(decimals, set(side)), default=0) for side in (found, expected)]
        narrow = [kind for kind in types if kind and kind.is_float and kind.bits < 64]
        self._storage = [View(kind.bits, kind) for kind in narrow]
        self.rounded = False  # whether any entry agrees only to its written digits

    def snapped(self, start: int) -> list[Number]:
        """The copy, with each entry replaced by the expected value that it stands for, if there is one."""
        ordered = sorted(set(self._expected))
        result = []
        for at, value in enumerate(self._found, start):
            if 0 <= at < len(self._expected) and self._expected[at] == value:
                result.append(value)
                continue
            near = bisect_left(ordered, value)
            choices = [*self._expected[max(at, 0) : max(at + 1, 0)], *ordered[max(0, near - 1) : near + 1]]
            result.append(next((choice for choice in choices if self._agree(value, choice)), value))
        return result

    def _agree(self, found: Number, expected: Number) -> bool:
        if found == expected:
            return True
        if max(abs(found), abs(expected)) > 1e300:
            return False
        if math.isclose(found, expected, rel_tol=1e-15):
            return True
        if any((bits := view.encode([found])) and bits == view.encode([expected]) for view in self._storage):
            return True
        own, other = self._places
        if (own >= 2 and self._rounds(expected, found, own)) or (other >= 6 and self._rounds(found, expected, other)):
            self.rounded = True
            return True
        return False

    def _rounds(self, exact: Number, short: Number, table_places: int) -> bool:
        # Trailing zeros are often left off, but `0.7` in a seven-digit table is not 0.7229568.
        unit = 10.0 ** -max(decimals(short), min(table_places, 4))
        slack = abs(exact) * _SINGLE_EPSILON if self._storage else 0
        truncated = 0 < abs(exact) - abs(short) < unit * 0.99 and exact * short >= 0
        return abs(exact - short) <= unit * 0.5001 + slack or truncated
