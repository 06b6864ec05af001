"""Writes rules/*.json. Tables with a definition are derived from it; the rest are a format's published constants."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import gguf
from gguf import quants

Entry = dict[str, Any]
OWN_NAME = "std|standard|jpeg|jpg|annex"  # words by which a table says that it is JPEG's own
RULES = Path(__file__).parent.parent / "rules"


def table(name: str, kind: str, values: Sequence[Any], source: str, **more: Any) -> Entry:
    return {"id": name, "source": source, "type": kind, **more, "values": list(values)}


def pack_lanes(lanes: Sequence[int], bits: int) -> int:
    return sum((int(lane) % (1 << bits)) << bits * at for at, lane in enumerate(lanes))


def ggml_grids() -> Iterator[Entry]:
    source = "ggml-common.h in ggml (MIT), as the gguf package decodes it"
    for quant in (quants.IQ2_XXS, quants.IQ2_XS, quants.IQ2_S, quants.IQ3_XXS, quants.IQ3_S, quants.IQ1_S):
        quant.init_grid()
        rows = quant.grid.reshape(quant.grid_shape).astype(int).tolist()
        name = quant.__name__.lower().replace("_", "") + "_grid"
        names = [name, "iq3xs_grid"] if name == "iq3s_grid" else [name]
        lane = "i8" if quant is quants.IQ1_S else "u8"
        entries = [pack_lanes(row, 8) for row in rows]
        yield table(
            f"ggml.{name}",
            f"u{8 * len(rows[0])}",
            entries,
            source,
            lane=lane,
            names=names,
            claims=[name.replace("_", " ")],
        )
        codes = [[quant.grid_map.index(value) for value in row] for row in rows]
        for bits in (2,) if len(rows[0]) == 8 else (3, 4):
            entries = [pack_lanes(row, bits) for row in codes]
            yield table(f"ggml.{name}", "u16", entries, source, form=f"as {bits}-bit codes")
        if quant is quants.IQ1_S:
            entries = [pack_lanes(row, 2) for row in rows]
            yield table(f"ggml.{name}", "u16", entries, source, form="as signed 2-bit values")
            entries = [pack_lanes(row[:4], 8) | pack_lanes(row[4:], 8) << 4 for row in codes]
            source = "iq1s_grid plus 1, with weights 4 to 7 in the high nibbles"
            yield table("ggml.iq1s_grid_gpu", "u32", entries, source, names=["iq1s_grid_gpu", name])


def ggml() -> Iterator[Entry]:
    yield from ggml_grids()
    signs = [index | (index.bit_count() & 1) << 7 for index in range(128)]
    bits = [[byte >> bit & 1 for bit in range(8)] for byte in signs]
    source = "seven sign bits, and an eighth that makes their number even"
    yield table("ggml.ksigns_iq2xs", "u8", signs, source, names=["ksigns_iq2xs"])
    unit = [pack_lanes([1 - 2 * bit for bit in row], 8) for row in bits]
    yield table("ggml.ksigns_iq2xs", "u64", unit, source, lane="i8", form="bits as +1 and -1")
    masks = [pack_lanes([255 * bit for bit in row], 8) for row in bits]
    yield table("ggml.ksigns64", "u64", masks, "ksigns_iq2xs with a byte for each bit", names=["ksigns64"])
    powers = [1 << bit for bit in range(8)]
    yield table("ggml.kmask_iq2xs", "u8", powers, "one bit each", names=["kmask_iq2xs"], discover="name")
    source = "ggml-common.h in ggml (MIT)"
    names = ["kvalues_iq4nl", "iq4nl_values"]
    yield table("ggml.kvalues_iq4nl", "i8", quants.IQ4_NL.kvalues, source, names=names, claims=["iq4nl|iq4xs"])
    doubled = [int(2 * value) for value in e2m1()]
    names, source = ["kvalues_mxfp4", "kvalues_fp4"], "E2M1, doubled"
    yield table("ggml.kvalues_mxfp4", "i8", doubled, source, names=names, claims=["mxfp4|nvfp4|e2m1"], hints=["fp4"])
    by_name = {"claims": ["mxfp4|e2m1"], "discover": "name"}
    yield table("ggml.kvalues_mxfp4", "i8", doubled[:8], source, names=names, form="magnitudes", **by_name)
    # With one of so few entries wrong, the scale could not be found.
    yield table("ggml.kvalues_mxfp4", "f32", e2m1()[:8], source, form="E2M1's magnitudes", **by_name)
    source = "ggml-common.h in ggml (MIT)"
    for quant, sizes in gguf.GGML_QUANT_SIZES.items():
        # gguf's Q8_1 still has two f32 fields, where ggml's has two f16.
        weights, size = (32, 36) if quant.name == "Q8_1" else sizes
        for suffix, value in (("bytes", size), ("size", weights)) if weights > 1 else ():
            yield table(f"ggml.{quant.name.lower()}_block_{suffix}", "u32", [value], source, discover="never")


def e2m1() -> list[float]:
    magnitudes = [m / 2 if e == 0 else (1 + m / 2) * 2 ** (e - 1) for e in range(4) for m in range(2)]
    return [sign * value for sign in (1, -1) for value in magnitudes]


def codebooks() -> Iterator[Entry]:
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
    fp4 = [sign * value / 12 for sign in (1, -1) for value in (0, 0.0625, 8, 12, 4, 6, 2, 3)]
    yield table("bnb.fp4", "f32", fp4, "bitsandbytes' FP4 code, scaled to [-1, 1]")
    # Unpinned copies are found as ggml.kvalues_mxfp4 at half scale.
    yield table("fp4.e2m1", "f32", e2m1(), "OCP Microscaling Formats 1.0, E2M1", aliases=["fp4"], discover="never")


def times(a: int, b: int) -> int:
    """Multiplication in AES's field."""
    return (a if b & 1 else 0) ^ times(a << 1 ^ (0x11B if a & 0x80 else 0), b >> 1) if b else 0


def root_bits(number: int, degree: int) -> int:
    """The first 64 bits after the point of a root."""
    root = 0
    for bit in reversed(range(72)):
        if (root | 1 << bit) ** degree <= number << 64 * degree:
            root |= 1 << bit
    return root % 2**64


def keccak_round_constants() -> Iterator[int]:
    state = 1
    for _ in range(24):
        constant = 0
        for j in range(7):
            constant |= (state & 1) << 2**j - 1
            state = state << 1 ^ (0x171 if state & 0x80 else 0)
        yield constant


def crypto() -> Iterator[Entry]:
    inverses = [next((b for b in range(256) if times(a, b) == 1), 0) for a in range(256)]
    spread = [x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4 for x in inverses]
    sbox = [(x ^ x >> 8 ^ 0x63) & 255 for x in spread]
    names = ["aes_sbox", "rijndael_sbox"]
    yield table("aes.sbox", "u8", sbox, "FIPS 197, 5.1.1", names=names, claims=["aes|rijndael sbox"], hints=["sbox"])
    inverse = [sbox.index(value) for value in range(256)]
    names = ["aes_inv_sbox", "aes_sbox_inv"]
    yield table(
        "aes.inv_sbox",
        "u8",
        inverse,
        "FIPS 197, 5.3.2",
        names=names,
        claims=["aes|rijndael sbox"],
        hints=["sbox inv|inverse|rsbox|isbox"],
    )

    primes = [n for n in range(2, 410) if all(n % d for d in range(2, n))]
    cubes, squares = [root_bits(p, 3) for p in primes], [root_bits(p, 2) for p in primes[:16]]
    source = "FIPS 180-4: the fractions of the roots of the first primes"
    yield table(
        "sha256.k",
        "u32",
        [k >> 32 for k in cubes[:64]],
        source,
        names=["sha256_k"],
        claims=["sha256 k|round|const"],
        hints=["k|k256|round"],
    )
    yield table(
        "sha512.k", "u64", cubes, source, names=["sha512_k"], claims=["sha512 k|round|const"], hints=["k|k512|round"]
    )
    # BLAKE2 uses these too, often with its parameter block folded into the first word.
    yield table("sha256.h", "u32", [h >> 32 for h in squares[:8]], source, loose=[0])
    yield table("sha512.h", "u64", squares[:8], source, loose=[0])
    yield table("sha224.h", "u32", [h % 2**32 for h in squares[8:]], source)
    yield table("sha384.h", "u64", squares[8:], source)

    sines = [int(abs(math.sin(i)) * 2**32) for i in range(1, 65)]
    yield table(
        "md5.k",
        "u32",
        sines,
        "RFC 1321, 3.4",
        names=["md5_k", "md5_t"],
        claims=["md5 k|t|sine|const"],
        sentinels=["before"],
    )
    rounds = ((7, 12, 17, 22), (5, 9, 14, 20), (4, 11, 16, 23), (6, 10, 15, 21))
    shifts = [shift for row in rounds for shift in row * 4]
    yield table("md5.shifts", "u8", shifts, "RFC 1321, 3.4", claims=["md5 s|r|shift|rot"], sentinels=["before"])

    names = ["keccakf_rndc", "keccak_rc", "keccak_round_constants"]
    constants, source = list(keccak_round_constants()), "FIPS 202, 3.2.5"
    yield table("keccak.rc", "u64", constants, source, names=names)
    order = [*range(0, 64, 2), *range(1, 64, 2)]
    interleaved = [pack_lanes([constant >> bit & 1 for bit in order], 1) for constant in constants]
    yield table("keccak.rc", "u64", interleaved, source, names=names, form="bit-interleaved")
    walk = [(1, 0)]
    for _ in range(24):
        x, y = walk[-1]
        walk.append((y, (2 * x + 3 * y) % 5))
    rho, pi = [(t + 1) * (t + 2) // 2 % 64 for t in range(24)], [x + 5 * y for x, y in walk[1:]]
    # Some copies have an entry for the lane that neither step moves.
    more = {"sentinels": ["before", "after"]}
    yield table("keccak.rho", "u8", rho, "FIPS 202, 3.2.2", claims=["keccak|sha3 rho|rot"], hints=["rho|rotc"], **more)
    yield table("keccak.pi", "u8", pi, "FIPS 202, 3.2.3", claims=["keccak|sha3 pi|pil"], hints=["pi|piln"], **more)


def base64_decode(last: str) -> list[int | None]:
    alphabet = "".join(chr(c) for a, b in ("AZ", "az", "09") for c in range(ord(a), ord(b) + 1)) + last
    return [alphabet.index(chr(c)) if chr(c) in alphabet else None for c in range(256)]


def jpeg() -> Iterator[Entry]:
    def rank(cell: int) -> tuple[int, int]:
        row, column = divmod(cell, 8)
        return row + column, row if (row + column) % 2 else column

    zigzag = sorted(range(64), key=rank)
    source = "ITU-T T.81, figure A.6"
    # Decoders add entries at the end, for a run that overshoots.
    more = {"claims": ["jpeg|jpg zig|zag|natural"], "hints": ["zigzag|zag|zz", "natural order"], "sentinels": ["after"]}
    yield table("jpeg.zigzag", "u8", zigzag, source, **more)
    yield table("jpeg.zigzag_inverse", "u8", [zigzag.index(cell) for cell in range(64)], source, **more)
    luminance = """16 11 10 16 24 40 51 61  12 12 14 19 26 58 60 55  14 13 16 24 40 57 69 56
        14 17 22 29 51 87 80 62  18 22 37 56 68 109 103 77  24 35 55 64 81 104 113 92
        49 64 78 87 103 121 120 101  72 92 95 98 112 100 103 99"""
    chrominance = "17 18 24 47 99 99 99 99  18 21 26 66 99 99 99 99  24 26 56 99 99 99 99 99  47 66" + " 99" * 38
    for name, plane, text in (("luminance", "lum|y", luminance), ("chrominance", "chrom|uv|cbcr", chrominance)):
        values = [int(word) for word in text.split()]
        source, words = "ITU-T T.81, annex K.1", f"{plane} quant|qtab|qtbl|qmat|q|qt"
        # A copy may stand in a whole DQT segment.
        more = {
            "claims": [f"{OWN_NAME} {words}"],
            "hints": [words, f"{OWN_NAME} quant"],
            "sentinels": ["before", "after"],
        }
        yield table(f"jpeg.quant_{name}", "u8", values, source, **more)
        in_zigzag_order = [values[cell] for cell in zigzag]
        yield table(f"jpeg.quant_{name}", "u8", in_zigzag_order, source, form="in zigzag order", **more)


def codecs() -> Iterator[Entry]:
    # Other alphabets end in two other characters.
    yield table("base64.decode", "i8", base64_decode("+/"), "RFC 4648, table 1", dialect=[43, 47])
    yield table("base64.decode_url", "i8", base64_decode("-_"), "RFC 4648, table 2", dialect=[45, 95])
    yield from jpeg()

    source = "RFC 1951, 3.2.5"
    length_extra = [max(0, code // 4 - 1) for code in range(28)]
    distance_extra = [max(0, code // 2 - 1) for code in range(30)]
    lengths = [3 + sum(1 << bits for bits in length_extra[:code]) for code in range(28)]
    distances = [1 + sum(1 << bits for bits in distance_extra[:code]) for code in range(30)]

    def deflate(name: str, kind: str, values: list[int], words: str, **more: Any) -> Entry:
        names = {"claims": [f"deflate|inflate|zlib|flate {words}"], "hints": [words]}
        return table(f"deflate.{name}", kind, values, source, **{"sentinels": ["before", "after"], **names, **more})

    # Encoders and Deflate64 give the last length code other values.
    yield deflate("length_base", "u16", [*lengths, 258], "len|length|lbase base", loose=[28])
    yield deflate("length_extra", "u8", [*length_extra, 0], "len|length|lbits|lext extra|lext|eb", loose=[28])
    yield deflate("distance_base", "u16", distances, "dist|dbase base")
    yield deflate("distance_extra", "u8", distance_extra, "dist|dbits|dext extra|dext|eb")
    order = [16, 17, 18, 0, 8, *(n for step in range(1, 8) for n in (8 - step, 8 + step))]
    source = "RFC 1951, 3.2.7"
    yield deflate("code_length_order", "u8", order, "len|length|cl|bl|clcl order", sentinels=[])

    steps = """7 8 9 10 11 12 13 14 16 17 19 21 23 25 28 31 34 37 41 45 50 55 60 66 73 80 88 97 107 118 130 143
        157 173 190 209 230 253 279 307 337 371 408 449 494 544 598 658 724 796 876 963 1060 1166 1282 1411 1552
        1707 1878 2066 2272 2499 2749 3024 3327 3660 4026 4428 4871 5358 5894 6484 7132 7845 8630 9493 10442
        11487 12635 13899 15289 16818 18500 20350 22385 24623 27086 29794 32767"""
    source = "IMA Recommended Practices for Enhancing Digital Audio Compatibility, 1992"
    values = [int(word) for word in steps.split()]
    yield table("ima.step", "u16", values, source, names=["ima_step_table"], claims=["ima step"], sentinels=["after"])
    indices = [-1, -1, -1, -1, 2, 4, 6, 8] * 2
    by_name = {"names": ["ima_index_table"], "claims": ["ima index"], "discover": "name"}
    yield table("ima.index", "i8", indices, source, **by_name)
    yield table("ima.index", "i8", indices[:8], source, form="for the magnitude alone", **by_name)


def render(entries: Iterator[Entry]) -> str:
    """JSON with one table on each line."""
    return '{"version": 1, "tables": [\n' + ",\n".join(map(json.dumps, entries)) + "\n]}\n"


PACKS = (ggml, codebooks, crypto, codecs)

if __name__ == "__main__":
    for pack in PACKS:
        (RULES / f"{pack.__name__}.json").write_text(render(pack()))
