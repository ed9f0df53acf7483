"""MCLS."""

import warnings
from dataclasses import KW_ONLY

import numpy as np
from scipy import optimize, sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.scales import warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_choice, check_count, check_label_memory, check_positive
from mltoolkit.kernels.neighbours import nearest
from mltoolkit.kernels.rows import Frame, dense
from mltoolkit.kernels.threads import MEMORY_MB, blocks
from mltoolkit.selectors.base import Selector, constant_last, on_six_features

_RANKINGS = ("released", "consistent")
_BLOCK_ENTRIES = 2**22


@estimator_class(on_six_features('MCLS(n_features=2, ranking="consistent")'))
class MCLS(Selector):
    """The manifold-based constraint Laplacian score, as its authors' code defines it.

    The ±1 labels are made numerical by the features' local reconstruction weights. A feature's score is
    then a · c, where

    - a is its smoothness (one minus the Laplacian score) on the graph of rows that are neighbours both in
      the features and in the numerical labels;
    - c is its spread over neighbouring pairs of rows, divided by that over all other pairs.

    The treatment of singular neighbourhoods and the solver of the numerical labels are ours. So is ranking by
    ascending c alone where the graph is empty.

    Parameters
    ----------
    k : int, default=5
        The number of neighbours.
    ranking : {"released", "consistent"}, default="released"
        "released" sorts by descending a · c, as the authors' code does, although a small c is the good one.
        "consistent" is our alternative, ascending (1 − a) · c.
    memory_mb : float, default=2048
        The budget in MB for the search for neighbours, the blocks of X and the numerical labels.

    Attributes
    ----------
    numerical_labels_ : ndarray of shape (n_samples, n_labels)
        The numerical labels of the training rows.
    scores_ : ndarray of shape (n_features_in_,)
        a · c, or (a − 1) · c if "consistent". Constant features get a score below all others.

    References
    ----------
    Huang, Jiang and Sun (2018), "Manifold-based constraint Laplacian score for multi-label feature
    selection".
    """

    n_features: int | None = 100
    _: KW_ONLY
    k: int = 5
    ranking: str = "released"
    memory_mb: float = MEMORY_MB
    n_jobs: int | None = -1

    def _can_fit(self, Y: Array) -> bool:
        check_count("k", self.k)
        return self.k + 2 <= len(Y)

    def _rank(self, X: Matrix, Y: Array) -> Array:
        check_choice("ranking", self.ranking, _RANKINGS)
        check_positive("memory_mb", self.memory_mb)
        if not self._can_fit(Y):
            raise ValueError(
                f"k = {self.k} needs at least {self.k + 2} rows, got n_samples={len(Y)}; lower k"
            )
        warn_of_scales(self, X)
        check_label_memory(self, Y, 32)
        entries = min(_BLOCK_ENTRIES, self.memory_mb * 2**20 / 32)
        indices, squares = self._nearest(X)
        neighbours = indices[:, :-1]
        self.numerical_labels_ = _numerical_labels(_reconstruction(X, neighbours, entries), Y)
        graph = _adaptive_graph(indices, squares) * _adaptive_graph(
            *self._nearest(normalize(self.numerical_labels_))
        )
        a, c = _smoothness(normalize(X), graph, entries), _constraint(X, neighbours, entries)
        if not graph.sum():  # a is 0 throughout, and a · c would leave the columns in their order
            message = "no rows are neighbours in both features and labels, so MCLS ranks by ascending c alone"
            warnings.warn(message, stacklevel=4)
            return constant_last(-c, X)
        return constant_last(a * c if self.ranking == "released" else (a - 1) * c, X)

    def _nearest(self, X: Matrix) -> tuple[Array, Array]:
        return nearest(Frame.of(X).rows(X), None, self.k + 1, self.memory_mb * 2**20, self.n_jobs)

    def _declare(self, has: Shapes) -> None:
        has.floats(numerical_labels_="n q")


def _graph(neighbours: Array, weights: Array) -> Matrix:
    n, k = neighbours.shape
    return sparse.csr_array((weights.flatten(), neighbours.flatten(), k * np.arange(n + 1)), shape=(n, n))


def _adaptive_graph(indices: Array, squares: Array) -> Matrix:
    """Weights that fall linearly with the squared distance, to 0 at the neighbour after the last."""
    gaps = squares[:, -1:] - squares[:, :-1]
    graph = _graph(indices[:, :-1], gaps / (gaps.sum(axis=1, keepdims=True) + np.finfo(float).eps))
    return (graph + graph.T) / 2


def _reconstruction(X: Matrix, neighbours: Array, entries: float = _BLOCK_ENTRIES) -> Matrix:
    """Row i holds the weights, summing to 1, that rebuild it from its neighbours."""
    (n, k), d = neighbours.shape, X.shape[1]
    grams = np.empty((n, k, k))
    for rows in blocks(n, entries / (k * d)):
        differences = dense(X[neighbours[rows].ravel()]).reshape(-1, k, d) - dense(X[rows])[:, None]
        grams[rows] = differences @ differences.mT
    traces = np.trace(grams, axis1=1, axis2=2)
    singular = np.linalg.eigvalsh(grams)[:, 0] <= 1e-12 * traces
    ridges = np.where(traces > 0, 1e-3 * traces * singular, 1)
    weights = np.linalg.solve(grams + ridges[:, None, None] * np.eye(k), np.ones(k))
    return _graph(neighbours, weights / weights.sum(axis=1, keepdims=True))


def _numerical_labels(reconstruction: Matrix, Y: Array) -> Array:
    """For each label, minimise ‖(I − R)μ‖² subject to yμ ≥ 1. With μ = y∘t, only the bounds t ≥ 1 remain."""
    residual = sparse.eye_array(len(Y), format="csr") - reconstruction
    form, ones = sparse.csr_array(residual.T @ residual), np.ones(len(Y))

    def loss(t: Array, y: Array) -> tuple[float, Array]:
        half_gradient = y * (form @ (y * t))
        return t @ half_gradient, 2 * half_gradient

    def solve(y: Array) -> Array:
        result = optimize.minimize(
            loss, ones, (y,), "L-BFGS-B", jac=True, bounds=optimize.Bounds(ones), options={"maxiter": 500}
        )
        if not result.success:
            message = "MCLS keeps the numerical labels of its solver's last step, which had not converged"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return y * result.x

    return np.column_stack([solve(y) for y in np.where(Y.T, 1.0, -1.0)])


def _column_blocks(X: Matrix, width: float) -> list[Matrix]:
    X = X.tocsc() if sparse.issparse(X) else X
    return [X[:, columns] for columns in blocks(X.shape[1], width)]


def _smoothness(X: Matrix, graph: Matrix, entries: float = _BLOCK_ENTRIES) -> Array:
    degrees, parts = graph.sum(axis=1), []
    for block in map(dense, _column_blocks(X, entries / X.shape[0])):
        centred = block - degrees @ block / (degrees.sum() or 1)
        spread = degrees @ centred**2
        parts.append((centred * (graph @ centred)).sum(axis=0) / np.where(spread < 1e-12, 1e4, spread))
    return np.concatenate(parts)


def _constraint(X: Matrix, neighbours: Array, entries: float = _BLOCK_ENTRIES) -> Array:
    links = _graph(neighbours, np.ones(neighbours.shape))
    first, second = sparse.triu(links + links.T).nonzero()
    parts = []
    for block in map(dense, _column_blocks(X, entries / len(first))):
        linked = ((block[first] - block[second]) ** 2).sum(axis=0)
        unlinked = len(block) ** 2 * block.var(axis=0) - linked
        parts.append(np.divide(linked, unlinked, out=np.zeros_like(linked), where=unlinked > 0))
    return np.concatenate(parts)
