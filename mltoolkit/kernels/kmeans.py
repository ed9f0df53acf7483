"""k-means on inner products, within each of several classes of rows.

    minimise Σᵢ ‖xᵢ − c(i)‖²,    where ‖x − c‖² = ‖x‖² + ‖s‖² / count² − 2 x·s / count

and s is the sum of a cluster's members. The state is `sums[c, i]` = xᵢ·s for all rows, which at the end gives
the products that the feature mappings need. A Lloyd step writes its moves as a sparse matrix M, clusters ×
rows, of +1 for a row that joins and −1 for one that leaves. Then

    sums += M (XXᵀ)  for a cluster with few moves,    sums += (MX) Xᵀ  for one with many.

The runs for all classes and all numbers of clusters take their steps together, and so share each pass over
X or XXᵀ.

A tuple of one array is a dense matrix and one of three is sparse. Numba compiles only the branch in use.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import allocating, inner, kernel
from mltoolkit.kernels.native import N, T, axpy, gemm, lanes
from mltoolkit.kernels.rows import Parts, Rows, add_csr_products, add_row, csr_parts, csr_room, row_times
from mltoolkit.kernels.seeding import add_products, nearest_seeds

MAX_STEPS = 100
_DENSE_BATCH = 128
_TILE = 1024
"""What so many rows know of the centres stays in the first cache."""


class KMeans:
    """Rows to cluster, with their Gram matrix if there is one. Without it they must be sparse."""

    def __init__(self, rows: Rows, gram: Array | None = None) -> None:
        self.rows, self.X = rows, rows.arrays
        self.slack = 16 * np.finfo(rows.dtype).eps
        n, d = rows.n, rows.d
        # Measured nanoseconds for an entry of M, for a batch of clusters, and for a cluster in a batch.
        if gram is None:
            self.pairs: Parts = (*self.X, *csr_parts(rows.X.tocsc()))
            per_row = np.square(np.diff(self.pairs[-1]), dtype=float).sum() / n + 20
        else:
            self.pairs, per_row = (gram,), 0.12 * n + 10
        if rows.parts:
            self.batch, self.costs = lanes(rows.dtype), (per_row, 1.0 * rows.X.nnz + 3 * n, 0.2 * n + 1.5 * d)
        else:
            self.batch, self.costs = _DENSE_BATCH, (per_row, 0.4 * n * d, (0.02 * d + 0.4) * n)

    def seed(self, classes: Array, draws: Array, sizes: Sequence[int]) -> Array:
        """For each of the rising `sizes` m, every row's nearest among m k-means++ seeds of its class.

        Class k draws its seeds by the uniform numbers `draws[:, k]`, and has the clusters from k · m on.
        """
        return nearest_seeds(self.pairs, self.rows.norms, classes, draws, np.array(sizes))

    def lloyd(self, clusters: Array, classes: int, sizes: Sequence[int]) -> Array:
        """Improve what `seed` gave, in place, until no row moves.

        Returns the centres' products with all rows: classes · m of them for one size after another.
        """
        firsts = np.array([0, *accumulate(m for m in sizes for _ in range(classes))])
        sums = np.empty((firsts[-1], self.rows.n), self.rows.dtype)
        batch = min(len(sums), self.batch), self.rows.d
        _lloyd(self.X, self.pairs, self.costs, batch, self.rows.norms, self.slack, firsts, clusters, sums)
        return sums


@allocating
def _lloyd(
    X: Parts,
    pairs: Parts,
    costs: tuple[float, float, float],
    batch: tuple[int, int],
    norms: Array,
    slack: float,
    firsts: Array,
    clusters: Array,
    sums: Array,
) -> None:
    """A run is one class at one size. It has the clusters from its entry in `firsts` to the next."""
    (k, n), runs, real = sums.shape, len(firsts) - 1, norms.dtype
    classes, active, ends = runs // len(clusters), np.empty(runs, np.bool_), np.zeros(runs + 1, np.int64)
    before, after = np.empty((runs, n), np.int32), np.empty((runs, n), np.int32)  # −1 in other classes
    own, bounds, rivals = np.empty((runs, n), real), np.empty((runs, n), real), np.empty(n, np.int32)
    counts, squares, lines = np.zeros(k, np.int64), np.zeros(k, np.float64), np.empty((k, 3), real)
    moves = (
        np.empty(2 * clusters.size, real),
        np.empty(2 * clusters.size, np.uint32),
        np.zeros(k + 2, np.int64),
    )
    room = np.empty(batch, real), np.empty((batch[0], n) if len(X) == 1 else (1, csr_room(*batch)), real)
    some_rows, listed = np.empty(n, np.uint32), np.empty((2, k), np.int64)
    for run in range(runs):
        m, seeded, active[run] = firsts[run + 1] - firsts[run], clusters[run // classes], True
        first = run % classes * m
        for i in range(n):
            before[run, i], own[run, i] = -1, -np.inf
            after[run, i] = seeded[i] - first if (first <= seeded[i]) & (seeded[i] < first + m) else -1
    for c in range(k):
        for i in range(n):
            sums[c, i] = 0
    for step in range(MAX_STEPS):
        for run in range(runs):
            first, last = firsts[run], firsts[run + 1]
            now = after[run][: n * active[run]]
            _list_moves(before[run], now, some_rows, (moves[0], moves[1], moves[2][first : last + 2]))
            ends[run + 1] = ends[run]
            for c in range(first, last):
                listed[0, ends[run + 1]] = c
                ends[run + 1] += moves[2][c + 1] > moves[2][c]
        changed = listed[0][: ends[runs]]
        if not len(changed):
            break
        _add_squares(moves, changed, sums, squares)  # ‖s + δ‖² = ‖s‖² + δ·s + δ·(s + δ)
        _add_moves(X, pairs, costs, moves, changed, sums, room, listed[1])
        _add_squares(moves, changed, sums, squares)
        for c in changed:
            counts[c] = counts[c] if step else moves[2][c + 1] - moves[2][c]
            lines[c, 0], lines[c, 1] = squares[c] / (counts[c] * counts[c]), -2 / counts[c]
            lines[c, 2] = slack * lines[c, 0] if counts[c] > 1 else np.inf  # a lone member stays
        for run in range(runs if step < MAX_STEPS - 1 else 0):
            if active[run]:
                its, known = slice(firsts[run], firsts[run + 1]), (own[run], bounds[run], rivals)
                _compare(
                    sums[its], lines[its], changed[ends[run] : ends[run + 1]], its.start, after[run], known
                )
                active[run] = _reassign(
                    sums[its], lines[its], norms, slack, after[run], counts[its], known, some_rows
                )
                _refill(after[run], counts[its], norms, own[run], bounds[run])
    for c in range(k):
        scale = sums.dtype.type(1 / counts[c])
        for i in range(n):
            sums[c, i] *= scale
    for run in range(runs):
        found, first = clusters[run // classes], run % classes * (firsts[run + 1] - firsts[run])
        for i in range(n):
            found[i] = first + after[run, i] if after[run, i] >= 0 else found[i]


@inner
def _list_moves(before: Array, after: Array, moved: Array, moves: Parts) -> None:
    """Write one run's rows of M as CSR, from the first of its `starts` on, and bring `before` up to date."""
    (signs, rows, starts), count = moves, 0
    for i in range(len(after)):
        moved[np.uint64(count)] = i
        count += before[i] != after[i]
    for c in range(1, len(starts)):
        starts[c] = 0
    for i in moved[:count]:
        starts[np.uint64(after[i] + 2)] += 1
        if before[i] >= 0:
            starts[np.uint64(before[i] + 2)] += 1
    for c in range(1, len(starts)):
        starts[c] += starts[c - 1]
    for i in moved[:count]:
        for sign, c in ((1, after[i]), (-1, before[i])):
            if c >= 0:
                place = np.uint64(starts[np.uint64(c + 1)])
                signs[place], rows[place] = sign, i
                starts[np.uint64(c + 1)] += 1
        before[i] = after[i]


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
    order: Array,
) -> None:
    """`sums += M X Xᵀ`, multiplied for each cluster in the cheaper order."""
    (signs, rows, starts), (vectors, products) = moves, room
    (batch, d), n, many, gain = vectors.shape, sums.shape[1], 0, 0.0
    for place, c in enumerate(changed):  # those with many moves first, and the others from the end
        saved = (starts[c + 1] - starts[c]) * costs[0] - costs[2]
        if saved * batch > costs[1]:
            order[many], many, gain = c, many + 1, gain + saved
        else:
            order[len(changed) - 1 - place + many] = c
    many *= gain > (many + batch - 1) // batch * costs[1]
    for c in order[many : len(changed)]:
        if len(pairs) == 1:
            _add_dense_rows(pairs[0], moves, c, sums[c])
        else:
            for p in range(starts[c], starts[c + 1]):
                add_products(pairs, np.int64(rows[p]), signs[p], sums[c])
    for first in range(0, many, batch):
        some = order[:many][first : first + batch]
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
    """`total += M[c] @ table`. Memory delivers four rows side by side faster than in turn."""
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
def _compare(sums: Array, lines: Array, changed: Array, base: int, clusters: Array, known: Parts) -> None:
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
            c = np.int32(place if everything else changed[place] - base)
            row, offset, slope, error = sums[c][tile], lines[c, 0], lines[c, 1], lines[c, 2]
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
                value = lines[c, 0] + lines[c, 1] * sums[c, i]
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
