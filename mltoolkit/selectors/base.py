"""What every selector shares: input checks, the ranking and scikit-learn's contract."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from mltoolkit.core.declaring import documented
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_training_data, unmasked
from mltoolkit.diagnostics import Diagnostics, Part
from mltoolkit.kernels.rows import dense
from mltoolkit.kernels.threads import serial_blas

_LEAST_STEPS = 100

ROUNDING = 1e-12
"""The relative difference below which two scores count as equal."""


@documented()
class Selector(SelectorMixin, BaseEstimator):
    """The base class of multi-label feature selectors.

    It checks the input, ranks the features and keeps scikit-learn's contract. ``transform`` keeps the best
    ``n_features`` columns in their original order, or all if that is None or there are fewer. A subclass
    stores its parameters in ``__init__``, unchanged and with ``n_features`` among them, and gives one method:

    ``_rank(X, Y)``
        Return an array with a score for each feature, in which higher is better. X is finite float64, as a
        C-ordered array or a CSR array, and Y is boolean of shape (n_samples, n_labels). Neither may be
        changed. BLAS is held at one thread.

    Labels with unknown cells are refused, unless the subclass sets ``takes_unknown_labels = True``. It then
    gets ``_rank(X, Y, known=mask)`` whenever a cell is unknown. The mask and Y are both False at those cells.

    It may also override ``diagnostics(train, test)``, which returns the `Diagnostics` that a run should
    record about the fit. The default records the attribute ``objective_``, if there is one.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features_in_,)
        What ``_rank`` returned.
    order_ : ndarray of shape (n_features_in_,)
        The features, best first. Scores that agree to twelve digits tie, and the lower index goes first.

    See Also
    --------
    MultiLabelClassifier : The base class of classifiers.

    Examples
    --------
    This selector keeps the features that vary most with the labels.

    >>> import numpy as np
    >>> from mltoolkit import Selector
    >>> class Covariance(Selector):
    ...     def __init__(self, n_features=100):
    ...         self.n_features = n_features
    ...
    ...     def _rank(self, X, Y):
    ...         return np.linalg.norm(X.T @ (Y - Y.mean(axis=0)), axis=1)
    >>> X, Y = [[1, 0, 0], [1, 0, 4], [1, 2, 0], [1, 2, 4]], [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> selector = Covariance(n_features=2).fit(X, Y)
    >>> selector.order_
    array([2, 1, 0])
    >>> selector.transform([[7, 8, 9]])
    array([[8, 9]])
    """

    n_features: int | None
    takes_unknown_labels = False

    def _rank(self, X: Matrix, Y: Array) -> Array:
        raise NotImplementedError(f"{type(self).__name__} must define _rank(X, Y)")

    @documented()
    def fit(self, X: Matrix, y: Matrix) -> Self:
        """Score and rank the features.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.

        Returns
        -------
        self
            The fitted selector.
        """
        if self.n_features is not None:
            check_count("n_features", self.n_features)
        self.__dict__.pop("order_", None)
        X, Y, known = check_training_data(self, X, y)
        with serial_blas():
            self.scores_ = self._rank(X, Y, **({} if known is None else {"known": known}))
        self.order_ = _best_first(self.scores_)
        return self

    @documented()
    def transform(self, X: Matrix) -> Matrix:
        """Keep the best features.

        Returns
        -------
        {ndarray, sparse matrix} of shape (n_samples, n_kept)
            The kept columns, in their original order.
        """
        return super().transform(check_sparse(unmasked(X)))

    def inverse_transform(self, X: Matrix) -> Matrix:
        """Put the kept features back in their places.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_kept)
            What `transform` gave.

        Returns
        -------
        {ndarray, sparse matrix} of shape (n_samples, n_features)
            The rows, with zeros for the features that were dropped.
        """
        return super().inverse_transform(check_sparse(unmasked(X)))

    @documented()
    def diagnostics(self, train: Part, test: Part) -> Diagnostics:
        """Say what a run should record about this fit.

        Returns
        -------
        Diagnostics
            The curve ``"objective"`` if the selector keeps an ``objective_``, and otherwise nothing.
        """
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

    def _declare(self, has: Shapes) -> None:
        has.floats(scores_="d")
        has.indices("d", order_="d")
        if hasattr(self, "objective_"):
            has.floats(objective_="steps")


class Greedy(Selector):
    """A selector that chooses its first features in turn, and orders the others more cheaply."""

    @property
    def _chosen_in_turn(self) -> int:
        return max(_LEAST_STEPS, self.n_features or 0)


def on_six_features(call: str) -> str:
    """The example of a docstring: the selector that `call` makes finds the two features that matter."""
    return f"""
    Examples
    --------
    Two of six features decide the labels here.

    >>> import numpy as np
    >>> from mltoolkit import {call.partition("(")[0]}
    >>> X = np.random.RandomState(0).normal(size=(200, 6))
    >>> Y = X[:, [1, 4]] > 0
    >>> selector = {call}.fit(X, Y)
    >>> selector.get_support(indices=True)
    array([1, 4])
    """


def _best_first(scores: Array) -> Array:
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    drops = ~np.isclose(ranked[1:], ranked[:-1], rtol=ROUNDING, atol=0)
    return order[np.lexsort((order, np.r_[0, np.cumsum(drops)]))]


def constant_last(scores: Array, X: Matrix) -> Array:
    """Give constant features a score below all others."""
    constant = dense(X.min(axis=0)) == dense(X.max(axis=0))
    return np.where(constant, 2 * scores[~constant].min(initial=0) - 1, scores)
