"""The residuals of a ridge regression that is fitted without a row's whole group, in closed form.

If a fit leaves the residuals r = My, the fit without the rows g leaves (M_gg)⁻¹ r_g on them. For one row this
is the familiar rᵢ / Mᵢᵢ.
"""

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.kernels.threads import blocks

_BATCH_VALUES = 2**18


def group_batches(groups: Array | None, columns: int) -> list[Array]:
    """The rows of the groups that have several, as arrays of groups × rows, to be solved together.

    A group that holds all rows would leave nothing to fit on, so its rows are left out one by one.
    """
    if groups is None:
        return []
    counts = np.bincount(groups)[groups]
    order, batches = np.argsort(groups, kind="stable"), []
    for size in np.setdiff1d(counts, [1, len(groups)]):
        members = order[counts[order] == size].reshape(-1, size)
        batches += [members[part] for part in blocks(len(members), _BATCH_VALUES / (size * columns))]
    return batches


def group_residuals(rows: Array, basis: Array, scales: Array | float, c: Array, y: Array | None) -> Array:
    """(M_gg)⁻¹ r_g for each group of the batch `rows`, with F = basis · scales.

    Without the targets `y`, M = FFᵀ and r = Fc. With them, M = I − FFᵀ and r = y − Fc.
    """
    F = np.multiply(basis[rows], scales, dtype=np.float64)  # M_gg is worse conditioned the larger g is
    size, rank = F.shape[1:]
    r = (F.reshape(-1, rank) @ c).reshape(*rows.shape, -1)
    try:
        if y is None:
            return np.linalg.solve(F @ F.mT, r)
        r = y[rows] - r
        if size <= rank:
            return np.linalg.solve(np.eye(size) - F @ F.mT, r)
        return r + F @ np.linalg.solve(np.eye(rank) - F.mT @ F, F.mT @ r)  # Woodbury's identity
    except np.linalg.LinAlgError:  # a penalty below the rounding
        return np.full(r.shape, np.inf)
