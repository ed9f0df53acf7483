"""The distance mapping (Eq. 3) and the linear representation (Eq. 4 to 6) of Guo et al. 2019.

Features are stored one per array row, so every loop runs along the samples.

The paper solves a K×K system per sample. With the centred centres C̃ = C − c̄ and C̃C̃ᵀ = VΛVᵀ, its solution is

    w = 1/K + Vz,    z = (Λ + ε)⁻¹ Vᵀ C̃ (x − c̄),    ε = reg · Σ ‖x − c‖²,

which takes one decomposition for all samples. sLDA and an L2-penalised SVM are blind to the shift and the
rotation, so they get z, which has at most min(K − 1, d) entries.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.jit import allocating, inner
from mltoolkit.kernels.native import L, N, V, gemm, syevd
from mltoolkit.kernels.rows import Parts, Rows, row_times

FEATURES = ("both", "distances", "weights")
_EPSILON = {4: 2.0**-23, 8: 2.0**-52}


@dataclass
class Mapping:
    """What turns the products of rows with K centres into features."""

    features: str
    reg: float
    centre_norms: Array
    eigenvalues: Array
    rotation: Array
    """Vᵀ."""
    offsets: Array
    """VᵀC̃c̄."""
    directions: Array | None = None
    """VᵀC̃, kept where it is the shorter way to z: if K > d, or the rows are many and sparse."""

    @classmethod
    def of(cls, rows: Rows, groups: Array, products: Array, features: str, reg: float) -> Self:
        """From each row's cluster and the centres' products with the rows."""
        k = len(products)
        if features != "distances" and k <= rows.d:
            mapping = cls(features, reg, *_decompose_products(products, groups))
            if rows.parts and k * (rows.n - rows.d) > 2 * rows.X.nnz + 20 * rows.n + 100 * rows.d:  # measured
                mapping.directions = mapping.rotation @ rows.means(groups, k).astype(rows.dtype)
            return mapping
        own = products[groups, np.arange(rows.n)]
        norms = (np.bincount(groups, own) / np.bincount(groups)).astype(rows.dtype)
        if features == "distances":
            nothing = np.empty(0, rows.dtype)
            return cls(features, reg, norms, nothing, nothing.reshape(0, k), nothing)
        return cls(features, reg, norms, *_decompose_centres(rows.means(groups, k), rows.dtype))

    def apply(self, rows: Rows, products: Array) -> Array:
        """The distances followed by z, features × samples."""
        k = len(products)
        out = np.empty((k + len(self.eigenvalues), rows.n), rows.dtype)
        if self.directions is not None:
            rows.products(self.directions, out[k:])
        rotation = np.ascontiguousarray(self.rotation[: None if self.directions is None else 0], rows.dtype)
        fitted, noise = (self.centre_norms, self.eigenvalues, self.offsets), 64 * k * _EPSILON[out.itemsize]
        _map(products, rows.norms, rotation, *fitted, self.reg, noise, out)
        return out[k:] if self.features == "weights" else out

    def as_printed(self, mapped: Array) -> Array:
        """Turn the output of `apply` into the paper's features, samples × features."""
        if self.features == "distances":
            return mapped.T
        first = len(mapped) - len(self.eigenvalues)
        weights = 1 / len(self.centre_norms) + mapped[first:].T @ self.rotation
        return np.hstack([mapped[:first].T, weights])

    def _declare(self, has: Shapes) -> None:
        has.floats(centre_norms="k", eigenvalues="r", rotation="r k", offsets="r")
        if self.directions is not None:
            has.floats(directions="r d")


@dataclass
class LabelSpace:
    """The fitted feature space of one label."""

    centres: Matrix
    mapping: Mapping

    @classmethod
    def fit_apply(cls, rows: Rows, groups: Array, k: int, features: str, reg: float) -> tuple[Self, Array]:
        """Build the space of k clusters of `rows`, and map them."""
        centres = rows.means(groups, k)
        products = rows.products(centres)
        mapping = Mapping.of(rows, groups, products, features, reg)
        if rows.parts and centres.size > 2 * rows.X.nnz + 2**16:
            centres = sparse.csr_array(centres)
        return cls(centres, mapping), mapping.apply(rows, products)

    def apply(self, rows: Rows) -> Array:
        return self.mapping.apply(rows, rows.products(self.centres))

    def _declare(self, has: Shapes) -> None:
        has.matrices(centres="k d")
        has.sizes["r"] = has.part("mapping")["r"]


@allocating
def _decompose_products(products: Array, groups: Array) -> tuple[Array, Array, Array, Array]:
    """The centres' squared norms, Λ, Vᵀ and VᵀC̃c̄, without the null direction that centring leaves."""
    k, real, grand = len(products), products.dtype, 0.0
    norms, values, offsets = np.empty(k, real), np.empty(k, real), np.empty(k, real)
    matrix, means = np.empty((k, k), real), np.zeros(k, np.float64)
    work, integers = np.empty(1 + 66 * k + 2 * k * k, real), np.zeros(4 + 5 * k, np.int64)
    members = np.empty(len(groups), real), np.empty(len(groups), np.uint32), np.zeros(k + 2, np.int64)
    _centre_products(products, groups, members, matrix)
    for a in range(k):
        norms[a] = matrix[a, a]
        for b in range(k):
            means[a] += matrix[a, b] / k
        grand += means[a] / k
    for a in range(k):
        for b in range(k):
            matrix[a, b] += grand - means[a] - means[b]  # C̃C̃ᵀ
    syevd(V, L, k, matrix, k, values, work, len(work), integers[1:], len(integers) - 1, integers)
    if integers[0]:
        raise np.linalg.LinAlgError("the centres' eigenvalues did not converge")
    for r in range(1, k):  # centred eigenvectors make VᵀC̃ equal VᵀC
        mean = offset = 0.0
        for c in range(k):
            mean += matrix[r, c] / k
        for c in range(k):
            matrix[r, c] -= mean
            offset += matrix[r, c] * means[c]
        values[r], offsets[r] = values[r] if values[r] > 0 else 0, offset
    return norms, values[1:], matrix[1:], offsets[1:]


@inner
def _centre_products(products: Array, groups: Array, members: Parts, out: Array) -> None:
    """CCᵀ. A centre is the mean of its members, and so is its product with another."""
    ones, order, starts = members
    for group in groups:
        starts[np.uint64(group + 2)] += 1
    for c in range(len(out)):
        starts[c + 2] += starts[c + 1]
    for i in range(len(groups)):
        place = np.uint64(groups[i] + 1)
        ones[i], order[np.uint64(starts[place])] = 1, i
        starts[place] += 1
    for a in range(len(out)):
        for b in range(len(out)):  # through the smaller of the two clusters
            size, other = starts[b + 1] - starts[b], starts[a + 1] - starts[a]
            if size < other or (size == other and b <= a):
                out[a, b] = out[b, a] = row_times(members, b, products[a]) / size


def _decompose_centres(centres: Array, dtype: np.dtype) -> tuple[Array, Array, Array, Array]:
    """The same from the smaller matrix C̃ᵀC̃ = UΛUᵀ, where VᵀC̃ = √Λ Uᵀ."""
    mean = centres.mean(axis=0)
    centred = centres - mean
    values, vectors = np.linalg.eigh(centred.T @ centred)
    kept = values > len(centres) * np.finfo(float).eps * values[-1]
    values, axes = values[kept], vectors.T[kept]
    lengths = np.sqrt(values)[:, None]
    directions = lengths * axes
    rotation = axes @ centred.T / lengths
    return values.astype(dtype), rotation, (directions @ mean).astype(dtype), directions


@allocating
def _map(
    products: Array,
    norms: Array,
    rotation: Array,
    centre_norms: Array,
    eigenvalues: Array,
    offsets: Array,
    reg: float,
    noise: float,
    out: Array,
) -> None:
    """Write the distances to `out[:K]`, and z to `out[K:]`. With no `rotation`, that holds VᵀC̃x already."""
    k, n = products.shape
    zero, ridge = out.dtype.type(0), np.zeros(n, out.dtype)
    if len(rotation):
        gemm(N, N, n, len(rotation), k, 1.0, products, n, rotation, k, 0.0, out[k:], n)
    for c in range(k):
        row, distances, own = products[c], out[c], centre_norms[c]
        for i in range(n):
            square = norms[i] + own - row[i] - row[i]
            square = square if square > zero else zero
            ridge[i] += square
            distances[i] = math.sqrt(square)
    for i in range(n):  # a row that coincides with every centre gets equal weights: z = 0
        ridge[i] = reg * ridge[i] if ridge[i] > noise * norms[i] else np.inf
    for r in range(len(eigenvalues)):
        z, eigenvalue, offset = out[k + r], eigenvalues[r], offsets[r]
        for i in range(n):
            z[i] = (z[i] - offset) / (eigenvalue + ridge[i])
