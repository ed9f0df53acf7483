"""The positive and negative centres of a label (Guo et al. 2019, Eq. 1 and 2)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels import kmeans_bounded
from mltoolkit.kernels.kmeans import KMeans
from mltoolkit.kernels.rows import Rows


def centres_per_class(beta: float, smaller_class: int, cap: int | None = None) -> int:
    """m = ⌈β · min(n₊, n₋)⌉, free of rounding error: 0.07 · 100 gives 7, not 8."""
    m = math.ceil(float(str(beta)) * smaller_class * (1 - 1e-12))
    return m if cap is None else min(m, cap)


@dataclass
class Clustering:
    """Each row's cluster, the m positive ones first, and the centres' products with all rows (2m × n)."""

    m: int
    groups: Array
    products: Array | None
    """None if k-means did without them."""


class Clusterer:
    """Clusters the same rows for many labels, by the cheapest route that fits in `budget` bytes.

    `runs` is about how many clusterings will be asked for.
    """

    def __init__(self, rows: Rows, runs: int, budget: float, n_jobs: int | None) -> None:
        self.rows = rows.astype(np.float32 if _resolved_in_float32(rows) else np.float64)
        gram_bytes = rows.n**2 * self.rows.dtype.itemsize
        use_gram = gram_bytes <= budget and _gram_pays(rows, runs)
        gram = self.rows.gram(n_jobs) if use_gram else None
        self.kmeans = KMeans(self.rows, gram) if use_gram or rows.parts else None
        self.nbytes = gram_bytes if use_gram else 0

    def cluster(self, y: Array, sizes: list[int], draws: Array) -> Iterator[Clustering]:
        """Run k-means on each class of `y`, for each of the rising `sizes`.

        `draws` (the last size × 2, uniform) decides the seeds, of which each size takes the first.
        """
        classes = np.logical_not(y, out=np.empty(len(y), np.int32))
        if sizes[0] == 1:
            yield Clustering(1, classes, None)
            if not (sizes := sizes[1:]):
                return
        if self.kmeans:
            found = self.kmeans.seed(classes, draws, sizes)
            products = self.kmeans.lloyd(found, 2, sizes)
            for m, groups in zip(sizes, found, strict=True):
                yield Clustering(m, groups, products[: 2 * m])
                products = products[2 * m :]
            return
        found = np.empty((len(sizes), len(y)), np.int32)
        for side, members in enumerate((y, ~y)):
            part = Rows(self.rows.X[members])
            starts = kmeans_bounded.seed(part, draws[:, side], sizes)
            for m, groups, start in zip(sizes, found, starts, strict=True):
                groups[members] = side * m + kmeans_bounded.lloyd(part, start, m)
        yield from (Clustering(m, groups, None) for m, groups in zip(sizes, found, strict=True))


def _resolved_in_float32(rows: Rows) -> bool:
    """Whether float32 keeps four digits of the distances between most rows and their nearest neighbours."""
    if not 1e-12 < rows.norms.max() < 1e24:
        return False
    probes = np.arange(0, rows.n, max(1, rows.n // 16))
    scale = rows.norms[probes, None] + rows.norms
    gaps = scale - 2 * rows.products(rows.X[probes])
    gaps[gaps <= 1e-14 * scale] = np.inf  # the row itself and its duplicates
    return bool(np.mean(gaps.min(axis=1) > 1e-3 * rows.norms[probes]) >= 0.75)


def _gram_pays(rows: Rows, runs: int) -> bool:
    """Compare the cost per moved row, in streamed Gram entries; the factors are measured."""
    if rows.parts:
        frequencies = np.bincount(rows.X.indices).astype(np.float64)
        return runs >= 8 and 4 * (frequencies @ frequencies) / rows.n > rows.n
    return runs >= 4 and rows.n < max(5000, 30 * rows.d)
