"""GitLab's Code Quality report."""

from consistency_lint.findings import Report
from consistency_lint.report.as_json import dumps
from consistency_lint.report.fingerprints import fingerprints
from consistency_lint.report.safe import plain
from consistency_lint.report.text import headline


def render_gitlab(report: Report, colour: bool) -> str:
    issues = [
        {
            "description": plain(headline(finding)),
            "check_name": finding.code,
            "fingerprint": fingerprint,
            "severity": "major" if finding.severity == "error" else "minor",
            "location": {"path": finding.location.path, "lines": {"begin": finding.location.line}},
        }
        for finding, fingerprint in zip(report.findings, fingerprints(report.findings), strict=True)
    ]
    return dumps(issues)
