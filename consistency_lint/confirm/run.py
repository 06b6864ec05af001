"""Confirms a project's kernels: builds their sources, runs them on every core, and gathers the results."""

from collections.abc import Callable, Sequence

from consistency_lint.backends.cpu.backend import CpuBackend
from consistency_lint.backends.cuda import CudaBackend
from consistency_lint.backends.interface import Backend
from consistency_lint.config.model import KernelRule, SameAs
from consistency_lint.confirm.discovery import Discovery
from consistency_lint.confirm.pinned import pinned_in
from consistency_lint.confirm.workers import Builds, as_they_finish
from consistency_lint.errors import NoDevice
from consistency_lint.findings import Checked, KernelResult, Report, Skipped
from consistency_lint.kernels.model import Kernel, Toolchain
from consistency_lint.project import Project

Listener = Callable[[KernelResult, int, int], None]  # told of each result, its number, and how many there will be


def runs_on_host(rule: KernelRule) -> bool:
    others = [spec.op.other for spec in rule.confirm if isinstance(spec.op, SameAs)]
    return all(each.is_on_host for each in (rule, *others))


def choose_backend(name: str, report: Report, *, only_on_host: bool) -> Backend[Kernel]:
    backend: Backend[Kernel]
    if only_on_host:
        report.backend = "host"
        return CpuBackend()  # which is given nothing to run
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


def confirm(
    project: Project,
    rules: Sequence[KernelRule],
    discovery: Discovery | None,
    backend: Backend[Kernel],
    toolchain: Toolchain,
    listener: Listener,
) -> Report:
    pinned = pinned_in(rules)
    requests = [request for each in pinned for request in each.requests(project)]
    builds = Builds([*requests, *(discovery.requests if discovery else ())], toolchain)
    tasks = [task for each in pinned for task in each.tasks(project, builds, backend)]
    report = Report()
    if discovery:
        tasks += discovery.tasks(builds, backend, requests, report)

    parts: dict[int, Report] = {}
    for number, part in as_they_finish(tasks, in_parallel=backend.name == "cpu"):
        parts[number] = part
        listener(part.kernels[0], len(parts), len(tasks))
    compilers = {each.compiler for part in parts.values() for each in part.kernels if each.compiler}
    report.checked += [Checked(f"compiled by {compiler}") for compiler in sorted(compilers)]
    for number in sorted(parts):
        report.add(parts[number])
    report.counts["files"] = len(project.files.named)
    return report
