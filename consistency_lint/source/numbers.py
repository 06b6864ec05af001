"""Number literals and number types, in the spellings of every language read."""

import re
import struct
from functools import lru_cache
from typing import NamedTuple

from consistency_lint import limits
from consistency_lint.errors import Unreadable
from consistency_lint.source.languages import PTX, Language

Number = int | float


class NumberType(NamedTuple):
    kind: str  # u, i, f or bf
    bits: int

    def __str__(self) -> str:
        return f"{self.kind}{self.bits}"

    @property
    def is_float(self) -> bool:
        return self.kind in ("f", "bf")

    @property
    def bounds(self) -> tuple[int, int]:
        low = -(1 << self.bits - 1) if self.kind == "i" else 0
        return low, low + (1 << self.bits) - 1

    def convert(self, value: Number) -> Number:
        """The value that a compiler stores. Floats keep their written digits."""
        try:
            if self.is_float:
                return float(value)
            low = self.bounds[0]
            return (int(value) - low) % (1 << self.bits) + low
        except (OverflowError, ValueError):
            raise Unreadable(f"the value does not fit {self}") from None


_SIZED = re.compile(
    r"(?:__|c_|cl_|g|big)?(u|i|s|f|bf|uint|int|sint|float|fp|bfloat)(8|16|32|64|128)(?:_t|_c|array|x\d+)?"
)
_NAMED = re.compile(r"(?:c_|cl_|to)?([us]?)(char|byte|short|int|long|half|float|double)(?:arrayof|array|\d+)?")
_KINDS = {"uint": "u", "int": "i", "s": "i", "sint": "i", "float": "f", "fp": "f", "bfloat": "bf"}
_FLOAT_BITS = {"half": 16, "float": 32, "double": 64}
_ALIASES = {"usize": "u64", "isize": "i64", "size_t": "u64", "uvec2": "u32", "uvec4": "u32"}


@lru_cache(maxsize=4096)
def type_named(word: str, language: Language) -> NumberType | None:
    word = _ALIASES.get(word, word).lower()
    if language is PTX:
        word = word.replace("b", "u") if re.fullmatch(r"b\d+", word) else word
    if sized := _SIZED.fullmatch(word):
        return NumberType(_KINDS.get(sized[1], sized[1]), int(sized[2]))
    if not (named := _NAMED.fullmatch(word)):
        return None
    sign, name = named.groups()
    if name in _FLOAT_BITS:
        return NumberType("f", 64 if language.true_division and name == "float" else _FLOAT_BITS[name])
    bits = {"char": language.char_bits, "byte": 8, "short": 16, "int": language.int_bits, "long": 64}[name]
    if name == "byte" and not sign:
        sign = "s" if language.name in ("Java", "Kotlin") else "u"
    return NumberType("u" if sign == "u" else "i", bits) if bits else None


def type_in(text: str, language: Language) -> NumberType | None:
    """The one number type that a declaration or cast mentions."""
    words = re.findall(r"[A-Za-z_]\w*", text)
    if {"long", "short"} & {*words}:
        words = [word for word in words if word != "int"]
    types = {found for word in words if (found := type_named(word, language))}
    if "unsigned" in words:
        types = {NumberType("u", found.bits) for found in types} or {NumberType("u", 32)}
    return types.pop() if len(types) == 1 else None


LITERAL = (
    r"\$[\da-fA-F]++\b|"
    r"0[xX][\w']*+(?:\.[\da-fA-F]*+[pP])?(?:(?<=[pP])[-+]?\d+\w*)?"
    r"|(?:\d[\d_']*+(?:\.(?![A-Za-z_]{2}|\.)[\d_]*+)?|\.\d[\d_]*+)(?:[eE][-+]?\d+)?\w*+"
)
INTEGER = re.compile(
    r"(?P<prefix>\$|0[xX]|0[bB](?=[01_])|0[oO])?"
    r"(?P<digits>(?<=[xX$])[\da-fA-F_']*[\da-fA-F]|[\d_']*\d)"
    r"(?P<suffix>_?[uiU][iI]?(?:8|16|32|64|128|size)|[uUlLzZ]{0,3}|[in])"
)
FLOAT = re.compile(
    r"(?P<digits>(?:\d[\d_']*\.?[\d_']*?|\.\d[\d_]*?)(?:[eE][-+]?\d+)?)(?P<suffix>_?b?f(?:16|32|64)|[fFdDhHlLm]|[hl]f|)"
)
BIT_PATTERN = re.compile(r"0[fF][\da-fA-F]{8}|0[dD][\da-fA-F]{16}")
_HEX_FLOAT = re.compile(r"(0[xX][\da-fA-F.]+[pP][-+]?\d+)[fFlLhH]?")


def base_of(literal: re.Match[str], language: Language) -> int:
    if literal["prefix"]:
        return {"b": 2, "o": 8}.get(literal["prefix"][-1].lower(), 16)
    return 8 if language.octal and literal["digits"][0] == "0" and len(literal["digits"]) > 1 else 10


def parse_literal(text: str, language: Language) -> Number:
    if len(text) > limits.LITERAL_CHARS:
        raise Unreadable(f"a literal passes the limit of {limits.LITERAL_CHARS} characters")
    try:
        if integer := INTEGER.fullmatch(text):
            return int(_bare(integer["digits"]), base_of(integer, language))
        if BIT_PATTERN.fullmatch(text):
            return float(struct.unpack(">" + text[1].lower(), bytes.fromhex(text[2:]))[0])
        if language.name == "assembly" and text[-1] in "hH":
            return int(text[:-1], 16)
        if real := FLOAT.fullmatch(text):
            return float(_bare(real["digits"]))
        if real := _HEX_FLOAT.fullmatch(text):
            return float.fromhex(real[1])
    except (ValueError, OverflowError):
        pass
    raise Unreadable(f"`{text}` is not a number in {language.name}")


def _bare(digits: str) -> str:
    return digits.replace("_", "").replace("'", "")
