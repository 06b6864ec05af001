"""A name gets the value that importing its module would give it, or none."""

import pytest

from consistency_lint.kernels.triton.loading import Lacking, Modules
from consistency_lint.kernels.triton.signatures import signatures_in
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.languages import PYTHON
from consistency_lint.syntax.text import File

TRAP = "\nraise SystemExit\n"


def scope_of(project, text):
    project.write("pkg/__init__.py", TRAP)
    project.write("pkg/sizes.py", f"from .a import *\nQK = 32{TRAP}")
    project.write("pkg/deep/more.py", f"from ..sizes import QK as N{TRAP}")
    return Modules(str(project.root)).at(project.write("pkg/a.py", TRAP + text))


@pytest.mark.parametrize(
    "text",
    [
        "A = 32\nX = A\nA = 1",
        "X = 16\nX *= 2",
        "X, Y = 32, 1",
        "def f(n):\n    return n * TWO\nTWO = 2\nX = f(16)",
        "A = []\nfor i in range(4):\n    A.append(8)\nX = sum(A)",
        "def fill(a):\n    a['x'] = 32\nA = {}\nfill(A)\nX = A['x']",
        "import sys\nif sys.maxsize < 0:\n    X = 1\nelse:\n    X = 32",
        "X = 32\nif __name__ == '__main__':\n    X = 1",
        "try:\n    from .nowhere.at_all import y\n    from math import nothing as X\nexcept ImportError:\n    X = 32",
        "from .sizes import QK as X",
        "from .sizes import *\nX = QK",
        "from . import sizes\nX = sizes.QK",
        "import pkg.deep.more\nX = pkg.deep.more.N",
        "from gguf import QK_K\nX = QK_K // 8",
        "import torch\nSIZES = {torch.float16: 32, torch.float32: 1}\nX = SIZES[torch.float16]",
        "import torch\nfrom dataclasses import dataclass\n@dataclass\nclass A:\n    t: torch.Tensor | None = None\n    n: int = 32\nX = A().n",
    ],
)
def test_a_name_has_its_value(project, text):
    scope = scope_of(project, text)
    if "A = 1" in text:
        assert scope.value("A") == 1
    assert scope.value("X") == 32


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("import torch\nX = 1\nif torch.version.hip:\n    X = 2", "torch.version.hip"),
        ("import torch\nX = 1 if torch.cuda.get_device_capability()[0] >= 8 else 2", "get_device_capability"),
        ("A = 1 // 0\nX = A", "ZeroDivisionError"),
        ("X = []\nX.append(nothing)", "nothing"),
        ("from .sizes import X", "X"),
    ],
)
def test_a_name_has_no_value_that_may_be_wrong(project, text, said):
    with pytest.raises(Lacking, match=said):
        scope_of(project, text).value("X")


def test_a_kernel_is_told_from_its_helpers():
    text = """
@triton.jit
def places(n):
    return tl.program_id(0) * n
@triton.jit
def body(a):
    tl.store(a + tl.program_id(0), 1)
@triton.autotune(configs=[])
@triton.jit(debug=True)
def through_helpers(a):
    body(a + places(1))
def plain(a):
    if tl.program_id(0):
        return
    tl.store(a, 1)
def host(a):
    triton.jit(plain)[(1,)](a)
@torch.jit.script
def scripted(a):
    a.zero_()
"""
    assert [each.name for each in signatures_in(Document(File("a.py", text), PYTHON))] == ["through_helpers", "plain"]
