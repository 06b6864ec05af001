"""Runs every static rule over a project, and over the projects inside it."""

import os
from collections.abc import Sequence

from consistency_lint.checks.ignores import apply_ignores
from consistency_lint.checks.ledger import Ledger
from consistency_lint.checks.stages import KERNELS, STAGES, TABLES, Outcome, outcome_of, remembered
from consistency_lint.checks.summary import summarise
from consistency_lint.checks.survey import Survey
from consistency_lint.codes import CODES
from consistency_lint.findings import Finding, Report
from consistency_lint.project import Project
from consistency_lint.workspace import Workspace


def report_on(project: Project, *, updates_baseline: bool = False) -> tuple[Report, Survey]:
    found = Survey(Workspace(project))
    outcomes = [remembered(stage, found) for stage in STAGES]
    return _gathered(found, outcomes, kernels=True, updates_baseline=updates_baseline), found


def check(project: Project, *, kernels: bool = True) -> tuple[Ledger, Survey]:
    """Slower than `report_on`, but the ledger also says what became of every table."""
    found, ledger = Survey(Workspace(project)), Ledger()
    stages = [stage for stage in STAGES if kernels or stage is not KERNELS]
    outcomes = [outcome_of(stage, found, ledger if stage is TABLES else Ledger()) for stage in stages]
    ledger.report = _gathered(found, outcomes, kernels=kernels, updates_baseline=False)
    return ledger, found


def _gathered(found: Survey, outcomes: Sequence[Outcome], *, kernels: bool, updates_baseline: bool) -> Report:
    workspace, report = found.workspace, Report()
    for own, named in outcomes:
        report.findings += own.findings
        report.checked += own.checked
        report.skipped += own.skipped
        report.counts.update(own.counts)
        found.paths |= named

    # Without ptxas or its commands, a run cannot tell that a PTX finding has gone.
    kinds = ("table-", "fact-", "struct-", *(["ptx-"] if kernels and not report.counts["not_assembled"] else []))
    judged = [code for code in CODES if code.startswith(kinds)]
    apply_ignores(workspace.projects, found.ignores, report, judged)
    if not workspace.top.is_whole:
        report.findings = [finding for finding in report.findings if _involves(workspace, finding)]
    if updates_baseline or workspace.top.baseline or any(each.config.baseline for each in workspace.projects):
        from consistency_lint.checks.baselines import apply_baselines

        apply_baselines(found, report, judged, updates=updates_baseline)
    report.findings.sort(key=lambda finding: (finding.location[:3], finding.code))
    summarise(found, report)
    return report


def _involves(workspace: Workspace, finding: Finding) -> bool:
    """A rule that could not be run may be about any file of its project."""
    path = os.path.abspath(finding.location.path)
    project = workspace.project_of(path)
    if finding.rule and (path == project.config.path or not os.path.exists(path)):
        return project.is_asked_about
    return any(project.asked_about(place.path) for place in (finding.location, finding.related) if place)
