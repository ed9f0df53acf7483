"""Metrics of each row's top k labels. Irrelevant labels come first in a tie; empty rows are left out."""

import numpy as np

from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count
from mltoolkit.metrics._inputs import labels_and_scores, mean_of_defined


def precision_at_k(Y: Matrix, scores: Matrix, k: int = 5) -> float:
    """Compute the share of relevant labels among each row's top k.

    Irrelevant labels come first in a tie. The result is the mean over the rows.
    Rows with no relevant label are left out.

    Parameters
    ----------
    Y : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The true labels, as 0/1, ±1 or booleans.
    scores : array-like of shape (n_samples, n_labels)
        Finite scores, in which higher means more relevant.
    k : int, default=5
        How many of the top labels count. If there are fewer, all do.

    Returns
    -------
    float
        A value in [0, 1]; higher is better. It is NaN if every row is left out.

    Examples
    --------
    >>> from mltoolkit import metrics
    >>> Y = [[1, 0, 1], [0, 1, 0]]
    >>> scores = [[0.9, 0.5, 0.1], [0.8, 0.6, 0.2]]
    >>> round(metrics.precision_at_k(Y, scores, k=2), 3)
    0.5
    """
    return mean_of_defined(_top(Y, scores, k)[0].mean(axis=1))


def ndcg_at_k(Y: Matrix, scores: Matrix, k: int = 5) -> float:
    """Compute the normalised discounted cumulative gain of each row's top k labels.

    A row's gain, which is then divided by that of a perfect ranking, is::

        Σ 1 / log₂(rank + 1) over the relevant labels in the top k

    Irrelevant labels come first in a tie. The result is the mean over the rows.
    Rows with no relevant label are left out.

    Parameters
    ----------
    Y : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The true labels, as 0/1, ±1 or booleans.
    scores : array-like of shape (n_samples, n_labels)
        Finite scores, in which higher means more relevant.
    k : int, default=5
        How many of the top labels count. If there are fewer, all do.

    Returns
    -------
    float
        A value in [0, 1]; higher is better. It is NaN if every row is left out.

    Examples
    --------
    >>> from mltoolkit import metrics
    >>> Y = [[1, 0, 1], [0, 1, 0]]
    >>> scores = [[0.9, 0.5, 0.1], [0.8, 0.6, 0.2]]
    >>> round(metrics.ndcg_at_k(Y, scores, k=2), 3)
    0.622
    """
    hits, relevant = _top(Y, scores, k)
    gains = 1 / np.log2(np.arange(hits.shape[1]) + 2)
    return mean_of_defined(hits @ gains / np.cumsum(gains)[np.minimum(relevant, len(gains)) - 1])


def _top(Y: Matrix, scores: Matrix, k: int) -> tuple[Array, Array]:
    check_count("k", k)
    Y, scores = labels_and_scores(Y, scores)
    rows = Y.any(axis=1)
    order = np.lexsort((Y[rows], -scores[rows]))[:, :k]
    return np.take_along_axis(Y[rows], order, axis=1), Y[rows].sum(axis=1)
