"""Buffers that hold a table: the format's codebook, and the config's `constants`."""

from collections.abc import Sequence

import numpy as np

from consistency_lint.backends.floats import FLOATS
from consistency_lint.backends.interface import Buffer
from consistency_lint.confirm.buffers import pack, storage
from consistency_lint.errors import CannotRun
from consistency_lint.syntax.numbers import Number
from consistency_lint.tables.compare.views import View
from consistency_lint.tables.model import Canon


def table_buffer(name: str, canon: Canon, kind: str) -> Buffer:
    """In the table's own type, unless `kind` gives another. A packed grid is then taken apart into its values."""
    if not kind and not canon.type:
        raise CannotRun(f"the type of {canon.label} is not known; give `constants.{name}` a `type`")
    kind = kind or str(canon.type)
    values: Sequence[Number] = canon.values
    if canon.type and canon.lane and (kind in FLOATS or storage(kind).itemsize * 8 != canon.type.bits):
        values = View(canon.type.bits, canon.lane).decode(values)
    return numbers_buffer(name, values, kind)


def numbers_buffer(name: str, values: Sequence[Number], kind: str) -> Buffer:
    if kind in FLOATS:
        return Buffer(name, pack(np.array(values, np.float64), kind))
    size = storage(kind).itemsize
    if misfits := [each for each in values if not (-(256**size) // 2 <= each < 256**size and each == int(each))]:
        raise CannotRun(f"`{name}` holds {misfits[0]}, which does not fit {kind}")
    data = b"".join((int(each) % 256**size).to_bytes(size, "little") for each in values)
    return Buffer(name, np.frombuffer(data, np.uint8)[None])
