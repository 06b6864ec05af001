"""Groups that are one of GGML's facts, with no config."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from consistency_lint.checks.fact_findings import Tally, Wrong, fact_finding
from consistency_lint.facts import policy
from consistency_lint.facts.differences import Explained, Pair
from consistency_lint.facts.judge import Judged, judge
from consistency_lint.facts.known import TYPE_IDS, Kind
from consistency_lint.facts.model import Group
from consistency_lint.facts.names import last_part
from consistency_lint.findings import Finding, Report, Severity, Skipped
from consistency_lint.project import Project
from consistency_lint.source.files import shown
from consistency_lint.source.languages import MARKDOWN
from consistency_lint.wording import count, some

_NAMES_SHOWN = 3
_HELP = "if these numbers are the project's own, say so: `consistency-lint: ignore[fact-drift]` in a comment"


def check_known_facts(project: Project, groups: Sequence[Group], tally: Tally, report: Report) -> Iterator[Finding]:
    judged = [(group, judge(group)) for group in groups]
    wrong_constants = {
        (group.identity.path, pair.member.name, pair.found)
        for group, columns in judged
        for column in columns
        for pair, _ in column.differing
    }
    for group, columns in judged:
        wrong = [
            (column, pair, why)
            for column in columns
            for pair, why in column.differing
            if not tally.has(group, pair.member, pair.cell)
            # An arm that returns a wrong constant is mended where the constant is.
            and (group.identity.path, last_part(pair.cell.literal), pair.found) not in wrong_constants
        ]
        if wrong:
            yield _finding(project, group, wrong)
        for pair in (pair for column in columns for pair in column.pairs if pair not in column.excused):
            tally.add(group, pair.member, pair.cell)
    report.skipped += _not_compared([each for each in judged if project.asked_about(each[0].identity.path)], tally)


def _finding(project: Project, group: Group, differing: Sequence[tuple[Judged, Pair, Explained]]) -> Finding:
    document = project.files.open(project.files.name(group.identity.path))

    def severity(each: tuple[Judged, Pair, Explained]) -> Severity:
        return policy.severity_of(each[0].verdict, each[2].difference, is_prose=document.language is MARKDOWN)

    in_order = sorted(differing, key=lambda each: (severity(each) != "error", each[1].cell.span))
    first, _, why = in_order[0]
    reason = first.verdict.reason + (f"; {why.why}" if why.why else "")
    finding = fact_finding(
        document.text.file,
        group,
        [_wrong(*each) for each in in_order],
        first.fact.title,
        policy.Verdict(severity(in_order[0]), reason),
    )
    return replace(finding, canonical=first.fact.id, help=_HELP)


def _wrong(column: Judged, pair: Pair, why: Explained) -> Wrong:
    fact = column.fact
    is_size = fact.kind is not Kind.ID
    return Wrong(
        pair.member,
        pair.cell,
        pair.expected,
        index_=TYPE_IDS.values[pair.type] if is_size else pair.expected,
        source=fact.id,
        name=pair.type,
        unit=f" {fact.noun}" if is_size else "",
        remark=why.why,
    )


def _not_compared(judged: Sequence[tuple[Group, list[Judged]]], tally: Tally) -> Iterator[Skipped]:
    unreadable, excused = [], []
    for group, columns in judged:
        where = shown(group.identity.path)
        for column in columns:
            cells = [(member, cell) for member, cell in group.columns()[column.column] if cell.value is None]
            unreadable += [f"{member.name} in {where}" for member, cell in cells if not tally.has(group, member, cell)]
            others = [pair for pair in column.excused if not tally.has(group, pair.member, pair.cell)]
            excused += [f"{pair.member.name} in {where}" for pair in others]
    if unreadable:
        yield Skipped(
            f"{count(len(unreadable), 'named number')} that cannot be evaluated", some(unreadable, _NAMES_SHOWN)
        )
    if excused:
        what = f"{count(len(excused), 'named number')} that may be meant to differ from GGML's"
        yield Skipped(what, some(excused, _NAMES_SHOWN))
