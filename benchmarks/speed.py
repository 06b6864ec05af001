"""Times whole processes, interleaved, and prints medians as ratios. Needs ripgrep and git.

python benchmarks/speed.py CLONES SCRATCH [ROUNDS]
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from clones import export
from shapes import SHAPES, ten_times, written

ROUNDS = 11
NUMBER = r"-?\b(?:0[xX][0-9a-fA-F_]+|[0-9][0-9_.]*(?:[eE][-+]?[0-9]+)?)\w*"
RIPGREP = ["rg", "-U", "--count-matches", rf"(?-u)(?:{NUMBER}\s*,\s*){{15,}}-?[0-9]\w*", "."]
LINT = str(Path(sys.executable).with_name("consistency-lint"))
CACHED, COLD = [LINT, "check"], [LINT, "check", "--no-cache"]
ENGINE = Path(__file__).parent.parent / "fixtures/engine"
GGML = "ggml-org/ggml", "d99724f2"
EDITED = {"one file": "src/ggml-alloc.c", "the file of grids": "src/ggml-common.h"}
SLOW = [
    ("raysan5/raylib", "abe23bf8"),
    ("betaflight/betaflight", "301d01ab"),
    ("hrydgard/ppsspp", "c09e6bdd"),
    ("golang/image", "981eaa05"),
]


class Run(NamedTuple):
    name: str
    command: list[str]
    folder: Path
    against: str | None = None  # the name of the run that it is measured against
    edited: str | None = None  # a file that gains a line before each run


def checkout(tree: Path, target: Path) -> Path:
    if not target.exists():
        shutil.copytree(tree, target)
        for command in (["init", "-q"], ["add", "-f", "."]):
            subprocess.run(["git", *command], cwd=target, check=True)
    return target


def runs(clones: Path, scratch: Path) -> Iterator[Run]:
    exported = export(clones, *GGML, scratch)
    ggml, edited = (checkout(exported, scratch / name) for name in ("unchanged", "edited"))
    yield Run("ripgrep", RIPGREP, ggml)
    yield Run("nothing changed", CACHED, ggml, "ripgrep")
    for name, file in EDITED.items():
        yield Run(f"after editing {name}", CACHED, edited, "ripgrep", file)
    yield Run("--no-cache", COLD, ggml, "ripgrep")
    yield Run("ten times the tree", COLD, ten_times(exported, scratch / "ten"), "--no-cache")
    for repo, commit in SLOW:
        yield Run(repo, COLD, export(clones, repo, commit, scratch), "ripgrep")
    for shape, size in SHAPES.items():
        name = shape.__name__.replace("_", " ")
        yield Run(f"{size // 10:,} {name}", COLD, written(shape, size // 10, scratch), "ripgrep")
        yield Run(f"{size:,} {name}", COLD, written(shape, size, scratch), f"{size // 10:,} {name}")
    yield Run("import numpy", [sys.executable, "-c", "import numpy"], scratch)
    yield Run("confirm --backend cpu", [LINT, "confirm", "--backend", "cpu"], ENGINE, "import numpy")


def measure(run: Run) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the largest process."""
    if run.edited:
        with open(run.folder / run.edited, "a") as file:
            file.write("// edited\n")
        time.sleep(0.1)  # or the cache would not trust the file yet, and the next run would read it too
    silence = subprocess.DEVNULL
    start = time.perf_counter()
    child = subprocess.Popen(run.command, cwd=run.folder, stdin=silence, stdout=silence, stderr=silence)
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"{run.name} could not do its job")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main(clones: Path, scratch: Path, rounds: int) -> None:
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    all_runs = list(runs(clones, scratch))
    _warm_up, *results = [{run.name: measure(run) for run in all_runs} for _ in range(rounds + 1)]
    seconds = {run.name: statistics.median(each[run.name][0] for each in results) for run in all_runs}
    for run in all_runs:
        peak = max(each[run.name][1] for each in results)
        ratio = f"{seconds[run.name] / seconds[run.against]:6.1f} x {run.against}" if run.against else ""
        print(f"{run.name:32} {seconds[run.name]:7.3f} s {peak:5.0f} MB {ratio}")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), int(sys.argv[3]) if sys.argv[3:] else ROUNDS)
