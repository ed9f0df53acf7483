"""The check of a sparse matrix's index arrays.

SciPy's compiled code trusts them just as our kernels do, so it must come before any conversion or slicing.
SciPy's own `check_format` changes the matrix, and passes some broken ones.
"""

from typing import Any

import numpy as np
from scipy import sparse

from mltoolkit.core.types import Array, Matrix


def check_sparse(matrix: Matrix, name: str = "X") -> Matrix:
    """Return `matrix` as it is, unless it is sparse and its arrays contradict each other or its shape."""
    if sparse.issparse(matrix) and (fault := _fault(matrix)):
        raise ValueError(
            f"{name} is not a valid {matrix.format.upper()} matrix of shape {matrix.shape}: {fault}. "
            "Build it again, with indices that count from 0 and a shape that holds them"
        )
    return matrix


def _fault(matrix: Any) -> str | None:
    if matrix.format in ("csr", "csc", "bsr"):
        return _compressed_fault(matrix)
    if matrix.format == "coo":
        if len(matrix.coords) != matrix.ndim or any(c.shape != matrix.data.shape for c in matrix.coords):
            return "its indices and its data differ in length"
        return next(filter(None, map(_index_fault, matrix.coords, matrix.shape)), None)
    if matrix.format == "lil":
        lengths = list(map(len, matrix.rows))
        if len(lengths) != matrix.shape[0] or lengths != list(map(len, matrix.data)):
            return "its rows and its data differ in length"
        return _index_fault(np.array([j for row in matrix.rows for j in row], np.int64), matrix.shape[1])
    if matrix.format == "dia" and (matrix.data.ndim != 2 or matrix.offsets.shape != matrix.data.shape[:1]):
        return "its offsets and its data differ in length"
    return None


def _compressed_fault(matrix: Any) -> str | None:
    indptr, indices, data = matrix.indptr, matrix.indices, matrix.data
    if data.ndim != (3 if matrix.format == "bsr" else 1) or indices.shape != data.shape[:1]:
        return "its indices and its data differ in length"
    (rows, columns), (height, width) = (1, *matrix.shape)[-2:], data.shape[1:] or (1, 1)
    lines, length = (columns, rows) if matrix.format == "csc" else (rows // height, columns // width)
    if indptr.shape != (lines + 1,) or indptr.dtype.kind not in "iu":
        return f"its indptr must hold {lines + 1} whole numbers"
    if indptr[0] != 0 or indptr[-1] > len(indices) or (indptr[1:] < indptr[:-1]).any():
        return f"its indptr must start at 0, never fall, and end within its {len(indices)} indices"
    return _index_fault(indices[: indptr[-1]], length)


def _index_fault(indices: Array, length: int) -> str | None:
    if indices.dtype.kind not in "iu":
        return "its indices are not whole numbers"
    if indices.size and not 0 <= indices.min() <= indices.max() < length:
        return f"its indices run from {indices.min()} to {indices.max()}, but must lie in 0 to {length - 1}"
    return None
