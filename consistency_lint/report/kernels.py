"""The table that ends a run of `confirm`: a row for each format, and a column for each op."""

from collections import Counter
from collections.abc import Iterator, Sequence

from consistency_lint.findings import KernelResult

_STATUSES = {"pass": "pass", "fail": "FAIL", "not-run": "not run"}


def kernel_table(kernels: Sequence[KernelResult]) -> Iterator[str]:
    ops = sorted({each.op or "other" for each in kernels})
    formats = sorted({each.quant or "none" for each in kernels})
    rows = [["format", *ops]]
    for name in (*formats, "all"):
        own = [each for each in kernels if name in ("all", each.quant or "none")]
        rows.append([name, *(_cell([each for each in own if (each.op or "other") == op]) for op in ops)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _cell(kernels: Sequence[KernelResult]) -> str:
    counts = Counter[str](each.status for each in kernels)
    return ", ".join(f"{counts[status]} {word}" for status, word in _STATUSES.items() if counts[status]) or "-"
