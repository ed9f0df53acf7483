"""The control that shows whether a selector uses the labels."""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_random_state

from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import coded_labels
from mltoolkit.selectors.base import Selector, on_six_features
from mltoolkit.selectors.ldfm import LDFM


@estimator_class(on_six_features("LDFMPlus(n_features=2)"))
class ShuffledLabels(Selector):
    """Rank the features as another selector does when the rows of Y are shuffled.

    The labels keep their frequencies and their correlations, and lose their tie to X. A selector that does
    no better than this control makes no use of the labels.

    Parameters
    ----------
    selector : estimator instance, default=None
        A selector that has ``scores_`` after fitting. None means `LDFM`.
    n_features : int or None, default=100
        How many features ``transform`` keeps, whatever the selector's own number is. None keeps all.
    random_state : int, RandomState instance or None, default=None
        Seeds the shuffle.

    Attributes
    ----------
    selector_ : estimator instance
        The copy of `selector` that was fitted on the shuffled labels.
    scores_ : ndarray of shape (n_features_in_,)
        The scores of that copy.

    Examples
    --------
    >>> from mltoolkit import ShuffledLabels
    >>> control = ShuffledLabels(LDFMPlus(), n_features=2, random_state=0).fit(X, Y)
    >>> control.get_support(indices=True)
    array([0, 5])
    """

    selector: Any = None
    n_features: int | None = 100
    _: KW_ONLY
    random_state: Any = None

    @property
    def takes_unknown_labels(self) -> bool:  # type: ignore[override]
        """Whether the selector does."""
        return bool(getattr(self.selector, "takes_unknown_labels", False))

    def _rank(self, X: Matrix, Y: Array, known: Array | None = None) -> Array:
        order = check_random_state(self.random_state).permutation(len(Y))
        self.selector_ = LDFM() if self.selector is None else clone(self.selector)
        self.selector_.fit(X, coded_labels(Y, known)[order])
        if not hasattr(self.selector_, "scores_"):
            raise ValueError(f"{type(self.selector_).__name__} has no scores_ to rank the features by")
        return np.asarray(self.selector_.scores_, np.float64)
