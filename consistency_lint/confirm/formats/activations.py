"""The `x` of a GEMV, as floats or as Q8_1, crafted so that the right answer is known exactly."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from consistency_lint.backends.interface import Array
from consistency_lint.config.ops import Q8_1
from consistency_lint.confirm.buffers import pack, rounded

LANES = 32  # of a Q8_1 block: `d` and `s` as halves, and then as many signed bytes
_HEAD_BYTES = 4
_LARGEST_LANE = 127
# ggml's IQ kernels divide an integer sum by up to this, so only its multiples give exact answers.
_EXACT_LANE_STEP = 8
_HOT_LANE = 32


class Rows(NamedTuple):
    values: Array
    data: Array  # bytes


class Activations(Protocol):
    def one_hot(self, columns: Array, k: int, *, for_tiny_scales: bool = False) -> Rows:
        """A row for each column, with a power of two there."""

    def mixed(self, rng: np.random.Generator, is_set: Array) -> Rows:
        """Rows of various values, wherever `is_set`."""

    def doubled(self, rows: Rows) -> Rows: ...


def activations_for(kind: str, precision: str | None) -> Activations:
    if kind == Q8_1:
        return Quantised()
    return EightBitFloats(kind) if precision == Q8_1 else Floats(kind)


def _is_hot(columns: Array, k: int) -> Array:
    return np.asarray(np.arange(k) == columns[:, None])


def _shrunk(is_set: Array) -> Array:
    """For each row, a power of two that keeps its sum within what a half holds."""
    return np.asarray(2.0 ** -np.ceil(np.log2(is_set.sum(axis=1, keepdims=True)) / 2))


def _signs(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    return rng.choice([-1, 1], shape)


class Floats:
    def __init__(self, kind: str) -> None:
        self._kind = kind

    def _rows(self, values: Array) -> Rows:
        return Rows(rounded(values, self._kind), pack(values, self._kind))

    def doubled(self, rows: Rows) -> Rows:
        return self._rows(2 * rows.values)

    def one_hot(self, columns: Array, k: int, *, for_tiny_scales: bool = False) -> Rows:
        return self._rows(_is_hot(columns, k))

    def mixed(self, rng: np.random.Generator, is_set: Array) -> Rows:
        return self._rows(rng.uniform(0.1, 1, is_set.shape) * _signs(rng, is_set.shape) * is_set * _shrunk(is_set))


class EightBitFloats(Floats):
    """For a kernel that quantises `x` itself: floats that lose nothing by it."""

    def mixed(self, rng: np.random.Generator, is_set: Array) -> Rows:
        group = math.gcd(LANES, is_set.shape[1])
        lanes = (rng.integers(1, _LARGEST_LANE, is_set.shape) * is_set).reshape(len(is_set), -1, group)
        # A quantiser makes each block's largest value 127 steps, so then a step is a power of two.
        lanes = np.where((lanes == lanes.max(axis=2, keepdims=True)) & (lanes > 0), _LARGEST_LANE, lanes)
        return self._rows(lanes.reshape(is_set.shape) * _signs(rng, is_set.shape) / 128 * _shrunk(is_set))


class Quantised:
    """Kernels take a zero point or a minimum from `s`, and may multiply by `d` or `s` in half precision."""

    def one_hot(self, columns: Array, k: int, *, for_tiny_scales: bool = False) -> Rows:
        # A tiny scale times a small `d` would vanish in a half.
        return self.rows(_HOT_LANE * _is_hot(columns, k), 1.0 if for_tiny_scales else 1 / _HOT_LANE)

    def mixed(self, rng: np.random.Generator, is_set: Array) -> Rows:
        steps = rng.integers(1, _LARGEST_LANE // _EXACT_LANE_STEP + 1, is_set.shape)
        lanes = _EXACT_LANE_STEP * steps * _signs(rng, is_set.shape) * is_set
        return self.rows(lanes, 2.0 ** -rng.integers(6, 9, (len(lanes), lanes.shape[1] // LANES)))

    def doubled(self, rows: Rows) -> Rows:
        """By `d` and `s` alone."""
        blocks = rows.data.reshape(-1, _HEAD_BYTES + LANES).copy()
        blocks[:, :_HEAD_BYTES] = (2 * blocks[:, :_HEAD_BYTES].copy().view(np.float16)).view(np.uint8)
        return Rows(2 * rows.values, blocks.reshape(rows.data.shape))

    def awkward(self, rng: np.random.Generator, columns: Array, k: int) -> Rows:
        """One-hot rows whose lane and `d` use all of their bits."""
        shape = len(columns), 1
        lanes = (rng.integers(96, _LARGEST_LANE + 1, shape) | 1) * _signs(rng, shape) * _is_hot(columns, k)
        return self.rows(lanes, rounded((1 + rng.random(shape)) / 256, "f16"))

    def rows(self, lanes: Array, scale: Array | float) -> Rows:
        """As a real quantiser would, it gives a block of zeros a `d` of zero."""
        blocks = lanes.reshape(len(lanes), -1, LANES)
        d = np.where(blocks.any(axis=2), scale, 0)
        heads = np.stack([d, d * blocks.sum(axis=2)], axis=-1).astype(np.float16).view(np.uint8)
        data = np.concatenate([heads, blocks.astype(np.int8).view(np.uint8)], axis=2)
        return Rows((blocks * d[..., None]).reshape(lanes.shape), data.reshape(len(lanes), -1))
