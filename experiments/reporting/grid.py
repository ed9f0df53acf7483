"""The table, arranged as data sets × algorithms."""

from collections.abc import Iterator

import pandas as pd

from experiments.store.result_files import Record
from experiments.store.settings import StoredSetting
from experiments.store.table import Results
from mltoolkit._types import Array


class Grid:
    def __init__(self, results: Results) -> None:
        self.results, labels = results, results.labels
        self.places = pd.DataFrame({"dataset": labels.dataset, "algorithm": labels.algorithm})
        """The row and the column of each setting, by its id."""
        self.datasets: list[str] = self.places["dataset"].unique().tolist()
        self.algorithms: list[str] = self.places["algorithm"].unique().tolist()
        self.cells = {(labels.dataset[s.id], labels.algorithm[s.id]): s for s in results.settings}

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


def by_condition(results: Results) -> dict[str, Grid]:
    """A grid per protocol setting (with and without PCA, say) if each compares algorithms; else one."""
    groups = pd.Series(results.settings).groupby(list(results.labels.condition.values()), sort=False)
    grids = {str(condition): Grid(results.only(list(members))) for condition, members in groups}
    return grids if all(len(grid.algorithms) > 1 for grid in grids.values()) else {"": Grid(results)}
