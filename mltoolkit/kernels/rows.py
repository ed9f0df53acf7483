"""Rows of X, prepared for computing distances from inner products."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.jit import allocating, inner
from mltoolkit.kernels.native import VECTOR_BYTES, N, T, combine_rows, combine_short_rows, gemm, transpose
from mltoolkit.kernels.threads import blocks, parallel_map

Parts = tuple[Array, ...]
"""A dense matrix alone, or the three arrays of a sparse one."""

_SPARSE_BELOW = 0.25
_MEDIAN_SAMPLE = 101
_STRIDE = 32
_TILE = 64
"""So many rows at a time fill whole cache lines of their products."""


def dense(X: Matrix) -> Array:
    return X.toarray() if sparse.issparse(X) else X


def is_mostly_zero(X: Matrix) -> bool:
    filled = np.count_nonzero(X.data if sparse.issparse(X) else X != 0)
    return filled < _SPARSE_BELOW * X.shape[0] * X.shape[1]


def csr_parts(X: Matrix) -> tuple[Array, Array, Array]:
    """The arrays of a compressed matrix. Unsigned indices spare the kernels a wrap-around test."""
    indices = np.ascontiguousarray(X.indices, np.int32).view(np.uint32)
    return np.ascontiguousarray(X.data), indices, X.indptr.astype(np.int64)


@dataclass
class Frame:
    """The origin and the storage in which a model sees rows.

    ‖x‖² + ‖c‖² − 2x·c cancels when the rows lie far from the origin, so the origin moves to the column
    medians. Unlike means, these keep whole numbers whole and sparse columns sparse. The storage follows
    the density alone, so the same numbers give the same model however they were passed.
    """

    origin: Array
    sparse: bool

    @classmethod
    def of(cls, X: Matrix) -> Self:
        sample = X[:: max(1, X.shape[0] // _MEDIAN_SAMPLE)]
        filled = np.flatnonzero(2 * (sample != 0).sum(axis=0) > sample.shape[0])
        origin = np.zeros(X.shape[1])
        origin[filled] = np.sort(dense(sample[:, filled]), axis=0)[sample.shape[0] // 2]
        return cls(origin, is_mostly_zero(X))

    def shift(self, X: Matrix) -> Matrix:
        if not self.sparse:
            return dense(X) - self.origin
        X = sparse.csr_array(X)
        if self.origin.any():
            X = X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(self.origin[None])
            X.sort_indices()
        return X

    def rows(self, X: Matrix) -> "Rows":
        return Rows(self.shift(X))

    def _declare(self, has: Shapes) -> None:
        has.floats(origin="d")


class Rows:
    """A dense or CSR matrix with its squared row norms."""

    def __init__(self, X: Matrix) -> None:
        self.X, self.dtype = X, X.dtype
        self.n, self.d = X.shape
        self.parts = csr_parts(X) if sparse.issparse(X) else None
        self.norms = _csr_norms(X) if self.parts else np.einsum("ij,ij->i", X, X)
        if not np.isfinite(4 * self.n * float(self.norms.max())):
            raise ValueError("X has values so large that their squares overflow; scale the features")

    @cached_property
    def arrays(self) -> Parts:
        """X as kernels take it."""
        return self.parts or (np.require(self.X, requirements=["C", "W"]),)

    def astype(self, dtype: Any) -> "Rows":
        return self if dtype == self.dtype else Rows(self.X.astype(dtype))

    def products(self, vectors: Matrix, out: Array | None = None) -> Array:
        """The inner products of k vectors with all rows, k×n."""
        if out is None:
            out = np.empty((vectors.shape[0], self.n), self.dtype)
        if self.parts:
            write_products(self.parts, np.ascontiguousarray(dense(vectors), self.dtype), out)
        else:
            np.matmul(dense(vectors).astype(self.dtype, copy=False), self.X.T, out=out)
        return out

    def gram(self, n_jobs: int | None) -> Array:
        """XXᵀ."""
        gram = np.empty((self.n, self.n), self.dtype)

        def fill(block: slice) -> None:
            if self.parts:
                _gram_rows(self.parts, block.start, self.d, gram[block])
            else:  # half of the products, and their mirror image
                np.matmul(self.X[block], self.X[block.start :].T, out=gram[block, block.start :])
                gram[block.stop :, block] = gram[block, block.stop :].T

        parallel_map(fill, blocks(self.n, 64 if self.parts and self.d > 4096 else 224), n_jobs)
        return gram

    def means(self, groups: Array, count: int) -> Array:
        """The mean row of each group, count×d."""
        return write_means(self.arrays, groups, np.zeros((count, self.d)))


def _csr_norms(X: Matrix) -> Array:
    with np.errstate(over="ignore"):
        squares = sparse.csr_array((X.data * X.data, X.indices, X.indptr), X.shape)
    return squares @ np.ones(X.shape[1], X.dtype)


@inner
def row_times(parts: Parts, i: int, vector: Array) -> float:
    """`X[i] @ vector`, as two running sums that do not wait for each other."""
    (data, indices, indptr), one, a, b = parts, np.uint64(1), 0.0, 0.0
    p, last = np.uint64(indptr[i]), np.uint64(indptr[i + 1])
    while p + one < last:
        a += data[p] * vector[indices[p]]
        b += data[p + one] * vector[indices[p + one]]
        p += one + one
    return a + b + (data[p] * vector[indices[p]] if p < last else 0.0)


@inner
def add_row(parts: Parts, i: int, factor: float, vector: Array) -> None:
    """`vector += factor · X[i]`."""
    data, indices, indptr = parts
    for p in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
        vector[indices[p]] += factor * data[p]


@inner
def below(values: Array, limit: float, found: Array) -> int:
    """Collect the indices of the values that are at most `limit`. Most strides hold none."""
    size, whole = 0, len(values) // _STRIDE
    for stride in range(whole + 1):
        first, hits = np.uint64(stride * _STRIDE), 0
        if stride < whole:
            for j in range(_STRIDE):
                hits += values[first + np.uint64(j)] <= limit
        if hits or stride == whole:
            for j in range(first, np.uint64((stride + 1) * _STRIDE if stride < whole else len(values))):
                found[np.uint64(size)] = j
                size += values[j] <= limit
    return size


@inner
def csr_room(count: int, d: int) -> int:
    """How many numbers `add_csr_products` needs as room for `count` vectors, in either precision."""
    most = VECTOR_BYTES // 4
    return (2 * _TILE + 1) * most + d * (most if 8 * count > most else most // 4)


@inner
def add_csr_products(parts: Parts, vectors: Array, room: Array, out: Array, targets: Array) -> None:
    """`out[targets] += vectors @ X.T`, for as many vectors at a time as the registers hold."""
    data, indices, indptr = parts
    (count, d), n, most = vectors.shape, len(indptr) - 1, VECTOR_BYTES // room.itemsize
    room = room[-np.int64(room.ctypes.data) % VECTOR_BYTES // room.itemsize :]  # aligned loads are faster
    by_row, by_vector, table = room[: _TILE * most], room[_TILE * most :], room[2 * _TILE * most :]
    for done in range(0, count, most):
        some = count - done if count - done < most else most
        width = most if 4 * some > most else most // 4
        for first in range(0, d, _TILE):
            part = table[first * width : d * width][: _TILE * width]
            for j in range(len(part)):  # a subnormal number in a spare lane would be slow
                part[j] = 0
            for c in range(some):
                for j, value in enumerate(vectors[done + c][first : first + _TILE]):
                    part[np.uint64(j * width + c)] = value
        for first in range(0, n, _TILE):
            height = n - first if n - first < _TILE else _TILE
            for i in range(height):
                start, stop = indptr[first + i], indptr[first + i + 1]
                if width == most:
                    combine_rows(by_row[i * most :], table, width, data, indices, start, stop)
                else:
                    combine_short_rows(by_row[i * most :], table, width, data, indices, start, stop)
            for c in range(0, some, 8):
                for i in range(0, _TILE, 8):
                    transpose(by_row[i * most + c :], most, by_vector[c * _TILE + i :], _TILE)
            for c in range(some):
                target, found = out[targets[done + c]][first:], by_vector[c * _TILE :]
                for i in range(height):
                    target[i] += found[i]


@allocating
def write_products(X: Parts, vectors: Array, out: Array) -> None:
    """`out = vectors @ X.T`."""
    (count, d), n = vectors.shape, out.shape[1]
    if len(X) == 1:
        gemm(T, N, n, count, d, 1.0, X[0], d, vectors, d, 0.0, out, n)
    else:
        room, targets = np.empty(csr_room(count, d), out.dtype), np.empty(count, np.int64)
        for first in range(0, count, _TILE):  # so that the zeros are still in the cache
            some = vectors[first : first + _TILE]
            for c in range(first, first + len(some)):
                targets[c] = c
                for i in range(n):
                    out[c, i] = 0
            add_csr_products(X, some, room, out, targets[first:])


@allocating
def _gram_rows(X: Parts, first: int, d: int, out: Array) -> None:
    vectors = np.zeros((len(out), d), out.dtype)
    for c in range(len(out)):
        add_row(X, first + c, out.dtype.type(1), vectors[c])
    write_products(X, vectors, out)


@allocating
def write_means(X: Parts, groups: Array, sums: Array) -> Array:
    """Turn zeros into the mean row of each group."""
    counts = np.zeros(len(sums), np.int64)
    for i in range(len(groups)):
        group = np.uint64(groups[i])
        counts[group] += 1
        if len(X) == 1:
            for j in range(sums.shape[1]):
                sums[group, j] += X[0][i, j]
        else:
            for p in range(np.uint64(X[2][i]), np.uint64(X[2][i + 1])):
                sums[group, X[1][p]] += X[0][p]
    for c in range(len(sums)):
        for j in range(sums.shape[1]):
            sums[c, j] /= counts[c]
    return sums
