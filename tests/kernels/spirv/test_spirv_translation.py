"""What lavapipe cannot tell: the interface, the faults, the refusals, and what its old releases lack."""

import random
import struct
import subprocess

import expressions
import numpy as np
import pytest
import statements
from glsl import interpreted, kernel_of, needs_glsl, shader, spirv_of, words_from
from toolchains import locate

from consistency_lint.backends.interface import KernelFault
from consistency_lint.errors import CannotRun
from consistency_lint.kernels.dialect import Widths
from consistency_lint.kernels.spirv.binary import Invalid, instructions_in
from consistency_lint.kernels.spirv.translate import translate

pytestmark = needs_glsl
FIRST_LINE = shader("HERE").split("\n").index("HERE") + 1


def compiles(text):
    try:
        return kernel_of(text)
    except CannotRun as error:
        if error.cause and "lacks" in error.cause.what:
            pytest.skip(error.cause.what)
        raise


def test_parameters_are_bindings_and_then_fields():
    head = """struct block_q8_0 { float16_t d; int8_t qs[32]; };
    layout(binding = 4) readonly buffer Wide { uvec4 w_wide[]; };
    layout(binding = 4) readonly buffer Plain { block_q8_0 w[]; };
    layout(binding = 2) uniform Shape { uvec2 size; float alpha; } shape;
    layout(binding = 3) readonly buffer Counts { int rows; };
    layout(set = 1, binding = 0) buffer Halves { f16vec2 data[]; } y;
    layout(set = 1, binding = 1) readonly buffer Levels { float levels[16]; };
    layout(push_constant) uniform Push { uint ne[2]; uint16_t small; } p;"""
    kernel = kernel_of(shader("dst[i] = w_wide[0].x + shape.size.y + rows + p.ne[1] + uint(w[0].d);", head))
    assert [f"{each.source_type} {each.name}" for each in kernel.parameters] == [
        *("const uint * src", "uint * dst", "uint shape.size.x", "uint shape.size.y", "float shape.alpha", "int rows"),
        *(
            "const block_q8_0 * w",
            "half * y",
            "const float * levels",
            "uint p.ne[0]",
            "uint p.ne[1]",
            "uint16_t p.small",
        ),
    ]
    used = [each.name for each, use in zip(kernel.parameters, kernel.usage.parameters, strict=True) if use.is_used]
    assert used == ["dst", "shape.size.y", "rows", "w", "p.ne[1]"]


def test_fields_reach_the_shader():
    head = "layout(push_constant) uniform Push { int8_t a; uint ne[6]; float b; uint64_t c; } p;"
    body = "dst[i] = i < 6 ? p.ne[i] : i == 6 ? p.a + int(p.b * 2) : uint(p.c >> 32);"
    assert words_from(shader(body, head), scalars=(-3, 10, 11, 12, 13, 14, 15, 4.5, 7 << 32)) == [
        10,
        11,
        12,
        13,
        14,
        15,
        6,
        7,
    ]


def test_a_buffer_by_its_address():
    head = """layout(buffer_reference) buffer Words { uint w[]; };
    layout(push_constant) uniform Push { Words words; } p;"""
    body = "Words later = Words(uint64_t(p.words) + 4); later.w[i] = src[0] + i;"
    kernel = kernel_of(shader(body, head, 2, ["GL_EXT_buffer_reference"]))
    assert (kernel.parameters[2].name, kernel.parameters[2].source_type) == ("p.words", "uint *")
    assert interpreted(kernel, [struct.pack("I", 5), bytes(4), bytes(12)])[1] == struct.pack("3I", 0, 5, 6)


def test_positions_in_three_dimensions():
    body = "uvec3 at = gl_GlobalInvocationID, n = gl_NumWorkGroups * gl_WorkGroupSize; dst[(at.z * n.y + at.y) * n.x + at.x] = 100 * gl_WorkGroupID.y + i;"
    text = shader(body, threads="2, local_size_y = 3, local_size_z = 2")
    expected = [100 * (y // 3) + 6 * z + 2 * (y % 3) + x for z in range(2) for y in range(6) for x in range(2)]
    assert words_from(text, count=24, grid=(1, 2, 1)) == expected


CONSTANTS = """layout(constant_id = 3) const int ROWS = 2; layout(constant_id = 4) const bool DOUBLED = false;
layout(constant_id = 5) const float SCALE = 1.5; layout(local_size_x_id = 7) in;
const uint LENGTH = DOUBLED ? 2 * abs_rows : abs_rows;""".replace("abs_rows", "uint(ROWS < 0 ? -ROWS : ROWS)")


@pytest.mark.parametrize(
    ("specialize", "expected"),
    [
        ({}, [23] * 4),
        ({"ROWS": "-3", "4": "true", "SCALE": "2"}, [64] * 4),
        ({"7": "2", "3": "0x5"}, [53, 53, 0, 0]),
        ({"ROWZ": "1"}, "no such constant.*did you mean `ROWS`"),
        ({"ROWS": "1.5"}, "its type cannot hold"),
        ({"ROWS": "1", "3": "2"}, "two values to one constant"),
        ({"ROWS": "0"}, "an array has 0 elements"),
        ({"7": "4096"}, "a workgroup of 4,096 invocations"),
    ],
)
def test_specialisation(specialize, expected):
    text = shader(
        "uint cells[LENGTH]; cells[0] = 10; dst[i] = cells[0] * cells.length() + uint(2 * SCALE);", CONSTANTS, 4
    )
    if isinstance(expected, str):
        with pytest.raises(CannotRun, match=expected):
            kernel_of(text, specialize=(*specialize.items(),))
    else:
        assert interpreted(kernel_of(text, specialize=(*specialize.items(),)), [bytes(4), bytes(16)]) == [
            struct.pack("4I", *expected)
        ]


@pytest.mark.parametrize(
    ("head", "body", "message"),
    [
        ("shared uint a[7], b[8];", "a[i] = 1; b[i] = 2;", "index 7 in an array of 7"),
        ("shared uint a[2][4];", "a[0][i] = 1;", "index 4 in an array of 4"),
        ("", "uint a[3] = uint[](i, 1, 2); dst[i] = a[i];", "index 3 in an array of 3"),
        ("", "uint a[6]; a[int(i) - 1] = i;", "index -1 in an array of 6"),
        ("", "uint a[2]; for (uint n = 0; n <= 2; n++) a[n] = i;", "index 2 in an array of 2"),
        ("const uint t[5] = uint[](1, 2, 3, 4, 5);", "dst[i] = t[i];", "index 5 in an array of 5"),
        ("", "dst[i] = uvec4(i, 1, 2, 3)[i];", "index 4 in an array of 4"),
        ("", "dst[i] = src[i];", "out of bounds"),
        (
            "",
            "uint sum; for (uint n = 0; n < i; n++) sum += n; dst[i] = sum;",
            "`sum`, which is used before it is set",
        ),
        ("shared uint a[8];", "a[i] = i + 1; dst[i] = a[7 - i];", "invocation"),
    ],
)
def test_faults_are_at_their_line(head, body, message):
    with pytest.raises(KernelFault, match=message) as fault:
        words_from(shader(body, head))
    assert fault.value.location[:2] == ("a.comp", FIRST_LINE)


def test_what_is_legal_is_no_fault():
    head = "struct Two { uint a[1]; uint b; }; layout(binding = 0) readonly buffer Twos { Two twos[]; };"
    body = "uint unset, few[2] = uint[](4, 5); if (i < 2) unset = few[i]; dst[i] = i < 2 ? unset : twos[0].a[i % 2];"
    assert words_from(shader(body, head, 4), src=(8, 9), count=4) == [4, 5, 8, 9]


def test_variables_stay_out_of_memory_unless_they_must_go():
    table = "const uint t[9] = uint[](9, 8, 7, 6, 5, 4, 3, 2, 1);"
    counted = "uint a[9]; for (uint n = 0; n < 9; n++) a[n] = t[(n + i) % 9]; dst[i] = a[INDEX];"
    fixed, chosen = (kernel_of(shader(counted.replace("INDEX", each), table)).module.text.value for each in "3i")
    assert ".local" not in fixed and fixed.count("ld.const") == 1 and "{9, 8, 7, 6, 5, 4, 3, 2, 1}" in fixed
    assert "st.local" in chosen


def test_a_case_may_repeat_the_test_of_a_later_one():
    body = "switch (i) { case 2: dst[i] = 10; case 0: dst[i] += i == 0 ? 1 : 2; }"
    assert words_from(shader(body, threads=4), count=4) == [1, 0, 12, 0]


def test_signs_as_the_specification_has_them():
    """Mesa 22 gives `%` the sign of the dividend, and lets a sign spill in packSnorm4x8."""
    body = "int a = int(src[0]), b = int(src[1]); dst[0] = -a % b; dst[1] = a % -b; dst[2] = -a % -b; dst[3] = -6 * b % b; dst[4] = packSnorm4x8(vec4(-a, 0, a, 0));"
    assert words_from(shader(body, threads=1), (7, 3), 5) == [2, 2**32 - 2, 2**32 - 1, 0, 0x007F0081]


def test_integer_dot_products():
    calls = [
        "dotPacked4x8EXT(int(a), int(b))",
        "dotPacked4x8EXT(a, b)",
        "dotPacked4x8EXT(int(a), b)",
        "dotEXT(unpack8(int(a)), unpack8(int(b)))",
    ]
    calls += [
        "dotEXT(unpack16(int(a)), unpack16(b))",
        "dotPacked4x8AccSatEXT(int(a), int(b), -0x7FFFFFF0)",
        "dotPacked4x8AccSatEXT(a, b, 0xFFFF8000u)",
    ]
    body = "uint a = src[2 * i], b = src[2 * i + 1];" + "".join(
        f"dst[7 * i + {at}] = uint({each});" for at, each in enumerate(calls)
    )
    data = random.Random(0).randbytes(64)
    (out,) = interpreted(compiles(shader(body, extensions=["GL_EXT_integer_dot_product"])), [data, bytes(4 * 56)])

    def dot(left, right):
        a, b = (
            np.frombuffer(data, kind).reshape(8, 2, -1)[:, at].astype(np.int64) for at, kind in enumerate((left, right))
        )
        return (a * b).sum(axis=1)

    plain = [dot("i1", "i1"), dot("u1", "u1"), dot("i1", "u1"), dot("i1", "i1"), dot("i2", "u2")]
    saturated = [np.maximum(plain[0] - 0x7FFFFFF0, -(2**31)), np.minimum(plain[1] + 0xFFFF8000, 2**32 - 1)]
    assert np.frombuffer(out, np.uint32).reshape(8, 7).T.tolist() == (np.array([*plain, *saturated]) % 2**32).tolist()


@pytest.mark.parametrize("width", [8, 64])
def test_shuffles_clusters_and_quads(width):
    ids = np.arange(128)
    v, lane = ids * 3 + 1, ids % width
    cases = {
        "subgroupShuffle(v, gl_SubgroupSize - 1)": v[ids | width - 1],
        "subgroupShuffleXor(uint64_t(v) << 30, 5) >> 30": v[ids ^ 5],
        "subgroupShuffleXor(f16vec2(1, v), 1).y": v[ids ^ 1],
        "mix(subgroupShuffleUp(v, 2), 0u, gl_SubgroupInvocationID < 2)": np.where(lane < 2, 0, v - 6),
        "mix(subgroupShuffleDown(v, 1), 0u, gl_SubgroupInvocationID + 1 == gl_SubgroupSize)": np.where(
            lane + 1 == width, 0, v + 3
        ),
        "subgroupClusteredAdd(v, 4)": v.reshape(-1, 4).sum(axis=1).repeat(4),
        "subgroupQuadBroadcast(v, 2)": v[ids & ~3 | 2],
        "subgroupQuadSwapVertical(v) + 1000 * subgroupQuadSwapDiagonal(v)": v[ids ^ 2] + 1000 * v[ids ^ 3],
        "subgroupBallotBitCount(gl_SubgroupGtMask)": width - 1 - lane,
        "subgroupBallotFindMSB(subgroupBallot(i % 2 == 0))": np.full(128, width - 2),
        "gl_SubgroupID + 100 * gl_NumSubgroups": ids // width + 100 * (128 // width),
    }
    body = "uint v = 3 * i + 1;" + "".join(f"dst[{128 * at} + i] = uint({each});" for at, each in enumerate(cases))
    found = np.reshape(words_from(shader(body, threads=128), count=128 * len(cases), width=width), (-1, 128))
    assert dict(zip(cases, found.tolist(), strict=True)) == {text: each.tolist() for text, each in cases.items()}


ACROSS = "uint v = subgroupAdd(i); if (subgroupElect()) parts[gl_SubgroupID] = v; barrier(); for (uint n = 0; n < gl_NumSubgroups; n++) dst[i] += parts[n];"


@pytest.mark.parametrize(
    ("threads", "parts", "body", "widths"),
    [
        (64, 1, "dst[i] = 1;", Widths()),
        (64, 1, "dst[i] = subgroupAdd(i);", Widths((64, 32), False)),
        (32, 1, "dst[i] = subgroupAdd(i);", Widths((32, 64), False)),
        (128, 1, "dst[4 * gl_WorkGroupID.x + gl_SubgroupID] = subgroupAdd(i);", Widths((32, 64, 16), False)),
        (
            128,
            1,
            "dst[4 * gl_WorkGroupID.x + gl_SubgroupID] = subgroupAdd(i) + gl_SubgroupSize;",
            Widths((32, 64), False),
        ),
        (128, 1, "dst[128 / gl_SubgroupSize * gl_WorkGroupID.x + gl_SubgroupID] = 1;", Widths((32, 64))),
        (128, 128, ACROSS, Widths((32, 64))),
        (128, 8, ACROSS, Widths((32, 64, 16))),
        (128, 4, ACROSS, Widths((32, 64))),
        (256, 4, ACROSS, Widths((64,))),
        (96, 3, ACROSS, Widths((32,))),
        (128, 8, f"{ACROSS} dst[i] = subgroupClusteredMax(i, 32);", Widths((32, 64))),
        (128, 4, f"{ACROSS} dst[i] = subgroupShuffleXor(i, 16);", Widths((32, 64), False)),
        (
            128,
            4,
            f"{ACROSS} for (uint n = gl_SubgroupSize / 2; n > 0; n /= 2) dst[i] += subgroupShuffleXor(i, n);",
            Widths((32, 64)),
        ),
        (128, 4, f"if (gl_SubgroupSize != 32) return; {ACROSS}", Widths((32, 64), False)),
    ],
)
def test_widths(threads, parts, body, widths):
    assert kernel_of(shader(body, f"shared uint parts[{parts}];", threads)).widths == widths


@pytest.mark.parametrize(
    ("extension", "head", "body", "what"),
    [
        ("", "layout(binding = 2, r32f) uniform image2D picture;", "imageStore(picture, ivec2(i), vec4(1));", "images"),
        (
            "",
            "layout(binding = 2) uniform sampler2D picture;",
            "dst[i] = uint(texelFetch(picture, ivec2(i), 0).x);",
            "images",
        ),
        (
            "GL_NV_cooperative_matrix",
            "",
            "fcoopmatNV<32, 3, 16, 16> m = fcoopmatNV<32, 3, 16, 16>(1); dst[i] = uint(m[0]);",
            "cooperative matrices",
        ),
        ("GL_ARB_shader_clock", "", "dst[i] = clock2x32ARB().x;", "SPIR-V's capability ShaderClockKHR"),
        ("", "layout(binding = 2) buffer Many { uint w[]; } many[2];", "many[1].w[i] = 1;", "an array of bindings"),
        ("", "", "dst[i] = uint(subgroupAdd(uint64_t(i)));", "subgroup arithmetic in 64 bits"),
    ],
)
def test_what_is_not_supported_is_named(extension, head, body, what):
    with pytest.raises(CannotRun) as error:
        kernel_of(shader(body, head, extensions=filter(None, [extension])))
    assert error.value.cause.what == f"written with {what}, which is not supported"


@pytest.mark.parametrize(
    ("name", "at", "word", "what"),
    [
        ("IMul", 0, 5 << 16 | 4000, "opcode #4000"),
        ("IMul", 0, 5 << 16 | 401, "opcode OpPtrEqual"),
        ("Capability", 1, 6, "capability Kernel"),
        ("Decorate", 2, 28, "decoration SaturatedConversion"),
        ("ExecutionMode", 2, 4463, "execution mode RoundingModeRTZ"),
        ("ExtInst", 4, 76, "function InterpolateAtCentroid"),
    ],
)
def test_what_is_not_known_is_never_skipped(name, at, word, what):
    data = bytearray(spirv_of(shader("dst[i] = min(3 * i, 5);"), flags=("--target-env=vulkan1.1",)))
    struct.pack_into("I", data, next(each.at for each in instructions_in(data) if each.name == name) + 4 * at, word)
    with pytest.raises(CannotRun, match=f"SPIR-V's {what},"):
        translate(instructions_in(data), "main", {})


def test_damage_is_never_a_traceback():
    rng = random.Random(0)
    body = "uint a[5]; for (uint n = 0; n < src[i]; n++) a[n] = f(vec3(n)); barrier(); dst[i] = subgroupAdd(a[1]) + atomicAdd(s, 1);"
    whole = spirv_of(
        shader(
            body,
            "shared uint s; uint f(vec3 v) { switch (int(v.x)) { case 1: return 2; } return uint(length(v.xy * mat2(v, 1))); }",
        )
    )
    places = [
        each.at + 4 * at
        for each in instructions_in(whole)
        if each.name not in ("Source", "Name", "Line")
        for at in range(min(6, len(each.words) + 1))
    ]
    refused = 0
    for _ in range(400):
        data, at = bytearray(whole), rng.choice(places)
        (old,) = struct.unpack_from("I", data, at)
        struct.pack_into(
            "I", data, at, rng.choice([0, old + 1, old - 1, old ^ 1 << rng.randrange(32), rng.randrange(100)]) % 2**32
        )
        try:
            translate(instructions_in(data[: rng.choice([len(data)] * 9 + [at])]), "main", {})
        except (Invalid, CannotRun):
            refused += 1
    assert refused > 200


def test_ptxas_takes_the_translation(tmp_path):
    """So that a shader can run on a GPU. The checks of indices are the interpreter's own."""
    ptxas, rng = locate("ptxas"), random.Random(0)
    head = "layout(binding = 0) readonly buffer A { uint64_t wide[]; }; layout(binding = 1) buffer B { uint64_t results[]; };"
    texts = [shader(expressions.program(rng, family, share=0.3)[0], head) for family in expressions.FAMILIES]
    before, body = statements.program(rng)
    fields = "layout(push_constant) uniform P { int8_t a; float16_t b; } p; shared bool s[2];"
    texts += [
        shader(body, before),
        shader("s[i] = p.a > p.b; memoryBarrierShared(); barrier(); atomicCompSwap(dst[0], 1, uint(s[1]));", fields),
    ]
    for text in texts:
        lines = kernel_of(text).module.text.value.splitlines()
        (tmp_path / "a.ptx").write_text("\n".join(each for each in lines if not each.startswith("check.")))
        result = subprocess.run([ptxas, "-O0", "-arch", "sm_80", "a.ptx"], cwd=tmp_path, capture_output=True, text=True)
        assert (result.returncode, result.stderr) == (0, "")
