"""Which language's rules lay out the structs of a file or a string."""

import re
from functools import lru_cache

from consistency_lint.structs.model import Dialect
from consistency_lint.syntax.languages import GENERIC, language_of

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
    Dialect.WGSL: r"@(?:group|binding|compute|vertex|fragment)\b|var<|: *(?:vec[234]|mat[234]x[234])[<fiuh]",
    Dialect.METAL: r"metal_stdlib|namespace metal\b|\[\[ *(?:buffer\(|thread_position_in)",
    Dialect.CUDA: r"__(?:global|device|constant)__",
    Dialect.OPENCL: r"__kernel\b|__global\b|get_global_id\(",
    Dialect.GLSL: r"#version \d|layout *\( *(?:std[14]|binding|set\b|push_constant|local_size|scalar)",
}
_NOT_GLSL = r"__cplusplus|#pragma once|#include <|::|\btypedef\b|\bnamespace\b|\btemplate\b"
_HLSL_WORDS = (": register", "SV_", "[[vk::", "cbuffer")
_SIGN_WORDS = (
    *("@group", "var<", ": vec2", ": vec3", ": vec4", "metal_stdlib", "[[buffer", "__global"),
    *("__kernel", "__device__", "_global_id", "#version"),
)


@lru_cache(maxsize=4096)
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
    found = [dialect for dialect, sign in _SIGNS.items() if re.search(sign, code)]
    return found[0] if len(found) == 1 else None


def is_hlsl(path: str, code: str) -> bool:
    """Its rules are not GLSL's, though projects give both the same suffixes."""
    if path.endswith((".hlsl", ".hlsli", ".slang")):
        return True
    return (
        dialect_of_file(path) is Dialect.GLSL and "#version" not in code and any(word in code for word in _HLSL_WORDS)
    )


def dialect_of_header(path: str, code: str) -> Dialect:
    """A `.h` file may be for kernels alone. One that both sides include counts as the host's."""
    if "using namespace metal" in code and "__METAL_VERSION__" not in code and "#include <simd" not in code:
        return Dialect.METAL
    if re.search("(?i)shader|glsl", path) and re.search(r"\s[iu]?(?:vec|mat)[234] ", code):
        return Dialect.C if re.search(_NOT_GLSL, code) else Dialect.GLSL
    return Dialect.CUDA if "__global__" in code else Dialect.C
