"""QR codes. The standard chooses each version's blocks; everything else follows from them and from its size."""

from collections.abc import Iterator

from packs.entries import Entry, numbers, records, table

_SOURCE = "ISO/IEC 18004"
_VERSIONS = range(1, 41)
_CHECK_CODEWORDS = {  # in each block
    "L": "7 10 15 20 26 18 20 24 30 18 20 24 26 30 22 24 28 30 28 28 28 28 30 30 26 28" + " 30" * 14,
    "M": "10 16 26 18 24 16 18 22 22 26 30 22 22 24 24 28 28 26 26 26 26" + " 28" * 19,
    "Q": "13 22 18 26 18 24 18 22 20 24 28 26 24 20 30 24 28 28 26 30 28 30 30 30 30 28" + " 30" * 14,
    "H": "17 28 22 16 22 28 26 26 24 28 24 28 22 24 24 30 28 28 26 28 30 24" + " 30" * 18,
}
_BLOCKS = {
    "L": "1 1 1 1 1 2 2 2 2 4 4 4 4 4 6 6 6 6 7 8 8 9 9 10 12 12 12 13 14 15 16 17 18 19 19 20 21 22 24 25",
    "M": "1 1 1 2 2 4 4 4 5 5 5 8 9 9 10 10 11 13 14 16 17 17 18 20 21 23 25 26 28 29 31 33 35 37 38 40 43 45 47 49",
    "Q": "1 1 2 2 4 4 6 6 8 8 8 10 12 16 12 17 16 18 21 20 23 23 25 27 29 34 34 35 38 40 43 45 48 51 53 56 59 62 65 68",
    "H": """1 1 2 4 4 4 5 6 8 8 11 11 16 16 18 16 19 21 25 25
        25 34 30 32 35 37 40 42 45 48 51 54 57 60 63 66 70 74 77 81""",
}
_LEVEL_BITS = {"L": 1, "M": 0, "Q": 3, "H": 2}
_MOST_CENTRES = 7
_FIRST_WITH_VERSION_BITS = 7

Row = dict[str, int | None]


def _with_bch(data: int, generator: int) -> int:
    degree = generator.bit_length() - 1
    remainder = data << degree
    while remainder >> degree:
        remainder ^= generator << remainder.bit_length() - 1 - degree
    return data << degree | remainder


def _centres(version: int) -> list[int]:
    """Of the alignment patterns: evenly spaced back from the last, with what is left over in the first gap."""
    if version == 1:
        return []
    gaps, last = version // 7 + 1, 4 * version + 10
    step = 26 if version == 32 else 2 * -((6 - last) // (2 * gaps))
    return [6, *(last - step * at for at in reversed(range(gaps)))]


def _data_modules(version: int) -> int:
    width, centres = 4 * version + 17, len(_centres(version))
    finders, timing, format_bits = 3 * 64, 2 * (width - 16), 31
    alignment = 25 * (centres**2 - 3) - 10 * (centres - 2) if centres else 0
    version_bits = 36 if version >= _FIRST_WITH_VERSION_BITS else 0
    return width**2 - finders - timing - format_bits - alignment - version_bits


def _capacities(version: int, bits: int) -> Row:
    """A segment starts with four bits of mode, and a count whose width grows with the version."""
    size = (version >= 10) + (version >= 27)
    counts = ((10, 12, 14), (9, 11, 13), (8, 16, 16), (8, 10, 12))
    digits, letters, octets, kanji = (bits - 4 - widths[size] for widths in counts)
    return {
        "digits": 3 * digits // 10,
        "alphanumerics": 2 * letters // 11,
        "bytes": octets // 8,
        "kanji": kanji // 13,
    }


def _blocks(version: int, level: str) -> Row:
    check, blocks = (numbers(column[level])[version - 1] for column in (_CHECK_CODEWORDS, _BLOCKS))
    total = _data_modules(version) // 8
    (size, longer), data = divmod(total, blocks), total - check * blocks
    return {
        "short blocks": blocks - longer,
        "short block's codewords": size,
        "short block's data": size - check,
        "long blocks": longer,
        "long block's codewords": size + 1 if longer else None,
        "long block's data": size + 1 - check if longer else None,
        "blocks": blocks,
        "check codewords a block": check,
        "errors corrected a block": check // 2 if version > 3 else None,  # the smallest keep some for detection
        "check codewords": check * blocks,
        "data codewords": data,
        "data bits": 8 * data,
        **_capacities(version, 8 * data),
    }


def _version(version: int) -> Row:
    centres, modules = _centres(version), _data_modules(version)
    return {
        "version": version,
        "width": 4 * version + 17,
        "codewords": modules // 8,
        "remainder bits": modules % 8,
        "data modules": modules,
        "version bits": _with_bch(version, 0x1F25) if version >= _FIRST_WITH_VERSION_BITS else None,
        **{f"alignment centre {at}": centres[at] if at < len(centres) else None for at in range(_MOST_CENTRES)},
        **{f"{level} {name}": value for level in _BLOCKS for name, value in _blocks(version, level).items()},
    }


def tables() -> Iterator[Entry]:
    hints = [
        "ec|ecc|rs|error block|codeword|bytes|correction",
        "align|alignment|pattern pattern|position|pos|location|cent|coord",
        "capacity|capacities|codewords|versions",
    ]
    words = {"claims": ["qr version|block|align|capacity|codeword|ecc"], "hints": hints}
    rows = [{"version": each, **_blocks(each, level)} for each in _VERSIONS for level in _BLOCKS]
    yield records("qr.rs_blocks", "u16", rows, f"{_SOURCE}, tables 7 and 9: a row for each version and level", **words)
    source = f"{_SOURCE}, tables 1, 7, 9, D.1 and E.1: a row for each version"
    yield records("qr.versions", "u32", [*map(_version, _VERSIONS)], source, **words)

    source, ends = f"{_SOURCE}, annex C", ["before", "after"]
    words = {"claims": ["qr format"], "hints": ["format|type info|bits|information"], "sentinels": ends}
    formats = [_with_bch(data, 0x537) ^ 0x5412 for data in range(32)]
    yield table("qr.format_bits", "u16", formats, source, **words)
    by_level = [formats[8 * bits + mask] for bits in _LEVEL_BITS.values() for mask in range(8)]
    yield table("qr.format_bits", "u16", by_level, source, form="in the order L, M, Q, H", **words)
    versions = [_version(each)["version bits"] for each in _VERSIONS if each >= _FIRST_WITH_VERSION_BITS]
    yield table("qr.version_bits", "u32", versions, f"{_SOURCE}, annex D", sentinels=ends)
