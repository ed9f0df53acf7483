import numpy as np
import pytest
from scipy import sparse

from mltoolkit import LDFMPlus, ShuffledLabels, VarianceSelector
from tests.problems import make


def loss(X, Y, ridge):
    weights = np.linalg.solve(X.T @ X + ridge * np.eye(X.shape[1]), X.T @ Y)
    return np.sum((X @ weights - Y) ** 2) + ridge * np.sum(weights**2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("store", "density"), [(np.asarray, 1.0), (sparse.csr_array, 0.2)])
def test_each_step_equals_trying_every_feature(seed, store, density):
    X, Y = make(density=density, seed=seed)
    selector = LDFMPlus(lam=0.3).fit(store(X), Y)
    X, Y, chosen = X - X.mean(axis=0), Y - Y.mean(axis=0), []
    ridge = 0.3 * np.sum(X**2, axis=0).mean()
    for objective in selector.objective_:
        losses = {j: loss(X[:, [*chosen, j]], Y, ridge) for j in range(12) if j not in chosen}
        chosen.append(min(losses, key=losses.get))
        assert objective == pytest.approx(losses[chosen[-1]])
    assert selector.order_.tolist() == chosen


def planted():
    """Features 3, 8 and 14 are the labels with noise; 0 repeats 3, and 1 is loud noise."""
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(400, 20)), rng.integers(2, size=(400, 3))
    X[:, [3, 8, 14]] = (2 * Y - 1 + 0.2 * rng.normal(size=Y.shape)) * [1.0, 0.7, 0.7]
    X[:, 0], X[:, 1] = 0.99 * X[:, 3], 2 * X[:, 1]
    return X, Y


def test_it_finds_the_labels_features_and_skips_a_copy():
    X, Y = planted()
    assert LDFMPlus(3).fit(X, Y).get_support(indices=True).tolist() == [3, 8, 14]


def test_shuffled_labels_hide_them_and_leave_a_blind_selector_alone():
    X, Y = planted()
    tops = [ShuffledLabels(LDFMPlus(), 3, random_state=seed).fit(X, Y).order_[:3] for seed in range(20)]
    assert np.isin(tops, [3, 8, 14]).mean() < 0.3
    blind = ShuffledLabels(VarianceSelector(), random_state=0).fit(X, Y)
    np.testing.assert_array_equal(blind.order_, VarianceSelector().fit(X, Y).order_)


def test_the_code_is_the_labels_and_decodes_to_their_features():
    X, Y = planted()
    selector = LDFMPlus(3).fit(X, Y)
    code = selector.encode(X)
    np.testing.assert_array_equal(code > 0, Y)
    np.testing.assert_allclose(selector.decode(code)[:, [0, 3, 8, 14]], X[:, [0, 3, 8, 14]], atol=1e-8)
    with pytest.raises(ValueError, match="3 labels"):
        selector.decode(code[:, :2])


def test_more_features_than_rows_or_steps():
    X, Y = make(30, 150)
    selector = LDFMPlus().fit(X, Y)
    assert sorted(selector.order_) == list(range(150))
    assert len(selector.objective_) == 100
    assert (np.diff(selector.objective_) <= 0).all()


def test_one_stray_value_does_not_silence_the_encoder():
    X, Y = planted()
    X[5, 6] = 99999
    np.testing.assert_array_equal(LDFMPlus(4).fit(X, Y).encode(X) > 0, Y)
