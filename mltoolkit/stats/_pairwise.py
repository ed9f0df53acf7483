"""Which algorithms differ from which."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from mltoolkit.core.declaring import documented
from mltoolkit.core.types import Array, Matrix
from mltoolkit.stats._friedman import ON_A_TABLE, complete_rows, mean_ranks


@documented(ON_A_TABLE)
@dataclass(frozen=True)
class RankTest:
    """The result of `bonferroni_dunn` or `nemenyi`.

    Parameters
    ----------
    critical_difference : float
        The least gap between two mean ranks that is significant.
    different : ndarray of bool
        Whether the mean ranks are at least that far apart. Its shape is (n_algorithms,) against a control,
        and (n_algorithms, n_algorithms) for all pairs.

    Examples
    --------
    >>> result = stats.nemenyi(table)
    >>> result.ranks, round(result.critical_difference, 2)
    (array([1.25, 1.75, 3.  ]), 1.17)
    """

    critical_difference: float
    ranks: Array
    different: Array
    left_out: Array


@documented(ON_A_TABLE)
@dataclass(frozen=True)
class PairedTests:
    """The result of `wilcoxon_holm`.

    Parameters
    ----------
    p_values : ndarray of shape (n_algorithms, n_algorithms)
        Each pair's p-value, after Holm's correction. The diagonal is 1. Against a control, the pairs
        without it are not tested, and are NaN.
    different : ndarray of shape (n_algorithms, n_algorithms)
        Whether that is below alpha.
    least_p_value : float
        The least corrected p-value that so many data sets can give. Unless it is below alpha, the test can
        find nothing.

    Examples
    --------
    >>> stats.wilcoxon_holm(table).different[0]
    array([False, False,  True])
    """

    p_values: Array
    different: Array
    left_out: Array
    least_p_value: float = math.nan


def holm(p_values: Array) -> Array:
    """Holm's correction. NaN stands for a test that was not made, and does not count."""
    count = np.count_nonzero(~np.isnan(p_values))
    order, corrected = np.argsort(p_values)[:count], np.full(len(p_values), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(count, 0, -1)), 1)
    return corrected


def _check_control(control: int, k: int) -> None:
    if control not in range(k):
        raise ValueError(f"control must be a column index from 0 to {k - 1}, got {control!r}")


def _critical_difference(q: float, n: int, k: int) -> float:
    return float(q * math.sqrt(k * (k + 1) / (6 * n))) if n else math.nan


@documented(ON_A_TABLE)
def bonferroni_dunn(
    table: Matrix, control: int = 0, higher_is_better: bool = True, alpha: float = 0.05
) -> RankTest:
    """Compare each algorithm's mean rank with a control's, by the Bonferroni-Dunn test.

    For N data sets and k algorithms, the critical difference is::

        q · √(k(k + 1) / (6N))

    Here q is the normal quantile with α / (2(k − 1)) above it.

    Parameters
    ----------
    control : int, default=0
        The control's column.

    Returns
    -------
    RankTest
        The ``critical_difference``, the mean ``ranks``, which algorithms are ``different`` from the
        control, and the rows ``left_out``.

    Examples
    --------
    >>> result = stats.bonferroni_dunn(table, control=0)
    >>> round(result.critical_difference, 2)
    1.12
    >>> result.different
    array([False, False,  True])
    """
    rows, left_out = complete_rows(table, higher_is_better, alpha)
    (n, k), ranks = rows.shape, mean_ranks(rows)
    _check_control(control, k)
    gap = _critical_difference(stats.norm.isf(alpha / (2 * (k - 1))), n, k)
    return RankTest(gap, ranks, abs(ranks - ranks[control]) >= gap, left_out)


@documented(ON_A_TABLE)
def nemenyi(table: Matrix, higher_is_better: bool = True, alpha: float = 0.05) -> RankTest:
    """Compare the mean ranks of all pairs of algorithms, by Nemenyi's test.

    For N data sets and k algorithms, the critical difference is::

        q · √(k(k + 1) / (6N))

    Here q is the quantile of the studentised range with α above it, divided by √2.

    Returns
    -------
    RankTest
        The ``critical_difference``, the mean ``ranks``, which pairs are ``different``, and the rows
        ``left_out``.

    Examples
    --------
    >>> stats.nemenyi(table).different
    array([[False, False,  True],
           [False, False,  True],
           [ True,  True, False]])
    """
    rows, left_out = complete_rows(table, higher_is_better, alpha)
    (n, k), ranks = rows.shape, mean_ranks(rows)
    gap = _critical_difference(stats.studentized_range.isf(alpha, k, np.inf) / math.sqrt(2), n, k)
    return RankTest(gap, ranks, abs(ranks[:, None] - ranks) >= gap, left_out)


@documented(ON_A_TABLE)
def wilcoxon_holm(table: Matrix, alpha: float = 0.05, *, control: int | None = None) -> PairedTests:
    """Compare pairs of algorithms by Wilcoxon's signed-rank test, with Holm's correction.

    The tests are two-sided. Data sets on which a pair ties do not count for that pair, whereas Demšar splits
    their ranks between the two sides.

    Parameters
    ----------
    control : int, optional
        The column of a control, chosen before seeing the results. Only the pairs with it are then tested and
        corrected for. By default, all pairs are.

    Returns
    -------
    PairedTests
        The corrected ``p_values``, which pairs are ``different``, the rows ``left_out``, and the
        ``least_p_value`` that so many data sets can give.

    Examples
    --------
    >>> stats.wilcoxon_holm(table).p_values.round(3)
    array([[1.   , 0.289, 0.023],
           [0.289, 1.   , 0.023],
           [0.023, 0.023, 1.   ]])
    >>> stats.wilcoxon_holm(table, control=0).p_values[0].round(3)
    array([1.   , 0.289, 0.016])
    """
    rows, left_out = complete_rows(table, True, alpha)
    n, k = rows.shape
    if control is not None:
        _check_control(control, k)
    first, second = np.array([pair for pair in combinations(range(k), 2) if control in (None, *pair)]).T
    # Rounding keeps differences that are equal in print tied in rank.
    gaps = np.round((rows[:, first] - rows[:, second]) / (abs(rows).max(initial=0) or 1), 12)
    raw = np.array(
        [stats.wilcoxon(gap[gap != 0]).pvalue if np.count_nonzero(gap) > 1 else 1.0 for gap in gaps.T]
    )
    p_values = np.where(np.eye(k), 1.0, np.nan)
    p_values[first, second] = p_values[second, first] = holm(raw)
    least = min(len(raw) * 2.0 ** (1 - n), 1.0)  # one algorithm wins on every data set
    return PairedTests(p_values, p_values < alpha, left_out, least)


@documented(ON_A_TABLE)
def win_tie_loss(table: Matrix, higher_is_better: bool = True) -> Array:
    """Count the wins, ties and losses of each algorithm against each other.

    Returns
    -------
    ndarray of shape (n_algorithms, n_algorithms, 3)
        At ``[i, j]``, the numbers of data sets on which algorithm i beats, ties with and loses to j.

    Examples
    --------
    >>> stats.win_tie_loss(table)[0, 1]
    array([6, 0, 2])
    """
    rows, _ = complete_rows(table, higher_is_better)
    signs = np.sign(rows[:, :, None] - rows[:, None])
    return np.stack([(signs == sign).sum(axis=0) for sign in (1, 0, -1)], axis=-1)
