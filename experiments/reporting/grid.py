"""The frames, arranged as data sets × algorithms."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from experiments.naming.keys import Keys
from experiments.naming.names import Names
from experiments.reporting.measures import Measure
from experiments.reporting.parts import Name, symbols
from experiments.reporting.pooling import pooled, redraws
from experiments.store.frames import Frames
from mltoolkit.core.types import Array

_STEPS = {f"protocol.{name}" for name in ("train_share", "noise", "missing", "meaning", "pca")}
_STEPS |= {f"protocol.{name}" for name in ("unknown", "unknown_as", "candidates", "single_positive")}
OF_CONTENT = {"dataset.path", "dataset.sheet", "dataset.checksum"}
"""Keys that say which data it is, and not how it is treated."""


@dataclass
class Grid:
    frames: Frames
    cells: pd.DataFrame
    """The settings, with the headings of their `row` and `column`."""
    datasets: list[str]
    algorithms: list[str]
    decimals: int | None = None
    ranked: bool = True
    """Whether the columns are rivals, and not steps along a key that the algorithms share."""

    @classmethod
    def of(cls, frames: Frames, decimals: int | None = None) -> Self:
        """An algorithm is shown by its `title`, if the settings have that column."""
        settings, names = frames.settings, Names(frames.settings)
        cells = settings.assign(row=names.dataset, title=settings.get("title", settings["algorithm"]))
        columns = [
            Name.of(title + symbols(names.algorithm[id_].removeprefix(algorithm), "="), names.algorithm[id_])
            for id_, algorithm, title in cells[["algorithm", "title"]].itertuples()
        ]
        cells["column"] = pd.Series(columns, cells.index, dtype=object)
        return cls(frames, cells, list(cells["row"].unique()), list(dict.fromkeys(columns)), decimals)

    def digits(self, default: int) -> int:
        """The decimals for a metric's value."""
        return default if self.decimals is None else self.decimals

    def __iter__(self) -> Iterator[Any]:
        """The cells that have a result, as named tuples whose `Index` is the id."""
        return iter(self.cells[self.cells["finished"] > 0].itertuples())

    def placed(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`frame`, with the `dataset` and `algorithm` of each row's `setting` as the report names them."""
        return frame.join(
            self.cells[["row", "column"]].set_axis(["dataset", "algorithm"], axis=1), on="setting"
        )

    @cached_property
    def details(self) -> dict[str, pd.DataFrame]:
        """Those of the cells that have a result, by their id."""
        return {cell.Index: self.frames.details(cell.Index) for cell in self}

    def caption(self, name: str, default: str) -> str:
        """What an estimator declared for its diagnostic `name`."""
        declared = (splits["captions"].iloc[0] for splits in self.details.values())
        return next((captions[name] for captions in declared if name in captions), default)

    def errors(self) -> dict[Measure, list[str]]:
        """The names of the errors that estimators declared, by the measure that their first word names."""
        groups: dict[str, list[str]] = {}
        for name in dict.fromkeys(name for its in self.details.values() for name in its["errors"].iloc[0]):
            groups.setdefault(name.partition("_")[0], []).append(name)
        return {
            Measure(group, f"{group.capitalize()} error ↓", False, self.caption(group, "")): names
            for group, names in groups.items()
        }

    def mean(self, setting: str, name: str) -> float:
        return float(self.frames.summary["mean"].get((setting, name), np.nan))

    def means(self, name: str) -> Array:
        """NaN where a setting is absent or unfinished: its mean would be over other splits."""
        means = np.full((len(self.datasets), len(self.algorithms)), np.nan)
        for id_, row, column in self.cells.loc[self.cells["complete"], ["row", "column"]].itertuples():
            means[self.datasets.index(row), self.algorithms.index(column)] = self.mean(id_, name)
        return means.round(12)  # so that the order of a sum cannot break a tie

    def ranks(self, measure: Measure) -> Array:
        """Rows with a gap are NaN throughout."""
        return rankdata(-measure.sign * self.means(measure.name), axis=1)

    def originals(self) -> list[int]:
        """For each row, the first row with the same data: the same content, or the same source."""
        first, seen = np.arange(len(self.datasets)), dict[object, int]()
        for _, dataset, checksum, source in self.cells[["row", "checksum", "source"]].itertuples():
            row = self.datasets.index(dataset)
            for mark in (checksum, (source["name_or_path"], source.get("sheet"))):
                same = first[[row, seen.setdefault(mark, row)]]
                first[first == same.max()] = same.min()
        return first.tolist()

    def counted(self, name: str) -> Array:
        """Which rows the tests count: those that are complete, unless an earlier such row has their data."""
        complete = ~np.isnan(self.means(name)).any(axis=1)
        return complete & ~pd.Index(np.where(complete, self.originals(), -1)).duplicated()

    def independent_means(self, name: str) -> Array:
        """`means`, with NaN in the rows that are not counted."""
        return np.where(self.counted(name)[:, None], self.means(name), np.nan)


def by_condition(frames: Frames) -> dict[str, Frames]:
    """Each condition under which algorithms are compared, with seeds and repeats pooled."""
    names, conditions = Names(frames.settings), {}

    def groups(settings: pd.DataFrame, keys: list[str]) -> list[pd.DataFrame]:
        return [its for _, its in settings.groupby(lambda id_: names.keys.text(id_, keys), sort=False)]

    # The swept keys of the protocol are a condition, or else its steps, if each value compares algorithms.
    # The other keys tell columns apart, as a grid does that only one algorithm has.
    swept = [key for key in names.keys.varying() if key.startswith("protocol")]
    candidates = (swept, [key for key in swept if key in _STEPS])
    protocol = next((keys for keys in candidates if all(map(_compares, groups(frames.settings, keys)))), [])
    for alike in groups(frames.settings, protocol):
        varying = dict.fromkeys(key for its in Keys(alike).by_dataset.values() for key in its)
        data = [key for key in varying if not redraws(key) and key not in OF_CONTENT and _compares(alike)]
        for its in groups(alike, data):
            conditions[names.bracket(its.index[0], protocol + data)] = pooled(frames.only(its.index))
    return conditions


def _compares(settings: pd.DataFrame) -> bool:
    return len(set(Names(settings).algorithm.values())) > 1
