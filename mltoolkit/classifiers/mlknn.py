"""ML-kNN."""

import warnings
from collections.abc import Iterator
from dataclasses import KW_ONLY

import numpy as np
from scipy import sparse

from mltoolkit.classifiers.base import MultiLabelClassifier, on_digits
from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.scales import warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import (
    check_count,
    check_features,
    check_labels,
    check_positive,
    check_training_data,
    unmasked,
)
from mltoolkit.kernels.jit import inner, kernel
from mltoolkit.kernels.neighbours import nearest, nearest_by_prefix
from mltoolkit.kernels.rows import Frame, Rows, csr_parts, dense
from mltoolkit.kernels.threads import MEMORY_MB


@estimator_class(on_digits("MLkNN(k=10)", 0.84))
class MLkNN(MultiLabelClassifier):
    """Multi-label k nearest neighbours.

    If c of a row's k nearest training rows have a label, its score is the posterior probability minus ½::

        P(1) P(c | 1) / (P(1) P(c | 1) + P(0) P(c | 0)) − ½

    The priors and likelihoods are counted on the training rows. A row is not its own neighbour, equal
    Euclidean distances go to the lower row index, and the features are not scaled.

    Parameters
    ----------
    k : int, default=10
        The number of neighbours. If the training rows are no more than that, half of them are taken, and a
        warning says so. Tuning leaves such values out.
    smoothing : float, default=1.0
        What is added to every count; 1 is Laplace's rule.
    memory_mb : float, default=2048
        The budget in MB for the search for neighbours and the rows scored at once.

    References
    ----------
    Zhang and Zhou (2007), "ML-KNN: A lazy learning approach to multi-label learning".
    """

    k: int = 10
    _: KW_ONLY
    smoothing: float = 1.0
    memory_mb: float = MEMORY_MB
    n_jobs: int | None = -1

    _path_parameter = "k"
    _takes_sparse_labels = True
    _fits_labels_apart = True  # so as a judge it may be fitted on each label's known rows

    def _can_fit(self, Y: Matrix) -> bool:
        check_count("k", self.k)
        return self.k < Y.shape[0]

    def _usable_k(self, Y: Matrix) -> int:
        check_positive("smoothing", self.smoothing, or_zero=True)
        if self._can_fit(Y):
            return self.k
        if (n := Y.shape[0]) < 2:
            raise ValueError("ML-kNN needs at least 2 training rows, got n_samples=1")
        # With all other rows as neighbours, the count would fall for a positive row and invert the scores.
        warnings.warn(
            f"ML-kNN takes {n // 2} neighbours, as {n} rows are too few for k={self.k}", stacklevel=2
        )
        return n // 2

    def _fit(self, X: Matrix, Y: Matrix) -> None:
        neighbours = self._remember(X, Y, self._usable_k(Y))
        self._table = _score_table(self._Y, neighbours, self.smoothing)

    def _remember(self, X: Matrix, Y: Matrix, k: int) -> Array:
        """Keep the training rows, and return each one's neighbours."""
        warn_of_scales(self, X, strays=False)
        self._frame = Frame.of(X)
        self._X, self._Y = self._frame.shift(X), sparse.csr_array(Y)
        return nearest(Rows(self._X), None, k, self._budget, self.n_jobs, exact=False)[0]

    def _nearest(self, X: Matrix, k: int) -> Array:
        return nearest(Rows(self._X), self._frame.rows(X), k, self._budget, self.n_jobs, exact=False)[0]

    def _score(self, X: Matrix) -> Array:
        return _look_up(self._table, self._Y, self._nearest(X, self._table.shape[1] - 1))

    def _path_scores(
        self, ks: list[int], X: Matrix, Y: Matrix, X_test: Matrix, groups: Array | None = None
    ) -> Iterator[Array]:
        """One search serves every k, since the neighbours come nearest first. It spoils this object."""
        check_positive("memory_mb", self.memory_mb)
        X, Y, _ = check_training_data(self, X, Y)
        ks = [self.set_params(k=k)._usable_k(Y) for k in ks]
        own = self._remember(X, Y, max(ks))
        test = self._nearest(check_features(self, X_test, reset=False), max(ks))
        for k in ks:
            table = _score_table(self._Y, own[:, :k].copy(), self.smoothing)
            yield _look_up(table, self._Y, test[:, :k].copy())

    def prefix_scores(self, X_train: Matrix, Y_train: Matrix, X_test: Matrix) -> Iterator[Array]:
        """Score test rows as a fit on the first column would, on the first two, and so on.

        This gives a feature curve much faster than refitting, and leaves the estimator as it is.

        Parameters
        ----------
        X_train : {array-like, sparse matrix} of shape (n_train, n_features)
            The training rows, with the best feature first.
        Y_train : {array-like, sparse matrix} of shape (n_train, n_labels)
            Their labels.
        X_test : {array-like, sparse matrix} of shape (n_test, n_features)
            The rows to score, with the same columns.

        Yields
        ------
        ndarray of shape (n_test, n_labels)
            The scores with one more feature each time.
        """
        Y = sparse.csr_array(check_labels(Y_train))
        X_train, X_test = (
            np.asarray(dense(check_sparse(unmasked(X))), np.float64) for X in (X_train, X_test)
        )
        k = self._usable_k(Y)
        if len(X_train) != Y.shape[0] or X_train.shape[1] != X_test.shape[1]:
            raise ValueError(f"shapes {X_train.shape}, {Y.shape} and {X_test.shape} do not match")
        if not np.isfinite(4 * np.square(X_train).sum() + 4 * np.square(X_test).sum()):
            raise ValueError("X holds NaN, infinity or values whose squares overflow")
        warn_of_scales(self, X_train, strays=False)
        own, test = (nearest_by_prefix(X_train, asked, k, self.n_jobs) for asked in (None, X_test))
        for neighbours, test_neighbours in zip(own, test, strict=True):
            yield _look_up(_score_table(Y, neighbours, self.smoothing), Y, test_neighbours)

    def _declare(self, has: Shapes) -> None:
        has.matrices(_X="n d")
        has.marks(_Y="n q")
        has.floats(_table="q votes")
        has.that(2 <= has.sizes["votes"] <= has.sizes["n"], "_table must be for 1 to n - 1 neighbours")
        has.that(self._frame.sparse != isinstance(self._X, np.ndarray), "_X must be stored as its frame says")


def _score_table(Y: Matrix, neighbours: Array, s: float) -> Array:
    """The score of each label (row) for each count of neighbours that have it (column)."""
    n, k = neighbours.shape
    counts = np.zeros((2, Y.shape[1], k + 1))
    _count(csr_parts(Y), neighbours, counts, np.zeros(Y.shape[1], np.uint32))
    counts[0, :, 0] = n - counts[0, :, 1:].sum(axis=1)
    counts[0] -= counts[1]
    sizes = counts.sum(axis=2, keepdims=True)
    priors = (s + sizes) / (2 * s + n)
    with np.errstate(invalid="ignore"):  # only without smoothing
        absent, present = np.nan_to_num(priors * (s + counts) / (s * (k + 1) + sizes))
        return np.where(absent + present > 0, present / (absent + present), priors[1]) - 0.5


def _look_up(table: Array, Y: Matrix, neighbours: Array) -> Array:
    scores = np.tile(table[:, 0], (len(neighbours), 1))
    _fill_scores(table, csr_parts(Y), neighbours, scores, np.zeros(Y.shape[1], np.uint32))
    return scores


@inner
def _vote(Y: tuple[Array, ...], neighbours: Array, votes: Array) -> None:
    """Count the neighbours' labels. The caller sets each back to 0 as it reads it."""
    _, labels, starts = Y
    for j in neighbours:
        for p in range(starts[j], starts[j + 1]):
            votes[labels[p]] += 1


@kernel
def _count(Y: tuple[Array, ...], neighbours: Array, counts: Array, votes: Array) -> None:
    """For each label and number of votes, count all rows in `counts[0]`, and its own in `counts[1]`.

    `counts[0, :, 0]` means nothing, as labels without a vote are not visited.
    """
    _, labels, starts = Y
    for i in range(len(neighbours)):
        _vote(Y, neighbours[i], votes)
        for p in range(starts[i], starts[i + 1]):
            counts[1, labels[p], votes[labels[p]]] += 1
        for j in neighbours[i]:
            for p in range(starts[j], starts[j + 1]):
                counts[0, labels[p], votes[labels[p]]] += 1
                votes[labels[p]] = 0


@kernel
def _fill_scores(table: Array, Y: tuple[Array, ...], neighbours: Array, scores: Array, votes: Array) -> None:
    _, labels, starts = Y
    for i in range(len(neighbours)):
        _vote(Y, neighbours[i], votes)
        for j in neighbours[i]:
            for p in range(starts[j], starts[j + 1]):
                label = labels[p]
                if votes[label] > 0:
                    scores[i, label] = table[label, votes[label]]
                    votes[label] = 0
