"""The values that a weight can take once its scales are stored. They are found by decoding, so any format serves."""

import numpy as np

from consistency_lint.backends.interface import Array
from consistency_lint.confirm.formats.blocks import Format
from consistency_lint.errors import CannotRun
from consistency_lint.findings import Cause

NO_REFERENCE = Cause(
    "a quantiser for a format that has no reference one", "pin it with `same-as`, against a quantiser that you trust"
)
WIDE_SCALES = ("f16", "bf16", "f32")  # a quantiser may choose its codes before it rounds a scale to one of these
_SAMPLES = 6  # crafted blocks; a sub-scale of zero may hide a bit in one, but not in all
_LONGEST_BLOCK = 1024  # weights
_WIDEST_CODE = 8  # bits
_SMALLEST_GROUP = 4  # weights that share their levels
_SAME = 1e-5  # of the distance from the first level to the last


class Levels:
    """A weight's code is the bits that change no other weight. Its levels lie along one `grid`, from 0 to 1."""

    def __init__(self, format: Format) -> None:
        self.format = format
        if format.weights > _LONGEST_BLOCK:
            raise self._refusal(f"its blocks have over {_LONGEST_BLOCK:,} weights")
        if format.quant.group_index or not format.scales:
            raise self._refusal("it has a group index" if format.scales else "it has no scale")
        blocks = format.craft(np.random.default_rng(1), _SAMPLES)
        changes = self._changes(blocks)
        self.is_decoded = np.asarray(changes.any(axis=1))  # for each bit of a block
        own = changes & (changes.sum(axis=1, keepdims=True) == 1)
        widths = {*own.sum(axis=0).tolist()}
        if len(widths) > 1 or not 0 < min(widths) <= _WIDEST_CODE:
            raise self._refusal(f"a weight has no code of its own, of up to {_WIDEST_CODE} bits")
        self._places = np.nonzero(own.T)[1].reshape(format.weights, -1)
        self._mask = np.packbits(own.any(axis=1), bitorder="little")
        self._find_grid(blocks)

        first, last = self.ends(blocks)
        _, groups, counts = np.unique(np.vstack([first, last]), axis=1, return_inverse=True, return_counts=True)
        if counts.min() < _SMALLEST_GROUP or np.ptp(counts):
            raise self._refusal("its weights are not coded one by one, in groups of one size")
        self.groups = np.argsort(groups.ravel(), kind="stable").reshape(len(counts), -1)  # the weights of each
        zeros = (first / (first - last))[first != last]
        self.zero = float(zeros[0]) if np.ptp(zeros) < _SAME else None  # on the grid, unless an offset is stored
        if self.zero is not None and not _SAME < self.zero < 1 - _SAME:
            raise self._refusal("it holds values of only one sign")

    def _refusal(self, why: str) -> CannotRun:
        return CannotRun.because(NO_REFERENCE, f"no reference quantiser follows from {self.format.name}: {why}")

    def _changes(self, blocks: Array) -> Array:
        """For each bit, the weights that depend on it."""
        flips = np.packbits(np.eye(8 * self.format.size, dtype=bool), axis=1, bitorder="little")
        with np.errstate(all="ignore"):
            each = [self.format.decode(block ^ flips) != self.format.decode(block[None]) for block in blocks]
        return np.asarray(np.any(each, axis=0))

    def _with_code(self, blocks: Array, code: int) -> Array:
        bits = self.format.with_bits(np.zeros_like(blocks[:1]), self._places, np.array([[code]]))
        return self.format.decode(blocks & ~self._mask | bits)

    def _find_grid(self, blocks: Array) -> None:
        table = np.stack([self._with_code(blocks, code).ravel() for code in range(2 ** self._places.shape[1])])
        codes = np.flatnonzero(np.isfinite(table).all(axis=1))
        table = table[codes][:, np.ptp(table[codes], axis=0) > 0]
        first, last = sorted((table[:, 0].argmin(), table[:, 0].argmax()))
        self._end_codes = int(codes[first]), int(codes[last])
        places = (table - table[first]) / (table[last] - table[first])
        if not (np.abs(places - places[:, :1]) < _SAME).all():
            raise self._refusal("its scales do more than stretch and shift one set of levels")
        self.grid = np.unique(places[:, 0])

    @property
    def is_even(self) -> bool:
        return bool(np.ptp(np.diff(self.grid)) < _SAME)

    def ends(self, blocks: Array) -> tuple[Array, Array]:
        """For each weight, the values of the first level and of the last."""
        return self._with_code(blocks, self._end_codes[0]), self._with_code(blocks, self._end_codes[1])

    def with_scales(self, blocks: Array, names: list[str], bits: Array) -> Array:
        for name in names:
            blocks = self.format.with_bits(blocks, self.format.fields[name], bits)
        return blocks

    def rounding(self, blocks: Array, decoded: Array) -> Array:
        """How far the last bit of each scale moves a weight."""
        total = np.zeros_like(decoded)
        for name in (name for name, kind in self.format.scales.items() if kind in WIDE_SCALES):
            lowest = np.zeros(8 * self.format.size, bool)
            lowest[self.format.fields[name][:, 0]] = True
            total += np.abs(self.format.decode(blocks ^ np.packbits(lowest, bitorder="little")) - decoded)
        return total


def nearest_in(grid: Array, places: Array) -> tuple[Array, Array]:
    """The nearest of a sorted grid to each place, and the gap in which that place lies."""
    above = np.searchsorted(grid, places).clip(1, len(grid) - 1)
    low, high = grid[above - 1], grid[above]
    return np.where(places - low < high - places, low, high), high - low
