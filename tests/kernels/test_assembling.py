"""What is made of ptxas's answers, which ptxas is asked, and what is remembered."""

import subprocess
import sys

import pytest
from samples import module, text_at

from consistency_lint.checks import modules
from consistency_lint.kernels.ptx import releases
from consistency_lint.kernels.ptx.assemblers import find_tools
from consistency_lint.system.inputs import Inputs

STAND_IN = """#!/bin/sh
[ "$1" = --version ] && exec cat "$0.version"
[ "$1" = --help ] && echo "{architectures}" && exit
echo "$1" >> "$0.log"
{then}
"""
TOO_OLD = """echo "ptxas module.ptx, line 1; fatal   : Unsupported .version 7.5; current version is '7.0'"; exit 255"""


class StandIn:
    """A ptxas that logs each architecture that it is asked for."""

    def __init__(self, project, name="ptxas", architectures="'sm_70'", then=""):
        self.path = project.write(f"../tools/{name}", STAND_IN.format(architectures=architectures, then=then))
        self.path.chmod(0o755)
        self.version = project.write(f"../tools/{name}.version", "12.9")
        self._log = project.write(f"../tools/{name}.log", "")

    def asked(self):
        """Since the last time."""
        lines = self._log.read_text().split()
        self._log.write_text("")
        return [line.removeprefix("-arch=") for line in lines]


@pytest.fixture
def installed(monkeypatch):
    return lambda *tools: monkeypatch.setattr(modules, "find_tools", lambda *_: [str(each.path) for each in tools])


def with_header(version="7.5", target="sm_70", **more):
    return module(**more).replace("7.5", version).replace("sm_70", target)


def messages(run):
    return [finding["message"] for finding in run.findings]


@pytest.fixture(params=["with ptxas", "without"])
def either(request, installed):
    request.getfixturevalue("ptxas") if request.param == "with ptxas" else installed()


@pytest.mark.parametrize(
    ("version", "target", "line", "message"),
    [
        ("7.9", "sm_75", 1, "there is no PTX 7.9: 7.8 was followed by 8.0"),
        ("8.9", "sm_89", 1, "there is no PTX 8.9: 8.8 was followed by 9.0"),
        ("8.0", "sm_85", 2, "there is no target sm_85; the nearest is sm_86"),
        ("8.0", "sm_80a", 2, "there is no target sm_80a; the nearest is sm_80"),
        ("8.8", "sm_119", 2, "there is no target sm_119; the nearest is sm_120"),
    ],
)
def test_what_never_existed_is_one_error(project, either, version, target, line, message):
    project.write("a.ptx", with_header(version, target))
    project.config("require-ptxas = true")
    run = project.check()
    assert (run.status, messages(run), run.findings[0]["line"]) == (1, [message], line)
    assert "too old" not in run.out


@pytest.mark.parametrize(
    ("version", "target"),
    [("8.8", "sm_89"), ("9.9", "sm_75"), ("12.0", "sm_75"), ("8.8", "sm_122"), ("9.6", "sm_115"), ("8.7", "sm_101a")],
)
def test_what_exists_or_may_come_is_no_error(project, either, version, target):
    project.write("a.ptx", with_header(version, target))
    assert project.check().findings == []


def test_the_list_of_releases_is_ptxas_own(ptxas, tmp_path):
    def refuses(version, target):
        (tmp_path / "a.ptx").write_text(f".version {releases.spelled(version)}\n.target {target}\n")
        return b"Unsupported ." in subprocess.run([ptxas, "a.ptx"], cwd=tmp_path, capture_output=True).stderr

    versions = [version for version in range(10, 89) if not refuses(version, "sm_10")]
    assert versions == [version for version in range(10, versions[-1] + 1) if not releases.unreleased_version(version)]
    targets = [f"sm_{number}" for number in range(10, 91)]
    assert {target for target in targets if not refuses(versions[-1], target)} - releases.TARGETS == set()


@pytest.mark.parametrize(
    ("target", "asked"),
    [
        ("sm_75", ["sm_75"]),
        ("sm_50", ["sm_75"]),
        ("sm_101", ["sm_110"]),
        ("sm_101a", []),
        ("sm_101f", []),
        ("sm_120", []),
    ],
)
def test_only_a_plain_target_falls_back(project, installed, target, asked):
    installed(tool := StandIn(project, architectures="'sm_75','sm_110','sm_110a','sm_110f'"))
    project.write("a.ptx", with_header("8.8", target))
    run = project.check()
    assert (tool.asked(), run.findings, run.data["summary"].get("assembled", 0)) == (asked, [], len(asked))


def test_a_ptxas_that_has_the_target_comes_before_a_fallback(project, installed):
    installed(new := StandIn(project, "new", "'sm_75'"), old := StandIn(project, "old", "'sm_70','sm_75'"))
    project.write("a.ptx", module())
    project.check()
    assert (new.asked(), old.asked()) == ([], ["sm_70"])


def test_a_ptxas_that_is_too_old_gives_way_unless_it_was_chosen(project, installed):
    installed(old := StandIn(project, "old", then=TOO_OLD), new := StandIn(project, "new", "'sm_75'"))
    project.write("a.ptx", module())
    assert (project.check().data["summary"]["assembled"], new.asked()) == (1, ["sm_75"])
    assert "too old" in project.check("--ptxas", old.path).data["summary"]["skipped"][0]


def test_both_wheels_are_found_and_no_tool_twice(project, monkeypatch):
    wheels = [project.write(f"../site-packages/nvidia/{each}/bin/tool", "") for each in ("cu13", "cuda_nvcc")]
    for path in wheels:
        path.chmod(0o755)
    monkeypatch.setattr(sys, "path", [str(project.root.parent / "site-packages")])
    monkeypatch.setenv("PATH", str(wheels[0].parent.resolve()))
    assert [*find_tools("tool", Inputs())] == [*(str(path.resolve()) for path in wheels)]


USES = """.reg .b32 %r<3>;
.shared .b8 s[{size}];
ld.shared.u32 %r1, [s];
st.shared.u32 [s + 4], %r1;
{use}
ret;"""


@pytest.mark.parametrize(
    ("extern", "use"),
    [
        (".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);", ""),
        (".extern .func f();", "call f;"),
        (
            ".extern .func (.param .b32 r) f\n(\n.param .b32 a\n)\n;",
            "{ .param .b32 a; .param .b32 r; call (r), f, (a); }",
        ),
        (".extern .func f() .noreturn;", "call f;"),
        (".extern .global .b32 g;\n.extern .const .b32 c[];", "ld.const.u32 %r2, [c];\nst.global.u32 [g], %r2;"),
    ],
)
def test_what_is_linked_later_is_no_error_and_hides_none(project, ptxas, extern, use):
    project.write("a.ptx", module(USES.format(size=8, use=use), head=extern))
    assert project.check().data["summary"].items() >= {"assembled": 1, "errors": 0}.items()
    project.replace("a.ptx", "s[8]", "s[100000]")
    (message,) = messages(project.check())
    assert "too much shared data" in message


@pytest.mark.parametrize(("callee", "codes"), [("_optix_get_ray_tmax", []), ("get_ray_tmax", ["ptx-assembly"])])
def test_a_program_for_optix_is_not_for_ptxas(project, ptxas, callee, codes):
    project.write("a.ptx", module(f".reg .f32 %f;\ncall (%f), {callee}, ();\nret;"))
    run = project.check()
    assert (run.codes, "OptiX" in run.out) == (codes, not codes)


def test_a_function_that_is_neither_defined_nor_extern_is_an_error(project, ptxas):
    project.write("a.ptx", module("call f;\nret;", head=".func f();\n// .extern .func f();"))
    assert messages(project.check()) == ["ptxas: Unresolved extern function 'f'"]


@pytest.mark.parametrize(
    ("name", "end", "severity", "marked"),
    [
        ("a.go", "ret;\n", "error", "{"),
        ("a.go", "mov.u32 %r1,", "error", "{"),
        ("a.go", "ret;\n}\n.visible .entry other(.param", "error", ".visible .entry other"),
        ("a.go", "@%p ret;\n", "warning", "{"),
        ("a.ptx", "@%p ret;\n", "error", "{"),
    ],
)
def test_a_module_that_is_cut_off_is_one_finding(project, either, name, end, severity, marked):
    text = module(".reg .pred %p;\nEND").partition("END")[0] + end
    project.write(name, text := f"const p = `{text}`\nvar m = load(p)" if name == "a.go" else text)
    (finding,) = project.check().findings
    assert (finding["severity"], finding["message"][:21]) == (severity, "the module is cut off")
    assert text_at(text, finding["line"], finding["column"]).startswith(marked)


def test_a_brace_too_many_is_left_to_ptxas(project, ptxas):
    project.write("a.go", f"const p = `{module()}}}`")
    assert messages(project.check()) == ["ptxas: Parsing error near '}': syntax error"]


def test_a_fault_in_a_borrowed_constant_is_shown_and_silenced_there(project, ptxas):
    head, _, kernel = module("bogus.b32 %r1;").partition("\n\n")
    project.write("a.go", f"const Head = `{head}\n`\n\n\nconst Body = `{kernel}`\n\n\nvar p = Head + Body")
    assert [each["line"] for each in project.check().findings] == [9]
    project.replace("a.go", "%r1;", "%r1; // consistency-lint: ignore[ptx-assembly] meant")
    assert project.check().findings == []


@pytest.fixture
def remembering(project):
    """Two modules, and a run that cannot replay the last one whole."""
    tool = StandIn(
        project, then="grep -q bogus module.ptx && echo 'ptxas module.ptx, line 7; error   : no' && exit 255; exit 0"
    )
    project.write("a.ptx", module())
    project.write("b.ptx", module("bogus;"))

    def run(*more):
        project.write("other.c", "")
        result = project.json("check", "--ptxas", tool.path, *more)
        return messages(result), len(tool.asked())

    return tool, run


def test_only_what_is_new_is_assembled(project, remembering):
    _, run = remembering
    assert run() == (["ptxas: no"], 2)
    assert run() == (["ptxas: no"], 0)
    project.write("moved.go", f"const p = `{project.read('a.ptx')}`")
    project.write("b.ptx", module("exit;"))
    assert run() == ([], 1)


def test_another_ptxas_is_asked_again(remembering):
    tool, run = remembering
    run()
    tool.version.write_text("13.0")
    assert run()[1] == 2
    tool.path.write_text(tool.path.read_text().replace(": no", ": on"))
    assert run() == (["ptxas: on"], 2)


def test_no_cache_neither_reads_nor_writes(project, remembering):
    _, run = remembering
    run("--no-cache")
    assert not (project.root.parent / "cache").exists()
    run()
    assert run("--no-cache")[1] == 2


def test_damage_only_costs_time(project, remembering):
    _, run = remembering
    run()
    for path in (project.root.parent / "cache/consistency-lint").iterdir():
        path.write_bytes(path.read_bytes().replace(b": no", b": on"))
    assert run() == (["ptxas: no"], 2)


@pytest.mark.parametrize(
    ("then", "why", "again"),
    [
        ("kill -KILL $$", "stopped by signal 9", 1),
        ("echo \"ptxas fatal   : Output file 'out' could not be opened\"; exit 255", "could not work", 1),
        ("ulimit -c 0; kill -SEGV $$", "crashed", 0),
    ],
)
def test_a_ptxas_that_fails_says_nothing_of_the_module(project, then, why, again):
    tool = StandIn(project, then=then)
    project.write("a.ptx", module())
    for times in (1, again):
        run = project.json("check", "--ptxas", tool.path)
        assert (run.findings, len(tool.asked())) == ([], times)
        assert why in run.data["summary"]["skipped"][0]


def test_modules_are_assembled_side_by_side(project, monkeypatch):
    """Each waits for the other to start, and fails if it does not."""
    wait = 'for i in $(seq 300); do [ $(wc -l < "$0.log") = 2 ] && exit; sleep 0.1; done; exit 1'
    monkeypatch.setattr(modules, "usable_cores", lambda: 2)
    for name in "ab":
        project.write(f"{name}.ptx", module(name=name))
    assert project.check("--ptxas", StandIn(project, then=wait).path).findings == []
