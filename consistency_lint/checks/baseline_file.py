"""A baseline: the findings that a project has accepted for now, so that only new ones fail."""

import json
import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from consistency_lint.errors import CannotRun
from consistency_lint.findings import Finding, Location, Report, Skipped
from consistency_lint.inputs import Inputs
from consistency_lint.report.fingerprints import fingerprints
from consistency_lint.report.paths import names_a_file, relative
from consistency_lint.source.files import shown
from consistency_lint.wording import count

VERSION = 1
_MAKE_IT = "`consistency-lint check --update-baseline` writes it"

# Says whether this run would have reported a finding of some code in some file.
WasJudged = Callable[[str, str], bool]


class Entry(NamedTuple):
    """Only the fingerprint is matched. The rest is for those who review the file."""

    path: str  # relative to the baseline
    code: str
    symbol: str
    fingerprint: str


class Baseline:
    def __init__(self, path: str, inputs: Inputs, *, may_be_absent: bool) -> None:
        self._path, self._folder = path, os.path.dirname(path)
        if not inputs.note(path) and not may_be_absent:
            raise CannotRun(f"the baseline {shown(path)} does not exist; {_MAKE_IT}")
        self._text, self._entries = _load(path) if inputs.note(path) else ("", [])

    def new_among(self, findings: Sequence[Finding], was_judged: WasJudged, report: Report) -> list[Finding]:
        """The findings that it does not hold, and a warning for each of its entries that is no longer found."""
        marks, held = list(fingerprints(findings)), {entry.fingerprint for entry in self._entries}
        new = [finding for finding, mark in zip(findings, marks, strict=True) if mark not in held]
        if accepted := len(findings) - len(new):
            report.counts["baselined"] += accepted
            report.skipped.append(Skipped(f"{count(accepted, 'finding')} held in the baseline {shown(self._path)}"))
        gone = held.difference(marks)
        stale = [each for each in self._entries if each.fingerprint in gone and self._is_judged(each, was_judged)]
        return [*new, *map(self._stale, stale)]

    def update(self, findings: Sequence[Finding], was_judged: WasJudged) -> None:
        """An entry that this run could not have found again is kept."""
        entries = {each.fingerprint: each for each in self._entries if not self._is_judged(each, was_judged)}
        for finding, mark in zip(findings, fingerprints(findings), strict=True):
            path = finding.location.path
            name = relative(path, self._folder) if names_a_file(path) else path
            entries[mark] = Entry(name, finding.code, finding.symbol or finding.rule or "", mark)
        self._entries = sorted(entries.values())
        # One line for each, so that two branches' changes merge.
        lines = ",".join(f"\n    {json.dumps(entry._asdict())}" for entry in self._entries)
        self._text = f'{{\n  "version": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n'
        with open(self._path, "w", encoding="ascii", newline="\n") as file:
            file.write(self._text)

    def _is_judged(self, entry: Entry, was_judged: WasJudged) -> bool:
        return was_judged(entry.code, os.path.normpath(os.path.join(self._folder, entry.path)))

    def _stale(self, entry: Entry) -> Finding:
        line = self._text.partition(entry.fingerprint)[0].count("\n") + 1
        what = f"{entry.code} of {entry.symbol}" if entry.symbol else entry.code
        return Finding(
            "stale-baseline",
            f"the baseline holds a {what} in {entry.path}, which is no longer found",
            Location(shown(self._path), line),
            "warning",
            symbol=entry.symbol or None,
            help="`consistency-lint check --update-baseline` drops it",
        )


def _load(path: str) -> tuple[str, list[Entry]]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read()
        data = json.loads(text)
        if data["version"] != VERSION:
            raise CannotRun(f"the baseline {shown(path)} has version {data['version']!r}; this release reads {VERSION}")
        return text, [Entry(*(str(each[key]) for key in Entry._fields)) for each in data["findings"]]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        problem = f"it lacks the key {error}" if isinstance(error, KeyError) else str(error)
        raise CannotRun(f"{shown(path)} is not a baseline: {problem}") from None
