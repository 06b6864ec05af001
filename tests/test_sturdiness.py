"""Odd input gives an answer or a clear error, never a traceback. `--hypothesis-profile long` fuzzes for longer."""

import contextlib
import os
import subprocess
import sys

import pytest
from backends.test_backends import PARALLEL, SCALAR
from hypothesis import given
from hypothesis import strategies as st
from launching import run_ptx, source
from samples import GRID, LAYOUT, LEVELS, NF4, c_table, changed, document, read_table
from tables.read.test_reading import SPELLINGS

from consistency_lint import limits
from consistency_lint.backends.cpu.backend import CpuBackend
from consistency_lint.backends.interface import BadArguments, KernelFault
from consistency_lint.errors import CannotRun, Unreadable
from consistency_lint.formula import Formula
from consistency_lint.tables.read import finder
from consistency_lint.tables.read.initialisers import read_configurations
from consistency_lint.tables.read.scan import scan

SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "accents": lambda text: (
        text.replace("The IQ3_S", "Thé IQ3_S").replace("PTX generators", "PTX générateurs").encode()
    ),
    "Latin-1": lambda text: (
        text.replace("The IQ3_S", "Thé IQ3_S").replace("PTX generators", "PTX générateurs").encode("latin-1")
    ),
    "upper-case hex": lambda text: text.replace("0b", "0B").replace("0f, ", "0F, ").encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_files_as_people_save_them(project, how):
    project.copy_fixture("engine-drifted")
    for name in (LAYOUT, "src/quantize/iq_grids.rs", "consistency-lint.toml"):
        project.write(name, SAVED[how](project.read(name)))
    for run in (project.check(), project.json("confirm", "--backend", "cpu")):
        assert (run.indices, run.findings[0]["line"]) == ([7], 12)


@pytest.mark.parametrize(("name", "text", "values"), SPELLINGS, ids=[text[:50] for _, text, _ in SPELLINGS])
def test_every_spelling_with_a_bom_and_crlf(name, text, values):
    table = read_table(name, "\ufeff" + text.replace("\r\n", "\n").replace("\n", "\r\n") + "\r\n")
    assert (list(table.stored), table.problems) == (values, ())


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("rows.inc", "{{{0}, 2, 3}},"),
        ("pads.h", '"{0:032x},Pad {0},a:b0,b:b1",'),
        ("files.json", '{{"name": "file", "digest": "{0:064x}"}},'),
        ("source.h", '"{0}, 2, 3,\\n"'),
    ],
)
def test_thousands_of_like_lines_are_not_read_one_by_one(monkeypatch, name, line):
    attempts = []
    monkeypatch.setattr(finder, "read_configurations", lambda *given: attempts.append(1) or read_configurations(*given))
    list(scan(document(name, "\n".join(line.format(3**at % 2**20) for at in range(2000))), lambda _: False))
    assert len(attempts) <= 2


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.c", "int T[] = {1};" + " " * limits.FILE_BYTES, "file size limit"),
        ("a.rs", "const T: [u8; 1 << 40] = [0; 1 << 40];", "table length limit"),
        ("a.c", "int T[2000000000] = {1};", "table length limit"),
        ("a.py", "T = [[[0] * 9999] * 9999] * 9999", "table length limit"),
        ("a.c", f"int T[] = {{{'9' * 100_000}}};", "200 characters"),
        ("a.c", f"int T[] = {'{' * 5000}1{'}' * 5000};", "32 levels"),
        ("a.c", f"int T[] = {{{'- ' * 200}1}};", "32 levels"),
        ("a.c", f"int T[] = {{{'1+' * 5000}1}};", "512 tokens"),
        ("a.f", "      data T /2000000000*1/", "table length limit"),
        ("a.f", "      data (T(i), i = 1, 2000000000) /1/", "more or fewer values"),
        ("a.f90", f"integer :: T(1) = {'[' * 60}1{']' * 60}", "32 levels"),
        ("a.py", "T = [9 ** 9 ** 9]", "800 bits"),
    ],
    ids=lambda value: value[:24],
)
def test_past_a_limit_a_pinned_rule_fails_and_names_it(project, name, text, words):
    project.write(name, text)
    project.pin("nf4", f"{name}::T")
    run = project.check()
    assert run.status == 1
    assert words in run.findings[0]["message"]


def test_a_sweep_has_a_limit(project):
    project.config(
        f"[[kernel]]\nid = 'k'\nentry = 'k'\nsource = 'a'\nsweep = {{ a = {[*range(40)]}, b = {[*range(40)]} }}"
    )
    assert "limit of 1,024" in project.check().err


def test_an_untidy_tree(project):
    project.write("minified.js", "f();" * 50_000 + f"var t={changed(GRID, 3)};".replace(" ", ""))
    project.write("open.c", 'char *s = "never closed;\n/* nor this\n' + c_table(GRID))
    project.write("wide.c", c_table(GRID).encode("utf-16"))
    project.write(os.fsdecode(b"caf\xe9 -x.c") if sys.platform == "linux" else "-x.c", c_table(changed(GRID, 4)))
    project.write("locked.c", "").chmod(0)
    (project.root / "loop").symlink_to(".")
    os.mkfifo("pipe.c")
    run = project.check()
    assert sorted(run.indices) == [3, 4]
    assert any("wide.c" in line and "UTF-16" in line for line in run.data["summary"]["skipped"])
    assert max(map(len, project.cli("check").out.splitlines())) < 250


def test_a_closed_pipe(project):
    project.write("a.c", c_table(changed(GRID, 4)))
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([sys.executable, "-m", "consistency_lint", "check"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")


@st.composite
def mutated(draw, text):
    scraps = st.sampled_from(
        [
            *"{}[]()<>,;:\"'`\\\n\t -+*/#=.%$!&|_0189xefTé²\0",
            "0x",
            "/*",
            "//",
            "1e999",
            "9" * 30,
            "[0; 0]",
            '""',
            "b'",
        ]
    )
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(scraps | st.just("")) + text[at + draw(st.integers(0, 3)) :]
    return text


SEEDS = [(name, text) for name, text, _ in SPELLINGS]
SEEDS += [
    ("a.c", c_table(LEVELS, "T", "int8_t")),
    ("a.py", f"T = {NF4}"),
    ("a.py", f"NF4_CODEBOOK = T = {NF4}"),
]
SEEDS += [("a.js", f"T = [{LEVELS}, {LEVELS}]"), ("a.py", f"T = {bytes(range(128, 160))!r}")]


@given(st.data())
def test_fuzzed_sources_are_read_or_refused(data):
    name, text = data.draw(st.sampled_from(SEEDS))
    source = document(name, text := data.draw(mutated(text)))
    assert len(source.code) == len(text)
    with contextlib.suppress(Unreadable):
        table = read_table(name, text)
        assert sum(entries for _, _, entries in table.runs) == len(table.values)
        assert all(
            table.locate(at).line <= text.count("\n") + text.count("\r") + 1 for at in range(min(50, len(table.values)))
        )


@given(st.data())
def test_fuzzed_projects_get_a_verdict(project, data):
    name, text = data.draw(st.sampled_from(SEEDS[-5:]) | st.sampled_from(SEEDS))
    path = project.write(name, data.draw(mutated(text)))
    canonical = data.draw(st.sampled_from([None, "nf4", "ggml.kvalues_iq4nl", "base64.decode", "formula:i + 1"]))
    project.pin(canonical, f"{name}::T") if canonical else project.config("")
    try:
        assert project.cli("check", "--diff").status in (0, 1)
    finally:
        path.unlink()


@given(st.data())
def test_fuzzed_ptx_runs_or_is_refused(monkeypatch, data):
    monkeypatch.setattr(limits, "KERNEL_STEPS", 1000)
    body = data.draw(st.sampled_from(SCALAR + PARALLEL))[0]
    text = data.draw(mutated(body).map(source) | mutated(source(body, ".global .u8 t[2][2] = {{1}, {2, 3}};")))
    with contextlib.suppress(CannotRun, KernelFault, BadArguments):
        if ".entry k(" in text and "/" not in text and '"' not in text:
            assert len(run_ptx(CpuBackend(), text, 40)) == 40


@given(
    st.sampled_from(["isqrt((64 + i) << 18)", "i8(i) ** 2 if i < 3 else cdiv(i, 2)", "f16_from_bits(i) % 3"]).flatmap(
        mutated
    )
)
def test_fuzzed_formulas_give_a_number_or_an_error(text):
    with contextlib.suppress(Unreadable, CannotRun):
        assert isinstance(Formula(text, ["i"])({"i": 2}), int | float)


@pytest.mark.parametrize(
    "text",
    [
        "().__class__",
        "open('x')",
        "[1] * 9",
        "'a' * 9",
        "i.real",
        "lambda: 1",
        "(i := 2)",
        "9 ** 9 ** 9",
        "1 << 10 ** 9",
        "abs",
    ],
)
def test_formulas_are_only_arithmetic(text):
    with pytest.raises((Unreadable, CannotRun)):
        Formula(text, ["i"])({"i": 2})


@pytest.mark.parametrize("before", ["", 'He said "so".\n'])
def test_a_quoted_list_in_prose_is_no_traceback(project, before):
    project.write("notes.md", before + '```\nexport DEVICES="0,1,2,3,4,5,6,7,8,9,10,11,12"\n```\n')
    assert project.cli("list", "--include-tests").status == 0
