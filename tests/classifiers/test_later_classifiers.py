"""LLSF, CAMEL, MLSF and RAkEL against plain twins, check values and planted structure."""

import numpy as np
import pytest
from scipy import spatial
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Lasso
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from mltoolkit import CAMEL, LLSF, MLSF, ClassifierChain, Preprocessor, RAkEL, metrics
from mltoolkit.datasets import load
from tests.problems import make


def soft(A, size):
    return np.sign(A) * np.maximum(abs(A) - size, 0)


@pytest.mark.parametrize(("d", "density"), [(10, 1.0), (70, 1.0), (40, 0.04), (70, 0.2)])
@pytest.mark.parametrize("tol", [0, 0.05])
def test_llsf_takes_the_plain_steps(d, density, tol):
    X, Y = make(50, d, density=density)
    Y = np.c_[Y, np.zeros(50)]
    A = np.c_[X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-300), np.ones(50)]
    R, alpha, beta = spatial.distance.cdist(*[Y.T + 2.2e-16] * 2, "cosine"), 0.1, 0.2
    W = before = np.linalg.solve(A.T @ A + 0.1 * np.eye(d + 1), A.T @ Y)
    L, t, old, last = (
        np.sqrt(2 * np.linalg.norm(A.T @ A, 2) ** 2 + 2 * (alpha * np.linalg.norm(R, 2)) ** 2),
        1,
        1,
        np.inf,
    )
    for _ in range(100):
        V, before = W + (old - 1) / t * (W - before), W
        W = soft(V - (A.T @ (A @ V - Y) + alpha * V @ R) / L, beta / L)
        t, old = (1 + np.sqrt(1 + 4 * t * t)) / 2, t
        e = np.sum((A @ W - Y) ** 2) + alpha * np.trace(W @ R @ W.T) + beta * np.count_nonzero(W)
        if e <= 0 or abs(e - last) <= tol:
            break
        last = e
    found = LLSF(alpha, beta, tol=tol).fit(X, Y)
    np.testing.assert_allclose(found.decision_function(X)[:, :3], (A @ W - 0.5)[:, :3], atol=1e-8)


def test_llsf_gives_each_label_its_planted_features():
    X = np.random.default_rng(0).normal(size=(500, 12))
    model = LLSF(beta=10).fit(X, X[:, [2, 7]] > 0)
    assert [np.flatnonzero(row).tolist() for row in model.coef_] == [[2], [7]]


@pytest.mark.parametrize("alpha", [0.0, 0.4, 1.0])
def test_camel_is_where_the_papers_iteration_ends(alpha):
    X, Y = make(70, 5, 4)
    model = CAMEL(alpha, 0.3, lam1=2.0).fit(X[:50], Y[:50])
    signs, S = 2.0 * Y[:50] - 1, np.zeros((4, 4))
    for j, y in enumerate(signs.T):
        others = np.delete(signs, j, axis=1)
        lasso = Lasso(abs(others.T @ y).max() / 100 / 50, fit_intercept=False, tol=1e-12, max_iter=10**5)
        S[:, j] = np.insert(lasso.fit(others, y).coef_, j, 0)
    np.testing.assert_allclose(model.correlations_, S, atol=1e-8)
    G, sigma = (1 - alpha) * np.eye(4) + alpha * model.correlations_, spatial.distance.pdist(X[:50]).mean()
    K = np.exp(-spatial.distance.cdist(X, X[:50], "sqeuclidean") / (2 * sigma**2))
    inverse, Z = np.linalg.inv(K[:50] / 0.3 + np.eye(50)), signs
    for _ in range(5000):
        b = inverse.sum(axis=0) @ Z / inverse.sum()
        T = K @ inverse @ (Z - b) / 0.3 + b
        Z = (T[:50] + 2 * signs @ G.T) @ np.linalg.inv(np.eye(4) + 2 * G @ G.T)
    np.testing.assert_allclose(model.decision_function(X), T @ G, atol=1e-6)


def test_camels_lassos_are_optimal_with_rare_and_repeated_labels():
    Y = np.random.default_rng(0).random((200, 40)) < 0.02
    signs = 2.0 * np.c_[Y, Y[:, :3], np.zeros((200, 3))] - 1
    S = CAMEL().fit(make(200)[0], signs).correlations_
    off = ~np.eye(46, dtype=bool)
    pulls = signs.T @ (signs - signs @ S) / (abs(signs.T @ signs * off).max(axis=0) / 100)
    assert abs(pulls[off]).max() < 1 + 1e-8
    np.testing.assert_allclose(pulls[S != 0], np.sign(S[S != 0]), atol=1e-8)


def test_camel_on_landmarks_is_near_the_exact_model():
    X, Y = make(400, 3)
    exact, rough = (CAMEL(memory_mb=mb, random_state=0).fit(X + 5, Y) for mb in (2048, 2))
    assert len(rough._model.landmarks) < 200
    assert abs(exact.decision_function(X + 5) - rough.decision_function(X + 5)).mean() < 0.02


def test_mlsf_finds_planted_groups_and_their_features():
    rng = np.random.default_rng(0)
    X = rng.random((800, 10)) < 0.15
    Y = X[:, [1, 6, 1, 6, 1, 6]] & (rng.random((800, 6)) < 0.9)
    model = MLSF(group_size=3, gamma=5, random_state=0).fit(X, Y)
    first, second = model.groups_[:2]
    assert model.groups_.tolist() == [first, second] * 3
    assert [np.flatnonzero(model.support_[group]).tolist() for group in (first, second)] == [[1], [6]]
    assert metrics.macro_auc(Y, model.decision_function(X)) > 0.97


@pytest.mark.parametrize("d", [12, 90])
def test_mlsf_in_one_group_is_a_chain_on_the_features_that_admm_keeps(d):
    X, Y = make(60, d)
    numbers = np.unique(Y @ [1, 2, 4], return_inverse=True)[1]
    V = multipliers = np.zeros(d)
    for _ in range(100):
        B = np.linalg.solve(X.T @ X + np.eye(d), X.T @ numbers / numbers.max() + V - multipliers)
        V = soft(B + multipliers, 2)
        multipliers = multipliers + B - V
    model = MLSF(gamma=2, random_state=0).fit(X, Y)
    assert 0 < np.count_nonzero(V) < d
    np.testing.assert_array_equal(model.support_, [V != 0])
    chain = ClassifierChain(order=model._chains[0].order.tolist()).fit(X[:, V != 0], Y)
    np.testing.assert_allclose(model.decision_function(X), chain.decision_function(X[:, V != 0]), atol=1e-6)
    assert MLSF(gamma=1e6).fit(X, Y).support_.all()


def test_rakel_counts_the_votes_of_label_powersets():
    X, Y = make(150, 6, 6)
    svm = LinearSVC(dual=False)
    model = RAkEL(svm, k=2, n_models=9, random_state=0).fit(X, Y)
    assert len({tuple(each) for each in model.subsets_}) == 9
    votes = np.full((9, 150, 6), np.nan)
    for cast, labels in zip(votes, model.subsets_, strict=True):
        classes = OneVsRestClassifier(svm).fit(X, Y[:, labels] @ [1, 2]).predict(X)
        cast[:, labels] = np.c_[classes % 2, classes // 2]
    shares = np.nanmean(votes, axis=0)
    assert (shares == 0.5).any()
    np.testing.assert_allclose(model.decision_function(X), shares - 0.5, atol=1e-8)
    np.testing.assert_array_equal(model.predict(X), shares >= 0.5)


@pytest.mark.parametrize("n_models", [None, 58])
def test_rakel_puts_every_label_in_a_model(n_models):
    X, Y = make(12, 2, 174)
    for seed in range(8):
        subsets = RAkEL(n_models=n_models, random_state=seed, n_jobs=1).fit(X, Y).subsets_
        assert set(subsets.ravel()) == set(range(174))
        assert len(np.unique(subsets, axis=0)) == (n_models or 348)
        assert (np.diff(subsets) > 0).all()


def test_rakel_learns_what_no_single_linear_model_can():
    rng = np.random.default_rng(0)
    corners = rng.integers(0, 2, (400, 2))
    X, Y = corners + 0.1 * rng.normal(size=(400, 2)), np.c_[corners, corners[:, 0] ^ corners[:, 1]]
    assert RAkEL().fit(X, Y).score(X, Y) > 0.99


@pytest.mark.parametrize("options", [{"C": 0.01}, {"estimator": RandomForestClassifier(3)}])
def test_soft_ranking_breaks_the_ties_and_keeps_the_predictions(options):
    X, Y = make(200, q=5)
    hard, soft = (
        RAkEL(soft_ranking=each, random_state=0, **options).fit(X[:150], Y[:150]) for each in (False, True)
    )
    np.testing.assert_array_equal(hard.predict(X), soft.predict(X))
    auc = [metrics.macro_auc(Y[150:], each.decision_function(X[150:])) for each in (hard, soft)]
    assert auc[1] > auc[0]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (RAkEL(n_models=5), "4 labels have only 4 subsets"),
        (RAkEL(n_models=1), "raise n_models to at least 2"),
        (RAkEL(memory_mb=0.01), "above memory_mb"),
        (LLSF(memory_mb=1), "above memory_mb"),
        (MLSF(memory_mb=1), "above memory_mb"),
        (LLSF(unit_rows="no"), "true or false"),
        (CAMEL(1.5), r"\[0, 1\]"),
    ],
)
def test_refusals(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*make(300, 300, 4))


@pytest.mark.parametrize(
    ("name", "scaling", "model", "precision", "hamming"),
    [
        ("medical", "none", LLSF(2**-3, 2**-3, fit_intercept=False, tol=0), 0.8647, 0.0110),
        ("emotions", "minmax", CAMEL(0.3, 0.2), 0.8180, 0.1873),
    ],
)
def test_the_check_values(name, scaling, model, precision, hamming, data_dir):
    data = load(name, data_dir=data_dir)
    n, Y = data.n_train, data.Y
    X = Preprocessor(scaling).fit(data.X[:n]).transform(data.X)
    scores = model.fit(X[:n], Y[:n]).decision_function(X[n:])
    assert metrics.average_precision(Y[n:], scores) == pytest.approx(precision, abs=1e-3)
    assert metrics.hamming_loss(Y[n:], scores > 0) == pytest.approx(hamming, abs=1e-4)
