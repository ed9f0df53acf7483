"""New rows, without labels, coded as a model's training file was."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mltoolkit.datasets._dataset import DenseOrSparse, Inputs
from mltoolkit.datasets._errors import DataError, file_error, listed
from mltoolkit.datasets._matrices import canonical
from mltoolkit.datasets._reading import Reading
from mltoolkit.datasets._table import Column, FileTable, Hints
from mltoolkit.datasets.columns.features import feature_matrix
from mltoolkit.datasets.readers.formats import check_options, options_of, read_table

# The other options chose columns of the training file, and the model has kept that choice.
_REMEMBERED = {"separator", "decimal", "header", "sheet", "encoding"}


class NewRows(NamedTuple):
    inputs: Inputs
    ids: np.ndarray | None  # the column `groups`, as text


def new_rows(
    source: Any,
    features: list[Column],
    text: Sequence[str],
    trained: Mapping[str, Any],
    given: Mapping[str, Any],
) -> NewRows:
    """The `features` and the `text` in a path or a DataFrame.

    `trained` has the options and the width of the training file. The `given` options overrule those, also
    with None. A given `text` says what the model's columns of text are called here.
    """
    reading = Reading(**given)
    check_options([source], reading)
    usable = (_REMEMBERED - given.keys()) & options_of(
        source, Reading(**{"encoding": trained.get("encoding"), **given})
    )
    remembered = {option: value for option, value in trained.items() if option in usable}
    if reading.text is not None and len(reading.names("text")) != len(text):
        raise DataError(
            f"`text` must name as many columns as the model has of text: {listed(text) or 'none'}."
        )
    hints = Hints(
        labelled=False,
        new_rows=True,
        reading=replace(reading, text=reading.text or text, **remembered),
        like={column.name: column for column in features},
        width=trained.get("width"),
        places=trained.get("places"),
        any_case=trained.get("any_case", False),
    )
    if remembered:
        options = ", ".join(f"{option}={value!r}" for option, value in remembered.items())
        _warn(source, f"is read as the training file was, with {options}. Options of predict overrule these.")
    table = read_table(source, hints)
    found = table.reading or reading
    if needed := [name for name in found.names("drop") if name in (hints.like or ())]:
        raise file_error(table.path, f"{listed(needed)} is in `drop`, but the model needs it.")
    texts = {
        name: table.strings(here, "the model") for name, here in zip(text, found.names("text"), strict=True)
    }
    ids = None if reading.groups is None else table.strings(reading.groups, "the identifier")
    return NewRows(Inputs(_coded(table, features), texts), ids)


def _warn(source: Any, notice: str) -> None:
    name = source if isinstance(source, Path) else "the DataFrame"
    logging.getLogger("mltoolkit.datasets").warning("%s: %s", name, notice)


def _coded(table: FileTable, features: list[Column]) -> DenseOrSparse:
    width = len(table.columns) + (table.label_count or 0)
    spare = width > len(features) and not table.unnamed  # such as the column of groups
    if table.labels_fixed and not table.padded and width != len(features) and not spare:
        raise file_error(table.path, f"has {width} features, but the model was trained on {len(features)}.")
    positions = table.locate([column.name for column in features], "the model")
    X = feature_matrix(table, positions, features)
    if table.padded:  # numbered columns, unlike a sheet's extra ones, can only have been meant as features
        used = sorted(set(table.values[:, :width].nonzero()[1].tolist()) - set(positions))
        if unknown := [table.columns[position].name for position in used]:
            table.notices.append(f"left out {listed(unknown)}, which the model does not know.")
    for notice in table.notices:
        _warn(table.path, notice)
    return canonical(X)
