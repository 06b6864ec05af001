"""`gemv`: out[m, n] = x[m, k] . weights[n, k]. A one-hot row of `x` reads out one column of the decoded weights."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from consistency_lint.backends.interface import Array
from consistency_lint.config.model import Gemv
from consistency_lint.config.ops import IDS, Q8_1
from consistency_lint.confirm.arguments import Sizes
from consistency_lint.confirm.buffers import mismatches_at, roundoff, versus, within_limit
from consistency_lint.confirm.diagnosis import Decoded, check_awkward_scale, coverage, diagnose
from consistency_lint.confirm.formats.activations import LANES, LAYOUTS, Quantised, Rows, activations_for, shrunk
from consistency_lint.confirm.job import Job, Sample, Verdict
from consistency_lint.confirm.matrices import Matrices, Product
from consistency_lint.confirm.ops import fused
from consistency_lint.confirm.tolerance import (
    ROUNDINGS,
    SAMPLE_TOLERANCE,
    as_rounded_by_kernel,
    expected_sums,
    holds_tiny_scales,
    rounding,
    wrong_weights,
)
from consistency_lint.errors import CannotRun
from consistency_lint.findings import Finding
from consistency_lint.wording import some

# Each column that is read out costs a run, so a longer row is read at both ends.
_LEAST_COLUMNS = 128
_LEAST_BLOCKS_READ = 2
_AWKWARD_COLUMNS = 32
_TERMS = (2, 2, 4, 16, 64)  # in the sparse sums, whose bound is tight
_MANY_ROWS = 256  # with more, one sparse and one full sum are enough
_EXPERTS = 5
_OTHER_LAYOUT = {"row-major": "block-major", "block-major": "row-major"}
_LAYOUT_AXES = {"row-major": "[n, blocks]", "block-major": "[blocks, n]"}


def _default_shapes(job: Job) -> list[dict[str, int]]:
    layout = LAYOUTS.get(job.spec.types["x"])
    unit = int(np.lcm(job.format.weights, layout.lanes if layout else LANES))

    def at_least(k: int) -> int:
        return -(-k // unit)

    return [
        {"k": max(2, at_least(512)) * unit, "n": 16, "m": 4},  # the one that is read out
        {"k": at_least(4096) * unit, "n": 16, "m": 1},  # a row as long as a real model's
        {"k": at_least(256) * unit, "n": 320, "m": 2},  # more rows than a block has threads
        {"k": (at_least(1280) | 1) * unit, "n": 48, "m": 17},  # an odd number of blocks, and a ragged batch
    ]


def confirm(job: Job, op: Gemv) -> Verdict:
    return _Probes(job, op).verdict()


def sample(job: Job, op: Gemv, sizes: Sizes, blocks: Array, gain: int = 1) -> Sample:
    """With values of `x` that serve a kernel whether or not it quantises them."""
    matrices, sizes = Matrices(job, op), _completed(job, {"experts": 1, **sizes} if IDS in op.fused else sizes)
    is_set = np.ones((matrices.rows_in_a_run(sizes), sizes["k"]), bool)
    x = activations_for(job.spec.types["x"], Q8_1).mixed(np.random.default_rng(1), is_set, gain)
    weights = job.format.decode(blocks).reshape(sizes["n"], -1)
    (out,) = matrices.run([Product(sizes, blocks.reshape(sizes["n"], sizes["blocks"], -1), x)])
    values = np.broadcast_to(x.values, (matrices.batch(sizes), sizes["k"]))
    return job.sampled(out, values @ weights.T, SAMPLE_TOLERANCE * np.sqrt(values**2 @ weights.T**2))


def _completed(job: Job, sizes: Sizes) -> Sizes:
    sizes = job.with_block_sizes(sizes, "k")
    if (layout := LAYOUTS.get(job.spec.types["x"])) and sizes["k"] % layout.lanes:
        raise CannotRun(f"k = {sizes['k']} is not a whole number of {job.spec.types['x']} blocks of {layout.lanes}")
    return {**sizes, "row_bytes": sizes["blocks"] * job.format.quant.size}


class _Probes:
    def __init__(self, job: Job, op: Gemv) -> None:
        self._job, self._op, self._format = job, op, job.format
        self._matrices, self._rng = Matrices(job, op), np.random.default_rng(1)
        self._activations = activations_for(job.spec.types["x"], job.spec.precision)

    def verdict(self) -> Verdict:
        shapes = self._shapes()
        # The smallest shape with several rows and blocks shows the most for the least work.
        smallest = min(shapes, key=lambda sizes: (min(sizes["n"], sizes["blocks"]) < 2, sizes["k"] * sizes["n"]))
        decoded, stored = self._read_out(smallest)
        self._format = as_rounded_by_kernel(self._job, decoded.blocks, decoded.found)
        # Each stage runs only if those before it found nothing, so that a finding names the first thing wrong.
        for stage in (
            self._other_layout(smallest, decoded, stored),
            diagnose(self._job, self._format, decoded),
            self._awkward_scales(smallest),
            self._awkward_activations(smallest),
            self._sums(shapes),
            fused.check(self._job, self._op, self._format, shapes),
        ):
            if findings := list(stage):
                return Verdict(findings, cases=decoded.found.size)
        sums = "; ".join(map(self._described, shapes))
        covered = [coverage(self._job, self._format), f"sums within rounding at {sums}", *fused.coverage(self._op)]
        return Verdict((), "; ".join(covered), decoded.found.size)

    def _described(self, sizes: Sizes) -> str:
        return f"{sizes['n']} x {sizes['k']}" + (f", m = {sizes['m']}" if self._op.is_batched else "")

    def _shapes(self) -> list[Sizes]:
        job, defaults = self._job, _default_shapes(self._job)
        if not self._op.is_batched:
            defaults = [{"k": each["k"], "n": each["n"]} for each in defaults]
        if IDS in self._op.fused:
            defaults = [{**each, "experts": _EXPERTS} for each in defaults]
        shapes = [_completed(job, sizes) for sizes in job.sizes(defaults)]
        for sizes in shapes:
            within_limit("weights", 8 * sizes["k"] * max(sizes["n"], self._matrices.batch(sizes), 4 * _LEAST_COLUMNS))
        # A grid that rounds up promises to serve a ragged last block of rows.
        last = shapes[-1]
        if job.is_free("n") and (job.is_on_host or job.grid({**last, "n": last["n"] + 1}) != job.grid(last)):
            last["n"] += 1
        return shapes

    def _matrix(self, sizes: Sizes, awkward: str = "", *, tiny: bool = False) -> Array:
        blocks = self._format.craft(self._rng, sizes["n"] * sizes["blocks"], awkward, tiny)
        return blocks.reshape(sizes["n"], sizes["blocks"], -1)

    def _columns_of(self, sizes: Sizes, matrices: list[Array], x: Rows) -> list[Array]:
        """What the kernel takes each matrix's columns to be, a row for each one-hot row of `x`."""
        results = self._matrices.multiply([Product(sizes, matrix, x) for matrix in matrices])
        return [result / x.values.sum(axis=1, keepdims=True) for result in results]

    def _blocks_read(self, sizes: Sizes) -> Array:
        per_row, most = sizes["blocks"], max(_LEAST_BLOCKS_READ, _LEAST_COLUMNS // self._format.weights)
        return np.arange(per_row) if per_row <= most else np.r_[: most // 2, per_row - most // 2 : per_row]

    def _read_out(self, sizes: Sizes) -> tuple[Decoded, Array]:
        """And the whole matrices that those blocks stood in."""
        format, n, read = self._format, sizes["n"], self._blocks_read(sizes)
        rounds = -(-format.least_blocks // (n * len(read)))
        blocks = format.craft(self._rng, rounds * n * len(read))
        matrices = np.stack([self._matrix(sizes) for _ in range(rounds)])
        matrices[:, :, read] = blocks.reshape(rounds, n, len(read), -1)
        x = self._activations.one_hot((read[:, None] * format.weights + np.arange(format.weights)).ravel(), sizes["k"])
        found = np.stack([columns.T for columns in self._columns_of(sizes, list(matrices), x)])
        return Decoded(blocks, found.reshape(len(blocks), -1), len(read)), matrices

    def _other_layout(self, sizes: Sizes, decoded: Decoded, matrices: Array) -> Iterator[Finding]:
        job, op, n, m = self._job, self._op, sizes["n"], self._matrices.batch(sizes)

        def fits(blocks: Array, found: Array) -> bool:
            blocks = blocks.reshape(len(decoded.blocks), -1)
            return not wrong_weights(job, self._format, blocks, found.reshape(decoded.found.shape)).any()

        if fits(decoded.blocks, decoded.found):
            return
        as_read: Array
        if op.layout == "row-major":
            as_read = matrices.reshape(len(matrices), sizes["blocks"], n, -1).swapaxes(1, 2)
        else:
            as_read = matrices.swapaxes(1, 2).reshape(matrices.shape)
        if fits(as_read[:, :, self._blocks_read(sizes)], decoded.found):
            other = _OTHER_LAYOUT[op.layout]
            message = f"reads the weights as {_LAYOUT_AXES[other]}; the contract says {_LAYOUT_AXES[op.layout]}"
            yield job.finding("layout-mismatch", message, [f'if that is meant, set layout = "{other}"'])
        columns = decoded.found.reshape(len(matrices), n, -1).swapaxes(1, 2)
        if self._matrices.rows_in_a_run(sizes) > 1 and columns.shape[1] % m == 0:
            if op.out_layout == "mn":
                as_written = columns.reshape(-1, n, m).swapaxes(1, 2)
            else:
                as_written = columns.reshape(-1, m, n).swapaxes(1, 2)
            if fits(decoded.blocks, as_written.reshape(columns.shape).swapaxes(1, 2)):
                other = op.out_layout[::-1]
                message = f"writes out as [{','.join(other)}]; the contract says [{','.join(op.out_layout)}]"
                yield job.finding("layout-mismatch", message, [f'if that is meant, set out_layout = "{other}"'])

    def _some_columns(self, sizes: Sizes) -> tuple[Array, Array]:
        """And the flat places of their weights in the matrix."""
        k = sizes["k"]
        columns = np.sort(self._rng.choice(k, min(k, _AWKWARD_COLUMNS), replace=False))
        return columns, (np.arange(sizes["n"]) * k + columns[:, None]).ravel()

    def _awkward_scales(self, sizes: Sizes) -> Iterator[Finding]:
        format, tiny = self._format, holds_tiny_scales(self._job)
        columns, places = self._some_columns(sizes)
        x = self._activations.one_hot(columns, sizes["k"], for_tiny_scales=tiny)
        matrices = [self._matrix(sizes, name, tiny=tiny) for name in format.scales]
        for name, matrix, found in zip(format.scales, matrices, self._columns_of(sizes, matrices, x), strict=True):
            blocks = matrix.reshape(-1, format.size)
            yield from check_awkward_scale(self._job, format, name, blocks, found.ravel(), places)

    def _awkward_activations(self, sizes: Sizes) -> Iterator[Finding]:
        """So far `d` has been a power of two, and each lane a positive multiple of eight."""
        if not isinstance(self._activations, Quantised):
            return
        columns, places = self._some_columns(sizes)
        x, matrix = self._activations.awkward(self._rng, columns, sizes["k"]), self._matrix(sizes)
        found = self._columns_of(sizes, [matrix], x)[0].ravel()
        blocks = matrix.reshape(-1, self._format.size)
        expected = self._format.decode(blocks).ravel()[places]
        # `s` is rounded to a half, and so may be a product with it or with `d`.
        bound = ROUNDINGS * max(roundoff("f16"), rounding(self._job)) * self._format.largest(blocks)[places]
        if len(wrong := np.flatnonzero(~(np.abs(found - expected) <= bound))):
            run, row = divmod(int(wrong[0]), sizes["n"])
            hot = x.values[run].sum()
            values = versus(found[wrong[0]] * hot, expected[wrong[0]] * hot)
            note = f"out[{row}], with only x[{columns[run]}] = {hot:.6g}: {values}"
            message = "misreads its activations when a lane is negative or odd, or `d` is not a power of two"
            mismatches = mismatches_at(wrong, found, expected)
            yield self._job.finding("decode-mismatch", message, [note], block_field="x", mismatches=mismatches)

    def _sum(self, sizes: Sizes, schedule: int) -> Product:
        k = sizes["k"]
        sparse = _TERMS[:1] if sizes["n"] > _MANY_ROWS else _TERMS
        terms = np.minimum([*sparse, k], k)
        terms = np.resize(terms, max(len(terms), self._matrices.batch(sizes)))
        is_set = self._rng.permuted(np.tile(np.arange(k), (len(terms), 1)), axis=1) < terms[:, None]
        is_set[0, -1] = True  # the end of the row
        may_overflow = isinstance(self._activations, Quantised) and self._job.spec.types["out"] == "f16"
        matrix = self._matrix(sizes)
        x = self._activations.mixed(self._rng, is_set, shrunk(is_set) if may_overflow else 1)
        return Product(sizes, matrix, x, schedule)

    def _sums(self, shapes: list[Sizes]) -> Iterator[Finding]:
        """One-hot inputs never add two terms. These do: a few at a time, and all at once."""
        products = [self._sum(sizes, schedule) for schedule, sizes in enumerate(shapes, 1)]
        results = self._matrices.multiply(products)
        findings = [self._wrong_sum(*each) for each in zip(products, results, strict=True)]
        right = [f"({self._described(sizes)})" for sizes, each in zip(shapes, findings, strict=True) if not each]
        for finding in filter(None, findings):
            yield replace(finding, notes=(*finding.notes, self._advice(right)))
            return

    def _advice(self, right_shapes: list[str]) -> str:
        if right_shapes:
            return f"it is right at {some(right_shapes)}; if it serves only some sizes, list them in `sizes`"
        if isinstance(self._activations, Quantised) or self._job.spec.precision == Q8_1:
            return self._job.precision_hint
        return f'{self._job.precision_hint}; if it quantises x itself, to "Q8_1"'

    def _wrong_sum(self, product: Product, found: Array) -> Finding | None:
        job, sizes, x = self._job, product.sizes, product.x.values
        expected, bound = expected_sums(job, self._format, product.blocks, x)
        terms = np.count_nonzero(x, axis=1)
        if not len(wrong := np.argwhere(~(np.abs(found - expected) <= bound))):
            return None
        run, row = wrong[0]
        notes = (
            f"out[{row}], with {terms[run]} non-zero inputs: {versus(found[run, row], expected[run, row])}",
            f"the bound is {bound[run, row]:.2g}: {terms[run]} + {ROUNDINGS} roundings in {job.precision}",
        )
        mismatches = mismatches_at(wrong[wrong[:, 0] == run, 1], found[run], expected[run])
        batch = f", m = {sizes['m']}" if self._op.is_batched else ""
        message = f"decodes single weights right, but its sums are wrong at k = {sizes['k']}, n = {sizes['n']}{batch}"
        return job.finding("output-mismatch", message, notes, mismatches=mismatches)
