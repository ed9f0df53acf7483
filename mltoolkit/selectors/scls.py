"""SCLS."""

from dataclasses import KW_ONLY

import numpy as np

from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.types import Array, Matrix
from mltoolkit.selectors.base import on_six_features
from mltoolkit.selectors.information import GreedyCounting, relevance


@estimator_class(on_six_features("SCLS(n_features=2)"))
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

    References
    ----------
    Lee and Kim (2017), "SCLS: Multi-label feature selection based on scalable criterion for large label set".
    """

    n_features: int | None = 100
    _: KW_ONLY
    n_bins: int = 2
    n_jobs: int | None = -1

    def _rank(self, X: Matrix, Y: Array) -> Array:
        tables = self._tables(X)
        relevant = relevance(tables, Y)
        per_bit = relevant / np.where(tables.entropies > 0, tables.entropies, np.inf)

        def redundancy(chosen: int) -> Array:
            return per_bit * tables.information(lambda _: tables.features(slice(chosen, chosen + 1)), 1)[0]

        return self._greedy(tables, relevant, redundancy)
