"""Cutting features into bins of equal frequency, for the selectors that count."""

import numpy as np
from scipy import sparse

from mltoolkit.core.types import Array, Matrix


def discretise(X: Matrix, n_bins: int) -> sparse.csc_array:
    """Each value's bin. The bin that would hold 0 is numbered 0, so that sparse columns stay sparse.

    The cuts are the values of rank ⌊jn/B + ½⌋, and a value equal to a cut lies below it. A feature with two
    values keeps both, though the rule might merge them.
    """
    columns, n = sparse.csc_array(X, copy=True), X.shape[0]
    columns.eliminate_zeros()
    n_bins = min(n_bins, n)
    ranks = (2 * np.arange(1, n_bins) * n + n_bins) // (2 * n_bins) - 1
    for start, stop in zip(columns.indptr, columns.indptr[1:], strict=False):
        values = columns.data[start:stop]
        cuts = _cuts(np.sort(values), n, ranks)
        bins, of_zero = np.searchsorted(cuts, values), np.searchsorted(cuts, 0)
        values[:] = np.where(bins == of_zero, 0, bins + (bins < of_zero))
    columns.eliminate_zeros()
    return columns.astype(np.int32)


def _cuts(stored: Array, n: int, ranks: Array) -> Array:
    """`stored` are the sorted values other than 0, of a column with n rows."""
    zeros, negatives = n - len(stored), np.searchsorted(stored, 0)
    values = np.insert(stored, negatives, 0) if zeros else stored
    if np.count_nonzero(np.diff(values)) < 2:
        return values[:1]
    past = np.clip(ranks - negatives, 0, max(zeros - 1, 0))  # all zeros stand in one place
    return np.unique(values[ranks - past])
