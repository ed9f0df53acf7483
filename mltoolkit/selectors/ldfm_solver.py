"""LDFM's start and its two alternating steps, taken in the principal axes of X."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, sparse

from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.centred import Centred
from mltoolkit.kernels.threads import blocks

_BLOCK_ENTRIES = 2**17


def times_jaccard(coded: Array, Y: Array) -> Array:
    """`coded` times the labels' Jaccard indices, of which only a few columns exist at a time."""
    ones, counts, product = Y.astype(np.float64), Y.sum(axis=0), np.empty(Y.shape)
    for block in blocks(len(counts), _BLOCK_ENTRIES / len(counts)):
        both = ones.T @ ones[:, block]
        index = both / np.maximum(np.add.outer(counts, counts[block]) - both, 1)
        np.fill_diagonal(index[block], 1)
        product[:, block] = coded @ index
    return product


@dataclass
class PrincipalAxes:
    """XᵀX = VΣVᵀ without its null space. If `wide`, V = XᵀA/√Σ stays implicit, from XXᵀ = AΣAᵀ."""

    X: Centred
    values: Array
    vectors: Array
    wide: bool

    @classmethod
    def of(cls, X: Centred) -> Self:
        wide = X.d > X.n
        matrix = X.gram() if wide else X.covariance()
        values, vectors = linalg.eigh(matrix.T, overwrite_a=True, check_finite=False, driver="evd")
        first = np.searchsorted(values, len(values) * np.finfo(float).eps * abs(values[-1]), side="right")
        return cls(X, values[first:], vectors[:, first:], wide)

    @classmethod
    def of_graded(cls, X: Matrix, centred: Centred, scales: Array) -> Self:
        """The same where some columns are `scales` times too wide, and the others would pass for rounding.

        The null space is found with those columns narrowed. That gives a root B of XᵀX = BBᵀ, and Jacobi's
        method finds B's small singular values as exactly as its large ones.
        """
        narrowed = cls.of(Centred(X @ sparse.diags_array(1 / scales)))
        root = narrowed.to_features(np.diag(np.sqrt(narrowed.values))) * scales
        values, vectors, _, work, _, failed = linalg.lapack.dgejsv(root.T, joba=2, jobv=3, overwrite_a=True)
        if failed:
            raise ValueError("LDFM's decomposition did not converge; scale the features")
        return cls(centred, (values * work[0] / work[1]) ** 2, vectors, wide=False)

    def cross(self, Z: Array) -> Array:
        """ZᵀXV."""
        if self.wide:
            return Z.T @ self.vectors * np.sqrt(self.values)
        return self.X.transposed_times(Z).T @ self.vectors

    def to_features(self, W: Array) -> Array:
        """WVᵀ."""
        if self.wide:
            return self.X.transposed_times(self.vectors @ (W / np.sqrt(self.values)).T).T
        return W @ self.vectors.T


def _range(matrix: Array) -> Array:
    """An orthonormal basis of the column space."""
    return linalg.orth(matrix, rcond=1e-10) if matrix.size else np.empty((len(matrix), 0))


def label_step(W: Array, lam: float) -> Array:
    """The matrix that takes XWᵀ to Z (Eq. 5)."""
    return (1 + lam) * np.linalg.inv(W @ W.T + lam * np.eye(len(W)))


def alternate(start: Array, axes: PrincipalAxes, lam: float, iterations: int) -> tuple[Array, Array]:
    """Iterate in the basis V, where Z = XVEᵀ and a step costs O(q²d) whatever n is. Returns WV.

    Exact steps keep the rank of Z, but rounding would revive a lost direction, and the order of the rows
    would then decide the ranking. So the labels are expressed in a `basis` of the directions that exist.
    """
    sigma, basis = axes.values, _range(start.T)
    Z = start @ basis
    cross, squares, objective = axes.cross(Z), Z.T @ Z, np.empty(iterations)
    for step in range(iterations):
        pi, U = np.linalg.eigh(squares)
        W = U @ ((1 + lam) * (U.T @ cross) / (np.maximum(pi, 0)[:, None] + lam * sigma))  # Eq. 4
        if step == 0:
            kept = _range(W)
            basis, W = basis @ kept, kept.T @ W
        E = label_step(W, lam) @ W
        cross = E * sigma
        squares = cross @ E.T
        decoding = sigma.sum() - 2 * np.vdot(cross, W) + np.vdot(squares, W @ W.T)
        objective[step] = decoding + lam * np.sum((W - E) ** 2 @ sigma)
    return basis @ W, objective
