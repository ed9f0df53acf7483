"""Distances between all pairs of two sets of rows."""

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.rows import Rows, dense
from mltoolkit.kernels.threads import blocks

_DENSE_VALUES = 2**18
"""Sparse rows are made dense a block at a time."""


def pairwise(first: Rows, second: Rows, metric: str) -> Array:
    """first × second, in `second`'s precision. `metric` is "squared", "euclidean" or "manhattan"."""
    out = np.empty((first.n, second.n), second.dtype)
    if metric == "manhattan":
        _manhattan(
            np.ascontiguousarray(dense(first.X), second.dtype), np.ascontiguousarray(dense(second.X).T), out
        )
        return out
    for block in blocks(first.n, min(64, _DENSE_VALUES / first.d) if second.parts else 1024):
        second.products(first.X[block], out[block])
    noise = 8 * np.finfo(out.dtype).eps
    _from_products(out, first.norms.astype(second.dtype), second.norms, noise, metric == "euclidean")
    return out


@kernel
def _from_products(out: Array, first: Array, second: Array, noise: float, root: bool) -> None:
    zero = out.dtype.type(0)
    for i in range(len(out)):
        row = out[i]
        for j in range(len(row)):
            scale = first[i] + second[j]
            square = scale - row[j] - row[j]
            square = square if square > noise * scale else zero  # a root would magnify the rounding
            row[j] = np.sqrt(square) if root else square


@kernel
def _manhattan(first: Array, columns: Array, out: Array) -> None:
    out[:] = 0
    for top in range(0, len(first), 8):  # each column is used for eight rows while it is in the cache
        for f in range(len(columns)):
            column = columns[f]
            for i in range(top, min(top + 8, len(first))):
                row, value = out[i], first[i, f]
                for j in range(len(row)):
                    row[j] += abs(column[j] - value)
