"""What became of one kernel, as a report that can be added to the others."""

from collections import Counter
from dataclasses import replace

from consistency_lint.confirm.job import Job, Verdict
from consistency_lint.findings import Checked, KernelResult, Report
from consistency_lint.kernels.findings.sweeps import with_values
from consistency_lint.kernels.model import Kernel
from consistency_lint.wording import assignments, toml_value


def report_of(job: Job, verdict: Verdict, launch: str = "") -> Report:
    """`launch` describes one that was inferred."""
    location, quant, compiler = job.kernel.location, job.spec.quant, job.kernel.compiler
    covered = "; ".join([verdict.coverage, *(verdict.gaps.clauses() if verdict.gaps else ())])
    result = KernelResult(
        entry=job.name,
        path=location.path,
        line=location.line,
        op=job.spec.op_name,
        quant=quant.name if quant else None,
        status="fail" if verdict.findings else "pass",
        reason=verdict.findings[0].message if verdict.findings else covered,
        rule=None if launch else job.rule.id,
        compiler=compiler,
        language=job.kernel.dialect.language,
        launch_from="rule",
        **(verdict.gaps._asdict() if verdict.gaps else {}),
    )
    report = Report(counts=Counter(kernels=1, cases=verdict.cases), kernels=[result])
    table = job.kernel.specialised.table if isinstance(job.kernel, Kernel) else {}
    specialised = f"specialize = {toml_value(table)}" if table else ""
    notes = [text for text in (launch, compiler and f"compiled by {compiler}", specialised) if text]
    for finding in verdict.findings:
        finding = with_values(finding, [job.values] if job.values else [])
        report.findings.append(replace(finding, notes=(*finding.notes, *notes), rule=result.rule))
    if not verdict.findings:
        swept = f" ({assignments(job.values)})" if job.values else ""
        remark = "it ran on the host" if job.is_on_host else launch
        how = "".join(f"; {each}" for each in (remark, specialised) if each)
        report.checked.append(Checked(f"{job.name} {covered}{swept}{how}", result.rule))
    return report
