"""Checks struct layouts. Most edits to a file leave its structs as they were, and then the last result still holds."""

import marshal
import os
import pickle
from collections.abc import Sequence

from consistency_lint.checks.ledger import Ledger
from consistency_lint.findings import Finding, Report
from consistency_lint.project import Project
from consistency_lint.structs.model import HOSTS, Struct


def check_structs(project: Project, found: Sequence[Struct], ledger: Ledger) -> list[Finding]:
    has_kernels = any(struct.dialect not in HOSTS or "block" in struct.name.lower() for struct in found)
    if not project.config.structs and not has_kernels and len({struct.dialect for struct in found}) < 2:
        return []
    can_be_kept = project.store.is_on and not project.config.structs and not project.files.edits
    report = _remembered(project, found) if can_be_kept else _report(project, found)
    ledger.report.counts.update(report.counts)
    ledger.report.checked += report.checked
    ledger.report.skipped += report.skipped
    return report.findings


def _report(project: Project, found: Sequence[Struct]) -> Report:
    from consistency_lint.checks.struct_layouts import check_layouts

    ledger = Ledger()
    ledger.report.findings = check_layouts(project, found, ledger)
    return ledger.report


def _remembered(project: Project, found: Sequence[Struct]) -> Report:
    """A struct's place matters only in a file that is read again, and the result rests on each of those."""
    inputs, key = project.files.inputs, ascii(("struct layouts", os.getcwd(), project.files.root))
    given = [(each.identity.path, each.dialect.value, each.text, each.source) for each in found]
    if data := project.store.get(key):
        was_given, stamps, kept = marshal.loads(data)
        if was_given == given and inputs.still_hold(stamps, {}):
            report: Report = pickle.loads(kept)
            return report
    mark = inputs.mark
    report = _report(project, found)
    stamps = {path: inputs.note(path) for path in (*inputs.noted_since(mark), *inputs.note_program())}
    if all(map(inputs.is_settled, stamps.values())):
        project.store.put(key, marshal.dumps((given, stamps, pickle.dumps(report))))
    return report
