"""Lays a GEMV's matrices out in memory as its rule says, and reads its result back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from consistency_lint.backends.interface import Array, Buffer, Launch
from consistency_lint.config.model import Gemv
from consistency_lint.confirm.arguments import Sizes, size_of
from consistency_lint.confirm.buffers import poisoned, storage, within_limit
from consistency_lint.confirm.formats.activations import LAYOUTS, Rows
from consistency_lint.confirm.job import Job
from consistency_lint.errors import CannotRun

_BETWEEN_WEIGHTS = 0xFF  # a NaN as a scale, so that a kernel that ignores the stride cannot pass


class Product(NamedTuple):
    """One matrix of weights, times any number of rows of `x`."""

    sizes: Sizes
    blocks: Array  # [n, blocks, bytes]
    x: Rows
    schedule: int = 0


class Matrices:
    def __init__(self, job: Job, op: Gemv) -> None:
        self._job, self._op = job, op

    def batch(self, sizes: Sizes) -> int:
        return int(sizes["m"]) if self._op.is_batched else 1

    def multiply(self, products: Sequence[Product]) -> list[Array]:
        """For each, the kernel's result: a row for each row of `x`."""
        results = []
        for product, out in zip(products, self.run(products), strict=True):
            values = self._job.written(out, product.sizes)
            results.append(values.reshape(-1, product.sizes["n"])[: len(product.x.data)])
        return results

    def run(self, products: Sequence[Product]) -> list[Array]:
        """For each, the bytes of `out` as [m, n], a row for each run."""
        results = self._job.run([self._launch(product) for product in products])
        return [self._out(each["out"], product.sizes) for each, product in zip(results, products, strict=True)]

    def _launch(self, product: Product) -> Launch:
        job, sizes, m = self._job, product.sizes, self.batch(product.sizes)
        blocks = product.blocks.swapaxes(0, 1) if self._op.layout == "block-major" else product.blocks
        buffers = []
        for name, data in job.format.buffers(blocks).items():
            rows = self._strided(name, data.reshape(len(data), -1), sizes, _BETWEEN_WEIGHTS)
            buffers.append(Buffer(name, rows.reshape(1, -1)))
        # Each run takes m rows of x; the last is filled up with the first ones again.
        runs = -(-len(product.x.data) // m)
        x = self._strided("x", product.x.data.take(range(runs * m), axis=0, mode="wrap"), sizes, 0)
        if (layout := LAYOUTS.get(job.spec.types["x"])) and layout.is_block_major:
            x = x[:, : product.x.data.shape[1]].reshape(runs, m, sizes["k"] // layout.lanes, -1).swapaxes(1, 2)
        lines, _, stride = self._out_shape(sizes)
        out = poisoned("out", lines * stride, job.spec.types["out"], zeroed=job.spec.accumulates)
        return job.launch(sizes, [out, *buffers, Buffer("x", x.reshape(runs, -1))], schedule=product.schedule)

    def _stride(self, name: str, row_bytes: int, sizes: Sizes) -> int:
        stride = size_of(self._op.strides.get(name, row_bytes), sizes)
        if stride < row_bytes:
            raise CannotRun(f"`strides.{name}` is {stride}, but a row has {row_bytes} bytes")
        return stride

    def _strided(self, name: str, rows: Array, sizes: Sizes, filling: int) -> Array:
        stride = self._stride(name, rows.shape[1], sizes)
        within_limit(name, stride * len(rows))
        return np.pad(rows, ((0, 0), (0, stride - rows.shape[1])), constant_values=filling)

    def _out_shape(self, sizes: Sizes) -> tuple[int, int, int]:
        """The rows of `out` in memory, their length, and their stride in elements."""
        item = storage(self._job.spec.types["out"]).itemsize
        m, n = self.batch(sizes), sizes["n"]
        lines, length = (m, n) if self._op.out_layout == "mn" else (n, m)
        stride, rest = divmod(self._stride("out", length * item, sizes), item)
        if rest:
            raise CannotRun(f"`strides.out` counts bytes, and must be a multiple of {item}")
        return lines, length, stride

    def _out(self, data: Array, sizes: Sizes) -> Array:
        lines, length, stride = self._out_shape(sizes)
        cells = data.reshape(len(data), lines, stride, -1)[:, :, :length]
        return (cells if self._op.out_layout == "mn" else cells.swapaxes(1, 2)).reshape(len(data), -1)
