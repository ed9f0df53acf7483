"""The SVM's optimum where a few rows or columns are far larger than the rest.

The steps are those of `newton`, but each is a least-squares problem solved by QR. Forming the Hessian would
square the scales: one row of size 10⁸ leaves no digit of the others in it.
"""

import numpy as np
from scipy import linalg

from mltoolkit.core.types import Array
from mltoolkit.learners.newton import step_length

_MAX_STEPS = 200


def solve(X: Array, y: Array, C: float, roots: Array | None = None) -> tuple[Array, bool]:
    """The weights and then the intercept, and whether they are the optimum."""
    (n, d), ridge, medians = X.shape, 0.5 / C, np.median(X, axis=0)
    roots = np.ones(n) if roots is None else roots
    design = np.column_stack([X - medians, np.ones(n)]) * np.where(y, roots, -roots)[:, None]
    sizes, weights, slack = abs(design).max(axis=1), np.zeros(d + 1), roots
    converged = False
    for _ in range(_MAX_STEPS):
        inside = slack > 0
        target, target_slack = _fit_margin(design, inside, ridge, roots)
        # A row's pull is its slack times its size, so a large row on the wrong side counts however near.
        if (np.where(inside, -target_slack, target_slack) * sizes).max() <= 1e-9:
            weights, converged = target, True
            break
        rates, free = slack - target_slack, (target - weights)[:-1]
        length = step_length(slack, rates, ridge * weights[:-1] @ free, ridge * free @ free)
        if abs(length - 1) < 1e-8:
            weights, slack = target, target_slack
        else:
            length *= 1 + 1e-8  # a large row that stopped the step must end inside the margin
            weights, slack = weights + length * (target - weights), slack - length * rates
    return np.r_[weights[:-1], weights[-1] - weights[:-1] @ medians], converged


def _fit_margin(design: Array, inside: Array, ridge: float, roots: Array) -> tuple[Array, Array]:
    """Ridge regression on the rows inside the margin, and every row's slack under it."""
    p, count = design.shape[1], np.count_nonzero(inside)
    penalties = np.r_[np.full(p - 1, np.sqrt(ridge)), 0 if count else 1]
    system, right = np.vstack([design[inside], np.diag(penalties)]), np.r_[roots[inside], np.zeros(p)]
    # With the largest rows first and pivoted columns, QR keeps the digits of every row.
    order = np.argsort(-abs(system).max(axis=1), kind="stable")
    Q, R, pivots = linalg.qr(system[order], overwrite_a=True, mode="economic", pivoting=True)
    along, weights = right[order] @ Q, np.empty(p)
    weights[pivots] = linalg.solve_triangular(R, along)
    right[order] -= Q @ along
    slack = roots - design @ weights
    slack[inside] = right[:count]  # the product above cancels in a large row
    return weights, slack
