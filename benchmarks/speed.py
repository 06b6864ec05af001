"""Times whole processes, interleaved, and prints medians as ratios. Needs ripgrep; peers on PATH are timed too.

python benchmarks/speed.py TREE SCRATCH
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 11
NUMBER = r"-?\b(?:0[xX][0-9a-fA-F_]+|[0-9][0-9_.]*(?:[eE][-+]?[0-9]+)?)\w*"
RUN_OF_16 = rf"(?-u)(?:{NUMBER}\s*,\s*){{15,}}-?[0-9]\w*"
LINT = str(Path(sys.executable).with_name("consistency-lint"))
ENGINE = Path(__file__).parent.parent / "fixtures/engine"


def ten_times(tree: Path, target: Path) -> Path:
    """Ten copies. In nine of them each long table has its numbers changed, so that it is a new one."""
    run = re.compile(rb"(?:\b\d\w*+\s*+,\s*+-?){16,}")
    number = re.compile(rb"\b(0x[0-9a-fA-F]+|\d+)")

    def scrambled(literal: re.Match[bytes], copy: int) -> bytes:
        base = 16 if b"x" in literal[0] else 10
        value = int(literal[0], base)
        value = (value * (2 * copy + 1) ^ value >> 3 ^ copy) % (1 << max(7, value.bit_length()))
        return (hex(value) if base == 16 else str(value)).encode()

    for copy in range(10) if not target.exists() else ():
        shutil.copytree(tree, target / str(copy), symlinks=True, ignore=shutil.ignore_patterns(".git"))
        for path in (target / str(copy)).rglob("*") if copy else ():
            if path.is_file() and not path.is_symlink() and b"\0" not in (data := path.read_bytes()):
                path.write_bytes(run.sub(lambda m, c=copy: number.sub(lambda n: scrambled(n, c), m[0]), data))
    return target


def measure(command: list[str], cwd: Path) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the largest process."""
    start = time.perf_counter()
    child = subprocess.Popen(
        command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    if command[0] == LINT and os.waitstatus_to_exitcode(status) > 1:
        raise SystemExit(f"{command} could not do its job")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main(tree: Path, scratch: Path) -> None:
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    peers = {
        "typos": ["typos", "."],
        "ast-grep": ["ast-grep", "run", "--lang", "cpp", "--pattern", "int $A[] = {$$$B};", "."],
        "jscpd": ["jscpd", "--silent", "."],
    }
    # Each with the run that it is measured against.
    runs = {
        "ripgrep": (["rg", "--count-matches", "--multiline", RUN_OF_16, "."], tree, "ripgrep"),
        "check --no-cache": ([LINT, "check", "--no-cache"], tree, "ripgrep"),
        "check, nothing changed": ([LINT, "check"], tree, "ripgrep"),
        **{name: (command, tree, "ripgrep") for name, command in peers.items() if shutil.which(command[0])},
        "ten times the tree": ([LINT, "check", "--no-cache"], ten_times(tree, scratch / "ten"), "check --no-cache"),
        "import numpy": ([sys.executable, "-c", "import numpy"], tree, "import numpy"),
        "confirm --backend cpu": ([LINT, "confirm", "--backend", "cpu"], ENGINE, "import numpy"),
    }
    rounds = [{name: measure(*run[:2]) for name, run in runs.items()} for _ in range(ROUNDS + 1)][1:]
    seconds = {name: statistics.median(each[name][0] for each in rounds) for name in runs}
    for name, (_, _, base) in runs.items():
        peak = max(each[name][1] for each in rounds)
        print(f"{name:24} {seconds[name]:7.3f} s {seconds[name] / seconds[base]:6.1f} x {base:18} {peak:5.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
