"""What every reader returns: a file's columns, before any is chosen or coded."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from mltoolkit.datasets._dataset import DenseOrSparse
from mltoolkit.datasets._errors import DataError, file_error, listed, row_error, shown, suggestion
from mltoolkit.datasets._reading import Reading

_LARGEST_EXACT = 2**53

LabelChoice: TypeAlias = Sequence[str] | int | str | os.PathLike[str] | None


# Pickled data sets and models name this class by its module, so it stays here.
class Column(NamedTuple):
    """A column as its file declares it. A nominal one has `levels`, and so has a feature of numeric codes."""

    name: str
    kind: Literal["numeric", "nominal", "text"] = "numeric"
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Hints:
    """What a reader is told, for formats that do not declare their columns."""

    labels: LabelChoice = None  # the caller's choice
    labelled: bool = True
    new_rows: bool = False  # for a model, whose answers must line up with them, so that none is dropped
    reading: Reading = field(default_factory=Reading)
    labels_of: "FileTable | None" = None  # for a file of nothing but labels, the table of the features
    # For a test file or new rows, what the training file held:
    like: dict[str, Column] | None = None
    label_names: list[str] = field(default_factory=list)
    tags: str | None = None
    width: int | None = None  # if it had no header
    places: list[str] | None = None  # its columns but the labels, if it had no names and some were left out
    any_case: bool = True  # its nominal values were taken in any letter case

    @property
    def n_known(self) -> int:
        """How many features and labels the training file had."""
        return len(self.like or ()) + len(self.label_names)


@dataclass(frozen=True, eq=False)
class FileTable:
    """The content of one file.

    `values` has one float64 column for each of `columns`: the number, the position of a nominal value
    among its levels, or for text a number that equal texts share. NaN is a missing value. If a reader
    keeps the labels `apart`, that sparse matrix has the last columns, and `values` only the others.
    """

    path: Path
    columns: list[Column]
    values: DenseOrSparse
    _: KW_ONLY
    apart: sparse.csc_array | None = None
    weak: "FileTable | None" = None  # labels to train on, in the order of its own
    lines: np.ndarray | None = None  # of each row, for messages
    label_count: int | None = None  # as the file states it: n for the first n columns, -n for the last n
    labels_fixed: bool = False  # the format keeps labels apart from features, so there is nothing to choose
    n_train: int | None = None
    notices: list[str] = field(default_factory=list)
    labels: list[str] | None = None  # as the reader chose them, if it had to
    tags: str | None = None  # the column of tags that they came from
    declared: bool = True  # the types and levels are stated, and not taken from the values
    padded: bool = False  # a column that is never mentioned holds zeros, so the width means nothing
    text: dict[str, np.ndarray] = field(default_factory=dict)  # the cells of text columns, and of the groups
    reading: Reading | None = None  # with its columns by name, once they are known
    width: int | None = None  # the number of the file's columns, if it has no header

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column.name: position for position, column in enumerate(self.columns)}

    @property
    def n_rows(self) -> int:
        return int(self.values.shape[0])

    @cached_property
    def _by_column(self) -> sparse.csc_array:
        return sparse.csc_array(self.values)

    @cached_property
    def unnamed(self) -> bool:
        """Whether the reader made up the columns' names, so that only their places mean anything."""
        names = [column.name for column in self.columns[: self.label_count]]
        return self.labels_fixed and not self.padded and names == [f"x{j}" for j in range(len(names))]

    def locate(self, names: Sequence[str], source: str) -> list[int]:
        """The positions of the columns that `source` asks for."""
        if absent := [name for name in names if name not in self.positions]:
            advice = suggestion(absent[0], self.positions) or " Make the names agree."
            raise file_error(self.path, f"has no column {listed(absent)}, named in {source}.{advice}")
        return [self.positions[name] for name in names]

    def vectors(self, positions: Iterable[int]) -> Iterator[np.ndarray]:
        """The values of these columns, one dense vector at a time."""
        width = self.values.shape[1]
        for position in positions:
            if position < width and isinstance(self.values, np.ndarray):
                yield self.values[:, position]
                continue
            if self.apart is not None and position >= width:
                by_column, j = self.apart, position - width
            else:
                by_column, j = self._by_column, position
            stored = slice(*by_column.indptr[j : j + 2])
            vector = np.zeros(by_column.shape[0])
            vector[by_column.indices[stored]] = by_column.data[stored]
            yield vector

    def block(self, positions: np.ndarray) -> sparse.csc_array:
        """These columns, which are all kept apart or all among the `values`."""
        if self.apart is not None and (positions >= self.values.shape[1]).all():
            return self.apart[:, positions - self.values.shape[1]]
        return sparse.csc_array(self.values[:, positions])

    def vector(self, name: str) -> np.ndarray:
        return next(self.vectors([self.positions[name]]))

    def strings(self, name: str, source: str) -> np.ndarray:
        """Any column as text. A missing value is empty."""
        if name in self.text:
            return self.text[name]
        (position,) = self.locate([name], source)
        levels, (vector,) = self.columns[position].levels, self.vectors([position])
        if (rounded := np.flatnonzero(abs(vector) >= _LARGEST_EXACT)).size:
            raise self.row_error(rounded[0], f"{shown(name)} has too many digits. Store it as text.")
        distinct, places = np.unique(vector + 0.0, return_inverse=True)  # the sum turns -0 into 0
        texts = [
            "" if np.isnan(each) else levels[int(each)] if levels else repr(each).removesuffix(".0")
            for each in distinct.tolist()
        ]
        return np.array(texts, object)[places]

    def row_error(self, row: int, message: str) -> DataError:
        return row_error(self.path, self.lines, row, message)
