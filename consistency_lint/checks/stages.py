"""The stages of `check`. Each is run again only if something that it rests on has changed."""

import os
import pickle
from collections.abc import Callable
from typing import NamedTuple

from consistency_lint.checks.ledger import Ledger
from consistency_lint.checks.survey import Survey
from consistency_lint.findings import Report
from consistency_lint.system.inputs import settings


class Stage(NamedTuple):
    name: str
    kinds: tuple[str, ...]  # what it takes from the survey
    run: Callable[[Survey, Ledger], None]


class Outcome(NamedTuple):
    report: Report
    named: set[str]  # the files that its rules name


# Each imports its code only when it runs, since on a cached run importing would take most of the time.
def _tables(found: Survey, ledger: Ledger) -> None:
    from consistency_lint.checks.tables import check_tables

    check_tables(found, ledger)


def _facts(found: Survey, ledger: Ledger) -> None:
    for project in found.workspace.projects:
        own = [each for each in found.groups if found.workspace.owns(project, each.identity.path)]
        if own or project.config.facts:
            from consistency_lint.checks.facts import check_facts

            ledger.report.findings += check_facts(project, own, ledger)


def _structs(found: Survey, ledger: Ledger) -> None:
    for project in found.workspace.projects:
        own = [each for each in found.structs if found.workspace.owns(project, each.identity.path)]
        if own or project.config.structs:
            from consistency_lint.checks.structs import check_structs

            ledger.report.findings += check_structs(project, own, ledger)


def _kernels(found: Survey, ledger: Ledger) -> None:
    if found.modules or any(project.config.kernels for project in found.workspace.projects):
        from consistency_lint.checks.kernels import check_kernels

        check_kernels(found, ledger)


TABLES = Stage("tables", ("tables", "not_read"), _tables)
KERNELS = Stage("kernels", ("modules",), _kernels)
STAGES = (TABLES, Stage("facts", ("groups",), _facts), Stage("structs", ("structs",), _structs), KERNELS)


def outcome_of(stage: Stage, found: Survey, ledger: Ledger) -> Outcome:
    stage.run(found, ledger)
    return Outcome(ledger.report, {path for project in found.workspace.projects for path in project.files.named})


def remembered(stage: Stage, found: Survey) -> Outcome:
    workspace = found.workspace
    top, inputs = workspace.top, workspace.top.files.inputs
    if not top.store.is_on or top.files.edits:
        return outcome_of(stage, found, Ledger())
    key = ascii((stage.name, os.getcwd(), top.paths, top.include_tests, top.ptxas, top.commands.allowed, settings()))
    holders = found.files_with(*stage.kinds)
    given = holders, [(each.project.config.path, each.sources) for each in workspace.members]
    if data := top.store.get(key):
        was_given, stamps, present, kept = pickle.loads(data)
        if was_given == given and inputs.still_hold(stamps, present):
            outcome: Outcome = pickle.loads(kept)
            return outcome

    for project in workspace.projects:
        project.files.forget()  # so that this stage is seen to read what an earlier one did too
    mark = inputs.mark
    outcome = outcome_of(stage, found, Ledger())
    used = inputs.noted_since(mark)
    configs = [path for project in workspace.projects for path in project.settings_files]
    stamps = {path: inputs.note(path) for path in (*used, *holders, *configs, *found.basis, *inputs.note_program())}
    if inputs.repeatable and all(map(inputs.is_settled, stamps.values())):
        top.store.put(key, pickle.dumps((given, stamps, inputs.present, pickle.dumps(outcome))))
    return outcome
