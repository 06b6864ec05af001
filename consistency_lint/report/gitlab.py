"""GitLab's Code Quality report."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from consistency_lint.findings import Finding, Report
from consistency_lint.report.as_json import dumps
from consistency_lint.report.fingerprints import fingerprints
from consistency_lint.report.paths import FromRoot
from consistency_lint.report.safe import plain
from consistency_lint.report.text import headline


def _issue(finding: Finding, fingerprint: str, root: FromRoot) -> dict[str, Any]:
    return {
        "description": plain(root.message(headline(finding))),
        "check_name": finding.code,
        "fingerprint": fingerprint,
        "severity": "major" if finding.severity == "error" else "minor",
        "location": {"path": root.path(finding.location.path), "lines": {"begin": finding.location.line}},
    }


def _failure(why: str) -> dict[str, Any]:
    """The format has no place for it but an issue, and an empty list would read as every issue mended."""
    return {
        "description": plain(f"consistency-lint did not complete: {why}"),
        "check_name": "consistency-lint",
        "fingerprint": sha256(ascii(why).encode()).hexdigest(),
        "severity": "blocker",
        "location": {"path": ".", "lines": {"begin": 1}},
    }


def render_gitlab(report: Report, colour: bool, failures: Sequence[str]) -> str:
    root = FromRoot(report)
    issues = [_failure(root.message(why)) for why in dict.fromkeys(failures)]
    for finding, fingerprint in zip(report.findings, fingerprints(report.findings), strict=True):
        issues.append(_issue(finding, fingerprint, root))
    return dumps(issues)
