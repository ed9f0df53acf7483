"""Joining and normalising matrices that may each be dense or sparse."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mltoolkit.datasets._dataset import DenseOrSparse


def join(blocks: Sequence[DenseOrSparse], axis: int) -> DenseOrSparse:
    """Concatenate the blocks. The result is sparse if any of them is."""
    if len(blocks) == 1:
        return blocks[0]
    if not any(map(sparse.issparse, blocks)):
        return np.concatenate(blocks, axis=axis)
    stack = sparse.hstack if axis else sparse.vstack
    return stack([sparse.csr_array(block) for block in blocks], format="csr")


def dense(matrix: DenseOrSparse) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def canonical(matrix: DenseOrSparse) -> DenseOrSparse:
    """The one layout that kernels and checksums rely on. A sparse matrix is tidied in place."""
    if isinstance(matrix, np.ndarray):
        return np.require(matrix, np.float64, ["C_CONTIGUOUS", "WRITEABLE"])
    matrix = sparse.csr_array(matrix, dtype=np.float64)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix, np.int32)
    return matrix


def translate(codes: np.ndarray, targets: Sequence[float | None]) -> np.ndarray:
    """Replace each level's position by its target. What is missing stays so."""
    return np.array([*targets, np.nan])[np.nan_to_num(codes, nan=-1).astype(np.intp)]
