"""LLSF."""

from dataclasses import KW_ONLY

import numpy as np

from mltoolkit.classifiers.base import on_digits
from mltoolkit.classifiers.linear import LinearClassifier
from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_positive, check_problem_memory
from mltoolkit.features.labels import cosines
from mltoolkit.kernels.threads import MEMORY_MB
from mltoolkit.learners.least_squares import Ridge, soft_threshold, working_bytes


@estimator_class(on_digits("LLSF()", 0.88))
class LLSF(LinearClassifier):
    """Learning label-specific features by a sparse linear model.

    With 0/1 labels, and R one minus the cosine between labels, accelerated proximal steps descend from the
    ridge solution on::

        ½‖XW − Y‖² + (α/2) · tr(WRWᵀ) + β‖W‖₁

    The score is XW − ½, and a label's specific features are those with a weight other than 0. R has a
    negative eigenvalue, so there may be no minimum: the start and the 100 rounds are part of the method, and
    more rounds can ruin the model.

    This follows the authors' program; we have not seen the paper. Their first example has no intercept and
    their later one has, so that default is our choice. So is the constant score ±10⁶ of a label with one
    class in training.

    Parameters
    ----------
    alpha : float, default=2**-5
        α, the weight of the labels' correlation. The defaults are those of the authors' example.
    beta : float, default=2**-3
        β, the weight of the sparsity.
    rho : float, default=0.1
        ρ, the penalty of the ridge regression that gives the start.
    unit_rows : bool, default=True
        Whether rows are scaled to unit length first, as the authors do.
    fit_intercept : bool, default=True
        Whether a constant feature is then appended. It is penalised like the others.
    max_iter : int, default=100
        The most rounds.
    tol : float, default=1e-4
        The fit stops once a round moves the authors' measure by no more than this. It is twice the first two
        terms above, plus β times the number of weights other than 0.
    memory_mb : float, default=2048
        The budget in MB for a square system as large as the smaller side of X, and for the weights. A larger
        problem is refused.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
        Each label's weights, for the rows as `unit_rows` leaves them.

    References
    ----------
    Huang, Li, Huang and Wu (2015), "Learning label specific features for multi-label classification".
    """

    alpha: float = 2**-5
    beta: float = 2**-3
    _: KW_ONLY
    rho: float = 0.1
    unit_rows: bool = True
    fit_intercept: bool = True
    max_iter: int = 100
    tol: float = 1e-4
    memory_mb: float = MEMORY_MB
    n_jobs: int | None = -1

    def _fit(self, X: Matrix, Y: Array) -> None:
        for name in ("alpha", "beta", "tol"):
            check_positive(name, getattr(self, name), or_zero=True)
        check_positive("rho", self.rho)
        check_count("max_iter", self.max_iter)
        check_problem_memory(self, X, Y, working_bytes(X, Y.shape[1]) + 32 * Y.shape[1] ** 2)
        X = self._inputs(X, unit_rows=self.unit_rows, fit_intercept=self.fit_intercept)
        # The authors add a tiny number to Y, by which a label without positives acts as if all rows had it.
        R = 1 - cosines(Y | ~Y.any(axis=0))
        self._keep(self._descend(Ridge(X, self.rho, self.n_jobs), Y.astype(np.float64), R), Y)

    def _descend(self, ridge: Ridge, Y: Array, R: Array) -> Array:
        """The gradient is linear in W, so the one at the extrapolated point follows from the last two."""
        cross, last = ridge.X.T @ Y, np.inf
        bound = np.sqrt(2) * np.hypot(ridge.norm(), self.alpha * np.linalg.norm(R, 2)) or 1.0
        W = ridge.weights(Y)
        moved = before = W - (ridge.times(W) + self.alpha * W @ R - cross) / bound
        t = t_before = 1.0
        for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
            W = soft_threshold(moved + (t_before - 1) / t * (moved - before), self.beta / bound)
            gradient = ridge.times(W) + self.alpha * W @ R - cross
            moved, before = W - gradient / bound, moved
            t, t_before = (1 + np.sqrt(1 + 4 * t * t)) / 2, t
            measure = np.vdot(W, gradient - cross) + Y.sum() + self.beta * np.count_nonzero(W)
            if measure <= 0 or abs(measure - last) <= self.tol:
                break
            last = measure
        return W
