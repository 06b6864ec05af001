"""Random structured programs, with their blocks laid out in any order, against a walk of the tree with a set of lanes."""

import itertools
import random
import subprocess

import numpy as np
import pytest
from test_from_clang import CLANGS
from test_subgroups import GLSL, OPENCL, WIDTHS, run

from consistency_lint.backends.cpu.backend import CpuBackend
from consistency_lint.backends.interface import Buffer, Launch
from consistency_lint.kernels.clang.compiler import INCLUDE
from consistency_lint.kernels.model import Kernel
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.syntax.text import File

DEEPEST = 3
MASK = 0xFFFFFFFF


def statements(rng, depth=0, *, is_in_loop=False):
    """A lane leaves only by a statement of its own: a compiler may put what precedes a `break` after the loop."""
    kinds = ["sum", "mix", "return", *["break", "continue"] * is_in_loop, *["if", "loop"] * 2 * (depth < DEEPEST)]
    result = []
    for kind in rng.choices(kinds, k=rng.randint(1, 3)):
        inner = range({"if": 2, "loop": 1}.get(kind, 0))
        bodies = [statements(rng, depth + 1, is_in_loop=is_in_loop or kind == "loop") for _ in inner]
        result.append((kind, rng.randrange(4, 24), *bodies))
    return [*result, (rng.choice(["sum", "mix"]), 1)]


def walk(body, lanes, values):
    """The lanes that reach its end, those that break, and those that continue."""
    broken, continued = set(), set()
    for kind, bit, *bodies in body:
        chosen = {lane for lane in lanes if values[lane] >> bit & (1 if kind == "if" else 7) == 1}
        if kind == "sum":
            total = sum(values[lane] for lane in lanes)
            values.update({lane: values[lane] * 40503 + total & MASK for lane in lanes})
        elif kind == "mix":
            values.update({lane: values[lane] + bit & MASK for lane in lanes})
        elif kind == "if":
            sides = walk(bodies[0], chosen, values), walk(bodies[1], lanes - chosen, values)
            lanes, broke, went_on = (a | b for a, b in zip(*sides, strict=True))
            broken, continued = broken | broke, continued | went_on
        elif kind == "loop":
            rounds, looping, lanes = {lane: values[lane] >> bit & 3 for lane in lanes}, lanes, set()
            for at in range(4):
                lanes |= {lane for lane in looping if rounds[lane] == at}
                ended, broke, went_on = walk(bodies[0], looping - lanes, values)
                lanes, looping = lanes | broke, ended | went_on
        else:
            lanes = lanes - chosen
            {"break": broken, "continue": continued}.get(kind, set()).update(chosen)
    return lanes, broken, continued


def lowered(body, labels, loop=(), depth=0):
    """Lines of PTX. Each label follows a jump, so the blocks may stand anywhere."""
    for kind, bit, *bodies in body:
        first, second, end = next(labels), next(labels), next(labels)
        test = f"bfe.u32 %r1, %r0, {bit}, {1 if kind == 'if' else 3}; setp.eq.u32 %p0, %r1, 1;"
        if kind == "sum":
            yield "subgroup.reduce.add.u32 %r1, %r0; mad.lo.u32 %r0, %r0, 40503, %r1;"
        elif kind == "mix":
            yield f"add.u32 %r0, %r0, {bit};"
        elif kind == "if":
            yield f"{test} @%p0 bra {first}; bra {second};"
            for label, side in zip((first, second), bodies, strict=True):
                yield from (f"|{label}:", *lowered(side, labels, loop, depth), f"bra {end};")
            yield f"|{end}:"
        elif kind == "loop":
            left = f"%r{2 + depth}"
            yield f"bfe.u32 {left}, %r0, {bit}, 2; bra {first};"
            yield f"|{first}: setp.eq.u32 %p0, {left}, 0; @%p0 bra {end}; sub.u32 {left}, {left}, 1;"
            yield from (*lowered(bodies[0], labels, (first, end), depth + 1), f"bra {first};", f"|{end}:")
        else:
            yield f"{test} @%p0 bra {'END' if kind == 'return' else loop[kind == 'break']};"


@pytest.mark.parametrize("seed", range(60))
def test_lanes_meet_again_however_the_blocks_are_laid_out(seed):
    rng, width = random.Random(seed), WIDTHS[seed % len(WIDTHS)]
    program, words = statements(rng), [rng.getrandbits(32) for _ in range(2 * width + 3)]
    lines = lowered(program, (f"L{number}" for number in itertools.count()))
    start, *blocks = " ".join(["ld.global.b32 %r0, [%o];", *lines, "bra END;"]).split("|")
    rng.shuffle(blocks)
    values = dict(enumerate(words))
    for first in range(0, len(words), width):
        walk(program, set(range(len(words))[first : first + width]), values)
    result = run("\n".join([start, *blocks, "END:"]), width, np.array(words, np.uint32), schedule=seed % 3)
    assert result.tolist() == [*values.values()]


def test_in_glsl_what_precedes_a_break_runs_in_its_own_round():
    body = """L: rem.u32 %r1, %i, 3; setp.ne.u32 %p0, %r1, %r0; @%p0 bra C; subgroup.reduce.add.u32 %r0, 1; bra E;
    C: add.u32 %r0, %r0, 1; bra L; E:"""
    assert run(body, 8, 8, GLSL).tolist() == [3, 3, 2, 3, 3, 2, 3, 3]


@pytest.mark.parametrize("seed", range(40))
def test_any_graph_of_jumps_computes_what_it_did(seed):
    """Loops with several ways in, too. Each block mixes its number into a thread's word, until its fuel is spent."""
    rng, count = random.Random(seed), 8
    targets = [(rng.randrange(count), rng.choice([at + 1, rng.randrange(count + 1)])) for at in range(count)]
    body = "mov.b32 %r0, %i; mov.b32 %r2, 12;"
    for at, (taken, other) in enumerate(targets):
        body += f"""B{at}: mad.lo.u32 %r0, %r0, 77, {at}; sub.u32 %r2, %r2, 1; setp.eq.u32 %p0, %r2, 0;
        @%p0 bra B{count}; and.b32 %r1, %r0, 16; setp.ne.u32 %p0, %r1, 0; @%p0 bra B{taken};"""
        body += f"bra B{other};" if other != at + 1 else ""

    def expected(value):
        at = 0
        for _ in range(12):
            if at < count:
                value = value * 77 + at & MASK
                at = targets[at][not value & 16]
        return value

    assert run(f"{body} B{count}:", 16, 40).tolist() == [*map(expected, range(40))]


def in_c(body, depth=0):
    for kind, bit, *bodies in body:
        if kind == "sum":
            yield "v = v * 40503 + __lint_reduce_add_u32(v);"
        elif kind == "mix":
            yield f"v += {bit};"
        elif kind == "if":
            yield from (f"if (v >> {bit} & 1) {{", *in_c(bodies[0], depth), "} else {", *in_c(bodies[1], depth), "}")
        elif kind == "loop":
            left = f"left{depth}"
            yield from (
                f"for (unsigned {left} = v >> {bit} & 3; {left}; {left}--) {{",
                *in_c(bodies[0], depth + 1),
                "}",
            )
        else:
            yield f"if ((v >> {bit} & 7) == 1) {'{ *own = v; return; }' if kind == 'return' else f'{kind};'}"


@pytest.mark.parametrize("clang", CLANGS, ids=lambda each: each.name)
def test_lanes_meet_again_in_what_clang_makes(clang):
    rng = random.Random(0)
    programs = [statements(rng) for _ in range(40)]
    text = "#include <machine.h>\n" + "\n".join(
        f"kernel void k{at}(global unsigned *out) {{ global unsigned *own = out + __lint_thread(0); unsigned v = *own;"
        f"{' '.join(in_c(program))} *own = v; }}"
        for at, program in enumerate(programs)
    )
    flags = f"-x cl -cl-std=CL2.0 -cl-no-stdinc -target nvptx64-nvidia-cuda -march=sm_80 -O2 -S -o - -I{INCLUDE} -"
    module = Module(File("k.ptx", subprocess.check_output([*clang.argv, *flags.split()], input=text, text=True)))
    wrong = []
    for at, program in enumerate(programs):
        width = WIDTHS[at % len(WIDTHS)]
        words = np.array([rng.getrandbits(32) for _ in range(width)], np.uint32)
        values = dict(enumerate(words.tolist()))
        walk(program, set(values), values)
        launch = Launch((1, 1, 1), (width, 1, 1), 0, (Buffer("out", words.view(np.uint8)[None], True),), subgroup=width)
        (outputs,) = CpuBackend().run(Kernel(module, f"k{at}", dialect=OPENCL), [launch], 60)
        if outputs["out"].tobytes() != np.array([*values.values()], np.uint32).tobytes():
            wrong.append(" ".join(in_c(program)))
    assert not wrong, f"{len(wrong)}: {min(wrong, key=len)}"
