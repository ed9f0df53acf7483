"""GLOCAL."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import (
    check_count,
    check_features,
    check_labels,
    check_positive,
    given_labels,
    label_classes,
)
from mltoolkit.kernels.kmeans import kmeans, sparse_source
from mltoolkit.kernels.kmeans_bounded import kmeans_bounded
from mltoolkit.kernels.rows import Frame, Rows, dense, is_mostly_zero
from mltoolkit.learners.binary import with_columns
from mltoolkit.selectors.base import Selector, constant_last
from mltoolkit.selectors.glocal_solver import Solver, Weights


class GLOCAL(Selector):
    """Learning with global and local label correlation (Zhu, Kwok and Zhou 2018).

    Factorises the observed labels as UV with `rank` latent labels, maps features to V by W, and learns a
    label Laplacian for each of `n_groups` k-means groups of rows. `lam` weighs the mapping, `lam2` the
    ridges, `lam3` the global and `lam4` the local correlation; each is rescaled by the problem's size as in
    the authors' code, whose values are the defaults.

    The paper defines no feature ranking. Ours is the length of a feature's row of W, constant features last.
    The block solvers and the constant feature that `fit_intercept` appends are ours too.

    After fitting, `decision_function` and `predict` score labels, and `objective_` has a value for each
    round after the warm-up.
    """

    def __init__(
        self,
        n_features: int | None = 100,
        *,
        rank: int = 20,
        n_groups: int = 3,
        lam: float = 1.0,
        lam2: float = 0.125,
        lam3: float = 1e-3,
        lam4: float = 1e-5,
        fit_intercept: bool = True,
        max_iter: int = 15,
        random_state: Any = None,
    ) -> None:
        self.n_features = n_features
        self.rank = rank
        self.n_groups = n_groups
        self.lam = lam
        self.lam2 = lam2
        self.lam3 = lam3
        self.lam4 = lam4
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Matrix, y: Matrix = None, observed: Matrix = None, *, Y: Matrix = None) -> Self:
        """`observed` (n×q) is false where a label is unknown. Y is ignored there, and may be NaN."""
        Y = given_labels(y, Y)
        if observed is not None:
            observed, Y = check_labels(observed, "observed"), np.asarray(dense(Y))
            if len(Y) != len(observed) or Y.size != observed.size or not observed.any():
                raise ValueError(f"observed must have Y's shape {Y.shape} and a true entry")
            Y = np.where(observed, Y.reshape(observed.shape), 1)
        return self._fit(X, Y, observed=observed)

    def _rank(self, X: Matrix, Y: Array, observed: Array | None = None) -> Array:
        self._check(len(Y))
        solver = self._solver(X, Y, np.ones_like(Y) if observed is None else observed)
        weights = self._weights(solver)
        warm_up = replace(weights, whole=0, local=0)
        self._rounds(solver, warm_up, [solver.update_u, solver.update_v, solver.update_w], 1e-3)
        updates = [solver.update_z, solver.update_v, solver.update_u, solver.update_w]
        self.objective_ = self._rounds(solver, weights, updates, 1e-6)
        d, coefficients = X.shape[1], solver.W @ solver.U.T
        self.coef_, self.intercept_ = coefficients[:d], coefficients[d:].sum(axis=0)
        self.classes_, self.n_iter_ = label_classes(Y.shape[1]), len(self.objective_)
        return constant_last(np.linalg.norm(solver.W[:d], axis=1), X)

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

    def decision_function(self, X: Matrix) -> Array:
        """The n×q scores UWᵀx, in which positive means relevant."""
        check_is_fitted(self)
        return check_features(self, X, reset=False) @ self.coef_ + self.intercept_

    def predict(self, X: Matrix) -> Array:
        """The n×q labels as 0/1."""
        return (self.decision_function(X) > 0).astype(np.int64)


def _clusters(rows: Rows, draws: Array) -> Array:
    if not rows.parts:
        return kmeans_bounded(rows, draws)
    return kmeans(sparse_source(rows), rows.norms, np.arange(rows.n), draws, np.empty((len(draws), rows.n)))
