"""Regression targets in which NaN marks an unknown cell."""

import numpy as np

from mltoolkit.core.types import Array

_MOST_COST = 2


def signed(Y: Array, known: Array | None) -> Array:
    """The labels as ±1."""
    signs = np.where(Y, 1.0, -1.0)
    return signs if known is None else np.where(known, signs, np.nan)


def labelled_rows(targets: Array) -> Array:
    """The rows that have a known cell."""
    return np.flatnonzero(~np.isnan(targets).all(axis=1))


def filled(targets: Array) -> Array:
    """Targets on all n rows whose linear fit is, on average, that of the complete ones.

    An unknown cell gets the mean of its column's nⱼ known cells, and those lie n / nⱼ times as far from it.
    """
    if not (unknown := np.isnan(targets)).any():
        return targets
    counts = np.maximum(len(targets) - unknown.sum(axis=0), 1)
    means = np.nansum(targets, axis=0) / counts
    return means + np.where(unknown, 0, targets - means) * (len(targets) / counts)


def fitted_alone(known: Array, power: int) -> list[int]:
    """The columns that get a fit on their own rows, if a fit's cost grows with that power of its rows.

    All do if that costs at most two fits on all rows. Otherwise those two go to the columns that are known
    far less often than others, because `filled` would magnify their noise most.
    """
    shares = known.mean(axis=0)
    order = np.argsort(shares, kind="stable")
    affordable = order[np.cumsum(shares[order] ** power) <= _MOST_COST]
    limit = np.inf if len(affordable) == len(shares) else shares.max() / 2
    return [int(column) for column in affordable if 0 < shares[column] < limit]
