"""One suite for both back ends: instruction semantics as the PTX ISA states them, and faults."""

import re

import numpy as np
import pytest
from launching import run_ptx, source
from toolchains import assemble

from consistency_lint.backends.cpu.backend import CpuBackend, new_trace
from consistency_lint.backends.interface import Buffer, KernelFault, Launch
from consistency_lint.errors import CannotRun
from consistency_lint.kernels.model import Kernel
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.syntax.text import File

NAN, ONE, ALL = "0f7FC00000", 0x3F800000, 0xFFFFFFFF
PRED = "selp.b32 %r0, 1, 0, %p0;"

SCALAR = [
    ("shl.b32 %r0, 1, 32;", 0),
    ("shr.u32 %r0, -1, 300;", 0),
    ("shr.s32 %r0, -8, 40;", ALL),
    ("shf.l.clamp.b32 %r0, 1, 2, 40;", 1),
    ("shf.r.wrap.b32 %r0, 0x10, 1, 36;", 0x10000001),
    ("div.s32 %r0, -7, 2;", -3 & ALL),
    ("rem.s32 %r0, -7, 2;", ALL),
    ("add.sat.s32 %r0, 0x7fffffff, 1;", 0x7FFFFFFF),
    ("mul.hi.s32 %r0, -2, 3;", ALL),
    ("mul24.lo.s32 %r0, 0xffffff, 2;", -2 & ALL),
    ("bfe.s32 %r0, 0xf0, 4, 4;", ALL),
    ("bfe.s32 %r0, 0x80000000, 28, 8;", -8 & ALL),
    ("bfe.s32 %r0, -1, 4, 0;", 0),
    ("bfe.u32 %r0, -1, 40, 8;", 0),
    ("bfi.b32 %r0, 0xff, 0, 28, 8;", 0xF0000000),
    ("bfind.s32 %r0, -2;", 0),
    ("bfind.shiftamt.u32 %r0, 0;", ALL),
    ("prmt.b32 %r0, 0x33228011, 0x77665544, 0x7940;", 0x77FF4411),
    ("lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x6a;", 0x6A),
    ("dp4a.u32.s32 %r0, 0xff010203, 0xff010101, 10;", -239 & ALL),
    ("dp2a.hi.s32.s32 %r0, 0xffff0002, 0x03040000, 0;", 5),
    ("cvt.rni.s32.f32 %r0, 2.5;", 2),
    ("cvt.rmi.s32.f32 %r0, -2.5;", -3 & ALL),
    ("cvt.rzi.s32.f32 %r0, 3e10;", 0x7FFFFFFF),
    ("cvt.rzi.u32.f32 %r0, -1.0;", 0),
    (f"cvt.rzi.s32.f32 %r0, {NAN};", 0),
    ("mov.b32 %r1, 300; cvt.sat.u8.s32 %r0, %r1;", 255),
    ("mov.b32 %r1, 0x180; cvt.s32.s8 %r0, %r1;", -128 & ALL),
    ("cvt.rn.f32.u32 %r0, 16777219;", 0x4B800002),
    ("cvt.rz.f32.u32 %r0, 16777219;", 0x4B800001),
    ("cvt.rp.f32.u64 %r0, 0x8000000000000001;", 0x5F000001),
    ("cvt.rn.f16.f32 %h0, 65520.0; cvt.u32.u16 %r0, %h0;", 0x7C00),
    ("cvt.rz.f16.f32 %h0, 1e9; cvt.u32.u16 %r0, %h0;", 0x7BFF),
    (f"cvt.sat.f32.f32 %r0, {NAN};", 0),
    ("add.sat.f32 %r0, 0.75, 0.75;", ONE),
    ("add.rp.f32 %r0, 1.0, 1e-30;", ONE + 1),
    ("add.rz.f32 %r0, 1.0, -1e-30;", ONE - 1),
    ("sub.rm.f32 %r0, 1.0, 1.0;", 0x80000000),
    ("fma.rn.f32 %r0, 0f33800001, 0f3F7FFFFE, 0f3F800001;", ONE + 1),  # just short of a tie, which a double would make
    ("fma.rn.f32 %r0, 0f1A000001, 0f19FFFFFE, 0f00400001;", 0x00400001),
    ("mul.ftz.f32 %r0, 0f80000001, 1.0;", 0x80000000),
    ("mul.f32 %r0, 0f00000001, 2.0;", 2),
    ("fma.rn.f32 %r0, 0f3F800800, 0f3F800800, 0fBF801000;", 0x33800000),  # only a fused one keeps 2^-24
    ("fma.rn.f32 %r0, 0f3F800800, 0f3F800800, 0f1E000000;", 0x3F801001),  # rounding twice would give ..1000
    (f"min.f32 %r0, {NAN}, 1.0;", ONE),
    ("min.f32 %r0, 0f00000000, 0f80000000;", 0x80000000),
    (f"setp.ne.f32 %p0, {NAN}, 1.0; {PRED}", 0),
    (f"setp.neu.f32 %p0, {NAN}, 1.0; {PRED}", 1),
    (f"setp.ltu.f32 %p0, 2.0, 1.0; {PRED}", 0),
    (f"setp.lo.u32 %p1|%p0, -1, 1; {PRED}", 1),
    (f"setp.eq.s32 %p1, 1, 2; setp.lt.and.s32 %p0, -1, 1, !%p1; {PRED}", 1),
    ("set.gt.f32.s32 %r0, 2, 1;", ONE),
    ("mov.b32 %r1, 0x40003c00; add.f16x2 %r0, %r1, %r1;", 0x44004000),
    ("mov.b16 %h0, 1; mov.b16 %h1, 2; mov.b32 %r0, {%h0, %h1};", 0x20001),
    ("mov.b64 %d0, 0x500000006; mov.b64 {_, %r0}, %d0;", 5),
    ("{ .reg .b32 t; mov.b32 t, 4; { .reg .b32 t; mov.b32 t, 5; } mov.b32 %r0, t; }", 4),
    (".local .align 4 .b8 a[8]; st.local.v2.b16 [a+4], {0x80, 7}; ld.local.s8 %r0, [a+4];", -128 & ALL),
    ("st.global.b32 [%o], 9; add.u64 %d0, %o, 4; ld.b32 %r0, [%d0+-4];", 9),
]

SHARED = ".shared .align 4 .b32 s[64];"
OWN_SLOT = "mov.u32 %r1, s; mad.lo.u32 %r2, %i, 4, %r1;"
PARALLEL = [
    ("shfl.sync.down.b32 %r0, %i, 4, 31, -1;", lambda i: i + 4 if i % 32 < 28 else i),
    ("shfl.sync.up.b32 %r0, %i, 1, 0x1800, -1;", lambda i: i - 1 if i % 8 else i),
    ("shfl.sync.bfly.b32 %r0, %i, 5, 31, -1;", lambda i: i ^ 5),
    ("shfl.sync.idx.b32 %r0, %i, 19, 0x101f, -1;", lambda i: i // 16 * 16 + 3),
    (f"shfl.sync.down.b32 %r1|%p0, %i, 30, 31, -1; {PRED}", lambda i: i % 32 < 2),
    ("setp.lt.u32 %p0, %i, 35; vote.sync.ballot.b32 %r0, %p0, -1;", lambda i: ALL if i < 32 else 7),
    (f"setp.lt.u32 %p1, %i, 35; vote.sync.all.pred %p0, %p1, -1; {PRED}", lambda i: i < 32),
    ("mov.u32 %r1, %i; L: setp.eq.u32 %p0, %r1, 0; @%p0 bra E; add.u32 %r0, %r0, %r1; sub.u32 %r1, %r1, 1; bra L; E:", lambda i: i * (i + 1) // 2),
    # The odd lanes take a detour that is laid out after the shuffle.
    ("and.b32 %r1, %i, 1; setp.eq.u32 %p0, %r1, 1; @%p0 bra FAR; BACK: shfl.sync.bfly.b32 %r0, %r1, 1, 31, -1; bra E; FAR: mov.b32 %r1, 9; bra BACK; E:", lambda i: 0 if i % 2 else 9),
    (f"{SHARED} {OWN_SLOT} st.shared.b32 [%r2], %i; bar.sync 0; xor.b32 %r2, %i, 63; mad.lo.u32 %r2, %r2, 4, %r1; ld.shared.b32 %r0, [%r2];", lambda i: 63 - i),
    (f"{SHARED} st.shared.b32 [s], 0; bar.sync 0; cvta.shared.u64 %d0, s; atom.add.u32 %r1, [%d0], %i; bar.sync 0; ld.shared.b32 %r0, [s];", lambda i: 2016),
    ("rem.u32 %r1, %i, 2; T: .branchtargets A, B; brx.idx %r1, T; A: mov.b32 %r0, 5; bra E; B: mov.b32 %r0, 6; E:", lambda i: 5 + i % 2),
    (f"{SHARED} {OWN_SLOT} st.shared.b32 [%r2], %i; shr.u32 %r0, %i, 5; bar.sync %r0, 32; xor.b32 %r2, %i, 31; mad.lo.u32 %r2, %r2, 4, %r1; ld.shared.b32 %r0, [%r2];", lambda i: i ^ 31),
    ("setp.gt.u32 %p0, %i, 39; @%p0 ret; bar.sync 0; mov.b32 %r0, 1;", lambda i: i < 40),
]  # fmt: skip


@pytest.mark.parametrize(("body", "expected"), SCALAR)
def test_scalar_semantics(backend, body, expected):
    assert hex(run_ptx(backend, source(body))[0]) == hex(expected)


@pytest.mark.parametrize(("body", "expected"), PARALLEL)
def test_parallel_semantics(backend, body, expected):
    for schedule in (0, 1):
        assert run_ptx(backend, source(body), 64, schedule=schedule) == [expected(i) for i in range(64)]


def test_the_cases_above_are_valid_ptx(ptxas):
    errors = {body: assemble(ptxas, Module(File("", source(body)))).errors for body, _ in SCALAR + PARALLEL}
    assert {body: found for body, found in errors.items() if found} == {}


def test_dynamic_shared_memory_follows_the_static(backend):
    head = ".extern .shared .align 4 .b32 rest[];\n.shared .b32 first;"
    body = "st.shared.b32 [rest+4], 5; st.shared.b32 [rest], 6; st.shared.b32 [first], 7; ld.shared.b32 %r0, [rest];"
    assert run_ptx(backend, source(body, head), shared=8) == [6]


@pytest.mark.parametrize("body", ["st.global.b32 [%o+4], 1;", "add.u64 %d0, %o, 1; ld.global.b32 %r0, [%d0];", "trap;"])
def test_a_fault_does_not_take_the_next_kernel_down(backend, body):
    with pytest.raises(KernelFault):
        run_ptx(backend, source(body))
    assert run_ptx(backend, source("mov.b32 %r0, 3;")) == [3]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "\nld.global.b32 %r0, [%o+8];",
            "thread (62,0,0) of block (0,0,0) reads 4 bytes at offset 256 of `out`, which has 256",
        ),
        (
            "\nst.global.b8 [%o+-1], %r0;",
            "thread (0,0,0) of block (0,0,0) writes 1 byte at offset -1 of `out`",
        ),
        ("\nld.global.v2.b32 {%r0, %r1}, [%o];", "out of bounds"),
        ("\nld.global.b16 %h0, [%o+1];", "misaligned"),
        (
            f"{SHARED} {OWN_SLOT}\nst.shared.b32 [%r2+4], 1;",
            "thread (63,0,0) of block (0,0,0) writes 4 bytes at offset 256 of shared",
        ),
        ("mov.b64 %d0, 0;\nld.global.b32 %r0, [%d0];", "in no buffer"),
        ("setp.lt.u32 %p0, %i, 32;\n@%p0 bar.sync 0; @!%p0 bar.sync 1;", "never arrive"),
        ("\nbar.sync 0, 128;", "never arrive"),
        ("shr.u32 %r1, %i, 5;\nbar.sync %r1, 64;", "never arrive"),
        ("setp.gt.u32 %p0, %i, 31; @%p0 ret;\nbar.sync 0, 64;", "never arrive"),
        ("setp.eq.u32 %p0, %i, 5;\nL: @%p0 bra L;", "thread (5,0,0) of block (0,0,0) is still in this loop"),
    ],
)
def test_the_cpu_names_the_line_and_the_thread(body, message):
    with pytest.raises(KernelFault, match=re.escape(message)) as fault:
        run_ptx(CpuBackend(), source(body), 64)
    assert fault.value.location.line == 10


@pytest.mark.parametrize(
    "body", ["pmevent 1;", "add.unheard_of.u32 %r0, 1, 2;", "mov.u32 %r0, %pm7;", "mov.u32 %r9, 1;"]
)
def test_an_unknown_instruction_is_never_skipped_even_if_unreached(body):
    with pytest.raises(CannotRun, match=r"k\.ptx:10:1: the CPU back end cannot run"):
        run_ptx(CpuBackend(), source(f"ret;\n{body}"))


def test_all_that_is_lacking_is_named_at_once():
    with pytest.raises(CannotRun, match=r"(?s)pmevent.*vmad"):
        run_ptx(CpuBackend(), source("pmevent 1;\nvmad.u32.u32.u32 %r0, %r0, %r0, %r0;"))


def test_another_schedule_runs_the_warps_in_another_order():
    body = "ld.param.u64 %d0, [out]; st.volatile.global.b32 [%o], %i; ld.volatile.global.b32 %r0, [%d0+252];"
    assert run_ptx(CpuBackend(), source(body), 64, schedule=2) != run_ptx(CpuBackend(), source(body), 64)


@pytest.mark.parametrize(("rounds", "is_short"), [(1, True), (2, False)])
@pytest.mark.parametrize(
    "loop",
    [
        "L: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, {}; @%p0 bra L;",
        "L: setp.ge.u32 %p0, %r0, {}; @%p0 bra E; add.u32 %r0, %r0, 1; bra L; E:",
    ],
)
def test_the_trace_knows_whether_a_loop_went_round_twice(loop, rounds, is_short):
    kernel = Kernel(Module(File("k.ptx", source(loop.format(rounds) + "bra S;\ntrap;\nS:"))), "k")
    out, trace = Buffer("out", np.zeros((1, 4), np.uint8), True), new_trace(kernel)
    list(CpuBackend().run(kernel, [Launch((1, 1, 1), (1, 1, 1), 0, (out,))], 30, trace))
    assert bool(trace.short_loops()) == is_short
    assert [each.snippet for each in trace.unreached()] == ["trap;"]
