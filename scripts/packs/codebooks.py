"""4-bit codebooks."""

from collections.abc import Iterator

from packs.entries import Entry, table


def e2m1() -> list[float]:
    magnitudes = [m / 2 if e == 0 else (1 + m / 2) * 2 ** (e - 1) for e in range(4) for m in range(2)]
    return [sign * value for sign in (1, -1) for value in magnitudes]


def tables() -> Iterator[Entry]:
    # Normal quantiles, but rounded in single precision along the way: the published digits are the definition.
    nf4 = [
        *(-1.0, -0.6961928009986877, -0.5250730514526367, -0.39491748809814453, -0.28444138169288635),
        *(-0.18477343022823334, -0.09105003625154495, 0.0, 0.07958029955625534, 0.16093020141124725),
        *(0.24611230194568634, 0.33791524171829224, 0.44070982933044434, 0.5626170039176941),
        *(0.7229568362236023, 1.0),
    ]
    names = [f"nf4_{word}" for word in ("codebook", "values", "levels", "quant_table", "code")]
    source = "QLoRA (Dettmers et al., 2023), appendix E"
    yield table("bnb.nf4", "f32", nf4, source, names=names, claims=["nf4"], aliases=["nf4"])
    zero_first = [nf4[7], *nf4[1:7], nf4[0], *nf4[8:]]
    source = "NF4 with its zero put first, so that padding decodes to 0"
    yield table("bnb.nf4_zero_first", "f32", zero_first, source, names=names)
    fp4 = [sign * value / 12 for sign in (1, -1) for value in (0, 0.0625, 8, 12, 4, 6, 2, 3)]
    yield table("bnb.fp4", "f32", fp4, "bitsandbytes' FP4 code, scaled to [-1, 1]")
    # Unpinned copies are found as ggml.kvalues_mxfp4 at half scale.
    yield table("fp4.e2m1", "f32", e2m1(), "OCP Microscaling Formats 1.0, E2M1", aliases=["fp4"], discover="never")
    yield table("fp4.e2m1_levels", "f32", [*dict.fromkeys(e2m1())], "E2M1 without its second zero")
