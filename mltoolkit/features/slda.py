"""Simplified linear discriminant analysis (Guo et al. 2019, Eq. 8 to 11)."""

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.native import dot

SCATTERS = ("averaged", "summed", "unsquared")


def separability(mapped: Array, y: Array, scatter: str) -> float:
    """J = ‖mean₊ − mean₋‖² / (scatter₊ + scatter₋) of features × samples.

    A class's scatter is the mean or the sum of its squared distances to its mean, or the mean distance.
    """
    spread, positives = np.zeros(len(y), mapped.dtype), np.count_nonzero(y)
    between = _scatter(mapped, y.astype(mapped.dtype), positives, spread, np.empty((2, len(y)), mapped.dtype))
    if scatter == "unsquared":
        spread = np.sqrt(spread)
    sizes = [1, 1] if scatter == "summed" else [len(y) - positives, positives]
    outside, inside = np.bincount(y, spread) / sizes
    return 0.0 if not between > 0 else between / (inside + outside) if inside + outside else np.inf


@kernel
def _scatter(mapped: Array, positive: Array, positives: int, spread: Array, room: Array) -> float:
    """Add each row's squared distance from its class's mean to `spread`. Returns that between the means."""
    real, n, negative, shifted, between = mapped.dtype.type, len(positive), room[0], room[1], 0.0
    for i in range(n):
        negative[i] = real(1) - positive[i]
    for f in range(len(mapped)):
        row, origin = mapped[f], mapped[f, 0]
        for i in range(n):
            shifted[i] = row[i] - origin
        inside, outside = dot(n, shifted, 1, positive, 1), dot(n, shifted, 1, negative, 1)
        gap = real(inside / positives - outside / (n - positives))
        negative_mean = real(origin + outside / (n - positives))
        between += gap * gap
        for i in range(n):
            deviation = row[i] - negative_mean - gap * positive[i]
            spread[i] += deviation * deviation
    return between
