"""What became of a table that was compared with a known one."""

from collections.abc import Sequence
from typing import NamedTuple

from consistency_lint.tables.match.align import Edit
from consistency_lint.tables.match.compare import Comparison
from consistency_lint.tables.match.policy import Verdict


class Match(NamedTuple):
    comparison: Comparison
    verdict: Verdict
    edits: Sequence[Edit] = ()  # the faults
    only_runs_on: bool = False  # no entry is wrong, but it is no plain copy: more follow it, or it is a dialect

    @property
    def is_fault(self) -> bool:
        return self.verdict.severity is not None
