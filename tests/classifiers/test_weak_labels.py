"""LEML, PML-NI, and what LSDMPlus makes of candidates and of single positives."""

import numpy as np
import pytest
from sklearn.base import clone

from mltoolkit import LEML, PMLNI, LSDMPlus, load_model, metrics, save
from tests.problems import make

X, Y = make(500, 4, q=6)
DRAWS = np.random.default_rng(0).random(Y.shape)


def nuclear(W):
    return np.linalg.norm(W, "nuc")


def shrunk(W, size):
    left, values, right = np.linalg.svd(W, full_matrices=False)
    return left * np.maximum(values - size, 0) @ right


def weights(model):
    return np.vstack([model.coef_.T, model.intercept_])


@pytest.mark.parametrize("share", [0.5, 1])
def test_leml_at_full_rank_reaches_the_convex_minimum(share):
    A, known, Z = np.c_[X, np.ones(len(X))], share > DRAWS, np.zeros((5, 6))
    step = 1 / np.linalg.norm(A, 2) ** 2
    for _ in range(300):
        Z = shrunk(Z - step * A.T @ (known * (A @ Z - Y)), 8 * step)
    model = LEML(1.0, 8.0, unit_rows=False, fit_intercept=True, max_iter=200, random_state=0)
    np.testing.assert_allclose(weights(model.fit(X, np.where(known, Y, np.nan))), Z, atol=2e-3)


@pytest.mark.parametrize(("rank", "expected"), [(1, 1), (0.4, 3), (0.5, 3)])
def test_lemls_rank_is_a_count_or_a_share(rank, expected):
    assert np.linalg.matrix_rank(LEML(rank, random_state=0).fit(X, Y).coef_) == expected


@pytest.mark.parametrize(("n", "d"), [(60, 4), (10, 15)], ids=["tall", "wide"])
@pytest.mark.parametrize(("beta", "gamma"), [(0.5, 0.5), (2.0, 0.6)])
def test_pmlni_reaches_the_minimum_of_proximal_gradients(n, d, beta, gamma):
    X, Y = make(n, d)
    A, U, V = np.c_[X, np.ones(n)], np.zeros((d + 1, 3)), np.zeros((d + 1, 3))
    step = 0.5 / (np.linalg.norm(A, 2) ** 2 + 10)
    for _ in range(3000):
        gradient = A.T @ (A @ (U + V) - Y) + 10 * (U + V)
        U, V = shrunk(U - step * gradient, step * beta), V - step * gradient
        V -= np.clip(V, -step * gamma, step * gamma)
    assert V.any() == (beta > gamma)
    np.testing.assert_allclose(weights(PMLNI(10.0, beta, gamma, max_iter=5000).fit(X, Y)), U, atol=5e-3)


def f1(model):
    return metrics.micro_f1(Y[400:], model.predict(X[400:]))


@pytest.mark.parametrize("holes", [0, 0.2])
def test_candidates_finds_the_rate_of_false_ones_and_better_sets(holes, tmp_path):
    given = np.where(DRAWS[::-1] < holes, np.nan, Y | (DRAWS < 0.5))[:400]
    model = LSDMPlus(supervision="candidates", random_state=0).fit(X[:400], given)
    assert model.false_rate_ == pytest.approx(0.5, abs=0.07)
    assert f1(model) > f1(LSDMPlus(random_state=0).fit(X[:400], given)) + 0.1
    save(model, tmp_path / "model")
    np.testing.assert_array_equal(
        load_model(tmp_path / "model").decision_function(X), model.decision_function(X)
    )


def test_clean_candidates_give_the_plain_fit():
    plain = LSDMPlus(random_state=0).fit(X, Y)
    model = clone(plain).set_params(supervision="candidates").fit(X, Y)
    assert model.false_rate_ == 0
    np.testing.assert_array_equal(model.decision_function(X), plain.decision_function(X))


def test_positive_only_finds_the_rate_of_ticks_and_keeps_the_ranking():
    given = (Y * (DRAWS < 0.3))[:400]
    plain = LSDMPlus(random_state=0).fit(X[:400], given)
    model = clone(plain).set_params(supervision="positive_only").fit(X[:400], given)
    assert model.tick_rate_ == pytest.approx(0.3, abs=0.07)
    np.testing.assert_allclose(model.decision_function(X) - plain.decision_function(X), 1 - model.tick_rate_)
    assert f1(plain) < 0.3 < 0.75 < f1(model)


def test_an_unknown_supervision_is_refused():
    with pytest.raises(ValueError, match="supervision must be one of exact, candidates, positive_only"):
        LSDMPlus(supervision="weak").fit(X, Y)
