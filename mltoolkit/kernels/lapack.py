"""LAPACK routines in the array's own precision, in place and free of the GIL.

NumPy's wrappers compute in float64 and SciPy's hold the GIL, so we call SciPy's function pointers.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address

from mltoolkit._types import Array


@cache
def _routine(name: str, arguments: int) -> Any:
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arguments)(address)


def _call(name: str, flags: str, matrix: Array, *rest: Array | int) -> None:
    """For routines that take (flags…, n, a, lda, rest…, info)."""
    if not (matrix.flags.c_contiguous and matrix.flags.writeable and matrix.shape == (len(matrix),) * 2):
        raise ValueError("LAPACK needs a square, writable, C-ordered matrix")
    prefix, info = {"float32": "s", "float64": "d"}[matrix.dtype.name], np.zeros(1, np.intc)
    values = [
        *(np.frombuffer(flag.encode(), np.uint8) for flag in flags),
        len(matrix),
        matrix,
        len(matrix),
        *rest,
        info,
    ]
    arrays = [np.array([value], np.intc) if isinstance(value, int) else value for value in values]
    _routine(prefix + name, len(arrays))(*(array.ctypes.data for array in arrays))
    if info[0]:
        raise np.linalg.LinAlgError(f"LAPACK's {name} failed with code {info[0]}")


def inverse_root(matrix: Array) -> Array:
    """Overwrite a positive definite A with the triangular R for which A⁻¹ = RRᵀ."""
    _call("potrf", "L", matrix)  # LAPACK sees the transpose
    _call("trtri", "LN", matrix)
    for row in range(1, len(matrix)):
        matrix[row, :row] = 0
    return matrix


def eigh(matrix: Array) -> tuple[Array, Array]:
    """The eigenvalues of a symmetric matrix, and its eigenvectors as columns. The matrix is overwritten."""
    n = len(matrix)
    values, work, indices = (
        np.empty(n, matrix.dtype),
        np.empty(1 + 6 * n + 2 * n * n, matrix.dtype),
        np.empty(3 + 5 * n, np.intc),
    )
    _call("syevd", "VL", matrix, values, work, len(work), indices, len(indices))
    return values, matrix.T
