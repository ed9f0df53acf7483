"""k-means on inner products: k-means++ seeding, then Lloyd steps until no row moves.

The state is `sums[c, i]`, the product of row i with the sum of cluster c's members. At the end it holds the
products that the feature mappings need. A step updates it in the cheaper of two ways. If few rows moved, it
adds each one's products with all rows, from the Gram matrix or from X's sparse columns. If many did, it sums
them by cluster and multiplies X by those sums.

A tuple of one array is a dense matrix and one of three is sparse. Numba compiles only the branch in use.
"""

from collections.abc import Sequence

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import inner, kernel
from mltoolkit.kernels.native import N, T, axpy, gemm, lanes
from mltoolkit.kernels.rows import Rows, add_row, csr_parts, csr_products
from mltoolkit.kernels.seeding import Parts, add_products, nearest_seeds

MAX_STEPS = 100
_DENSE_BATCH = 128


class Source:
    """Rows to cluster, with their Gram matrix if there is one. Without it they must be sparse."""

    def __init__(self, rows: Rows, gram: Array | None = None) -> None:
        self.rows, self.X = rows, rows.parts or (np.require(rows.X, requirements=["C", "W"]),)
        n, d = rows.n, rows.d
        # Measured nanoseconds for a moved row, for a batch of clusters, and for a cluster in a batch.
        if gram is None:
            self.pairs: Parts = (*self.X, *csr_parts(rows.X.tocsc()))
            per_row = np.square(np.diff(self.pairs[-1]), dtype=float).sum() / n + 20
        else:
            self.pairs, per_row = (gram,), 0.2 * n + 20
        if rows.parts:
            self.batch, self.costs = lanes(rows.dtype), (per_row, 2.0 * rows.X.nnz + 5 * n, 1.2 * n + 1.5 * d)
        else:
            self.batch, self.costs = _DENSE_BATCH, (per_row, 0.4 * n * d, (0.03 * d + 0.4) * n)

    def seed(self, members: Array, draws: Array, sizes: Sequence[int]) -> Array:
        """For each of the rising `sizes`, every member's nearest among so many k-means++ seeds."""
        nearest = np.zeros((len(sizes), len(members)), np.int32)
        if sizes[-1] > 1:
            gaps, taken = np.full(len(members), np.inf, self.rows.dtype), np.zeros(len(members), bool)
            room = np.empty(self.rows.n, self.rows.dtype)
            nearest_seeds(
                self.pairs, self.rows.norms, members, draws, np.array(sizes), nearest, gaps, taken, room
            )
        return nearest

    def settle(self, members: Array, clusters: Array, sums: Array) -> Array:
        """Take Lloyd steps from `clusters`, and return each member's last one; no cluster is empty.

        On return `sums` (clusters × all rows) holds the products of the centres with all rows.
        """
        (m, n), real, clusters = sums.shape, sums.dtype, clusters.copy()
        batch = min(m, self.batch)
        room = self.rows.room(batch) if self.rows.parts else np.empty(0, real)
        batches = np.empty((batch, self.rows.d), real), np.empty((batch, n), real), room
        by_row = np.zeros((3, n), np.int32), np.zeros((3, n), real)
        by_cluster = np.empty((3, m), np.int64), np.empty((2, m), real), np.empty(m)
        given = self.X, self.pairs, self.costs, self.rows.norms, 16 * float(np.finfo(real).eps)
        _settle(*given, members, clusters, sums, batches, *by_row, *by_cluster)
        return clusters


@kernel
def _settle(
    X: Parts,
    pairs: Parts,
    costs: tuple[float, float, float],
    norms: Array,
    slack: float,
    members: Array,
    wanted: Array,
    sums: Array,
    batches: Parts,
    row_indices: Array,
    row_values: Array,
    cluster_indices: Array,
    cluster_values: Array,
    squares: Array,
) -> None:
    """The last arguments are working room, with a column for each row of X or for each cluster."""
    (m, n), real, size = sums.shape, sums.dtype.type, len(members)
    current, owners, gaps, others = row_indices[0], row_indices[1], row_values[0], row_values[1]
    counts, places, changed = cluster_indices[0], cluster_indices[1], cluster_indices[2]
    offsets, slopes = cluster_values[0], cluster_values[1]
    for c in range(m):
        counts[c], places[c], changed[c] = 0, c, c
        for i in range(n):
            sums[c, i] = 0
    for k in range(size):
        current[k] = -1
        counts[wanted[k]] += 1
    moves, changes = size, m
    for step in range(MAX_STEPS):
        rounds = (changes + len(batches[0]) - 1) // len(batches[0])
        by_cluster = rounds * costs[1] + changes * costs[2] < moves * costs[0]
        if by_cluster:
            _move_by_cluster(X, members, current, wanted, places, changed[:changes], sums, batches)
        for k in range(size):
            if current[k] != wanted[k] and not by_cluster:
                add_products(pairs, members[k], 1.0, sums[wanted[k]])
                if current[k] >= 0:
                    add_products(pairs, members[k], -1.0, sums[current[k]])
            current[k] = owners[np.uint64(members[k])] = wanted[k]
        if m == 1 or step == MAX_STEPS - 1:
            break
        for c in range(m):
            squares[c] = 0
        for k in range(size):
            gaps[k] = sums[np.uint32(current[k]), np.uint64(members[k])]
            squares[np.uint32(current[k])] += gaps[k]
        for c in range(m):  # ‖c‖² − 2x·c = offset + slope · sum
            offsets[c], slopes[c] = squares[c] / (counts[c] * counts[c]), -2 / counts[c]
        centres = offsets, slopes, counts, changed[:changes]
        moves = 2 * _reassign(sums, centres, norms, real(slack), members, wanted, row_indices, row_values)
        if moves == 0:
            break
        _refill(wanted, gaps, counts)
        changes = _list_changed(current, wanted, counts, others, places, changed)
    for c in range(m):
        scale = real(1 / counts[c])
        for i in range(n):
            sums[c, i] *= scale


@inner
def _reassign(
    sums: Array,
    centres: Parts,
    norms: Array,
    slack: float,
    members: Array,
    wanted: Array,
    row_indices: Array,
    row_values: Array,
) -> int:
    """Give each member its nearest centre by ‖c‖² − 2x·c, and return how many that moves.

    A centre that has not changed keeps its distance, so it is enough to look at the rest. `others` holds a
    lower bound for all but a member's own. `gaps` comes as its own sum, and leaves as its squared distance.
    """
    (m, n), (offsets, slopes, counts, changed), moved = sums.shape, centres, 0
    owners, nearest = row_indices[1], row_indices[2]
    gaps, others, best = row_values[0], row_values[1], row_values[2]
    whole, few_members = 4 * len(changed) > 3 * m, 8 * len(members) < n
    for i in range(n):
        best[i], nearest[i] = np.inf, 0
    for place in range(0 if few_members else m if whole else len(changed)):
        index = np.int32(place if whole else changed[place])
        row, offset, slope = sums[index], offsets[index], slopes[index]
        for i in range(n):
            value, least, holder = offset + slope * row[i], best[i], nearest[i]
            value = value if owners[i] != index else least
            # Arithmetic, as a conditional would compile to a masked store, which is slow on AMD.
            nearest[i] = holder + (index - holder) * np.int32(value < least)
            best[i] = value if value < least else least
    for k in range(len(members)):
        at, own = np.uint64(members[k]), np.uint32(wanted[k])
        least, holder, stay = best[at], nearest[at], offsets[own] + slopes[own] * gaps[k]
        # A row moves only for a gain above rounding error; else ties between centres would never settle.
        enough = stay - slack * (norms[at] + offsets[own])
        if few_members or (not whole and others[k] < enough):
            for c in range(m):
                value = offsets[c] + slopes[c] * sums[c, at]
                if value < least and c != own:
                    least, holder = value, np.int32(c)
            others[k] = least
        others[k], gaps[k] = least if whole or least < others[k] else others[k], norms[at] + stay
        if least < enough and counts[own] > 1:
            wanted[k], gaps[k] = holder, norms[at] + least
            moved += 1
    return moved


@inner
def _list_changed(
    current: Array, wanted: Array, counts: Array, others: Array, places: Array, changed: Array
) -> int:
    """List the clusters that gain or lose a member, note each one's place in the list, and count them."""
    changes = 0
    for c in range(len(places)):
        places[c] = -1
    for k in range(len(wanted)):
        if current[k] != wanted[k]:
            places[current[k]] = places[wanted[k]] = 0
            others[k] = others[k] if counts[wanted[k]] > 1 else -np.inf  # it may have been refilled
    for c in range(len(places)):
        if places[c] == 0:
            places[c], changed[changes] = changes, c
            changes += 1
    return changes


@inner
def _move_by_cluster(
    X: Parts,
    members: Array,
    current: Array,
    wanted: Array,
    places: Array,
    changed: Array,
    sums: Array,
    batches: Parts,
) -> None:
    """`places` holds each cluster's place in `changed`."""
    vectors, products, room = batches
    (batch, d), n, real = vectors.shape, sums.shape[1], sums.dtype.type
    for first in range(0, len(changed), batch):
        count = len(changed) - first if len(changed) - first < batch else batch
        for c in range(count):
            for j in range(d):
                vectors[c, j] = 0
        for k in range(len(members)):
            for side in range(2 * (current[k] != wanted[k])):
                cluster, sign, row = current[k] if side else wanted[k], real(1 - 2 * side), members[k]
                if cluster >= 0 and 0 <= places[cluster] - first < count:
                    vector = vectors[places[cluster] - first]
                    if len(X) == 1:
                        axpy(d, sign, X[0][row], 1, vector, 1)
                    else:
                        add_row(X, row, sign, vector)
        if len(X) == 1:
            gemm(T, N, n, count, d, 1.0, X[0], d, vectors, d, 0.0, products, n)
        else:
            csr_products(X, vectors[:count], room, products)
        for c in range(count):
            axpy(n, 1.0, products[c], 1, sums[changed[first + c]], 1)


@inner
def _refill(clusters: Array, gaps: Array, counts: Array) -> None:
    """Count the clusters, and restart each emptied one from the row that lies farthest from its centre."""
    for c in range(len(counts)):
        counts[c] = 0
    for k in range(len(clusters)):
        counts[np.uint32(clusters[k])] += 1
    for c in range(len(counts)):
        if counts[c] == 0:
            far = -1
            for k in range(len(clusters)):
                if counts[clusters[k]] > 1 and (far < 0 or gaps[k] > gaps[far]):
                    far = k
            counts[clusters[far]] -= 1
            clusters[far], counts[c] = c, 1


refill = kernel(_refill)
