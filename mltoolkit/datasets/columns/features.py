"""The features' names and their matrix, with a 0/1 feature for each value of a nominal one."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from mltoolkit.datasets._dataset import DenseOrSparse
from mltoolkit.datasets._errors import shown
from mltoolkit.datasets._matrices import dense, join, translate
from mltoolkit.datasets._table import Column, Table
from mltoolkit.datasets.columns.spelling import truth

MOST_LEVELS = 20  # a column with no more values is nominal, even if few of them recur


@lru_cache(maxsize=256)
def truth_values(levels: tuple[str, ...]) -> tuple[int | None, ...] | None:
    """1 or 0 for each level of a binary nominal such as {YES,NO}; None for any other column."""
    meanings = tuple(map(truth, levels))
    return meanings if meanings and None not in meanings and len(set(meanings)) == len(meanings) else None


def feature_names(features: Sequence[Column]) -> list[str]:
    return [name for feature in features for name in _coded_names(feature)]


def feature_matrix(table: Table, features: Sequence[Column], asker: object) -> DenseOrSparse:
    """Code the table's columns the way that the training file declares them in `features`."""
    table.source.require((feature.name for feature in features), table.positions, asker)
    positions = np.array([table.positions[feature.name] for feature in features], np.intp)
    is_ready = [_is_ready(table.columns[p], feature) for p, feature in zip(positions, features, strict=True)]
    ready, others = np.flatnonzero(is_ready), np.flatnonzero(np.logical_not(is_ready))
    is_whole = np.array_equal(positions[ready], np.arange(table.values.shape[1]))  # then none is copied
    blocks = [table.values if is_whole else table.values[:, positions[ready]]]
    if not others.size:
        return blocks[0]
    is_sparse = sparse.issparse(table.values)
    widths = np.array([len(_coded_names(feature)) for feature in features])
    n_stored = table.n_rows * int(len(others) if is_sparse else widths.sum())
    table.source.check_values(n_stored, "values once nominals are coded")
    for j in others.tolist():
        block = _coded(table, table.columns[positions[j]], features[j])
        blocks.append(sparse.csr_array(block) if is_sparse else dense(block))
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


def _coded(table: Table, column: Column, feature: Column) -> DenseOrSparse:
    vector = table.vector(column.name)
    if _is_one_hot(feature):
        if column.kind != "numeric" or feature.kind == "numeric" or column.name in table.text:
            return _one_hot(table, _as_training_levels(table, column, feature), len(feature.levels))
    elif meanings := truth_values(column.levels):
        return translate(vector, meanings)[:, None]
    elif column.kind == "numeric" and np.isin(vector[~np.isnan(vector)], (0, 1)).all():
        return vector[:, None]
    problem = f"{shown(column.name)} has another type than in the training file"
    raise table.source.error(f"{problem}. Declare it alike in both.")


def _as_training_levels(table: Table, column: Column, feature: Column) -> np.ndarray:
    column, vector = table.as_nominal(column.name)
    known = {level: position for position, level in enumerate(feature.levels)}
    # pandas writes 3 as 3.0 in a column with gaps
    targets = [known.get(level, known.get(level.removesuffix(".0"), -1)) for level in column.levels]
    codes = translate(vector, targets)
    if (unknown := np.flatnonzero(codes < 0)).size:
        value = shown(column.levels[int(vector[unknown[0]])])
        problem = f"{shown(column.name)} is {value}, which the training file does not declare"
        if table.declared and feature.kind == "nominal":
            raise table.row_error(unknown[0], f"{problem}. Declare the same values in both.")
        table.source.note(f"{problem}; {unknown.size} such row(s) get 0 for all of its known values.")
    return codes


def _one_hot(table: Table, codes: np.ndarray, width: int) -> sparse.csr_array:
    """A missing value is NaN in every column, since zeros would claim that it is none of the levels."""
    table.source.check_values(int(np.isnan(codes).sum()) * width, "missing values")
    # A row for each level, then one for a gap, and last one for an unknown level, whose code is -1.
    codings = join([sparse.eye_array(width), np.full((1, width), np.nan), np.zeros((1, width))], axis=0)
    return codings[np.nan_to_num(codes, nan=width).astype(np.intp)]
