"""Runs every static rule over a project."""

import os
from collections.abc import Iterator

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
from consistency_lint.findings import Finding, Skipped
from consistency_lint.project import Project
from consistency_lint.source.languages import PTX, language_of


def check(project: Project, *, kernels: bool = True) -> tuple[Ledger, Survey]:
    ledger = Ledger()
    report = ledger.report
    for rule in project.config.tables:
        from consistency_lint.checks.pinned_tables import check_table_rule

        report.findings += check_table_rule(project, rule, ledger)
    found = survey(project)
    report.findings += discover(found.tables, project.library, ledger)
    report.findings += list(_structure(ledger))
    report.findings = [_sparing_originals(finding, ledger) for finding in report.findings]
    report.findings += check_facts(project, found.groups, ledger)
    report.findings += check_structs(project, found.structs, ledger)
    if kernels and (found.modules or project.config.kernels):
        report.findings += _check_kernels(project, found, ledger)

    # Without ptxas or its commands, a run cannot tell that an ignore of a PTX finding is unused.
    is_complete = kernels and not ledger.not_assembled
    judged = [
        code
        for code in CODES
        if code.startswith(("table-", "fact-", "struct-")) or (is_complete and code.startswith("ptx-"))
    ]
    apply_ignores(project, [*found.ignores, *project.config.ignores], report, judged)
    if not project.is_whole:
        report.findings = [finding for finding in report.findings if _involves(project, finding)]
    report.findings.sort(key=lambda finding: (finding.location[:3], finding.code))
    summarise(project, found, ledger)
    return ledger, found


def _structure(ledger: Ledger) -> Iterator[Finding]:
    drifted = {finding.subject for finding in ledger.report.findings}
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


def _check_kernels(project: Project, found: Survey, ledger: Ledger) -> Iterator[Finding]:
    from consistency_lint.checks.fixtures import used_only_by_tests
    from consistency_lint.checks.modules import Subject, check_modules
    from consistency_lint.checks.pinned_kernels import check_kernel_rule

    pinned: list[Subject] = []
    for rule in project.config.kernels:
        yield from check_kernel_rule(project, rule, pinned, ledger)
    # Several rules may pin entries of one module.
    subjects = {(each.module.identity, each.module.text.value): each for each in pinned}
    loose = [module for module in found.modules if module.identity not in ledger.pinned]
    asked = [Subject(module) for module in loose if project.asked_about(module.text.file.path)]
    findings = list(check_modules(project, [*subjects.values(), *asked], ledger))

    failing = {each.location.path for each in findings if not each.rule and language_of(each.location.path) is PTX}
    unasked = {path for path in failing if not project.include_tests and os.path.abspath(path) not in project.paths}
    fixtures = used_only_by_tests(project, unasked, found.sources)
    ledger.report.skipped += [Skipped(path, "it has faults, but only tests use it") for path in sorted(fixtures)]
    yield from (finding for finding in findings if finding.location.path not in fixtures)


def _involves(project: Project, finding: Finding) -> bool:
    """A rule that could not be run may be about any file, so it is always shown."""
    path = os.path.abspath(finding.location.path)
    if finding.rule and (path == project.config.path or not os.path.exists(path)):
        return True
    return any(project.asked_about(place.path) for place in (finding.location, finding.related) if place)
