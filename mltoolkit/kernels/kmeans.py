"""k-means on inner products: k-means++ seeding, then Lloyd steps until no row moves.

The state is `sums[c, i]`, the product of row i with the sum of cluster c's members. A step updates it for
the rows that moved only, and at the end it holds the products that the feature mappings need. That update
is the one operation that touches X. It has two forms, told apart by the length of the `source` tuple:
rows of the Gram matrix, and a scatter over sparse columns.
"""

import numpy as np

from mltoolkit._types import Array
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.rows import Rows, csr_parts

MAX_STEPS = 100

Source = tuple[Array, ...]


def gram_source(rows: Rows, n_jobs: int | None) -> Source:
    return (rows.gram(n_jobs),)


def sparse_source(rows: Rows) -> Source:
    return *csr_parts(rows.X), *csr_parts(rows.X.tocsc())


@kernel
def kmeans_by_class(source: Source, norms: Array, y: Array, draws: Array) -> tuple[Array, Array]:
    """`kmeans` on the true rows of `y` and on the false ones, each with a column of `draws`.

    Returns every row's cluster and the centres' products, those of the true rows first.
    """
    m = len(draws)
    clusters, products = np.empty(len(y), np.int32), np.empty((2 * m, len(y)), norms.dtype)
    for side in range(2):
        members, size = np.empty(len(y), np.int64), 0
        for i in range(len(y)):
            members[size] = i
            size += y[i] != side
        found = kmeans(
            source, norms, members[:size], draws[:, side].copy(), products[side * m : side * m + m]
        )
        for k in range(size):
            clusters[members[k]] = found[k] + side * m
    return clusters, products


@kernel
def kmeans(source: Source, norms: Array, members: Array, draws: Array, sums: Array) -> Array:
    """Return the cluster of each row in `members`; no cluster is empty.

    `draws` holds one uniform number per cluster, for the seeding. On return `sums` (clusters × all rows)
    holds the products of the centres with all rows.
    """
    m = len(draws)
    wanted = _seed(source, norms, members, draws, sums)
    current = np.full(len(members), -1, np.int32)
    sums[:] = 0
    counts = _move(source, members, current, wanted, sums)
    for _ in range(MAX_STEPS - 1):
        if m == 1 or not _reassign(sums, counts, norms, members, current, wanted):
            break
        counts = _move(source, members, current, wanted, sums)
    for c in range(m):
        row, scale = sums[c], sums.dtype.type(1 / counts[c])
        for i in range(len(row)):
            row[i] *= scale
    return current


@kernel
def _seed(source: Source, norms: Array, members: Array, draws: Array, scratch: Array) -> Array:
    """Draw the k-means++ seeds and return each member's nearest one."""
    nearest = np.zeros(len(members), np.int32)
    if len(draws) == 1:
        return nearest
    gaps = np.full(len(members), np.inf, norms.dtype)
    taken = np.zeros(len(members), np.bool_)
    chosen, products = np.empty(1, np.int64), scratch[0]
    target, sign = np.zeros(1, np.int32), np.ones(1, norms.dtype)
    pick = int(draws[0] * len(members))
    for c in range(len(draws)):
        chosen[0] = members[pick]
        products[:] = 0
        _add(source, chosen, target, sign, scratch)
        gaps[pick], nearest[pick], taken[pick] = 0, c, True
        own = norms[chosen[0]]
        for k in range(len(members)):
            i = np.uint64(members[k])
            gap = max(norms[i] + own - products[i] - products[i], norms.dtype.type(0))
            nearest[k] = c if gap < gaps[k] else nearest[k]
            gaps[k] = min(gap, gaps[k])
        if c + 1 < len(draws):
            pick = draw(gaps, taken, draws[c + 1])
    return nearest


@kernel
def _total(values: Array) -> float:
    """The sum in float64, as four running sums that do not wait for each other."""
    a = b = c = d = 0.0
    for k in range(len(values) // 4):
        a, b, c, d = a + values[4 * k], b + values[4 * k + 1], c + values[4 * k + 2], d + values[4 * k + 3]
    for value in values[len(values) // 4 * 4 :]:
        a += value
    return a + b + c + d


@kernel
def draw(weights: Array, taken: Array, uniform: float) -> int:
    """An index drawn in proportion to `weights`; the first free one if they are all zero."""
    left, start = uniform * _total(weights), 0
    while start + 128 < len(weights):
        block = _total(weights[start : start + 128])
        if block > left:
            break
        left -= block
        start += 128
    for k in range(start, len(weights)):
        left -= weights[k]
        if left < 0:
            return k
    free = 0
    while taken[free]:
        free += 1
    return free


@kernel
def _reassign(
    sums: Array, counts: Array, norms: Array, members: Array, current: Array, wanted: Array
) -> bool:
    """Write each member's nearest centre to `wanted`, and tell whether any differs from `current`."""
    real = sums.dtype.type
    squares = np.zeros(len(counts))
    for k in range(len(members)):
        squares[current[k]] += sums[current[k], members[k]]
    offsets, slopes = np.empty(len(counts), sums.dtype), np.empty(len(counts), sums.dtype)
    for c in range(len(counts)):
        offsets[c], slopes[c] = squares[c] / counts[c] ** 2, -2 / counts[c]
    best, nearest = _nearest(sums, offsets, slopes)
    # A row moves only for a gain above rounding error; else ties between centres would never settle.
    slack, moved = real(16 * np.finfo(sums.dtype).eps), False
    gaps = np.empty(len(members), sums.dtype)
    for k in range(len(members)):
        i, c = members[k], current[k]
        gaps[k] = norms[i] + best[i]
        if best[i] < offsets[c] + slopes[c] * sums[c, i] - slack * (norms[i] + offsets[c]) and counts[c] > 1:
            wanted[k], moved = nearest[i], True
    refill(wanted, gaps, len(counts))
    return moved


@kernel
def _nearest(sums: Array, offsets: Array, slopes: Array) -> tuple[Array, Array]:
    """For every row, the least ‖c‖² − 2x·c and the first centre that has it."""
    n = sums.shape[1]
    best, nearest = np.full(n, np.inf, sums.dtype), np.zeros(n, np.int32)
    for c in range(len(sums)):
        row, offset, slope, index = sums[c], offsets[c], slopes[c], np.int32(c)
        for i in range(n):
            value, least, holder = offset + slope * row[i], best[i], nearest[i]
            # Arithmetic, as a conditional would compile to a masked store, which is slow on AMD.
            nearest[i] = holder + (index - holder) * np.int32(value < least)
            best[i] = min(value, least)
    return best, nearest


@kernel
def _count(clusters: Array, m: int) -> Array:
    counts = np.zeros(m, np.int64)
    for c in clusters:
        counts[c] += 1
    return counts


@kernel
def refill(clusters: Array, gaps: Array, m: int) -> None:
    """Restart each emptied cluster from the row that lies farthest from its centre."""
    counts = _count(clusters, m)
    for c in range(m):
        if counts[c] == 0:
            far = -1
            for k in range(len(clusters)):
                if counts[clusters[k]] > 1 and (far < 0 or gaps[k] > gaps[far]):
                    far = k
            counts[clusters[far]] -= 1
            clusters[far], counts[c] = c, 1


@kernel
def _move(source: Source, members: Array, current: Array, wanted: Array, sums: Array) -> Array:
    """Put every member in its wanted cluster, and return the cluster sizes."""
    rows, targets = np.empty(2 * len(members), np.int64), np.empty(2 * len(members), np.int32)
    signs, size = np.empty(2 * len(members), sums.dtype), 0
    for k in range(len(members)):
        if current[k] != wanted[k]:
            for cluster, sign in ((current[k], -1), (wanted[k], 1)):
                if cluster >= 0:
                    rows[size], targets[size], signs[size] = members[k], cluster, sign
                    size += 1
            current[k] = wanted[k]
    _add(source, rows[:size], targets[:size], signs[:size], sums)
    return _count(current, len(sums))


@kernel
def _add(source: Source, rows: Array, targets: Array, signs: Array, sums: Array) -> None:
    """`sums[target] += sign · X @ X[row]` for each triple. Numba compiles only the branch that applies."""
    if len(source) == 1:
        _add_gram(source[0], rows, targets, signs, sums)
    else:
        _add_sparse(source, rows, targets, signs, sums)


@kernel
def _add_gram(gram: Array, rows: Array, targets: Array, signs: Array, sums: Array) -> None:
    for k in range(len(rows)):
        total, row, sign = sums[targets[k]], gram[rows[k]], signs[k]
        for i in range(len(row)):
            total[i] += sign * row[i]


@kernel
def _add_sparse(source: Source, rows: Array, targets: Array, signs: Array, sums: Array) -> None:
    data, indices, indptr, column_data, column_rows, column_starts = source
    first, following = np.full(len(sums), -1), np.empty(len(rows), np.int64)  # a linked list per target
    for k in range(len(rows)):
        following[k], first[targets[k]] = first[targets[k]], k
    change = np.zeros(len(column_starts) - 1, data.dtype)
    for c in range(len(sums)):
        k, total = first[c], sums[c]
        while k >= 0:
            for p in range(np.uint64(indptr[rows[k]]), np.uint64(indptr[rows[k] + 1])):
                change[indices[p]] += signs[k] * data[p]
            k = following[k]
        k = first[c]
        while k >= 0:
            for j in indices[indptr[rows[k]] : indptr[rows[k] + 1]]:
                weight, change[j] = change[j], 0
                if weight != 0:
                    for p in range(np.uint64(column_starts[j]), np.uint64(column_starts[j + 1])):
                        total[column_rows[p]] += weight * column_data[p]
            k = following[k]
