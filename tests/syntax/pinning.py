"""Pins a batch of items to originals, and gives each rule's verdict from one run of `check`."""

from typing import NamedTuple

from items import Item, lines

AGREES, DRIFTS, REFUSED = "agrees", "drifts", "is refused"
DRIFT_CODES = {"table": {"table-drift", "table-length"}, "fact": {"fact-drift"}, "struct": {"struct-layout"}}

# By default a table may be rounded, a group may lack members, and a struct may have another size.
STRICTLY = {"table": "relation = 'equal'", "fact": "complete = true", "struct": "array = true"}


class Pin(NamedTuple):
    kind: str  # of the rule
    item: Item
    symbol: str
    original: str  # defines `original`: in C for a struct, or else in Python


class Verdict(NamedTuple):
    outcome: str
    message: str = ""

    def __str__(self):
        return f"{self.outcome} ({self.message})" if self.message else self.outcome


def check_in(project, language, items):
    for name, text in language.manifest(items).items():
        project.write(name, text)
    for item in items:
        for name, text in item.checked_in.items():
            project.write(f"src/{item.folder}/{name}", text)


def verdicts(project, pins):
    """A copy may be among the pins only once, since one cause is reported only once."""
    rules = []
    for at, pin in enumerate(pins):
        original = f"originals/{at}.{'h' if pin.kind == 'struct' else 'py'}"
        project.write(original, pin.original)
        copy = f"src/{pin.item.folder}/{next(iter(pin.item.files))}::{pin.symbol.replace('$', str(pin.item.number))}"
        keys = f"id = 'rule-{at}'", f"canonical = '{original}::original'", f"copies = ['{copy}']", STRICTLY[pin.kind]
        rules.append(lines(f"[[{pin.kind}]]", *keys))
    project.config(lines("exclude = ['originals/']", *rules))
    run = project.check()
    assert run.out, run.err
    report = run.data
    assert "failures" not in report
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    return [verdict(pin, [each for each in errors if each["rule"] == f"rule-{at}"]) for at, pin in enumerate(pins)]


def verdict(pin, errors):
    codes, message = {error["code"] for error in errors}, "; ".join(error["message"] for error in errors)
    if not codes:
        return Verdict(AGREES)
    if codes == {"table-unreadable"}:
        return Verdict(REFUSED, message)
    if codes <= DRIFT_CODES[pin.kind]:
        return Verdict(DRIFTS, message)
    return Verdict(f"gives {' and '.join(sorted(codes))}", message)
