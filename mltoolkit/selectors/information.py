"""What the selectors that count share: discrete features, relevance and the greedy search."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count
from mltoolkit.features.bins import discretise
from mltoolkit.kernels.counting import Tables
from mltoolkit.selectors.base import Greedy, Selector

_EQUAL_BITS = 1e-10


class CountingSelector(Selector):
    """A selector that counts the rows in each bin of a feature.

    Parameters
    ----------
    n_bins : int, default=2
        The number of bins of equal frequency for each feature. A feature with two values keeps them.
    """

    n_bins: int
    n_jobs: int | None

    def _bins(self, X: Matrix) -> sparse.csc_array:
        check_count("n_bins", self.n_bins, 2)
        return discretise(X, self.n_bins)

    def _tables(self, X: Matrix) -> Tables:
        return Tables(self._bins(X), self.n_jobs)


class GreedyCounting(CountingSelector, Greedy):
    """One that also chooses its features in turn.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features_in_,)
        The number of features for the first chosen, one less for the second, and so on.
    """

    def _greedy(self, tables: Tables, merits: Array, cost: Callable[[int], Array]) -> Array:
        """Scores that count down the order of choice. Choosing a feature lowers all `merits` by its `cost`.

        The features beyond the last step follow by their merit then, and the constant ones come last.
        """
        merits, chosen = np.where(tables.entropies > _EQUAL_BITS, merits, -np.inf), list[int]()
        for _ in range(min(np.isfinite(merits).sum(), self._chosen_in_turn)):
            chosen.append(int(np.argmax(merits >= merits.max() - _EQUAL_BITS)))
            merits[chosen[-1]] = -np.inf
            merits -= cost(chosen[-1])
        rest = np.argsort(-np.round(merits / _EQUAL_BITS), kind="stable")
        order = np.r_[chosen, rest[~np.isin(rest, chosen)]]
        return (tables.d - np.argsort(order)).astype(np.float64)


def relevance(tables: Tables, Y: Array) -> Array:
    """Σ I(f; y) over the labels."""
    return tables.total_information(lambda block: Y.T[block], Y.shape[1])
