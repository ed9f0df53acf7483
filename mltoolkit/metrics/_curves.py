"""Metrics of how the rows are ranked for a label: the areas under its ROC and precision-recall curves."""

from collections.abc import Callable

import numpy as np

from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.jit import inner, kernel
from mltoolkit.kernels.threads import blocks, parallel_map
from mltoolkit.metrics._declaring import declared, empty_labels, uniform_labels
from mltoolkit.metrics._inputs import labels_and_scores, mean_of_defined


@declared("Macro-AUC", 0.667, skips=uniform_labels)
def macro_auc(Y: Matrix, scores: Matrix) -> float:
    """Compute the mean over the labels of the area under the ROC curve.

    A label's area is the share of its (positive, negative) pairs of rows in which the positive one scores
    higher. A tied pair counts ½. Labels with one class are left out.
    """
    return _mean_of_labels(_auc, Y, scores)


@declared("Micro-AUC", 0.556)
def micro_auc(Y: Matrix, scores: Matrix) -> float:
    """Compute the area under the ROC curve of all entries together. A tied pair counts ½."""
    Y, scores, known = labels_and_scores(Y, scores)
    return _auc(Y.ravel(), scores.ravel()) if known is None else _auc(Y[known], scores[known])


@declared("Mean average precision", 0.833, skips=empty_labels)
def mean_average_precision(Y: Matrix, scores: Matrix) -> float:
    """Compute the mean over the labels of the average precision with which each ranks the rows (mAP).

    It is `average_precision` of the transposes, and scikit-learn's ``average_precision_score``. Labels
    that are never relevant are left out.
    """
    return _mean_of_labels(lambda y, column: _precision(np.sort(column[y]), np.sort(column)), Y, scores)


def _mean_of_labels(measure: Callable[[Array, Array], float], Y: Matrix, scores: Matrix) -> float:
    Y, scores, known = labels_and_scores(Y, scores)

    def values(labels: slice) -> list[float]:
        y, columns = _transposed(Y[:, labels]), _transposed(scores[:, labels])
        rows = [slice(None)] * len(y) if known is None else _transposed(known[:, labels])
        return [measure(y[j][kept], columns[j][kept]) for j, kept in enumerate(rows)]

    n_jobs = -1 if len(Y) > 5000 else 1
    return mean_of_defined(np.concatenate(parallel_map(values, blocks(Y.shape[1], 16), n_jobs)))


def _auc(y: Array, scores: Array) -> float:
    positives = np.sort(scores[y])
    return _area(positives, y, scores, np.zeros(min(32 * len(positives), len(y)) + 4, np.int64))


def _transposed(columns: Array) -> Array:
    """In two copies, as each reads within the cache."""
    return columns.copy().T.copy()


@inner
def _bucket(score: float, lowest: float, scale: float, buckets: int) -> int:
    place = (score / 2 - lowest / 2) * scale + 1
    place = place if place > 0 else 0.0
    return int(place if place < buckets - 1.0 else buckets - 1.0)


@inner
def _place(values: Array, low: int, high: int, score: float, after_ties: bool) -> int:
    while low < high:
        middle = (low + high) // 2
        if values[middle] < score or (after_ties and values[middle] == score):
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _area(positives: Array, y: Array, scores: Array, starts: Array) -> float:
    """Place each negative among the sorted positives. A table of equal-width buckets, most of them
    empty, spares nearly all of the binary searches."""
    p, n = len(positives), len(y)
    if p == 0 or p == n:
        return np.nan
    buckets, lowest = (32 * p if 32 * p < n else n) + 3, positives[0]
    scale = (buckets - 3) / (positives[-1] / 2 - lowest / 2 + 1e-290)
    for score in positives:
        starts[_bucket(score, lowest, scale, buckets) + 1] += 1
    for b in range(buckets):
        starts[b + 1] += starts[b]
    twice_wrong = 0
    for i in range(n):
        if not y[i]:
            b = _bucket(scores[i], lowest, scale, buckets)
            low, high = starts[b], starts[b + 1]
            if low == high:
                twice_wrong += 2 * low
            else:
                for side in range(2):
                    low = _place(positives, low, high, scores[i], side == 1)
                    twice_wrong += low
    return 1 - twice_wrong / (2 * p * (n - p))


@kernel
def _precision(positives: Array, scores: Array) -> float:
    """The mean share of positives among the rows that score at least as high as one. Both are sorted."""
    p, n, total = len(positives), len(scores), 0.0
    for score in positives:
        total += (p - _place(positives, 0, p, score, False)) / (n - _place(scores, 0, n, score, False))
    return total / p if p else np.nan
