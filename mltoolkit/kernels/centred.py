"""Products with the column-centred X, which is never formed when X is sparse."""

import numpy as np

from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.rows import Frame, dense


class Centred:
    """X − `mean`, by default its own column means."""

    def __init__(self, X: Matrix, mean: Array | None = None) -> None:
        frame = Frame.of(X)
        self.n, self.d = X.shape
        self._X = frame.shift(X)  # what is left of the mean is small, so that removing it later is exact
        self._rest = self._X.mean(axis=0) if mean is None else mean - frame.origin
        self.mean = frame.origin + self._rest
        if not frame.sparse:
            self._X, self._rest = self._X - self._rest, np.zeros(self.d)

    def times(self, right: Array) -> Array:
        return self._X @ right - self._rest @ right

    def transposed_times(self, right: Array) -> Array:
        return self._X.T @ right - np.outer(self._rest, right.sum(axis=0))

    def column_squares(self) -> Array:
        squares = (self._X * self._X).sum(axis=0) - 2 * self._rest * self._X.sum(axis=0)
        return np.maximum(squares + self.n * self._rest**2, 0)

    def covariance(self) -> Array:
        """XᵀX, d×d, for X centred on its own means."""
        return dense(self._X.T @ self._X) - self.n * np.outer(self._rest, self._rest)

    def gram(self) -> Array:
        """XXᵀ, n×n."""
        gram, along = dense(self._X @ self._X.T), self._X @ self._rest
        gram -= along
        gram -= along[:, None] - self._rest @ self._rest
        return gram
