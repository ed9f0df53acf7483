"""LIBSVM with Platt's probabilities, and forests as arrays."""

import numpy as np
import pytest
from scipy import sparse, special
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

import mltoolkit as ml
from mltoolkit.learners import libsvm
from tests.models.test_damage import unnoticed_damage
from tests.problems import make

WITH_A_LEARNER = [
    ml.LSDM,
    ml.LIFT,
    ml.BinaryRelevance,
    ml.ClassifierChain,
    ml.EnsembleOfChains,
    ml.RAkEL,
    ml.MLSF,
]


def small(kind, **parameters):
    return kind(random_state=0, **parameters | ({"n_chains": 2} if kind is ml.EnsembleOfChains else {}))


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("gram_rows", [0, 4096])
def test_the_probabilities_are_those_of_scikit_learns_calibrated_svc(store, gram_rows, monkeypatch):
    monkeypatch.setattr(libsvm, "_MOST_GRAM_ROWS", gram_rows)
    X, Y = make(90, density=0.5)
    X[:, -1], y = Y[:, 1], Y[:, 0] > 0
    problem = libsvm.Problem(store(X[:, :-1]))
    problem.append(Y[:, 1] > 0)
    ours = special.expit(2 * problem.solve(y, 0.5, 1e-7, (1.0, 2.0), seed=3).score(X))
    held_out = np.array_split(np.random.default_rng(3).permutation(90), 5)
    folds = [(np.setdiff1d(range(90), rows), rows) for rows in held_out]
    svm = SVC(kernel="linear", C=0.5, tol=1e-7, class_weight={0: 1, 1: 2})
    theirs = (
        CalibratedClassifierCV(svm, cv=folds, ensemble=False).fit(X, y.astype(int)).predict_proba(X)[:, 1]
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.parametrize("kind", WITH_A_LEARNER)
def test_libsvm_reaches_each_method_repeats_in_threads_and_is_saved(kind, tmp_path):
    X, Y = make(80)
    Y = np.c_[Y, np.arange(80) == 3, np.zeros(80)]
    one, many = (small(kind, learner="libsvm", n_jobs=n).fit(X, Y) for n in (1, 3))
    scores = one.decision_function(X)
    ml.save(many, tmp_path / "model")
    np.testing.assert_array_equal(ml.load_model(tmp_path / "model").decision_function(X), scores)
    assert ml.metrics.macro_auc(Y[:, :3], scores[:, :3]) > 0.8
    assert not np.allclose(scores, small(kind).fit(X, Y).decision_function(X), atol=0.01)


def test_libsvm_ends_on_unscaled_features_and_says_why(monkeypatch):
    monkeypatch.setattr(libsvm, "_MOST_STEPS", 10_000)
    X, Y = make(60, q=1)
    X[:, 0] *= 1e6
    with pytest.warns(UserWarning, match="column 0"), pytest.warns(ConvergenceWarning):
        ml.BinaryRelevance(learner="libsvm").fit(X, Y)


@pytest.mark.parametrize("other", [{"estimator": SVC()}, {"solver": "newton"}])
def test_libsvm_refuses_what_it_would_ignore(other):
    with pytest.raises(ValueError, match="leave out estimator and solver"):
        ml.BinaryRelevance(learner="libsvm", **other).fit(*make())


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kind", [RandomForestClassifier, ExtraTreesClassifier])
def test_a_forest_scores_as_scikit_learn_does(kind, store):
    X, Y = make(200, density=0.4)
    forest = kind(7, min_samples_leaf=2, class_weight="balanced", random_state=0)
    model = ml.BinaryRelevance(forest).fit(store(X[:120]), Y[:120])
    expected = [clone(forest).fit(store(X[:120]), y).predict_proba(X)[:, 1] - 0.5 for y in Y[:120].T]
    np.testing.assert_allclose(model.decision_function(store(X)).T, expected, atol=1e-12)
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize("kind", WITH_A_LEARNER)
def test_forests_are_saved_and_can_be_fitted_again(kind, tmp_path):
    X, Y = make(80, 4)
    model = small(kind, estimator=RandomForestClassifier(3, max_depth=4)).fit(X, Y)
    ml.save(model, tmp_path / "model")
    loaded = ml.load_model(tmp_path / "model")
    for each in (loaded, clone(loaded).fit(X, Y)):
        np.testing.assert_array_equal(each.decision_function(X), model.decision_function(X))


def test_damage_to_a_forest_is_noticed(tmp_path):
    model = ml.BinaryRelevance(RandomForestClassifier(2), random_state=0).fit(*make(40, q=1))
    ml.save(model, tmp_path / "model")
    assert unnoticed_damage(tmp_path / "model", tmp_path) == []
    model._models[0].children[0, 1] = 0  # a loop
    with pytest.raises(ValueError, match="children must follow"):
        ml.save(model, tmp_path / "model")
