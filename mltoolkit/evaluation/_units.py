"""What `scaling="auto"` learns: each column's unit, and where its tails begin."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.rows import dense

_FENCE = 6
"""A cell is far out at this many times the distance from the median that nine in ten others keep."""
_GAP = 10
"""A factor that sets a cell apart from all smaller ones, or a column apart from a shared unit."""
_MANY = 16
"""Fewer columns than this may look alike by chance."""


class Units(NamedTuple):
    """For each column, NaN becomes `fill` and x becomes (x − offset) / scale, compressed outside `linear`."""

    fill: Array
    offset: Array
    scale: Array
    linear: Array


def compressed(values: Array, low: Array, high: Array) -> Array:
    """The identity from `low` to `high`. Beyond, it keeps the order but grows so slowly that 10⁸ adds ¾."""
    kept = np.clip(values, low, high)
    far = values != kept
    excess = values[far] - kept[far]
    kept[far] += np.sign(excess) * np.log1p(np.log1p(4 * np.minimum(abs(excess), 1e300))) / 4
    return kept


def units_of(X: Matrix) -> Units:
    d = X.shape[1]
    units = Units(np.zeros(d), np.zeros(d), np.ones(d), np.zeros((2, d)))
    is_filled = 2 * (X != 0).sum(axis=0) > X.shape[0]
    comes_sparse = sparse.issparse(X) and 2 * is_filled.sum() <= d
    measured = np.flatnonzero(is_filled | (not comes_sparse))
    columns = dense(X[:, measured]) if sparse.issparse(X) else X
    low, high, levels = np.zeros((3, d))
    for j, column in zip(measured, columns.T, strict=True):
        units.fill[j], low[j], high[j], levels[j] = _core(column[~np.isnan(column)])
    # A shift would fill the zeros of a sparse column.
    units.offset[:] = np.where(sparse.issparse(X) & (low <= 0) & (high >= 0), 0, low)
    # A column that never varied says nothing, and has no unit in which to measure a new value.
    units.scale[:] = np.where(high - low > 8 * np.spacing(abs(high)), high - low, np.inf)
    units.linear[:] = (low - units.offset) / units.scale + [[-0.25], [1.25]]

    sizes, is_graded = np.maximum(abs(low), abs(high)), levels > 2
    if comes_sparse or (is_filled.mean() <= 0.1 and _are_alike(sizes[~is_filled & is_graded])):
        # A measurement among term weights, such as a year, keeps a unit of its own.
        unit = _magnitudes(X[:, ~is_filled])[0]
        shared = (sizes <= _GAP * unit) & ((sizes == 0) | (sizes >= unit / _GAP**2))
        if not comes_sparse:
            shared &= (columns == 0).any(axis=0)
    else:
        shared = _of_one_length(columns, is_graded) | _on_one_grid(columns, low, high, is_graded)
    if shared.any():
        unit, reaches, units.fill[shared] = _shared(sparse.csc_array(X[:, shared]))
        units.offset[shared], units.scale[shared] = 0, unit
        units.linear[:, shared] = np.outer([-1, 1], reaches / unit)
    return units


def _core(values: Array) -> tuple[float, float, float, int]:
    """Without the cells that are far out: the mean, the 1% and 99% quantiles, and the count of values.

    The quantiles are those of the distinct values, so that a column's many zeros do not decide them.
    """
    if not len(values):
        return 0, 0, 0, 0
    values = np.sort(values)
    distances = abs(values - values[(len(values) - 1) // 2])
    if len(others := np.sort(distances[distances > 0])):
        # A code for "unknown" may fill many cells, but is one distinct value.
        usual = min(each[int(0.9 * (len(each) - 1))] for each in (others, np.unique(others)))
        values = values[distances <= _FENCE * usual]
    distinct = np.unique(values)
    cut = len(distinct) // 100
    return values.mean(), distinct[cut], distinct[-1 - cut], len(distinct)


def _magnitudes(X: Matrix) -> tuple[float, float]:
    """Of the cells that are not zero: the 99% quantile, and the greatest that no gap sets apart."""
    sizes = abs(X.data if sparse.issparse(X) else X)
    sizes = np.sort(sizes[sizes > 0])
    if not len(sizes):
        return 1, 1
    start = int(0.9 * (len(sizes) - 1))
    gaps = np.flatnonzero(sizes[start + 1 :] / _GAP > sizes[start:-1])
    sizes = sizes[: start + gaps[0] + 1] if len(gaps) else sizes
    return sizes[-1 - len(sizes) // 100], sizes[-1]


def _shared(X: sparse.csc_array) -> tuple[float, Array, Array]:
    """The unit of all columns; for each, the magnitude beyond which a cell is stray, and the others' mean."""
    (unit, reach), (n, d), cells = _magnitudes(X), X.shape, X.tocoo()
    reaches, beyond = np.full(d, float(reach)), np.bincount(cells.col, abs(cells.data) > reach, d)
    # Large cells that are the rule in their column are its proportion, and no strays.
    for j in np.flatnonzero((beyond > 2) & (2 * beyond > np.diff(X.indptr))):
        reaches[j] = _magnitudes(X.data[X.indptr[j] : X.indptr[j + 1]])[1]
    is_usual = abs(cells.data) <= reaches[cells.col]
    counts = np.maximum(n - np.bincount(cells.col, ~is_usual, d), 1)
    return unit, reaches, np.bincount(cells.col, np.where(is_usual, cells.data, 0), d) / counts


def _are_alike(sizes: Array) -> bool:
    return len(sizes) >= _MANY and bool(np.quantile(sizes, 0.9) <= _GAP * np.quantile(sizes, 0.1))


def _of_one_length(X: Array, is_graded: Array) -> Array:
    """The graded columns, if they form vectors of one length, as an encoder's do."""
    if is_graded.sum() < _MANY:
        return np.zeros_like(is_graded)
    with np.errstate(over="ignore", invalid="ignore"):
        squares = np.nan_to_num(X[:: max(1, len(X) // 500), is_graded]) ** 2
        lengths = squares.sum(axis=1)
        # Against the columns' own variation, because timestamps too give all rows nearly one length.
        by_chance = np.linalg.norm(np.median(abs(squares - np.median(squares, axis=0)), axis=0))
        return is_graded & (np.quantile(abs(lengths - np.median(lengths)), 0.75) < by_chance / 20)


def _on_one_grid(X: Array, low: Array, high: Array, is_graded: Array) -> Array:
    """The columns that take their values from one set, which many of them span, as pixels do."""
    tops = np.fmax.reduce(X, axis=0)
    is_bounded = is_graded & (low >= 0) & (tops <= 2 * high - low)  # a code for "unknown" is no bound
    values, counts = np.unique(tops[is_bounded], return_counts=True)
    if counts.max(initial=0) < _MANY:
        return np.zeros_like(is_graded)
    grid = np.unique(X[:, is_bounded & (tops == values[counts.argmax()])])
    return np.isin(low, grid) & np.isin(high, grid)
