"""What AutoClassifier chooses, what it costs, and whether its estimate is honest."""

import numpy as np
import pytest
from scipy import sparse

from mltoolkit import AutoClassifier, BinaryRelevance, LSDMPlus, metrics
from mltoolkit.choosing import auto
from mltoolkit.evaluation.fold import Fold
from tests.problems import make

RNG = np.random.default_rng


@pytest.fixture
def fits(monkeypatch):
    """The training rows of each held-out fit."""
    found, fit = [], Fold.fit
    monkeypatch.setattr(Fold, "fit", lambda self, model: found.append(self.X_train) or fit(self, model))
    return found


def test_the_classifier_follows_the_data_and_the_estimate_the_test_rows():
    X = RNG(0).normal(size=(2400, 4))
    Y = abs(X[:, :3]) > 0.8
    model = AutoClassifier(budget=19).fit(X[:400], Y[:400])
    assert isinstance(model.best_estimator_.estimator_, LSDMPlus)
    assert model.estimate_["micro_f1"] == pytest.approx(
        metrics.micro_f1(Y[400:], model.predict(X[400:])), abs=0.03
    )
    X = RNG(0).normal(size=(200, 3))
    linear = AutoClassifier("hamming_loss", budget=19).fit(X * 50, X @ RNG(1).normal(size=(3, 4)) > 0)
    assert isinstance(linear.best_estimator_.estimator_, BinaryRelevance)
    assert linear.best_score_ == min(linear.trials_["value"])


def test_on_noise_it_says_chance():
    models = [
        AutoClassifier(budget=19).fit(RNG(s).normal(size=(100, 30)), RNG(s + 9).random((100, 20)) < 0.3)
        for s in range(2)
    ]
    assert np.mean([each.estimate_["macro_auc"] for each in models]) == pytest.approx(0.5, abs=0.04)
    assert np.mean([each.estimate_["micro_f1"] - each.chance_["micro_f1"] for each in models]) < 0.01
    assert np.mean([each.chance_["micro_f1"] for each in models]) == pytest.approx(0.6 / 1.3, abs=0.03)


def test_a_folds_labels_have_no_part_in_what_it_is_measured_on(monkeypatch):
    (X, Y), answers = make(), []
    monkeypatch.setattr(auto, "_ESTIMATED", [lambda Y, scores: answers.append(scores) or 0.0])
    changed, first = Y.copy(), auto._folds(Y, None, 0)[0]
    changed[first] = 1 - Y[first]
    for labels in (Y, changed):
        AutoClassifier(budget=19).fit(X, labels)
    np.testing.assert_array_equal(answers[0], answers[6])  # three folds, and three for chance
    assert not np.allclose(answers[1], answers[7])


def test_recognising_a_group_earns_nothing():
    groups = np.repeat(np.arange(40), 4)
    X, Y = RNG(0).normal(size=(40, 20))[groups], (RNG(1).random((40, 5)) < 0.5)[groups]
    assert AutoClassifier(budget=4).fit(X, Y).estimate_["macro_auc"] > 0.9
    assert AutoClassifier(budget=10).fit(X, Y, groups=groups).estimate_["macro_auc"] < 0.7
    with pytest.raises(ValueError, match=r"three groups.*groups=false"):
        AutoClassifier().fit(X, Y, groups=groups % 2)


@pytest.mark.parametrize(("budget", "used", "tried"), [(4, 4, 1), (9, 7, 2), (20, 19, 3), (None, 46, 3)])
def test_the_budget_counts_fits(fits, budget, used, tried):
    model = AutoClassifier(budget=budget).fit(*make(30))
    assert (len(fits) + 1, len(model.trials_["value"])) == (used, tried)


def test_much_text_gets_linear_models_and_fewer_fits(fits):
    X = sparse.random_array((14_000, 300), density=0.01, rng=0).tocsr()
    model = AutoClassifier(verbose=False).fit(X, X[:, :2].toarray() > 0)
    assert all(name.startswith("BinaryRelevance") for name in model.trials_["classifier"])
    assert len(fits) == 18


def test_the_thresholds_serve_the_metric_and_may_be_changed():
    X, Y = make(300)
    Y = np.where(RNG(0).random(Y.shape) < 0.7, 0, Y)
    bold, careful = (AutoClassifier(each, budget=7).fit(X, Y) for each in ("micro_f1", "hamming_loss"))
    assert bold.thresholds_.max() < careful.thresholds_.min()
    assert careful.estimate_["hamming_loss"] < bold.estimate_["hamming_loss"]
    bold.thresholds_ = 0.6
    np.testing.assert_array_equal(bold.predict(X), bold.predict_proba(X) > 0.6)


def test_it_needs_no_seed_to_repeat_itself():
    X, Y = make(40)
    first, second = (AutoClassifier(budget=4).fit(X, Y) for _ in range(2))
    np.testing.assert_array_equal(first.predict_proba(X), second.predict_proba(X))
