"""The distance mapping (Eq. 3) and the linear representation (Eq. 4 to 6) of Guo et al. 2019.

Features are stored one per array row, so every loop runs along the samples.

The paper solves a K×K system per sample. With the centred centres C̃ = C − c̄ and C̃C̃ᵀ = VΛVᵀ, its solution is

    w = 1/K + Vz,    z = (Λ + ε)⁻¹ Vᵀ C̃ (x − c̄),    ε = reg · Σ ‖x − c‖²,

which takes one decomposition for all samples. sLDA and an L2-penalised SVM are blind to the shift and the
rotation, so they get z, which has at most min(K − 1, d) entries.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from mltoolkit._shapes import Shapes
from mltoolkit._types import Array, Matrix
from mltoolkit.features.centres import Clustering
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.rows import Rows

FEATURES = ("both", "distances", "weights")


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
    def of(cls, rows: Rows, clustering: Clustering, features: str, reg: float) -> Self:
        products, groups = clustering.products, clustering.groups
        norms = _centre_norms(products, groups)
        if features == "distances":
            nothing = np.empty(0, rows.dtype)
            return cls(features, reg, norms, nothing, nothing.reshape(0, len(norms)), nothing)
        if len(norms) <= rows.d:
            return cls(features, reg, norms, *_decompose_products(products, groups))
        return cls(features, reg, norms, *_decompose_centres(rows.means(groups, len(norms)), rows.dtype))

    def apply(self, rows: Rows, products: Array) -> Array:
        """The distances followed by z, features × samples."""
        k = len(products)
        out = np.empty((k + len(self.eigenvalues), rows.n), rows.dtype)
        if self.directions is not None:
            rows.products(self.directions, out[k:])
        elif len(self.eigenvalues):
            np.matmul(self.rotation, products, out=out[k:])
        _finish(products, rows.norms, self.centre_norms, self.eigenvalues, self.offsets, self.reg, out)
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
        mapping = Mapping.of(rows, Clustering(groups, products), features, reg)
        if rows.parts and centres.size > 2 * rows.X.nnz + 2**16:
            centres = sparse.csr_array(centres)
        return cls(centres, mapping), mapping.apply(rows, products)

    def apply(self, rows: Rows) -> Array:
        return self.mapping.apply(rows, rows.products(self.centres))

    def _declare(self, has: Shapes) -> None:
        has.matrices(centres="k d")
        has.sizes["r"] = has.part("mapping")["r"]


@kernel
def _centre_norms(products: Array, groups: Array) -> Array:
    totals, counts = np.zeros(len(products)), np.zeros(len(products))
    for i in range(len(groups)):
        totals[groups[i]] += products[groups[i], i]
        counts[groups[i]] += 1
    norms = np.empty(len(products), products.dtype)
    for c in range(len(products)):
        norms[c] = totals[c] / counts[c]
    return norms


@kernel
def _decompose_products(products: Array, groups: Array) -> tuple[Array, Array, Array]:
    scatter, mean_products = _centred_gram(products, groups)
    values, vectors = np.linalg.eigh(scatter)
    return _leading(values, vectors, mean_products)


@kernel
def _centred_gram(products: Array, groups: Array) -> tuple[Array, Array]:
    """C̃C̃ᵀ and Cc̄. A centre is the mean of its members, and so is its product with another centre."""
    k = len(products)
    gram, counts, means = np.zeros((k, k)), np.zeros(k), np.zeros(k, products.dtype)
    for group in groups:
        counts[group] += 1
    for a in range(k):
        total, row, mean = gram[a], products[a], 0.0
        for i in range(len(groups)):
            total[np.uint32(groups[i])] += row[i]
        for b in range(k):
            total[b] /= counts[b]
            mean += total[b] / k
        means[a] = mean
    grand = means.sum() / k
    for a in range(k):
        for b in range(k):
            gram[a, b] += grand - means[a] - means[b]
    return gram, means


@kernel
def _leading(values: Array, vectors: Array, mean_products: Array) -> tuple[Array, Array, Array]:
    """Drop the null direction that centring leaves. Centred eigenvectors make VᵀC̃ equal VᵀC."""
    k, real = len(values), mean_products.dtype
    eigenvalues, rotation, offsets = np.empty(k - 1, real), np.empty((k - 1, k), real), np.zeros(k - 1, real)
    for r in range(k - 1):
        eigenvalues[r], mean = max(values[r + 1], 0.0), vectors[:, r + 1].sum() / k
        for c in range(k):
            rotation[r, c] = vectors[c, r + 1] - mean
            offsets[r] += rotation[r, c] * mean_products[c]
    return eigenvalues, rotation, offsets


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
    out: Array,
) -> None:
    """Write the distances to `out[:K]`, and turn `out[K:]` from VᵀC̃x into z."""
    k, n = products.shape
    real = out.dtype.type
    ridge = np.zeros(n, out.dtype)
    for c in range(k):
        row, distances, own = products[c], out[c], centre_norms[c]
        for i in range(n):
            square = max(norms[i] + own - row[i] - row[i], real(0))
            ridge[i] += square
            distances[i] = np.sqrt(square)
    noise = 64 * k * np.finfo(out.dtype).eps
    for i in range(n):  # a row that coincides with every centre gets equal weights: z = 0
        ridge[i] = reg * ridge[i] if ridge[i] > noise * norms[i] else np.inf
    for r in range(len(eigenvalues)):
        z, eigenvalue, offset = out[k + r], eigenvalues[r], offsets[r]
        for i in range(n):
            z[i] = (z[i] - offset) / (eigenvalue + ridge[i])
