"""The types that Rust's `encase` can write out, each as the WGSL type that it becomes.

Only these compile in a `ShaderType`, so a type's last name is enough, whichever crate or prelude brings it.
"""

from consistency_lint.structs import shapes
from consistency_lint.structs.model import Shape

_INTEGER, _FLOAT = shapes.scalar(4), shapes.scalar(4, "float")
_PLAIN = {
    **dict.fromkeys(("u32", "i32", "AtomicU32", "AtomicI32", "NonZeroU32", "NonZeroI32", "ArrayLength"), _INTEGER),
    **dict.fromkeys(("u64", "i64"), shapes.scalar(8)),
    "f32": _FLOAT,
    "LinearRgba": shapes.shader_vector(_FLOAT, 4),  # Bevy's
}
_WRAPPERS = ("Box", "Rc", "Arc", "Cell", "Wrapping", "Option")  # the last, around a number that is never zero
_SEQUENCES = ("Vec", "VecDeque", "LinkedList")
_COUNTS = (2, 3, 4)
_VECTORS = {f"{name}{lanes}": lanes for name in ("Vec", "IVec", "UVec", "Vector", "Point") for lanes in _COUNTS}
_MATRICES = {  # mint and nalgebra both name the rows first
    f"{name}{rows}" + (f"x{columns}" if columns != rows else ""): (rows, columns)
    for name in ("Mat", "Matrix", "ColumnMatrix")
    for rows in _COUNTS
    for columns in _COUNTS
}


def is_primitive(name: str) -> bool:
    return name.islower() and name in _PLAIN


def shape_of(name: str, argument: Shape | None) -> Shape | None:
    """`argument` is the type in its angle brackets, if it has one."""
    if name in _VECTORS:
        return shapes.shader_vector(argument or (_INTEGER if name[0] in "IU" else _FLOAT), _VECTORS[name])
    if name in _MATRICES:
        rows, columns = _MATRICES[name]
        return shapes.array(shapes.shader_vector(argument or _FLOAT, rows), columns)
    if not argument:
        return _PLAIN.get(name)
    if name in _SEQUENCES:
        return shapes.array(argument, 0)
    return argument if name in _WRAPPERS else None
