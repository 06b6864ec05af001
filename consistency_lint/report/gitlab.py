"""GitLab's Code Quality report."""

from collections import Counter
from hashlib import sha256

from consistency_lint.findings import Report
from consistency_lint.report.as_json import dumps
from consistency_lint.report.safe import plain
from consistency_lint.report.text import headline


def render_gitlab(report: Report, colour: bool) -> str:
    issues = []
    seen: Counter[object] = Counter()
    for finding in report.findings:
        # No line number, so that a finding keeps its identity when the code above it moves.
        key = finding.code, finding.location.path, finding.symbol, finding.message
        seen[key] += 1
        issues.append(
            {
                "description": plain(headline(finding)),
                "check_name": finding.code,
                "fingerprint": sha256(ascii((key, seen[key])).encode()).hexdigest(),
                "severity": "major" if finding.severity == "error" else "minor",
                "location": {"path": finding.location.path, "lines": {"begin": finding.location.line}},
            }
        )
    return dumps(issues)
