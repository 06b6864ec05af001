"""Struct layouts: pinned rules, GGML's blocks, and the structs that a kernel mirrors from its host."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from consistency_lint.checks.ledger import Ledger
from consistency_lint.checks.struct_findings import Places, block_finding, mirror_finding
from consistency_lint.findings import Checked, Finding, Identity, Skipped
from consistency_lint.project import Project
from consistency_lint.structs.blocks import fault_in, format_named, why_meant
from consistency_lint.structs.buffers import Buffers
from consistency_lint.structs.mirrors import Compared, Layouts, mirrors
from consistency_lint.structs.model import Dialect, Layout, Struct
from consistency_lint.structs.scope import Scopes
from consistency_lint.wording import count, some

_NAMES_SHOWN = 3


class _Tally:
    def __init__(self) -> None:
        self.compared: set[Identity] = set()
        self.settled: set[Identity] = set()  # by a rule or a format, so that no mirror is looked for
        self.unresolved: dict[Identity, str] = {}
        self.repacked: list[str] = []
        self.unfaulted: list[Struct] = []
        self.faulted: list[tuple[Struct, Finding]] = []

    def note_unresolved(self, layout: Layout) -> None:
        if layout.unresolved:
            self.unresolved[layout.struct.identity] = f"{layout.struct.name} ({layout.unresolved})"


def check_layouts(project: Project, found: Sequence[Struct], ledger: Ledger) -> list[Finding]:
    scopes, places, tally = Scopes(project.files, found), Places(project.files), _Tally()
    layouts, buffers = Layouts(scopes), Buffers(scopes, found)
    findings: list[Finding] = []
    if project.config.structs:
        from consistency_lint.checks.pinned_structs import PinnedStructs

        pinned = PinnedStructs(project, layouts, buffers, ledger)
        findings += [finding for rule in project.config.structs for finding in pinned.check(rule)]
        tally.settled |= pinned.covered
        tally.compared |= pinned.compared
    _check_blocks(found, layouts, places, tally)
    _check_mirrors(mirrors(found, layouts, buffers, tally.settled), places, tally)
    reported = {each.location: at for at, each in enumerate(findings)}  # a struct is met again in each that holds it
    for struct, finding in tally.faulted:
        if any(places.are_alternatives(struct, other) for other in tally.unfaulted):
            continue
        if (at := reported.setdefault(finding.location, len(findings))) == len(findings):
            findings.append(finding)
        else:
            faults = sorted({*findings[at].other_faults, *finding.other_faults})
            findings[at] = replace(findings[at], other_faults=tuple(faults))
    _summarise(tally, ledger)
    return findings


def _check_blocks(found: Sequence[Struct], layouts: Layouts, places: Places, tally: _Tally) -> None:
    for struct in found:
        quant = format_named(struct.name)
        if not quant or struct.identity in tally.settled:
            continue
        layout = layouts.of(struct, "scalar" if struct.dialect is Dialect.GLSL else "")
        tally.note_unresolved(layout)
        fault = None if layout.unresolved else fault_in(layout, quant)
        if fault and (why := why_meant(layout, quant, places.comments(struct))):
            tally.repacked.append(f"{struct.name} ({why})")
            continue
        tally.settled.add(struct.identity)
        if not layout.unresolved:
            tally.compared.add(struct.identity)
        if fault:
            tally.faulted.append((struct, block_finding(layout, quant, fault, places)))
        else:
            tally.unfaulted.append(struct)


def _check_mirrors(comparisons: Iterable[Compared], places: Places, tally: _Tally) -> None:
    for compared in comparisons:
        tally.note_unresolved(compared.host)
        tally.note_unresolved(compared.kernel)
        if compared.fields:
            tally.compared |= {compared.host.struct.identity, compared.kernel.struct.identity}
        if compared.difference:
            tally.faulted.append((compared.kernel.struct, mirror_finding(compared, compared.difference, places)))
        else:
            tally.unfaulted.append(compared.kernel.struct)


def _summarise(tally: _Tally, ledger: Ledger) -> None:
    report = ledger.report
    if tally.compared:
        report.counts["structs"] = len(tally.compared)
        report.checked.append(Checked(f"compared the layouts of {count(len(tally.compared), 'struct')}"))
    if tally.unresolved:
        what = f"{count(len(tally.unresolved), 'struct')} that cannot be laid out in full"
        report.skipped.append(Skipped(what, some(dict.fromkeys(tally.unresolved.values()), _NAMES_SHOWN)))
    if tally.repacked:
        what = f"{count(len(tally.repacked), 'GGML block')} with a layout of the project's own"
        report.skipped.append(Skipped(what, some(dict.fromkeys(tally.repacked), _NAMES_SHOWN)))
