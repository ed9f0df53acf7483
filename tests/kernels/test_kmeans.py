from functools import partial

import numpy as np
import pytest
from scipy import sparse

from mltoolkit.kernels import kmeans_bounded
from mltoolkit.kernels.kmeans import Source, refill
from mltoolkit.kernels.rows import Frame, Rows
from tests import naive

ROUTES = ["gram", "sparse gram", "dense", "sparse", "gram by row", "gram by cluster", "sparse by cluster"]


def cluster(X, members, draws, route):
    m = len(draws)
    if route == "dense":
        rows = Rows(X[members])
        clusters = kmeans_bounded.settle(rows, kmeans_bounded.seed(rows, draws, [m])[0], m)
        return clusters, Rows(X).products(rows.means(clusters, m))
    rows = Rows(sparse.csr_array(X) if "sparse" in route else X)
    source, products = Source(rows, rows.gram(2) if "gram" in route else None), np.empty((m, len(X)), X.dtype)
    if " by " in route:
        source.costs, source.batch = (1.0, 0.0, 0.0) if "cluster" in route else (0.0, 1.0, 1.0), 7
    return source.settle(members, source.seed(members, draws, [m])[0], products), products


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("seed", "m", "share"), [(0, 1, 0.7), (1, 4, 0.7), (2, 16, 0.7), (3, 40, 1), (4, 150, 1), (5, 9, 0.1)]
)
def test_equals_the_naive_twin(route, seed, m, share):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(900, 9)) * (rng.random((900, 9)) < 0.7)
    members, draws = np.flatnonzero(rng.random(900) < share), rng.random(m)
    clusters, products = cluster(X, members, draws, route)
    np.testing.assert_array_equal(clusters, naive.kmeans(X[members], draws))
    centres = np.array([X[members][clusters == c].mean(axis=0) for c in range(len(draws))])
    np.testing.assert_allclose(products, centres @ X.T, atol=1e-10)


@pytest.mark.parametrize("route", ROUTES)
def test_more_centres_than_distinct_rows(route):
    X = np.tile([[0.1, 0.7], [0.0, 0.0], [0.3, 0.9]], (5, 1))
    clusters, _ = cluster(X, np.arange(15), np.random.default_rng(0).random(8), route)
    assert set(clusters) == set(range(8))
    assert all(len(np.unique(X[clusters == c], axis=0)) == 1 for c in range(8))


def test_an_emptied_cluster_restarts_from_the_farthest_row_that_can_be_spared():
    clusters = np.array([0, 0, 0, 2], np.int32)
    refill(clusters, np.array([1.0, 5.0, 2.0, 9.0]), np.zeros(3, np.int64))
    assert clusters.tolist() == [0, 1, 0, 2]


def test_the_frame_keeps_sparse_columns_sparse_and_removes_an_offset():
    X = np.zeros((40, 10))
    X[:, 0], X[::4, 3] = 1e6 + np.arange(40), 1
    shifted = Frame.of(sparse.csr_array(X)).shift(sparse.csr_array(X))
    assert shifted.nnz == 39 + 10
    np.testing.assert_array_equal(shifted.toarray()[:, 0], np.arange(40) - 20)


def test_each_size_gets_the_seeds_that_it_would_get_alone():
    rng = np.random.default_rng(0)
    rows, draws, sizes = Rows(rng.normal(size=(300, 4))), rng.random(20), [1, 3, 20]
    source = Source(rows, rows.gram(1))
    for seed in (partial(source.seed, np.arange(300)), partial(kmeans_bounded.seed, rows)):
        np.testing.assert_array_equal(seed(draws, sizes), [seed(draws[:m], [m])[0] for m in sizes])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("count", [1, 15, 16, 17, 32, 70])
def test_sparse_products_equal_dense_ones(dtype, count):
    rng = np.random.default_rng(count)
    X, vectors = (rng.normal(size=(37, 23)) * (rng.random((37, 23)) < 0.3)), rng.normal(size=(count, 23))
    X[3] = 0
    found = Rows(sparse.csr_array(X, dtype=dtype)).products(vectors)
    np.testing.assert_allclose(found, vectors @ X.T, atol=100 * np.finfo(dtype).eps)


def test_sparse_products_of_values_that_are_a_strided_view():
    X = sparse.csr_array(np.random.default_rng(0).normal(size=(9, 4)))
    X.data = np.repeat(X.data, 2)[::2]
    np.testing.assert_allclose(Rows(X).products(np.eye(4)), X.toarray().T)
