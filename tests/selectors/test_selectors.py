import numpy as np
import pytest
from scipy import sparse

from mltoolkit import GLOCAL, LDFM, MCLS, MSSL, RandomSelector, VarianceSelector, metrics
from mltoolkit.selectors.glocal_solver import Solver, Weights
from mltoolkit.selectors.mcls import _reconstruction
from tests import naive
from tests.problems import make

PLANTED = [3, 8, 14]


def planted(signal=1.0):
    """Three labels, each the sign of one two-lumped feature, among 17 features of unit noise."""
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(400, 20)), rng.integers(2, size=(400, 3))
    X[:, PLANTED] = signal * (2 * Y - 1 + 0.2 * rng.normal(size=Y.shape))
    return X, Y


@pytest.mark.parametrize("selector", [GLOCAL(3, random_state=0), MSSL(3), LDFM(3, max_iter=1)], ids=str)
def test_finds_features_that_only_the_labels_give_away(selector):
    X, Y = planted(signal=0.8)
    assert selector.fit(X, Y).get_support(indices=True).tolist() == PLANTED
    np.testing.assert_array_equal(selector.transform(X), X[:, PLANTED])
    assert not set(VarianceSelector(3).fit(X, Y).order_[:3]) & set(PLANTED)


@pytest.mark.parametrize("selector", [LDFM(3), MCLS(3, ranking="consistent"), VarianceSelector(3)], ids=str)
def test_finds_features_that_shape_the_data(selector):
    assert selector.fit(*planted(signal=3)).get_support(indices=True).tolist() == PLANTED


def test_mcls_as_released_puts_such_features_last():
    assert sorted(MCLS().fit(*planted(signal=3)).order_[-3:]) == PLANTED


def test_random_order_follows_the_seed_alone():
    X, Y = planted()
    firsts = [RandomSelector(random_state=seed).fit(X, Y).order_[0] for seed in range(200)]
    assert set(firsts) == set(range(20))
    assert RandomSelector(random_state=0).fit(X[::-1] * 2, 1 - Y).order_[0] == firsts[0]


def test_variance_of_sparse_columns():
    X, Y = make(density=0.1)
    np.testing.assert_allclose(VarianceSelector().fit(sparse.csr_array(X), Y).scores_, X.var(axis=0))


@pytest.mark.parametrize("kind", [GLOCAL, MCLS, MSSL, LDFM])
def test_a_constant_feature_goes_last(kind):
    X, Y = make()
    X[:, 0] = 2
    assert kind().fit(X, Y).order_[-1] == 0


@pytest.mark.parametrize("seed", range(4))
def test_objectives_never_rise(seed):
    X, Y = make(q=6, seed=seed)
    observed = np.random.default_rng(seed).random(Y.shape) < (0.6 if seed % 2 else 1)
    glocal = GLOCAL(rank=4, lam3=0.1, lam4=0.1, random_state=seed).fit(X, Y, observed)
    for objective in (glocal.objective_, MSSL(alpha=10.0**seed, beta=5).fit(X, Y).objective_):
        assert objective[-1] < objective[0]
        assert (np.diff(objective) <= 1e-10 * objective[0]).all()


@pytest.mark.parametrize("share", [1, 0.6])
def test_each_glocal_block_minimises_the_papers_objective(share):
    X, Y = make(30, 5, 4)
    rng, groups = np.random.RandomState(0), [slice(0, 12), slice(12, 30)]
    observed = rng.random_sample(Y.shape) < share
    s, w = Solver(X, Y, observed, groups, 2, rng), Weights(0.7, 0.2, 0.3, 0.4, 0.05, 0.02)

    def objective():
        total = np.sum((observed * (2 * Y - 1 - s.V @ s.U.T)) ** 2) + 0.7 * np.sum((s.V - X @ s.W) ** 2)
        for Z, rows in zip(s.Z, groups, strict=True):
            A = 0.05 * len(X[rows]) / 30 * X.T @ X + 0.02 * X[rows].T @ X[rows]
            total += np.trace(Z @ Z.T @ s.U @ s.W.T @ A @ s.W @ s.U.T)
        return total + 0.2 * np.sum(s.U**2) + 0.3 * np.sum(s.V**2) + 0.4 * np.sum(s.W**2)

    for name in "WUV":
        getattr(s, f"update_{name.lower()}")(w)
        best, block = objective(), getattr(s, name)
        assert s.objective(w) == pytest.approx(best)
        for step in 1e-3 * rng.normal(size=(10, *block.shape)):
            setattr(s, name, block + step)
            assert objective() > best
    before = objective()
    s.update_z(w)
    assert objective() < before
    np.testing.assert_allclose(np.linalg.norm(s.Z, axis=2), 1)


def test_glocal_scores_labels_and_ignores_unobserved_ones():
    X, Y = make(400)
    observed = np.random.default_rng(0).random(Y.shape) < 0.5
    hidden, flipped = (
        GLOCAL(random_state=0).fit(X, np.where(observed, Y, fill), observed) for fill in (np.nan, 1 - Y)
    )
    np.testing.assert_array_equal(hidden.decision_function(X), flipped.decision_function(X))
    assert metrics.macro_auc(Y, hidden.decision_function(X)) > 0.95
    assert metrics.hamming_loss(Y, hidden.predict(X)) < 0.15


def test_mssl_meets_the_optimality_conditions():
    X, Y = make()
    model = MSSL(alpha=3, beta=2, tol=0, max_iter=500).fit(X, Y)
    near, squares = naive.neighbours(X.T, None, 5)
    S = np.zeros((12, 12))
    np.put_along_axis(S, near, np.exp(-squares / squares.mean()), axis=1)
    S, W = np.maximum(S, S.T), model.coef_
    gradient = 2 * X.T @ (X @ W + model.intercept_ - Y) + 6 * (np.diag(S.sum(axis=1)) - S) @ W
    np.testing.assert_allclose(gradient, -2 * W / np.linalg.norm(W, axis=1, keepdims=True), atol=1e-4)


def test_mcls_equals_its_twin():
    X, Y = make(80)
    model = MCLS().fit(X, Y)
    a, c = naive.mcls_factors(X, model.numerical_labels_, 5)
    np.testing.assert_allclose(model.scores_, a * c, atol=1e-12)
    near = naive.neighbours(X, None, 5)[0]
    R = np.zeros((80, 80))
    for i, row in enumerate(near):
        R[i, row] = naive.weights(X[[i]], X[row], reg=1e-15)
    np.testing.assert_allclose(_reconstruction(X, near).toarray(), R, atol=1e-9)
    margins = (2 * Y - 1) * model.numerical_labels_
    pull = (2 * Y - 1) * ((np.eye(80) - R).T @ (np.eye(80) - R) @ model.numerical_labels_)
    assert margins.min() >= 1
    assert pull.min() > -1e-3
    assert abs(pull[margins > 1]).max() < 1e-3


@pytest.mark.parametrize("selector", [LDFM(memory_mb=0.001), MSSL(memory_mb=0.001)], ids=str)
def test_a_matrix_beyond_the_budget_is_refused(selector):
    with pytest.raises(ValueError, match=r"12 × 12.*raise memory_mb"):
        selector.fit(*make())


def test_scores_that_differ_only_by_rounding_go_to_the_lower_index():
    X, Y = planted()
    rng = np.random.default_rng(0)
    same = np.column_stack([rng.permutation(X[:, 0]) for _ in range(20)])
    model = VarianceSelector().fit(np.c_[same, X[:, 0] * (1 + 1e-10)], Y)
    assert model.order_.tolist() == [20, *range(20)]
