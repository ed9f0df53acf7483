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
    out, members = np.empty((len(sizes), n), np.int32), np.empty(n, np.uint32)
    nearest, gaps, products = np.empty(n, np.int32), np.empty(n, real), np.empty(n, real)
    for side in range(draws.shape[1]):
        count, place, taken = 0, 0, np.zeros(n, np.bool_)
        for i in range(n):
            members[count], nearest[i], gaps[i] = i, 0, np.inf
            count += classes[i] == side
        for c in range(sizes[-1]):
            pick = _draw(gaps[:count], taken, draws[c, side]) if c else np.int64(draws[0, side] * count)
            gaps[pick], nearest[pick], taken[pick], row = 0, c, True, np.int64(members[pick])
            if len(pairs) == 1:
                products = pairs[0][row]
            else:
                for i in range(n):
                    products[i] = 0
                add_products(pairs, row, norms.dtype.type(1), products)
            _offer(products, norms, row, c, members[:count], gaps, nearest)
            if c + 1 == sizes[place]:
                for k in range(count):
                    out[place, members[k]] = side * sizes[place] + nearest[k]
                place += 1
    return out


@inner
def _offer(
    products: Array, norms: Array, seed: int, c: int, members: Array, gaps: Array, nearest: Array
) -> None:
    """Give cluster c the members that lie nearer to the row `seed` than to any seed before."""
    own, zero = norms[seed], norms.dtype.type(0)
    for k in range(len(members)):
        row, least, holder = members[k], gaps[k], nearest[k]
        gap = norms[row] + own - products[row] - products[row]
        gap = gap if gap > zero else zero
        nearest[k], gaps[k] = holder + (c - holder) * (gap < least), gap if gap < least else least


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
    free = 0
    while taken[free]:
        free += 1
    return free


draw = kernel(_draw)


@inner
def add_products(pairs: Parts, row: int, sign: float, total: Array) -> None:
    """`total += sign · X @ X[row]`, for a sparse X."""
    data, indices, indptr = pairs[:3]
    for p in range(indptr[row], indptr[row + 1]):
        add_row(pairs[3:], np.int64(indices[p]), sign * data[p], total)
