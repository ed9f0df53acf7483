"""Loading a data set by name or by path."""

import logging
import os
from dataclasses import replace
from pathlib import Path

from mltoolkit.datasets._dataset import Dataset
from mltoolkit.datasets._errors import DataError
from mltoolkit.datasets._streams import uncompressed_name
from mltoolkit.datasets._table import FileTable, Hints, LabelChoice
from mltoolkit.datasets.catalogue.benchmarks import CATALOGUE, lookup
from mltoolkit.datasets.catalogue.download import fetch
from mltoolkit.datasets.columns.assemble import assemble, hints_from
from mltoolkit.datasets.readers.formats import read_table

_Location = str | os.PathLike[str]

_logger = logging.getLogger("mltoolkit.datasets")


def load(
    name_or_path: _Location,
    *,
    part: str | None = None,
    labels: LabelChoice = None,
    data_dir: _Location | None = None,
    test_path: _Location | None = None,
    groups: str | None = None,
) -> Dataset:
    """Load a catalogue set or a file. Nothing is scaled or imputed, and no row is dropped.

    Parameters
    ----------
    name_or_path : str or path-like
        A name in `CATALOGUE`, or an ARFF, CSV, TSV, xlsx, MAT, NPZ, LIBSVM or Extreme Classification
        file, plain or packed with gzip or bzip2. A catalogue set's files are downloaded if they are absent.
    part : {"train", "test"} or None, default=None
        One part of the files' own split. None gives all rows, training rows first.
    labels : sequence of str, int, str, path-like or None, default=None
        A file's label columns, as names, a count (6 for the first six, -6 for the last six) or the path of
        a Mulan XML file. None takes the XML beside the file, or else what the file itself states.
    data_dir : str, path-like or None, default=None
        Where catalogue sets are kept. None means ``$MLTOOLKIT_DATA``, or else the user's cache folder.
    test_path : str, path-like or None, default=None
        A separate test file, whose columns are matched to the training file's by name.
    groups : str or None, default=None
        The column that says which rows belong together, such as a patient's number. It becomes
        `Dataset.groups`, and is no feature.

    Returns
    -------
    dataset : Dataset
        The features, the labels and their names. Whatever was left out of a file is reported as a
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
    if isinstance(name_or_path, str) and _is_name(name_or_path):
        dataset = _from_catalogue(name_or_path, data_dir, labels, test_path, groups)
    else:
        dataset = _from_files(name_or_path, test_path, labels, groups)
    return dataset if part is None else _part(dataset, part)


def _is_name(text: str) -> bool:
    return text in CATALOGUE or (Path(text).stem == text and not Path(text).is_file())


def _from_catalogue(
    name: str,
    data_dir: _Location | None,
    labels: LabelChoice,
    test_path: _Location | None,
    groups: str | None,
) -> Dataset:
    entry = lookup(name)
    if labels is not None or test_path is not None:
        raise DataError(f"{name!r} brings its own labels and split. Leave out `labels` and `test_path`.")
    if entry.make:
        if groups is not None:
            raise DataError(f"{name!r} has no column of groups. Leave out `groups`.")
        return entry.make()
    paths = fetch(name, data_dir)
    choice = paths.pop() if paths[-1].suffix == ".xml" else entry.label_count
    return replace(assemble(name, _read(paths, choice, groups), choice, groups)[0], scaling=entry.scaling)


def _from_files(
    path: _Location, test_path: _Location | None, labels: LabelChoice, groups: str | None
) -> Dataset:
    paths = [Path(given).expanduser() for given in ([path] if test_path is None else [path, test_path])]
    dataset, notices = assemble(
        uncompressed_name(paths[0]).stem, _read(paths, labels, groups), labels, groups
    )
    for notice in notices:
        _logger.warning(notice)
    return dataset


def _read(paths: list[Path], labels: LabelChoice, groups: str | None) -> list[FileTable]:
    train = read_table(paths[0], Hints(labels, groups=groups))
    return [train, *(read_table(path, hints_from(train, labels, groups)) for path in paths[1:])]


def _part(dataset: Dataset, part: str) -> Dataset:
    if dataset.n_train is None:
        remedy = "Leave out `part` and split the rows yourself; with a file, `test_path` adds a test part."
        raise DataError(f"{dataset.name!r} has no train/test split of its own. {remedy}")
    rows = slice(dataset.n_train) if part == "train" else slice(dataset.n_train, None)
    groups = None if dataset.groups is None else dataset.groups[rows].copy()
    X, Y = dataset.X[rows].copy(), dataset.Y[rows].copy()
    text = {name: texts[rows] for name, texts in dataset.text.items()}
    return replace(dataset, X=X, Y=Y, n_train=None, groups=groups, text=text)
