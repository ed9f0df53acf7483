"""Comparing two algorithms on the splits of one data set."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


@dataclass(frozen=True)
class ResampledTest:
    """The result of `corrected_resampled_t_test`.

    Parameters
    ----------
    statistic : float
        The corrected t. Like the p-value, it is NaN for fewer than two splits, which give no test.
    p_value : float
        The two-sided probability of so large a statistic if the two algorithms perform alike.
    difference : float
        The mean of the first algorithm's values minus the second's.
    n_splits : int
        The number of splits on which both values are defined.

    Examples
    --------
    >>> from mltoolkit import stats
    >>> stats.corrected_resampled_t_test([0.75], [0.5], n_train=90, n_test=10)
    ResampledTest(statistic=nan, p_value=nan, difference=0.25, n_splits=1)
    """

    statistic: float
    p_value: float
    difference: float
    n_splits: int


def corrected_resampled_t_test(
    first: ArrayLike, second: ArrayLike, *, n_train: float, n_test: float
) -> ResampledTest:
    """Compare two algorithms on the same splits of one data set, by Nadeau and Bengio's t-test.

    Splits share rows, so their results are not independent, and the plain paired t-test finds differences
    that are not there. For J differences with the mean d and the sample variance s², this test has J − 1
    degrees of freedom and the statistic::

        t = d / √((1 / J + n_test / n_train) · s²)

    If the difference is the same on every split and not 0, t is infinite. The p-value is then the sign
    test's, 2 / 2^J, and not 0.

    Parameters
    ----------
    first : array-like of shape (n_splits,)
        One algorithm's value of a metric on each split, over all repeats. Give each split once.
    second : array-like of shape (n_splits,)
        The other's, on the same splits in the same order. Splits on which either is NaN are left out.
    n_train : float
        The number of rows that a fit learned from, or its mean over the splits.
    n_test : float
        The number of test rows of a split, or its mean.

    Returns
    -------
    ResampledTest
        The ``statistic``, its two-sided ``p_value``, the mean ``difference`` and ``n_splits``. With one split
        there is no test, and the first two are NaN.

    References
    ----------
    Nadeau and Bengio (2003), "Inference for the Generalization Error".

    Examples
    --------
    >>> from mltoolkit import stats
    >>> ours, theirs = [0.82, 0.79, 0.85, 0.80, 0.84], [0.80, 0.78, 0.81, 0.80, 0.81]
    >>> result = stats.corrected_resampled_t_test(ours, theirs, n_train=400, n_test=100)
    >>> round(result.statistic, 2), round(result.p_value, 2)
    (1.89, 0.13)
    """
    a, b = np.asarray(first, np.float64), np.asarray(second, np.float64)
    if a.ndim != 1 or a.shape != b.shape:
        raise ValueError(f"first and second must each have one value per split; got {a.shape} and {b.shape}")
    if np.isinf([a, b]).any():
        raise ValueError("first and second must not hold infinite values")
    if not (0 < n_train < math.inf and 0 < n_test < math.inf):
        raise ValueError(f"n_train and n_test must be positive, got {n_train!r} and {n_test!r}")
    gaps = (a - b)[~np.isnan(a - b)]
    n = len(gaps)
    mean = float(gaps.mean()) if n else math.nan
    if n < 2:
        return ResampledTest(math.nan, math.nan, mean, n)
    rounding = 1e-12 * np.nanmax(np.abs([a, b]))
    if abs(gaps).max() <= rounding:
        return ResampledTest(0.0, 1.0, 0.0, n)
    if np.ptp(gaps) <= rounding:
        return ResampledTest(math.copysign(math.inf, mean), 2.0 ** (1 - n), mean, n)
    statistic = mean / math.sqrt((1 / n + n_test / n_train) * gaps.var(ddof=1))
    return ResampledTest(statistic, float(2 * stats.t.sf(abs(statistic), n - 1)), mean, n)
