"""The table, arranged as data sets × algorithms."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from experiments.reporting.parts import Name
from experiments.reporting.pooling import grouped, pooled, redraws, values_of
from experiments.store.keys import Keys
from experiments.store.result_files import Record
from experiments.store.settings import StoredSetting
from experiments.store.table import Results
from mltoolkit.core.types import Array

_STEPS = {f"protocol.{name}" for name in ("train_share", "noise", "missing", "meaning", "pca")}
OF_CONTENT = {"dataset.path", "dataset.sheet", "dataset.checksum"}
"""Keys that say which data it is, and not how it is treated."""


class Grid:
    def __init__(self, results: Results, decimals: int | None = None) -> None:
        self.results, labels = results, results.labels
        self.decimals = decimals
        self.ranked = True
        """Whether the columns are rivals, and not steps along a key that the algorithms share."""
        self.places = pd.DataFrame({"dataset": labels.dataset, "algorithm": labels.algorithm})
        """The row and the column of each setting, by its id."""
        self.datasets: list[str] = self.places["dataset"].unique().tolist()
        names = {id_: Name.of(shown, labels.by_config[id_]) for id_, shown in labels.algorithm.items()}
        self.algorithms: list[str] = list(dict.fromkeys(names.values()))
        self.cells: dict[tuple[str, str], StoredSetting] = {
            (labels.dataset[s.id], names[s.id]): s for s in results.settings
        }

    def title(self, algorithm: str) -> str:
        """How to show a config's name, without the keys that tell its columns apart."""
        return Name.of(self.results.titles.get(algorithm, algorithm), algorithm)

    def digits(self, default: int) -> int:
        """The decimals for a metric's value."""
        return default if self.decimals is None else self.decimals

    def __iter__(self) -> Iterator[tuple[str, str, StoredSetting]]:
        """The cells that have a result."""
        return (
            (*place, setting) for place, setting in self.cells.items() if self.results.records[setting.id]
        )

    def records(self, setting: StoredSetting) -> list[Record]:
        return list(self.results.records[setting.id].values())

    def mean(self, setting: StoredSetting, name: str) -> float:
        return self.results.statistics(setting, name).mean

    def placed(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`frame`, with the `dataset` and `algorithm` of each row's `setting` as the report names them."""
        return frame.join(self.places, on="setting")

    def means(self, name: str) -> Array:
        """NaN where a setting is absent or unfinished: its mean would be over other splits."""
        finished = [setting.id for setting in self.results.settings if self.results.complete(setting)]
        summary = self.results.summary.reset_index()
        rows = self.placed(summary[(summary["metric"] == name) & summary["setting"].isin(finished)])
        table = rows.pivot(index="dataset", columns="algorithm", values="mean")
        table = table.reindex(index=self.datasets, columns=self.algorithms)
        return table.to_numpy(float).round(12)  # so that the order of a sum cannot break a tie

    def originals(self) -> list[int]:
        """For each row, the first row with the same data: the same content, or the same source."""
        first = np.arange(len(self.datasets))
        seen: dict[object, int] = {}
        for (dataset, _), setting in self.cells.items():
            row, source = self.datasets.index(dataset), setting.data.source
            for mark in (setting.data.checksum, (source["name_or_path"], source.get("sheet"))):
                same = first[[row, seen.setdefault(mark, row)]]
                first[first == same.max()] = same.min()
        return first.tolist()

    def independent_means(self, name: str) -> Array:
        """`means`, with NaN in the rows whose data an earlier complete row has. Tests count these rows."""
        means = self.means(name)
        complete = np.flatnonzero(~np.isnan(means).any(axis=1))
        means[complete[pd.Index(self.originals())[complete].duplicated()]] = np.nan
        return means


def by_condition(results: Results) -> dict[str, Grid]:
    """A grid for each condition under which algorithms are compared, with seeds and repeats pooled."""
    keys, grids = Keys(results.settings), {}
    protocol = _protocol_conditions(results, keys)
    for members in grouped(results.settings, lambda setting: values_of(keys, setting, protocol)):
        alike = results.only(members)
        data = _data_conditions(members) if _compares(alike) else []
        for its in grouped(members, partial(values_of, keys, names=data)):
            grids[results.labels.condition(its[0], protocol + data)] = Grid(pooled(results.only(its)))
    return grids


def _compares(results: Results) -> bool:
    return len(set(results.labels.algorithm.values())) > 1


def _protocol_conditions(results: Results, keys: Keys) -> list[str]:
    """The swept keys of the protocol, or else its steps, if each value compares algorithms.

    The other keys tell columns apart, as a grid does that only one algorithm has.
    """
    swept = [key for key in keys.varying() if key.startswith("protocol")]
    for names in (swept, [key for key in swept if key in _STEPS]):
        groups = grouped(results.settings, partial(values_of, keys, names=names))
        if all(_compares(results.only(members)) for members in groups):
            return names
    return []


def _data_conditions(settings: list[StoredSetting]) -> list[str]:
    varying = dict.fromkeys(key for its in Keys(settings).by_dataset.values() for key in its)
    return [key for key in varying if not redraws(key) and key not in OF_CONTENT]
