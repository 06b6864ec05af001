"""Gives each finding to the baseline that covers it: that of the command line, or of the nearest config with one."""

import os
from collections.abc import Collection

from consistency_lint.checks.baseline_file import Baseline
from consistency_lint.checks.survey import Survey
from consistency_lint.errors import CannotRun
from consistency_lint.findings import Checked, Finding, Report
from consistency_lint.project import is_within
from consistency_lint.source.files import shown
from consistency_lint.wording import count
from consistency_lint.workspace import Workspace


def _baselines(workspace: Workspace) -> dict[str, str]:
    """By the folder that each covers, outermost first."""
    if workspace.top.baseline:
        return {workspace.top.files.root: workspace.top.baseline}
    projects = (each for each in workspace.projects if each.is_asked_about)
    return {each.files.root: each.files.path(each.config.baseline) for each in projects if each.config.baseline}


def apply_baselines(found: Survey, report: Report, codes: Collection[str], *, updates: bool) -> None:
    """`codes` are those that this run has looked for in full."""
    top, baselines = found.workspace.top, _baselines(found.workspace)
    if updates and not baselines:
        raise CannotRun("--update-baseline needs a file: give --baseline FILE, or set `baseline` in the config")
    read = {*found.paths, *(each.config.path for each in found.workspace.projects)}

    def baseline_of(path: str) -> str | None:
        absolute = os.path.abspath(path)
        covering = [file for folder, file in baselines.items() if is_within(absolute, folder)]
        return covering[-1] if covering else baselines.get(top.files.root)

    def was_judged(code: str, path: str) -> bool:
        was_seen = path in read or not top.files.inputs.exists(path)
        is_looked_for = code in codes or not code.startswith("ptx-")
        return was_seen and is_looked_for and top.asked_about(path)

    shares: dict[str | None, list[Finding]] = {file: [] for file in (None, *baselines.values())}
    for finding in report.findings:
        shares[baseline_of(finding.location.path)].append(finding)
    report.findings = shares[None]
    for file in dict.fromkeys(baselines.values()):
        baseline = Baseline(file, top.files.inputs, may_be_absent=updates)
        if updates:
            baseline.update(shares[file], was_judged)
            report.checked.append(Checked(f"wrote {count(len(shares[file]), 'finding')} to {shown(file)}"))
        report.findings += baseline.new_among(shares[file], was_judged, report)
