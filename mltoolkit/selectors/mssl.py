"""MSSL."""

import numpy as np
from scipy import linalg, sparse

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_count, check_memory, check_positive
from mltoolkit.kernels.centred import Centred
from mltoolkit.kernels.neighbours import nearest
from mltoolkit.kernels.rows import Frame
from mltoolkit.kernels.threads import MEMORY_MB
from mltoolkit.selectors.base import Selector, constant_last


class MSSL(Selector):
    """Feature selection by feature manifold learning and sparsity (Cai and Zhu 2018).

    Minimises ‖XW + 1bᵀ − Y‖² + α·tr(WᵀLW) + β·Σ‖wᵢ‖ on 0/1 labels by reweighted least squares, where L is
    the Laplacian of a graph of the features. A feature's score is ‖wᵢ‖; constant features go last.

    Much of this is our reconstruction, as we have seen neither the paper nor its code: the graph (`k`
    nearest columns, a heat kernel as wide as the mean squared link), the stopping rule (`tol`, `max_iter`)
    and any constant factors on `alpha` and `beta`.

    After fitting, `coef_` is W (d×q), `intercept_` is b, and `objective_` has a value per round.
    """

    def __init__(
        self,
        n_features: int | None = 100,
        *,
        alpha: float = 1.0,
        beta: float = 1.0,
        k: int = 5,
        max_iter: int = 50,
        tol: float = 1e-5,
        memory_mb: float = MEMORY_MB,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_features = n_features
        self.alpha = alpha
        self.beta = beta
        self.k = k
        self.max_iter = max_iter
        self.tol = tol
        self.memory_mb = memory_mb
        self.n_jobs = n_jobs

    def _rank(self, X: Matrix, Y: Array) -> Array:
        check_positive("alpha", self.alpha, or_zero=True)
        check_positive("beta", self.beta)
        check_positive("tol", self.tol, or_zero=True)
        check_count("k", self.k)
        check_count("max_iter", self.max_iter)
        d = X.shape[1]
        check_memory(f"MSSL's {d} × {d} system", 32 * d**2, self.memory_mb, "drop rare features first")
        centred, targets = Centred(X), Y - Y.mean(axis=0)
        quadratic = centred.covariance() + self.alpha * self._laplacian(X)
        self.coef_, self.objective_ = self._reweight(quadratic, centred.transposed_times(targets), targets)
        self.intercept_, self.n_iter_ = Y.mean(axis=0) - centred.mean @ self.coef_, len(self.objective_)
        return constant_last(np.linalg.norm(self.coef_, axis=1), X)

    def _laplacian(self, X: Matrix) -> Array:
        d, k = X.shape[1], min(self.k, X.shape[1] - 1)
        links = np.zeros((d, d))
        if k:
            columns = sparse.csr_array(X.T) if sparse.issparse(X) else np.ascontiguousarray(X.T)
            rows = Frame.of(columns).rows(columns)
            indices, squares = nearest(rows, None, k, self.memory_mb * 2**20, self.n_jobs)
            np.put_along_axis(links, indices, np.exp(-squares / (squares.mean() or 1)), axis=1)
        return sparse.csgraph.laplacian(np.maximum(links, links.T))

    def _reweight(self, quadratic: Array, linear: Array, targets: Array) -> tuple[Array, Array]:
        ridge, objective = np.ones(len(quadratic)), []
        for _ in range(self.max_iter):
            system = quadratic.copy()
            system.flat[:: len(system) + 1] += self.beta * ridge
            W = _solve_positive(system, linear)
            lengths = np.sqrt((W * W).sum(axis=1) + 1e-16)
            objective.append(
                np.sum(targets**2) + np.vdot(W, quadratic @ W - 2 * linear) + self.beta * lengths.sum()
            )
            if len(objective) > 1 and objective[-2] - objective[-1] <= self.tol * objective[-2]:
                break
            ridge = 1 / (2 * lengths)
        return W, np.array(objective)


def _solve_positive(system: Array, right: Array) -> Array:
    try:
        return linalg.cho_solve(linalg.cho_factor(system.T, lower=True), right)
    except linalg.LinAlgError:  # huge, repeated columns drown the ridge in rounding
        return linalg.lstsq(system, right)[0]
