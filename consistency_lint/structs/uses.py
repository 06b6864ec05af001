"""Which structs one text's kernels take from memory that the host fills."""

import re
from collections.abc import Iterator
from itertools import pairwise

from consistency_lint.structs import heads
from consistency_lint.structs.excerpts import BRACKETS
from consistency_lint.structs.heads import Definition
from consistency_lint.structs.model import Dialect, Use

PACKINGS = ("std140", "std430", "scalar")

_WGSL_BUFFER = re.compile(r"var\s*+<\s*+(?:uniform|storage|push_constant|immediate)[^>]*+>\s*+\w++\s*+(:[^;]++)")
_WGSL_TYPE = re.compile(r":\s*+(?P<array>(?>array\s*+<\s*+)*+)(?>\w++::)*+(?P<type>\w++)")
_QUALIFIERS = r"(?>\s*+(?:const|volatile|restrict|__restrict(?:__)?|struct|__grid_constant__)\b)*+\s*+"
_DECLARED = re.compile(
    rf"{_QUALIFIERS}(?>\w++::)*+(?P<type>\w++){_QUALIFIERS}(?P<sign>[*&]?){_QUALIFIERS}(?P<name>\w++)"
)
_ADDRESS_SPACES = {
    Dialect.METAL: ("constant", "device"),
    Dialect.OPENCL: ("constant", "global"),
    Dialect.CUDA: ("__constant__",),
}
_PARAMETERS = rf"(?>[\w\s]{{0,80}}?__launch_bounds__\s*+{BRACKETS})?[\w\s]{{0,200}}+(?P<parameters>{BRACKETS})"
_KERNEL = re.compile(rf"(?:__global__|kernel\s){_PARAMETERS}")
_C_MEMBER = re.compile(r"\b(?P<type>\w++)(?=\s*+(?:(?:\w++\s*+)?(?P<array>\[)|\w))")
_KERNEL_LENGTH = 20_000  # how far after a pointer its indexing is looked for


def uses_in(code: str, dialect: Dialect) -> dict[str, list[Use]]:
    """By the name of the type. A buffer that holds a struct holds the structs inside it too."""
    if dialect is Dialect.WGSL:
        definitions = list(heads.wgsl_definitions(code))
        direct = {use for buffer in _WGSL_BUFFER.finditer(code) for use in _member_uses(buffer[1], dialect, "")}
    else:
        definitions = heads.c_definitions(code, heads.c_heads(code, dialect, True), True)
        direct = {block_use(each.name, each.text, code) for each in definitions if is_block(each.text, dialect)}
        direct |= {Use(each["type"], is_array=_is_array(code, each)) for each in _declarations(code, dialect)}
    found: dict[str, list[Use]] = {}
    for use in sorted(_with_members(direct, definitions, dialect)):
        found.setdefault(use.name, []).append(use)
    return found


def _declarations(code: str, dialect: Dialect) -> Iterator[re.Match[str]]:
    """Of buffers, and of the arguments that are passed by value."""
    for word in _ADDRESS_SPACES.get(dialect, ()):
        for space in re.finditer(rf"{word}\s", code):
            declared = _DECLARED.match(code, space.end())
            if declared and (declared["sign"] or dialect is Dialect.CUDA):
                yield declared
    if dialect in (Dialect.CUDA, Dialect.OPENCL):
        for kernel in _KERNEL.finditer(code):
            start = kernel.start("parameters")
            starts = (start + mark.end() for mark in re.finditer("[(,]", kernel["parameters"]))
            yield from filter(None, (_DECLARED.match(code, start) for start in starts))


def _is_array(code: str, declared: re.Match[str]) -> bool:
    """A pointer may be to one struct. It is to several if something other than 0 indexes it."""
    if declared["sign"] != "*" or heads.is_number(declared["type"]):
        return code.startswith("[", declared.end()) and not code.startswith("[[", declared.end())
    end = code.find("\n}", declared.end(), declared.end() + _KERNEL_LENGTH)
    pieces = code[declared.end() : max(end, 0) or declared.end() + _KERNEL_LENGTH].split(declared["name"] + "[")
    return any(
        not after.startswith("0]") and not re.match(r"[\w.>]", before[-1:]) for before, after in pairwise(pieces)
    )


def is_block(text: str, dialect: Dialect) -> bool:
    return dialect is Dialect.GLSL and not text.startswith("struct")


def block_use(name: str, text: str, code: str) -> Use:
    """A GLSL block's packing: its own, the file's default, or Vulkan's."""
    head = text.partition("{")[0]
    storage = "buffer" if re.search(r"\bbuffer\s+\w", head) else "uniform"
    defaults = re.findall(rf"layout\s*\(([^()]*)\)\s*{storage}\s*;", code) if f"{storage};" in code else []
    words = re.findall(r"\w+", " ".join([*defaults, head.rpartition(")")[0]]))
    usual = "std430" if storage == "buffer" or {"push_constant", "shaderRecordEXT"} & {*words} else "std140"
    packing = [usual, *(word for word in words if word in PACKINGS)][-1]
    order = ["", *(word for word in words if word.endswith("_major"))][-1]
    return Use(name, f"{packing} row_major" if order == "row_major" else packing)


def _member_uses(text: str, dialect: Dialect, packing: str) -> Iterator[Use]:
    for member in (_WGSL_TYPE if dialect is Dialect.WGSL else _C_MEMBER).finditer(text):
        yield Use(member["type"], packing, bool(member["array"]))


def _with_members(uses: set[Use], definitions: list[Definition], dialect: Dialect) -> set[Use]:
    bodies: dict[str, str] = {}
    for definition in definitions:
        bodies[definition.name] = bodies.get(definition.name, "") + definition.text.partition("{")[2]
    found, waiting = set(uses), list(uses)
    while waiting:
        use = waiting.pop()
        inner = set(_member_uses(bodies.get(use.name, ""), dialect, use.packing)) - found
        found |= inner
        waiting += inner
    return found
