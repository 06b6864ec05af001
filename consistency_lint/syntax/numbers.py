"""Number types, and what each stores."""

import math
import struct
from typing import NamedTuple

from consistency_lint.errors import Unreadable

Number = int | float

_FLOAT_CODES = {16: "<e", 32: "<f", 64: "<d"}


class NumberType(NamedTuple):
    kind: str  # u, i, f or bf
    bits: int

    def __str__(self) -> str:
        return f"{self.kind}{self.bits}"

    @property
    def is_float(self) -> bool:
        return self.kind in ("f", "bf")

    @property
    def is_signed(self) -> bool:
        return self.kind == "i"

    @property
    def lowest(self) -> int:
        return -(1 << self.bits - 1) if self.is_signed else 0

    @property
    def highest(self) -> int:
        return self.lowest + (1 << self.bits) - 1

    @property
    def other_sign(self) -> "NumberType":
        return NumberType("u" if self.is_signed else "i", self.bits)

    def holds(self, value: Number) -> bool:
        if self.kind == "u":
            return 0 <= value <= (1 << self.bits) - 1
        return self.kind != "i" or -(1 << self.bits - 1) <= value <= (1 << self.bits - 1) - 1

    def convert(self, value: Number) -> Number:
        """An integer wraps. A float keeps its written digits, which `stored` rounds."""
        try:
            if self.is_float:
                return float(value)
            return (int(value) - self.lowest) % (1 << self.bits) + self.lowest
        except (OverflowError, ValueError):
            raise Unreadable(f"the value does not fit {self}") from None

    def stored(self, value: Number) -> Number:
        """Exactly what a variable of this type holds."""
        return self.from_bits(self.to_bits(value)) if self.is_float else self.convert(value)

    def to_bits(self, value: Number) -> int:
        """The pattern of the nearest float."""
        if self.kind == "bf":
            single = F32.to_bits(value)
            to_even = single >> 16 & 1
            return (single + 0x7FFF + to_even) >> 16
        try:
            data = struct.pack(_FLOAT_CODES[self.bits], value)
        except (OverflowError, struct.error):
            data = struct.pack(_FLOAT_CODES[self.bits], math.inf if value > 0 else -math.inf)
        return int.from_bytes(data, "little")

    def from_bits(self, pattern: int) -> float:
        if self.kind == "bf":
            return F32.from_bits(pattern << 16)
        return float(struct.unpack(_FLOAT_CODES[self.bits], pattern.to_bytes(self.bits // 8, "little"))[0])

    def shortest(self, value: Number) -> Number:
        """The number with the fewest digits that is stored as `value` is."""
        stored = self.stored(value)
        shorter = (float(f"{stored:.{digits}g}") for digits in range(1, 18))
        return next((each for each in shorter if self.stored(each) == stored), value)


I8, I16, I32, I64 = (NumberType("i", bits) for bits in (8, 16, 32, 64))
U8, U16, U32, U64 = (NumberType("u", bits) for bits in (8, 16, 32, 64))
F16, F32, F64 = (NumberType("f", bits) for bits in (16, 32, 64))
BF16 = NumberType("bf", 16)


def whole(value: Number) -> Number:
    """2.0 as 2."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def decimals(value: Number) -> int:
    """How many places it has after the point."""
    digits, _, exponent = repr(value).partition("e")
    return max(0, len(digits.partition(".")[2].rstrip("0")) - int(exponent or 0))
