"""Labels that have a file of their own, whose rows are, or were joined to, those of the features."""

import numpy as np

from mltoolkit.datasets._errors import file_error, shown
from mltoolkit.datasets._table import FileTable
from mltoolkit.datasets.columns.label_values import meaning


def own_labels(features: FileTable, labels: FileTable) -> list[str]:
    """The label columns of `labels`, after checking that its rows match. Any other column is a key."""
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
    copies = [name for name in shared if _is_copy(features, labels, name)]
    return copies + [name for name in [labels.tags] if name is not None and name in features.positions]


def _is_copy(features: FileTable, labels: FileTable, name: str) -> bool:
    """Whether the feature agrees with every cell of the label that says yes or no."""
    pairs = set(zip(*(table.strings(name, str(labels.path)) for table in (features, labels)), strict=True))
    said = [(meaning(ours), meaning(theirs)) for ours, theirs in pairs if meaning(theirs) in (1, 0, -1)]
    return bool(said) and all(ours == theirs or {ours, theirs} == {0, -1} for ours, theirs in said)


def _differing(features: FileTable, labels: FileTable, name: str) -> np.ndarray:
    return np.flatnonzero(features.strings(name, str(labels.path)) != labels.strings(name, str(labels.path)))
