"""From the tables of any format to a data set."""

import numpy as np
from scipy import sparse

from mltoolkit.datasets._dataset import Dataset, DenseOrSparse, Origin
from mltoolkit.datasets._errors import listed
from mltoolkit.datasets._matrices import canonical, dense, join
from mltoolkit.datasets._table import Table
from mltoolkit.datasets.columns.features import feature_matrix, feature_names
from mltoolkit.datasets.columns.groups import row_groups
from mltoolkit.datasets.columns.images import read_pictures
from mltoolkit.datasets.columns.label_values import label_matrix
from mltoolkit.datasets.columns.labels import with_test_labels
from mltoolkit.datasets.columns.roles import Roles


def assemble(name: str, roles: Roles, tables: list[Table]) -> Dataset:
    """The data set of a training table and perhaps a test table.

    The training table alone has decided the `roles`, so a test file never changes the features.
    """
    train, labelled = tables[0], [table.label_table or table for table in tables]
    labels, n_train, path = roles.labels, train.n_train, train.source.path
    for test in tables[1:]:
        _check_belong_together(train, test)
        labels, n_train = with_test_labels(labels, *labelled), train.n_rows
        if extra := [name for name in test.positions if name not in train.positions and name not in labels]:
            test.source.note(f"left out {listed(extra)}: not in the training file.")
    X = canonical(join([_features(roles, table) for table in tables], axis=0))
    groups, Y = row_groups(roles, tables), label_matrix(labelled, labels)
    weak_labels = _weak_labels(tables, labels, Y)
    text, images = roles.having("text"), roles.having("images")
    sources = [table.source for table in tables + labelled]
    origin = Origin(
        roles.for_new_rows(),
        train.width,
        labelled[0].tags,
        roles.decisions,
        tuple(dict.fromkeys(f"{each.path}: {notice}" for each in sources for notice in each.notices)),
        test_file=len(tables) > 1,
        groups_guessed=groups is not None and not roles.reading.groups,
    )
    return Dataset(
        X,
        Y,
        feature_names(roles.features),
        labels,
        name,
        n_train,
        roles.features,
        groups=groups,
        text={c: np.concatenate([t.strings(c, path) for t in tables]) for c in text},
        images={c: np.concatenate([read_pictures(t, c, path) for t in tables]) for c in images},
        weak_labels=weak_labels,
        _origin=origin,
        _rows_stand_alone=roles.reading.groups is False,
    )


def _check_belong_together(train: Table, test: Table) -> None:
    """Made-up names match whatever the columns hold, so only their number can show a mismatch."""
    for table in (train, test):
        if table.n_train is not None:
            raise table.source.error("holds both a training and a test part. Leave out `test_path`.")
    if test.labels_fixed and not test.padded and (width := len(train.columns)) != len(test.columns):
        problem = f"has {len(test.columns)} features and labels, but {train.source.path} has {width}"
        raise test.source.error(f"{problem}. Give the test file that belongs to it.")


def _features(roles: Roles, table: Table) -> DenseOrSparse:
    X = feature_matrix(table, roles.features, roles.table.source.path)
    if sparse.issparse(roles.table.values):
        return sparse.csr_array(X)
    table.source.check_values(X.shape[0] * X.shape[1], "values, dense as in the training file")
    return dense(X)


def _weak_labels(tables: list[Table], labels: list[str], Y: sparse.csr_array) -> DenseOrSparse | None:
    """The weak labels of all rows, in the order of `labels`."""
    if (train := tables[0].weak) is None:
        return None
    parts = []
    for table in (each.weak for each in tables if each.weak):
        is_bare = table.labels == [f"y{j}" for j in range(len(labels))]  # its places alone tell
        odd = sorted({*table.labels} - {*labels} if table.tags else {*table.labels} ^ {*labels})
        if odd and not is_bare:
            raise table.source.error(f"only it or the true labels have {listed(odd)}. Make them agree.")
        parts.append(label_matrix([table], table.labels if is_bare else labels))
    tables[0].source.notices += [f"in its weak labels, {notice}" for notice in train.source.notices]
    if (rest := Y[sum(part.shape[0] for part in parts) :]).shape[0]:
        tables[-1].source.note("has no weak labels for the test rows, so theirs are the true ones.")
    return join([*parts, rest], axis=0)
