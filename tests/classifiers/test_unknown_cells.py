"""A fit on labels with unknown cells is a plain fit on each label's known rows."""

import numpy as np
import pytest
from sklearn.base import clone

from mltoolkit import BinaryRelevance, MultiLabelClassifier
from mltoolkit.learners.models import CERTAIN
from tests.problems import make

X, Y = make()
KNOWN = np.random.default_rng(0).random(Y.shape) < [0.7, 0.5, 1]
HOLED = np.where(KNOWN, Y, np.nan)


@pytest.mark.parametrize("groups", [None, np.arange(len(Y)) // 3], ids=["alone", "grouped"])
@pytest.mark.parametrize("learner", ["liblinear", "libsvm"])
def test_binary_relevance_fits_each_label_on_its_known_rows(learner, groups):
    model = BinaryRelevance(learner=learner, class_weight="balanced", tol=1e-7, random_state=0)
    scores = clone(model).fit(X, HOLED, groups=groups).decision_function(X)
    for label, rows in enumerate(KNOWN.T):
        plain = clone(model).fit(X[rows], Y[rows], groups=None if groups is None else groups[rows])
        np.testing.assert_allclose(scores[:, label], plain.decision_function(X)[:, label], atol=1e-3)


@pytest.mark.parametrize("model", [BinaryRelevance()], ids=lambda model: type(model).__name__)
def test_a_label_without_two_known_classes_is_constant(model):
    y = Y[:, 0]
    labels = np.column_stack([np.where(y, 1, np.nan), np.where(y, np.nan, 0), y * np.nan, HOLED[:, 0]])
    scores = model.fit(X, labels).decision_function(X)
    assert (scores[:, :3] == [CERTAIN, -CERTAIN, -CERTAIN]).all()
    assert np.mean((scores[:, 3] > 0) == y) > 0.8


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
