"""RFS."""

from dataclasses import KW_ONLY

import numpy as np
from scipy import sparse

from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_positive, check_problem_memory
from mltoolkit.kernels.threads import MEMORY_MB
from mltoolkit.learners.least_squares import Ridge, by_density, working_bytes
from mltoolkit.learners.trainers import with_columns
from mltoolkit.selectors.base import constant_last, on_six_features
from mltoolkit.selectors.reweighting import Reweighting, Rounds, row_weights, total_length


@estimator_class(on_six_features("RFS(n_features=2)"))
class RFS(Reweighting):
    """Robust feature selection by joint ℓ₂,₁ norms.

    With 0/1 labels, a constant column appended to X, and ‖·‖₂,₁ the sum of the lengths of a matrix's rows,
    reweighted least squares minimises::

        ‖XW − Y‖₂,₁ + γ‖W‖₂,₁

    Nothing is scaled, so the ranking depends on the features' units.

    We have not seen the paper, which is about data with one class per row. The objective is that of two
    third-party programs; the coding of the labels, the intercept and the stopping rule are reconstruction.

    Parameters
    ----------
    gamma : float, default=1.0
        γ, the weight of the sparsity.
    max_iter : int, default=100
        The most rounds of reweighting.
    tol : float, default=1e-5
        The fit stops once a round lowers the objective by no more than this share.
    memory_mb : float, default=2048
        The budget in MB for a square system as large as the smaller side of X, and for the weights. A larger
        problem is refused.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features_in_, n_labels)
        W, without the row of the constant.
    intercept_ : ndarray of shape (n_labels,)
        That row. It is penalised like the others.

    References
    ----------
    Nie, Huang, Cai and Ding (2010), "Efficient and robust feature selection via joint ℓ2,1-norms
    minimization".
    """

    n_features: int | None = 100
    _: KW_ONLY
    gamma: float = 1.0
    max_iter: int = 100
    tol: float = 1e-5
    memory_mb: float = MEMORY_MB
    n_jobs: int | None = -1

    def _rank(self, X: Matrix, Y: Array) -> Array:
        check_positive("gamma", self.gamma)
        check_problem_memory(self, X, Y, working_bytes(X, Y.shape[1]))
        design = with_columns(by_density(X), np.ones((len(Y), 1)))
        W = self._converge(self._rounds(design, Y))
        self.coef_, self.intercept_ = W[:-1], W[-1]
        return constant_last(np.linalg.norm(self.coef_, axis=1), X)

    def _rounds(self, X: Matrix, Y: Array) -> Rounds:
        """Scaling the rows and the columns turns each weighted problem into a plain ridge regression."""
        rows, columns = np.ones((X.shape[0], 1)), np.ones(X.shape[1])
        while True:
            scaled = X * rows * columns
            scaled = sparse.csr_array(scaled) if sparse.issparse(X) else scaled
            W = columns[:, None] * Ridge(scaled, self.gamma, self.n_jobs).weights(rows * Y)
            residuals = X @ W - Y
            yield W, total_length(residuals) + self.gamma * total_length(W)
            rows, columns = row_weights(residuals)[:, None] ** 0.5, row_weights(W) ** -0.5

    def _declare(self, has: Shapes) -> None:
        has.floats(coef_="d q", intercept_="q")
