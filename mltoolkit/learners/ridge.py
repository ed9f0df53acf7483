"""Kernel ridge regression with closed-form leave-one-out predictions, exact or on landmark rows.

The kernel is exp(−width · distance / the mean distance between training rows). Targets are centred.
Leaving out a row leaves out its whole group. The mean distance, the targets' means and the landmarks stay
those of all rows. A target with unknown cells is fitted on its known rows, or else as `filled` gives it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import get_blas_funcs

from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels import lapack
from mltoolkit.kernels.distances import pairwise
from mltoolkit.kernels.rows import Rows
from mltoolkit.kernels.threads import blocks
from mltoolkit.learners.leave_out import group_batches, group_residuals
from mltoolkit.learners.targets import filled, fitted_alone

_LEAST_LANDMARKS, _MOST_LANDMARKS = 64, 4096
_FAR, _SAMPLE = 30, 100
_BLOCK_PAIRS, _MANY_PAIRS = 2**21, 2**24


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
        self.metric, self.landmarks, self.groups = metric, landmarks, groups
        self.given, self.targets, self.known = targets, filled(targets), ~np.isnan(targets)
        self.complete = bool(self.known.all())
        self.alone = [] if self.complete else fitted_alone(self.known, 3 if landmarks is None else 1)
        self.X = rows.X if landmarks is None else rows.X[landmarks]
        # Products of far-off rows cancel in float32, so distances are taken in float64 unless nothing can.
        plain = metric == "manhattan" and 1e-12 < rows.norms.max() < 1e24
        columns = Rows(self.X).astype(dtype if plain else np.float64)
        self.distances, self.scale = _relative_distances(rows, columns, metric, dtype)
        self.means = self.targets.mean(axis=0)
        self.centred = np.subtract(self.targets, self.means, out=np.empty_like(self.targets, dtype))
        self.batches = group_batches(groups, columns.n)

    def _kernel(self, width: float, dtype: Any = None, last: bool = False) -> Array:
        kernel = np.multiply(self.distances, -float(width), self.distances if last else None, dtype=dtype)
        return np.exp(kernel, out=kernel)

    def _features(self, width: float, last: bool = False) -> tuple[Array, Array]:
        """Φ with ΦΦᵀ near the kernel, and the matrix that takes kernel values at the landmarks to Φ."""
        kernel = self._kernel(width, last=last)
        values, vectors = lapack.eigh(kernel[self.landmarks])
        kept = values > 10 * np.finfo(kernel.dtype).eps * values[-1]
        whitening = vectors[:, kept] / np.sqrt(values[kept])
        return kernel @ whitening, whitening

    def fit(self, width: float, penalty: float, *, last: bool = False) -> tuple[RidgeModel, Array]:
        """The model, and each row's prediction by the model fitted without its group.

        The `last` fit overwrites the distances, which saves half the memory.
        """
        exact = self.landmarks is None
        matrix, whitening = (self._kernel(width, last=last), None) if exact else self._features(width, last)
        alone = [self._fit_alone(matrix, column, penalty) for column in self.alone]
        if len(alone) < len(self.means):
            weights, residuals, _, _ = self._solve(matrix, self.centred, self.batches, penalty)
            scores = self.targets - residuals
        else:
            weights, scores = np.empty((matrix.shape[1], len(alone))), np.empty(self.targets.shape)
        for column, fitted in zip(self.alone, alone, strict=True):
            weights[:, column], scores[:, column] = fitted
        coefficients = (weights if whitening is None else whitening @ weights).astype(np.float64)
        return RidgeModel(self.metric, width / self.scale, self.X, coefficients, self.means), scores

    def _solve(self, matrix: Array, y: Array, batches: list[Array], penalty: float) -> tuple[Array, ...]:
        """The weights of a kernel, which is overwritten, or of Φ, and the residuals of rows left out.

        Then come R and B, for which the weights are RBᵀy.
        """
        exact = self.landmarks is None
        root = _ridge_root(matrix if exact else matrix.T @ matrix, penalty)
        basis = root if exact else matrix @ root
        squares = np.einsum("ij,ij->i", basis, basis)[:, None]
        if exact and root.size > _MANY_PAIRS:  # half of the root is 0
            times = partial(get_blas_funcs("trmm", [root]), 1.0, root.T, side=1, lower=1)
            along = times(y.T, trans_a=1).T
            weights = times(along.T).T
        else:
            along = basis.T @ y
            weights = root @ along
        residuals = weights / squares if exact else (y - basis @ along) / (1 - squares)
        self._leave_groups_out(residuals, y, batches, basis, 1.0, along)
        return weights, residuals, root, basis

    def _known_part(self, matrix: Array, column: int) -> tuple[Array, Array, list[Array]]:
        """The kernel or Φ, the centred target and the batches of groups, on a target's known rows."""
        rows = self.known[:, column]
        part = matrix[np.ix_(rows, rows)] if self.landmarks is None else matrix[rows]
        y = (self.given[rows, column, None] - self.means[column]).astype(self.centred.dtype)
        return part, y, group_batches(None if self.groups is None else self.groups[rows], part.shape[1])

    def _fit_alone(self, matrix: Array, column: int, penalty: float) -> tuple[Array, Array]:
        """One target's weights from its known rows, and its predictions for all rows."""
        rows, weights = self.known[:, column], np.zeros(matrix.shape[1], matrix.dtype)
        used = rows if self.landmarks is None else slice(None)
        found, residuals, root, basis = self._solve(*self._known_part(matrix, column), penalty)
        weights[used] = found[:, 0]
        scores = matrix @ weights + self.means[column]
        scores[rows] = self.given[rows, column] - residuals[:, 0]
        if self.groups is not None and np.ptp(theirs := self.groups[rows]):
            # An unknown row must not profit from the known rows of its group either.
            mates = np.flatnonzero(~rows & np.isin(self.groups, theirs))
            influences = matrix[mates][:, used] @ root @ basis.T
            scores[mates] -= (influences * (self.groups[mates, None] == theirs)) @ residuals[:, 0]
        return weights, scores

    def _leave_groups_out(
        self, residuals: Array, y: Array, batches: list[Array], basis: Array, scales: Array | float, c: Array
    ) -> None:
        """Replace the leave-one-out residuals of the rows that share a group."""
        c = c.astype(np.float64) if batches else c
        for rows in batches:
            residuals[rows] = group_residuals(rows, basis, scales, c, None if self.landmarks is None else y)

    def search(
        self, widths: tuple[float, ...], penalties: tuple[float, ...]
    ) -> tuple[tuple[float, float], tuple[RidgeModel, Array]]:
        """Walk the grid downhill in leave-one-out error from its middle, which saves most factorisations."""

        def trial(i: int, j: int) -> tuple[float, tuple[RidgeModel, Array]]:
            tried.add((i, j))
            model, scores = self.fit(widths[i], penalties[j])
            squares = (scores - self.given) ** 2
            return float(np.mean(squares if self.complete else squares[self.known])), (model, scores)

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
        """The mean squared leave-one-out error on the known cells, at every penalty."""
        matrix = self._kernel(width, np.float32) if self.landmarks is None else self._features(width)[0]
        matrix = matrix.astype(np.float32, copy=False)
        together = self._residuals(matrix, self.centred, self.batches, penalties)
        with np.errstate(all="ignore"):  # a penalty below the rounding gives an error that loses
            if self.complete:
                return np.array([np.mean(r**2) for r in together])
            total, shared = np.zeros(len(penalties)), self.known.copy()
            for column in self.alone:
                total += [np.sum(r**2) for r in self._residuals(*self._known_part(matrix, column), penalties)]
                shared[:, column] = False
            if shared.any():  # last, because it overwrites the kernel
                total += [np.sum((r + (self.given - self.targets))[shared] ** 2) for r in together]
        return total / np.count_nonzero(self.known)

    def _residuals(self, matrix: Array, y: Array, batches: list[Array], penalties: Array) -> Iterator[Array]:
        """The residuals of rows left out, at every penalty, from one decomposition in float32."""
        if self.landmarks is None:
            values, basis = lapack.eigh(matrix)
        else:
            values, vectors = lapack.eigh(matrix.T @ matrix)
            basis = matrix @ vectors / np.sqrt(np.maximum(values, 1e-6 * values[-1]))
        values, along, squares = np.maximum(values, 0), basis.T @ y.astype(np.float32), basis * basis
        for penalty in penalties:
            shrinkage = values / (values + float(penalty))
            residuals = (y - basis @ (shrinkage[:, None] * along)) / (1 - squares @ shrinkage)[:, None]
            if batches:
                shares = penalty / (values + penalty) if self.landmarks is None else shrinkage
                roots = np.sqrt(shares, dtype=np.float64)
                self._leave_groups_out(residuals, y, batches, basis, roots, roots[:, None] * along)
            yield residuals


def _relative_distances(rows: Rows, columns: Rows, metric: str, dtype: Any) -> tuple[Array, float]:
    """The distances over the typical one, and that. Many are never all held in a longer type than `dtype`."""
    step = 1 if columns.dtype == dtype else -(-rows.n * columns.n // _MANY_PAIRS)
    sample = pairwise(rows if step == 1 else Rows(rows.X[::step]), columns, metric)
    scale = _typical(sample)
    if step == 1:
        return np.divide(sample, scale, out=sample).astype(dtype, copy=False), scale
    distances = np.empty((rows.n, columns.n), dtype)
    for block in blocks(rows.n, _BLOCK_PAIRS / columns.n):
        np.divide(pairwise(Rows(rows.X[block]), columns, metric), scale, out=distances[block])
    return distances, scale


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
