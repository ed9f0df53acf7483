"""New rows, without labels, coded as a model's training file was."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mltoolkit.datasets._dataset import DenseOrSparse, Inputs
from mltoolkit.datasets._errors import DataError, advising, listed
from mltoolkit.datasets._file import File
from mltoolkit.datasets._matrices import canonical, dense
from mltoolkit.datasets._reading import Reading
from mltoolkit.datasets._table import Column, Source, Table
from mltoolkit.datasets.columns.features import feature_matrix
from mltoolkit.datasets.columns.images import read_pictures
from mltoolkit.datasets.readers.formats import check_options, format_of, read_table

# The other options chose columns of the training file, and the model has kept that choice.
_REMEMBERED = {"separator", "decimal", "header", "sheet", "encoding"}


class NewRows(NamedTuple):
    inputs: Inputs
    ids: np.ndarray | None  # the column `groups`, as text
    notices: list[str]


_Read: TypeAlias = Callable[[Mapping[str, Any]], NewRows]


def new_rows(
    path_or_frame: Any,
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
    hints = {key: trained.get(key) for key in ("width", "places", "any_case")}
    like = {column.name: column for column in features}
    source = Source.of(path_or_frame, labelled=False, new_rows=True, like=like, **hints)
    remembered = {k: v for k, v in trained.items() if k in _REMEMBERED - given.keys() and v is not None}
    if "encoding" in remembered and _is_unicode(File(source.path)):
        del remembered["encoding"]
    reading, source.reading = Reading(**given), Reading(**{"encoding": remembered.get("encoding"), **given})
    check_options([source], reading.given())
    remembered = {key: value for key, value in remembered.items() if key in format_of(source).options}
    for kind, names in {"text": text, "images": images}.items():
        if len(reading.names(kind)) not in (0, len(names)):
            problem = f"`{kind}` must name as many columns as the model has of {kind}"
            raise DataError(f"{problem}: {listed(names) or 'none'}.")
    wanted = replace(reading, text=reading.text or text, images=reading.images or images)
    if wanted.groups in wanted.names("text", "images"):  # a picture's path may also identify its row
        wanted = replace(wanted, groups=None)

    def read(options: Mapping[str, Any]) -> NewRows:
        table = read_table(replace(source, reading=replace(wanted, **options)))
        here = table.source.reading.names
        cells = [table.strings(name, "the model") for name in here("text")[: len(text)]]
        cells += [read_pictures(table, name, "the model", opens_files) for name in here("images")]
        raw = dict(zip([*text, *images], cells, strict=True))
        ids = table.strings(reading.groups, "the identifier") if reading.groups else None
        return NewRows(Inputs(_coded(table, features), raw), ids, table.source.notices)

    rows, used = _best_fit(read, remembered, has_text=bool(text or images))
    if used.get("decimal") == "," and "separator" not in used and _depends_on_decimal(rows, read, used):
        problem = "has numbers such as 1.234, whose point is a thousands separator in the training file"
        raise source.error(f"{problem}. Give this file's mark as `decimal`.")
    notices = [f"is read as the training file was, with {_shown(used)}."] if used else []
    if unfit := {key: value for key, value in remembered.items() if key not in used}:
        notices.append(f"is read without the training file's {_shown(unfit)}, which does not fit it.")
    for notice in dict.fromkeys(notices + rows.notices):
        logging.getLogger("mltoolkit.datasets").warning("%s: %s", source.path, notice)
    return rows


def _is_unicode(file: File) -> bool:
    """Whether it shows its own encoding. NUL and ESC show UTF-16 and ISO-2022, which pass for UTF-8."""
    with suppress(DataError):
        return not re.search(r"\x00|\x1b[$(]", file.text()) and not file.notices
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
    advice = f"It was read as the training file was, with {_shown(remembered)}"
    with advising(f"{advice}; the same options of predict overrule these." if remembered else ""):
        raise errors[0]


def _depends_on_decimal(rows: NewRows, read: _Read, options: Mapping[str, Any]) -> bool:
    """Whether the file can also be read without `decimal`, and then holds other numbers."""
    with suppress(DataError):
        others = read({**options, "decimal": None})
        return not np.array_equal(dense(rows.inputs.X), dense(others.inputs.X), equal_nan=True)
    return False


def _shown(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{option}={value!r}" for option, value in options.items())


def _coded(table: Table, features: list[Column]) -> DenseOrSparse:
    source, width, names = table.source, table.values.shape[1], [each.name for each in features]
    if needed := [name for name in source.reading.names("drop") if name in names]:
        raise source.error(f"{listed(needed)} is in `drop`, but the model needs it.")
    n_trained = len(source.places or features)
    fits = width == n_trained if table.unnamed else width >= len(features)  # names pass over spare columns
    if table.labels_fixed and not table.padded and not fits:
        raise source.error(f"has {width} features, but the model was trained on {n_trained}.")
    X = feature_matrix(table, features, "the model")
    if table.padded:  # numbered columns, unlike a sheet's extra ones, can only have been meant as features
        used = (table.columns[j].name for j in np.unique(table.values.nonzero()[1]))
        if unknown := [name for name in used if name not in (source.like or ())]:
            source.note(f"left out {listed(unknown)}, which the model does not know.")
    return canonical(X)
