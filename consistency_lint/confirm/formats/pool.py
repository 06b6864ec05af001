"""Matrices of crafted blocks: those that are read out weight by weight, and large ones drawn from a few blocks."""

import math
from typing import NamedTuple

import numpy as np

from consistency_lint.backends.interface import Array
from consistency_lint.confirm.formats.blocks import Format
from consistency_lint.confirm.formats.storage import leaders

_BLOCKS = 128
_MOST_FOR_A_SHARED_FIELD = 16  # matrices


def with_every_value(format: Format, rng: np.random.Generator, n: int, per_row: int, read: Array) -> Array:
    """As [matrices, n, blocks, bytes]: so many that each small field has every value in the blocks `read` of the rows.

    That includes a zero point which many blocks share, such as a whole row's.
    """
    shared = {}  # for each such field, the blocks that decide it
    for tensor in (each for each in format.quant.tensors if each.spans != (1, 1) and not each.fields[0].scale):
        rows, blocks = leaders(n, tensor.rows), leaders(per_row, tensor.blocks)[read]
        shared[tensor.fields[0].name] = np.ix_(np.unique(rows), np.unique(blocks))
    for_shared = (-(-format.least_blocks // (rows.size * blocks.size)) for rows, blocks in shared.values())
    count = max(-(-format.least_blocks // (n * len(read))), min(max(for_shared, default=1), _MOST_FOR_A_SHARED_FIELD))

    def crafted(*shape: int) -> Array:
        return format.craft(rng, math.prod(shape)).reshape(*shape, -1)

    matrices = crafted(count, n, len(read))
    if len(read) < per_row:
        matrices, those_read = crafted(count, n, per_row), matrices
        matrices[:, :, read] = those_read
    for name, (rows, blocks) in shared.items():
        old = matrices[:, rows, blocks]
        matrices[:, rows, blocks] = format.with_fields_of(old, crafted(*old.shape[:3]), [name]).reshape(old.shape)
    return format.as_matrix(matrices, n, per_row)


class Matrix(NamedTuple):
    blocks: Array  # [n, blocks, bytes]
    values: Array  # [n, k]
    largest: Array  # [n, blocks]: the magnitude that a block's rounding errors are relative to


class Pool:
    def __init__(self, format: Format, rng: np.random.Generator) -> None:
        self._format, self._rng = format, rng
        blocks = format.craft(rng, _BLOCKS)
        self._blocks = np.concatenate([blocks, format.with_zero_scales(rng, blocks)])
        self._values, self._largest = format.decode(self._blocks), format.magnitudes(self._blocks).max(axis=1)

    def choose(self, rows: int, blocks: int) -> Array:
        return self._rng.integers(0, _BLOCKS, (rows, blocks))

    def matrix(self, chosen: Array, has_zero_scale: Array | bool = False) -> Matrix:
        at = chosen + _BLOCKS * has_zero_scale
        if self._format.has_shared_fields:
            matrix = self._format.as_matrix(self._blocks[at], *at.shape)
            blocks = matrix.reshape(at.size, -1)
            largest = self._format.magnitudes(blocks).max(axis=1).reshape(at.shape)
            return Matrix(matrix, self._format.decode(blocks).reshape(len(at), -1), largest)
        return Matrix(self._blocks[at], self._values[at].reshape(len(at), -1), self._largest[at])
