"""The long table of a sweep's results. The terminal, the report and MLflow all read it."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from experiments.store.keys import Keys
from experiments.store.labels import Labels
from experiments.store.manifests import read_manifest
from experiments.store.result_files import DamagedResultError, Record, SplitResult, read_result
from experiments.store.settings import StoredSetting, merged
from mltoolkit.evaluation.table import Row, long_table, split_values
from mltoolkit.metrics import get

_log = logging.getLogger(__name__)


class Statistics(NamedTuple):
    """A row of `Results.summary`."""

    mean: float = np.nan
    std: float = np.nan
    defined: int = 0
    splits: int = 0
    left_out: int = 0


@dataclass
class Results:
    """Some settings, and those of their splits that are stored."""

    settings: list[StoredSetting]
    metrics: list[str]
    records: dict[str, dict[int, Record]]
    """By the setting's id and the split's number."""
    measured: pd.DataFrame
    """The table's fixed columns, the `setting`'s id, and how many rows or labels a metric `left_out`."""
    test_sizes: dict[str, int]
    """The number of test rows, by the result file."""
    unshared: dict[str, int] = field(default_factory=dict)
    """By the id of a setting that pools seeds: how many splits it leaves out, since others lack them."""
    titles: dict[str, str] = field(default_factory=dict)
    """What `labels` calls each algorithm, by its config's name."""
    headings: dict[str, tuple[str, str]] = field(default_factory=dict)
    """By the setting's id: a whole label that is fixed, with the config's name and as it is shown."""

    @classmethod
    def of_sweeps(cls, output_dir: Path, sweeps: Iterable[str], metrics: Sequence[str] | None = None) -> Self:
        """The metrics are those given, else all that the runs asked for."""
        settings = merged([setting for sweep in sweeps for setting in read_manifest(output_dir, sweep)])
        return cls.read(output_dir, settings, metrics or _asked(settings))

    @classmethod
    def read(
        cls, output_dir: Path, settings: list[StoredSetting], metrics: Sequence[str] | None = None
    ) -> Self:
        """The metrics are those given, else each setting's own."""
        records: dict[str, dict[int, Record]] = {setting.id: {} for setting in settings}
        rows, ids, left_out, test_sizes = [], [], [], {}
        for setting in settings:
            names = metrics or setting.config.metrics
            for split, result in _stored(output_dir, setting):
                record = records[setting.id][split] = result.record
                test_sizes[setting.results[split]] = len(result.test_rows)
                values = split_values(
                    {name: result.metric(name) for name in names}, record.values, record.curves
                )
                for name, value in values.items():
                    rows.append(
                        Row(setting.dataset, setting.algorithm, setting.recipe["seed"], split, name, value)
                    )
                    ids.append(setting.id)
                    left_out.append(
                        get(name).left_out(result.labels, None, result.predicted) if name in names else 0
                    )
        measured = long_table(rows).assign(setting=ids, left_out=left_out)
        return cls(settings, list(metrics or _asked(settings)), records, measured, test_sizes)

    def only(self, settings: list[StoredSetting]) -> Self:
        records = {setting.id: self.records[setting.id] for setting in settings}
        measured = self.measured[self.measured["setting"].isin(records)]
        return replace(self, settings=settings, records=records, measured=measured)

    def complete(self, setting: StoredSetting) -> bool:
        return len(self.records[setting.id]) == len(setting.results)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.settings, self.titles, self.headings)

    @cached_property
    def table(self) -> pd.DataFrame:
        """`measured`, with a column for each varying key."""
        keys, table = Keys(self.settings), self.measured.copy()
        columns = {key: [keys.values[each.id].get(key) for each in self.settings] for key in keys.varying()}
        columns.pop("seed", None)
        for place, (key, values) in enumerate((columns | swept_groups(self.settings)).items(), start=2):
            column = _typed(values).set_axis([setting.id for setting in self.settings])
            table.insert(place, key, column.loc[table["setting"]].set_axis(table.index))
        return table

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By setting and metric: the `mean` and `std` over the splits on which the value is `defined`."""
        summary = self.measured.groupby(["setting", "metric"], sort=False).agg(
            mean=("value", "mean"),
            std=("value", "std"),
            defined=("value", "count"),
            splits=("value", "size"),
            left_out=("left_out", "sum"),
        )
        return summary.assign(std=summary["std"].mask(summary["defined"] == 1, 0.0))

    def statistics(self, setting: StoredSetting, metric: str) -> Statistics:
        return self._statistics.get((setting.id, metric), Statistics())

    @cached_property
    def _statistics(self) -> dict[tuple[str, str], Statistics]:
        return {key: Statistics(*row) for key, *row in self.summary.itertuples()}

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row per point of each split's curves."""
        rows = [
            (setting, split, name, step, value)
            for setting, records in self.records.items()
            for split, record in records.items()
            for name, curve in record.curves.items()
            for step, value in zip(curve["steps"], curve["values"], strict=True)
        ]
        return pd.DataFrame(rows, columns=["setting", "split", "curve", "step", "value"])

    @cached_property
    def mean_curves(self) -> pd.DataFrame:
        """Each curve's mean over the splits that reach a step."""
        return self.curves.groupby(["setting", "curve", "step"], sort=False, as_index=False)["value"].mean()

    @cached_property
    def choices(self) -> pd.DataFrame:
        """A row per value that a label chose, with the share of the training rows that have the label."""
        rows = [
            (setting, name, positives / record.details["training_rows"], value)
            for setting, records in self.records.items()
            for record in records.values()
            for name, chosen in record.declared.choices.items()
            for positives, value in zip(record.details["training_positives"], chosen, strict=False)
        ]
        return pd.DataFrame(rows, columns=["setting", "choice", "frequency", "value"]).dropna()


def _asked(settings: list[StoredSetting]) -> list[str]:
    return list(dict.fromkeys(name for setting in settings for name in setting.config.metrics))


def _stored(output_dir: Path, setting: StoredSetting) -> Iterable[tuple[int, SplitResult]]:
    for split, path in enumerate(setting.results):
        try:
            yield split, read_result(output_dir / path)
        except FileNotFoundError:
            continue
        except DamagedResultError as error:
            _log.warning("%s; run the sweep again to redo it", error)


def swept_groups(settings: list[StoredSetting]) -> dict[str, list[Any]]:
    """The options of config groups, such as `beta_grid`, where one algorithm ran with several."""
    choices = pd.DataFrame([setting.config.choices for setting in settings])
    others = [group for group in choices if group not in Row._fields]
    counts = choices.groupby("algorithm")[others].nunique().max()
    return {group: choices[group].tolist() for group in others if counts[group] > 1}


def _typed(values: list[Any]) -> pd.Series:
    """None is an empty cell, and does not turn whole numbers into floats."""
    values = [_hashable(value) for value in values]
    kinds = {type(value) for value in values if value is not None}
    if kinds in ({int}, {bool}) and None in values:
        return pd.Series(values, dtype="Int64" if kinds == {int} else "boolean")
    return pd.Series(
        values, dtype=np.float64 if kinds == {int, float} else None if len(kinds) == 1 else object
    )


def _hashable(value: Any) -> Any:
    if isinstance(value, dict):
        return tuple((key, _hashable(item)) for key, item in value.items())
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
