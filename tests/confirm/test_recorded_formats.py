"""The built-in formats against matrices that their own libraries stored and decoded. See fixtures/formats."""

import tomllib

import numpy as np
import pytest
from samples import FIXTURES, LIBRARY

from consistency_lint.config.formats.read import built_in_formats, quant_of
from consistency_lint.confirm.formats.blocks import Format
from consistency_lint.quants import QUANTS

SETTINGS = tomllib.loads((FIXTURES / "formats/recorded.toml").read_text("utf-8"))


def format_of(settings):
    quant = quant_of(built_in_formats()[settings["quant"]], settings, [])
    formats = Format(quant, quant.codebook and LIBRARY.get(quant.codebook.table)).readings()
    return next(each for each in formats if each.reading == settings.get("reading", ""))


def recorded(name):
    with np.load(FIXTURES / "formats/recorded.npz") as arrays:
        return {key.partition("/")[2]: arrays[key] for key in arrays if key.startswith(f"{name}/")}


def bits_of(array):
    return np.unpackbits(np.frombuffer(array.tobytes(), np.uint8), bitorder="little")


def read_back(format, tensors, n, k, order):
    """The blocks of stored tensors. Each bit of the blocks is numbered, and stored a binary digit at a time."""
    shape = n, k // format.weights, 8 * format.size
    numbers = np.arange(1, np.prod(shape) + 1).reshape(shape)
    digits = np.arange(numbers.size.bit_length())
    planes = np.packbits([numbers >> digit & 1 for digit in digits], axis=-1, bitorder="little")
    bits = np.zeros(numbers.size + 1, np.uint8)  # padding goes to number 0
    for name, stored in format.tensors(planes, order).items():
        bits[(1 << digits) @ bits_of(stored).reshape(len(digits), -1)] = bits_of(tensors[name])
    return format.as_matrix(np.packbits(bits[1:].reshape(shape), axis=-1, bitorder="little"), *shape[:2])


@pytest.mark.parametrize("name", SETTINGS)
def test_a_format_stores_and_decodes_as_its_own_library_does(name):
    format, tensors = format_of(SETTINGS[name]), recorded(name)
    expected, groups = tensors.pop("decoded"), tensors.pop("g_idx", None)
    n, k = expected.shape
    order = None if groups is None else np.argsort(np.argsort(groups, kind="stable"))
    matrix = read_back(format, tensors, n, k, order)

    stored = format.tensors(matrix[None], order)
    assert {key: each.tobytes() for key, each in stored.items()} == {
        key: each.tobytes() for key, each in tensors.items()
    }
    weights = format.decode(matrix.reshape(-1, format.size)).reshape(n, k)
    weights = (weights if order is None else weights[:, order]).astype(expected.dtype)
    # A codebook of fractions is rounded to f32 before it is used.
    np.testing.assert_array_max_ulp(weights, expected, maxulp=int(format.has_fractional_codebook))


def test_each_described_format_is_recorded_at_each_of_its_usual_widths():
    described = {name: each for name, each in built_in_formats().items() if name not in QUANTS}
    usual = {(name, bits) for name, each in described.items() for bits in each.parameters.get("bits", [None])}
    assert usual == {(each["quant"], each.get("bits")) for each in SETTINGS.values()}
