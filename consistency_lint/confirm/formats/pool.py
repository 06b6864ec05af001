"""Large matrices, drawn from a few blocks that are crafted and decoded once."""

from typing import NamedTuple

import numpy as np

from consistency_lint.backends.interface import Array
from consistency_lint.confirm.formats.blocks import Format

_BLOCKS = 128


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
