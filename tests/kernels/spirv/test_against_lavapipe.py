"""The translator and the interpreter, against a Vulkan driver. GLSL_ROUNDS=20 generates more programs."""

import os
import random

import expressions
import numpy as np
import pytest
import statements
from glsl import interpreted, kernel_of, needs_glsl, on_lavapipe, shader, spirv_of

pytestmark = needs_glsl
ROUNDS = int(os.environ.get("GLSL_ROUNDS", "1"))
WIDE = """layout(binding = 0) readonly buffer WideSource { uint64_t wide[]; };
layout(binding = 1) buffer WideResult { uint64_t results[]; };"""


def both(texts, contents, **settings):
    """For each shader, what the interpreter and lavapipe leave in its second buffer."""
    width, theirs = on_lavapipe([(spirv_of(text), each) for text, each in zip(texts, contents, strict=True)])
    ours = [interpreted(kernel_of(text, **settings), each, width) for text, each in zip(texts, contents, strict=True)]
    return [(a[0], b[0]) for a, b in zip(ours, theirs, strict=True)]


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("family", expressions.FAMILIES)
def test_expressions(family, seed):
    rng = random.Random(f"{family} {seed}")
    body, results = expressions.program(rng, family, share=0.5)
    contents = [expressions.inputs(rng).tobytes(), bytes(8 * expressions.THREADS * len(results))]
    (outputs,) = both([shader(body, WIDE, expressions.THREADS)], [contents])
    ours, theirs = (np.frombuffer(each, np.uint64).reshape(len(results), -1) for each in outputs)
    wrong = {}
    for (text, precision), a, b in zip(results, ours, theirs, strict=True):
        if precision is not None:
            a, b = a.view(np.float64), b.view(np.float64)
        differs = a != b if precision is None else ~np.isclose(a, b, precision, 8 * precision)
        if differs.any():
            wrong[text] = a[differs][0], b[differs][0]
    assert not wrong
    assert len(np.unique(theirs)) > 2


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("flags", [(), ("-Os",)], ids=["plain", "optimised"])
def test_statements(flags, seed):
    rng = random.Random(f"{flags} {seed}")
    texts = [shader(body, head, 16) for head, body in (statements.program(rng) for _ in range(5))]
    contents = [[rng.randbytes(4 * 16), bytes(4 * 16 * statements.RESULTS)] for _ in texts]
    for text, (ours, theirs) in zip(texts, both(texts, contents, flags=flags), strict=True):
        assert ours == theirs, text
        assert any(theirs)


def agree(parts, head="", threads=16):
    """Each part is an expression of a word, after any statements."""
    lines = (
        f"{{ {before}; dst[{at * threads} + i] = uint({last}); }}"
        for at, (before, _, last) in enumerate(each.rpartition(";") for each in parts)
    )
    contents = [random.Random(0).randbytes(4096), bytes(4 * threads * len(parts))]
    (outputs,) = both([shader("uint v = src[i];\n" + "\n".join(lines), head, threads)], [contents])
    ours, theirs = (
        dict(zip(parts, np.frombuffer(each, np.uint32).reshape(len(parts), -1).tolist(), strict=True))
        for each in outputs
    )
    assert ours == theirs


def test_subgroups():
    on_words = [f"subgroup{form}{name}({value})" for form in ("", "Inclusive", "Exclusive") for name, value in [
        ("Add", "v"), ("Mul", "v | 1"), ("Min", "v"), ("Min", "int(v)"), ("Max", "v"), ("Max", "int(v)"), ("And", "v | v >> 1"),
        ("Or", "v & v >> 1"), ("Xor", "v"), ("Add", "float(v % 99)"), ("Add", "uint8_t(v)"), ("Max", "int16_t(v)"), ("Or", "v % 5 == 0"),
    ]]  # fmt: skip
    votes = [
        "subgroupElect()",
        "subgroupAll(v % 9 > 0)",
        "subgroupAny(v % 9 == 0)",
        "subgroupAllEqual(i / 12)",
        "subgroupBroadcastFirst(v)",
    ]
    ballot = "subgroupBallot(v % 3 > 0)"
    ballots = [
        f"{ballot}.x",
        *(
            f"subgroupBallot{name}({ballot})"
            for name in ("BitCount", "InclusiveBitCount", "ExclusiveBitCount", "FindLSB", "FindMSB")
        ),
    ]
    ballots += [f"subgroupBallotBitExtract({ballot}, 2)", "subgroupInverseBallot(uvec4(0xA6))"]
    built_ins = ["gl_SubgroupSize", "gl_NumSubgroups", "gl_SubgroupID", "gl_SubgroupInvocationID"]
    built_ins += [f"gl_Subgroup{name}Mask.x & 255" for name in ("Eq", "Ge", "Gt", "Le", "Lt")]
    divergent = [
        f"uint r = 7; if (v % 4 > 0) r = uint({each}); r" for each in (*on_words[:3], on_words[13], *votes, ballots[0])
    ]
    looping = "uint r = 0; for (uint n = 0; n < v % 5; n++) { if ((v >> n & 4) == 0) continue; r += subgroupAdd(v); } r += subgroupXor(r); r"
    agree([*on_words, *votes, *ballots, *built_ins, *divergent, looping, "subgroupBroadcast(v, 3)"])


@pytest.mark.parametrize("layout", ["std430", "std140", "scalar", "std430, row_major"])
def test_layouts(layout):
    head = f"""struct Item {{ uint8_t a; u16vec3 b; uint c[2]; uvec3 d; mat2x3 m; uint64_t e; int8_t f[3]; }};
    layout(binding = 0, {layout}) readonly buffer Items {{ uint before; Item items[]; }};"""
    fields = ["a", "b.z", "b[i % 3]", "c[i % 2]", "d.y", "e >> 24", "f[i % 3]"]
    parts = [f"items[i % 5].{each}" for each in fields] + [
        f"Item item = items[i % 5 + 1]; item.{each}" for each in fields
    ]
    columns = ["items[i % 5].m[1][2]", "items[2].m[i % 2].y", "transpose(items[i % 5].m)[2].x"]
    agree([*parts, *(f"floatBitsToUint({each})" for each in columns), "items.length()", "src.length()"], head)


def test_shared_memory_and_atomics():
    head = "struct Cell { bool flag; uint16_t half_word; uvec2 pair; }; shared Cell cells[16]; shared uint word; shared int number;"
    exchange = "cells[i] = Cell(v % 2 == 0, uint16_t(v), uvec2(v, i)); barrier(); Cell c = cells[15 - i]; c.flag ? c.half_word : c.pair.x + c.pair.y"
    updates = [(f"atomic{name}(word, v)", "word") for name in ("Add", "Min", "Max", "And", "Or", "Xor")]
    updates += [("atomicMin(number, int(v))", "number"), ("atomicMax(number, int(v))", "number")]
    updates += [
        ("atomicCompSwap(word, 0x80000000u + i * 99, i + 7)", "word"),
        ("if (i == 3) number = int(atomicExchange(word, v))", "word + number"),
    ]
    start = "barrier(); if (i == 0) { word = 0x80000000u; number = 5; } barrier()"
    agree([exchange, *(f"{start}; {update}; barrier(); {result}" for update, result in updates)], head)
