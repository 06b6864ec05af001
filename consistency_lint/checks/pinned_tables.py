"""`[[table]]` rules. Whatever cannot be compared is a finding, never a pass."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from consistency_lint.checks.ledger import Ledger, Listed
from consistency_lint.checks.resolve import Unusable, canon_for, tables_at
from consistency_lint.config.model import Contract, TableRule
from consistency_lint.errors import Missing, NotAllowed, Unreadable
from consistency_lint.findings import Checked, Finding, Skipped
from consistency_lint.project import Project
from consistency_lint.tables.compare.align import Edit
from consistency_lint.tables.compare.comparison import Comparison, Leeway
from consistency_lint.tables.compare.relation import Relation
from consistency_lint.tables.findings.drift import drift_finding, regrouped_finding, without_fix
from consistency_lint.tables.match.recognise import recognise
from consistency_lint.tables.match.relate import relate
from consistency_lint.tables.model import Canon, Table
from consistency_lint.tables.verdicts import policy
from consistency_lint.wording import count

_SHORTEST_SLICE = 4  # one or two agreeing entries are a slice of almost anything


class Held(NamedTuple):
    """The comparison that a contract calls for, and the edits that it does not excuse."""

    comparison: Comparison
    faults: list[Edit]


def check_table_rule(project: Project, rule: TableRule, ledger: Ledger) -> Iterator[Finding]:
    canon, is_usable = None, True
    try:
        canon = canon_for(project, rule)
    except (Unreadable, Unusable, NotAllowed) as error:
        is_usable = False
        yield _cannot_compare(rule, error)
    if canon:
        yield from _check_original(rule, canon, ledger)
    for reference in rule.copies:
        try:
            for copy in tables_at(project, reference):
                ledger.pinned.add(copy.identity)
                if is_usable and (against := canon or canon_for(project, rule, copy)):
                    yield from _check_copy(project, rule, against, copy, ledger)
        except (Unreadable, Unusable, NotAllowed) as error:
            yield _cannot_compare(rule, error)
    if is_usable and not canon and not rule.length:
        ledger.report.skipped.append(Skipped(f"the length of {rule.id}", "its formula has no `length`"))


def _cannot_compare(rule: TableRule, error: Exception) -> Finding:
    finding = Finding("table-unreadable", str(error), rule.location, rule=rule.id, canonical=str(rule.canonical))
    if isinstance(error, Unusable):
        return replace(finding, code=error.code, location=error.location, symbol=error.table.name)
    if isinstance(error, NotAllowed):
        return replace(finding, code="not-checked", severity="warning", message=f"{rule.id} was not run: {error}")
    return replace(finding, code="table-missing") if isinstance(error, Missing) else finding


def _check_original(rule: TableRule, canon: Canon, ledger: Ledger) -> Iterator[Finding]:
    if canon.table:
        ledger.originals.add(canon.table.identity)
        ledger.inventory.setdefault(canon.table.identity, Listed(canon.table))
        yield from _declared_length(rule, canon.table)
    if rule.length not in (None, canon.length) and "slice" not in rule.contract.flags:
        message = f"{canon.label} has {count(canon.length, 'entry')}, but the rule pins {rule.length:,}"
        place = canon.table.location if canon.table else rule.location
        yield Finding("table-length", message, place, rule=rule.id, canonical=canon.id, reason=policy.PINNED.reason)


def _wrong_length(rule: TableRule, table: Table, problem: str) -> Finding:
    return Finding(
        "table-length",
        f"{table.label} {problem}",
        table.location,
        rule=rule.id,
        symbol=table.name,
        reason=policy.PINNED.reason,
        lines=table.lines,
    )


def _declared_length(rule: TableRule, table: Table) -> Iterator[Finding]:
    if table.size not in (None, len(table.stored)):
        yield _wrong_length(rule, table, f"is declared with {table.size:,} entries and has {len(table.values):,}")


def _copy_length(rule: TableRule, comparison: Comparison) -> Iterator[Finding]:
    """What may be wrong with a copy's length though every entry that it has is right."""
    copy, contract = comparison.table, rule.contract
    yield from _declared_length(rule, copy)
    if "slice" in contract.flags and rule.length not in (None, len(comparison.entries)):
        yield _wrong_length(
            rule, copy, f"covers {count(len(comparison.entries), 'entry')}, but the rule pins {rule.length}"
        )
    is_padded = len(copy.stored) > len(comparison.found) or comparison.repeats > 1
    if is_padded and not contract.allows("padded"):
        needs = f"{comparison.canon.label} needs {comparison.period:,}"
        yield _wrong_length(rule, copy, f"is declared with {count(len(copy.stored), 'entry')} where {needs}")


def under_contract(project: Project, copy: Table, canon: Canon, contract: Contract) -> Held:
    flags = contract.flags
    transform = Relation(
        scale=contract.scale,
        offset=contract.offset,
        reverse="reversed" in flags,
        spaced="spaced" in flags,
        byte_swapped="byte-swapped" in flags,
    )
    leeway = Leeway(rounding=contract.allows("rounded"), reshaping="reshaped" in flags)
    forms = project.library.forms(canon)
    comparisons = (relate(copy, form, None if contract.infers else transform, leeway) for form in forms)
    # A shorter form may agree with the start of a copy, so what the contract does not excuse counts first.
    held = (Held(each, _faults(each, contract)) for each in comparisons)
    return min(held, key=lambda each: (len(each.faults), each.comparison.cost))


def _faults(comparison: Comparison, contract: Contract) -> list[Edit]:
    faults = list(comparison.edits)
    if not contract.allows("slice") or len(comparison.covered) < min(_SHORTEST_SLICE, len(comparison.found)):
        faults += comparison.missing
    if not contract.allows("padded"):
        faults += comparison.extra
    return faults


def _place(table: Table) -> tuple[str, int]:
    return os.path.realpath(table.document.text.file.key), table.identity.offset


def _check_copy(project: Project, rule: TableRule, canon: Canon, copy: Table, ledger: Ledger) -> Iterator[Finding]:
    if canon.table and _place(canon.table) == _place(copy):
        raise Unusable("table-unreadable", f"{copy.label} is compared with itself", copy.location, copy)
    held = under_contract(project, copy, canon, rule.contract)
    ledger.report.rules_run.add((rule.location, rule.id))
    comparison = held.comparison
    findings = list(_copy_length(rule, comparison))
    rows = None if rule.contract.allows("reshaped") else comparison.regrouping
    unreported = [repr(copy.shape.levels)] if rows else []
    if held.faults:
        unreported += [f"declared with {len(copy.stored)}"] if findings else []
        findings = [_drift(project, rule, held)]
    elif rows and not findings:
        findings = [regrouped_finding(comparison, rows, policy.PINNED, rule.id)]
    findings = [replace(each, other_faults=(*each.other_faults, *unreported)) for each in findings]
    ledger.record(comparison, differs=bool(findings))
    extent = f"{count(len(comparison.entries), 'entry')}, {comparison.describe()}"
    checked = Checked(f"{copy.label} agrees with {canon.label} ({extent})", rule.id)
    if not findings and checked not in ledger.report.checked:
        ledger.report.checked.append(checked)
    yield from findings


def _drift(project: Project, rule: TableRule, held: Held) -> Finding:
    comparison, faults = held
    copy, canon = comparison.table, comparison.canon
    verdict = policy.PINNED
    if rule.contract.infers and len(faults) * 2 > len(comparison.expected):
        verdict = verdict._replace(fix="unsafe")  # the rule leaves the relation open, and too little shows it
    finding = drift_finding(comparison, faults, verdict, rule.id)

    inferred = under_contract(project, copy, canon, Contract("any", flags=frozenset({"any"})))
    is_other_relation = inferred.comparison.relation.terms != comparison.relation.terms
    is_rounded = inferred.comparison.is_rounded and not comparison.is_rounded
    if (is_other_relation or is_rounded) and len(inferred.faults) * 2 < len(faults):
        terms = ", ".join(inferred.comparison.terms) or "equal"
        if inferred.faults and rule.contract.text is None:
            finding = drift_finding(*inferred, verdict, rule.id)
        note = f"the copy is {'otherwise ' if inferred.faults else ''}{canon.label} under `{terms}`"
        note += f", and the rule says `{rule.contract.text or 'equal'}`"
        finding = replace(finding, notes=(note, *finding.notes))
        if is_other_relation:
            advice = f'if that is meant, set relation = "{terms}"'
            return without_fix(finding, "the copy may be meant to differ as it does", advice)

    original = recognise(canon.table, project.library) if canon.table else None
    if original and original.is_fault:
        why = f"it is {canon.label} that differs from {original.comparison.canon.id}"
        return without_fix(finding, why, f"mend the canonical table: {why}")
    return finding
