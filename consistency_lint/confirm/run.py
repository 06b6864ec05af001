"""Confirms pinned kernels: finds each one's code, picks a back end, and runs its op."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from consistency_lint.backends.cpu.backend import CpuBackend
from consistency_lint.backends.cuda import CudaBackend
from consistency_lint.backends.interface import Backend, BadArguments, Kernel, KernelFault
from consistency_lint.checks.modules import with_values
from consistency_lint.checks.pinned_kernels import no_kernel
from consistency_lint.config.model import KernelRule
from consistency_lint.confirm import dequantize, exhaustive, gemv, matmul, same_as
from consistency_lint.confirm.job import Failed, Job, Verdict
from consistency_lint.confirm.progress import progress
from consistency_lint.errors import CannotRun, NoDevice, NotAllowed, Unreadable
from consistency_lint.findings import Checked, Finding, Report, Skipped
from consistency_lint.project import Project
from consistency_lint.ptx.cuda_c import Options, compile_to_ptx, is_mangled
from consistency_lint.ptx.module import Module
from consistency_lint.ptx.variants import substitute, variants
from consistency_lint.source.templates import Values
from consistency_lint.wording import assignments, count, some

OPS: dict[str, Callable[[Job], Verdict]] = {
    "gemv": gemv.confirm,
    "dequantize": dequantize.confirm,
    "matmul": matmul.confirm,
    "same-as": same_as.confirm,
    "exhaustive": exhaustive.confirm,
}


def choose_backend(name: str, report: Report) -> Backend:
    backend: Backend
    try:
        backend = CpuBackend() if name == "cpu" else CudaBackend()
    except NoDevice as error:
        if name == "cuda":
            raise
        backend = CpuBackend()
        report.skipped.append(Skipped("the GPU", str(error)))
    report.backend = backend.name
    report.checked.append(Checked(f"ran on the {backend.name} back end ({backend.description})"))
    return backend


def kernels_of(project: Project, rule: KernelRule, values: Values) -> Iterator[Kernel]:
    entry = substitute(rule.entry, values)
    for _, code in variants(rule, values, project.files, project.commands):
        if isinstance(code, Module):
            if code.holes:
                raise CannotRun(f"{code.location}: the module is a template; give {some(code.holes)} values in `sweep`")
            yield Kernel(code, entry)
            continue
        folders = [os.path.dirname(code.text.file.key), *map(project.files.path, rule.include)]
        defines = {name: substitute(str(value), values) for name, value in rule.defines.items()}
        module = compile_to_ptx(code, Options(folders, defines, rule.arch), project.files.inputs)
        names = [entry] if entry in module.entries else [name for name in module.entries if is_mangled(entry, name)]
        if len(names) != 1:
            raise CannotRun(
                f"the compiled module has {count(len(names), 'entry')} named {entry}; it has {some(module.entries)}"
            )
        yield Kernel(module, names[0])


def jobs_of(project: Project, rule: KernelRule, values: Values, backend: Backend) -> Iterator[Job]:
    assert rule.confirm
    others = [*kernels_of(project, rule.confirm.other[0], values)] if rule.confirm.other else [None]
    for kernel in kernels_of(project, rule, values):
        yield from (Job(rule, rule.confirm, values, kernel, other, backend, project.library) for other in others)


def judge(job: Job) -> Verdict:
    try:
        return OPS[job.spec.op](job)
    except Failed as failure:
        return Verdict([failure.finding])
    except KernelFault as fault:
        return Verdict([job.finding("kernel-fault", f": {fault}", location=fault.location)])
    except BadArguments as error:
        return Verdict([job.finding("ptx-params", f": {error}")])


def _second_opinion(job: Job, verdict: Verdict) -> Iterator[Finding]:
    """After a failure on a GPU, the CPU says whether the source is at fault."""
    try:
        again = judge(replace(job, backend=CpuBackend()))
    except CannotRun as error:
        again, note = Verdict(), f"the CPU back end gives no second opinion: {error}"
    else:
        note = "the source is wrong: the CPU back end finds a fault too"
        if not again.findings:
            note = "it passes on the CPU: the two disagree, which points at the toolchain, the driver or a race"
    for finding in verdict.findings:
        seen = [
            f"on the CPU: {each.location}: {each.message}" for each in again.findings if each.message != finding.message
        ]
        yield replace(finding, notes=(*finding.notes, note, *seen[:1]))


def confirm(project: Project, rules: Sequence[KernelRule], backend: Backend, report: Report) -> list[str]:
    """Returns why each kernel that has no verdict could not be run."""
    problems = []
    for rule in progress(rules, "confirm", len(rules), "kernel"):
        try:
            _confirm_rule(project, rule, backend, report)
        except (CannotRun, NotAllowed) as error:
            problems.append(f"{rule.id}: {error}")
            report.skipped.append(Skipped(rule.id, str(error)))
            report.findings.append(Finding("not-checked", problems[-1], rule.location, "warning", rule.id))
        except Unreadable as error:
            report.findings.append(no_kernel(rule, error))
    report.counts["files"] = len(project.files.named)
    return problems


def _confirm_rule(project: Project, rule: KernelRule, backend: Backend, report: Report) -> None:
    for values in rule.combinations():
        for job in jobs_of(project, rule, values, backend):
            verdict = judge(job)
            report.counts.update(kernels=1, cases=verdict.cases)
            if verdict.findings:
                findings = _second_opinion(job, verdict) if backend.name == "cuda" else verdict.findings
                report.findings += [with_values(finding, [values] if values else []) for finding in findings]
                continue
            swept = f" ({assignments(values)})" if values else ""
            report.checked.append(Checked(f"{rule.entry} {verdict.coverage}{swept}", rule.id))
