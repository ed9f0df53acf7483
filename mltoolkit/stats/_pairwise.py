"""Which algorithms differ from which."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from mltoolkit._types import Array, Matrix
from mltoolkit.stats._friedman import complete_rows, mean_ranks


@dataclass(frozen=True)
class RankTest:
    critical_difference: float
    ranks: Array
    different: Array
    """Whether the mean ranks are at least the critical difference apart: k×k, or k against a control."""
    left_out: Array


@dataclass(frozen=True)
class PairedTests:
    p_values: Array
    """k×k, after Holm's correction over all pairs."""
    different: Array
    left_out: Array


def _critical_difference(q: float, n: int, k: int) -> float:
    return float(q * math.sqrt(k * (k + 1) / (6 * n))) if n else math.nan


def bonferroni_dunn(
    table: Matrix, control: int = 0, higher_is_better: bool = True, alpha: float = 0.05
) -> RankTest:
    """Compare each algorithm's mean rank with that of the column `control`."""
    rows, left_out = complete_rows(table, higher_is_better, alpha)
    (n, k), ranks = rows.shape, mean_ranks(rows)
    if control not in range(k):
        raise ValueError(f"control must be a column index from 0 to {k - 1}, got {control!r}")
    gap = _critical_difference(stats.norm.isf(alpha / (2 * (k - 1))), n, k)
    return RankTest(gap, ranks, abs(ranks - ranks[control]) >= gap, left_out)


def nemenyi(table: Matrix, higher_is_better: bool = True, alpha: float = 0.05) -> RankTest:
    """Compare the mean ranks of all pairs."""
    rows, left_out = complete_rows(table, higher_is_better, alpha)
    (n, k), ranks = rows.shape, mean_ranks(rows)
    gap = _critical_difference(stats.studentized_range.isf(alpha, k, np.inf) / math.sqrt(2), n, k)
    return RankTest(gap, ranks, abs(ranks[:, None] - ranks) >= gap, left_out)


def wilcoxon_holm(table: Matrix, alpha: float = 0.05) -> PairedTests:
    """Two-sided signed-rank tests of all pairs. Data sets on which a pair ties do not count for it."""
    rows, left_out = complete_rows(table, True, alpha)
    first, second = np.array(list(combinations(range(rows.shape[1]), 2))).T
    # Rounding keeps differences that are equal in print tied in rank.
    gaps = np.round((rows[:, first] - rows[:, second]) / (abs(rows).max(initial=0) or 1), 12)
    raw = np.array(
        [stats.wilcoxon(gap[gap != 0]).pvalue if np.count_nonzero(gap) > 1 else 1.0 for gap in gaps.T]
    )
    order = np.argsort(raw)
    corrected = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)), 1)
    p_values = np.ones((rows.shape[1],) * 2)
    p_values[first[order], second[order]] = p_values[second[order], first[order]] = corrected
    return PairedTests(p_values, p_values < alpha, left_out)


def win_tie_loss(table: Matrix, higher_is_better: bool = True) -> Array:
    """k×k×3: on how many data sets algorithm i beats, ties with and loses to algorithm j."""
    rows, _ = complete_rows(table, higher_is_better)
    signs = np.sign(rows[:, :, None] - rows[:, None])
    return np.stack([(signs == sign).sum(axis=0) for sign in (1, 0, -1)], axis=-1)
