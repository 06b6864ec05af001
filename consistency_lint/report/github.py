"""GitHub Actions annotations."""

from consistency_lint.findings import Finding, Report
from consistency_lint.report.safe import plain
from consistency_lint.report.text import summary


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return plain(_data(text).replace(":", "%3A").replace(",", "%2C"))


def _annotation(finding: Finding) -> str:
    place = finding.location
    where = f"file={_property(place.path)},line={place.line},col={place.column},endColumn={place.column + place.width}"
    message = "\n".join(map(plain, (finding.message, *finding.notes)))
    return f"::{finding.severity} {where},title={finding.code}::{_data(message)}"


def render_github(report: Report, colour: bool) -> str:
    return "\n".join([*map(_annotation, report.findings), *summary(report), ""])
