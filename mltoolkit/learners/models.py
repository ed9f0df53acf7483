"""One label's model: a linear SVM, a user's classifier, or a constant."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from mltoolkit.core.seeds import seed_in_place
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.learners.trees import Forest

CERTAIN = 1e6
"""The size of the score of a label that had one class in training. Learned scores stay below it."""


@dataclass
class Constant:
    positive: bool

    def score(self, X: Matrix) -> Array:
        return np.full(X.shape[0], CERTAIN if self.positive else -CERTAIN)


@dataclass
class Linear:
    weights: Array
    intercept: float

    def score(self, X: Matrix) -> Array:
        return _bounded(X @ self.weights + self.intercept)

    def _declare(self, has: Shapes) -> None:
        has.floats(weights="d")


@dataclass
class Foreign:
    """A fitted scikit-learn classifier."""

    estimator: Any

    def score(self, X: Matrix) -> Array:
        if hasattr(self.estimator, "decision_function"):
            return _bounded(np.ravel(self.estimator.decision_function(X)))
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(X)[:, 1] - 0.5
        return self.estimator.predict(X) - 0.5


@dataclass
class Several:
    """Models of one label that tuning scores together, each in a column."""

    models: "list[Model]"

    def score(self, X: Matrix) -> Array:
        return np.column_stack([model.score(X) for model in self.models])


Model = Constant | Linear | Foreign | Forest | Several


def scores_of(models: list[Model], X: Matrix) -> Array:
    """A column for each model. Linear ones share a product, unless their weights are too many to copy."""
    scores, few = np.empty((X.shape[0], len(models))), len(models) * X.shape[1] <= 2**20
    linear = {place: model for place, model in enumerate(models) if few and isinstance(model, Linear)}
    if linear:
        weights = np.array([model.weights for model in linear.values()])
        scores[:, list(linear)] = _bounded(X @ weights.T + [model.intercept for model in linear.values()])
    for place in set(range(len(models))) - set(linear):
        scores[:, place] = models[place].score(X)
    return scores


def _bounded(scores: Array) -> Array:
    return np.minimum(np.maximum(scores, 1 - CERTAIN), CERTAIN - 1)


def constant_model(y: Array) -> Constant | None:
    """The model of a label with one class, which no learner may be given; None for any other label."""
    return Constant(bool(y.any())) if np.count_nonzero(y) in (0, len(y)) else None


def constant_signs(Y: Array, known: Array | None = None) -> Array:
    """For each label: −1 if no row has it, 1 if all its known rows have, else 0."""
    return np.where(Y.any(axis=0), (Y if known is None else Y | ~known).all(axis=0), -1.0)


def with_constants(scores: Array, signs: Array) -> Array:
    """Give the labels that had one class the score of their `Constant`."""
    return np.where(signs != 0, signs * CERTAIN, _bounded(scores))


def seeded(estimator: Any, seed: int) -> Any:
    """A clone in which every `random_state` that was None is `seed`."""
    estimator = clone(estimator, safe=False)
    seed_in_place(estimator, int(seed))
    return estimator
