"""Tuned RBF kernel ridge."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from mltoolkit.classifiers.base import draw_seeds, on_digits
from mltoolkit.classifiers.geometry_choice import choose_geometry
from mltoolkit.classifiers.grouped import GroupedClassifier
from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.scales import warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_label_memory, check_positive
from mltoolkit.kernels.threads import MEMORY_MB, parallel_map, threads_within
from mltoolkit.learners.models import constant_signs, with_constants
from mltoolkit.learners.ridge import RidgeProblem, choose_landmarks
from mltoolkit.learners.targets import signed


@estimator_class(on_digits("KernelRidgeClassifier(widths=[0.5, 1.0])", 0.91))
class KernelRidgeClassifier(GroupedClassifier):
    """RBF kernel ridge regression on ±1 labels: a strong and simple control.

    The kernel is::

        k(x, x′) = exp(−width · ‖x − x′‖² / s)

    where s is the mean squared distance between training rows. One width and one penalty, shared by all
    labels, are chosen by the closed-form leave-one-out squared error. If `fit` gets `groups`, whole groups
    are left out. Only the known cells of Y are fitted, and count in that error.

    Parameters
    ----------
    widths : sequence of float, default=(0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
        The widths to choose from.
    penalties : sequence of float, default=(0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
        The ridge penalties to choose from.
    geometry : {"auto", "plain", "text"}, default="auto"
        "text" weights columns by the root of their inverse document frequency and scales rows to unit
        length, and "plain" does neither. "auto" chooses by leave-one-out if X is under 25% filled
        and at least 200 columns wide, and is "plain" otherwise.
    memory_mb : float, default=2048
        The budget in MB. Beyond it, which is about 9,000 rows at the default, the kernel is approximated on
        random landmark rows (Nyström's method).
    random_state : int, RandomState instance or None, default=None
        Draws the landmarks.

    Attributes
    ----------
    width_ : float
        The chosen width.
    penalty_ : float
        The chosen penalty.
    errors_ : ndarray of shape (n_widths, n_penalties)
        The leave-one-out errors.
    geometry_ : {"plain", "text"}
        What X was taken for.

    See Also
    --------
    LSDMPlus : Builds on this classifier's scores.

    Examples
    --------
    >>> model.geometry_
    'plain'
    """

    widths: Sequence[float] = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
    penalties: Sequence[float] = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
    _: KW_ONLY
    geometry: str = "auto"
    memory_mb: float = MEMORY_MB
    random_state: Any = None
    n_jobs: int | None = -1

    takes_unknown_labels = True
    _cell_bytes = 48

    def _fit(self, X: Matrix, Y: Array, groups: Array | None = None, known: Array | None = None) -> None:
        widths = _positive_values("widths", self.widths)
        penalties = _positive_values("penalties", self.penalties)
        check_label_memory(self, Y, self._cell_bytes)
        targets, self._constants = signed(Y, known), constant_signs(Y, known)
        self._geometry = choose_geometry(self.geometry, X, targets, groups)
        self.geometry_ = self._geometry.name
        warn_of_scales(self, X, strays=False)
        landmarks = choose_landmarks(len(Y), self._budget, 24, draw_seeds(self.random_state, 1)[0])
        problem = RidgeProblem(self._geometry.rows(X), targets, "squared", landmarks, np.float64, groups)
        grouped = max((rows.size for rows in problem.batches), default=0) * problem.distances.shape[1]
        threads = threads_within(
            self.n_jobs,
            self._budget - problem.distances.nbytes - 16 * Y.size,
            12 * problem.distances.size + 24 * grouped + 32 * Y.size,
        )
        self.errors_ = np.array(parallel_map(lambda width: problem.errors(width, penalties), widths, threads))
        row, column = np.unravel_index(np.nan_to_num(self.errors_, nan=np.inf).argmin(), self.errors_.shape)
        self.width_, self.penalty_ = float(widths[row]), float(penalties[column])
        self._model = problem.fit(self.width_, self.penalty_, last=True)[0]

    def _score(self, X: Matrix) -> Array:
        return with_constants(self._model.score(self._geometry.rows(X)), self._constants)

    def _row_bytes(self) -> float:
        return 8 * (len(self._model.coefficients) + self.n_labels_)

    def _declare(self, has: Shapes) -> None:
        has.floats(_constants="q", errors_="widths penalties")


def _positive_values(name: str, values: Sequence[float]) -> Array:
    if np.ndim(values) != 1 or len(values) == 0:
        raise ValueError(f"{name} must be a list of numbers such as [1,2], got {values!r}")
    for value in values:
        check_positive(name, value)
    return np.array(values, np.float64)
