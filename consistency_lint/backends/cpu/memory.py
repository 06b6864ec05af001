"""Memory, with every access checked. An address is a region's number above bit 32, and an offset below it."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from consistency_lint import limits
from consistency_lint.backends.cpu.ordering import Ordering
from consistency_lint.backends.cpu.races import Races, Touch
from consistency_lint.backends.cpu.threads import Fault, Threads, UndefinedWrite
from consistency_lint.backends.interface import Array
from consistency_lint.errors import CannotRun
from consistency_lint.wording import count

SHARED, LOCAL, PARAMS, FIRST_VARIABLE = 1, 2, 3, 4
WINDOWS = {"shared": SHARED, "local": LOCAL}  # spaces whose own addresses are bare offsets
_OFFSET = 2**32 - 1
_ITEM_BYTES: dict[type, int] = {np.uint8: 1, np.uint16: 2, np.uint32: 4, np.uint64: 8}
_OF_BYTES: dict[int, Any] = {size: dtype for dtype, size in _ITEM_BYTES.items()}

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
        return Region(name, space, size, data, level if copies > 1 else None, writable)


class Access(NamedTuple):
    space: str | None  # None: a generic address
    dtype: type[np.unsignedinteger]
    elements: int
    verb: str  # reads or writes
    is_volatile: bool = False
    is_async: bool = False
    is_in_pieces: bool = False  # then its address need be a multiple only of an element's size

    @property
    def size(self) -> int:
        return _ITEM_BYTES[self.dtype] * self.elements

    @property
    def alignment(self) -> int:
        return _ITEM_BYTES[self.dtype] if self.is_in_pieces else self.size

    def in_pieces(self, address: Array, enough: int) -> "Access":
        """The same bytes in elements that are aligned, on a card for which that alignment is `enough`."""
        item = _ITEM_BYTES[self.dtype]
        bits = int(np.bitwise_or.reduce(address)) | self.size
        if (alignment := bits & -bits) == self.size:
            return self
        piece = min(item, max(alignment, enough))
        return self._replace(dtype=_OF_BYTES[piece], elements=self.size // piece, is_in_pieces=True)


class Part(NamedTuple):
    """The threads of a group whose addresses are in one region."""

    group: Threads
    mask: Array | None  # among the whole group; None if they are all of it
    number: int
    offsets: Array  # bytes into the region's data

    def own(self, values: Array) -> Array:
        return values if self.mask is None or len(values) == 1 else values[self.mask]


def _cells(data: Array, access: Access, offsets: Array) -> tuple[Array, Array]:
    """A region's bytes in the access's type, and the index of each offset."""
    item = _ITEM_BYTES[access.dtype]
    return data.reshape(-1).view(access.dtype), offsets >> item.bit_length() - 1 if item > 1 else offsets


class Memory:
    """A shadow group, which `undefined` explains, makes each access just before the real one does."""

    def __init__(self, regions: dict[int, Region], ordering: Ordering, *, is_watched: bool) -> None:
        self.regions, self.ordering = regions, ordering
        self.races = {
            number: Races(ordering, region.name, region.data.shape[1], is_shared=number == SHARED)
            for number, region in regions.items()
            if is_watched and region.writable and region.size and number != LOCAL
        }
        self.has_shadows = False
        self._shadows: dict[int, Array] = {}  # of the regions that have been given an undefined value
        self._shadow_writes: deque[list[Array]] = deque()

    def load(self, group: Threads, access: Access, address: Array) -> list[Array]:
        results: list[Array] = []
        for part in self._parts(group, access, address):
            data = self._shadows.get(part.number) if group.is_shadow else None
            cells, index = _cells(self.regions[part.number].data if data is None else data, access, part.offsets)
            if touch := self._touch(part, access):
                self.races[part.number].read(touch[0])
            values = [cells[at:].take(index) for at in range(access.elements)]
            if part.mask is None:
                return values
            results = results or [np.zeros(len(group.ids), access.dtype) for _ in values]
            for result, value in zip(results, values, strict=True):
                result[part.mask] = value
        return results

    def store(self, group: Threads, access: Access, address: Array, values: list[Array]) -> None:
        if group.is_shadow:
            self._shadow_writes.append(values)
            return
        shadows = self._shadow_writes.popleft() if self._shadow_writes else values
        for part in self._parts(group, access, group.spread(address)):
            own, data = [*map(part.own, values)], self.regions[part.number].data
            if shadows is not values or self.has_shadows:
                self._store_shadows(part, access, own, [*map(part.own, shadows)])
            if touch := self._touch(part, access):
                self._store_watched(part, access, own, *touch)
            else:
                _put(data, access, part.offsets, own)

    def _store_shadows(self, part: Part, access: Access, values: list[Array], shadows: list[Array]) -> None:
        region, differs = self.regions[part.number], _differences(values, shadows)
        if differs.any() and region.space == "global":
            raise UndefinedWrite("", part.group.first(differs))
        if differs.any() and part.number not in self._shadows:
            self._shadows[part.number], self.has_shadows = region.data.copy(), True
        if part.number in self._shadows:
            _put(self._shadows[part.number], access, part.offsets, shadows)

    def _store_watched(self, part: Part, access: Access, values: list[Array], touch: Touch, chosen: Array) -> None:
        races, data = self.races[part.number], self.regions[part.number].data
        new = np.stack([part.group.spread(each)[chosen] for each in values], axis=-1).reshape(-1)
        cell = np.dtype(f"u{new.nbytes // len(touch.cells)}")
        cells = data.reshape(-1).view(cell)
        old = cells[touch.cells]
        _put(data, access, part.offsets, values)
        races.write(touch, old, new.view(cell), cells[touch.cells])
        if access.is_async:
            races.start_copy(touch)

    def update(
        self, group: Threads, access: Access, address: Array, combine: Callable[..., Array], operands: list[Array]
    ) -> Array:
        """An atomic: `combine(old, *operands)`, one thread after another wherever they share an address."""
        result = np.zeros(len(group.ids), access.dtype)
        if group.is_shadow:
            self._shadow_writes.append([*operands, result])
            return result  # it is filled in by the real access
        shadows = self._shadow_writes.popleft() if self._shadow_writes else [*operands, result]
        if (differs := _differences(operands, shadows[:-1])).any():
            raise UndefinedWrite("", group.first(differs))
        for part in self._parts(group, access, group.spread(address)):
            if touch := self._touch(part, access):
                self.races[part.number].update(touch[0])
            self._signal(part)
            cells, index = _cells(self.regions[part.number].data, access, part.offsets)
            threads = np.arange(len(index)) if part.mask is None else np.flatnonzero(part.mask)
            order = np.argsort(index, kind="stable")
            turns = np.arange(len(order)) - np.searchsorted(index[order], index[order])
            by_turn = order[np.argsort(turns, kind="stable")]
            for turn in np.split(by_turn, np.cumsum(np.bincount(turns))[:-1]):
                result[threads[turn]] = old = cells[index[turn]]
                cells[index[turn]] = combine(old, *(each[threads[turn]] for each in operands))
            if part.number in self._shadows:
                _put(self._shadows[part.number], access, part.offsets, [cells[index]])
        shadows[-1][:] = result
        return result

    def _touch(self, part: Part, access: Access) -> tuple[Touch, Array] | None:
        if part.number not in self.races or part.group.is_shadow:
            return None
        if access.is_volatile and part.number != SHARED:  # a flag, which others read on purpose
            self._signal(part)
            return None
        return self.races[part.number].touch(
            part.group, part.offsets, access.size, access.alignment, is_volatile=access.is_volatile
        )

    def _signal(self, part: Part) -> None:
        if part.number != SHARED:
            self.ordering.signal(part.group)

    def _parts(self, group: Threads, access: Access, address: Array) -> list[Part]:
        address = address.view(np.int64)
        if access.space in WINDOWS:
            address = address & _OFFSET | address_of(WINDOWS[access.space])
        number = int(address[0]) >> 32
        if (offsets := self._offsets(group, access, address, number)) is not None:
            return [Part(group, None, number, offsets)]
        parts = []
        for number in np.unique(address >> 32).tolist():
            mask = group.spread(address >> 32 == number)
            part, own = Threads(group.batch, group.ids[mask], is_shadow=group.is_shadow), group.spread(address)[mask]
            if (offsets := self._offsets(part, access, own, number)) is None:
                raise self._fault(part, access, own, access.size)
            parts.append(Part(part, mask, number, offsets))
        return parts

    def _offsets(self, group: Threads, access: Access, address: Array, number: int) -> Array | None:
        """None unless the access is allowed in that region at every address."""
        size, region = access.size, self.regions.get(number)
        if not region or access.space not in (None, region.space) or (access.verb == "writes" and not region.writable):
            return None
        offsets = address - address_of(number)
        # The bits of all the offsets together show one that is negative or misaligned, and none is greater.
        bits = int(np.bitwise_or.reduce(offsets))
        if (
            bits < 0
            or bits & access.alignment - 1
            or (bits + size > region.size and offsets.max() + size > region.size)
        ):
            return None
        return offsets + group.owners(region.owner) * region.data.shape[1] if region.owner else offsets

    def _fault(self, group: Threads, access: Access, address: Array, size: int) -> Fault:
        # An offset just below zero borrows from the region's number.
        number = (int(address[0]) + 2**31 * (access.space not in WINDOWS)) >> 32
        region = self.regions.get(number)
        if region is None:
            return Fault(
                f"{access.verb} the address {int(address[0]) % 2**64:#x}, which is in no buffer", int(group.ids[0])
            )
        offset = (address & _OFFSET).astype(np.uint32).view(np.int32).astype(np.int64)
        what = f"{access.verb} {count(size, 'byte')} at offset {{}} of {region.name}"
        denied = "read-only" if access.space in (None, region.space) else f"not in .{access.space}"
        problems = (
            ((offset < 0) | (offset + size > region.size), f"{what}, which has {region.size}: out of bounds"),
            (offset % access.alignment != 0, f"{what}: misaligned"),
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


def _put(data: Array, access: Access, offsets: Array, values: list[Array]) -> None:
    cells, index = _cells(data, access, offsets)
    for at, value in enumerate(values):
        cells[at:][index] = value


def _differences(values: list[Array], others: list[Array]) -> Array:
    """For each thread, whether any differ."""
    differs = np.zeros(1, bool)
    for value, other in zip(values, others, strict=True):
        differs = differs | (value != other)
    return differs
