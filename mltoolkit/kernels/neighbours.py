"""Exact nearest neighbours, in memory that grows linearly. Equal distances go to the lower row index."""

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import inner, kernel
from mltoolkit.kernels.native import dot
from mltoolkit.kernels.rows import Rows, below
from mltoolkit.kernels.threads import blocks, parallel_map, thread_count

_MOST_COMPARED = 64


def nearest(
    rows: Rows, queries: Rows | None, k: int, budget: float, n_jobs: int | None, *, exact: bool = True
) -> tuple[Array, Array]:
    """The indices and squared distances of each query's k nearest rows, nearest first.

    Without `queries`, each row gets its nearest other rows. A float32 product with a bound on its error
    leaves a few candidates, whose distances are then summed directly in float64. Without `exact`, that
    is done only where the bounds leave their order open: the indices are the same, the distances rough.
    """
    asked = queries or rows
    in_range = 1e-12 < max(rows.norms.max(), asked.norms.max()) < 1e24
    rough = rows.astype(np.float32 if in_range else np.float64)
    terms = np.diff(rows.X.indptr).max() if rows.parts else rows.d
    error = (terms + 8) * float(np.finfo(rough.dtype).eps)
    lower, upper = ((rows.norms * (1 + side * error)).astype(rough.dtype) for side in (-1, 1))
    margins = 2 * error * asked.norms + (terms + 8) * float(np.finfo(rough.dtype).tiny)
    indices, squares = np.zeros((asked.n, k), np.int32), np.full((asked.n, k), np.inf)
    ours, theirs = asked.arrays, rows.arrays

    def search(block: slice) -> None:
        products = rough.products(asked.X[block])
        bounds = np.empty(min(max(32, 4 * k), rows.n), rough.dtype), np.empty(k, rough.dtype)
        room = (
            *bounds,
            np.empty(rows.n, np.int32),
            np.empty(k, np.int32),
            np.empty(0 if rows.parts else rows.d),
        )
        given = (
            products,
            lower,
            upper,
            asked.norms,
            margins,
            ours,
            theirs,
            block.start,
            queries is None,
            exact,
        )
        _search(*given, indices, squares, room)

    size = min(64 if rows.parts else 128, budget / thread_count(n_jobs) / (8 * (rows.n + rows.d)))
    parallel_map(search, blocks(asked.n, size), n_jobs)
    return indices, squares


def nearest_by_prefix(X: Array, queries: Array | None, k: int, n_jobs: int | None) -> Array:
    """The neighbours under the first 1, 2, … d columns (d × queries × k), adding a column at a time."""
    columns, asked = np.ascontiguousarray(X.T), np.ascontiguousarray(X if queries is None else queries)
    indices = np.empty((X.shape[1], len(asked), k), np.int32)

    def search(block: slice) -> None:
        room = np.empty(len(X)), np.empty(len(X), np.int32), np.empty(k)
        _search_prefixes(columns, asked, block.start, block.stop, queries is None, indices, room)

    parallel_map(search, blocks(len(asked), 64), n_jobs)
    return indices


@inner
def _insert(squares: Array, indices: Array, square: float, index: int) -> None:
    """Put a candidate that beats the last entry into the sorted list, behind its equals."""
    place = len(squares) - 1
    while place > 0 and square < squares[place - 1]:
        squares[place], indices[place] = squares[place - 1], indices[place - 1]
        place -= 1
    squares[place], indices[place] = square, index


@kernel
def _search(
    products: Array,
    lower: Array,
    upper: Array,
    norms: Array,
    margins: Array,
    ours: tuple[Array, ...],
    theirs: tuple[Array, ...],
    first: int,
    skip_self: bool,
    exact: bool,
    indices: Array,
    squares: Array,
    room: tuple[Array, ...],
) -> None:
    """`lower` and `upper` bound ‖y‖², so that with −2x·y and x's margin they bound ‖x − y‖² − ‖x‖²."""
    n, (minima, bounds, found, unused, differences) = len(lower), room
    for b in range(len(products)):
        i, row = first + b, products[b]
        if skip_self:
            row[i] = -np.inf
        # Minima of interleaved groups take no branches, and k rows are at least as near as the kth of them.
        for g in range(len(minima)):
            minima[g] = np.inf
        for start in range(0, n, len(minima)):
            values, highs, lows = row[start:], upper[start:], lower[start:]
            for g in range(len(minima) if len(minima) < n - start else n - start):
                twice, least = values[g] + values[g], minima[g]
                bound, values[g] = highs[g] - twice, lows[g] - twice
                minima[g] = bound if bound < least else least
        for place in range(len(bounds)):
            bounds[place] = np.inf
        for bound in minima:
            if bound < bounds[-1]:
                _insert(bounds, unused, bound, np.int32(0))
        size = below(row, bounds[-1] + margins[i], found)
        for j in found[:size]:
            overlaps, reach = 0, row[j] + (upper[j] - lower[j]) + margins[i]
            for other in found[: 0 if exact or size > _MOST_COMPARED else size]:
                ends = row[other] + (upper[other] - lower[other]) + margins[i]
                overlaps += (row[other] <= reach) & (row[j] <= ends)
            if overlaps == 1:  # with itself
                square = norms[i] + (row[j] + reach - margins[i]) / 2
            else:
                square = _squared_distance(ours, i, theirs, j, differences)
            if square < squares[i, -1]:
                _insert(squares[i], indices[i], square, j)


@inner
def _squared_distance(
    ours: tuple[Array, ...], i: int, theirs: tuple[Array, ...], j: int, room: Array
) -> float:
    total = 0.0
    if len(ours) == 1:  # Numba compiles only the branch that applies
        x, y = ours[0][i], theirs[0][j]
        for f in range(len(x)):
            room[f] = x[f] - y[f]
        total = dot(len(x), room, 1, room, 1)
    else:
        x, x_columns, x_starts = ours
        y, y_columns, y_starts = theirs
        a, b = x_starts[i], y_starts[j]
        while a < x_starts[i + 1] and b < y_starts[j + 1]:
            take_x, take_y = x_columns[a] <= y_columns[b], y_columns[b] <= x_columns[a]
            total += (x[a] * take_x - y[b] * take_y) ** 2
            a, b = a + take_x, b + take_y
        for value in x[a : x_starts[i + 1]]:
            total += value * value
        for value in y[b : y_starts[j + 1]]:
            total += value * value
    return total


@kernel
def _search_prefixes(
    columns: Array,
    queries: Array,
    first: int,
    last: int,
    skip_self: bool,
    out: Array,
    room: tuple[Array, ...],
) -> None:
    n, k = columns.shape[1], out.shape[2]
    totals, found, best = room
    for i in range(first, last):
        totals[:] = 0
        if skip_self:
            totals[i] = np.inf
        for f in range(len(columns)):
            column, value, indices = columns[f], queries[i, f], out[f, i]
            for j in range(n):
                totals[j] += (column[j] - value) ** 2
            limit = np.inf if f == 0 else 0.0
            for j in out[f - 1, i, : k if f else 0]:  # k rows are at least this near: the last neighbours
                limit = max(limit, totals[j])
            best[:] = np.inf
            for j in found[: below(totals, limit, found)]:
                if totals[j] < best[k - 1]:
                    _insert(best, indices, totals[j], j)
