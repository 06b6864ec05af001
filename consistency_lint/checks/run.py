"""Runs every static rule over a project, and says what was and was not compared."""

from collections.abc import Iterator

from consistency_lint.checks.discovery import discover
from consistency_lint.checks.drift import refusing
from consistency_lint.checks.ignores import apply_ignores
from consistency_lint.checks.outcome import Outcome
from consistency_lint.checks.structure import cut_off, missing_commas
from consistency_lint.checks.survey import Survey, survey
from consistency_lint.codes import CODES
from consistency_lint.findings import Finding
from consistency_lint.project import Project
from consistency_lint.wording import count

_PASSED_OVER = {
    "test": ("test file", " (--include-tests reads them)"),
    "test tables": ("table", " in test code"),
    "test modules": ("PTX module", " in test code"),
    "fragments": ("PTX fragment", ", not whole modules"),
    "other": ("file", ", binary or in no language read"),
    "excluded": ("ignored or excluded path", ""),
    "links": ("link or special file", ""),
}


def check(project: Project, *, kernels: bool = True) -> tuple[Outcome, Survey]:
    outcome = Outcome()
    report = outcome.report
    for rule in project.config.tables:
        from consistency_lint.checks.pinned_tables import check_table_rule

        report.findings += check_table_rule(project, rule, outcome)
    found = survey(project)
    report.findings += discover(found.tables, project.library, outcome)
    report.findings = list(_with_structure(outcome))
    if kernels and (found.modules or project.config.kernels):
        report.findings += _check_kernels(project, found, outcome)

    # Without ptxas or its commands, a run cannot tell that an ignore of a PTX finding is unused.
    complete = kernels and not outcome.not_assembled
    judged = [code for code in CODES if code.startswith("table-") or (complete and code.startswith("ptx-"))]
    apply_ignores(project, [*found.ignores, *project.config.ignores], report, judged)
    if not project.is_whole:
        report.findings = [finding for finding in report.findings if _involves(project, finding)]
    report.findings.sort(key=lambda finding: (finding.location[:3], finding.code))
    _summarise(project, found, outcome)
    return outcome, found


def _with_structure(outcome: Outcome) -> Iterator[Finding]:
    drifted = {finding.subject for finding in outcome.report.findings}
    findings = list(outcome.report.findings)
    for identity, listed in outcome.inventory.items():
        short = bool(listed.comparison and len(listed.table.values) < len(listed.comparison.expected))
        findings += missing_commas(listed.table, length_is_wrong=short)
        # A known table's length is settled by the comparison; two copies may be cut off alike.
        is_known = listed.comparison and not listed.comparison.canon.table
        if not is_known and identity not in drifted:
            findings += cut_off(listed.table)
    for finding in findings:
        if finding.fix and finding.subject in outcome.originals:
            finding = refusing(finding, "it is the canonical side of a rule", "mend it by hand: rules copy from it")
        yield finding


def _check_kernels(project: Project, found: Survey, outcome: Outcome) -> Iterator[Finding]:
    from consistency_lint.checks.modules import Subject, check_modules
    from consistency_lint.checks.pinned_kernels import check_kernel_rule

    pinned: list[Subject] = []
    for rule in project.config.kernels:
        yield from check_kernel_rule(project, rule, pinned, outcome)
    # Several rules may pin entries of one module.
    subjects = {(each.module.identity, each.module.text.value): each for each in pinned}
    loose = [module for module in found.modules if module.identity not in outcome.pinned]
    asked = [Subject(module) for module in loose if project.asked_about(module.text.file.path)]
    yield from check_modules(project, [*subjects.values(), *asked], outcome)


def _involves(project: Project, finding: Finding) -> bool:
    """A rule that could not be run may be about any file, so it is always shown."""
    if finding.rule and (finding.location.path.endswith(".toml") or finding.location.path.startswith("<")):
        return True
    return any(project.asked_about(place.path) for place in (finding.location, finding.related) if place)


def _summarise(project: Project, found: Survey, outcome: Outcome) -> None:
    report, counts = outcome.report, outcome.report.counts
    listed = outcome.inventory.values()
    compared = {each.table.identity for each in listed if each.comparison}
    originals = {table.identity for each in listed if each.comparison and (table := each.comparison.canon.table)}
    counts["files"] = len({*found.paths, *project.files.named})
    counts["tables"] = len(compared | originals)
    counts["entries"] += 0
    counts["unmatched"] = len(outcome.inventory.keys() - compared - originals)
    counts["skipped_tests"] = found.passed_over["test"]
    counts["skipped_files"] = found.passed_over["other"] + len(found.unread)

    line = f"read {count(counts['files'], 'file')}; "
    if counts["tables"]:
        line += f"compared {count(counts['tables'], 'table')} ({count(counts['entries'], 'entry')})"
    else:
        line += "compared no tables"
    if counts["modules"]:
        line += f"; assembled {counts['assembled']} of {count(counts['modules'], 'PTX module')}"
    report.checked.append(line)

    if counts["unmatched"]:
        report.skipped.append(f"{count(counts['unmatched'], 'table')} with no original to compare with (see `list`)")
    report.skipped += [f"{count(n, 'PTX module')} not assembled: {why}" for why, n in outcome.not_assembled.items()]
    report.skipped += found.unread
    report.skipped += [
        count(found.passed_over[kind], noun) + rest
        for kind, (noun, rest) in _PASSED_OVER.items()
        if found.passed_over[kind]
    ]
