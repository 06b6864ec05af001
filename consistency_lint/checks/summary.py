"""Says what a run of `check` did and did not compare."""

from consistency_lint.checks.ledger import Ledger
from consistency_lint.checks.survey import Survey
from consistency_lint.findings import Checked, Skipped
from consistency_lint.source.files import shown
from consistency_lint.wording import count, some

_PASSED_OVER = {
    "test": ("test file", " (--include-tests reads them)"),
    "test tables": ("table", " in test code"),
    "test facts": ("group of facts", " in test code"),
    "test structs": ("struct", " in test code"),
    "test modules": ("PTX module", " in test code"),
    "test configs": ("config", " in test code"),
    "fragments": ("PTX fragment", ", not whole modules"),
    "other": ("file", ", binary or in no language read"),
    "excluded": ("ignored or excluded path", ""),
    "links": ("link or special file", ""),
}
_NAMES_SHOWN = 3


def summarise(found: Survey, ledger: Ledger) -> None:
    report, counts = ledger.report, ledger.report.counts
    listed = ledger.inventory.values()
    compared = {each.table.identity for each in listed if each.comparison}
    compared |= {table.identity for each in listed if each.comparison and (table := each.comparison.canon.table)}
    rest = [each.table for each in listed if each.table.identity not in compared]
    unreadable = [table.label for table in rest if table.problems] + [each.name for each in found.not_read]
    counts["files"] = len(set(found.paths).union(*(each.files.named for each in found.workspace.projects)))
    counts["tables"] = len(compared)
    counts["entries"] += 0  # so that it is listed
    counts["unmatched"] = sum(not table.problems for table in rest)
    counts["unreadable"] = len(unreadable)
    counts["skipped_tests"] = found.passed_over["test"]
    counts["skipped_files"] = found.passed_over["other"] + len(found.skipped)

    parts = [f"read {count(counts['files'], 'file')}", "compared no tables"]
    if compared:
        parts[1] = f"compared {count(counts['tables'], 'table')} ({count(counts['entries'], 'entry')})"
    if counts["modules"]:
        parts.append(f"assembled {counts['assembled']} of {count(counts['modules'], 'PTX module')}")
    report.checked.append(Checked("; ".join(parts)))
    if inner := [shown(each.config.path) for each in found.workspace.projects[1:] if each.config.path]:
        report.checked.append(
            Checked(f"applied {count(len(inner), 'config')} further down: {some(inner, _NAMES_SHOWN)}")
        )

    skipped = report.skipped
    if counts["unmatched"]:
        skipped.append(Skipped(f"{count(counts['unmatched'], 'table')} with no original to compare with (see `list`)"))
    if unreadable:
        what = f"{count(len(unreadable), 'table')} that cannot be evaluated (`list` says why)"
        skipped.append(Skipped(what, some(unreadable, _NAMES_SHOWN)))
    skipped += [Skipped(f"{count(n, 'PTX module')} not assembled", why) for why, n in ledger.not_assembled.items()]
    skipped += found.skipped
    for kind, (noun, rest_of_line) in _PASSED_OVER.items():
        if found.passed_over[kind]:
            skipped.append(Skipped(count(found.passed_over[kind], noun) + rest_of_line))
