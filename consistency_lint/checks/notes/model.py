"""A comment's subject beside one thing that the comment may mean."""

from typing import NamedTuple

from consistency_lint.findings import Finding
from consistency_lint.references import InFile


class Paired(NamedTuple):
    original: InFile
    shared: int  # members, fields or entries
    finding: Finding | None  # None if they agree
    is_named: bool = False  # the comment gives its symbol
