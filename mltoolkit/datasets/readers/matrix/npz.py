"""NumPy's archives and single arrays. Nothing is unpickled."""

import io
import zipfile
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from mltoolkit.core.archives import read_array, read_npy
from mltoolkit.datasets._table import Column, Source, Table
from mltoolkit.datasets.readers.matrix.table import as_matrix, check_size, matrix_table
from mltoolkit.datasets.readers.matrix.variables import variables_table

_CSR_PARTS = ("data", "indices", "indptr", "shape")


def read_npz(source: Source) -> Table:
    with source.parsing("NPZ file", "Save arrays of numbers or strings, not of objects, with numpy.savez."):
        archive = source.archive()
        keys = [name.removesuffix(".npy") for name in archive.namelist()]
        packed = [name.removesuffix("_indptr") for name in keys if name.endswith("_indptr")]
        plain = [name for name in keys if name.rpartition("_")[0] not in packed]
        table = variables_table(source, plain + packed, lambda name: _variable(archive, name))
        # Other toolkits store other things as `groups`, so it is read only if it is named.
        wanted = {"feature_names", "label_names", source.reading.groups}
        extras = {key: read_array(archive, f"{key}.npy") for key in keys if key in wanted}
    if (key := source.reading.groups) and key in extras:
        if extras[key].shape not in ((table.n_rows,), (table.n_rows, 1)):
            raise source.error(f"{key!r} must hold a group for each of {table.n_rows} rows. Make them agree.")
        table.text[key] = np.array(["" if v != v else _text(v) for v in extras[key].ravel()], object)
    if "groups" in keys and source.reading.groups is None and source.like is None:
        source.note("left out the array 'groups', which is read only with `groups=groups`.")
    features = [column.name for column in table.columns[: table.values.shape[1]]]
    features = _names(source, extras.get("feature_names"), features)
    labels = table.labels and _names(source, extras.get("label_names"), table.labels)
    source.check_distinct(features + labels)
    return replace(table, columns=[Column(name) for name in features + labels], labels=labels)


def read_single(source: Source) -> Table:
    """One matrix: the features, the labels, or both if `labels` counts the columns."""
    content, name = source.content(), source.path.stem
    with source.parsing("NPY file", "Save an array of numbers, not of objects, with numpy.save."):
        matrix = as_matrix(source, name, _two_sided(name, read_npy(io.BytesIO(content), len(content))))
    n, width = matrix.shape
    if source.labels_of:
        check_size(source, n, 0, width)
        return Table(source, [Column(f"y{j}") for j in range(width)], matrix)
    if not source.labelled:
        return variables_table(source, ["X"], lambda _: matrix)
    if not isinstance(source.labels, Integral) or not 0 < abs(count := int(source.labels)) < width:
        problem = f"is one matrix of {width} columns, and does not say where the labels are"
        remedy = "Give `labels`: their own file, or a count (6: the first six, -6: the last six)."
        raise source.error(f"{problem}. {remedy}")
    source.labels, sides = None, (matrix[:, :count], matrix[:, count:])
    return matrix_table(source, sides[count > 0], sides[count < 0])


def _two_sided(name: str, value: np.ndarray) -> np.ndarray:
    if value.ndim not in (1, 2):
        raise ValueError(f"{name!r} has {value.ndim} dimensions")
    return value[:, None] if value.ndim == 1 else value


def _variable(archive: zipfile.ZipFile, name: str) -> Any:
    if f"{name}.npy" in archive.namelist():
        return _two_sided(name, read_array(archive, f"{name}.npy"))
    *parts, shape = (read_array(archive, f"{name}_{part}.npy") for part in _CSR_PARTS)
    if shape.shape != (2,):
        raise ValueError(f"the shape of {name!r} is not two numbers")
    return sparse.csr_array(tuple(parts), shape=tuple(shape))


def _text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _names(source: Source, given: np.ndarray | None, made_up: list[str]) -> list[str]:
    if given is not None and given.shape != (len(made_up),):
        raise source.error(f"has {given.size} names for {len(made_up)} columns. Make them agree.")
    return made_up if given is None else list(map(_text, given))
