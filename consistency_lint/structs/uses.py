"""Which structs a kernel takes from memory that the host fills."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from consistency_lint.structs.excerpts import BRACKETS, line_before
from consistency_lint.structs.heads import Definition
from consistency_lint.structs.model import Dialect, Use

PACKINGS = ("std140", "std430", "scalar")

_WGSL_BUFFER = re.compile(r"var\s*+<\s*+(?:uniform|storage|push_constant|immediate)[^>]*+>\s*+\w++\s*+(:[^;]++)")
_WGSL_TYPE = re.compile(r":\s*+(?P<array>(?:array\s*+<\s*+)*+)(?:\w++::)*+(?P<type>\w++)")
_QUALIFIERS = r"(?>\s*+(?:const|volatile|restrict|__restrict(?:__)?|struct|__grid_constant__)\b)*+\s*+"
_DECLARED = rf"{_QUALIFIERS}(?:\w++::)*+(?P<type>\w++){_QUALIFIERS}"
_POINTER = rf"{_DECLARED}(?:(?P<pointer>\*)|&){_QUALIFIERS}(?P<name>\w++)"
_ADDRESS_SPACES = {
    Dialect.METAL: (re.compile(rf"constant\s{_POINTER}"), re.compile(rf"device\s{_POINTER}")),
    Dialect.OPENCL: (re.compile(rf"constant\s{_POINTER}"), re.compile(rf"global\s{_POINTER}")),
}
_PARAMETERS = rf"(?>[\w\s]*?__launch_bounds__\s*+{BRACKETS})?[\w\s]*+(?P<parameters>{BRACKETS})"
_KERNELS = {
    Dialect.CUDA: re.compile(rf"__global__{_PARAMETERS}"),
    Dialect.OPENCL: re.compile(rf"kernel\s{_PARAMETERS}"),
}
_PARAMETER = re.compile(rf"[(,]{_DECLARED}(?P<pointer>\*)?{_QUALIFIERS}(?P<name>\w++)")
_CUDA_CONSTANT = re.compile(rf"__constant__{_DECLARED}\w++\s*+(?P<array>\[)?")
_C_MEMBER = re.compile(r"(?P<type>\w++)\s++\w++\s*+(?P<array>\[)?")
_NUMBERS = re.compile(
    r"(?:packed_|atomic_|__|cl_)?(?:u?(?:char|short|int|long)|float|half|double|bfloat|bool|void|unsigned|size)[\dx]*(?:_t)?"
    r"|[a-z]?\d*(?:vec|mat)\d\w*|[fiu]\d+|atomic"
    r"|[A-Z]\d?|[A-Z\d]+_[A-Z\d_]+"  # and template parameters and macros
)
_KERNEL_LENGTH = 20_000  # how far after a pointer its indexing is looked for


def buffer_uses(code: str, dialect: Dialect) -> set[Use]:
    """In a language that names its buffers' types. GLSL's buffers are structs themselves: see `block_use`."""
    if dialect is Dialect.WGSL:
        return {use for buffer in _WGSL_BUFFER.finditer(code) for use in _member_uses(buffer[1], dialect, "")}
    uses = set()
    for declared in _declarations(code, dialect):
        if not _NUMBERS.fullmatch(declared["type"]) and "//" not in line_before(code, declared.start()):
            uses.add(Use(declared["type"], is_array=_is_array(code, declared)))
    return uses


def _declarations(code: str, dialect: Dialect) -> Iterator[re.Match[str]]:
    for pattern in _ADDRESS_SPACES.get(dialect, ()):
        yield from pattern.finditer(code)
    for kernel in _KERNELS[dialect].finditer(code) if dialect in _KERNELS else ():
        yield from _PARAMETER.finditer(code, *kernel.span("parameters"))
    if dialect is Dialect.CUDA:
        yield from _CUDA_CONSTANT.finditer(code)


def _is_array(code: str, declared: re.Match[str]) -> bool:
    """A pointer may be to one struct. It is to several if something other than 0 indexes it."""
    if declared.re is _CUDA_CONSTANT:
        return bool(declared["array"])
    if not declared["pointer"]:
        return False
    function = code[declared.end() : declared.end() + _KERNEL_LENGTH].partition("\n}")[0]
    pieces = function.split(declared["name"] + "[")
    return any(
        not after.startswith("0]") and not re.match(r"[\w.>]", before[-1:]) for before, after in pairwise(pieces)
    )


def block_use(block: Definition, code: str) -> Use:
    """A GLSL block's packing: its own, the file's default, or Vulkan's."""
    head = block.text.partition("{")[0]
    storage = "buffer" if re.search(r"\bbuffer\s+\w", head) else "uniform"
    defaults = re.findall(rf"layout\s*\(([^()]*)\)\s*{storage}\s*;", code) if f"{storage};" in code else []
    words = re.findall(r"\w+", " ".join([*defaults, head.rpartition(")")[0]]))
    usual = "std430" if storage == "buffer" or {"push_constant", "shaderRecordEXT"} & {*words} else "std140"
    packing = [usual, *(word for word in words if word in PACKINGS)][-1]
    order = ["", *(word for word in words if word.endswith("_major"))][-1]
    return Use(block.name, f"{packing} row_major" if order == "row_major" else packing)


def _member_uses(text: str, dialect: Dialect, packing: str) -> Iterator[Use]:
    for member in (_WGSL_TYPE if dialect is Dialect.WGSL else _C_MEMBER).finditer(text):
        if not _NUMBERS.fullmatch(member["type"]):
            yield Use(member["type"], packing, bool(member["array"]))


def with_members(uses: set[Use], definitions: Sequence[Definition], dialect: Dialect) -> set[Use]:
    """A buffer that holds a struct holds the structs inside it too."""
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
