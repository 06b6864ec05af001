"""How far a decoded weight may be from the oracle's. Wherever it can be, the answer is: not at all."""

import numpy as np

from consistency_lint.backends.interface import Array
from consistency_lint.confirm.buffers import rounded, roundoff
from consistency_lint.confirm.formats.blocks import Format
from consistency_lint.confirm.job import Job

ROUNDINGS = 4  # a scale, a sub-scale, a product and a sum, each of which may be rounded once
SAMPLE_TOLERANCE = 0.05  # only for choosing among launches; no verdict rests on it
_CODEBOOK_DECIMALS = range(8, 3, -1)  # to which copies of NF4 are commonly rounded


def holds_tiny_scales(job: Job) -> bool:
    return job.precision in ("f32", "f64")


def rounding(job: Job) -> float:
    """The relative error of one of the kernel's steps. A weight is never better than single precision."""
    return max(roundoff(job.precision), roundoff("f32"))


def tolerance(job: Job) -> float:
    """With power-of-two scales, single precision holds every weight of a GGML format exactly."""
    return 0.0 if holds_tiny_scales(job) and job.format.is_exact else ROUNDINGS * rounding(job)


def expected_weights(job: Job, format: Format, blocks: Array) -> tuple[Array, Array]:
    """The weights, and how far from each the kernel may be."""
    expected = rounded(format.decode(blocks), job.spec.types["out"])
    if not (relative := tolerance(job)):
        return expected, np.zeros(expected.shape)
    # Below its smallest normal number, a half has fixed steps.
    underflow = 2.0**-24 if "f16" in (job.precision, job.spec.types["out"]) else 0
    return expected, relative * format.magnitudes(blocks) + underflow


def wrong_weights(job: Job, format: Format, blocks: Array, found: Array) -> Array:
    expected, slack = expected_weights(job, format, blocks)
    return np.asarray(~(np.abs(found - expected) <= slack))


def expected_sums(job: Job, format: Format, matrix: Array, x: Array) -> tuple[Array, Array]:
    """The product of a matrix of blocks with each row of `x`, and its bound: one rounding for each term."""
    blocks = matrix.reshape(-1, format.size)
    largest = format.largest(blocks).reshape(len(matrix), -1)
    step = roundoff(job.precision) if format.is_exact else rounding(job)
    roundings = np.count_nonzero(x, axis=1, keepdims=True) + ROUNDINGS
    return x @ format.decode(blocks).reshape(len(matrix), -1).T, roundings * step * (np.abs(x) @ largest.T)


def as_rounded_by_kernel(job: Job, blocks: Array, found: Array) -> Format:
    """A copy of a codebook may have fewer decimals, if all of its entries have the same number."""
    if not job.format.has_fractional_codebook:
        return job.format
    formats = [job.format, *map(job.format.with_codebook_rounded, _CODEBOOK_DECIMALS)]
    return min(formats, key=lambda format: np.count_nonzero(wrong_weights(job, format, blocks, found)))
