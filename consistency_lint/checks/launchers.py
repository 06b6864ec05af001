"""A pinned launcher must look up the kernel's entry, and pass as many arguments as it has parameters."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from consistency_lint.checks.ledger import Ledger
from consistency_lint.config.model import KernelRule
from consistency_lint.errors import Missing, Unreadable
from consistency_lint.findings import Finding, Skipped
from consistency_lint.project import Project
from consistency_lint.ptx.launchers import Launch, Launcher, Name
from consistency_lint.source.document import Document
from consistency_lint.wording import count, suggestion


def read_launcher(project: Project, rule: KernelRule) -> tuple[Document, list[Name], list[Launch]]:
    """The names that the launcher may look up for this rule, and its launches."""
    path, *scopes = (rule.launcher or "").split("::")
    document = project.files.document(path)
    assert document.rust  # the config accepts only .rs files
    launcher = Launcher(document, document.rust, scopes)
    if not launcher.exists:
        functions = [document.rust.child(node, "name") for node in document.rust.nodes("function")]
        raise Missing(f"{path} has no `{'::'.join(scopes)}`{suggestion(scopes[-1], functions)}")
    launches = launcher.launches()
    if rule.arm:
        if not (names := launcher.arm(rule.arm)):
            raise Missing(f"{rule.launcher} has no match arm for `{rule.arm}`")
        return document, names, launches
    names = [name for launch in launches for name in launch.names]
    # A name that is only known at run time may come from a table elsewhere in the same code.
    if not names or any(name.text is None for name in names):
        names += launcher.offered()
    return document, names, launches


def check_launcher(project: Project, rule: KernelRule, parameters: int | None, ledger: Ledger) -> Iterator[Finding]:
    try:
        document, names, launches = read_launcher(project, rule)
    except Unreadable as error:
        yield Finding("ptx-entry", str(error), rule.location, rule=rule.id)
        return
    locate = document.text.locate
    known = [name for name in names if name.text is not None]
    if rule.entry not in {name.text for name in known}:
        nearest = max(known, key=lambda name: _likeness(name.text or "", rule.entry), default=None)
        undecided = next((name for name in names if name.text is None), None)
        if undecided and (not nearest or _likeness(nearest.text or "", rule.entry) < 0.6):
            message = f"cannot tell whether {rule.launcher} looks up `{rule.entry}`: the name is not in this file"
            yield Finding("not-checked", message, locate(*undecided.span), "warning", rule.id)
        elif nearest:
            message = f"the launcher looks up `{nearest.text}`, but the entry is `{rule.entry}`"
            yield Finding(
                "ptx-entry", message, locate(*nearest.span), rule=rule.id, symbol=rule.entry, related=rule.location
            )
        else:
            yield Finding("ptx-entry", f"{rule.launcher} looks up no entry by name", rule.location, rule=rule.id)
        return
    # A launch that may name several kernels can be any one's.
    own = [launch for launch in launches if {name.text for name in launch.names} == {rule.entry}]
    counted = [launch for launch in own if launch.arguments is not None]
    if parameters is None or not counted or len(counted) < len(own):
        why = (
            "the rule has no module and no `params`" if parameters is None else "no inline array is tied to this entry"
        )
        ledger.report.skipped.append(Skipped(f"the argument count of {rule.id}", why))
    for launch in counted:
        if parameters not in (None, launch.arguments):
            passed, declared = count(launch.arguments or 0, "argument"), count(parameters or 0, "parameter")
            message = f"the launch passes {passed}, but {rule.entry} has {declared}"
            yield Finding(
                "ptx-params", message, locate(*launch.span), rule=rule.id, symbol=rule.entry, related=rule.location
            )


def _likeness(name: str, entry: str) -> float:
    return max(SequenceMatcher(None, name, entry).ratio(), 0.9 * (len(name) > 3 and entry.startswith(name)))
