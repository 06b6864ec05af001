"""The float encodings of a block's scales and codes."""

import numpy as np

from consistency_lint.backends.floats import STORAGE, from_bits, small_floats
from consistency_lint.backends.interface import Array
from consistency_lint.confirm.buffers import pack

ORDINARY_EXPONENTS = range(-6, 1)  # the product of two such scales is still a normal half
_LARGEST_MANTISSA = 1023 / 1024  # of a half, so that none is rounded up to infinity


def balanced(rng: np.random.Generator, choices: int, shape: tuple[int, int]) -> Array:
    """Random values among which each choice occurs: in every column if they are long enough, else overall."""
    if choices <= shape[0]:
        return rng.permuted(np.broadcast_to(np.arange(shape[0])[:, None] % choices, shape), axis=0)
    if choices > shape[0] * shape[1]:
        return rng.choice(choices, shape, replace=False)
    return rng.permutation(np.arange(shape[0] * shape[1]) % choices).reshape(shape)


def crafted_scales(
    rng: np.random.Generator, kind: str, shape: tuple[int, int], exponents: range, *, awkward: bool
) -> Array:
    """Their bits. An `awkward` scale uses its whole mantissa."""
    if kind == "e8m0":
        return (
            rng.integers(90, 160, shape)
            if exponents.start < ORDINARY_EXPONENTS.start
            else balanced(rng, 8, shape) + 121
        )
    if kind == "ue4m3":
        return balanced(rng, 126, shape) + 1
    values = 2.0 ** (exponents[-1] - balanced(rng, len(exponents), shape)) * (1 - 2 * balanced(rng, 2, shape))
    if awkward:
        values *= 1 + rng.random(shape) * _LARGEST_MANTISSA
    return np.asarray(pack(values, kind).view(STORAGE[kind]))


def scale_values(bits: Array, kind: str) -> Array:
    if kind == "e8m0":
        return np.asarray(2.0 ** (bits - 127))
    if kind == "ue4m3":
        exponent, mantissa = bits >> 3 & 15, bits & 7
        return np.asarray(np.where(exponent, 8 + mantissa, 2 * mantissa) * 2.0 ** (exponent - 10))
    return from_bits(bits.astype(STORAGE[kind]), kind).astype(np.float64)


def finite_codes(encoding: str) -> Array:
    return np.flatnonzero(np.isfinite(small_floats(encoding)))
