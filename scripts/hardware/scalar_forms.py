"""Instructions that each thread runs by itself. The lists may be generous: what the driver refuses is left out."""

import itertools
from collections.abc import Iterator

from forms import Form, maybe, opcodes, scalar
from values import bits

INTS = ["s16", "u16", "s32", "u32", "s64", "u64"]
ROUND = ["rn", "rz", "rm", "rp"]


def integer_forms() -> Iterator[Form]:
    for kind in INTS:
        wide = kind[0] + str(bits(kind) * 2)
        for op in opcodes(["add", "sub", "min", "max", "mul.lo", "mul.hi"], kind) + opcodes(
            ["add.sat", "sub.sat", "min.relu", "max.relu"], kind
        ):
            yield scalar(op, kind, kind, kind)
        for op in opcodes(["div", "rem"], kind):
            yield scalar(op, kind, kind, "nonzero " + kind)
        for op in opcodes(["mad.lo", "mad.hi", "mad.hi.sat", "sad", "mad24.lo", "mad24.hi", "mad24.hi.sat"], kind):
            yield scalar(op, kind, kind, kind, kind)
        for op in opcodes(["mul24.lo", "mul24.hi"], kind):
            yield scalar(op, kind, kind, kind)
        if bits(kind) < 64:
            yield scalar(f"mul.wide.{kind}", wide, kind, kind)
            yield scalar(f"mad.wide.{kind}", wide, kind, kind, wide)
        for op in opcodes(["abs", "neg"], kind):
            yield scalar(op, kind, kind)
        for op in opcodes("bfind", maybe("shiftamt"), kind):
            yield scalar(op, "u32", kind)
        yield scalar(f"shr.{kind}", kind, kind, "shift")
        yield scalar(f"bfe.{kind}", kind, kind, "field", "field")
        for op in opcodes("szext", ["clamp", "wrap"], kind):
            yield scalar(op, kind, kind, "shift")
        for op in opcodes("setp", ["eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"], kind):
            yield scalar(op, "pred", kind, kind)
    for kind in ("s16x2", "u16x2"):
        for op in opcodes(["add", "min", "max", "min.relu", "max.relu"], kind):
            yield scalar(op, kind, kind, kind)
    for kind in ("b16", "b32", "b64"):
        for op in opcodes(["and", "or", "xor"], kind):
            yield scalar(op, kind, kind, kind)
        for op in opcodes(["not", "cnot", "brev"], kind):
            yield scalar(op, kind, kind)
        for op in opcodes(["popc", "clz"], kind):
            yield scalar(op, "u32", kind)
        for op in opcodes(["shl", "shr"], kind):
            yield scalar(op, kind, kind, "shift")
        yield scalar(f"bfi.{kind}", kind, kind, kind, "field", "field")
        for c in ("s32", "f32"):
            yield scalar(f"slct.{kind}.{c}", kind, kind, kind, c)


def bit_forms() -> Iterator[Form]:
    for op in opcodes("shf", ["l", "r"], ["clamp", "wrap"], "b32"):
        yield scalar(op, "b32", "b32", "b32", "shift")
    for op in opcodes("bmsk", ["clamp", "wrap"], "b32"):
        yield scalar(op, "b32", "shift", "shift")
    for table in (0x6A, 0xEA, 0x96, 0xE8, 0x01):
        yield scalar("lop3.b32", "b32", "b32", "b32", "b32", tail=f", {table:#x}")
    sign = ["s32", "u32"]
    for op in opcodes("prmt.b32", ["", "f4e", "b4e", "rc8", "ecl", "ecr", "rc16"]) + opcodes(
        ["dp4a", "dp2a.lo", "dp2a.hi"], sign, sign
    ):
        yield scalar(op, "b32", "b32", "b32", "b32")
    split = "mov.b64 {%t0, %t1}, %a; mov.b64 {%t2, %t3}, %b;\n"
    for first, second in [("add.cc", "addc"), ("add.cc", "addc.cc"), ("sub.cc", "subc"), ("sub.cc", "subc.cc")]:
        body = f"{split}{first}.u32 %t0, %t0, %t2; {second}.u32 %t1, %t1, %t3; mov.b64 %d, {{%t0, %t1}};"
        yield scalar(f"{first}.u32 then {second}.u32", "u64", "u64", "u64", body=body)
    yield scalar(
        "mad.lo.cc.u32 then madc.hi.u32",
        "u64",
        "u64",
        "u64",
        body=split + "mad.lo.cc.u32 %t2, %t0, %t1, %t2; madc.hi.u32 %t3, %t0, %t1, %t3; mov.b64 %d, {%t2, %t3};",
    )


def video_forms() -> Iterator[Form]:
    types = ["s32.s32.s32", "u32.u32.u32", "s32.u32.s32", "u32.s32.u32"]
    for lanes in "24":
        for op in opcodes(
            [v + lanes for v in ["vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax"]], types, ["", "sat", "add"]
        ):
            yield scalar(op, "b32", "b32", "b32", "b32")
        for op in opcodes("vset" + lanes, ["s32.s32", "u32.u32"], ["eq", "ne", "lt", "le", "gt", "ge"], maybe("add")):
            yield scalar(op, "b32", "b32", "b32", "b32")
    for op in opcodes(["vadd", "vsub", "vabsdiff", "vmin", "vmax"], types[:2], maybe("sat")):
        yield scalar(op, "b32", "b32", "b32")
    for op in opcodes("cvt.pack.sat", ["u16", "s16"], "s32"):
        yield scalar(op, "b32", "s32", "s32")
    for op in opcodes("cvt.pack.sat", ["u8", "s8", "u4", "s4", "u2", "s2"], "s32.b32"):
        yield scalar(op, "b32", "s32", "s32", "b32")


def float_forms() -> Iterator[Form]:
    for kind in ["f32", "f64", "f16", "f16x2", "bf16", "bf16x2"]:
        ftz, sat = maybe("ftz"), maybe("sat")
        for op in (
            opcodes(["add", "sub", "mul"], ["", *ROUND], ftz, sat, kind)
            + opcodes("div", ["approx", "full", *ROUND], ftz, kind)
            + opcodes("copysign", kind)
        ):
            yield scalar(op, kind, kind, kind)
        for op in opcodes("fma", ROUND, ftz, ["", "sat", "relu"], kind) + opcodes("mad.rn", kind):
            yield scalar(op, kind, kind, kind, kind)
        for op in opcodes(["min", "max"], ftz, maybe("NaN"), maybe("xorsign.abs"), kind):
            yield scalar(op, kind, kind, kind)
        for op in (
            opcodes(["abs", "neg"], ftz, kind)
            + opcodes(["rcp", "sqrt"], ["approx", *ROUND], ftz, kind)
            + opcodes(["rsqrt", "sin", "cos", "lg2", "ex2", "tanh"], "approx", ftz, kind)
        ):
            yield scalar(op, kind, kind)
        for op in opcodes("testp", ["finite", "infinite", "number", "notanumber", "normal", "subnormal"], kind):
            yield scalar(op, "pred", kind)
        for compare in ["eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"]:
            if "x2" not in kind:
                for op in opcodes("setp", compare, ftz if compare in ("eq", "lt") else "", kind):
                    yield scalar(op, "pred", kind, kind)
        for d in dict.fromkeys(["u32", "f32", kind]):
            for op in opcodes("set", ["eq", "ltu", "ge"], d, kind):
                yield scalar(op, d, kind, kind)


def conversion_forms() -> Iterator[Form]:
    ints, floats = ["s8", "u8", *INTS], ["f16", "bf16", "f32", "f64"]
    for d, a in itertools.product(ints + floats, repeat=2):
        if d in ints and a in ints:
            modes = maybe("sat")
        elif d in ints:
            modes = opcodes([r + "i" for r in ROUND], maybe("ftz") if a == "f32" and d == "s32" else "")
        elif a in ints:
            modes = ROUND
        else:
            modes = opcodes(["", *ROUND, *(r + "i" for r in ROUND if d == a)], maybe("ftz"), maybe("sat"))
        for op in opcodes("cvt", modes, d, a):
            yield scalar(op, d, a)
    for d in ("f16", "bf16", "f16x2", "bf16x2", "e4m3x2", "e5m2x2", "tf32"):
        for op in opcodes("cvt", ["rn", "rz", "rna"], maybe("relu"), maybe("satfinite"), d, "f32"):
            if "x2" in d or d == "tf32" or "relu" in op or "satfinite" in op:
                yield scalar(op, d, *["f32"] * (1 + ("x2" in d)))
    for small in ("e4m3x2", "e5m2x2"):
        for relu in maybe("relu"):
            yield scalar(*opcodes("cvt.rn.satfinite", relu, small, "f16x2"), small, "f16x2")
            yield scalar(*opcodes("cvt.rn", relu, "f16x2", small), "f16x2", "b16")
