"""From the tables of any format to a data set."""

import numpy as np
from scipy import sparse

from mltoolkit.datasets import _limits
from mltoolkit.datasets._dataset import Dataset, DenseOrSparse
from mltoolkit.datasets._errors import file_error, listed
from mltoolkit.datasets._matrices import canonical, dense, join
from mltoolkit.datasets._table import Column, FileTable, Hints, LabelChoice
from mltoolkit.datasets.columns.features import feature_matrix, feature_names, unusable_names
from mltoolkit.datasets.columns.groups import check_group_column, group_ids, group_notices
from mltoolkit.datasets.columns.labels import label_matrix, label_names


def assemble(
    name: str, tables: list[FileTable], choice: LabelChoice, groups: str | None = None
) -> tuple[Dataset, list[str]]:
    """The data set of a training table and perhaps a test table, with notices of what was left out.

    The training table alone decides what the columns are, so a test file never changes its features.
    """
    train = tables[0]
    n_train = _n_train(tables)
    labels = label_names(train, choice)
    features, left_out = _choose_features(train, labels, groups)
    Y = np.concatenate([label_matrix(table, table.locate(labels, str(train.path))) for table in tables])
    X = canonical(join([_features_like(train, table, features) for table in tables], axis=0))
    notices = [f"{table.path}: {notice}" for table in tables for notice in _notices(train, table, left_out)]
    if groups is None:
        notices += [f"{train.path}: {each}" for each in group_notices(train, _without(train.columns, labels))]
    ids = None if groups is None else np.concatenate([group_ids(table, groups) for table in tables])
    dataset = Dataset(X, Y, feature_names(features), labels, name, n_train, features, groups=ids)
    return dataset, notices


def hints_from(train: FileTable, choice: LabelChoice, groups: str | None) -> Hints:
    """How to read the test file of `train`."""
    labels = label_names(train, choice)
    features = {column.name: column for column in _choose_features(train, labels, groups)[0]}
    return Hints(like=features, label_names=labels, tags=train.tags, groups=groups)


def _n_train(tables: list[FileTable]) -> int | None:
    if len(tables) == 1:
        return tables[0].n_train
    for table in tables:
        if table.n_train is not None:
            raise file_error(table.path, "holds both a training and a test part. Leave out `test_path`.")
    _check_same_width(*tables)
    return tables[0].values.shape[0]


def _check_same_width(train: FileTable, test: FileTable) -> None:
    """Made-up names match whatever the columns hold, so only their number can show a mismatch."""
    if test.labels_fixed and not test.padded and len(train.columns) != len(test.columns):
        problem = f"has {len(test.columns)} features and labels, but {train.path} has {len(train.columns)}"
        raise file_error(test.path, f"{problem}. Give the test file that belongs to it.")


def _choose_features(
    train: FileTable, labels: list[str], groups: str | None
) -> tuple[list[Column], list[str]]:
    if groups is not None:
        check_group_column(train, groups, labels)
    candidates = _without(train.columns, labels if groups is None else [*labels, groups])
    left_out = unusable_names(train, candidates)
    if not (features := _without(candidates, left_out)):
        raise file_error(train.path, "has no numeric or nominal feature beside its labels. Check `labels`.")
    return features, left_out


def _without(columns: list[Column], names: list[str]) -> list[Column]:
    unwanted = set(names)
    return [column for column in columns if column.name not in unwanted]


def _features_like(train: FileTable, table: FileTable, features: list[Column]) -> DenseOrSparse:
    positions = table.locate([feature.name for feature in features], str(train.path))
    X = feature_matrix(table, positions, features)
    if sparse.issparse(train.values):
        return sparse.csr_array(X)
    _limits.check_values(table.path, X.shape[0] * X.shape[1], "values, dense as in the training file")
    return dense(X)


def _notices(train: FileTable, table: FileTable, left_out: list[str]) -> list[str]:
    if table is train:
        reason = "identifiers, text and dates are not features"
    else:
        reason = "not in the training file"
        left_out = [name for name in table.positions if name not in train.positions]
    return [*table.notices, f"left out {listed(left_out)}: {reason}."] if left_out else table.notices
