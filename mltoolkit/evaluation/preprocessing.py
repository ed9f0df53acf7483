"""Imputation and scaling, learned from training rows."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_choice
from mltoolkit.kernels.rows import Frame, dense

SCALINGS = ("none", "minmax", "standard")


def count_missing(X: Matrix) -> int:
    return int(np.count_nonzero(np.isnan(X.data if sparse.issparse(X) else X)))


class Preprocessor(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill NaN with the training mean of its column, then scale. Sparse input stays sparse.

    `scaling` is "none", "minmax" (to [0, 1] on the training rows) or "standard" (unit variance; centred too,
    unless X is sparse). The fitted state is three vectors: x becomes (x − `offset_`) / `scale_`, and NaN
    becomes `fill_` first.
    """

    def __init__(self, scaling: str = "none") -> None:
        self.scaling = scaling

    def fit(self, X: Matrix, y: Any = None) -> Self:
        check_choice("scaling", self.scaling, SCALINGS)
        X = self._checked(X, reset=True)
        if count_missing(X):
            self.fill_ = SimpleImputer(keep_empty_features=True).fit(X).statistics_
        else:
            self.fill_ = X.mean(axis=0)
        self.offset_, scale = self._range(self._filled(X))
        self.scale_ = np.where(scale > 0, scale, 1.0)
        return self

    def transform(self, X: Matrix) -> Matrix:
        check_is_fitted(self)
        X = self._filled(self._checked(X, reset=False))
        if self.scaling == "none":
            return X
        if not sparse.issparse(X):
            return (X - self.offset_) / self.scale_
        X = Frame(self.offset_, sparse=True).shift(X).copy()
        X.data /= self.scale_[X.indices]
        return X

    def _range(self, X: Matrix) -> tuple[Array, Array]:
        if self.scaling == "minmax":
            low = dense(X.min(axis=0))
            return low, dense(X.max(axis=0)) - low
        if self.scaling == "standard":
            scaler = StandardScaler(with_mean=False).fit(X)
            return np.zeros(X.shape[1]) if sparse.issparse(X) else scaler.mean_, scaler.scale_
        return np.zeros(X.shape[1]), np.ones(X.shape[1])

    def _checked(self, X: Matrix, reset: bool) -> Matrix:
        X = sparse.csr_array(X) if sparse.issparse(X) else X
        options = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}
        return validate_data(self, X, reset=reset, **options)

    def _filled(self, X: Matrix) -> Matrix:
        if not count_missing(X):
            return X
        if not sparse.issparse(X):
            return np.where(np.isnan(X), self.fill_, X)
        X = X.copy()
        X.data = np.where(np.isnan(X.data), self.fill_[X.indices], X.data)
        return X

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags
