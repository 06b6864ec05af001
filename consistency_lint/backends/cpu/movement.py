"""Instructions that move data: between registers, to and from memory, and across a warp."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from consistency_lint.backends.cpu.memory import WINDOWS, Access, address_of
from consistency_lint.backends.cpu.operands import RAW, Action, Operation, Unsupported, dtype_of, elements
from consistency_lint.backends.cpu.threads import WARP, Fault, Group
from consistency_lint.backends.floats import FLOATS, from_bits, to_bits
from consistency_lint.backends.interface import Array
from consistency_lint.kernels.ptx.parser import bits_of

# Caching and ordering hints. Here every access is seen at once by every thread.
_HINT = re.compile(r"nc|c[agsv]|lu|w[bt]|volatile|weak|relaxed|acquire|release|acq_rel|sc|cta|gpu|gl|sys|L[12]::\w+")


def _raw(kind: str) -> str:
    return kind if kind == "pred" else f"b{bits_of(kind)}"


def move(op: Operation) -> Action:
    target, source = op.expect(2)
    targets, sources, bits = elements(target), elements(source), bits_of(op.type)
    piece = bits // max(len(targets), len(sources), 1)
    if piece not in RAW or min(len(targets), len(sources)) != 1:
        raise Unsupported
    readers = [op.raw_reader(each, op.type if len(sources) == 1 else f"b{piece}") for each in sources]
    writers = [op.writer(each, _raw(op.type) if len(targets) == 1 else f"b{piece}") for each in targets]

    def run(group: Group) -> None:
        value = readers[0](group)
        for at, read in enumerate(readers[1:], 1):
            value = value | read(group).astype(RAW[bits]) << piece * at
        for at, write in enumerate(writers):
            write(group, value >> piece * at if at else value)

    return run


def select(op: Operation) -> Action:
    target, a, b, condition = op.expect(4)
    write, test = op.writer(target, _raw(op.type)), op.reader(condition, "pred")
    first, second = op.raw_reader(a, op.type), op.raw_reader(b, op.type)
    return lambda group: write(group, np.where(test(group), first(group), second(group)))


def _space(op: Operation) -> str | None:
    op.modifiers = [word for word in op.modifiers if not _HINT.fullmatch(word)]
    return op.take("global", "shared", "shared::cta", "local", "const", "param").partition(":")[0] or None


def convert_address(op: Operation) -> Action:
    inward, space = op.take("to"), _space(op)
    if op.type != "u64":
        raise Unsupported
    base = np.uint64(address_of(WINDOWS.get(space or "", 0)))
    return op.compute(lambda address: address - base if inward else address + base, "u64", "u64")


def transfer(op: Operation) -> Action:
    """`ld` and `st`."""
    storing, kind = op.name == "st", op.type
    space, count = _space(op), int(op.take("v2", "v4")[1:] or 1)
    place, registers = op.expect(2)[:: 1 if storing else -1]
    address, space = op.address(place, space)
    if len(elements(registers)) != count or kind == "pred":
        raise Unsupported
    access = Access(space, RAW[bits_of(kind)], count, "writes" if storing else "reads")
    if storing:
        readers = [op.raw_reader(each, kind) for each in elements(registers)]
        return lambda group: group.batch.memory.store(group, access, address(group), [read(group) for read in readers])
    writers = [op.writer(each, kind if kind[0] == "s" else _raw(kind)) for each in elements(registers)]

    def load(group: Group) -> None:
        for write, value in zip(writers, group.batch.memory.load(group, access, address(group)), strict=True):
            write(group, value)

    return load


_ATOMICS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "exch": lambda old, b: b,
    "cas": lambda old, b, c: np.where(old == b, c, old),
    "inc": lambda old, b: np.where(old >= b, 0, old + 1),
    "dec": lambda old, b: np.where((old == 0) | (old > b), b, old - 1),
}


def atomic(op: Operation) -> Action:
    """`atom`, and `red`, which returns nothing."""
    kind, space, name = op.type, _space(op), op.take(*_ATOMICS)
    op.take("noftz")
    if not name or kind.endswith("x2") or kind == "pred":
        raise Unsupported
    operands = op.expect(2 + (op.name == "atom") + (name == "cas"))
    target, place, *sources = operands if op.name == "atom" else ("_", *operands)
    write, readers = op.writer(target, _raw(kind)), [op.reader(each, kind) for each in sources]
    address, space = op.address(place, space)
    access = Access(space, RAW[bits_of(kind)], 1, "writes")

    def run(group: Group) -> None:
        values = [group.spread(read(group)) for read in readers]

        def combine(old: Array, threads: Array) -> Array:
            typed = from_bits(old, kind) if kind in FLOATS else old.view(dtype_of(kind))
            new = _ATOMICS[name](typed, *(value[threads] for value in values))
            return to_bits(new, kind) if kind in FLOATS else new.astype(old.dtype)

        write(group, group.batch.memory.update(group, access, address(group), combine))

    return run


def shuffle(op: Operation) -> Action:
    synced, mode = op.take("sync"), op.take("up", "down", "bfly", "idx")
    targets, *sources = op.expect(5 if synced else 4)
    value, which, bounds = (op.reader(each, kind) for each, kind in zip(sources, ("b32", "s32", "s32"), strict=False))
    writers = list(map(op.writer, (each.strip() for each in targets.split("|")), ("b32", "pred")))
    if not mode:
        raise Unsupported

    def run(group: Group) -> None:
        b, c, lane = which(group) & 31, bounds(group), group.ids & WARP - 1
        if len(b) == len(c) == 1:  # then the source depends on the lane alone
            source, valid = (each[lane] for each in _source_lanes(mode, np.arange(WARP), b, c))
        else:
            source, valid = _source_lanes(mode, lane, b, c)
        everyone = np.zeros(group.batch.size, np.uint32)
        everyone[group.ids] = value(group)
        for write, result in zip(writers, (everyone[group.ids - lane + source], valid), strict=False):
            write(group, result)

    return run


def _source_lanes(mode: str, lane: Array, b: Array, c: Array) -> tuple[Array, Array]:
    segment = c >> 8 & 31
    limit = lane & segment | c & 31 & ~segment
    source = {"up": lane - b, "down": lane + b, "bfly": lane ^ b, "idx": lane & segment | b & ~segment}[mode]
    valid = source >= limit if mode == "up" else source <= limit
    return np.where(valid, source, lane), valid


def lane_bits(group: Group, chosen: Array | None = None) -> Array:
    """For each warp of the batch, a mask of the group's lanes."""
    ids = group.ids if chosen is None else group.ids[group.spread(chosen)]
    return np.bincount(ids // WARP, 1 << ids % WARP, group.batch.size // WARP).astype(np.uint32)


def vote(op: Operation) -> Action:
    if op.name == "activemask":
        write = op.writer(op.expect(1)[0], "b32")
        return lambda group: write(group, lane_bits(group)[group.ids // WARP])
    synced, mode = op.take("sync"), op.take("all", "any", "uni", "ballot")
    target, source, *rest = op.expect(3 if synced else 2)
    write, test, members = (
        op.writer(target, op.type),
        op.reader(source, "pred"),
        op.reader(rest[0] if rest else "-1", "b32"),
    )
    if not mode:
        raise Unsupported

    def run(group: Group) -> None:
        warps, mask = group.ids // WARP, members(group)
        ayes, present = lane_bits(group, test(group))[warps] & mask, lane_bits(group)[warps] & mask
        results = {"ballot": ayes, "any": ayes != 0, "all": ayes == present, "uni": (ayes == 0) | (ayes == present)}
        write(group, results[mode])

    return run


def fence(op: Operation) -> Action:
    _space(op)
    return lambda group: None


def trap(op: Operation) -> Action:
    def run(group: Group) -> None:
        raise Fault("reaches `trap`", int(group.ids.min()))

    return run


INSTRUCTIONS: dict[str, Callable[[Operation], Action]] = {
    **dict.fromkeys(("ld", "ldu", "st"), transfer),
    **dict.fromkeys(("atom", "red"), atomic),
    **dict.fromkeys(("vote", "activemask"), vote),
    **dict.fromkeys(("membar", "fence"), fence),
    "mov": move,
    "selp": select,
    "cvta": convert_address,
    "shfl": shuffle,
    "trap": trap,
}
