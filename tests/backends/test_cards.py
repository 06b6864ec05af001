"""A pinned launch that no card takes is an error, on the interpreter too."""

import pytest

RULE = """[[kernel]]
id = "k"
source = "k.ptx"
entry = "k"
[kernel.confirm]
op = "dequantize"
quant = "Q8_0"
args = ["out", "weights"]
"""


@pytest.mark.parametrize(
    ("bound", "launch", "words"),
    [
        (".maxntid 64", "grid = [1]\nblock = [65]", "allows 64"),
        (".maxntid 64", "grid = [1]\nblock = [8, 8]", "writes nothing"),
        (".reqntid 8, 8", "grid = [1]\nblock = [64]", "requires [8, 8]"),
        ("", "grid = [1]\nblock = [32, 33]", "1,056 threads"),
        ("", "grid = [1]\nblock = [1, 1, 65]", "its z is 64"),
        ("", "grid = [1, 65536]\nblock = [1]", "the grid is"),
        ("", "grid = [1]\nblock = [1]\nshared = 232449", "shared memory"),
    ],
)
def test_a_launch_that_no_card_takes(project, bound, launch, words):
    head = ".version 8.0\n.target sm_75\n.address_size 64\n"
    project.write("k.ptx", f"{head}.visible .entry k(.param .u64 a, .param .u64 b) {bound} {{ ret; }}")
    project.write("consistency-lint.toml", RULE + launch)
    run = project.json("confirm", "--backend", "cpu")
    assert (run.status, words in run.findings[0]["message"]) == (1, True)
