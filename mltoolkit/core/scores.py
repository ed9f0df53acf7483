"""Scores and predicted label sets from any multi-label estimator, in the toolkit's convention."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline

from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_labels

_MAJORITY_VOTES = ("ForestClassifier.predict", "KNeighborsClassifier.predict")
"""scikit-learn's, which predict where p > ½ and are slow to ask twice."""


class Answer(NamedTuple):
    """What a classifier says of some rows. Ranking metrics take the scores, and the others the sets."""

    scores: Array
    predicted: Array
    """Boolean, in the shape of the scores."""

    @classmethod
    def of(cls, scores: Array) -> Self:
        return cls(scores, scores > 0)

    def measure(self, metric: Callable[..., float], Y: Array) -> float:
        """A plain function is given the scores alone."""
        return metric(Y, self.scores) if getattr(metric, "takes_scores", True) else metric(Y, *self)


def scores_and_sets(estimator: Any, X: Matrix) -> Answer:
    """`label_scores`, and the sets that `predict` gives.

    To spare the rows a second pass, the class that defines `predict` may set `_predicts_positives`, or give
    `_scores_and_sets(X)`. Neither holds for a subclass with a `predict` of its own.
    """
    if type(estimator) in (GridSearchCV, RandomizedSearchCV):
        return scores_and_sets(estimator.best_estimator_, X)
    if type(estimator) is Pipeline:
        for _, step in estimator.steps[:-1]:
            X = X if step in (None, "passthrough") else step.transform(X)
        return scores_and_sets(estimator[-1], X)
    if _beside_predict(estimator, "_scores_and_sets"):
        return estimator._scores_and_sets(X)
    scores = label_scores(estimator, X)
    if predicts_positives(estimator):
        return Answer.of(scores)
    name = f"the result of {type(estimator).__name__}.predict"
    predicted = check_labels(estimator.predict(X), name)
    if predicted.shape != scores.shape:
        raise ValueError(f"{name} has shape {predicted.shape}, but the scores have {scores.shape}")
    return Answer(scores, predicted)


def predicted_labels(estimator: Any, X: Matrix) -> Matrix:
    """The sets alone, as `predict` gives them. That asks for no scores, which may be slow or unusable."""
    return estimator.predict(X) if hasattr(estimator, "predict") else scores_and_sets(estimator, X).predicted


def predicts_positives(estimator: Any) -> bool:
    """Whether the predicted sets are known to be ``label_scores(...) > 0``."""
    if not hasattr(estimator, "predict"):
        return True
    if hasattr(estimator, "decision_function"):
        return _beside_predict(estimator, "_predicts_positives")
    votes = getattr(estimator.predict, "__qualname__", "") in _MAJORITY_VOTES
    return votes or not hasattr(estimator, "predict_proba")


def _beside_predict(estimator: Any, name: str) -> bool:
    return name in next((vars(kind) for kind in type(estimator).__mro__ if "predict" in vars(kind)), ())


def label_scores(estimator: Any, X: Matrix) -> Array:
    """n×q scores in which positive means relevant: decision values, else p − ½, else the label − ½."""
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(X)
    elif hasattr(estimator, "predict_proba"):
        scores = label_probabilities(estimator, X) - 0.5
    else:
        scores = (_dense(estimator.predict(X)) > 0) - 0.5
    scores = _dense(scores).astype(np.float64, copy=False)
    return scores.reshape(len(scores), -1)


def label_probabilities(estimator: Any, X: Matrix) -> Array:
    """n×q probabilities, in whichever form `predict_proba` gives them."""
    answer = estimator.predict_proba(X)
    if isinstance(answer, list):  # one table per label, with a column for each class seen in training
        tables = zip(answer, getattr(estimator, "classes_", [(0, 1)] * len(answer)), strict=True)
        return np.column_stack([table[:, np.asarray(seen) > 0].sum(axis=1) for table, seen in tables])
    if getattr(estimator, "n_outputs_", None) == 1 or getattr(estimator, "outputs_2d_", None) is False:
        return answer[:, estimator.classes_ > 0].sum(axis=1)  # one label, taken as a binary problem
    return _dense(answer)


def _dense(values: Matrix) -> Array:
    return np.asarray(values.toarray() if sparse.issparse(values) else values)
