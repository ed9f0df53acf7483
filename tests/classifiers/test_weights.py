"""The weights of the classes, and those of the features."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

from mltoolkit import LIFT, LSDM, BinaryRelevance, ClassifierChain, EnsembleOfChains, load_model
from mltoolkit.learners import binary, newton_qr, trainers
from tests.problems import make


def oracle(X, y, class_weight):
    """A large `intercept_scaling` all but frees the intercept of its penalty."""
    svm = LinearSVC(class_weight=class_weight, dual=False, tol=1e-12, intercept_scaling=300, max_iter=10**5)
    return svm.fit(X, y.astype(int)).decision_function(X)


@pytest.mark.parametrize("class_weight", ["balanced", {1: 7}, {0: 0.1, 1: 2}])
@pytest.mark.parametrize("route", ["ByNewton", "ByGram", "ByLiblinear", "ByDual", "newton_qr"])
def test_every_solver_agrees_with_scikit_learn(route, class_weight, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 8))
    y = X[:, 0] + rng.normal(size=120) > 1
    learner = binary.Learner(None, 1.0, 1e-8, "auto", class_weight)
    if route == "newton_qr":
        weights, converged = newton_qr.solve(X, y, 1.0, learner.roots(y))
        assert converged
        scores = X @ weights[:-1] + weights[-1]
    else:
        trainer = getattr(trainers, route)(learner, sparse.csr_array(X) if route == "ByDual" else X, 0)
        monkeypatch.setattr(trainers, "_fit_by_qr", None)  # no other route may stand in
        monkeypatch.setattr(trainers, "ByLiblinear", None)
        scores = trainer.fit(y).score(X)
    np.testing.assert_allclose(scores, oracle(X, y, class_weight), atol=1e-3)
    assert abs(scores - oracle(X, y, None)).max() > 0.1


@pytest.mark.parametrize("kind", [BinaryRelevance, ClassifierChain, EnsembleOfChains, LIFT, LSDM])
def test_every_svm_method_takes_class_weight(kind):
    X, Y = make()

    def scores(**params):
        return kind(random_state=0, **params).fit(X, Y).decision_function(X)

    np.testing.assert_allclose(scores(class_weight={0: 3, "1": 3}), scores(C=3), atol=0.02)
    assert scores(class_weight={1: 20}).mean() > scores().mean()
    with pytest.raises(ValueError, match="set it on your estimator"):
        scores(class_weight="balanced", estimator=LogisticRegression())


@pytest.mark.parametrize("bad", ["Balanced", {2: 1}, {1: 0}, {1: "a"}, [1, 2], 5])
def test_bad_class_weights(bad):
    with pytest.raises(ValueError, match="class_weight"):
        BinaryRelevance(class_weight=bad).fit(*make())


@pytest.mark.parametrize("estimator", [None, LogisticRegression()])
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_coef_gives_the_scores(estimator, storage):
    X, Y = make()
    X, Y = storage(X + 3), np.column_stack([Y, np.zeros(len(Y), int)])
    model = BinaryRelevance(estimator).fit(X, Y)
    np.testing.assert_allclose(X @ model.coef_.T + model.intercept_, model.decision_function(X), atol=1e-9)


def test_coef_is_absent_where_there_is_none():
    assert not hasattr(BinaryRelevance(), "coef_")
    assert not hasattr(BinaryRelevance(GaussianNB()).fit(*make()), "coef_")


def test_a_released_model_has_coef():
    stored = Path(__file__).parents[1] / "models" / "format-1"
    model = load_model(stored / "br.model")
    model = getattr(model, "pipeline", model)
    with np.load(stored / "expected.npz") as expected:
        X = expected["X"]
        if hasattr(model, "steps"):
            X, model = model[:-1].transform(X), model[-1]
        np.testing.assert_allclose(X @ model.coef_.T + model.intercept_, expected["br"], atol=1e-9)
