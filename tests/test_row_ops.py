import numpy as np
import pytest
from numba import njit

from nearword import row_ops

dot = njit(lambda a, b: row_ops.dot(a, b))
add_row = njit(lambda target, weight, row: row_ops.add_row(target, weight, row))


@pytest.mark.parametrize("stride", [1, 3])
@pytest.mark.parametrize("kind", [np.float32, np.int8, np.int16])
def test_rows_of_every_length_agree_with_numpy_and_touch_nothing_beyond_them(kind, stride):
    random = np.random.default_rng(0)
    for size in [*range(40), 100, 263]:
        row = random.integers(-127, 128, size * stride).astype(kind)[::stride]
        longer = random.normal(size=size + 20).astype(np.float32)
        assert dot(row, longer) == pytest.approx(row @ longer[:size].astype(float), abs=0.01)
        expected = longer + np.pad(0.5 * row, (0, 20))
        add_row(longer, 0.5, row)
        np.testing.assert_allclose(longer, expected, atol=1e-4)
