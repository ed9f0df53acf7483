"""k-means++ seeding on inner products.

`pairs` is a tuple of the Gram matrix alone, or of the arrays of a sparse X by rows and then by columns.
"""

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import inner, kernel
from mltoolkit.kernels.native import axpy
from mltoolkit.kernels.rows import add_row

Parts = tuple[Array, ...]


@kernel
def nearest_seeds(
    pairs: Parts,
    norms: Array,
    members: Array,
    draws: Array,
    sizes: Array,
    out: Array,
    gaps: Array,
    taken: Array,
    products: Array,
) -> None:
    nearest, size, zero = out[-1], 0, norms.dtype.type(0)
    for c in range(sizes[-1]):
        pick = _draw(gaps, taken, draws[c]) if c else np.int64(draws[0] * len(members))
        gaps[pick], nearest[pick], taken[pick] = 0, c, True
        for i in range(len(products)):
            products[i] = 0
        add_products(pairs, members[pick], 1.0, products)
        own = norms[members[pick]]
        for k in range(len(members)):
            row, least, holder = np.uint64(members[k]), gaps[k], nearest[k]
            gap = norms[row] + own - products[row] - products[row]
            gap = gap if gap > zero else zero
            nearest[k], gaps[k] = holder + (c - holder) * (gap < least), gap if gap < least else least
        if c + 1 == sizes[size]:
            for k in range(len(members)):
                out[size, k] = nearest[k]
            size += 1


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
    """`total += sign · X @ X[row]`."""
    if len(pairs) == 1:
        axpy(len(total), sign, pairs[0][row], 1, total, 1)
    else:
        data, indices, indptr = pairs[:3]
        for p in range(indptr[row], indptr[row + 1]):
            add_row(pairs[3:], np.int64(indices[p]), total.dtype.type(sign * data[p]), total)
