"""Results arranged as data sets × algorithms."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from experiments._manifest import read_manifest
from experiments._summary import Summary, algorithm_labels, condition_labels, dataset_labels
from mltoolkit._types import Array

CURVE_MEAN = "curve_mean/"


@dataclass
class Grid:
    datasets: list[str]
    algorithms: list[str]
    cells: dict[tuple[str, str], Summary]

    @classmethod
    def of(cls, summaries: list[Summary]) -> Self:
        entries = [summary.entry for summary in summaries]
        datasets, algorithms = dataset_labels(entries), algorithm_labels(entries)
        cells = {(datasets[each.entry.id], algorithms[each.entry.id]): each for each in summaries}
        return cls(list(dict.fromkeys(d for d, _ in cells)), list(dict.fromkeys(a for _, a in cells)), cells)

    def __iter__(self) -> Iterator[tuple[str, str, Summary]]:
        return (
            (dataset, algorithm, each) for (dataset, algorithm), each in self.cells.items() if each.records
        )

    def means(self, name: str) -> Array:
        """NaN where a setting is absent or unfinished: its mean would be over other splits."""
        table = np.full((len(self.datasets), len(self.algorithms)), np.nan)
        for dataset, algorithm, summary in self:
            if summary.complete:
                table[self.datasets.index(dataset), self.algorithms.index(algorithm)] = summary.mean(name)
        return table.round(12)  # so that the order of a sum cannot break a tie


def read_summaries(
    output_dir: Path, sweeps: list[str], metrics: list[str] | None = None
) -> tuple[list[Summary], list[str]]:
    """The settings of some sweeps, and the metrics: those given, else all that the runs asked for."""
    entries = {entry.id: entry for sweep in sweeps for entry in read_manifest(output_dir, sweep)}.values()
    metrics = metrics or list(dict.fromkeys(name for entry in entries for name in entry.config["metrics"]))
    summaries = [Summary.of(entry, output_dir, metrics) for entry in entries]
    for summary in summaries:
        for record in summary.records:
            for name in metrics:
                if curve := record["curves"].get(f"curve/{name}"):
                    summary.values[CURVE_MEAN + name].append(float(np.mean(curve["values"])))
    return summaries, metrics


def by_condition(summaries: list[Summary]) -> dict[str, Grid]:
    """A grid per protocol setting (with and without PCA, say) if each compares algorithms; else one."""
    conditions = condition_labels([summary.entry for summary in summaries])
    groups = defaultdict(list)
    for summary in summaries:
        groups[conditions[summary.entry.id]].append(summary)
    grids = {condition: Grid.of(members) for condition, members in groups.items()}
    return grids if all(len(grid.algorithms) > 1 for grid in grids.values()) else {"": Grid.of(summaries)}
