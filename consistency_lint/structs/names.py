"""Names without their style, so that `time_delta` meets `iTimeDelta`."""

import re
from collections.abc import Iterable
from functools import lru_cache

_SCOPE_PREFIX = re.compile(r"_*(?:[imu]_(?=[A-Za-z]{2})|[imu](?=[A-Z][a-z]))")
_FILLER = r"pad(?:ding|ded)?s?|unused|reserved|rsvd|dummy|spare|filler|spacer|align(?:ment)?"
_PADDING = re.compile(
    rf"""(?ix)
      _+ [a-z]? \d* _*                        # _0, _p1
    | _+ \w*? (?:{_FILLER}) \w*               # _pad_after_color
    | (?:\w+_)? (?:{_FILLER}) [_\d]*          # padding2, color_pad; but not pad_h
    | (?:unused|reserved|dummy) \w*
    | \w+ (?-i:Pad|Padding) \d*
    """
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# Words that say which side a struct is on, or only that it is one.
_SIDE_WORD = re.compile(
    r"gpu|cpu|host|device|dev|shader|kernel|raw|pod|ffi|cuda|cu|metal|mtl|msl|cl|vk|wgsl|glsl|[cst]"
)
# Names that say nothing of which kernel a struct is for.
_COMMON_NAME = re.compile(
    r"(?i)(?:gpu|shader|kernel|launch|compute|push|_|param(?:eter)?s?|arg(?:ument)?s|uniforms?|ubo|buffer|object|block"
    r"|const(?:ant)?s|data|config|settings|globals|locals|meta|info|dims|vertex|t|pc)+"
)


@lru_cache(maxsize=4096)
def key_of(field: str) -> str:
    """Empty for padding."""
    if _PADDING.fullmatch(field):
        return ""
    prefix = _SCOPE_PREFIX.match(field)
    return field[prefix.end() if prefix else 0 :].replace("_", "").lower()


def may_be_data(padding: str) -> bool:
    return bool(re.fullmatch(r"[a-z]\w+(?:_padding|Padding|_align(?:ment)?)", padding))


def keys_of(fields: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(key_of, fields))))


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=4096)
def stem_of(struct: str) -> str:
    """The same for `Light`, `light_t` and `GpuLight`."""
    words = words_of(struct)
    return "".join([word for word in words if not _SIDE_WORD.fullmatch(word)] or words).removesuffix("s")


def is_common(struct: str) -> bool:
    return bool(_COMMON_NAME.fullmatch(struct))
