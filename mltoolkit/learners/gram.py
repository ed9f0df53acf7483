"""The steps of `newton`, with a system that has a row per sample inside the margin, for few rows."""

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.native import L, axpy, potrf, potrs
from mltoolkit.kernels.shuffle import shuffle
from mltoolkit.learners.newton import MAX_STEPS, step_length

_WARM_UP_SWEEPS = 12


def solve(gram: Array, y: Array, C: float, roots: Array) -> Array | None:
    """The exact optimum from XXᵀ + 1: coefficients a with w = Xᵀa, then the intercept; or None."""
    n, ridge = len(y), 0.5 / float(C)
    signs, ridges = np.where(y, 1.0, -1.0), ridge / (roots * roots)
    current, outputs, intercept = np.zeros(n), np.zeros(n), 0.0
    _warm_up(gram, signs, ridges, current, outputs, np.arange(n))
    for _ in range(MAX_STEPS):
        slack = 1 - signs * (outputs + intercept)
        rows, target, target_outputs = np.flatnonzero(slack > 0), np.zeros(n), np.zeros(n)
        room = np.empty((len(rows), len(rows))), np.empty((2, len(rows))), np.zeros(1, np.int64)
        target_intercept = _fit_margin(gram, signs, ridges, rows, target, target_outputs, *room)
        if not np.isfinite(target_intercept):
            break
        step, change = target - current, target_outputs - outputs
        rates = signs * (change + target_intercept - intercept)
        if np.where(slack > 0, rates - slack, slack - rates).max() <= 1e-9:  # the same rows stay inside
            return np.append(target, target_intercept)
        length = step_length(slack * roots, rates * roots, step @ outputs * ridge, step @ change * ridge)
        current, outputs = current + length * step, outputs + length * change
        intercept += length * (target_intercept - intercept)
    return None


@kernel
def _warm_up(gram: Array, signs: Array, ridges: Array, current: Array, outputs: Array, order: Array) -> None:
    """Sweeps of dual coordinate descent, so that no Newton step has to factorise all rows."""
    state = 1
    for _ in range(_WARM_UP_SWEEPS):
        state = shuffle(order, state)
        for i in order:
            value = current[i] + (signs[i] - outputs[i] - ridges[i] * current[i]) / (gram[i, i] + ridges[i])
            change = (value if value * signs[i] > 0 else 0.0) - current[i]
            if change != 0:
                current[i] += change
                axpy(len(outputs), change, gram[i], 1, outputs, 1)


@kernel
def _fit_margin(
    gram: Array,
    signs: Array,
    ridges: Array,
    rows: Array,
    coefficients: Array,
    outputs: Array,
    system: Array,
    sides: Array,
    info: Array,
) -> float:
    """Ridge regression on the `rows` inside the margin. Returns its free intercept, or NaN if it fails."""
    size, fitted, shift = len(rows), 0.0, 0.0
    if size == 0:
        return 0.0
    for a in range(size):
        row = gram[rows[a]]
        for b in range(a, size):
            system[a, np.uint64(b)] = row[np.uint64(rows[np.uint64(b)])]
        system[a, a] += ridges[rows[a]]
        sides[0, a], sides[1, a] = signs[rows[a]], 1.0
    potrf(L, size, system, size, info)
    if info[0]:
        return np.nan
    potrs(L, size, 2, system, size, sides, size, info)
    for a in range(size):
        fitted, shift = fitted + sides[0, a], shift + sides[1, a]
    for a in range(size):
        coefficients[rows[a]] = sides[0, a] - fitted / shift * sides[1, a]
        axpy(len(outputs), coefficients[rows[a]], gram[rows[a]], 1, outputs, 1)
    return fitted / shift
