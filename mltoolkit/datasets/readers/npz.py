"""NumPy archives. Nothing is unpickled."""

import io
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mltoolkit._archives import read_array
from mltoolkit.datasets._errors import DataError, file_error, listed
from mltoolkit.datasets._streams import read_archive
from mltoolkit.datasets._table import Column, FileTable, Hints
from mltoolkit.datasets.readers.mat.reader import choose_variables, variables_table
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
    except DataError:
        raise
    except Exception as error:  # zipfile, zlib, NumPy and SciPy each raise their own kinds
        remedy = "Save arrays of numbers or strings, not of objects, with numpy.savez."
        raise file_error(path, f"is not a readable NPZ file ({error}). {remedy}") from error
    return _named(variables_table(path, variables, hints), *names)


def _variable(archive: zipfile.ZipFile, name: str) -> Any:
    if f"{name}.npy" in archive.namelist():
        value = read_array(archive, f"{name}.npy")
        if value.ndim not in (1, 2):
            raise ValueError(f"{name!r} has {value.ndim} dimensions")
        return value[:, None] if value.ndim == 1 else value
    *parts, shape = (read_array(archive, f"{name}_{part}.npy") for part in _CSR_PARTS)
    if shape.shape != (2,):
        raise ValueError(f"the shape of {name!r} is not two numbers")
    return sparse.csr_array(tuple(parts), shape=tuple(shape))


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
            names[place] = [
                name.decode(errors="replace") if isinstance(name, bytes) else str(name) for name in given
            ]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise file_error(table.path, f"has several columns named {listed(repeated)}. Rename them.")
    return replace(table, columns=[Column(name) for name in names])
