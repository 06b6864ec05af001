"""What became of a table that was compared with a known one."""

from collections.abc import Sequence
from typing import NamedTuple

from consistency_lint.syntax.languages import MARKDOWN
from consistency_lint.tables.compare.align import Edit
from consistency_lint.tables.compare.comparison import Comparison
from consistency_lint.tables.model import Table
from consistency_lint.tables.verdicts.origins import is_generated, is_said_to_be_meant
from consistency_lint.tables.verdicts.policy import Verdict


class Match(NamedTuple):
    comparison: Comparison
    verdict: Verdict
    edits: Sequence[Edit] = ()  # the faults
    only_runs_on: bool = False  # no entry is wrong, but it is no plain copy: more follow it, or it is a dialect

    @property
    def is_fault(self) -> bool:
        return self.verdict.severity is not None


def in_context(match: Match, whole: Table) -> Match:
    """What becomes of a fault where it stands. `whole` is the declared table, of which the match may be one row."""
    severity, reason, fix = verdict = match.verdict
    if severity and whole.document.language is MARKDOWN:  # which abbreviates and illustrates, and does not run
        verdict = Verdict("warning", f"{reason}; but it stands in prose", fix)
    elif severity == "warning" and is_generated(whole):
        verdict = Verdict(None, "it is generated")
    elif severity == "error" and is_said_to_be_meant(whole):  # the comment may be about something else
        verdict = Verdict("warning", f"{reason}; but a comment says that something in it is deliberate", fix)
    return match._replace(verdict=verdict)
