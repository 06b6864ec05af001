"""The layout of each GGML block format. `gguf` does the decoding; this only says which bits are what."""

from collections.abc import Callable
from typing import NamedTuple


class Field(NamedTuple):
    name: str
    bits: int  # of one element
    elements: int = 1
    scale: str = ""  # the float encoding, for a field that multiplies the block: f16, e8m0 or ue4m3


class Codebook(NamedTuple):
    table: str  # a known table's id
    width: int  # weights for each entry
    bits: Callable[[int], list[int]]  # for each lookup in a block, the bits that form the index, lowest first


class Quant(NamedTuple):
    weights: int
    fields: tuple[Field, ...]  # in memory order; a name that recurs is one field, scattered
    codebook: Codebook | None = None

    @property
    def size(self) -> int:
        return sum(field.bits * field.elements for field in self.fields) // 8


def _bits(byte: int, bit: int, count: int) -> list[int]:
    return list(range(8 * byte + bit, 8 * byte + bit + count))


def _nibbles(table: str, byte: int, group: int) -> Codebook:
    """In each group of weights, the first half are the low nibbles and the second half the high ones."""
    half = group // 2
    return Codebook(table, 1, lambda w: _bits(byte + w // group * half + w % half, w % group // half * 4, 4))


_D, _M, _DMIN = (Field(name, 16, scale="f16") for name in ("d", "m", "dmin"))

QUANTS = {
    "Q4_0": Quant(32, (_D, Field("qs", 4, 32))),
    "Q4_1": Quant(32, (_D, _M, Field("qs", 4, 32))),
    "Q5_0": Quant(32, (_D, Field("qh", 1, 32), Field("qs", 4, 32))),
    "Q5_1": Quant(32, (_D, _M, Field("qh", 1, 32), Field("qs", 4, 32))),
    "Q8_0": Quant(32, (_D, Field("qs", 8, 32))),
    "Q2_K": Quant(256, (Field("scales", 4, 32), Field("qs", 2, 256), _D, _DMIN)),
    "Q3_K": Quant(256, (Field("hmask", 1, 256), Field("qs", 2, 256), Field("scales", 4, 24), _D)),
    "Q4_K": Quant(256, (_D, _DMIN, Field("scales", 4, 24), Field("qs", 4, 256))),
    "Q5_K": Quant(256, (_D, _DMIN, Field("scales", 4, 24), Field("qh", 1, 256), Field("qs", 4, 256))),
    "Q6_K": Quant(256, (Field("ql", 4, 256), Field("qh", 2, 256), Field("scales", 8, 16), _D)),
    "TQ1_0": Quant(256, (Field("qs", 8, 48), Field("qh", 8, 4), _D)),
    "TQ2_0": Quant(256, (Field("qs", 2, 256), _D)),
    "IQ2_XXS": Quant(
        256,
        (_D, *(Field("qs", 8, 4), Field("signs", 7, 4), Field("scales", 4)) * 8),
        Codebook("ggml.iq2xxs_grid", 8, lambda s: _bits(2 + s // 4 * 8 + s % 4, 0, 8)),
    ),
    "IQ2_XS": Quant(
        256,
        (_D, *(Field("qs", 9), Field("signs", 7)) * 32, Field("scales", 4, 16)),
        Codebook("ggml.iq2xs_grid", 8, lambda s: _bits(2 + 2 * s, 0, 9)),
    ),
    "IQ2_S": Quant(
        256,
        (_D, Field("qs", 8, 32), Field("signs", 1, 256), Field("qh", 2, 32), Field("scales", 4, 16)),
        Codebook("ggml.iq2s_grid", 8, lambda s: _bits(2 + s, 0, 8) + _bits(66, 2 * s, 2)),
    ),
    "IQ3_XXS": Quant(
        256,
        (_D, Field("qs", 8, 64), *(Field("signs", 7, 4), Field("scales", 4)) * 8),
        Codebook("ggml.iq3xxs_grid", 4, lambda s: _bits(2 + s, 0, 8)),
    ),
    "IQ3_S": Quant(
        256,
        (_D, Field("qs", 8, 64), Field("qh", 1, 64), Field("signs", 1, 256), Field("scales", 4, 8)),
        Codebook("ggml.iq3s_grid", 4, lambda s: _bits(2 + s, 0, 8) + _bits(66, s, 1)),
    ),
    "IQ1_S": Quant(
        256,
        (_D, Field("qs", 8, 32), *(Field("qh", 3, 4), Field("scales", 3), Field("delta", 1)) * 8),
        Codebook("ggml.iq1s_grid", 8, lambda s: _bits(2 + s, 0, 8) + _bits(34 + s // 4 * 2, s % 4 * 3, 3)),
    ),
    "IQ1_M": Quant(
        256,
        (
            Field("qs", 8, 32),
            *(Field("qh", 3), Field("delta", 1)) * 32,
            *(Field("scales", 3, 4), Field("d", 4, scale="f16")) * 4,
        ),
        Codebook("ggml.iq1s_grid", 8, lambda s: _bits(s, 0, 8) + _bits(32, 4 * s, 3)),
    ),
    "IQ4_NL": Quant(32, (_D, Field("qs", 4, 32)), _nibbles("ggml.kvalues_iq4nl", 2, 32)),
    "IQ4_XS": Quant(
        256,
        (_D, Field("scales_h", 2, 8), Field("scales_l", 4, 8), Field("qs", 4, 256)),
        _nibbles("ggml.kvalues_iq4nl", 8, 32),
    ),
    "MXFP4": Quant(32, (Field("e", 8, scale="e8m0"), Field("qs", 4, 32)), _nibbles("ggml.kvalues_mxfp4", 1, 32)),
    "NVFP4": Quant(64, (Field("d", 8, 4, "ue4m3"), Field("qs", 4, 64)), _nibbles("ggml.kvalues_mxfp4", 4, 16)),
    "F32": Quant(1, (Field("value", 32, scale="f32"),)),
    "F16": Quant(1, (Field("value", 16, scale="f16"),)),
    "BF16": Quant(1, (Field("value", 16, scale="bf16"),)),
}
