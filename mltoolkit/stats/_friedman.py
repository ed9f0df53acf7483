"""Ranks, and the Friedman test."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

import numpy as np
from scipy import stats

from mltoolkit.core.declaring import documented
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import unmasked

_EXACT_UP_TO = {2: 500, 3: 30, 4: 8, 5: 7, 6: 5, 7: 3, 8: 2}
"""The most data sets, by the number of algorithms. Beyond them, F rejects about 5 to 6% of true nulls."""

ON_A_TABLE = """
Parameters
----------
table : array-like of shape (n_datasets, n_algorithms)
    One metric's values, for at least two algorithms. Rows that hold NaN are left out.
higher_is_better : bool, default=True
    The metric's direction.
alpha : float, default=0.05
    The significance level.
ranks : ndarray of shape (n_algorithms,)
    Each algorithm's mean rank. The best is 1, and ties share their mean rank.
left_out : ndarray of int
    The indices of the table's rows that hold NaN.

References
----------
Demšar (2006), "Statistical Comparisons of Classifiers over Multiple Data Sets".

Examples
--------
>>> from mltoolkit import stats
>>> table = [[0.9, 0.8, 0.7]] * 6 + [[0.8, 0.9, 0.6]] * 2
"""
"""What the docstrings of the tests over data sets, and of their results, share."""


@documented(ON_A_TABLE)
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
    exact : bool, default=False
        Whether the p-value and the critical value are exact, and not from the F distribution.

    Examples
    --------
    >>> result = stats.friedman([*table, [0.5, float("nan"), 0.7]])
    >>> result.ranks, result.left_out
    (array([1.25, 1.75, 3.  ]), array([8]))
    """

    statistic: float
    p_value: float
    critical_value: float
    ranks: Array
    left_out: Array
    exact: bool = False


def complete_rows(table: Matrix, higher_is_better: bool, alpha: float = 0.05) -> tuple[Array, Array]:
    """The rows without NaN, signed so that higher is better, and the indices of the others."""
    table = np.asarray(unmasked(table), np.float64)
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


@documented(ON_A_TABLE)
def friedman(table: Matrix, higher_is_better: bool = True, alpha: float = 0.05) -> FriedmanTest:
    """Test whether all algorithms perform alike, by Friedman's test.

    For N data sets and k algorithms with the mean ranks R, the statistic is the F of Iman and Davenport::

        χ² = 12N / (k(k + 1)) · Σ (R − (k + 1) / 2)²
        F = (N − 1) χ² / (N(k − 1) − χ²)

    A small table gets the exact distribution of F over all orders of each row's ranks, ties included. That is
    up to 500, 30, 8, 7, 5, 3 and 2 data sets for two to eight algorithms. A larger one gets the F
    distribution, with no correction for ties. If all data sets agree on the order, F is infinite, and the
    p-value is the exact probability of such agreement.

    Returns
    -------
    FriedmanTest
        The ``statistic``, its ``p_value`` and ``critical_value``, the mean ``ranks`` and the rows
        ``left_out``.

    Examples
    --------
    >>> result = stats.friedman(table)
    >>> result.ranks
    array([1.25, 1.75, 3.  ])
    >>> round(result.statistic, 2), round(result.critical_value, 2)
    (30.33, 3.42)
    """
    rows, left_out = complete_rows(table, higher_is_better, alpha)
    (n, k), ranks = rows.shape, mean_ranks(rows)
    if n < 2:
        return FriedmanTest(math.nan, math.nan, math.nan, ranks, left_out)
    doubled = (2 * stats.rankdata(rows, axis=1)).astype(np.int64) - (k + 1)  # centred, and whole with ties
    spread = int(np.square(doubled.sum(axis=0)).sum())
    statistic = _f(spread, n, k)
    if n <= _EXACT_UP_TO.get(k, 0):
        spreads, tails = _null_distribution(tuple(sorted(map(tuple, np.sort(doubled).tolist()))))
        p_value, critical = (
            tails[np.searchsorted(spreads, spread)],
            _f(int(spreads[tails >= alpha][-1]), n, k),
        )
        return FriedmanTest(statistic, float(p_value), critical, ranks, left_out, exact=True)
    distribution = stats.f(k - 1, (k - 1) * (n - 1))
    # No outcome is less likely than that all data sets agree, where F is infinite and its p would be 0.
    p_value = max(float(distribution.sf(statistic)), math.exp((1 - n) * math.lgamma(k + 1)))
    return FriedmanTest(statistic, p_value, float(distribution.isf(alpha)), ranks, left_out)


def _f(spread: int, n: int, k: int) -> float:
    """F, from the sum of squares of the doubled and centred rank sums."""
    largest = n * n * k * (k * k - 1) // 3
    return (n - 1) * spread / (largest - spread) if spread < largest else math.inf


@lru_cache(maxsize=64)
def _null_distribution(rows: tuple[tuple[int, ...], ...]) -> tuple[Array, Array]:
    """Each sum of squares of the column sums that shuffling the rows can give, and its upper tail.

    The order of the columns changes no later sum of squares, so the sums so far are kept sorted, and merged.
    """
    # Ties multiply the sums, so their rows come last.
    first, *middle, last = sorted(rows, key=lambda row: -len(set(row)))
    sums = np.array([first])
    chances: Array = np.ones(1)
    for row in middle:
        orders = _orders(row)
        sums = np.sort(sums[:, None] + orders).reshape(-1, len(row))
        keys = np.ravel_multi_index((sums - sums.min()).T, (np.ptp(sums) + 1,) * len(row))
        _, kept, merged = np.unique(keys, return_index=True, return_inverse=True)
        sums, chances = sums[kept], np.bincount(merged, np.repeat(chances / len(orders), len(orders)))
    orders = _orders(last)
    spreads = np.square(sums).sum(axis=1)[:, None] + 2 * sums @ orders.T + np.square(last).sum()
    chances = np.bincount(spreads.ravel(), np.repeat(chances, len(orders)))
    possible = np.flatnonzero(chances)
    tails = np.cumsum(chances[possible][::-1])[::-1]
    return possible, tails / tails[0]


def _orders(row: tuple[int, ...]) -> Array:
    return np.array(sorted(set(permutations(row))))
