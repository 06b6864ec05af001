"""SARIF 2.1.0, as GitHub code scanning reads it."""

import os
from typing import Any
from urllib.parse import quote

from consistency_lint import __version__
from consistency_lint.codes import CODES
from consistency_lint.findings import Finding, Location, Report
from consistency_lint.report.as_json import dumps
from consistency_lint.report.safe import plain


def _message(*lines: str) -> dict[str, str]:
    # `[text](target)` would become a link.
    return {"text": "\n".join(plain(line).replace("](", "\\](") for line in lines)}


def _location(place: Location) -> dict[str, Any]:
    region = {"startLine": place.line, "startColumn": place.column, "endColumn": place.column + max(place.width, 1)}
    return {"physicalLocation": {"artifactLocation": {"uri": quote(os.fsencode(place.path))}, "region": region}}


def _result(finding: Finding) -> dict[str, Any]:
    result = {
        "ruleId": finding.code,
        "ruleIndex": list(CODES).index(finding.code),
        "level": finding.severity,
        "message": _message(finding.message, *finding.notes),
        "locations": [_location(finding.location)],
    }
    if finding.related:
        what = "the canonical entry" if finding.canonical else "the rule"
        result["relatedLocations"] = [{"id": 1, **_location(finding.related), "message": _message(what)}]
    return result


def render_sarif(report: Report, colour: bool) -> str:
    rules = [
        {
            "id": name,
            "shortDescription": {"text": code.summary},
            "fullDescription": {"text": code.why},
            "help": {"text": code.remedy},
        }
        for name, code in CODES.items()
    ]
    notes = [f"checked: {line}" for line in report.checked] + [f"skipped: {line}" for line in report.skipped]
    notifications = [{"level": "note", "message": _message(note)} for note in notes]
    run = {
        "tool": {"driver": {"name": "consistency-lint", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(finding) for finding in report.findings],
    }
    return dumps({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
