import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from mltoolkit.learners import newton
from mltoolkit.learners.binary import Learner
from tests import naive
from tests.problems import make


def fit(X, y, solver, C=1.0, tol=1e-10):
    return Learner(None, C, tol, solver).on(X).fit(y)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("n", "d", "C"), [(200, 8, 1.0), (60, 110, 1.0), (300, 30, 50.0), (100, 5, 0.01)])
def test_newton_reaches_liblinears_optimum(seed, n, d, C):
    X, Y = make(n, d, seed=seed)
    y = Y[:, 0] > 0
    by_feature, by_row = newton.solve(X.T.copy(), y, C, 1e-10), newton.solve_gram(X @ X.T + 1, y, C)
    np.testing.assert_allclose(np.r_[X.T @ by_row[:-1], by_row[-1]], by_feature, atol=1e-6)
    ours, theirs = fit(X, y, "newton", C), fit(X, y, "liblinear", C)
    values = [naive.svm_objective(X, y, model.weights, model.intercept, C) for model in (ours, theirs)]
    assert values[0] <= values[1] * (1 + 1e-10)
    assert values[0] == pytest.approx(values[1], rel=1e-7)
    np.testing.assert_allclose(ours.score(X), theirs.score(X), atol=2e-3)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("first", [True, False])
def test_liblinear_equals_scikit_learn_with_a_free_intercept(store, first):
    X, Y = make(density=0.5)
    X[:, -1], y = 0, Y[:, 0] > 0
    y[0] = first
    oracle = LinearSVC(dual=False, tol=1e-12, intercept_scaling=300).fit(X, y)
    np.testing.assert_allclose(fit(store(X), y, "liblinear").score(X), oracle.decision_function(X), atol=1e-3)


@pytest.mark.parametrize("solver", ["liblinear", "newton"])
@pytest.mark.parametrize("d", [12, 200])
def test_appended_columns_equal_a_rebuilt_problem(solver, d):
    X, Y = make(d=d, density=0.3)
    Y = Y > 0
    trainer = Learner(None, 1.0, 1e-10, solver).on(sparse.csr_array(X), spare=2)
    trainer.append(Y[:, 0])
    trainer.append(Y[:, 1])
    rebuilt = fit(np.c_[X, Y[:, :2]], Y[:, 2], "newton")
    np.testing.assert_allclose(trainer.fit(Y[:, 2]).weights, rebuilt.weights, atol=1e-4)
