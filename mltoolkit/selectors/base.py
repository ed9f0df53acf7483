"""What every selector shares: input checks, the ranking and scikit-learn's contract."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_count, check_training_data
from mltoolkit.diagnostics import Diagnostics, Part
from mltoolkit.kernels.rows import dense
from mltoolkit.kernels.threads import serial_blas

ROUNDING = 1e-12
"""The relative difference below which two scores count as equal."""


class Selector(SelectorMixin, BaseEstimator):
    """Subclasses give `_rank`, which gets float64 X (dense or CSR) and boolean Y.

    After `fit`, `scores_` holds a score per feature and `order_` the features, best first, with ties (to
    twelve digits) to the lower index. `transform` keeps the best `n_features` (all, if it is None or there
    are fewer) in their original order.
    """

    n_features: int | None

    def _rank(self, X: Matrix, Y: Array) -> Array:
        raise NotImplementedError

    def fit(self, X: Matrix, Y: Matrix) -> Self:
        """Rank the columns of X (n×d: array, sparse or DataFrame) for Y (n×q: 0/1, ±1 or booleans)."""
        return self._fit(X, Y)

    def _fit(self, X: Matrix, Y: Matrix, **options: Any) -> Self:
        if self.n_features is not None:
            check_count("n_features", self.n_features)
        self.__dict__.pop("order_", None)
        with serial_blas():
            self.scores_ = self._rank(*check_training_data(self, X, Y), **options)
        self.order_ = _best_first(self.scores_)
        return self

    def diagnostics(self, train: Part, test: Part) -> Diagnostics:
        """What a run records about this fit: `objective_`, if the selector keeps one."""
        check_is_fitted(self)
        return Diagnostics(curves={"objective": self.objective_} if hasattr(self, "objective_") else {})

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        mask = np.zeros(len(self.order_), bool)
        mask[self.order_[: self.n_features]] = True
        return mask

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "order_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = tags.target_tags.multi_output = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _best_first(scores: Array) -> Array:
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    drops = ~np.isclose(ranked[1:], ranked[:-1], rtol=ROUNDING, atol=0)
    return order[np.lexsort((order, np.r_[0, np.cumsum(drops)]))]


def constant_last(scores: Array, X: Matrix) -> Array:
    """Give constant features a score below all others."""
    constant = dense(X.min(axis=0)) == dense(X.max(axis=0))
    return np.where(constant, 2 * scores[~constant].min(initial=0) - 1, scores)
