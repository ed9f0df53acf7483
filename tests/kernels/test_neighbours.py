import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from mltoolkit.kernels.neighbours import nearest, nearest_by_prefix
from mltoolkit.kernels.rows import Rows
from tests import naive

KINDS = {
    "real": lambda rng: rng.normal(size=(330, 7)),
    "ties": lambda rng: (rng.random((330, 7)) < 0.3) * 1.0,
    "duplicates": lambda rng: rng.normal(size=(20, 7))[rng.integers(20, size=330)],
    "beyond float32": lambda rng: rng.normal(size=(330, 7)) + 1e5 * rng.integers(2, size=(330, 1)),
    "near ties": lambda rng: rng.integers(3, size=(330, 7)) + 1e-6 * rng.normal(size=(330, 7)),
    "huge": lambda rng: rng.normal(size=(330, 7)) * 1e30,
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("k", [1, 10, 249])
def test_equals_a_stable_sort_of_all_distances(kind, store, k):
    X, queries = np.split(KINDS[kind](np.random.default_rng(k)), [250])
    for asked in (None, queries):
        indices, squares = nearest(Rows(store(X)), None if asked is None else Rows(store(asked)), k, 1e5, 2)
        expected = naive.neighbours(X, asked, k)
        np.testing.assert_array_equal(indices, expected[0])
        np.testing.assert_allclose(squares, expected[1], rtol=1e-12)
        rough = nearest(Rows(store(X)), None if asked is None else Rows(store(asked)), k, 1e5, 2, exact=False)
        np.testing.assert_array_equal(rough[0], expected[0])


@pytest.mark.parametrize("kind", KINDS)
def test_every_prefix_equals_a_new_search(kind):
    X, queries = np.split(KINDS[kind](np.random.default_rng(0)), [250])
    for asked in (None, queries):
        for d, found in enumerate(nearest_by_prefix(X, asked, 5, 2), start=1):
            expected = naive.neighbours(X[:, :d], None if asked is None else asked[:, :d], 5)[0]
            np.testing.assert_array_equal(found, expected)


def test_memory_is_far_below_n_squared():
    rows = Rows(np.random.default_rng(0).normal(size=(10_000, 3)))
    nearest(Rows(rows.X[:9]), None, 3, 1e9, 2)
    tracemalloc.start()
    nearest(rows, None, 3, 1e9, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.n**2 / 5
