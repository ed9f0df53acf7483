"""LEML."""

from dataclasses import KW_ONLY
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from mltoolkit.classifiers.linear import LinearClassifier
from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.memory import check_machine_memory
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_positive, check_ratio
from mltoolkit.learners.least_squares import descend, solve_positive

_GRADIENT_STEPS = 30


@estimator_class()
class LEML(LinearClassifier):
    """Low-rank empirical risk minimisation, for labels with unknown cells.

    With 0/1 labels, and M at 1 where a label is known, it alternates between H (q×k) and W (d×k) on::

        ½‖M ∘ (XWHᵀ − Y)‖² + (λ/2)(‖W‖² + ‖H‖²)

    H is solved exactly, and W by 30 steps of conjugate gradients. The score is XWHᵀ − ½, or ±10⁶ for a label
    with one known class. This is not checked against the paper or its program. The defaults are ours.

    Parameters
    ----------
    rank : int or float, default=0.4
        k. A float in (0, 1] is a share of the labels, rounded up.
    lam : float, default=1.0
        λ, the weight of the ridges.
    unit_rows : bool, default=True
        Whether rows are scaled to unit length first.
    fit_intercept : bool, default=False
        Whether a constant feature is then appended. It is penalised like the others.
    max_iter : int, default=10
        The number of rounds.
    random_state : int, RandomState instance or None, default=None
        Draws the first W.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
        HWᵀ, for the rows as `unit_rows` leaves them.
    n_iter_ : int
        The number of rounds run, which is `max_iter`.

    References
    ----------
    Yu, Jain, Kar and Dhillon (2014), "Large-scale Multi-label Learning with Missing Labels".

    Examples
    --------
    >>> import numpy as np
    >>> from mltoolkit import LEML
    >>> X, Y = [[1, 0], [1, 0], [0, 1], [0, 1]], [[1, np.nan], [1, 0], [np.nan, 1], [0, 1]]
    >>> LEML(rank=2, lam=0.1, random_state=0).fit(X, Y).predict([[1, 0], [0, 1]])
    array([[1, 0],
           [0, 1]])
    """

    rank: int | float = 0.4
    lam: float = 1.0
    _: KW_ONLY
    unit_rows: bool = True
    fit_intercept: bool = False
    max_iter: int = 10
    random_state: Any = None

    takes_unknown_labels = True

    def _fit(self, X: Matrix, Y: Array, known: Array | None = None) -> None:
        check_positive("lam", self.lam)
        check_count("max_iter", self.max_iter)
        whole, q = isinstance(self.rank, Integral), Y.shape[1]
        (check_count if whole else check_ratio)("rank", self.rank)
        k = min(int(self.rank) if whole else int(np.ceil(self.rank * q * (1 - 1e-12))), q)
        X = self._inputs(X, unit_rows=self.unit_rows, fit_intercept=self.fit_intercept)
        check_machine_memory(f"LEML on {q} labels", 8 * sum(X.shape) * (3 * q + 6 * k), "drop rare labels")
        W = check_random_state(self.random_state).normal(scale=k**-0.5, size=(X.shape[1], k))
        for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
            H = self._label_factors(X @ W, Y, known)
            W = self._feature_factors(X, Y, known, H, W)
        self._keep(W @ H.T, Y, known)

    def _label_factors(self, A: Array, Y: Array, known: Array | None) -> Array:
        ridge, cross = self.lam * np.eye(A.shape[1]), Y.T @ A
        if known is None:
            return solve_positive(A.T @ A + ridge, cross.T).T
        parts = (A[rows] for rows in known.T)
        return np.array([solve_positive(B.T @ B + ridge, b) for B, b in zip(parts, cross, strict=True)])

    def _feature_factors(self, X: Matrix, Y: Array, known: Array | None, H: Array, start: Array) -> Array:
        transposed, square = X.T, H.T @ H

        def system(W: Array) -> Array:
            return (
                transposed @ (X @ W @ square if known is None else (X @ W @ H.T * known) @ H) + self.lam * W
            )

        return descend(system, transposed @ (Y @ H), start, _GRADIENT_STEPS)
