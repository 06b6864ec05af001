"""Sets up .venv with nothing but Python, and runs one job in it.

python3 scripts/dev.py demo          both stages on the sample engine, clean and then drifted
python3 scripts/dev.py test [ARGS]   the tests; ARGS go to pytest
python3 scripts/dev.py lint          ruff on everything; strict mypy and the import layers on the package
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*arguments: str, cwd: Path = ROOT) -> int:
    return subprocess.run([PYTHON, "-m", *arguments], cwd=cwd).returncode


def install(extra: str) -> None:
    done, recipe = VENV / f"installed-{extra}", (ROOT / "pyproject.toml").read_text()
    if done.exists() and done.read_text() == recipe:
        return
    print("setting up .venv ...", flush=True)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    if run("pip", "install", "--quiet", "--editable", f".[{extra}]"):
        raise SystemExit("the installation failed")
    done.write_text(recipe)


def demo() -> int:
    """Succeeds if the clean engine passes and the drifted one fails, in both stages."""
    install("ptxas")
    surprises = 0
    for fixture, expected in (("engine", 0), ("engine-drifted", 1)):
        for stage in ("check", "confirm"):
            print(f"\nfixtures/{fixture}$ consistency-lint {stage}", flush=True)
            surprises += run("consistency_lint", stage, cwd=ROOT / "fixtures" / fixture) != expected
    return int(surprises > 0)


def test() -> int:
    install("dev")
    return run("pytest", "-q", "--numprocesses=auto", *sys.argv[2:])


def check_layers() -> int:
    return subprocess.run([PYTHON.with_name("lint-imports"), "--no-cache"], cwd=ROOT).returncode


def lint() -> int:
    install("dev")
    return run("ruff", "check") or run("ruff", "format", "--check") or run("mypy") or check_layers()


if __name__ == "__main__":
    job = {"demo": demo, "test": test, "lint": lint}.get("".join(sys.argv[1:2]))
    sys.exit(job() if job else __doc__)
