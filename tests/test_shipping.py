"""The product as users get it: from a wheel, from a git URL, and as a hook."""

import os
import shutil
import subprocess
import sys

import pytest
from samples import LAYOUT, ROOT

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]


def commit(folder):
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "snapshot"]):
        subprocess.run([*GIT, *command], cwd=folder, check=True)
    return subprocess.check_output([*GIT, "rev-parse", "HEAD"], cwd=folder, text=True).strip()


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("consistency_lint", "rules"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    return folder, commit(folder)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_has_its_rules(project, repository, tmp_path, origin):
    pip, target = [sys.executable, "-m", "pip", "--quiet"], f"git+{repository[0].as_uri()}"
    if origin == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, repository[0]], check=True)
        (target,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", "--no-deps", "--target", tmp_path / "site", target], check=True)
    project.copy_fixture("engine-drifted")
    (project.root / "consistency-lint.toml").unlink()
    script = "import sys, consistency_lint.cli as cli; print(cli.__file__); sys.exit(cli.main(['check']))"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert result.stdout.startswith(str(tmp_path / "site"))
    assert (result.returncode, "differs from ggml.iq3s_grid" in result.stdout) == (1, True)


@pytest.mark.parametrize("runner", ["pre_commit", "prek"])
def test_the_hooks(engine, repository, tmp_path, monkeypatch, runner):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "hooks"))
    monkeypatch.setenv("PREK_HOME", str(tmp_path / "hooks"))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    hooks = "[{id: consistency-lint}, {id: consistency-lint-confirm}]"
    engine.write(
        ".pre-commit-config.yaml",
        f"repos: [{{repo: '{repository[0]}', rev: '{repository[1]}', hooks: {hooks}}}]",
    )
    commit(engine.root)

    def run(*arguments):
        subprocess.run([*GIT, "add", "-A"], check=True)
        result = subprocess.run([sys.executable, "-m", runner, "run", *arguments], capture_output=True, text=True)
        return result.returncode, result.stdout + result.stderr

    status, output = run()
    assert status == 0, output
    engine.replace(LAYOUT, "16843525", "16843524")
    status, output = run()
    assert (status, "index 7" in output, "grid entry" in output) == (1, True, False)
    assert "grid entry 7 decodes to 4,3,1,1" in run("--hook-stage", "manual")[1]
    (engine.root / LAYOUT).unlink()
    assert "table-missing" in run()[1]
