"""Which columns are the labels, and their 0/1 matrix."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import DataError, file_error, listed, shown
from mltoolkit.datasets._matrices import dense
from mltoolkit.datasets._reading import Reading
from mltoolkit.datasets._table import Column, FileTable, LabelChoice
from mltoolkit.datasets.columns import mulan
from mltoolkit.datasets.columns.nominals import translate, truth_values

_CHOICES = "column names, a count (6: the first six, -6: the last six), a file of labels or a Mulan XML file"
_UNKNOWN = "Unknown labels are not supported: fill it in or remove the row."


def label_names(table: FileTable, labels: LabelChoice) -> list[str]:
    """The label columns, in the file's order: the caller's choice, else the XML's, else the file's own."""
    if table.labels:
        return table.labels
    if labels is None:
        labels = _stated(table)
    elif table.labels_fixed:
        raise file_error(table.path, "keeps its labels apart from its features. Leave out `labels`.")
    return [table.columns[position].name for position in sorted(_positions(table, labels))]


def check_not_labels(path: Path, reading: Reading, labels: list[str]) -> None:
    if reading.groups in labels:
        raise file_error(path, f"{reading.groups!r} is both a label and `groups`. Change one of the two.")
    for option in ("text", "drop"):
        if both := [name for name in reading.names(option) if name in labels]:
            remedy = "Change one of the two; a count of labels includes such columns."
            raise file_error(path, f"{listed(both)} is both a label and in `{option}`. {remedy}")


def with_test_labels(labels: list[str], train: FileTable, test: FileTable, choice: LabelChoice) -> list[str]:
    """The training file's `labels`, and those that only the test file has: a model misses these."""
    is_stated = choice is None and (
        test.labels_fixed or (test.label_count and not mulan.find_beside(train.path))
    )
    theirs = test.labels or (label_names(test, None) if is_stated else labels)
    test.locate(labels, str(train.path))
    if isinstance(choice, Integral) and not test.labels_fixed:
        for name in (test.columns[j].name for j in _counted(test, int(choice))):
            if (
                name not in train.positions
                and {*test.strings(name, "`labels`")} <= {"0", "1"}
                and not test.tags
            ):
                problem = f"{shown(name)} is among the labels' columns, but not in the training file"
                raise file_error(test.path, f"{problem}. Add it there, or give `labels` as names.")
    if not (new := [name for name in theirs if name not in train.positions]):
        return labels
    test.notices.append(f"only this file has the label(s) {listed(new)}, which count in every score.")
    return sorted(labels + new) if train.tags else theirs if test.padded else labels + new


def label_matrix(table: FileTable, names: list[str]) -> np.ndarray:
    """These columns as an n×q matrix of 0 and 1. No row has a label that the table lacks."""
    n_rows = table.n_rows
    _limits.check_values(table.path, n_rows * len(names), "label values")
    positions = [table.positions[name] for name in names if name in table.positions]
    columns = [table.columns[position] for position in positions]
    by_label = _plain_labels(table, positions) if all(c.kind == "numeric" for c in columns) else None
    if by_label is None:
        by_label = np.empty((len(positions), n_rows), dtype=np.int8)
        for label, column, vector in zip(by_label, columns, table.vectors(positions), strict=True):
            label[:] = _label_values(table, column, vector)
    _check_one_coding(table, by_label[[column.kind == "numeric" for column in columns]])
    Y = np.zeros((n_rows, len(names)), np.int64)
    Y[:, [name in table.positions for name in names]] = by_label.T > 0
    return Y


def _plain_labels(table: FileTable, positions: list[int]) -> np.ndarray | None:
    """All labels at once, as a file may state a million. None if a value is not -1, 0 or 1."""
    block = table.values[:, positions]
    stored = block if isinstance(block, np.ndarray) else block.data
    return dense(block.astype(np.int8)).T if np.isin(stored, (-1, 0, 1)).all() else None


def _stated(table: FileTable) -> Path | int:
    xml = None if table.labels_fixed else mulan.find_beside(table.path)
    if stated := xml or table.label_count:
        return stated
    problem = "has neither an XML file of the same name beside it nor a label count that can be trusted"
    if not table.declared:
        problem = f"has no column called labels or tags among {listed([c.name for c in table.columns])}"
    raise file_error(table.path, f"{problem}. Give `labels`: {_CHOICES}.")


def _positions(table: FileTable, labels: object) -> Iterable[int]:
    if isinstance(labels, Integral) and not isinstance(labels, bool):
        return _counted(table, int(labels))
    if isinstance(labels, os.PathLike) or (isinstance(labels, str) and labels.lower().endswith(".xml")):
        xml = Path(labels).expanduser()
        return table.locate(mulan.read_labels(xml), str(xml))
    names: list[Any] = (
        [labels] if isinstance(labels, str) or not isinstance(labels, Iterable) else list(labels)
    )
    if not names or not all(isinstance(name, str) for name in names):
        raise DataError(f"`labels` must be {_CHOICES}; got {labels!r}.")
    if repeated := [str(name) for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"`labels` names {listed(repeated)} more than once. Name each label once.")
    if (
        re.search(r"\.(csv|tsv|txt|npy|xlsx|parquet|jsonl?)(\.\w+)?$", names[0])
        and names[0] not in table.positions
    ):
        raise file_error(table.path, f"`labels` is {shown(names[0])}, which is neither a column nor a file.")
    return table.locate(list(map(str, names)), "`labels`")


def _counted(table: FileTable, count: int) -> range:
    width = len(table.columns)
    if not 0 < abs(count) < width:
        problem = f"a label count of {count} leaves no label or no feature among its {width} columns"
        raise file_error(table.path, f"{problem}. Give `labels`: {_CHOICES}.")
    return range(count) if count > 0 else range(width + count, width)


def _label_values(table: FileTable, column: Column, vector: np.ndarray) -> np.ndarray:
    label = f"the label {shown(column.name)}"
    remedy = "Code labels as 0/1, ±1, yes/no or true/false, or choose other columns with `labels`."
    if column.kind != "numeric":
        if (meanings := truth_values(column.levels)) is None:
            if {"-1", "0"} <= set(column.levels) or {"?", "unknown"} & set(map(str.lower, column.levels)):
                remedy = (
                    "One of these may mean unknown, and unknown labels are not supported. Code it as 0/1."
                )
            raise file_error(table.path, f"{label} takes {listed(column.levels) or 'text'}. {remedy}")
        vector = translate(vector, meanings)
    if (wrong := np.flatnonzero((vector != 0) & (np.abs(vector) != 1))).size:
        if np.isnan(value := vector[wrong[0]]):
            raise table.row_error(wrong[0], f"{label} is missing. {_UNKNOWN}")
        raise table.row_error(wrong[0], f"{label} is {value:g}. {remedy}")
    return vector


def _check_one_coding(table: FileTable, by_label: np.ndarray) -> None:
    """Where both 0 and -1 occur, one of them usually means unknown."""
    has_zero, has_minus = (by_label == 0).any(axis=0), (by_label == -1).any(axis=0)
    if has_zero.any() and has_minus.any():
        message = "the labels mix 0 and -1, so one of them may mean unknown. Code all as 0/1 or all as ±1."
        raise table.row_error(int(max(has_zero.argmax(), has_minus.argmax())), message)
