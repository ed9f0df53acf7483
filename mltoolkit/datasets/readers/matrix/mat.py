"""MATLAB's files, of version 5 and 7.3."""

import io
import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse

from mltoolkit.datasets._errors import DataError, advising
from mltoolkit.datasets._table import Source, Table
from mltoolkit.datasets.readers.matrix.table import check_shape
from mltoolkit.datasets.readers.matrix.v5 import matrices_and_others
from mltoolkit.datasets.readers.matrix.variables import choose_variables, variables_table

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_NUMERIC = re.compile(r"double|single|logical|sparse|u?int\d+")
_CLASSES = {"cell": "a cell array", "struct": "a struct", "char": "text", "function": "a function"}


def read_mat(source: Source) -> Table:
    content = source.content()
    read = _read_hdf5 if _HDF5_SIGNATURE in (content[:8], content[512:520]) else _read_v5
    with source.parsing("MAT file", "Save it again with `save -v7`."):
        return read(source, content)


def _table(source: Source, classes: dict[str, str], read: Callable[[str], Any]) -> Table:
    """A variable that is no matrix matters only if it stands in the place of one."""
    matrices = [name for name, kind in classes.items() if _NUMERIC.fullmatch(kind)]
    others = {n: f"{n!r} is {_CLASSES.get(classes[n], 'an object')}" for n in classes if n not in matrices}
    remedy = "Save the features and the labels each as one 2-D double, with a row per instance."
    chosen = []
    with suppress(DataError):
        chosen = choose_variables(source, list(classes))
    if wrong := [others[name] for name in chosen if name in others]:
        raise source.error(f"{wrong[0]}, not a matrix of real numbers. {remedy}")
    with advising(f"Also, {', '.join(list(others.values())[:5])}. {remedy}" if others else ""):
        choose_variables(source, matrices)
    return variables_table(source, matrices, read)


def _read_v5(source: Source, content: bytes) -> Table:
    from scipy.io import loadmat, whosmat

    content, others = matrices_and_others(source, content)
    stream = io.BytesIO(content)
    declared = {name: (shape, kind) for name, shape, kind in whosmat(stream)}
    declared.pop("__function_workspace__", None)  # where MATLAB keeps the content of objects

    def read(name: str) -> Any:
        shape, kind = declared[name]
        # whosmat calls a logical matrix "logical" whether it is sparse or not.
        check_shape(source, name, shape, is_dense=kind not in ("sparse", "logical"))
        return loadmat(stream, variable_names=[name], spmatrix=False)[name]

    return _table(source, {name: kind for name, (_, kind) in declared.items()} | others, read)


def _read_hdf5(source: Source, content: bytes) -> Table:
    import h5py

    with h5py.File(io.BytesIO(content), "r") as file:
        classes = {name: "double" for name in file if not name.startswith("#")}
        for name in classes:
            if isinstance(file.get(name, getlink=True), h5py.HardLink):
                classes[name] = np.asarray(file[name].attrs.get("MATLAB_class", "double")).astype(str).item()
        return _table(source, classes, lambda name: _hdf5_variable(source, name, _member(file, name)))


def _hdf5_variable(source: Source, name: str, node: Any) -> Any:
    if "MATLAB_sparse" not in node.attrs:
        check_shape(source, name, () if node.attrs.get("MATLAB_empty") else getattr(node, "shape", ()))
        return _hdf5_array(source, node).T
    shape = (int(node.attrs["MATLAB_sparse"]), _member(node, "jc").size - 1)
    check_shape(source, name, shape, is_dense=False)
    if "data" not in node:  # MATLAB omits it when every entry is zero
        return sparse.csc_array(shape)
    data, rows, starts = (_hdf5_array(source, _member(node, key)).ravel() for key in ("data", "ir", "jc"))
    return sparse.csc_array((data, rows.astype(np.int64), starts.astype(np.int64)), shape=shape)


def _hdf5_array(source: Source, node: Any) -> np.ndarray:
    # Parts that were never written take no room in the file, and a chunk may be larger than its array.
    count = max(node.size, math.prod(node.chunks or ()))
    source.check_values(count * math.ceil(node.dtype.itemsize / 8), "values in a variable")
    return node[()]


def _member(group: Any, name: str) -> Any:
    """HDF5 can point into other files. MATLAB never does, and a data file must not read them."""
    import h5py

    if isinstance(group.get(name, getlink=True), h5py.HardLink):
        node = group[name]
        if isinstance(node, h5py.Group) or not (node.external or node.is_virtual):
            return node
    raise ValueError(f"{name!r} is not stored in the file itself")
