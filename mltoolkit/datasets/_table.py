"""What every reader is given, a `Source`, and what it returns: a `Table` of columns, none yet coded."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from scipy import sparse

from mltoolkit.datasets._dataset import DenseOrSparse
from mltoolkit.datasets._errors import DataError, listed, repeated, shown, suggestion
from mltoolkit.datasets._file import File
from mltoolkit.datasets._reading import OF_COLUMNS

_LARGEST_EXACT = 2**53

LabelChoice: TypeAlias = Sequence[str] | int | str | os.PathLike[str] | None


# Pickled data sets and models name this class by its module, so it stays here.
class Column(NamedTuple):
    """A column as its file declares it. A nominal one has `levels`, and so has a feature of numeric codes."""

    name: str
    kind: Literal["numeric", "nominal", "text"] = "numeric"
    levels: tuple[str, ...] = ()


@dataclass(eq=False, kw_only=True)
class Source(File):
    """A file or a DataFrame, with what it is read for."""

    frame: Any = None
    labels: LabelChoice = None  # the caller's choice
    labelled: bool = True
    new_rows: bool = False  # for a model, whose answers must line up with them, so that none is dropped
    labels_of: "Table | None" = None  # for a file of nothing but labels, the table of the features
    # For a test file or new rows, what the training file held:
    like: dict[str, Column] | None = None
    label_names: list[str] = field(default_factory=list)
    tags: str | None = None
    width: int | None = None  # if it had no header
    places: list[str] | None = None  # its columns but the labels, if it had no names and some were left out
    any_case: bool = True  # its nominal values were taken in any letter case

    @classmethod
    def of(cls, given: Any, **details: Any) -> Self:
        if hasattr(given, "columns") and hasattr(given, "iloc"):
            return cls(Path("the DataFrame"), frame=given, **details)
        if not isinstance(given, str | os.PathLike):
            kind = type(given).__name__
            raise DataError(f"Give a catalogue name, a path or a pandas DataFrame; got a {kind}.")
        return cls(Path(given).expanduser(), **details)

    @property
    def n_known(self) -> int:
        """How many features and labels the training file had."""
        return len(self.like or ()) + len(self.label_names)

    @property
    def needed(self) -> list[str]:
        """The columns that it is known to need: the training file's features, and text and pictures."""
        return [*(self.like or ()), *self.reading.names("text", "images")]

    def require(self, names: Iterable[str], among: Collection[str], asker: object) -> None:
        if absent := [name for name in names if name not in among]:
            advice = suggestion(absent[0], among) or " Make the names agree."
            raise self.error(f"has no column {listed(absent)}, named in {asker}.{advice}")

    def check_distinct(self, names: Iterable[str]) -> None:
        if twice := repeated(names):
            raise self.error(f"has several columns named {listed(twice)}. Rename them.")

    def name_columns(self, names: Sequence[str]) -> None:
        """Put names in place of the positions in `reading`. Each column must exist, and have one role."""
        roles = {self.reading.groups: "groups"} if self.reading.groups else {}
        for option in OF_COLUMNS:
            for column in getattr(self.reading, option) or ():
                if isinstance(column, int) and not -len(names) <= column < len(names):
                    problem = f"has {len(names)} columns, so there is no position {column} for `{option}`"
                    raise self.error(f"{problem}. Count from 0, and quote a name that is a number.")
                name = names[column] if isinstance(column, int) else column
                self.require([name], names, f"`{option}`")
                if (role := roles.setdefault(name, option)) != option:
                    raise self.error(f"{shown(name)} is in both `{role}` and `{option}`. Change one of them.")
        text, images, drop = ([name for name in roles if roles[name] == option] for option in OF_COLUMNS)
        self.reading = replace(self.reading, text=text, images=images, drop=drop)


@dataclass(eq=False)
class Table:
    """The content of one file.

    `values` has one float64 column for each of `columns`: the number, the position of a nominal value
    among its levels, or for text a number that equal texts share. NaN is a missing value. If a reader
    keeps the labels `apart`, that sparse matrix has the last columns, and `values` only the others.
    """

    source: Source
    columns: list[Column]
    values: DenseOrSparse
    _: KW_ONLY
    apart: sparse.csc_array | None = None
    text: dict[str, np.ndarray] = field(default_factory=dict)  # the cells of text columns, and of the groups
    lines: np.ndarray | None = None  # of each row, for messages
    n_train: int | None = None
    width: int | None = None  # the number of the file's columns, if it has no header
    labels: list[str] = field(default_factory=list)  # the names of its own, once they are chosen
    label_count: int | None = None  # as the file states it: n for the first n columns, -n for the last n
    tags: str | None = None  # the column of tags that the labels came from
    label_table: "Table | None" = None  # if the labels have a file of their own
    weak: "Table | None" = None  # labels to train on, in the order of its own
    declared: bool = True  # the types and levels are stated, and not taken from the values
    labels_fixed: bool = False  # the format keeps labels apart from features, so there is nothing to choose
    padded: bool = False  # a column that is never mentioned holds zeros, so the width means nothing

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
        are_made_up = (self.columns[j].name == f"x{j}" for j in range(self.values.shape[1]))
        return self.labels_fixed and not self.padded and all(are_made_up)

    def vector(self, name: str) -> np.ndarray:
        """The values of a column, dense."""
        j, width = self.positions[name], self.values.shape[1]
        if j < width and isinstance(self.values, np.ndarray):
            return self.values[:, j]
        by_column, j = (self._by_column, j) if self.apart is None or j < width else (self.apart, j - width)
        stored, vector = slice(*by_column.indptr[j : j + 2]), np.zeros(self.n_rows)
        vector[by_column.indices[stored]] = by_column.data[stored]
        return vector

    def block(self, positions: np.ndarray) -> sparse.csc_array:
        """These columns, which are all kept apart or all among the `values`."""
        if self.apart is not None and (positions >= self.values.shape[1]).all():
            return self.apart[:, positions - self.values.shape[1]]
        return sparse.csc_array(self.values[:, positions])

    def as_nominal(self, name: str) -> tuple[Column, np.ndarray]:
        """Any column with its values as levels, and each row's position among them. Numbers stay numeric."""
        column, codes = self.columns[self.positions[name]], self.vector(name) + 0.0  # turns -0 into 0
        if column.levels:
            return column, codes
        is_text, present = column.kind == "text" and name in self.text, ~np.isnan(codes)
        values = self.text[name] if is_text else codes
        distinct, codes[present] = np.unique(values[present], return_inverse=True)
        levels = tuple(each if is_text else repr(each).removesuffix(".0") for each in distinct.tolist())
        return Column(name, "nominal" if is_text else "numeric", levels), codes

    def strings(self, name: str, asker: object = "the training file") -> np.ndarray:
        """Any column as text. A missing value is empty."""
        if name in self.text:
            return self.text[name]
        self.source.require([name], self.positions, asker)
        if (rounded := np.flatnonzero(abs(self.vector(name)) >= _LARGEST_EXACT)).size:
            raise self.row_error(rounded[0], f"{shown(name)} has too many digits. Store it as text.")
        column, codes = self.as_nominal(name)
        return np.array([*column.levels, ""], object)[np.nan_to_num(codes, nan=-1).astype(np.intp)]

    def row_error(self, row: int, message: str) -> DataError:
        return self.source.row_error(self.lines, row, message)
