"""The control that shows whether a selector uses the labels."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_random_state

from mltoolkit._types import Array, Matrix
from mltoolkit.selectors.base import Selector
from mltoolkit.selectors.ldfm import LDFM


class ShuffledLabels(Selector):
    """Rank as `selector` (by default `LDFM`) does when the rows of Y are shuffled.

    The labels keep their frequencies and their correlations, and lose their tie to X. The selector must
    have `scores_` after fitting; the fitted copy is `selector_`. `transform` keeps the `n_features` given
    here, not the selector's own.
    """

    def __init__(
        self, selector: Any = None, n_features: int | None = 100, *, random_state: Any = None
    ) -> None:
        self.selector = selector
        self.n_features = n_features
        self.random_state = random_state

    def _rank(self, X: Matrix, Y: Array) -> Array:
        order = check_random_state(self.random_state).permutation(len(Y))
        self.selector_ = LDFM() if self.selector is None else clone(self.selector)
        self.selector_.fit(X, Y[order].astype(np.int64))
        if not hasattr(self.selector_, "scores_"):
            raise ValueError(f"{type(self.selector_).__name__} has no scores_ to rank the features by")
        return np.asarray(self.selector_.scores_, np.float64)
