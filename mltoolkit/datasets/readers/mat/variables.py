"""The matrices in a MAT file of version 5 or 7.3."""

import io
import math
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mltoolkit.datasets import _limits
from mltoolkit.datasets._dataset import DenseOrSparse
from mltoolkit.datasets._errors import DataError, file_error
from mltoolkit.datasets._streams import read_bytes
from mltoolkit.datasets.readers.mat.v5 import matrices_and_others

Chooser = Callable[[list[str]], Collection[str]]

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_NUMERIC = re.compile(r"double|single|logical|u?int\d+")
_CLASSES = {"cell": "a cell array", "struct": "a struct", "char": "text", "function": "a function"}


def read_variables(path: Path, choose: Chooser) -> tuple[dict[str, DenseOrSparse], list[str]]:
    """The variables that `choose` picks by name, as float64 matrices, and the names of all the matrices."""
    content = read_bytes(path)
    read = _read_hdf5 if _HDF5_SIGNATURE in (content[:8], content[512:520]) else _read_v5
    try:
        variables, names = read(path, content, choose)
        return {name: as_matrix(path, name, value) for name, value in variables.items()}, names
    except DataError:
        raise
    except Exception as error:  # SciPy and h5py raise a dozen types on a damaged file
        message = f"is not a readable MAT file ({error}). Save it again with `save -v7`."
        raise file_error(path, message) from error


def _read_v5(path: Path, content: bytes, choose: Chooser) -> tuple[dict[str, Any], list[str]]:
    from scipy.io import loadmat, whosmat

    content, others = matrices_and_others(path, content)
    stream = io.BytesIO(content)
    declared = {name: (shape, kind) for name, shape, kind in whosmat(stream)}
    declared.pop("__function_workspace__", None)  # where MATLAB keeps the content of objects
    others |= {name: kind for name, (_, kind) in declared.items() if kind == "char"}  # in version 4
    matrices = [name for name in declared if name not in others]
    names = _chosen(path, choose, matrices, others)
    for name in names:
        shape, kind = declared[name]
        # whosmat calls a logical matrix "logical" whether it is sparse or not.
        _check_declared(path, name, shape, is_dense=kind not in ("sparse", "logical"))
    variables = loadmat(stream, variable_names=names, spmatrix=False)
    return {name: variables[name] for name in names}, matrices


def _read_hdf5(path: Path, content: bytes, choose: Chooser) -> tuple[dict[str, Any], list[str]]:
    import h5py

    with h5py.File(io.BytesIO(content), "r") as file:
        classes = {name: _hdf5_class(file, name) for name in file if not name.startswith("#")}
        others = {name: kind for name, kind in classes.items() if not _NUMERIC.fullmatch(kind)}
        matrices = [name for name in classes if name not in others]
        names = _chosen(path, choose, matrices, others)
        return {name: _hdf5_variable(path, name, _member(file, name)) for name in names}, matrices


def _chosen(path: Path, choose: Chooser, matrices: list[str], others: dict[str, str]) -> list[str]:
    """The chosen matrices. A variable of another class matters only if it stands in the place of one."""
    described = {name: f"{name!r} is {_CLASSES.get(kind, 'an object')}" for name, kind in others.items()}
    remedy = "Save the features and the labels each as one 2-D double, with a row per instance."
    try:
        names = list(choose([*matrices, *others]))
    except DataError as error:
        with suppress(DataError):
            return list(choose(matrices))
        if not others:
            raise
        raise DataError(f"{error} Also, {', '.join(list(described.values())[:5])}. {remedy}") from None
    if wrong := [described[name] for name in names if name in others]:
        raise file_error(path, f"{wrong[0]}, not a matrix of real numbers. {remedy}")
    return names


def _hdf5_class(file: Any, name: str) -> str:
    import h5py

    is_inside = isinstance(file.get(name, getlink=True), h5py.HardLink)
    attributes = file[name].attrs if is_inside else {}
    return np.asarray(attributes.get("MATLAB_class", "double")).astype(str).item()


def _member(group: Any, name: str) -> Any:
    """HDF5 can point into other files. MATLAB never does, and a data file must not read them."""
    import h5py

    if isinstance(group.get(name, getlink=True), h5py.HardLink):
        node = group[name]
        if isinstance(node, h5py.Group) or not (node.external or node.is_virtual):
            return node
    raise ValueError(f"{name!r} is not stored in the file itself")


def _hdf5_variable(path: Path, name: str, node: Any) -> Any:
    if "MATLAB_sparse" not in node.attrs:
        _check_declared(path, name, getattr(node, "shape", ())[::-1], is_dense=True)
        return np.empty((0, 0)) if node.attrs.get("MATLAB_empty") else _hdf5_array(path, node).T
    shape = (int(node.attrs["MATLAB_sparse"]), _member(node, "jc").size - 1)
    _check_declared(path, name, shape, is_dense=False)
    if "data" not in node:  # MATLAB omits it when every entry is zero
        return sparse.csc_array(shape)
    data, rows, starts = (_hdf5_array(path, _member(node, key)).ravel() for key in ("data", "ir", "jc"))
    return sparse.csc_array((data, rows.astype(np.int64), starts.astype(np.int64)), shape=shape)


def _hdf5_array(path: Path, node: Any) -> np.ndarray:
    # Parts that were never written take no room in the file, and a chunk may be larger than its array.
    count = max(node.size, math.prod(node.chunks or ()))
    _limits.check_values(path, count * math.ceil(node.dtype.itemsize / 8), "values in a variable")
    return node[()]


def _check_declared(path: Path, name: str, shape: tuple[int, ...], is_dense: bool) -> None:
    if len(shape) != 2:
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
