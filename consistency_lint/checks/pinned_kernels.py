"""`[[kernel]]` rules: the entry and its parameters."""

import re
from collections.abc import Iterator
from dataclasses import replace

from consistency_lint.checks.launchers import check_launcher
from consistency_lint.checks.ledger import Ledger
from consistency_lint.checks.modules import Subject, with_values
from consistency_lint.config.model import KernelRule
from consistency_lint.errors import NotAllowed, Unreadable
from consistency_lint.findings import Checked, Finding
from consistency_lint.project import Project
from consistency_lint.ptx.cuda_c import kernels_in
from consistency_lint.ptx.module import Module, Param
from consistency_lint.ptx.variants import NoEntry, Variant, substitute, variants
from consistency_lint.source.templates import Values
from consistency_lint.wording import count


def no_kernel(rule: KernelRule, error: Exception) -> Finding:
    """The finding for a rule whose code could not be had."""
    if isinstance(error, NotAllowed):
        return Finding("not-checked", f"{rule.id} was not run: {error}", rule.location, "warning", rule.id)
    if isinstance(error, NoEntry):
        return Finding("ptx-entry", str(error), error.location, rule=rule.id, related=rule.location)
    return Finding("ptx-empty", str(error), rule.location, rule=rule.id)


def check_kernel_rule(project: Project, rule: KernelRule, subjects: list[Subject], ledger: Ledger) -> list[Finding]:
    """The modules that the rule covers are added to `subjects`, to be assembled with the rest."""
    sweeps: dict[Finding, list[Values]] = {}
    counts = {len(rule.params)} if rule.params is not None else set()
    combinations = rule.combinations() if rule.source or rule.command else []
    texts = set()
    for values in combinations:
        findings: list[Finding] = []
        try:
            for variant in variants(rule, values, project.files, project.commands):
                params = _params(variant, substitute(rule.entry, values))
                findings += _check_params(rule, variant, params)
                counts = {len(params)} if params is not None else counts
                texts.add(variant.document.text.value)
                if isinstance(variant.code, Module):
                    ledger.pinned.add(variant.code.identity)
                    subjects.append(Subject(variant.code, rule.id, values))
        except (Unreadable, NotAllowed) as error:
            findings.append(no_kernel(rule, error))
            values = {} if isinstance(error, NotAllowed) else values
        for finding in findings:
            sweeps.setdefault(replace(finding, symbol=rule.entry), []).extend([values] if values else [])
    result = [with_values(finding, where) for finding, where in sweeps.items()]
    if len(combinations) > 1 and len(texts) == 1 and not result and not rule.defines:
        message = f"the sweep of {rule.id} changes nothing: every combination gives the same code"
        result.append(Finding("not-checked", message, rule.location, "warning", rule.id))
    if rule.launcher:
        result += check_launcher(project, rule, counts.pop() if counts else None, ledger)
    if not result:
        parts = ["entry"] * bool(combinations) + ["parameters"] * (rule.params is not None and bool(combinations))
        parts += ["launcher"] * bool(rule.launcher)
        swept = f", in {count(len(combinations), 'variant')}" * (len(combinations) > 1)
        ledger.report.checked.append(Checked(f"{rule.entry} is as pinned ({', '.join(parts)}{swept})", rule.id))
    ledger.report.counts["kernels"] += bool(texts or rule.launcher)
    return result


def _params(variant: Variant, entry: str) -> tuple[Param, ...] | None:
    """None where only a compiler could tell. CUDA C parameters have names but no PTX type."""
    if isinstance(variant.code, Module):
        return variant.code.entries[entry].params
    if not (kernel := kernels_in(variant.code).get(entry)):
        return None
    names = re.finditer(r"(\w+)\s*(?:\[\w*\]\s*)?(?:,|$)", kernel[2])
    return tuple(Param(name[1], "", None, kernel.start(2) + name.start()) for name in names if name[1] != "void")


def _check_params(rule: KernelRule, variant: Variant, params: tuple[Param, ...] | None) -> Iterator[Finding]:
    if params is None:
        message = f"`{rule.entry}` comes from a macro, so only `confirm`, which compiles it, can check it"
        yield Finding("not-checked", message, rule.location, "warning", rule.id)
    if rule.params is None or params is None:
        return
    text = variant.document.text
    declared = ", ".join(map(str, params))
    notes = f"declared: {declared or 'none'}", f"pinned:   {', '.join(rule.params) or 'none'}"
    for number, (param, pinned) in enumerate(zip(params, rule.params, strict=False), 1):
        *kind, name = pinned.split()
        if name != param.name or (kind and param.type and f".{param.type}" not in (*kind, f".{kind[0]}")):
            message = f"parameter {number} of {rule.entry} is `{param}`, but the rule pins `{pinned}`"
            location = text.locate(param.at, param.at + len(param.name))
            yield Finding("ptx-params", message, location, rule=rule.id, notes=notes, related=rule.location)
            return
    if len(params) != len(rule.params):
        message = f"{rule.entry} has {count(len(params), 'parameter')}, but the rule pins {len(rule.params)}"
        at = params[min(len(rule.params), len(params) - 1)].at if params else text.value.find(rule.entry)
        yield Finding("ptx-params", message, text.locate(max(at, 0)), rule=rule.id, notes=notes, related=rule.location)
