"""`check --fix` and `check --diff`. Every fix is proved in memory before a file is touched."""

import difflib
import os
import re
import shutil
import tempfile
from argparse import Namespace
from collections import defaultdict
from dataclasses import replace

from consistency_lint.cache import Result
from consistency_lint.checks.outcome import Outcome
from consistency_lint.checks.run import check
from consistency_lint.commands.common import verdict
from consistency_lint.errors import CannotRun, Unreadable
from consistency_lint.findings import Finding, Fix
from consistency_lint.project import Project, is_within
from consistency_lint.report.safe import plain
from consistency_lint.source.files import encode, shown
from consistency_lint.tables.repair import patched
from consistency_lint.wording import count

_PASSES = 3  # a missing comma goes first; then the entries that it had shifted can be judged


class _Mender:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.before: dict[str, str] = {}
        self.after: dict[str, str] = {}
        self.fixed: list[Finding] = []
        self.refused: dict[tuple[str, str | None], str] = {}  # by path and symbol

    def plan(self) -> None:
        outcome = check(self.project, kernels=False)[0]
        for _ in range(_PASSES):
            if not (fixes := self._fixes(outcome)):
                return
            texts = self._texts(fixes)
            trial = check(self.project.edited(texts), kernels=False)[0]
            if failed := [finding for finding in fixes if not self._holds(finding, fixes, trial)]:
                for finding in failed:
                    self._refuse(finding, "the rewritten table does not read back right")
                continue
            for fix in fixes.values():
                self.before.setdefault(fix.path, fix.original)
            self.after, outcome = texts, trial
            self.fixed += fixes

    def _refuse(self, finding: Finding, reason: str) -> None:
        self.refused[finding.location.path, finding.symbol] = reason

    def _fixes(self, outcome: Outcome) -> dict[Finding, Fix]:
        findings = [each for each in outcome.report.findings if each.fix]
        commas = {each.subject for each in findings if each.code == "table-missing-comma"}
        fixes: dict[Finding, Fix] = {}
        for finding in findings:
            waits = finding.subject in commas and finding.code != "table-missing-comma"
            if not finding.fix or waits or (finding.location.path, finding.symbol) in self.refused:
                continue
            try:
                fix = finding.fix()
                self._check_target(fix, [*fixes.values()])
                fixes[finding] = fix
            except Unreadable as error:
                self._refuse(finding, str(error))
        return {
            finding: fix
            for finding, fix in fixes.items()
            if (finding.location.path, finding.symbol) not in self.refused
        }

    def _check_target(self, fix: Fix, earlier: list[Fix]) -> None:
        if not is_within(os.path.realpath(fix.path), os.path.realpath(self.project.files.root)):
            raise Unreadable("the file is outside the project")
        if not self.project.asked_about(fix.path):
            raise Unreadable("the file is not among the paths given")
        if not os.stat(fix.path).st_mode & 0o222:
            raise Unreadable("the file is read-only")
        others = {patch for other in earlier if other.path == fix.path for patch in other.patches}
        patched(fix.original, [*{*fix.patches, *others}])

    def _texts(self, fixes: dict[Finding, Fix]) -> dict[str, str]:
        by_path = defaultdict(list)
        for fix in fixes.values():
            by_path[fix.path].append(fix)
        return self.after | {
            path: patched(group[0].original, [*{patch for fix in group for patch in fix.patches}])
            for path, group in by_path.items()
        }

    def _holds(self, finding: Finding, fixes: dict[Finding, Fix], trial: Outcome) -> bool:
        """The table is still there, readable, and now right."""
        path, offset = finding.subject or ("", 0)
        earlier = {patch for fix in fixes.values() if fix.path == fixes[finding].path for patch in fix.patches}
        moved = path, offset + sum(len(text) - (end - start) for start, end, text in earlier if end <= offset)
        if not (listed := trial.inventory.get(moved)):
            return False
        return not listed.table.missing_commas if finding.code == "table-missing-comma" else listed.status == "equal"


def _write(path: str, before: str, after: str) -> None:
    """The file is old or new at every moment, and keeps its mode."""
    path = os.path.realpath(path)
    with open(path, "rb") as file:
        if file.read() != encode(before):
            raise CannotRun(f"{shown(path)} changed while it was being checked, and was left as it is")
    handle, temporary = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".consistency-lint-")
    try:
        with open(handle, "wb") as new:
            new.write(encode(after))
            new.flush()
            os.fsync(handle)
        shutil.copymode(path, temporary)
        if os.name == "posix" and os.geteuid() == 0:  # as in a container: do not take the file over
            os.chown(temporary, os.stat(path).st_uid, os.stat(path).st_gid)
        os.replace(temporary, path)
    except BaseException:
        if os.path.exists(temporary):
            os.unlink(temporary)
        raise
    with open(path, "rb") as file:
        if file.read() != encode(after):
            raise CannotRun(f"{shown(path)} does not read back as it was written")


def _preview(path: str, before: str, after: str) -> str:
    name = shown(path)
    old, new = ([line + "\n" for line in text.split("\n")] for text in (before, after))
    for lines in (old, new):
        last = lines.pop()
        lines += [last + "\\ No newline at end of file\n"] * (last != "\n")
    diff = difflib.unified_diff(old, new, f"a/{plain(name)}", f"b/{plain(name)}")
    # Tabs and CRs are kept, so that the diff applies; anything else that a terminal would obey is not.
    return "".join(re.sub(r"[^\t\r\n]+|\r(?!\n)", lambda part: plain(part[0]), line) for line in diff)


def fix(project: Project, options: Namespace) -> Result:
    mender = _Mender(project)
    mender.plan()
    refusals = [f"not fixed: {symbol or 'a table'} in {path}: {why}" for (path, symbol), why in mender.refused.items()]
    done = f"{count(len(mender.fixed), 'finding')} in {count(len(mender.after), 'file')}"
    if options.diff:
        diff = "".join(_preview(path, mender.before[path], text) for path, text in mender.after.items())
        remaining = check(project.edited(mender.after))[0].report.total("error")
        notes = [*refusals, f"would fix {done}, leaving {count(remaining, 'error')}"]
        return Result(int(bool(diff or remaining)), diff, "".join(plain(note) + "\n" for note in notes))
    for path, text in mender.after.items():
        _write(path, mender.before[path], text)
    report = check(project.edited({}))[0].report
    report.findings = [
        replace(each, help=f"not fixed: {why}")
        if (why := mender.refused.get((each.location.path, each.symbol)))
        else each
        for each in report.findings
    ]
    report.counts["fixed"] = len(mender.fixed)
    report.checked += [f"fixed {each.symbol or 'a table'} at {each.location}" for each in mender.fixed]
    report.skipped += refusals
    return verdict(report, options)
