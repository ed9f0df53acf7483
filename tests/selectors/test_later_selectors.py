"""MDFS and RFS against plain twins, and all the later selectors against check values and planted features."""

import numpy as np
import pytest
from scipy import linalg, sparse, spatial

from mltoolkit import GRRO, MDFS, PMU, PPT, RFS, SCLS, MLkNN, Preprocessor, metrics
from mltoolkit.datasets import load
from tests.problems import make

pytestmark = pytest.mark.filterwarnings("ignore:.* did not reach tol")


def lengths(W):
    return np.linalg.norm(W, axis=1)


def Q(W):
    return np.diag(0.5 / np.sqrt(lengths(W) ** 2 + 2.2e-16))


@pytest.mark.parametrize(("d", "density"), [(8, 1.0), (60, 1.0), (30, 0.2), (60, 0.2)])
def test_rfs_takes_the_plain_steps(d, density):
    X, Y = make(40, d, density=density)
    A, P, D = np.c_[X, np.ones(40)], np.eye(40), np.eye(d + 1)
    for _ in range(5):
        W = np.linalg.solve(A.T @ P @ A + 0.7 * D, A.T @ P @ Y)
        P, D = Q(A @ W - Y), Q(W)
    found = RFS(gamma=0.7, max_iter=5).fit(X, Y)
    np.testing.assert_allclose(np.vstack([found.coef_, found.intercept_]), W, atol=1e-8)
    assert found.objective_[-1] == pytest.approx(lengths(A @ W - Y).sum() + 0.7 * lengths(W).sum())


@pytest.mark.parametrize("density", [1.0, 0.24])
def test_mdfs_takes_the_plain_steps(density):
    X, Y = make(50, 30, 4, density)
    links = np.zeros((50, 50))
    np.put_along_axis(links, spatial.distance.cdist(X, X).argsort(axis=1)[:, 1:4], 0.5, axis=1)
    L, L0, J = sparse.csgraph.laplacian(links + links.T), 4 * np.eye(4) - 1, np.eye(50) - 1 / 50
    W, signs = np.random.RandomState(0).uniform(size=(30, 4)), 2 * Y - 1
    for _ in range(3):
        F = linalg.solve_sylvester(L + J + 2 * np.eye(50), 0.5 * L0, J @ X @ W + 2 * signs)
        W = np.linalg.solve(X.T @ J @ X + 3 * Q(W), X.T @ J @ F)
    found = MDFS(alpha=2, beta=0.5, gamma=3, max_iter=3, tol=0, random_state=0).fit(X, Y)
    np.testing.assert_allclose(found.coef_, W, atol=1e-6)
    graphs = np.trace(F.T @ L @ F) + 0.5 * np.trace(F @ L0 @ F.T)
    misfits = np.sum((J @ (X @ W - F)) ** 2) + 2 * np.sum((F - signs) ** 2)
    assert found.objective_[-1] == pytest.approx(graphs + misfits + 3 * lengths(W).sum())
    assert (np.diff(found.objective_) < 0).all()


@pytest.mark.parametrize("kind", [MDFS, GRRO, RFS, PMU, SCLS, PPT])
@pytest.mark.parametrize("words", [False, True])
def test_planted_features_are_found(kind, words):
    rng = np.random.default_rng(0)
    X = sparse.csr_array(rng.random((600, 40)) < 0.2) * 1.0 if words else rng.normal(size=(600, 40))
    planted = X[:, [3, 17, 31]].toarray() if words else X[:, [3, 17, 31]]
    Y = (planted > 0) ^ (rng.random((600, 3)) < 0.05)
    assert kind(3).fit(X, Y).get_support(indices=True).tolist() == [3, 17, 31]


@pytest.mark.parametrize("kind", [MDFS, GRRO, RFS])
def test_a_system_beyond_the_budget_is_refused(kind):
    with pytest.raises(ValueError, match="above memory_mb=1;"):
        kind(memory_mb=1).fit(*make(300, 300))


@pytest.mark.parametrize(
    ("selector", "first", "precision", "objective"),
    [
        (MDFS(gamma=1, max_iter=300, tol=0, random_state=0), [4, 17, 24, 3, 46, 7], 0.784, 1753.98),
        (GRRO(alpha=1), [46, 35, 4, 1, 62, 47], 0.784, None),
        (RFS(max_iter=500, tol=0), [4, 3, 69, 19, 7, 23], 0.782, 341.87),
        (PMU(), [26, 2, 24, 48, 31, 29], 0.749, None),
        (SCLS(), [46, 35, 1, 59, 0, 2], 0.768, None),
        (PPT(), [46, 35, 62, 47, 4, 43], 0.787, None),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_check_values_on_emotions(selector, first, precision, objective, data_dir):
    data = load("emotions", data_dir=data_dir)
    X, Y = Preprocessor("minmax").fit(data.X[:391]).transform(data.X), data.Y
    order = selector.fit(X[:391], Y[:391]).order_[:50]
    assert order[:6].tolist() == first
    curve = MLkNN().prefix_scores(X[:391, order], Y[:391], X[391:, order])
    assert np.mean([metrics.average_precision(Y[391:], s) for s in curve]) == pytest.approx(
        precision, abs=1e-3
    )
    assert objective is None or selector.objective_[-1] == pytest.approx(objective, abs=0.01)
