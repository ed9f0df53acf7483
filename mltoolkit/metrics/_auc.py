"""The area under the ROC curve, label by label."""

import numpy as np

from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.jit import inner, kernel
from mltoolkit.kernels.threads import blocks, parallel_map
from mltoolkit.metrics._inputs import labels_and_scores, mean_of_defined


def macro_auc(Y: Matrix, scores: Matrix) -> float:
    """Compute the mean over the labels of the area under the ROC curve.

    A label's area is the share of its (positive, negative) pairs of rows in which the positive one scores
    higher. A tied pair counts ½. Labels with one class are left out.

    Parameters
    ----------
    Y : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The true labels, as 0/1, ±1 or booleans.
    scores : array-like of shape (n_samples, n_labels)
        Finite scores, in which higher means more relevant.

    Returns
    -------
    float
        A value in [0, 1]; higher is better. It is NaN if every label is left out.

    Examples
    --------
    >>> from mltoolkit import metrics
    >>> Y = [[1, 0, 1], [0, 1, 0]]
    >>> scores = [[0.9, 0.5, 0.1], [0.8, 0.6, 0.2]]
    >>> round(metrics.macro_auc(Y, scores), 3)
    0.667
    """
    Y, scores = labels_and_scores(Y, scores)

    def areas(labels: slice) -> list[float]:
        columns = zip(_transposed(Y[:, labels]), _transposed(scores[:, labels]), strict=True)
        return [_area(np.sort(column[y]), y, column, np.zeros(len(y) + 4, np.int64)) for y, column in columns]

    n_jobs = -1 if len(Y) > 5000 else 1
    return mean_of_defined(np.concatenate(parallel_map(areas, blocks(Y.shape[1], 16), n_jobs)))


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
