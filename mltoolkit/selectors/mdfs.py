"""MDFS."""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.utils import check_random_state

from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.scales import warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_positive, check_problem_memory
from mltoolkit.kernels.centred import Centred
from mltoolkit.kernels.neighbours import nearest
from mltoolkit.kernels.rows import Frame, Rows
from mltoolkit.kernels.threads import MEMORY_MB
from mltoolkit.learners.least_squares import solve_positive
from mltoolkit.selectors.base import constant_last, on_six_features
from mltoolkit.selectors.reweighting import Reweighting, Rounds, row_weights, total_length


@estimator_class(on_six_features("MDFS(n_features=2, random_state=0)"))
class MDFS(Reweighting):
    """Manifold regularised discriminative feature selection.

    With ±1 labels Y, soft labels F, and J the matrix that centres columns, it minimises::

        tr(FᵀLF) + ‖JXW − JF‖² + α‖F − Y‖² + β · tr(FL₀Fᵀ) + γ‖W‖₂,₁

    L and L₀ are the Laplacians of graphs of the rows and of the labels, in which each node points to its
    n_labels − 1 nearest others. So the labels' graph is complete, and says nothing of which go together.
    As in the authors' program, a link that goes one way only has the weight ½.

    This is the paper's "MDFS-o", on the original features; ``protocol.pca`` gives its variant on principal
    components. Putting constant features last, and an empty graph for one label, are our reconstruction.

    Parameters
    ----------
    alpha : float, default=1.0
        α, which holds the soft labels to the true ones. The defaults are those of the authors' example.
    beta : float, default=1.0
        β, the weight of the labels' graph.
    gamma : float, default=100.0
        γ, the weight of the sparsity.
    max_iter : int, default=100
        The most rounds.
    tol : float, default=1e-3
        The fit stops once a round lowers the objective by no more than this share.
    memory_mb : float, default=2048
        The budget in MB for the system of features × features, the graph and the soft labels. A larger
        problem is refused.
    random_state : int, RandomState instance or None, default=None
        Seeds the first W.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features_in_, n_labels)
        W.
    n_labels_ : int
        The number of labels.

    References
    ----------
    Zhang, Luo, Li, Zhou and Li (2019), "Manifold regularized discriminative feature selection for
    multi-label learning".
    """

    n_features: int | None = 100
    _: KW_ONLY
    alpha: float = 1.0
    beta: float = 1.0
    gamma: float = 100.0
    max_iter: int = 100
    tol: float = 1e-3
    memory_mb: float = MEMORY_MB
    random_state: Any = None
    n_jobs: int | None = -1

    def _rank(self, X: Matrix, Y: Array) -> Array:
        check_positive("alpha", self.alpha)
        check_positive("beta", self.beta, or_zero=True)
        check_positive("gamma", self.gamma)
        (n, d), q = X.shape, Y.shape[1]
        check_problem_memory(self, X, Y, 24 * d**2 + (160 * n + 32 * d) * q)
        warn_of_scales(self, X, strays=False)
        rounds = self._rounds(Centred(X), np.where(Y, 1.0, -1.0), self._laplacian(X, min(q, n) - 1))
        self.coef_, self.n_labels_ = self._converge(rounds), q
        return constant_last(np.linalg.norm(self.coef_, axis=1), X)

    def _laplacian(self, X: Matrix, k: int) -> Rows:
        n, ends = X.shape[0], np.zeros(0, int)
        if k:
            ends = nearest(Frame.of(X).rows(X), None, k, self.memory_mb * 2**20, self.n_jobs, exact=False)[0]
        links = sparse.csr_array((np.full(n * k, 0.5), ends.ravel(), np.arange(n + 1) * k), (n, n))
        return Rows(sparse.csr_array(sparse.csgraph.laplacian(links + links.T)))

    def _rounds(self, X: Centred, Y: Array, L: Rows) -> Rounds:
        """L₀ = qI − 11ᵀ leaves the means of F's rows alone, and multiplies the deviations from them by q."""
        q, covariance = Y.shape[1], X.covariance()
        W = check_random_state(self.random_state).uniform(size=(X.d, q))
        means, deviations, fitted = np.zeros((len(Y), 1)), np.zeros(Y.shape), X.times(W)
        while True:
            right = fitted + self.alpha * Y
            middle = right.mean(axis=1, keepdims=True)
            means = _smoothed(L, self.alpha, middle, means)
            deviations = _smoothed(L, self.alpha + self.beta * q, right - middle, deviations)
            F, system = means + deviations, covariance.copy()
            system.flat[:: X.d + 1] += self.gamma * row_weights(W)
            W = solve_positive(system, X.transposed_times(F))
            fitted = X.times(W)
            graphs = np.vdot(F.T, L.products(F.T)) + self.beta * q * np.sum(deviations**2)
            misfits = np.sum((fitted - F + F.mean(axis=0)) ** 2) + self.alpha * np.sum((F - Y) ** 2)
            yield W, graphs + misfits + self.gamma * total_length(W)

    def _declare(self, has: Shapes) -> None:
        has.floats(coef_="d q")


def _smoothed(L: Rows, shift: float, right: Array, start: Array) -> Array:
    """Solve (L + J + shift · I)F = right, by conjugate gradients on all columns at once."""
    shape, diagonal = right.T.shape, L.X.diagonal() + 1 + shift

    def times(vector: Array) -> Array:
        columns = vector.reshape(shape)
        return (L.products(columns) + (1 + shift) * columns - columns.mean(axis=1, keepdims=True)).ravel()

    square = right.size, right.size
    system = LinearOperator(square, times, dtype=np.float64)
    scaling = LinearOperator(square, lambda vector: (vector.reshape(shape) / diagonal).ravel(), dtype=float)
    return cg(system, right.T.ravel(), start.T.ravel(), rtol=1e-8, M=scaling)[0].reshape(shape).T
