"""`diff A B`: compares two tables, with A as the original."""

import os
from argparse import Namespace
from dataclasses import replace

from consistency_lint.cache import Result
from consistency_lint.checks.outcome import Outcome
from consistency_lint.checks.pinned_tables import check_table_rule
from consistency_lint.commands.common import project_for, verdict
from consistency_lint.config.load import parse_contract
from consistency_lint.config.model import Contract, TableRule
from consistency_lint.errors import CannotRun, Missing
from consistency_lint.findings import Location
from consistency_lint.inputs import Inputs


def _absolute(reference: str) -> str:
    path, separator, symbol = reference.partition("::")
    return os.path.abspath(path) + separator + symbol if separator and not path.startswith("kernel:") else reference


def run(options: Namespace, inputs: Inputs) -> Result:
    project = project_for(options, inputs)
    original, copy = (options.a, options.b) if "::" in options.b else (options.b, options.a)
    if "::" not in copy:
        raise CannotRun("at least one side must be PATH::SYMBOL")
    try:
        contract = (
            parse_contract(options.relation) if options.relation else Contract(flags=frozenset({"inferred", "rounded"}))
        )
        if "::" not in original and not original.startswith("formula:"):
            project.library.get(original)
    except (ValueError, Missing) as error:
        raise CannotRun(str(error)) from None
    rule = TableRule("diff", Location("<arguments>"), _absolute(original), (_absolute(copy),), None, contract)
    outcome = Outcome()
    report = outcome.report
    for finding in check_table_rule(project, rule, outcome):
        if not outcome.inventory.get(finding.subject or ("", 0)) and finding.code != "table-length":
            raise CannotRun(finding.message)
        report.findings.append(replace(finding, rule=None, help=""))
    report.checked = [line.removeprefix("diff: ") for line in report.checked]
    report.counts.update(files=len(project.files.named), tables=2)
    return verdict(report, options)
