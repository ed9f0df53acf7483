import numpy as np
import pytest
from scipy import sparse

from mltoolkit.kernels.kmeans import gram_source, kmeans, refill, sparse_source
from mltoolkit.kernels.kmeans_bounded import kmeans_bounded
from mltoolkit.kernels.rows import Frame, Rows
from tests import naive

ROUTES = ["gram", "sparse gram", "dense", "sparse"]


def cluster(X, members, draws, route):
    if route == "dense":
        clusters = kmeans_bounded(Rows(X[members]), draws)
        return clusters, Rows(X).products(Rows(X[members]).means(clusters, len(draws)))
    rows = Rows(sparse.csr_array(X) if "sparse" in route else X)
    source = gram_source(rows, 2) if "gram" in route else sparse_source(rows)
    products = np.empty((len(draws), len(X)), X.dtype)
    return kmeans(source, rows.norms, members, draws, products), products


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("seed", range(6))
def test_equals_the_naive_twin(route, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(900, 9)) * (rng.random((900, 9)) < 0.7)
    members, draws = np.flatnonzero(rng.random(900) < 0.7), rng.random(1 + 3 * seed)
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
    refill(clusters, np.array([1.0, 5.0, 2.0, 9.0]), 3)
    assert clusters.tolist() == [0, 1, 0, 2]


def test_the_frame_keeps_sparse_columns_sparse_and_removes_an_offset():
    X = np.zeros((40, 10))
    X[:, 0], X[::4, 3] = 1e6 + np.arange(40), 1
    shifted = Frame.of(sparse.csr_array(X)).shift(sparse.csr_array(X))
    assert shifted.nnz == 39 + 10
    np.testing.assert_array_equal(shifted.toarray()[:, 0], np.arange(40) - 20)
