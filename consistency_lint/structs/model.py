"""A struct as it was found, which is small plain data, and as it lies in memory."""

from __future__ import annotations

from enum import Enum
from typing import Literal, NamedTuple

from consistency_lint.findings import Identity


class Dialect(Enum):
    C = "C"
    RUST = "Rust"
    ZIG = "Zig"
    CUDA = "CUDA"
    METAL = "Metal"
    OPENCL = "OpenCL"
    WGSL = "WGSL"
    GLSL = "GLSL"


HOSTS = (Dialect.C, Dialect.RUST, Dialect.ZIG)
NAME_FIRST = (Dialect.RUST, Dialect.ZIG, Dialect.WGSL)  # `name: type`; the others declare as C does


class Use(NamedTuple):
    """A buffer or a kernel's argument holds a struct."""

    name: str
    packing: str = ""  # in GLSL: std140, std430 or scalar, perhaps with row_major
    is_array: bool = False  # so its size is a stride


class Struct(NamedTuple):
    """Its members are parsed only if it is compared."""

    identity: Identity
    offset: int  # in the file
    name: str
    dialect: Dialect
    text: str  # the definition with its attributes, comments blanked
    keys: tuple[str, ...]  # of its fields, without padding; see `names.key_of`
    source: str = ""  # the whole program, if that stands in a string


Kind = Literal["integer", "float", "bool", "pointer", "array", "struct"]


class Shape(NamedTuple):
    """A type in memory. A vector is an array of numbers, and a matrix an array of vectors."""

    kind: Kind
    size: int
    align: int
    element: Shape | None = None
    length: int = 0  # 0 if it is known only at run time
    stride: int = 0
    fields: tuple[Field, ...] = ()


class Field(NamedTuple):
    name: str
    offset: int
    shape: Shape
    type: str  # as it is written
    owner: Struct
    at: int  # where its name stands in the owner's text

    @property
    def end(self) -> int:
        return self.offset + self.shape.size


class Layout(NamedTuple):
    struct: Struct
    shape: Shape
    packing: str = ""
    unresolved: str = ""  # why the fields stop early; the size then means nothing


class Member(NamedTuple):
    """A field as it is declared. Numbers are still expressions."""

    name: str  # empty for an anonymous struct or union
    at: int
    type: str
    lengths: tuple[str, ...] = ()  # C's array dimensions
    aligns: tuple[str, ...] = ()
    size: str = ""  # WGSL's `@size`
    offset: str = ""  # GLSL's `layout(offset)`
    order: str = ""  # GLSL's row_major or column_major
    is_packed: bool = False
    inline: Body | None = None  # a struct or union that is defined in place


class Body(NamedTuple):
    members: tuple[Member, ...]
    aligns: tuple[str, ...] = ()
    pack: int = 0  # the most that a member is aligned to
    is_packed: bool = False  # C's attribute, which a member's own alignment overrides
    is_union: bool = False
    unresolved: str = ""  # why the members stop early
