"""Labels that have a file of their own, whose rows are, or were joined to, those of the features."""

import numpy as np

from mltoolkit.datasets._errors import file_error, shown
from mltoolkit.datasets._table import FileTable


def own_labels(features: FileTable, labels: FileTable) -> list[str]:
    """The label columns of `labels`, after checking that its rows match. Any other column is a key."""
    if features.labels_fixed and features.label_count:
        raise file_error(features.path, "holds labels of its own. Leave out `labels`.")
    if labels.labels_fixed and labels.label_count:
        raise file_error(labels.path, "holds features too. Give a file of nothing but labels as `labels`.")
    n_rows, n_labelled = features.values.shape[0], labels.values.shape[0]
    if n_rows != n_labelled:
        remedy = "Give each row its labels, in the same order. Or add a column `id` to both files."
        raise file_error(labels.path, f"has {n_labelled} rows, but {features.path} has {n_rows}. {remedy}")
    names = labels.labels or [column.name for column in labels.columns]
    for key in sorted(labels.positions.keys() - set(names)):
        if key not in features.positions:
            labels.notices.append(f"left out {shown(key)}: the labels are its tags.")
        elif (differing := _differing(features, labels, key)).size:
            problem = f"{shown(key)} is not that of the same row of {features.path}"
            raise labels.row_error(
                differing[0], f"{problem}. Sort both files alike, or give each row an `id` of its own."
            )
    return names


def copies_of_labels(features: FileTable, labels: FileTable, names: list[str]) -> list[str]:
    """The columns of `features` that would give the labels away."""
    shared = [name for name in names if name in features.positions]
    copies = [name for name in shared if not _differing(features, labels, name).size]
    return copies + [name for name in [labels.tags] if name is not None and name in features.positions]


def _differing(features: FileTable, labels: FileTable, name: str) -> np.ndarray:
    return np.flatnonzero(features.strings(name, str(labels.path)) != labels.strings(name, str(labels.path)))
