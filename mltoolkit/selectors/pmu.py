"""PMU."""

from dataclasses import KW_ONLY

import numpy as np

from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.counting import Tables
from mltoolkit.selectors.base import on_six_features
from mltoolkit.selectors.information import GreedyCounting, relevance


@estimator_class(on_six_features("PMU(n_features=2)"))
class PMU(GreedyCounting):
    """Greedy selection by multivariate mutual information.

    With S the features chosen so far, each step adds the feature f with the largest::

        Σₗ I(f; yₗ) − Σₗ<ₘ I(f; yₗ; yₘ) − Σₛ Σₗ I(f; s; yₗ)

    where s runs over S, and I(a; b; c) = I(a; b) − I(a; b | c). With many correlated labels the middle term
    can outweigh the first. Its cost grows with the features times the square of the labels.

    It takes `n_features` steps, and at least 100. The other features follow by their value at that point, and
    constant ones come last.

    This follows the authors' program; we have not seen the paper. Leaving two-valued features uncut, and the
    order beyond the last step, are our reconstruction.

    References
    ----------
    Lee and Kim (2013), "Feature selection for multi-label classification using multivariate mutual
    information".
    """

    n_features: int | None = 100
    _: KW_ONLY
    n_bins: int = 2
    n_jobs: int | None = -1

    def _rank(self, X: Matrix, Y: Array) -> Array:
        """I(f; a; b) = I(f; a) + I(f; b) − I(f; (a, b)), so a pair of variables is just one more target."""
        tables, labels, q = self._tables(X), np.ascontiguousarray(Y.T), Y.shape[1]
        relevant = relevance(tables, Y)
        merits = relevant.copy()
        for label in range(1, q):
            merits += _with_each(tables, labels[label], labels[:label])
        merits -= (q - 1) * relevant

        def redundancy(chosen: int) -> Array:
            feature = tables.features(slice(chosen, chosen + 1))
            shared = tables.information(lambda _: feature, 1)[0]
            return q * shared + relevant - _with_each(tables, feature, labels)

        return self._greedy(tables, merits, redundancy)


def _with_each(tables: Tables, variable: Array, labels: Array) -> Array:
    """Σ I(f; (variable, y)) over the labels."""
    return tables.total_information(lambda block: 2 * variable + labels[block], len(labels))
