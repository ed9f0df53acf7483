"""The base of the classifiers that regress 0/1 labels on the features."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from mltoolkit.classifiers.base import MultiLabelClassifier
from mltoolkit.core.scales import warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_flag
from mltoolkit.learners.least_squares import by_density
from mltoolkit.learners.models import constant_signs, with_constants
from mltoolkit.learners.trainers import with_columns


class LinearClassifier(MultiLabelClassifier):
    """Its score is XW − ½. A subclass fits W on what `_inputs` gives, and hands it to `_keep`.

    Attributes
    ----------
    intercept_ : ndarray of shape (n_labels,)
        Each label's weight of the constant feature; 0 without it.
    n_iter_ : int
        The number of rounds run.
    """

    def _inputs(self, X: Matrix, *, unit_rows: bool, fit_intercept: bool) -> Matrix:
        check_flag("unit_rows", unit_rows)
        check_flag("fit_intercept", fit_intercept)
        if unit_rows:  # one wide column would set every row's length
            warn_of_scales(self, X, strays=False)
        self._unit_rows = bool(unit_rows)
        return with_columns(self._scaled(by_density(X)), np.ones((X.shape[0], int(fit_intercept))))

    def _keep(self, W: Array, Y: Array, known: Array | None = None) -> None:
        d, self._constants = self.n_features_in_, constant_signs(Y, known)
        self.coef_, self.intercept_ = W[:d].T.copy(), W[d:].sum(axis=0)

    def _scaled(self, X: Matrix) -> Matrix:
        X = normalize(X) if self._unit_rows else X
        return sparse.csr_array(X) if sparse.issparse(X) else X

    def _score(self, X: Matrix) -> Array:
        return with_constants(self._scaled(X) @ self.coef_.T + self.intercept_ - 0.5, self._constants)

    def _declare(self, has: Shapes) -> None:
        has.floats(coef_="q d", intercept_="q", _constants="q")
