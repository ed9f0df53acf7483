from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from mltoolkit import BinaryRelevance, IterativeStratification
from mltoolkit.evaluation.preprocessing import Preprocessor
from mltoolkit.evaluation.protocol import Fold
from mltoolkit.evaluation.splits import Auto, Files, HoldOut, KFold
from tests.problems import make

Y = np.zeros((103, 2))


def test_folds_partition_the_rows_and_follow_the_seed():
    splits = KFold()(Y, None, 0)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(103))
    assert all(sorted([*train, *test]) == list(range(103)) for train, test in splits)
    assert splits[0][1].tolist() == KFold()(Y, None, 0)[0][1].tolist() != KFold()(Y, None, 1)[0][1].tolist()


def test_more_repeats_extend_the_earlier_ones():
    few, many = HoldOut(2)(Y, None, 0), HoldOut(10)(Y, None, 0)
    assert [train.tolist() for train, _ in few] == [train.tolist() for train, _ in many[:2]]
    assert len({tuple(train) for train, _ in many}) == 10
    assert all(len(train) == 52 and sorted([*train, *test]) == list(range(103)) for train, test in many)


@pytest.mark.parametrize("kind", [KFold, IterativeStratification])
def test_repeated_folds_keep_the_earlier_ones(kind):
    labels = make()[1]
    one, two, five = ([tuple(test) for _, test in kind(3, repeats=r)(labels, None, 4)] for r in (1, 2, 5))
    assert (five[:3], five[:6], len(set(five))) == (one, two, 15)
    assert all(sorted(sum(five[at : at + 3], ())) == list(range(len(labels))) for at in range(0, 15, 3))
    with pytest.raises(ValueError, match="repeats"):
        kind(3, repeats=0)(labels, None, 0)


def test_the_files_own_split():
    assert Files()(Y, 100, 0)[0][1].tolist() == [100, 101, 102]
    with pytest.raises(ValueError, match="split=kfold"):
        Files()(Y, None, 0)


def test_the_automatic_choice():
    assert [Auto().choose(4999, False), Auto().choose(5000, False)] == [KFold(10), HoldOut(10)]
    assert Auto().choose(5000, True) == Files()


def test_scaling_and_imputing_use_the_training_rows_only():
    data = SimpleNamespace(X=np.array([[0.0], [np.nan], [4], [100], [np.nan]]), Y=Y, feature_names=["a"])
    fold = Fold.of(data, (np.arange(3), np.arange(3, 5)), "minmax", 0)
    assert (fold.X_train.ravel().tolist(), fold.X_test.ravel().tolist()) == ([0, 0.5, 1], [25, 0.5])
    assert fold.imputed == 2


@pytest.mark.parametrize(("scaling", "oracle"), [("minmax", MinMaxScaler), ("standard", StandardScaler)])
def test_scaling_equals_scikit_learns(scaling, oracle):
    X, _ = make()
    X[:, 0] = 3
    np.testing.assert_allclose(Preprocessor(scaling).fit_transform(X), oracle().fit_transform(X), atol=1e-12)


def test_sparse_input_stays_sparse_and_unchanged():
    X = abs(make(density=0.2)[0])
    X[0, 0], X[:, 1] = np.nan, X[:, 1] + 5
    given = sparse.csr_array(X)
    scaled = Preprocessor("minmax").fit_transform(given)
    assert scaled.nnz <= given.nnz
    np.testing.assert_allclose(scaled.toarray(), Preprocessor("minmax").fit_transform(X))
    np.testing.assert_array_equal(given.toarray(), X)


def test_the_preprocessor_passes_scikit_learns_checks():
    check_estimator(Preprocessor("minmax"), on_skip=None)


@pytest.mark.parametrize("seed", range(3))
def test_stratified_folds_are_better_balanced_and_repeatable(seed):
    labels = np.random.default_rng(seed).random((500, 20)) < np.geomspace(0.4, 0.02, 20)
    splitter = IterativeStratification()
    stratified, plain = splitter(labels, None, seed), KFold()(labels, None, seed)
    spreads = [
        np.std([labels[test].sum(axis=0) for _, test in each], axis=0).mean() for each in (stratified, plain)
    ]
    assert spreads[0] < spreads[1] / 2
    assert sorted(np.concatenate([test for _, test in stratified])) == list(range(500))
    assert all(45 <= len(test) <= 55 and len(train) + len(test) == 500 for train, test in stratified)
    assert (
        stratified[0][1].tolist()
        == splitter(labels, None, seed)[0][1].tolist()
        != splitter(labels, None, 9)[0][1].tolist()
    )


def test_stratification_serves_as_cv():
    assert (cross_val_score(BinaryRelevance(), *make(), cv=IterativeStratification(3)) > 0.5).tolist() == [
        True
    ] * 3
