"""Ranks, and the Friedman test."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from mltoolkit._types import Array, Matrix


@dataclass(frozen=True)
class FriedmanTest:
    """The result of `friedman`.

    Parameters
    ----------
    statistic : float
        The F of Iman and Davenport. Like the next two, it is NaN for fewer than two data sets.
    p_value : float
        The probability of so large a statistic if all algorithms perform alike.
    critical_value : float
        The statistic above which they differ at the level alpha.
    ranks : ndarray of shape (n_algorithms,)
        Each algorithm's mean rank. The best is 1, and ties share their mean rank.
    left_out : ndarray of int
        The indices of the table's rows that hold NaN.

    Examples
    --------
    >>> from mltoolkit import stats
    >>> result = stats.friedman([[0.9, 0.8], [0.5, float("nan")], [0.7, 0.7]])
    >>> result.ranks, result.left_out
    (array([1.25, 1.75]), array([1]))
    """

    statistic: float
    p_value: float
    critical_value: float
    ranks: Array
    left_out: Array


def complete_rows(table: Matrix, higher_is_better: bool, alpha: float = 0.05) -> tuple[Array, Array]:
    """The rows without NaN, signed so that higher is better, and the indices of the others."""
    table = np.asarray(table, np.float64)
    if table.ndim != 2 or table.shape[1] < 2 or np.isinf(table).any():
        raise ValueError(
            f"the table must be finite, with data sets × at least two algorithms; got {table.shape}"
        )
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie in (0, 1), got {alpha!r}")
    incomplete = np.isnan(table).any(axis=1)
    return table[~incomplete] * (1 if higher_is_better else -1), np.flatnonzero(incomplete)


def mean_ranks(rows: Array) -> Array:
    return stats.rankdata(-rows, axis=1).mean(axis=0) if len(rows) else np.full(rows.shape[1], np.nan)


def friedman(table: Matrix, higher_is_better: bool = True, alpha: float = 0.05) -> FriedmanTest:
    """Test whether all algorithms perform alike, by Friedman's test.

    For N data sets and k algorithms with the mean ranks R, the statistic is the F of Iman and Davenport::

        χ² = 12N / (k(k + 1)) · Σ (R − (k + 1) / 2)²
        F = (N − 1) χ² / (N(k − 1) − χ²)

    There is no correction for ties. If all data sets agree on the order, F is infinite, and the p-value is
    the exact probability of such agreement.

    Parameters
    ----------
    table : array-like of shape (n_datasets, n_algorithms)
        One metric's values, for at least two algorithms. Rows that hold NaN are left out.
    higher_is_better : bool, default=True
        The metric's direction.
    alpha : float, default=0.05
        The significance level.

    Returns
    -------
    FriedmanTest
        The ``statistic``, its ``p_value`` and ``critical_value``, the mean ``ranks`` and the rows
        ``left_out``.

    References
    ----------
    Demšar (2006), "Statistical Comparisons of Classifiers over Multiple Data Sets".

    Examples
    --------
    >>> from mltoolkit import stats
    >>> table = [[0.9, 0.8, 0.7]] * 6 + [[0.8, 0.9, 0.6]] * 2
    >>> result = stats.friedman(table)
    >>> result.ranks
    array([1.25, 1.75, 3.  ])
    >>> round(result.statistic, 2), round(result.critical_value, 2)
    (30.33, 3.74)
    """
    rows, left_out = complete_rows(table, higher_is_better, alpha)
    (n, k), ranks = rows.shape, mean_ranks(rows)
    if n < 2:
        return FriedmanTest(math.nan, math.nan, math.nan, ranks, left_out)
    distribution = stats.f(k - 1, (k - 1) * (n - 1))
    chi2 = 12 * n / (k * (k + 1)) * float(np.sum((ranks - (k + 1) / 2) ** 2))
    if math.isclose(chi2, n * (k - 1)):
        # All data sets agree and F is infinite. Its p of 0 would be false; this is the exact one.
        statistic, p_value = math.inf, math.exp((1 - n) * math.lgamma(k + 1))
    else:
        statistic = (n - 1) * chi2 / (n * (k - 1) - chi2)
        p_value = float(distribution.sf(statistic))
    return FriedmanTest(statistic, p_value, float(distribution.isf(alpha)), ranks, left_out)
