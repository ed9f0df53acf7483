"""Finding the columns of X that are so much wider than the rest that they drown them."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from mltoolkit.core.types import Array, Matrix

_DROWNING = 1e4
"""A column is too wide once its variance is this many times that of a whole X of usual columns."""
_BLOCK_VALUES = 2**16
_NAMED = 3


def excess_spreads(X: Matrix) -> Array:
    """For each column that is too wide, its standard deviation over the usual one; for the others, 1."""
    squares = _column_squares(X)
    varying = squares[squares > 0]
    if len(varying) < 2 or not np.isfinite(varying).all():  # squares that overflow are refused elsewhere
        return np.ones(X.shape[1])
    ratios = squares / np.quantile(varying, 0.75, method="lower")
    return np.where(ratios > _DROWNING * len(varying), np.sqrt(ratios), 1)


def warn_of_scales(estimator: BaseEstimator, X: Matrix, *, strays: bool = True) -> None:
    """Name the columns that are too wide. Without `strays`, one that owes it to a few cells is passed.

    This only reports. An estimator computes its paper's method on the X that it is given, and the weights of
    the columns may be meant. Runs scale by default, and come here with such an X only on request.
    """
    excess, findings = excess_spreads(X), []
    names = getattr(estimator, "feature_names_in_", ())
    for j in sorted(np.flatnonzero(excess > 1), key=lambda j: -excess[j]):
        name = f"column {j} ({names[j]!r})" if len(names) == X.shape[1] else f"column {j}"
        column = (X[:, [j]].toarray() if sparse.issparse(X) else X[:, j]).ravel()
        if not _owed_to_strays(column, excess[j]):
            findings.append(f"{name} spreads over 100 times as wide as the usual column")
        elif strays:
            row = abs(column - np.median(column)).argmax()
            findings.append(f"{name} holds the stray value {column[row]:.10g}")
        if len(findings) == _NAMED:
            break
    if findings:
        # "auto" keeps the proportions of a sparse matrix's columns.
        is_kept = sparse.issparse(X) and any("spreads" in finding for finding in findings)
        remedy = "minmax" if is_kept else "auto"
        warnings.warn(
            f"{type(estimator).__name__} takes the features in the units given, so these outweigh the rest: "
            f"{'; '.join(findings)} (columns count from 0). To even them out, put Preprocessor({remedy!r}) "
            f"before it or, in a run, set dataset.scaling={remedy}",
            stacklevel=2,
        )


def _owed_to_strays(column: Array, excess: float) -> bool:
    """Whether the column is of about the usual width without the farthest 1% of its cells."""
    nearest = np.argsort(abs(column - np.median(column)))[: -max(1, len(column) // 100)]
    return bool(column[nearest].std() < np.sqrt(_DROWNING) * column.std() / excess)


def _column_squares(X: Matrix) -> Array:
    """Each column's squared distance from its mean, without a copy of a dense X."""
    n, d = X.shape
    with np.errstate(over="ignore", invalid="ignore"):
        if sparse.issparse(X):
            means = np.bincount(X.indices, X.data, d) / n
            squares = (n - np.bincount(X.indices, minlength=d)) * means**2
            squares += np.bincount(X.indices, (X.data - means[X.indices]) ** 2, d)
        else:
            means, squares, step = X.mean(axis=0), np.zeros(d), max(1, _BLOCK_VALUES // d)
            for first in range(0, n, step):
                block = X[first : first + step] - means
                squares += np.einsum("ij,ij->j", block, block)
        # What the mean's rounding leaves of a constant column is no spread.
        return np.where(squares > n * (n * np.finfo(float).eps * means) ** 2, squares, 0)
