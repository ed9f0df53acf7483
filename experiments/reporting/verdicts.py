"""Whether an algorithm is better or worse than the control on one data set."""

from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from experiments.reporting.grid import Grid
from experiments.reporting.measures import Measure
from mltoolkit import stats
from mltoolkit.stats._pairwise import holm

ALPHA = 0.05


class Verdict(NamedTuple):
    outcome: Literal["better", "tie", "worse"] | None
    """Of the algorithm against the control. None if they share fewer than two splits."""
    p_value: float
    """After Holm's correction over the data set's comparisons with the control."""
    test: stats.ResampledTest


def verdicts(grid: Grid, measure: Measure, control: str) -> dict[tuple[str, str], Verdict]:
    """By data set and algorithm, wherever both it and the control have finished."""
    values = grid.frames.values[grid.frames.values["metric"] == measure.name]
    by_setting = dict(list(values.set_index("split").groupby("setting")["value"]))
    splits = {
        (cell.row, cell.column): _by_rows(cell, grid.details[cell.Index], by_setting[cell.Index])
        for cell in grid
        if cell.complete and cell.Index in by_setting
    }
    found = {}
    for dataset in (each for each in grid.datasets if (each, control) in splits):
        others = [each for each in grid.algorithms if each != control and (dataset, each) in splits]
        tests = [_test(splits[dataset, each], splits[dataset, control]) for each in others]
        corrected = holm(np.array([test.p_value for test in tests]))
        for algorithm, test, p_value in zip(others, tests, corrected, strict=True):
            found[dataset, algorithm] = verdict(test, float(p_value), measure.higher_is_better)
    return found


def verdict(test: stats.ResampledTest, p_value: float, higher_is_better: bool) -> Verdict:
    if np.isnan(p_value):
        return Verdict(None, p_value, test)
    if p_value >= ALPHA:
        return Verdict("tie", p_value, test)
    return Verdict("better" if (test.difference > 0) == higher_is_better else "worse", p_value, test)


def _by_rows(cell: Any, splits: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """A row per distinct split. Seeds that draw the same rows, as under `split=files`, are averaged."""
    # Older results of selectors do not record their training rows, which were all the other rows.
    n_train = [each.details.get("training_rows", cell.rows - each.test_rows) for each in splits.itertuples()]
    table = pd.DataFrame({"n_train": n_train, "n_test": splits["test_rows"]}, dtype=float)
    return table.join(values, how="inner").groupby(cell.split_keys.__getitem__).mean()


def _test(own: pd.DataFrame, control: pd.DataFrame) -> stats.ResampledTest:
    own, control = own.align(control, join="inner", axis=0)
    if own.empty:
        return stats.ResampledTest(np.nan, np.nan, np.nan, 0)
    n_train = min(own["n_train"].mean(), control["n_train"].mean())  # the fewer rows, the more cautious
    return stats.corrected_resampled_t_test(
        own["value"], control["value"], n_train=n_train, n_test=own["n_test"].mean()
    )
