"""`list`: every table, and what it is a copy of."""

from argparse import Namespace
from typing import Any

from consistency_lint.checks.ledger import Listed
from consistency_lint.checks.reading import Unread
from consistency_lint.checks.run import check
from consistency_lint.commands.common import project_for, skipped_lines
from consistency_lint.commands.result import Result
from consistency_lint.report.as_json import dumps
from consistency_lint.report.safe import plain
from consistency_lint.system.inputs import Inputs
from consistency_lint.tables.known.library import Library
from consistency_lint.wording import count, some


def _row(listed: Listed) -> dict[str, Any]:
    table, status, comparison = listed
    return {
        "path": table.location.path,
        "line": table.location.line,
        "symbol": table.name or None,
        "length": len(table.stored),
        "canonical": comparison.canon.id if comparison else None,
        "relation": comparison.describe(ends=status == "equal") if comparison else None,
        "status": status,
        **({"problem": table.problems[0].reason} if table.problems else {}),
    }


def _unread_row(unread: Unread) -> dict[str, Any]:
    (path, line, *_), name, reason = unread
    empty = {"length": 0, "canonical": None, "relation": None, "status": "unmatched"}
    return {"path": path, "line": line, "symbol": name, **empty, "problem": reason}


def _line(row: dict[str, Any]) -> list[str]:
    remark = row["canonical"] or row.get("problem", "")
    if row["relation"] not in (None, "equal"):
        remark += f" ({row['relation']})"
    status = "unreadable" if "problem" in row and not row["canonical"] else row["status"]
    return [f"{row['path']}:{row['line']}", f"{row['symbol'] or '(unnamed)'}[{row['length']}]", status, remark]


def _columns(rows: list[list[str]]) -> str:
    rows = [[plain(cell) for cell in row] for row in rows]
    widths = [min(60, max(map(len, column))) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def _known(library: Library, as_json: bool) -> str:
    known = [canon for canon in library.tables if not canon.form]
    if as_json:
        return dumps({"version": 1, "known": [{"id": canon.id, "length": len(canon.values)} for canon in known]})
    return _columns([[canon.id, f"{canon.type or ''}[{len(canon.values)}]"] for canon in known])


def run(options: Namespace, inputs: Inputs) -> Result:
    project = project_for(options, inputs)
    if options.known:
        return Result(0, _known(project.library, options.output_format == "json"))
    ledger, found = check(project, kernels=False)
    rows = [_row(each) for _, each in sorted(ledger.inventory.items())] + [*map(_unread_row, found.not_read)]
    rows = [row for row in rows if found.workspace.top.is_whole or project.asked_about(row["path"])]
    rows.sort(key=lambda row: (row["path"], row["line"]))
    modules = [(each.location, each) for each in found.modules if project.asked_about(each.location.path)]
    if options.output_format == "json":
        described = [{"path": at.path, "line": at.line, "entries": [*m.entries], "holes": m.holes} for at, m in modules]
        return Result(0, dumps({"version": 1, "tables": rows, "modules": described}), skipped_lines(found.skipped))
    lines = [*map(_line, rows)]
    lines += [
        [f"{at.path}:{at.line}", some(m.entries, 2), "PTX module", "template" if m.holes else ""] for at, m in modules
    ]
    total = f"{count(len(rows), 'table')}, {count(len(modules), 'PTX module')}\n"
    return Result(0, _columns(lines) + total, skipped_lines(found.skipped))
