"""What every multi-label classifier shares: input checks, chunked scoring and scikit-learn's contract."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from mltoolkit.core.declaring import documented
from mltoolkit.core.memory import check_machine_memory
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import (
    check_features,
    check_positive,
    check_training_data,
    label_classes,
    labels_and_known,
    labels_as_fitted,
)
from mltoolkit.kernels.threads import MEMORY_MB, blocks, serial_blas

_MAX_CHUNK = 8192


@documented()
class MultiLabelClassifier(ClassifierMixin, BaseEstimator):
    """The base class of multi-label classifiers.

    It checks the input, scores in chunks of rows and keeps scikit-learn's contract. A subclass stores its
    parameters in ``__init__``, unchanged, and gives two methods:

    ``_fit(X, Y)``
        Learn from X, which is finite float64, as a C-ordered array or a CSR array, and from Y, which is
        boolean of shape (n_samples, n_labels). Neither may be changed. BLAS is held at one thread, and
        ``n_labels_`` is set.
    ``_score(X)``
        Return finite scores of shape (n_samples, n_labels), in which positive means relevant. It may be
        called several times, with a part of the rows each.

    Labels with unknown cells are refused, unless the subclass sets ``takes_unknown_labels = True``. It then
    gets ``_fit(X, Y, known=mask)`` whenever a cell is unknown. The mask and Y are both False at those cells.

    Runs take the label sets from `predict`, so a subclass may override that with a rule of its own.
    It may also give ``diagnostics(train, test)``, which returns the `Diagnostics` that a run should record
    about the fit. Each argument is a pair ``(X, Y)``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_labels,)
        The label columns, ``arange(n_labels)``. For one label it is ``[[0, 1]]``, because scikit-learn's
        scorers would otherwise flip the scores.
    n_labels_ : int
        The number of labels.

    See Also
    --------
    Selector : The base class of feature selectors.

    Examples
    --------
    This classifier scores a row by its place between each label's mean negative and mean positive row.

    >>> import numpy as np
    >>> from mltoolkit import Diagnostics, MultiLabelClassifier
    >>> class Centroid(MultiLabelClassifier):
    ...     def __init__(self, smoothing=1.0):
    ...         self.smoothing = smoothing
    ...
    ...     def _fit(self, X, Y):
    ...         inside, outside = (X.T @ y / (y.sum(axis=0) + self.smoothing) for y in (Y, ~Y))
    ...         self.weights_ = inside - outside
    ...         self.offsets_ = (self.weights_ * (inside + outside)).sum(axis=0) / 2
    ...
    ...     def _score(self, X):
    ...         return X @ self.weights_ - self.offsets_
    ...
    ...     def diagnostics(self, train, test):
    ...         return Diagnostics(values={"weight_norm": np.linalg.norm(self.weights_)})
    >>> X, Y = [[0, 0], [0, 4], [4, 0], [4, 4]], [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> Centroid().fit(X, Y).predict([[5, 0], [3, 3]])
    array([[1, 0],
           [1, 1]])
    """

    memory_mb: float = MEMORY_MB
    takes_unknown_labels = False
    _predicts_positives = True

    def _fit(self, X: Matrix, Y: Array) -> None:
        raise NotImplementedError(f"{type(self).__name__} must define _fit(X, Y)")

    def _score(self, X: Matrix) -> Array:
        raise NotImplementedError(f"{type(self).__name__} must define _score(X)")

    def _row_bytes(self) -> float:
        """The working memory that scoring takes per row."""
        return 8 * self.n_labels_

    @documented()
    def fit(self, X: Matrix, y: Matrix) -> Self:
        """Fit the classifier.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.

        Returns
        -------
        self
            The fitted classifier.
        """
        return self._check_and_fit(X, y)

    def _check_and_fit(self, X: Matrix, Y: Matrix, **more: Any) -> Self:
        check_positive("memory_mb", self.memory_mb)
        self.__dict__.pop("classes_", None)  # a refit that fails must not leave half of each model in use
        X, Y, known = check_training_data(self, X, Y)
        if known is not None:
            more["known"] = known
        self.n_labels_ = Y.shape[1]
        with serial_blas():
            self._fit(X, Y, **more)
        self.classes_ = label_classes(self.n_labels_)
        return self

    @documented()
    def decision_function(self, X: Matrix) -> Array:
        """Score every label for every row.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            Finite scores, in which positive means relevant.
        """
        X = self._checked(X)
        what = f"scoring {X.shape[0]:,} rows × {self.n_labels_:,} labels"
        check_machine_memory(what, 16 * X.shape[0] * self.n_labels_, "give it a part of the rows at a time")
        chunks = blocks(X.shape[0], min(_MAX_CHUNK, self._budget / self._row_bytes()))
        with serial_blas():
            return np.vstack([self._score(X[chunk] if len(chunks) > 1 else X) for chunk in chunks])

    @documented()
    def predict(self, X: Matrix) -> Array:
        """Predict each row's labels: unless the class says otherwise, those whose score is positive.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            The labels as 0/1.
        """
        return (self.decision_function(X) > 0).astype(np.int64)

    @documented()
    def score(self, X: Matrix, y: Matrix, sample_weight: Array | None = None) -> float:
        """Compute the subset accuracy, as scikit-learn's classifiers do.

        Parameters
        ----------
        y : {array-like, sparse matrix} of shape (n_samples, n_labels)
            Their true labels, as 0/1, ±1 or booleans, and NaN where unknown. A vector is one label.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row. By default all count alike.

        Returns
        -------
        float
            The share of rows with every known label right. Rows with no known label do not count.
        """
        (Y, known), predicted = labels_and_known(labels_as_fitted(self, X, y)), self.predict(X)
        if Y.shape != predicted.shape:
            raise ValueError(f"Y has shape {Y.shape} but the predictions have {predicted.shape}")
        if known is not None:
            predicted = predicted * known
            sample_weight = np.where(known.any(axis=1), 1 if sample_weight is None else sample_weight, 0)
        return float(np.average((predicted == Y).all(axis=1), weights=sample_weight))

    def _checked(self, X: Matrix) -> Matrix:
        check_is_fitted(self, "classes_")
        return check_features(self, X, reset=False)

    @property
    def _budget(self) -> float:
        return self.memory_mb * 2**20

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        tags.classifier_tags.multi_class = tags.target_tags.single_output = False
        return tags

    def _declare(self, has: Shapes) -> None:
        has.that("q" in has.sizes, "n_labels_ is missing")
        has.classes()


def on_digits(call: str, precision: float) -> str:
    """The example of a docstring: the average precision of the classifier that `call` makes."""
    return f"""
    Examples
    --------
    >>> from mltoolkit import {call.partition("(")[0]}, datasets, metrics
    >>> data = datasets.load("digits")
    >>> model = {call}.fit(data.X[:600], data.Y[:600])
    >>> scores = model.decision_function(data.X[600:])
    >>> print(f"{{metrics.average_precision(data.Y[600:], scores):.2f}}")
    {precision:.2f}
    """


def draw_seeds(random_state: Any, count: int) -> Array:
    """One seed per piece of work, drawn before any starts, so that the order of work cannot matter."""
    return check_random_state(random_state).randint(2**31 - 1, size=count)


def smaller_classes(Y: Matrix, known: Array | None = None) -> Array:
    positives = Y.sum(axis=0)
    return np.minimum(positives, (Y.shape[0] if known is None else known.sum(axis=0)) - positives)
