from typing import NamedTuple

from consistency_lint.findings import Identity


class Struct(NamedTuple):
    identity: Identity
    offset: int  # in the document that it was read from
