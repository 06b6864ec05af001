"""`diff A B`: compares two tables, with A as the original."""

import os
from argparse import Namespace
from dataclasses import replace

from consistency_lint.checks.ledger import Ledger
from consistency_lint.checks.pinned_tables import check_table_rule
from consistency_lint.commands.common import exit_with, project_for
from consistency_lint.commands.result import Result
from consistency_lint.config.load import parse_contract
from consistency_lint.config.model import Contract, TableRule
from consistency_lint.errors import CannotRun, Missing
from consistency_lint.findings import Location
from consistency_lint.references import InFile, Known, Reference, Written, parse_reference
from consistency_lint.system.inputs import Inputs


def _parse(text: str) -> Reference:
    """A path in an argument is relative to the working directory, and not to the project."""
    reference = parse_reference(text)
    return reference._replace(path=os.path.abspath(reference.path)) if isinstance(reference, InFile) else reference


def run(options: Namespace, inputs: Inputs) -> Result:
    project = project_for(options, inputs)
    original, copy = _parse(options.a), _parse(options.b)
    if not isinstance(copy, Written):
        original, copy = copy, original
    if not isinstance(copy, Written):
        raise CannotRun("at least one side must be PATH::SYMBOL")
    try:
        contract = parse_contract(options.relation) if options.relation else Contract(is_inferred=True)
        if isinstance(original, Known):
            project.library.get(original.id)
    except (ValueError, Missing) as error:
        raise CannotRun(str(error)) from None
    rule = TableRule("diff", Location("<arguments>"), original, (copy,), None, contract)
    ledger = Ledger()
    report = ledger.report
    for finding in check_table_rule(project, rule, ledger):
        if finding.code not in ("table-drift", "table-length"):
            raise CannotRun(finding.message)
        report.findings.append(replace(finding, rule=None, reason="the two were asked to agree", help="", fix=None))
    report.checked = [checked._replace(rule=None) for checked in report.checked]
    report.counts.update(files=len(project.files.named), tables=2)
    return exit_with(report, options)
