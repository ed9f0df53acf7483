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
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.native import L, V, syevd
from mltoolkit.kernels.rows import Rows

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
    """VᵀC̃, kept where K > d, as it is then the shorter way to z."""

    @classmethod
    def of(cls, rows: Rows, groups: Array, products: Array, features: str, reg: float) -> Self:
        """From each row's cluster and the centres' products with the rows."""
        k = len(products)
        if features != "distances" and k <= rows.d:
            return cls(features, reg, *_decompose_products(products, groups))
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
        elif len(self.eigenvalues):
            np.matmul(self.rotation, products, out=out[k:])
        fitted, noise = (self.centre_norms, self.eigenvalues, self.offsets), 64 * k * _EPSILON[out.itemsize]
        _finish(products, rows.norms, *fitted, self.reg, noise, out, np.zeros(rows.n, out.dtype))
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
    def fit_apply(cls, rows: Rows, groups: Array, features: str, reg: float = 1e-3) -> tuple[Self, Array]:
        """Build the space of a clustering of `rows`, and map them."""
        centres = rows.means(groups, int(groups.max()) + 1)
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


def _decompose_products(products: Array, groups: Array) -> tuple[Array, Array, Array, Array]:
    """The centres' squared norms, Λ, Vᵀ and VᵀC̃c̄, without the null direction that centring leaves."""
    k, real = len(products), products.dtype
    found, vectors, work = (
        np.zeros((3, k), real),
        np.empty((k, k), real),
        np.empty(1 + 66 * k + 2 * k * k, real),
    )
    indices = np.empty(len(groups), np.uint64), np.zeros(k + 2, np.int64), np.zeros(4 + 5 * k, np.int64)
    if _decompose(products, groups, found, vectors, np.zeros(k), work, *indices):
        raise np.linalg.LinAlgError("the centres' eigenvalues did not converge")
    return found[0], found[1, 1:], vectors[1:], found[2, 1:]


@kernel
def _decompose(
    products: Array,
    groups: Array,
    found: Array,
    matrix: Array,
    means: Array,
    work: Array,
    order: Array,
    starts: Array,
    integers: Array,
) -> int:
    """A centre is the mean of its members, and so is its product with another. Returns LAPACK's code."""
    norms, values, offsets, k, grand = found[0], found[1], found[2], len(products), 0.0
    for i in range(len(groups)):
        starts[groups[i] + 2] += 1
    for c in range(k):
        starts[c + 2] += starts[c + 1]
    for i in range(len(groups)):
        order[starts[groups[i] + 1]] = i
        starts[groups[i] + 1] += 1
    for a in range(k):
        for b in range(a + 1):
            total = 0.0
            for place in range(np.uint64(starts[b]), np.uint64(starts[b + 1])):
                total += products[a, order[place]]
            matrix[a, b] = matrix[b, a] = norms[a] = total / (starts[b + 1] - starts[b])
    for a in range(k):
        for b in range(k):
            means[a] += matrix[a, b] / k
        grand += means[a] / k
    for a in range(k):
        for b in range(k):
            matrix[a, b] += grand - means[a] - means[b]  # C̃C̃ᵀ
    syevd(V, L, k, matrix, k, values, work, len(work), integers[1:], len(integers) - 1, integers)
    for r in range(1, k):  # centred eigenvectors make VᵀC̃ equal VᵀC
        mean = offset = 0.0
        for c in range(k):
            mean += matrix[r, c] / k
        for c in range(k):
            matrix[r, c] -= mean
            offset += matrix[r, c] * means[c]
        values[r], offsets[r] = values[r] if values[r] > 0 else 0, offset
    return integers[0]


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


@kernel
def _finish(
    products: Array,
    norms: Array,
    centre_norms: Array,
    eigenvalues: Array,
    offsets: Array,
    reg: float,
    noise: float,
    out: Array,
    ridge: Array,
) -> None:
    """Write the distances to `out[:K]`, and turn `out[K:]` from VᵀC̃x into z."""
    k, n = products.shape
    zero = out.dtype.type(0)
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
