"""The features' names and their matrix."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mltoolkit.datasets import _limits
from mltoolkit.datasets._dataset import DenseOrSparse
from mltoolkit.datasets._errors import file_error, shown
from mltoolkit.datasets._matrices import join
from mltoolkit.datasets._table import Column, FileTable
from mltoolkit.datasets.columns.nominals import as_nominal, translate, truth_values


def feature_names(features: Sequence[Column]) -> list[str]:
    return [name for feature in features for name in _coded_names(feature)]


def feature_matrix(table: FileTable, positions: list[int], features: Sequence[Column]) -> DenseOrSparse:
    """Code the columns at these positions the way that the training file declares them in `features`."""
    is_ready = [_is_ready(table.columns[p], feature) for p, feature in zip(positions, features, strict=True)]
    ready, others = np.flatnonzero(is_ready), np.flatnonzero(np.logical_not(is_ready))
    blocks = [table.values[:, np.array(positions, np.intp)[ready]]]
    if not others.size:
        return blocks[0]
    widths = np.array([len(_coded_names(feature)) for feature in features])
    _check_size(table, len(others), int(widths.sum()))
    for j, vector in zip(others.tolist(), table.vectors(positions[j] for j in others), strict=True):
        blocks.append(_coded(table, table.columns[positions[j]], features[j], vector))
    owners = np.concatenate([ready, np.repeat(others, widths[others])])
    return join(blocks, axis=1)[:, np.argsort(owners, kind="stable")]


def _is_one_hot(feature: Column) -> bool:
    return bool(feature.levels) and truth_values(feature.levels) is None


def _coded_names(feature: Column) -> list[str]:
    return [f"{feature.name}={level}" for level in feature.levels] if _is_one_hot(feature) else [feature.name]


def _is_ready(column: Column, feature: Column) -> bool:
    """Whether the stored values are already the feature's, as for nearly every column of a wide file."""
    if column.kind == "numeric":
        return feature.kind == "numeric" and not feature.levels
    return truth_values(column.levels) == (0, 1) and not _is_one_hot(feature)


def _check_size(table: FileTable, n_recoded: int, width: int) -> None:
    n_stored = table.values.shape[0] * (n_recoded if sparse.issparse(table.values) else width)
    _limits.check_values(table.path, n_stored, "values once nominals are coded")


def _coded(table: FileTable, column: Column, feature: Column, vector: np.ndarray) -> DenseOrSparse:
    if _is_one_hot(feature) and (feature.kind == "numeric" or column.name in table.text):
        column, vector = as_nominal(table, column)
    if _is_one_hot(feature) and (column.levels or column.kind != "numeric" or feature.kind == "numeric"):
        block = _one_hot(table, _as_training_levels(table, column, feature, vector), len(feature.levels))
        return block if sparse.issparse(table.values) else block.toarray()
    values = _binary(table, column, feature, vector)[:, None]
    return sparse.csr_array(values) if sparse.issparse(table.values) else values


def _binary(table: FileTable, column: Column, feature: Column, vector: np.ndarray) -> np.ndarray:
    if not _is_one_hot(feature):
        if meanings := truth_values(column.levels):
            return translate(vector, meanings)
        if column.kind == "numeric" and np.isin(vector[~np.isnan(vector)], (0, 1)).all():
            return vector
    message = f"{shown(column.name)} has another type than in the training file. Declare it alike in both."
    raise file_error(table.path, message)


def _as_training_levels(table: FileTable, column: Column, feature: Column, vector: np.ndarray) -> np.ndarray:
    known = {level: position for position, level in enumerate(feature.levels)}
    # pandas writes 3 as 3.0 in a column with gaps
    targets = [known.get(level, known.get(level.removesuffix(".0"), -1)) for level in column.levels]
    codes = translate(vector, targets)
    if (unknown := np.flatnonzero(codes < 0)).size:
        value = shown(column.levels[int(vector[unknown[0]])])
        problem = f"{shown(column.name)} is {value}, which the training file does not declare"
        if table.declared and feature.kind == "nominal":
            raise table.row_error(unknown[0], f"{problem}. Declare the same values in both.")
        table.notices.append(f"{problem}; {unknown.size} such row(s) get 0 for all of its known values.")
    return codes


def _one_hot(table: FileTable, codes: np.ndarray, width: int) -> sparse.csr_array:
    """A missing value is NaN in every column, since zeros would claim that it is none of the levels."""
    present, missing = np.flatnonzero(codes >= 0), np.flatnonzero(np.isnan(codes))
    _limits.check_values(table.path, len(missing) * width, "missing values")
    rows = np.concatenate([present, np.repeat(missing, width)])
    columns = np.concatenate([codes[present].astype(np.intp), np.tile(np.arange(width), len(missing))])
    values = np.repeat([1.0, np.nan], [len(present), len(missing) * width])
    return sparse.csr_array((values, (rows, columns)), shape=(len(codes), width))
