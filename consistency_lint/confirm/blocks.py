"""Crafts blocks of a GGML format from its description, and decodes them with `gguf`."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from gguf import GGMLQuantizationType, quants

from consistency_lint.backends.interface import Array
from consistency_lint.confirm.buffers import pack
from consistency_lint.quants import QUANTS
from consistency_lint.tables.match.library import Library
from consistency_lint.tables.match.views import View


def _balanced(rng: np.random.Generator, choices: int, shape: tuple[int, int]) -> Array:
    """Random values among which each choice occurs: in every column if they are long enough, else overall."""
    if choices <= shape[0]:
        return rng.permuted(np.broadcast_to(np.arange(shape[0])[:, None] % choices, shape), axis=0)
    return rng.permutation(np.arange(shape[0] * shape[1]) % choices).reshape(shape)


def _put(bits: Array, places: Array, values: Array) -> None:
    """Write each value into its row of `places`, lowest bit first."""
    bits[:, places] = values.astype(np.int64)[..., None] >> np.arange(places.shape[1]) & 1


class Format:
    def __init__(self, name: str, library: Library) -> None:
        self.name, self.quant = name, QUANTS[name]
        self.weights, self.codebook = self.quant.weights, self.quant.codebook
        self.canon = library.get(self.codebook.table) if self.codebook else None
        self.scales = {field.name: field.scale for field in self.quant.fields if field.scale}
        places: dict[str, list[int]] = {}
        at = 0
        for field in self.quant.fields:
            places.setdefault(field.name, []).extend(range(at, at + field.bits * field.elements))
            at += field.bits * field.elements
        widths = {field.name: 16 if field.scale == "f16" else field.bits for field in self.quant.fields}
        # For each field, the bits of each element.
        self.fields = {name: np.array(bits).reshape(-1, widths[name]) for name, bits in places.items()}

    @cached_property
    def _lookups(self) -> Array:
        assert self.codebook
        return np.array([self.codebook.bits(slot) for slot in range(self.weights // self.codebook.width)])

    @cached_property
    def grid(self) -> Array:
        """The codebook, one row for each entry."""
        assert self.canon and self.canon.type
        view = View(self.canon.type.bits, self.canon.lane) if self.canon.lane else View()
        return np.array(view.decode(self.canon.values), np.float64).reshape(len(self.canon.values), -1)

    @property
    def least_blocks(self) -> int:
        """Enough for every value of a small field in every place, and for every codebook entry twice."""
        return max(32, 2 * len(self.grid) // len(self._lookups) if self.codebook else 0)

    def craft(self, rng: np.random.Generator, count: int, awkward: str = "", tiny: bool = False) -> Array:
        """Blocks whose scales are powers of two, so that decoding is exact; but not the scale named `awkward`."""
        bits = np.zeros((count, self.quant.size * 8), np.uint8)
        for name, places in self.fields.items():
            shape = count, len(places)
            if name in self.scales:
                _put(bits, places, _scales(rng, self.scales[name], shape, awkward=name == awkward, tiny=tiny))
            else:
                _put(bits, places, _balanced(rng, 2 ** places.shape[1], shape))
        if self.codebook:
            _put(bits, self._lookups, _balanced(rng, len(self.grid), (count, len(self._lookups))))
        return np.packbits(bits, axis=1, bitorder="little")

    def decode(self, blocks: Array) -> Array:
        values = quants.dequantize(np.ascontiguousarray(blocks), GGMLQuantizationType[self.name])
        return np.asarray(values, np.float64).reshape(len(blocks), self.weights)

    def with_bits(self, blocks: Array, places: Array, values: Array) -> Array:
        bits = np.unpackbits(blocks, axis=1, bitorder="little")
        _put(bits, places, values)
        return np.packbits(bits, axis=1, bitorder="little")

    def terms(self, blocks: Array) -> Iterator[tuple[str, Array]]:
        """The part of each weight that each scale multiplies. They add up to the weight."""
        for name in self.scales:
            alone = blocks
            for other in self.scales.keys() - {name}:
                alone = self.with_bits(alone, self.fields[other], np.zeros((1, 1)))
            yield name, self.decode(alone)

    def magnitudes(self, blocks: Array) -> Array:
        """What rounding errors are relative to: the terms, since their sum may cancel."""
        return np.asarray(sum(np.abs(term) for _, term in self.terms(blocks)))

    def largest(self, blocks: Array) -> Array:
        """For each weight, flat, its block's largest magnitude: a kernel may subtract an offset after scaling."""
        return np.repeat(self.magnitudes(blocks).max(axis=1), self.weights)

    def entries(self, blocks: Array) -> Array:
        """The codebook entry that each weight comes from."""
        bits = np.unpackbits(blocks, axis=1, bitorder="little")[:, self._lookups].astype(np.int64)
        return np.repeat(bits @ (1 << np.arange(bits.shape[2])), self.grid.shape[1], axis=1)

    def codebook_values(self, blocks: Array, weights: Array) -> Array:
        """The codebook values that would decode to `weights`; NaN where a zero scale hides them."""
        result = np.full(weights.shape, np.nan)
        width = self.grid.shape[1]
        for lane, column in enumerate(self.grid.T):
            # A weight is a straight-line function of its codebook value, so two entries fix the line.
            ends = column.argmin(), column.argmax()
            low, high = (self.decode(self.with_bits(blocks, self._lookups, np.array([[end]]))) for end in ends)
            with np.errstate(all="ignore"):
                values = column.min() + (weights - low) / (high - low) * np.ptp(column)
            result[:, lane::width] = values[:, lane::width]
        return np.where(np.isfinite(result), result, np.nan)


def _scales(rng: np.random.Generator, kind: str, shape: tuple[int, int], *, awkward: bool, tiny: bool) -> Array:
    """`tiny` adds the very small scales that real models have, subnormal halves among them."""
    if kind == "e8m0":
        return rng.integers(90, 160, shape) if tiny else _balanced(rng, 8, shape) + 121
    if kind == "ue4m3":
        return _balanced(rng, 126, shape) + 1
    values = 2.0 ** -_balanced(rng, 22 if tiny else 7, shape) * (1 - 2 * _balanced(rng, 2, shape))
    if awkward:
        values *= 1 + rng.random(shape)
    return pack(values, kind).view("u4" if kind == "f32" else "u2")
