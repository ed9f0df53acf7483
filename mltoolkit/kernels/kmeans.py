"""k-means on inner products, within each of several classes of rows.

    minimise Σᵢ ‖xᵢ − c(i)‖²,    where ‖x − c‖² = ‖x‖² + ‖s‖² / count² − 2 x·s / count

and s is the sum of a cluster's members. The state is `sums[c, i]` = xᵢ·s for all rows, which at the end gives
the products that the feature mappings need. Each Lloyd step updates it by the rows that move: see `moves`.

The runs for all classes and all numbers of clusters take their steps together, and so share each pass over
X or XXᵀ.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import allocating, inner, kernel
from mltoolkit.kernels.moves import add_moves, add_squares, list_moves
from mltoolkit.kernels.native import lanes
from mltoolkit.kernels.rows import Parts, Rows, below, csr_parts, csr_room
from mltoolkit.kernels.seeding import nearest_seeds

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
    (k, n), runs, real, entries = sums.shape, len(firsts) - 1, norms.dtype, 2 * clusters.size
    classes = runs // len(clusters)
    # Of each run: its rows' clusters (−1 in other classes), what they know, and which of them may have moved.
    before, after = np.empty((runs, n), np.int32), np.empty((runs, n), np.int32)
    own, bounds = np.empty((runs, n), real), np.empty((runs, n), real)
    movers, listed = np.empty((runs, n), np.uint32), np.empty(runs, np.int64)
    # Of each cluster: its size, ‖s‖² and its line, as `_compare` takes it.
    counts, squares, lines = np.zeros(k, np.int64), np.zeros(k, np.float64), np.empty((k, 3), real)
    # Of a step: M, the clusters that it changes, and where each run's end in that list.
    moves = np.empty(entries, real), np.empty(entries, np.uint32), np.zeros(k + 2, np.int64)
    some_clusters, ends = np.empty((2, k), np.int64), np.zeros(runs + 1, np.int64)
    errors, gaps, rivals = np.empty(n, real), np.empty(n, real), np.empty(n, np.int32)
    room = np.empty(batch, real), np.empty((batch[0], n) if len(X) == 1 else (1, csr_room(*batch)), real)

    for run in range(runs):
        m, seeded, listed[run] = firsts[run + 1] - firsts[run], clusters[run // classes], n
        first = run % classes * m
        for i in range(n):
            before[run, i], own[run, i], movers[run, i], errors[i] = -1, -np.inf, i, slack * norms[i]
            after[run, i] = seeded[i] - first if (first <= seeded[i]) & (seeded[i] < first + m) else -1
    for c in range(k):
        for i in range(n):
            sums[c, i] = 0

    for step in range(MAX_STEPS):
        for run in range(runs):
            first, last, ends[run + 1] = firsts[run], firsts[run + 1], ends[run]
            its_moves = moves[0], moves[1], moves[2][first : last + 2]
            list_moves(before[run], after[run], movers[run][: listed[run]], its_moves)
            for c in range(first, last):
                some_clusters[0, ends[run + 1]] = c
                ends[run + 1] += moves[2][c + 1] > moves[2][c]
        changed = some_clusters[0][: ends[runs]]
        if not len(changed):
            break

        add_squares(moves, changed, sums, squares)  # ‖s + δ‖² = ‖s‖² + δ·s + δ·(s + δ)
        add_moves(X, pairs, costs, moves, changed, sums, room, some_clusters[1])
        add_squares(moves, changed, sums, squares)
        for c in changed:
            counts[c] = counts[c] if step else moves[2][c + 1] - moves[2][c]
            lines[c, 0], lines[c, 1] = squares[c] / (counts[c] * counts[c]), -2 / counts[c]
            lines[c, 2] = slack * lines[c, 0] if counts[c] > 1 else np.inf  # a lone member stays

        for run in range(runs if step < MAX_STEPS - 1 else 0):
            first, last, known = firsts[run], firsts[run + 1], (own[run], bounds[run], rivals)
            if ends[run] == ends[run + 1]:
                listed[run] = 0
                continue
            its = sums[first:last], lines[first:last]
            _compare(*its, changed[ends[run] : ends[run + 1]], first, after[run], known)
            for i in range(n):
                gaps[i] = bounds[run, i] - (own[run, i] - errors[i])
            listed[run] = below(gaps, real.type(0), movers[run])
            _reassign(*its, errors, after[run], counts[first:last], known, movers[run][: listed[run]])
            if _refill(after[run], counts[first:last], norms, own[run], bounds[run]):
                listed[run] = below(norms, real.type(np.inf), movers[run])

    for c in range(k):
        scale = sums.dtype.type(1 / counts[c])
        for i in range(n):
            sums[c, i] *= scale
    for run in range(runs):
        found, first = clusters[run // classes], run % classes * (firsts[run + 1] - firsts[run])
        for i in range(n):
            found[i] = first + after[run, i] if after[run, i] >= 0 else found[i]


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
    sums: Array, lines: Array, errors: Array, clusters: Array, counts: Array, known: Parts, doubtful: Array
) -> None:
    """Move the `doubtful` rows that gain more than their rounding `errors`, lest ties go on for ever."""
    own, bounds, rivals = known
    for i in doubtful:
        if rivals[i] < 0:
            least, owner = own.dtype.type(np.inf), clusters[i]
            for c in range(len(sums)):
                value = lines[c, 0] + lines[c, 1] * sums[c, i]
                if value < least and c != owner:
                    least, rivals[i] = value, c
            bounds[i] = least
        if bounds[i] < own[i] - errors[i]:
            counts[np.uint32(clusters[i])] -= 1
            counts[np.uint32(rivals[i])] += 1
            clusters[i], own[i] = rivals[i], bounds[i]


@inner
def _refill(clusters: Array, counts: Array, norms: Array, own: Array, bounds: Array) -> bool:
    """Restart each emptied cluster from the row farthest from its centre, and void that row's bound."""
    refilled = False
    for c in range(len(counts)):
        if counts[c] == 0:
            far, gap = 0, -np.inf
            for i in range(len(clusters)):
                if norms[i] + own[i] > gap and counts[clusters[i]] > 1:
                    far, gap = i, norms[i] + own[i]
            counts[clusters[far]] -= 1
            clusters[far], counts[c], bounds[far], refilled = c, 1, -np.inf, True
    return refilled


refill = kernel(_refill)
