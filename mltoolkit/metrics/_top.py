"""Metrics of each row's top k labels. Irrelevant labels come first in a tie; empty rows are left out."""

import numpy as np

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_count
from mltoolkit.metrics._inputs import labels_and_scores, mean_of_defined


def precision_at_k(Y: Matrix, scores: Matrix, k: int = 5) -> float:
    """The share of relevant labels among the top min(k, q). ↑"""
    return mean_of_defined(_top(Y, scores, k)[0].mean(axis=1))


def ndcg_at_k(Y: Matrix, scores: Matrix, k: int = 5) -> float:
    """The sum of 1 / log₂(rank + 1) over the relevant labels in the top k, over its best value. ↑"""
    hits, relevant = _top(Y, scores, k)
    gains = 1 / np.log2(np.arange(hits.shape[1]) + 2)
    return mean_of_defined(hits @ gains / np.cumsum(gains)[np.minimum(relevant, len(gains)) - 1])


def _top(Y: Matrix, scores: Matrix, k: int) -> tuple[Array, Array]:
    check_count("k", k)
    Y, scores = labels_and_scores(Y, scores)
    rows = Y.any(axis=1)
    order = np.lexsort((Y[rows], -scores[rows]))[:, :k]
    return np.take_along_axis(Y[rows], order, axis=1), Y[rows].sum(axis=1)
