"""C̃C̃ᵀ = VTVᵀ for centred centres C̃, with an orthonormal V and a tridiagonal T, and systems in T + ε.

T is given by its `diagonal` and the `couplings` to the left of it, and `rotation` is Vᵀ.
"""

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import allocating, inner
from mltoolkit.kernels.native import L, gebrd, orgqr, orgtr, sytrd
from mltoolkit.kernels.rows import Parts, row_times


@allocating
def decompose_products(
    products: Array, groups: Array, diagonal: Array, couplings: Array, rotation: Array
) -> float:
    """From the centres' products with the rows. Returns the first entry of VᵀC̃c̄; the others are 0.

    With a border of ones around CCᵀ, the reduction takes the direction of the centres' mean first. The
    directions after it sum to 0, so to them C and C̃ are the same.
    """
    k, real, info = len(products), products.dtype, np.zeros(1, np.int64)
    matrix, bands, work = np.empty((k + 1, k + 1), real), np.empty((3, k + 1), real), np.empty(64 * k, real)
    members = np.empty(len(groups), real), np.empty(len(groups), np.uint32), np.zeros(k + 2, np.int64)
    _bordered_products(products, groups, members, matrix)
    sytrd(L, k + 1, matrix, k + 1, bands[0], bands[1], bands[2], work, len(work), info)
    orgtr(L, k + 1, matrix, k + 1, bands[2], work, len(work), info)
    for r in range(k - 1):
        diagonal[r], couplings[r] = bands[0, r + 2], bands[1, r + 1] if r else 0
        for c in range(k):
            rotation[r, c] = matrix[r + 2, c + 1]
    return bands[1, 1] * matrix[1, 1]


@inner
def _bordered_products(products: Array, groups: Array, members: Parts, out: Array) -> None:
    """Ones, and CCᵀ from the second row and column on. A centre's product is the mean of its members'."""
    ones, order, starts = members
    for group in groups:
        starts[np.uint64(group + 2)] += 1
    for c in range(len(products)):
        starts[c + 2] += starts[c + 1]
    for i in range(len(groups)):
        place = np.uint64(groups[i] + 1)
        ones[i], order[np.uint64(starts[place])] = 1, i
        starts[place] += 1
    for a in range(len(out)):
        out[0, a] = out[a, 0] = 1
    for a in range(len(products)):
        for b in range(len(products)):  # through the smaller of the two clusters
            size, other = starts[b + 1] - starts[b], starts[a + 1] - starts[a]
            if size < other or (size == other and b <= a):
                out[a + 1, b + 1] = out[b + 1, a + 1] = row_times(members, b, products[a]) / size


@allocating
def decompose_centres(centred: Array, diagonal: Array, couplings: Array, rotation: Array) -> None:
    """For more centres than columns, from C̃ = VBUᵀ with a bidiagonal B, so that T = BBᵀ."""
    (k, d), real, info = centred.shape, centred.dtype, np.zeros(1, np.int64)
    bands, work = np.zeros((4, d), real), np.empty(64 * (k + d), real)
    for j in range(d):
        for c in range(k):
            rotation[j, c] = centred[c, j]
    gebrd(k, d, rotation, k, bands[0], bands[1], bands[2], bands[3], work, len(work), info)
    orgqr(k, d, d, rotation, k, bands[2], work, len(work), info)
    for j in range(d):
        diagonal[j] = bands[0, j] * bands[0, j] + bands[1, j] * bands[1, j]
        couplings[j] = bands[0, j] * bands[1, j - 1] if j else 0


@inner
def solve_shifted(
    diagonal: Array, couplings: Array, offsets: Array, shifts: Array, z: Array, first: int, room: Array
) -> None:
    """Replace z's columns from `first` on by (T + shift)⁻¹ (z − offsets), with one of `shifts` for each.

    It is Gaussian elimination, for all of them at once. The last two rows of `room` carry what one row hands
    to the next, since a loop that reads two rows of one array is not compiled to vector instructions.
    """
    one, last_inverses, last = z.dtype.type(1), room[-2], room[-1]
    for i in range(len(shifts)):
        last_inverses[i] = last[i] = 0
    for r in range(len(z)):
        row, inverses, own, coupling, offset = z[r][first:], room[r], diagonal[r], couplings[r], offsets[r]
        for i in range(len(shifts)):
            pivot = own + shifts[i] - coupling * (coupling * last_inverses[i])
            inverse = one / (pivot if pivot > shifts[i] else shifts[i])  # only rounding takes it lower
            inverses[i] = last_inverses[i] = inverse
            row[i] = last[i] = (row[i] - offset - coupling * last[i]) * inverse
    for step in range(2, len(z) + 1):
        r = -step % len(z)  # LLVM's vector loop refuses rows that it knows to descend
        row, inverses, coupling = z[r][first:], room[r], couplings[r + 1]
        for i in range(len(shifts)):
            row[i] = last[i] = row[i] - coupling * inverses[i] * last[i]
