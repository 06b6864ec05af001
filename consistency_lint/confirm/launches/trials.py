"""Completes a guess by running it on the interpreter: one block shows how much a block covers, and so the grid."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from consistency_lint.backends.interface import Array, BadArguments, KernelFault
from consistency_lint.config.model import Gemv
from consistency_lint.confirm.job import Job, Sample
from consistency_lint.confirm.launches.guesses import AGAINST_THE_SOURCE, Guess, Target, guesses
from consistency_lint.confirm.ops import dequantize, gemv
from consistency_lint.confirm.tolerance import SAMPLE_TOLERANCE
from consistency_lint.errors import CannotRun
from consistency_lint.quants import QUANTS
from consistency_lint.wording import toml_value

Table = dict[str, Any]  # a `[kernel.confirm]`

# How many guesses may fail.
_PATIENCE = 100
_PATIENCE_IF_UNNAMED = 24
_PATIENCE_ONCE_ONE_RUNS = 10
_MOSTLY_RIGHT = 0.5  # of the outputs; fewer can be close by chance
_MOST_STEPS = 40_000  # a wrong size can make a loop very long
# More than any one block of threads is likely to cover.
_MANY_BLOCKS = 1024
_MANY_ROWS = 544
_MANY_BATCH_ROWS = 40
_SOME_BLOCKS = 40  # for a kernel that may loop over all of them
_ROWS_IN_A_LOOP = 9  # more than one round of the likeliest grid, and not a multiple of it
_UNITS_IN_ONE_BLOCK = 33
_UNITS_ONE_TO_A_BLOCK = 5
_RARELY_ZERO = 0.9  # of the sums; in an output that starts as zeros, the rest may well have been written
_COMPARED_VALUES = 4
_SHORT_ROW = 256
_ROW = 512
_POOL_BLOCKS = 509  # a prime, so that no two rows are the same
_LEAST_DEFAULT = {"gemv": 16, "dequantize": 256}  # rows or blocks: every size that the op picks is a multiple


class Tried(NamedTuple):
    """A launch that writes every output, and does not fault."""

    confirm: Table
    guess: Guess
    share_close: float
    first_values: Array

    @property
    def is_ragged(self) -> bool:
        """Whether it serves any number of rows or blocks."""
        return not any(" / " in str(size) for size in self.confirm["grid"])


class _Unfit(Exception):
    """Why a guess is no launch."""


class Trials:
    def __init__(self, target: Target, job_for: Callable[[Table], Job]) -> None:
        self._target, self._job_for = target, job_for
        self._weights = QUANTS[target.quant].weights
        self._pool: Array | None = None
        self.first_failure = ""

    def launches(self) -> Iterator[Tried]:
        """Those whose results look right, as they are found; and then the others, best first."""
        exact: list[Tried] = []
        wrong: list[Tried] = []
        settled: list[Table] = []  # guesses whose results do not depend on the block
        dearest, patience = math.inf, _PATIENCE if self._target.is_named else _PATIENCE_IF_UNNAMED
        for guess in guesses(self._target):
            if guess.cost >= dearest or not patience:
                break
            if _without_block(guess) in settled or (wrong and guess.row_axis != wrong[0].guess.row_axis):
                continue
            try:
                tried = self._complete(guess)
            except _Unfit as failure:
                self.first_failure = self.first_failure or f"with {described(guess.confirm)}, {failure}"
                patience -= 1
                continue
            # Once a launch runs, one that goes further against the source is not believed.
            dearest, patience = min(dearest, guess.cost + AGAINST_THE_SOURCE), min(patience, _PATIENCE_ONCE_ONE_RUNS)
            if tried.share_close == 1 and tried.is_ragged:
                yield self._batched(tried)
            elif tried.share_close == 1:
                # It may only seem to lack a bounds check, because it was given the wrong count.
                exact.append(tried)
                settled.append(_without_block(guess))
            elif any(_differ_only_in_block(tried, earlier) for earlier in wrong):
                settled.append(_without_block(guess))
            else:
                wrong.append(tried)
                patience -= 1
        yield from map(self._batched, exact)
        yield from sorted(wrong, key=lambda each: each.share_close < _MOSTLY_RIGHT)

    def is_linear(self, tried: Tried) -> bool:
        """Whether twice x gives twice the result, as it does however the weights are misread.

        If not, the kernel is no plain product, or its activations are laid out in a way of its own.
        """
        rows = tried.confirm.get("sizes", {}).get("n", _LEAST_DEFAULT["gemv"])
        try:
            once, twice = (self._sample(tried.confirm, rows, gain=gain).values for gain in (1, 2))
        except _Unfit:
            return False
        is_finite = np.isfinite(once) & np.isfinite(twice)
        return bool(is_finite.any() and np.allclose(2 * once[is_finite], twice[is_finite], SAMPLE_TOLERANCE))

    def _blocks(self, job: Job, count: int) -> Array:
        """The first ones are the same in every trial, so that the results of two can be compared."""
        if self._pool is None:
            self._pool = job.format.craft(np.random.default_rng(1), _POOL_BLOCKS)
        return self._pool.take(range(count), axis=0, mode="wrap")

    @np.errstate(all="ignore")
    def _sample(self, confirm: Table, units: int, *, k: int = _ROW, m: int = 1, gain: int = 1) -> Sample:
        """`units` counts the rows of a GEMV, or the blocks of a dequantiser."""
        m = confirm.get("sizes", {}).get("m", m)
        job = replace(self._job_for(confirm), most_steps=_MOST_STEPS)
        try:
            if isinstance(job.spec.op, Gemv):
                blocks = self._blocks(job, units * k // self._weights)
                return gemv.sample(job, job.spec.op, {"k": k, "n": units, "m": m}, blocks, gain)
            return dequantize.sample(job, {"n": units * self._weights}, self._blocks(job, units))
        except KernelFault as fault:
            raise _Unfit(f"{fault}, at {fault.location}") from None
        except (BadArguments, CannotRun) as error:
            raise _Unfit(str(error)) from None

    def _complete(self, guess: Guess) -> Tried:
        failure = _Unfit()
        for keys, units in self._grids(guess):
            grid = [1] * guess.row_axis + keys["grid"]
            confirm = guess.confirm | keys | {"grid": grid}
            try:
                sample = self._sample(confirm, units)
            except _Unfit as unfit:
                failure = unfit
                continue
            if sample.is_written.all() or (confirm.get("accumulates") and sample.is_written.mean() > _RARELY_ZERO):
                return Tried(confirm, guess, float(sample.is_close.mean()), sample.values.ravel()[:_COMPARED_VALUES])
            failure = _Unfit("some of its output is never written")
            if not self._target.usage.loops_over_grid:
                break  # the next grid is no larger
        raise failure

    def _grids(self, guess: Guess) -> Iterator[tuple[Table, int]]:
        """Each with a size at which to try it. One that rounds up comes first, and is tried at a ragged size."""
        is_gemv = self._target.op == "gemv"
        size, per_unit = ("n", 1) if is_gemv else ("blocks", self._weights)
        if self._target.usage.loops_over_grid and is_gemv:
            yield from (({"grid": [grid]}, _ROWS_IN_A_LOOP) for grid in ("cdiv(n, 4)", "n"))
            return
        blocks = _SOME_BLOCKS if self._target.usage.loops_over_grid else _MANY_BLOCKS
        many = _MANY_ROWS if is_gemv else blocks
        sample = self._sample(guess.confirm | {"grid": [1]}, many, k=_SHORT_ROW)
        outputs = _prefix(sample.is_written[0] if is_gemv else sample.is_written.ravel())
        units, part = divmod(outputs, per_unit)
        if sample.is_written.all():
            yield {"grid": [f"cdiv({size}, 16)" if self._target.usage.loops_over_grid else 1]}, _UNITS_IN_ONE_BLOCK
        elif part:
            yield {"grid": [f"cdiv(n, {outputs})"]}, 2 * units + 3
        elif units == 1:
            yield {"grid": [size]}, _UNITS_ONE_TO_A_BLOCK
        else:
            yield {"grid": [f"cdiv({size}, {units})"]}, 2 * units + 1
            exact: Table = {"grid": [f"{size} / {units}"]}
            if _LEAST_DEFAULT[self._target.op] % units:
                least = math.lcm(_LEAST_DEFAULT[self._target.op], units) * per_unit
                exact["sizes"] = guess.confirm.get("sizes", {}) | {"n": least}
            yield exact, 2 * units

    def _batched(self, tried: Tried) -> Tried:
        """With a real batch, if the kernel has a parameter for one and serves any."""
        at, grid = tried.guess.batch_argument, tried.confirm["grid"]
        if at is None:
            return tried
        args = [*tried.confirm["args"][:at], "m", *tried.confirm["args"][at + 1 :]]
        confirm, rows = tried.confirm | {"args": args}, tried.confirm.get("sizes", {}).get("n", _LEAST_DEFAULT["gemv"])
        try:
            sample = self._sample(confirm, rows, k=_SHORT_ROW, m=_MANY_BATCH_ROWS)
            covered = _prefix(np.asarray(sample.is_written.all(axis=1)))
            if covered < _MANY_BATCH_ROWS:
                size = "m" if covered == 1 else f"cdiv(m, {covered})"
                confirm["grid"] = [size, grid[1]] if tried.guess.row_axis else [grid[0], size]
            is_served = self._sample(confirm, rows, k=_SHORT_ROW, m=covered + 1).is_written.all()
        except _Unfit:
            return tried
        return tried._replace(confirm=confirm) if is_served else tried


def _without_block(guess: Guess) -> Table:
    return guess.confirm | {"block": None}


def _differ_only_in_block(a: Tried, b: Tried) -> bool:
    is_same_guess = _without_block(a.guess) == _without_block(b.guess)
    return is_same_guess and np.allclose(a.first_values, b.first_values, SAMPLE_TOLERANCE, equal_nan=True)


def _prefix(is_written: Array) -> int:
    """How many outputs the first block of threads wrote. They must be the first ones."""
    count = int(is_written.sum())
    if not count:
        raise _Unfit("it writes nothing, or only zeros")
    if not is_written[:count].all():
        raise _Unfit("it leaves gaps in its output")
    return count


def described(confirm: Table) -> str:
    return ", ".join(f"{key} = {toml_value(value)}" for key, value in confirm.items() if key not in ("op", "quant"))
