import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.estimator_checks import check_estimator

from mltoolkit import LIFT, BinaryRelevance, KernelRidgeClassifier, Preprocessor, load_model, metrics, save
from mltoolkit.evaluation import preprocessing
from mltoolkit.kernels.rows import dense
from tests.problems import make

pytestmark = pytest.mark.filterwarnings("error")
STRAY = 99999999
each_method = pytest.mark.parametrize(
    "model", [BinaryRelevance(), LIFT(random_state=0), KernelRidgeClassifier()], ids=repr
)


def auto(X):
    return Preprocessor("auto").fit_transform(X)


def auc(model, X, Y, scaling="auto"):
    n = 2 * len(Y) // 3
    X = Preprocessor(scaling).fit(X[:n]).transform(X)
    return metrics.macro_auc(Y[n:], model.fit(X[:n], Y[:n]).decision_function(X[n:]))


def counts(n=200, d=40):
    rng = np.random.default_rng(0)
    return rng.integers(1, 5, (n, d)) * rng.integers(1, 4, d) * (rng.random((n, d)) < 0.1) * 1.0


def table(n=200):
    """Measurements, timestamps, a flag, a constant, and twenty columns that are mostly zero."""
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(n, 10)), 1.7e9 + 1e4 * rng.random((n, 20)), rng.integers(2, size=n), [3] * n]
    X[5, 0] = np.nan
    return np.c_[X, counts(n, 20)]


def test_each_column_of_a_table_may_have_any_unit():
    X = table()
    units = 10 ** np.random.default_rng(1).uniform(-9, 9, X.shape[1])
    new = X[:20] + 0.5
    first, second = Preprocessor("auto").fit(X), Preprocessor("auto").fit(X * units)
    np.testing.assert_allclose(second.transform(X * units), first.transform(X), atol=1e-8)
    np.testing.assert_allclose(second.transform(new * units), first.transform(new), atol=1e-8)


@each_method
@pytest.mark.parametrize("n", [60, 300])
def test_small_units_and_a_stray_cell_cost_little(model, n):
    losses = []
    for seed in range(5):
        X, Y = make(n, 5, seed=seed)
        dirty = X * 0.001
        dirty[3, 0] = STRAY
        losses.append(auc(model, X, Y, "none") - auc(model, dirty, Y))
    assert np.mean(losses) < (0.05 if n < 100 else 0.015)


@pytest.mark.parametrize(
    "column",
    [np.arange(8.0), np.arange(50.0), np.r_[np.zeros(990), 1:11], np.r_[np.zeros(99), 1], np.arange(60) % 2],
    ids=["8 rows", "50 rows", "99% zeros", "one cell", "flag"],
)
@pytest.mark.parametrize("stray", [STRAY, -STRAY])
def test_a_stray_cell_sets_neither_the_range_nor_the_mean(column, stray):
    scaled = auto(np.r_[column, np.nan, stray][:, None]).ravel()
    np.testing.assert_allclose(scaled[:-1], np.r_[column, column.mean()] / column.max())
    assert 0.9 < abs(scaled[-1] - 0.5) < 1.6


def test_a_code_for_unknown_may_fill_many_cells_and_columns():
    X = np.random.default_rng(0).random((100, 20)) * np.geomspace(1, 1000, 20)
    X[:20] = STRAY
    np.testing.assert_allclose(np.ptp(auto(X)[20:], axis=0), 1)


def test_tails_keep_their_order():
    far = np.geomspace(1e-3, 1e300, 200)
    fitted = Preprocessor("auto").fit(np.random.default_rng(0).normal(size=(200, 1)))
    scaled = fitted.transform(np.r_[-far[::-1], far][:, None]).ravel()
    assert (np.diff(scaled) > 0).all()
    assert abs(scaled).max() < 5


@each_method
def test_a_label_of_the_far_tail_is_learned(model):
    X = np.random.default_rng(0).normal(size=(900, 3))
    X[::15, 0] = np.random.default_rng(1).permutation(np.geomspace(100, 1e6, 60))
    Y = X[:, :1] > 1e4
    scaled = Preprocessor("auto").fit(X[:600]).transform(X)
    scores = model.fit(scaled[:600], Y[:600]).decision_function(scaled[600::15])
    assert metrics.macro_auc(Y[600::15], scores.reshape(-1, 1)) > 0.9


SHARED = {
    "pixels": load_digits().data[:400],
    "counts": counts(),
    "term weights": normalize(counts()),
    "vectors": normalize(np.random.default_rng(0).normal(size=(200, 32)) * np.geomspace(1, 0.01, 32)),
    "sparse": sparse.csr_array(counts() * np.r_[1e4, -1, 1e-4, np.ones(37)]),
}


@pytest.mark.parametrize("X", SHARED.values(), ids=list(SHARED))
def test_columns_of_one_unit_keep_their_proportions_whatever_that_unit(X):
    scaled = auto(X)
    assert sparse.issparse(scaled) == sparse.issparse(X)
    np.testing.assert_allclose(dense(scaled / scaled.max()), dense(X / X.max()))
    np.testing.assert_allclose(dense(auto(X * 1e-3)), dense(scaled))


@pytest.mark.parametrize("X", SHARED.values(), ids=list(SHARED))
def test_a_stray_cell_spoils_no_columns_of_one_unit(X):
    dirty = dense(X).copy()
    dirty[0, 10], dirty[1, 10] = STRAY, np.nan
    scaled, clean = dense(auto(sparse.csr_array(dirty) if sparse.issparse(X) else dirty)), dense(auto(X))
    np.testing.assert_allclose(scaled[2:], clean[2:], rtol=0.02)
    assert scaled[1, 10] == pytest.approx(clean[2:, 10].mean(), rel=0.02, abs=1e-3)
    assert scaled[0, 10] < clean[:, 3:].max() + 2


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_a_year_among_counts_has_its_own_unit(store):
    X = np.c_[counts(), 1990 + np.arange(200) % 31]
    scaled = dense(auto(store(X)))
    np.testing.assert_allclose(scaled, np.c_[auto(counts()), np.arange(200) % 31 / 30])


def test_sparse_flags_are_left_as_they_are():
    X = sparse.csr_array((counts() > 0) * 1.0)
    assert (auto(X) != X).nnz == 0


def test_a_masked_cell_is_missing():
    X = np.ma.masked_equal([[0.0], [7], [2]], 7)
    assert Preprocessor().fit_transform(X).ravel().tolist() == [0, 1, 2]


def test_standard_centres_sparse_input_too_or_refuses(monkeypatch):
    X = sparse.csr_array(counts())
    np.testing.assert_allclose(
        Preprocessor("standard").fit_transform(X), StandardScaler().fit_transform(counts())
    )
    monkeypatch.setattr(preprocessing, "MOST_VALUES", 7999)
    with pytest.raises(ValueError, match=r"200 × 40 cells.*use scaling=auto"):
        Preprocessor("standard").fit(X)


def test_auto_is_saved(tmp_path):
    save(Preprocessor("auto").fit(table()), tmp_path / "model")
    np.testing.assert_array_equal(load_model(tmp_path / "model").transform(table()), auto(table()))


def test_auto_passes_scikit_learns_checks():
    check_estimator(Preprocessor("auto"), on_skip=None)
