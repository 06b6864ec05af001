"""Gives each member of a struct its offset, by the rules of the struct's language."""

import re

from consistency_lint.errors import Unreadable
from consistency_lint.structs.c_members import c_body
from consistency_lint.structs.members import body_of
from consistency_lint.structs.model import NAME_FIRST, Body, Dialect, Field, Layout, Member, Shape, Struct
from consistency_lint.structs.resolve import Resolver
from consistency_lint.structs.scope import Scope
from consistency_lint.structs.shapes import STD140_ALIGN, round_up

_LARGEST_STRUCT = 2**40  # bytes


def lay_out(struct: Struct, scope: Scope, packing: str = "", depth: int = 0) -> Layout:
    """As far as its types are known. `packing` is GLSL's."""
    resolver = Resolver(scope, packing, _nested, depth)
    if struct.dialect in NAME_FIRST:
        body = body_of(struct.text, struct.dialect)
    elif (pack := scope.scopes.of(struct).pack_at(struct)) is None:
        body = Body((), unresolved="its `#pragma pack` is not a number")
    else:
        body = c_body(struct.text, resolver.expand)._replace(pack=pack)
    return _place(body, struct, resolver)


def _nested(struct: Struct, scope: Scope, packing: str, depth: int) -> Shape:
    layout = lay_out(struct, scope, packing, depth)
    if layout.unresolved:
        raise Unreadable(
            layout.unresolved if layout.unresolved.startswith("in ") else f"in {struct.name}, {layout.unresolved}"
        )
    fields = layout.shape.fields
    is_newtype = len(fields) == 1 and fields[0].name == "0"
    return fields[0].shape._replace(size=layout.shape.size, align=layout.shape.align) if is_newtype else layout.shape


def _place(body: Body, struct: Struct, resolver: Resolver) -> Layout:
    fields: list[Field] = []
    packing, unresolved = resolver.packing, body.unresolved
    end, align = 0, STD140_ALIGN if packing.startswith("std140") else 1
    try:
        for member in body.members:
            shape = _shape_of(member, body, struct, resolver)
            alignment = _alignment(member, shape, body, struct, resolver)
            first_free = 0 if body.is_union else end
            start = resolver.number(member.offset) if member.offset else first_free
            offset = round_up(start, alignment) if member.aligns or not member.offset else start
            if member.name:
                fields.append(Field(member.name, offset, shape, _spelled(member), struct, member.at))
            else:
                fields += [field._replace(offset=offset + field.offset) for field in shape.fields]
            end = max(end, offset + (resolver.number(member.size) if member.size else shape.size))
            align = max(align, alignment)
        align = max([align, *(_stated(each, resolver) for each in body.aligns)])
        if end > _LARGEST_STRUCT or not (body.members or unresolved or struct.dialect in NAME_FIRST):
            raise Unreadable("it is too large" if end else "it has no fields")
    except Unreadable as error:
        unresolved = str(error)
    size = end if packing.startswith("scalar") else round_up(end, align)
    return Layout(struct, Shape("struct", size, align, fields=tuple(fields)), packing, unresolved)


def _shape_of(member: Member, body: Body, struct: Struct, resolver: Resolver) -> Shape:
    if member.order:
        order = " row_major" if member.order == "row_major" else ""
        resolver = resolver.within(resolver.scope, resolver.packing.partition(" ")[0] + order)
    if member.inline:
        inner = _place(member.inline._replace(pack=body.pack), struct, resolver)
        if inner.unresolved:
            raise Unreadable(inner.unresolved)
        shape = inner.shape
    else:
        shape = resolver.shape(member.type)
    for length in reversed(member.lengths):
        shape = resolver.array(shape, length)
    return shape


def _alignment(member: Member, shape: Shape, body: Body, struct: Struct, resolver: Resolver) -> int:
    align = 1 if body.is_packed or member.is_packed else shape.align
    if member.aligns:
        stated = max(_stated(each, resolver) for each in member.aligns)
        align = stated if struct.dialect in (Dialect.ZIG, Dialect.WGSL) else max(align, stated)
    return min(align, body.pack) if body.pack else align


def _stated(alignment: str, resolver: Resolver) -> int:
    """C++ takes a type, as well as a number."""
    of_type = re.fullmatch(r"\(?\s*(?:alignof|_Alignof|@alignOf)\s*\(([^()]+)\)\s*\)?", alignment)
    try:
        return resolver.shape(of_type[1]).align if of_type else max(resolver.number(alignment), 1)
    except Unreadable:
        return resolver.shape(alignment).align


def _spelled(member: Member) -> str:
    return member.type + "".join(f"[{length.strip()}]" for length in member.lengths)
