"""Names as words, so that `GGML_TYPE_Q4_K`, `TypeQ4K` and `"q4_k"` are seen to hold one type."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from consistency_lint.facts.known import FACTS

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_LETTER_APART = re.compile(r"[A-Za-z]_[A-Za-z]")  # T_Q2_0 is not TQ2_0
_LONGEST_TYPE = 4  # in words, as in q 4 k m


class Typed(NamedTuple):
    """A name that holds a known type."""

    prefix: tuple[str, ...]
    type: str
    suffix: tuple[str, ...]


def words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def _spellings() -> dict[str, str]:
    """Every way to write each type, in lower case and without separators."""
    spellings = {"".join(words(name)): name for fact in FACTS.values() for name in fact.values}
    for bits in (8, 16, 32, 64):
        spellings |= {f"int{bits}": f"I{bits}", f"uint{bits}": f"U{bits}"}
    for bits in (16, 32, 64):
        spellings |= {f"float{bits}": f"F{bits}", f"fp{bits}": f"F{bits}"}
    return spellings | {"bfloat16": "BF16", "boolean": "BOOL", "str": "STRING", "arr": "ARRAY"}


_SPELLINGS = _spellings()
_WEIGHTS_CONSTANT = re.compile(r"QK(?=\d_[01]$)")  # ggml writes QK4_0 for the weights of Q4_0


@lru_cache(maxsize=4096)
def typed(name: str) -> Typed | None:
    """The type in a name. Of two, as in `dot_f32_q4_0`, a quantised one counts, and then the first."""
    name = _WEIGHTS_CONSTANT.sub("QK_Q", name)
    matches = [*_WORD.finditer(name)]
    parts = tuple(match[0].lower() for match in matches)
    found = []
    for start, match in enumerate(matches):
        if _LETTER_APART.match(name, match.start()):
            continue
        for end in range(min(start + _LONGEST_TYPE, len(parts)), start, -1):
            if known := _SPELLINGS.get("".join(parts[start:end])):
                found.append(Typed(parts[:start], known, parts[end:]))
                break
    quantised = [each for each in found if "Q" in each.type]
    return (quantised or found)[0] if found else None


def spelled(parts: Sequence[str]) -> str:
    """One spelling for words that are parted in other ways, and for the names of one type."""
    joined = "".join(parts)
    return _SPELLINGS.get(joined, joined)


def last_part(name: str) -> str:
    """`Q4_0`, of `GgmlType::Q4_0` or `.Q4_0`."""
    return re.split(r"::|\.", name)[-1]


def pattern_of(names: Sequence[str]) -> str:
    """What a family of names has around its types, as `GGML_TYPE_*`; or nothing."""
    name = typed(names[0])
    spans = [word.span() for word in _WORD.finditer(names[0])]
    if not name or not (name.prefix or name.suffix):
        return ""
    if _WEIGHTS_CONSTANT.match(names[0]):
        return "QK*"
    start, end = spans[len(name.prefix)][0], spans[-1 - len(name.suffix)][1]
    return f"{names[0][:start]}*{names[0][end:]}"
