"""What is read from a shader's source, with no runtime."""

import random
from contextlib import suppress

import pytest
from shaders import BUFFERS, DEQUANTISER, GEMV, SUBGROUP_GEMV, lowered

from consistency_lint.errors import CannotRun

MAIN = "@compute @workgroup_size(1) fn main({}) {{ {} }}"


def main(body, parameters=""):
    return MAIN.format(parameters, body)


def used(shader):
    return [each.name for each, use in zip(shader.parameters, shader.usage.parameters, strict=True) if use.is_used]


def test_a_struct_is_flattened_at_the_offsets_of_the_specification(project):
    shader = lowered(project, """
        alias Signed = i32;
        struct Inner { a: Signed, @size(12) b: f16 }
        struct P { n: u32, size: vec3<u32>, scale: f32, inner: Inner, ne: array<vec2i, 2> }
        var<push_constant> p: P;
        """ + main("_ = p.size.zx; _ = p.inner; _ = p.ne[1].y;"))  # fmt: skip
    (binding,) = shader.bindings
    assert [(each.name, each.machine_type, at) for each, at in zip(shader.parameters, binding.offsets, strict=True)] == [
        ("p.n", "u32", 0), ("p.size.x", "u32", 16), ("p.size.y", "u32", 20), ("p.size.z", "u32", 24), ("p.scale", "f32", 28),
        ("p.inner.a", "s32", 32), ("p.inner.b", "f16", 36),
        ("p.ne[0].x", "s32", 48), ("p.ne[0].y", "s32", 52), ("p.ne[1].x", "s32", 56), ("p.ne[1].y", "s32", 60),
    ]  # fmt: skip
    assert used(shader) == ["p.size.x", "p.size.z", "p.inner.a", "p.inner.b", "p.ne[1].y"]


@pytest.mark.parametrize(
    ("declared", "body", "parameters"),
    [
        ("var<uniform> a: u32;", "_ = a;", {"a": "uint"}),
        ("var <uniform> a: vec2f;", "_ = a;", {"a.x": "float", "a.y": "float"}),
        ("var<storage> a: S; struct S { k: u32, n: i32 }", "_ = a.k;", {"a.k": "uint", "a.n": "int"}),
        ("var<storage> a: array<u32>;", "_ = a[0] + a[1u];", {"a[0]": "uint", "a[1]": "uint"}),
        ("var<storage> a: array<f32>;", "_ = a[0] + a[1];", {"a": "const float *"}),
        ("var<uniform> a: array<vec4f, 4>;", "var i = 0; _ = a[i];", {"a": "const float4 *"}),
        ("var<storage> a: S; struct S { all: array<f16> }", "var i = 0; _ = a.all[i];", {"a": "const half *"}),
        (
            "var<storage> a: array<q4_1>; struct q4_1 { d: f16, q: u32 }",
            "var i = 0; _ = a[i].d;",
            {"a": "const q4_1 *"},
        ),
        ("var<storage, read_write> a: array<vec2<u32>>;", "a[0].x = 1;", {"a": "uint2 *"}),
        ("var a: texture_2d<f32>;", "", {"a": "const void *"}),
    ],
)
def test_a_binding_is_a_pointer_or_numbers(project, declared, body, parameters):
    shader = lowered(project, f"@group(0) @binding(0) {declared}\n{main(body)}")
    assert {each.name: each.source_type for each in shader.parameters} == parameters


@pytest.mark.parametrize(
    ("body", "verbs"),
    [
        ("output[0] = 1;", "written"),
        ("output[0] += 1;", "read written"),
        ("_ = output[0] == 1;", "read"),
        ("_ = 3u & output[0];", "read"),
        ("let p = &output[0]; *p = 1;", "written"),
        ("let p = &output; _ = (*p)[0];", "read"),
        ("let p = &output; (*p)[0] = 1;", "written"),
        ("_ = arrayLength(&output);", ""),
        ("atomicAdd(&output[0], 1);", "written added_to"),
        ("fill(&output);", "read written"),
        ("store();", "written"),
        ("var output = 1; output = 2;", None),
        ("{ let output = 1; } output[0] = 1;", "written"),
        ("for (var output = 0; output < 1; output++) { output = 2; }", None),
        ("let output = output[0];", "read"),
        ("thing.output = 1;", None),
    ],
)
def test_what_an_entry_does_with_a_buffer(project, body, verbs):
    shader = lowered(project, BUFFERS + "fn store() { output[1] = 0; }" + main(body))
    use = shader.usage.parameters[1]
    found = " ".join(verb for verb in ("read", "written", "added_to") if getattr(use, f"is_{verb}"))
    assert (found if use.is_used else None) == verbs
    assert len(shader.bindings) == (verbs is not None)


@pytest.mark.parametrize(
    ("parameters", "body", "axes", "loops"),
    [
        ("@builtin(global_invocation_id) g: vec3u", "let id = g; _ = id.x;", "x", False),
        ("@builtin(workgroup_id) g: vec3u,", "_ = g.xz;", "xz", False),
        ("ids: Ids", "_ = ids.group.y + ids.local.x;", "y", False),
        ("@builtin(workgroup_id) g: vec3u, @builtin(num_workgroups) n: vec3u", "_ = g.y * n.x + g.x;", "x", False),
        ("@builtin(workgroup_id) g: vec3u, @builtin(num_workgroups) n: vec3u", "for (var i = g.x; ; i += n.x) {}", "x", True),
    ],
)  # fmt: skip
def test_the_axes_of_the_grid(project, parameters, body, axes, loops):
    ids = "struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u }"
    usage = lowered(project, ids + main(body, parameters)).usage
    assert (usage.block_axes, usage.loops_over_grid) == (axes, loops)


@pytest.mark.parametrize(
    ("body", "rounds_to"),
    [
        ("_ = f32(h[0]);", None),
        ("_ = f16(1.0);", "f16"),
        ("_ = vec2<f16>(v);", "f16"),
        ("_ = pack2x16float(v);", "f16"),
    ],
)
def test_only_a_conversion_rounds_to_halves(project, body, rounds_to):
    assert (
        lowered(project, "@group(0) @binding(0) var<storage> h: array<f16>;" + main(body)).halves.rounds_to == rounds_to
    )


OVERRIDES = (
    "@id(7) override w: u32; override h = 2u; const both = 3; @compute @workgroup_size(w * both, h) fn main() {}"
)


@pytest.mark.parametrize(("given", "block"), [({"w": "4"}, (12, 2)), ({"7": "2", "h": "1"}, (6,))])
def test_overrides_by_name_and_by_id(project, given, block):
    assert lowered(project, OVERRIDES, specialize=tuple(given.items())).usage.required_block == block


@pytest.mark.parametrize(
    ("text", "settings", "said"),
    [
        (OVERRIDES, {}, "no value is given for the override w"),
        (OVERRIDES, {"specialize": (("hh", "1"),)}, "`hh`, which is no override"),
        ("@group(0) @binding(0) var t: texture_2d<f32>;" + main("_ = t;"), {}, "textures, which is not supported"),
        (main("var m: subgroup_matrix_left<f16, 8, 8>;"), {}, "subgroup matrices, which is not supported"),
        ("\n" + main("_ = ROWS * COLS;"), {}, "a.wgsl:2:45: nothing defines ROWS, COLS"),
        (main("_ = {{ rows }};"), {}, "a.wgsl:1:45: its host fills in `rows`"),
        ("#ifdef A\n" + main("") + "\n#endif", {}, "has no `@compute fn main`"),
        ("@compute @workgroup_size(0) fn main() {}", {}, "sizes above zero"),
        (main("(" * 500 + ")" * 500), {}, "nesting"),
    ],
)
def test_what_cannot_be_run_is_said(project, text, settings, said):
    with pytest.raises(CannotRun, match=said):
        lowered(project, text, **settings)


@pytest.mark.parametrize(
    ("threads", "room", "body", "claims_eight"),
    [
        (64, 8, "_ = lanes;", True),
        (64, 2, "_ = lanes;", False),
        (64, 8, "_ = subgroupAdd(1);", False),
        (64, 8, "if (lanes != 32u) { return; }", False),
        (256, 64, "_ = lanes;", False),
        (256, 64, "for (var i = 0u; i < 9u; i += lanes) {}", True),
    ],
)
def test_the_widths_that_a_shader_claims(project, threads, room, body, claims_eight):
    text = f"""var<workgroup> sums: array<f32, {room}>;
        @compute @workgroup_size({threads}) fn main(@builtin(subgroup_size) lanes: u32) {{ _ = sums[0]; {body} }}"""
    assert (8 in lowered(project, text).claimed_widths) == claims_eight


@pytest.mark.parametrize(
    ("name", "host"),
    [
        ("a.ts", "const SIZE = 48;\nconst CODE = `@compute @workgroup_size(${SIZE}) fn main() {}`;"),
        ("a.rs", 'const W: u32 = 48;\nfn f() -> String { format!("@compute @workgroup_size({size}) fn main() {{}}", size = W) }'),
        ("a.py", 'SIZE = 48\nCODE = f"@compute @workgroup_size({SIZE}) fn main() {{}}"'),
        ("a.js", "const HEAD = `const size = 48;`;\nconst CODE = `${HEAD}\n@compute @workgroup_size(size) fn main() {}`;"),
    ],
)  # fmt: skip
def test_a_hole_is_filled_from_its_host(project, name, host):
    assert lowered(project, host, name=name).usage.required_block == (48,)


def test_a_name_is_borrowed_only_if_one_text_beside_it_declares_it(project):
    text = "#import sizes::{\n SIZE }\n@compute @workgroup_size(SIZE) fn main() { _ = max(1, 2); }"
    project.write("page.js", "const script = `const max = 3;`;")
    project.write("sizes.wgsl", "#define_import_path sizes\nconst SIZE = 48;")
    shader = lowered(project, text)
    assert (shader.usage.required_block, shader.assumed) == ((48,), ("`SIZE` was taken from sizes.wgsl:1:1",))
    project.write("other.wgsl", "const SIZE = 16;")
    with pytest.raises(CannotRun, match="nothing defines SIZE"):
        lowered(project, text)
    assert lowered(project, text, prelude=("other.wgsl",)).usage.required_block == (16,)


@pytest.mark.parametrize("seed", range(4))
def test_broken_source_gives_a_reason_and_no_traceback(project, seed):
    rng = random.Random(seed)
    parts = "( ) { } < > [ ] ; , . : = & * @ # 0 fn var let array<u32,0> override #if #define @compute \n".split(" ")
    for _ in range(60):
        text = rng.choice([DEQUANTISER.replace("dequantize", "gemv"), GEMV, SUBGROUP_GEMV])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(["", *parts]) + text[at + rng.randrange(12) :]
        with suppress(CannotRun):
            shader = lowered(project, text, "gemv_q8_0")
            assert len(shader.parameters) == len(shader.usage.parameters)
