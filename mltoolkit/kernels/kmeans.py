"""k-means on inner products, within each of several classes of rows.

    minimise Σᵢ ‖xᵢ − c(i)‖²,    where ‖x − c‖² = ‖x‖² + ‖s‖² / count² − 2 x·s / count

and s is the sum of a cluster's members. The state is `sums[c, i]` = xᵢ·s for all rows, which at the end gives
the products that the feature mappings need. A Lloyd step writes its moves as a sparse matrix M, clusters ×
rows, of +1 for a row that joins and −1 for one that leaves. Then

    sums += M (XXᵀ)  if few rows moved,    sums += (MX) Xᵀ  if many did.

A tuple of one array is a dense matrix and one of three is sparse. Numba compiles only the branch in use.
"""

from collections.abc import Sequence

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import allocating, inner, kernel
from mltoolkit.kernels.native import N, T, axpy, gemm, lanes
from mltoolkit.kernels.rows import Parts, Rows, add_csr_products, add_row, csr_parts, csr_room, row_times
from mltoolkit.kernels.seeding import add_products, nearest_seeds

MAX_STEPS = 100
_DENSE_BATCH = 128
_LAST_CACHE = 2**25
_TILE = 1024
"""What so many rows know of the centres stays in the first cache."""


class KMeans:
    """Rows to cluster, with their Gram matrix if there is one. Without it they must be sparse."""

    def __init__(self, rows: Rows, gram: Array | None = None) -> None:
        self.rows, self.X = rows, rows.parts or (np.require(rows.X, requirements=["C", "W"]),)
        self.slack = 16 * np.finfo(rows.dtype).eps
        n, d = rows.n, rows.d
        # Measured nanoseconds for an entry of M, for a batch of clusters, and for a cluster in a batch.
        if gram is None:
            self.pairs: Parts = (*self.X, *csr_parts(rows.X.tocsc()))
            per_row = np.square(np.diff(self.pairs[-1]), dtype=float).sum() / n + 20
        else:
            self.pairs, per_row = (gram,), (0.12 if gram.nbytes < _LAST_CACHE else 0.2) * n + 10
        if rows.parts:
            self.batch, self.costs = lanes(rows.dtype), (per_row, 2.0 * rows.X.nnz + 5 * n, 0.5 * n + 1.5 * d)
        else:
            self.batch, self.costs = _DENSE_BATCH, (per_row, 0.4 * n * d, (0.03 * d + 0.4) * n)

    def seed(self, classes: Array, draws: Array, sizes: Sequence[int]) -> Array:
        """For each of the rising `sizes` m, every row's nearest among m k-means++ seeds of its class.

        Class k draws its seeds by the uniform numbers `draws[:, k]`, and has the clusters from k · m on.
        """
        return nearest_seeds(self.pairs, self.rows.norms, classes, draws, np.array(sizes))

    def lloyd(self, clusters: Array, classes: int, m: int) -> Array:
        """Improve `clusters` in place until no row moves, and return the centres' products with all rows."""
        sums = np.empty((classes * m, self.rows.n), self.rows.dtype)
        batch = min(m, self.batch), self.rows.d
        _lloyd(self.X, self.pairs, self.costs, batch, self.rows.norms, self.slack, m, clusters, sums)
        return sums


@allocating
def _lloyd(
    X: Parts,
    pairs: Parts,
    costs: tuple[float, float, float],
    batch: tuple[int, int],
    norms: Array,
    slack: float,
    m: int,
    clusters: Array,
    all_sums: Array,
) -> None:
    n, real = len(norms), norms.dtype
    before, after = np.empty(n, np.int32), np.empty(n, np.int32)  # −1 for the rows of other classes
    counts, squares, lines = np.empty(m, np.int64), np.empty(m, np.float64), np.empty((3, m), real)
    moves = np.empty(2 * n, real), np.empty(2 * n, np.uint32), np.empty(m + 2, np.int64)
    known = np.empty(n, real), np.empty(n, real), np.empty(n, np.int32)
    room = np.empty(batch, real), np.empty((batch[0], n) if len(X) == 1 else (1, csr_room(*batch)), real)
    some_rows, some_clusters = np.empty(n, np.uint32), np.empty(m, np.int64)
    for first in range(0, len(all_sums), m):
        sums = all_sums[first : first + m]
        for c in range(m):
            counts[c] = squares[c] = 0
            for i in range(n):
                sums[c, i] = 0
        for i in range(n):
            before[i], known[0][i] = -1, -np.inf
            after[i] = clusters[i] - first if (first <= clusters[i]) & (clusters[i] < first + m) else -1
        for step in range(MAX_STEPS):
            changed = some_clusters[: _list_moves(before, after, some_rows, moves, some_clusters)]
            _add_squares(moves, changed, sums, squares)  # ‖s + δ‖² = ‖s‖² + δ·s + δ·(s + δ)
            _add_moves(X, pairs, costs, moves, changed, sums, room)
            _add_squares(moves, changed, sums, squares)
            for c in changed:
                counts[c] = counts[c] if step else moves[2][c + 1] - moves[2][c]
                lines[0, c], lines[1, c] = squares[c] / (counts[c] * counts[c]), -2 / counts[c]
                lines[2, c] = slack * lines[0, c] if counts[c] > 1 else np.inf  # a lone member stays
            if m == 1 or step == MAX_STEPS - 1:
                break
            _compare(sums, lines, changed, after, known)
            if not _reassign(sums, lines, norms, slack, after, counts, known, some_rows):
                break
            _refill(after, counts, norms, known[0], known[1])
        for c in range(m):
            scale = sums.dtype.type(1 / counts[c])
            for i in range(n):
                sums[c, i] *= scale
        for i in range(n):
            clusters[i] = first + after[i] if after[i] >= 0 else clusters[i]


@inner
def _list_moves(before: Array, after: Array, moved: Array, moves: Parts, changed: Array) -> int:
    """Write M as CSR and bring `before` up to date. List the clusters that change, and count them."""
    (signs, rows, starts), count, changes = moves, 0, 0
    for i in range(len(after)):
        moved[np.uint64(count)] = i
        count += before[i] != after[i]
    for c in range(len(starts)):
        starts[c] = 0
    for i in moved[:count]:
        starts[np.uint64(after[i] + 2)] += 1
        if before[i] >= 0:
            starts[np.uint64(before[i] + 2)] += 1
    for c in range(len(changed)):
        changed[changes] = c
        changes += starts[c + 2] > 0
        starts[c + 2] += starts[c + 1]
    for i in moved[:count]:
        for sign, c in ((1, after[i]), (-1, before[i])):
            if c >= 0:
                place = np.uint64(starts[np.uint64(c + 1)])
                signs[place], rows[place] = sign, i
                starts[np.uint64(c + 1)] += 1
        before[i] = after[i]
    return changes


@inner
def _add_squares(moves: Parts, changed: Array, sums: Array, squares: Array) -> None:
    for c in changed:
        squares[c] += row_times(moves, c, sums[c])


@inner
def _add_moves(
    X: Parts,
    pairs: Parts,
    costs: tuple[float, float, float],
    moves: Parts,
    changed: Array,
    sums: Array,
    room: Parts,
) -> None:
    """`sums += M X Xᵀ`, multiplied in the cheaper order."""
    (signs, rows, starts), (vectors, products) = moves, room
    (batch, d), n = vectors.shape, sums.shape[1]
    rounds = (len(changed) + batch - 1) // batch
    if starts[len(sums)] * costs[0] <= rounds * costs[1] + len(changed) * costs[2]:
        for c in changed:
            if len(pairs) == 1:
                _add_dense_rows(pairs[0], moves, c, sums[c])
            else:
                for p in range(starts[c], starts[c + 1]):
                    add_products(pairs, np.int64(rows[p]), signs[p], sums[c])
        return
    for first in range(0, len(changed), batch):
        some = changed[first : first + batch]
        for place in range(len(some)):
            c, vector = some[place], vectors[place]
            for j in range(d):
                vector[j] = 0
            if len(X) == 1:
                _add_dense_rows(X[0], moves, c, vector)
            else:
                for p in range(starts[c], starts[c + 1]):
                    add_row(X, np.int64(rows[p]), signs[p], vector)
        if len(X) == 1:
            gemm(T, N, n, len(some), d, 1.0, X[0], d, vectors, d, 0.0, products, n)
            for place in range(len(some)):
                axpy(n, 1.0, products[place], 1, sums[some[place]], 1)
        else:
            add_csr_products(X, vectors[: len(some)], products[0], sums, some)


@inner
def _add_dense_rows(table: Array, moves: Parts, c: int, total: Array) -> None:
    """`total += M[c] @ table`. Memory delivers four rows side by side faster than one after another."""
    (signs, rows, starts), zero = moves, total.dtype.type(0)
    last = starts[c + 1] - 1
    for p in range(starts[c], last + 1, 4):
        q, r, s = p + 1 if p < last else p, p + 2 if p + 1 < last else p, p + 3 if p + 2 < last else p
        w, x, y, z = table[rows[p]], table[rows[q]], table[rows[r]], table[rows[s]]
        a, b = signs[p], signs[q] if q > p else zero
        e, f = signs[r] if r > p else zero, signs[s] if s > p else zero
        for i in range(len(total)):
            total[i] += (a * w[i] + b * x[i]) + (e * y[i] + f * z[i])


@inner
def _compare(sums: Array, lines: Array, changed: Array, clusters: Array, known: Parts) -> None:
    """Bring up to date what each row knows of the centres, in terms of ‖c‖² − 2x·c = offset + slope · sum.

    `lines` are the offsets, the slopes and the rounding errors. `known` is the value of a row's own centre,
    a lower bound on all others, and the rival that attains it, or −1. Only a changed centre can lower it.
    """
    (m, n), everything = sums.shape, 4 * len(changed) > 3 * len(sums)
    for first in range(0, n, _TILE):
        tile = slice(first, first + _TILE)
        owners, own, bounds, rivals = clusters[tile], known[0][tile], known[1][tile], known[2][tile]
        for i in range(len(owners)):
            bounds[i], rivals[i] = np.inf if everything else bounds[i], -1
        for place in range(m if everything else len(changed)):
            c = np.int32(place if everything else changed[place])
            row, offset, slope, error = sums[c][tile], lines[0, c], lines[1, c], lines[2, c]
            for i in range(len(owners)):
                value, stay, bound, rival = offset + slope * row[i], own[i], bounds[i], rivals[i]
                own[i] = value - error if owners[i] == c else stay
                value = bound if owners[i] == c else value
                # Arithmetic, as a conditional would compile to a masked store, which is slow on AMD.
                rivals[i] = rival + (c - rival) * np.int32(value < bound)
                bounds[i] = value if value < bound else bound


@inner
def _reassign(
    sums: Array,
    lines: Array,
    norms: Array,
    slack: float,
    clusters: Array,
    counts: Array,
    known: Parts,
    doubtful: Array,
) -> bool:
    """Move the rows that gain more than rounding error, lest ties go on for ever. Returns whether any did."""
    (own, bounds, rivals), count, moved = known, 0, False
    for i in range(len(own)):
        doubtful[np.uint64(count)] = i
        count += bounds[i] < own[i] - slack * norms[i]
    for i in doubtful[:count]:
        if rivals[i] < 0:
            least, owner = own.dtype.type(np.inf), clusters[i]
            for c in range(len(sums)):
                value = lines[0, c] + lines[1, c] * sums[c, i]
                if value < least and c != owner:
                    least, rivals[i] = value, c
            bounds[i] = least
        if bounds[i] < own[i] - slack * norms[i]:
            counts[np.uint32(clusters[i])] -= 1
            counts[np.uint32(rivals[i])] += 1
            clusters[i], own[i], moved = rivals[i], bounds[i], True
    return moved


@inner
def _refill(clusters: Array, counts: Array, norms: Array, own: Array, bounds: Array) -> None:
    """Restart each emptied cluster from the row that lies farthest from its centre, and void its bound."""
    for c in range(len(counts)):
        if counts[c] == 0:
            far, gap = 0, -np.inf
            for i in range(len(clusters)):
                if norms[i] + own[i] > gap and counts[clusters[i]] > 1:
                    far, gap = i, norms[i] + own[i]
            counts[clusters[far]] -= 1
            clusters[far], counts[c], bounds[far] = c, 1, -np.inf


refill = kernel(_refill)
