"""Contingency tables of all discrete features with a target, reduced to entropies or to χ².

Only the rows outside the target's class 0 are visited, and in them only the features outside their bin 0.
The rest of each table follows from its margins. One class is counted at a time, so no table is ever held.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse, special

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import inner, kernel
from mltoolkit.kernels.threads import blocks, parallel_map

_BLOCK = 32

Targets = Callable[[slice], Array]
"""Gives some of the targets as rows of class numbers from 0, so that they need not all exist at once."""


class Tables:
    """`bins` is a sparse matrix of bin numbers, rows × features. Logarithms are to the base 2."""

    def __init__(self, bins: sparse.sparray, n_jobs: int | None) -> None:
        self.bins, self.n_jobs, (self.n, self.d) = sparse.csc_array(bins), n_jobs, bins.shape
        rows = sparse.csr_array(bins)
        starts = np.r_[0, np.cumsum(self.bins.max(axis=0).toarray().ravel())].astype(np.int64)
        cells = (starts[rows.indices] + rows.data - 1).astype(np.uint32)
        totals = np.bincount(cells, minlength=starts[-1])
        in_bin_0 = self.n - np.diff(self.bins.indptr).astype(np.int64)
        self._layout = rows.indptr.astype(np.int64), cells, starts, totals, in_bin_0
        self._terms = special.xlogy(*[np.arange(self.n + 1.0)] * 2) / np.log(2)
        self.entropies = self.joint_entropies(lambda _: np.zeros((1, self.n)), 1)[0]
        """H(f) for every feature."""

    def features(self, which: slice) -> Array:
        """Some of the features, as targets."""
        return self.bins[:, which].toarray().T

    def joint_entropies(self, targets: Targets, count: int) -> Array:
        """H(z, f), targets × features."""
        return np.vstack(self._map(lambda block: self._joint(targets(block)), count))

    def information(self, targets: Targets, count: int) -> Array:
        """I(z; f), targets × features."""
        return np.vstack(self._map(lambda block: self._information(targets(block)), count))

    def total_information(self, targets: Targets, count: int) -> Array:
        """I(z; f) summed over the targets."""
        total = np.zeros(self.d)
        for part in blocks(count, 64 * _BLOCK):  # the blocks' sums are kept, so they must not be too many

            def summed(block: slice, first: int = part.start) -> Array:
                return self._information(targets(slice(first + block.start, first + block.stop))).sum(axis=0)

            total += sum(self._map(summed, part.stop - part.start))
        return total

    def chi_square(self, target: Array) -> Array:
        """Pearson's χ² of each feature with the target, over the bins and classes that occur."""
        return np.maximum(self.n * (self._sums(target[None], chi=True)[0][0] - 1), 0)

    def _map(self, function: Callable[[slice], Array], count: int) -> list[Array]:
        return parallel_map(function, blocks(count, _BLOCK), self.n_jobs)

    def _joint(self, targets: Array) -> Array:
        return (self._terms[-1] - self._sums(targets)[0]) / self.n

    def _information(self, targets: Array) -> Array:
        sums, own = self._sums(targets)
        return self.entropies + (sums - own[:, None]) / self.n

    def _sums(self, targets: Array, chi: bool = False) -> tuple[Array, Array]:
        """The sum over each table's cells, and Σ c log c over each target's classes."""
        targets, cells = np.ascontiguousarray(targets, np.int64), len(self._layout[3])
        sums, own = np.zeros((len(targets), self.d)), np.zeros(len(targets))
        room = tuple(np.zeros(size, np.int64) for size in (cells, cells, targets.max() + 1, self.n))
        _tabulate(targets, self._layout, self._terms, chi, room, sums, own)
        return sums, own


@kernel
def _tabulate(
    targets: Array,
    layout: tuple[Array, Array, Array, Array, Array],
    terms: Array,
    chi: bool,
    room: tuple[Array, ...],
    sums: Array,
    own: Array,
) -> None:
    """A class's rows form a linked list, from `heads` through `following`. Class 0 gets what is left."""
    (indptr, cells, starts, totals, in_bin_0), (counts, rest, heads, following) = layout, room
    for t in range(len(targets)):
        for c in range(len(heads)):
            heads[c] = -1
        for i in range(targets.shape[1]):
            following[i], heads[targets[t, i]] = heads[targets[t, i]], i
        for cell in range(len(rest)):
            rest[cell] = totals[cell]
        left = targets.shape[1]
        for c in range(len(heads) - 1, -1, -1):
            row, size = heads[c] if c else -1, 0 if c else left
            while row >= 0:
                for p in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                    counts[cells[p]] += 1
                row, size = following[row], size + 1
            if size:
                _add_class(counts if c else rest, size, starts, totals, in_bin_0, terms, chi, sums[t])
                for cell in range(len(rest)):
                    rest[cell], counts[cell] = rest[cell] - counts[cell], 0
                own[t] += terms[size]
                left -= size


@inner
def _add_class(
    counts: Array,
    size: int,
    starts: Array,
    totals: Array,
    in_bin_0: Array,
    terms: Array,
    chi: bool,
    sums: Array,
) -> None:
    """Add c log c for each of the class's cells, or with `chi` c² / (its row total · its column total)."""
    for f in range(len(sums)):
        left, total = size, 0.0
        for cell in range(np.uint64(starts[f]), np.uint64(starts[f + 1])):
            count = counts[cell]
            total += count * count / (size * totals[cell]) if chi and count else terms[np.uint64(count)]
            left -= count
        sums[f] += total + (left * left / (size * in_bin_0[f]) if chi and left else terms[np.uint64(left)])
