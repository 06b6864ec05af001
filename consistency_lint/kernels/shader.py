"""A kernel that a real runtime compiles and runs, where others are lowered to PTX."""

from collections.abc import Sequence
from typing import NamedTuple

from consistency_lint.findings import Location
from consistency_lint.kernels.dialect import Dialect, Widths
from consistency_lint.kernels.ptx.halves import Halves
from consistency_lint.kernels.signature import Parameter, Signature
from consistency_lint.kernels.usage import Usage
from consistency_lint.syntax.document import Document
from consistency_lint.syntax.text import Text

WRAPPER = "consistency_lint_main"  # the entry point in a shader's code, which calls the user's


class Binding(NamedTuple):
    """One buffer of the runtime's: a pointer's, or one that holds numbers."""

    is_writable: bool
    least_size: int
    stride: int  # of its elements
    is_measured: bool  # the shader asks for its length
    parameters: tuple[int, ...]  # their places
    offsets: tuple[int, ...] = ()  # of each, if they are numbers
    data: bytes = b""  # of a table that the source spells out, and that has no parameter


class Shader(NamedTuple):
    code: Text  # as the runtime is given it
    entry: str
    declared: Signature  # with a struct's fields as parameters of their own, and each with its machine type
    bindings: tuple[Binding, ...]  # by their numbers in `code`
    usage: Usage
    halves: Halves
    claimed_widths: tuple[int, ...]  # of subgroups
    dialect: Dialect
    written_code: Sequence[Document]
    assumed: Sequence[str] = ()  # about how its host puts it together
    widths: Widths = Widths()  # the adapter's, while it is judged
    compiler: str | None = None  # the runtime and its adapter, once they have taken it
    used_code: Sequence[Document] = ()  # unknown

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.declared.parameters

    @property
    def location(self) -> Location:
        return self.declared.location

    def is_same_code(self, other: object) -> bool:
        return isinstance(other, Shader) and other.code.value == self.code.value

    def trimmed(self) -> "Shader":
        return self
