import numpy as np
import pytest
from scipy import sparse

from mltoolkit.kernels import kmeans_bounded
from mltoolkit.kernels.kmeans import KMeans, refill
from mltoolkit.kernels.rows import Frame, Rows
from tests import naive

ROUTES = ["gram", "sparse gram", "dense", "sparse", "gram by row", "gram by cluster", "sparse by cluster"]


def cluster(X, classes, draws, route):
    """Each row's cluster, and the centres' products with the rows."""
    m, sides = draws.shape
    if route == "dense":
        clusters = np.empty(len(X), np.int32)
        for side in range(sides):
            rows = Rows(X[classes == side])
            (seeded,) = kmeans_bounded.seed(rows, draws[:, side], [m])
            clusters[classes == side] = side * m + kmeans_bounded.lloyd(rows, seeded, m)
        return clusters, Rows(X).products(Rows(X).means(clusters, sides * m))
    rows = Rows(sparse.csr_array(X) if "sparse" in route else X)
    kmeans = KMeans(rows, rows.gram(2) if "gram" in route else None)
    if " by " in route:
        kmeans.costs, kmeans.batch = (1.0, 0.0, 0.0) if "cluster" in route else (0.0, 1.0, 1.0), 7
    sizes = sorted({1, (m + 1) // 2, m})  # the smaller ones only keep it company
    clusters = kmeans.seed(classes.astype(np.int32), draws, sizes)
    products = kmeans.lloyd(clusters, sides, sizes)
    return clusters[-1], products[-sides * m :]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("seed", "m", "share"), [(0, 1, 0.7), (1, 4, 0.7), (2, 16, 0.7), (3, 40, 0), (4, 150, 0), (5, 9, 0.1)]
)
def test_equals_the_naive_twin(route, seed, m, share):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1100, 9)) * (rng.random((1100, 9)) < 0.7)
    classes, draws = rng.random(1100) < share, rng.random((m, 2 if share else 1))
    clusters, products = cluster(X, classes, draws, route)
    for side, own in enumerate(draws.T):
        expected = side * m + naive.kmeans(X[classes == side], own)
        np.testing.assert_array_equal(clusters[classes == side], expected)
    centres = np.array([X[clusters == c].mean(axis=0) for c in range(draws.size)])
    np.testing.assert_allclose(products, centres @ X.T, atol=1e-10)


@pytest.mark.parametrize("route", ROUTES)
def test_more_centres_than_distinct_rows(route):
    X = np.tile([[0.1, 0.7], [0.0, 0.0], [0.3, 0.9]], (10, 1))
    clusters, _ = cluster(X, np.arange(30) % 2, np.random.default_rng(0).random((8, 2)), route)
    assert [set(clusters[side::2]) for side in (0, 1)] == [set(range(8)), set(range(8, 16))]
    assert all(len(np.unique(X[clusters == c], axis=0)) == 1 for c in range(16))


def test_an_emptied_cluster_restarts_from_the_farthest_row_that_can_be_spared():
    clusters, counts, bounds = np.array([0, 0, 0, 2], np.int32), np.array([3, 0, 1]), np.zeros(4)
    refill(clusters, counts, np.array([1.0, 3.0, 4.0, 9.0]), np.array([0.0, 2.0, -2.0, 0.0]), bounds)
    assert (clusters.tolist(), counts.tolist()) == ([0, 1, 0, 2], [2, 1, 1])
    assert bounds.tolist() == [0, -np.inf, 0, 0]


def test_the_frame_keeps_sparse_columns_sparse_and_removes_an_offset():
    X = np.zeros((40, 10))
    X[:, 0], X[::4, 3] = 1e6 + np.arange(40), 1
    shifted = Frame.of(sparse.csr_array(X)).shift(sparse.csr_array(X))
    assert shifted.nnz == 39 + 10
    np.testing.assert_array_equal(shifted.toarray()[:, 0], np.arange(40) - 20)


def test_each_size_gets_the_seeds_that_it_would_get_alone():
    rng = np.random.default_rng(0)
    rows, draws, sizes = Rows(rng.normal(size=(300, 4))), rng.random(20), [1, 3, 20]
    kmeans, classes = KMeans(rows, rows.gram(1)), np.zeros(300, np.int32)
    for seed in (
        lambda draws, sizes: kmeans.seed(classes, draws.reshape(-1, 1), sizes),
        lambda draws, sizes: kmeans_bounded.seed(rows, draws, sizes),
    ):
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


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_the_gram_matrix_and_the_means_equal_numpys(store):
    rng = np.random.default_rng(0)
    X, groups = rng.normal(size=(500, 7)) * (rng.random((500, 7)) < 0.5), rng.integers(3, size=500)
    rows = Rows(store(X))
    np.testing.assert_allclose(rows.gram(2), X @ X.T, atol=1e-12)
    means = [X[groups == c].mean(axis=0) for c in range(3)]
    np.testing.assert_allclose(rows.means(groups.astype(np.int32), 3), means, atol=1e-12)
