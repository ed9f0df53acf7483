"""k-means without a Gram matrix, for many dense rows. It takes the same steps as `kmeans.kmeans`.

Each row keeps a lower bound on how much nearer its own centre is than any other (Hamerly 2010). A step lowers
it by how far the centres drifted, and looks again only at the rows whose bound is used up. Late steps thus
cost little, which keeps the time linear in n although more rows take more steps.
"""

import numpy as np

from mltoolkit._types import Array
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.kmeans import MAX_STEPS, draw, refill
from mltoolkit.kernels.rows import Rows

_BLOCK = 512


def kmeans_bounded(rows: Rows, draws: Array) -> Array:
    """The cluster of each dense row; no cluster is empty. `draws` holds a uniform number per cluster."""
    m = len(draws)
    clusters, gaps = _seed(rows, draws)
    counts = np.bincount(clusters, minlength=m)
    centres, margins = rows.means(clusters, m), np.zeros(rows.n)
    sums = centres * counts[:, None]
    for _ in range(MAX_STEPS - 1 if m > 1 else 0):
        wanted = clusters.copy()
        _reassign(rows.X, rows.norms, centres.astype(rows.dtype), counts, wanted, margins, gaps)
        _move(rows.X, clusters, wanted, sums, counts)
        if not counts.all():
            refill(wanted, gaps, m)
            _move(rows.X, clusters, wanted, sums, counts)
            margins[:] = 0
        centres, before = sums / counts[:, None], centres
        drifts = np.linalg.norm(centres - before, axis=1)
        if not drifts.any():
            break
        _lower(margins, clusters, drifts)
    return clusters


def _seed(rows: Rows, draws: Array) -> tuple[Array, Array]:
    """k-means++. Returns each row's nearest seed, and its squared distance."""
    nearest, gaps = np.zeros(rows.n, np.int32), np.full(rows.n, np.inf, rows.dtype)
    taken = np.zeros(rows.n, bool)
    for c, uniform in enumerate(draws):
        pick = draw(gaps, taken, uniform) if c else int(uniform * rows.n)
        gaps[pick], nearest[pick], taken[pick] = 0, c, True
        _offer(rows.X @ rows.X[pick], rows.norms, pick, c, gaps, nearest)
    return nearest, gaps


@kernel
def _offer(products: Array, norms: Array, pick: int, cluster: int, gaps: Array, nearest: Array) -> None:
    for i in range(len(gaps)):
        gap = max(norms[i] + norms[pick] - products[i] - products[i], norms.dtype.type(0))
        if gap < gaps[i]:
            gaps[i], nearest[i] = gap, cluster


@kernel
def _reassign(
    X: Array, norms: Array, centres: Array, counts: Array, clusters: Array, margins: Array, gaps: Array
) -> None:
    doubtful, offsets = np.nonzero(margins <= 0)[0], np.zeros(len(centres), X.dtype)
    for c in range(len(centres)):
        for value in centres[c]:
            offsets[c] += value * value
    block = np.empty((_BLOCK, X.shape[1]), X.dtype)
    for first in range(0, len(doubtful), _BLOCK):
        rows = doubtful[first : first + _BLOCK]
        for k in range(len(rows)):
            copy, row = block[k], X[rows[k]]
            for j in range(len(row)):
                copy[j] = row[j]
        products = np.dot(centres, block[: len(rows)].T)
        best, second, nearest = _two_nearest(products, offsets)
        for k, i in enumerate(rows):
            c = clusters[i]
            # A row moves only for a gain above rounding error; else ties would never settle.
            slack = 16 * np.finfo(X.dtype).eps * (norms[i] + offsets[c])
            if best[k] < offsets[c] - 2 * products[c, k] - slack and counts[c] > 1:
                clusters[i] = nearest[k]
            gaps[i] = max(norms[i] + best[k], 0)
            margins[i] = np.sqrt(max(norms[i] + second[k] - slack, 0)) - np.sqrt(gaps[i] + slack)


@kernel
def _two_nearest(products: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """For every column, the two least values of ‖c‖² − 2x·c, and the first centre with the least."""
    n = products.shape[1]
    best, second = np.full(n, np.inf, products.dtype), np.full(n, np.inf, products.dtype)
    nearest = np.zeros(n, np.int32)
    for c in range(len(products)):
        row, offset, index = products[c], offsets[c], np.int32(c)
        for i in range(n):
            value, least, holder = offset - row[i] - row[i], best[i], nearest[i]
            nearest[i] = holder + (index - holder) * np.int32(value < least)
            second[i] = min(second[i], max(value, least))
            best[i] = min(value, least)
    return best, second, nearest


@kernel
def _move(X: Array, clusters: Array, wanted: Array, sums: Array, counts: Array) -> None:
    for i in range(len(X)):
        old, new = clusters[i], wanted[i]
        if old != new:
            for j in range(X.shape[1]):
                sums[old, j] -= X[i, j]
                sums[new, j] += X[i, j]
            counts[old] -= 1
            counts[new] += 1
            clusters[i] = new


@kernel
def _lower(margins: Array, clusters: Array, drifts: Array) -> None:
    largest = drifts.max()
    for i in range(len(margins)):
        margins[i] -= drifts[clusters[i]] + largest
