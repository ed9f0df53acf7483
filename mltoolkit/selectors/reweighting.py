"""Lowering a sum of row lengths, ‖W‖₂,₁, by rounds of weighted least squares."""

import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mltoolkit.core.types import Array
from mltoolkit.core.validation import check_count, check_positive

Rounds = Iterator[tuple[Array, float]]
"""The weights and the objective after each round, without end."""


def row_weights(matrix: Array) -> Array:
    """With these, the weighted squares of the rows bound their lengths from above, and touch at `matrix`."""
    return 0.5 / np.sqrt(np.einsum("ij,ij->i", matrix, matrix) + np.finfo(np.float64).eps)


def total_length(matrix: Array) -> float:
    return float(np.linalg.norm(matrix, axis=1).sum())


def until_converged(rounds: Rounds, owner: Any) -> tuple[Array, Array]:
    """The last weights and every round's objective, by the `tol` and `max_iter` of the estimator `owner`."""
    check_positive("tol", owner.tol, or_zero=True)
    check_count("max_iter", owner.max_iter)
    objective: list[float] = []
    for W, value in islice(rounds, owner.max_iter):
        objective.append(value)
        if len(objective) > 1 and objective[-2] - value <= owner.tol * objective[-2]:
            return W, np.array(objective)
    name = type(owner).__name__
    message = f"{name} stopped at round {owner.max_iter}, short of tol={owner.tol:g}; raise max_iter to go on"
    warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return W, np.array(objective)
