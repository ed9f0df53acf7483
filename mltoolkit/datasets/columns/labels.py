"""Which columns are the labels: in a training file, in a test file, and in a file of their own."""

import os
import re
from numbers import Integral
from pathlib import Path

import numpy as np

from mltoolkit.datasets._errors import DataError, listed, repeated, shown
from mltoolkit.datasets._file import File
from mltoolkit.datasets._reading import OF_COLUMNS, as_list
from mltoolkit.datasets._table import LabelChoice, Source, Table
from mltoolkit.datasets.columns.mulan import find_beside, read_labels

_CHOICES = "column names, a count (6: the first six, -6: the last six), a file of labels or a Mulan XML file"
_FILE = re.compile(r"\.(csv|tsv|txt|npy|xlsx|parquet|jsonl?)(\.\w+)?$")


def chosen_labels(source: Source, names: list[str], stated: LabelChoice, lack: str) -> list[str]:
    """The caller's choice, or else what the file has `stated`, in the order of its columns' `names`."""
    if source.labels is None and not stated:
        raise source.error(f"{lack}. Give `labels`: {_CHOICES}.")
    choice = stated if source.labels is None else source.labels
    if isinstance(choice, Integral) and not isinstance(choice, bool):
        return _counted(source, names, int(choice))
    if isinstance(choice, os.PathLike) or (isinstance(choice, str) and choice.lower().endswith(".xml")):
        xml = File(Path(choice).expanduser())
        labels, asker = read_labels(xml), str(xml.path)
    else:
        labels, asker = as_list(choice), "`labels`"
        if not labels or not all(isinstance(name, str) for name in labels):
            raise DataError(f"`labels` must be {_CHOICES}; got {choice!r}.")
        if twice := repeated(labels := list(map(str, labels))):
            raise DataError(f"`labels` names {listed(twice)} more than once. Name each label once.")
        if _FILE.search(labels[0]) and labels[0] not in names:
            raise source.error(f"`labels` is {shown(labels[0])}, which is neither a column nor a file.")
    source.require(labels, set(names), asker)
    return list(filter(set(labels).__contains__, names))


def declared_labels(table: Table) -> list[str]:
    """For a reader that left the choice open. The XML beside the file goes before the count in it."""
    lack = "has neither an XML file of the same name beside it nor a label count that can be trusted"
    stated = find_beside(table.source.path) or table.label_count
    return table.labels or chosen_labels(table.source, list(table.positions), stated, lack)


def _counted(source: Source, names: list[str], count: int) -> list[str]:
    if not 0 < abs(count) < len(names):
        problem = f"a label count of {count} leaves no label or no feature among its {len(names)} columns"
        raise source.error(f"{problem}. Give `labels`: {_CHOICES}.")
    return names[:count] if count > 0 else names[count:]


def check_not_labels(source: Source, labels: list[str]) -> None:
    for option in ("groups", *OF_COLUMNS):
        if both := [name for name in source.reading.names(option) if name in labels]:
            remedy = "Change one of the two; a count of labels includes such columns."
            raise source.error(f"{listed(both)} is both a label and in `{option}`. {remedy}")


def with_test_labels(labels: list[str], train: Table, test: Table) -> list[str]:
    """The training file's `labels`, and those that only the test file has: a model misses these."""
    source, choice = test.source, test.source.labels
    is_stated = choice is None and test.label_count and not find_beside(train.source.path)
    theirs = declared_labels(test) if is_stated else test.labels
    source.require(labels, test.positions, train.source.path)
    if isinstance(choice, Integral) and not test.labels_fixed:
        for name in _counted(source, list(test.positions), int(choice)):
            if not test.tags and name not in train.positions and {*test.strings(name)} <= {"0", "1"}:
                problem = f"{shown(name)} is among the labels' columns, but not in the training file"
                raise source.error(f"{problem}. Add it there, or give `labels` as names.")
    if not (new := [name for name in theirs if name not in train.positions]):
        return labels
    source.note(f"only this file has the label(s) {listed(new)}, which count in every score.")
    return sorted(labels + new) if train.tags else theirs if test.padded else labels + new


def own_labels(features: Table, labels: Table) -> list[str]:
    """The labels of a file of their own, after checking that its rows match. Any other column is a key."""
    source, other = labels.source, features.source.path
    if labels.labels_fixed:
        raise source.error("holds features too. Give a file of nothing but labels as `labels`.")
    if features.n_rows != labels.n_rows:
        remedy = "Give each row its labels, in the same order. Or add a column `id` to both files."
        raise source.error(f"has {labels.n_rows} rows, but {other} has {features.n_rows}. {remedy}")
    names = labels.labels or list(labels.positions)
    for key in sorted(labels.positions.keys() - set(names)):
        if key not in features.positions:
            source.note(f"left out {shown(key)}: the labels are its tags.")
        elif (differing := np.flatnonzero(features.strings(key) != labels.strings(key))).size:
            problem = f"{shown(key)} is not that of the same row of {other}"
            remedy = "Sort both files alike, or give each row an `id` of its own."
            raise labels.row_error(differing[0], f"{problem}. {remedy}")
    return names
