"""Accuracy against time."""

import numpy as np

from experiments.reporting.figures.drawing import legend, logarithmic_x, panels, point, wrapped
from experiments.reporting.grid import Grid
from experiments.reporting.parts import Picture
from experiments.reporting.wording import title
from mltoolkit.evaluation.tuning import TUNING_SECONDS


def accuracy_and_time(grid: Grid, name: str, prefix: str) -> list[Picture]:
    values, seconds = grid.independent_means(name), grid.means("fit_seconds") + grid.means("score_seconds")
    tuning = np.nan_to_num(grid.means(TUNING_SECONDS))
    seconds += tuning
    rows = ~np.isnan(values + seconds).any(axis=1)
    if len(grid.algorithms) < 2 or not rows.any():
        return []
    figure, (axes,) = panels(1, 1, 4.8, max(3.2, 0.3 * len(grid.algorithms)))
    points = zip(
        grid.algorithms, np.exp(np.log(seconds[rows]).mean(axis=0)), values[rows].mean(axis=0), strict=True
    )
    handles = {label: axes.scatter(x, y, s=45, **point(i)) for i, (label, x, y) in enumerate(points)}
    logarithmic_x(axes)
    axes.set(xlabel="seconds per split, geometric mean", ylabel=wrapped(f"{title(name)}, mean"))
    legend(figure, handles)
    caption = f"Accuracy against time on the {rows.sum()} complete data set(s)."
    caption += " The time includes tuning." if tuning[rows].any() else ""
    caption += " A first fit's time includes loading or compiling kernels."
    return [Picture(f"{prefix}time", caption, figure)]
