"""pandas tables are paired by name, and what a mask hides is never used."""

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from mltoolkit import LDFM, Calibrated, MLkNN, Preprocessor, Tuned, compare, metrics, stats
from mltoolkit.datasets import Dataset

ROWS = [f"row {i}" for i in range(60)]
X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 4)), ROWS)
Y = pd.DataFrame(X.to_numpy()[:, :3] > 0, ROWS, list("abc")).astype(int)
MASK = np.random.default_rng(1).random(X.shape) < 0.1
MASKED, GAPS = np.ma.array(np.where(MASK, 1e6, X), mask=MASK), np.where(MASK, np.nan, X)


@pytest.mark.parametrize(
    "name", ["micro_f1", "subset_accuracy", "macro_auc", "average_precision", "ndcg_at_2"]
)
def test_metrics_pair_columns_and_rows_by_name(name):
    assert metrics.get(name)(Y, Y.iloc[::-1, ::-1]) == pytest.approx(1)
    assert metrics.get(name).function(Y, Y[["b", "c", "a"]]) == pytest.approx(1)
    assert metrics.get(name)(Y, pd.DataFrame(Y.to_numpy())) == pytest.approx(1)


def test_what_has_two_readings_is_refused():
    with pytest.raises(ValueError, match="only one has 'c'"):
        metrics.micro_f1(Y, Y.rename(columns={"c": "d"}))
    counted = Y.reset_index(drop=True)
    with pytest.raises(ValueError, match=r"rows in different orders.*to_numpy"):
        metrics.micro_f1(counted, counted[::-1])
    assert metrics.micro_f1(counted[::-2], counted[::-2].reset_index(drop=True)) == 1


@pytest.mark.parametrize(
    "model",
    [MLkNN(), Tuned(MLkNN(), {"k": [3, 5]}, random_state=0), Calibrated(MLkNN(), random_state=0)],
    ids=lambda model: type(model).__name__,
)
def test_fit_and_score_pair_by_name(model):
    expected, scorer = model.fit(X, Y).decision_function(X), metrics.scorer("macro_auc")
    np.testing.assert_array_equal(model.fit(X, Y[::-1]).decision_function(X), expected)
    assert model.label_names_in_.tolist() == list("abc")
    assert model.score(X, Y.iloc[::-1, ::-1]) == model.score(X, Y.to_numpy())
    assert scorer(make_pipeline(model), X, Y.iloc[::-1, ::-1]) == metrics.macro_auc(Y, expected)
    assert not hasattr(model.fit(X, Y.to_numpy()), "label_names_in_")


@pytest.mark.parametrize("masked", [MASKED, list(MASKED)], ids=["array", "rows"])
def test_estimators_take_a_masked_feature_as_missing(masked):
    for call in (
        lambda: MLkNN().fit(masked, Y),
        lambda: MLkNN().fit(X, Y).predict(masked),
        lambda: next(MLkNN().prefix_scores(masked, Y, X)),
        lambda: Tuned(LDFM(), {"lam": [1.0]}).fit(masked, Y),
        lambda: LDFM().fit(X, Y).transform(masked),
    ):
        with pytest.raises(ValueError, match="NaN"):
            call()
    np.testing.assert_array_equal(Preprocessor().fit_transform(masked), Preprocessor().fit_transform(GAPS))


def test_a_data_set_takes_a_masked_feature_as_missing():
    masked, gaps = (Dataset(each, Y.to_numpy(), list("wxyz"), list(Y), name="d") for each in (MASKED, GAPS))
    assert masked.checksum == gaps.checksum
    first, second = (
        compare({"k": MLkNN()}, each, split=2).query("metric == 'macro_auc'") for each in (masked, gaps)
    )
    assert first.equals(second)


def test_masked_labels_and_scores_are_refused_where_every_cell_is_needed():
    labels = np.ma.array(Y, mask=MASK[:, :3])
    for call in (
        lambda: MLkNN().fit(X, labels),
        lambda: metrics.micro_f1(Y, labels),
        lambda: metrics.macro_auc(Y, MASKED[:, :3]),
    ):
        with pytest.raises(ValueError, match=r"unknown|masked cells"):
            call()
    assert metrics.micro_f1(np.ma.array(Y, mask=False), Y) == 1
    assert stats.friedman(MASKED).left_out.tolist() == np.flatnonzero(MASK.any(axis=1)).tolist()
