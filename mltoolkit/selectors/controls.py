"""Rankings that ignore the labels. A selector has shown nothing until it beats them."""

from typing import Any

from sklearn.utils import check_random_state

from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.centred import Centred
from mltoolkit.selectors.base import Selector


class VarianceSelector(Selector):
    """Keep the features of the largest variance.

    This is a control: it ignores the labels, though `fit` checks them as every selector does.

    Parameters
    ----------
    n_features : int or None, default=100
        How many features ``transform`` keeps. It keeps all if this is None or there are fewer.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features_in_,)
        Each feature's variance, Σ (x − mean)² / n.
    order_ : ndarray of shape (n_features_in_,)
        The features, best first.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The features' names, if X had column names that are all strings.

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

    def __init__(self, n_features: int | None = 100) -> None:
        self.n_features = n_features

    def _rank(self, X: Matrix, Y: Array) -> Array:
        return Centred(X).column_squares() / len(Y)


class RandomSelector(Selector):
    """Keep features drawn at random.

    This is a control: it ignores the labels, though `fit` checks them as every selector does.

    Parameters
    ----------
    n_features : int or None, default=100
        How many features ``transform`` keeps. It keeps all if this is None or there are fewer.
    random_state : int, RandomState instance or None, default=None
        Seeds the draw.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features_in_,)
        Uniform random numbers in [0, 1).
    order_ : ndarray of shape (n_features_in_,)
        The features, best first.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The features' names, if X had column names that are all strings.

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

    def __init__(self, n_features: int | None = 100, *, random_state: Any = None) -> None:
        self.n_features = n_features
        self.random_state = random_state

    def _rank(self, X: Matrix, Y: Array) -> Array:
        return check_random_state(self.random_state).random_sample(X.shape[1])
