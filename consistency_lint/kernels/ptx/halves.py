"""What a kernel's instructions show of the 16-bit floats that it keeps values in."""

import re
from typing import NamedTuple

_ROUNDING = re.compile(r"cvt\.[.a-z]*?(b?f16)(?:x2)?\.f32")
_ARITHMETIC = re.compile(r"\b(?:add|sub|mul|fma|w?mma)\.[.\w]*?f16")


class Halves(NamedTuple):
    rounds_to: str | None = None  # f16 or bf16, whichever is coarser, if it converts floats to one
    computes: bool = False


def halves_in(code: str) -> Halves:
    return Halves(min(_ROUNDING.findall(code), default=None), bool(_ARITHMETIC.search(code)))
