"""What every multi-label classifier shares: input checks, chunked scoring and scikit-learn's contract."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import (
    check_features,
    check_labels,
    check_positive,
    check_training_data,
    label_classes,
)
from mltoolkit.kernels.threads import MEMORY_MB, blocks, parallel_map, serial_blas

Result = TypeVar("Result")

_MAX_CHUNK = 8192


class MultiLabelClassifier(ClassifierMixin, BaseEstimator):
    """Subclasses give `_fit` and `_score`, which get float64 X (dense or CSR) and boolean Y."""

    memory_mb: float = MEMORY_MB

    def _fit(self, X: Matrix, Y: Array) -> None:
        raise NotImplementedError

    def _score(self, X: Matrix) -> Array:
        raise NotImplementedError

    def _row_bytes(self) -> float:
        """The working memory that scoring takes per row."""
        return 8 * self.n_labels_

    def fit(self, X: Matrix, Y: Matrix) -> Self:
        """Fit on X (n×d: array, sparse or DataFrame) and Y (n×q: 0/1, ±1 or booleans)."""
        check_positive("memory_mb", self.memory_mb)
        self.__dict__.pop("classes_", None)  # a refit that fails must not leave half of each model in use
        X, Y = check_training_data(self, X, Y)
        self.n_labels_ = Y.shape[1]
        with serial_blas():
            self._fit(X, Y)
        self.classes_ = label_classes(self.n_labels_)
        return self

    def decision_function(self, X: Matrix) -> Array:
        """Finite n×q scores, in which positive means relevant."""
        X = self._checked(X)
        chunks = blocks(X.shape[0], min(_MAX_CHUNK, self._budget / self._row_bytes()))
        with serial_blas():
            return np.vstack([self._score(X[chunk] if len(chunks) > 1 else X) for chunk in chunks])

    def predict(self, X: Matrix) -> Array:
        """The n×q labels as 0/1: where the score is positive."""
        return (self.decision_function(X) > 0).astype(np.int64)

    def score(self, X: Matrix, y: Matrix, sample_weight: Array | None = None) -> float:
        """Subset accuracy, as in scikit-learn: the share of rows with every label right."""
        Y, predicted = check_labels(y), self.predict(X)
        if Y.shape != predicted.shape:
            raise ValueError(f"Y has shape {Y.shape} but the predictions have {predicted.shape}")
        return float(np.average((predicted == Y).all(axis=1), weights=sample_weight))

    def _checked(self, X: Matrix) -> Matrix:
        check_is_fitted(self, "classes_")
        return check_features(self, X, reset=False)

    @property
    def _budget(self) -> float:
        return self.memory_mb * 2**20

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        tags.classifier_tags.multi_class = tags.target_tags.single_output = False
        return tags


def draw_seeds(random_state: Any, count: int) -> Array:
    """One seed per piece of work, drawn before any starts, so that the order of work cannot matter."""
    return check_random_state(random_state).randint(2**31 - 1, size=count)


def smaller_classes(Y: Array) -> Array:
    positives = Y.sum(axis=0)
    return np.minimum(positives, len(Y) - positives)


def map_labels(fit: Callable[[int], Result], Y: Array, n_jobs: int | None) -> list[Result]:
    """`fit(label)` for all labels. The most balanced cost most and go first, so threads end together."""
    order = np.argsort(-smaller_classes(Y), kind="stable")
    results = parallel_map(fit, order.tolist(), n_jobs)
    return [results[place] for place in np.argsort(order)]
