"""Runs every static rule over a project, and over the projects inside it."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from consistency_lint.checks.discovery import discover
from consistency_lint.checks.drift import without_fix
from consistency_lint.checks.facts import check_facts
from consistency_lint.checks.ignores import apply_ignores
from consistency_lint.checks.ledger import Ledger
from consistency_lint.checks.structs import check_structs
from consistency_lint.checks.structure import cut_off, missing_commas
from consistency_lint.checks.summary import summarise
from consistency_lint.checks.survey import Survey, survey
from consistency_lint.codes import CODES
from consistency_lint.findings import Finding, Identity, Skipped
from consistency_lint.project import Project
from consistency_lint.source.languages import PTX, language_of
from consistency_lint.workspace import Member, Workspace

Item = TypeVar("Item")


def check(project: Project, *, kernels: bool = True, updates_baseline: bool = False) -> tuple[Ledger, Survey]:
    workspace, ledger = Workspace(project), Ledger()
    found, report = survey(workspace), ledger.report
    report.findings += _check_tables(found, ledger)
    for member in workspace.members:
        own = member.project
        report.findings += check_facts(own, _owned(found.groups, own, workspace, lambda each: each.identity), ledger)
        report.findings += check_structs(own, _owned(found.structs, own, workspace, lambda each: each.identity), ledger)
        if kernels and (found.modules or own.config.kernels):
            report.findings += _check_kernels(member, found, ledger)

    # Without ptxas or its commands, a run cannot tell that a PTX finding has gone.
    kinds = ("table-", "fact-", "struct-", *(["ptx-"] if kernels and not ledger.not_assembled else []))
    judged = [code for code in CODES if code.startswith(kinds)]
    apply_ignores(workspace.projects, found.ignores, report, judged)
    if not project.is_whole:
        report.findings = [finding for finding in report.findings if _involves(workspace, finding)]
    if updates_baseline or project.baseline or any(each.config.baseline for each in workspace.projects):
        from consistency_lint.checks.baselines import apply_baselines

        apply_baselines(found, report, judged, updates=updates_baseline)
    report.findings.sort(key=lambda finding: (finding.location[:3], finding.code))
    summarise(found, ledger)
    return ledger, found


def _owned(items: list[Item], project: Project, workspace: Workspace, place: Callable[[Item], Identity]) -> list[Item]:
    if len(workspace.members) == 1:
        return items
    return [item for item in items if workspace.project_of(place(item).path) is project]


def _check_tables(found: Survey, ledger: Ledger) -> Sequence[Finding]:
    """Pinned rules go first, so that a table which one covers is not reported twice."""
    findings: list[Finding] = []
    for project in found.workspace.projects:
        for rule in project.config.tables:
            from consistency_lint.checks.pinned_tables import check_table_rule

            findings += check_table_rule(project, rule, ledger)
    findings += discover(found.tables, found.workspace.top.library, ledger)
    findings += list(_structure(ledger, drifted={finding.subject for finding in findings}))
    return [_sparing_originals(finding, ledger) for finding in findings]


def _structure(ledger: Ledger, drifted: set[Identity | None]) -> Iterator[Finding]:
    for identity, listed in ledger.inventory.items():
        yield from missing_commas(listed.table)
        # A known table's length is settled by the comparison; two copies may be cut off alike.
        is_known = listed.comparison and not listed.comparison.canon.table
        if not is_known and identity not in drifted:
            yield from cut_off(listed.table)


def _sparing_originals(finding: Finding, ledger: Ledger) -> Finding:
    if finding.fix and finding.subject in ledger.originals:
        return without_fix(finding, "it is the canonical side of a rule", "mend it by hand: rules copy from it")
    return finding


def _check_kernels(member: Member, found: Survey, ledger: Ledger) -> Iterator[Finding]:
    from consistency_lint.checks.fixtures import used_only_by_tests
    from consistency_lint.checks.modules import Subject, check_modules
    from consistency_lint.checks.pinned_kernels import check_kernel_rule

    project = member.project
    pinned: list[Subject] = []
    for rule in project.config.kernels:
        yield from check_kernel_rule(project, rule, pinned, ledger)
    # Several rules may pin entries of one module.
    subjects = {(each.module.identity, each.module.text.value): each for each in pinned}
    modules = _owned(found.modules, project, found.workspace, lambda each: each.identity)
    loose = [module for module in modules if module.identity not in ledger.pinned]
    asked = [Subject(module) for module in loose if project.asked_about(module.text.file.path)]
    findings = list(check_modules(project, [*subjects.values(), *asked], ledger))

    failing = {each.location.path for each in findings if not each.rule and language_of(each.location.path) is PTX}
    unasked = {path for path in failing if not project.include_tests and os.path.abspath(path) not in project.paths}
    fixtures = used_only_by_tests(project, unasked, member.sources)
    ledger.report.skipped += [Skipped(path, "it has faults, but only tests use it") for path in sorted(fixtures)]
    yield from (finding for finding in findings if finding.location.path not in fixtures)


def _involves(workspace: Workspace, finding: Finding) -> bool:
    """A rule that could not be run may be about any file of its project."""
    path = os.path.abspath(finding.location.path)
    project = workspace.project_of(path)
    if finding.rule and (path == project.config.path or not os.path.exists(path)):
        return project.is_asked_about
    return any(project.asked_about(place.path) for place in (finding.location, finding.related) if place)
