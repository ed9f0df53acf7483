"""ML-kNN."""

from collections.abc import Iterator

import numpy as np

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_count, check_labels, check_positive
from mltoolkit.classifiers.base import MultiLabelClassifier
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.neighbours import nearest, nearest_by_prefix
from mltoolkit.kernels.rows import Frame, Rows, dense
from mltoolkit.kernels.threads import MEMORY_MB


class MLkNN(MultiLabelClassifier):
    """Multi-label k nearest neighbours (Zhang and Zhou 2007).

    A label's score is its posterior probability minus ½, given how many of the row's `k` nearest training
    rows have it. Priors and likelihoods are counted on the training rows with additive `smoothing`. A row
    is not its own neighbour, equal distances go to the lower row index, and features are not scaled.
    """

    def __init__(
        self, k: int = 10, *, smoothing: float = 1.0, memory_mb: float = MEMORY_MB, n_jobs: int | None = -1
    ) -> None:
        self.k = k
        self.smoothing = smoothing
        self.memory_mb = memory_mb
        self.n_jobs = n_jobs

    def _check(self, n: int) -> None:
        check_count("k", self.k)
        check_positive("smoothing", self.smoothing, or_zero=True)
        if self.k >= n:
            raise ValueError(
                f"ML-kNN with k = {self.k} needs more training rows than that, got n_samples={n}"
            )

    def _fit(self, X: Matrix, Y: Array) -> None:
        self._check(len(Y))
        self._frame = Frame.of(X)
        self._X, self._Y = self._frame.shift(X), Y.copy()
        neighbours, _ = nearest(Rows(self._X), None, self.k, self._budget, self.n_jobs)
        self._table = _score_table(Y, neighbours, self.smoothing)

    def _score(self, X: Matrix) -> Array:
        k = self._table.shape[1] - 1
        neighbours, _ = nearest(Rows(self._X), self._frame.rows(X), k, self._budget, self.n_jobs)
        return _look_up(self._table, self._Y, neighbours)

    def prefix_scores(self, X_train: Matrix, Y_train: Matrix, X_test: Matrix) -> Iterator[Array]:
        """The test scores of a fit on the first column, on the first two, and so on: a feature curve.

        It is much faster than refitting, and leaves this estimator as it is.
        """
        Y = check_labels(Y_train)
        X_train, X_test = (np.asarray(dense(X), np.float64) for X in (X_train, X_test))
        self._check(len(Y))
        if len(X_train) != len(Y) or X_train.shape[1] != X_test.shape[1]:
            raise ValueError(f"shapes {X_train.shape}, {Y.shape} and {X_test.shape} do not match")
        if not np.isfinite(4 * np.square(X_train).sum() + 4 * np.square(X_test).sum()):
            raise ValueError("X holds NaN, infinity or values whose squares overflow")
        own, test = (nearest_by_prefix(X_train, asked, self.k, self.n_jobs) for asked in (None, X_test))
        for neighbours, test_neighbours in zip(own, test, strict=True):
            yield _look_up(_score_table(Y, neighbours, self.smoothing), Y, test_neighbours)


def _score_table(Y: Array, neighbours: Array, s: float) -> Array:
    """The score of each label (row) for each count of neighbours that have it (column)."""
    n, k = neighbours.shape
    counts = _histograms(Y, neighbours)
    sizes = counts.sum(axis=2, keepdims=True)
    priors = (s + sizes) / (2 * s + n)
    with np.errstate(invalid="ignore"):  # only without smoothing
        absent, present = np.nan_to_num(priors * (s + counts) / (s * (k + 1) + sizes))
        return np.where(absent + present > 0, present / (absent + present), priors[1]) - 0.5


@kernel
def _votes(Y: Array, neighbours: Array, votes: Array) -> None:
    votes[:] = 0
    for j in neighbours:
        for label in range(len(votes)):
            votes[label] += Y[np.uint32(j), label]


@kernel
def _histograms(Y: Array, neighbours: Array) -> Array:
    counts, votes = np.zeros((2, Y.shape[1], neighbours.shape[1] + 1)), np.empty(Y.shape[1], np.uint32)
    for i in range(len(Y)):
        _votes(Y, neighbours[i], votes)
        for label in range(len(votes)):
            counts[np.uint8(Y[i, label]), label, votes[label]] += 1
    return counts


@kernel
def _look_up(table: Array, Y: Array, neighbours: Array) -> Array:
    scores, votes = np.empty((len(neighbours), Y.shape[1])), np.empty(Y.shape[1], np.uint32)
    for i in range(len(neighbours)):
        _votes(Y, neighbours[i], votes)
        for label in range(len(votes)):
            scores[i, label] = table[label, votes[label]]
    return scores
