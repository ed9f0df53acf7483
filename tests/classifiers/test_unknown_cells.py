"""A fit on labels with unknown cells is a plain fit on each label's known rows."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone

from mltoolkit import (
    LDFM,
    LEML,
    LIFT,
    LSDM,
    BinaryRelevance,
    KernelRidgeClassifier,
    LDFMPlus,
    LSDMPlus,
    MultiLabelClassifier,
    ShuffledLabels,
)
from mltoolkit.evaluation.fits import Fit
from mltoolkit.evaluation.fold import Fold
from mltoolkit.kernels.rows import Rows
from mltoolkit.learners.models import CERTAIN
from mltoolkit.learners.ridge import RidgeProblem
from mltoolkit.learners.targets import fitted_alone
from tests.problems import make

X, Y = make()
KNOWN = np.random.default_rng(0).random(Y.shape) < [0.7, 0.5, 1]
HOLED = np.where(KNOWN, Y, np.nan)


@pytest.mark.parametrize("groups", [None, np.arange(len(Y)) // 3], ids=["alone", "grouped"])
@pytest.mark.parametrize("learner", ["liblinear", "libsvm"])
@pytest.mark.parametrize("kind", [BinaryRelevance, LIFT, LSDM])
def test_each_label_is_fitted_on_its_known_rows(kind, learner, groups):
    model = kind(learner=learner, class_weight="balanced", tol=1e-7, random_state=0)
    scores = clone(model).fit(X, HOLED, groups=groups).decision_function(X)
    for label, rows in enumerate(KNOWN.T):
        plain = clone(model).fit(X[rows], Y[rows], groups=None if groups is None else groups[rows])
        np.testing.assert_allclose(scores[:, label], plain.decision_function(X)[:, label], atol=1e-3)


def test_a_path_of_costs_is_fitted_on_the_known_rows():
    path = LIFT(tol=1e-7, random_state=0)._path_scores([0.1, 1.0], X, HOLED, X)
    for C, scores in zip([0.1, 1.0], path, strict=True):
        plain = LIFT(C=C, tol=1e-7, random_state=0).fit(X, HOLED)
        np.testing.assert_allclose(scores, plain.decision_function(X), atol=1e-3)


@pytest.mark.parametrize("groups", [np.arange(40), np.arange(40) // 3], ids=["alone", "grouped"])
@pytest.mark.parametrize("landmarks", [None, np.arange(0, 40, 4)], ids=["exact", "landmarks"])
@pytest.mark.parametrize(("shares", "alone"), [([0.3, 0.6, 0.7], {0, 1, 2}), ([0.2, 0.9, 0.9, 0.9, 1], {0})])
def test_ridge_equals_refitting_without_each_group(shares, alone, landmarks, groups):
    X, Y = make(40, q=len(shares))
    known = np.random.default_rng(0).random(Y.shape) < shares
    signs = np.where(known, 2.0 * Y - 1, np.nan)
    problem = RidgeProblem(Rows(X), signs, "squared", landmarks, np.float64, groups)
    model, found = problem.fit(2.0, 0.3)
    K, means = np.exp(-model.gamma * cdist(X, X, "sqeuclidean")), np.nanmean(signs, axis=0)
    if landmarks is not None:
        K = K[:, landmarks] @ np.linalg.solve(K[np.ix_(landmarks, landmarks)], K[landmarks])

    def refit(label, kept):
        y = np.nan_to_num(signs[:, label] - means[label])
        rows, y = (kept & known[:, label], y) if label in alone else (kept, y / known[:, label].mean())
        return (
            K[:, rows] @ np.linalg.solve(K[rows][:, rows] + 0.3 * np.eye(rows.sum()), y[rows]) + means[label]
        )

    labels = range(len(shares))
    expected = np.array([[refit(j, groups != group)[i] for j in labels] for i, group in enumerate(groups)])
    np.testing.assert_allclose(found, expected, atol=1e-7)
    np.testing.assert_allclose(model.score(Rows(X)).T, [refit(j, groups >= 0) for j in labels], atol=1e-7)
    assert problem.errors(2.0, [0.3])[0] == pytest.approx(np.nanmean((expected - signs) ** 2), rel=1e-3)


def test_many_labels_that_are_known_alike_share_one_fit():
    known = np.random.default_rng(0).random((500, 100)) < 0.5
    assert fitted_alone(known, 3) == []
    assert len(fitted_alone(known[:, :10], 3)) == 10


def test_ldfm_plus_is_not_misled_by_which_cells_are_known():
    labels = np.where(X[:, [7]] > 0, X[:, [1, 4]] > 0, np.nan)
    assert LDFMPlus(2).fit(X, labels).get_support(indices=True).tolist() == [1, 4]
    assert 7 in LDFMPlus(2).fit(X, np.nan_to_num(labels)).get_support(indices=True)


@pytest.mark.parametrize("kind", [BinaryRelevance, LIFT, LSDM, KernelRidgeClassifier, LSDMPlus, LEML])
def test_a_label_without_two_known_classes_is_constant(kind):
    model, y = kind(random_state=0), Y[:, 0]
    labels = np.column_stack([np.where(y, 1, np.nan), np.where(y, np.nan, 0), y * np.nan, HOLED[:, 0]])
    scores = model.fit(X, labels).decision_function(X)
    assert (scores[:, :3] == [CERTAIN, -CERTAIN, -CERTAIN]).all()
    assert np.mean((scores[:, 3] > 0) == y) > 0.7


def test_ldfm_decodes_only_the_test_rows_that_are_wholly_known():
    model, whole = LDFM().fit(X, Y), KNOWN.all(axis=1)
    expected = model.diagnostics((X, Y), (X[whole], Y[whole])).errors
    assert model.diagnostics((X, Y), (X, HOLED)).errors == expected
    assert "reconstruction_test" not in model.diagnostics((X, Y), (X[~whole], HOLED[~whole])).errors


def test_a_subclass_gets_the_mask_only_if_a_cell_is_unknown():
    class Mine(MultiLabelClassifier):
        takes_unknown_labels = True

        def _fit(self, X, Y, **more):
            self.given_ = Y, more

    assert Mine().fit(X, Y).given_[1] == {}
    labels, more = Mine().fit(X, HOLED).given_
    np.testing.assert_array_equal(labels, (Y == 1) & KNOWN)
    np.testing.assert_array_equal(more["known"], KNOWN)


def test_score_counts_the_known_cells():
    model = BinaryRelevance().fit(X, Y)
    truth = model.predict(X[:4]).astype(float)
    truth[0], truth[1, 0], truth[2, 0] = np.nan, np.nan, 1 - truth[2, 0]
    assert model.score(X[:4], truth) == pytest.approx(2 / 3)


def test_shuffled_labels_takes_them_if_its_selector_does():
    order = np.random.RandomState(0).permutation(len(Y))
    control = ShuffledLabels(LDFMPlus(), random_state=0).fit(X, HOLED)
    np.testing.assert_array_equal(control.selector_.objective_, LDFMPlus().fit(X, HOLED[order]).objective_)
    with pytest.raises(ValueError, match="unknown_as=negative"):
        ShuffledLabels(LDFM()).fit(X, HOLED)


def test_tuning_along_a_path_keeps_the_groups_in_libsvms_folds():
    model, groups = LIFT(learner="libsvm", random_state=0), np.arange(len(Y)) // 6
    ((_, answer),) = Fit().answers(model, [{"C": 1.0}], Fold(X, HOLED, X, Y, [], 0, groups=groups))
    np.testing.assert_allclose(answer.scores, model.fit(X, HOLED, groups=groups).decision_function(X))
    assert not np.allclose(answer.scores, model.fit(X, HOLED).decision_function(X))
