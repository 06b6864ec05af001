"""`[[struct]]` rules."""

from typing import NamedTuple

from consistency_lint.config.section import Section
from consistency_lint.findings import Location
from consistency_lint.references import InFile, Known, parse_reference

PACKINGS = ("std140", "std430", "scalar", "cbuffer", "structured")


class StructRule(NamedTuple):
    id: str
    location: Location
    canonical: InFile | Known  # a known one is a block format of GGML's
    copies: tuple[InFile, ...]
    packing: str = ""  # for GLSL and HLSL; without it, that of the buffers that hold the struct
    is_prefix: bool = False  # a copy may leave out fields
    is_array: bool = False  # the sizes must be equal, whatever the kernels are seen to do


def read_struct_rule(section: Section, rule_id: str, location: Location) -> StructRule:
    text = section.get("canonical", (str,), "", required=True)
    canonical = Known(text) if text.startswith("ggml.") and "::" not in text else _in_file(text)
    if text and not canonical:
        section.error("canonical", f"`{text}` must be PATH::NAME, or a block such as ggml.block_q4_K")
    copies = {text: _in_file(text) for text in section.items("copies", (str,), required=True)}
    for text in (text for text, copy in copies.items() if not copy):
        section.error("copies", f"`{text}` must be PATH::NAME")
    return StructRule(
        rule_id,
        location,
        canonical or Known(""),
        tuple(filter(None, copies.values())),
        section.choice("packing", PACKINGS),
        section.get("prefix", (bool,), False),
        section.get("array", (bool,), False),
    )


def _in_file(text: str) -> InFile | None:
    reference = parse_reference(text)
    is_whole = isinstance(reference, InFile) and reference.path and reference.selector.name
    return reference if isinstance(reference, InFile) and is_whole and reference.selector.row is None else None
