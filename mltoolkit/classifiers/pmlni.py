"""PML-NI."""

from dataclasses import KW_ONLY

import numpy as np
from numpy.linalg import norm

from mltoolkit.classifiers.linear import LinearClassifier
from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.memory import check_machine_memory
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_positive
from mltoolkit.kernels.rows import dense
from mltoolkit.learners.least_squares import soft_threshold, working_bytes


@estimator_class()
class PMLNI(LinearClassifier):
    """Partial multi-label learning with noisy label identification, for candidates of which some are false.

    With the 0/1 candidates C and a constant feature in X, a low-rank U models the true labels and a sparse
    V the false ones. The alternating direction method of multipliers descends on::

        ½‖XW − C‖² + (λ/2)‖W‖² + β‖U‖_* + γ‖V‖₁,  with W = U + V

    V = 0 is optimal whenever γ ≥ β, so by default this is nearly ridge regression. The score is XU − ½, or
    ±10⁶ for a label with one class. The authors' program fits its thresholds to the true training labels,
    which a user does not have, so ½ is our choice.

    Parameters
    ----------
    lam : float, default=10.0
        λ, the weight of the ridge.
    beta : float, default=0.5
        β, the weight of the sum of U's singular values.
    gamma : float, default=0.5
        γ, the weight of V's sparsity.
    max_iter : int, default=500
        The most rounds.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
        Uᵀ, without the constant feature.
    intercept_ : ndarray of shape (n_labels,)
        Each label's weight of the constant feature.

    References
    ----------
    Xie and Huang (2021), "Partial Multi-Label Learning with Noisy Label Identification".

    Examples
    --------
    >>> from mltoolkit import PMLNI
    >>> X, candidates = [[9, 0]] * 3 + [[0, 9]] * 3, [[1, 0], [1, 0], [1, 1], [0, 1], [0, 1], [1, 1]]
    >>> PMLNI().fit(X, candidates).predict([[9, 0], [0, 9]])
    array([[1, 0],
           [0, 1]])
    """

    lam: float = 10.0
    beta: float = 0.5
    gamma: float = 0.5
    _: KW_ONLY
    max_iter: int = 500

    def _fit(self, X: Matrix, Y: Array) -> None:
        for name in ("lam", "beta", "gamma"):
            check_positive(name, getattr(self, name), or_zero=name != "lam")
        check_count("max_iter", self.max_iter)
        size = working_bytes(X, Y.shape[1]) + 24 * min(X.shape) * X.shape[1]
        check_machine_memory(f"PMLNI on {X.shape[1]} features", size, "drop rare features or labels")
        X = self._inputs(X, unit_rows=False, fit_intercept=True)
        # One decomposition of XᵀX serves every μ.
        if X.shape[1] > X.shape[0]:
            axes, roots, _ = np.linalg.svd(dense(X).T, full_matrices=False)
            values = roots**2
        else:
            values, axes = np.linalg.eigh(dense(X.T @ X))
        cross, mu = X.T @ Y.astype(np.float64), 1e-4
        U = V = multipliers = np.zeros_like(cross)
        for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
            right, ridge = cross + mu * (U + V) + multipliers, self.lam + mu
            W = (right - axes @ ((values / (values + ridge))[:, None] * (axes.T @ right))) / ridge
            left, singular, across = np.linalg.svd(W - V - multipliers / mu, full_matrices=False)
            U, before = (left * soft_threshold(singular, self.beta / mu)) @ across, U
            V = soft_threshold(W - U - multipliers / mu, self.gamma / mu)
            if settled := mu * norm(U - before) < 1e-5 * norm(W):
                mu = min(1.1 * mu, 1e10)
            multipliers = multipliers + mu * (U + V - W)
            if settled and norm(U + V - W) < 1e-7 * norm(W):
                break
        self._keep(U, Y)
