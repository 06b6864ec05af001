"""`gemv`: out[n] = weights[n, k] . x[k]. A one-hot `x` reads out one column of the decoded weights."""

from collections.abc import Iterator

import numpy as np

from consistency_lint.backends.interface import Array, Buffer, Launch
from consistency_lint.confirm.blocks import Format
from consistency_lint.confirm.buffers import (
    mismatches_at,
    pack,
    poisoned,
    rounded,
    roundoff,
    versus,
    within_limit,
)
from consistency_lint.confirm.diagnosis import ROUNDINGS, Decoded, check_awkward_scale, coverage, diagnose, tolerance
from consistency_lint.confirm.job import Job, Sizes, Verdict
from consistency_lint.errors import CannotRun
from consistency_lint.findings import Finding

_COLUMNS = 512  # each costs a launch; a longer row is probed at both ends
# The one that is read out, a row as long as a real model's, and an odd number of blocks.
_SHAPES = {"k": _COLUMNS, "n": 16}, {"k": 4096, "n": 16}, {"k": 1280, "n": 48}


def confirm(job: Job) -> Verdict:
    format, rng = Format(job.spec.quant, job.library), np.random.default_rng(1)
    shapes = [_complete(format, sizes) for sizes in job.sizes(_SHAPES)]
    last = shapes[-1]
    # A grid that rounds up promises to serve a ragged last block of rows.
    if job.is_free("n") and job.grid({**last, "n": last["n"] + 1}) != job.grid(last):
        last["n"] += 1
    # The smallest shape with several rows and blocks shows the most for the least work.
    probe = min(shapes, key=lambda sizes: (min(sizes["n"], sizes["blocks"]) < 2, sizes["k"] * sizes["n"]))
    decoded = _read_out(job, format, probe, rng)
    findings = list(diagnose(job, format, decoded)) or list(_awkward_scales(job, format, probe, rng))
    findings = findings or list(_sums(job, format, shapes, rng))
    sums = "; ".join(f"{sizes['n']} x {sizes['k']}" for sizes in shapes)
    return Verdict(findings, f"{coverage(job, format)}; sums within rounding at {sums}", decoded.found.size)


def _complete(format: Format, sizes: Sizes) -> Sizes:
    blocks, rest = divmod(sizes["k"], format.weights)
    if rest:
        raise CannotRun(f"k = {sizes['k']} is not a whole number of {format.name} blocks of {format.weights}")
    within_limit("weights", 8 * sizes["k"] * max(sizes["n"], _COLUMNS))
    return {**sizes, "blocks": blocks, "row_bytes": blocks * format.quant.size}


def _launch(job: Job, sizes: Sizes, blocks: Array, x: Array, schedule: int = 0) -> Launch:
    out = poisoned("out", sizes["n"], job.spec.types["out"], zeroed=job.spec.accumulates)
    buffers = out, Buffer("weights", blocks.reshape(1, -1)), Buffer("x", pack(x, job.spec.types["x"]))
    return job.launch(sizes, buffers, schedule=schedule)


def _one_hot(columns: Array, k: int) -> Array:
    return np.asarray(np.arange(k) == columns[:, None])


def _read_out(job: Job, format: Format, sizes: Sizes, rng: np.random.Generator) -> Decoded:
    n, per_row, most = sizes["n"], sizes["blocks"], _COLUMNS // format.weights
    probed = np.arange(per_row) if per_row <= most else np.r_[: most // 2, per_row - most // 2 : per_row]
    rounds = -(-format.least_blocks // (n * len(probed)))
    blocks = format.craft(rng, rounds * n * len(probed))
    matrices = format.craft(rng, rounds * n * per_row).reshape(rounds, n, per_row, -1)
    matrices[:, :, probed] = blocks.reshape(rounds, n, len(probed), -1)
    x = _one_hot((probed[:, None] * format.weights + np.arange(format.weights)).ravel(), sizes["k"])
    results = job.run([_launch(job, sizes, matrix, x) for matrix in matrices])
    found = np.stack([job.written(outputs, sizes).T for outputs in results])
    return Decoded(blocks, found.reshape(len(blocks), -1), len(probed))


def _awkward_scales(job: Job, format: Format, sizes: Sizes, rng: np.random.Generator) -> Iterator[Finding]:
    n, k = sizes["n"], sizes["k"]
    columns = np.sort(rng.choice(k, min(k, 32), replace=False))
    matrices = {name: format.craft(rng, n * sizes["blocks"], name, not tolerance(job)) for name in format.scales}
    results = job.run([_launch(job, sizes, blocks, _one_hot(columns, k)) for blocks in matrices.values()])
    for (name, blocks), outputs in zip(matrices.items(), results, strict=True):
        places = (np.arange(n) * k + columns[:, None]).ravel()
        yield from check_awkward_scale(job, format, name, blocks, job.written(outputs, sizes).ravel(), places)


def _sums(job: Job, format: Format, shapes: list[Sizes], rng: np.random.Generator) -> Iterator[Finding]:
    """One-hot inputs never add two terms. These do: a few at a time, where the bound is tight, and all at once."""
    cases = []
    for sizes in shapes:
        k = sizes["k"]
        terms = np.minimum([2, 2, 4, 16, 64, k], k)
        x = rng.uniform(-1, 1, (len(terms), k)) * (
            rng.permuted(np.tile(np.arange(k), (len(terms), 1)), axis=1) < terms[:, None]
        )
        x[0, -1] = 0.5  # the end of the row
        x = rounded(x / np.sqrt(terms)[:, None], job.spec.types["x"])
        cases.append((sizes, format.craft(rng, sizes["n"] * sizes["blocks"]), x))
    results = job.run([_launch(job, *case, schedule=at + 1) for at, case in enumerate(cases)])
    for (sizes, blocks, x), outputs in zip(cases, results, strict=True):
        found, expected = job.written(outputs, sizes), x @ format.decode(blocks).reshape(sizes["n"], -1).T
        largest = format.largest(blocks).reshape(sizes["n"], -1)
        terms = np.count_nonzero(x, axis=1)
        bound = (terms[:, None] + ROUNDINGS) * roundoff(job.precision) * (np.abs(x) @ largest.T)
        if len(wrong := np.argwhere(~(np.abs(found - expected) <= bound))):
            run, row = wrong[0]
            notes = (
                f"out[{row}], with {terms[run]} non-zero inputs: {versus(found[run, row], expected[run, row])}",
                f"the bound is {bound[run, row]:.2g}: {terms[run]} + {ROUNDINGS} roundings in {job.precision}",
            )
            mismatches = mismatches_at(wrong[wrong[:, 0] == run, 1], found[run], expected[run])
            message = f"decodes single weights right, but its sums are wrong at k = {sizes['k']}, n = {sizes['n']}"
            yield job.finding("output-mismatch", message, notes, mismatches=mismatches)
            return
