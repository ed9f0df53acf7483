"""GLOCAL."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from mltoolkit.core.declaring import documented, estimator_class
from mltoolkit.core.scales import warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import (
    check_count,
    check_features,
    check_labels,
    check_positive,
    label_array,
    label_classes,
    unmasked,
)
from mltoolkit.kernels import kmeans_bounded
from mltoolkit.kernels.kmeans import KMeans
from mltoolkit.kernels.rows import Frame, Rows, dense, is_mostly_zero
from mltoolkit.learners.trainers import with_columns
from mltoolkit.selectors.base import Selector, constant_last, on_six_features
from mltoolkit.selectors.glocal_solver import Solver, Weights


@estimator_class(on_six_features("GLOCAL(n_features=2, rank=2, random_state=0)"))
class GLOCAL(Selector):
    """Multi-label learning with global and local label correlation, as a selector and a classifier.

    It factorises the observed ±1 labels as VUᵀ, maps the features to the latent labels V by W, and learns a
    label Laplacian Lₘ for each k-means group m of nₘ rows. With the outputs F = XWUᵀ, it minimises::

        ‖observed ∘ (Y − VUᵀ)‖² + λ‖V − XW‖² + λ₂(‖U‖² + ‖V‖² + ‖W‖²)
            + Σₘ (λ₃ nₘ/n · tr(F Lₘ Fᵀ) + λ₄ tr(Fₘ Lₘ Fₘᵀ))

    Each weight is rescaled by the size of the problem as in the authors' code, whose values are the defaults.

    The paper defines no feature ranking. Ours is the length of a feature's row of W. The block solvers and
    the intercept are ours too.

    Parameters
    ----------
    rank : int, default=20
        The number of latent labels.
    n_groups : int, default=3
        The number of groups of rows.
    lam : float, default=1.0
        λ, the weight of the mapping.
    lam2 : float, default=0.125
        λ₂, the weight of the ridges.
    lam3 : float, default=1e-3
        λ₃, the weight of the global correlation.
    lam4 : float, default=1e-5
        λ₄, the weight of the local correlation.
    fit_intercept : bool, default=True
        Whether to append a constant feature.
    max_iter : int, default=15
        The most rounds of the warm-up, which has no correlation terms, and again of the fit itself.
    random_state : int, RandomState instance or None, default=None
        Seeds the groups and the starting values.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features_in_, n_labels)
        WUᵀ.
    intercept_ : ndarray of shape (n_labels,)
        The scores' offsets; zeros without `fit_intercept`.
    objective_ : ndarray of shape (n_iter_,)
        The objective after each round that follows the warm-up.
    n_iter_ : int
        The number of those rounds.
    classes_ : ndarray of shape (n_labels,)
        The label columns, ``arange(n_labels)``; ``[[0, 1]]`` if there is one label.
    scores_ : ndarray of shape (n_features_in_,)
        The lengths of the rows of W. Constant features get a score below all others.

    References
    ----------
    Zhu, Kwok and Zhou (2018), "Multi-Label Learning with Global and Local Label Correlation".

    Examples
    --------
    It also learns from partly known labels, and predicts.

    >>> known = np.random.RandomState(1).random_sample(Y.shape) < 0.7
    >>> selector.fit(X, np.where(known, Y, np.nan)).predict([[0, 2, 0, 0, -2, 0]])
    array([[1, 0]])
    """

    n_features: int | None = 100
    _: KW_ONLY
    rank: int = 20
    n_groups: int = 3
    lam: float = 1.0
    lam2: float = 0.125
    lam3: float = 1e-3
    lam4: float = 1e-5
    fit_intercept: bool = True
    max_iter: int = 15
    random_state: Any = None

    takes_unknown_labels = True
    _predicts_positives = True

    @documented(Selector.fit)
    def fit(self, X: Matrix, y: Matrix, observed: Matrix = None) -> Self:
        """Fit the model and rank the features.

        Parameters
        ----------
        observed : array-like of shape (n_samples, n_labels), default=None
            Another way to mark unknown labels: they are ignored where this is False.
        """
        if observed is not None:
            observed, Y = check_labels(observed, "observed"), label_array(unmasked(y))
            if len(Y) != len(observed) or Y.size != observed.size or not observed.any():
                raise ValueError(f"observed must have Y's shape {Y.shape} and a true entry")
            y = np.where(observed, Y.reshape(observed.shape), np.nan)
        return super().fit(X, y)

    def _rank(self, X: Matrix, Y: Array, known: Array | None = None) -> Array:
        self._check(len(Y))
        warn_of_scales(self, X)
        solver = self._solver(X, Y, np.ones_like(Y) if known is None else known)
        weights = self._weights(solver)
        warm_up = replace(weights, whole=0, local=0)
        self._rounds(solver, warm_up, [solver.update_u, solver.update_v, solver.update_w], 1e-3)
        updates = [solver.update_z, solver.update_v, solver.update_u, solver.update_w]
        self.objective_ = self._rounds(solver, weights, updates, 1e-6)
        if len(self.objective_) > 1 and self.objective_[-1] < 0.99 * self.objective_[-2]:
            message = (
                f"GLOCAL stopped at round {self.max_iter}, still gaining over 1%; raise max_iter to go on"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        d, coefficients = X.shape[1], solver.W @ solver.U.T
        self.coef_, self.intercept_ = coefficients[:d], coefficients[d:].sum(axis=0)
        self.classes_, self.n_iter_ = label_classes(Y.shape[1]), len(self.objective_)
        return constant_last(np.linalg.norm(solver.W[:d], axis=1), X)

    def _can_fit(self, Y: Array) -> bool:
        check_count("n_groups", self.n_groups)
        return self.n_groups <= len(Y)

    def _check(self, n: int) -> None:
        for name in ("rank", "n_groups", "max_iter"):
            check_count(name, getattr(self, name))
        for name in ("lam", "lam2", "lam3", "lam4"):
            check_positive(name, getattr(self, name), or_zero=name in ("lam3", "lam4"))
        if self.n_groups > n:
            raise ValueError(f"n_groups = {self.n_groups} needs as many rows, got n_samples={n}")

    def _solver(self, X: Matrix, Y: Array, observed: Array) -> Solver:
        rng, rows = check_random_state(self.random_state), Frame.of(X).rows(X)
        clusters = _clusters(rows, rng.random_sample(self.n_groups))
        order = np.argsort(clusters, kind="stable")
        groups = [slice(*ends) for ends in pairwise([0, *np.cumsum(np.bincount(clusters))])]
        X = sparse.csr_array(X) if is_mostly_zero(X) else dense(X)
        X = with_columns(X, np.ones((rows.n, int(self.fit_intercept))))
        return Solver(X[order], Y[order], observed[order], groups, self.rank, rng)

    def _weights(self, solver: Solver) -> Weights:
        (n, d), q, k, o = solver.X.shape, len(solver.U), self.rank, solver.observed.sum()
        for_u, for_v, for_w = (self.lam2 * o / (size * k) for size in (q, n, d))
        correlations = self.lam3 * o / n**2, self.lam4 * o / (n / self.n_groups) ** 2
        return Weights(self.lam * o / (k * n), for_u, for_v, for_w, *correlations)

    def _rounds(
        self, solver: Solver, weights: Weights, updates: Sequence[Callable[[Weights], None]], tol: float
    ) -> Array:
        objective, watched = [], []
        for _ in range(self.max_iter):
            for update in updates:
                update(weights)
            objective.append(solver.objective(weights))
            watched.append(solver.misfit(weights) / 2)
            if len(watched) >= 5 and np.all(abs(np.array(watched[-5:-2]) - watched[-1]) < tol):
                break
        return np.array(objective)

    @documented()
    def decision_function(self, X: Matrix) -> Array:
        """Score every label for every row.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            XWUᵀ plus the intercept, in which positive means relevant.
        """
        check_is_fitted(self)
        return check_features(self, X, reset=False) @ self.coef_ + self.intercept_

    @documented()
    def predict(self, X: Matrix) -> Array:
        """Predict the labels whose score is positive.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            The labels as 0/1.
        """
        return (self.decision_function(X) > 0).astype(np.int64)

    def _declare(self, has: Shapes) -> None:
        has.floats(coef_="d q", intercept_="q")
        has.classes()


def _clusters(rows: Rows, draws: Array) -> Array:
    m = len(draws)
    if not rows.parts:
        return kmeans_bounded.lloyd(rows, kmeans_bounded.seed(rows, draws, [m])[0], m)
    kmeans = KMeans(rows)
    clusters = kmeans.seed(np.zeros(rows.n, np.int32), draws[:, None].copy(), [m])
    kmeans.lloyd(clusters, 1, [m])
    return clusters[0]
