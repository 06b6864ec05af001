"""What a kernel's language changes about running it, and about speaking of it."""

from typing import NamedTuple

WARP = 32  # lanes


class Dialect(NamedTuple):
    language: str  # in JSON
    thread: str = "thread"
    block: str = "block"
    subgroup: str = "warp"
    shared: str = "shared memory"
    word_bytes: int = 1  # a buffer's length is rounded up to a multiple


class Widths(NamedTuple):
    """Of the subgroups that a kernel is tried with."""

    lanes: tuple[int, ...] = (WARP,)  # the likeliest first
    is_claimed: bool = True  # so it must be right at each; otherwise its source is silent, and one is enough
