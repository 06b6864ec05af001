"""The buffers that hold a kernel's struct: in its own file, or else in the kernels near it."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from consistency_lint.structs.dialects import dialect_of_file
from consistency_lint.structs.excerpts import blanked
from consistency_lint.structs.model import HOSTS, Dialect, Struct, Use
from consistency_lint.structs.scope import Scope, Scopes
from consistency_lint.structs.uses import block_use, is_block, uses_in

_INCLUDING_C = (Dialect.CUDA, Dialect.METAL, Dialect.OPENCL)
_ENTRY_POINT = re.compile(r"void main\b|__global__|kernel void|@compute|@vertex|@fragment")


class Held(NamedTuple):
    uses: tuple[Use, ...]
    is_private: bool = False  # its file works with it, and no buffer holds it


class Buffers:
    def __init__(self, scopes: Scopes, structs: Sequence[Struct]) -> None:
        self._scopes = scopes
        self._kernels = {scopes.of(struct) for struct in structs if struct.dialect not in HOSTS}
        self._uses: dict[Scope, dict[str, list[Use]]] = {}

    def holding(self, struct: Struct) -> Held:
        scope = self._scopes.of(struct)
        if is_block(struct.text, struct.dialect):
            return Held((block_use(struct.name, struct.text, scope.text),))
        own = () if struct.dialect in HOSTS else tuple(self._in(scope).get(struct.name, ()))
        uses = own if own or _is_a_program(scope) else tuple(sorted({*self._elsewhere(struct, scope)}))
        if uses or struct.dialect in HOSTS:
            return Held(uses)
        name = re.compile(rf"{struct.name}\b(?<!\w{struct.name})")
        return Held((), len(name.findall(blanked(scope.text))) > len(name.findall(struct.text)))

    def _in(self, scope: Scope) -> dict[str, list[Use]]:
        if scope not in self._uses:
            self._uses[scope] = uses_in(blanked(scope.text), scope.dialect)
        return self._uses[scope]

    def _elsewhere(self, struct: Struct, home: Scope) -> Iterator[Use]:
        """In the files that do not define a struct of that name themselves."""
        dialects = _INCLUDING_C if struct.dialect is Dialect.C else (struct.dialect,)
        definers = {self._scopes.of(each) for each in self._scopes.by_name.get(struct.name, ())}
        scopes = {scope for scope in self._kernels if scope.dialect in dialects}
        folder = os.path.dirname(home.path)
        for path in [*self._scopes.beside(folder), *self._scopes.beside(os.path.dirname(folder))]:
            if (dialect := dialect_of_file(path)) and dialect in dialects:
                scopes.add(self._scopes.at(path, dialect))
        for scope in scopes - definers:
            if struct.name in scope.text:
                yield from self._in(scope).get(struct.name, ())


def _is_a_program(scope: Scope) -> bool:
    """And so not for other files to include."""
    is_header = scope.dialect is Dialect.C or scope.path.endswith(("h", ".hpp"))
    return not is_header and bool(_ENTRY_POINT.search(scope.text))
