"""PTX modules, pinned kernels, launchers, templates and commands."""

import json
import sys

import pytest
from samples import LAYOUT, module, text_at

from consistency_lint.checks import modules

HOSTS = {
    "a.ptx": lambda ptx: ptx,
    "raw.rs": lambda ptx: f'// first\nconst P: &str = r#"\n{ptx}"#;',
    "escaped.rs": lambda ptx: 'const P: &str = "\\\n' + ptx.replace("\n", "\\n\\\n    ") + '";',
    "format.rs": lambda ptx: 'fn f() { format!("' + ptx.replace("{", "{{").replace("}", "}}") + '"); }',
    "a.c": lambda ptx: "const char *p =\n" + "".join(f'  "{line}\\n"\n' for line in ptx.splitlines()) + ";",
    "a.cpp": lambda ptx: f'auto p = R"ptx({ptx})ptx";',
    "a.py": lambda ptx: f'PTX = """\n{ptx}"""',
    "lines.py": lambda ptx: '"\\n".join([\n' + "".join(f'  "{line}",\n' for line in ptx.splitlines()) + "])",
}


@pytest.mark.parametrize("name", HOSTS)
def test_faults_are_mapped_back_to_the_host_file(project, ptxas, name):
    project.write(name, HOSTS[name](module()))
    assert project.check().data["summary"].items() >= {"assembled": 1, "errors": 0}.items()
    project.write(name, text := HOSTS[name](module("// one — two\nbogus.b32 %r1;\nret;")))
    run = project.check()
    assert run.codes == ["ptx-non-ascii", "ptx-assembly"]
    assert [text_at(text, each["line"], each["column"])[:5] for each in run.findings] == ["— two", "bogus"]


@pytest.mark.parametrize(
    "text",
    [
        'const HEAD: &str = ".version 7.5\\n.target sm_70\\n.visible .entry k() {";',
        'const BODY: &str = ".visible .entry k() { bogus; }";',
        f'#[cfg(test)]\nmod tests {{ const P: &str = r"{module("bogus;")}"; }}',
        f'#[test]\n#[ignore]\nfn broken() {{ let p = r"{module("bogus;")}"; }}',
        f"/* {module('bogus;')} */",
    ],
)
def test_fragments_and_test_code_are_left_alone(project, text):
    project.write("a.rs", text)
    run = project.check()
    assert (run.findings, run.data["summary"].get("modules", 0)) == ([], 0)


def test_braces_in_a_comment_make_no_template(project, ptxas):
    project.write("a.rs", HOSTS["raw.rs"](module("// y = {scale} * x\nret;")))
    assert project.check().data["summary"]["assembled"] == 1


def test_the_arch_fallback_engages_and_hides_nothing(project, ptxas):
    old = module().replace("sm_70", "sm_30")
    project.write("a.ptx", old)
    assert project.check().data["summary"].items() >= {"assembled": 1, "errors": 0}.items()
    project.write("a.ptx", old.replace("ret;", "bogus.b32 %r1;"))
    assert "since this ptxas has no sm_30" in project.check().findings[0]["notes"][-1]


@pytest.mark.parametrize("cause", ["no ptxas", "version", "target", "holes"])
def test_a_module_that_is_not_assembled_is_counted_and_can_be_an_error(project, ptxas, monkeypatch, cause):
    text = {"version": module().replace("7.5", "99.0"), "target": module().replace("sm_70", "sm_990")}.get(
        cause, module()
    )
    project.write("a.rs", HOSTS["format.rs"](text).replace("ret;", "{body}" if cause == "holes" else "ret;"))
    if cause == "no ptxas":
        monkeypatch.setattr(modules, "find_tools", lambda *_: [])
    run = project.check()
    assert (run.status, run.data["summary"]["not_assembled"]) == (0, 1)
    project.config("require-ptxas = true")
    assert project.check().codes == ["ptx-assembly"]


def test_an_untrusted_checkout_runs_nothing(project):
    project.write("tool", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    project.write("a.ptx", module())
    project.config("ptxas = 'tool'\n[[kernel]]\nid = 'k'\nentry = 'k'\ncommand = ['./tool']")
    for command in ("check", "list", "self-test"):
        project.cli(command)
    assert project.check().codes == ["not-checked"]
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("path", "old", "new", "code", "words"),
    [
        (
            LAYOUT,
            ".entry iq3_s_gemv_warp_reduce",
            ".entry iq3_s_gemv_warp",
            "ptx-entry",
            "did you mean `iq3_s_gemv_warp`",
        ),
        (
            LAYOUT,
            "k_dim,\n    .param .u32 n_dim",
            "n_dim,\n    .param .u32 k_dim",
            "ptx-params",
            "parameter 4",
        ),
        ("consistency-lint.toml", '"y_ptr"', '".u32 y_ptr"', "ptx-params", "is `.u64 y_ptr`"),
        ("consistency-lint.toml", ', "n_dim"]', "]", "ptx-params", "has 5 parameters"),
        ("consistency-lint.toml", 'layout.rs"\nentry', 'mod.rs"\nentry', "ptx-empty", "holds no PTX module"),
        (
            "consistency-lint.toml",
            'layout.rs"\nentry',
            'layout.rs::gone"\nentry',
            "ptx-empty",
            "holds no PTX module",
        ),
        (
            "src/cuda/launch.rs",
            '"iq3_s_gemv_warp_reduce"',
            '"iq3s_gemv"',
            "ptx-entry",
            "looks up `iq3s_gemv`",
        ),
        ("src/cuda/launch.rs", ", n.into()]", "]", "ptx-params", "passes 4 arguments"),
        ("src/cuda/launch.rs", "fn iq3_s_gemv", "fn iq3_s_gemv2", "ptx-entry", "did you mean"),
    ],
)
def test_a_pinned_kernel(engine, path, old, new, code, words):
    assert engine.check().findings == []
    engine.replace(path, old, new)
    run = engine.check()
    assert run.codes == [code]
    assert words in run.findings[0]["message"]


TABLE = 'fn name(k: Kind) -> &str { match k { Kind::Norm { .. } => "%s", Kind::Other => "%s" } }'


@pytest.mark.parametrize(
    ("launcher", "more", "codes"),
    [
        ('fn f() { let key = "x"; m.get_function("norm")?.launch(cfg, (a, b)); }', "", []),
        (
            'fn f() { let f = dev.get_func("module", "norm").unwrap(); f.launch(cfg, (a,)); }',
            "",
            ["ptx-params"],
        ),
        (
            'fn f() { let key = "norm"; s.launch_kernel(m, "nrom", &c, &mut [a, b]); } // "norm"',
            "",
            ["ptx-entry"],
        ),
        (
            'fn f() { let args = [a, /* c, */ b, c]; s.launch_kernel(m, c"norm", &c, &mut args); }',
            "",
            ["ptx-params"],
        ),
        ("fn f(name: &str) { s.launch_kernel(m, name, &c, &mut [a]); }", "", ["not-checked"]),
        (TABLE % ("norm", "other") + "fn f() { s.launch_kernel(m, name(k), &c, &mut [a]); }", "", []),
        (TABLE % ("layer", "other"), "", ["ptx-entry"]),
        (TABLE % ("other", "norm"), "arm = 'Norm'", ["ptx-entry"]),
        ("fn f() {}", "", ["ptx-entry"]),
        ('fn f() { check!(s.launch_kernel(m, "norm", &c, &mut [a])); }', "", ["ptx-params"]),
        ('fn f() { let n = "nrom"; let (n, _) = g(); s.launch_kernel(m, n, &c, &mut [a, b]); }', "", ["not-checked"]),
        ('fn f() { s.launch_kernel(m, "NORM".to_lowercase(), &c, &mut [a, b]); }', "", ["not-checked"]),
        ('fn n() -> &str { if a { "x" } else if b { "y" } else { "norm" } }', "", []),
        ('fn n() -> &str { match k { A => { "x" } Norm if b => { "norm" } C => "y" } }', "arm = 'Norm'", []),
    ],
)
def test_a_launcher_needs_no_module(project, launcher, more, codes):
    project.write("a.rs", launcher)
    project.config(f"[[kernel]]\nid = 'k'\nentry = 'norm'\nparams = ['a', 'b']\nlauncher = 'a.rs'\n{more}")
    assert project.check().codes == codes


BODY = ".reg .u32 %r<{}>;\nmov.u32 %r9, 0;\nret;"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rs", HOSTS["format.rs"](module(BODY.format("N"))).replace("<N>", "<{count}>")),
        (
            "a.rs",
            HOSTS["format.rs"](module(BODY.format("N"))).replace("<N>", "<0x{:X}>").replace('");', '", count);'),
        ),
        ("a.rs", f'fn f() {{ r"{module(BODY.format("__count__"))}".replace("__count__", n) }}'),
        (
            "a.c",
            HOSTS["a.c"](module(BODY.replace("%", "%%").format("%d"))).replace("const char *p =", "f(")[:-1]
            + ", count);",
        ),
    ],
)
def test_every_combination_of_a_sweep_is_assembled(project, ptxas, name, text):
    project.write(name, text)
    project.config(f"[[kernel]]\nid = 'k'\nentry = 'k'\nsource = '{name}'\nsweep = {{ count = [4, 16, 32] }}")
    run = project.check()
    assert (run.data["summary"]["assembled"], run.codes) == (3, ["ptx-assembly"])
    assert run.findings[0]["notes"][-1] == "with (count = 4)"


def test_a_generator_program_over_a_sweep(project, ptxas):
    project.copy_fixture("generator")
    project.replace("consistency-lint.toml", '"python3"', json.dumps(sys.executable))
    assert project.check().codes == ["not-checked"] * 2
    assert project.check("--allow-commands").data["summary"].items() >= {"assembled": 5, "errors": 0}.items()
    assert project.cli("self-test", "--allow-commands").status == 0
    project.replace("emit.py", "%v<{steps}>", "%v<8>")
    assert {each["notes"][-1] for each in project.check("--allow-commands").findings} == {"with (hidden = 4096)"}


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("pass", "is empty"),
        ("exit('no')", "exit status 1: no"),
        ("while 1: pass", "deadline"),
        ("while 1: print('x' * 9999)", "limit"),
    ],
)
def test_a_command_that_gives_no_module(project, script, words):
    command, timeout = json.dumps([sys.executable, "-c", script]), 0.3 if words == "deadline" else 60
    project.config(f"[[kernel]]\nid = 'k'\nentry = 'k'\ntimeout = {timeout}\ncommand = {command}")
    run = project.check("--allow-commands")
    assert run.codes == ["ptx-empty"]
    assert words in run.findings[0]["message"]


HELPER = 'fn name() -> &str { "norm" } fn f() { let mut argv = vec![%s]; %s submit(name(), &mut argv); }'


@pytest.mark.parametrize(
    ("items", "then", "codes"),
    [
        ("&a as *const _, f(b, c).as_ptr(),", "", []),
        ("&a as *const _", "", ["ptx-params"]),
        ("&a as *const _", "argv.push(b);", []),
    ],
)
def test_a_launch_through_a_helper(project, items, then, codes):
    project.write("a.rs", HELPER % (items, then))
    project.config("[[kernel]]\nid = 'k'\nentry = 'norm'\nparams = ['a', 'b']\nlauncher = 'a.rs'")
    assert project.check().codes == codes


@pytest.mark.parametrize(
    ("before", "block", "codes"),
    [
        ("", "block_dim: (32, 1, 1)", []),
        ("", "block_dim: (16, 1, 1)", ["ptx-params"]),
        ("", "block_dim: (32, 2, 1)", ["ptx-params"]),
        ("let block_dim = (WARP as u32, 1, 1);", "block_dim", []),
        ("", "block_dim: (2 * WARP, 1, 1)", ["ptx-params"]),
        ("", "block_dim: (threads, 1, 1)", []),
        ("", "block_dim: (others, 1, 1)", ["ptx-params"]),
        ("", "block_dim: (unknown, 1, 1)", ["not-checked"]),
        ("let t = if big { 64 } else { 32 };", "block_dim: (t, 1, 1)", ["not-checked"]),
        ("let mut t = 16; t *= 2;", "block_dim: (t, 1, 1)", ["not-checked"]),
        ("let other = LaunchConfig::for_num_elems(n);", "block_dim: (16, 1, 1)", ["not-checked"]),
        ("", "..base", []),
        ("", "block_dim: (WARP as u32 * 2, 1, 1)", ["ptx-params"]),
        ("c.block_dim.0 = 32;", "block_dim: (16, 1, 1)", ["not-checked"]),
        ("let mut b = (16, 1, 1); b.0 *= 2;", "block_dim: b", ["not-checked"]),
        ("// é\r\n let t = 32; { let t = 16; }", "block_dim: (t, 1, 1)", []),
    ],
)
def test_the_launchers_block_is_the_one_that_is_confirmed(project, before, block, codes):
    arms = 'let (name, threads, others) = match kind { A => ("k", 32, 64), _ => ("other", 64, 32) };'
    launch = f"m.get_function(name).launch(LaunchConfig {{ grid_dim: g, {block} }}, (o, w));"
    project.write("a.rs", f"const WARP: usize = 32; fn f() {{ {arms} {before} {launch} }}")
    project.write("k.cu", "__global__ void k(float* o, const char* w) {}")
    confirm = "op = 'dequantize', quant = 'Q8_0', args = ['out', 'weights'], grid = [1], block = [32]"
    project.config(
        f"[[kernel]]\nid = 'k'\nentry = 'k'\nsource = 'k.cu'\nlauncher = 'a.rs::f'\nconfirm = {{ {confirm} }}"
    )
    assert project.check().codes == codes
