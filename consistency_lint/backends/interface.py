"""What a back end is asked to do, and how it fails."""

import struct
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from consistency_lint.findings import Location
from consistency_lint.ptx.module import Module, Param
from consistency_lint.ptx.parser import bits_of
from consistency_lint.wording import count

Array = NDArray[Any]
Outputs = dict[str, Array]  # bytes, one row for each run
Dimensions = tuple[int, int, int]


class Kernel(NamedTuple):
    module: Module
    entry: str


class Buffer(NamedTuple):
    name: str
    data: NDArray[np.uint8]  # one row for each run, or one row that every run starts from
    is_output: bool = False


class Launch(NamedTuple):
    """`runs` independent launches that differ only in their buffers' contents."""

    grid: Dimensions
    block: Dimensions
    shared: int
    args: tuple[Buffer | int | float, ...]
    runs: int = 1
    schedule: int = 0  # on the CPU, another number runs the warps in another order; a GPU picks its own
    patience: int = 1  # multiplies the steps after which the CPU calls a loop endless


class KernelFault(Exception):
    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message)
        self.location = location


class BadArguments(Exception):
    """The launch does not fit the kernel's `.param` list. No driver would say so."""


class Backend(Protocol):
    name: str
    description: str

    def run(self, kernel: Kernel, launches: Sequence[Launch], seconds: float) -> Iterator[Outputs]: ...


def bind(kernel: Kernel, launch: Launch) -> list[Buffer | bytes]:
    """The arguments, with each scalar in its parameter's own width."""
    params = kernel.module.entries[kernel.entry].params
    if len(params) != len(launch.args):
        declared = f"{count(len(params), 'parameter')} ({', '.join(map(str, params))})"
        raise BadArguments(f"`args` passes {count(len(launch.args), 'argument')}, but {kernel.entry} has {declared}")
    return [_bound(param, argument) for param, argument in zip(params, launch.args, strict=True)]


def _bound(param: Param, argument: Buffer | int | float) -> Buffer | bytes:
    if param.type in ("?", "pred") or param.length is not None:
        raise BadArguments(f"the parameter {param.name} is a structure, which `args` cannot pass")
    bits = bits_of(param.type)
    if isinstance(argument, Buffer):
        if bits != 64 or param.type == "f64":
            raise BadArguments(f"`args` passes the buffer `{argument.name}` for `{param}`, which is not a pointer")
        return argument
    try:
        # Newer compilers declare every parameter as .b32 or .b64, so there the argument says which it is.
        if param.type[0] == "f" or (param.type[0] == "b" and isinstance(argument, float)):
            return struct.pack("<" + {16: "e", 32: "f", 64: "d"}[bits], argument)
        if argument != int(argument):
            raise OverflowError
        return int(argument).to_bytes(bits // 8, "little", signed=argument < 0 or param.type[0] == "s")
    except (OverflowError, KeyError, ValueError):
        raise BadArguments(f"`args` passes {argument} for `{param}`, which cannot hold it") from None
