"""Rankings that ignore the labels. A selector has shown nothing until it beats them."""

from typing import Any

from sklearn.utils import check_random_state

from mltoolkit._types import Array, Matrix
from mltoolkit.kernels.centred import Centred
from mltoolkit.selectors.base import Selector


class VarianceSelector(Selector):
    """Keep the `n_features` features of the largest variance."""

    def __init__(self, n_features: int | None = 100) -> None:
        self.n_features = n_features

    def _rank(self, X: Matrix, Y: Array) -> Array:
        return Centred(X).column_squares() / len(Y)


class RandomSelector(Selector):
    """Keep `n_features` features drawn at random."""

    def __init__(self, n_features: int | None = 100, *, random_state: Any = None) -> None:
        self.n_features = n_features
        self.random_state = random_state

    def _rank(self, X: Matrix, Y: Array) -> Array:
        return check_random_state(self.random_state).random_sample(X.shape[1])
