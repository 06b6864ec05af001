"""Names without their style, so that `GpuLight` meets `light_t`."""

import re
from functools import lru_cache
from typing import Literal

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# Words that say which side a thing is on, or only that it is a type.
_SIDE_WORD = re.compile(
    r"gpu|cpu|host|device|dev|shader|kernel|raw|pod|ffi|cuda|cu|metal|mtl|msl|cl|vk|wgsl|glsl|[cst]"
)

Naming = Literal["unrelated", "akin", "same"]
NAMINGS: tuple[Naming, ...] = ("unrelated", "akin", "same")  # the weakest first


def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def word_spans(name: str) -> list[tuple[int, int]]:
    return [word.span() for word in _WORD.finditer(name)]


@lru_cache(maxsize=4096)
def stem_of(name: str) -> str:
    """The same for `Light`, `light_t` and `GpuLight`."""
    words = words_of(name)
    return "".join([word for word in words if not _SIDE_WORD.fullmatch(word)] or words).removesuffix("s")


@lru_cache(maxsize=4096)
def naming_of(one: str, other: str) -> Naming:
    """Two names are akin if one has all the words of the other."""
    if stem_of(one) == stem_of(other):
        return "same"
    ours, theirs = ({word.removesuffix("s") for word in words_of(name)} for name in (one, other))
    return "akin" if ours <= theirs or theirs <= ours else "unrelated"
