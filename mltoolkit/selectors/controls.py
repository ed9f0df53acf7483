"""Rankings that ignore the labels. A selector has shown nothing until it beats them."""

from dataclasses import KW_ONLY
from typing import Any

from sklearn.utils import check_random_state

from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.centred import Centred
from mltoolkit.selectors.base import Selector


@estimator_class()
class VarianceSelector(Selector):
    """Keep the features of the largest variance.

    This is a control: it ignores the labels, though `fit` checks them as every selector does.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features_in_,)
        Each feature's variance, Σ (x − mean)² / n.

    See Also
    --------
    RandomSelector : The other control that ignores the labels.

    Examples
    --------
    >>> from mltoolkit import VarianceSelector
    >>> selector = VarianceSelector(n_features=2).fit([[0, 5, 0], [2, 5, 6]], [[0, 1], [1, 0]])
    >>> selector.scores_
    array([1., 0., 9.])
    >>> selector.order_
    array([2, 0, 1])
    """

    n_features: int | None = 100

    def _rank(self, X: Matrix, Y: Array) -> Array:
        return Centred(X).column_squares() / len(Y)


@estimator_class()
class RandomSelector(Selector):
    """Keep features drawn at random.

    This is a control: it ignores the labels, though `fit` checks them as every selector does.

    Parameters
    ----------
    random_state : int, RandomState instance or None, default=None
        Seeds the draw.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features_in_,)
        Uniform random numbers in [0, 1).

    See Also
    --------
    VarianceSelector : The other control that ignores the labels.

    Examples
    --------
    >>> from mltoolkit import RandomSelector
    >>> X, Y = [[1, 2, 3, 4], [5, 6, 7, 8]], [[0, 1], [1, 0]]
    >>> RandomSelector(n_features=2, random_state=0).fit_transform(X, Y)
    array([[2, 3],
           [6, 7]])
    """

    n_features: int | None = 100
    _: KW_ONLY
    random_state: Any = None

    def _rank(self, X: Matrix, Y: Array) -> Array:
        return check_random_state(self.random_state).random_sample(X.shape[1])
