"""SCLS."""

import numpy as np

from mltoolkit.core.types import Array, Matrix
from mltoolkit.selectors.information import GreedyCounting, relevance


class SCLS(GreedyCounting):
    """Greedy selection by a criterion that scales to many labels.

    With S the features chosen so far, each step adds the feature f with the largest::

        Σₗ I(f; yₗ) · (1 − Σₛ I(f; s) / H(f))

    where s runs over S. Once the bracket is negative, it favours the less relevant of two equally redundant
    features. That follows from the formula, and is not clipped.

    It takes `n_features` steps, and at least 100. The other features follow by their value at that point, and
    constant ones come last.

    We have seen neither the paper nor its code, only a third party's program. The bins, and the order beyond
    the last step, are our reconstruction.

    Parameters
    ----------
    n_features : int or None, default=100
        How many features ``transform`` keeps. It keeps all if this is None or there are fewer.
    n_bins : int, default=2
        The number of bins of equal frequency for each feature. A feature with two values keeps them.
    n_jobs : int or None, default=-1
        The number of threads; -1 means all cores. It never changes the result.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features_in_,)
        The number of features for the first chosen, one less for the second, and so on.
    order_ : ndarray of shape (n_features_in_,)
        The features, best first.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The features' names, if X had column names that are all strings.

    References
    ----------
    Lee and Kim (2017), "SCLS: Multi-label feature selection based on scalable criterion for large label set".

    Examples
    --------
    Two of six features decide the labels here.

    >>> import numpy as np
    >>> from mltoolkit import SCLS
    >>> X = np.random.RandomState(0).normal(size=(200, 6))
    >>> SCLS(n_features=2).fit(X, X[:, [1, 4]] > 0).get_support(indices=True)
    array([1, 4])
    """

    def __init__(self, n_features: int | None = 100, *, n_bins: int = 2, n_jobs: int | None = -1) -> None:
        self.n_features = n_features
        self.n_bins = n_bins
        self.n_jobs = n_jobs

    def _rank(self, X: Matrix, Y: Array) -> Array:
        tables = self._tables(X)
        relevant = relevance(tables, Y)
        per_bit = relevant / np.where(tables.entropies > 0, tables.entropies, np.inf)

        def redundancy(chosen: int) -> Array:
            return per_bit * tables.information(lambda _: tables.features(slice(chosen, chosen + 1)), 1)[0]

        return self._greedy(tables, relevant, redundancy)
