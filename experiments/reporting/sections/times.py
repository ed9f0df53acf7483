"""The run times, and accuracy against them."""

import numpy as np
import pandas as pd

from experiments.reporting.captions import counted
from experiments.reporting.figures.drawing import legend, logarithmic_x, panels, point, wrapped
from experiments.reporting.grid import Grid
from experiments.reporting.measures import Measure
from experiments.reporting.parts import Number, Picture, Table, number
from mltoolkit.evaluation.tuning import TUNING_SECONDS
from mltoolkit.kernels import clock

STAGES = {"tuning": TUNING_SECONDS, "fit": "fit_seconds", "scoring": "score_seconds"}


def run_times(grid: Grid, prefix: str) -> list[Table]:
    means = {stage: grid.means(name) for stage, name in STAGES.items()}
    rows: list[list[str]] = [
        [f"{dataset}, {stage}", *map(_seconds, values[row])]
        for row, dataset in enumerate(grid.datasets)
        for stage, values in means.items()
        if not np.isnan(values[row]).all()
    ]
    caption = f"Seconds per split by the wall clock, as the mean over the splits. {timed(grid)}"
    header = ["Data set, stage", *grid.algorithms]
    return [Table(f"{prefix}times", caption, header, rows, corner="Algorithm")] if rows else []


def _seconds(value: float) -> Number:
    """Three significant digits, down to a tenth of a millisecond."""
    return number(value, f".{int(np.clip(2 - np.floor(np.log10(value)), 0, 4)) if value > 0 else 0}f")


def timed(grid: Grid) -> str:
    """Results that were stored before there was such a clock lack it among their code."""
    if all(clock.__name__ in parts for splits in grid.details.values() for parts in splits["code_parts"]):
        return "Loading and compiling kernels is not timed."
    return "Some results are from an earlier version, in which a first fit's time includes loading kernels."


def accuracy_and_time(grid: Grid, measure: Measure, prefix: str) -> list[Picture]:
    name = measure.name
    values, seconds = grid.independent_means(name), grid.means("fit_seconds") + grid.means("score_seconds")
    tuning = np.nan_to_num(grid.means(TUNING_SECONDS))
    seconds += tuning
    rows = ~np.isnan(values + seconds).any(axis=1)
    if len(grid.algorithms) < 2 or not rows.any():
        return []
    figure, (axes,) = panels(1, 1, 2.6)
    typical = np.exp(np.log(seconds[rows]).mean(axis=0))
    data = pd.DataFrame({"algorithm": grid.algorithms, "seconds": typical, name: values[rows].mean(axis=0)})
    points = data.itertuples(index=False)
    handles = {label: axes.scatter(x, y, s=24, **point(i)) for i, (label, x, y) in enumerate(points)}
    logarithmic_x(axes)
    axes.set(xlabel="seconds per split, geometric mean", ylabel=wrapped(f"{measure.title}, mean"))
    legend(figure, handles)
    caption = f"Accuracy against time on the {counted(rows.sum(), 'complete data set')}."
    caption += " The time includes tuning." if tuning[rows].any() else ""
    caption += f" {timed(grid)}"
    return [Picture(f"{prefix}time", caption, figure, data)]
