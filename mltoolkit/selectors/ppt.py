"""PPT with χ²."""

from dataclasses import KW_ONLY

import numpy as np

from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_labels
from mltoolkit.features.labels import label_sets
from mltoolkit.kernels.counting import Tables
from mltoolkit.selectors.base import constant_last, on_six_features
from mltoolkit.selectors.information import CountingSelector


@estimator_class(on_six_features("PPT(n_features=2)"))
class PPT(CountingSelector):
    """The pruned problem transformation, with χ² as the score.

    Each distinct set of labels is a class, and the rows of rare classes are dropped. A feature's score is
    Pearson's χ² of the table that crosses its bins with the classes. If pruning leaves fewer than two
    classes, as on cal500 where every row has its own, the fit is refused. If all rows have the same labels,
    all features score 0.

    This follows the baseline in the program of PMU's authors. The default of `prune` is our reconstruction.

    Parameters
    ----------
    prune : int, default=5
        τ. The rows whose set of labels occurs this often or less are dropped.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features_in_,)
        χ². Constant features get a score below all others.

    References
    ----------
    Read (2008), "A pruned problem transformation method for multi-label classification".
    """

    n_features: int | None = 100
    _: KW_ONLY
    prune: int = 5
    n_bins: int = 2
    n_jobs: int | None = -1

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
