"""One file an op: its probes and its verdict."""

from collections.abc import Callable
from typing import Any

from consistency_lint.confirm.job import Job, Verdict
from consistency_lint.confirm.ops import dequantize, exhaustive, gemv, matmul, same_as

OPS: dict[str, Callable[[Job, Any], Verdict]] = {
    "gemv": gemv.confirm,
    "dequantize": dequantize.confirm,
    "matmul": matmul.confirm,
    "same-as": same_as.confirm,
    "exhaustive": exhaustive.confirm,
}
