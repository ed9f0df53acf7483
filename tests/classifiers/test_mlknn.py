import numpy as np
import pytest

from mltoolkit import MLkNN, compare, metrics
from mltoolkit.datasets import load
from mltoolkit.evaluation.protocol import Fold
from mltoolkit.evaluation.splits import Files
from tests import naive
from tests.problems import make


@pytest.mark.parametrize("density", [1.0, 0.15])
@pytest.mark.parametrize("smoothing", [1.0, 0.3])
def test_equals_the_naive_twin(density, smoothing):
    X, Y = make(density=density)
    X, Y[:, 0] = X.round(), 0
    scores = MLkNN(7, smoothing=smoothing).fit(X[:90], Y[:90]).decision_function(X[80:])
    np.testing.assert_allclose(scores + 0.5, naive.mlknn(X[:90], Y[:90], X[80:], 7, smoothing))


def test_without_smoothing_an_unseen_count_gives_the_prior():
    X, y = np.array([[0], [1], [2], [10], [11], [12], [13.0]]), np.arange(7) < 3
    assert MLkNN(2, smoothing=0).fit(X, y).decision_function([[1], [6], [12]]).ravel().tolist() == [
        0.5,
        3 / 7 - 0.5,
        -0.5,
    ]


def test_prefix_scores_equal_refits():
    X, Y = make()
    for d, scores in enumerate(MLkNN().prefix_scores(X[:90], Y[:90], X[90:]), start=1):
        np.testing.assert_array_equal(scores, MLkNN().fit(X[:90, :d], Y[:90]).decision_function(X[90:, :d]))
    assert d == 12


def test_too_few_rows_for_k_give_half_of_them_as_neighbours():
    X, Y = make(10)
    expected = MLkNN(5).fit(X, Y).decision_function(X)
    with pytest.warns(UserWarning, match="takes 5 neighbours"):
        np.testing.assert_array_equal(MLkNN().fit(X, Y).decision_function(X), expected)
    with pytest.warns(UserWarning, match="takes 5 neighbours"):
        np.testing.assert_array_equal(list(MLkNN().prefix_scores(X, Y, X))[-1], expected)


@pytest.mark.parametrize(
    ("name", "scaling", "expected"),
    [
        ("emotions", "none", [0.2937, 0.4059, 2.4901, 0.2829, 0.6938, 0.4573]),
        ("emotions", "minmax", [0.2087, 0.2822, 1.8762, 0.1586, 0.7965, 0.6501]),
        ("scene", "none", [0.0989, 0.2425, 0.5686, 0.0931, 0.8512, 0.6986]),
        ("yeast", "none", [0.1980, 0.2345, 6.4144, 0.1715, 0.7585, 0.6250]),
    ],
)
def test_check_values(name, scaling, expected, data_dir):
    data = load(name, data_dir=data_dir)
    fold = Fold.of(data, Files()(data.Y, data.n_train, 0)[0], scaling, 0)
    scores = MLkNN().fit(fold.X_train, fold.Y_train).decision_function(fold.X_test)
    names = ["hamming_loss", "one_error", "coverage", "ranking_loss", "average_precision", "micro_f1"]
    values = [metrics.get(each)(fold.Y_test, scores) for each in names]
    values[2] *= data.Y.shape[1]
    assert values == pytest.approx(expected, abs=0.001)


def test_emotions_gives_mulans_figures(data_dir):
    """Those of Mulan 1.5's MLkNN, recorded to four decimals."""
    table = compare({"ours": MLkNN()}, ["emotions"], split=Files(), scaling="minmax", data_dir=data_dir)
    values = table.set_index("metric")["value"][["hamming_loss", "average_precision"]]
    assert values.tolist() == pytest.approx([0.2087, 0.7965], abs=5e-5)
