import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from mltoolkit import BinaryRelevance
from mltoolkit.learners import dual, gram, newton, trainers
from mltoolkit.learners.binary import Learner
from tests import naive
from tests.problems import make


def fit(X, y, solver, C=1.0, tol=1e-10):
    return trainers.trainer_for(Learner(None, C, tol, solver), X).fit(y)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("n", "d", "C"), [(200, 8, 1.0), (60, 110, 1.0), (300, 30, 50.0), (100, 5, 0.01)])
def test_newton_reaches_liblinears_optimum(seed, n, d, C):
    X, Y = make(n, d, seed=seed)
    y = Y[:, 0] > 0
    (by_feature,) = newton.Design(X).solve(y, [C], 1e-10, (1, 1))
    by_row = gram.solve(X @ X.T + 1, y, C, np.ones(n))
    np.testing.assert_allclose(np.r_[X.T @ by_row[:-1], by_row[-1]], by_feature, atol=1e-6)
    ours, theirs = fit(X, y, "newton", C), fit(X, y, "liblinear", C)
    values = [naive.svm_objective(X, y, model.weights, model.intercept, C) for model in (ours, theirs)]
    assert values[0] <= values[1] * (1 + 1e-10)
    assert values[0] == pytest.approx(values[1], rel=1e-7)
    np.testing.assert_allclose(ours.score(X), theirs.score(X), atol=2e-3)


@pytest.mark.parametrize("scale", [1e-3, 1, 30, 1e4])
@pytest.mark.parametrize("C", [1.0, 1e4])
def test_a_hessian_in_float32_leaves_the_optimum_where_it_is(scale, C, monkeypatch):
    X, Y = make(600, 12)
    X, y = scale * np.linalg.norm(X[:, None] - X[:60], axis=2), Y[:, 0] > 0  # nearly collinear columns
    (found,) = newton.Design(X).solve(y, [C], 1e-8, (1, 1))
    monkeypatch.setattr(newton, "_FEW_FEATURES", 1000)
    (exact,) = newton.Design(X).solve(y, [C], 1e-8, (1, 1))
    np.testing.assert_allclose(X @ found[:-1] + found[-1], X @ exact[:-1] + exact[-1], atol=1e-4)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("first", [True, False])
def test_liblinear_equals_scikit_learn_with_a_free_intercept(store, first):
    X, Y = make(density=0.5)
    X[:, -1], y = 0, Y[:, 0] > 0
    y[0] = first
    oracle = LinearSVC(dual=False, tol=1e-12, intercept_scaling=300).fit(X, y)
    np.testing.assert_allclose(fit(store(X), y, "liblinear").score(X), oracle.decision_function(X), atol=1e-3)


@pytest.mark.parametrize("solver", ["liblinear", "newton", "auto"])
@pytest.mark.parametrize("d", [12, 200])
def test_appended_columns_equal_a_rebuilt_problem(solver, d):
    X, Y = make(d=d, density=0.3)
    Y = Y > 0
    trainer = trainers.trainer_for(Learner(None, 1.0, 1e-10, solver), sparse.csr_array(X), spare=2)
    trainer.append(Y[:, 0])
    trainer.append(Y[:, 1])
    rebuilt = fit(np.c_[X, Y[:, :2]], Y[:, 2], "newton")
    np.testing.assert_allclose(trainer.fit(Y[:, 2]).weights, rebuilt.weights, atol=1e-4)


def words(seed, n=400, d=150):
    """Sparse counts with empty rows and columns, and a label that is rare, common or usual."""
    rng = np.random.default_rng(seed)
    X = rng.poisson(0.8 * rng.random(d) ** 8, (n, d)).astype(float)
    X[:5] = X[:, -3:] = 0
    signal = X @ rng.normal(size=d) + rng.normal(size=n)
    return X, signal > np.quantile(signal, [0.99, 0.6, 0.05][seed % 3])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("C", [0.001, 1.0])
@pytest.mark.parametrize("route", ["dual", "newton"])
def test_the_solvers_of_sparse_rows_reach_liblinears_optimum(route, C, seed):
    X, y = words(seed)
    rows = sparse.csr_array(X)
    if route == "dual":
        (weights,), _ = dual.Problem(rows).solve(y[None], Learner(None, C, 1e-7, "auto"))
    else:
        (weights,) = newton.Design(rows).solve(y, [C], 1e-7, (1, 1))
    theirs = fit(rows, y, "liblinear", C)
    least = naive.svm_objective(X, y, theirs.weights, theirs.intercept, C)
    assert naive.svm_objective(X, y, weights[:-1], weights[-1], C) == pytest.approx(least, rel=1e-7)
    np.testing.assert_allclose(weights, np.r_[theirs.weights, theirs.intercept], atol=1e-3)


def tagged(seed, q, n=400, d=150):
    """The rows of `words`, and labels from rare to usual as rows."""
    X, rng = words(seed, n, d)[0], np.random.default_rng(seed)
    signals = rng.normal(size=(q, d)) @ X.T + rng.normal(size=(q, n))
    return X, np.array([row > np.quantile(row, rng.choice([0.99, 0.9, 0.5, 0.05])) for row in signals])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("q", [1, 3, dual.WIDTH])
def test_each_label_of_a_block_stops_by_liblinears_rule(seed, q):
    X, Y = tagged(seed, q)
    design = np.c_[X, np.ones(len(X))]

    def gradient(weights, y):
        signs = np.where(y, 1, -1)
        pulls = signs * np.maximum(1 - signs * (design @ weights), 0)
        return np.linalg.norm(np.r_[weights[:-1], 0] - 2 * pulls @ design)

    found, solved = dual.Problem(sparse.csr_array(X)).solve(Y, Learner(None, 1.0, 1e-4, "auto"))
    assert solved.tolist() == [True] * q
    for weights, y in zip(found, Y, strict=True):
        assert gradient(weights, y) <= 1e-4 * min(y.mean(), 1 - y.mean()) * gradient(0 * weights, y)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("kind", [trainers.ByDual, trainers.ByDualThenNewton])
def test_a_block_reaches_the_optima_of_liblinear_and_of_the_naive_twin(kind, class_weight):
    X, Y = tagged(0, 5, 100, 40)
    rows, learner = sparse.csr_array(X), Learner(None, 0.1, 1e-8, "auto", class_weight)
    for y, model in zip(Y, kind(learner, rows, 0).fit_block(Y, np.zeros(5)), strict=True):
        twin = naive.svm_by_pairs(X, y, 0.1 * learner.roots(y) ** 2)
        np.testing.assert_allclose(model.weights, twin, atol=1e-5)
        theirs = trainers.ByLiblinear(learner, rows, 0).fit(y)
        np.testing.assert_allclose(model.score(X), theirs.score(X), atol=1e-4)


@pytest.mark.parametrize(("long", "kind"), [(1, trainers.ByDual), (5, trainers.ByDualThenNewton)])
def test_binary_relevance_gives_each_label_its_own_model(long, kind):
    X, Y = tagged(1, 19, 400, 60)
    X[5:15] *= long
    Y[4], Y[9], rows = False, True, sparse.csr_array(X)
    assert isinstance(trainers.trainer_for(Learner(None, 1.0, 1e-7, "auto"), rows), kind)
    holed = Y.T.astype(float)
    holed[:50, 2] = np.nan
    one, three, stored, partly = (
        BinaryRelevance(tol=1e-7, n_jobs=n_jobs).fit(rows, labels).decision_function(rows)
        for n_jobs, labels in [(1, Y.T), (3, Y.T), (1, sparse.csr_array(Y.T)), (1, holed)]
    )
    np.testing.assert_array_equal(one, three)
    np.testing.assert_array_equal(one, stored)
    expected = np.column_stack([fit(X, y, "newton").score(X) for y in Y])
    np.testing.assert_allclose(one, expected, atol=1e-3)
    expected[:, 2] = fit(X[50:], Y[2, 50:], "newton").score(X)
    np.testing.assert_allclose(partly, expected, atol=1e-3)


def test_liblinear_takes_over_where_coordinate_descent_gives_up():
    X, y = words(1)
    rows, learner = sparse.csr_array(X), Learner(None, 1e4, 1e-6, "auto")
    assert not dual.Problem(rows).solve(y[None], learner)[1].any()
    trainer, theirs = trainers.ByDual(learner, rows, 0), trainers.ByLiblinear(learner, rows, 0).fit(y)
    for found in (trainer.fit(y), trainer.fit_block(np.array([y, y]), np.zeros(2))[1]):
        np.testing.assert_array_equal(found.weights, theirs.weights)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_warm_starts_end_where_cold_ones_do(class_weight):
    X, Y = make(300, 20)
    y, Cs = Y[:, 0] > 0, [0.01, 1.0, 100.0, 0.1]
    warm = trainers.trainer_for(Learner(None, 1.0, 1e-10, "auto", class_weight), X).fit_path(y, Cs)
    for C, model in zip(Cs, warm, strict=True):
        cold = trainers.trainer_for(Learner(None, C, 1e-10, "auto", class_weight), X).fit(y)
        np.testing.assert_allclose(model.score(X), cold.score(X), atol=1e-6)
