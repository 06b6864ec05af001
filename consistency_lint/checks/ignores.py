"""Silencing findings, from a comment or from the config."""

import os
import re
from collections.abc import Iterator, Sequence

from consistency_lint.codes import CODES
from consistency_lint.config.model import Ignore
from consistency_lint.findings import Finding, Report, Skipped
from consistency_lint.project import Project
from consistency_lint.source.document import Document
from consistency_lint.source.walk import covers
from consistency_lint.wording import count, suggestion

MARK = "consistency-lint:"
_COMMENT = re.compile(MARK + r"[ \t]*ignore\b(?:\[([^\]\n]{0,200})\])?")
# Comments, blank lines and attributes may stand between an ignore and what it is about.
_BETWEEN = re.compile(r"(?>[ \t\r]*+(?:(?://|/\*|\*|[#;@]|<!--|```)[^\n]*+)?\n){0,20}+")


def ignores_in(document: Document) -> Iterator[tuple[int, Ignore]]:
    text = document.text
    for match in _COMMENT.finditer(text.value):
        before = text.value[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
        in_string = document.island_at(match.start()) and re.search(r"(?://|/\*|# )[ \t]*$", before)
        if document.in_comment(match.start()) or in_string or before.rstrip().endswith("<!--"):
            location = text.locate(*match.span())
            last = location.line
            if not re.search(r"\w", re.split(r"//|/\*|[#;@]|<!--", before)[0]):  # on a line of its own
                between = _BETWEEN.match(text.value, text.value.find("\n", match.end()) + 1)
                last += 1 + (between[0].count("\n") if between else 0)
            codes = tuple(code.strip() for code in (match[1] or "").split(","))
            yield match.start(), Ignore(codes, location, last_line=last)


def _covers(project: Project, ignore: Ignore, finding: Finding) -> bool:
    if finding.code not in ignore.codes:
        return False
    places = [(finding.location, finding.lines)]
    if finding.related and finding.related_lines:
        places.append((finding.related, finding.related_lines))
    if ignore.path is not None:
        names = [project.files.name(os.path.abspath(place.path)) for place, _ in places]
        return any(covers(ignore.path, name) for name in names) and ignore.symbol in (None, finding.symbol)
    return any(
        place.path == ignore.location.path and ignore.location.line <= last and ignore.last_line >= first
        for place, lines in places
        for first, last in [lines or (place.line, place.line)]
    )


def apply_ignores(project: Project, ignores: Sequence[Ignore], report: Report, codes: Sequence[str]) -> None:
    """Drop what is silenced, and report each ignore of one of `codes` that silenced nothing."""
    used, kept = set(), []
    for finding in report.findings:
        covering = {ignore for ignore in ignores if _covers(project, ignore, finding)}
        used |= covering
        if not covering:
            kept.append(finding)
    if silenced := len(report.findings) - len(kept):
        report.counts["ignored"] = silenced
        report.skipped.append(Skipped(f"{count(silenced, 'finding')} silenced by ignores"))
    for ignore in ignores if codes else ():
        unknown = [code for code in ignore.codes if code not in CODES]
        if ignore.location.path.endswith(".md") and ignore not in used:
            continue  # documentation shows how to write one
        if unknown:
            message = f"`{unknown[0]}` is not a finding code{suggestion(unknown[0], CODES)}"
            message = message if unknown[0] else "an ignore must name a code: ignore[table-drift]"
        elif ignore not in used and set(ignore.codes) <= set(codes):
            message = f"this ignore of {', '.join(ignore.codes)} silences nothing"
        else:
            continue
        kept.append(Finding("unused-ignore", message, ignore.location, "warning"))
    report.findings = kept
