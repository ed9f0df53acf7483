"""The matrices in a MAT file of version 5 or 7.3."""

import io
import math
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mltoolkit.datasets import _limits
from mltoolkit.datasets._dataset import DenseOrSparse
from mltoolkit.datasets._errors import DataError, file_error
from mltoolkit.datasets._streams import read_bytes
from mltoolkit.datasets.readers.mat.v5 import checked_and_unpacked

Chooser = Callable[[list[str]], Collection[str]]

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_NOT_NUMERIC = ("cell", "struct", "char", "object", "function", "function_handle", "opaque")


def read_variables(path: Path, choose: Chooser) -> dict[str, DenseOrSparse]:
    """The variables that `choose` picks by name, as float64 matrices. The others are not read."""
    content = read_bytes(path)
    read = _read_hdf5 if _HDF5_SIGNATURE in (content[:8], content[512:520]) else _read_v5
    try:
        variables = read(path, content, choose)
        return {name: as_matrix(path, name, value) for name, value in variables.items()}
    except DataError:
        raise
    except Exception as error:  # SciPy and h5py raise a dozen types on a damaged file
        message = f"is not a readable MAT file ({error}). Save it again with `save -v7`."
        raise file_error(path, message) from error


def _read_v5(path: Path, content: bytes, choose: Chooser) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    stream = io.BytesIO(checked_and_unpacked(path, content))
    declared = {name: (shape, kind) for name, shape, kind in whosmat(stream)}
    names = list(choose(list(declared)))
    for name in names:
        shape, kind = declared[name]
        # whosmat calls a logical matrix "logical" whether it is sparse or not.
        _check_declared(path, name, kind, shape, is_dense=kind not in ("sparse", "logical"))
    variables = loadmat(stream, variable_names=names, spmatrix=False)
    return {name: variables[name] for name in names}


def _read_hdf5(path: Path, content: bytes, choose: Chooser) -> dict[str, Any]:
    import h5py

    with h5py.File(io.BytesIO(content), "r") as file:
        return {name: _hdf5_variable(path, name, _member(file, name)) for name in choose(list(file))}


def _member(group: Any, name: str) -> Any:
    """HDF5 can point into other files. MATLAB never does, and a data file must not read them."""
    import h5py

    if isinstance(group.get(name, getlink=True), h5py.HardLink):
        node = group[name]
        if isinstance(node, h5py.Group) or not (node.external or node.is_virtual):
            return node
    raise ValueError(f"{name!r} is not stored in the file itself")


def _hdf5_variable(path: Path, name: str, node: Any) -> Any:
    kind = np.asarray(node.attrs.get("MATLAB_class", "double")).astype(str).item()
    if "MATLAB_sparse" not in node.attrs:
        _check_declared(path, name, kind, getattr(node, "shape", ())[::-1], is_dense=True)
        return np.empty((0, 0)) if node.attrs.get("MATLAB_empty") else _hdf5_array(path, node).T
    shape = (int(node.attrs["MATLAB_sparse"]), _member(node, "jc").size - 1)
    _check_declared(path, name, kind, shape, is_dense=False)
    if "data" not in node:  # MATLAB omits it when every entry is zero
        return sparse.csc_array(shape)
    data, rows, starts = (_hdf5_array(path, _member(node, key)).ravel() for key in ("data", "ir", "jc"))
    return sparse.csc_array((data, rows.astype(np.int64), starts.astype(np.int64)), shape=shape)


def _hdf5_array(path: Path, node: Any) -> np.ndarray:
    # Parts that were never written take no room in the file, and a chunk may be larger than its array.
    count = max(node.size, math.prod(node.chunks or ()))
    _limits.check_values(path, count * math.ceil(node.dtype.itemsize / 8), "values in a variable")
    return node[()]


def _check_declared(path: Path, name: str, kind: str, shape: tuple[int, ...], is_dense: bool) -> None:
    if kind in _NOT_NUMERIC or len(shape) != 2:
        raise _not_a_matrix(path, name)
    _check_sides(path, name, shape)
    if is_dense:
        _limits.check_values(path, math.prod(shape), f"values in {name!r}")


def _check_sides(path: Path, name: str, shape: tuple[int, ...]) -> None:
    """A loose check, as it is not yet known which side is the rows."""
    _limits.check_rows(path, int(max(shape)), f"rows or columns in {name!r}", known=_limits.MAX_COLUMNS)


def as_matrix(path: Path, name: str, value: Any) -> DenseOrSparse:
    if value.dtype.kind not in "biuf" or 0 in value.shape:
        raise _not_a_matrix(path, name)
    _check_sides(path, name, value.shape)
    _limits.check_values(path, value.size, f"values in {name!r}")
    if sparse.issparse(value):
        value = value if value.format == "csr" else sparse.csc_array(value)
        value.check_format(full_check=True)  # converting indices that are out of range corrupts memory
        if (np.diff(value.indptr) < 0).any():  # not checked above if nnz is 0
            raise ValueError(f"{name!r} is damaged")
        value = sparse.csr_array(value)
    if np.isinf(value.data if sparse.issparse(value) else value).any():
        raise file_error(path, f"{name!r} has infinite values. Replace them, with NaN if they are missing.")
    return value.astype(np.float64, copy=False)


def _not_a_matrix(path: Path, name: str) -> DataError:
    return file_error(path, f"{name!r} is empty or not a matrix of real numbers. Save it as a 2-D double.")
