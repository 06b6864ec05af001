"""FP8 and FP4 against `ml_dtypes`."""

import ml_dtypes
import numpy as np
import pytest

from consistency_lint.backends.floats import small_floats, to_small_float

DTYPES = {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2, "e2m1": ml_dtypes.float4_e2m1fn}


@pytest.mark.parametrize("kind", DTYPES)
def test_every_code_has_its_value_and_every_half_its_nearest_code(kind):
    values, dtype = small_floats(kind), DTYPES[kind]
    np.testing.assert_array_equal(values, np.arange(len(values), dtype=np.uint8).view(dtype).astype(np.float64))
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = halves[~np.isnan(halves)].astype(np.float32)
    largest = float(ml_dtypes.finfo(dtype).max)
    assert np.array_equal(to_small_float(halves, kind), halves.clip(-largest, largest).astype(dtype).view(np.uint8))
