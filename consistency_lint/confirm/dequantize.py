"""`dequantize`: out[n] holds the decoded weights of `blocks` blocks."""

import numpy as np

from consistency_lint.backends.interface import Array, Buffer
from consistency_lint.confirm.blocks import Format
from consistency_lint.confirm.buffers import poisoned, within_limit
from consistency_lint.confirm.diagnosis import Decoded, check_awkward_scale, coverage, diagnose, tolerance
from consistency_lint.confirm.job import Job, Sizes, Verdict
from consistency_lint.errors import CannotRun


def confirm(job: Job) -> Verdict:
    format, rng = Format(job.spec.quant, job.library), np.random.default_rng(1)
    cases = 0
    for sizes in _shapes(job, format):
        count = -(-format.least_blocks // sizes["blocks"]) * sizes["blocks"]
        blocks = format.craft(rng, count)
        findings = list(diagnose(job, format, Decoded(blocks, _decode(job, sizes, blocks), 0)))
        for name in () if findings else format.scales:
            blocks = format.craft(rng, count, name, not tolerance(job))
            found = _decode(job, sizes, blocks).ravel()
            findings += check_awkward_scale(job, format, name, blocks, found, np.arange(found.size))
        if findings:
            return Verdict(findings)
        cases += count * format.weights
    return Verdict((), coverage(job, format), cases)


def _shapes(job: Job, format: Format) -> list[Sizes]:
    def complete(sizes: Sizes, n: int) -> Sizes:
        if n % format.weights:
            raise CannotRun(f"n = {n} is not a whole number of {format.name} blocks of {format.weights}")
        within_limit("out", 8 * n)
        return {**sizes, "n": n, "blocks": n // format.weights}

    shapes = [complete(sizes, sizes["n"]) for sizes in job.sizes([{"n": max(256 * format.weights, 8192)}])]
    # A grid that rounds up promises to serve a ragged end.
    ragged = complete(shapes[0], shapes[0]["n"] + format.weights)
    per_block = np.prod(job.grid(shapes[0])) / shapes[0]["blocks"]
    covers = np.prod(job.grid(ragged)) >= per_block * ragged["blocks"]
    return [ragged] if job.is_free("n") and covers else shapes


def _decode(job: Job, sizes: Sizes, blocks: Array) -> Array:
    weights = Buffer("weights", blocks.reshape(len(blocks) // sizes["blocks"], -1))
    (outputs,) = job.run([job.launch(sizes, [poisoned("out", sizes["n"], job.spec.types["out"]), weights], schedule=1)])
    return job.written(outputs, sizes).reshape(len(blocks), -1)
