"""LAPACK routines in the array's own precision, in place and free of the GIL.

NumPy's wrappers compute in float64 and SciPy's hold the GIL, so we call SciPy's function pointers.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address

from mltoolkit.core.types import Array


@cache
def _routine(name: str, arguments: int) -> Any:
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arguments)(address)


@cache
def _integer() -> Any:
    """The integer type of this LAPACK, seen from how many bytes it writes when asked for its version."""
    version = np.full((3, 2), -1, np.int32)
    _routine("ilaver", 3)(*(part.ctypes.data for part in version))
    return np.int32 if version[0, 1] == -1 else np.int64


def _call(name: str, flags: str, matrix: Array, *rest: Array | int) -> None:
    """For routines that take (flags…, n, a, lda, rest…, info)."""
    if not (matrix.flags.c_contiguous and matrix.flags.writeable and matrix.shape == (len(matrix),) * 2):
        raise ValueError("LAPACK needs a square, writable, C-ordered matrix")
    prefix, info = {"float32": "s", "float64": "d"}[matrix.dtype.name], np.zeros(1, _integer())
    values = [
        *(np.frombuffer(flag.encode(), np.uint8) for flag in flags),
        len(matrix),
        matrix,
        len(matrix),
        *rest,
        info,
    ]
    if any(isinstance(value, int) and value > np.iinfo(_integer()).max for value in values):
        raise ValueError(f"a matrix of {len(matrix):,} rows is too large for this LAPACK; lower memory_mb")
    arrays = [np.array([value], _integer()) if isinstance(value, int) else value for value in values]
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
        np.empty(3 + 5 * n, _integer()),
    )
    _call("syevd", "VL", matrix, values, work, len(work), indices, len(indices))
    return values, matrix.T
