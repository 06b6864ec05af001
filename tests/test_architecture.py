import ast
import subprocess
import sys

from samples import ROOT

# Each floor may import from itself and from those below it, and not from its neighbours.
FLOORS = [
    {
        "__init__",
        "errors",
        "limits",
        "wording",
        "inputs",
        "forks",
        "processes",
        "findings",
        "codes",
        "quants",
    },
    {"formula", "cache"},
    {"source", "config"},
    {"tables", "ptx", "report"},
    {"project"},
    {"checks", "backends"},
    {"confirm"},
    {"commands"},
    {"cli"},
    {"__main__"},
]


def test_no_import_runs_upward():
    floor = {name: level for level, names in enumerate(FLOORS) for name in names}
    upward = []
    for path in (ROOT / "consistency_lint").rglob("*.py"):
        own = path.relative_to(ROOT).with_suffix("").parts[1]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("consistency_lint."):
                other = node.module.split(".")[1]
                upward += [(path.name, other)] * (other != own and floor[other] >= floor[own])
    assert upward == []


def test_check_imports_nothing_of_the_device_stage(engine):
    script = "import sys; from consistency_lint.cli import main; main(['check']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "tree_sitter" in modules
    assert not {"numpy", "gguf", "cupy"} & set(modules)
