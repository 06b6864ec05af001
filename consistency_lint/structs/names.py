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


def is_common(struct: str) -> bool:
    return bool(_COMMON_NAME.fullmatch(struct))
