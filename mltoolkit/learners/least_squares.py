"""Ridge regression without an intercept, through the smaller of XᵀX and XXᵀ, and its relatives."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.rows import Rows, dense, is_mostly_zero

_LONGEST_DENSE = 2**14
"""The kernel of sparse products makes some rows dense, which must stay small beside the budget."""


def by_density(X: Matrix) -> Matrix:
    """X in the storage that suits it, so that the same numbers round alike however they were passed."""
    return sparse.csr_array(X) if is_mostly_zero(X) else dense(X)


def working_bytes(X: Matrix, q: int) -> int:
    """What a `Ridge` takes, with ten arrays of weights and as many of targets."""
    return 24 * min(X.shape) ** 2 + 80 * sum(X.shape) * q


def soft_threshold(values: Array, size: float) -> Array:
    return values - np.clip(values, -size, size)


def solve_positive(system: Array, right: Array) -> Array:
    try:
        return linalg.cho_solve(linalg.cho_factor(system.T, lower=True), right)
    except linalg.LinAlgError:  # huge, repeated columns drown the ridge in rounding
        return linalg.lstsq(system, right)[0]


def descend(system: Callable[[Array], Array], right: Array, start: Array, steps: int) -> Array:
    """Conjugate gradients on `system(W) = right` from `start`: every step lowers the quadratic."""
    shape = (start.size, start.size)
    operator = LinearOperator(shape, lambda flat: system(flat.reshape(start.shape)).ravel(), dtype=float)
    return cg(operator, right.ravel(), start.ravel(), rtol=1e-5, maxiter=steps)[0].reshape(start.shape)


class Ridge:
    """The system XᵀX + penalty · I, for many right-hand sides."""

    def __init__(self, X: Matrix, penalty: float, n_jobs: int | None) -> None:
        self.X, self.penalty, self.wide = X, penalty, X.shape[1] > X.shape[0]
        rows = X if self.wide else X.T
        rows = Rows(sparse.csr_array(rows) if sparse.issparse(X) else rows)
        self.gram = rows.gram(n_jobs) if rows.parts and rows.d <= _LONGEST_DENSE else dense(rows.X @ rows.X.T)
        system = self.gram.copy()
        system.flat[:: len(system) + 1] += penalty
        try:
            self._factor = linalg.cho_factor(system.T, lower=True, overwrite_a=True)
        except linalg.LinAlgError as error:
            raise ValueError(
                "the ridge is lost in rounding beside the largest features; "
                "scale them (dataset.scaling=standard in a run)"
            ) from error

    def _solve(self, right: Array) -> Array:
        return linalg.cho_solve(self._factor, right, check_finite=False)

    def weights(self, targets: Array) -> Array:
        """(XᵀX + penalty · I)⁻¹ Xᵀ targets."""
        return self.X.T @ self._solve(targets) if self.wide else self._solve(self.X.T @ targets)

    def solve(self, right: Array) -> Array:
        """(XᵀX + penalty · I)⁻¹ right."""
        return (right - self.weights(self.X @ right)) / self.penalty if self.wide else self._solve(right)

    def times(self, weights: Array) -> Array:
        """XᵀX weights. A sparse product costs about ten times as much for each stored value."""
        if self.wide or 20 * self.X.size < self.gram.size:
            return self.X.T @ (self.X @ weights)
        return self.gram @ weights

    def norm(self) -> float:
        """The largest eigenvalue of XᵀX."""
        return float(linalg.eigvalsh(self.gram, subset_by_index=[len(self.gram) - 1] * 2)[0])
