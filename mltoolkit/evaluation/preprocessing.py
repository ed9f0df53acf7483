"""Imputation and scaling, learned from training rows."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from mltoolkit.core.shapes import Shapes
from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_choice, unmasked
from mltoolkit.evaluation._dense import MOST_VALUES
from mltoolkit.evaluation._units import compressed, units_of
from mltoolkit.kernels.rows import Frame, dense

SCALINGS = ("none", "minmax", "standard", "auto")


def count_missing(X: Matrix) -> int:
    return int(np.count_nonzero(np.isnan(X.data if sparse.issparse(X) else X)))


class Preprocessor(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill NaN with the training mean of its column, then scale.

    Parameters
    ----------
    scaling : {"none", "minmax", "standard", "auto"}, default="none"
        "minmax" maps the training rows to [0, 1]. "standard" gives mean 0 and variance 1, so it alone makes
        sparse input dense. "auto" maps the bulk of each column to [0, 1] and compresses its tails, keeping
        their order; stray cells count for neither the range nor the mean. Columns that share a unit get one
        factor and keep their proportions: those of a sparse matrix, term weights, pixels, and vectors of
        one length.

    Attributes
    ----------
    fill_ : ndarray of shape (n_features,)
        What NaN becomes.
    offset_, scale_ : ndarray of shape (n_features,)
        Then x becomes (x − offset) / scale.
    linear_ : ndarray of shape (2, n_features)
        With "auto", the least and the greatest scaled value that is not compressed.
    n_features_in_ : int
        The number of features.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The features' names, if X had column names that are all strings.

    Examples
    --------
    >>> from mltoolkit import Preprocessor
    >>> Preprocessor("minmax").fit_transform([[2.0], [float("nan")], [6.0]]).ravel()
    array([0. , 0.5, 1. ])
    >>> Preprocessor("auto").fit_transform([[2.0], [4.0], [6.0], [99999999.0]]).ravel().round(1)
    array([0. , 0.5, 1. , 2. ])
    """

    def __init__(self, scaling: str = "none") -> None:
        self.scaling = scaling

    def fit(self, X: Matrix, y: Any = None) -> Self:
        """Learn the means and the scales.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.
        y : array-like, optional
            Not used.

        Returns
        -------
        self
            The fitted transformer.
        """
        check_choice("scaling", self.scaling, SCALINGS)
        X = self._checked(X, reset=True)
        if self.scaling == "auto":
            self.fill_, self.offset_, self.scale_, self.linear_ = units_of(X)
            return self
        if self.scaling == "standard":
            X = _for_centring(X)
        if count_missing(X):
            self.fill_ = SimpleImputer(keep_empty_features=True).fit(X).statistics_
        else:
            self.fill_ = X.mean(axis=0)
        self.offset_, scale = self._range(self._filled(X))
        self.scale_ = np.where(scale > 0, scale, 1.0)
        return self

    def transform(self, X: Matrix) -> Matrix:
        """Fill and scale.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Any rows.

        Returns
        -------
        {ndarray, CSR array} of shape (n_samples, n_features)
            The rows without NaN, scaled.
        """
        check_is_fitted(self)
        X = self._filled(self._checked(X, reset=False))
        if self.scaling == "none":
            return X
        if self.scaling == "standard" and self.offset_.any():
            X = _for_centring(X)
        if not sparse.issparse(X):
            X = (X - self.offset_) / self.scale_
            return compressed(X, *self.linear_) if self.scaling == "auto" else X
        X = Frame(self.offset_, sparse=True).shift(X).copy()
        X.data /= self.scale_[X.indices]
        if self.scaling == "auto":
            X.data = compressed(X.data, *self.linear_[:, X.indices])
        return X

    def _range(self, X: Matrix) -> tuple[Array, Array]:
        if self.scaling == "minmax":
            low = dense(X.min(axis=0))
            return low, dense(X.max(axis=0)) - low
        if self.scaling == "standard":
            scaler = StandardScaler().fit(X)
            return scaler.mean_, scaler.scale_
        return np.zeros(X.shape[1]), np.ones(X.shape[1])

    def _checked(self, X: Matrix, reset: bool) -> Matrix:
        X = sparse.csr_array(check_sparse(X)) if sparse.issparse(X) else unmasked(X)
        if sparse.issparse(X) and not X.has_canonical_format:
            X = X.tocoo().tocsr()  # a cell that is stored in parts must be compressed whole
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

    def _declare(self, has: Shapes) -> None:
        has.floats(fill_="d", offset_="d", scale_="d")
        if self.scaling == "auto":
            has.sizes["ends"] = 2
            has.floats(linear_="ends d")


def _for_centring(X: Matrix) -> Array:
    if sparse.issparse(X) and X.shape[0] * X.shape[1] > MOST_VALUES:
        raise ValueError(
            f"scaling=standard centres the features, which would fill all {X.shape[0]:,} × {X.shape[1]:,} "
            f"cells of this sparse matrix, beyond the limit of {MOST_VALUES:,} (2 GiB); use scaling=auto, "
            "which keeps it sparse"
        )
    return dense(X)
