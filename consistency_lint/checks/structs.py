from collections.abc import Sequence

from consistency_lint.checks.ledger import Ledger
from consistency_lint.findings import Finding
from consistency_lint.project import Project
from consistency_lint.structs.model import Struct


def check_structs(project: Project, found: Sequence[Struct], ledger: Ledger) -> list[Finding]:
    return []
