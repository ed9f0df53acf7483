from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from sklearn.feature_selection import RFE
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mltoolkit import (
    BinaryRelevance,
    Calibrated,
    IterativeStratification,
    MLkNN,
    Selector,
    Tuned,
    VarianceSelector,
    compare,
    metrics,
)
from mltoolkit.datasets import Dataset
from mltoolkit.evaluation import Classification, FeatureCurve, Files, Selection
from mltoolkit.evaluation.fits import Judge
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.splits import splits_of, splitter_for
from mltoolkit.evaluation.steps import (
    candidates,
    label_noise,
    missing_labels,
    single_positive,
    unknown_as_negative,
    unknown_cells,
)
from mltoolkit.models.named import NamedModel

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 8))
Y = (X[:, :6] + rng.normal(size=(200, 6)) / 2 > 0.5).astype(np.int64)
HIDDEN = rng.random(Y.shape) < 0.4
GAPS = np.where(HIDDEN, np.nan, Y)
DATA = Dataset(X, Y, list("abcdefgh"), list("uvwxyz"), "made", n_train=100, scaling="none")
GAPPED = replace(DATA, Y=GAPS)
SPLIT = np.arange(100), np.arange(100, 200)
FOLD, GAPPED_FOLD = (Fold.of(data, SPLIT, "none", seed=0) for data in (DATA, GAPPED))


class Undeclared:
    seen: ClassVar = []

    def fit(self, X, Y):
        self.seen.append(Y)
        self.weights = X.T @ np.nan_to_num(Y - 0.5)

    def decision_function(self, X):
        return X @ self.weights


class Declared(Undeclared):
    takes_unknown_labels = True


class FirstFeatures(Selector):
    takes_unknown_labels, n_features = True, 4

    def _rank(self, X, Y, known=None):
        return -np.arange(X.shape[1], dtype=float)


def values(estimator, data, protocol=None, names=("macro_auc", "micro_f1", "psp_at_2")):
    table = compare({"it": estimator}, [data], split=Files(), protocol=protocol, metrics=names)
    return table[~table["metric"].str.endswith("seconds")].set_index("metric")["value"].to_dict()


def test_hidden_cells_are_nested_and_can_be_read_as_negative():
    few, many = (unknown_cells(FOLD, share).Y_train for share in (0.2, 0.5))
    assert (np.isnan(few).sum(), np.isnan(many).sum()) == (120, 300)
    assert np.isnan(many[np.isnan(few)]).all()
    assert (many == Y[:100]).sum() == 300
    np.testing.assert_array_equal(
        unknown_as_negative(unknown_cells(FOLD, 0.5), "negative").Y_train, np.nan_to_num(many)
    )
    read = unknown_as_negative(GAPPED_FOLD, "negative")
    np.testing.assert_array_equal(np.r_[read.Y_train, read.Y_test], np.r_[(Y * ~HIDDEN)[:100], GAPS[100:]])


def test_candidates_top_every_row_up_evenly():
    two, four = (candidates(FOLD, count).Y_train for count in (2, 4))
    np.testing.assert_array_equal(two.sum(axis=1), np.maximum(Y[:100].sum(axis=1), 2))
    assert (Y[:100] <= two).all()
    assert (two <= four).all()
    empty = replace(FOLD, Y_train=np.zeros((6000, 6), int))
    np.testing.assert_allclose(candidates(empty, 2).Y_train.mean(axis=0), 1 / 3, atol=0.02)


def test_a_single_positive_is_any_of_the_true_ones():
    kept = single_positive(FOLD, True).Y_train
    np.testing.assert_array_equal(kept.sum(axis=1), Y[:100].any(axis=1))
    assert (kept <= Y[:100]).all()
    full = replace(FOLD, Y_train=np.ones((6000, 6), int))
    np.testing.assert_allclose(single_positive(full, True).Y_train.mean(axis=0), 1 / 6, atol=0.02)


@pytest.mark.parametrize(
    ("step", "keys"),
    [
        (missing_labels, [0.5, "hide_positives"]),
        (missing_labels, [0.5, "read_as_positive"]),
        (label_noise, [0.5]),
        (candidates, [5]),
        (single_positive, [True]),
    ],
)
def test_a_step_changes_only_known_training_cells(step, keys):
    fold = step(GAPPED_FOLD, *keys)
    np.testing.assert_array_equal(np.isnan(fold.Y_train), HIDDEN[:100])
    assert np.nansum(abs(fold.Y_train - Y[:100])) > 10
    np.testing.assert_array_equal(np.r_[GAPPED_FOLD.Y_train, fold.Y_test], np.where(HIDDEN, np.nan, Y))


@pytest.mark.parametrize(
    "keys",
    [{"unknown": 1}, {"unknown_as": 0}, {"candidates": 2.5}, {"candidates": 7}, {"single_positive": "no"}],
    ids=str,
)
def test_the_keys_are_checked(keys):
    with pytest.raises(ValueError, match=f"protocol.{next(iter(keys))}"):
        values(Declared(), DATA, Classification(**keys))


@pytest.mark.parametrize("keys", [{}, {"unknown_as": "negative"}, {"train_share": 0.8}], ids=str)
def test_the_hidden_values_change_no_score(keys):
    hidden = np.isnan(unknown_cells(FOLD, 0.5).Y_train)
    other = replace(DATA, Y=np.r_[Y[:100] ^ hidden, Y[100:]])
    protocol = Classification(unknown=0.5, grid={"estimator__C": [0.01, 1]}, metrics=["psp_at_2"], **keys)
    model = Calibrated(BinaryRelevance(), threshold="f1", folds=2)
    assert values(model, DATA, protocol) == values(model, other, protocol)
    assert values(model, DATA) != values(model, other)


def test_weak_labels_train_and_the_truth_tests():
    weak = Y | HIDDEN
    data, mixed = replace(DATA, weak_labels=weak), replace(DATA, Y=np.r_[weak[:100], Y[100:]])
    model = Tuned(BinaryRelevance(), {"C": [0.01, 1]})
    assert values(model, data) == values(model, mixed) != values(model, DATA)
    NamedModel.trained(Declared(), data, slice(50))
    np.testing.assert_array_equal(Declared.seen[-1], weak[:50])


def test_propensities_come_from_the_damaged_training_labels():
    found = values(Declared(), DATA, Classification(single_positive=True, unknown=0.3))["psp_at_2"]
    damaged = Declared.seen[-1]
    scores = X[100:] @ X[:100].T @ np.nan_to_num(damaged - 0.5)
    from_damaged, from_clean = (
        metrics.get("psp_at_2").fitted(y)(Y[100:], scores) for y in (damaged, Y[:100])
    )
    assert found == pytest.approx(from_damaged) != from_clean


@pytest.mark.parametrize(
    ("estimator", "protocol", "culprit"),
    [
        (Undeclared(), None, "Undeclared"),
        (Tuned(MLkNN(), {"k": [3]}), None, "Tuned"),
        (Calibrated(MLkNN()), None, "Calibrated"),
        (GridSearchCV(MLkNN(), {"k": [3]}), None, "MLkNN"),
        (make_pipeline(RFE(Ridge()), BinaryRelevance()), Classification(), "RFE"),
        (FirstFeatures(), Selection(Undeclared()), "Undeclared"),
    ],
)
def test_a_method_that_does_not_declare_it_is_refused_before_any_work(estimator, protocol, culprit):
    Undeclared.seen.clear()
    first = {"first": FirstFeatures() if isinstance(protocol, Selection) else Declared()}
    with pytest.raises(ValueError, match=f'{culprit} cannot learn.*unknown_as="negative"'):
        compare(first | {"it": estimator}, {"a": DATA, "b": GAPPED}, split=2, protocol=protocol)
    assert not Undeclared.seen


def test_a_method_is_refused_only_if_it_would_meet_an_unknown_cell():
    with pytest.raises(ValueError, match=r"protocol\.unknown_as=negative"):
        values(Undeclared(), DATA, Classification(unknown=0.1))
    with pytest.raises(ValueError, match=r"protocol\.unknown_as=negative"):
        NamedModel.trained(Undeclared(), GAPPED, slice(None))
    filled = replace(DATA, Y=np.r_[np.nan_to_num(GAPS[:100]), GAPS[100:]])
    assert values(Undeclared(), filled) == values(Undeclared(), GAPPED, Classification(unknown_as="negative"))


def test_wrappers_take_unknown_cells_if_what_they_wrap_does():
    search = GridSearchCV(BinaryRelevance(), {"C": [1]}, cv=KFold(2), scoring=metrics.scorer("macro_auc"))
    plain = values(BinaryRelevance(), GAPPED)["macro_auc"]
    for wrapped in search, Tuned(make_pipeline(StandardScaler(with_std=False), search), {"memory": [None]}):
        assert values(wrapped, GAPPED)["macro_auc"] == pytest.approx(plain, abs=0.005)


@pytest.mark.parametrize("threshold", ["half", "f1", "cardinality"])
def test_calibration_is_not_deflated_by_unknown_cells(threshold):
    labels = np.c_[GAPS, np.full(200, np.nan)]  # nothing is known of the last label
    model = Calibrated(BinaryRelevance(), threshold=threshold, random_state=0).fit(X, labels)
    assert model.predict_proba(X)[:, :6].mean() == pytest.approx(Y.mean(), abs=0.03)
    assert model.predict(X)[:, :6].mean() == pytest.approx(Y.mean(), abs=0.05)


def test_the_default_judge_learns_each_label_from_its_known_rows():
    scores = Judge(MLkNN()).on(GAPPED_FOLD, np.arange(4)).scores
    for label, known in enumerate(~HIDDEN[:100].T):
        whole = MLkNN().fit(X[:100][known, :4], Y[:100][known]).decision_function(X[100:, :4])
        np.testing.assert_array_equal(scores[:, label], whole[:, label])
    found = values(FirstFeatures(), GAPPED, FeatureCurve(MLkNN(), max_features=4, metrics=["macro_auc"]))
    assert 0.5 < found["curve_mean/macro_auc"] < found["macro_auc"] < found["all_features/macro_auc"]
    assert values(VarianceSelector(), GAPPED, Selection(MLkNN(), unknown_as="negative"))["macro_auc"] > 0.7


def test_stratification_shares_out_the_known_cells():
    folds = [[test.tolist() for _, test in IterativeStratification(4).split(X, y)] for y in (GAPS, GAPS > 0)]
    assert folds[0] == folds[1]
    one = replace(DATA, Y=GAPS[:, :1])
    splits = splits_of(one, splitter_for(StratifiedKFold(4), one, False), 0)
    assert np.ptp([(one.Y[test] == [0, 1]).sum(axis=0) for _, test in splits], axis=0).max() <= 1
