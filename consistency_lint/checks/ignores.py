"""Silencing findings, from a comment or from the config."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from consistency_lint.codes import CODES
from consistency_lint.config.model import Ignore
from consistency_lint.findings import Finding, Location, Report, Skipped
from consistency_lint.project import Project
from consistency_lint.system.paths import is_within
from consistency_lint.system.patterns import Matcher, covers, matcher
from consistency_lint.wording import count, suggestion


def _places(finding: Finding) -> list[tuple[Location, tuple[int, int]]]:
    """Where an ignore of it may stand."""
    places = [(finding.location, finding.lines or (finding.location.line, finding.location.line))]
    if finding.related and finding.related_lines:
        places.append((finding.related, finding.related_lines))
    return places


def _comment_covers(ignore: Ignore, finding: Finding) -> bool:
    return any(
        place.path == ignore.location.path and ignore.location.line <= last and ignore.last_line >= first
        for place, (first, last) in _places(finding)
    )


def _rule_covers(project: Project, match: Matcher, ignore: Ignore, finding: Finding) -> bool:
    paths = [os.path.abspath(place.path) for place, _ in _places(finding)]
    # A pattern such as `*.c` must not reach a project beside its own.
    inside = [path for path in paths if is_within(path, project.files.root) or (ignore.path or "").startswith("../")]
    return ignore.symbol in (None, finding.symbol) and any(covers(match, project.files.name(path)) for path in inside)


def apply_ignores(
    projects: Sequence[Project], comments: Sequence[Ignore], report: Report, codes: Sequence[str]
) -> None:
    """Drop what is silenced, and report each ignore of one of `codes` that silenced nothing."""
    ignores: dict[Ignore, Callable[[Ignore, Finding], bool]] = dict.fromkeys(comments, _comment_covers)
    for project in projects:
        ignores |= {each: partial(_rule_covers, project, matcher([each.path or ""])) for each in project.config.ignores}
    used, kept = set(), []
    for finding in report.findings:
        covering = {each for each, reaches in ignores.items() if finding.code in each.codes and reaches(each, finding)}
        used |= covering
        if not covering:
            kept.append(finding)
    if silenced := len(report.findings) - len(kept):
        report.counts["ignored"] = silenced
        report.skipped.append(Skipped(f"{count(silenced, 'finding')} silenced by ignores"))
    report.findings = kept
    if codes:
        report.findings += [each for ignore in ignores for each in _useless(ignore, codes, is_used=ignore in used)]


def _useless(ignore: Ignore, codes: Sequence[str], *, is_used: bool) -> Iterator[Finding]:
    if ignore.location.path.endswith(".md") and not is_used:
        return  # documentation shows how to write one
    unknown = [code for code in ignore.codes if code not in CODES]
    if unknown and not unknown[0]:
        message = "an ignore must name a code: ignore[table-drift]"
    elif unknown:
        message = f"`{unknown[0]}` is not a finding code{suggestion(unknown[0], CODES)}"
    elif not is_used and set(ignore.codes) <= set(codes):
        message = f"this ignore of {', '.join(ignore.codes)} silences nothing"
    else:
        return
    yield Finding("unused-ignore", message, ignore.location, "warning")
