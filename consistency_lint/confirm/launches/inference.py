"""Finds the launch of one kernel that no rule pins, and confirms it under that launch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from consistency_lint.backends.cpu.backend import CpuBackend, require_runnable
from consistency_lint.backends.interface import Backend, BadArguments
from consistency_lint.config.confirm import read_confirm
from consistency_lint.config.model import KernelRule
from consistency_lint.config.ops import Q8_1, Context
from consistency_lint.config.section import Section
from consistency_lint.confirm import causes
from consistency_lint.confirm.job import Job, Verdict
from consistency_lint.confirm.judge import judge
from consistency_lint.confirm.launches import words
from consistency_lint.confirm.launches.guesses import NoGuess, Target, pointers_of
from consistency_lint.confirm.launches.trials import Table, Trials, Tried, described
from consistency_lint.confirm.results import report_of
from consistency_lint.errors import CannotRun
from consistency_lint.findings import Finding, KernelResult, Report, Skipped
from consistency_lint.kernels.model import Kernel
from consistency_lint.kernels.ptx.usage import usage_of
from consistency_lint.kernels.signature import Block, Parameter
from consistency_lint.quants import QUANTS
from consistency_lint.tables.known.library import Library

_MOST_LAUNCHES = 3  # that get the whole set of probes
_AMBIGUOUS = (*words.DENSE, "FP4", Q8_1)  # as often another layout, or the type of something else


class Candidate(NamedTuple):
    name: str
    kernel: Kernel
    language: str
    parameters: Sequence[Parameter]  # with the best names and types that the project has for them
    formats: Sequence[str]  # the first is the weights'
    launched_with: Sequence[Block]
    rule: Table  # the keys of a `[[kernel]]` that find and compile it


def confirm_candidate(candidate: Candidate, backend: Backend[Kernel], library: Library) -> Report:
    try:
        return _Inference(candidate._replace(kernel=candidate.kernel.trimmed()), backend, library).report()
    except (CannotRun, BadArguments) as error:
        reason, cause = str(error), getattr(error, "cause", None) or causes.NOT_RUN
    except NoGuess as error:
        reason = f"no launch was found: {error}"
        cause = causes.ANOTHER_JOB if words.does_another_job(candidate.name) else causes.NO_LAUNCH
    name, quant, language = candidate.name, candidate.formats[0], candidate.language
    location, op = candidate.kernel.location, words.op_in(name)
    return Report(kernels=[KernelResult.not_run(name, location, reason, cause, op=op, quant=quant, language=language)])


class _Inference:
    def __init__(self, candidate: Candidate, backend: Backend[Kernel], library: Library) -> None:
        self._candidate, self._backend, self._library = candidate, backend, library
        name, usage = candidate.name, usage_of(candidate.kernel)
        quant, *others = candidate.formats
        inputs = pointers_of(candidate.parameters, usage)[1]
        op = words.op_in(name) or ("gemv" if len(inputs) > len(QUANTS[quant].buffers) else "dequantize")
        is_named = bool(words.op_in(name)) and not words.does_another_job(name) and set(others) <= {Q8_1}
        parameters, blocks = candidate.parameters, candidate.launched_with
        self._target = Target(name, op, quant, Q8_1 in others, parameters, usage, blocks, is_named)

    def _job(self, confirm: Table, backend: Backend[Kernel] | None = None) -> Job:
        """Read as a config is, so that a rule that `init` writes is the launch that ran."""
        candidate, errors = self._candidate, list[str]()
        rule = KernelRule(candidate.name, candidate.kernel.location, candidate.name, source=None)
        spec = read_confirm(Section(dict(confirm), "", errors), Context({}, QUANTS, lambda _: rule))
        assert spec and not errors, errors
        return Job(rule, spec, {}, candidate.kernel, backend or CpuBackend(), self._library)

    def report(self) -> Report:
        require_runnable(self._candidate.kernel)
        trials = Trials(self._target, self._job)
        believed: tuple[Table, Verdict] | None = None
        doubt = ""
        for tried in islice(trials.launches(), _MOST_LAUNCHES):
            if believed and tried.share_close < 1:
                break
            confirm, verdict = self._judged(tried.confirm)
            if not verdict.findings:
                return self._report(confirm, verdict)
            if self._target.op == "gemv" and not trials.is_linear(tried):
                doubt = doubt or f"with {described(confirm)}, twice x does not give twice the result"
            elif not believed and self._is_believed(tried, verdict.findings):
                believed = confirm, verdict
            doubt = doubt or f"with {described(confirm)}, {'; '.join(_gist(verdict.findings[0]))}"
            if believed and _is_explained(verdict.findings):
                break  # no other launch would mend that
        if believed:
            return self._report(*believed)
        if words.does_another_job(self._target.name):
            raise NoGuess("by its name it is no plain GEMV or dequantiser, and it does not run as one")
        raise NoGuess(doubt or trials.first_failure or "its parameters do not include the length of a row")

    def _precisions(self, confirm: Table) -> list[str | None]:
        """A looser one is tried only where the instructions show that it is the kernel's own."""
        usage, types = self._target.usage, confirm.get("types", {})
        if usage.has_dp4a and self._target.op == "gemv" and types.get("x") != Q8_1:
            return [Q8_1]
        return [None, usage.half_arithmetic] if usage.half_arithmetic not in (None, *types.values()) else [None]

    def _judged(self, confirm: Table) -> tuple[Table, Verdict]:
        for precision in self._precisions(confirm):
            confirm = confirm | {"precision": precision} if precision else confirm
            verdict = judge(self._job(confirm, self._backend))
            if not verdict.findings:
                break
        return confirm, verdict

    def _is_believed(self, tried: Tried, findings: Sequence[Finding]) -> bool:
        """Whether wrong results are more likely the kernel's doing than the guess's."""
        is_unwritten = any(mismatch.kind == "unwritten" for each in findings for mismatch in each.mismatches)
        if is_unwritten or any(each.code in ("kernel-fault", "ptx-params") for each in findings):
            return False
        if any(each.block_field == "grid" for each in findings) and self._target.quant not in _AMBIGUOUS:
            return True
        if self._target.quant in _AMBIGUOUS or words.does_another_job(self._target.name):
            return False
        return (self._target.is_named and tried.guess.is_supported) or _is_explained(findings)

    def _report(self, confirm: Table, verdict: Verdict) -> Report:
        findings = [each if each.block_field == "grid" else _as_warning(each) for each in verdict.findings]
        launch = f"inferred launch: {described(confirm)}"
        report = report_of(self._job(confirm), verdict._replace(findings=findings), launch)
        report.kernels[0] = report.kernels[0]._replace(
            inferred=self._candidate.rule | {"confirm": confirm}, language=self._candidate.language, launch_from="trial"
        )
        if (blocks := self._target.launched_with) and tuple(confirm["block"]) not in blocks:
            why = f"no working launch was found with its block of {list(blocks[0])}, so {confirm['block']} was used"
            report.skipped.append(Skipped(f"the call site of {self._target.name}", why))
        return report


def _is_explained(findings: Sequence[Finding]) -> bool:
    """A wrong launch gives noise. A misread field, another order or another layout is no noise."""
    return any(each.block_field or each.reason or each.code == "layout-mismatch" for each in findings)


def _gist(finding: Finding) -> Iterator[str]:
    yield finding.message
    if finding.code == "kernel-fault":
        yield f"at {finding.location}"
        yield from finding.notes


def _as_warning(finding: Finding) -> Finding:
    reason = "the launch was inferred, and the layout may be meant"
    return replace(finding, severity="warning", reason=reason, help="pin the kernel to make this an error; `init` does")
