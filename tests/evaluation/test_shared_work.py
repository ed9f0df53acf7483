"""Fits that share work along a grid must score as separate fits do."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from mltoolkit import LIFT, LSDM, MLkNN, Tuned
from mltoolkit.evaluation.fits import Fit, variant
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.tuning import grid_points
from tests.problems import make

X, Y = make(200, density=0.2)
Y[:, 1] = 0
SEARCHES = {
    "LIFT": (LIFT(random_state=0, tol=1e-10), {"beta": [0.05, 0.2], "C": [10, 0.1, 1, 10]}),
    "LSDM": (LSDM(random_state=0, tol=1e-10, class_weight="balanced"), {"C": [3, 0.01]}),
    "LIBLINEAR": (LIFT(random_state=0, solver="liblinear"), {"C": [3, 0.01]}),
    "estimator": (LIFT(random_state=0, estimator=LogisticRegression()), {"C": [1, 2]}),
    "ML-kNN": (MLkNN(), {"k": [9, 1, 30], "smoothing": [0.5, 2]}),
}


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("name", SEARCHES)
def test_every_point_scores_as_its_own_fit(name, store):
    estimator, grid = SEARCHES[name]
    points, fold = grid_points(grid, None, 0), Fold(store(X[:150]), Y[:150], store(X[150:]), Y[150:], [], 0)
    found = dict(Fit().answers(estimator, points, fold))
    assert sorted(found) == list(range(len(points)))
    for place, point in enumerate(points):
        alone = fold.fit(variant(estimator, point)).decision_function(fold.X_test)
        np.testing.assert_allclose(found[place].scores, alone, atol=1e-6)


def test_a_subclass_that_scores_in_its_own_way_is_fitted_at_every_point():
    class Reversed(MLkNN):
        def _score(self, X):
            return -super()._score(X)

    fold = Fold(X[:150], Y[:150], X[150:], Y[150:], [], 0)
    ((_, plain),), ((_, turned),) = (Fit().answers(kind(), [{"k": 5}], fold) for kind in (MLkNN, Reversed))
    np.testing.assert_array_equal(turned.scores, -plain.scores)


@pytest.mark.parametrize(("estimator", "grid"), [(LIFT(), {"C": [1, "2"]}), (MLkNN(), {"k": [5, 0]})])
def test_a_bad_value_among_good_ones_is_refused(estimator, grid):
    with pytest.raises(ValueError, match=f"{next(iter(grid))} must be"):
        Tuned(estimator, grid).fit(X, Y)
