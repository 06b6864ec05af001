"""A form is one instruction, with its modifiers and types, in a kernel that stores its result."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from values import THREADS, WARP_THREADS, bits

_HEAD = """.version 8.4
.target sm_90
.address_size 64
.visible .entry k(.param .u64 out_ptr, .param .u64 in_ptr)
{
.reg .b64 %in, %out, %x<4>; .reg .b32 %i, %t<4>; .reg .pred %p<3>;
mov.u32 %i, %tid.x;
ld.param.u64 %in, [in_ptr]; ld.param.u64 %out, [out_ptr];
cvta.to.global.u64 %in, %in; cvta.to.global.u64 %out, %out;
mad.wide.u32 %in, %i, 64, %in; mad.wide.u32 %out, %i, OUT_BYTES, %out;
"""


class Form(NamedTuple):
    name: str
    threads: int
    input: str  # see `values.inputs`
    result: str  # the output's type
    match: str  # exact or approximate
    out_bytes: int  # for each thread
    ptx: str


def opcodes(*parts: str | Sequence[str]) -> list[str]:
    """Every choice of one word from each part."""
    options = [[part] if isinstance(part, str) else part for part in parts]
    return [".".join(filter(None, chosen)) for chosen in itertools.product(*options)]


def maybe(word: str) -> list[str]:
    return ["", word]


def regs(name: str, count: int, first: int = 0) -> str:
    return "{" + ", ".join(f"%{name}{first + i}" for i in range(count)) + "}"


def _kernel(body: str, out_bytes: int) -> str:
    return _HEAD.replace("OUT_BYTES", str(out_bytes)) + body + "\nret;\n}\n"


def _register_bits(kind: str) -> int:
    return max(16, bits(kind.split()[-1]))


def scalar(opcode: str, result: str, *operands: str, tail: str = "", body: str = "") -> Form:
    """Each thread loads its operands into %a, %b, %c and %e, and stores %d."""
    names, loads = ["%a", "%b", "%c", "%e"][: len(operands)], ""
    for at, (name, size) in enumerate(zip(names, map(_register_bits, operands), strict=True)):
        loads += f".reg .b{size} {name}; ld.global.b{size} {name}, [%in+{8 * at}];\n"
    if result == "pred":
        result, body = "b16", f"{opcode} %p0, {', '.join(names)}; selp.b16 %d, 1, 0, %p0;"
    body = body or f"{opcode} %d, {', '.join(names)}{tail};"
    size = _register_bits(result)
    ptx = _kernel(f"{loads}.reg .b{size} %d;\n{body}\nst.global.b{size} [%out], %d;", size // 8)
    match = "approximate" if "approx" in opcode or ".full" in opcode else "exact"
    return Form(opcode + tail, THREADS, ",".join(operands), result, match, size // 8, ptx)


def warp(
    name: str, body: str, count: int = 1, result: str = "b32", data: str = "b32 b32 random", match: str = "exact"
) -> Form:
    """Two warps. Each thread starts with its 16 input words in %r0 to %r15, and stores `count` words from %d0 on."""
    load = "".join(f"ld.global.v4.b32 {regs('r', 4, i)}, [%in+{4 * i}];\n" for i in range(0, 16, 4))
    zero = " ".join(f"mov.b32 %d{i}, 0;" for i in range(count))
    store = " ".join(f"st.global.b32 [%out+{4 * i}], %d{i};" for i in range(count))
    ptx = _kernel(f".reg .b32 %r<16>, %d<8>, %s, %own;\n{load}{zero}\n{body}\n{store}", 4 * count)
    return Form(name, WARP_THREADS, "warp " + data, result, match, 4 * count, ptx)
