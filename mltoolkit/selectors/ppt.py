"""PPT with χ²."""

import numpy as np

from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_labels
from mltoolkit.features.labels import label_sets
from mltoolkit.kernels.counting import Tables
from mltoolkit.selectors.base import constant_last
from mltoolkit.selectors.information import CountingSelector


class PPT(CountingSelector):
    """The pruned problem transformation, with χ² as the score.

    Each distinct set of labels is a class, and the rows of rare classes are dropped. A feature's score is
    Pearson's χ² of the table that crosses its bins with the classes. If pruning leaves fewer than two
    classes, as on cal500 where every row has its own, the fit is refused. If all rows have the same labels,
    all features score 0.

    This follows the baseline in the program of PMU's authors. The default of `prune` is our reconstruction.

    Parameters
    ----------
    n_features : int or None, default=100
        How many features ``transform`` keeps. It keeps all if this is None or there are fewer.
    prune : int, default=5
        τ. The rows whose set of labels occurs this often or less are dropped.
    n_bins : int, default=2
        The number of bins of equal frequency for each feature. A feature with two values keeps them.
    n_jobs : int or None, default=-1
        The number of threads; -1 means all cores. It never changes the result.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features_in_,)
        χ². Constant features get a score below all others.
    order_ : ndarray of shape (n_features_in_,)
        The features, best first.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The features' names, if X had column names that are all strings.

    References
    ----------
    Read (2008), "A pruned problem transformation method for multi-label classification".

    Examples
    --------
    Two of six features decide the labels here.

    >>> import numpy as np
    >>> from mltoolkit import PPT
    >>> X = np.random.RandomState(0).normal(size=(200, 6))
    >>> PPT(n_features=2).fit(X, X[:, [1, 4]] > 0).get_support(indices=True)
    array([1, 4])
    """

    def __init__(
        self, n_features: int | None = 100, *, prune: int = 5, n_bins: int = 2, n_jobs: int | None = -1
    ) -> None:
        self.n_features = n_features
        self.prune = prune
        self.n_bins = n_bins
        self.n_jobs = n_jobs

    def _can_fit(self, Y: Array) -> bool:
        check_count("prune", self.prune, 0)
        counts = np.bincount(label_sets(check_labels(Y))[1])
        return bool((counts > self.prune).sum() >= min(2, len(counts)))

    def _rank(self, X: Matrix, Y: Array) -> Array:
        classes = label_sets(Y)[1]
        counts = np.bincount(classes)
        if not self._can_fit(Y):
            raise ValueError(
                f"χ² needs two sets of labels that each occur more than prune={self.prune} (τ) times, but "
                f"only {(counts > self.prune).sum()} of {len(counts)} do in n_samples={len(Y)}; lower prune"
            )
        kept = np.flatnonzero(counts[classes] > self.prune)
        return constant_last(Tables(self._bins(X)[kept], self.n_jobs).chi_square(classes[kept]), X)
