"""What became of a table that was compared with a known one."""

from collections.abc import Sequence
from typing import NamedTuple

from consistency_lint.tables.match.align import Edit
from consistency_lint.tables.match.compare import Comparison
from consistency_lint.tables.match.origins import is_said_to_be_meant
from consistency_lint.tables.match.policy import Verdict, said_to_be_meant
from consistency_lint.tables.model import Table


class Match(NamedTuple):
    comparison: Comparison
    verdict: Verdict
    edits: Sequence[Edit] = ()  # the faults
    only_runs_on: bool = False  # no entry is wrong, but it is no plain copy: more follow it, or it is a dialect

    @property
    def is_fault(self) -> bool:
        return self.verdict.severity is not None


def heeding_comments(match: Match, whole: Table) -> Match:
    """`whole` is the table as it is declared, of which the match may be one row."""
    if match.verdict.severity == "error" and is_said_to_be_meant(whole):
        return match._replace(verdict=said_to_be_meant(match.verdict))
    return match
