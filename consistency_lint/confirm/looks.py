"""Whether a kernel looks quantised, and in which format: by its name, its file and its parameters."""

import os
import re
from collections.abc import Sequence

from consistency_lint.config.ops import Q8_1
from consistency_lint.confirm.launches import words
from consistency_lint.confirm.launches.hints import format_parameter, format_values
from consistency_lint.kernels.model import Source
from consistency_lint.kernels.names import bare_name
from consistency_lint.kernels.signature import Parameter, Signature

# Formats that cannot be described yet, and words that only say that there is one.
_OTHER_FORMAT = re.compile(
    r"gptq|awq|marlin|exl2|exllama|hqq|bitnet|ternary|(?:mx|nv)fp\d"
    r"|(?<![a-z\d])(?:fp[468]|e[2-5]m[1-3]|u?int[2-48]|w\d+a\d+|\d_?bits?"
    r"|(?:[himt]|hf)?q[1-8](?:_?[kg]\d*|_\d)?)(?!\d)"
)
_QUANTISED = re.compile(r"quant(?!ile|it|um)|block_scaled|(?<![a-z])(?:asym\d|q(?:gemm|gemv|matmul|linear|m[mv]|vm)\b)")
_PACKED_PARAMETER = re.compile(
    r"(?<![a-z])(?:q_?weights?|q?_?zeros|zero_points?|g_idx|absmax|(?:weight|w)_scales?|b_q)(?![a-z])"
)
SOME_FORMAT = "quantised"


def formats_of(name: str, parameters: Sequence[Parameter], path: str) -> list[str]:
    """Those that can be probed, the weights' first. A plain float type counts only in the name of a product."""
    formats = words.block_formats_in(" ".join([name, *(parameter.source_type for parameter in parameters)]))
    if (bare := words.bare_formats(name)) and len(formats) == 1:
        return [bare[0], *formats]
    if formats:
        return sorted(formats, key=lambda each: each == Q8_1)
    if _other_format(name):
        return []
    of_file = words.block_formats_in(stem_of(path))
    if (words.job_in(name) or is_nameless(name)) and len({*of_file} - {Q8_1}) == 1 and not words.formats_in(name):
        return sorted(of_file, key=lambda each: each == Q8_1)
    if of_file == [Q8_1] and words.quantises(title_of(name, path)):
        return of_file
    return words.formats_in(bare_name(name))[:1] if words.op_in(name) == "gemv" else []


def title_of(name: str, path: str) -> str:
    """A shader's `main` says nothing, so its file speaks for it."""
    return f"{stem_of(path)} {name}" if is_nameless(name) else name


def is_nameless(name: str) -> bool:
    return name.partition(" ")[0] in ("main", "main0", "cs_main") or name.startswith("main_")


def formats_chosen(source: Source, kernel: Signature) -> list[tuple[str, tuple[int, int]]]:
    """If a parameter chooses the weights' format: each format, with the parameter's place and its value."""
    at = format_parameter(kernel.parameters)
    if at is None or not (words.op_in(kernel.name) or words.is_a_gather(kernel.name)):
        return []
    return [(quant, (at, value)) for value, quant in format_values([source.document, *source.headers], kernel).items()]


def label_of(name: str, parameters: Sequence[Parameter], path: str) -> str | None:
    """What to call the format of a kernel that looks quantised. None for any other kernel."""
    formats, stem = formats_of(name, parameters, path), stem_of(path)
    if formats and formats[0] not in words.DENSE:
        return formats[0]
    if label := _other_format(name) or next(iter(words.block_formats_in(stem)), None) or _other_format(stem):
        return label
    has_packed = any(_PACKED_PARAMETER.search(words.snake_case(each.name)) for each in parameters)
    return SOME_FORMAT if has_packed or _QUANTISED.search(words.snake_case(f"{name} {stem}")) else None


def _other_format(text: str) -> str | None:
    found = _OTHER_FORMAT.search(words.snake_case(text))
    return found[0].upper() if found else None


def stem_of(path: str) -> str:
    return os.path.basename(path).partition(".")[0]
