"""Updating the products of cluster sums with all rows, when k-means moves rows between the clusters.

The moves are a sparse matrix M, clusters × rows, of +1 for a row that joins and −1 for one that leaves. Then

    sums += M (XXᵀ)  for a cluster with few moves,    sums += (MX) Xᵀ  for one with many.

A tuple of one array is a dense matrix and one of three is sparse. Numba compiles only the branch in use.
"""

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import inner
from mltoolkit.kernels.native import N, T, axpy, gemm
from mltoolkit.kernels.rows import Parts, add_csr_products, add_row, row_times
from mltoolkit.kernels.seeding import add_products


@inner
def list_moves(before: Array, after: Array, moved: Array, moves: Parts) -> None:
    """Write one run's rows of M as CSR, from the first of its `starts` on, and bring `before` up to date.

    Only the rows in `moved` may have changed their cluster.
    """
    (signs, rows, starts), count = moves, 0
    for i in moved:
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
def add_squares(moves: Parts, changed: Array, sums: Array, squares: Array) -> None:
    for c in changed:
        squares[c] += row_times(moves, c, sums[c])


@inner
def add_moves(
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
