"""Loading a data set by name or by path."""

import logging
import os
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from mltoolkit.datasets._dataset import Dataset
from mltoolkit.datasets._errors import DataError
from mltoolkit.datasets._file import uncompressed_name
from mltoolkit.datasets._reading import ColumnChoice, Reading
from mltoolkit.datasets._table import LabelChoice, Source, Table
from mltoolkit.datasets.catalogue.benchmarks import CATALOGUE, lookup
from mltoolkit.datasets.catalogue.download import fetch
from mltoolkit.datasets.columns.assemble import assemble
from mltoolkit.datasets.columns.labels import own_labels
from mltoolkit.datasets.columns.rules import decide
from mltoolkit.datasets.readers.formats import check_options, has_known_suffix, read_table

_Location = str | os.PathLike[str]


def load(
    name_or_path: _Location | pd.DataFrame,
    *,
    part: str | None = None,
    labels: LabelChoice = None,
    data_dir: _Location | None = None,
    test_path: _Location | pd.DataFrame | None = None,
    groups: str | Literal[False] | None = None,
    text: ColumnChoice = None,
    images: ColumnChoice = None,
    drop: ColumnChoice = None,
    tag_separator: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | int | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    unknown: Sequence[str | float] | str | float | None = None,
    blank: Literal["unknown", "negative"] | None = None,
    weak_labels: _Location | bool | None = None,
) -> Dataset:
    """Load a catalogue set or a file. Nothing is scaled or imputed.

    Parameters
    ----------
    name_or_path : str, path-like or DataFrame
        A name in `CATALOGUE`, a DataFrame, or an ARFF, CSV, TSV, xlsx, Parquet, JSON Lines, MAT, NPZ, NPY,
        LIBSVM or Extreme Classification file, plain or packed with gzip or bzip2. A catalogue set's files
        are downloaded if they are absent.
    part : {"train", "test"} or None, default=None
        One part of the files' own split. None gives all rows, training rows first.
    labels : sequence of str, int, str, path-like or None, default=None
        A file's label columns, as names, a count (6 for the first six, -6 for the last six) or the path of
        a Mulan XML file. It may also be a file of nothing but labels, with the same rows; with `test_path`,
        a list of two. None takes the XML beside the file, or else what the file itself states.
    data_dir : str, path-like or None, default=None
        Where catalogue sets are kept. None means ``$MLTOOLKIT_DATA``, or else the user's cache folder.
    test_path : str, path-like, DataFrame or None, default=None
        A separate test file, whose columns are matched to the training file's by name.
    groups : str, False or None, default=None
        The column, or NPZ array, that says which rows belong together. It becomes `Dataset.groups`, and is
        no feature. None takes a repeated identifier of a person or a recording, such as ``patient_id``.
        False says that every row stands alone, and keeps such a column as a feature.
    text : sequence of str or int, str, int or None, default=None
        Columns of raw text, by name or by position from 0. They become `Dataset.text`. None takes the
        columns of prose.
    images : sequence of str or int, str, int or None, default=None
        Columns of picture files, relative to the sheet or, for a DataFrame, to the working folder. They
        become `Dataset.images`. None takes the columns that plainly hold such paths.
    drop : sequence of str or int, str, int or None, default=None
        Columns to leave out, by name or by position from 0.
    tag_separator : str or None, default=None
        What stands between two tags in a cell.
    separator : str or None, default=None
        The character between two cells of delimited text. None finds a tab, ``;``, ``,`` or ``|``.
    decimal : {".", ","} or None, default=None
        The decimal mark of numbers that are written as text. None takes the one that they show.
    header : bool, int or None, default=None
        False if the file has no column names, True if they are in its first row, or else the number of
        their line, from 1. None finds them below any title. With False, the columns are called
        ``column0``, ``column1`` and so on.
    sheet : str, int or None, default=None
        A workbook's sheet, by name or by position from 0. None takes the first visible one with content.
    encoding : str or None, default=None
        The encoding of a text file. None reads UTF-8, UTF-16 or UTF-32 with a mark, and Windows-1252.
    unknown : sequence of str or float, str, float or None, default=None
        Values of a label that mean unknown, as NaN, ``?`` and ``NA`` always do. Labels that mix 1, 0 and -1
        need it; an empty list says that 0 and -1 both mean no.
    blank : {"unknown", "negative"} or None, default=None
        What a blank label in a sheet means. None takes it as unknown if most label columns with blanks also
        hold zeros, and as negative if none does. An empty cell of tags is no label, unless it is "unknown".
    weak_labels : str, path-like, bool or None, default=None
        The labels to train on, as a variable of a MAT or NPZ file, or as a file with the training file's
        rows. None takes a variable such as ``partial_labels``, and False trains on the true labels.

    Returns
    -------
    dataset : Dataset
        The features, the labels and their names. What was guessed about a file is reported as a
        warning of the logger ``mltoolkit.datasets``.

    Raises
    ------
    ValueError
        For any bad input, with the file, the line and the remedy.

    See Also
    --------
    fetch : Download a catalogue set without reading it.

    Examples
    --------
    >>> from mltoolkit.datasets import load
    >>> digits = load("digits")
    >>> digits.X.shape, digits.Y.shape
    ((877, 64), (877, 10))

    In a sheet, a column called ``tags`` or ``labels`` holds the labels.

    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "songs.csv")
    ...     _ = path.write_text("tempo,tags\\n70,calm;sad\\n140,happy\\n")
    ...     songs = load(path)
    >>> songs.label_names
    ['calm', 'happy', 'sad']
    >>> songs.Y
    array([[1, 0, 1],
           [0, 1, 0]])
    """
    if part not in (None, "train", "test"):
        raise DataError(f"`part` must be 'train', 'test' or None; got {part!r}.")
    weak_labels = os.fspath(weak_labels) if isinstance(weak_labels, os.PathLike) else weak_labels
    arguments = locals()
    reading = Reading(**{option.name: arguments[option.name] for option in fields(Reading)})
    if isinstance(name_or_path, str) and _is_name(name_or_path):
        lookup(name_or_path)
        if labels is not None or test_path is not None:
            remedy = "Leave out `labels` and `test_path`."
            raise DataError(f"{name_or_path!r} brings its own labels and split. {remedy}")
        dataset = _from_catalogue(name_or_path, data_dir, reading)
    else:
        dataset = _read([name_or_path] if test_path is None else [name_or_path, test_path], labels, reading)
    for notice in dataset._origin.notices:
        logging.getLogger("mltoolkit.datasets").warning(notice)
    return dataset if part is None else _part(dataset, part)


def label_files(labels: Any, beside: Any) -> list[Path]:
    """The files that `labels` names, if it names any. They are also looked for `beside` the features."""
    given: list[Any] = list(labels) if isinstance(labels, list | tuple) else [labels]
    if not given or not all(isinstance(g, str | os.PathLike) and has_known_suffix(Path(g)) for g in given):
        return []
    paths = [Path(each).expanduser() for each in given]
    folder = beside.parent if isinstance(beside, Path) else Path()
    paths = [folder / path if not path.exists() and (folder / path).exists() else path for path in paths]
    # A column may be named like a file.
    return paths if any(path.exists() for path in paths) or isinstance(given[0], os.PathLike) else []


def _is_name(text: str) -> bool:
    return text in CATALOGUE or (Path(text).stem == text and not Path(text).is_file())


def _from_catalogue(name: str, data_dir: _Location | None, reading: Reading) -> Dataset:
    entry = CATALOGUE[name]
    # The published protocols have no groups, so none is guessed.
    reading = replace(reading, groups=reading.groups or False)
    if entry.make:
        for option, value in reading.given().items():
            if value is not False or option == "header":
                raise DataError(f"{name!r} is read from no file. Leave out `{option}`.")
        dataset = entry.make()
    else:
        paths = fetch(name, data_dir)
        dataset = _read(paths, paths.pop() if paths[-1].suffix == ".xml" else None, reading)
    origin = dataset._origin._replace(notices=(), test_file=False, in_catalogue=True)
    return dataset._with(name=name, scaling=entry.scaling, _origin=origin, _rows_stand_alone=True)


def _read(given: list[Any], labels: LabelChoice, reading: Reading) -> Dataset:
    """The data set of a training file and perhaps a test file."""
    path, asked = Source.of(given[0]).path, reading.weak_labels
    label_paths, weak_paths = label_files(labels, path), label_files(asked, path)
    if label_paths and len(label_paths) != len(given):
        raise DataError("Give one file of labels or, with `test_path`, a list of two: for training and test.")
    reading = replace(reading, weak_labels=False) if weak_paths else reading
    choice = {"labelled": False} if label_paths else {"labels": labels}
    sources = [Source.of(each, reading=reading, **choice) for each in given]
    of_labels = replace(reading, text=None, images=None, drop=None, groups=None)
    files = [Source(each, of_labels) for each in label_paths]
    check_options(sources + files, reading.given())
    check_options(files or sources, reading.given().keys() & {"unknown", "blank"})

    train = _with_labels(read_table(sources[0]), files[:1])
    for each in weak_paths:
        train.weak = _labels_of(train, Source(each, of_labels))
    if asked and not train.weak:
        raise train.source.error(f"`weak_labels` is {asked!r}, but no such variable or file is there.")
    roles = decide(train)
    if train.label_table and (tags := train.label_table.tags):
        files = [replace(each, label_names=roles.labels, tags=tags) for each in files]
    tests = [_with_labels(read_table(roles.for_test(source)), files[1:]) for source in sources[1:]]
    name = uncompressed_name(path).stem if sources[0].frame is None else "DataFrame"
    return assemble(name, roles, [train, *tests])


def _with_labels(table: Table, files: list[Source]) -> Table:
    for file in files:
        if table.labels_fixed and table.labels:
            raise table.source.error("holds labels of its own. Leave out `labels`.")
        table.label_table = _labels_of(table, file)
    return table


def _labels_of(features: Table, file: Source) -> Table:
    table = read_table(replace(file, labels_of=features))
    table.labels = own_labels(features, table)
    return table


def _part(dataset: Dataset, part: str) -> Dataset:
    if dataset.n_train is None:
        remedy = "Leave out `part` and split the rows yourself; with a file, `test_path` adds a test part."
        raise DataError(f"{dataset.name!r} has no train/test split of its own. {remedy}")
    rows = slice(dataset.n_train) if part == "train" else slice(dataset.n_train, None)
    return dataset._with(
        X=dataset.X[rows].copy(),
        Y=dataset.label_rows(rows),
        n_train=None,
        groups=None if dataset.groups is None else dataset.groups[rows].copy(),
        text={name: texts[rows] for name, texts in dataset.text.items()},
        images={name: each[rows] for name, each in dataset.images.items()},
        weak_labels=None if dataset.weak_labels is None else dataset.weak_labels[rows],
        _origin=dataset._origin._replace(test_file=False),
    )
