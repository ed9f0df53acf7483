"""Ranks, and the Friedman test."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from mltoolkit._types import Array, Matrix


@dataclass(frozen=True)
class Friedman:
    statistic: float
    """The F form of Iman and Davenport, without a correction for ties; NaN for fewer than two data sets."""
    p_value: float
    critical_value: float
    ranks: Array
    """Each algorithm's mean rank; 1 is best, and ties share their mean rank."""
    left_out: Array
    """The indices of the rows that hold NaN."""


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


def friedman(table: Matrix, higher_is_better: bool = True, alpha: float = 0.05) -> Friedman:
    """Test whether all algorithms perform alike."""
    rows, left_out = complete_rows(table, higher_is_better, alpha)
    (n, k), ranks = rows.shape, mean_ranks(rows)
    if n < 2:
        return Friedman(math.nan, math.nan, math.nan, ranks, left_out)
    distribution = stats.f(k - 1, (k - 1) * (n - 1))
    chi2 = 12 * n / (k * (k + 1)) * float(np.sum((ranks - (k + 1) / 2) ** 2))
    if math.isclose(chi2, n * (k - 1)):
        # All data sets agree and F is infinite. Its p of 0 would be false; this is the exact one.
        statistic, p_value = math.inf, math.exp((1 - n) * math.lgamma(k + 1))
    else:
        statistic = (n - 1) * chi2 / (n * (k - 1) - chi2)
        p_value = float(distribution.sf(statistic))
    return Friedman(statistic, p_value, float(distribution.isf(alpha)), ranks, left_out)
