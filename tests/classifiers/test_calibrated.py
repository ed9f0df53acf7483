import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import ExtraTreesClassifier

from mltoolkit import BinaryRelevance, Calibrated, metrics
from mltoolkit.choosing.calibration import _best_f1
from mltoolkit.core.scores import label_scores

RNG = np.random.default_rng(0)
X = RNG.normal(size=(6000, 3))
TRUE = expit(1.5 * X + [-3.5, -2, -0.5])
Y = (RNG.random(TRUE.shape) < TRUE).astype(int)


def fitted(base=None, **options):
    return Calibrated(BinaryRelevance() if base is None else base, random_state=0, **options).fit(
        X[:3000], Y[:3000]
    )


def test_probabilities_approach_the_true_ones():
    model = fitted()
    probabilities = model.predict_proba(X[3000:])
    assert abs(probabilities - TRUE[3000:]).mean() < 0.02
    np.testing.assert_array_equal(model.predict(X[3000:]), probabilities > 0.5)


def test_calibration_uses_held_out_rows():
    """These trees are always right on their own rows, which would calibrate them to certainty."""
    trees = ExtraTreesClassifier(10)
    probabilities = fitted(trees).predict_proba(X[3000:])
    assert abs(probabilities.mean(axis=0) - Y[3000:].mean(axis=0)).max() < 0.02
    assert abs(probabilities - TRUE[3000:]).mean() < 0.1


def test_thresholds():
    half, f1, cardinality = (
        fitted(threshold=rule).predict(X[3000:]) for rule in ("half", "f1", "cardinality")
    )
    assert metrics.macro_f1(Y[3000:], f1) > metrics.macro_f1(Y[3000:], half) + 0.05
    assert half.sum() < 0.8 * Y[3000:].sum()
    assert cardinality.sum() == pytest.approx(Y[3000:].sum(), rel=0.05)


def test_at_least_one_adds_the_top_label_to_empty_rows_only():
    plain = fitted().decision_function(X)
    expected = plain > 0
    expected[np.arange(len(X)), plain.argmax(axis=1)] = True
    assert not (plain > 0).any(axis=1).all()
    model = fitted(at_least_one=True)
    np.testing.assert_array_equal(model.predict(X), expected)
    np.testing.assert_array_equal(model.decision_function(X), plain)


def test_f1_keeps_the_ranking_and_gives_rare_labels_the_shared_cut():
    labels = np.c_[Y[:400], np.zeros((400, 3), int)]
    labels[:2, 3] = labels[2:5, 4] = 1
    half, f1 = (
        Calibrated(BinaryRelevance(), threshold=rule, random_state=0).fit(X[:400], labels)
        for rule in ("half", "f1")
    )
    assert np.ptp(f1.decision_function(X) - half.decision_function(X)) < 1e-6
    assert f1.thresholds_[3] == f1.thresholds_[4] == f1.thresholds_[5] > 0.2
    assert not f1.predict(X)[:, 3:].any()
    np.testing.assert_array_equal(f1.predict(X), f1.predict_proba(X) > f1.thresholds_)


def test_a_changed_threshold_takes_effect():
    model = fitted(threshold="f1")
    scores, probabilities = model.decision_function(X), model.predict_proba(X)
    for thresholds in (0.2, [0, 0.7, 1]):
        model.thresholds_ = thresholds
        np.testing.assert_array_equal(model.predict(X), probabilities > thresholds)
    np.testing.assert_array_equal(model.decision_function(X), scores)
    with pytest.raises(ValueError, match="a probability for each of 3 labels"):
        model.thresholds_ = [30, 30, 30]


@pytest.mark.parametrize("threshold", [0.3, [0.1, 0.7, 1]])
def test_a_threshold_may_be_given(threshold):
    model = fitted(threshold=threshold)
    np.testing.assert_array_equal(model.predict(X), model.predict_proba(X) > threshold)
    np.testing.assert_array_equal(
        model.decision_function(X) > 0, model.predict_proba(X) > np.median(threshold)
    )


@pytest.mark.parametrize("threshold", [30, [0.1, 0.2], None, True, np.nan])
def test_a_threshold_that_is_no_probability_is_refused(threshold):
    with pytest.raises(ValueError, match="threshold must hold a probability"):
        fitted(threshold=threshold)


def test_sigmoids_that_would_spoil_the_ranking_give_way_to_the_shared_one():
    class AsGiven:
        def fit(self, X, Y):
            pass

        def decision_function(self, X):
            return X

    # Each row's top label is its own, but the rows' levels drown that, so frequency would decide.
    labels = np.eye(3)[np.random.default_rng(0).choice(3, 300, p=[0.7, 0.2, 0.1])]
    scores = X[:300, :1] + 0.01 * labels
    model = Calibrated(AsGiven(), random_state=0).fit(scores, labels)
    assert metrics.average_precision(labels, model.decision_function(scores)) == 1


def test_the_f1_cut_never_splits_a_tie():
    assert _best_f1(np.array([4.0, 3, 3, 3, 3, 3, 0]), np.array([1, 1, 0, 0, 0, 0, 0]) > 0) == 2 / 3


@pytest.mark.parametrize(
    "labels", [np.c_[Y[:, 2], 0 * Y[:, 0], 1 + 0 * Y[:, 0]], Y[:, 2:]], ids=["constant", "one"]
)
@pytest.mark.filterwarnings("ignore:A column-vector")
def test_an_outside_classifier_with_only_probabilities_scores_p_minus_half(labels):
    trees = ExtraTreesClassifier(5, random_state=0).fit(X[:200], labels[:200])
    np.testing.assert_array_equal(label_scores(trees, X[:200]), labels[:200] - 0.5)
