"""Which language's rules lay out the structs of a file or a string."""

import re

from consistency_lint.source.languages import GENERIC, language_of
from consistency_lint.structs.model import Dialect

_SUFFIXES = {
    Dialect.C: "c h cc cpp cxx c++ hh hpp hxx h++ inc inl ipp m mm cppm ixx tpp",
    Dialect.RUST: "rs",
    Dialect.ZIG: "zig",
    Dialect.CUDA: "cu cuh hip",
    Dialect.METAL: "metal",
    Dialect.OPENCL: "cl",
    Dialect.WGSL: "wgsl wesl",
    Dialect.GLSL: "glsl glslh glslinc vsh fsh comp vert frag geom tesc tese mesh task"
    " rgen rchit rahit rmiss rint rcall",
}
_BY_SUFFIX = {suffix: dialect for dialect, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_SIGNS = {
    Dialect.WGSL: re.compile(
        r"@(?:group|binding|compute|vertex|fragment)\b|var<|: *(?:vec[234]|mat[234]x[234])[<fiuh]"
    ),
    Dialect.METAL: re.compile(r"metal_stdlib|namespace metal\b|\[\[ *(?:buffer\(|thread_position_in)"),
    Dialect.CUDA: re.compile(r"__(?:global|device|constant)__"),
    Dialect.OPENCL: re.compile(r"__kernel\b|__global\b|get_global_id\("),
    Dialect.GLSL: re.compile(r"#version \d|layout *\( *(?:std[14]|binding|set\b|push_constant|local_size|scalar)"),
}
_SIGN_WORDS = (
    "@group",
    "var<",
    ": vec",
    "metal_stdlib",
    "[[buffer",
    "__global",
    "__device__",
    "_global_id",
    "#version",
)


def dialect_of_file(path: str) -> Dialect | None:
    """A template such as `a.cu.jinja` goes by the suffix before its last."""
    *_, before, last = ["", "", *path.lower().rpartition("/")[2].split(".")[1:]]
    is_template = language_of(f".{last}") in (None, GENERIC)
    return _BY_SUFFIX.get(before if is_template else last)


def has_kernel_signs(text: str) -> bool:
    """A quicker and looser test than `dialect_of_code`."""
    return any(word in text for word in _SIGN_WORDS)


def dialect_of_code(code: str) -> Dialect | None:
    """The kernel language that a text shows signs of, if there is only one."""
    found = [dialect for dialect, sign in _SIGNS.items() if sign.search(code)]
    return found[0] if len(found) == 1 else None


def dialect_of_header(code: str) -> Dialect:
    """A `.h` file may be for kernels alone. One that both sides include counts as the host's."""
    if "using namespace metal" in code and "__METAL_VERSION__" not in code and "#include <simd" not in code:
        return Dialect.METAL
    return Dialect.CUDA if "__global__" in code else Dialect.C
