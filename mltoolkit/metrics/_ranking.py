"""Metrics of how each row ranks its labels.

A label's rank is the number of labels scoring at least as high, so ties never help and the order of the
labels never matters. Rows with no relevant label are left out.
"""

import numpy as np

from mltoolkit._types import Array, Matrix
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.threads import blocks, parallel_map
from mltoolkit.metrics._inputs import labels_and_scores, mean_of_defined

_PRECISION, _COVERAGE, _ONE_ERROR, _LOSS = range(4)


def average_precision(Y: Matrix, scores: Matrix) -> float:
    """For each relevant label, the share of relevant ones among those ranked at or above it. ↑"""
    return _mean(Y, scores, _PRECISION)


def coverage(Y: Matrix, scores: Matrix) -> float:
    """(The rank of the last relevant label − 1) / q. ↓"""
    return _mean(Y, scores, _COVERAGE)


def one_error(Y: Matrix, scores: Matrix) -> float:
    """The share of rows in which a top-scoring label is irrelevant. ↓"""
    return _mean(Y, scores, _ONE_ERROR)


def ranking_loss(Y: Matrix, scores: Matrix) -> float:
    """The share of (relevant, irrelevant) pairs that are tied or in the wrong order. ↓

    Rows with no irrelevant label are left out too.
    """
    return _mean(Y, scores, _LOSS)


def _mean(Y: Matrix, scores: Matrix, metric: int) -> float:
    Y, scores = labels_and_scores(Y, scores)
    out = np.full((len(Y), 4), np.nan)
    parallel_map(
        lambda rows: _rank_rows(Y[rows], scores[rows], out[rows]), blocks(len(Y), 2**19 / Y.shape[1]), -1
    )
    return mean_of_defined(out[:, metric])


@kernel
def _at_least(values: Array, threshold: float) -> int:
    count = 0
    for j in range(len(values)):
        count += values[j] >= threshold
    return count


@kernel
def _rank_rows(Y: Array, scores: Array, out: Array) -> None:
    """All four metrics of each row. Vectorised counting beats sorting unless thousands are relevant."""
    q = Y.shape[1]
    relevant = np.empty(q)
    for i in range(len(Y)):
        row, size = scores[i], 0
        for j in range(q):
            if Y[i, j]:
                relevant[size] = row[j]
                size += 1
        if size == 0:
            continue
        precision, depth, wrong_pairs, fewest_wrong = 0.0, 0, 0, q
        for score in relevant[:size]:
            rank, hits = _at_least(row, score), _at_least(relevant[:size], score)
            precision += hits / rank
            depth = max(depth, rank)
            wrong_pairs += rank - hits
            fewest_wrong = min(fewest_wrong, rank - hits)
        out[i, _PRECISION] = precision / size
        out[i, _COVERAGE] = (depth - 1) / q
        out[i, _ONE_ERROR] = fewest_wrong > 0
        if size < q:
            out[i, _LOSS] = wrong_pairs / (size * (q - size))
