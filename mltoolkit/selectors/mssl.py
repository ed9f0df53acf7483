"""MSSL."""

from dataclasses import KW_ONLY

import numpy as np
from scipy import sparse

from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_memory, check_positive
from mltoolkit.kernels.centred import Centred
from mltoolkit.kernels.neighbours import nearest
from mltoolkit.kernels.rows import Frame
from mltoolkit.kernels.threads import MEMORY_MB
from mltoolkit.learners.least_squares import solve_positive
from mltoolkit.selectors.base import constant_last, on_six_features
from mltoolkit.selectors.reweighting import Reweighting, Rounds


@estimator_class(on_six_features("MSSL(n_features=2)"))
class MSSL(Reweighting):
    """Feature selection by feature manifold learning and sparsity.

    With 0/1 labels, the Laplacian L of a graph of the features, and the rows wᵢ of W, reweighted least
    squares minimises::

        ‖XW + 1bᵀ − Y‖² + α · tr(WᵀLW) + β · Σ ‖wᵢ‖

    Much of this is our reconstruction, as we have seen neither the paper nor its code: the graph (the
    nearest columns, with a heat kernel as wide as the mean squared link), the stopping rule, and any
    constant factors on α and β.

    Parameters
    ----------
    alpha : float, default=1.0
        α, the weight of the graph.
    beta : float, default=1.0
        β, the weight of the sparsity.
    k : int, default=5
        The number of neighbours of each feature in the graph.
    max_iter : int, default=50
        The most rounds of reweighting.
    tol : float, default=1e-5
        The fit stops once a round lowers the objective by no more than this share.
    memory_mb : float, default=2048
        The budget in MB for the system of features × features and its targets. A larger problem is refused.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features_in_, n_labels)
        W.
    intercept_ : ndarray of shape (n_labels,)
        b.

    References
    ----------
    Cai and Zhu (2018), "Multi-label feature selection via feature manifold learning and sparsity
    regularization".
    """

    n_features: int | None = 100
    _: KW_ONLY
    alpha: float = 1.0
    beta: float = 1.0
    k: int = 5
    max_iter: int = 50
    tol: float = 1e-5
    memory_mb: float = MEMORY_MB
    n_jobs: int | None = -1

    def _rank(self, X: Matrix, Y: Array) -> Array:
        check_positive("alpha", self.alpha, or_zero=True)
        check_positive("beta", self.beta)
        check_count("k", self.k)
        d = X.shape[1]
        check_memory(
            f"MSSL's {d} × {d} system for {Y.shape[1]} labels",
            32 * d**2 + 24 * (X.shape[0] + d) * Y.shape[1],
            self.memory_mb,
            "drop rare features or labels first",
        )
        centred, targets = Centred(X), Y - Y.mean(axis=0)
        quadratic = centred.covariance() + self.alpha * self._laplacian(X)
        self.coef_ = self._converge(self._rounds(quadratic, centred.transposed_times(targets), targets))
        self.intercept_ = Y.mean(axis=0) - centred.mean @ self.coef_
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

    def _rounds(self, quadratic: Array, linear: Array, targets: Array) -> Rounds:
        ridge = np.ones(len(quadratic))
        while True:
            system = quadratic.copy()
            system.flat[:: len(system) + 1] += self.beta * ridge
            W = solve_positive(system, linear)
            lengths = np.sqrt((W * W).sum(axis=1) + 1e-16)
            yield W, np.sum(targets**2) + np.vdot(W, quadratic @ W - 2 * linear) + self.beta * lengths.sum()
            ridge = 1 / (2 * lengths)

    def _declare(self, has: Shapes) -> None:
        has.floats(coef_="d q", intercept_="q")
