"""New rows, without labels, coded as a model's training file was."""

import codecs
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mltoolkit.datasets._dataset import DenseOrSparse, Inputs
from mltoolkit.datasets._errors import DataError, file_error, listed
from mltoolkit.datasets._matrices import canonical, dense
from mltoolkit.datasets._reading import Reading
from mltoolkit.datasets._streams import read_bytes
from mltoolkit.datasets._table import Column, FileTable, Hints
from mltoolkit.datasets.columns.features import feature_matrix
from mltoolkit.datasets.columns.images import read_pictures
from mltoolkit.datasets.readers.formats import check_options, options_of, read_table
from mltoolkit.datasets.readers.sheet.frames import FRAME

# The other options chose columns of the training file, and the model has kept that choice.
_REMEMBERED = {"separator", "decimal", "header", "sheet", "encoding"}
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


class NewRows(NamedTuple):
    inputs: Inputs
    ids: np.ndarray | None  # the column `groups`, as text
    notices: list[str]


_Read: TypeAlias = Callable[[Mapping[str, Any]], NewRows]


def new_rows(
    source: Any,
    features: list[Column],
    text: Sequence[str],
    trained: Mapping[str, Any],
    given: Mapping[str, Any],
    images: Sequence[str] = (),
    opens_files: bool = True,
) -> NewRows:
    """The `features`, the `text` and the `images` in a path or a DataFrame.

    `trained` has the options and the width of the training file, and those that fit this file are used. The
    `given` options overrule them, also with None. A given `text` or `images` says what the model's columns of
    that kind are called here.
    """
    reading = Reading(**given)
    if trained.get("encoding") and "encoding" not in given and _is_unicode(source):
        trained = {**trained, "encoding": None}
    encoded = Reading(**{"encoding": trained.get("encoding"), **given})
    check_options([source], reading)
    usable = (_REMEMBERED - given.keys()) & options_of(source, encoded)
    remembered = {key: value for key, value in trained.items() if key in usable and value is not None}
    raw = {"text": text, "images": images}
    for kind, names in raw.items():
        if len(reading.names(kind)) not in (0, len(names)):
            raise DataError(
                f"`{kind}` must name as many columns as the model has of {kind}: {listed(names) or 'none'}."
            )

    wanted = replace(reading, text=reading.text or text, images=reading.images or images)
    if wanted.groups in wanted.names(*raw):  # a picture's path may also identify its row
        wanted = replace(wanted, groups=None)

    def read(options: Mapping[str, Any]) -> NewRows:
        hints = Hints(
            labelled=False,
            new_rows=True,
            reading=replace(wanted, **options),
            like={column.name: column for column in features},
            width=trained.get("width"),
            places=trained.get("places"),
            any_case=trained.get("any_case", False),
        )
        table = read_table(source, hints)
        cells = _raw_cells(table, raw, opens_files)
        return _rows(table, features, cells, reading, len(hints.places or features))

    name = source if isinstance(source, Path) else FRAME
    rows, used = _best_fit(read, remembered, has_text=bool(text or images))
    if (
        used.get("decimal") == ","
        and "separator" not in used
        and _differs(rows, read, {**used, "decimal": None})
    ):
        problem = "has numbers such as 1.234, whose point is a thousands separator in the training file"
        raise file_error(name, f"{problem}. Give this file's mark as `decimal`.")
    notices = [f"is read as the training file was, with {_shown(used)}."] if used else []
    if unfit := {key: value for key, value in remembered.items() if key not in used}:
        notices.append(f"is read without the training file's {_shown(unfit)}, which does not fit it.")
    for notice in notices + rows.notices:
        logging.getLogger("mltoolkit.datasets").warning("%s: %s", name, notice)
    return rows


def _is_unicode(source: Any) -> bool:
    """Whether a file shows its own encoding. NUL and ESC show UTF-16 and ISO-2022, which pass for UTF-8."""
    content = read_bytes(source) if isinstance(source, Path) and source.is_file() else b""
    with suppress(UnicodeError):
        return content.startswith(_BYTE_ORDER_MARKS) or not re.search(r"\x00|\x1b[$(]", content.decode())
    return False


def _best_fit(read: _Read, remembered: dict[str, Any], has_text: bool) -> tuple[NewRows, dict[str, Any]]:
    """The rows, read with as many of the `remembered` options as fit, and those options."""
    # Without names, nothing would show that a line was wrongly taken for a header or for one text.
    fixed = {"encoding"}
    if remembered.get("header") is False:
        fixed |= {"header", "separator"} if has_text else {"header"}
    doubtful, errors = sorted(remembered.keys() - fixed), []
    for size in range(len(doubtful) + 1):
        for left_out in combinations(doubtful, size):
            options = {key: value for key, value in remembered.items() if key not in left_out}
            try:
                return read(options), options
            except DataError as error:
                errors.append(error)
    if not remembered:
        raise errors[0]
    raise DataError(
        f"{errors[0]} It was read as the training file was, with {_shown(remembered)}; "
        "the same options of predict overrule these."
    )


def _differs(rows: NewRows, read: _Read, options: Mapping[str, Any]) -> bool:
    """Whether the file can also be read with these options, and then holds other numbers."""
    with suppress(DataError):
        return not np.array_equal(dense(rows.inputs.X), dense(read(options).inputs.X), equal_nan=True)
    return False


def _shown(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{option}={value!r}" for option, value in options.items())


def _raw_cells(table: FileTable, raw: Mapping[str, Sequence[str]], opens_files: bool) -> dict[str, Any]:
    return {
        name: table.strings(here, "the model")
        if kind == "text"
        else read_pictures(table, here, "the model", opens_files)
        for kind, names in raw.items()
        for name, here in zip(names, (table.reading or Reading()).names(kind), strict=True)
    }


def _rows(table: FileTable, features: list[Column], raw: dict[str, Any], given: Reading, n: int) -> NewRows:
    found = table.reading or given
    if needed := [each.name for each in features if each.name in found.names("drop")]:
        raise file_error(table.path, f"{listed(needed)} is in `drop`, but the model needs it.")
    ids = table.strings(given.groups, "the identifier") if isinstance(given.groups, str) else None
    return NewRows(Inputs(_coded(table, features, n), raw), ids, table.notices)


def _coded(table: FileTable, features: list[Column], n_trained: int) -> DenseOrSparse:
    width = len(table.columns) + (table.label_count or 0)
    fits = width == n_trained if table.unnamed else width >= len(features)  # names pass over spare columns
    if table.labels_fixed and not table.padded and not fits:
        raise file_error(table.path, f"has {width} features, but the model was trained on {n_trained}.")
    positions = table.locate([column.name for column in features], "the model")
    X = feature_matrix(table, positions, features)
    if table.padded:  # numbered columns, unlike a sheet's extra ones, can only have been meant as features
        used = sorted(set(table.values[:, :width].nonzero()[1].tolist()) - set(positions))
        if unknown := [table.columns[position].name for position in used]:
            table.notices.append(f"left out {listed(unknown)}, which the model does not know.")
    return canonical(X)
