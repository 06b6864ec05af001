"""NVRTC and nvcc, behind one interface."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from consistency_lint.errors import CannotRun
from consistency_lint.kernels.cuda_c.blanking import without_launchers
from consistency_lint.kernels.cuda_c.flags import for_nvrtc
from consistency_lint.kernels.cuda_c.standard_headers import ALWAYS_INCLUDED, HEADERS
from consistency_lint.kernels.ptx.ptxas import find_tool
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.text import BOM
from consistency_lint.system.inputs import Inputs
from consistency_lint.system.processes import run

MAIN_FILE = "consistency-lint-main.cu"  # what the compiler calls the source
_INSTANCE = "consistency_lint_instance_"  # and the lines that ask for template instances, with a number each
_SECONDS = 1200


class Unit(NamedTuple):
    """All that one run of a compiler is given."""

    document: Document
    preamble: str
    folders: Sequence[str]
    flags: Sequence[str]
    arch: str
    instances: Sequence[str]
    is_included_back: bool  # by one of its own headers


class Compiled(NamedTuple):
    ptx: str
    symbols: dict[str, str]  # of the instances


class Failure(NamedTuple):
    log: str
    culprits: dict[str, str]  # the instances that the log blames, each with its part of the log


class Compiler(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def takes_host_code(self) -> bool: ...

    def compile(self, unit: Unit) -> Compiled | Failure: ...


def compilers(choice: str | None, inputs: Inputs) -> list[Compiler]:
    """Those to try, in order. NVRTC is the quicker, and nvcc takes host code too."""
    if choice not in (None, "nvrtc", "nvcc"):
        if not os.path.isfile(choice):
            raise CannotRun(f"there is no compiler at {choice}; --compiler takes nvrtc, nvcc or the path of an nvcc")
        return [Nvcc(os.path.abspath(choice))]
    found: list[Compiler] = []
    if choice != "nvcc" and (nvrtc := Nvrtc.installed()):
        found.append(nvrtc)
    if choice != "nvrtc" and (nvcc := find_tool("nvcc", inputs)):
        found.append(Nvcc(nvcc))
    if not found:
        remedies = {"nvcc": "put nvcc on PATH", "nvrtc": 'install the "nvrtc" extra'}
        raise CannotRun(f"CUDA C needs a compiler: {remedies[choice] if choice else ', or '.join(remedies.values())}")
    return found


def _text(unit: Unit, source: str) -> str:
    if unit.is_included_back:  # `#pragma once` knows a file by its place, so a copy would be compiled twice
        source = f'#include "{unit.document.text.file.key}"'
    only_ascii = source.lstrip(BOM).encode("ascii", "replace").decode()
    return f'{unit.preamble}#line 1 "{MAIN_FILE}"\n{only_ascii}\n\n'


def _failure(log: str, instances: Sequence[str], mention: str) -> Failure:
    """`mention` finds an instance's number in an error, or in the notes that follow it."""
    culprits: dict[str, str] = {}
    for error in re.split(r"(?m)^(?=\S.*\b(?:error|warning)\b)", log):
        if re.match(r".*\berror\b", error):
            for number in re.findall(mention, error):
                culprits.setdefault(instances[int(number)], error)
    return Failure(log, culprits)


class Nvrtc:
    takes_host_code = False

    def __init__(self, version: str) -> None:
        self.name = f"NVRTC {version}"

    @staticmethod
    def installed() -> "Nvrtc | None":
        try:
            from cuda.bindings import nvrtc

            _, major, minor = nvrtc.nvrtcVersion()
        except (ImportError, RuntimeError):
            return None
        return Nvrtc(f"{major}.{minor}")

    def compile(self, unit: Unit) -> Compiled | Failure:
        from cuda.bindings import nvrtc

        # Each instance is used on a line of its own, so that an error in it says which one it is.
        uses = (
            f'#line 1 "{_INSTANCE}{at}"\nstatic __device__ void* {_INSTANCE}{at}() {{ return (void*){name}; }}\n'
            for at, name in enumerate(unit.instances)
        )
        text = ALWAYS_INCLUDED + _text(unit, without_launchers(unit.document)) + "".join(uses)
        names, headers = ([each.encode() for each in side] for side in (HEADERS, HEADERS.values()))
        _, program = nvrtc.nvrtcCreateProgram(text.encode(), MAIN_FILE.encode(), len(names), headers, names)
        try:
            for name in unit.instances:
                nvrtc.nvrtcAddNameExpression(program, name.encode())
            flags = self._flags(unit)
            (failed,) = nvrtc.nvrtcCompileProgram(program, len(flags), flags)
            if failed:
                log = bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1])
                nvrtc.nvrtcGetProgramLog(program, log)
                return _failure(log.rstrip(b"\0").decode(errors="replace"), unit.instances, rf"{_INSTANCE}(\d+)")
            ptx = bytearray(nvrtc.nvrtcGetPTXSize(program)[1])
            nvrtc.nvrtcGetPTX(program, ptx)
            symbols = {name: nvrtc.nvrtcGetLoweredName(program, name.encode())[1].decode() for name in unit.instances}
            return Compiled(ptx.rstrip(b"\0").decode(errors="replace"), symbols)
        finally:
            nvrtc.nvrtcDestroyProgram(program)

    def _flags(self, unit: Unit) -> list[bytes]:
        from cuda.pathfinder import find_nvidia_header_directory

        folders = [*unit.folders, *filter(None, map(find_nvidia_header_directory, ("cudart", "cccl")))]
        flags = [f"-arch=compute_{unit.arch[3:]}", "-lineinfo", "-default-device", *for_nvrtc(unit.flags)]
        return [os.fsencode(flag) for flag in (*flags, *(f"-I{folder}" for folder in folders))]


class Nvcc:
    takes_host_code = True

    def __init__(self, path: str) -> None:
        self._path = path

    @cached_property
    def name(self) -> str:
        version = re.search(rb"\bV([\d.]+)", self._run(["--version"], None).stdout)
        return f"nvcc {version[1].decode()}" if version else "nvcc"

    def compile(self, unit: Unit) -> Compiled | Failure:
        for path in unit.folders:
            if re.search(r"[$`\"',;&|\n]" if os.name == "nt" else r"[$`\"',\\\n]", path):
                raise CannotRun(f"nvcc hands include paths to a shell, so it cannot be given {path}")
        # Taking an instance's address makes it, and the variable then holds its symbol.
        uses = (
            f'#line 1 "{_INSTANCE}{at}"\n__device__ void* {_INSTANCE}{at} = (void*){name};\n'
            for at, name in enumerate(unit.instances)
        )
        flags = [f"-arch={unit.arch}", "-lineinfo", *unit.flags, *(f"-I{path}" for path in unit.folders)]
        with tempfile.TemporaryDirectory() as folder:
            with open(os.path.join(folder, MAIN_FILE), "wb") as file:
                file.write((_text(unit, unit.document.text.value) + "".join(uses)).encode())
            result = self._run(["-ptx", *flags, MAIN_FILE, "-o", "out.ptx"], folder)
            if result.returncode:
                log = (result.stderr + result.stdout).decode(errors="replace")
                return _failure(log, unit.instances, rf"{_INSTANCE}(\d+)")
            with open(os.path.join(folder, "out.ptx"), errors="replace") as output:
                ptx = output.read()
        symbols = re.findall(rf"\b{_INSTANCE}(\d+) = ([\w$]+);", ptx)
        return Compiled(ptx, {unit.instances[int(number)]: symbol for number, symbol in symbols})

    def _run(self, arguments: list[str], folder: str | None) -> subprocess.CompletedProcess[bytes]:
        try:
            return run([self._path, *arguments], _SECONDS, cwd=folder)
        except subprocess.TimeoutExpired:
            raise CannotRun(f"nvcc passed its deadline of {_SECONDS} s") from None
        except OSError as error:
            raise CannotRun(f"cannot run {self._path}: {error.strerror}") from None
