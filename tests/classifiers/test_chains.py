import numpy as np
import pytest
from scipy import sparse
from sklearn import multioutput
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from mltoolkit import ClassifierChain, EnsembleOfChains
from tests.problems import make

ORDER = [2, 0, 3, 1]


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_equals_scikit_learns_chain_with_the_same_learner(store):
    X, Y = make(q=4, density=0.5)
    ours = ClassifierChain(LogisticRegression(), order=ORDER).fit(store(X), Y)
    theirs = multioutput.ClassifierChain(LogisticRegression(), order=ORDER).fit(X, Y)
    np.testing.assert_allclose(ours.decision_function(store(X)), theirs.decision_function(X), atol=1e-6)


@pytest.mark.parametrize("solver", ["auto", "liblinear", "newton"])
@pytest.mark.parametrize("shape", [{"density": 1.0}, {"density": 0.2}, {"density": 0.1, "d": 200}])
def test_the_svm_chain_equals_scikit_learns(solver, shape):
    X, Y = make(q=4, **shape)
    ours = ClassifierChain(order=ORDER, tol=1e-10, solver=solver).fit(X, Y)
    svm = LinearSVC(dual=False, tol=1e-12, intercept_scaling=100)
    theirs = multioutput.ClassifierChain(svm, order=ORDER).fit(X, Y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=5e-3)


def test_a_constant_label_feeds_forward_and_changes_nothing():
    X, Y = make()
    scores = ClassifierChain(tol=1e-10).fit(X, np.c_[np.ones(len(X)), Y]).decision_function(X)
    np.testing.assert_allclose(
        scores[:, 1:], ClassifierChain(tol=1e-10).fit(X, Y).decision_function(X), atol=1e-6
    )
    assert (scores[:, :1] > scores[:, 1:]).all()


def test_a_chain_without_the_rare_label_cannot_swamp_the_others():
    X, Y = make()
    X[:3, 0], Y[:, 0] = 30, np.arange(len(X)) < 3
    model = EnsembleOfChains(random_state=0).fit(X, Y)
    assert any(chain.score(X)[0, 0] < -1000 for chain in model._chains)
    scores = model.decision_function(X)
    np.testing.assert_array_equal(scores[:, 0] > 0, Y[:, 0])
    assert abs(scores).max() <= 1


def test_the_ensemble_draws_orders_and_half_the_rows():
    model = EnsembleOfChains(RowCounter(), random_state=0).fit(*make(121))
    assert len(model._chains) == 50
    assert len({tuple(chain.order) for chain in model._chains}) == 6
    assert {link.estimator.distinct_rows_ for chain in model._chains for link in chain.links} == {61}


class RowCounter(LogisticRegression):
    def fit(self, X, y):
        self.distinct_rows_ = len(np.unique(X, axis=0))
        return self


def test_a_bad_order():
    with pytest.raises(ValueError, match="permutation of 0 to 2"):
        ClassifierChain(order=[0, 1, 1]).fit(*make())
