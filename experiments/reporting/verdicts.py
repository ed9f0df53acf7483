"""Whether an algorithm is better or worse than the control on one data set."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from experiments.reporting.grid import Grid
from experiments.reporting.pooling import split_rows
from experiments.reporting.wording import higher_is_better
from experiments.store.settings import StoredSetting
from mltoolkit import stats
from mltoolkit.stats._pairwise import holm

ALPHA = 0.05


class Verdict(NamedTuple):
    outcome: Literal["better", "tie", "worse"] | None
    """Of the algorithm against the control. None if they share fewer than two splits."""
    p_value: float
    """After Holm's correction over the data set's comparisons with the control."""
    test: stats.ResampledTest


def verdicts(grid: Grid, name: str, control: str) -> dict[tuple[str, str], Verdict]:
    """By data set and algorithm, wherever both it and the control have finished."""
    values = grid.results.measured[grid.results.measured["metric"] == name]
    by_setting = dict(list(values.groupby("setting")))
    splits = {
        (dataset, algorithm): _by_rows(grid, setting, by_setting[setting.id])
        for dataset, algorithm, setting in grid
        if grid.results.complete(setting) and setting.id in by_setting
    }
    found = {}
    for dataset in (each for each in grid.datasets if (each, control) in splits):
        others = [each for each in grid.algorithms if each != control and (dataset, each) in splits]
        tests = [_test(splits[dataset, each], splits[dataset, control]) for each in others]
        corrected = holm(np.array([test.p_value for test in tests]))
        for algorithm, test, p_value in zip(others, tests, corrected, strict=True):
            found[dataset, algorithm] = verdict(test, float(p_value), higher_is_better(name))
    return found


def verdict(test: stats.ResampledTest, p_value: float, higher_is_better: bool) -> Verdict:
    if np.isnan(p_value):
        return Verdict(None, p_value, test)
    if p_value >= ALPHA:
        return Verdict("tie", p_value, test)
    return Verdict("better" if (test.difference > 0) == higher_is_better else "worse", p_value, test)


def _by_rows(grid: Grid, setting: StoredSetting, values: pd.DataFrame) -> pd.DataFrame:
    """A row per distinct split. Seeds that draw the same rows, as under `split=files`, are averaged."""
    records, splits = grid.results.records[setting.id], values["split"].tolist()
    n_test = {split: grid.results.test_sizes[setting.results[split]] for split in splits}
    # Older results of selectors do not record their training rows, which were all the other rows.
    n_train = [
        records[each].details.get("training_rows", setting.data.rows - n_test[each]) for each in splits
    ]
    columns = {"value": values["value"].to_numpy(), "n_train": n_train, "n_test": [*n_test.values()]}
    return pd.DataFrame(columns, [split_rows(setting, split) for split in splits]).groupby(level=0).mean()


def _test(own: pd.DataFrame, control: pd.DataFrame) -> stats.ResampledTest:
    own, control = own.align(control, join="inner", axis=0)
    if own.empty:
        return stats.ResampledTest(np.nan, np.nan, np.nan, 0)
    n_train = min(own["n_train"].mean(), control["n_train"].mean())  # the fewer rows, the more cautious
    return stats.corrected_resampled_t_test(
        own["value"], control["value"], n_train=n_train, n_test=own["n_test"].mean()
    )
