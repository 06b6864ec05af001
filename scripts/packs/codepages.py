"""Single-byte code pages: the character that each byte stands for."""

import re
from collections.abc import Iterator

from packs.entries import Entry, table

_SOURCE = "the Unicode Consortium's and the vendors' mapping files, as Python's codecs hold them"
_DOS = (437, 720, 737, 775, 850, 852, 855, 856, 857, 858, 860, 861, 862, 863, 864, 865, 866, 869, 1125)
_WINDOWS = (874, *range(1250, 1259))
_ISO = {2: "latin2", 3: "latin3", 4: "latin4", 5: "", 6: "", 7: "", 8: "", 9: "latin5", 10: "latin6", 11: "tis620"}
_ISO |= {13: "latin7", 14: "latin8", 15: "latin9", 16: "latin10"}
_OTHERS = {
    "koi8_r": "koi8r|20866",
    "koi8_u": "koi8u|21866",
    "koi8_t": "koi8t",
    "kz1048": "kz1048|rk1048",
    "ptcp154": "ptcp154|pt154",
    "hp_roman8": "roman8",
    "mac_roman": "macroman|macintosh|10000",
    "mac_latin2": "maclatin2|macce|maccentraleurope|10029",
    "mac_cyrillic": "maccyrillic|10007",
    "mac_greek": "macgreek|10006",
    "mac_iceland": "maciceland|macicelandic|10079",
    "mac_turkish": "macturkish|10081",
    "mac_croatian": "maccroatian|10082",
    "mac_romanian": "macromanian|macromania|10010",
}

# Characters that look alike or mean the same, among which vendors choose differently.
_ALIKE = """00B5,03BC 03A9,2126 0394,2206 00DF,03B2 03A3,2211 03A0,220F 03B5,2208,220A,03F5,0190,025B
    03C6,03D5,2205,00F8,2300,0278 0398,03F4,03B8 03B4,2202 00B7,2219,2022,0387,22C5,2027
    221A,2713 25A0,220E,25AA,25AE,25FC
    00AF,203E,02C9 00D0,0110 2014,2015 2013,2212 2018,02BD,201B 2019,02BC 00B4,0384 00A8,0385 007C,00A6 00AD,002D,2010
    015E,0218 015F,0219 0162,021A 0163,021B 00A4,20AC,0024 00A0,0020 005C,00A5,20A9 007E,203E 0025,066A 002A,066D
    25CA,25C6,25C7,2666 2044,2215 02C6,005E 02DC,007E 00B0,02DA,2218 2310,2319 2229,22C2 2261,2263"""
# What other editions and vendors have at a byte.
_EDITIONS = {
    "cp850": {0xD5: "20AC"},
    "cp864": {0xD8: "FEC5", 0xD7: "FEC1"},
    "cp866": {0xFC: "207F", 0xFD: "00B2"},
    "cp1125": {0xFA: "00F7", 0xFB: "00B1"},
    "koi8_u": {0xAE: "045E", 0xBE: "040E"},
    "mac_cyrillic": {0xA2: "00A2", 0xB6: "2202"},
    "mac_greek": {0x9C: "00AD"},
    "hp_roman8": {0xA9: "0060"},
}


def _character(byte: int, codec: str) -> int | None:
    """None for a control code, which copies replace with pictures, and for a byte that the page leaves undefined."""
    text = bytes([byte]).decode(codec, "ignore")
    is_control_or_private = re.match("[\0-\x1f\x7f-\x9f\ue000-\uf8ff]", text)
    return ord(text) if text and not is_control_or_private else None


def _page(codec: str, names: str) -> Entry:
    values = [_character(byte, codec) for byte in range(256)]
    groups = [[int(code, 16) for code in group.split(",")] for group in _ALIKE.split()]
    variants = {}
    for byte, value in enumerate(values):
        others = {other for group in groups if value in group for other in group}
        others |= {int(code, 16) for code in _EDITIONS.get(codec, {}).get(byte, "").split()}
        if value and others - {value}:
            variants[str(byte)] = sorted(others - {value})
    return table(f"codepage.{codec}", "u16", values, _SOURCE, kind="code page", claims=[names], variants=variants)


def _ebcdic() -> Entry:
    """Its many pages move the punctuation about, and agree on the letters and the digits."""
    characters = bytes(range(256)).decode("cp037")
    values = [ord(each) if each.isascii() and each.isalnum() else None for each in characters]
    lower_case = [byte for byte, each in enumerate(characters) if each.isascii() and each.islower()]
    return table("codepage.ebcdic", "u8", values, _SOURCE, dialect=lower_case)


def tables() -> Iterator[Entry]:
    for number in (*_DOS, *_WINDOWS):
        yield _page(f"cp{number}", str(number))
    for part, name in _ISO.items():
        yield _page(f"iso8859_{part}", "|".join(filter(None, [f"8859{part}", name])))
    for codec, names in _OTHERS.items():
        yield _page(codec, names)
    yield _ebcdic()
