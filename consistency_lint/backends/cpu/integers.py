"""Integer and bit instructions."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from consistency_lint.backends.cpu.operands import RAW, Action, Operation, Unsupported, constant, dtype_of
from consistency_lint.backends.interface import Array
from consistency_lint.kernels.ptx.parser import bits_of

_PLAIN: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "min": np.minimum,
    "max": np.maximum,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "neg": operator.neg,
    "abs": np.abs,
    "not": operator.invert,
    "cnot": lambda a: a == 0,
}


def plain(op: Operation) -> Action:
    kind, function = op.type, _PLAIN[op.name]
    if op.name in ("add", "sub") and kind == "s32" and op.take("sat"):
        return op.compute(lambda a, b: function(a.astype(np.int64), b).clip(-(2**31), 2**31 - 1), kind, kind, kind)
    return op.compute(function, kind, *[kind] * (1 if op.name in ("neg", "abs", "not", "cnot") else 2))


def _high_64(a: Array, b: Array) -> Array:
    x, y, low = a.view(np.uint64), b.view(np.uint64), 2**32 - 1
    middle = (x >> 32) * (y & low) + ((x & low) * (y & low) >> 32)
    high = (x >> 32) * (y >> 32) + (middle >> 32) + ((x & low) * (y >> 32) + (middle & low) >> 32)
    return np.asarray((high - (a < 0) * y - (b < 0) * x).view(a.dtype))


def multiply(op: Operation) -> Action:
    kind, bits, part = op.type, bits_of(op.type), op.take("lo", "hi", "wide")
    if not part or (part == "wide" and bits == 64) or (op.name.endswith("24") and part != "lo"):
        raise Unsupported
    doubled = f"{kind[0]}{min(64, 2 * bits)}"
    result, wide = doubled if part == "wide" else kind, dtype_of(doubled)

    def product(a: Array, b: Array) -> Array:
        if part == "lo":
            return np.asarray((a << 8 >> 8) * (b << 8 >> 8) if op.name.endswith("24") else a * b)
        if bits == 64:
            return _high_64(a, b)
        full: Array = a.astype(wide) * b.astype(wide)
        return full if part == "wide" else (full >> bits).astype(a.dtype)

    if op.name.startswith("mad"):
        return op.compute(lambda a, b, c: product(a, b) + c, result, kind, kind, result)
    return op.compute(product, result, kind, kind)


def divide(op: Operation) -> Action:
    def quotient(a: Array, b: Array) -> Array:
        # Division by zero is left to the machine; NVIDIA's give all ones.
        remainder = np.fmod(a, b)
        return np.where(b == 0, ~np.zeros(1, a.dtype), remainder if op.name == "rem" else (a - remainder) // b)

    return op.compute(quotient, op.type, op.type, op.type)


def shift(op: Operation) -> Action:
    kind, bits = op.type, bits_of(op.type)
    function = np.left_shift if op.name == "shl" else np.right_shift
    # PTX clamps the amount to the width, and numpy shifts everything out at the width.
    return op.compute(lambda a, by: function(a, np.minimum(by, bits).astype(a.dtype)), kind, kind, "u32")


def funnel_shift(op: Operation) -> Action:
    direction, mode = op.take("l", "r"), op.take("clamp", "wrap")

    def funnel(low: Array, high: Array, by: Array) -> Array:
        both, amount = high.astype(np.uint64) << 32 | low, np.minimum(by, 32) if mode == "clamp" else by & 31
        return np.asarray(both << amount >> 32 if direction == "l" else both >> amount)

    return op.compute(funnel, "b32", "b32", "b32", "u32")


def _ones(length: Array, like: Array) -> Array:
    return np.asarray(~(~np.zeros(1, like.dtype) << length.astype(like.dtype)))


def extract_bits(op: Operation) -> Action:
    kind, bits = op.type, bits_of(op.type)

    def extract(a: Array, position: Array, length: Array) -> Array:
        position, length = np.minimum(position & 255, bits), length & 255
        mask = _ones(np.minimum(length, bits), a)
        field = a >> position.astype(a.dtype) & mask
        if kind[0] == "u":
            return np.asarray(field)
        negative = (length > 0) & (a >> np.minimum(position + length - 1, bits - 1).astype(a.dtype) & 1 == 1)
        return np.asarray(np.where(negative, field | ~mask, field))

    return op.compute(extract, kind, kind, "u32", "u32")


def insert_bits(op: Operation) -> Action:
    kind, bits = op.type, bits_of(op.type)

    def insert(a: Array, b: Array, position: Array, length: Array) -> Array:
        position = np.minimum(position & 255, bits).astype(a.dtype)
        mask = _ones(np.minimum(length & 255, bits), a) << position
        return np.asarray(b & ~mask | a << position & mask)

    return op.compute(insert, kind, kind, kind, "u32", "u32")


def permute(op: Operation) -> Action:
    def pick(a: Array, b: Array, selectors: Array) -> Array:
        both, result = b.astype(np.uint64) << 32 | a, np.zeros(1, np.uint64)
        for at in range(4):
            selector = selectors >> 4 * at
            byte = both >> (selector & 7) * 8 & 255
            result = result | np.where(selector & 8, (byte >> 7) * 255, byte) << 8 * at
        return result

    return op.compute(pick, "b32", "b32", "b32", "b32")


def truth_table(op: Operation) -> Action:
    table, op.operands = op.expect(5)[4], op.operands[:4]
    rows = [row for row in range(8) if int(constant(table)) >> row & 1]

    def look_up(a: Array, b: Array, c: Array) -> Array:
        terms = ((a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c) for row in rows)
        return np.asarray(reduce(operator.or_, terms, np.zeros(1, np.uint32)))

    return op.compute(look_up, "b32", "b32", "b32", "b32")


def _length(a: Array) -> Array:
    for by in (1, 2, 4, 8, 16, 32):
        a = a | a >> by
    return np.asarray(np.bitwise_count(a).astype(np.int32))


def count_bits(op: Operation) -> Action:
    kind, bits = op.type, bits_of(op.type)
    if op.name == "brev":
        mirrored = np.array([int(f"{byte:08b}"[::-1], 2) for byte in range(256)], np.uint8)
        return op.compute(lambda a: mirrored[a.byteswap().view(np.uint8)].view(a.dtype), kind, kind)
    if op.name != "bfind":
        return op.compute(np.bitwise_count if op.name == "popc" else lambda a: bits - _length(a), "u32", kind)
    as_shift = op.take("shiftamt")

    def find(a: Array) -> Array:
        length = _length(np.where(a < 0, ~a, a).view(RAW[bits]))
        return np.where(length > 0, bits - length, -1) if as_shift else length - 1

    return op.compute(find, "u32", kind)


def dot_product(op: Operation) -> Action:
    if len(op.types) != 2:
        raise Unsupported
    first = 2 * (op.take("lo", "hi") == "hi") if op.name == "dp2a" else 0
    width = 16 if op.name == "dp2a" else 8

    def lane(word: Array, at: int, bits: int) -> Array:
        return np.asarray((word << 32 - bits * (at + 1) >> 32 - bits).view(np.uint32))

    def dot(a: Array, b: Array, total: Array) -> Array:
        for at in range(32 // width):
            total = total + lane(a, at, width) * lane(b, first + at, 8)
        return total

    return op.compute(dot, "u32", *op.types, "u32")


INSTRUCTIONS: dict[str, Callable[[Operation], Action]] = {
    **dict.fromkeys(_PLAIN, plain),
    **dict.fromkeys(("mul", "mad", "mul24", "mad24"), multiply),
    **dict.fromkeys(("div", "rem"), divide),
    **dict.fromkeys(("shl", "shr"), shift),
    **dict.fromkeys(("popc", "clz", "brev", "bfind"), count_bits),
    **dict.fromkeys(("dp4a", "dp2a"), dot_product),
    "shf": funnel_shift,
    "bfe": extract_bits,
    "bfi": insert_bits,
    "prmt": permute,
    "lop3": truth_table,
}
