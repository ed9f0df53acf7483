"""Metrics of how each row ranks its labels.

A label's rank is the number of labels scoring at least as high, so ties never help and the order of the
labels never matters. Rows with no relevant label are left out.
"""

import numpy as np

from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.jit import inner, kernel
from mltoolkit.kernels.threads import blocks, parallel_map
from mltoolkit.metrics._declaring import declared, empty_rows, uniform_rows
from mltoolkit.metrics._inputs import labels_and_scores, mean_of_defined, ranked_rows

_PRECISION, _COVERAGE, _ONE_ERROR, _LOSS = range(4)


@declared("Average precision", 0.667, skips=empty_rows)
def average_precision(Y: Matrix, scores: Matrix) -> float:
    """Compute the average precision of each row's ranking of the labels.

    For a row with the relevant labels R, it is::

        mean over j in R of |{i in R: rank(i) ≤ rank(j)}| / rank(j)

    A label's rank is the number of labels that score at least as high, so ties never help.
    The result is the mean over the rows. Rows with no relevant label are left out.

    scikit-learn's ``average_precision_score`` ranks the rows within each label: see `mean_average_precision`.
    """
    return _mean(Y, scores, _PRECISION)


@declared("Coverage", 0.5, loss=True, skips=empty_rows)
def coverage(Y: Matrix, scores: Matrix) -> float:
    """Compute how far down a row's ranking one must go to cover its relevant labels.

    For a row, it is::

        (the rank of the last relevant label − 1) / n_labels

    A label's rank is the number of labels that score at least as high, so ties never help.
    The result is the mean over the rows. Rows with no relevant label are left out.

    scikit-learn's ``coverage_error`` neither subtracts 1 nor divides by the number of labels.
    """
    return _mean(Y, scores, _COVERAGE)


@declared("One-error", 0.5, loss=True, skips=empty_rows)
def one_error(Y: Matrix, scores: Matrix) -> float:
    """Compute the share of rows whose top-scoring label is irrelevant.

    A tie at the top is an error unless all its labels are relevant.
    Rows with no relevant label are left out.
    """
    return _mean(Y, scores, _ONE_ERROR)


@declared("Ranking loss", 0.5, loss=True, skips=uniform_rows)
def ranking_loss(Y: Matrix, scores: Matrix) -> float:
    """Compute the share of a row's pairs of labels that are in the wrong order.

    For a row with the relevant labels R and the irrelevant ones I, it is::

        |{(r, i) in R × I: score(r) ≤ score(i)}| / (|R| · |I|)

    So a tie counts as wrong. The result is the mean over the rows that have both kinds of label.
    """
    return _mean(Y, scores, _LOSS)


def _mean(Y: Matrix, scores: Matrix, metric: int) -> float:
    Y, scores, sizes = ranked_rows(*labels_and_scores(Y, scores))
    out = np.full((len(Y), 4), np.nan)

    def rank(rows: slice) -> None:
        _rank_rows(Y[rows], scores[rows], sizes[rows], out[rows], np.empty(Y.shape[1]))

    parallel_map(rank, blocks(len(Y), 2**19 / Y.shape[1]), -1)
    return mean_of_defined(out[:, metric])


@inner
def _at_least(values: Array, threshold: float) -> int:
    count = 0
    for j in range(len(values)):
        count += values[j] >= threshold
    return count


@kernel
def _rank_rows(Y: Array, scores: Array, sizes: Array, out: Array, relevant: Array) -> None:
    """All four metrics of each row. Vectorised counting beats sorting unless thousands are relevant."""
    for i in range(len(Y)):
        row, size, q = scores[i], 0, sizes[i]
        for j in range(len(row)):
            if Y[i, j]:
                relevant[size] = row[j]
                size += 1
        if size == 0:
            continue
        precision, depth, wrong_pairs, fewest_wrong = 0.0, 0, 0, q
        for score in relevant[:size]:
            rank, hits = _at_least(row, score), _at_least(relevant[:size], score)
            precision += hits / rank
            depth = rank if rank > depth else depth
            wrong_pairs += rank - hits
            fewest_wrong = rank - hits if rank - hits < fewest_wrong else fewest_wrong
        out[i, _PRECISION] = precision / size
        out[i, _COVERAGE] = (depth - 1) / q
        out[i, _ONE_ERROR] = fewest_wrong > 0
        if size < q:
            out[i, _LOSS] = wrong_pairs / (size * (q - size))
