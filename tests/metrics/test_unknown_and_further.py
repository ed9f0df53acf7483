"""The metrics of papers on images, text and many labels, and all metrics with unknown cells."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics as sk

from mltoolkit import metrics
from tests.metrics.test_metrics import case

TRUTH = np.array([[1, 0, np.nan], [0, 1, 1], [np.nan, 0, 0], [1, np.nan, 0]])
SCORES = np.array([[2, -1, 3], [1, 2, -2], [4, 1, -3], [-1, 0, 1]])
WORKED = {
    "average_precision": 7 / 9,
    "ranking_loss": 1 / 2,
    "coverage": 7 / 18,
    "one_error": 1 / 3,
    "macro_auc": 2 / 3,
    "hamming_loss": 5 / 9,
    "micro_f1": 4 / 9,
    "macro_f1": 7 / 18,
    "example_f1": 3 / 8,
    "subset_accuracy": 1 / 4,
    "mean_average_precision": 7 / 9,
    "micro_auc": 5 / 8,
    "micro_precision": 2 / 5,
    "micro_recall": 1 / 2,
    "macro_precision": 1 / 3,
    "macro_recall": 1 / 2,
    "cf1": 2 / 5,
    "jaccard": 1 / 3,
    "recall_at_1": 1 / 2,
    "psp_at_1": 3 / 5,
}
BY_ROW = ["average_precision", "ranking_loss", "coverage", "one_error", "example_f1", "subset_accuracy"]
BY_ROW += ["jaccard", "precision_at_4", "ndcg_at_4", "recall_at_2"]
BY_LABEL = ["macro_auc", "mean_average_precision", "macro_f1", "macro_precision", "macro_recall"]
POOLED = ["hamming_loss", "micro_f1", "micro_auc", "micro_precision", "micro_recall"]


@pytest.mark.parametrize(
    "Y",
    [
        TRUTH,
        2 * TRUTH - 1,
        pd.DataFrame(TRUTH).astype("Int64"),
        np.ma.array(np.nan_to_num(TRUTH, nan=1), mask=np.isnan(TRUTH)),
        sparse.csr_array(TRUTH),
    ],
)
def test_the_worked_example(Y):
    found = {name: metrics.get(name).fitted(weights=[1, 2, 3])(Y, SCORES) for name in WORKED}
    assert found == pytest.approx(WORKED)


@pytest.mark.parametrize("seed", range(9))
def test_they_equal_scikit_learns(seed):
    Y, scores = case(seed)
    scores[0], scores[:, 2] = -abs(scores[0]), -abs(scores[:, 2])
    sets = scores > 0
    relevant, rows, labels = Y.any(axis=0), (Y | sets).any(axis=1), (Y | sets).any(axis=0)
    precision = sk.precision_score(Y[:, labels], sets[:, labels], average="macro", zero_division=0)
    recall = sk.recall_score(Y[:, relevant], sets[:, relevant], average="macro")
    expected = {
        "mean_average_precision": sk.average_precision_score(Y[:, relevant], scores[:, relevant]),
        "micro_auc": sk.roc_auc_score(Y, scores, average="micro"),
        "micro_precision": sk.precision_score(Y, sets, average="micro"),
        "micro_recall": sk.recall_score(Y, sets, average="micro"),
        "macro_precision": precision,
        "macro_recall": recall,
        "cf1": 2 / (1 / precision + 1 / recall),
        "jaccard": sk.jaccard_score(Y[rows], sets[rows], average="samples"),
    }
    assert {name: metrics.get(name)(Y, scores) for name in expected} == pytest.approx(expected)
    assert metrics.get("macro_recall").left_out(Y, abs(scores)) == (~relevant).sum()


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.parametrize("k", [1, 3, 99])
def test_the_top_k_equal_a_sort(seed, k):
    Y, scores = case(seed)
    weights = metrics.propensity_weights(Y[::2])
    gains, some = Y * weights, Y.any(axis=1)
    top = np.take_along_axis(gains, np.lexsort((gains, -scores))[:, :k], axis=1)
    psp = metrics.get(f"psp_at_{k}").fitted(Y[::2])
    assert psp(Y, scores) == pytest.approx(top.sum() / np.sort(gains)[:, -k:].sum())
    recalls = (top > 0).sum(axis=1)[some] / Y.sum(axis=1)[some]
    assert metrics.recall_at_k(Y, scores, k) == pytest.approx(recalls.mean())


@pytest.mark.parametrize("seed", range(4))
def test_unknown_cells_are_removed_from_each_row_each_label_or_the_pool(seed):
    Y, scores = case(seed)
    known = np.random.default_rng(seed).random(Y.shape) < 0.6
    known[4], known[:, 1] = False, False
    for name in BY_ROW + BY_LABEL + POOLED:
        metric = metrics.get(name)
        shape, turn = ((-1, 1), np.transpose) if name in BY_LABEL else ((1, -1), np.array)
        parts = [(Y, scores, known)] if name in POOLED else zip(*map(turn, (Y, scores, known)), strict=True)
        values = [
            metric(y[kept].reshape(shape), s[kept].reshape(shape)) if kept.any() else np.nan
            for y, s, kept in parts
        ]
        assert metric(np.where(known, Y, np.nan), scores) == pytest.approx(np.nanmean(values)), name
        if metric.skips:
            assert metric.left_out(np.where(known, Y, np.nan), scores) == np.isnan(values).sum(), name
        assert np.isnan(metric(np.full(Y.shape, np.nan), scores)), name


def test_sparse_sets_are_counted_in_blocks():
    Y = sparse.eye_array(3000, 12000, format="csr")
    predicted = sparse.diags_array((np.arange(3000) < 2000) * 1.0) @ Y
    assert metrics.macro_recall(Y, predicted) == metrics.jaccard(Y, predicted) == pytest.approx(2 / 3)


def test_psp_never_takes_its_weights_from_the_test_rows():
    with pytest.raises(ValueError, match="needs the training labels"):
        metrics.get("psp_at_1")(TRUTH, SCORES)
    counts = np.arange(1000)[:, None] < [0, 1, 100]
    assert metrics.propensity_weights(counts) == pytest.approx([8.8242, 6.9078, 1.7704], abs=1e-4)


def test_a_users_metric_gets_unknown_cells_only_if_it_says_so():
    def gaps(Y, scores):
        return np.isnan(Y).sum()

    for use in (metrics.get(gaps).check, lambda Y: metrics.get(gaps)(Y, SCORES)):
        with pytest.raises(ValueError, match="takes_unknown_labels=True"):
            use(TRUTH)
    assert metrics.Metric(gaps, "Gaps", False, takes_unknown_labels=True)(TRUTH, SCORES) == 3
