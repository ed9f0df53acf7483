"""Which columns are the labels."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

from mltoolkit.datasets._errors import DataError, file_error, listed, shown
from mltoolkit.datasets._reading import Reading
from mltoolkit.datasets._table import FileTable, LabelChoice
from mltoolkit.datasets.columns import mulan

_CHOICES = "column names, a count (6: the first six, -6: the last six), a file of labels or a Mulan XML file"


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
    for option in ("text", "images", "drop"):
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
