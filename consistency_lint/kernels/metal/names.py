"""What Metal's names say: of its own types, of a function constant, and of what is not modelled."""

import re
from collections.abc import Iterable

_VECTOR = re.compile(r"(?:packed_)?(bool|u?char|u?short|u?int|u?long|half|bfloat|float)([234])")
_MATRIX = re.compile(r"(half|float)([234])x([234])")
_INTEGER = re.compile(r"u?(?:char|short|int|long|int\d+_t)|size_t|ptrdiff_t|(?:(?:un)?signed|short|long|char|int| )+")
_REALS = ("half", "bfloat", "float")
_GUARDS = re.compile(r"(?i)(?<![a-z])(?:bc|bounds?|check|guard|edge|tail|ragged|unaligned)(?![a-z])")
_LIKELY = {
    re.compile(r"(?i)simd_?(?:group_?)?(?:width|size)|warp_?size"): ("32", "32"),
    re.compile(r"(?i)nsg|n(?:um)?_?(?:sg|simd)|simd_?groups|warps"): ("2", "1"),
    re.compile(r"(?i)threads|(?:tg|group)_?size"): ("32", "64"),
    re.compile(r"(?i)per_?(?:sg|simd)|psg|lanes"): ("8", "32"),
    re.compile(r"(?i)offset|bias|start"): ("0", "0"),
}
_NOT_MODELLED = {
    "SIMD-group matrices": re.compile(r"(?:make_filled_)?simdgroup_(?:matrix|load|store|multiply\w*|\w+8x8)"),
    "textures": re.compile(r"(?:texture|depth)(?:\dd|cube|_buffer)\w*|sampler|imageblock"),
    "tensors": re.compile(r"mpp|tensor_ops|tensor_(?:handle|inline)|cooperative_tensor|dextents"),
    "ray tracing": re.compile(r"raytracing|\w*acceleration_structure|intersector"),
}


def is_integer(kind: str) -> bool:
    return bool(_INTEGER.fullmatch(kind))


def passed_as(kind: str) -> str | None:
    """The type of an entry's parameter that holds a scalar. None if it is no scalar."""
    if kind in _REALS:
        return "float"
    return "uint" if kind == "bool" else kind if is_integer(kind) else None


def parts_of(kind: str) -> tuple[str, int] | None:
    """The type and the number of a vector's lanes, or of a matrix's columns."""
    if matrix := _MATRIX.fullmatch(kind):
        return matrix[1] + matrix[3], int(matrix[2])
    vector = _VECTOR.fullmatch(kind)
    return (vector[1], int(vector[2])) if vector else None


def guesses_at(name: str, is_bool: bool) -> tuple[str, str]:
    """For a function constant. At first no feature is on, every bound is checked, and there is one batch."""
    if is_bool:
        return ("true", "true") if _GUARDS.search(name) else ("false", "true")
    return next((values for pattern, values in _LIKELY.items() if pattern.search(name)), ("1", "1"))


def not_modelled_in(names: Iterable[str]) -> str | None:
    """The part of Metal that one of the names belongs to."""
    names = [*names]
    return next((what for what, pattern in _NOT_MODELLED.items() if any(map(pattern.fullmatch, names))), None)


def symbol_for(name: str) -> str:
    """A host's name for a kernel may be any string."""
    return re.sub(r"\W|^(?=\d|_Z)", "$", name, flags=re.ASCII)


def words_of(name: str) -> list[str]:
    return re.findall(r"\w+", name)
