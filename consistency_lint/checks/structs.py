"""Checks struct layouts."""

from collections.abc import Sequence

from consistency_lint.checks.ledger import Ledger
from consistency_lint.findings import Finding
from consistency_lint.project import Project
from consistency_lint.structs.model import HOSTS, Struct


def check_structs(project: Project, found: Sequence[Struct], ledger: Ledger) -> list[Finding]:
    has_kernels = any(struct.dialect not in HOSTS or "block" in struct.name.lower() for struct in found)
    if not project.config.structs and not has_kernels and len({struct.dialect for struct in found}) < 2:
        return []
    from consistency_lint.checks.struct_layouts import check_layouts

    return check_layouts(project, found, ledger)
