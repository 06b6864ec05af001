"""Words a comparison that failed as a finding."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, islice

from consistency_lint.errors import Unreadable
from consistency_lint.findings import Finding, Fix, Location, Mismatch
from consistency_lint.tables.align import Edit
from consistency_lint.tables.compare import Comparison
from consistency_lint.tables.mismatches import mismatches
from consistency_lint.tables.patterns import reason, sketch
from consistency_lint.tables.repair import fix_of, repairs
from consistency_lint.wording import count, ranges

_SHOWN = 5
FIX_HELP = "`consistency-lint check --fix` rewrites it"


def drift_finding(comparison: Comparison, edits: Sequence[Edit], rule: str | None = None) -> Finding:
    table, canon = comparison.table, comparison.canon
    edits = sorted(edits, key=lambda edit: (edit.at, edit.source))
    wrong = mismatches(comparison, edits)
    first = min(wrong, key=lambda each: each.location or ())
    only_ends = not comparison.edits
    relation = comparison.describe(ends=False)
    notes = _details(comparison, wrong)
    if why := reason(comparison):
        notes.insert(0, f"{why}; {count(len(wrong), 'entry')}")
    if len(wrong) > _SHOWN:
        notes.append(f"where: {sketch((each.index_ for each in wrong), len(canon.values))}")
    if relation != "equal":
        notes.append(f"relation: {relation}")
    if len(table.stored) > len(table.values):
        notes.append(f"{len(table.values)} of the {table.size} declared entries are written; the rest are zero-filled")
    return Finding(
        "table-length" if only_ends else "table-drift",
        _headline(comparison, wrong, only_ends=only_ends),
        table.locate(edits[0].at),
        rule=rule,
        symbol=table.name or None,
        canonical=canon.id,
        relation=relation,
        mismatches=tuple(wrong),
        related=_original(comparison, first),
        label=f"index {first.index_}" + f" ({first.kind})" * (first.kind != "changed"),
        notes=tuple(notes),
        help=FIX_HELP,
        lines=table.lines,
        subject=table.identity,
        fix=lambda: fix_of(table, repairs(comparison, edits)),
    )


def refusing(finding: Finding, reason: str, advice: str) -> Finding:
    def refuse() -> Fix:
        raise Unreadable(reason)

    return replace(finding, fix=refuse, help=advice)


def _headline(comparison: Comparison, wrong: list[Mismatch], *, only_ends: bool) -> str:
    copy, canon = comparison.table.label, comparison.canon
    kinds = {each.kind for each in wrong}
    indices = ranges(each.index_ for each in wrong)
    entries = f"entry {indices}" if indices.isdecimal() else f"entries {indices}"
    if only_ends:
        written, needed = len(comparison.found), len(comparison.expected)
        detail = f": {entries} {'is' if indices.isdecimal() else 'are'} {wrong[0].kind}" if len(kinds) == 1 else ""
        return f"{copy} has {count(written, 'entry')} where {canon.label} needs {needed:,}{detail}"
    if len(kinds) == 1 and (kind := kinds.pop()) != "changed":
        if kind == "surplus":
            return f"{copy} differs from {canon.label}: a surplus entry stands before {entries}"
        return f"{copy} differs from {canon.label}: {entries} {'is' if indices.isdecimal() else 'are'} {kind}"
    total = canon.index_of(len(canon.values) - 1) + 1
    return f"{copy} differs from {canon.label} at {len({each.index_ for each in wrong}):,} of {count(total, 'entry')}"


def _original(comparison: Comparison, mismatch: Mismatch) -> Location | None:
    canon = comparison.canon
    return canon.table.locate(canon.entry_of(mismatch.index_)) if canon.table else None


def both_bases(value: str, digits: int) -> str:
    number = value.lstrip("-")
    if not number.isdecimal() or len(number) > 80:
        return value
    return f"{value} ({'-' * value.startswith('-')}0x{int(number):0{digits}x})"


def _details(comparison: Comparison, wrong: list[Mismatch]) -> list[str]:
    widest = max((int(text).bit_length() for _, _, text, *_ in wrong[:64] if text and text.isdecimal()), default=8)
    digits = next((bits // 4 for bits in (8, 16, 32, 64) if widest <= bits), 0)
    notes: list[str] = []
    hidden = len(wrong)
    # A run of dropped entries is one edit, and gets one line.
    runs = groupby(wrong, key=lambda each: each.location if each.kind == "dropped" else id(each))
    for _, group in islice(runs, _SHOWN):
        run = list(group)
        hidden -= len(run)
        each, original = run[0], _original(comparison, run[0])
        found = f"found {both_bases(each.found, digits)}" if each.found else "found nothing"
        expected = f"expected {both_bases(each.expected, digits)}" if each.expected else "expected nothing"
        place = f" at {each.location.line}:{each.location.column}" if each.location else ""
        lead = f"index {ranges(one.index_ for one in run)}{place}: " if len(wrong) > 1 else ""
        source = f"{original.path}:{original.line}" if original else comparison.canon.id
        notes.append(f"{lead}{found}, {expected}{', ...' * (len(run) > 1)} from {source}")
    return notes + [f"and {hidden:,} more; `--output-format json` lists them all"] * bool(hidden)
