"""The layout of each block format. `gguf` decodes those that it knows, and a formula the rest."""

from collections.abc import Callable
from typing import NamedTuple


class Field(NamedTuple):
    name: str
    bits: int  # of one element
    elements: int = 1
    scale: str = ""  # the float encoding, for a field that multiplies the block: f16, bf16, f32, e8m0 or ue4m3
    is_signed: bool = False
    is_apart: bool = False  # kept in a buffer of its own, and not inside the blocks


class Codebook(NamedTuple):
    table: str  # a known table's id, or PATH::SYMBOL
    width: int = 1  # weights for each entry
    # For each lookup in a block, the bits that form the index, lowest first. None: the formula says.
    bits: Callable[[int], list[int]] | None = None


class Quant(NamedTuple):
    name: str
    weights: int
    fields: tuple[Field, ...]  # in memory order; a name that recurs is one field, scattered
    codebook: Codebook | None = None
    formula: str = ""  # weight `i`, from the fields

    @property
    def size(self) -> int:
        """Bytes of a block in `weights`."""
        return sum(field.bits * field.elements for field in self.fields if not field.is_apart) // 8

    @property
    def buffers(self) -> list[str]:
        return ["weights", *(field.name for field in self.fields if field.is_apart)]


def _bits(byte: int, bit: int, count: int) -> list[int]:
    return list(range(8 * byte + bit, 8 * byte + bit + count))


def _nibbles(table: str, byte: int, group: int) -> Codebook:
    """In each group of weights, the first half are the low nibbles and the second half the high ones."""
    half = group // 2
    return Codebook(table, 1, lambda w: _bits(byte + w // group * half + w % half, w % group // half * 4, 4))


_D, _M, _DMIN = (Field(name, 16, scale="f16") for name in ("d", "m", "dmin"))


def blockwise(name: str, group: int = 64, scale: str = "f32") -> Quant:
    """bitsandbytes' NF4 and FP4: the high nibble comes first, and each group's scale is in a second buffer."""
    scales = Field("scales", 32 if scale == "f32" else 16, scale=scale, is_apart=True)
    codebook = Codebook(f"bnb.{name.lower()}")
    return Quant(name, group, (Field("qs", 4, group), scales), codebook, "scales * codebook[qs[i ^ 1]]")


BLOCKWISE = ("NF4", "FP4")
_ALL = (
    Quant("Q4_0", 32, (_D, Field("qs", 4, 32))),
    Quant("Q4_1", 32, (_D, _M, Field("qs", 4, 32))),
    Quant("Q5_0", 32, (_D, Field("qh", 1, 32), Field("qs", 4, 32))),
    Quant("Q5_1", 32, (_D, _M, Field("qh", 1, 32), Field("qs", 4, 32))),
    Quant("Q8_0", 32, (_D, Field("qs", 8, 32))),
    Quant("Q2_K", 256, (Field("scales", 4, 32), Field("qs", 2, 256), _D, _DMIN)),
    Quant("Q3_K", 256, (Field("hmask", 1, 256), Field("qs", 2, 256), Field("scales", 4, 24), _D)),
    Quant("Q4_K", 256, (_D, _DMIN, Field("scales", 4, 24), Field("qs", 4, 256))),
    Quant("Q5_K", 256, (_D, _DMIN, Field("scales", 4, 24), Field("qh", 1, 256), Field("qs", 4, 256))),
    Quant("Q6_K", 256, (Field("ql", 4, 256), Field("qh", 2, 256), Field("scales", 8, 16), _D)),
    Quant("TQ1_0", 256, (Field("qs", 8, 48), Field("qh", 8, 4), _D)),
    Quant("TQ2_0", 256, (Field("qs", 2, 256), _D)),
    Quant(
        "IQ2_XXS",
        256,
        (_D, *(Field("qs", 8, 4), Field("signs", 7, 4), Field("scales", 4)) * 8),
        Codebook("ggml.iq2xxs_grid", 8, lambda s: _bits(2 + s // 4 * 8 + s % 4, 0, 8)),
    ),
    Quant(
        "IQ2_XS",
        256,
        (_D, *(Field("qs", 9), Field("signs", 7)) * 32, Field("scales", 4, 16)),
        Codebook("ggml.iq2xs_grid", 8, lambda s: _bits(2 + 2 * s, 0, 9)),
    ),
    Quant(
        "IQ2_S",
        256,
        (_D, Field("qs", 8, 32), Field("signs", 1, 256), Field("qh", 2, 32), Field("scales", 4, 16)),
        Codebook("ggml.iq2s_grid", 8, lambda s: _bits(2 + s, 0, 8) + _bits(66, 2 * s, 2)),
    ),
    Quant(
        "IQ3_XXS",
        256,
        (_D, Field("qs", 8, 64), *(Field("signs", 7, 4), Field("scales", 4)) * 8),
        Codebook("ggml.iq3xxs_grid", 4, lambda s: _bits(2 + s, 0, 8)),
    ),
    Quant(
        "IQ3_S",
        256,
        (_D, Field("qs", 8, 64), Field("qh", 1, 64), Field("signs", 1, 256), Field("scales", 4, 8)),
        Codebook("ggml.iq3s_grid", 4, lambda s: _bits(2 + s, 0, 8) + _bits(66, s, 1)),
    ),
    Quant(
        "IQ1_S",
        256,
        (_D, Field("qs", 8, 32), *(Field("qh", 3, 4), Field("scales", 3), Field("delta", 1)) * 8),
        Codebook("ggml.iq1s_grid", 8, lambda s: _bits(2 + s, 0, 8) + _bits(34 + s // 4 * 2, s % 4 * 3, 3)),
    ),
    Quant(
        "IQ1_M",
        256,
        (
            Field("qs", 8, 32),
            *(Field("qh", 3), Field("delta", 1)) * 32,
            *(Field("scales", 3, 4), Field("d", 4, scale="f16")) * 4,
        ),
        Codebook("ggml.iq1s_grid", 8, lambda s: _bits(s, 0, 8) + _bits(32, 4 * s, 3)),
    ),
    Quant("IQ4_NL", 32, (_D, Field("qs", 4, 32)), _nibbles("ggml.kvalues_iq4nl", 2, 32)),
    Quant(
        "IQ4_XS",
        256,
        (_D, Field("scales_h", 2, 8), Field("scales_l", 4, 8), Field("qs", 4, 256)),
        _nibbles("ggml.kvalues_iq4nl", 8, 32),
    ),
    Quant("MXFP4", 32, (Field("e", 8, scale="e8m0"), Field("qs", 4, 32)), _nibbles("ggml.kvalues_mxfp4", 1, 32)),
    Quant("NVFP4", 64, (Field("d", 8, 4, "ue4m3"), Field("qs", 4, 64)), _nibbles("ggml.kvalues_mxfp4", 4, 16)),
    Quant("F32", 1, (Field("value", 32, scale="f32"),)),
    Quant("F16", 1, (Field("value", 16, scale="f16"),)),
    Quant("BF16", 1, (Field("value", 16, scale="bf16"),)),
    Quant("Q1_0", 128, (_D, Field("qs", 1, 128)), formula="d * (2 * qs[i] - 1)"),
    Quant("Q2_0", 64, (_D, Field("qs", 2, 64)), formula="d * (qs[i] - 1)"),
    Quant("Q8_1", 32, (_D, Field("s", 16), Field("qs", 8, 32, is_signed=True)), formula="d * qs[i]"),
    Quant(
        "Q8_K",
        256,
        (Field("d", 32, scale="f32"), Field("qs", 8, 256, is_signed=True), Field("bsums", 16, 16)),
        formula="d * qs[i]",
    ),
    *map(blockwise, BLOCKWISE),
)
QUANTS = {quant.name: quant for quant in _ALL}
