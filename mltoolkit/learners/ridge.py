"""Kernel ridge regression with closed-form leave-one-out predictions, exact or on landmark rows.

The kernel is exp(−width · distance / the mean distance between training rows). Targets are centred.
Leaving out a row leaves out its whole group. The mean distance, the targets' means and the landmarks stay
those of all rows.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels import lapack
from mltoolkit.kernels.distances import pairwise
from mltoolkit.kernels.rows import Rows
from mltoolkit.learners.leave_out import group_batches, group_residuals

_LEAST_LANDMARKS, _MOST_LANDMARKS = 64, 4096
_FAR, _SAMPLE = 30, 100


@dataclass
class RidgeModel:
    metric: str
    gamma: float
    landmarks: Matrix
    coefficients: Array
    means: Array

    def score(self, rows: Rows) -> Array:
        kernel = pairwise(rows, Rows(self.landmarks), self.metric)
        kernel *= -self.gamma
        return np.exp(kernel, out=kernel) @ self.coefficients + self.means

    def _declare(self, has: Shapes) -> None:
        has.matrices(landmarks="n d")
        has.floats(coefficients="n q", means="q")


def choose_landmarks(n: int, budget: float, bytes_per_pair: int, seed: int) -> Array | None:
    """None if all n² pairs fit in `budget` bytes; else as many random rows as fit (Nyström's method)."""
    if bytes_per_pair * n * n <= budget:
        return None
    count = int(min(n, np.clip(budget / (bytes_per_pair * n), _LEAST_LANDMARKS, _MOST_LANDMARKS)))
    return np.sort(np.random.default_rng(seed).choice(n, count, replace=False))


class RidgeProblem:
    """The distances of some rows, kept for fits at many widths and penalties."""

    def __init__(
        self,
        rows: Rows,
        targets: Array,
        metric: str,
        landmarks: Array | None,
        dtype: Any,
        groups: Array | None = None,
    ) -> None:
        self.metric, self.landmarks, self.targets = metric, landmarks, targets
        self.X = rows.X if landmarks is None else rows.X[landmarks]
        # Products of far-off rows cancel in float32, so distances are taken in float64 unless nothing can.
        plain = metric == "manhattan" and 1e-12 < rows.norms.max() < 1e24
        distances = pairwise(rows, Rows(self.X).astype(dtype if plain else np.float64), metric)
        self.scale = _typical(distances)
        distances /= self.scale
        self.distances, self.means = distances.astype(dtype, copy=False), targets.mean(axis=0)
        self.centred = (targets - self.means).astype(dtype)
        self.batches = group_batches(groups, distances.shape[1])

    def _kernel(self, width: float, dtype: Any = None) -> Array:
        kernel = np.multiply(self.distances, -float(width), dtype=dtype)
        return np.exp(kernel, out=kernel)

    def _features(self, width: float) -> tuple[Array, Array]:
        """Φ with ΦΦᵀ near the kernel, and the matrix that takes kernel values at the landmarks to Φ."""
        kernel = self._kernel(width)
        values, vectors = lapack.eigh(kernel[self.landmarks])
        kept = values > 10 * np.finfo(kernel.dtype).eps * values[-1]
        whitening = vectors[:, kept] / np.sqrt(values[kept])
        return kernel @ whitening, whitening

    def fit(self, width: float, penalty: float) -> tuple[RidgeModel, Array]:
        """The model, and each row's prediction by the model fitted without its group."""
        if self.landmarks is None:
            root = _ridge_root(self._kernel(width), penalty)
            weights = root.T @ self.centred
            coefficients = root @ weights
            residuals = coefficients / np.einsum("ij,ij->i", root, root)[:, None]
            self._leave_groups_out(residuals, root, 1.0, weights)
        else:
            features, whitening = self._features(width)
            root = _ridge_root(features.T @ features, penalty)
            basis = features @ root
            weights = basis.T @ self.centred
            coefficients = whitening @ (root @ weights)
            residuals = (self.centred - basis @ weights) / (1 - np.einsum("ij,ij->i", basis, basis))[:, None]
            self._leave_groups_out(residuals, basis, 1.0, weights)
        model = RidgeModel(
            self.metric, width / self.scale, self.X, coefficients.astype(np.float64), self.means
        )
        return model, self.targets - residuals

    def _leave_groups_out(self, residuals: Array, basis: Array, scales: Array | float, c: Array) -> None:
        """Replace the leave-one-out residuals of the rows that share a group."""
        y, c = None if self.landmarks is None else self.centred, c.astype(np.float64) if self.batches else c
        for rows in self.batches:
            residuals[rows] = group_residuals(rows, basis, scales, c, y)

    def search(
        self, widths: tuple[float, ...], penalties: tuple[float, ...]
    ) -> tuple[tuple[float, float], tuple[RidgeModel, Array]]:
        """Walk the grid downhill in leave-one-out error from its middle, which saves most factorisations."""

        def trial(i: int, j: int) -> tuple[float, tuple[RidgeModel, Array]]:
            tried.add((i, j))
            model, scores = self.fit(widths[i], penalties[j])
            return float(np.mean((scores - self.targets) ** 2)), (model, scores)

        tried: set[tuple[int, int]] = set()  # none of them beats `best`, so their models need not be kept
        i, j = len(widths) // 2, len(penalties) // 2
        least, best = trial(i, j)
        for down, across in [(0, 1), (0, -1), (1, 0), (-1, 0)] * 2:
            while 0 <= i + down < len(widths) and 0 <= j + across < len(penalties):
                if (i + down, j + across) in tried:
                    break
                error, fitted = trial(i + down, j + across)
                if not error < least:
                    break
                i, j, least, best = i + down, j + across, error, fitted
        return (widths[i], penalties[j]), best

    def fit_with_intercepts(self, width: float, penalties: Array) -> RidgeModel:
        """The model with a penalty for each target, and intercepts that are fitted with it and not before."""
        if self.landmarks is None:
            values, basis = lapack.eigh(self._kernel(width))
            inverses = 1 / (np.maximum(values, 0)[:, None] + penalties)
            ones, along = basis.sum(axis=0), basis.T @ self.centred
            offsets = ones @ (along * inverses) / (ones**2 @ inverses)
            coefficients = basis @ ((along - np.outer(ones, offsets)) * inverses)
        else:
            features, whitening = self._features(width)
            middle = features.mean(axis=0)
            features -= middle
            values, basis = lapack.eigh(features.T @ features)
            inverses = 1 / (np.maximum(values, 0)[:, None] + penalties)
            weights = basis @ (basis.T @ (features.T @ self.centred) * inverses)
            coefficients, offsets = whitening @ weights, -middle @ weights
        return RidgeModel(self.metric, width / self.scale, self.X, coefficients, self.means + offsets)

    def mean_root(self) -> float:
        """The mean square root of the distances, leaving out each row's to itself."""
        n, m = self.distances.shape
        return float(
            sum(np.sqrt(row).sum() for row in self.distances) * self.scale**0.5 / max((n - 1) * m, 1)
        )

    def errors(self, width: float, penalties: Array) -> Array:
        """The mean squared leave-one-out error at every penalty, from one decomposition in float32."""
        if self.landmarks is None:
            values, basis = lapack.eigh(self._kernel(width, np.float32))
        else:
            features = self._features(width)[0].astype(np.float32, copy=False)
            values, vectors = lapack.eigh(features.T @ features)
            basis = features @ vectors / np.sqrt(np.maximum(values, 1e-6 * values[-1]))
        values, along, squares = (
            np.maximum(values, 0),
            basis.T @ self.centred.astype(np.float32),
            basis * basis,
        )
        errors = []
        for penalty in penalties:
            shrinkage = values / (values + float(penalty))
            misfit = self.centred - basis @ (shrinkage[:, None] * along)
            with np.errstate(all="ignore"):  # a penalty below the rounding gives an error that loses
                residuals = misfit / (1 - squares @ shrinkage)[:, None]
                if self.batches:
                    shares = penalty / (values + penalty) if self.landmarks is None else shrinkage
                    roots = np.sqrt(shares, dtype=np.float64)
                    self._leave_groups_out(residuals, basis, roots, roots[:, None] * along)
                errors.append(np.mean(residuals**2))
        return np.array(errors)


def _typical(distances: Array) -> float:
    """Their mean, with each held to 30 times the median: one stray value must not set the kernel's width."""
    sample = distances[:: max(1, len(distances) // _SAMPLE)]
    cap = _FAR * np.median(sample[sample > 0]) if sample.any() else np.inf
    held = np.minimum(distances, cap) if distances.max() > cap else distances
    return float(held.mean(dtype=np.float64)) or 1.0


def _ridge_root(matrix: Array, penalty: float) -> Array:
    matrix.flat[:: len(matrix) + 1] += penalty
    try:
        return lapack.inverse_root(matrix)
    except np.linalg.LinAlgError as error:
        raise ValueError(
            f"the kernel is singular at the penalty {penalty:g}; use larger penalties"
        ) from error
