"""NumPy's archives and single arrays. Nothing is unpickled."""

import io
import zipfile
from collections import Counter
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mltoolkit.core.archives import read_array, read_npy
from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import DataError, file_error, listed
from mltoolkit.datasets._streams import read_archive, read_bytes
from mltoolkit.datasets._table import Column, FileTable, Hints
from mltoolkit.datasets.readers.mat.reader import choose_variables, ignored_labels, variables_table
from mltoolkit.datasets.readers.mat.variables import as_matrix

_CSR_PARTS = ("data", "indices", "indptr", "shape")


def read_npz(path: Path, hints: Hints) -> FileTable:
    try:
        with zipfile.ZipFile(io.BytesIO(read_archive(path))) as archive:
            keys = [name.removesuffix(".npy") for name in archive.namelist()]
            packed = [name.removesuffix("_indptr") for name in keys if name.endswith("_indptr")]
            plain = [name for name in keys if name.rpartition("_")[0] not in packed]
            chosen = choose_variables(path, plain + packed, hints)
            variables = {name: as_matrix(path, name, _variable(archive, name)) for name in chosen}
            names = [
                read_array(archive, f"{key}.npy") if key in keys else None
                for key in ("feature_names", "label_names")
            ]
            # Other toolkits store other things as `groups`, so it is read only if it is named.
            asked = [key for key in hints.reading.names("groups") if key in keys]
            groups = {key: read_array(archive, f"{key}.npy") for key in asked}
    except DataError:
        raise
    except Exception as error:  # zipfile, zlib, NumPy and SciPy each raise their own kinds
        remedy = "Save arrays of numbers or strings, not of objects, with numpy.savez."
        raise file_error(path, f"is not a readable NPZ file ({error}). {remedy}") from error
    table = variables_table(path, variables, hints)
    table.notices.extend(ignored_labels(plain + packed, variables, hints))
    for key, values in groups.items():
        if values.shape not in ((table.n_rows,), (table.n_rows, 1)):
            raise file_error(
                path, f"{key!r} must hold a group for each of {table.n_rows} rows. Make them agree."
            )
        table.text[key] = np.array(["" if each != each else _text(each) for each in values.ravel()], object)
    if "groups" in keys and hints.reading.groups is None and hints.like is None:
        table.notices.append("left out the array 'groups', which is read only with `groups=groups`.")
    return _named(table, *names)


def read_single(path: Path, hints: Hints) -> FileTable:
    """One matrix: the features, the labels, or both if `labels` counts the columns."""
    content = read_bytes(path)
    try:
        matrix = as_matrix(
            path, path.stem, _two_sided(path.stem, read_npy(io.BytesIO(content), len(content)))
        )
    except DataError:
        raise
    except Exception as error:  # NumPy's header parser raises several kinds
        remedy = "Save an array of numbers, not of objects, with numpy.save."
        raise file_error(path, f"is not a readable NPY file ({error}). {remedy}") from error
    width = matrix.shape[1]
    _limits.check_rows(path, matrix.shape[0])
    _limits.check_columns(path, width, hints.n_known)
    if hints.labels_of is not None:
        return FileTable(path, [Column(f"y{j}") for j in range(width)], matrix)
    if not hints.labelled:
        return variables_table(path, {"X": matrix}, hints)
    count = hints.labels
    if not isinstance(count, Integral) or not 0 < abs(int(count)) < width:
        remedy = "Give `labels`: their own file, or a count (6: the first six, -6: the last six)."
        raise file_error(
            path, f"is one matrix of {width} columns, and does not say where the labels are. {remedy}"
        )
    q = abs(int(count))
    labels = [f"y{j}" for j in range(q)]
    columns = [Column(name) for name in [*(f"x{j}" for j in range(width - q)), *labels]]
    values = np.roll(matrix, -max(int(count), 0), axis=1)
    return FileTable(path, columns, values, label_count=-q, labels_fixed=True, labels=labels)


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


def _named(table: FileTable, features: Any, labels: Any) -> FileTable:
    names = [column.name for column in table.columns]
    d = len(table.columns) + (table.label_count or 0)
    for given, place in ((features, slice(d)), (labels if table.label_count else None, slice(d, None))):
        if given is not None:
            if np.shape(given) != (len(names[place]),):
                raise file_error(
                    table.path,
                    f"has {np.size(given)} names for {len(names[place])} columns. Make them agree.",
                )
            names[place] = map(_text, given)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise file_error(table.path, f"has several columns named {listed(repeated)}. Rename them.")
    return replace(table, columns=[Column(name) for name in names])
