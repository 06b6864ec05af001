"""What a command returns."""

from typing import NamedTuple


class Result(NamedTuple):
    status: int
    output: str
    errors: str = ""
