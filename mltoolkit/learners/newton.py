"""LIBLINEAR's problem solved by Newton's method with dense Cholesky factorisations.

    minimise ½‖w‖² + C Σ rᵢ² max(0, 1 − yᵢ(w·xᵢ + b))²

The `roots` r are those of the rows' weights, and 1 by default. Each scales its row and that row's margin.

The loss is quadratic on the set of rows inside the margin, so the steps end at the optimum once that set
stands still (Keerthi and DeCoste 2005). A step solves a system with a row per feature. Rounding in that
system bends the step but not the optimum, so a large one is built and solved in float32 where that is safe.

In the kernels, a tuple of one array is a dense matrix, features × samples, and one of three is CSR.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.jit import allocating, inner, kernel
from mltoolkit.kernels.native import L, N, T, axpy, dot, gemv, potrf, potrs, syrk
from mltoolkit.kernels.rows import Parts, add_row, csr_parts, row_times

MAX_STEPS = 200
_MAX_EXTRA_STEPS = 20
_BLOCK = 264
"""Rows gathered at a time. A power of two would map all features to the same lines of the cache."""
_FEW_FEATURES = 32
_SINGLE_EPSILON = 2.0**-23


class Design:
    """Ones for the intercept and then the features. Dense ones are centred, to condition the Hessian.

    `spare` is the number of columns that `append` may add. Every label's first step has all rows inside the
    margin, so that Hessian is computed once.
    """

    def __init__(self, X: Matrix, spare: int = 0) -> None:
        (n, d), self.width = X.shape, X.shape[1] + 1
        self._means, self._hessian = np.zeros(self.width + spare), np.zeros((self.width + spare,) * 2)
        self._trace = np.inf
        if sparse.issparse(X):
            self._rows = sparse.hstack([sparse.csr_array(np.ones((n, 1))), X], format="csr")
            self._rows.sort_indices()
            _add_sparse_rows(
                csr_parts(self._rows), np.arange(n, dtype=np.uint64), np.ones(n), 1.0, self._hessian
            )
        else:
            self._rows = np.empty((self.width + spare, n))
            self._trace = _centre(X.T, self._rows, self._means)
            self._hessian = np.zeros(self._hessian.shape, self._precision(1.0))
            _add_dense_rows(self._rows[: d + 1], self._hessian)

    def _precision(self, C: float) -> type:
        """float32, if its rounding of the Hessian is small beside the penalty."""
        rough = self.width > _FEW_FEATURES and C * self._trace * _SINGLE_EPSILON < 1
        return np.float32 if rough else np.float64

    def append(self, column: Array) -> None:
        j, self.width = self.width, self.width + 1
        if sparse.issparse(self._rows):
            self._rows = sparse.hstack(
                [self._rows, sparse.csr_array(column[:, None], dtype=float)], format="csr"
            )
            self._hessian[: j + 1, j] = self._rows.T @ column
        else:
            self._means[j] = column.mean()
            self._rows[j] = column - self._means[j]
            self._hessian[: j + 1, j] = self._rows[: j + 1] @ self._rows[j]

    def solve(
        self,
        y: Array,
        Cs: Sequence[float],
        tol: float,
        costs: tuple[float, float],
        start: Array | None = None,
    ) -> Iterator[Array | None]:
        """For each C, the weights and then the intercept; None if rounding defeats the method.

        `costs` are the weights of the negative and of the positive rows. Each C starts from the optimum of
        the one before, and the first from `start`, if X is sparse.
        """
        p, fresh, is_sparse = self.width, True, not isinstance(self._rows, np.ndarray)
        X = csr_parts(self._rows) if is_sparse else (self._rows[:p],)
        roots, real = (costs[0] ** 0.5, costs[1] ** 0.5), self._precision(max(Cs) * max(costs))
        for C in Cs:
            if fresh:
                weights = np.zeros(p) if start is None else np.roll(start, 1)
                is_shared = start is None and costs == (1, 1) and np.can_cast(real, self._hessian.dtype)
                hessian: Array = self._hessian[:p, :p].astype(real) if is_shared else np.zeros((p, p), real)
                inside = np.full(len(y), is_shared)
                # On sparse rows the factorisation is most of a step.
                factor = np.empty((p + 1, p), np.float32 if is_sparse else real)
            fresh = not _solve(X, y, roots, float(C), float(tol), weights, hessian, inside, factor)
            yield None if fresh else np.concatenate([weights[1:], weights[:1] - weights @ self._means[:p]])


@kernel
def _centre(features: Array, rows: Array, means: Array) -> float:
    """Write ones and the centred features to `rows`, and return the sum of the features' squares."""
    (d, n), trace = features.shape, 0.0
    for i in range(n):
        rows[0, i] = 1
    for j in range(d):
        row = rows[j + 1]
        for i in range(n):
            row[i] = features[j, i]
        mean = means[j + 1] = dot(n, row, 1, rows[0], 1) / n
        for i in range(n):
            row[i] -= mean
        trace += dot(n, row, 1, row, 1)
    return trace


@allocating
def _add_dense_rows(X: Array, hessian: Array) -> None:
    (p, n), part = X.shape, np.empty((len(X), _BLOCK), hessian.dtype)
    for first in range(0, n, _BLOCK):
        size = _BLOCK if first + _BLOCK < n else n - first
        for j in range(p):
            for k in range(np.uint64(size)):
                part[j, k] = X[j, np.uint64(first) + k]
        syrk(L, T, p, size, 1.0, part, _BLOCK, 1.0, hessian, len(hessian))


@inner
def near_optimum(square: float, objective: float, C: float, tol: float) -> bool:
    """Whether a gradient of length 2C · √`square` is short enough, whatever the first gradient was.

    LIBLINEAR's rule is relative to that one, which a single huge value inflates. But the penalty keeps the
    objective within ½‖gradient‖² of its least value. This bound, which is very cautious, must be below 1% of
    the objective, or more if `tol` is looser than its default.
    """
    share = 1e3 * (tol if tol > 1e-4 else 1e-4)
    return 2 * C * C * square <= share * share * objective


@allocating
def _solve(
    X: Parts,
    y: Array,
    roots: tuple[float, float],
    C: float,
    tol: float,
    weights: Array,
    hessian: Array,
    inside: Array,
    factor: Array,
) -> bool:
    """Improve `weights`. The upper triangle of `hessian` is that of the rows `inside`, with no penalty."""
    p, n, ridge, info = len(weights), len(y), 0.5 / C, np.zeros(1, np.int64)
    signs = np.empty(n, np.float64)
    slack, pulls, rates = np.empty(n, np.float64), np.empty(n, np.float64), np.zeros(n, np.float64)
    descent, direction, positives = np.empty(p, np.float64), np.empty(p, np.float64), 0
    part, listed = np.empty((p if len(X) == 1 else 0, _BLOCK), hessian.dtype), np.empty(n, np.uint64)
    started = dot(p, weights, 1, weights, 1) > 0
    if started:
        _times(X, weights, rates)
    for i in range(n):
        root = roots[1] if y[i] else roots[0]
        signs[i] = root if y[i] else -root
        slack[i], pulls[i] = root - signs[i] * rates[i], root * signs[i]
        positives += y[i]
    _transposed_times(X, pulls, descent)
    smaller = positives if 2 * positives < n else n - positives
    goal, extra = tol * smaller / n * dot(p, descent, 1, descent, 1) ** 0.5, 0  # LIBLINEAR's stopping rule
    for step in range(MAX_STEPS):
        for i in range(n):
            rates[i] = slack[i] if slack[i] > 0 else 0.0
            pulls[i] = signs[i] * rates[i]
        if started or step:
            _transposed_times(X, pulls, descent)  # minus the gradient, over 2C
        axpy(p - 1, -ridge, weights[1:], 1, descent[1:], 1)
        norm = dot(p, descent, 1, descent, 1) ** 0.5
        if norm <= goal:
            objective = dot(p - 1, weights[1:], 1, weights[1:], 1) / 2 + C * dot(n, rates, 1, rates, 1)
            if near_optimum(norm * norm, objective, C, tol):
                return True
            extra += 1
            if extra > _MAX_EXTRA_STEPS:
                break
        _update_hessian(X, signs, slack, inside, hessian, part, listed)
        for j in range(p):
            for k in range(np.uint64(j), np.uint64(p)):
                factor[j, k] = hessian[j, k]
            factor[j, j] += ridge if j else 1e-10  # the latter only keeps an empty margin solvable
            factor[p, j] = descent[j]
        potrf(L, p, factor, p, info)
        if info[0] or not norm < np.inf:
            break
        potrs(L, p, 1, factor, p, factor[p], p, info)
        for j in range(p):
            direction[j] = factor[p, j]
        _times(X, direction, rates)
        for i in range(n):
            rates[i] *= signs[i]
        free = direction[1:]
        slope, curvature = dot(p - 1, weights[1:], 1, free, 1), dot(p - 1, free, 1, free, 1)
        length = _step_length(slack, rates, slope * ridge, curvature * ridge)
        axpy(p, length, direction, 1, weights, 1)
        axpy(n, -length, rates, 1, slack, 1)
    return False


@inner
def _update_hessian(
    X: Parts, signs: Array, slack: Array, inside: Array, hessian: Array, part: Array, rows: Array
) -> None:
    """Add the rows that entered the margin and subtract those that left it, or start anew if that is less."""
    p, staying, leaving = len(hessian), 0, 0
    for i in range(len(slack)):
        staying += inside[i] & (slack[i] > 0)
        leaving += inside[i] & (slack[i] <= 0)
    if leaving > staying:
        for i in range(len(slack)):
            inside[i] = False
        syrk(L, T, p, 0, 0.0, part, _BLOCK, 0.0, hessian, p)
    for side in range(2):
        size, entering = 0, side == 0
        for i in range(len(slack)):
            rows[size] = i
            size += (inside[i] != entering) & ((slack[i] > 0) == entering)
        for k in range(size):
            inside[rows[k]] = entering
        if len(X) == 1:
            for first in range(0, size, _BLOCK):
                block = rows[first : first + _BLOCK if first + _BLOCK < size else size]
                for j in range(p):
                    for k in range(len(block)):
                        part[j, k] = X[0][j, block[k]] * signs[block[k]]
                syrk(L, T, p, len(block), 1.0 - 2 * side, part, _BLOCK, 1.0, hessian, p)
        else:
            _add_outer(X, rows[:size], signs, 1.0 - 2 * side, hessian)


@inner
def _add_outer(X: Parts, rows: Array, roots: Array, sign: float, hessian: Array) -> None:
    data, indices, indptr = X
    for i in rows:
        last = np.uint64(indptr[np.int64(i) + 1])
        for a in range(np.uint64(indptr[i]), last):
            line, factor = hessian[indices[a]], sign * roots[i] * roots[i] * data[a]
            for b in range(a, last):
                line[indices[b]] += factor * data[b]


_add_sparse_rows = kernel(_add_outer)


@inner
def _times(X: Parts, vector: Array, out: Array) -> None:
    if len(X) == 1:
        gemv(N, len(out), len(vector), 1.0, X[0], len(out), vector, 1, 0.0, out, 1)
    else:
        for i in range(len(out)):
            out[i] = row_times(X, i, vector)


@inner
def _transposed_times(X: Parts, vector: Array, out: Array) -> None:
    if len(X) == 1:
        gemv(T, len(vector), len(out), 1.0, X[0], len(vector), vector, 1, 0.0, out, 1)
    else:
        for j in range(len(out)):
            out[j] = 0
        for i in range(len(vector)):
            if vector[i] != 0:
                add_row(X, i, vector[i], out)


@inner
def _step_length(slack: Array, rates: Array, slope: float, curvature: float) -> float:
    """The exact line search: the root of a rising, piecewise linear derivative."""
    low, high, length = 0.0, np.inf, 1.0
    for _ in range(50):
        first = second = 0.0
        for i in range(len(slack)):
            left = slack[i] - length * rates[i]
            rate = rates[i] * (left > 0)
            first -= rate * left
            second += rate * rate
        first += slope + length * curvature
        better = length - first / (second + curvature)
        if not (better - length > 1e-9 * length or length - better > 1e-9 * length):
            break
        low, high = (length, high) if first < 0 else (low, length)
        length = better if low < better < high else (low + high) / 2
    return length


step_length = kernel(_step_length)
