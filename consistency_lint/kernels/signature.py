"""A kernel's name and parameters, whatever language declares them."""

from typing import NamedTuple

from consistency_lint.findings import Location
from consistency_lint.syntax.text import Text

Block = tuple[int, ...]  # of threads


def without_ones(block: Block) -> Block:
    return block if len(block) == 1 or block[-1] != 1 else without_ones(block[:-1])


class Parameter(NamedTuple):
    name: str
    at: int
    machine_type: str = ""  # PTX's, without the dot; empty until the kernel is compiled
    source_type: str = ""  # such as `const float *`; empty if only PTX is known
    length: int | None = None  # of an array, which is how a struct is passed
    align: int = 1

    def __str__(self) -> str:
        return f".{self.machine_type} {self.name}" if self.machine_type else self.name


class Signature(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    text: Text  # that declares it, which may be a header's
    at: int  # of the name
    is_template: bool = False
    doubt: str = ""  # why a compiler may see other parameters

    @property
    def location(self) -> Location:
        return self.text.locate(self.at, self.at + len(self.name))
