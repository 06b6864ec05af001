"""Confirms a kernel whose types and constants its front end had to choose, so that no choice is blamed on it."""

from collections.abc import Callable, Sequence

from consistency_lint.confirm import causes
from consistency_lint.confirm.launches.blame import as_warning
from consistency_lint.confirm.launches.inference import Candidate
from consistency_lint.findings import Finding, Report, Skipped
from consistency_lint.kernels.call_sites.subscripted import as_compiled
from consistency_lint.kernels.model import Kernel
from consistency_lint.wording import some


def builds_of(candidate: Candidate) -> list[Candidate]:
    """Each with the call sites as they are for its constants."""
    kernel = candidate.kernel
    if not isinstance(kernel, Kernel) or not kernel.specialised.values:
        return [candidate]
    found = []
    for build in (kernel, *kernel.specialised.others):
        passed, values = [each.name for each in build.parameters], dict(build.specialised.values)
        is_passed = build.dialect.language == "triton"  # other hosts set their constants before the launch
        sites = {each.location: as_compiled(each, passed, values) if is_passed else each for each in candidate.sites}
        own = candidate._replace(kernel=build, parameters=build.parameters, sites=[*filter(None, sites.values())])
        found.append(own._replace(other_sites=[place for place, site in sites.items() if not site]))
    return found


def confirm_builds(candidates: Sequence[Candidate], confirm: Callable[[Candidate], Report]) -> Report:
    """One for each build that may be meant, the likeliest first. The kernel passes if it is right in any."""
    reports = []
    for candidate in candidates:
        reports.append(_with_its_values(confirm(candidate), candidate))
        if reports[-1].kernels[0].status == "pass":
            return reports[-1]
    kernel, first = candidates[0].kernel, reports[0]
    guessed = kernel.specialised.guessed if isinstance(kernel, Kernel) else ()
    if not guessed or first.kernels[0].cause == causes.ANOTHER_JOB or any(map(_is_at_a_literal, first.findings)):
        return first
    doubt = f"its {some(guessed)} had to be guessed"
    messages = [[finding.message for finding in each.findings] for each in reports]
    if first.findings and messages.count(messages[0]) > 1:
        first.findings = [as_warning(each, doubt) for each in first.findings]
        return first
    result = first.kernels[0]
    reason = f"{doubt}, and then {result.reason}"
    return Report(kernels=[result._replace(status="not-run", reason=reason, cause=causes.GUESSED, inferred=None)])


def _is_at_a_literal(finding: Finding) -> bool:
    return finding.block_field == "grid" and any(each.location for each in finding.mismatches)


def _with_its_values(report: Report, candidate: Candidate) -> Report:
    kernel, result = candidate.kernel, report.kernels[0]
    if not isinstance(kernel, Kernel) or not kernel.specialised.values or not result.inferred:
        return report
    keys = {key: value for key, value in result.inferred.items() if key != "confirm"}
    report.kernels[0] = result._replace(inferred=keys | {"specialize": kernel.specialised.table} | result.inferred)
    why = "it passes other constants; pin the kernel with those"
    report.skipped += [Skipped(f"the call site of {candidate.name}", why, each) for each in candidate.other_sites]
    return report
