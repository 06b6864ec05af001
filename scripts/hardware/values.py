"""The inputs: edge values crossed with each other, and then random ones."""

import functools
import re
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

THREADS = 256  # for a scalar form
WARP_THREADS = 64
THREAD_BYTES = 64  # of input
CROSSED = 12  # the first values of a pool, of which every pair is tried

_STORED_AS = {"shift": "u32", "field": "u32", "e4m3x2": "b16", "e5m2x2": "b16", "tf32": "b32"}
_SHIFTS = [0, 1, 4, 7, 8, 16, 31, 32, 33, 63, 64, 255]
# Ties, and the ends of the ranges of narrower types.
_FLOAT_EDGES = [
    *(0.5, -0.5, 2.5, 3.5, -2.5, 127.5, -128.5, 255.5, 448, 464, 57344, 61440, 32767.5, 65504, 65519.9, 65520, 65535.5),
    *(2.0**31, -(2.0**31), 2.0**32, 2.0**63, -(2.0**63), 2.0**64),
    *(2.0**-14, 2.0**-24, 2.0**-25, 3 * 2.0**-25, 2.0**-9, 2.0**-10, 2.0**-126, 2.0**-127, 2.0**-150),
    *(1 + 2.0**-8, 1 + 2.0**-11, 1 + 3 * 2.0**-11, 1 + 2.0**-24, 1e39),
]
_INTEGER_EDGES = [
    *(127, 128, 255, 256, -128, -129, 2049, 2051, 32767, 32768, 65519, 65520, 65535, 65536),
    *(2**24 + 1, 2**24 + 3, 2**31, 2**32, 2**53 + 1, 257, 259),
]
_ORDINARY_FLOATS = 160


def bits(kind: str) -> int:
    kind = _STORED_AS.get(kind, kind)
    size = int(re.findall(r"\d+", kind)[0])
    return size * 2 if kind.endswith("x2") else size


def _as_bits(values: Sequence[float], kind: str) -> list[int]:
    size = bits(kind) // 8
    with np.errstate(all="ignore"):
        if kind == "bf16":
            return (np.array(values, np.float32).view(np.uint32) >> 16).tolist()
        return np.array(values, f"f{size}").view(f"u{size}").tolist()


def _floats(kind: str, rng: Generator) -> list[int]:
    size = bits(kind)
    infinity, one = _as_bits([np.inf, 1], kind)
    largest_subnormal = (infinity & -infinity) - 1
    edges = _as_bits([0, -0.0, 1, -1.5, 1 / 3, np.inf, -np.inf, np.nan], kind)
    edges += [1, infinity - 1, one + 1, 1 << size - 1 | largest_subnormal, *_as_bits(_FLOAT_EDGES, kind)]
    ordinary = _as_bits(rng.normal(size=_ORDINARY_FLOATS) * 2.0 ** rng.integers(-6, 9, _ORDINARY_FLOATS), kind)
    noise = [int.from_bytes(rng.bytes(size // 8), "little") for _ in range(THREADS)]
    return (edges + ordinary + noise)[:THREADS]


def _integers(kind: str, rng: Generator) -> list[int]:
    size = bits(kind)
    top, ones = 1 << size - 1, (1 << size) - 1
    edges = [0, 1, 2, 7, ones, ones - 6, top, top - 1, top + 1, 0x80FF7F0180FF7F01, 0x0123456789ABCDEF, 0x00FFFFFF]
    shifts = [0, 0, 0, 64 - size // 2, 58]  # so that some are small
    noise = [int.from_bytes(rng.bytes(8), "little") >> int(rng.choice(shifts)) for _ in range(THREADS)]
    return [value & ones for value in edges + _INTEGER_EDGES + noise][:THREADS]


def _pool(kind: str, rng: Generator) -> list[int]:
    if kind in ("shift", "field"):
        return _SHIFTS + rng.integers(0, 70, THREADS - len(_SHIFTS)).tolist()
    if kind.startswith("nonzero"):
        return [value or 5 for value in _pool(kind.split()[1], rng)]
    if kind in ("f16x2", "bf16x2", "s16x2", "u16x2"):
        low = _pool(kind.removesuffix("x2"), rng)
        return [a | b << 16 for a, b in zip(low, rng.permutation(np.array(low, object)), strict=True)]
    return _floats(kind, rng) if kind in ("f16", "bf16", "f32", "f64") else _integers(kind, rng)


def _scalar_inputs(kinds: Sequence[str], rng: Generator) -> bytes:
    pools = [_pool(kind, rng) for kind in kinds]
    table = np.zeros((THREADS, THREAD_BYTES // 8), np.uint64)
    for thread in range(THREADS):
        for operand, pool in enumerate(pools):
            if len(pools) == 1:
                chosen = thread
            elif operand < 2 and thread < CROSSED**2:
                chosen = thread // CROSSED if operand else thread % CROSSED
            else:
                chosen = rng.integers(THREADS)
            table[thread, operand] = pool[chosen]
    return table.tobytes()


def _half_of_warp_inputs(kind: str, style: str, rng: Generator) -> np.ndarray:
    size = WARP_THREADS * THREAD_BYTES // 2
    if kind in ("f16", "bf16", "f32"):
        count = size * 8 // bits(kind)
        values = rng.integers(-4, 5, count) if style == "integers" else rng.normal(size=count)
        return np.array(_as_bits(values, kind), f"u{bits(kind) // 8}").view(np.uint8).reshape(WARP_THREADS, -1)
    noise = np.frombuffer(rng.bytes(size), np.uint8).reshape(WARP_THREADS, -1)
    if kind in ("e4m3", "e5m2"):
        return noise & 0x8B | 0x30  # finite, and near one
    return (noise.view(np.int32) >> 20).view(np.uint8) if kind == "s32" else noise  # sums that cannot overflow


@functools.cache
def inputs(name: str, seed: int) -> bytes:
    """`name` lists the operands' types; or it is `warp`, the type of each half of a thread's input, and a style."""
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    if not name.startswith("warp "):
        return _scalar_inputs(name.split(","), rng)
    _, *kinds, style = name.split()
    return np.hstack([_half_of_warp_inputs(kind, style, rng) for kind in kinds]).tobytes()
