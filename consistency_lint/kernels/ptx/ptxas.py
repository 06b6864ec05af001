"""Assembles a module with NVIDIA's ptxas."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from consistency_lint.errors import CannotRun
from consistency_lint.inputs import Inputs
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.processes import last_words, run

_SECONDS = 300
_MESSAGE = re.compile(r"(?m)^ptxas (?:.*?, line (?P<line>\d+); )?(?:error|fatal)\s*: (?P<text>.*?)\r?$")


class Assembly(NamedTuple):
    errors: tuple[tuple[int | None, str], ...] = ()  # each with its line in the module
    arch: str | None = None
    not_assembled: str | None = None  # why
    is_late: bool = False  # so another run may do better


def find_tool(name: str, inputs: Inputs) -> str | None:
    """A CUDA tool from PATH, the CUDA home or NVIDIA's wheels."""
    homes = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda"]
    homes += [os.path.join(site, "nvidia", wheel) for site in _sites() for wheel in ("cu13", "cuda_nvcc")]
    for folder in (*os.get_exec_path(), *(os.path.join(home, "bin") for home in homes if home)):
        path = os.path.join(folder, name + ".exe" * (os.name == "nt"))
        # A relative folder on PATH would let the checkout supply the tool.
        if os.path.isabs(path):
            inputs.note(path)
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    return None


def _sites() -> Iterator[str]:
    return (folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages")))


@cache
def _architectures(ptxas: str) -> list[str]:
    try:
        listed = run([ptxas, "--help"], 30).stdout.decode(errors="replace")
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CannotRun(f"cannot run ptxas at {ptxas}: {error}") from None
    if not (names := set(re.findall(r"'(sm_\d+[af]?)'", listed))):
        raise CannotRun(f"{ptxas} does not answer --help as ptxas does")
    return sorted(names, key=lambda name: (_number(name), name))


def _number(arch: str) -> int:
    return int(arch[3:].rstrip("af")[:9])


def assemble(ptxas: str, module: Module) -> Assembly:
    known = _architectures(ptxas)
    target = module.target or known[0]
    arch = target if target in known else next((name for name in known if _number(name) > _number(target)), None)
    if not arch:
        return Assembly(not_assembled=f"this ptxas is too old for {target}")
    # Other characters are reported by themselves; left in, they would hide every other error.
    text = re.sub(r"[^\x00-\x7f]", " ", module.text.value).rstrip("\0")
    with tempfile.TemporaryDirectory() as folder:
        with open(os.path.join(folder, "module.ptx"), "wb") as file:
            file.write(text.encode() + b"\n")
        # --compile-only lets a module refer to functions that are linked later.
        linking = ["--compile-only"] if re.search(r"\.extern\s+\.(?:func|global|const)", text) else []
        try:
            result = run([ptxas, f"-arch={arch}", "-O0", *linking, "module.ptx", "-o", "out"], _SECONDS, cwd=folder)
        except subprocess.TimeoutExpired:
            return Assembly(not_assembled=f"ptxas passed its deadline of {_SECONDS} s", is_late=True)
    if not result.returncode:
        return Assembly(arch=arch)
    messages = list(_MESSAGE.finditer((result.stderr + result.stdout).decode(errors="replace")))
    if any(message["text"].startswith("Unsupported .version") for message in messages):
        return Assembly(not_assembled="this ptxas is too old for the module's .version")
    errors = [(int(m["line"]) if m["line"] else None, m["text"]) for m in messages if "aborted" not in m["text"]]
    return Assembly(tuple(dict.fromkeys(errors)) or ((None, f"ptxas failed with {last_words(result)}"),), arch)
