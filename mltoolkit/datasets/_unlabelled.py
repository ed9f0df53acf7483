"""New rows, without labels, coded as a model's training file was."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from mltoolkit.datasets._dataset import DenseOrSparse
from mltoolkit.datasets._errors import file_error, listed
from mltoolkit.datasets._matrices import canonical
from mltoolkit.datasets._table import Column, FileTable, Hints
from mltoolkit.datasets.columns.features import feature_matrix
from mltoolkit.datasets.readers.formats import read_table
from mltoolkit.datasets.readers.sheet.cells import Cells
from mltoolkit.datasets.readers.sheet.grid import cells_table, column_name


def rows_of_file(path: Path, features: list[Column]) -> DenseOrSparse:
    return _coded(read_table(path, _hints(features)), features)


def rows_of_frame(frame: Any, features: list[Column]) -> DenseOrSparse:
    """A DataFrame's columns go the way of a file's. Floats are written so that no digit is lost."""
    source = Path("the DataFrame")
    lines = np.arange(1, len(frame) + 1)
    if not frame.size or frame.columns.has_duplicates:
        raise file_error(source, "is empty or has several columns of one name.")
    cells = [
        Cells.of(
            source,
            column_name(str(name)),
            np.array([_text(v) for v in values.astype(object).where(values.notna(), "")], object),
            lines,
        )
        for name, values in frame.items()
    ]
    return _coded(cells_table(source, cells, _hints(features)), features)


def _text(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return str(int(value)) if value.is_integer() else f"{value:.17e}"


def _hints(features: list[Column]) -> Hints:
    return Hints(like={column.name: column for column in features}, labelled=False)


def _coded(table: FileTable, features: list[Column]) -> DenseOrSparse:
    width = len(table.columns) + (table.label_count or 0)
    spare = width > len(features) and not table.unnamed  # such as the column of groups
    if table.labels_fixed and not table.padded and width != len(features) and not spare:
        raise file_error(table.path, f"has {width} features, but the model was trained on {len(features)}.")
    positions = table.locate([column.name for column in features], "the model")
    X = feature_matrix(table, positions, features)
    if table.padded:  # numbered columns, unlike a sheet's extra ones, can only have been meant as features
        used = sorted(set(table.values[:, :width].nonzero()[1].tolist()) - set(positions))
        if unknown := [table.columns[position].name for position in used]:
            table.notices.append(f"left out {listed(unknown)}, which the model does not know.")
    for notice in table.notices:
        logging.getLogger("mltoolkit.datasets").warning("%s: %s", table.path, notice)
    return canonical(X)
