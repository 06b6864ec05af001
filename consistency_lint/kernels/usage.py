"""What a kernel's code does with its parameters and its thread numbers. It is a guide, and not a proof."""

from typing import NamedTuple


class Use(NamedTuple):
    is_used: bool
    is_read: bool  # through it, as a pointer
    is_written: bool
    is_added_to: bool  # atomically
    types: frozenset[str]  # of the accesses through it, such as u8 and f32


class Usage(NamedTuple):
    parameters: tuple[Use, ...]
    thread_axes: str  # such as "xy"
    block_axes: str
    loops_over_grid: bool
    has_dynamic_shared: bool
    has_bf16: bool
    has_dp4a: bool
    has_shuffles: bool
    half_arithmetic: str | None  # f16 or bf16, if it adds or multiplies in one
    required_block: tuple[int, ...] | None
    most_threads: int | None
