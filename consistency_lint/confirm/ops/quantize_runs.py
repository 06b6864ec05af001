"""Runs a quantiser at one shape, and reads what it stored back into blocks."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from consistency_lint.backends.interface import Array, Buffer
from consistency_lint.config.model import Quantize
from consistency_lint.confirm.arguments import Sizes
from consistency_lint.confirm.buffers import pack, within_limit
from consistency_lint.confirm.formats.quantiser_levels import NO_REFERENCE, Levels
from consistency_lint.confirm.job import Job
from consistency_lint.errors import CannotRun
from consistency_lint.quants import WEIGHTS, WHOLE
from consistency_lint.wording import assignments

_POISON = 0xA5  # and then its complement: a bit that follows it was not written


class Stored(NamedTuple):
    """Each has a row for each block of the format, in the order of `x`."""

    blocks: Array
    unwritten: Array  # bits


class Runs:
    """A tile is all the values that share a scale: a block, a row, or a square of the matrix."""

    def __init__(self, job: Job, op: Quantize, sizes: Sizes) -> None:
        self._job, self._op, self.sizes = job, op, sizes
        self._format = format = job.format
        self.rows: int = sizes["n"] if op.is_matrix else 1
        self.columns: int = sizes["k" if op.is_matrix else "n"]
        within_limit("x", 8 * self.rows * self.columns)
        spans = {each.spans for each in format.quant.tensors[1:]} or {(1, 1)}
        if len(spans) > 1:
            why = f"no reference quantiser follows from {format.name}: its tensors serve groups of different sizes"
            raise CannotRun.because(NO_REFERENCE, why)
        ((rows, blocks),) = spans
        self._high = self.rows if rows == WHOLE else rows
        self._wide = self.columns if blocks == WHOLE else blocks * format.weights
        if self.rows % self._high or self.columns % self._wide:
            raise CannotRun(f"{self.rows} x {self.columns} is no whole number of groups of {self._high} x {self._wide}")
        self.length = self._high * self._wide  # of a tile
        self.tiles = self.rows * self.columns // self.length  # in a run

    @property
    def shown(self) -> str:
        return assignments({name: self.sizes[name] for name in ("k", "n") if name in self.sizes})

    def as_tiles(self, values: Array) -> Array:
        """From any array in the order of `x`."""
        cut = values.reshape(-1, self._high, self.columns // self._wide, self._wide)
        return cut.swapaxes(1, 2).reshape(-1, self.length)

    def as_x(self, tiles: Array) -> Array:
        """A row for each run."""
        cut = tiles.reshape(-1, self.columns // self._wide, self._high, self._wide)
        return cut.swapaxes(1, 2).reshape(-1, self.rows * self.columns)

    def groups(self, levels: Levels) -> Array:
        """For each group of a tile that has levels of its own, the places of its values."""
        return levels.groups if self.length == self._format.weights else np.arange(self.length)[None]

    def run(self, tiles: Array) -> Stored:
        """Twice, on outputs that differ in every bit; or once on zeros, if the kernel adds to them."""
        job, x = self._job, pack(self.as_x(tiles), self._job.spec.types["x"])
        starts = np.repeat(np.array([0] if job.spec.accumulates else [_POISON, ~_POISON & 0xFF], np.uint8), len(x))
        names = {name: "out" if name == WEIGHTS else name for name in self._sources}
        outputs = [
            Buffer(names[name], np.repeat(starts[:, None], len(bits) // 8, axis=1), True)
            for name, bits in self._sources.items()
        ]
        inputs = Buffer("x", np.resize(x, (len(starts), x.shape[1])))
        (result,) = job.run([job.launch(self.sizes, [inputs, *outputs], schedule=1)])
        blocks = self._as_blocks({name: result[names[name]] for name in names}).reshape(len(starts) // len(x), -1)
        return Stored(*(each.reshape(-1, self._format.size) for each in (blocks[0], blocks[0] ^ blocks[-1])))

    @property
    def _shape(self) -> tuple[int, int, int]:
        return self.rows, self.columns // self._format.weights, self._format.size

    @property
    def _is_plain(self) -> bool:
        return len(self._format.quant.tensors) == 1 and self._format.quant.is_flat

    @cached_property
    def _sources(self) -> dict[str, Array]:
        """For each bit of each tensor, the bit of the matrix of blocks that it holds, counted from 1; or else 0.

        Each run of the format's own packing shows one binary digit of that number.
        """
        numbers = np.arange(1, 8 * np.prod(self._shape) + 1)
        if self._is_plain:
            return {WEIGHTS: numbers}
        sources: dict[str, Array] = {}
        for digit in range(len(numbers).bit_length()):
            matrix = np.packbits((numbers >> digit & 1).astype(bool), bitorder="little").reshape(1, *self._shape)
            for name, data in self._format.tensors(self._in_its_layout(matrix)).items():
                bits = np.unpackbits(data.ravel(), bitorder="little").astype(np.int64)
                sources[name] = sources.get(name, 0) + (bits << digit)
        return sources

    def _in_its_layout(self, matrices: Array) -> Array:
        return matrices.swapaxes(1, 2) if self._op.layout == "block-major" else matrices

    def _as_blocks(self, tensors: dict[str, Array]) -> Array:
        runs, (rows, per_row, size) = len(tensors[WEIGHTS]), self._shape
        if self._is_plain:
            shape = (per_row, rows) if self._op.layout == "block-major" else (rows, per_row)
            return self._in_its_layout(tensors[WEIGHTS].reshape(runs, *shape, size))
        bits = np.zeros((runs, 8 * rows * per_row * size + 1), np.uint8)
        for name, data in tensors.items():
            bits[:, self._sources[name]] = np.unpackbits(data, axis=1, bitorder="little")
        matrices = np.packbits(bits[:, 1:], axis=1, bitorder="little").reshape(runs, *self._shape)
        return self._format.as_matrix(matrices, rows, per_row)
