import numpy as np
import pytest
from scipy import sparse
from sklearn import metrics as sk

from mltoolkit import metrics
from tests import naive


def case(seed):
    """Labels with empty and full rows and a constant label; scores with few, many or no ties."""
    rng = np.random.default_rng(seed)
    n, q = rng.integers(12, 60), rng.integers(3, 40)
    Y = (rng.random((n, q)) < rng.uniform(0.15, 0.8)).astype(int)
    Y[0], Y[1] = 0, 1
    if seed % 2:
        Y[:, 2] = 0
    scores = np.round(rng.normal(size=(n, q)) + Y, [0, 1, 12][seed % 3])
    scores[3] *= 1e6
    return Y, scores


@pytest.mark.parametrize("seed", range(30))
def test_metrics_equal_scikit_learns(seed):
    Y, scores = case(seed)
    some, mixed = Y.any(axis=1), Y.any(axis=1) & ~Y.all(axis=1)
    labels = Y.any(axis=0) & ~Y.all(axis=0)
    expected = {
        "average_precision": sk.label_ranking_average_precision_score(Y[some], scores[some]),
        "coverage": (sk.coverage_error(Y[some], scores[some]) - 1) / Y.shape[1],
        "ranking_loss": sk.label_ranking_loss(Y[mixed], scores[mixed]),
        "macro_auc": sk.roc_auc_score(Y[:, labels], scores[:, labels]),
        "one_error": naive.one_error(Y, scores),
        "hamming_loss": sk.hamming_loss(Y, scores > 0),
        "micro_f1": sk.f1_score(Y, scores > 0, average="micro"),
    }
    order = np.random.default_rng(seed).permutation(Y.shape[1])
    for name, value in expected.items():
        assert metrics.get(name)(Y, scores) == pytest.approx(value, abs=1e-12), name
        assert metrics.get(name)(2 * Y[:, order] - 1, scores[:, order]) == pytest.approx(value, abs=1e-12)
    left_out = [metrics.get(name).left_out(Y) for name in ("coverage", "ranking_loss", "macro_auc")]
    assert left_out == [(~some).sum(), (~mixed).sum(), (~labels).sum()]


def test_input_large_enough_for_threads():
    rng = np.random.default_rng(0)
    Y, scores = rng.random((6000, 100)) < 0.2, rng.normal(size=(6000, 100)).round(2)
    assert metrics.macro_auc(Y, scores) == pytest.approx(sk.roc_auc_score(Y, scores))
    assert metrics.coverage(Y, scores) == pytest.approx((sk.coverage_error(Y, scores) - 1) / 100)


def test_ties_never_help():
    Y, scores = sparse.csr_array([[1, 0, 0, 1], [0, 1, 0, 0]]), np.zeros((2, 4))
    assert metrics.average_precision(Y, scores) == (2 / 4 + 1 / 4) / 2
    assert metrics.coverage(Y, scores) == 3 / 4
    assert metrics.one_error(Y, scores) == metrics.ranking_loss(Y, scores) == 1
    assert metrics.macro_auc(Y, scores) == 0.5


def test_auc_of_extreme_scores():
    assert metrics.macro_auc([1, 1, 0, 0], [1.7e308, -1.7e308, 0, -1.7e308]) == 2.5 / 4


@pytest.mark.parametrize(
    "name", ["average_precision", "coverage", "one_error", "ranking_loss", "macro_auc", "micro_f1"]
)
def test_nothing_left_gives_nan(name):
    assert np.isnan(metrics.get(name)(np.zeros((3, 2)), -np.ones((3, 2))))


@pytest.mark.parametrize(
    ("function", "Y", "other", "message"),
    [
        (metrics.coverage, [[1, 0]], [[np.nan, 0]], "NaN"),
        (metrics.macro_auc, [[1, 0]], [[1, 0, 0]], "shape"),
        (metrics.one_error, [[2, 0]], [[1, 0]], "binary"),
        (metrics.one_error, [[-1, 0, 1]], [[1, 0, 0]], "binary"),
        (metrics.hamming_loss, [[1, 0]], [[0.3, -0.2]], "predicted must be binary"),
    ],
)
def test_bad_input(function, Y, other, message):
    with pytest.raises(ValueError, match=message):
        function(Y, other)


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(ValueError, match="did you mean 'hamming_loss'"):
        metrics.scorer("haming")


@pytest.mark.parametrize("seed", range(2, 30, 3))
def test_the_further_metrics_equal_scikit_learns(seed):
    Y, scores = case(seed)
    scores[0], scores[:, 2] = -abs(scores[0]), -abs(scores[:, 2])
    some, predicted = Y.any(axis=1), scores > 0
    expected = {
        "macro_f1": sk.f1_score(Y, predicted, average="macro", zero_division=np.nan),
        "example_f1": sk.f1_score(Y, predicted, average="samples", zero_division=np.nan),
        "subset_accuracy": sk.accuracy_score(Y, predicted),
        "ndcg_at_3": sk.ndcg_score(Y[some], scores[some], k=3),
        "precision_at_2": np.take_along_axis(Y, np.argsort(-scores)[:, :2], axis=1)[some].mean(),
    }
    assert {name: metrics.get(name)(Y, scores) for name in expected} == pytest.approx(expected)
    assert metrics.get("example_f1").left_out(Y, scores) == (~some & ~predicted.any(axis=1)).sum()


def test_ties_never_help_the_top_k():
    assert metrics.precision_at_k([[1, 0, 0]], [[0, 0, 0]], k=2) == 0
    assert metrics.ndcg_at_k([[1, 0, 0]], [[0, 0, 0]], k=9) == 0.5
