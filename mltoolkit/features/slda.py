"""Simplified linear discriminant analysis (Guo et al. 2019, Eq. 8 to 11)."""

import math

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import allocating, inner
from mltoolkit.kernels.native import dot

SCATTERS = ("averaged", "summed", "unsquared")


def separability(mapped: Array, y: Array, scatter: str) -> float:
    """J = ‖mean₊ − mean₋‖² / (scatter₊ + scatter₋) of features × samples.

    A class's scatter is the mean or the sum of its squared distances to its mean, or the mean distance.
    """
    return _separability(mapped, y, scatter != "summed", scatter != "unsquared")


@allocating
def _separability(mapped: Array, y: Array, averaged: bool, squared: bool) -> float:
    n, positives, inside, outside = len(y), 0, 0.0, 0.0
    spread, room = np.zeros(n, mapped.dtype), np.empty((3, n), mapped.dtype)
    for i in range(n):
        room[0, i], room[1, i] = y[i], not y[i]
        positives += y[i]
    between = _scatter(mapped, positives, spread, room)
    for i in range(n):
        term = spread[i] if squared else math.sqrt(spread[i])
        inside, outside = inside + term * room[0, i], outside + term * room[1, i]
    within = inside / positives + outside / (n - positives) if averaged else inside + outside
    return between / within if between > 0 else 0.0


@inner
def _scatter(mapped: Array, positives: int, spread: Array, room: Array) -> float:
    """Add each row's squared distance from its class's mean to `spread`. Returns that between the means."""
    positive, negative, shifted = room[0], room[1], room[2]
    real, n, between = mapped.dtype.type, len(spread), 0.0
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
