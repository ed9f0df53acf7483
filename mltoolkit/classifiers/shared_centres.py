"""LIFT with one set of centres for all labels, so that its time grows only linearly with their number."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array
from mltoolkit.kernels.distances import pairwise
from mltoolkit.kernels.rows import Rows
from mltoolkit.kernels.threads import blocks, parallel_map
from mltoolkit.learners.targets import filled

_MOST_CENTRES, _LLOYD_STEPS, _SVM_STEPS, _LABELS_AT_ONCE = 200, 8, 20, 64


@dataclass
class SharedCentres:
    """A linear model of each label on the distances to the centres."""

    centres: Array
    weights: Array
    intercepts: Array

    @classmethod
    def fit(cls, X: Array, targets: Array, C: float, seed: int, n_jobs: int | None) -> Self:
        """Take a fixed number of steps towards the SVMs of targets that are ±1, or NaN where unknown.

        The squared hinge lies below the squared distance to y · max(1, y · score). So each step is a ridge
        regression on those values, with one matrix for all labels, and with Nesterov's momentum.
        """
        rows, count = Rows(X), min(_MOST_CENTRES, len(X) // 10 + 1)
        centres = X[np.random.default_rng(seed).choice(len(X), count, replace=False)]
        for _ in range(_LLOYD_STEPS):
            used, nearest = np.unique(pairwise(rows, Rows(centres), "squared").argmin(1), return_inverse=True)
            centres = rows.means(nearest.astype(np.int32), len(used))
        distances = pairwise(rows, Rows(centres), "euclidean")
        design = np.column_stack([distances - (means := distances.mean(axis=0)), np.ones(len(X))])
        penalty = np.diag([0.5 / C] * len(centres) + [0.0])
        ridge = np.linalg.solve(design.T @ design + penalty, design.T).astype(np.float32)
        design = design.astype(np.float32)

        def fit(labels: slice) -> Array:
            y = targets[:, labels].astype(np.float32)
            weights = before = ridge @ filled(y).astype(np.float32)
            least, most = np.where(y > 0, y, -np.inf), np.where(y < 0, y, np.inf)
            for step in range(_SVM_STEPS):
                scores = design @ (weights + step / (step + 3) * (weights - before))
                before, weights = weights, ridge @ np.minimum(np.maximum(scores, least), most)
            return weights

        found = np.hstack(parallel_map(fit, blocks(targets.shape[1], _LABELS_AT_ONCE), n_jobs), dtype=float)
        return cls(centres, found[:-1], found[-1] - means @ found[:-1])

    def decision_function(self, X: Array) -> Array:
        return pairwise(Rows(X), Rows(self.centres), "euclidean") @ self.weights + self.intercepts

    def _declare(self, has: Shapes) -> None:
        has.floats(centres="k d", weights="k q", intercepts="q")
