"""LIBLINEAR's problem solved by Newton's method with dense Cholesky factorisations.

    minimise ½‖w‖² + C Σ rᵢ² max(0, 1 − yᵢ(w·xᵢ + b))²

The `roots` r are those of the rows' weights, and 1 by default. Each scales its row and that row's margin.

The loss is quadratic on the set of rows inside the margin, so the steps end at the optimum once that set
stands still (Keerthi and DeCoste 2005). A step solves a system with a row per feature (`solve`), or one
with a row per sample inside the margin (`solve_gram`), which is far smaller on text.
"""

from typing import Any

import numpy as np

from mltoolkit._types import Array
from mltoolkit.kernels.jit import kernel

_MAX_STEPS = 200
_MAX_EXTRA_STEPS = 20
_WARM_UP_SWEEPS = 12


def solve(columns: Array, y: Array, C: float, tol: float, roots: Array | None = None) -> Array | None:
    """The weights, then the intercept, for features × samples. None if rounding defeats the method."""
    return _attempt(_solve, columns, y, float(C), float(tol), np.ones(len(y)) if roots is None else roots)


def solve_gram(gram: Array, y: Array, C: float, roots: Array | None = None) -> Array | None:
    """The exact optimum from XXᵀ + 1: coefficients a with w = Xᵀa, then the intercept. None as in `solve`."""
    return _attempt(_solve_gram, gram, y, float(C), np.ones(len(y)) if roots is None else roots)


def _attempt(solver: Any, *arguments: Any) -> Array | None:
    try:
        solution, converged = solver(*arguments)
    except np.linalg.LinAlgError:
        return None
    return solution if converged else None


@kernel
def _solve(columns: Array, y: Array, C: float, tol: float, roots: Array) -> tuple[Array, bool]:
    design, means = _centre(columns, roots)
    p, n = design.shape
    signs, slack, residuals, positives = np.empty(n), roots.copy(), np.empty(n), 0
    for i in range(n):
        signs[i] = 1.0 if y[i] else -1.0
        positives += y[i]
    weights, hessian, inside = np.zeros(p), np.zeros((p, p)), np.zeros(n, np.bool_)
    for j in range(p):
        hessian[j, j] = 0.5 / C if j < p - 1 else 1e-10  # the latter only keeps an empty margin solvable
    goal, converged, extra = 0.0, False, 0
    for step in range(_MAX_STEPS):
        for i in range(n):
            residuals[i] = signs[i] * max(slack[i], 0.0)
        descent = np.dot(design, residuals)  # minus the gradient, over 2C
        for j in range(p - 1):
            descent[j] -= weights[j] * 0.5 / C
        norm = np.sqrt(np.dot(descent, descent))
        if step == 0:
            goal = tol * min(positives, n - positives) / n * norm  # LIBLINEAR's stopping rule
        if norm <= goal:
            converged = near_optimum(norm, weights[:-1], residuals, C, tol)
            extra += 1
            if converged or extra > _MAX_EXTRA_STEPS:
                break
        _update_hessian(design, slack, inside, hessian)
        direction = _solve_factored(np.linalg.cholesky(hessian), descent)
        rates = np.dot(direction, design)
        for i in range(n):
            rates[i] *= signs[i]
        free = direction[:-1]
        length = step_length(slack, rates, np.dot(weights[:-1], free) * 0.5 / C, np.dot(free, free) * 0.5 / C)
        for j in range(p):
            weights[j] += length * direction[j]
        for i in range(n):
            slack[i] -= length * rates[i]
    weights[-1] -= np.dot(weights[:-1], means)
    return weights, converged


@kernel
def near_optimum(descent: float, weights: Array, residuals: Array, C: float, tol: float) -> bool:
    """Whether a gradient of length 2C · `descent` is short enough, whatever the first gradient was.

    LIBLINEAR's rule is relative to that one, which a single huge value inflates. But the penalty keeps the
    objective within ½‖gradient‖² of its least value. This bound, which is very cautious, must be below 1% of
    the objective, or more if `tol` is looser than its default.
    """
    objective = np.dot(weights, weights) / 2 + C * np.dot(residuals, residuals)
    return (2 * C * descent) ** 2 / 2 <= (1e3 * max(tol, 1e-4)) ** 2 * objective


@kernel
def _centre(columns: Array, roots: Array) -> tuple[Array, Array]:
    """Centred features, which condition the Hessian better, and ones for the intercept, times `roots`."""
    p, n = columns.shape
    design, means = np.empty((p + 1, n)), np.empty(p)
    design[p] = 1
    for j in range(p):
        row = design[j]
        for i in range(n):
            row[i] = columns[j, i]
        means[j] = mean = np.dot(row, design[p]) / n
        for i in range(n):
            row[i] = (row[i] - mean) * roots[i]
    for i in range(n):
        design[p, i] = roots[i]
    return design, means


@kernel
def _update_hessian(design: Array, slack: Array, inside: Array, hessian: Array) -> None:
    """Add the rows that entered the margin and subtract those that left it."""
    rows = np.empty(len(slack), np.uint64)
    for entering in (True, False):
        size = 0
        for i in range(len(slack)):
            rows[size] = i
            size += (inside[i] != entering) & ((slack[i] > 0) == entering)
        if size == 0:
            continue
        part = design
        if size < len(slack):
            part = np.empty((len(design), size))
            for j in range(len(design)):
                for k in range(size):
                    part[j, k] = design[j, rows[k]]
        for k in range(size):
            inside[rows[k]] = entering
        _add_outer(part, 1.0 if entering else -1.0, hessian)


@kernel
def _add_outer(part: Array, sign: float, hessian: Array) -> None:
    """`hessian += sign · part @ part.T`, in strips that skip most of one triangle."""
    for first in range(0, len(part), 96):
        last = min(first + 96, len(part))
        strip = np.dot(part[first:last], part[:last].T)
        for a in range(first, last):
            for b in range(a + 1):
                hessian[a, b] += sign * strip[a - first, b]
                hessian[b, a] = hessian[a, b]


@kernel
def _solve_factored(lower: Array, right: Array) -> Array:
    x = right.copy()
    for a in range(len(x)):
        x[a] = (x[a] - np.dot(lower[a, :a], x[:a])) / lower[a, a]
    for a in range(len(x) - 1, -1, -1):
        x[a] = value = x[a] / lower[a, a]
        for b in range(a):
            x[b] -= lower[a, b] * value
    return x


@kernel
def _derivatives(slack: Array, rates: Array, length: float) -> tuple[float, float]:
    first = second = 0.0
    for i in range(len(slack)):
        left = slack[i] - length * rates[i]
        rate = rates[i] if left > 0 else 0.0
        first -= rate * left
        second += rate * rate
    return first, second


@kernel
def step_length(slack: Array, rates: Array, slope: float, curvature: float) -> float:
    """The exact line search: the root of a rising, piecewise linear derivative."""
    low, high, length = 0.0, np.inf, 1.0
    for _ in range(50):
        first, second = _derivatives(slack, rates, length)
        first += slope + length * curvature
        better = length - first / (second + curvature)
        if not abs(better - length) > 1e-9 * length:
            break
        low, high = (length, high) if first < 0 else (low, length)
        length = better if low < better < high else (low + high) / 2
    return length


@kernel
def _solve_gram(gram: Array, y: Array, C: float, roots: Array) -> tuple[Array, bool]:
    n, ridge = len(y), 0.5 / C
    signs, slack, rates, ridges = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        ridges[i] = ridge / (roots[i] * roots[i])
        signs[i] = 1.0 if y[i] else -1.0
    current, outputs = _warm_up(gram, signs, ridges)
    for _ in range(_MAX_STEPS):
        for i in range(n):
            slack[i] = 1 - signs[i] * (outputs[i] + current[n])
        target, target_outputs = _fit_margin(gram, signs, slack, ridges)
        slope = curvature = wrong = 0.0
        for i in range(n):
            change = target_outputs[i] - outputs[i]
            rates[i] = signs[i] * (change + target[n] - current[n])
            slope += (target[i] - current[i]) * outputs[i] * ridge
            curvature += (target[i] - current[i]) * change * ridge
            wrong = max(wrong, rates[i] - slack[i] if slack[i] > 0 else slack[i] - rates[i])
        if wrong <= 1e-9:  # the same rows are inside the margin at the target
            return target, True
        for i in range(n):
            slack[i] *= roots[i]
            rates[i] *= roots[i]
        length = step_length(slack, rates, slope, curvature)
        for i in range(n):
            current[i] += length * (target[i] - current[i])
            outputs[i] += length * (target_outputs[i] - outputs[i])
        current[n] += length * (target[n] - current[n])
    return current, False


@kernel
def _warm_up(gram: Array, signs: Array, ridges: Array) -> tuple[Array, Array]:
    """Sweeps of dual coordinate descent, so that no Newton step has to factorise all rows."""
    n = len(signs)
    coefficients, outputs, order, state = np.zeros(n + 1), np.zeros(n), np.arange(n), 1
    for _ in range(_WARM_UP_SWEEPS):
        for k in range(n):
            state = state * 48271 % 2147483647  # a fixed shuffle: a cyclic order converges far more slowly
            other = k + state % (n - k)
            order[k], order[other] = order[other], order[k]
            i = order[k]
            ridge = ridges[i]
            value = coefficients[i] + (signs[i] - outputs[i] - ridge * coefficients[i]) / (gram[i, i] + ridge)
            change = (value if value * signs[i] > 0 else 0.0) - coefficients[i]
            if change != 0:
                coefficients[i] += change
                _add_row(outputs, change, gram[i])
    return coefficients, outputs


@kernel
def _add_row(total: Array, factor: float, row: Array) -> None:
    for j in range(len(row)):
        total[j] += factor * row[j]


@kernel
def _fit_margin(gram: Array, signs: Array, slack: Array, ridges: Array) -> tuple[Array, Array]:
    """Ridge regression, with a free intercept, on the rows inside the margin."""
    n, rows = len(signs), np.nonzero(slack > 0)[0]
    coefficients, outputs = np.zeros(n + 1), np.zeros(n)
    if len(rows) == 0:
        return coefficients, outputs
    system = np.empty((len(rows), len(rows)))
    for a in range(len(rows)):
        row = gram[rows[a]]
        for b in range(len(rows)):
            system[a, b] = row[np.uint64(rows[b])]
        system[a, a] += ridges[rows[a]]
    lower = np.linalg.cholesky(system)
    fitted, shift = _solve_factored(lower, signs[rows]), _solve_factored(lower, np.ones(len(rows)))
    coefficients[n] = fitted.sum() / shift.sum()
    for a in range(len(rows)):
        coefficients[rows[a]] = fitted[a] - coefficients[n] * shift[a]
        _add_row(outputs, coefficients[rows[a]], gram[rows[a]])
    return coefficients, outputs
