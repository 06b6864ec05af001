"""A kernel that a real runtime compiles and runs, where others are lowered to PTX."""

from collections.abc import Sequence
from typing import NamedTuple

from consistency_lint.findings import Location
from consistency_lint.kernels.dialect import Dialect, Widths
from consistency_lint.kernels.signature import Parameter, Signature
from consistency_lint.kernels.usage import Usage
from consistency_lint.syntax.document import Document


class Shader(NamedTuple):
    code: str  # as the runtime is given it
    entry: str
    declared: Signature  # with a struct's fields as parameters of their own, and each with its machine type
    usage: Usage
    dialect: Dialect
    written_code: Sequence[Document]
    widths: Widths = Widths()
    compiler: str | None = None
    used_code: Sequence[Document] = ()  # unknown

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.declared.parameters

    @property
    def location(self) -> Location:
        return self.declared.location

    def is_same_code(self, other: object) -> bool:
        return isinstance(other, Shader) and (other.code, other.entry) == (self.code, self.entry)

    def trimmed(self) -> "Shader":
        return self
