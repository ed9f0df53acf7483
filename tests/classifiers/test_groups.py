"""Whatever a classifier holds out while it fits, it holds out whole groups."""

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold

import mltoolkit
from mltoolkit import BinaryRelevance, KernelRidgeClassifier, LSDMPlus
from mltoolkit.learners import libsvm
from tests.problems import make


def copies_of_noise(count, copies):
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.repeat(np.arange(count), copies))
    X, Y = rng.normal(size=(count, 8)), rng.integers(2, size=(count, 3))
    return X[groups], Y[groups], groups


@pytest.mark.parametrize("kind", [KernelRidgeClassifier, LSDMPlus])
@pytest.mark.parametrize("groups", [np.arange(120)[::-1], ["one"] * 120], ids=["single rows", "one group"])
def test_rows_that_stand_alone_change_nothing(kind, groups):
    X, Y = make()
    plain, grouped = (kind(random_state=0).fit(X, Y, groups=g).decision_function(X) for g in (None, groups))
    np.testing.assert_array_equal(grouped, plain)


@pytest.mark.parametrize("memory_mb", [2048, 1], ids=["exact", "landmarks"])
def test_kernel_ridge_sees_that_copies_of_noise_are_noise(memory_mb):
    X, Y, groups = copies_of_noise(100, 4)
    model = KernelRidgeClassifier(memory_mb=memory_mb, random_state=0)
    assert model.fit(X, Y).errors_.min() < 0.5
    assert model.fit(X, Y, groups=groups).errors_.min() > 0.95


@pytest.mark.parametrize("search_rows", [2000, 200], ids=["all rows", "a sample"])
def test_lsdm_plus_learns_from_scores_that_saw_no_copy_of_their_row(search_rows, monkeypatch):
    monkeypatch.setattr("mltoolkit.classifiers.lsdm_plus._SEARCH_ROWS", search_rows)
    X, Y, groups = copies_of_noise(150, 3)
    ridge, merits = LSDMPlus._ridge, []

    def watched(model, rows, targets, *rest):
        fitted, scores = ridge(model, rows, targets, *rest)
        merits.append(1 - np.mean((scores - targets) ** 2) / targets.var())
        return fitted, scores

    monkeypatch.setattr(LSDMPlus, "_ridge", watched)
    LSDMPlus(random_state=0).fit(X, Y, groups=groups)
    assert len(merits) == 3  # two views and the correction
    assert max(merits) < 0.05
    LSDMPlus(random_state=0).fit(X, Y)
    assert min(merits[3:5]) > 0.9


@pytest.mark.parametrize(
    "name", ["BinaryRelevance", "ClassifierChain", "EnsembleOfChains", "MLSF", "RAkEL", "LIFT", "LSDM"]
)
def test_platts_folds_keep_groups_together(name, monkeypatch):
    X, Y, groups = copies_of_noise(10, 4)
    svm, held_out = libsvm.Problem._svm, []

    def watched(problem, rows, *rest):
        kind = np.unique(problem.X.round(6), axis=0, return_inverse=True)[1]
        held_out.append(np.delete(kind, rows).size)
        assert not set(kind[rows]) & set(np.delete(kind, rows))
        return svm(problem, rows, *rest)

    monkeypatch.setattr(libsvm.Problem, "_svm", watched)
    few = {"n_chains": 2} if name == "EnsembleOfChains" else {}
    getattr(mltoolkit, name)(learner="libsvm", random_state=0, **few).fit(X, Y[:, :2], groups=groups)
    assert any(held_out)


def test_a_users_search_gets_the_groups():
    X, Y = make(60, q=1)
    groups, search = (
        np.arange(60) // 20,
        GridSearchCV(RidgeClassifier(), {"alpha": [1, 1e4]}, cv=GroupKFold(3)),
    )
    found = BinaryRelevance(search).fit(X, Y, groups=groups).predict(X)
    np.testing.assert_array_equal(found[:, 0], search.fit(X, Y[:, 0], groups=groups).predict(X))


def test_groups_of_another_length_are_refused():
    with pytest.raises(ValueError, match="one value for each of 120 rows"):
        LSDMPlus().fit(*make(), groups=[1, 2])
