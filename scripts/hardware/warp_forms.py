"""Instructions that a warp or a block runs together."""

import itertools
import re
from collections.abc import Iterator

from forms import Form, maybe, opcodes, regs, warp
from values import bits

TILE = ".shared .align 128 .b8 tile[4096]; mov.u32 %s, tile; mad.lo.u32 %own, %i, 32, %s;\n"
FILL = TILE + (
    "st.shared.v4.b32 [%own], {%r0, %r1, %r2, %r3}; st.shared.v4.b32 [%own+16], {%r4, %r5, %r6, %r7}; bar.sync 0;\n"
)
READ = "\nbar.sync 0; ld.shared.v4.b32 {%d0, %d1, %d2, %d3}, [%own]; ld.shared.v4.b32 {%d4, %d5, %d6, %d7}, [%own+16];"
TEST = "setp.lt.s32 %p1, %r0, 0; setp.gt.or.u32 %p1, %i, 31, %p1;\n"  # true for all of the second warp


def warp_forms() -> Iterator[Form]:
    for mode, clamp in itertools.product(["up", "down", "bfly", "idx"], ["31", "0", "0x101f", "0x1800", "0x1807"]):
        yield warp(
            f"shfl.sync.{mode}.b32, c = {clamp}",
            f"shfl.sync.{mode}.b32 %d0|%p0, %r0, %r1, {clamp}, -1; selp.b32 %d1, 1, 0, %p0;",
            2,
        )
    for mode in ("all", "any", "uni"):
        yield warp(f"vote.sync.{mode}.pred", f"{TEST}vote.sync.{mode}.pred %p0, %p1, -1; selp.b32 %d0, 1, 0, %p0;")
    yield warp("vote.sync.ballot.b32", TEST + "vote.sync.ballot.b32 %d0, !%p1, -1;")
    halves = "and.b32 %t0, %i, 16; shl.b32 %t0, 0xffff, %t0;\n"
    for op in opcodes("redux.sync", ["add", "min", "max"], ["s32", "u32"]) + opcodes(
        "redux.sync", ["and", "or", "xor"], "b32"
    ):
        yield warp(op, f"{op} %d0, %r0, -1;\n{halves}{op} %d1, %r1, %t0;", 2)
    yield warp("match.any.sync.b32", "and.b32 %t0, %r0, 7; match.any.sync.b32 %d0, %t0, -1;")
    yield warp(
        "match.all.sync.b32", "max.u32 %t0, %i, 31; match.all.sync.b32 %d0|%p0, %t0, -1; selp.b32 %d1, 1, 0, %p0;", 2
    )
    yield warp("activemask.b32", "activemask.b32 %d0;")
    yield warp("elect.sync", "elect.sync %d0|%p0, -1; selp.b32 %d1, 1, 0, %p0;", 2)
    for special in ["laneid", "lanemask_eq", "lanemask_lt", "lanemask_le", "lanemask_gt", "lanemask_ge"]:
        yield warp(f"mov.u32 %{special}", f"mov.u32 %d0, %{special};")
    yield warp("bar.red.popc.u32", TEST + "bar.red.popc.u32 %d0, 0, %p1;")
    for mode in ("and", "or"):
        yield warp(f"bar.red.{mode}.pred", f"{TEST}bar.red.{mode}.pred %p0, 0, %p1; selp.b32 %d0, 1, 0, %p0;")
    yield warp(
        "bar.arrive",
        TILE
        + (
            "setp.lt.u32 %p0, %i, 32; @!%p0 bra WAIT; st.shared.b32 [%own+1024], %r0; "
            "bar.arrive 1, 64; bra END;\nWAIT: bar.sync 1, 64; ld.shared.b32 %d0, [%own];\nEND:"
        ),
    )


def memory_forms() -> Iterator[Form]:
    for op in (
        opcodes(["add", "min", "max"], ["s32", "u32"])
        + opcodes(["inc", "dec"], "u32")
        + opcodes(["and", "or", "xor", "exch"], "b32")
    ):
        yield warp(f"atom.shared.{op}", f"{FILL}atom.shared.{op} %d0, [%own], %r8; ld.shared.b32 %d1, [%own];", 2)
    yield warp(
        "atom.shared.cas.b32",
        FILL
        + (
            "atom.shared.cas.b32 %d0, [%own], %r0, %r8; "
            "atom.shared.cas.b32 %d1, [%own], %r1, %r9; ld.shared.b32 %d2, [%own];"
        ),
        3,
    )
    for op, t in [("add.f32", "f32"), ("add.noftz.f16x2", "f16"), ("add.noftz.bf16x2", "bf16")]:
        yield warp(
            f"red.global.{op}",
            f"st.global.b32 [%out], %r0; red.global.{op} [%out], %r8; ld.global.b32 %d0, [%out];",
            1,
            t,
            f"{t} {t} random",
        )
    for cache, size, given in [
        ("ca", 4, ""),
        ("ca", 8, ""),
        ("ca", 16, ""),
        ("cg", 16, ""),
        ("cg.L2::256B", 16, ""),
        ("cg", 16, ", 0"),
        ("ca", 16, ", 8"),
        ("cg", 16, ", %p1"),
    ]:
        level, _, hint = cache.partition(".")
        op = opcodes("cp.async", level, "shared.global", hint)[0]
        for wait in ("cp.async.wait_all;", "cp.async.commit_group; cp.async.wait_group 0;"):
            yield warp(
                f"{op} {size}{given}, then {wait}", f"{FILL}{TEST}{op} [%own], [%in+32], {size}{given}; {wait}{READ}", 8
            )
    for n, trans in itertools.product([1, 2, 4], maybe("trans")):
        shape = opcodes(f"sync.aligned.m8n8.x{n}", trans, "shared.b16")[0]
        yield warp(
            f"ldmatrix.{shape}",
            (f"{FILL}xor.b32 %t0, %i, 5; mad.lo.u32 %t0, %t0, 32, %s; ldmatrix.{shape} {regs('d', n)}, [%t0];"),
            n,
        )
        yield warp(f"stmatrix.{shape}", f"{FILL}stmatrix.{shape} [%own], {regs('r', n, 8)};{READ}", 8)
    yield warp("movmatrix.sync.aligned.m8n8.trans.b16", "movmatrix.sync.aligned.m8n8.trans.b16 %d0, %r0;")


def mma_forms() -> Iterator[Form]:
    products = [
        (s, d, a, a) for s in ("m16n8k8", "m16n8k16") for d, a in [("f32", "f16"), ("f16", "f16"), ("f32", "bf16")]
    ]
    products += [(s, "f32", "tf32", "tf32") for s in ("m16n8k4", "m16n8k8")] + [
        ("m16n8k32", "f32", a, a) for a in ("e4m3", "e5m2")
    ]
    products += [
        (s, "s32", a, b) for s in ("m8n8k16", "m16n8k16", "m16n8k32") for a in ("s8", "u8") for b in ("s8", "u8")
    ]
    products += [(s, "s32", a, a) for s in ("m8n8k32", "m16n8k32", "m16n8k64") for a in ("s4", "u4")]
    for shape, d, a, b in products:
        m, n, k = map(int, re.findall(r"\d+", shape))
        size = 8 if a[0] == "e" else bits(a)
        na, nb, nd = m * k * size // 1024, n * k * size // 1024, m * n * bits(d) // 1024
        op = f"mma.sync.aligned.{shape}.row.col.{d}.{a}.{b}.{d}"
        for style in ["random"] if d == "s32" else ["integers", "random"]:
            body = f"{op} {regs('d', nd)}, {regs('r', na)}, {regs('r', nb, 4)}, {regs('r', nd, 8)};"
            match = "approximate" if d != "s32" and (style == "random" or a[0] == "e") else "exact"
            yield warp(f"{op}, {style}", body, nd, d, f"{'f32' if a == 'tf32' else a} {d} {style}", match)


def wmma_forms() -> Iterator[Form]:
    base = TILE + (
        "shr.u32 %t0, %i, 5; mad.lo.u32 %t0, %t0, 1024, %s; add.u32 %t1, %t0, 512; .reg .b32 %a<8>, %b<8>;\n"
    )
    fill = FILL.replace(TILE, base)
    for (a, d, na), la, lb, ld in itertools.product(
        [("f16", "f32", 8), ("f16", "f16", 8), ("bf16", "f32", 4), ("s8", "s32", 2)],
        ["row", "col"],
        ["row", "col"],
        ["row", "col"],
    ):
        nd, shape = 4 if d == "f16" else 8, "m16n16k16"
        types = f"{d}.{d}" if a == "f16" else f"{d}.{a}.{a}.{d}"
        body = (
            f"{fill}wmma.load.a.sync.aligned.{la}.{shape}.shared.{a} {regs('a', na)}, [%t0], 16;\n"
            f"wmma.load.b.sync.aligned.{lb}.{shape}.shared.{a} {regs('b', na)}, [%t1], 16;\n"
            f"wmma.mma.sync.aligned.{la}.{lb}.{shape}.{types} "
            f"{regs('d', nd)}, {regs('a', na)}, {regs('b', na)}, {regs('d', nd)};\n"
            f"bar.sync 0; wmma.store.d.sync.aligned.{ld}.{shape}.shared.{d} [%t0], {regs('d', nd)}, 16;{READ}"
        )
        yield warp(f"wmma.{shape}.{la}.{lb}.{types}, stored by {ld}", body, 8, d, f"{a} {d} integers")
