"""What a reference must show before any kernel is held to it."""

import math
from collections.abc import Callable

import numpy as np

from consistency_lint.backends.interface import Array
from consistency_lint.confirm.formats.blocks import Format
from consistency_lint.confirm.formats.referenced import Referenced
from consistency_lint.wording import ranges

_BLOCKS = 256
_SMALLEST_SCALES = range(-6, -5)
_LARGEST_OF_GGML = 2**12  # of a weight whose scales are 1
_ABSURD = 2.0**40  # for such a weight: random bytes were read as a float
_ROUNDINGS = 4  # by which the body and the tail of a loop may differ
_DESCRIPTION = "check `weights`, the size of a block, and where its scales lie"


def headroom_of(format: Referenced) -> int:
    """How many powers of two smaller its scales must be, for its weights to be no larger than GGML's."""
    blocks = Format.craft(format, np.random.default_rng(3), _BLOCKS, exponents=_SMALLEST_SCALES)
    largest = np.abs(format.decode(blocks)).max() / 2.0**_SMALLEST_SCALES.start
    if largest > _ABSURD:
        raise format.oracle.failed("gives weights of any size; is every float of a block described, with its type?")
    follows_exponents = any(kind in ("f16", "bf16", "f32") for kind in format.scales.values())
    return math.ceil(math.log2(max(largest / _LARGEST_OF_GGML, 1))) if follows_exponents else 0


def require_sound(format: Referenced, restart: Callable[[], None]) -> None:
    rng, failed = np.random.default_rng(4), format.oracle.failed
    blocks, others = format.craft(rng, _BLOCKS), format.craft(rng, _BLOCKS)
    weights = format.decode(blocks)
    is_fixed = (weights == weights[0]).all(axis=0)
    if is_fixed.all():
        hint = "; if it reads a table that something else must fill, call both from a wrapper" * (not weights.any())
        raise failed(f"ignores its input: every block gives {'the same weights' if weights.any() else 'zeros'}{hint}")

    restart()
    if not np.array_equal(format.decode(blocks), weights):
        raise failed("is not repeatable: the same blocks gave other weights the second time")
    order = rng.permutation(_BLOCKS)
    bound = _ROUNDINGS * format.rounding * np.abs(weights[order]).max(axis=1, keepdims=True)
    if not (np.abs(format.decode(blocks[order]) - weights[order]) <= bound).all():
        raise failed(f"decodes a block differently in another place, or from call to call; {_DESCRIPTION}")
    if is_fixed.any():
        fixed = ranges(np.flatnonzero(is_fixed).tolist())
        raise failed(f"ignores its input for weights {fixed}, which are the same in every block; {_DESCRIPTION}")

    codes = [name for name in format.fields if name not in format.scales]
    for what, names in (("its scales", [*format.scales]), ("its codes", codes)):
        if names and np.array_equal(format.decode(_mixed(format, blocks, others, names)), weights):
            raise failed(f"ignores {what}; {_DESCRIPTION}")


def _mixed(format: Format, blocks: Array, others: Array, names: list[str]) -> Array:
    """With those fields of the other blocks."""
    places = np.concatenate([format.fields[name].ravel() for name in names])
    return format.with_bits(blocks, places[:, None], np.unpackbits(others, axis=1, bitorder="little")[:, places])
