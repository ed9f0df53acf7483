from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from mltoolkit import LDFM, LIFT, BinaryRelevance, MLkNN, Tuned, compare, load_model, metrics, save
from mltoolkit.datasets import Dataset
from mltoolkit.evaluation import Classification, ClassifierSensitivity, Selection
from mltoolkit.evaluation.fold import Fold
from tests.problems import make

X, Y = make(200, 30)
FOLD = Fold(X[:140], Y[:140], X[140:], Y[140:], [f"x{j}" for j in range(30)], seed=3)
METRICS = {"average_precision": metrics.get("average_precision")}


class Column(BaseEstimator):
    """Scores every label by one column, whatever it was fitted on."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, Y):
        self.labels_ = Y.shape[1]
        return self

    def decision_function(self, X):
        return np.repeat(X[:, [self.column]], self.labels_, axis=1)


def dataset(X, Y):
    return Dataset(
        X=X,
        Y=Y,
        name="made",
        feature_names=[f"x{j}" for j in range(X.shape[1])],
        label_names=[f"y{j}" for j in range(Y.shape[1])],
    )


@pytest.mark.parametrize("metric", ["average_precision", "hamming_loss"])
def test_it_agrees_with_scikit_learns_search(metric):
    grid = {"k": [1, 5, 20], "smoothing": [0.1, 10.0]}
    ours = Tuned(MLkNN(), grid, metric=metric, random_state=4).fit(X, Y)
    folds = KFold(3, shuffle=True, random_state=4)
    theirs = GridSearchCV(MLkNN(), grid, scoring=metrics.scorer(metric), cv=folds).fit(X, Y)
    assert ours.best_params_ == theirs.best_params_
    np.testing.assert_allclose(
        pd.DataFrame(ours.trials_)["value"], abs(theirs.cv_results_["mean_test_score"])
    )
    np.testing.assert_array_equal(ours.decision_function(X), theirs.decision_function(X))


@pytest.mark.parametrize("metric", ["macro_auc", "hamming_loss"])
def test_it_picks_the_planted_value(metric):
    labels = X[:, [7]] + np.random.default_rng(0).normal(size=(200, 2)) > 0
    assert Tuned(Column(), {"column": range(30)}, metric=metric).fit(X, labels).best_params_ == {"column": 7}


def test_on_random_labels_it_scores_at_chance():
    """The best of 300 noise columns looks good on the rows that chose it, and on no others."""
    rng = np.random.default_rng(0)
    noise = dataset(rng.normal(size=(160, 300)), rng.integers(2, size=(160, 1)))
    tuned = Tuned(Column(), {"column": range(300)}, metric="macro_auc", split=2)
    assert tuned.fit(noise.X, noise.Y).best_score_ > 0.6
    table = compare({"tuned": tuned}, [noise], split=4, metrics=["macro_auc"])
    assert table.query("metric == 'macro_auc'")["value"].mean() < 0.56


@pytest.mark.parametrize(
    ("estimator", "grid", "protocol"),
    [
        (LIFT(random_state=3), {"beta": [0.05, 0.3], "C": [0.01, 1, 100]}, Classification()),
        (LDFM(5), {"lam": [0.01, 1, 100], "max_iter": [1, 10]}, Selection(MLkNN())),
    ],
)
def test_the_wrapper_and_the_protocol_are_one_search(estimator, grid, protocol):
    wrapped = protocol.run(Tuned(estimator, grid, budget=4, random_state=3), FOLD, {})
    tuning = replace(protocol, grid=grid, budget=4, metrics=[*METRICS])
    direct = tuning.run(estimator, FOLD, METRICS)
    np.testing.assert_array_equal(wrapped.scores, direct.scores)
    assert len(direct.details["trials"]) == 4
    assert wrapped.details["trials"] == direct.details["trials"]
    for outcome in (wrapped, direct):
        assert {key: outcome.values[f"tuned/{key}"] for key in grid} == direct.details["tuned"]
        assert min(outcome.values["tuning_seconds"], outcome.values["fit_seconds"]) > 0
    other = replace(FOLD, X_test=-FOLD.X_test, Y_test=1 - FOLD.Y_test)
    assert tuning.run(estimator, other, METRICS).details["trials"] == direct.details["trials"]


def test_values_that_are_no_numbers_reach_the_table():
    pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier())
    grid = {
        "standardscaler": [StandardScaler(), MinMaxScaler()],
        "kneighborsclassifier__weights": ["distance"],
    }
    table = compare({"knn": Tuned(pipeline, grid)}, [dataset(X, Y)], split=2)
    chosen = table.pivot_table("value", "split", "metric").filter(like="tuned/standardscaler/")
    assert chosen.shape == (2, 2)
    assert chosen.sum(axis=1).tolist() == [1, 1]
    assert not hasattr(grid["standardscaler"][0], "mean_")


def test_a_saved_search_keeps_its_trials(tmp_path):
    model = Tuned(BinaryRelevance(), {"C": np.logspace(-2, 1, 3)}).fit(X, Y)
    save(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert (loaded.trials_, loaded.best_params_) == (model.trials_, model.best_params_)


def test_an_undefined_metric_is_pointed_out():
    with pytest.warns(UserWarning, match="undefined on every inner split"):
        Tuned(MLkNN(), {"k": [3, 5]}, metric="macro_auc").fit(X, 0 * Y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": {}}, "grid is empty"),
        ({"grid": {"K": [1]}}, "names 'K', but MLkNN has only k"),
        ({"grid": {"k": 1}}, "must be a list"),
        ({"grid": {"k": [1]}, "budget": 0}, "budget"),
        ({"grid": {"k": [1]}, "classifier": MLkNN()}, "judges a selector"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        Tuned(MLkNN(), **options).fit(X, Y)


def test_a_classifiers_sensitivity_chooses_nothing():
    outcome = ClassifierSensitivity(grid={"k": [1, 30]}, along="k", metrics=[*METRICS]).run(
        MLkNN(), FOLD, METRICS
    )
    scores = [MLkNN(k).fit(X[:140], Y[:140]).decision_function(X[140:]) for k in (1, 30, 10)]
    values = [metrics.average_precision(Y[140:], each) for each in scores[:2]]
    assert outcome.curves["sensitivity/average_precision/default"] == {"steps": [1, 30], "values": values}
    np.testing.assert_array_equal(outcome.scores, scores[2])
