"""`[[table]]` rules. Whatever cannot be compared is a finding, never a pass."""

import os
from collections.abc import Iterator
from dataclasses import replace

from consistency_lint.checks.drift import drift_finding, refusing
from consistency_lint.checks.outcome import Listed, Outcome
from consistency_lint.config.model import Contract, TableRule
from consistency_lint.errors import Missing, NotAllowed, Unreadable
from consistency_lint.findings import Finding, Location
from consistency_lint.project import Project
from consistency_lint.tables.align import Edit
from consistency_lint.tables.compare import Comparison, compare
from consistency_lint.tables.lookup import find_table
from consistency_lint.tables.recognise import recognise
from consistency_lint.tables.relate import relate
from consistency_lint.tables.relation import Relation, whole
from consistency_lint.tables.table import Canon, Table
from consistency_lint.wording import count


class Unusable(Exception):
    """A table that was found and cannot be compared."""

    def __init__(self, code: str, message: str, location: Location, table: Table) -> None:
        super().__init__(message)
        self.code, self.location, self.table = code, location, table


def tables_at(project: Project, reference: str) -> list[Table]:
    """`PATH::SYMBOL` is one table; `kernel:ID::SYMBOL` is one for each combination of that kernel's sweep."""
    path, _, symbol = reference.partition("::")
    if path.startswith("kernel:"):
        from consistency_lint.ptx.variants import variants

        rule = next((rule for rule in project.config.kernels if rule.id == path.removeprefix("kernel:")), None)
        if not rule:
            raise Missing(f"no kernel has the id `{path.removeprefix('kernel:')}`")
        found = (variants(rule, values, project.files, project.commands) for values in rule.combinations())
        documents = [variant.document for each in found for variant in each]
    else:
        documents = [project.files.document(path.replace("\\", "/"))]
    return [_usable(find_table(document, symbol)) for document in documents]


def _usable(table: Table) -> Table:
    for span, reason, entry in table.problems:
        part = f"entry {entry} of " if entry is not None and table.notation != "scalar" else ""
        message = f"{part}{table.label} cannot be evaluated: {reason}"
        raise Unusable("table-unreadable", message, table.document.text.locate(*span), table)
    if not table.values:
        raise Unusable("table-length", f"{table.label} is empty", table.location, table)
    return table


def canon_for(project: Project, rule: TableRule, copy: Table | None = None) -> Canon | None:
    """None for a formula whose length only the copy can give."""
    if rule.canonical.startswith("formula:"):
        from consistency_lint.formula import Formula

        formula = Formula(rule.canonical.removeprefix("formula:"), ["i"])
        length = rule.length or (len(copy.stored) if copy else 0)
        return Canon(rule.canonical, tuple(whole(formula({"i": i})) for i in range(length))) if length else None
    if "::" in rule.canonical:
        return Canon.of(tables_at(project, rule.canonical)[0])
    return project.library.get(rule.canonical)


def check_table_rule(project: Project, rule: TableRule, outcome: Outcome) -> Iterator[Finding]:
    canon, usable = None, True
    try:
        canon = canon_for(project, rule)
    except (Unreadable, Unusable, NotAllowed) as error:
        usable = False
        yield _cannot_compare(rule, error)
    if canon and canon.table:
        outcome.originals.add(canon.table.identity)
        outcome.inventory.setdefault(canon.table.identity, Listed(canon.table))
        yield from _declared_length(rule, canon.table)
    if canon and rule.length and "slice" not in rule.contract.flags:
        length = canon.index_of(len(canon.values) - 1) + 1
        if length != rule.length:
            message = f"{canon.label} has {count(length, 'entry')}, but the rule pins {rule.length:,}"
            place = canon.table.location if canon.table else rule.location
            yield Finding("table-length", message, place, rule=rule.id, canonical=canon.id)
    for reference in rule.copies:
        try:
            for copy in tables_at(project, reference):
                outcome.pinned.add(copy.identity)
                if usable and (against := canon or canon_for(project, rule, copy)):
                    yield from _check_copy(project, rule, against, copy, outcome)
        except (Unreadable, Unusable, NotAllowed) as error:
            yield _cannot_compare(rule, error)
    if usable and not canon:
        outcome.report.skipped.append(f"the length of {rule.id}: its formula has no `length`")


def _cannot_compare(rule: TableRule, error: Exception) -> Finding:
    finding = Finding("table-unreadable", str(error), rule.location, rule=rule.id, canonical=rule.canonical)
    if isinstance(error, Unusable):
        return replace(finding, code=error.code, location=error.location, symbol=error.table.name)
    if isinstance(error, NotAllowed):
        return replace(finding, code="not-checked", severity="warning", message=f"{rule.id} was not run: {error}")
    return replace(finding, code="table-missing") if isinstance(error, Missing) else finding


def _wrong_length(rule: TableRule, table: Table, problem: str) -> Finding:
    message = f"{table.label} {problem}"
    return Finding("table-length", message, table.location, rule=rule.id, symbol=table.name, lines=table.lines)


def _declared_length(rule: TableRule, table: Table) -> Iterator[Finding]:
    if table.size is not None and table.size != len(table.stored):
        yield _wrong_length(rule, table, f"is declared with {count(table.size, 'entry')} and has {len(table.values):,}")


def _copy_length(rule: TableRule, comparison: Comparison) -> Iterator[Finding]:
    """What may be wrong with a copy's length though every entry that it has is right."""
    copy, flags = comparison.table, rule.contract.flags
    yield from _declared_length(rule, copy)
    if "slice" in flags and rule.length not in (None, comparison.compared):
        yield _wrong_length(
            rule, copy, f"covers {count(comparison.compared, 'entry')}, but the rule pins {rule.length}"
        )
    if (len(copy.stored) > len(comparison.found) or comparison.repeats > 1) and not flags & {"padded", "any"}:
        needs = f"{comparison.canon.label} needs {comparison.period:,}"
        yield _wrong_length(rule, copy, f"is declared with {count(len(copy.stored), 'entry')} where {needs}")


def under_contract(project: Project, copy: Table, canon: Canon, contract: Contract) -> tuple[Comparison, list[Edit]]:
    """The comparison that the contract calls for, and the edits that it does not excuse."""
    flags = contract.flags
    anything = "any" in flags
    transform = Relation(
        scale=contract.scale, offset=contract.offset, reverse="reversed" in flags, spaced="spaced" in flags
    )
    options = [
        relate(copy, form, None if flags & {"any", "inferred"} else transform) for form in project.library.forms(canon)
    ]
    comparison = min(options, key=lambda each: each.cost)
    if comparison.rounded and not anything and "rounded" not in flags:
        comparison = (
            compare(copy, comparison.canon, comparison.relation, comparison.alignment.before, exact=True) or comparison
        )
    edits = list(comparison.edits)
    # One or two agreeing entries are a slice of almost anything.
    is_slice = (anything or "slice" in flags) and len(comparison.covered) >= min(4, len(comparison.found))
    edits += [] if is_slice else comparison.missing
    edits += [] if anything or "padded" in flags else comparison.extra
    return comparison, edits


def _place(table: Table) -> tuple[str, int]:
    return os.path.realpath(table.document.text.file.key), table.identity[1]


def _check_copy(project: Project, rule: TableRule, canon: Canon, copy: Table, outcome: Outcome) -> Iterator[Finding]:
    if canon.table and _place(canon.table) == _place(copy):
        message = f"{copy.label} is compared with itself"
        raise Unusable("table-unreadable", message, copy.location, copy)
    comparison, edits = under_contract(project, copy, canon, rule.contract)
    findings = [_drift(project, rule, comparison, edits)] if edits else list(_copy_length(rule, comparison))
    outcome.record(comparison, differs=bool(findings))
    extent = f"{count(comparison.compared, 'entry')}, {comparison.describe()}"
    line = f"{rule.id}: {copy.label} agrees with {canon.label} ({extent})"
    if not findings and line not in outcome.report.checked:
        outcome.report.checked.append(line)
    yield from findings


def _drift(project: Project, rule: TableRule, comparison: Comparison, edits: list[Edit]) -> Finding:
    copy, canon = comparison.table, comparison.canon
    inferred, remaining = under_contract(project, copy, canon, Contract("any", flags=frozenset({"any"})))
    finding = drift_finding(comparison, edits, rule.id)
    if inferred.relation.terms != comparison.relation.terms and len(remaining) * 2 < len(edits):
        terms = ", ".join(inferred.terms) or "equal"
        if remaining and rule.contract.text is None:
            finding = drift_finding(inferred, remaining, rule.id)
        note = f"the copy is {'otherwise ' * bool(remaining)}{canon.label} under `{terms}`"
        note += f", and the rule says `{rule.contract.text or 'equal'}`"
        reason = "the copy may be meant to differ as it does"
        return refusing(
            replace(finding, notes=(note, *finding.notes)), reason, f'if that is meant, set relation = "{terms}"'
        )
    original = recognise(canon.table, project.library) if canon.table else None
    if original and original.drifted:
        reason = f"it is {canon.label} that differs from {original.comparison.canon.id}"
        return refusing(finding, reason, f"mend the canonical table: {reason}")
    return finding
