"""CAMEL."""

from dataclasses import KW_ONLY, replace
from typing import Any

import numpy as np
from scipy import optimize

from mltoolkit.classifiers.base import MultiLabelClassifier, draw_seeds, on_digits
from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.scales import warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_label_memory, check_positive, check_share
from mltoolkit.kernels.rows import Frame
from mltoolkit.kernels.threads import MEMORY_MB, parallel_map
from mltoolkit.learners.models import constant_signs, with_constants
from mltoolkit.learners.ridge import RidgeProblem, choose_landmarks


@estimator_class(on_digits("CAMEL()", 0.90))
class CAMEL(MultiLabelClassifier):
    """Collaboration-based multi-label learning.

    A lasso regresses each ±1 label on the others, which gives the columns of S, and G = (1 − α)I + αS. With
    a kernel model f that has a free intercept, and a matrix Z, the fit minimises::

        ½‖f(X) − Z‖² + (λ₁/2)‖ZG − Y‖² + (λ₂/2)‖f‖²

    The scores are f(X)G. The kernel is Gaussian, and as wide as the mean distance between training rows.

    The paper iterates towards the minimum; we compute it at once, as a kernel ridge regression for each
    singular vector of G. It gives no defaults, so those of α and λ₂ are our reconstruction. Where its text
    and its appendix differ by a factor, this follows the appendix. A label with one class in training gets
    the constant score ±10⁶.

    The cost grows with the cube of the rows, and with up to the fourth power of the labels.

    Parameters
    ----------
    alpha : float, default=0.3
        α, the share of a label's score that comes from the other labels; in [0, 1].
    lam2 : float, default=0.2
        λ₂, the penalty of the kernel model.
    lam1 : float, default=1.0
        λ₁, the weight of the labels.
    memory_mb : float, default=2048
        The budget in MB. Beyond it, which is about 8,000 rows at the default, the kernel is approximated on
        random landmark rows (Nyström's method).
    random_state : int, RandomState instance or None, default=None
        Draws the landmarks.

    Attributes
    ----------
    correlations_ : ndarray of shape (n_labels, n_labels)
        S. Column j rebuilds label j from the others.
    sigma_ : float
        σ of the kernel exp(−‖x − x′‖² / 2σ²).

    See Also
    --------
    KernelRidgeClassifier : What is left at α = 0, but with a tuned width.

    References
    ----------
    Feng, An and He (2019), "Collaboration based multi-label learning".
    """

    alpha: float = 0.3
    lam2: float = 0.2
    _: KW_ONLY
    lam1: float = 1.0
    memory_mb: float = MEMORY_MB
    random_state: Any = None
    n_jobs: int | None = -1

    def _fit(self, X: Matrix, Y: Array) -> None:
        check_share("alpha", self.alpha)
        check_positive("lam1", self.lam1)
        check_positive("lam2", self.lam2)
        check_label_memory(self, Y, 48 + 80 * Y.shape[1] / len(Y))
        warn_of_scales(self, X, strays=False)
        signs, self._frame, self._constants = np.where(Y, 1.0, -1.0), Frame.of(X), constant_signs(Y)
        self.correlations_ = _label_lassos(signs, self.n_jobs)
        _, values, rotation = np.linalg.svd(
            (1 - self.alpha) * np.eye(Y.shape[1]) + self.alpha * self.correlations_
        )
        kept = values > 1e-12  # G leaves nothing of the other directions
        landmarks = choose_landmarks(len(Y), self._budget, 32, draw_seeds(self.random_state, 1)[0])
        problem = RidgeProblem(
            self._frame.rows(X), signs @ rotation[kept].T, "squared", landmarks, np.float64
        )
        self.sigma_ = problem.mean_root() or 1.0
        penalties = self.lam2 * (1 + 1 / (self.lam1 * values[kept] ** 2))
        model = problem.fit_with_intercepts(problem.scale / (2 * self.sigma_**2), penalties)
        self._model = replace(
            model, coefficients=model.coefficients @ rotation[kept], means=model.means @ rotation[kept]
        )

    def _score(self, X: Matrix) -> Array:
        return with_constants(self._model.score(self._frame.rows(X)), self._constants)

    def _row_bytes(self) -> float:
        return 8 * (len(self._model.coefficients) + self.n_labels_)

    def _declare(self, has: Shapes) -> None:
        has.floats(_constants="q", correlations_="q q")


def _label_lassos(Y: Array, n_jobs: int | None) -> Array:
    """Column j minimises ½‖Ys − yⱼ‖² + λ‖s‖₁ with sⱼ = 0. λ is a hundredth of the least that gives 0.

    Rare labels are nearly parallel as ±1, which stalls coordinate descent. So the dual, the point of a
    polytope that is nearest to yⱼ, is found exactly, by non-negative least squares (Lawson and Hanson 1974).
    """
    q, gram = Y.shape[1], Y.T @ Y / len(Y)
    root = np.linalg.qr(Y, mode="r") / len(Y) ** 0.5

    def lasso(j: int) -> Array:
        others, products = np.delete(root, j, axis=1), np.delete(gram[j], j)
        if not products.any():
            return np.zeros(q)
        slacks = np.r_[products, -products] - abs(products).max() / 100
        system = np.vstack([np.c_[others, -others], slacks])
        parts = optimize.nnls(system, np.eye(1, len(system), len(root))[0], maxiter=100 * q)[0]
        return np.insert((parts[: q - 1] - parts[q - 1 :]) / (1 - slacks @ parts), j, 0)

    return np.column_stack(parallel_map(lasso, range(q), n_jobs))
