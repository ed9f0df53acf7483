"""k-means without a Gram matrix, for many dense rows. It takes the same steps as `KMeans`.

Two things spare a step most of its products. Each row keeps a lower bound on how much nearer its own centre
is than any other (Hamerly 2010). A step lowers it by how far the centres drifted, and looks only at the rows
whose bound is used up. And those rows first meet only the centres that moved, which decides nearly all.
"""

from collections.abc import Sequence

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.kmeans import MAX_STEPS, refill
from mltoolkit.kernels.native import N, T, gemm
from mltoolkit.kernels.rows import Rows
from mltoolkit.kernels.seeding import draw, offer
from mltoolkit.kernels.threads import blocks

_BLOCK = 256
_SMALL_PRODUCT = 10**6
"""Up to so many multiplications, OpenBLAS does not copy the matrices first."""


def seed(rows: Rows, draws: Array, sizes: Sequence[int]) -> Array:
    """For each of the rising `sizes`, every row's nearest among so many k-means++ seeds."""
    found = np.zeros((len(sizes), rows.n), np.int32)
    nearest, gaps, taken = found[-1], np.full(rows.n, np.inf, rows.dtype), np.zeros(rows.n, bool)
    for c in range(sizes[-1] if sizes[-1] > 1 else 0):
        pick = draw(gaps, taken, draws[c]) if c else int(draws[0] * rows.n)
        gaps[pick], nearest[pick], taken[pick] = 0, c, True
        offer(rows.X @ rows.X[pick], rows.norms, pick, c, gaps, nearest)
        if c + 1 in sizes:
            found[sizes.index(c + 1)] = nearest
    return found


def lloyd(rows: Rows, clusters: Array, m: int) -> Array:
    """Take Lloyd steps from `clusters`, and return each row's last one; no cluster is empty."""
    clusters, counts = clusters.copy(), np.bincount(clusters, minlength=m)
    centres, moved, search = rows.means(clusters, m), np.arange(m), _Search(rows, m)
    sums = centres * counts[:, None]
    for _ in range(MAX_STEPS - 1 if m > 1 else 0):
        wanted = search.nearest(centres, moved, clusters, counts)
        _move(rows.X, clusters, wanted, sums, counts)
        if not counts.all():
            refill(wanted, counts.copy(), rows.norms, search.own, search.others)
            _move(rows.X, clusters, wanted, sums, counts)
            search.margins[:], search.others[:] = 0, -np.inf
        centres, before = sums / counts[:, None], centres
        drifts = np.linalg.norm(centres - before, axis=1)
        if not drifts.any():
            break
        moved = np.flatnonzero(drifts) if 5 * np.count_nonzero(drifts) < 4 * m else np.arange(m)
        search.margins -= drifts[clusters] + drifts.max()
    return clusters


class _Search:
    """What each row knows of the centres, in terms of ‖c‖² − 2x·c."""

    def __init__(self, rows: Rows, m: int) -> None:
        self.rows, self.X = rows, np.require(rows.X, requirements=["C", "W"])
        self.tiles = np.zeros((-(-rows.n // _BLOCK), rows.d, _BLOCK), rows.dtype)
        """X as transposed blocks, for steps that look at all rows."""
        for tile, block in zip(self.tiles, blocks(rows.n, _BLOCK), strict=True):
            tile[:, : block.stop - block.start] = rows.X[block].T
        self.own = np.zeros(rows.n, rows.dtype)
        self.others = np.full(rows.n, -np.inf, rows.dtype)
        """A lower bound for all other centres; −∞ for a row that has missed a step."""
        self.margins = np.zeros(rows.n)
        shapes = (_BLOCK, rows.d), (m, _BLOCK), (2, _BLOCK)
        self.room = (*(np.empty(shape, rows.dtype) for shape in shapes), np.empty(_BLOCK, np.int32))

    def nearest(self, centres: Array, moved: Array, clusters: Array, counts: Array) -> Array:
        wanted, doubtful = clusters.copy(), self.margins <= 0
        centres = centres.astype(self.rows.dtype)
        offsets, slack = np.einsum("ij,ij->i", centres, centres), 16 * float(np.finfo(centres.dtype).eps)

        def compare(tried: Array) -> None:
            places, rows = np.full(len(centres), -1), np.flatnonzero(doubtful)
            places[tried] = np.arange(len(tried))
            if 3 * len(rows) > len(doubtful):  # gathering them would cost more than it saves
                rows = np.arange(len(doubtful))
            elif tried is moved:
                self.others[~doubtful] = -np.inf
            given = self.X, self.tiles, self.rows.norms, rows, centres[tried], tried, places, offsets, counts
            _compare(*given, slack, wanted, self.own, self.others, self.margins, doubtful, self.room)

        compare(moved)
        if len(moved) < len(centres):
            compare(np.arange(len(centres)))
        return wanted


@kernel
def _compare(
    X: Array,
    tiles: Array,
    norms: Array,
    rows: Array,
    centres: Array,
    tried: Array,
    places: Array,
    offsets: Array,
    counts: Array,
    slack: float,
    clusters: Array,
    own: Array,
    others: Array,
    margins: Array,
    doubtful: Array,
    room: tuple[Array, ...],
) -> None:
    """Compare `rows` with the `centres` that are `tried`. Those that this decides cease to be `doubtful`."""
    block, products, two, nearest = room
    best, second, (count, d), real = two[0], two[1], centres.shape, X.dtype.type
    for first in range(0, len(rows), _BLOCK):
        size = min(_BLOCK, len(rows) - first)
        if len(rows) == len(X):
            tile, step = tiles[first // _BLOCK], max(16, _SMALL_PRODUCT // (d * _BLOCK))
            for c in range(0, count, step):
                some = min(step, count - c)
                gemm(N, N, _BLOCK, some, d, -2.0, tile, _BLOCK, centres[c], d, 0.0, products[c], _BLOCK)
        else:
            for k in range(size):
                copy, row = block[k], X[rows[first + k]]
                for j in range(d):
                    copy[j] = row[j]
            gemm(T, N, size, count, d, -2.0, block, d, centres, d, 0.0, products, _BLOCK)
        for k in range(size):
            best[k], second[k], nearest[k] = np.inf, np.inf, 0
        for place in range(count):
            row, offset, index = products[place], offsets[tried[place]], np.int32(tried[place])
            for k in range(size):
                value, least, holder = offset + row[k], best[k], nearest[k]
                nearest[k] = holder + (index - holder) * np.int32(value < least)
                second[k] = min(second[k], max(value, least))
                best[k] = min(value, least)
        for k in range(size):
            i = rows[first + k]
            c, floor = clusters[i], others[i] if count < len(offsets) else real(np.inf)
            if floor == -np.inf or (places[c] >= 0 and best[k] > floor):  # an untried centre may be nearer
                others[i] = -np.inf
                continue
            stay = offsets[c] + products[places[c], k] if places[c] >= 0 else own[i]
            error = slack * (norms[i] + offsets[c])
            # A row moves only for a gain above rounding error; else ties would never end.
            if best[k] < stay - error and counts[c] > 1:
                clusters[i], own[i], others[i] = nearest[k], best[k], min(floor, min(stay, second[k]))
            else:
                own[i], others[i] = stay, min(floor, second[k] if nearest[k] == c else best[k])
            far, near = max(norms[i] + others[i] - error, 0.0), max(norms[i] + own[i] + error, 0.0)
            margins[i], doubtful[i] = np.sqrt(far) - np.sqrt(near), False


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
