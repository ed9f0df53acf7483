"""Lowering a sum of row lengths, ‖W‖₂,₁, by rounds of weighted least squares."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mltoolkit.core.types import Array
from mltoolkit.core.validation import check_count, check_positive
from mltoolkit.selectors.base import Selector

Rounds = Iterator[tuple[Array, float]]
"""The weights and the objective after each round, without end."""


def row_weights(matrix: Array) -> Array:
    """With these, the weighted squares of the rows bound their lengths from above, and touch at `matrix`."""
    return 0.5 / np.sqrt(np.einsum("ij,ij->i", matrix, matrix) + np.finfo(np.float64).eps)


def total_length(matrix: Array) -> float:
    return float(np.linalg.norm(matrix, axis=1).sum())


class Reweighting(Selector):
    """A selector that scores a feature by the length of its row of weights.

    Attributes
    ----------
    objective_ : ndarray of shape (n_iter_,)
        The objective after each round.
    n_iter_ : int
        The number of rounds run.
    scores_ : ndarray of shape (n_features_in_,)
        The lengths of W's rows. Constant features get a score below all others.
    """

    max_iter: int
    tol: float

    def _converge(self, rounds: Rounds) -> Array:
        """Run the rounds until `tol` or `max_iter` stops them, and give the last weights."""
        check_positive("tol", self.tol, or_zero=True)
        check_count("max_iter", self.max_iter)
        objective: list[float] = []
        while len(objective) < 2 or not objective[-2] - objective[-1] <= self.tol * objective[-2]:
            if len(objective) == self.max_iter:
                stop = f"{type(self).__name__} stopped at round {self.max_iter}, short of tol={self.tol:g}"
                warnings.warn(f"{stop}; raise max_iter to go on", ConvergenceWarning, stacklevel=2)
                break
            W, value = next(rounds)
            objective.append(value)
        self.objective_, self.n_iter_ = np.array(objective), len(objective)
        return W
