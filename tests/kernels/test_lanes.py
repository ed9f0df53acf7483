import numpy as np
import pytest

from mltoolkit.kernels import lanes
from mltoolkit.kernels.jit import inner, kernel


@inner
def mix(a, b, minimum, maximum):
    total = 0.0
    total += (a - 2) * b / (1.5 + a * a) + minimum(a, b) - maximum(0.0, b)
    return total + (a < b) + 2.0 * (a <= 0.0) + 4.0 * (a > b)


@kernel
def apply(given):
    rows, count = lanes.as_lanes(given), 0
    for i in range(len(rows)):
        rows[i, 2] = mix(rows[i, 0], rows[i, 1], min, max)
        count += bool(rows[i, 0] > 1.0)
    return max(count, 0, -1)  # plain numbers keep their own functions


@pytest.mark.parametrize("width", [1, 8])
def test_lanes_compute_as_numpy_does_to_the_last_bit(width):
    given = lanes.zeros(50, 3, width)
    given["lanes"] = np.random.default_rng(0).normal(size=(50, 3, width)).round(1)
    count, (a, b, found) = apply(given), given["lanes"].transpose(1, 0, 2)
    np.testing.assert_array_equal(found, mix(a, b, np.minimum, np.maximum))
    assert count == (a > 1).any(axis=1).sum()
    assert given.ctypes.data % 64 == 0
