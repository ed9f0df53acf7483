"""Simplified linear discriminant analysis (Guo et al. 2019, Eq. 8 to 11)."""

import numpy as np

from mltoolkit._types import Array
from mltoolkit.kernels.jit import kernel

SCATTERS = ("averaged", "summed", "unsquared")


def separability(mapped: Array, y: Array, scatter: str) -> float:
    """J = ‖mean₊ − mean₋‖² / (scatter₊ + scatter₋) of features × samples.

    A class's scatter is the mean or the sum of its squared distances to its mean, or the mean distance.
    """
    return _separability(mapped, y, scatter != "summed", scatter == "unsquared")


@kernel
def _separability(mapped: Array, y: Array, average: bool, unsquared: bool) -> float:
    real, n = mapped.dtype.type, len(y)
    positive, negative, positives = np.empty(n, mapped.dtype), np.empty(n, mapped.dtype), 0
    for i in range(n):
        positive[i], negative[i] = y[i], not y[i]
        positives += y[i]
    between, spread, shifted = 0.0, np.zeros(n, mapped.dtype), np.empty(n, mapped.dtype)
    for f in range(len(mapped)):
        row, origin = mapped[f], mapped[f, 0]
        for i in range(n):
            shifted[i] = row[i] - origin
        inside, outside = np.dot(shifted, positive), np.dot(shifted, negative)
        gap = real(inside / positives - outside / (n - positives))
        negative_mean = real(origin + outside / (n - positives))
        between += gap * gap
        for i in range(n):
            deviation = row[i] - negative_mean - gap * positive[i]
            spread[i] += deviation * deviation
    within = 0.0
    for i in range(n):
        size = (positives if y[i] else n - positives) if average else 1
        within += (np.sqrt(spread[i]) if unsquared else spread[i]) / size
    return between / within if between > 0 else 0.0
