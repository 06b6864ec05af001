"""Integer sequences that tables are made of. Each function raises `ValueError` where it is not defined."""

import math
from functools import lru_cache
from itertools import compress

LARGEST_PRIME = 2**22  # no prime above this is listed
LARGEST_FIELD = 16  # bits
_MOST_BITS = 64
_MOST_DECADES = 400
_MONTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_FEBRUARY = 2


def _require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(what)


def bit_length(value: int) -> int:
    _require(value >= 0, "a negative number has no bit length")
    return value.bit_length()


def trailing_zeros(value: int) -> int:
    _require(value > 0, "only a positive number has a lowest set bit")
    return (value & -value).bit_length() - 1


def reverse_bits(value: int, width: int) -> int:
    _require(0 < width <= _MOST_BITS and 0 <= value < 1 << width, f"{value} does not fit {width} bits")
    return int(f"{value:0{width}b}"[::-1], 2)


def gf_product(one: int, other: int, polynomial: int) -> int:
    """Of two elements of GF(2^n). The polynomial includes its top bit."""
    top, product = 1 << polynomial.bit_length() - 1, 0
    _require(0 <= one < top and 0 <= other < top, f"{one} and {other} are not both in the field")
    while other:
        if other & 1:
            product ^= one
        one, other = one << 1, other >> 1
        if one & top:
            one ^= polynomial
    return product


@lru_cache(maxsize=16)
def _cycle(base: int, polynomial: int) -> list[int]:
    """The powers of `base`, until they come back to 1."""
    degree = polynomial.bit_length() - 1
    _require(polynomial > 0 and 1 < degree <= LARGEST_FIELD, f"a polynomial's degree must be 2 to {LARGEST_FIELD}")
    _require(0 < base < 1 << degree, f"{base} is not in the field")
    powers = [1]
    while (power := gf_product(powers[-1], base, polynomial)) != 1:
        powers.append(power)
        _require(len(powers) < 1 << degree, f"the powers of {base} never come back to 1")
    return powers


@lru_cache(maxsize=16)
def _logarithms(base: int, polynomial: int) -> dict[int, int]:
    return {power: exponent for exponent, power in enumerate(_cycle(base, polynomial))}


def gf_power(base: int, exponent: int, polynomial: int) -> int:
    powers = _cycle(base, polynomial)
    return powers[exponent % len(powers)]


def gf_log(base: int, value: int, polynomial: int) -> int:
    logarithms = _logarithms(base, polynomial)
    _require(value in logarithms, f"{value} is no power of {base}")
    return logarithms[value]


@lru_cache
def primes_below(bits: int) -> list[int]:
    """Those of up to so many bits."""
    limit = 1 << bits
    is_prime = bytearray([0, 0]) + bytearray([1]) * (limit - 2)
    for factor in range(2, math.isqrt(limit) + 1):
        if is_prime[factor]:
            is_prime[factor * factor :: factor] = bytes(len(range(factor * factor, limit, factor)))
    return list(compress(range(limit), is_prime))


def prime(number: int) -> int:
    """The first is 2."""
    _require(number > 0, "the first prime is number 1")
    bits = min(number.bit_length() + 4, LARGEST_PRIME.bit_length() - 1)  # at these sizes, over 1 in 16 is prime
    primes = primes_below(bits)
    _require(number <= len(primes), f"primes are known up to {LARGEST_PRIME:,}")
    return primes[number - 1]


def days_in_month(month: int, is_leap: int = 0) -> int:
    """January is 1."""
    _require(1 <= month <= len(_MONTHS), f"there is no month {month}")
    return _MONTHS[month - 1] + (month == _FEBRUARY and bool(is_leap))


def days_before_month(month: int, is_leap: int = 0) -> int:
    """In its year. Month 13 gives the whole year."""
    _require(1 <= month <= len(_MONTHS) + 1, f"there is no month {month}")
    return sum(days_in_month(earlier, is_leap) for earlier in range(1, month))


def decades(step: int, *leads: float) -> float:
    """With the leads 1, 2 and 5, steps -1 to 3 are 0.5, 1, 2, 5 and 10."""
    _require(leads and abs(step) < _MOST_DECADES * len(leads), "the step is out of range")
    exponent, place = divmod(step, len(leads))
    lead = leads[place]
    return lead * 10**exponent if isinstance(lead, int) and exponent >= 0 else float(f"{lead:f}e{exponent}")
