from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA

from mltoolkit import LDFM, MSSL, BinaryRelevance, MLkNN, metrics
from mltoolkit.evaluation.protocol import Fold
from mltoolkit.evaluation.selection import FeatureCurve, Selection, Sensitivity
from mltoolkit.evaluation.splits import HoldOut
from mltoolkit.evaluation.steps import missing_labels
from tests.problems import make

X, Y = make(200, 30)
FOLD = Fold(X[:140], Y[:140], X[140:], Y[140:], [f"x{j}" for j in range(30)], seed=0)
METRICS = {"average_precision": metrics.get("average_precision")}


def judged(columns, classifier=None):
    columns = np.sort(columns)
    return (classifier or MLkNN()).fit(X[:140, columns], Y[:140]).decision_function(X[140:, columns])


def precision(scores):
    return metrics.average_precision(Y[140:], scores)


def test_selection_judges_the_top_features():
    model = LDFM().fit(X[:140], Y[:140])
    outcome = Selection(MLkNN()).run(LDFM(4), FOLD, {})
    np.testing.assert_array_equal(outcome.scores, judged(model.order_[:4]))
    np.testing.assert_array_equal(
        Selection(MLkNN(), 6).run(LDFM(4), FOLD, {}).scores, judged(model.order_[:6])
    )
    assert outcome.details["ranked_features"] == [f"x{j}" for j in model.order_]
    assert outcome.curves["objective"] == {"steps": list(range(1, 11)), "values": model.objective_.tolist()}
    assert outcome.values["reconstruction_test"] == model.reconstruction_errors(X[140:], Y[140:])["logical"]


def test_pca_changes_the_ranking_but_not_the_reconstruction_errors():
    plain, reduced = (Selection(MLkNN(), pca=pca).run(LDFM(), FOLD, {}) for pca in (None, 0.95))
    assert len(reduced.details["ranked_features"]) == PCA(0.95).fit(X[:140]).n_components_ < 30
    assert reduced.values["reconstruction_logical"] == plain.values["reconstruction_logical"]


@pytest.mark.parametrize("classifier", [MLkNN(), BinaryRelevance()], ids=str)
def test_the_curve_equals_refits(classifier):
    outcome = FeatureCurve(classifier, max_features=6).run(MSSL(), FOLD, METRICS)
    order = MSSL().fit(X[:140], Y[:140]).order_
    expected = [precision(judged(order[:size], classifier)) for size in range(1, 7)]
    assert outcome.curves["curve/average_precision"]["values"] == expected
    assert outcome.values["all_features/average_precision"] == precision(judged(range(30), classifier))


def test_both_meanings_of_missing_labels():
    hidden, flooded = (
        missing_labels(FOLD, 0.4, meaning) for meaning in ("hide_positives", "read_as_positive")
    )
    assert hidden.Y_train.sum() == Y[:140].sum() - round(0.4 * Y[:140].sum())
    assert (hidden.Y_train <= Y[:140]).all()
    assert (flooded.Y_train >= Y[:140]).all()
    assert flooded.Y_train[Y[:140] == 0].mean() == pytest.approx(0.4, abs=0.06)
    np.testing.assert_array_equal(np.r_[FOLD.Y_train, hidden.Y_test], make(200, 30)[1])


def test_tuning_picks_the_best_trial_and_never_sees_test_rows():
    protocol = Selection(
        MLkNN(), 5, grid={"beta": [0.1, 10, 1000], "alpha": [0, 1000]}, budget=4, metrics=[*METRICS]
    )
    outcome = protocol.run(MSSL(), FOLD, METRICS)
    trials, tuned = outcome.details["trials"], outcome.details["tuned"]
    assert len(trials) == 4
    assert len({trial["value"] for trial in trials}) > 1
    assert tuned == max(trials, key=lambda trial: trial["value"])["setting"]
    np.testing.assert_array_equal(outcome.scores, judged(MSSL(**tuned).fit(X[:140], Y[:140]).order_[:5]))
    other = replace(FOLD, X_test=-FOLD.X_test, Y_test=1 - FOLD.Y_test)
    assert protocol.run(MSSL(), other, METRICS).details["trials"] == trials
    (part,) = FOLD.parts(HoldOut(1, 0.75))
    assert sorted([*part.X_train[:, 0], *part.X_test[:, 0]]) == sorted(X[:140, 0])


def test_sensitivity_covers_the_grid():
    outcome = Sensitivity(MLkNN(), 5, grid={"lam": [0.2, 2.0], "max_iter": [1, 20]}, metrics=[*METRICS]).run(
        LDFM(), FOLD, METRICS
    )
    expected = [
        precision(judged(LDFM(lam=0.2, max_iter=n).fit(X[:140], Y[:140]).order_[:5])) for n in (1, 20)
    ]
    assert outcome.curves["sensitivity/average_precision/lam 0.2"] == {"steps": [1, 20], "values": expected}
    assert len(outcome.details["sensitivity"]) == 4


def test_a_curve_at_chosen_sizes():
    outcome = FeatureCurve(MLkNN(), sizes=[50, 3]).run(MSSL(), FOLD, METRICS)
    order = MSSL().fit(X[:140], Y[:140]).order_
    expected = {"steps": [3, 50], "values": [precision(judged(order[:3])), precision(judged(order))]}
    assert outcome.curves["curve/average_precision"] == expected
    for sizes in (10, [], [0]):
        with pytest.raises(ValueError, match=r"protocol\.sizes"):
            FeatureCurve(MLkNN(), sizes=sizes)
