"""The distance mapping (Eq. 3) and the linear representation (Eq. 4 to 6) of Guo et al. 2019.

Features are stored one per array row, so every loop runs along the samples.

The paper solves a K×K system per sample. With the centred centres C̃ = C − c̄, and C̃C̃ᵀ = VTVᵀ for an
orthonormal V and a tridiagonal T, its solution is

    w = 1/K + Vz,    z = (T + ε)⁻¹ Vᵀ C̃ (x − c̄),    ε = reg · Σ ‖x − c‖²,

which takes one decomposition for all samples, and less than half the time of the eigenvalues. sLDA and an
L2-penalised SVM are blind to the shift and the rotation, so they get z, which has min(K − 1, d) entries.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.features.tridiagonal import decompose_centres, decompose_products, solve_shifted
from mltoolkit.kernels.jit import allocating, inner
from mltoolkit.kernels.native import N, T, axpy, gemm, gemv
from mltoolkit.kernels.rows import Parts, Rows, dense, write_means, write_products

FEATURES = ("both", "distances", "weights")
_TILE = 256


@dataclass
class Mapping:
    """What turns the products of rows with K centres into features."""

    features: str
    reg: float
    centre_norms: Array
    diagonal: Array
    couplings: Array
    """T's entries to the left of the diagonal."""
    rotation: Array
    """Vᵀ."""
    offsets: Array
    """VᵀC̃c̄."""
    directions: Array | None
    """VᵀC̃, kept where it is the shorter way to z: if K > d, or the rows are many and sparse."""

    def as_printed(self, mapped: Array) -> Array:
        """Turn mapped rows into the paper's features, samples × features."""
        if self.features == "distances":
            return mapped.T
        first = len(mapped) - len(self.diagonal)
        weights = 1 / len(self.centre_norms) + mapped[first:].T @ self.rotation
        return np.hstack([mapped[:first].T, weights])

    def _declare(self, has: Shapes) -> None:
        has.floats(centre_norms="k", diagonal="r", couplings="r", rotation="r k", offsets="r")
        if self.directions is not None:
            has.floats(directions="r d")


@dataclass
class LabelSpace:
    """The fitted feature space of one label. It maps rows to the distances and then z, features × samples."""

    centres: Matrix
    mapping: Mapping

    @classmethod
    def fit_apply(cls, rows: Rows, groups: Array, k: int, features: str, reg: float) -> tuple[Self, Array]:
        """Build the space of k clusters of `rows`, and map them."""
        centres: Matrix = np.zeros((k, rows.d), rows.dtype)
        mapping, mapped = fit_mapping(rows, groups, k, features, reg, centres=centres)
        if rows.parts and centres.size > 2 * rows.X.nnz + 2**16:
            centres = sparse.csr_array(centres)
        return cls(centres, mapping), mapped

    def apply(self, rows: Rows) -> Array:
        its, k = self.mapping, self.centres.shape[0]
        directions = np.empty((0, rows.d)) if its.directions is None else its.directions
        saved = its.centre_norms, its.diagonal, its.couplings, its.rotation, its.offsets, directions
        centres, *fitted = (np.ascontiguousarray(each, rows.dtype) for each in (dense(self.centres), *saved))
        out = np.empty((k + len(its.diagonal), rows.n), rows.dtype)
        _apply(rows.arrays, rows.norms, centres, tuple(fitted), its.reg, out)
        return out[k:] if its.features == "weights" else out

    def _declare(self, has: Shapes) -> None:
        has.matrices(centres="k d")
        has.sizes["r"] = has.part("mapping")["r"]


def fit_mapping(
    rows: Rows,
    groups: Array,
    k: int,
    features: str,
    reg: float,
    products: Array | None = None,
    centres: Array | None = None,
) -> tuple[Mapping, Array]:
    """Fit to each row's cluster and the k centres' `products` with the rows, and map those.

    Given zeros for the `centres` in place of the products, it first computes both.
    """
    n, d = rows.n, rows.d
    r = 0 if features == "distances" else min(k - 1, d)
    is_direct = k > d or (bool(rows.parts) and k * (n - d) > 2 * rows.X.nnz + 20 * n + 100 * d)  # measured
    centres = np.empty((0, d), rows.dtype) if centres is None else centres
    out = np.empty((k + r, n), rows.dtype)
    products = out[:k] if products is None else products
    fitted = _fit_apply(rows.arrays, rows.norms, groups, centres, products, is_direct and r > 0, reg, out)
    mapping = Mapping(features, reg, *fitted)
    mapping.directions = fitted[-1] if len(fitted[-1]) else None
    return mapping, out[k:] if features == "weights" else out


@allocating
def _fit_apply(
    X: Parts,
    norms: Array,
    groups: Array,
    centres: Array,
    products: Array,
    direct: bool,
    reg: float,
    out: Array,
) -> Parts:
    k, r, d, real = len(products), len(out) - len(products), centres.shape[1], out.dtype
    if len(centres):
        write_products(X, write_means(X, groups, centres), products)
    centre_norms, sums, counts = np.empty(k, real), np.zeros(k, np.float64), np.zeros(k, np.int64)
    for i in range(len(groups)):  # a centre is the mean of its members, and so is its product with itself
        sums[np.uint32(groups[i])] += products[np.uint32(groups[i]), i]
        counts[np.uint32(groups[i])] += 1
    for c in range(k):
        centre_norms[c] = sums[c] / counts[c]
    diagonal, couplings, offsets = np.empty(r, real), np.zeros(r, real), np.zeros(r, real)
    rotation, directions = np.empty((r, k), real), np.empty((r * direct, d), real)
    if r and k <= d:
        offsets[0] = decompose_products(products, groups, diagonal, couplings, rotation)
    if direct:
        centred, mean = write_means(X, groups, np.zeros((k, d), real)), np.zeros(d, real)
        for c in range(k):
            axpy(d, 1 / k, centred[c], 1, mean, 1)
        for c in range(k):
            axpy(d, -1.0, mean, 1, centred[c], 1)
        if k > d:
            decompose_centres(centred, diagonal, couplings, rotation)
        gemm(N, N, d, r, k, 1.0, centred, d, rotation, k, 0.0, directions, d)
        gemv(T, d, r, 1.0, directions, d, mean, 1, 0.0, offsets, 1)
    fitted = centre_norms, diagonal, couplings, rotation, offsets, directions
    _map(X, norms, products, fitted, reg, out)
    return fitted


@allocating
def _apply(X: Parts, norms: Array, centres: Array, fitted: Parts, reg: float, out: Array) -> None:
    products = out[: len(centres)]
    write_products(X, centres, products)
    _map(X, norms, products, fitted, reg, out)


@allocating
def _map(X: Parts, norms: Array, products: Array, fitted: Parts, reg: float, out: Array) -> None:
    """Write the distances to `out[:K]`, which may be the `products`, and z to `out[K:]`."""
    (k, n), (centre_norms, diagonal, couplings, rotation, offsets, directions) = products.shape, fitted
    ridges, room = np.zeros(n, out.dtype), np.empty((len(diagonal) + 2, _TILE), out.dtype)
    if len(directions):
        write_products(X, directions, out[k:])
    elif len(rotation):
        gemm(N, N, n, len(rotation), k, 1.0, products, n, rotation, k, 0.0, out[k:], n)
    _distances(products, norms, centre_norms, ridges, out)
    noise = 64 * k * np.finfo(out.dtype).eps
    for i in range(n):  # a row that coincides with every centre gets equal weights: z = 0
        ridges[i] = reg * ridges[i] if ridges[i] > noise * norms[i] else np.inf
    for first in range(0, n, _TILE):
        solve_shifted(diagonal, couplings, offsets, ridges[first : first + _TILE], out[k:], first, room)


@inner
def _distances(products: Array, norms: Array, centre_norms: Array, squares: Array, out: Array) -> None:
    """Also adds up each row's squared distances."""
    zero = out.dtype.type(0)
    for c in range(len(products)):
        row, own = out[c], centre_norms[c]
        for i in range(len(row) * (row.ctypes.data != products[c].ctypes.data)):
            row[i] = products[c, i]
        for i in range(len(row)):
            square = norms[i] + own - row[i] - row[i]
            square = square if square > zero else zero
            squares[i] += square
            row[i] = math.sqrt(square)
