import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import ExtraTreesClassifier

from mltoolkit import BinaryRelevance, Calibrated, metrics
from mltoolkit._scores import label_scores
from mltoolkit.classifiers.calibrated import _best_f1_cut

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
    np.testing.assert_array_equal(fitted(at_least_one=True).predict(X), expected)


def test_the_f1_cut_never_splits_a_tie():
    assert _best_f1_cut(np.array([4.0, 3, 3, 3, 3, 3, 0]), np.array([1, 1, 0, 0, 0, 0, 0]) > 0) == 3.5


@pytest.mark.parametrize(
    "labels", [np.c_[Y[:, 2], 0 * Y[:, 0], 1 + 0 * Y[:, 0]], Y[:, 2:]], ids=["constant", "one"]
)
@pytest.mark.filterwarnings("ignore:A column-vector")
def test_an_outside_classifier_with_only_probabilities_scores_p_minus_half(labels):
    trees = ExtraTreesClassifier(5, random_state=0).fit(X[:200], labels[:200])
    np.testing.assert_array_equal(label_scores(trees, X[:200]), labels[:200] - 0.5)
