"""What any PTX module must be: ASCII, and accepted by ptxas."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from consistency_lint.checks.ledger import Ledger
from consistency_lint.errors import CannotRun
from consistency_lint.findings import Finding, Skipped
from consistency_lint.kernels.ptx.module import Module, line_span
from consistency_lint.kernels.ptx.ptxas import Assembly, assemble, find_tool
from consistency_lint.project import Project
from consistency_lint.source.templates import Values
from consistency_lint.wording import assignments, some


class Subject(NamedTuple):
    module: Module
    rule: str | None = None
    values: Values | None = None


def find_ptxas(project: Project, ledger: Ledger) -> str | None:
    setting = project.ptxas or os.environ.get("CONSISTENCY_LINT_PTXAS")
    if not setting and project.config.ptxas:
        # The config comes with the checkout, so a program that it names is one of the checkout's commands.
        if project.commands.allowed:
            setting = project.files.path(project.config.ptxas)
        else:
            ledger.report.skipped.append(
                Skipped("the config's `ptxas`", "it needs --allow-commands, and --ptxas does not")
            )
    if setting:
        project.files.inputs.note(setting := os.path.abspath(setting))
        if not os.path.isfile(setting):
            raise CannotRun(f"there is no ptxas at {setting}")
    return setting or find_tool("ptxas", project.files.inputs)


def check_modules(project: Project, subjects: Sequence[Subject], ledger: Ledger) -> Iterator[Finding]:
    from concurrent.futures import ThreadPoolExecutor

    ptxas = find_ptxas(project, ledger)

    def attempt(module: Module) -> Assembly:
        if module.holes:
            return Assembly(not_assembled="a template whose holes have no values")
        return assemble(ptxas, module) if ptxas else Assembly(not_assembled="ptxas was not found")

    distinct = {subject.module.text.value: subject.module for subject in subjects}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = dict(zip(distinct, pool.map(attempt, distinct.values()), strict=True))
    sweeps: dict[Finding, list[Values]] = {}
    for module, rule, values in subjects:
        assembly = results[module.text.value]
        ledger.report.counts["modules"] += 1
        ledger.report.counts["assembled" if assembly.arch else "not_assembled"] += 1
        if assembly.not_assembled:
            ledger.not_assembled[assembly.not_assembled] += 1
            project.files.inputs.repeatable &= not assembly.is_late
        for finding in (*_non_ascii(module), *_assembly(project, module, assembly)):
            finding = replace(finding, rule=rule, symbol=next(iter(module.entries), None), lines=module.lines)
            sweeps.setdefault(finding, []).extend([values] if values else [])
    for finding, where in sweeps.items():
        yield with_values(finding, where)


def with_values(finding: Finding, where: Sequence[Values]) -> Finding:
    note = "with " + some((f"({assignments(values)})" for values in where), 4)
    return replace(finding, notes=(*finding.notes, note)) if where else finding


def _non_ascii(module: Module) -> Iterator[Finding]:
    """The first such character on each line."""
    from unicodedata import name

    for match in re.finditer(r"([^\x00-\x7f])[^\n]*", module.text.value):
        point = ord(match[1])
        what = f"U+{point:04X} {name(match[1], '')}".strip()
        what = f"the byte 0x{point & 255:02x}" if 0xDC80 <= point <= 0xDCFF else what
        what = "a byte-order mark" if point == 0xFEFF else what
        message = f"{what} in a PTX module; ptxas accepts only ASCII, even in comments"
        yield Finding("ptx-non-ascii", message, module.text.locate(*match.span(1)))


def _assembly(project: Project, module: Module, assembly: Assembly) -> Iterator[Finding]:
    if assembly.not_assembled and project.config.require_ptxas:
        message = f"the module was not assembled, and `require-ptxas` is set: {assembly.not_assembled}"
        notes: tuple[str, ...] = (f"holes: {some(module.holes)}",) if module.holes else ()
        yield Finding("ptx-assembly", message, module.location, notes=notes)
    fallback = f"assembled for {assembly.arch}, since this ptxas has no {module.target}"
    by_line: dict[int | None, list[str]] = {}
    for line, text in assembly.errors:
        by_line.setdefault(line, []).append(text)
    for line, (text, *more) in by_line.items():
        location = module.text.locate(*line_span(module.document, line)) if line else module.location
        notes = (*more, *[fallback] * (module.target not in (None, assembly.arch)))
        yield Finding("ptx-assembly", f"ptxas: {text}", location, notes=notes)
