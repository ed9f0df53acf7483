"""Metrics of each row's top k labels. Irrelevant labels come first in a tie; empty rows are left out."""

import numpy as np

from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, labels_and_known
from mltoolkit.kernels.jit import kernel
from mltoolkit.metrics._declaring import declared, empty_rows
from mltoolkit.metrics._inputs import labels_and_scores, mean_of_defined, ranked_rows

_A, _B = 0.55, 1.5


@declared("Precision", 0.5, skips=empty_rows)
def precision_at_k(Y: Matrix, scores: Matrix, k: int = 5) -> float:
    """Compute the share of relevant labels among each row's top k.

    Irrelevant labels come first in a tie. The result is the mean over the rows that have a relevant label.
    """
    hits, _, sizes = _hits(Y, scores, k)
    return mean_of_defined(hits.sum(axis=1) / np.minimum(sizes, hits.shape[1]))


@declared("Recall", 0.75, skips=empty_rows)
def recall_at_k(Y: Matrix, scores: Matrix, k: int = 5) -> float:
    """Compute the share of each row's relevant labels that are among its top k.

    Irrelevant labels come first in a tie. The result is the mean over the rows that have a relevant label.
    """
    hits, relevant, _ = _hits(Y, scores, k)
    return mean_of_defined(hits.sum(axis=1) / relevant)


@declared("nDCG", 0.622, skips=empty_rows)
def ndcg_at_k(Y: Matrix, scores: Matrix, k: int = 5) -> float:
    """Compute the normalised discounted cumulative gain of each row's top k labels.

    A row's gain, which is then divided by that of a perfect ranking, is::

        Σ 1 / log₂(rank + 1) over the relevant labels in the top k

    Irrelevant labels come first in a tie. The result is the mean over the rows that have a relevant label.
    """
    hits, relevant, _ = _hits(Y, scores, k)
    gains = 1 / np.log2(np.arange(hits.shape[1]) + 2)
    return mean_of_defined(hits @ gains / np.cumsum(gains)[np.minimum(relevant, len(gains)) - 1])


def propensity_weights(Y_train: Matrix) -> Array:
    """Estimate the inverse of the chance that each label was given where it applies.

    With n training rows, of which n_j have label j, it is that of Jain, Prabhu and Varma (2016)::

        1 + (ln n − 1) · (B + 1)^A · (n_j + B)^−A,   with A = 0.55 and B = 1.5

    Parameters
    ----------
    Y_train : {array-like, sparse matrix} of shape (n_samples, n_labels)
        The labels of the training rows. For each label, n counts the rows where it is known.

    Returns
    -------
    ndarray of shape (n_labels,)
        The weights for `psp_at_k`. With under three rows they are 1.

    Examples
    --------
    >>> from mltoolkit import metrics
    >>> metrics.propensity_weights([[1, 0]] * 100 + [[0, 0]] * 900).round(4)
    array([1.7704, 8.8242])
    """
    Y, known = labels_and_known(Y_train, "Y_train")
    n = np.maximum(len(Y) if known is None else known.sum(axis=0), np.e)
    return 1 + (np.log(n) - 1) * ((_B + 1) / (Y.sum(axis=0) + _B)) ** _A


@declared("Propensity-scored precision", 0.5, skips=empty_rows, learns={"weights": propensity_weights})
def psp_at_k(Y: Matrix, scores: Matrix, k: int = 5, *, weights: Array) -> float:
    """Compute the propensity-scored precision, in which a rare label counts for more.

    It is the summed weight of the relevant labels in all rows' top k, over the best sum that any scores
    could reach. Irrelevant labels come first in a tie, and then the lighter ones.
    """
    Y, scores, _ = ranked_rows(*labels_and_scores(Y, scores))
    weights = np.array(weights, np.float64)
    if weights.shape != Y.shape[1:] or not ((weights > 0) & (weights < np.inf)).all():
        raise ValueError(f"weights must hold a positive number for each of {Y.shape[1]} labels")
    found, best = (_top(Y, scores, weights, k, is_ideal).sum() for is_ideal in (False, True))
    return float(found / best) if best else float("nan")


def _hits(Y: Matrix, scores: Matrix, k: int) -> tuple[Array, Array, Array]:
    """Of the rows with a relevant label: 0/1 for each of the top k, and how many are relevant and known."""
    Y, scores, sizes = ranked_rows(*labels_and_scores(Y, scores))
    relevant = np.count_nonzero(Y, axis=1)
    rows = relevant > 0
    return _top(Y, scores, np.ones(Y.shape[1]), k, False)[rows], relevant[rows], sizes[rows]


def _top(Y: Array, scores: Array, weights: Array, k: int, is_ideal: bool) -> Array:
    check_count("k", k)
    gains = np.zeros((len(Y), min(k, Y.shape[1])))
    _insert(Y, scores, weights, is_ideal, gains, np.empty(gains.shape[1]))
    return gains


@kernel
def _insert(Y: Array, scores: Array, weights: Array, is_ideal: bool, gains: Array, best: Array) -> None:
    """Fill each row of `gains` with the weights of its top labels, or 0 for irrelevant ones, by insertion.

    The ideal ranking is by those gains themselves.
    """
    k = len(best)
    for i in range(len(Y)):
        kept = gains[i]
        for j in range(Y.shape[1]):
            gain = weights[j] * Y[i, j]
            score, place = gain if is_ideal else scores[i, j], j if j < k else k
            while place and (
                score > best[place - 1] or (score == best[place - 1] and gain < kept[place - 1])
            ):
                if place < k:
                    best[place], kept[place] = best[place - 1], kept[place - 1]
                place -= 1
            if place < k:
                best[place], kept[place] = score, gain
