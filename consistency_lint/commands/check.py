"""`check`."""

from argparse import Namespace

from consistency_lint.cache import Result
from consistency_lint.checks.run import check
from consistency_lint.commands.common import exit_with, project_for
from consistency_lint.inputs import Inputs


def run(options: Namespace, inputs: Inputs) -> Result:
    project = project_for(options, inputs)
    if options.fix or options.diff:
        from consistency_lint.commands.fix import fix

        inputs.repeatable = False
        return fix(project, options)
    report = check(project)[0].report
    compared = any(report.counts[kind] for kind in ("tables", "modules", "kernels", "facts", "structs"))
    incomplete = []
    if not compared and (project.config.tables or project.config.kernels) and report.findings:
        incomplete.append("nothing was checked: no rule could be run")
    elif not compared and not report.counts["files"]:
        incomplete.append("nothing to check: no source file was read")
    return exit_with(report, options, incomplete=incomplete)
