"""From the tables of any format to a data set."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mltoolkit.datasets import _limits
from mltoolkit.datasets._dataset import Dataset, DenseOrSparse, Origin
from mltoolkit.datasets._errors import file_error, listed
from mltoolkit.datasets._matrices import canonical, dense, join
from mltoolkit.datasets._reading import Reading
from mltoolkit.datasets._table import Column, FileTable, Hints, LabelChoice
from mltoolkit.datasets.columns.features import empty_names, feature_matrix, feature_names, unusable_names
from mltoolkit.datasets.columns.groups import check_group_column, group_ids, group_notices
from mltoolkit.datasets.columns.labels import check_not_labels, label_matrix, label_names
from mltoolkit.datasets.columns.separate import copies_of_labels, own_labels
from mltoolkit.datasets.columns.text import prose_names

_NO_FEATURE = "identifiers, text and dates are not features"


class _Roles(NamedTuple):
    """What becomes of the training file's columns."""

    labels: list[str]
    features: list[Column]
    text: list[str]
    left_out: dict[str, str]  # with the reason
    notices: list[str]


def assemble(
    name: str, tables: list[FileTable], choice: LabelChoice, label_tables: Sequence[FileTable] = ()
) -> Dataset:
    """The data set of a training table and perhaps a test table, with notices of what was left out.

    The training table alone decides what the columns are, so a test file never changes its features.
    `label_tables` has one for each of `tables`, if the labels have files of their own.
    """
    train, labelled = tables[0], label_tables or tables
    reading, n_train = train.reading or Reading(), _n_train(tables)
    roles = _roles(train, choice, label_tables)
    for table, labels in zip(tables[1:], label_tables[1:], strict=False):
        own_labels(table, labels)
    dataset = Dataset(
        canonical(join([_features_like(train, table, roles.features) for table in tables], axis=0)),
        np.concatenate([label_matrix(t, t.locate(roles.labels, str(labelled[0].path))) for t in labelled]),
        feature_names(roles.features),
        roles.labels,
        name,
        n_train,
        roles.features,
        groups=np.concatenate([group_ids(t, reading.groups) for t in tables]) if reading.groups else None,
        _rows_stand_alone=reading.groups is False,
        text={
            each: np.concatenate([t.strings(each, str(train.path)) for t in tables]) for each in roles.text
        },
        _origin=Origin(
            reading.given(), train.width, labelled[0].tags, roles.left_out, test_file=len(tables) > 1
        ),
    )
    notices = [f"{train.path}: {notice}" for notice in train.notices + roles.notices]
    notices += [f"{table.path}: {notice}" for table in tables[1:] for notice in _test_notices(train, table)]
    notices += [f"{t.path}: {notice}" for t in label_tables for notice in dict.fromkeys(t.notices)]
    return replace(dataset, _origin=dataset._origin._replace(notices=tuple(notices)))


def hints_from(train: FileTable, choice: LabelChoice, label_tables: Sequence[FileTable] = ()) -> Hints:
    """How to read the test file of `train`."""
    roles = _roles(train, choice, label_tables)
    return Hints(
        labels=choice,
        labelled=not label_tables,
        reading=replace(train.reading or Reading(), text=roles.text, drop=None),
        like={column.name: column for column in roles.features},
        label_names=[] if label_tables else roles.labels,
        tags=train.tags,
        width=train.width,
    )


def _roles(train: FileTable, choice: LabelChoice, label_tables: Sequence[FileTable]) -> _Roles:
    reading = train.reading or Reading()
    labels = own_labels(train, label_tables[0]) if label_tables else label_names(train, choice)
    own = [] if label_tables else labels
    copies = copies_of_labels(train, label_tables[0], labels) if label_tables else []
    text, left_out = reading.names("text"), dict.fromkeys(reading.names("drop"), "named in `drop`")
    check_not_labels(train.path, reading, own)
    notices = [f"left out {listed(copies)}, which the file of labels has too."] if copies else []
    left_out |= dict.fromkeys(copies, "a copy of the labels")
    if reading.groups:
        check_group_column(train, reading.groups, own)
    candidates = _without(train.columns, [*own, *text, *left_out, reading.groups])
    unusable, prose = unusable_names(train, candidates), prose_names(train, candidates)
    features = _without(candidates, unusable)
    if empty := empty_names(train, features):
        notices.append(f"has no value at all in {listed(empty)}. Fill it in, or leave it out with `drop`.")
    if not text and len(empty) == len(features) and prose:
        text, unusable = prose, [name for name in unusable if name not in prose]
        notices.append(f"has no other feature, so {listed(text)} is read as text. Choose with `text`.")
    if not features and not text:
        remedy = "Check `labels`, or name columns of raw text as `text`."
        raise file_error(train.path, f"has no numeric or nominal feature beside its labels. {remedy}")
    if unusable:
        advice = " To learn from raw text, name it as dataset.text (in Python, `text` of `load`)."
        notices.append(f"left out {listed(unusable)}: {_NO_FEATURE}.{advice * bool({*prose} - {*text})}")
    if reading.groups is None:
        notices += group_notices(train, candidates)
    return _Roles(labels, features, text, left_out | dict.fromkeys(unusable, _NO_FEATURE), notices)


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


def _without(columns: list[Column], names: Iterable[str | None]) -> list[Column]:
    unwanted = set(names)
    return [column for column in columns if column.name not in unwanted]


def _features_like(train: FileTable, table: FileTable, features: list[Column]) -> DenseOrSparse:
    positions = table.locate([feature.name for feature in features], str(train.path))
    X = feature_matrix(table, positions, features)
    if sparse.issparse(train.values):
        return sparse.csr_array(X)
    _limits.check_values(table.path, X.shape[0] * X.shape[1], "values, dense as in the training file")
    return dense(X)


def _test_notices(train: FileTable, test: FileTable) -> list[str]:
    extra = [name for name in test.positions if name not in train.positions]
    return [*test.notices, f"left out {listed(extra)}: not in the training file."] if extra else test.notices
