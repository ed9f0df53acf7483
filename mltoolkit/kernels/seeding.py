"""k-means++ seeding on inner products.

`pairs` is a tuple of the Gram matrix alone, or of the arrays of a sparse X by rows and then by columns.
"""

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import allocating, inner, kernel
from mltoolkit.kernels.rows import Parts, add_row


@allocating
def nearest_seeds(pairs: Parts, norms: Array, classes: Array, draws: Array, sizes: Array) -> Array:
    n, real = len(norms), norms.dtype
    out, taken = np.empty((len(sizes), n), np.int32), np.empty(n, np.bool_)
    nearest, gaps, products = np.empty(n, np.int32), np.empty(n, real), np.empty(n, real)
    for side in range(draws.shape[1]):
        count, place = 0, 0
        for i in range(n):  # the rows of other classes are never drawn
            taken[i], nearest[i], gaps[i] = classes[i] != side, 0, np.inf if classes[i] == side else 0
            count += classes[i] == side
        for c in range(sizes[-1]):
            row = _draw(gaps, taken, draws[c, side]) if c else _free(taken, int(draws[0, side] * count))
            gaps[row], nearest[row], taken[row] = 0, c, True
            if len(pairs) == 1:
                products = pairs[0][row]
            else:
                for i in range(n):
                    products[i] = 0
                add_products(pairs, row, norms.dtype.type(1), products)
            _offer(products, norms, row, c, gaps, nearest)
            if c + 1 == sizes[place]:
                for i in range(n):
                    if classes[i] == side:
                        out[place, i] = side * sizes[place] + nearest[i]
                place += 1
    return out


@inner
def _offer(products: Array, norms: Array, seed: int, c: int, gaps: Array, nearest: Array) -> None:
    """Give cluster c the rows that lie nearer to the row `seed` than to any seed before."""
    own, zero, cluster = norms[seed], norms.dtype.type(0), np.int32(c)
    for i in range(len(gaps)):
        gap, least, holder = norms[i] + own - products[i] - products[i], gaps[i], nearest[i]
        gap = gap if gap > zero else zero
        nearest[i], gaps[i] = (
            holder + (cluster - holder) * np.int32(gap < least),
            gap if gap < least else least,
        )


@inner
def _free(taken: Array, skipped: int) -> int:
    """The first index that is not taken, after so many `skipped`."""
    index = 0
    while taken[index] or skipped:
        skipped -= not taken[index]
        index += 1
    return index


@inner
def _total(values: Array) -> float:
    """The sum in float64, as four running sums that do not wait for each other."""
    a = b = c = d = 0.0
    for k in range(len(values) // 4):
        a, b, c, d = a + values[4 * k], b + values[4 * k + 1], c + values[4 * k + 2], d + values[4 * k + 3]
    for k in range(len(values) // 4 * 4, len(values)):
        a += values[k]
    return a + b + c + d


@inner
def _draw(weights: Array, taken: Array, uniform: float) -> int:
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
    return _free(taken, np.int64(0))


draw, offer = kernel(_draw), kernel(_offer)


@inner
def add_products(pairs: Parts, row: int, sign: float, total: Array) -> None:
    """`total += sign · X @ X[row]`, for a sparse X."""
    data, indices, indptr = pairs[:3]
    for p in range(indptr[row], indptr[row + 1]):
        add_row(pairs[3:], np.int64(indices[p]), sign * data[p], total)
