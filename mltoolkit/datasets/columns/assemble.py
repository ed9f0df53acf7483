"""From the tables of any format to a data set."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from mltoolkit.datasets import _limits
from mltoolkit.datasets._dataset import Dataset, DenseOrSparse, Origin
from mltoolkit.datasets._errors import file_error, listed, shown
from mltoolkit.datasets._matrices import canonical, dense, join
from mltoolkit.datasets._table import Column, FileTable, Hints, LabelChoice
from mltoolkit.datasets.columns.features import feature_matrix, feature_names
from mltoolkit.datasets.columns.identifiers import identities
from mltoolkit.datasets.columns.images import read_pictures
from mltoolkit.datasets.columns.label_values import label_matrix
from mltoolkit.datasets.columns.labels import label_names, with_test_labels
from mltoolkit.datasets.columns.roles import Roles, decide
from mltoolkit.datasets.columns.separate import own_labels


def assemble(
    name: str, tables: list[FileTable], choice: LabelChoice, label_tables: Sequence[FileTable] = ()
) -> Dataset:
    """The data set of a training table and perhaps a test table, with notices of what was left out.

    The training table alone decides what the columns are, so a test file never changes its features.
    `label_tables` has one for each of `tables`, if the labels have files of their own.
    """
    train, labelled, n_train = tables[0], label_tables or tables, _n_train(tables)
    roles = _roles(train, choice, label_tables)
    labels, text, notices = roles.labels, roles.having("text"), roles.notices()
    for table, of_labels in zip(tables[1:], label_tables[1:], strict=False):
        own_labels(table, of_labels)
    for test in labelled[1:]:
        labels = with_test_labels(labels, labelled[0], test, None if label_tables else choice)
    X = canonical(join([_features_like(train, table, roles.features) for table in tables], axis=0))
    groups = _groups(roles, tables)
    Y = label_matrix(labelled, labels)
    weak_labels = _weak_labels(tables, labels, Y)
    train.notices.extend(notices)
    for test in tables[1:]:
        if extra := [name for name in test.positions if name not in train.positions and name not in labels]:
            test.notices.append(f"left out {listed(extra)}: not in the training file.")
    origin = Origin(
        roles.reading.given() | _for_new_rows(roles),
        train.width,
        labelled[0].tags,
        roles.decisions,
        tuple(dict.fromkeys(f"{t.path}: {notice}" for t in (*tables, *label_tables) for notice in t.notices)),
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
        text={each: np.concatenate([t.strings(each, str(train.path)) for t in tables]) for each in text},
        images={
            each: np.concatenate([read_pictures(t, each, str(train.path)) for t in tables])
            for each in roles.having("images")
        },
        weak_labels=weak_labels,
        _origin=origin,
        _rows_stand_alone=roles.reading.groups is False,
    )


def hints_from(train: FileTable, choice: LabelChoice, label_tables: Sequence[FileTable] = ()) -> Hints:
    """How to read the test file of `train`."""
    roles = _roles(train, choice, label_tables)
    return Hints(
        labels=choice,
        labelled=not label_tables,
        reading=replace(roles.reading, text=roles.having("text"), images=roles.having("images"), drop=None),
        like={column.name: column for column in roles.features},
        label_names=[] if label_tables else roles.labels,
        tags=train.tags,
        width=train.width,
        places=_for_new_rows(roles).get("places"),
    )


def _roles(train: FileTable, choice: LabelChoice, label_tables: Sequence[FileTable]) -> Roles:
    if label_tables:
        return decide(train, own_labels(train, label_tables[0]), label_tables[0])
    return decide(train, label_names(train, choice), None)


def _weak_labels(tables: list[FileTable], labels: list[str], Y: sparse.csr_array) -> DenseOrSparse | None:
    """The weak labels of all rows, in the order of `labels`."""
    if (train := tables[0].weak) is None:
        return None
    parts = []
    for table in (each.weak for each in tables if each.weak):
        names = table.labels or list(table.positions)
        if names == [f"y{j}" for j in range(len(labels))]:  # a bare matrix, whose places alone tell
            parts.append(label_matrix([table], names))
            continue
        if odd := sorted(set(names) - set(labels) if table.tags else set(names) ^ set(labels)):
            raise file_error(table.path, f"only it or the true labels have {listed(odd)}. Make them agree.")
        parts.append(label_matrix([table], labels))
    tables[0].notices.extend(f"in its weak labels, {notice}" for notice in train.notices)
    if (rest := Y[sum(part.shape[0] for part in parts) :]).shape[0]:
        tables[-1].notices.append("has no weak labels for the test rows, so theirs are the true ones.")
    return join([*parts, rest], axis=0)


def _for_new_rows(roles: Roles) -> dict[str, Any]:
    """The hints that a model must remember, beside its columns."""
    table, hints = roles.table, dict[str, Any]()
    if (table.width or table.unnamed) and roles.having("left out"):
        hints["places"] = [name for name in table.positions if roles.decisions[name].role != "label"]
    if not table.declared and roles.having("nominal"):
        hints["any_case"] = True
    return hints


def _groups(roles: Roles, tables: list[FileTable]) -> np.ndarray | None:
    """Each row's group. If the column was only guessed, a row may lack it, and a test file may share it."""
    if not (names := roles.having("group")):
        return None
    name, parts = names[0], []
    for table in tables:
        is_read = roles.reading.groups or name in table.positions
        parts.append(identities(table, name) if is_read else np.full(table.n_rows, "", object))
        if roles.reading.groups and (gaps := np.flatnonzero(parts[-1] == "")).size:
            raise table.row_error(
                gaps[0], f"the group {shown(name)} is missing. Fill it in or remove the row."
            )
    groups = np.concatenate(parts)
    groups[groups == ""] = [f"(row {row + 1})" for row in np.flatnonzero(groups == "")]
    if len(parts) > 1 and not roles.reading.groups and (shared := {*parts[0]} & {*parts[1]} - {""}):
        overlap = (
            f"{len(shared)} value(s) of {shown(name)}, in {sum(map(shared.__contains__, parts[1]))} row(s)"
        )
        tables[1].notices.append(
            f"{overlap}, are also in the training file. The files' split stands despite the overlap."
        )
    return groups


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


def _features_like(train: FileTable, table: FileTable, features: list[Column]) -> DenseOrSparse:
    positions = table.locate([feature.name for feature in features], str(train.path))
    X = feature_matrix(table, positions, features)
    if sparse.issparse(train.values):
        return sparse.csr_array(X)
    _limits.check_values(table.path, X.shape[0] * X.shape[1], "values, dense as in the training file")
    return dense(X)
