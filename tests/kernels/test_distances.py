import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from mltoolkit.kernels import lapack
from mltoolkit.kernels.distances import pairwise
from mltoolkit.kernels.rows import Rows
from tests.problems import make


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("ours", "theirs"), [("squared", "sqeuclidean"), ("euclidean", "euclidean"), ("manhattan", "cityblock")]
)
def test_distances_equal_scipys(store, ours, theirs):
    X = make(150, 21, density=0.15)[0]
    found = pairwise(Rows(store(X[:77])), Rows(store(X[60:])), ours)
    np.testing.assert_allclose(found, cdist(X[:77], X[60:], theirs), atol=1e-9)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-10), (np.float32, 1e-4)])
@pytest.mark.parametrize("n", [1, 40])
def test_factorisations(dtype, tolerance, n):
    X = make(100, n)[0]
    matrix = X.T @ X / 100
    root = lapack.inverse_root(matrix.astype(dtype))
    np.testing.assert_allclose(root @ root.T, np.linalg.inv(matrix), atol=tolerance)
    values, vectors = lapack.eigh(matrix.astype(dtype))
    np.testing.assert_allclose(values, np.linalg.eigvalsh(matrix), atol=tolerance)
    np.testing.assert_allclose(vectors * values @ vectors.T, matrix, atol=tolerance)


def test_lapack_refuses_what_it_cannot_take():
    with pytest.raises(np.linalg.LinAlgError, match="potrf"):
        lapack.inverse_root(-np.eye(3))
    with pytest.raises(ValueError, match="square"):
        lapack.eigh(np.ones((3, 2)))
