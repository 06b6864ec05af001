from collections.abc import Sequence

from consistency_lint.checks.ledger import Ledger
from consistency_lint.facts.model import Group
from consistency_lint.findings import Finding
from consistency_lint.project import Project


def check_facts(project: Project, found: Sequence[Group], ledger: Ledger) -> list[Finding]:
    return []
