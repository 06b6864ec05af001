"""Memory, with every access checked. An address is a region's number above bit 32, and an offset below it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from consistency_lint import limits
from consistency_lint.backends.cpu.threads import Fault, Group
from consistency_lint.backends.interface import Array
from consistency_lint.errors import CannotRun

SHARED, LOCAL, PARAMS, FIRST_VARIABLE = 1, 2, 3, 4
WINDOWS = {"shared": SHARED, "local": LOCAL}  # spaces whose own addresses are bare offsets
_OFFSET = 2**32 - 1

Owner = tuple[str | None, int]  # who has a copy each, and how many of them there are
EVERYONE: Owner = None, 1


def address_of(region: int) -> int:
    return region << 32


class Region(NamedTuple):
    name: str
    space: str
    size: int
    data: Array  # bytes, one padded row for each owner
    owner: str | None  # run, block or thread; None if there is one copy
    writable: bool

    @staticmethod
    def of(name: str, space: str, content: Array, owner: Owner, *, writable: bool) -> "Region":
        size, (level, copies) = content.shape[-1], owner
        if size * copies > limits.BUFFER_BYTES:
            raise CannotRun(f"{name} passes the memory limit of {limits.BUFFER_BYTES >> 20} MiB")
        data = np.zeros((copies, size + -size % 16), np.uint8)
        data[:, :size] = content
        return Region(name, space, size, data, level, writable)


class Access(NamedTuple):
    space: str | None  # None: a generic address
    dtype: type[np.unsignedinteger]
    elements: int
    verb: str  # reads or writes


class Memory:
    def __init__(self, regions: dict[int, Region]) -> None:
        self.regions = regions

    def load(self, group: Group, access: Access, address: Array) -> list[Array]:
        results: list[Array] = []
        for mask, cells, index in self._cells(group, access, address):
            values = [cells[at:].take(index) for at in range(access.elements)]
            if mask is None:
                return values
            results = results or [np.zeros(len(group.ids), access.dtype) for _ in values]
            for result, value in zip(results, values, strict=True):
                result[mask] = value
        return results

    def store(self, group: Group, access: Access, address: Array, values: list[Array]) -> None:
        for mask, cells, index in self._cells(group, access, group.spread(address)):
            for at, value in enumerate(values):
                cells[at:][index] = value if mask is None else group.spread(value)[mask]

    def update(self, group: Group, access: Access, address: Array, combine: Callable[[Array, Array], Array]) -> Array:
        """An atomic: `combine(old, threads)`, one thread after another wherever they share an address."""
        result = np.zeros(len(group.ids), access.dtype)
        for mask, cells, index in self._cells(group, access, group.spread(address)):
            threads = np.arange(len(index)) if mask is None else np.flatnonzero(mask)
            order = np.argsort(index, kind="stable")
            turns = np.arange(len(order)) - np.searchsorted(index[order], index[order])
            by_turn = order[np.argsort(turns, kind="stable")]
            for turn in np.split(by_turn, np.cumsum(np.bincount(turns))[:-1]):
                result[threads[turn]] = old = cells[index[turn]]
                cells[index[turn]] = combine(old, threads[turn])
        return result

    def _cells(self, group: Group, access: Access, address: Array) -> Iterator[tuple[Array | None, Array, Array]]:
        """For each region touched: which threads (None for all), its cells, and the index that each touches."""
        address = address.view(np.int64)
        if access.space in WINDOWS:
            address = address & _OFFSET | address_of(WINDOWS[access.space])
        low, high = int(address.min()), int(address.max())
        if low >> 32 == high >> 32:
            yield None, *self._in_region(group, access, address, high)
            return
        for number in np.unique(address >> 32):
            mask = address >> 32 == number
            yield (mask, *self._in_region(group.select(mask, ()), access, address[mask], int(address[mask].max())))

    def _in_region(self, group: Group, access: Access, address: Array, high: int) -> tuple[Array, Array]:
        item = np.dtype(access.dtype).itemsize
        size, region = item * access.elements, self.regions.get(high >> 32)
        if (
            region is None
            or (high & _OFFSET) + size > region.size
            or (size > 1 and np.bitwise_or.reduce(address) & size - 1)
            or access.space not in (None, region.space)
            or (access.verb == "writes" and not region.writable)
        ):
            raise self._fault(group, access, address, size)
        offset = address - (high & ~_OFFSET)
        if region.owner:
            offset = offset + group.owners(region.owner) * region.data.shape[1]
        return region.data.reshape(-1).view(access.dtype), offset >> item.bit_length() - 1 if item > 1 else offset

    def _fault(self, group: Group, access: Access, address: Array, size: int) -> Fault:
        # An offset just below zero borrows from the region's number.
        number = (int(address[0]) + 2**31 * (access.space not in WINDOWS)) >> 32
        region = self.regions.get(number)
        if region is None:
            return Fault(
                f"{access.verb} the address {int(address[0]) % 2**64:#x}, which is in no buffer", int(group.ids[0])
            )
        offset = (address & _OFFSET).astype(np.uint32).view(np.int32).astype(np.int64)
        what = f"{access.verb} {size} byte{'s' * (size > 1)} at offset {{}} of {region.name}"
        denied = "read-only" if access.space in (None, region.space) else f"not in .{access.space}"
        problems = (
            ((offset < 0) | (offset + size > region.size), f"{what}, which has {region.size}: out of bounds"),
            (offset % size != 0, f"{what}: misaligned"),
            (
                offset >= 0,
                f"{what}, which is {denied}",
            ),
        )
        mask, message = next((mask, message) for mask, message in problems if mask.any())
        culprits = np.flatnonzero(group.spread(mask))
        first = culprits[group.ids[culprits].argmin()]
        at = int(group.spread(offset)[first])
        is_overread = access.verb == "reads" and region.space == "global" and at + size > region.size
        overread = region.name.strip("`") if is_overread else None
        return Fault(message.replace("{}", str(at), 1), int(group.ids[first]), overread)
