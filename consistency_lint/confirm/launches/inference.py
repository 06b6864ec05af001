"""Confirms one kernel that no rule pins: under the launches of its call sites, or else under one found by trial."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from consistency_lint import limits
from consistency_lint.backends.cpu.backend import CpuBackend, require_runnable
from consistency_lint.backends.interface import Backend, BadArguments
from consistency_lint.config.confirm import read_confirm
from consistency_lint.config.formats.read import Formats, quant_of
from consistency_lint.config.model import KernelRule
from consistency_lint.config.ops import Q8_1, QUANTISED, Context
from consistency_lint.config.section import Section
from consistency_lint.confirm import causes
from consistency_lint.confirm.job import Job, Verdict
from consistency_lint.confirm.judge import judge
from consistency_lint.confirm.launches import blame, words
from consistency_lint.confirm.launches.binding import Launch, block_of, of_instance
from consistency_lint.confirm.launches.guesses import NoGuess, Table, Target, op_of
from consistency_lint.confirm.launches.hints import Hints
from consistency_lint.confirm.launches.served import round_sizes, with_shorter_rows
from consistency_lint.confirm.launches.trials import Trials, Tried, described
from consistency_lint.confirm.results import report_of
from consistency_lint.confirm.shaders import ready, require_its_width
from consistency_lint.errors import CannotRun
from consistency_lint.findings import Finding, KernelResult, Location, Report, Skipped
from consistency_lint.kernels.call_sites.search import Site
from consistency_lint.kernels.model import DeviceCode, Kernel
from consistency_lint.kernels.shader import Shader
from consistency_lint.kernels.signature import Parameter
from consistency_lint.tables.known.library import Library
from consistency_lint.wording import toml_value

RIGHT_BY_TRIAL = "the kernel is right with"  # in a note, before a launch that is not the host's
_MOST_LAUNCHES = 3  # from trials, that get the whole set of probes
_MAY_BE_PADDED = "it is right at round sizes, and at others its host may pad the buffer"
# An aligned load of 16 bytes at most that starts in the weights cannot leave their allocation.
_TO_A_WHOLE_LOAD = {
    "gemv": "-n * row_bytes % 16",
    "gather": "-n * row_bytes % 16",
    "dequantize": "-blocks * block_bytes % 16",
}
_PARTS = ("grid", "block")


class Candidate(NamedTuple):
    name: str
    title: str  # what tells of its job: a shader's file may say what its name does not
    kernel: DeviceCode
    parameters: Sequence[Parameter]  # with the best names and types that the project has for them
    formats: Sequence[str]  # the first is the weights'
    sites: Sequence[Site]
    hints: Hints
    rule: Table  # the keys of a `[[kernel]]` that find and compile it
    catalogue: Formats  # all that a rule of its project could name
    chosen: tuple[int, int] | None = None  # the place of the parameter that chooses the format, and its value
    other_sites: Sequence[Location] = ()  # that launch it with other constants


class _Outcome(NamedTuple):
    launch: Launch
    verdict: Verdict
    skipped: Sequence[Skipped] = ()

    @property
    def is_error(self) -> bool:
        return any(each.severity == "error" for each in self.verdict.findings)

    def with_findings(self, findings: Sequence[Finding]) -> "_Outcome":
        return self._replace(verdict=self.verdict._replace(findings=findings))


def inferred(candidate: Candidate, fixed: Table, backend: Backend[Kernel], library: Library) -> Report:
    """`fixed` holds the keys that every launch has."""
    try:
        if isinstance(candidate.kernel, Shader):
            candidate = candidate._replace(kernel=ready(candidate.kernel, limits.KERNEL_SECONDS))
        return _Inference(candidate, fixed, backend, library).report()
    except (CannotRun, BadArguments) as error:
        reason, cause = str(error), getattr(error, "cause", None) or causes.NOT_RUN
    except NoGuess as error:
        reason = f"no launch was found: {error}"
        cause = causes.ANOTHER_JOB if words.does_another_job(candidate.title) else causes.NO_LAUNCH
    name, quant, language = candidate.name, candidate.formats[0], candidate.kernel.dialect.language
    location, op = candidate.kernel.location, words.op_in(candidate.title)
    return Report(kernels=[KernelResult.not_run(name, location, reason, cause, op=op, quant=quant, language=language)])


class _Inference:
    def __init__(self, candidate: Candidate, fixed: Table, backend: Backend[Kernel], library: Library) -> None:
        self._candidate, self._fixed, self._backend, self._library = candidate, fixed, backend, library
        name, parameters, usage = candidate.title, candidate.parameters, candidate.kernel.usage
        quant, *others = candidate.formats
        format = quant_of(candidate.catalogue[quant.upper()], fixed, [])
        op = op_of(name, format, parameters, usage)
        x_format = next((each for each in others if each in QUANTISED and op == "gemv"), None)
        is_named = (bool(words.op_in(name)) or op == "gather") and set(others) <= {x_format}
        self._sites = [each for each in candidate.sites if of_instance(each, name) is not None]
        blocks = [block for each in self._sites if (block := block_of(each, name))]
        self._target = Target(
            name, op, format, x_format, parameters, usage, blocks, candidate.hints.blocks, is_named, candidate.chosen
        )
        self._trials = Trials(self._target, self._sites, self._job)
        self._doubt = ""  # why the first wrong result was not believed
        self._has_decoded = False  # under some launch, so a fault under another may be that launch's doing
        self._verdicts: dict[str, tuple[Table, Verdict]] = {}

    def _job(self, confirm: Table, backend: Backend[Kernel] | None = None) -> Job:
        """Read as a config is, so that a rule that `init` writes is the launch that ran."""
        candidate, errors = self._candidate, list[str]()
        rule = KernelRule(candidate.name, candidate.kernel.location, candidate.name, source=None)
        context = Context({}, candidate.catalogue, lambda _: rule)
        spec = read_confirm(Section(confirm | self._fixed, "", errors), context)
        if errors or not spec:
            raise CannotRun(f"its launch cannot be written as a rule: {'; '.join(errors)}")
        return Job(rule, spec, {}, candidate.kernel, backend or CpuBackend(), self._library)

    def report(self) -> Report:
        if isinstance(self._candidate.kernel, Kernel):
            require_runnable(self._candidate.kernel)
        outcome = self._of_launches_that_run()
        if not outcome or (outcome.verdict.findings and not outcome.is_error):
            outcome = self._of_launches_that_fail(has_alternative=bool(outcome) or self._has_decoded) or outcome
        if outcome:
            return self._report(outcome)
        if words.does_another_job(self._target.name):
            raise NoGuess("by its name it is no plain GEMV or dequantiser, and it does not run as one")
        why = self._doubt or self._trials.first_failure or "its parameters do not include the length of a row"
        if not self._trials.has_faulted:
            require_its_width(self._candidate.kernel, why)
        raise NoGuess(why)

    def _of_launches_that_run(self) -> _Outcome | None:
        """A pass under any guess; or else the first failure that is believed."""
        believed: _Outcome | None = None
        judged = 0
        for tried in self._trials.launches():
            if judged == _MOST_LAUNCHES or (believed and tried.share_close < 1):
                break
            if judged and tried.share_close == 1 and not self._trials.serves_long_rows(tried):
                continue
            at_sites = self._trials.at_sites(tried)
            if believed and believed.launch.site and self._has_decoded and not at_sites:
                continue  # a launch that only a trial has found does not excuse the host's
            judged += 1
            self._has_decoded |= tried.share_close == 1
            outcome = self._worst(at_sites or [Launch(tried.confirm)])
            findings = outcome.verdict.findings
            if not findings:
                return outcome
            self._doubt = self._doubt or f"with {described(outcome.launch.confirm)}, {'; '.join(_gist(findings[0]))}"
            if not believed and (standing := self._standing(tried, outcome)):
                believed = outcome.with_findings(standing)
            if believed and any(each.code == "decode-mismatch" and each.block_field for each in findings):
                break  # no other launch would mend that
        return believed

    def _standing(self, tried: Tried, outcome: _Outcome) -> list[Finding]:
        launch, findings, decodes = outcome.launch, [*outcome.verdict.findings], tried.share_close == 1
        if not outcome.is_error:
            return findings
        if launch.site and decodes and self._is_right_by_trial(tried, launch):
            grid, block = (toml_value(tried.confirm[part]) for part in _PARTS)
            note = f"{RIGHT_BY_TRIAL} grid = {grid} and block = {block}"
            return [replace(each, notes=(*each.notes, note)) for each in findings]
        if self._target.op == "gemv" and not decodes and not self._trials.is_linear(tried):
            self._doubt = f"with {described(tried.confirm)}, twice x does not give twice the result"
            return []
        has_block = "block" in launch.seen or bool(self._target.usage.required_block)
        return blame.blamed(self._target, tried.guess, findings, decodes=decodes, has_block=has_block)

    def _is_right_by_trial(self, tried: Tried, launch: Launch) -> bool:
        """Then the guess is right, and the host is wrong. A batch that the trial lacks would leave that open."""
        is_alike = ("m" in tried.confirm["args"]) == ("m" in launch.confirm["args"])
        return is_alike and not self._judged(tried.confirm)[1].findings

    def _of_launches_that_fail(self, *, has_alternative: bool) -> _Outcome | None:
        """The launch that the source supports best, if its fault or its unwritten output is not the guess's doing."""
        for guess, launch in self._trials.failures(has_alternative=has_alternative):
            if blame.is_sure(self._target, guess) and self._trials.is_own_fault(launch):
                outcome = self._outcome(launch)
                if "grid" in launch.seen or any(each.code == "kernel-fault" for each in outcome.verdict.findings):
                    return outcome
        return None

    def _worst(self, launches: Sequence[Launch]) -> _Outcome:
        outcomes = []
        for launch in launches:
            outcomes.append(self._outcome(launch))
            if outcomes[-1].is_error:
                return outcomes[-1]
        return next((each for each in outcomes if each.verdict.findings), outcomes[0])

    def _outcome(self, launch: Launch) -> _Outcome:
        """A kernel that fails only at awkward sizes may never be launched at them."""
        confirm, verdict = self._judged(launch.confirm)
        if _is_harmless(verdict.findings):
            padded = self._judged(launch.confirm | {"padding": {"weights": _TO_A_WHOLE_LOAD[self._target.op]}})
            confirm, verdict = (confirm, verdict) if padded[1].findings else padded
        outcome = _Outcome(launch._replace(confirm=confirm), verdict)
        is_stated = self._candidate.hints.states_a_limit(self._target.format.weights)
        states_limit = launch.has_unread_guard or is_stated
        if (states_limit or not launch.site) and (fitting := self._with_rows_that_fit(outcome)):
            return fitting
        may_pad = (not launch.site or launch.site.speaks_of_padding) and _is_harmless(verdict.findings)
        if not verdict.findings or not (states_limit or may_pad):
            return outcome
        confirm, rounded = self._judged(confirm | {"sizes": confirm.get("sizes", {}) | round_sizes(self._target)})
        if rounded.findings:
            return outcome
        if states_limit:
            return _Outcome(launch._replace(confirm=confirm), rounded)
        return outcome.with_findings([blame.as_warning(each, _MAY_BE_PADDED) for each in verdict.findings])

    def _with_rows_that_fit(self, outcome: _Outcome) -> _Outcome | None:
        """A long row may overflow the array in which a kernel keeps x. A host that is not seen may never pass one."""
        confirm, verdict = outcome.launch.confirm, outcome.verdict
        for most, sizes in with_shorter_rows(self._target, confirm.get("sizes", {})):
            if not any(map(self._overflows_an_array, verdict.findings)):
                return None
            shorter, verdict = self._judged(confirm | {"sizes": sizes})
            if not verdict.findings:
                why = f"{outcome.verdict.findings[0].message}; its host must not pass them"
                skipped = Skipped(f"rows of over {most:,} for {self._candidate.name}", why)
                return _Outcome(outcome.launch._replace(confirm=shorter), verdict, (skipped,))
        return None

    def _overflows_an_array(self, finding: Finding) -> bool:
        arrays = self._candidate.kernel.dialect.shared, "local memory", "in an array"
        return finding.message.endswith("out of bounds") and any(each in finding.message for each in arrays)

    def _precisions(self, confirm: Table) -> list[str | None]:
        """A looser one is tried only where the instructions show that it is the kernel's own."""
        usage, types = self._target.usage, confirm.get("types", {})
        if usage.has_dp4a and self._target.op == "gemv" and types.get("x") not in QUANTISED:
            return [Q8_1]
        return [None, usage.half_arithmetic] if usage.half_arithmetic not in (None, *types.values()) else [None]

    def _judged(self, confirm: Table) -> tuple[Table, Verdict]:
        key = described(confirm)
        for precision in self._precisions(confirm) if key not in self._verdicts else ():
            confirm = confirm | {"precision": precision} if precision else confirm
            self._verdicts[key] = confirm, judge(self._job(confirm, self._backend))
            if not self._verdicts[key][1].findings:
                break
        return self._verdicts[key]

    def _report(self, outcome: _Outcome) -> Report:
        (confirm, site, seen, _), name = outcome.launch, self._candidate.name
        written = _by_name(confirm, self._target) | self._fixed
        origin = "launch found by trial"
        if site:
            tried = [part for part in _PARTS if part not in seen]
            origin = f"launch at {site.location}" + "".join(f", with its {part} found by trial" for part in tried)
        report = report_of(self._job(confirm), outcome.verdict, f"{origin}: {described(written)}")
        report.kernels[0] = report.kernels[0]._replace(
            inferred=self._candidate.rule | {"confirm": written},
            launch_from="source" if site else "trial",
        )
        report.skipped += outcome.skipped
        if self._sites and not site:
            why = "its grid and block were not understood, so a launch was found by trial"
            report.skipped.append(Skipped(f"the call site of {name}", why, self._sites[0].location))
        return report


def _by_name(confirm: Table, target: Target) -> Table:
    """A list would not show which field of a struct is which."""
    if not any("." in each.name for each in target.parameters):
        return confirm
    passed = zip(target.parameters, target.usage.parameters, confirm["args"], strict=True)
    return confirm | {
        "args": {each.name: value for each, use, value in passed if use.is_used or isinstance(value, str)}
    }


def _is_harmless(findings: Sequence[Finding]) -> bool:
    return any(note.startswith("it is right if zeros follow") for each in findings for note in each.notes)


def _gist(finding: Finding) -> Iterator[str]:
    yield finding.message
    if finding.code == "kernel-fault":
        yield f"at {finding.location}"
        yield from finding.notes
