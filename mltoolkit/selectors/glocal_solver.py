"""GLOCAL's objective and its four block updates. Rows are samples, so V and Y are the paper's transposed."""

from dataclasses import dataclass

import numpy as np

from mltoolkit.core.types import Array, Matrix
from mltoolkit.learners.least_squares import descend

_INNER_STEPS = 60


@dataclass
class Weights:
    """The weights of the terms, after the authors' rescaling by the size of the problem."""

    mapping: float
    ridge_u: float
    ridge_v: float
    ridge_w: float
    whole: float
    local: float


class Solver:
    """Holds U (q×k), V (n×k), W (d×k) and Z (g×q×k). `groups` are slices of the rows of X."""

    def __init__(
        self, X: Matrix, Y: Array, observed: Array, groups: list[slice], k: int, rng: np.random.RandomState
    ) -> None:
        (n, d), q = X.shape, Y.shape[1]
        self.X, self.transposed, self.observed, self.groups = X, X.T, observed, groups
        self.Y = np.where(Y, 1.0, -1.0) * observed
        self.shares = np.array([group.stop - group.start for group in groups]) / n
        self.U, self.V, self.W = rng.random_sample((q, k)), rng.random_sample((n, k)), np.zeros((d, k))
        self.Z = rng.random_sample((len(groups), q, k))
        self.Z /= np.linalg.norm(self.Z, axis=2, keepdims=True)

    def misfit(self, w: Weights) -> float:
        """The first two terms."""
        labels = np.sum((self.Y - self.observed * (self.V @ self.U.T)) ** 2)
        return labels + w.mapping * np.sum((self.V - self.X @ self.W) ** 2)

    def objective(self, w: Weights) -> float:
        ridges = w.ridge_u * np.sum(self.U**2) + w.ridge_v * np.sum(self.V**2) + w.ridge_w * np.sum(self.W**2)
        return self.misfit(w) + ridges + np.vdot(self._latent_laplacians(), self._outputs(w))

    def _outputs(self, w: Weights) -> Array:
        """Bₘ = WᵀAₘW for every group."""
        mapped = self.X @ self.W
        local = np.array([mapped[group].T @ mapped[group] for group in self.groups])
        return w.whole * self.shares[:, None, None] * local.sum(axis=0) + w.local * local

    def _latent_laplacians(self) -> Array:
        """UᵀLₘU for every group."""
        half = self.U.T @ self.Z
        return half @ half.mT

    def update_z(self, w: Weights) -> None:
        """Projected gradient steps, short enough that none can raise the objective."""
        kernels = self.U @ self._outputs(w) @ self.U.T
        largest = np.linalg.eigvalsh(kernels)[:, -1, None, None]
        kernels /= np.where(largest > 0, 1.01 * largest, np.inf)
        for _ in range(_INNER_STEPS):
            moved = self.Z - kernels @ self.Z
            lengths = np.linalg.norm(moved, axis=2, keepdims=True)
            np.divide(moved, lengths, out=self.Z, where=lengths > 0)

    def update_v(self, w: Weights) -> None:
        right = self.Y @ self.U + w.mapping * (self.X @ self.W)
        ridge = (w.mapping + w.ridge_v) * np.eye(self.U.shape[1])
        if self.observed.all():
            self.V = np.linalg.solve(self.U.T @ self.U + ridge, right.T).T
        else:
            systems = np.tensordot(self.observed, self.U[:, :, None] * self.U[:, None], 1) + ridge
            self.V = np.linalg.solve(systems, right[..., None])[..., 0]

    def update_u(self, w: Weights) -> None:
        laplacians, outputs = self.Z @ self.Z.mT, self._outputs(w)
        if self.observed.all():
            squares = np.broadcast_to(self.V.T @ self.V, (len(self.U), *outputs.shape[1:]))
        else:
            squares = np.array([self.V[rows].T @ self.V[rows] for rows in self.observed.T])

        def system(U: Array) -> Array:
            return (squares @ U[..., None])[..., 0] + w.ridge_u * U + (laplacians @ U @ outputs).sum(axis=0)

        self.U = descend(system, self.Y.T @ self.V, self.U, _INNER_STEPS)

    def update_w(self, w: Weights) -> None:
        latent = self._latent_laplacians()
        shared = w.mapping * np.eye(self.U.shape[1]) + w.whole * np.tensordot(self.shares, latent, 1)
        mixers = shared + w.local * latent

        def system(W: Array) -> Array:
            mapped = self.X @ W
            mixed = np.vstack(
                [mapped[group] @ mixer for group, mixer in zip(self.groups, mixers, strict=True)]
            )
            return self.transposed @ mixed + w.ridge_w * W

        self.W = descend(system, w.mapping * (self.transposed @ self.V), self.W, _INNER_STEPS)
