"""The SVM of `newton` on sparse rows, by coordinate descent on its dual (Hsieh et al. 2008).

The dual has a coefficient α ≥ 0 for each row, and w = Σ αᵢyᵢxᵢ. Four things differ from LIBLINEAR's dual:

- The intercept is free, which adds the constraint Σ αᵢyᵢ = 0. It is met by the method of multipliers: a sweep
  sees a constant feature, and after it the intercept moves once more by that feature's weight.
- Sweeps cover only the rows near the margin. Between rounds of them, one pass over all rows picks these anew
  and applies the primal solvers' stopping rules.
- Where sweeps gain little, they gather momentum, as in Nesterov's method.
- The order of the rows comes from a generator of its own, so threads do not change the result.
"""

import numpy as np
from scipy import sparse

from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.jit import inner, kernel
from mltoolkit.kernels.native import dot
from mltoolkit.kernels.rows import Rows, add_row, row_times
from mltoolkit.kernels.shuffle import shuffle
from mltoolkit.learners.newton import Parts, near_optimum

_MAX_SWEEPS = 1500
_NEAR = 0.1
"""A row that is outside the margin by less than this is swept too."""


class Problem:
    """The rows of a CSR matrix without its empty columns, for any number of labels."""

    def __init__(self, X: Matrix) -> None:
        self.X, filled = X, np.bincount(X.indices, minlength=X.shape[1]) > 0
        self._places = np.flatnonzero(np.append(filled, True))
        indices = (np.cumsum(filled, dtype=np.int32) - 1)[X.indices]
        self._rows = Rows(sparse.csr_array((X.data, indices, X.indptr), (X.shape[0], len(self._places))))
        self._total = self._rows.X.sum(axis=0)
        self._total[-1] = X.shape[0]

    def solve(self, y: Array, C: float, tol: float, roots: Array) -> Array | None:
        """The weights and then the intercept, or None if the problem is too ill-conditioned for this method.

        The rows of a class must have one weight.
        """
        rows, signs, costs = self._rows, np.where(y, 1.0, -1.0), roots * roots
        rare, pulls = y if 2 * np.count_nonzero(y) < len(y) else ~y, signs * costs
        smaller, usual = np.count_nonzero(rare), pulls[rare.argmin()]
        first = usual * self._total  # minus the gradient at zero, over 2C
        _add_rows(rows.parts, (pulls - usual) * rare, first)
        goal = tol * smaller / rows.n * np.linalg.norm(first)  # LIBLINEAR's stopping rule

        # The first round takes the rare class and a sample of the other.
        swept = rare.copy()
        swept[:: 1 + rows.n // (2 * smaller + 50)] = True
        active, size = np.empty(rows.n, np.int64), np.count_nonzero(swept)
        active[:size] = np.flatnonzero(swept)

        given, found = np.array([signs, 0.5 / (C * costs), pulls, rows.norms]), np.zeros((3, rows.d))
        numbers = float(C), float(tol), goal, 0.02 * rows.norms.mean() + 0.02 / C
        if not _solve(rows.parts, given, *numbers, active, size, found, np.zeros((2, rows.n))):
            return None
        weights = np.zeros(self.X.shape[1] + 1)
        weights[self._places] = found[0]
        return weights


@inner
def _add_all(X: Parts, factors: Array, total: Array) -> None:
    for i in range(len(factors)):
        if factors[i] != 0:
            add_row(X, i, factors[i], total)
            total[-1] += factors[i]


_add_rows = kernel(_add_all)


@kernel
def _solve(
    X: Parts,
    given: Array,
    C: float,
    tol: float,
    goal: float,
    constant: float,
    active: Array,
    size: int,
    by_feature: Array,
    by_row: Array,
) -> bool:
    """`constant` is the square of the constant feature. The last of the weights is the intercept."""
    signs, ridges, pulls, norms = given[0], given[1], given[2], given[3]
    weights, earlier_weights, descent = by_feature[0], by_feature[1], by_feature[2]
    alphas, earlier, d = by_row[0], by_row[1], len(weights) - 1
    state, imbalance, precision, limit, last, age = 1, 0.0, 0.1, np.inf, np.inf, 0
    for _ in range(_MAX_SWEEPS):
        state = shuffle(active[:size], state)
        kept, worst, squares = 0, 0.0, 0.0
        for k in range(size):
            i = active[kept] = active[k]
            gradient = signs[i] * (row_times(X, i, weights) + weights[d]) - 1 + ridges[i] * alphas[i]
            kept += alphas[i] > 0 or earlier[i] > 0 or gradient < limit
            if alphas[i] > 0 or gradient < 0:
                square = gradient * gradient
                squares, worst = squares + square, square if square > worst else worst
                value = alphas[i] - gradient / (norms[i] + constant + ridges[i])
                value = value if value > 0 else 0.0
                change, alphas[i] = (value - alphas[i]) * signs[i], value
                add_row(X, i, change, weights)
                weights[d] += constant * change
                imbalance += change
        weights[d] += constant * imbalance
        size, limit, error = kept, worst**0.5, (squares / (kept + 1e-9)) ** 0.5

        if error > precision:
            age, last = age + 1 if (0 if age > 2 else 0.6 * last) < error < 1.3 * last else 0, error
            if age:
                push = (age - 1) / (age + 5)
                for j in range(d + 1):
                    step, earlier_weights[j] = weights[j] - earlier_weights[j], weights[j]
                    weights[j] += push * step
                for k in range(size):
                    i = active[k]
                    value, earlier[i] = alphas[i] + push * (alphas[i] - earlier[i]), alphas[i]
                    if value < 0:
                        add_row(X, i, -value * signs[i], weights)
                        weights[d] -= constant * value * signs[i]
                        value = 0.0
                    imbalance += (value - alphas[i]) * signs[i]
                    alphas[i] = value
            continue

        size, loss = 0, 0.0
        for i in range(len(signs)):
            slack = 1 - signs[i] * (row_times(X, i, weights) + weights[d])
            active[size], earlier[i] = i, pulls[i] * slack if slack > 0 else 0.0
            size += alphas[i] > 0 or slack > -_NEAR
            loss += earlier[i] * signs[i] * slack
        for j in range(d + 1):
            descent[j] = weights[j] * (-0.5 / C) if j < d else 0.0
        _add_all(X, earlier, descent)
        norm = dot(d + 1, descent, 1, descent, 1) ** 0.5
        if norm <= goal and near_optimum(norm, dot(d, weights, 1, weights, 1) / 2 + C * loss, C, tol):
            return True
        for i in range(len(signs)):
            earlier[i] = 0
        wanted = 0.5 * goal / norm
        precision = error * (0.3 if wanted > 0.3 else wanted if wanted > 0.05 else 0.05)
        limit, last, age = np.inf, np.inf, 0
    return False
