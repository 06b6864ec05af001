"""`confirm`."""

from argparse import Namespace

from consistency_lint.cache import Result
from consistency_lint.checks.ignores import apply_ignores
from consistency_lint.commands.common import exit_with, project_for
from consistency_lint.confirm.run import choose_backend, confirm
from consistency_lint.errors import CannotRun
from consistency_lint.findings import Report, Skipped
from consistency_lint.inputs import Inputs
from consistency_lint.wording import count, suggestion


def run(options: Namespace, inputs: Inputs) -> Result:
    project = project_for(options, inputs)
    runnable = {rule.id: rule for rule in project.config.kernels if rule.confirm}
    for name in options.kernel or ():
        if name not in runnable:
            raise CannotRun(f"no [[kernel]] with a [kernel.confirm] has the id `{name}`{suggestion(name, runnable)}")
    if not runnable:
        where = "the config has none" if project.config.path else "there is no config; `init` starts one"
        raise CannotRun(f"nothing to confirm: that needs a [[kernel]] with a [kernel.confirm], and {where}")
    rules = [rule for name, rule in runnable.items() if name in (options.kernel or runnable)]
    report = Report()
    problems = confirm(project, rules, choose_backend(options.backend, report), report)
    if others := len(project.config.kernels) - len(rules):
        report.skipped.append(Skipped(f"{count(others, 'pinned kernel')} not selected, or with no [kernel.confirm]"))
    apply_ignores(project, project.config.ignores, report, ())
    return exit_with(report, options, incomplete=problems)
