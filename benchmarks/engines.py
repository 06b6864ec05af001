"""Runs `confirm` on the unmodified kernels of public engines, on the CPU back end.

python benchmarks/engines.py CLONES SCRATCH [NAME...]

Each engine has a config in `engines/`, which a model wrote from the engine's own launchers. For some, the verdicts with
no config are then compared with those. ggml needs nvcc.
"""

import json
import resource
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from clones import export

CONFIGS = Path(__file__).parent / "engines"
Key = tuple[str, str]  # a kernel's file and entry


class Plant(NamedTuple):
    path: str
    right: str
    wrong: str


class Engine(NamedTuple):
    name: str  # of its config
    repo: str
    commit: str
    is_discovered: bool = False
    plant: Plant | None = None


ENGINES = [
    Engine("ggml", "ggml-org/ggml", "d99724f2"),
    Engine(
        "ggml-mmq",
        "ggml-org/ggml",
        "d99724f2",
        plant=Plant("src/ggml-cuda/mmq-load-tiles.cuh", "0x08080808", "0x08080807"),
    ),
    Engine("ggml-cpu", "ggml-org/ggml", "d99724f2"),
    Engine("candle", "huggingface/candle", "2a13b0f3"),
    Engine("ggml-libtorch", "Isotr0py/ggml-libtorch", "6d883d43"),
    Engine("LLMPlayer", "DenzoSOFTHub/LLMPlayer", "7276f7fb", is_discovered=True),
    Engine("dotLLM", "jamesburton/dotLLM", "24c95cc3", is_discovered=True),
    Engine("boostr", "ml-rust/boostr", "41d7950a", is_discovered=True),
]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def confirm(tree: Path, label: str) -> dict[Key, dict[str, Any]]:
    command = [sys.executable, "-P", "-m", "consistency_lint", "confirm", "--backend", "cpu", "--output-format", "json"]
    command.append("--allow-commands")  # for C functions
    start = cpu_seconds()
    result = subprocess.run(command, cwd=tree, capture_output=True, text=True)
    if not result.stdout:
        raise SystemExit(f"{tree}: {result.stderr}")
    kernels, seconds = json.loads(result.stdout)["kernels"], cpu_seconds() - start
    counts = Counter(each["status"] for each in kernels)
    verdicts = max(1, counts["pass"] + counts["fail"])
    statuses = ", ".join(f"{number} {status}" for status, number in counts.most_common())
    print(f"{label}: {statuses}; {seconds:.0f} CPU s with compiling, {seconds / verdicts:.2f} a verdict", flush=True)
    return {(each["path"], each["entry"]): each for each in kernels}


def verdict(kernel: dict[str, Any]) -> tuple[str, str]:
    """Its status, and what it is said to do wrong; but not how often, which depends on the sizes."""
    return kernel["status"], kernel["reason"].partition(" (")[0] if kernel["status"] == "fail" else ""


def with_rules(name: str, tree: Path, label: str) -> dict[Key, dict[str, Any]]:
    config = tree / "consistency-lint.toml"
    config.write_bytes((CONFIGS / f"{name}.toml").read_bytes())
    try:
        kernels = confirm(tree, f"{name}, {label}")
    finally:
        config.unlink()
    for kernel in kernels.values():
        if kernel["status"] != "pass":
            print(f"  {kernel['status']}: {kernel['reason']}")
    return kernels


def with_fault(name: str, tree: Path, plant: Plant) -> None:
    file = tree / plant.path
    original = file.read_bytes()
    file.write_bytes(original.replace(plant.right.encode(), plant.wrong.encode(), 1))
    try:
        with_rules(name, tree, f"with {plant.wrong} for {plant.right}")
    finally:
        file.write_bytes(original)


def measure(engine: Engine, clones: Path, scratch: Path) -> None:
    name, tree = engine.name, export(clones, engine.repo, engine.commit, scratch)
    pinned = with_rules(name, tree, "with rules")
    if engine.plant:
        with_fault(name, tree, engine.plant)
    if not engine.is_discovered:
        return
    found = confirm(tree, f"{name}, with no config")
    judged = [key for key in pinned if key in found and found[key]["status"] != "not-run"]
    same = [key for key in judged if verdict(found[key]) == verdict(pinned[key])]
    for key in pinned:
        if key not in same:
            print(
                f"  {key[1]}: {found[key]['status']}: {found[key]['reason']}"
                if key in found
                else f"  {key[1]}: not found"
            )
    print(f"  of the {len(pinned)} with rules, {len(judged)} get a verdict, and {len(same)} the same one")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        raise SystemExit(__doc__)
    for each in ENGINES:
        if each.name in sys.argv[3:] or len(sys.argv) == 3:
            measure(each, *(Path(argument).resolve() for argument in sys.argv[1:3]))
