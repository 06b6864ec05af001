"""CUDA C kernels: finding them, and compiling them to PTX with NVRTC or nvcc. Neither needs a GPU."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from consistency_lint.errors import CannotRun
from consistency_lint.inputs import Inputs
from consistency_lint.processes import run
from consistency_lint.ptx.module import Module
from consistency_lint.ptx.ptxas import find_tool
from consistency_lint.source.document import Document
from consistency_lint.source.languages import C
from consistency_lint.source.strings import strings_around
from consistency_lint.source.templates import Values, fill
from consistency_lint.source.text import BOM, File

_KERNEL = re.compile(
    r"__global__\b(?:[^;{}()]|\([^()]*\))*?\b(?!__launch_bounds__)(\w+)\s*\(((?:[^(){};]|\([^()]*\))*)\)\s*\{"
)
# NVRTC has no C library.
_STDINT = "".join(
    f"typedef {sign} {base} {sign[0] if sign == 'unsigned' else ''}int{bits}_t;\n"
    for sign in ("signed", "unsigned")
    for base, bits in (("char", 8), ("short", 16), ("int", 32), ("long long", 64))
)
_HEADERS = {"stdint.h": _STDINT, "cstdint": _STDINT, "math.h": "", "cmath": "", "stddef.h": ""}
_SECONDS = 300


class Options(NamedTuple):
    include: Sequence[str]
    defines: Mapping[str, object]
    arch: str


def sources_in(document: Document, values: Values) -> Iterator[tuple[int, Document]]:
    """The CUDA C in a file: the file itself, or its strings."""
    if document.language is C and "__global__" in document.code:
        yield 0, document
    offsets = [match.start() for match in re.finditer("__global__", document.text.value)]
    for string in strings_around(document, offsets):
        inner = Document(fill(document, string, values).text if string.formats or values else string.text, C)
        yield string.span[0], inner


def kernels_in(source: Document) -> dict[str, re.Match[str]]:
    """Each `__global__` function by name. Group 2 is its parameter list."""
    return {match[1]: match for match in _KERNEL.finditer(source.code)}


def is_mangled(name: str, entry: str) -> bool:
    """Whether `entry` is what a kernel without extern "C" is called in PTX."""
    return f"{len(name)}{name}" in entry


def compile_to_ptx(source: Document, options: Options, inputs: Inputs) -> Module:
    defines = "".join(f"#define {name} {value}\n" for name, value in options.defines.items())
    text = defines + '#line 1 "kernel.cu"\n' + re.sub(r"[^\x00-\x7f]", "?", source.text.value.lstrip(BOM)) + "\n"
    logs = []
    for name, compiler in (("NVRTC", _nvrtc), ("nvcc", _nvcc)):
        if ledger := compiler(text, options, inputs):
            compiled, output = ledger
            if compiled:
                return Module(File(f"<PTX from {name}>", output), origin=source)
            logs.append((name, output))
    if not logs:
        raise CannotRun('CUDA C needs a compiler: put nvcc on PATH, or install the "nvrtc" extra')
    name, log = logs[-1]
    errors = [line.strip() for line in log.splitlines() if "error" in line or "fatal" in line] or [log.strip()]
    first = re.sub(r"^kernel\.cu(?:\((\d+)\)|:(\d+):\d+)", lambda m: _place(source, int(m[1] or m[2])), errors[0])
    raise CannotRun(f"{name} cannot compile it: {first}")


def line_span(source: Document, line: int) -> tuple[int, int]:
    """The text of a 1-based line, without its indent."""
    lines = source.text.value.split("\n")
    line = max(1, min(line, len(lines)))
    start, text = sum(len(each) + 1 for each in lines[: line - 1]), lines[line - 1].rstrip()
    return start + len(text) - len(text.lstrip()), start + len(text)


def _place(source: Document, line: int) -> str:
    return str(source.text.locate(*line_span(source, line)))


def _nvrtc(text: str, options: Options, inputs: Inputs) -> tuple[bool, str] | None:
    try:
        from cuda.bindings import nvrtc
        from cuda.pathfinder import find_nvidia_header_directory

        names, headers = ([each.encode() for each in side] for side in (_HEADERS, _HEADERS.values()))
        _, program = nvrtc.nvrtcCreateProgram(text.encode(), b"kernel.cu", len(names), headers, names)
    except (ImportError, RuntimeError):
        return None
    folders = [*options.include, *filter(None, [find_nvidia_header_directory("cudart")])]
    flags = [f"-arch=compute_{options.arch[3:]}", "-lineinfo", *(f"-I{folder}" for folder in folders)]
    (status,) = nvrtc.nvrtcCompileProgram(program, len(flags), [os.fsencode(flag) for flag in flags])
    size, get = (
        (nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
        if status
        else (nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)
    )
    output = bytearray(size(program)[1])
    get(program, output)
    nvrtc.nvrtcDestroyProgram(program)
    return not status, output.rstrip(b"\0").decode(errors="replace")


def _nvcc(text: str, options: Options, inputs: Inputs) -> tuple[bool, str] | None:
    if not (nvcc := find_tool("nvcc", inputs)):
        return None
    for path in options.include:
        if re.search(r"[$`\"',;&|\n]" if os.name == "nt" else r"[$`\"',\\\n]", path):
            raise CannotRun(f"nvcc hands include paths to a shell, so it cannot be given {path}")
    with tempfile.TemporaryDirectory() as folder:
        with open(os.path.join(folder, "kernel.cu"), "wb") as file:
            file.write(text.encode())
        flags = [f"-arch={options.arch}", "-lineinfo", *(f"-I{path}" for path in options.include)]
        try:
            result = run([nvcc, "-ptx", *flags, "kernel.cu", "-o", "kernel.ptx"], _SECONDS, cwd=folder)
        except subprocess.TimeoutExpired:
            return False, f"it passed the deadline of {_SECONDS} s"
        if result.returncode:
            return False, (result.stderr + result.stdout).decode(errors="replace")
        with open(os.path.join(folder, "kernel.ptx"), errors="replace") as output:
            return True, output.read()
