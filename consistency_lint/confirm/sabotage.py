"""Plants a fault in a kernel that `confirm` passes, for `self-test`."""

import re

from consistency_lint.kernels.model import Kernel
from consistency_lint.kernels.ptx.module import Module
from consistency_lint.kernels.ptx.parser import Program, bits_of
from consistency_lint.syntax.text import Text

_STORE = re.compile(r"(?:st|atom|red)\.(?!shared|local|param)[\w.:]*?\b(?P<type>[usbf]\d\d?|bf16)")


def with_wrong_stores(kernel: Kernel) -> Kernel | None:
    """The kernel with one bit flipped in each value that it stores: 1 in an integer, a few percent in a float."""
    text = kernel.module.text
    pieces, at = [], 0
    for function in Program(kernel.module).functions.values():
        for instruction in function.body:
            if not (store := _STORE.fullmatch(instruction.opcode)):
                continue
            value = re.findall(r"[^\s,{}]+", instruction.operands[-1])[0]
            declared = instruction.scope.find(value)
            if not declared or declared[1].space != "reg":
                continue
            bits = bits_of(declared[1].type)
            flip = {16: 1 << 6, 32: 1 << 19, 64: 1 << 48}.get(min(bits, bits_of(store["type"])), 1)
            start, end = instruction.span[0], instruction.span[1] + 1
            # Flipped before the store and back after it, so that nothing else changes.
            line = f"xor.b{bits} {value}, {value}, {flip};"
            pieces += [(text.value[at:start], at, start), (f"{line} {text.value[start:end]} {line}", start, end)]
            at = end
    if not pieces:
        return None
    edited = Text(text, [*pieces, (text.value[at:], at, len(text.value))])
    return kernel._replace(module=Module(edited, origin=kernel.module.origin))
