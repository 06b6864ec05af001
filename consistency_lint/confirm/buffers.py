"""Numbers to and from the bytes of a kernel's buffers."""

from typing import Any

import numpy as np

from consistency_lint import limits
from consistency_lint.backends.floats import FLOATS, SIGNIFICANT_BITS, STORAGE, from_bits, to_bits
from consistency_lint.backends.interface import Array, Buffer
from consistency_lint.errors import CannotRun
from consistency_lint.findings import Mismatch

MOST_MISMATCHES = 65536  # listed for outputs, which unlike tables have no bound of their own
_POISON = np.array([0xA5, 0xFF], np.uint8)  # repeated, a NaN in f16, bf16 and f32 that no arithmetic produces


def storage(kind: str) -> np.dtype[Any]:
    return np.dtype(STORAGE.get(kind) or f"{kind[0]}{int(kind[1:]) // 8}")


def within_limit(name: str, size: int) -> None:
    if size > limits.BUFFER_BYTES:
        raise CannotRun(f"`{name}` passes the memory limit of {limits.BUFFER_BYTES >> 20} MiB; use smaller sizes")


def pack(values: Array, kind: str) -> Array:
    """One row of bytes for each row of values."""
    stored = to_bits(values.astype(np.float64), kind) if kind in FLOATS else values.astype(storage(kind))
    return np.ascontiguousarray(np.atleast_2d(stored)).view(np.uint8)


def unpack(data: Array, kind: str) -> Array:
    stored = np.ascontiguousarray(data).view(storage(kind))
    with np.errstate(invalid="ignore"):
        return from_bits(stored, kind).astype(np.float64) if kind in FLOATS else stored


def rounded(values: Array, kind: str) -> Array:
    return unpack(pack(values, kind), kind).reshape(values.shape)


def _poison(size: int) -> Array:
    return np.tile(_POISON, -(-size // len(_POISON)))[:size]


def poisoned(name: str, length: int, kind: str, *, zeroed: bool = False) -> Buffer:
    """An output that shows where nothing was written. A kernel that adds to its output starts from zeros."""
    size = length * storage(kind).itemsize
    within_limit(name, size)
    return Buffer(name, np.zeros((1, size), np.uint8) if zeroed else _poison(size)[None], True)


def unwritten(data: Array, kind: str) -> Array:
    """Which elements still hold the poison."""
    same = data == _poison(data.shape[-1])
    return np.asarray(same.reshape(len(data), -1, storage(kind).itemsize).all(axis=2))


def roundoff(kind: str) -> float:
    """The largest relative error of one rounding."""
    return 2.0 ** -SIGNIFICANT_BITS[kind]


def ulps_apart(a: Array, b: Array, kind: str) -> Array:
    """How many representable values lie between two buffers' elements. Two NaNs are the same value."""
    dtype = storage(kind)
    x, y = (np.ascontiguousarray(side).view(f"u{dtype.itemsize}") for side in (a, b))
    top = x.dtype.type(1 << dtype.itemsize * 8 - 1)
    if kind in FLOATS:
        x, y = (np.where(bits & top, ~bits, bits | top) for bits in (x, y))
    elif kind[0] == "i":
        x, y = x ^ top, y ^ top
    distance = np.maximum(x, y) - np.minimum(x, y)
    if kind in FLOATS:
        nan, other = np.isnan(unpack(a, kind)), np.isnan(unpack(b, kind))
        distance = np.where(nan | other, np.where(nan & other, 0, np.iinfo(x.dtype).max).astype(x.dtype), distance)
    return np.asarray(distance)


def versus(found: Any, expected: Any) -> str:
    return f"found {show(found)}, expected {show(expected)}"


def mismatches_at(places: Array, found: Array, expected: Array) -> tuple[Mismatch, ...]:
    """`places` are flat positions in both arrays."""
    return tuple(Mismatch(int(at), show(found.flat[at]), show(expected.flat[at])) for at in places[:MOST_MISMATCHES])


def show(value: Any) -> str:
    return f"{value:.9g}" if isinstance(value, float) else str(value)
