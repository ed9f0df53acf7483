"""The SVM of `newton` on sparse rows, by coordinate descent on its dual (Hsieh et al. 2008).

    minimise ½‖Σ αᵢyᵢxᵢ‖² + Σ αᵢ² / (4C cᵢ) − Σ αᵢ    over α ≥ 0 with Σ αᵢyᵢ = 0

Here cᵢ is the cost of the row's class, and w = Σ αᵢyᵢxᵢ. Five things differ from LIBLINEAR's dual:

- Labels are solved side by side in `lanes`, so that one pass over a row serves them all.
- The intercept is free, which adds the constraint. It is met by the method of multipliers: a sweep sees a
  constant feature, and after it the intercept moves once more by that feature's weight.
- Sweeps cover only the rows near a label's margin. Between rounds of them, one pass over all rows picks these
  anew and applies the primal solvers' stopping rules.
- Where sweeps gain little, they gather momentum, as in Nesterov's method.
- The order of the rows comes from a generator of its own, so threads do not change the result.
"""

from typing import Any

import numpy as np
from scipy import sparse

from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels import lanes
from mltoolkit.kernels.jit import inner, kernel
from mltoolkit.kernels.rows import Parts, Rows, add_row, row_times
from mltoolkit.kernels.shuffle import shuffle
from mltoolkit.learners.binary import Learner
from mltoolkit.learners.newton import near_optimum

WIDTH = 8
"""So many labels fill a line of the cache. Twice as many were no faster."""
_NEAR = 0.1
"""A row that is outside the margin by less than this is swept too."""
_HUGE = 1e300
_SIGN, _ALPHA, _EARLIER = range(3)


class Problem:
    """The rows of a CSR matrix without its empty columns, for any number of labels."""

    def __init__(self, X: Matrix) -> None:
        self.X, filled = X, np.bincount(X.indices, minlength=X.shape[1]) > 0
        self._places = np.flatnonzero(np.append(filled, True))
        indices = (np.cumsum(filled, dtype=np.int32) - 1)[X.indices]
        self._rows = Rows(sparse.csr_array((X.data, indices, X.indptr), (X.shape[0], len(self._places))))

    def solve(self, Y: Array, learner: Learner, sweeps: int = 1500) -> tuple[Array, Array]:
        """For each row of Y, the weights and then the intercept, and whether `sweeps` were enough.

        Y has up to `WIDTH` labels with both classes.
        """
        rows, width, C = self._rows, 1 if len(Y) == 1 else WIDTH, float(learner.C)
        costs = np.array([learner.costs(y) for y in Y])
        positives, labels = Y.sum(axis=1), np.arange(width) % len(Y)  # spare lanes repeat a label
        smaller = np.minimum(positives, rows.n - positives)
        state = lanes.zeros(4, width), lanes.zeros(3, rows.d, width), lanes.zeros(rows.n, 3, width)
        by_label, by_feature, by_row = (array["lanes"] for array in state)
        by_label[:2], by_label[2], by_label[3] = costs[labels].T, smaller[labels] / rows.n, 1
        by_row[:, _SIGN] = 2.0 * Y[labels].T - 1

        # The first round takes the rare classes and a sample of the other rows.
        swept = ((positives == smaller)[:, None] == Y).any(axis=0)
        swept[:: 1 + rows.n // (2 * smaller.max() + 50)] = True
        active, constant = np.argsort(~swept, kind="stable"), 0.02 * rows.norms.mean() + 0.02 / C
        settings = constant, C, float(learner.tol), sweeps
        _solve(rows.parts, rows.norms + constant, settings, active, swept.sum(), state)
        weights = np.zeros((len(Y), self.X.shape[1] + 1))
        weights[:, self._places] = by_feature[0].T[: len(Y)]
        return weights, by_label[3, : len(Y)] == 0


@kernel
def _solve(X: Parts, norms: Array, settings: Any, active: Array, size: int, state: Parts) -> None:
    """Each number but the arguments is lanes, and gradients, errors and their limits are squared.

    `constant` is the square of the constant feature, which `norms` include. The last weight is the intercept.
    """
    constant, C, tol, sweeps = settings
    by_label, by_feature, rows = lanes.as_lanes(state[0]), lanes.as_lanes(state[1]), lanes.as_lanes(state[2])
    weights, earlier_weights, descent = by_feature[0], by_feature[1], by_feature[2]
    costs, rarity, unsolved, d = (by_label[0], by_label[1]), by_label[2], by_label[3], len(weights) - 1
    ridges = 0.5 / C / costs[0], 0.5 / C / costs[1]
    for i in range(len(rows)):
        _add(X, i, rows[i, _SIGN] * _of_class(rows[i, _SIGN], costs), descent, 1.0)
    goal = (tol * rarity) * (tol * rarity) * _square(descent)  # LIBLINEAR's stopping rule
    seed, imbalance, precision, limit, last, age = 1, 0.0, 0.01, _HUGE, _HUGE, 0.0
    sweeping = unsolved  # a label that reaches its precision waits for the others
    for _ in range(sweeps):
        seed = shuffle(active[:size], seed)
        kept, count, worst, squares, onward = 0, 1e-9, 0.0, 0.0, 0.0
        for k in range(size):
            ahead = active[k + 3 if k + 3 < size else k]  # the processor cannot guess a random order
            for line in range(3):
                lanes.prefetch(rows[ahead], line)
                lanes.prefetch(X[0][X[2][ahead] :], line)
            lanes.prefetch(X[1][X[2][ahead] :], 0)
            i = active[kept] = active[k]
            sign, alpha, earlier = rows[i, _SIGN], rows[i, _ALPHA], rows[i, _EARLIER]
            ridge = _of_class(sign, ridges)
            gradient = sign * (row_times(X, i, weights) + weights[d]) - 1.0 + ridge * alpha
            near = sweeping * max(alpha + earlier > 0.0, gradient * max(gradient, 0.0) <= limit)
            value = rows[i, _ALPHA] = max(alpha - gradient * (sweeping / (norms[i] + ridge)), 0.0)
            square, change = gradient * gradient * (alpha + value > 0.0), (value - alpha) * sign
            kept, count, squares, worst = (
                kept + bool(near),
                count + near,
                squares + square,
                max(square, worst),
            )
            onward += (value - alpha) * (value - earlier)
            imbalance += change
            _add(X, i, change, weights, constant)
        weights[d] += constant * imbalance * sweeping
        size, limit, error = kept, worst, sweeping * (squares / count) + (1.0 - sweeping) * last
        sweeping *= error > precision

        if sweeping:
            # Momentum starts when the error falls slowly, and ends when it jumps or a sweep turns back.
            # With a limit of 2.5 on the jump, many labels cycle for ever.
            steady = (error > 0.36 * last * (age <= 2.0)) * (error < 1.69 * last)
            age, last = (age + 1.0) * sweeping * steady * max(onward > 0.0, age <= 0.0), error
            if age:
                push = max(age - 1.0, 0.0) / (age + 5.0)
                imbalance += _push(X, push, constant, active[:size], rows, weights, earlier_weights)
            continue

        size, loss = 0, 0.0
        for j in range(d + 1):
            descent[j] = weights[j] * (-0.5 / C if j < d else 0.0)  # minus the gradient, over 2C
        for i in range(len(rows)):
            sign = rows[i, _SIGN]
            slack = 1.0 - sign * (row_times(X, i, weights) + weights[d])
            pull = unsolved * max(slack, 0.0) * _of_class(sign, costs)
            active[size], rows[i, _EARLIER], loss = i, 0.0, loss + pull * slack
            size += bool(unsolved * max(rows[i, _ALPHA] > 0.0, slack > -_NEAR))
            _add(X, i, sign * pull, descent, 1.0)
        square, objective = _square(descent), _square(weights[:d]) / 2.0 + C * loss
        solved = (square <= goal) * near_optimum(square, objective, C, tol)
        unsolved = by_label[3] = unsolved * (1.0 - solved)
        if not unsolved:
            return
        precision = error * min(max(0.25 * goal / square, 0.0025), 0.09)
        sweeping, limit, last, age = unsolved, _HUGE, _HUGE, 0.0


@inner
def _push(
    X: Parts, push: Any, constant: float, active: Array, rows: Array, weights: Array, earlier: Array
) -> Any:
    """Go on by `push` times the last step, as far as α ≥ 0 allows. Returns the change in Σ αᵢyᵢ."""
    imbalance = 0.0
    for j in range(len(weights)):
        weights[j], earlier[j] = weights[j] + push * (weights[j] - earlier[j]), weights[j]
    for i in active:
        sign, alpha = rows[i, _SIGN], rows[i, _ALPHA]
        value = alpha + push * (alpha - rows[i, _EARLIER])
        rows[i, _ALPHA], rows[i, _EARLIER] = max(value, 0.0), alpha
        imbalance += (rows[i, _ALPHA] - alpha) * sign
        _add(X, i, (rows[i, _ALPHA] - value) * sign, weights, constant)
    return imbalance


@inner
def _add(X: Parts, i: int, factor: Any, vector: Array, constant: float) -> None:
    if factor:
        add_row(X, i, factor, vector)
        vector[len(vector) - 1] += constant * factor


@inner
def _of_class(sign: Any, values: tuple[Any, Any]) -> Any:
    return (sign < 0.0) * values[0] + (sign > 0.0) * values[1]


@inner
def _square(vector: Array) -> Any:
    total = 0.0
    for j in range(len(vector)):
        total += vector[j] * vector[j]
    return total
