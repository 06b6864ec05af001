"""The first place at which a kernel's struct lies differently from the host's."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from consistency_lint.structs.model import Field, Layout, Shape
from consistency_lint.structs.names import key_of, may_be_data

WIDEST_VECTOR = 4  # lanes; a host may fill all of them where the kernel reads fewer


class Difference(NamedTuple):
    # `stride` is between the elements of an array; `size` of the struct counts only where it is one.
    kind: Literal["offset", "size", "stride", "struct size", "only in copy", "only in original"]
    path: str  # of the field, from the outer struct
    original: Field | None
    copy: Field | None
    numbers: tuple[int, int] = (0, 0)  # the original's and the copy's
    surplus: tuple[Field, ...] = ()  # the fields just before it that one side lacks


class Terms(NamedTuple):
    """What a comparison asks for, beyond the offsets and sizes of the fields that both sides have."""

    is_array: bool = False  # the sizes must be equal
    no_overrun: bool = False  # no field of the copy may lie past the original's end
    every_field: bool = False  # each field of the copy needs a counterpart
    whole: bool = False  # and each field of the original


def counterparts(original: Sequence[Field], copy: Sequence[Field], *, by_place: bool) -> list[tuple[Field, Field]]:
    """By name. With `by_place`, also the runs of other names that are equally long and between the same fields."""
    by_key = {key: field for field in original if (key := key_of(field.name))}
    by_name = {field.name: field for field in original}
    # `grid_padding` may be filler or data. On both sides, it is data.
    real = [field for field in copy if key_of(field.name) or (field.name in by_name and may_be_data(field.name))]
    others = {field.name: by_name.get(field.name) or by_key.get(key_of(field.name)) for field in real}
    pairs = {name: other for name, other in others.items() if other}
    if by_place:
        taken = {field.name: field.name for field in pairs.values()}
        runs = _runs([field for field in original if key_of(field.name) or field.name in taken], taken)
        for anchor, run in _runs(real, {name: field.name for name, field in pairs.items()}).items():
            if len(run) == len(runs.get(anchor, ())):
                pairs |= {field.name: other for field, other in zip(run, runs[anchor], strict=True)}
    return [(pairs[field.name], field) for field in real if field.name in pairs]


def _runs(fields: Sequence[Field], anchors: dict[str, str]) -> dict[str, list[Field]]:
    runs: dict[str, list[Field]] = {}
    anchor = ""
    for field in fields:
        if field.name in anchors:
            anchor = anchors[field.name]
        else:
            runs.setdefault(anchor, []).append(field)
    return runs


def first_difference(original: Layout, copy: Layout, terms: Terms) -> Difference | None:
    is_complete = not original.unresolved and not copy.unresolved
    return next(_differences(original.shape, _rebased(original, copy), "", terms if is_complete else Terms()), None)


def _rebased(original: Layout, copy: Layout) -> Shape:
    """A range of push constants starts at its `layout(offset)`, and the host may have a struct for it alone."""
    ours, theirs = original.shape.fields, copy.shape.fields
    if not ours or not theirs or not theirs[0].offset or key_of(ours[0].name) != key_of(theirs[0].name):
        return copy.shape
    shift = theirs[0].offset
    fields = tuple(field._replace(offset=field.offset - shift) for field in theirs)
    return copy.shape._replace(size=copy.shape.size - shift, fields=fields)


def _differences(original: Shape, copy: Shape, prefix: str, terms: Terms) -> Iterator[Difference]:
    pairs = counterparts(original.fields, copy.fields, by_place=terms.every_field)
    for ours, theirs in pairs:
        path = prefix + theirs.name
        if ours.offset != theirs.offset:
            surplus = _surplus(original, copy, pairs, (ours, theirs))
            yield Difference("offset", path, ours, theirs, (ours.offset, theirs.offset), surplus)
        elif ours.shape != theirs.shape:
            yield from _inside(ours, theirs, path, terms)
            if not _sizes_agree(ours, theirs, original, copy, pairs):
                yield Difference("size", path, ours, theirs, (ours.shape.size, theirs.shape.size))
    for field in _unpaired(copy, [theirs for _, theirs in pairs]):
        overruns = terms.no_overrun and field.end > original.size
        if overruns or (terms.every_field and not _lies_on_data(field, original)):
            yield Difference("only in copy", prefix + field.name, None, field)
    for field in _unpaired(original, [ours for ours, _ in pairs]) if terms.whole else ():
        if not _lies_on_data(field, copy):
            yield Difference("only in original", prefix + field.name, field, None)
    stride = -(-copy.size // copy.align) * copy.align
    # A host may only set bytes aside for a struct that the kernel alone fills.
    is_opaque = any(ours.shape.kind == "array" and theirs.shape.kind == "struct" for ours, theirs in pairs[-1:])
    if terms.is_array and original.size != stride and not (is_opaque and original.size > stride):
        yield Difference("struct size", "", None, None, (original.size, stride))


def _unpaired(struct: Shape, paired: list[Field]) -> list[Field]:
    names = {field.name for field in paired}
    return [field for field in struct.fields if field.name not in names and key_of(field.name)]


def _lies_on_data(field: Field, other: Shape) -> bool:
    """As `x`, `y` and `z` lie on a `position`."""
    return any(key_of(each.name) and each.offset < field.end and field.offset < each.end for each in other.fields)


def _surplus(
    original: Shape, copy: Shape, pairs: list[tuple[Field, Field]], at: tuple[Field, Field]
) -> tuple[Field, ...]:
    """On the side where the field comes later, the fields between it and the last that both have."""
    side = int(at[1].offset > at[0].offset)
    paired = {pair[side].name for pair in pairs}
    run: list[Field] = []
    for field in (original, copy)[side].fields:
        if field.name == at[side].name:
            break
        run = [] if field.name in paired else [*run, field]
    others = {field.name for field in (copy, original)[side].fields}
    return tuple(field for field in run if field.name not in others)


def _inside(ours: Field, theirs: Field, path: str, terms: Terms) -> Iterator[Difference]:
    """Differences within two structs, or within the elements of two arrays."""
    a, b = ours.shape, theirs.shape
    while a.element and b.element:
        is_same_series = a.length == b.length or not a.length or not b.length
        if a.element.kind == "struct" == b.element.kind:
            yield from _differences(a.element, b.element, f"{path}[0].", Terms())
        elif not is_same_series or (a.length != b.length and a.element.kind != b.element.kind):
            return
        if a.stride != b.stride and max(a.length, b.length) != 1:
            yield Difference("stride", path, ours, theirs, (a.stride, b.stride))
        a, b, path = a.element, b.element, f"{path}[0]"
        if a.kind == "struct":
            return
    if a.kind == "struct" == b.kind:
        yield from _differences(a, b, f"{path}.", Terms())


def lane_of(shape: Shape) -> Shape:
    return lane_of(shape.element) if shape.element else shape


def _sizes_agree(ours: Field, theirs: Field, original: Shape, copy: Shape, pairs: list[tuple[Field, Field]]) -> bool:
    a, b = ours.shape, theirs.shape
    if a.size == b.size or not a.size or not b.size:
        return True  # an array whose length is known only at run time has no size
    if "struct" in (a.kind, b.kind):
        return True  # what differs at its end is padding, unless the next field moves
    if a.element and b.element and (a.length, a.stride) == (b.length, b.stride):
        return True  # the last element's padding
    lanes = lane_of(a), lane_of(b)
    if (
        lanes[0].size != lanes[1].size
        and "float" in (lanes[0].kind, lanes[1].kind)
        and "struct" not in (lanes[0].kind, lanes[1].kind)
    ):
        return False
    shorter, longer, struct, side = (ours, theirs, original, 0) if a.size < b.size else (theirs, ours, copy, 1)
    paired = {pair[side].name for pair in pairs}
    after = [field for field in struct.fields if shorter.end <= field.offset < longer.end]
    if any(field.name in paired for field in after):
        return False
    if after and shorter.end + sum(field.shape.size for field in after) >= longer.end:
        return True  # the shorter side spells the rest out, as padding or as fields of its own
    if lanes[1].kind == "bool" and side:
        return True  # the low byte of the host's integer
    is_vector = lanes[0].size == lanes[1].size and longer.shape.size <= WIDEST_VECTOR * lanes[0].size
    return is_vector and (bool(side) or shorter.shape.length == 3)
